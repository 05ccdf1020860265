"""The commands that answer a question."""

import os

from house_lsp.errors import UsageError
from house_lsp.gate.questions import answer
from house_lsp.gate.reports import queries
from house_lsp.rules.text import listed, one_line
from house_lsp.server.buffers.line_map import as_shown
from house_lsp.server.editor.text_input import Prompt
from house_lsp.server.handlers import runs
from house_lsp.server.handlers.context import Call
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol import arguments as takes
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.snapshot import Json
from house_lsp.server.protocol.uris import identity


async def approve(call: Call, given: takes.Approve) -> Json:
    paths = call.paths(given.paths)

    def say_yes(served: ServedHouse) -> answer.AnswerResult:
        shown = served.builder.questions.get(given.id)
        files = next((item.json["files"] for item in served.snapshot.questions if item.json["id"] == given.id), ())
        bodies = shown.bodies() if shown else {}
        answered = answer.approve(served.house, given.id, call.by, given.scope, given.hunks, bodies, paths)
        kept = set(map(one_line, answered.paths))
        if warnings := {file["path"]: file["warning"] for file in files if file["warning"] and file["path"] in kept}:
            intact = sorted(kept - warnings.keys())
            said = f"Kept {listed(intact)}." if intact else "The question is closed."
            return answered._replace(message=" ".join([said, *warnings.values()]))
        if given.hunks and call.client.reviews and sum(len(file["hunks"]) for file in files) > len(set(given.hunks)):
            return answered._replace(message=f"{answered.message} The rest was turned down, and the agent is told.")
        return answered

    return _answered(call, await call.run(say_yes))


async def deny(call: Call, given: takes.Deny) -> Json:
    paths = call.paths(given.paths)

    async def say_no(reason: str) -> Json:
        answered = await call.write(
            "revert", lambda served: answer.deny(served.house, given.id, call.by, reason, paths)
        )
        return _answered(call, answered)

    asks = given.prompt and given.reason is None
    if asks and (await call.run(lambda served: queries.question(served.house, given.id))).is_open:
        return await call.ask(
            Prompt("Deny", "Why? The agent is told your reason.", action("deny", given.id), "reason"), say_no
        )
    return await say_no(given.reason or "")


async def reply(call: Call, given: takes.Answer) -> Json:
    def subject(served: ServedHouse) -> tuple[str | None, str]:
        """The question that the words answer, if there is one, and the prompt."""
        if queries.kind_of(served.house, given.id) != "session":
            return given.id, queries.question(served.house, given.id).message
        asked = (question for question in queries.open_questions(served.house, given.id) if question.kind == "asked")
        return next(((one.id, one.message) for one in asked), (None, "The session goes on with your words."))

    async def send(text: str) -> Json:
        if not (asked := question):
            return await runs.resume_with(call, given.id, given, text)
        return _answered(call, await call.run(lambda served: answer.reply(served.house, asked, call.by, text)))

    question, prompt = await call.run(subject)
    if given.text is not None:
        return await send(given.text)
    again = action("answer", given.id, **runs.options_of(given))
    return await call.ask(Prompt("Answer", prompt, again, "text"), send)


async def amend(call: Call, given: takes.AboutFile) -> Json:
    """A client with no plugin types the person's version in a file of the state folder."""

    def copy(served: ServedHouse) -> tuple[str, str]:
        shown = served.builder.questions.get(given.id)
        files = [file for file in shown.editable() if given.path in (None, one_line(file.path))] if shown else []
        if not files:
            raise UsageError(f"{given.id} holds no such text to edit. `house pending` lists the open questions.")
        name = os.path.join(f"{given.id}-{os.urandom(2).hex()}", one_line(os.path.basename(files[0].path)))
        text = shown.amended.get(files[0].path) if shown else None
        return call.client.write(served.house.state, name, text or as_shown(files[0].diff.after)), files[0].sides[
            "after"
        ]

    uri, side = await call.run(copy)
    call.workspace.copies[identity(uri)] = side
    call.client.show(uri)
    return call.done("This is the agent's version. Edit it, then pick Approve among its code actions.", uri=uri)


def _answered(call: Call, answered: answer.AnswerResult) -> Json:
    paths = list(map(one_line, answered.paths))
    return call.done(answered.message, outcome=answered.outcome, paths=paths, trial=answered.trial)
