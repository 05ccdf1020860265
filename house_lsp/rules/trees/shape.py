"""The shape of code: its syntax tree written out as text, without anything that a formatter may change.

Two stretches have the same shape if they are the same nodes at the same depths. White space, commas, semicolons,
parentheses and quotes aren't written, but whatever they mean is, since that decides which nodes there are.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from house_lsp.rules.trees.grammars import parse
from house_lsp.rules.trees.imports import import_statements

if TYPE_CHECKING:
    from tree_sitter import Node

_UNWRITTEN = frozenset((",", ";", "(", ")", "line_continuation", "string_end"))
# Nodes that come and go with parentheses. Their children count as their parents'.
_SEE_THROUGH = frozenset(("formal_parameters", "required_parameter", "parenthesized_expression", "parenthesized_type"))
_SAME_AS = {
    **dict.fromkeys(("expression_list", "pattern_list", "tuple_pattern"), "tuple"),
    "concatenated_string": "string",
}
_STRING_TEXT = frozenset(("string_content", "string_fragment", "escape_sequence", "format_specifier", "heredoc_body"))
_NUMBERS = frozenset(("number", "integer", "float", "int_literal", "float_literal"))
_JUMPS = frozenset(("return_expression", "break_expression", "continue_expression"))


def shape_by_line(path: str, lines: Sequence[str], wanted: range) -> list[str] | None:
    """The shape of each of the `wanted` lines, in a list of all lines. None where there is no grammar."""
    root = parse(path, lines)
    return _ShapeWriter(len(lines), wanted, comments=True).write(root) if root else None


def tokens_of(shape: str) -> str:
    """A shape without its nodes and depths, which is all of it that holds where a grammar has lost its way.

    A bar is left out too, since a shape has it only where the grammar doesn't see a union of types.
    """
    return re.sub(r"\x00\d+(?:<\w+>| \|?)", "", shape)


def meaning(path: str, lines: Sequence[str]) -> tuple[str, frozenset[str]] | None:
    """A whole file's shape without its comments, and apart from it the words of its imports, in no order."""
    if not (root := parse(path, lines)):
        return None
    shapes = _ShapeWriter(len(lines), range(len(lines)), comments=False).write(root)
    imports = import_statements(path, lines)
    for statement in imports:
        for row in statement.rows:
            shapes[row] = ""
    return "".join(shapes), frozenset(word for statement in imports for word in statement.words)


class _ShapeWriter:
    """Walks a tree in order. A node is written on its first token's line, since a parenthesis may open it sooner."""

    def __init__(self, line_count: int, wanted: range, *, comments: bool) -> None:
        self._rows: list[list[str]] = [[] for _ in range(line_count + 1)]
        self._wanted, self._comments = wanted, comments
        self._unwritten: list[tuple[int, str]] = []  # the nodes that have been entered, and have no token yet

    def write(self, root: "Node") -> list[str]:
        waiting = [(child, root, 0) for child in reversed(root.children)]
        while waiting:
            node, parent, depth = waiting.pop()
            if node.end_point.row < self._wanted.start or node.start_point.row >= self._wanted.stop:
                self._unwritten.clear()
            elif children := self._visit(node, parent, depth):
                inner = depth if _is_see_through(node, parent) else self._enter(node, depth)
                waiting += [(child, node, inner) for child in reversed(children)]
        return ["".join(row) for row in self._rows[:-1]]

    def _enter(self, node: "Node", depth: int) -> int:
        self._forget_empty_nodes(depth)
        self._unwritten.append((depth, _SAME_AS.get(node.type, node.type)))
        if node.type in ("string", "concatenated_string", "tuple", "unit_expression") and node.named_child_count <= 2:
            self._token(node, depth, "")  # it means something even when it is empty
        return depth + 1

    def _visit(self, node: "Node", parent: "Node", depth: int) -> list["Node"]:
        """Write a node that is one piece of text, or return the children of any other."""
        kind = node.type
        if kind in _UNWRITTEN:
            if kind == "," and parent.type == "token_tree" and (after := node.next_sibling) and after.next_sibling:
                self._token(node, depth, ",")  # a macro's arguments have no nodes to show where each ends
        elif "comment" in kind:
            if self._comments:
                self._text(node, "\n".join("".join(line.split()) for line in _source(node).split("\n")), breaks="")
        elif kind == "jsx_text" or (kind == "string" and _is_docstring(node, parent)):
            self._text(node, re.sub(r"""^[uUrR]?(?=["'])|[^\S\n]|["'\\]""", "", _source(node)), breaks="")
        elif kind in _STRING_TEXT:
            self._text(node, re.sub(r"""\\(["'\\])""", _unescaped_quote, _source(node)), breaks="\n")
        elif kind == "string" and _is_quoted_key(node, parent):
            self._token(node, depth, _source(node)[1:-1])
        elif kind == "jsx_expression" and _source(node) in ('{" "}', "{' '}"):
            pass  # prettier's way to keep a space at the end of a line
        elif children := _children_that_count(node, parent):
            return children
        elif kind == "string":
            self._token(node, depth, "empty string")
        elif kind == "string_start":
            self._text(node, re.sub(r"""[uf'"]""", "", _source(node).lower()), breaks="")
        elif kind in _NUMBERS and node.is_named:
            self._token(node, depth, f"{kind} {_number(_source(node))}")
        else:
            self._token(node, depth, _source(node))
        return []

    def _token(self, node: "Node", depth: int, text: str) -> None:
        if text:
            self._forget_empty_nodes(depth)
        self._write_entered_nodes(node)
        if text:
            self._text(node, f"\0{depth} {text}", breaks="\n")

    def _text(self, node: "Node", text: str, breaks: str) -> None:
        """Write text on the lines that it covers."""
        if not node.is_extra:
            self._write_entered_nodes(node)
        *whole_lines, last = text.split("\n")
        for row, line in enumerate(whole_lines, node.start_point.row):
            self._rows[row].append(line + breaks)
        self._rows[node.start_point.row + len(whole_lines)].append(last)

    def _write_entered_nodes(self, token: "Node") -> None:
        self._rows[token.start_point.row] += [f"\0{depth}<{kind}>" for depth, kind in self._unwritten]
        self._unwritten.clear()

    def _forget_empty_nodes(self, depth: int) -> None:
        """A node with no token, such as the brackets in `class Tax():`, is left out."""
        while self._unwritten and self._unwritten[-1][0] >= depth:
            self._unwritten.pop()


def _source(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _unescaped_quote(escape: re.Match[str]) -> str:
    return escape[0] if escape[1] == "\\" else escape[1]


def _number(text: str) -> str:
    """The value of a fraction, however its zeros are written."""
    with suppress(ValueError):
        if "." in text:
            return repr(float(text)).removesuffix(".0")
    return text.lower().replace("e+", "e")


def _is_docstring(node: "Node", parent: "Node") -> bool:
    return parent.type == "expression_statement" and parent.child_count == 1


def _is_quoted_key(node: "Node", parent: "Node") -> bool:
    """In JavaScript `{"rate": 1}` is `{rate: 1}`. Python's strings begin with a named node, and never count."""
    is_key = parent.type in ("pair", "property_signature") and node.prev_named_sibling is None
    return is_key and not node.children[0].is_named and _source(node)[1:-1].replace("$", "_").isidentifier()


def _children_that_count(node: "Node", parent: "Node") -> list["Node"]:
    if node.type == "string":
        return [child for child in node.children if child.type not in ("'", '"')]
    if node.type == "union_type":
        return [child for child in node.children if child.type != "|"]
    if _is_needless_block(node, parent):
        return node.named_children
    return node.children


def _is_see_through(node: "Node", parent: "Node") -> bool:
    kind = node.type
    if kind in _SEE_THROUGH:
        return True
    if kind == "string":
        return parent.type == "concatenated_string"
    if kind == "union_type":
        return parent.type == kind or node.named_child_count == 1 == node.child_count - 1
    if kind == "binary_expression":
        return _continues_a_condition(node)
    if kind == "expression_statement":
        return node.children[0].type in _JUMPS  # rustfmt ends these with a semicolon
    return _is_needless_block(node, parent)


def _continues_a_condition(node: "Node") -> bool:
    """`a && (b && c)` is `a && b && c`."""
    outer = node.parent
    while outer and outer.type == "parenthesized_expression":
        outer = outer.parent
    if not outer or outer.type != node.type:
        return False
    operator, outer_operator = node.child_by_field_name("operator"), outer.child_by_field_name("operator")
    return bool(operator and outer_operator and operator.type == outer_operator.type in ("&&", "||", "??"))


def _is_needless_block(node: "Node", parent: "Node") -> bool:
    """rustfmt puts braces round the one expression of a closure or of an arm of a `match`, or takes them away."""
    return node.type == "block" and parent.type in ("match_arm", "closure_expression") and node.named_child_count == 1
