"""Parsing a file in the language that its name gives. A grammar is imported when a file first needs it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MOST_PARSED_CHARACTERS = 2_000_000

# By a file's ending: the package after `tree_sitter_`, and its function that gives the grammar.
_GRAMMARS = {
    **dict.fromkeys((".py", ".pyi"), ("python", "language")),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), ("javascript", "language")),
    **dict.fromkeys((".ts", ".mts", ".cts"), ("typescript", "language_typescript")),
    **dict.fromkeys((".json", ".jsonc"), ("json", "language")),
    **dict.fromkeys((".kt", ".kts"), ("kotlin", "language")),
    ".tsx": ("typescript", "language_tsx"),
    ".go": ("go", "language"),
    ".rs": ("rust", "language"),
    ".java": ("java", "language"),
    ".rb": ("ruby", "language"),
    ".cs": ("c_sharp", "language"),
    ".php": ("php", "language_php"),
}


def ending_of(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def parse(path: str, lines: Sequence[str]) -> "Node | None":
    """The root of a file's tree, whose rows are these lines. None if there is no grammar for it, or it is huge."""
    grammar = _GRAMMARS.get(ending_of(path))
    if not grammar or sum(map(len, lines)) > MOST_PARSED_CHARACTERS:
        return None
    return _parse(grammar, "".join(line.rstrip("\r\n") + "\n" for line in lines).removeprefix("\ufeff"))


def may_misread(path: str, lines: Sequence[str]) -> bool:
    """Whether the grammar stumbles over a file, as it can over sound code, and so may misread any part of it.

    Python's never counts. It knows the whole language, and nothing but its tree shows what indentation means.
    """
    root = parse(path, lines)
    return root is not None and root.has_error and _GRAMMARS[ending_of(path)][0] != "python"


def count_errors(path: str, lines: Sequence[str]) -> int:
    """How many places the grammar can't make sense of. Some may be newer syntax than it knows."""
    root = parse(path, lines)
    waiting, errors = [root] if root and root.has_error else [], 0
    while waiting:
        node = waiting.pop()
        faulty_children = [child for child in node.children if child.has_error]
        errors += node.is_error or not faulty_children
        waiting += faulty_children
    return errors + (_stray_keywords(root, ending_of(path), lines) if root else 0)


def _stray_keywords(root: "Node", ending: str, lines: Sequence[str]) -> int:
    """A grammar takes a keyword that has lost its statement, such as an `else` with no `if`, for a name."""
    keywords = "end|else|elsif|when|rescue|ensure" if ending == ".rb" else "else|catch|finally"
    starts = ((row, re.match(rf"([\s}}]*)(?:{keywords})\b", line)) for row, line in enumerate(lines))
    nodes = (root.descendant_for_point_range((row, found.end(1)), (row, found.end())) for row, found in starts if found)
    return sum(node is not None and node.type in ("identifier", "name") for node in nodes)


def rows_inside_strings(path: str, lines: Sequence[str]) -> set[int]:
    """The lines that begin inside a string, where indentation is part of the text."""
    root = parse(path, lines)
    strings = _long_strings(root) if root else ()
    return {row for node in strings for row in range(node.start_point.row + 1, node.end_point.row + 1)}


def _long_strings(root: "Node") -> Iterator["Node"]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.start_point.row == node.end_point.row:
            continue
        is_string = ("string" in node.type and node.type != "concatenated_string") or "heredoc" in node.type
        if is_string:
            yield node
        else:
            waiting += node.children


@lru_cache(maxsize=4)
def _parse(grammar: tuple[str, str], text: str) -> "Node":
    return _parser(*grammar).parse(text.encode(errors="replace")).root_node


@cache
def _parser(package: str, function: str) -> "Parser":
    from tree_sitter import Language, Parser  # most reviews meet no formatting, and parse nothing

    return Parser(Language(getattr(import_module(f"tree_sitter_{package}"), function)()))
