"""Write the fixture of the present format: `python -m tests.ledger.next_format`. A released one is never written again.

It opens the fixture before it, and adds a fact of each type that is new.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from house_lsp.ledger.schema import FORMAT
from house_lsp.workspace.paths import state_folder
from tests.support.workspace import Workspace

FORMATS = Path(__file__).with_name("formats")


def add_facts(ws):
    ws.write("notes.txt", "one\ntwo\nthree\n")
    ws.commit()
    agent = ws.session(mode="review")
    ws.run_in_place("sed -i 's/one/1/; s/three/3/' notes.txt && git commit -qam digits", agent)
    first, second = (hunk["id"] for hunk in ws.json("diff")["files"][0]["hunks"])
    for command in (
        ["keep", "--hunk", first],
        ["undo", "--hunk", second],
        ["redo"],
        ["comment", "notes.txt:3", "Why?"],
    ):
        assert ws.cli(*command).returncode == 0
    assert ws.cli("revoke", "--all").returncode == 0


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, HOUSE_STATE_DIR=f"{folder}/state")
        Path(folder, ".gitconfig").write_text("[user]\nname = test\nemail = test@example.invalid\n")
        root = Path(folder, "ws").resolve()
        shutil.copytree(FORMATS / str(FORMAT - 1), state_folder(str(root)))
        ws, fixture = Workspace(root), FORMATS / str(FORMAT)
        add_facts(ws)
        log = ws.json("log")
        ws.house.ledger.db.rows("DELETE FROM marks")
        shutil.rmtree(fixture, ignore_errors=True)
        shutil.copytree(ws.house.contents.folder, fixture / "contents")
        ws.house.ledger.db.rows("VACUUM INTO ?", str(fixture / "ledger.sqlite3"))
        (fixture / "log.json").write_text("[\n" + ",\n".join(map(json.dumps, log)) + "\n]\n")


if __name__ == "__main__":
    main()
