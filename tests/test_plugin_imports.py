"""No module of either plugin imports itself by way of others, not even for a type or inside a function."""

import re
from graphlib import TopologicalSorter

import pytest

from tests.support.workspace import CHECKOUT


@pytest.mark.parametrize(
    ("sources", "an_import"),
    [
        ("editors/vscode/src/*.ts", r'from "\./(\w+)"'),
        ("editors/nvim/lua/house/*.lua", r'require\("house\.(\w+)"\)'),
    ],
    ids=["vscode", "nvim"],
)
def test_no_import_runs_in_a_circle(sources, an_import):
    imports = {file.stem: re.findall(an_import, file.read_text("utf-8")) for file in CHECKOUT.glob(sources)}

    in_order = list(TopologicalSorter(imports).static_order())  # a CycleError names the modules of a circle

    assert "server" in in_order
    assert sorted(in_order) == sorted(imports)
