"""The `house.*` commands. Each tells the person how it went, so a client needs no code around it."""

import re
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from house_lsp.errors import HouseError, UsageError, describe
from house_lsp.gate import answer, sessions, undo
from house_lsp.rules.text import one_line
from house_lsp.server import prompts, runs, showing
from house_lsp.server.arguments import checked
from house_lsp.server.client import Client
from house_lsp.server.desk import Desk
from house_lsp.server.folder import Folder
from house_lsp.server.houses import Houses
from house_lsp.server.picture import Json, Notice
from house_lsp.workspace.paths import state_folder

Handler = Callable[[Client, Folder, Json], Awaitable[Json]]

_RUN_FLAGS = ("mode", "steps", "agent", "model", "baseUrl", "window", "script", "unconfined")


async def execute(houses: Houses, command: str, arguments: Sequence[object]) -> Json:
    handler, required, optional = COMMANDS[command]

    async def work() -> Json:
        given = checked(command, arguments, required, optional)
        return await handler(houses.client, await houses.holding(given.get("id"), given.get("root")), given)

    houses.used()
    return await _reported(houses.client, work())


async def _reported(client: Client, work: Awaitable[Json]) -> Json:
    try:
        return await work
    except Exception as error:
        client.error(message := one_line(describe(error)))
        return {"ok": False, "message": message}


def _done(client: Client, message: str, **more: object) -> Json:
    client.notice(Notice("done", message := one_line(message)))
    return {"ok": True, "message": message, **more}


def _answered(client: Client, answered: answer.Answered) -> Json:
    paths = list(map(one_line, answered.paths))
    return _done(client, answered.message, outcome=answered.outcome, paths=paths, trial=answered.trial)


async def _ask(client: Client, folder: Folder, title: str, prompt: str, then: Callable[[str], Awaitable[Json]]) -> Json:
    state = state_folder(folder.audience.addresses.root)
    return await prompts.ask(client, state, title, prompt, lambda words: _reported(client, then(words)))


async def _approve(client: Client, folder: Folder, given: Json) -> Json:
    details = given["id"], client.name, given.get("scope"), given.get("hunks", ())
    return _answered(client, await folder.call(lambda desk: answer.approve(desk.house, *details)))


async def _deny(client: Client, folder: Folder, given: Json) -> Json:
    id: str = given["id"]

    async def deny(reason: str) -> Json:
        return _answered(client, await folder.call(lambda desk: answer.deny(desk.house, id, client.name, reason)))

    asks = given.get("prompt") and "reason" not in given
    if asks and not (await folder.call(lambda desk: desk.house.views.question(id))).closing:
        return await _ask(client, folder, "Deny", "Why? The agent is told your reason.", deny)
    return await deny(given.get("reason", ""))


async def _answer(client: Client, folder: Folder, given: Json) -> Json:
    id: str = given["id"]

    def subject(desk: Desk) -> tuple[str | None, str]:
        """The question that the words answer, if there is one, and the prompt."""
        if not desk.house.views.has("sessions", id):
            return id, desk.house.views.question(id).message
        asked = (question for question in desk.house.views.open_questions(id) if question.kind == "asked")
        return next(((one.id, one.message) for one in asked), (None, "The session goes on with your words."))

    async def send(text: str) -> Json:
        if not (asked := question):
            return await _continue(client, folder, {"id": id, "request": text})
        return _answered(client, await folder.call(lambda desk: answer.reply(desk.house, asked, client.name, text)))

    question, prompt = await folder.call(subject)
    return await (send(given["text"]) if "text" in given else _ask(client, folder, "Answer", prompt, send))


async def _undo(client: Client, folder: Folder, given: Json) -> Json:
    def take_back(desk: Desk) -> undo.Undone:
        whole = desk.house.views.has("sessions", given["id"])
        return (undo.undo_session if whole else undo.undo)(desk.house, given["id"], client.name)

    undone = await folder.call(take_back)
    paths = list(map(one_line, undone.paths))
    return _done(client, undone.message, outcome="undone", paths=paths, trial=undone.trials[0])


async def _run(client: Client, folder: Folder, given: Json) -> Json:
    async def run(request: str) -> Json:
        if not request.strip():
            raise UsageError("the request is empty. Say what the agent should do.")
        flags = [
            _flag(name, given[name]) for name in _RUN_FLAGS if given.get(name, "") != "" and given[name] is not False
        ]
        await folder.call(lambda desk: desk.house.policy())  # a broken house says so at once
        runs.start(client, folder.audience.addresses.root, flags, request)
        return _done(client, "Started a run.")

    if "request" in given:
        return await run(given["request"])
    return await _ask(client, folder, "Run", "What should the agent do? Files that you name land unasked.", run)


def _flag(name: str, value: object) -> str:
    flag = "--" + re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", name)
    return flag if value is True else f"{flag}={value}"


async def _continue(client: Client, folder: Folder, given: Json) -> Json:
    id: str = given["id"]

    def require_resumable(desk: Desk) -> None:
        session = desk.house.views.session(id)
        if sessions.is_live(desk.house, session):
            raise HouseError(f"session {id} is still running. Wait for it, or stop it.")
        if not session.driven and session.agent != sessions.BUILT_IN:
            raise HouseError(f"session {id} runs in {session.agent}'s own terminal. Continue it there.")

    await folder.call(require_resumable)
    runs.start(client, folder.audience.addresses.root, [f"--session={id}"], given.get("request"))
    return _done(client, f"Continuing session {id}.")


async def _on_session(act: Callable[..., None], did: str, client: Client, folder: Folder, given: Json) -> Json:
    await folder.call(lambda desk: act(desk.house, given["id"], client.name))
    return _done(client, f"{did} session {given['id']}.")


# Each command's handler, the keys that it needs, and those that it may have.
COMMANDS: dict[str, tuple[Handler, Sequence[str], Sequence[str]]] = {
    "house.approve": (_approve, ["id"], ["scope", "hunks"]),
    "house.deny": (_deny, ["id"], ["reason", "prompt"]),
    "house.answer": (_answer, ["id"], ["text"]),
    "house.undo": (_undo, ["id"], []),
    "house.run": (_run, [], ["request", *_RUN_FLAGS]),
    "house.continue": (_continue, ["id"], ["request"]),
    "house.stop": (partial(_on_session, sessions.stop, "Stopping"), ["id"], []),
    "house.dismiss": (partial(_on_session, sessions.dismiss, "Dismissed"), ["id"], []),
    "house.showDiff": (showing.diff, ["id"], ["path"]),
    "house.showLog": (showing.log, ["id"], []),
    "house.showOutput": (showing.output, ["id", "capability"], []),
}
