"""The commands that start, continue and stop a run."""

import os

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.reports import queries
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.server.editor.text_input import Prompt
from house_lsp.server.handlers.context import Call
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol import arguments as takes
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.snapshot import Json

_OPTIONS = set(takes.RunOptions.model_fields) - {"root"}
_ANY_AGENTS = ("mode", "steps")


def options_of(given: takes.RunOptions) -> Json:
    """Those that are set, by their keys."""
    options = given.model_dump(include=_OPTIONS, by_alias=True, exclude_none=True)
    return {key: value for key, value in options.items() if value != "" and value is not False}


async def run(call: Call, given: takes.Run) -> Json:
    options = options_of(given)

    async def start(request: str) -> Json:
        if not request.strip():
            raise UsageError("the request is empty. Say what the agent should do.")
        await call.run(lambda served: served.house.policy())  # a broken house says so at once
        if _lacks_a_model(given):
            return _no_model(call, request)
        await call.run(lambda served: served.runs.start(options, request))
        return call.done("Started a run.")

    if given.request is not None:
        return await start(given.request)
    again = action("retry", **options, root=call.thread.traits.addresses.file())
    return await call.ask(
        Prompt("Run", "What should the agent do? Files that you name land unasked.", again, "request"), start
    )


async def resume(call: Call, given: takes.Continue) -> Json:
    return await resume_with(call, given.id, given, given.request)


async def resume_with(call: Call, id: str, given: takes.RunOptions, request: str | None) -> Json:
    def start(served: ServedHouse) -> bool:
        house, runs = served.house, served.runs
        session = queries.session(house, id)
        if not request and (
            runs.is_resuming(id) or (id in runs.resumed and sessions.state_of(house, session) == "done")
        ):
            return False
        if sessions.is_live(house, session):
            raise HouseError(f"session {id} is still running. Wait for it, or stop it.")
        if not session.driven and session.agent != sessions.BUILT_IN:
            raise HouseError(f"session {id} runs in {session.agent}'s own terminal. Continue it there.")
        # The settings of one agent mean nothing to another, and a script goes on from where it stopped.
        same = (given.agent or sessions.BUILT_IN) == session.agent and not given.script
        runs.start({key: value for key, value in options_of(given).items() if same or key in _ANY_AGENTS}, request, id)
        return True

    if await call.run(start):
        return call.done(f"Continuing session {id}.")
    return call.done(f"Session {id} has been continued already.", outcome="already")


async def stop(call: Call, given: takes.About) -> Json:
    await call.run(lambda served: sessions.stop(served.house, given.id, call.by))
    return call.done(f"Stopping session {given.id}.")


async def dismiss(call: Call, given: takes.About) -> Json:
    await call.run(lambda served: sessions.dismiss(served.house, given.id, call.by))
    return call.done(f"Dismissed session {given.id}.")


def _lacks_a_model(given: takes.Run) -> bool:
    built_in = (given.agent or sessions.BUILT_IN) == sessions.BUILT_IN
    return built_in and not (given.model or given.script or os.environ.get("HOUSE_MODEL"))


def _no_model(call: Call, request: str) -> Json:
    message = "There is no model to run yet. Choose one, or an agent, in the editor's settings for house."
    if not call.client.reviews:
        call.client.error(f"{message} Or start the editor with HOUSE_MODEL set. Your request was: {request}")
    return {"ok": False, "outcome": "noModel", "request": request, "message": message}
