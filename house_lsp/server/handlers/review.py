"""The commands of the review: keep, undo, redo, comment, and go to the next hunk."""

from typing import Literal

from house_lsp.errors import ConflictError, HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.gate.review import comments, keep, undo, unreviewed
from house_lsp.gate.review.selection import Selection, place_of
from house_lsp.gate.review.undo_keep import undo_keep
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.rules.text import decode, listed, one_line
from house_lsp.server.buffers.line_map import LineMap
from house_lsp.server.handlers.context import CommandContext
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.actions import Action, action
from house_lsp.server.protocol.arguments import (
    Arguments,
    CommentArguments,
    NextArguments,
    RedoArguments,
    SelectionArguments,
    UndoArguments,
)
from house_lsp.server.protocol.messages import InputRequest, NoticeMessage
from house_lsp.server.protocol.results import CommandReply, CommentReply, ConflictReply, KeepReply, UndoReply
from house_lsp.server.protocol.uris import HouseDocument, identity

_UndoOutcome = Literal["undone", "redone"]


def selection_of(context: CommandContext, arguments: SelectionArguments) -> Selection:
    return Selection(
        context.paths(arguments.paths),
        arguments.hunks,
        [] if arguments.prompt is None else [arguments.prompt],
        arguments.session,
    )


async def keep_changes(context: CommandContext, arguments: SelectionArguments) -> CommandReply:
    if _selects_nothing(arguments):
        raise UsageError("house.keep needs the key hunks, paths, prompt, session or all.")
    selection = selection_of(context, arguments)
    kept = await context.run(lambda served: keep.keep(served.house, selection, context.by))
    return context.announce(KeepReply(message=kept.message, outcome="kept", paths=list(map(one_line, kept.paths))))


async def take_back_keep(context: CommandContext, _: Arguments) -> CommandReply:
    waiting = await context.run(lambda served: undo_keep(served.house, context.by))
    paths = list(map(one_line, waiting.paths))
    return context.announce(KeepReply(message=waiting.message, outcome="keepUndone", paths=paths))


async def undo_changes(context: CommandContext, arguments: UndoArguments) -> CommandReply:
    if not arguments.id and _selects_nothing(arguments):
        raise UsageError("house.undo needs the key id, hunks, paths, prompt, session or all.")

    def take_back(served: ServedHouse, skip_conflicts: bool, dry_run: bool = False) -> undo.UndoResult:
        selection = _narrowed_for_undo(served.house, selection_of(context, arguments), arguments)
        return undo.undo_selection(served.house, selection, context.by, dry_run, skip_conflicts)

    def offers_for_other_files(served: ServedHouse) -> list[Action]:
        try:
            take_back(served, skip_conflicts=True, dry_run=True)
        except HouseError:
            return []
        return [action("undoOthers", arguments.model_copy(update={"skip_conflicts": True}))]

    try:
        undone = await context.run_offering_to_save("undo", lambda served: take_back(served, arguments.skip_conflicts))
    except ConflictError as error:
        return _report_conflict(context, error, "undone", await context.run(offers_for_other_files))
    return _announce_undo(context, undone, "undone")


async def redo_changes(context: CommandContext, arguments: RedoArguments) -> CommandReply:
    try:
        redone = await context.run_offering_to_save(
            "redo", lambda served: undo.redo(served.house, context.by, arguments.skip_conflicts)
        )
    except ConflictError as error:
        in_part = RedoArguments(skip_conflicts=True, root=context.addresses.file())
        offer = action("redo", in_part, "Redo what can be, and drop the rest")
        return _report_conflict(context, error, "redone", [offer])
    return _announce_undo(context, redone, "redone")


async def comment(context: CommandContext, arguments: CommentArguments) -> CommandReply:
    # The place is fixed before the person types, since the agent may go on meanwhile.
    path, line = await context.run(lambda served: _place_of_comment(served, arguments))

    def leave(house: House, text: str) -> CommentReply:
        left = comments.comment(house, path, line, text, context.by)
        agent = agent_title(queries.session(house, left.session).agent)
        message = f"{agent} gets your comment with its next step, or with your next prompt."
        return CommentReply(message=message, outcome="commented", comment=left.id, session=left.session)

    async def send(text: str) -> CommandReply:
        return context.announce(await context.run(lambda served: leave(served.house, text)))

    if arguments.text is not None:
        return await send(arguments.text)
    where = f"{path}, line {line}" if line else path
    prompt = f"What should the agent know about {where}?"
    return await context.ask_for_words(InputRequest("Comment", prompt, action("comment", arguments), "text"), send)


async def go_to_next(context: CommandContext, arguments: NextArguments) -> CommandReply:
    hunk = await context.workspace.next_hunk(arguments.uri, arguments.line, arguments.backwards)
    if not hunk:
        return context.announce(CommandReply(message="Nothing waits for your review."))
    context.client.show_document(hunk.uri, hunk.line)
    return context.announce(CommandReply(message=hunk.text, uri=hunk.uri))


def _selects_nothing(arguments: SelectionArguments) -> bool:
    """Whether no key is set. An argument that has lost its keys mustn't mean everything."""
    return not (arguments.all or arguments.hunks or arguments.paths or arguments.session) and arguments.prompt is None


def _narrowed_for_undo(house: House, selection: Selection, arguments: UndoArguments) -> Selection:
    """Apply the two keys that only an undo has, `id` and `unreviewed`."""
    if arguments.id and queries.kind_of(house, arguments.id) == "session":
        selection = selection._replace(session=arguments.id)
    elif arguments.id:
        selection = selection._replace(trial=arguments.id)
    if not arguments.unreviewed:
        return selection
    hunks = [hunk.id for file in unreviewed.files(house, selection) for hunk in file.hunks]
    if not hunks:
        raise HouseError("there is nothing to undo: those changes were kept or undone already.")
    return selection._replace(hunks=hunks)


def _announce_undo(context: CommandContext, result: undo.UndoResult, outcome: _UndoOutcome) -> CommandReply:
    reply = UndoReply(
        message=result.message,
        outcome=outcome,
        paths=list(map(one_line, result.paths)),
        trial=next(iter(result.trials), None),
        conflicts=list(map(one_line, result.conflicts)),
    )
    return context.announce(reply)


def _report_conflict(
    context: CommandContext, error: ConflictError, outcome: _UndoOutcome, offers: list[Action]
) -> CommandReply:
    conflicts = list(map(one_line, error.conflicts))
    message = f"Nothing was {outcome}, because {listed(conflicts)} has changed since, in the same lines."
    if context.client.plugin:
        context.client.notice(NoticeMessage("conflict", message, offers, "warning"))
    else:
        context.client.error(message)
    return ConflictReply(message=message, conflicts=conflicts)


def _place_of_comment(served: ServedHouse, arguments: CommentArguments) -> tuple[str, int | None]:
    """The file that a comment is about, and its line on disk, counted from 1."""
    path = _path_of_comment(served, arguments)
    file = served.review.file_at(path)
    line_count = len(file.whole.new.lines) if file and file.whole.new else 0
    if arguments.hunk:
        for hunk in file.whole.hunks if file else ():
            if hunk.id == arguments.hunk:
                return path, min(hunk.lines.new_start + 1, line_count) or None
        raise HouseError("that hunk isn't there any more: it was kept or undone, or its lines have changed.")
    line = arguments.line
    if line is None or (file and not line_count):
        return path, None
    if text := _text_in_editor(served, path, arguments.uri):
        on_disk = decode(served.house.disk.text_bytes(place_of(served.house, path)) or b"")
        line = LineMap(on_disk, served.traits.encoding).follow(text).line_in_file(line)
    return path, line + 1


def _path_of_comment(served: ServedHouse, arguments: CommentArguments) -> str:
    addresses, uri = served.traits.addresses, arguments.uri or ""
    path: str | None
    if uri.startswith("house:"):
        name = HouseDocument.at(uri).name
        path = next((file.path for file in served.review.files if one_line(file.path) == name), name)
    elif arguments.path:
        path = addresses.from_argument(arguments.path)
    else:
        path = addresses.path(uri)
    if not path:
        raise UsageError("house.comment needs the path or the uri of a file in the workspace.")
    return path


def _text_in_editor(served: ServedHouse, path: str, uri: str | None) -> str:
    """The text that a comment's line is counted in, or nothing if the file isn't open."""
    if uri and uri.startswith("house:"):
        return served.documents.text(HouseDocument.at(uri))
    for buffer_uri, text in served.buffers.of(path):
        if not uri or identity(buffer_uri) == identity(uri):
            return text
    return ""
