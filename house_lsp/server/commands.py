"""The `house.*` commands. Each tells the person how it went, so a client needs no code around it."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from house_lsp.server import arguments as takes
from house_lsp.server import question_commands, review_commands, run_commands, showing
from house_lsp.server.calls import Call, reported
from house_lsp.server.editor_workspace import EditorWorkspace
from house_lsp.server.snapshot import Json

COMMANDS: dict[str, tuple[Callable[[Call, Any], Awaitable[Json]], type[takes.Arguments]]] = {
    "house.approve": (question_commands.approve, takes.Approve),
    "house.deny": (question_commands.deny, takes.Deny),
    "house.amend": (question_commands.amend, takes.AboutFile),
    "house.answer": (question_commands.reply, takes.Answer),
    "house.keep": (review_commands.keep, takes.Chosen),
    "house.undo": (review_commands.undo, takes.Undo),
    "house.redo": (review_commands.redo, takes.Redo),
    "house.comment": (review_commands.comment, takes.Comment),
    "house.next": (review_commands.go_to_next, takes.Next),
    "house.mode": (review_commands.set_mode, takes.Mode),
    "house.revoke": (review_commands.revoke, takes.Revoke),
    "house.run": (run_commands.run, takes.Run),
    "house.continue": (run_commands.resume, takes.Continue),
    "house.stop": (run_commands.stop, takes.About),
    "house.dismiss": (run_commands.dismiss, takes.About),
    "house.showDiff": (showing.diff, takes.AboutFile),
    "house.showReview": (showing.review, takes.Chosen),
    "house.showLog": (showing.log, takes.About),
    "house.showOutput": (showing.output, takes.AboutOutput),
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
