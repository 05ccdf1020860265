"""The `house.*` commands. Each tells the person how it went, so a client needs no code around it."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from house_lsp.server.editor.workspace import EditorWorkspace
from house_lsp.server.handlers import comments, committing, history, questions, review, runs, show, trust
from house_lsp.server.handlers.context import CommandContext, reporting_failure
from house_lsp.server.protocol import arguments
from house_lsp.server.protocol.results import CommandReply

COMMANDS: dict[str, tuple[Callable[[CommandContext, Any], Awaitable[CommandReply]], type[arguments.Arguments]]] = {
    "house.approve": (questions.approve, arguments.ApproveArguments),
    "house.deny": (questions.deny, arguments.DenyArguments),
    "house.amend": (questions.amend, arguments.FileArguments),
    "house.answer": (questions.reply, arguments.AnswerArguments),
    "house.keep": (review.keep_changes, arguments.SelectionArguments),
    "house.undoKeep": (review.take_back_keep, arguments.Arguments),
    "house.undo": (review.undo_changes, arguments.UndoArguments),
    "house.redo": (review.redo_changes, arguments.RedoArguments),
    "house.goBack": (history.go_back, arguments.GoBackArguments),
    "house.commit": (committing.commit, arguments.CommitArguments),
    "house.comment": (comments.leave, arguments.CommentArguments),
    "house.editComment": (comments.edit, arguments.EditCommentArguments),
    "house.withdrawComment": (comments.withdraw, arguments.IdArguments),
    "house.next": (review.go_to_next, arguments.NextArguments),
    "house.mode": (trust.set_mode, arguments.ModeArguments),
    "house.pause": (trust.pause, arguments.Arguments),
    "house.resume": (trust.resume, arguments.Arguments),
    "house.revoke": (trust.revoke, arguments.RevokeArguments),
    "house.run": (runs.run, arguments.RunArguments),
    "house.continue": (runs.resume, arguments.ContinueArguments),
    "house.stop": (runs.stop, arguments.IdArguments),
    "house.dismiss": (runs.dismiss, arguments.IdArguments),
    "house.showDiff": (show.diff, arguments.FileArguments),
    "house.showReview": (show.review, arguments.SelectionArguments),
    "house.showPrompt": (history.show_prompt, arguments.PromptArguments),
    "house.showLog": (show.log, arguments.IdArguments),
    "house.showOutput": (show.output, arguments.OutputArguments),
}


async def execute(workspace: EditorWorkspace, command: str, received: Sequence[object]) -> CommandReply:
    handler, model = COMMANDS[command]

    async def parse_and_run() -> CommandReply:
        parsed = arguments.parse_arguments(command, model, received)
        thread = await workspace.find_thread(parsed.root, parsed.id_in_house, parsed.uri_in_house)
        return await handler(CommandContext(workspace, thread), parsed)

    workspace.note_use()
    return await reporting_failure(workspace.client, parse_and_run())
