"""What reaches the disk when no call is under way: background commands, and edits that an editor saves late."""

import subprocess

import pytest

from house_lsp.gate.live.editors import Editor
from house_lsp.gate.questions.disk_changes import note_disk_changes
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection
from tests.agents.payloads import Hooks
from tests.shell.history import waiting

LINES = "".join(f"line {number}\n" for number in range(1, 11))
STILL_RUNNING = [{"id": "b1", "type": "shell", "status": "running"}]


@pytest.fixture
def hooks(ws, children):
    for name in ("named.txt", "other.txt"):
        ws.write(name, LINES)
    ws.commit()

    def start(agent="claude"):
        hooks = Hooks(ws, children, agent, "one")
        hooks.prompt("fix named.txt")
        return hooks

    return start


@pytest.fixture
def start_job(ws, children):
    """`start_job(hooks, command)` is a call that leaves a real process behind. Closing its input ends it."""

    def start(hooks, command, **given):
        call = hooks.call("Bash", command=command, **given)
        hooks.before(call)
        job = children(["cat"], stdin=subprocess.PIPE, cwd=ws.root)
        hooks.after(call)
        return job

    return start


@pytest.mark.parametrize(("command", "given"), [("./generate", {"run_in_background": True}), ("./generate &", {})])
def test_a_background_commands_later_changes_are_judged_and_marked_unsure(ws, hooks, start_job, command, given):
    claude = hooks()
    job = start_job(claude, command, **given)
    ws.write("named.txt", "generated\n")
    ws.write("other.txt", "generated\n")
    job.communicate()

    shown = claude.send("Stop").shown

    assert "isn't known who changed named.txt, since the command was running in the background" in shown
    assert waiting(ws) == [("named.txt", "unsure")]
    ws.deny(ws.pending()[0].id)
    assert ws.read("other.txt") == LINES

    ws.write("named.txt", "by the person, after it has ended\n")
    claude.prompt("go on")
    assert waiting(ws) == [("named.txt", "unsure")]


def test_a_background_command_is_the_sure_writer_only_of_what_it_plainly_writes_and_only_once(ws, hooks, start_job):
    claude = hooks()
    start_job(claude, "python named.txt > made.txt", run_in_background=True)
    ws.write("made.txt", "by the command\n")
    ws.write("named.txt", "by the person\n")
    claude.step()
    ws.write("made.txt", "by the person\n")
    claude.step()

    assert waiting(ws) == [("made.txt", "landed"), ("made.txt", "unsure"), ("named.txt", "unsure")]


def test_beside_a_server_the_persons_saves_stay_theirs_and_its_log_raises_nothing(ws, hooks, start_job):
    claude = hooks()
    ws.write("server.log", "")
    start_job(claude, "./serve > server.log", run_in_background=True)
    ws.write("other.txt", "saved by the person\n")
    Editor(ws.house).note_save("other.txt")
    ws.sh("echo request >> server.log")
    claude.carry_out(claude.edit("named.txt", "line 1\n", "one\n"), "named.txt", LINES.replace("line 1\n", "one\n"))
    ws.sh("echo request >> server.log")
    claude.send("Stop", background_tasks=STILL_RUNNING)

    assert waiting(ws) == [("named.txt", "landed")]
    assert ws.pending() == []


def test_what_a_background_command_writes_after_the_turn_is_in_the_review_with_no_question(ws, hooks, start_job):
    claude = hooks()
    start_job(claude, "./generate", run_in_background=True)
    claude.send("Stop", background_tasks=STILL_RUNNING)
    ws.write("other.txt", "generated\n")

    ws.cli("diff")

    assert waiting(ws) == [("other.txt", "unsure")]
    assert ws.pending() == []


def test_a_background_command_that_has_ended_casts_no_doubt_on_another_sessions_command(ws, hooks, start_job):
    start_job(hooks(), "./generate", run_in_background=True).communicate()

    ws.run_in_place("touch $(echo made).txt")

    assert waiting(ws) == [("made.txt", "landed")]


def test_with_nothing_left_running_the_persons_edits_during_a_turn_are_not_recorded(ws, hooks):
    claude = hooks()
    claude.before(call := claude.call("Bash", command="make a & make b & wait"))
    claude.after(call)
    ws.write("named.txt", "by the person\n")
    claude.send("Stop")

    assert ws.facts("session.trial_run_recorded") == []


def edit_in_buffer(ws, vscode, old, new):
    call = vscode.call("replace_string_in_file", filePath=str(ws.root / "named.txt"), oldString=old, newString=new)
    assert vscode.before(call).decision == "allow"
    vscode.after(call)


@pytest.mark.parametrize("noticed_by", ["hook", "watcher"])
def test_an_edit_that_is_saved_after_its_hook_lands_when_its_bytes_arrive(ws, hooks, noticed_by):
    vscode = hooks("vscode")
    edit_in_buffer(ws, vscode, "line 2", "two")
    vscode.send("Stop")
    assert waiting(ws) == []

    ws.write("named.txt", LINES.replace("line 2", "two"))
    if noticed_by == "hook":
        vscode.prompt("go on")
    else:
        note_disk_changes(ws.house, ["named.txt"])

    assert waiting(ws) == [("named.txt", "landed")]


def test_one_late_save_of_two_edits_and_the_persons_line_lands_only_the_edits(ws, hooks):
    vscode = hooks("vscode")
    edit_in_buffer(ws, vscode, "line 2", "two")
    edit_in_buffer(ws, vscode, "line 5", "five")
    persons = LINES.replace("line 8", "mine")
    ws.write("named.txt", persons.replace("line 2", "two").replace("line 5", "five"))
    vscode.send("Stop")

    undo_selection(ws.house, Selection(session=ws.facts("session.started")[0].session), "test")

    assert ws.read("named.txt") == persons


def test_a_late_save_that_formats_the_edit_is_still_the_agents(ws, hooks):
    vscode = hooks("vscode")
    vscode.before(call := vscode.call("create_file", filePath=str(ws.root / "made.py"), content="x = {'a':1}"))
    ws.write("made.py", "")  # VS Code makes the file, and fills only its buffer
    vscode.after(call)
    ws.write("made.py", 'x = {"a": 1}\n')
    vscode.send("Stop")

    assert waiting(ws) == [("made.py", "landed")]
    assert ws.house.history.last_standing("made.py").change.after == ws.house.disk.version("made.py")


def test_a_late_save_of_other_text_than_the_edit_gave_is_unsure(ws, hooks):
    vscode = hooks("vscode")
    edit_in_buffer(ws, vscode, "line 2", "two")
    ws.write("named.txt", LINES.replace("line 2", "two, says the person"))
    vscode.send("Stop")

    assert waiting(ws) == [("named.txt", "unsure")]


def test_a_file_that_a_formatter_has_emptied_for_an_instant_is_recorded_as_the_agent_wrote_it(ws, hooks):
    claude = hooks()
    claude.carry_out(claude.write("made.txt", "text\n"), "made.txt", "")

    landed = ws.house.history.last_standing("made.txt").change.after

    assert ws.house.contents.get(landed.digest) == b"text\n"
