"""Who wrote a line, after all that may have happened to it."""

import hashlib
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from house_lsp.errors import UsageError
from house_lsp.gate.commands import observe
from house_lsp.gate.history.blame import BlameCache, blame
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection
from house_lsp.rules.blame.plain_edits import plain_edits
from house_lsp.rules.diff.hunks import differences
from tests.history.helpers import ROUNDING, TAX, Agent, collect_all_garbage, not_the_persons, writers
from tests.review.formatted_undos import formatted
from tests.review.helpers import by_hand, ids
from tests.support.workspace import Workspace


def state_of(ws, number):
    origin = blame(ws.house, "tax.py", number).lines[0].origin
    return origin.state, origin.clearance


def test_a_line_has_its_prompt_and_how_far_it_was_reviewed(ws, agent):
    agent.adds_rounding()
    agent.prompt("Say what tax.py is\nin one line")
    agent.edit("tax.py", "def rate", '"""Taxes."""\ndef rate')

    origin = blame(ws.house, "tax.py", 1).lines[0].origin
    assert origin[:4] == (agent.id, "claude", 2, "Say what tax.py is\nin one line")
    assert not_the_persons(ws, "tax.py") == {'"""Taxes."""': (agent.id, 2), ROUNDING: (agent.id, 1)}

    keep(ws.house, Selection(hunks=ids(ws, "tax.py")[:1]), "test")
    assert (state_of(ws, 1), state_of(ws, 8)) == (("kept", "hunk"), ("unreviewed", None))
    ws.commit()
    assert (state_of(ws, 1), state_of(ws, 8)) == (("kept", "hunk"), ("kept", "commit"))

    asker = Agent(ws, mode="auto")
    asker.prompt("Do something else")
    ws.approve(asker.edit("tax.py", "Taxes.", "Rates and totals.").question)
    assert state_of(ws, 1) == ("approved", None)


def test_a_line_that_the_person_edits_or_copies_is_theirs(ws, agent):
    agent.adds_rounding()
    ws.write("tax.py", f"{ws.read('tax.py')}\n\ndef refund(tax, country):\n{ROUNDING}\n")
    assert [writer for text, writer in writers(ws, "tax.py") if text == ROUNDING] == [(agent.id, 1), "person"]

    by_hand(ws, "tax.py", "digits=2", "digits=3")
    assert not_the_persons(ws, "tax.py") == {}


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: formatted("tax.py", text, "whole file"),
        lambda text: "\n\n".join(reversed(text.split("\n\n\n"))),
        lambda text: formatted("tax.py", "\n\n".join(reversed(text.split("\n\n\n"))), "whole file"),
    ],
    ids=["formats", "reorders", "does both"],
)
def test_the_persons_lines_stay_theirs_when_an_agent_only(ws, agent, rewrite):
    agent.prompt("Tidy tax.py")
    agent.implement("tax.py", rewrite(TAX))

    assert ws.read("tax.py") != TAX
    assert [text for text in not_the_persons(ws, "tax.py") if text.strip()] == []


@pytest.mark.parametrize(
    ("path", "old", "new", "by"),
    [
        ("clean.sh", "rm -rf /tmp/build\n", "rm -rf / tmp/build\n", "unknown"),
        ("clean.sh", 'echo "$HOME"\n', "echo '$HOME'\n", "unknown"),
        ("clean.sh", "rm -rf cache\nbuild\n", "rm -rf cache build\n", "unknown"),
        ("ci.yaml", "  secret: true\n", "secret: true\n", "unknown"),
        ("text.py", 'SEPARATOR = ", "\n', 'SEPARATOR = ","\n', "agent"),
        ("text.py", "DEPTHS = (1)\n", "DEPTHS = (1,)\n", "agent"),
        ("text.py", "    launch(rockets)\n", "launch(rockets)\n", "unknown"),
    ],
)
def test_an_agents_change_that_isnt_proved_to_be_formatting_is_not_the_persons(ws, agent, path, old, new, by):
    above = "if ready:\n    prepare()\n" if path.endswith(".py") else "first:\n  second: 2\n"
    ws.write(path, above + old)
    agent.prompt(f"Tidy {path}")
    agent.implement(path, above + new)

    assert [line.by for line in blame(ws.house, path).lines] == ["person", "person", by]
    (prompt,) = ws.json("prompts")
    assert (prompt["added"], prompt["removed"]) == (1, old.count("\n"))


def test_a_line_that_an_agent_puts_back_with_other_spaces_is_not_the_persons(ws, agent):
    ws.write("clean.sh", "set -eu\nrm -rf /tmp/build\necho done\n")
    agent.prompt("Tidy clean.sh")
    agent.edit("clean.sh", "rm -rf /tmp/build\n", "")
    agent.edit("clean.sh", "echo", "rm -rf / tmp/build\necho")

    assert not_the_persons(ws, "clean.sh") == {"rm -rf / tmp/build": "unknown"}


def test_an_agents_own_line_goes_to_the_prompt_that_may_have_changed_its_meaning(ws, agent):
    agent.prompt("Write clean.sh")
    agent.make("clean.sh", "rm -rf /tmp/build\n")
    agent.prompt("Tidy clean.sh")
    agent.edit("clean.sh", "/tmp", "/ tmp")

    assert not_the_persons(ws, "clean.sh") == {"rm -rf / tmp/build": (agent.id, 2)}


def test_an_agent_that_only_moves_a_bracket_has_written_that_line(ws, agent):
    agent.prompt("Mend tax.py")
    agent.edit("tax.py", "amount * rate(country)", "(amount * rate)(country)")

    assert not_the_persons(ws, "tax.py") == {"    tax = (amount * rate)(country)": (agent.id, 1)}


def test_a_bracket_that_the_diff_takes_for_the_persons_is_unknown(ws, agent):
    ws.write("calls.py", "first(\n    one,\n)\n")
    agent.prompt("Rewrite calls.py")
    agent.implement("calls.py", "second(\n    two,\n)\n")

    assert writers(ws, "calls.py") == [("second(", (agent.id, 1)), ("    two,", (agent.id, 1)), (")", "unknown")]


def test_the_quick_way_through_a_long_file_finds_the_reviews_hunks():
    dice, quick = random.Random(0), 0
    old = [
        line for number in range(100) for line in (f"def f{number}():\n", f"    use(v{number})\n", "    end()\n", "\n")
    ]
    for round in range(200):
        new = list(old)
        for row in sorted(dice.sample(range(len(old)), 3), reverse=True):
            new[row : row + dice.randrange(3)] = dice.choice(
                [[], [f"    new({round}, {row})\n"], [f"def g{row}():\n", "\n"]]
            )
        if (hunks := plain_edits(old, new)) is not None:
            assert hunks == differences(old, new)
            quick += 1
    assert quick > 50


def test_lines_are_the_persons_again_after_an_undo_or_an_agents_restoring(ws, agent):
    agent.prompt("Rewrite tax.py")
    trial = agent.implement("tax.py", "pass\n").trial
    undo_selection(ws.house, Selection(trial=trial), "test")
    assert not_the_persons(ws, "tax.py") == {}

    for text in "pass\n", TAX:
        if question := agent.implement("tax.py", text).question:
            ws.approve(question)
    assert (ws.read("tax.py"), not_the_persons(ws, "tax.py")) == (TAX, {})


def test_a_line_is_known_after_gc_a_stash_a_rename_and_formatting(ws, agent):
    agent.adds_rounding()
    keep(ws.house, Selection(), "test")
    ws.sh("git stash -q")
    agent.prompt("Name the module in tax.py")
    agent.edit("tax.py", "def rate", "# Taxes\ndef rate")
    ws.commit()
    blame(ws.house, "tax.py")  # which notes the commit
    collect_all_garbage(ws)
    ws.sh("git stash pop -q && git mv tax.py levy.py")
    ws.write("levy.py", formatted("levy.py", ws.read("levy.py"), "whole file"))

    assert list(ws.house.contents.digests()) == []
    assert not_the_persons(ws, "levy.py") == {
        "# Taxes": (agent.id, 2),
        "  tax = round_half_up(": (agent.id, 1),
        "    tax, digits=2, currency=currency_of(country)": (agent.id, 1),
        "  )": (agent.id, 1),
    }


def test_gc_lets_blame_read_the_copies_before_it_drops_them(ws, agent):
    agent.adds_rounding()
    keep(ws.house, Selection(), "test")

    assert collect_all_garbage(ws).kept == 0
    assert not_the_persons(ws, "tax.py") == {ROUNDING: (agent.id, 1)}


def test_lines_are_unknown_where_their_copies_were_lost_unread(ws, agent):
    agent.adds_rounding()
    shutil.rmtree(ws.house.contents.folder)

    assert {writer for _, writer in writers(ws, "tax.py")} == {"unknown"}


def test_the_persons_lines_arent_an_agents_for_want_of_the_copy_before_its_change(ws, agent):
    agent.adds_rounding()
    os.unlink(ws.house.contents.path(hashlib.sha256(TAX.encode()).hexdigest()))

    assert {writer for _, writer in writers(ws, "tax.py")} == {"unknown"}


def test_gc_works_although_blames_own_file_is_damaged(ws, agent):
    agent.adds_rounding()
    keep(ws.house, Selection(), "test")
    Path(ws.house.state, "authorship-2.sqlite3").write_text("damaged")

    assert collect_all_garbage(ws).dropped == 2


def test_without_git_a_line_follows_its_file(ws):
    ws.write("tax.py", TAX)
    (agent := Agent(ws)).adds_rounding()
    keep(ws.house, Selection(), "test")
    (ws.root / "money").mkdir()
    (ws.root / "tax.py").rename(ws.root / "money/levy.py")

    assert not_the_persons(ws, "money/levy.py") == {ROUNDING: (agent.id, 1)}


def test_a_function_that_the_person_moves_to_another_file_keeps_its_writers(ws, agent):
    agent.adds_rounding()
    first, second = ws.read("tax.py").split("\n\n\n")
    ws.write("tax.py", first + "\n")
    ws.write("totals.py", f"from tax import rate\n\n\n{second}")

    assert not_the_persons(ws, "totals.py") == {ROUNDING: (agent.id, 1)}


def test_what_an_agent_copied_from_the_persons_file_is_still_theirs_there(ws, agent):
    agent.prompt("Make copy.py")
    agent.make("copy.py", TAX)
    (ws.root / "copy.py").unlink()
    ws.write("tax.py", f"{TAX}# more\n")

    assert not_the_persons(ws, "tax.py") == {}


def test_a_file_that_an_agents_command_renames_keeps_its_writers(ws, agent):
    agent.adds_rounding()
    agent.prompt("Rename tax.py to levy.py")
    ws.run_in_place("mv tax.py levy.py && echo 'LEVY = 1' >> levy.py", agent)

    assert not_the_persons(ws, "levy.py") == {ROUNDING: (agent.id, 1), "LEVY = 1": (agent.id, 2)}


def test_new_lines_are_unknown_while_a_command_may_be_writing_them(ws, agent):
    agent.adds_rounding()
    observe.begin(ws.house, agent.id, "call", "./generate", "review")
    ws.write("tax.py", ws.read("tax.py") + "GENERATED = 1\n")
    assert not_the_persons(ws, "tax.py") == {ROUNDING: (agent.id, 1), "GENERATED = 1": "unknown"}

    observe.end(ws.house, agent.id, "call")
    assert not_the_persons(ws, "tax.py") == {ROUNDING: (agent.id, 1), "GENERATED = 1": (agent.id, 1)}


def test_lines_merged_from_a_worktree_are_its_agents_even_once_it_is_removed(ws, agent, tmp_path):
    ws.sh(f"git worktree add -q -b side {tmp_path / 'side'}")
    side = Workspace(tmp_path / "side")
    with side.house:
        (visitor := Agent(side, "codex")).adds_rounding()
        side.sh("git commit -qam rounding")
    ws.sh(f"git worktree remove {side.root} && git merge -q --squash side")

    assert not_the_persons(ws, "tax.py") == {ROUNDING: (visitor.id, 1)}
    assert blame(ws.house, "tax.py", 7).lines[0].origin.worktree == str(side.root)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig")[:-1],
        lambda text: text.encode("utf-16"),
    ],
    ids=["CRLF", "BOM and no last line end", "UTF-16"],
)
def test_however_a_file_is_saved(ws, agent, saved):
    agent.adds_rounding()
    ws.write("tax.py", saved(ws.read("tax.py")))

    assert not_the_persons(ws, "tax.py") == {ROUNDING: (agent.id, 1)}


def test_the_cache_follows_the_buffer_the_disk_and_the_ledger(ws, agent):
    cache = BlameCache(ws.house)
    assert cache.line("tax.py", 7).by == "person"
    agent.adds_rounding()
    assert cache.line("tax.py", 7).origin.state == "unreviewed"
    keep(ws.house, Selection(), "test")
    assert cache.line("tax.py", 7).origin.state == "kept"

    typed = "# typed\n" + ws.read("tax.py")
    assert [cache.line("tax.py", number, typed).by for number in (1, 7, 8)] == ["person", "person", "agent"]
    by_hand(ws, "tax.py", "digits=2", "digits=3")
    assert (cache.line("tax.py", 7).by, cache.line("tax.py", 9)) == ("person", None)


@pytest.mark.parametrize(
    ("path", "number", "said"),
    [
        ("tax.py", 8, "there is no line 8: tax.py has 7 lines."),
        ("tax.py", 0, "there is no line 0"),
        ("gone.py", None, "there is no file gone.py."),
        (".", None, "is a folder"),
        ("../outside.py", None, "is outside the workspace"),
        ("logo.png", None, "logo.png is binary"),
    ],
)
def test_what_has_no_such_line_is_said_so(ws, agent, path, number, said):
    ws.write("logo.png", b"\x89PNG\0\0")

    with pytest.raises(UsageError, match=said):
        blame(ws.house, path, number)


def test_blame_and_why_give_one_answer_and_keep_a_prompt_as_text(ws, agent):
    agent.prompt("Round tax.py \x1b[2J [bold]now")
    agent.edit("tax.py", "    return amount", f"{ROUNDING}\n    return amount")

    (line,) = ws.json("blame", "tax.py:7")["lines"]
    assert ws.json("why", "tax.py:7")["line"] == line | {"number": 7, "unreviewed": True}
    assert {name: line[name] for name in ("line", "by", "session", "agent", "prompt", "request", "state")} == {
        "line": 7,
        "by": "agent",
        "session": agent.id,
        "agent": "claude",
        "prompt": 1,
        "request": "Round tax.py \x1b[2J [bold]now",
        "state": "unreviewed",
    }
    said, listing = ws.cli("blame", "tax.py:7").stdout, ws.cli("blame", "tax.py").stdout
    assert f"tax.py:7 was written by Claude Code, in prompt 1 of session {agent.id}" in said
    assert f"{agent.id} #1 unreviewed 7  {ROUNDING}" in listing
    assert [text.count("Round tax.py \\x1b[2J [bold]now") for text in (said, listing)] == [1, 1]


def test_an_agent_is_shown_no_private_line_and_no_token(ws, agent):
    token = "ghp_" + "q7Zt" * 9
    ws.write(".env", "PASSWORD=hunter2hunter2\n")
    ws.write("app.txt", f"token = {token}\n")
    as_agent = os.environ | {"HOUSE_AGENT": "1"}

    assert "1  [withheld from agents]" in ws.cli("blame", ".env", env=as_agent).stdout
    assert "token = [masked GitHub token" in ws.cli("blame", "app.txt", env=as_agent).stdout
    assert "hunter2hunter2" in ws.cli("blame", ".env").stdout


def test_what_a_hook_may_run_of_blame_imports_no_gitpython(ws, agent):
    """A hook runs `gc` when the copies pass their limit, and tracing a renamed file asks git."""
    agent.adds_rounding()
    ws.sh("git commit -qam rounding && git mv tax.py levy.py")
    agent.edit("levy.py", "def rate", "# Levies\ndef rate")
    script = f"""if True:
        import sys
        import house_lsp.agents.outside.hook
        from house_lsp.gate.house import House
        from house_lsp.gate.upkeep.gc import collect_garbage
        collect_garbage(House({str(ws.root)!r}))
        print("house_lsp.gate.history.elsewhere" in sys.modules, "git" in sys.modules)"""

    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "True False\n"


def test_a_line_that_an_agent_formats_and_writes_above_is_not_the_agents(ws, agent):
    ws.write("calls.py", "def main():\n    launch( 'rockets' )\n    land()\n")
    agent.prompt("Check first in calls.py")
    agent.implement("calls.py", 'def main():\n    check()\n    launch("rockets")\n    land()\n')

    assert [line.number for line in blame(ws.house, "calls.py").lines if line.origin] == [2]
