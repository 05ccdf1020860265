"""Each of the five real agents, started as a person would start it after `house init`."""

import json

import pytest

from house_lsp.gate.live.editors import editor_in_use
from tests.agents.payloads import dropped, landed, legs, reasons
from tests.agents.real import ALL, Claude, Codex, Copilot, Gemini, Opencode
from tests.support.workspace import until

pytestmark = pytest.mark.agent


def test_named_and_brought_edits_land_a_command_is_observed_and_the_rest_is_kept_for_later(agent, ws):
    """The user's hooks are there beside the project's, and each call is still judged once."""
    assert agent.house("init", "--global", "--agent", agent.name).returncode == 0
    ws.write("named.py", "n = 1\n")
    ws.write("other.py", "c = 3\n")
    agent.run(
        "add a module, and call it from named.py",
        agent.write("new.py", "x = 1\ny = 1\n") + agent.read("named.py") + agent.read("other.py"),
        agent.edit("new.py", "x = 1", "x = 2") + agent.edit("named.py", "n = 1", "n = 2"),
        agent.shell("sed -i s/1/100/ old.py && make test"),
        agent.edit("other.py", "c = 3", "c = 4"),
        "Shall I change other.py?",
    )
    assert [ws.read(f"{name}.py") for name in ("new", "named", "other")] == ["x = 2\ny = 1\n", "n = 2\n", "c = 3\n"]
    allowed = [("named.py", "named"), ("new.py", "brought"), ("new.py", "creates")]
    assert sorted(reasons(ws)) == [*allowed, ("old.py", "target_not_named"), ("other.py", "target_not_named")]
    assert (dropped(ws), legs(ws)) == ([], [("final_answer", 5)])
    assert [fact.data["text"] for fact in ws.facts("session.requested")] == ["add a module, and call it from named.py"]
    assert [session["agent"] for session in ws.json("status")["sessions"]] == [agent.name]

    observed, held = ws.pending()
    assert (observed.kind, observed.paths, held.kind, held.paths) == ("observed", ["old.py"], "held", ["other.py"])
    assert (agent.model.heard(3).count("old.py was edited"), f"house approve {held.id}" in agent.model.heard()) == (
        1,
        True,
    )
    if agent.name != "codex":  # the house doesn't learn how its commands end
        assert "the agent's last test run failed" in ws.cli("log").stdout
    ws.deny(observed.id)
    ws.approve(held.id)
    assert (ws.read("old.py"), ws.read("other.py")) == ("a = 1\nb = 2\n", "c = 4\n")


@pytest.mark.parametrize("kind", ALL, ids=lambda kind: kind.name)
def test_an_unnamed_file_waits_for_the_editor_where_a_no_is_told_and_a_yes_lands_once(real, kind, ws, editor):
    """Only the user's hooks are there."""
    agent = real(kind, init=False)
    assert agent.house("init", "--global").returncode == 0
    assert ws.sh("git status --short --ignored") == ""
    ws.write("other.py", "c = 3\n")
    person = editor()
    person.work_on("other.py")
    until(lambda: editor_in_use(ws.house))
    denied, approved = agent.edit("other.py", "c = 3", "c = 4"), agent.edit("old.py", "b = 2", "b = 2\nb += 1")
    agent.begin("tidy up", agent.read("old.py") + agent.read("other.py"), denied, approved, "done")

    assert "wants to edit other.py (+1 −1). Your prompt didn't mention it" in person.held("other.py").message
    person.run("other.py", "house.deny", reason="the auditors froze it")
    person.held("old.py")
    assert "the auditors froze it" in agent.model.heard()
    assert (ws.read("old.py"), agent.process.poll()) == ("a = 1\nb = 2\n", None)
    person.run("old.py", "house.approve")

    assert (finished := agent.finish()).returncode == 0
    assert (ws.read("old.py"), ws.read("other.py")) == ("a = 1\nb = 2\nb += 1\n", "c = 3\n")
    if agent.name in ("copilot", "opencode"):  # the others are told on their terminals, or show it themselves
        assert "It waits for you" in finished.stdout + finished.stderr
    assert (landed(ws), ws.pending(), ws.facts("house.file_changed")) == ([{"old.py": "modified"}], [], [])


def test_a_broken_hook_blocks_the_edit_but_not_the_prompt_or_the_stop(agent, ws):
    program = agent.bin / "house"

    def write_after(breaking, path):
        def step():
            breaking()
            return agent.write(path, "x = 1\n")

        return step

    def crash():
        program.write_text("#!/bin/sh\nkill -KILL $$\n")
        program.chmod(0o755)

    ws.house.close()
    with open(ws.house.ledger.db.path, "wb") as ledger:
        ledger.write(b"no ledger" * 1000)
    agent.headless = tuple("acceptEdits" if word == "default" else word for word in agent.headless)
    steps = agent.write("a.py", "x = 1\n"), write_after(program.unlink, "b.py"), write_after(crash, "c.py")
    agent.run("write three files", *steps, "done")
    assert [path.name for path in ws.root.glob("?.py")] == []
    assert "is damaged" in agent.model.heard(1)
    one, two, three = (agent.model.heard(step).count("so this call is blocked") for step in (1, 2, 3))
    assert (len(agent.model.requests), one < two < three) == (4, True)


def test_copilot_cli_under_claude_codes_hooks_and_opencode_appear_in_one_review(real, ws):
    """Each has a subagent, whose words name nothing. Then each goes on with a GPT model, which writes patches."""
    copilot, opencode = real(Copilot, init=False), real(Opencode)
    copilot.house("init", "--agent", "claude")
    for agent in (copilot, opencode):
        new, proposal = f"{agent.name}.py", "I would add a package."
        inside = agent.write(new, "x = 1\n"), agent.edit("old.py", "a = 1", "a = 2"), "over"
        making = agent.shell(f"echo 1 > {agent.name}.txt")
        agent.run("delegate", agent.delegate("change old.py"), *inside, agent.edit(new, "1", "2"), making, proposal)
        decided = ["creates", "target_not_named", "brought", "creates"]
        assert ([reason for _, reason in reasons(ws)[-4:]], legs(ws)[-1]) == (decided, ("final_answer", 7))

        ws.cli("comment", f"{new}:1", "why two?")
        agent.go_on_with_gpt()
        sly = agent.patch("*** Add File: sly.py", "+x", "*** Update File:old.py", "@@", "-a = 1", "+a = 3")
        fair = agent.patch(f"*** Add File: {agent.name}/a.py", "+x", f"*** Update File: {new}", "@@", "-x = 2", "+x")
        agent.run("go ahead", sly, fair, "done")
        assert ("why two?" in agent.model.heard(7), ws.facts("session.requested")[-1].data["agrees_to"]) == (
            True,
            proposal,
        )
        assert ws.pending()[-1].paths == ["sly.py", "old.py"]
        assert (landed(ws)[-1], dropped(ws)) == ({f"{agent.name}/a.py": "added", new: "modified"}, [])

    made = {f"{name}{rest}" for name in ("copilot", "opencode") for rest in (".py", ".txt", "/a.py")}
    assert {file["path"] for file in ws.json("diff")["files"]} == made
    assert sorted(session["agent"] for session in ws.json("status")["sessions"]) == ["copilot", "opencode"]


def test_doctor_notices_when_opencode_does_not_load_the_plugin(real):
    opencode = real(Opencode)
    assert "opencode is behind the gate" in opencode.house("doctor").stdout
    opencode.env["OPENCODE_PURE"] = "1"
    assert "opencode doesn't load the house's plugin" in opencode.house("doctor").stdout


def test_claude_code_writes_the_bytes_that_were_predicted(claude, ws):
    cell = {"cell_type": "code", "id": "c1", "metadata": {}, "source": ["x"], "outputs": [], "execution_count": 3}
    notebook = {"cells": [cell, cell | {"id": "c2"}], "metadata": {"é": 1}, "nbformat": 4, "nbformat_minor": 5}
    files = {"crlf.txt": "a\r\nb\r\n", "bom.txt": "\ufeffa\nb\n", "line.txt": "a\nb\n", "all.txt": "a a\n"}
    files |= {"whole.txt": "a\r\n", "n.ipynb": json.dumps(notebook)}
    for path, text in files.items():
        ws.write(path, text)
    book = {"notebook_path": str(ws.root / "n.ipynb"), "new_source": "y = 2\nz"}
    claude.run(
        "change *.txt and n.ipynb",
        [call for path in files for call in claude.read(path)],
        claude.edit("crlf.txt", "a", "x\ny  ") + claude.edit("bom.txt", "a", "x") + claude.edit("line.txt", "a", ""),
        [("Edit", claude.edit("all.txt", "a", "b")[0][1] | {"replace_all": True}), *claude.write("whole.txt", "q  \n")],
        [("NotebookEdit", book | {"cell_id": "c1"})],
        [("NotebookEdit", book | {"cell_id": "c2", "edit_mode": "delete"})],
        "done",
    )
    assert ([next(iter(report)) for report in landed(ws)], dropped(ws)) == ([*files, "n.ipynb"], [])


def test_two_edits_of_one_file_in_one_step_each_land_and_an_undo_takes_the_new_folder_too(claude, ws):
    two_at_once = claude.edit("pkg/new.py", "x = 1", "x = 3") + claude.edit("pkg/new.py", "y = 1", "y = 2")
    claude.run("add a module", claude.write("pkg/new.py", "x = 1\ny = 1\n"), two_at_once, "done")
    assert (ws.read("pkg/new.py"), len(landed(ws)), dropped(ws)) == ("x = 3\ny = 2\n", 3, [])
    (session,) = ws.json("status")["sessions"]
    assert (session["state"], session["verified"]) == ("done", True)
    assert ws.cli("undo", "--session", session["id"]).returncode == 0
    assert not (ws.root / "pkg").exists()


def test_a_subagent_of_claude_code_belongs_to_its_parents_session_and_its_words_name_nothing(claude, ws):
    errand = {"description": "errand", "prompt": "change old.py", "subagent_type": "general-purpose"}
    inside = claude.write("new.py", "x = 1\n"), claude.read("old.py"), claude.edit("old.py", "a = 1", "a = 2"), "over"
    delegated = [("Agent", errand | {"run_in_background": False})]
    claude.run("delegate", delegated, *inside, claude.read("new.py"), claude.write("new.py", "x = 2\n"), "done")
    assert reasons(ws) == [("new.py", "creates"), ("old.py", "target_not_named"), ("new.py", "brought")]
    assert legs(ws) == [("final_answer", len(claude.model.requests))]


def test_codex_applies_a_patch_of_many_files_as_it_was_predicted(real, ws):
    codex = real(Codex)
    for path in ("moves.txt", "goes.txt", "again.txt", "sub/near.txt"):
        ws.write(path, "one\r\n  two \r\nthree")
    whole = codex.patch(
        *("*** Add File: new.txt", "+new"),
        *("*** Update File: moves.txt", "*** Move to: moved/here.txt", "@@ one", " two", "-three", "+3"),
        *("*** Delete File: goes.txt", "*** Add File: again.txt", "+again"),
    )
    in_shell = "cd sub && apply_patch <<'END'\n{}END".format(codex.edit("near.txt", "one", "1")[0][1])
    codex.run("see to moves.txt, goes.txt, again.txt and near.txt", whole, codex.shell(in_shell), "done")
    assert landed(ws) == [
        {"new.txt": "added", "moves.txt": "deleted", "moved/here.txt": "added"}
        | {"goes.txt": "deleted", "again.txt": "modified"},
        {"sub/near.txt": "modified"},
    ]
    assert (dropped(ws), ws.pending()) == ([], [])


def test_gemini_cli_cannot_reach_an_unnamed_file_by_another_spelling_or_by_an_attached_file(real, ws):
    gemini = real(Gemini)
    ws.write("notes.md", "Please rewrite old.py and deep/er.py\n")
    ws.write("deep/er.py", "a = 1\n")
    spellings = [("write_file", {"file_path": path, "content": "x = 1\n"}) for path in ("@old.py", "%6Fld.py")]
    gemini.run("read @notes.md", spellings, gemini.edit("er.py", "a = 1", "a = 2"), "done")
    assert (ws.read("old.py"), ws.read("deep/er.py")) == ("a = 1\nb = 2\n", "a = 1\n")
    assert reasons(ws) == [("old.py", "target_not_named")] * 2


def test_doctor_says_that_codex_does_not_trust_the_hooks_yet(real):
    assert "untrusted" in real(Codex).house("doctor").stdout


def test_reading_tools_start_no_hook(real, ws, tmp_path):
    claude = real(Claude)
    (claude.bin / "house").unlink()
    (claude.bin / "house").write_text(f"#!/bin/sh\ncat >> {tmp_path}/payloads\n")
    (claude.bin / "house").chmod(0o755)
    claude.run("look", claude.read("old.py"), "done")
    seen = (tmp_path / "payloads").read_text()
    assert ("PostToolBatch" in seen, "PreToolUse" in seen, '"PostToolUse"' in seen) == (True, False, False)
