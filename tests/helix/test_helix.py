"""The real Helix with only the documented snippet: a plain LSP client needs no plugin."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from house_lsp.gate.live import editors
from tests.nvim.terminal import Terminal
from tests.support.project import TAX, TWO_HUNKS
from tests.support.stand_in import StandIn
from tests.support.workspace import CHECKOUT, HOUSE, call, until

pytestmark = pytest.mark.editor

HX = CHECKOUT / ".tools/helix/bin/hx"


class Helix(Terminal):
    def act(self, title):
        """Pick a code action. The menu may scroll, and only its colours say which row is chosen."""
        self.press("Space", "a")
        self.until(self.chosen, "the menu")
        seen = []
        while (chosen := self.chosen()) != title:
            assert chosen not in seen, f"{title} isn't among {seen}"
            seen.append(chosen)
            self.press("Down")
            self.until(lambda: self.chosen() not in (None, seen[-1]), "the next row")
        self.press("Enter")

    def write_in(self, name, key, text):
        self.until(lambda: re.search(f"NOR .*{name}", self.screen()), name)
        self.press(key, text, "Escape")
        self.shows("NOR", text)

    def chosen(self):
        painted = self._run("capture-pane", "-p", "-e")
        found = re.search(r"48;2;1;2;3m(?:\x1b\[[\d;]*m| )*([^\x1b]+)", painted)
        return found and found[1].strip(" ▐")


@pytest.fixture
def helix(ws, require, tmp_path):
    require(HX.exists() and shutil.which("tmux"), "tmux, and Helix from `make tools`")
    ws.write("tax.py", TAX)
    ws.commit()
    examples = dict(re.findall(r"```(\w+)\n(.*?)```", (CHECKOUT / "docs/helix.md").read_text(), re.DOTALL))
    subprocess.run(examples["sh"], shell=True, cwd=CHECKOUT, check=True)
    (Path.home() / ".config/helix/config.toml").write_text('theme = "test"\n' + examples["toml"])
    (themes := Path.home() / ".config/helix/themes").mkdir()
    (themes / "test.toml").write_text('inherits = "default"\n"ui.menu.selected" = { bg = "#010203" }\n')
    # With no ruff on PATH, the house is the only server that starts.
    (tmp_path / "bin").mkdir()
    for program in (HOUSE, shutil.which("git")):
        (tmp_path / "bin" / Path(program).name).symlink_to(program)
    with tempfile.TemporaryDirectory() as sockets:
        terminal = Helix([HX, "tax.py"], ws.root, sockets, PATH=tmp_path / "bin", COLORTERM="truecolor")
        try:
            until(lambda: editors.editor_in_use(ws.house))
            yield terminal
        finally:
            terminal.close()


def test_a_held_edit_is_read_and_one_hunk_is_approved(ws, helix, start_run):
    run = start_run(TWO_HUNKS, "Done.")
    helix.shows("Held: The built-in agent wants to edit tax.py")

    helix.press("Space", "k")
    helix.shows("+RATE = 0.25")
    helix.press("Escape")
    helix.hides("+RATE = 0.25")
    helix.act("Approve this hunk")

    assert run.wait(60) == 0
    assert ws.read("tax.py") == TAX.replace("0.2", "0.25")
    helix.enter(":w")
    helix.shows("modified by an external process")
    helix.enter(":reload")
    helix.shows("RATE = 0.25")


def test_unsaved_text_holds_a_named_file_and_the_reason_for_a_no_reaches_the_agent(ws, helix, start_run):
    helix.press("A", "  # mine", "Escape")
    until(lambda: editors.unsaved_paths(ws.house) == {"tax.py"})
    run = start_run(TWO_HUNKS, "Done.", request="fix tax.py")
    helix.shows("An editor has unsaved changes")

    helix.act("Deny with a reason…")
    helix.write_in("reply-", "i", "I am editing this")
    helix.enter(":w")

    assert run.wait(60) == 0
    assert "I am editing this" in ws.facts("session.tool_returned")[0].data["text"]
    assert ws.read("tax.py") == TAX


def test_a_paused_run_is_found_in_the_list_and_continued(ws, helix):
    script = ws.script(call("make", path="made.py", content="x = 1\n"), "Done.")
    assert ws.cli("run", "make a file", "--script", script, "--steps", 1).returncode == 4
    helix.shows("W ● 1")

    helix.press("Space", "D")
    helix.shows("The run paused")
    helix.enter("paused")
    helix.shows("x = 1")
    helix.act("Continue")

    helix.shows("The agent answered: Done.")


def test_the_leg_and_step_counts_show_while_a_run_works(ws, helix):
    def answer_once_it_shows(_):
        helix.shows("leg 1 · 1/60 steps")
        return "Done."

    with StandIn([call("list", path="."), answer_once_it_shows]) as model:
        assert ws.json("run", "look around", *model.options)["answer"] == "Done."


def test_an_agents_changes_are_walked_commented_on_undone_redone_and_kept(ws, helix):
    script = ws.script(TWO_HUNKS, call("make", path="made.py", content="x = 1\n"), "Done.")
    assert ws.cli("run", "fix tax.py", "--script", script).returncode == 0
    changed = ws.read("tax.py")
    helix.enter(":reload")
    helix.shows("RATE = 0.25")

    helix.act("Go to the next unreviewed hunk")
    helix.shows("Change 2 of 3", " 9:1")
    helix.press("Space", "k")
    helix.shows("Built-in agent, prompt 1", "not reviewed yet", "fix tax.py", '-    return f"{amount} EUR"')
    helix.press("Escape")
    helix.hides("not reviewed yet")
    helix.act("Comment to the agent…")
    helix.write_in("reply-", "i", "two decimals")
    helix.enter(":wbc")
    (comment,) = until(lambda: ws.facts("session.commented"))
    assert (comment.data["line"], comment.data["text"]) == (9, "two decimals")

    helix.act("Undo this hunk")
    until(lambda: ws.read("tax.py") == TAX.replace("0.2", "0.25"))
    helix.act("Redo the last undo")
    until(lambda: ws.read("tax.py") == changed)
    helix.act("Keep this file")
    helix.shows("Kept 2 hunks in tax.py")
    helix.act("Show all unreviewed changes")
    assert "RATE" not in helix.shows("+x = 1")


def test_the_mode_is_switched_and_a_held_edit_is_changed_before_it_is_approved(ws, helix, start_run):
    helix.act("Switch the house to the mode ask")
    helix.shows("The mode is now ask")
    run = start_run(TWO_HUNKS, "Done.", request="fix tax.py")
    helix.shows("Held:")

    helix.act("Edit before approving…")
    helix.shows("RATE = 0.25")
    helix.write_in("tax.py", "A", "  # mine")
    helix.act("Approve with your edits")

    assert run.wait(60) == 0
    assert ws.read("tax.py").startswith("RATE = 0.25  # mine\n")
