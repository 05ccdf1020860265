"""What `house hook` does around a write, an edit or a patch."""

import json
import os

import pytest

from house_lsp.gate.live.editors import Editor
from tests.agents.payloads import Answer, dropped, landed, reasons
from tests.support.workspace import until


@pytest.fixture
def at_the_editor(ws):
    editor = Editor(ws.house)
    editor.note_use()
    yield editor
    editor.leave()


def test_twenty_edits_to_a_new_file_are_allowed_one_after_another(hooks, ws):
    agent = hooks()
    answers = [agent.carry_out(agent.write("new.txt", "0."), "new.txt", "0.")]
    answers += [agent.carry_out(agent.edit("new.txt", f"{n}.", f"{n + 1}."), "new.txt", f"{n + 1}.") for n in range(20)]
    assert ({answer.decision for answer in answers}, len(landed(ws))) == ({"allow"}, 21)


@pytest.mark.parametrize(("config", "mode"), [("", "plan"), ("[gate]\nskipPrompt = false", "default")])
def test_the_agents_own_prompt_stays_in_plan_mode_and_on_request(hooks, ws, config, mode):
    ws.write("house.toml", config)
    agent = hooks()
    agent.common["permission_mode"] = mode
    assert agent.carry_out(agent.write("new.txt", "x"), "new.txt", "x") == {}
    assert landed(ws) == [{"new.txt": "added"}]


def test_a_call_that_never_ran_lands_nothing_even_if_someone_writes_the_same_bytes(hooks, ws):
    agent = hooks()
    agent.before(agent.write("new.txt", "x"))
    ws.write("new.txt", "x")
    agent.step()
    assert (landed(ws), dropped(ws), agent.before(agent.edit("new.txt", "x", "y")).decision) == (
        [],
        ["withdrawn"],
        "ask",
    )


def test_a_write_that_failed_lands_nothing(hooks, ws):
    agent = hooks()
    agent.before(call := agent.edit())
    ws.write("old.py", "the person's own")
    agent.send("PostToolUseFailure", **call, error="modified since read")
    assert (landed(ws), ws.pending(), ws.facts("session.question_answered")) == ([], [], [])


@pytest.mark.parametrize("resident", ["on", "off"])
def test_the_landing_is_what_the_disk_holds_and_not_what_was_predicted(hooks, ws):
    agent = hooks()
    agent.carry_out(agent.write("new.txt", "as sent"), "new.txt", "as formatted")
    assert agent.carry_out(agent.edit("new.txt", "formatted", "edited"), "new.txt", "as edited").decision == "allow"
    assert (landed(ws), dropped(ws)) == ([{"new.txt": "added"}, {"new.txt": "modified"}], ["superseded"])


def test_parallel_edits_of_one_file_leave_it_the_sessions_own(hooks, ws):
    agent = hooks()
    agent.carry_out(agent.write("new.txt", "a b"), "new.txt", "a b")
    first, second = agent.edit("new.txt", "a", "A"), agent.edit("new.txt", "b", "B")
    agent.before(first, agent_id="left")
    agent.before(second, agent_id="right")
    ws.write("new.txt", "A b")
    agent.after(first, agent_id="left")
    agent.step(agent_id="left")
    ws.write("new.txt", "A B")
    agent.after(second, agent_id="right")
    assert (len(landed(ws)), agent.before(agent.edit("new.txt", "A", "C")).decision) == (3, "allow")


@pytest.mark.parametrize("call", ["edit that matches nothing", "binary", "notebook that isn't JSON", "new arguments"])
def test_a_call_whose_bytes_are_unknown_is_judged_by_its_path(hooks, ws, call):
    agent, path = hooks(), str(ws.write("old.py", b"\0" if call == "binary" else "a = 1\n"))
    unknown = {
        "edit that matches nothing": agent.edit(old="absent"),
        "binary": agent.write("old.py", "text"),
        "notebook that isn't JSON": agent.call("NotebookEdit", notebook_path=path, cell_id="c", new_source=""),
        "new arguments": agent.call("Edit", file_path=path, span=[1, 2]),
    }[call]
    before = ws.tree()
    assert agent.carry_out(unknown, "old.py", "whatever it wrote").decision == "ask"
    assert ws.cli("undo", ws.facts("session.trial_landed")[0].data["trial"]).returncode == 0
    assert ws.tree() == before


def test_a_path_in_no_house_is_left_to_the_agent_but_the_state_another_house_and_a_link_out_are_not(
    hooks, ws, tmp_path
):
    agent = hooks()
    (tmp_path / "other").mkdir()
    (tmp_path / "other/house.toml").touch()
    (ws.root / "out").symlink_to(tmp_path)
    assert agent.before(agent.write(tmp_path / "notes.md", "x")) == {}
    for path in (f"{ws.house.state}/ledger.sqlite3", tmp_path / "other/new.py", "out/notes.md"):
        assert agent.before(agent.write(path, "x")).decision == "deny"
    assert [reason for _, reason in reasons(ws)] == ["outside"] * 3


def test_the_house_stays_when_the_agent_moves_into_a_nested_repository(hooks, ws):
    agent = hooks()
    ws.sh("git init -q nested")
    agent.prompt("work in nested")
    agent.common["cwd"] = str(ws.root / "nested")
    agent.carry_out(agent.write("nested/new.py", ""), "nested/new.py", "")
    assert (landed(ws), len(ws.house.views.sessions())) == ([{"nested/new.py": "added"}], 1)


@pytest.mark.parametrize("resident", ["on", "off"])
def test_a_yes_in_the_dialog_covers_the_file_but_never_a_protected_one(hooks, ws):
    agent = hooks()
    agent.carry_out(agent.edit(), "old.py", "a = 10\nb = 2\n")
    assert "this one change" in agent.carry_out(agent.write(".env", "A=1"), ".env", "A=1").told
    assert agent.before(agent.edit(old="b", new="c")).decision == "allow"
    assert agent.before(agent.edit(".env", "1", "2")).decision == "ask"
    assert agent.step() == {}


def test_the_dialog_of_an_agent_that_was_killed_is_withdrawn(hooks, ws, children, monkeypatch):
    killed = children(["cat"], stdin=-1)
    monkeypatch.setenv("CLAUDE_PID", str(killed.pid))
    agent = hooks()
    agent.before(agent.edit())
    hooks(conversation="two").prompt("hello")
    assert len(ws.pending()) == 1
    killed.kill()
    killed.wait()
    hooks(conversation="two").prompt("hello")
    assert ws.pending() == []


@pytest.mark.parametrize("mode", ["dontAsk", "bypassPermissions"])
def test_with_no_dialog_the_question_stays_open_and_its_answer_is_told_later(hooks, ws, mode):
    agent = hooks()
    answer = agent.before(agent.edit(), permission_mode=mode)
    (question,) = ws.pending()
    assert (answer.decision, f"house approve {question.id}" in answer.shown) == ("deny", True)
    agent.step()
    ws.approve(question.id)
    assert (ws.read("old.py"), "approved the change to old.py" in agent.step().told) == ("a = 10\nb = 2\n", True)


def test_a_failed_check_rejects_nothing_but_is_shown_and_told(hooks, ws):
    agent = hooks()
    assert agent.carry_out(agent.write("new.py", "def ("), "new.py", "def (").decision == "allow"
    assert "new.py: Python syntax error" in agent.step().told
    assert "old.py: Python syntax error" in agent.before(agent.edit(new="a = (")).told
    assert "Python syntax error" in ws.pending()[0].message


@pytest.mark.parametrize("resident", ["on", "off"])
def test_a_yes_only_releases_the_hook(hooks, ws, at_the_editor):
    agent = hooks()
    hook = agent.hold(agent.edit())
    ws.approve(until(ws.pending)[0].id)
    assert (Answer(hook.stdout.read()).decision, ws.read("old.py"), landed(ws)) == ("allow", "a = 1\nb = 2\n", [])


def test_for_some_hunks_the_house_writes_them_and_the_hook_denies(hooks, ws, at_the_editor):
    agent, middle = hooks(), "same\n" * 20
    ws.write("long.txt", f"a\n{middle}z\n")
    hook = agent.hold(agent.write("long.txt", f"A\n{middle}Z\n"))
    ws.approve(until(ws.pending)[0].id, hunks=[2])
    answer = Answer(hook.stdout.read())
    assert (answer.decision, "only hunk 2" in answer.told, ws.read("long.txt")) == ("deny", True, f"a\n{middle}Z\n")


def test_a_held_edit_goes_stale_when_the_person_changes_the_file(hooks, ws, at_the_editor):
    agent = hooks()
    hook = agent.hold(agent.edit())
    until(ws.pending)
    ws.write("old.py", "mine")
    answer = Answer(hook.stdout.read())
    assert (answer.decision, "Read it again" in answer.told) == ("deny", True)


@pytest.mark.parametrize("end", [lambda hook: hook.kill(), lambda hook: hook.stdout.close()], ids=["hook", "agent"])
@pytest.mark.parametrize("resident", ["on", "off"])
def test_a_death_withdraws_the_question(hooks, ws, at_the_editor, end):
    agent = hooks()
    hook = agent.hold(agent.edit())
    until(ws.pending)
    end(hook)
    hook.wait(30)
    until(lambda: not ws.pending())  # the kernel ends a worker a moment after its hook
    assert dropped(ws) == ["withdrawn"]


def test_short_of_its_time_limit_the_hook_denies_and_a_later_yes_lands(hooks, ws, at_the_editor, monkeypatch):
    monkeypatch.setenv("HOUSE_HOLD_SECONDS", "0")
    agent = hooks()
    assert agent.before(agent.edit()).decision == "deny"
    ws.approve(ws.pending()[0].id)
    assert ws.read("old.py") == "a = 10\nb = 2\n"


def test_a_patch_is_one_trial_and_codex_hears_only_deny(hooks, ws):
    codex = hooks("codex")
    assert codex.raw(codex.payload("PreToolUse", **codex.patch("*** Add File: a.txt", "+a"))).stdout == b""
    answer = codex.before(codex.patch("*** Add File: b.txt", "+b", "*** Update File: old.py", "-a = 1", "+a = 5"))
    assert (answer.decision, "continue" in answer, ws.pending()[0].paths) == ("deny", False, ["b.txt", "old.py"])
    ws.approve(ws.pending()[0].id)
    assert (ws.read("b.txt"), ws.read("old.py")) == ("b\n", "a = 5\nb = 2\n")


@pytest.mark.parametrize(
    "lines",
    [
        ["*** Add File: old.py", "+x"],
        ["*** Delete File: old.py", "*** Add File: old.py", "+x"],
        ["*** Add File: n", "+x", "*** Update File: n", "*** Move to: old.py", "-x", "+y"],
        ["*** Update File: old.py", "*** Move to: n", "-a = 1", "+y", "*** Update File: n", "-y", "+z"],
        ["*** Update File: old.py", "*** Move to: n", "-a = 1", "+y", "*** Delete File: n"],
        ["*** Update File: old.py", "*** Move to: ../away", "-a = 1", "+y"],
        ["*** Add File: n", "+x", "  *** Delete File: old.py"],
        ["*** Update File: old.py", "no change at all"],
        ["nothing"],
    ],
)
def test_no_patch_reaches_an_unnamed_file_unasked(hooks, lines):
    codex = hooks("codex")
    assert codex.before(codex.patch(*lines)).decision == "deny"


def test_a_name_cannot_steer_the_agents_terminal(hooks, ws):
    agent, name = hooks(), "a\x1b[2J.txt"
    ws.write(name, "x")
    for mode in ("default", "dontAsk"):
        said = json.dumps(agent.before(agent.write(name, "y"), permission_mode=mode))
        assert ("\\u001b" in said, "x1b[2J.txt" in said) == (False, True)


SLOW_LIBRARIES = "argparse dataclasses difflib git httpx2 pathlib pathspec psutil pygls shutil socket watchfiles"
# What no hook around a plain edit or command has a use for.
OTHER_WORK = "cli server agents.builtin legs gate.review.replay gate.sessions.news gate.questions.answer rules.trees"


@pytest.mark.parametrize("resident", ["off"])  # a hook that the resident serves imports no gate at all
def test_the_hooks_around_an_edit_and_a_command_import_only_what_they_need(hooks, ws):
    ws.cli("init")
    agent = hooks()
    agent.prompt("change old.py")

    def imported_by(event, call):
        done = agent.raw(agent.payload(event, **call), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        names = {line.split()[-1].decode().removeprefix("house_lsp.") for line in done.stderr.splitlines()}
        assert "_sqlite3" in names
        return names

    edit = agent.edit()
    command = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "make"}
    before_edit, after_edit = imported_by("PreToolUse", edit), imported_by("PostToolUse", edit)
    before_command = imported_by("PreToolUse", command)
    ws.write("old.py", "made by the command\n")
    after_command = imported_by("PostToolUse", command)

    everywhere = before_edit | after_edit | before_command | after_command
    assert everywhere & {*SLOW_LIBRARIES.split(), *OTHER_WORK.split()} == set()
    assert (before_edit | after_edit) & {
        "subprocess",
        "threading",
        "gate.commands",
        "rules.shell",
        "rules.diff",
        "shlex",
        "workspace.git.repository",
        "gate.trust.memory",
        "gate.trials.rebase",
    } == set()
    assert (after_edit | before_command) & {"gate.trust.judge", "rules.requests.naming"} == set()


@pytest.mark.parametrize("resident", ["off"])
def test_a_prompts_bans_are_found_by_one_hook_and_hold_in_the_next(hooks, ws):
    ws.write("other.py", "a = 1\n")
    agent = hooks()
    agent.prompt("Change old.py, but don't touch other.py.")

    def before_edit(path):
        done = agent.raw(
            agent.payload("PreToolUse", **agent.edit(path)), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        )
        return Answer(done.stdout), b"bans_english" in done.stderr

    (named, first_searched), (banned, second_searched) = before_edit("old.py"), before_edit("other.py")

    assert (named.decision, banned.decision) == ("allow", "ask")
    assert "don't touch other.py" in banned.told
    assert first_searched
    assert not second_searched
