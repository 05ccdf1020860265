"""Runs, legs and what a person can do about them, against a stand-in for the model."""

import asyncio
import shutil
import sys
import threading
from pathlib import Path

from lsprotocol import types as lsp

from house_lsp.gate import questions
from house_lsp.server.addresses import file_path
from tests.server.editor import eventually
from tests.support.stand_in import StandIn
from tests.support.workspace import CHECKOUT, HOUSE, call

SEVERITY = lsp.DiagnosticSeverity


def making(count):
    return [call("make", path=f"file{number}.txt", content="x\n") for number in range(count)]


def held_until(event, step):
    return lambda _: event.wait(60) and step


async def run(ws, *arguments):
    return await asyncio.to_thread(ws.cli, "run", *arguments)


async def test_in_a_real_repository_only_the_edit_to_an_older_file_is_held_and_approving_lands_it(ws, start, children):
    # This project's own source is the real repository.
    shutil.copytree(CHECKOUT / "house_lsp", ws.root / "house_lsp", ignore=shutil.ignore_patterns("__pycache__"))
    ws.commit()
    older, line = "house_lsp/errors.py", "class HouseError(Exception):"
    before = ws.read(older)
    edits = [call("edit", path="count.py", pairs=[{"find": f"= {n}", "replace": f"= {n + 1}"}]) for n in range(20)]
    last = call("edit", path=older, pairs=[{"find": line, "replace": "class HouseError(RuntimeError):"}])
    editor = await start()

    with StandIn([call("make", path="count.py", content="count = 0\n"), *edits, last, "Done."]) as model:
        agent = children([HOUSE, "--root", ws.root, "run", "add a counter", "--wait", "--steps", "30", *model.options])
        (found,) = await editor.diagnostics(older, "held")

        number = before.splitlines().index(line)
        assert (found.range.start.line, found.range.end.line, found.range.end.character) == (number, number, len(line))
        assert (ws.read("count.py"), ws.read(older)) == ("count = 20\n", before)
        await editor.pick(older, "Approve", number)
        assert await asyncio.to_thread(agent.wait, 60) == 0

    assert ws.read(older) == before.replace("HouseError(Exception)", "HouseError(RuntimeError)")
    assert len(ws.facts("session.question_asked")) == 1


async def test_a_continuation_is_shown_as_it_happens_and_can_be_stopped(ws, editor, plugin):
    released = threading.Event()
    with StandIn([*making(14), held_until(released, call("list", path="."))]) as model:
        await plugin.execute("house.run", request="-make files", model="stand-in", baseUrl=model.url)

        status = await plugin.latest("status", lambda status: status["text"] == "house: leg 2 · 14/60")
        (session,) = status["sessions"]
        assert (session["state"], session["legs"], session["continued"]) == ("running", 2, True)
        assert [leg["text"] for leg in session["legList"]] == [
            "leg 1 · 12 steps · it ran out of steps",
            "leg 2 · 2 steps · running",
        ]
        (notice,) = [notice for notice in plugin.heard["notice"] if notice["kind"] == "continued"]
        assert notice["message"].startswith("The house went on by itself")
        assert (await plugin.diagnostics(session["uri"], "continued"))[0].severity == SEVERITY.Information

        await editor.diagnostics("file13.txt", "continued")
        (reports,) = editor.client.progress_reports.values()
        await eventually(lambda: reports and reports[-1].message == "leg 2 · 14/60")
        assert f"house: {notice['message']}" in editor.messages()
        assert list(await editor.actions("file13.txt"))[:3] == ["Stop", "Show the log", "Dismiss"]
        assert not (await editor.execute("house.continue", id=session["id"]))["ok"]
        await plugin.pick(session["uri"], "Stop")
        released.set()

        ended = await plugin.latest("notice", lambda notice: notice["kind"] == "ended")

    assert "it was stopped" in ended["message"]
    await eventually(lambda: reports[-1].kind == "end")
    await plugin.latest("status", lambda status: status["sessions"][0]["state"] == "interrupted")
    assert list(await plugin.actions(session["uri"])) == ["Show the log", "Dismiss"]
    await plugin.pick(session["uri"], "Dismiss")
    assert plugin.shown(session["uri"]) == []


async def test_a_paused_session_continues_from_the_editor_with_its_own_agent(ws, editor):
    with StandIn([call("list", path="."), "All done."]) as model:
        await run(ws, "look around", "--steps", "1", *model.options)

        (found,) = await editor.diagnostics("house.toml", "paused")
        assert (found.severity, found.message) == (
            SEVERITY.Warning,
            "The run paused after 1 step: it ran out of steps.",
        )
        assert list(await editor.actions("house.toml")) == ["Continue", "Answer…", "Show the log", "Dismiss"]
        log = await editor.pick("house.toml", "Show the log")
        assert "look around" in Path(file_path(log["uri"])).read_text()
        await editor.pick("house.toml", "Continue")

        await eventually(lambda: any("The agent answered: All done." in message for message in editor.messages()))
    assert editor.shown("house.toml") == []


async def test_answering_a_paused_session_resumes_it_with_those_words(ws, plugin):
    with StandIn([call("list", path="."), "Done."]) as model:
        await run(ws, "look around", "--steps", "1", *model.options)
        status = await plugin.latest("status", lambda status: status["attention"])
        assert status["text"] == "house: paused · leg 1 · 1/1"
        plugin.typed = "now the docs"

        await plugin.act(status["sessions"][0]["actions"], "answer")

        await plugin.latest("notice", lambda notice: notice["kind"] == "ended")
    assert [fact.data["text"] for fact in ws.facts("session.requested")] == ["look around", "now the docs"]


async def test_the_agents_own_question_is_answered_on_the_session(ws, plugin):
    script = ws.script(call("ask", question="Which rate?"), "Done.")
    plugin.typed = "set the rate"
    await plugin.execute("house.run", script=str(script))

    question = await plugin.question()
    (found,) = await plugin.diagnostics(question["uri"], "paused")
    assert (question["files"], found.message) == ([], "The agent asks: Which rate?")
    plugin.typed = "seven"
    await plugin.pick(question["uri"], "Answer…")

    await plugin.latest("notice", lambda notice: notice["kind"] == "ended")
    assert ws.facts("session.question_answered")[0].data["answer"] == "seven"
    assert [prompt["title"] for prompt in plugin.prompts] == ["Run", "Answer"]


async def test_a_command_with_no_sandbox_is_held_on_the_file_last_touched(ws, editor):
    session = ws.session()
    session.make("made.txt", "x\n")
    questions.ask_to_run(ws.house, session.id, "make test")

    (found,) = await editor.diagnostics("made.txt", "held")

    assert "make test" in found.message
    assert (await editor.pick("made.txt", "Approve"))["outcome"] == "approved"


async def test_a_failed_capability_is_an_error_with_its_output(ws, editor):
    command = [sys.executable, "-c", "print('first line'); raise SystemExit('rate is wrong')"]
    run_line = "[" + ", ".join(f'"{word}"' for word in command) + "]"
    ws.write("house.toml", f'[[capability]]\nname = "billing"\npaths = ["*.txt"]\nrun = {run_line}\n')
    await run(ws, "bill", "--script", ws.script(call("make", path="bill.txt", content="x\n"), "Done."))

    (found,) = await editor.diagnostics("bill.txt", "threw")

    assert found.severity == SEVERITY.Error
    assert found.message.startswith("The capability billing failed: ")
    shown = await editor.pick("bill.txt", "Show the output")
    assert {"first line", "rate is wrong"} <= set(Path(file_path(shown["uri"])).read_text().splitlines())


async def test_a_run_whose_process_dies_is_shown_as_crashed(ws, plugin, children):
    released = threading.Event()
    with StandIn([held_until(released, "Done.")]) as model:
        agent = children([HOUSE, "--root", ws.root, "run", "work", *model.options])
        await eventually(lambda: model.requests)
        await plugin.latest("status", lambda status: status["text"] == "house: leg 1 · 0/60")

        agent.kill()

        status = await plugin.latest("status", lambda status: status["sessions"][0]["state"] == "crashed")
        released.set()
    assert "process died" in plugin.shown(status["sessions"][0]["uri"], "paused")[0].message


async def test_a_run_that_can_not_start_or_that_fails_tells_the_person(ws, editor):
    await editor.execute("house.run", request="work", script="missing.json")
    await eventually(lambda: editor.errors())
    assert "missing.json" in editor.errors()[0]

    with StandIn([]) as model:
        await editor.execute("house.run", request="work", model="stand-in", baseUrl=model.url)
        await eventually(lambda: editor.errors()[1:])
    assert "the stand-in has no more steps" in editor.errors()[1]
    assert "The run failed" in (await editor.diagnostics("house.toml", "paused"))[0].message


async def test_a_run_outlives_the_editor_and_imports_nothing_from_the_workspace(ws, editor):
    ws.write("house_lsp/__init__.py", "raise SystemExit('the workspace ran')\n")
    released = threading.Event()
    with StandIn([held_until(released, "Done.")]) as model:
        await editor.execute("house.run", request="work", model="stand-in", baseUrl=model.url)
        await eventually(lambda: model.requests)

        await editor.quit()
        released.set()

        (end,) = await eventually(lambda: ws.facts("session.run_terminated"))
    assert end.data["reason"] == "final_answer"


async def test_no_request_answer_or_end_of_a_run_is_lost_to_a_missing_model_or_a_killed_server(ws, reviewer, start):
    result = await reviewer.execute("house.run", request="add a discount", model="")

    assert (result["outcome"], result["request"], "--model" in result["message"]) == (
        "noModel",
        "add a discount",
        False,
    )
    assert (reviewer.errors(), ws.facts()) == ([], [])

    await reviewer.execute("house.run", request="add a discount", script="missing.json")
    failed = await reviewer.latest("notice", lambda notice: notice["tone"] == "error")
    assert failed["actions"][0]["arguments"][0]["request"] == "add a discount"

    await reviewer.execute("house.run", request="work", script=str(ws.script(call("ask", question="Which?"), "Done.")))
    await reviewer.act((await reviewer.question())["actions"], "answer")
    (prompt,) = reviewer.prompts
    await reviewer.kill()

    after = await start(plugin=True, protocol=2)
    await after.execute(prompt["action"]["command"], **prompt["action"]["arguments"][0], **{prompt["key"]: "seven"})

    ended = await after.latest("notice", lambda notice: notice["kind"] == "ended")
    assert (ended["message"][:25], ws.answers()[0]["answer"]) == ("The agent answered: Done.", "seven")
    await eventually(lambda: not list(Path(ws.house.state, "runs").iterdir()))


async def test_a_paused_run_comes_first_and_continues_once_with_the_settings_and_all_its_legs(ws, reviewer):
    released = threading.Event()
    with StandIn([call("list", path="."), held_until(released, "All done.")]) as model:
        await run(ws, "look around", "--steps", "1", *model.options)
        await run(ws, "make it", "--script", ws.script(call("make", path="made.txt", content="x\n"), "Done.", "Yes."))

        status = await reviewer.latest("status", lambda status: any(one["verified"] for one in status["sessions"]))
        paused, done = status["sessions"]
        assert status["text"] == "house: paused · leg 1 · 1/1 · 1 to review"
        assert (paused["label"], paused["tone"]) == ("House agent: look around", "warning")
        assert (done["tone"], "none are configured" in done["text"]) == ("plain", True)

        clicks = [reviewer.execute("house.continue", id=paused["id"], steps=7) for _ in range(2)]
        assert [(one["ok"], one.get("outcome")) for one in await asyncio.gather(*clicks)] == [
            (True, None),
            (True, "already"),
        ]
        status = await reviewer.latest("status", lambda status: status["sessions"][0]["activity"] == "thinking")
        assert (await reviewer.text(paused["uri"])).endswith(" thinking\n")
        released.set()
        ended = await reviewer.latest("notice", lambda notice: notice["kind"] == "ended")

    assert (ended["tone"], "Not verified: nothing landed" in ended["message"]) == ("warning", True)
    status = await reviewer.latest("status", lambda status: all(one["state"] == "done" for one in status["sessions"]))
    session = next(one for one in status["sessions"] if one["id"] == paused["id"])
    assert (session["stepsCap"], session["tone"], "not verified" in session["text"]) == (7, "warning", True)
    assert [leg["text"][:25] for leg in session["allLegs"]] == [
        "prompt 1 · leg 1 · 1 step",
        "prompt 2 · leg 1 · 1 step",
    ]
    assert (len(ws.facts("session.invoked")), reviewer.errors()) == (3, [])

    ws.write("house.toml", '[[capability]]\nname = "lint"\npaths = ["*"]\nrun = ["true"]\n')
    await reviewer.execute("house.continue", id=done["id"], request="check it")
    ended = await reviewer.latest("notice", lambda notice: notice["kind"] == "ended")
    assert (ended["tone"], "Verified by lint" in ended["message"]) == ("good", True)
