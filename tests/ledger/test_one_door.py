"""import-linter sees imports. A `House` hands out its ledger with none, so this looks at what is taken from one."""

import ast

from tests.support.workspace import CHECKOUT

INSIDE = {"ledger", "views", "history", "marks", "presences", "contents"}


def test_nothing_above_the_legs_takes_the_ledger_from_a_house():
    sources = [path for layer in ("agents", "server", "cli") for path in (CHECKOUT / "house_lsp" / layer).rglob("*.py")]
    taken = [
        f"{path.relative_to(CHECKOUT)}:{node.lineno}: {ast.unparse(node)}"
        for path in sources
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Attribute) and node.attr in INSIDE and ast.unparse(node.value).endswith("house")
    ]
    assert sources
    assert taken == []
