"""The commands that answer a question."""

import os
from collections.abc import Sequence

from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.gate.questions import answer
from house_lsp.gate.reports import queries
from house_lsp.ledger.records import Asked, Question
from house_lsp.rules.text import listed, one_line
from house_lsp.server.buffers.line_map import as_shown
from house_lsp.server.handlers import runs
from house_lsp.server.handlers.context import CommandContext
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.arguments import AnswerArguments, ApproveArguments, DenyArguments, FileArguments
from house_lsp.server.protocol.messages import FileEntry, InputRequest
from house_lsp.server.protocol.results import AnswerReply, CommandReply
from house_lsp.server.protocol.uris import identity


async def approve(context: CommandContext, arguments: ApproveArguments) -> CommandReply:
    id, hunks, paths = arguments.id, arguments.hunks, context.paths(arguments.paths)

    def say_yes(served: ServedHouse) -> answer.AnswerResult:
        shown, entry = served.builder.questions.get(id), served.snapshot.question(id)
        amended = shown.amended_bytes() if shown else {}
        files = entry.files if entry else ()
        result = answer.approve(served.house, id, context.by, arguments.scope, hunks, amended, paths)
        if warning := _warning_of_lost_changes(result.paths, files):
            return result._replace(message=warning)
        if hunks and context.client.plugin and sum(len(file.hunks) for file in files) > len(set(hunks)):
            return result._replace(message=f"{result.message} The rest was turned down, and the agent is told.")
        return result

    return _announce_answer(context, await context.run(say_yes))


async def deny(context: CommandContext, arguments: DenyArguments) -> CommandReply:
    id, paths = arguments.id, context.paths(arguments.paths)

    async def say_no(reason: str) -> CommandReply:
        result = await context.run_offering_to_save(
            "revert",
            lambda served: answer.deny(served.house, id, context.by, reason, paths),
            lambda served: _changed_behind_buffers(served, id),
        )
        return _announce_answer(context, result)

    wants_reason = arguments.prompt and arguments.reason is None
    if wants_reason and await context.run(lambda served: queries.question(served.house, id).is_open):
        again = action("deny", DenyArguments(id=id))
        request = InputRequest("Deny", "Why? The agent is told your reason.", again, "reason")
        return await context.ask_for_words(request, say_no)
    return await say_no(arguments.reason or "")


async def reply(context: CommandContext, arguments: AnswerArguments) -> CommandReply:
    """Answer the agent's own question, or resume a session that has none with the person's words."""
    question = await context.run(lambda served: _question_to_reply_to(served.house, arguments.id))

    async def send(text: str) -> CommandReply:
        if question is None:
            return await runs.resume_with(context, arguments.id, arguments, text)
        result = await context.run(lambda served: answer.reply(served.house, question.id, context.by, text))
        return _announce_answer(context, result)

    if arguments.text is not None:
        return await send(arguments.text)
    prompt = question.message if question else "The session goes on with your words."
    return await context.ask_for_words(InputRequest("Answer", prompt, action("answer", arguments), "text"), send)


async def amend(context: CommandContext, arguments: FileArguments) -> CommandReply:
    """Open a copy of a held file, in which a person with no plugin types their own version."""

    def write_copy(served: ServedHouse) -> tuple[str, str]:
        """Return the copy's URI, and that of the document that it stands for."""
        shown = served.builder.questions.get(arguments.id)
        editable = shown.editable_files() if shown else []
        file = next((file for file in editable if arguments.path in (None, file.shown_path)), None)
        if not shown or not file:
            raise UsageError(f"{arguments.id} holds no such text to edit. `house pending` lists the open questions.")
        name = os.path.join(f"{arguments.id}-{os.urandom(2).hex()}", one_line(os.path.basename(file.path)))
        text = shown.amended.get(file.path) or as_shown(file.diff.after)
        return context.client.write_temporary(served.house.state, name, text), file.side_uris["after"]

    uri, side_uri = await context.run(write_copy)
    context.workspace.edited_copies[identity(uri)] = side_uri
    context.client.show_document(uri)
    message = "This is the agent's version. Edit it, then pick Approve among its code actions."
    return context.announce(CommandReply(message=message, uri=uri))


def _question_to_reply_to(house: House, id: str) -> Question | None:
    """The question with this id, or for a session's id, its agent's own open question."""
    if queries.kind_of(house, id) != "session":
        return queries.question(house, id)
    return next((question for question in queries.open_questions(house, id) if isinstance(question.topic, Asked)), None)


def _changed_behind_buffers(served: ServedHouse, id: str) -> list[str]:
    """The files whose buffers lack a command's change, and that nothing has written since.

    Saving over one loses only the change that is being reverted, of which the house has a copy.
    """
    house, entry = served.house, served.snapshot.question(id)
    lacking = {file.path for file in entry.files if file.warning} if entry else set()
    trial = queries.question(house, id).trial
    changes = queries.trial(house, trial).changes if trial else ()
    return [
        change.path
        for change in changes
        if one_line(change.path) in lacking and change.after and house.disk.file_at(change.path) == change.after
    ]


def _warning_of_lost_changes(kept_paths: Sequence[str], files: Sequence[FileEntry]) -> str:
    """What to say in place of "Kept", if a file or its buffer doesn't have the change that was kept."""
    kept = set(map(one_line, kept_paths))
    warnings = {file.path: file.warning for file in files if file.warning and file.path in kept}
    if not warnings:
        return ""
    intact = sorted(kept - warnings.keys())
    opening = f"Kept {listed(intact)}." if intact else "The question is closed."
    return " ".join([opening, *warnings.values()])


def _announce_answer(context: CommandContext, result: answer.AnswerResult) -> CommandReply:
    paths = list(map(one_line, result.paths))
    return context.announce(
        AnswerReply(message=result.message, outcome=result.outcome, paths=paths, trial=result.trial)
    )
