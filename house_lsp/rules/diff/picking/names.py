"""Chosen lines that use a name which only another's uncommitted lines define or import."""

import re
from collections.abc import Iterable, Iterator

from house_lsp.rules.diff.picking.lines import PickedLines
from house_lsp.rules.diff.stitches import WovenLine
from house_lsp.rules.requests.symbols import defined_in
from house_lsp.rules.trees.grammars import parse

_ASSIGNED = r"(?:export\s+)?(?:(?:const|let|var|val|static)\s+)?(\w+)\s*(?::[^=]+)?=(?!=)"


def definitions_left_out(path: str, picked: PickedLines) -> list[WovenLine]:
    """The left-out lines that bring a name to the whole file, where the result uses that name and nothing brings it.

    It knows only the languages that the house has a grammar for.
    """
    left_out = picked.left_out()
    if not left_out or not any(map(picked.is_added, picked.lines)):
        return []
    in_base = _words_of(picked.in_base)
    brought = {line: _names_brought_by(line.text) - in_base for line in left_out}
    suspects = set[str]().union(*brought.values()) & _words_of(filter(picked.is_added, picked.lines))
    suspects -= {name for line in picked.lines for name in _names_brought_by(line.text.lstrip())}
    missing = _free_names(path, picked.texts, suspects) if suspects else set()
    return [line for line, names in brought.items() if names & missing]


def _words_of(lines: Iterable[WovenLine]) -> set[str]:
    return {word for line in lines for word in re.findall(r"\w+", line.text)}


def _names_brought_by(text: str) -> set[str]:
    if text[:1].isspace():
        return set()
    if imported := re.match(r"(?:from\s+\S+\s+)?(?:import|use|using)\s+(.*?)(?:\sfrom\s|#|//|$)", text.strip()):
        return set(re.findall(r"\w+", imported[1])) - {"as", "type", "static"}
    assigned = re.match(_ASSIGNED, text)
    return defined_in(text) | ({assigned[1]} if assigned else set())


def _free_names(path: str, lines: list[str], names: set[str]) -> set[str]:
    """Those of the names that the code reads. One in a comment, in a string or after a dot doesn't count.

    Nor does one that is a parameter, or a loop's variable, anywhere in the file.
    """
    read, bound = set[str](), set[str]()
    for name, role in _roles(path, lines, names):
        (bound if re.search("parameter|pattern|^for.* left$", role) else read).add(name)
    return read - bound


def _roles(path: str, lines: list[str], names: set[str]) -> Iterator[tuple[str, str]]:
    """Each use of one of the names as an identifier, with the kind of the node around it and its field there."""
    root = parse(path, lines)
    waiting = [root] if root else []
    while waiting:
        node = waiting.pop()
        for number, child in enumerate(node.children):
            if child.child_count:
                waiting.append(child)
            elif child.type in ("identifier", "type_identifier", "constant", "name"):
                name, field = (child.text or b"").decode(errors="replace"), node.field_name_for_child(number) or ""
                is_keyword = node.type == "keyword_argument" and field == "name"
                if name in names and not is_keyword and field not in ("attribute", "field", "method"):
                    yield name, f"{node.type} {field}"
