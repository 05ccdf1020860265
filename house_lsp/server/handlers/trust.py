"""The commands that set how much the house asks."""

import os

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate import modes
from house_lsp.gate.trust import grants
from house_lsp.server.handlers.context import CommandContext
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.arguments import Arguments, ModeArguments, RevokeArguments
from house_lsp.server.protocol.results import CommandReply, ModeReply, PauseReply


async def set_mode(context: CommandContext, arguments: ModeArguments) -> CommandReply:
    mode = modes.require_mode(arguments.mode)
    if os.environ.get(modes.VARIABLE, "") not in ("", mode):
        raise HouseError(f"{modes.VARIABLE} is set where the editor started, and it decides. Unset it first.")

    def store(served: ServedHouse) -> None:
        modes.set_mode(served.house, mode)
        served.mark_outdated()

    await context.run(store)
    return context.announce(ModeReply(message=f"The mode is now {mode}.", mode=mode))


async def pause(context: CommandContext, _: Arguments) -> CommandReply:
    await context.run(lambda served: modes.set_paused(served.house, True, context.by))
    message = "The house is paused. It asks about no change, and goes on recording them."
    return context.announce(PauseReply(message=message, paused=True))


async def resume(context: CommandContext, _: Arguments) -> CommandReply:
    await context.run(lambda served: modes.set_paused(served.house, False, context.by))
    return context.announce(PauseReply(message="The house asks about changes again.", paused=False))


async def revoke(context: CommandContext, arguments: RevokeArguments) -> CommandReply:
    if bool(arguments.path) == arguments.all:
        raise UsageError("house.revoke needs either the key path or the key all.")
    path = context.addresses.from_argument(arguments.path) if arguments.path else None
    await context.run(lambda served: grants.revoke(served.house, path, context.by))
    message = f"Revoked the yes to {path}." if path else "Revoked every yes."
    return context.announce(CommandReply(message=message, outcome="revoked"))
