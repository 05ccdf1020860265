"""The real Claude Code, with writes that none of its calls makes: a formatter's, a background job's and Jupyter's."""

import json

import nbformat
import pytest

from tests.agents.payloads import reasons
from tests.review.helpers import shown
from tests.support.workspace import CHECKOUT, until

pytestmark = pytest.mark.agent

PRETTIER = CHECKOUT / ".tools/formatters/node_modules/.bin/prettier"
CART = 'export function total(items) {\n  return items.length;\n}\n\nexport const currency = "EUR";\n'


def test_with_prettier_as_an_after_edit_hook_nothing_is_asked_and_the_undo_is_right(claude, ws, require):
    require(PRETTIER.exists(), "prettier, which `make tools` installs")
    formatter = {"type": "command", "command": f"{PRETTIER} --write --log-level error '*.js'"}
    hooks = {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [formatter]}]}
    ws.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    ws.write("cart.js", CART)
    ws.commit()

    claude.run(
        "add a discount to cart.js",
        claude.write("discount.js", "export const rates = {'gold':0.2}"),
        claude.read("discount.js") + claude.read("cart.js"),
        claude.edit("discount.js", "gold: 0.2", "gold: 0.2,'silver':0.1"),
        claude.edit("cart.js", "  return items.length;", "  if(!items){return 0}\n  return items.length;"),
        "done",
    )

    assert ws.read("discount.js") == "export const rates = { gold: 0.2, silver: 0.1 };\n"
    assert reasons(ws) == [("discount.js", "creates"), ("discount.js", "brought"), ("cart.js", "named")]
    assert shown(ws) == {
        "cart.js": [("", "  if (!items) {\n    return 0;\n  }")],
        "discount.js": [("", "export const rates = { gold: 0.2, silver: 0.1 };")],
    }
    assert ws.cli("undo", "--prompt", "1").returncode == 0
    assert ws.sh("git status --porcelain") == ""


def test_what_a_background_command_writes_after_its_call_is_judged_and_reviewed(claude, ws, tmp_path):
    go = tmp_path / "go"
    ws.write("generate", f"until test -e {go}; do sleep 0.1; done; echo made > made.txt; rm old.py\n")

    def let_it_write():
        go.touch()
        until(lambda: not (ws.root / "old.py").exists())
        return "done"

    claude.run("build it", [("Bash", {"command": "sh generate", "run_in_background": True})], let_it_write, "noted")

    unsure = {file["path"]: file["hunks"][0]["unsure"] for file in ws.json("diff")["files"]}
    assert unsure == {"made.txt": True, "old.py": True}
    (question,) = ws.pending()
    assert "running in the background" in question.message
    ws.deny(question.id)
    assert ws.read("old.py") == "a = 1\nb = 2\n"


def test_a_notebook_that_jupyter_has_saved_since_is_still_in_the_review_and_is_undone_rightly(claude, ws):
    path = ws.root / "sales.ipynb"
    cells = [nbformat.v4.new_code_cell(source, id=id) for id, source in (("load", "a = 1\nb = 2"), ("show", "a + b"))]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    edit = {"notebook_path": str(path), "cell_id": "load", "new_source": "a = 10\nb = 2\nc = 3"}
    claude.run("fix sales.ipynb", claude.read("sales.ipynb"), [("NotebookEdit", edit)], "done")

    notebook = nbformat.read(path, as_version=4)
    notebook.cells[1].source = "print(a + b)"
    nbformat.write(notebook, path)

    added = "".join(added for _, added in shown(ws)["sales.ipynb"])
    assert "a = 10" in added
    assert "c = 3" in added
    assert "print" not in added
    assert ws.cli("undo", "--prompt", "1").returncode == 0
    assert [cell.source for cell in nbformat.read(path, as_version=4).cells] == ["a = 1\nb = 2", "print(a + b)"]
