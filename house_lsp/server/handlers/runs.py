"""The commands that start, continue and stop a run."""

import os

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.reports import queries
from house_lsp.gate.sessions import lifecycle
from house_lsp.server.handlers.context import CommandContext
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.arguments import ContinueArguments, IdArguments, RunArguments, RunOptionArguments
from house_lsp.server.protocol.messages import InputRequest
from house_lsp.server.protocol.results import CommandReply, NoModelReply


async def run(context: CommandContext, arguments: RunArguments) -> CommandReply:
    async def start(request: str) -> CommandReply:
        if not request.strip():
            raise UsageError("the request is empty. Say what the agent should do.")
        await context.run(lambda served: served.house.policy())  # a broken house says so at once
        if _lacks_a_model(arguments):
            return _report_no_model(context, request)
        await context.run(lambda served: served.runs.start(arguments, request))
        return context.announce(CommandReply(message="Started a run."))

    if arguments.request is not None:
        return await start(arguments.request)
    again = action("retry", arguments.model_copy(update={"root": context.addresses.file()}))
    prompt = "What should the agent do? It may change the files that you name without asking."
    return await context.ask_for_words(InputRequest("Run", prompt, again, "request"), start)


async def resume(context: CommandContext, arguments: ContinueArguments) -> CommandReply:
    return await resume_with(context, arguments.id, arguments, arguments.request)


async def resume_with(
    context: CommandContext, id: str, options: RunOptionArguments, request: str | None
) -> CommandReply:
    """Resume a session, with new words or with none. A second click on Continue starts nothing."""

    def start(served: ServedHouse) -> CommandReply:
        house, runs = served.house, served.runs
        session = queries.session(house, id)
        has_resumed_to_the_end = id in runs.resumed and lifecycle.state_of(house, session) == "done"
        if not request and (runs.is_resuming(id) or has_resumed_to_the_end):
            return CommandReply(message=f"Session {id} has been continued already.", outcome="already")
        if lifecycle.is_live(house, session):
            raise HouseError(f"session {id} is still running. Wait for it, or stop it.")
        if not session.driven and session.agent != lifecycle.BUILT_IN:
            raise HouseError(f"session {id} runs in {session.agent}'s own terminal. Continue it there.")
        runs.start(_options_that_apply(options, session.agent), request, id)
        return CommandReply(message=f"Continuing session {id}.")

    return context.announce(await context.run(start))


async def stop(context: CommandContext, arguments: IdArguments) -> CommandReply:
    await context.run(lambda served: lifecycle.stop(served.house, arguments.id, context.by))
    return context.announce(CommandReply(message=f"Stopping session {arguments.id}."))


async def dismiss(context: CommandContext, arguments: IdArguments) -> CommandReply:
    await context.run(lambda served: lifecycle.dismiss(served.house, arguments.id, context.by))
    return context.announce(CommandReply(message=f"Dismissed session {arguments.id}."))


def _options_that_apply(options: RunOptionArguments, agent: str) -> RunOptionArguments:
    """The options for resuming with `agent`. Another agent's mean nothing to it, and a script goes on by itself."""
    if (options.agent or lifecycle.BUILT_IN) == agent and not options.script:
        return options
    return RunOptionArguments(mode=options.mode, steps=options.steps)


def _lacks_a_model(options: RunOptionArguments) -> bool:
    is_built_in = (options.agent or lifecycle.BUILT_IN) == lifecycle.BUILT_IN
    return is_built_in and not (options.model or options.script or os.environ.get("HOUSE_MODEL"))


def _report_no_model(context: CommandContext, request: str) -> CommandReply:
    """A plugin answers this outcome by letting the person choose a model, so only other clients are told."""
    message = "There is no model to run yet. Choose one, or an agent, in the editor's settings for house."
    if not context.client.plugin:
        context.client.error(f"{message} Or start the editor with HOUSE_MODEL set. Your request was: {request}")
    return NoModelReply(message=message, outcome="noModel", request=request)
