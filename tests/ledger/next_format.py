"""Write the fixture of the present format: `python -m tests.ledger.next_format`. A released one is never written again.

It opens the fixture before it, and adds a fact of each type that is new. For a new type, add a line to `add_facts`.
Two versions of the fixture can't be merged: take either, and run this again.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from house_lsp.gate.questions.lifecycle import ask_to_run
from house_lsp.gate.sessions import commands_run, conversations
from house_lsp.ledger import facts
from house_lsp.ledger.schema import FORMAT
from house_lsp.legs import checking
from house_lsp.rules.change import Change
from house_lsp.rules.config.policy import Probe
from house_lsp.workspace.paths import state_folder
from tests.support.workspace import Workspace

FORMATS = Path(__file__).with_name("formats")


def add_facts(ws):
    agent = ws.session()
    conversations.bind(ws.house, conversations.Conversation("claude", "first"), agent.id)
    conversations.schedule(ws.house, agent.id, "Look again in an hour")
    question = ask_to_run(ws.house, agent.id, "true")
    ws.approve(question)
    ws.forge(agent.id, facts.APPROVAL_USED, {"question": question})
    ws.forge(agent.id, facts.STASHED, {"paths": ["stashed.txt"]})
    ws.cli("mode", "review").check_returncode()
    agent.make("kept-by-mistake.txt", "kept\n")
    for command in ("keep kept-by-mistake.txt", "keep --undo", "undo --path kept-by-mistake.txt", "pause", "resume"):
        ws.cli(*command.split()).check_returncode()
    merged = agent.make("before-the-move.txt", "moved by the person\n").trial
    version = ws.house.disk.version("before-the-move.txt")
    ends = [Change("before-the-move.txt", version, None), Change("moved.txt", None, version, "before-the-move.txt")]
    ws.forge(None, facts.MOVED, {"report": facts.report_of(ends), "branch": "main", "head": "1" * 40})
    ws.forge(agent.id, facts.PUBLISHED, {"pushed": ["1" * 40]})
    parts = [{"trial": merged, "path": "before-the-move.txt"}]
    ws.forge(None, facts.MERGED, {"branch": "origin/main", "commit": "2" * 40, "parts": parts})
    commands_run.record_command(ws.house, agent.id, "pytest -q", 0)
    checking.run(ws.house, Probe("tests", ["*.txt"], ["true"]), session=None)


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
