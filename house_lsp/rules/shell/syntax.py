"""Parsing a command line into steps, with tree-sitter's grammar of bash."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from house_lsp.rules.shell.steps import JOINTS, Call, Loop, Step, Subshell

_DEEPEST = 16
_CHUNK = 128
# On some broken input the parser reads the rest of the text again at every token. It may read it this many times.
_MOST_READINGS = 16
# Its time also grows with the square of a broken pipeline's length.
_MOST_PIPES = 1000
_SUBSHELLS = ("subshell", "command_substitution", "process_substitution", "function_definition")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_WRITING = (">", ">>", ">|", "&>", "&>>", ">&")
_CALLS = ("command", "declaration_command", "variable_assignment", "unset_command")
_TEST_FOR_A_FILE = r"\[\[? +((?:! +)?-[ef]) +([^\s`()]+) +\]\]?"


def parse_steps(text: str) -> list[Step] | None:
    """None if parsing would take too long."""
    if (root := _parse(text)) is None:
        return None
    walker, steps = _Walker(text), list[Step]()
    for statement in [root] if root.is_error else _children_in_turn(root):
        if statement.has_error:
            steps.append("garbled")
        steps += walker.steps([statement], _DEEPEST)
    return steps


def _children_in_turn(node: Node) -> Iterator[Node]:
    """`children` would hold on to every node that is walked, and the garbage collector would keep visiting them."""
    cursor = node.walk()
    has_moved = cursor.goto_first_child()
    while has_moved and (child := cursor.node):
        yield child
        has_moved = cursor.goto_next_sibling()


def _parse(text: str) -> Node | None:
    # The parser gets one byte for each character, so that its positions hold for the text, and because its scanner
    # can crash on others than ASCII. It would also take `\rm` at a line's start for an argument of the line before.
    source = re.sub(r"[^\x01-\x7f]|(?<=\n)\\(?=\w)", "_", text).encode()
    if source.count(b"|") > _MOST_PIPES:
        return None
    chunks_left = _MOST_READINGS * (len(source) // _CHUNK + _CHUNK)

    def read(offset: int, _: object) -> bytes:
        nonlocal chunks_left
        chunks_left -= 1
        return source[offset : offset + _CHUNK] if chunks_left > 0 else b""

    tree = Parser(_language()).parse(read)
    return tree.root_node if chunks_left > 0 else None


@cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())


class _Walker:
    """Turns the nodes of one text's tree into steps."""

    def __init__(self, text: str) -> None:
        self._text = text

    def steps(self, nodes: Sequence[Node], depth: int) -> list[Step]:
        if not depth:
            return ["garbled"]
        steps: list[Step] = []
        # Each node comes with the redirections that the grammar hangs on a whole list, and bash on its last command.
        waiting: list[tuple[Node, list[Node]]] = [(node, []) for node in reversed(nodes)]
        while waiting:
            node, redirects = waiting.pop()
            if node.type == "redirected_statement":
                body = node.child_by_field_name("body")
                redirects = [child for child in node.named_children if child != body] + redirects
                if body:
                    waiting.append((body, redirects))
                else:
                    steps += self._call([], redirects, depth)
            elif node.type in ("list", "pipeline", "negated_command") and node.children:
                *earlier, last = node.children
                waiting += [(last, redirects), *((child, []) for child in reversed(earlier))]
            elif node.type in _CALLS:
                parts = [node] if node.type == "variable_assignment" else node.children
                words = [part for part in parts if part.type not in _REDIRECTS]
                steps += self._call(words, [part for part in parts if part.type in _REDIRECTS] + redirects, depth)
            else:
                steps += self._call([], redirects, depth) if redirects else []
                if step := self._compound(node, depth):
                    steps.append(step)
                else:
                    waiting += [(child, []) for child in reversed(node.children)]
        return steps

    def _compound(self, node: Node, depth: int) -> Step | None:
        if node.type in _SUBSHELLS:
            return Subshell(self.steps(node.children, depth - 1))
        if node.type == "for_statement" and (variable := node.child_by_field_name("variable")):
            values = self._words(node.children_by_field_name("value"))
            return Loop(self._spelled(variable), values, self.steps(node.children, depth - 1))
        if node.type == "test_command" and (test := re.fullmatch(_TEST_FOR_A_FILE, self._spelled(node))):
            return Call(["test", *test[1].split(), test[2]])
        return "detached" if node.type == "&" else JOINTS.get(node.type)

    def _call(self, words: list[Node], redirects: list[Node], depth: int) -> list[Step]:
        """The substitutions in a command, the command itself, and what follows a here-document's start on its line."""
        outputs, here_document = [], ""
        inside, following = list(words), []
        for part in redirects:  # it grows as the loop goes
            if part.type == "file_redirect":
                targets = part.children_by_field_name("destination")
                inside += targets
                words = words + targets[1:]  # the grammar takes the arguments after a file for more files
                outputs += self._words(targets)[:1] if self._writes(part) else []
            elif part.type == "heredoc_redirect":
                words = words + part.children_by_field_name("argument")
                redirects += [child for child in part.children if child.type in (*_REDIRECTS, "heredoc_body")]
                following += part.children_by_field_name("right")
                following += [child for child in part.children if child.type == "pipeline"]
            else:
                inside += part.named_children
                here_document = self._spelled(part).removeprefix("<<<").strip().strip("'\"")
        substitutions = [node for node in inside if node.child_count and node.type != "variable_assignment"]
        substitutions += [child for node in inside if node.type == "variable_assignment" for child in node.children]
        call = Call(self._words(words), outputs, here_document)
        return [*self.steps(substitutions, depth - 1), call, *self.steps(following, depth - 1)]

    def _writes(self, redirect: Node) -> bool:
        operator = next((child.type for child in redirect.children if not child.is_named), "")
        target = redirect.child_by_field_name("destination")
        return operator in _WRITING and target is not None and not (operator == ">&" and target.type == "number")

    def _words(self, nodes: Sequence[Node]) -> list[str]:
        """The grammar splits a word where a backslash continues its line, and at some signs. Bash doesn't."""
        words: list[str] = []
        end = None
        for node in nodes:
            if end is not None and self._text[end : node.start_byte] in ("", "\\\n"):
                words[-1] += self._spelled(node)
            else:
                words.append(self._spelled(node))
            end = node.end_byte
        return words

    def _spelled(self, node: Node) -> str:
        return self._text[node.start_byte : node.end_byte]
