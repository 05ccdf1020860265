"""A file's import statements, which formatters sort, join and split."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from house_lsp.rules.trees.grammars import parse
from house_lsp.tuples import NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

_STATEMENTS = frozenset((
    "import_statement", "import_from_statement", "future_import_statement",  # Python and JavaScript
    "use_declaration", "extern_crate_declaration", "mod_item",  # Rust
    "import_spec", "import_declaration", "import", "using_directive", "namespace_use_declaration",
))  # fmt: skip
# Nodes in which imports are looked for. Expressions hold none, and are most of a tree.
_HOLDERS = re.compile(r"block|_statement|_definition|_clause|_item|declaration_list|import_")


class ImportStatement(NamedTuple):
    """One statement that has its `rows` to itself. `words` are sorted, and `source` is the module that it reads."""

    rows: range
    words: tuple[str, ...]
    source: str


def may_be_import(line: str) -> bool:
    """Whether a line is worth parsing its file for: it begins an import, or is one name of a long one."""
    return bool(
        re.match(
            r"""\s*(?:(?:pub\S*\s+)?(?:import|from|use|using|mod|extern)\b|[\w. ]*"\S+"\s*$|[\w:* ]+,\s*$)""", line
        )
    )


def import_statements(path: str, lines: Sequence[str]) -> list[ImportStatement]:
    root = parse(path, lines)
    statements: list[ImportStatement] = []
    waiting = root.named_children[::-1] if root else []
    while waiting:
        node = waiting.pop()
        if _is_import(node):
            statements += filter(None, [_statement(node, lines)])
        elif _HOLDERS.search(node.type):
            waiting += node.named_children[::-1]
    return statements


def _is_import(node: "Node") -> bool:
    has_a_body = node.child_by_field_name("body") or any(child.type == "import_spec_list" for child in node.children)
    return node.type in _STATEMENTS and not has_a_body


def _statement(node: "Node", lines: Sequence[str]) -> ImportStatement | None:
    rows = range(node.start_point.row, node.end_point.row + bool(node.end_point.column))
    before, after = node.prev_named_sibling, node.next_named_sibling
    shares_a_row = (before and before.end_point.row == rows.start and before.end_point.column) or (
        after and after.start_point.row == rows.stop - 1 and "comment" not in after.type
    )
    if shares_a_row or node.start_point.column > len(lines[rows.start]) - len(lines[rows.start].lstrip()):
        return None
    text = "".join(lines[rows.start : rows.stop])
    source = node.child_by_field_name("module_name") or node.child_by_field_name("source")
    words = re.findall(r"[\w$*]+(?:\s+as\s+[\w$]+)?|(?<!\w)\.+", text)
    spaced_alike = sorted(" ".join(word.split()) for word in words)
    return ImportStatement(rows, tuple(spaced_alike), (source.text or b"").decode().strip("'\"") if source else "")
