"""The `house.*` commands. Each tells the person how it went, so a client needs no code around it."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from house_lsp.server.editor.workspace import EditorWorkspace
from house_lsp.server.handlers import questions, review, runs, show
from house_lsp.server.handlers.context import Call, reported
from house_lsp.server.protocol import arguments as takes
from house_lsp.server.protocol.snapshot import Json

COMMANDS: dict[str, tuple[Callable[[Call, Any], Awaitable[Json]], type[takes.Arguments]]] = {
    "house.approve": (questions.approve, takes.Approve),
    "house.deny": (questions.deny, takes.Deny),
    "house.amend": (questions.amend, takes.AboutFile),
    "house.answer": (questions.reply, takes.Answer),
    "house.keep": (review.keep, takes.Chosen),
    "house.undoKeep": (review.take_back_keep, takes.Arguments),
    "house.undo": (review.undo, takes.Undo),
    "house.redo": (review.redo, takes.Redo),
    "house.comment": (review.comment, takes.Comment),
    "house.next": (review.go_to_next, takes.Next),
    "house.mode": (review.set_mode, takes.Mode),
    "house.pause": (review.pause, takes.Arguments),
    "house.resume": (review.resume, takes.Arguments),
    "house.revoke": (review.revoke, takes.Revoke),
    "house.run": (runs.run, takes.Run),
    "house.continue": (runs.resume, takes.Continue),
    "house.stop": (runs.stop, takes.About),
    "house.dismiss": (runs.dismiss, takes.About),
    "house.showDiff": (show.diff, takes.AboutFile),
    "house.showReview": (show.review, takes.Chosen),
    "house.showLog": (show.log, takes.About),
    "house.showOutput": (show.output, takes.AboutOutput),
}


async def execute(workspace: EditorWorkspace, command: str, arguments: Sequence[object]) -> Json:
    handler, model = COMMANDS[command]

    async def work() -> Json:
        given = takes.checked(command, model, arguments)
        id = getattr(given, "id", None) or getattr(given, "session", None)
        return await handler(
            Call(workspace, await workspace.holding(given.root, id, getattr(given, "uri", None))), given
        )

    workspace.used()
    return await reported(workspace.client, work())
