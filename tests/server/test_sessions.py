"""Runs, legs and what a person can do about them, against a stand-in for the model."""

import shutil
import sys
import threading
from pathlib import Path

from lsprotocol import types as lsp

from house_lsp.gate.questions import lifecycle as questions
from house_lsp.server.protocol.uris import file_path
from tests.support.stand_in import StandIn
from tests.support.workspace import CHECKOUT, HOUSE, call, until

SEVERITY = lsp.DiagnosticSeverity


def making(count):
    return [call("make", path=f"file{number}.txt", content="x\n") for number in range(count)]


def held_until(event, step):
    return lambda _: event.wait(60) and step


def run(ws, *arguments):
    return ws.cli("run", *arguments)


def test_in_a_real_repository_only_the_edit_to_an_older_file_is_held_and_approving_lands_it(ws, start, children):
    # This project's own source is the real repository.
    shutil.copytree(CHECKOUT / "house_lsp", ws.root / "house_lsp", ignore=shutil.ignore_patterns("__pycache__"))
    ws.commit()
    older, line = "house_lsp/errors.py", "class HouseError(Exception):"
    before = ws.read(older)
    edits = [call("edit", path="count.py", pairs=[{"find": f"= {n}", "replace": f"= {n + 1}"}]) for n in range(20)]
    last = call("edit", path=older, pairs=[{"find": line, "replace": "class HouseError(RuntimeError):"}])
    editor = start()

    with StandIn([call("make", path="count.py", content="count = 0\n"), *edits, last, "Done."]) as model:
        agent = children([HOUSE, "--root", ws.root, "run", "add a counter", "--wait", "--steps", "30", *model.options])
        (found,) = editor.diagnostics(older, "held")

        number = before.splitlines().index(line)
        assert (found.range.start.line, found.range.end.line, found.range.end.character) == (number, number, len(line))
        assert (ws.read("count.py"), ws.read(older)) == ("count = 20\n", before)
        editor.pick(older, "Approve", number)
        assert agent.wait(60) == 0

    assert ws.read(older) == before.replace("HouseError(Exception)", "HouseError(RuntimeError)")
    assert len(ws.facts("session.question_asked")) == 1


def test_a_continuation_is_shown_as_it_happens_and_can_be_stopped(ws, editor, plugin):
    released = threading.Event()
    with StandIn([*making(14), held_until(released, call("list", path="."))]) as model:
        plugin.execute("house.run", request="-make files", model="stand-in", baseUrl=model.url)

        status = plugin.latest("status", lambda status: status["text"] == "house: leg 2 · 14/60 · 14 to review")
        (session,) = status["sessions"]
        assert (session["state"], session["legs"], session["continued"]) == ("running", 2, True)
        assert status["tooltip"][-1].startswith("A step is one call to the model, and a leg is")
        assert [leg["text"] for leg in session["allLegs"]] == [
            "leg 1 · 12 steps · it ran out of steps",
            "leg 2 · 2 steps · running",
        ]
        (notice,) = [notice for notice in plugin.heard["notice"] if notice["kind"] == "continued"]
        assert notice["message"].startswith("The house went on by itself")
        assert plugin.diagnostics(session["uri"], "continued")[0].severity == SEVERITY.Information

        editor.diagnostics("file13.txt", "continued")
        (reports,) = editor.progress.values()
        until(lambda: reports and reports[-1].message == "leg 2 · 14/60 steps")
        assert f"house: {notice['message']}" in editor.messages()
        assert list(editor.actions("file13.txt"))[:3] == ["Stop", "Show the log", "Dismiss"]
        assert not editor.execute("house.continue", id=session["id"])["ok"]
        plugin.pick(session["uri"], "Stop")
        released.set()

        ended = plugin.latest("notice", lambda notice: notice["kind"] == "ended")

    assert "it was stopped" in ended["message"]
    until(lambda: reports[-1].kind == "end")
    plugin.latest("status", lambda status: status["sessions"][0]["state"] == "interrupted")
    assert list(plugin.actions(session["uri"])) == ["Show the log", "Dismiss"]
    plugin.pick(session["uri"], "Dismiss")
    assert plugin.shown(session["uri"]) == []


def test_a_paused_session_continues_from_the_editor_with_its_own_agent(ws, editor):
    with StandIn([call("list", path="."), "All done."]) as model:
        run(ws, "look around", "--steps", "1", *model.options)

        (found,) = editor.diagnostics("house.toml", "paused")
        assert (found.severity, found.message) == (
            SEVERITY.Warning,
            "The run paused after 1 step: it ran out of steps.",
        )
        assert list(editor.actions("house.toml")) == ["Continue", "Answer…", "Show the log", "Dismiss"]
        log = editor.pick("house.toml", "Show the log")
        assert "look around" in Path(file_path(log["uri"])).read_text()
        editor.pick("house.toml", "Continue")

        until(lambda: any("The agent answered: All done." in message for message in editor.messages()))
    assert editor.shown("house.toml") == []


def test_answering_a_paused_session_resumes_it_with_those_words(ws, plugin):
    with StandIn([call("list", path="."), "Done."]) as model:
        run(ws, "look around", "--steps", "1", *model.options)
        status = plugin.latest("status", lambda status: status["attention"])
        assert status["text"] == "house: paused · leg 1 · 1/1"
        plugin.typed = "now the docs"

        plugin.act(status["sessions"][0]["actions"], "answer")

        plugin.latest("notice", lambda notice: notice["kind"] == "ended")
    assert [fact.data["text"] for fact in ws.facts("session.requested")] == ["look around", "now the docs"]


def test_the_agents_own_question_is_answered_on_the_session(ws, plugin):
    script = ws.script(call("ask", question="Which rate?"), "Done.")
    plugin.typed = "set the rate"
    plugin.execute("house.run", script=str(script))

    question = plugin.question()
    (found,) = plugin.diagnostics(question["uri"], "paused")
    assert (question["files"], found.message) == ([], "The agent asks: Which rate?")
    plugin.typed = "seven"
    plugin.pick(question["uri"], "Answer…")

    plugin.latest("notice", lambda notice: notice["kind"] == "ended")
    assert ws.facts("session.question_answered")[0].data["answer"] == "seven"
    assert [prompt["title"] for prompt in plugin.prompts] == ["Run", "Answer"]


def test_a_command_with_no_sandbox_is_held_on_the_file_last_touched(ws, editor):
    session = ws.session()
    session.make("made.txt", "x\n")
    questions.ask_to_run(ws.house, session.id, "make test")

    (found,) = editor.diagnostics("made.txt", "held")

    assert "make test" in found.message
    assert editor.pick("made.txt", "Approve")["outcome"] == "approved"


def test_a_failed_check_is_an_error_with_its_output(ws, editor):
    command = [sys.executable, "-c", "print('first line'); raise SystemExit('rate is wrong')"]
    run_line = "[" + ", ".join(f'"{word}"' for word in command) + "]"
    ws.write("house.toml", f'[[capability]]\nname = "billing"\npaths = ["*.txt"]\nrun = {run_line}\n')
    run(ws, "bill", "--script", ws.script(call("make", path="bill.txt", content="x\n"), "Done."))

    (found,) = editor.diagnostics("bill.txt", "threw")

    assert found.severity == SEVERITY.Error
    assert found.message.startswith("The check billing failed: ")
    shown = editor.pick("bill.txt", "Show the output")
    assert {"first line", "rate is wrong"} <= set(Path(file_path(shown["uri"])).read_text().splitlines())


def test_a_run_whose_process_dies_is_shown_as_crashed(ws, plugin, children):
    released = threading.Event()
    with StandIn([held_until(released, "Done.")]) as model:
        agent = children([HOUSE, "--root", ws.root, "run", "work", *model.options])
        until(lambda: model.requests)
        plugin.latest("status", lambda status: status["text"] == "house: leg 1 · 0/60")

        agent.kill()

        status = plugin.latest("status", lambda status: status["sessions"][0]["state"] == "crashed")
        released.set()
    assert "process died" in plugin.shown(status["sessions"][0]["uri"], "paused")[0].message


def test_a_run_that_can_not_start_or_that_fails_tells_the_person(ws, editor):
    editor.execute("house.run", request="work", script="missing.json")
    until(lambda: editor.errors())
    assert "missing.json" in editor.errors()[0]

    with StandIn([]) as model:
        editor.execute("house.run", request="work", model="stand-in", baseUrl=model.url)
        until(lambda: editor.errors()[1:])
    assert "the stand-in has no more steps" in editor.errors()[1]
    assert "The run failed" in editor.diagnostics("house.toml", "paused")[0].message


def test_a_run_outlives_the_editor_and_imports_nothing_from_the_workspace(ws, editor):
    ws.write("house_lsp/__init__.py", "raise SystemExit('the workspace ran')\n")
    released = threading.Event()
    with StandIn([held_until(released, "Done.")]) as model:
        editor.execute("house.run", request="work", model="stand-in", baseUrl=model.url)
        until(lambda: model.requests)

        editor.quit()
        released.set()

        (end,) = until(lambda: ws.facts("session.run_terminated"))
    assert end.data["reason"] == "final_answer"


def test_no_request_answer_or_end_of_a_run_is_lost_to_a_missing_model_or_a_killed_server(ws, plugin, start):
    result = plugin.execute("house.run", request="add a discount", model="")

    assert (result["outcome"], result["request"], "--model" in result["message"]) == (
        "noModel",
        "add a discount",
        False,
    )
    assert (plugin.errors(), ws.facts()) == ([], [])

    plugin.execute("house.run", request="add a discount", script="missing.json")
    failed = plugin.latest("notice", lambda notice: notice["tone"] == "error")
    assert failed["actions"][0]["arguments"][0]["request"] == "add a discount"

    plugin.execute("house.run", request="work", script=str(ws.script(call("ask", question="Which?"), "Done.")))
    plugin.act(plugin.question()["actions"], "answer")
    (prompt,) = plugin.prompts
    plugin.kill()

    after = start(plugin=True)
    after.execute(prompt["action"]["command"], **prompt["action"]["arguments"][0], **{prompt["key"]: "seven"})

    ended = after.latest("notice", lambda notice: notice["kind"] == "ended")
    assert (ended["message"][:25], ws.answers()[0]["answer"]) == ("The agent answered: Done.", "seven")
    until(lambda: not list(Path(ws.house.state, "runs").iterdir()))


def test_a_paused_run_comes_first_and_continues_once_with_the_settings_and_all_its_legs(ws, plugin):
    released = threading.Event()
    with StandIn([call("list", path="."), held_until(released, "All done.")]) as model:
        run(ws, "look around", "--steps", "1", *model.options)
        run(ws, "make it", "--script", ws.script(call("make", path="made.txt", content="x\n"), "Done.", "Yes."))

        def is_over(status):
            return any(session["verified"] for session in status["sessions"]) and "running" not in status["text"]

        status = plugin.latest("status", is_over)
        paused, done = status["sessions"]
        assert status["text"] == "house: paused · leg 1 · 1/1 · 1 to review"
        assert (paused["label"], paused["tone"]) == ("Built-in agent: look around", "warning")
        assert (done["tone"], "none are configured" in done["text"]) == ("plain", True)

        clicks = [plugin.begin("house.continue", id=paused["id"], steps=7) for _ in range(2)]
        assert [(reply["ok"], reply.get("outcome")) for reply in (click.result(60) for click in clicks)] == [
            (True, None),
            (True, "already"),
        ]
        status = plugin.latest("status", lambda status: status["sessions"][0]["activity"] == "thinking")
        assert plugin.text(paused["uri"]).endswith(" thinking\n")
        released.set()
        ended = plugin.latest("notice", lambda notice: notice["kind"] == "ended")

    assert (ended["tone"], "Not verified: nothing was changed" in ended["message"]) == ("warning", True)
    status = plugin.latest("status", lambda status: all(session["state"] == "done" for session in status["sessions"]))
    session = next(session for session in status["sessions"] if session["id"] == paused["id"])
    assert (session["stepsCap"], session["tone"], "not verified" in session["text"]) == (7, "warning", True)
    assert [leg["text"][:25] for leg in session["allLegs"]] == [
        "prompt 1 · leg 1 · 1 step",
        "prompt 2 · leg 1 · 1 step",
    ]
    assert (len(ws.facts("session.invoked")), plugin.errors()) == (3, [])

    ws.write("house.toml", '[[capability]]\nname = "lint"\npaths = ["*"]\nrun = ["true"]\n')
    plugin.execute("house.continue", id=done["id"], request="check it")
    ended = plugin.latest("notice", lambda notice: notice["kind"] == "ended")
    assert (ended["tone"], "Verified by lint" in ended["message"]) == ("good", True)
