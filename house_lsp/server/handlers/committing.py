"""The command that commits one session's or one prompt's lines."""

import asyncio
from functools import partial

from house_lsp.errors import HouseError
from house_lsp.gate.committing.commit import CommitResult, commit_lines
from house_lsp.gate.committing.plan import CommitChoice
from house_lsp.gate.house import House
from house_lsp.rules.text import one_line
from house_lsp.server.handlers.context import CommandContext
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.arguments import CommitArguments
from house_lsp.server.protocol.messages import InputRequest
from house_lsp.server.protocol.results import CommandReply, CommitReply


async def commit(context: CommandContext, arguments: CommitArguments) -> CommandReply:
    """It opens the house on a thread of its own, since git's hooks may take minutes, and questions can't wait."""
    choice = CommitChoice(arguments.session, [] if arguments.prompt is None else [arguments.prompt], arguments.kept)
    loop = asyncio.get_running_loop()

    def log(hooks_line: str) -> None:
        loop.call_soon_threadsafe(context.client.log, hooks_line)

    def rehearse() -> CommitResult:
        with House(context.addresses.root) as house:
            return commit_lines(house, choice, "", dry_run=True)

    def write(text: str, agreed: CommitResult | None) -> CommitResult:
        if agreed and rehearse().files != agreed.files:
            raise HouseError(f"those lines changed as you typed, so nothing was committed. Your message was: {text}")
        with House(context.addresses.root) as house:
            return commit_lines(house, choice, text, show=log)

    async def commit_with(text: str, agreed: CommitResult | None = None) -> CommandReply:
        result = await asyncio.to_thread(write, text, agreed)
        paths = list(map(one_line, result.paths))
        return context.announce(
            CommitReply(message=result.message, outcome="committed", commit=result.commit, paths=paths)
        )

    if arguments.text is not None:
        return await commit_with(arguments.text)
    planned = await asyncio.to_thread(rehearse)
    request = InputRequest(
        "Commit", f"{planned.message} The commit's message", action("commitSession", arguments), "text"
    )
    return await context.ask_for_words(request, partial(commit_with, agreed=planned))
