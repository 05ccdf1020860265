"""The commands of the review: keep, undo, redo, and go to the next hunk."""

from typing import Literal

from house_lsp.errors import ConflictError, HouseError, UsageError, WouldNotParseError
from house_lsp.gate.house import House
from house_lsp.gate.questions.in_review import keep_and_answer, undo_and_answer
from house_lsp.gate.reports import queries
from house_lsp.gate.review import keep, unreviewed
from house_lsp.gate.review.following import FollowedHunks
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undo_keep import undo_keep
from house_lsp.gate.review.undoing import undo
from house_lsp.rules.text import counted, listed, one_line
from house_lsp.server.handlers.context import CommandContext
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.actions import Action, action
from house_lsp.server.protocol.arguments import (
    Arguments,
    NextArguments,
    RedoArguments,
    SelectionArguments,
    UndoArguments,
)
from house_lsp.server.protocol.messages import NoticeMessage
from house_lsp.server.protocol.results import CommandReply, ConflictReply, KeepReply, UndoReply

_UndoOutcome = Literal["undone", "redone"]


def selection_of(context: CommandContext, arguments: SelectionArguments) -> Selection:
    return Selection(
        context.paths(arguments.paths),
        arguments.hunks,
        [] if arguments.prompt is None else [arguments.prompt],
        arguments.session,
        formatting=arguments.formatting,
        asked=bool(arguments.questions),
    )


async def keep_changes(context: CommandContext, arguments: SelectionArguments) -> CommandReply:
    if _selects_nothing(arguments):
        raise UsageError("house.keep needs the key hunks, paths, prompt, session or all.")
    selection = selection_of(context, arguments)

    def keep_selected(served: ServedHouse) -> keep.KeepResult:
        if arguments.questions:
            return keep_and_answer(served.house, selection, context.by, seen=arguments.questions)
        return keep.keep(served.house, selection, context.by)

    kept = await context.run(keep_selected)
    return context.announce(KeepReply(message=kept.message, outcome="kept", paths=list(map(one_line, kept.paths))))


async def take_back_keep(context: CommandContext, _: Arguments) -> CommandReply:
    waiting = await context.run(lambda served: undo_keep(served.house, context.by))
    paths = list(map(one_line, waiting.paths))
    return context.announce(KeepReply(message=waiting.message, outcome="keepUndone", paths=paths))


async def undo_changes(context: CommandContext, arguments: UndoArguments) -> CommandReply:
    if not arguments.id and _selects_nothing(arguments):
        raise UsageError("house.undo needs the key id, hunks, paths, prompt, session or all.")

    followed: FollowedHunks | None = None

    def before_saving(served: ServedHouse) -> list[str]:
        """Saving what was typed inside a hunk gives the hunk another id."""
        nonlocal followed
        followed = FollowedHunks(served.house, arguments.hunks) if arguments.hunks else None
        return []

    def selected(served: ServedHouse) -> Selection:
        selection = selection_of(context, arguments)
        if followed:
            selection = selection._replace(hunks=followed.ids_now())
        return _narrowed_for_undo(served.house, selection, arguments)

    def take_back(served: ServedHouse, skip_conflicts: bool, dry_run: bool = False) -> undo.UndoResult:
        house, selection = served.house, selected(served)
        if arguments.questions:
            return undo_and_answer(house, selection, context.by, dry_run, skip_conflicts, seen=arguments.questions)
        return undo.undo_selection(house, selection, context.by, dry_run, skip_conflicts)

    def offer_with(served: ServedHouse, partners: list[str]) -> Action:
        selection = selected(served)
        own = selection.hunks or [hunk.id for file in unreviewed.files(served.house, selection) for hunk in file.hunks]
        together = UndoArguments(hunks=[*own, *partners], root=context.addresses.file())
        together = together.model_copy(update={"questions": arguments.questions})
        return action("undoTogether", together, f"Undo it with {counted(len(partners), 'more hunk')}")

    def offers_for_other_files(served: ServedHouse) -> list[Action]:
        try:
            take_back(served, skip_conflicts=True, dry_run=True)
        except HouseError:
            return []
        return [action("undoOthers", arguments.model_copy(update={"skip_conflicts": True}))]

    try:
        undone = await context.run_offering_to_save(
            "undo", lambda served: take_back(served, arguments.skip_conflicts), before_saving
        )
    except WouldNotParseError as error:
        offers = await context.run(offers_for_other_files)
        if partners := error.partners:
            offers.insert(0, await context.run(lambda served: offer_with(served, partners)))
        return report_conflict(context, error, "undone", offers)
    except ConflictError as error:
        return report_conflict(context, error, "undone", await context.run(offers_for_other_files))
    return announce_undo(context, undone, "undone")


async def redo_changes(context: CommandContext, arguments: RedoArguments) -> CommandReply:
    try:
        redone = await context.run_offering_to_save(
            "redo", lambda served: undo.redo(served.house, context.by, arguments.skip_conflicts)
        )
    except ConflictError as error:
        in_part = RedoArguments(skip_conflicts=True, root=context.addresses.file())
        offer = action("redo", in_part, "Redo what can be, and drop the rest")
        return report_conflict(context, error, "redone", [offer])
    return announce_undo(context, redone, "redone")


async def go_to_next(context: CommandContext, arguments: NextArguments) -> CommandReply:
    hunk = await context.workspace.next_hunk(arguments)
    if not hunk:
        return context.announce(CommandReply(message="Nothing waits for your review."))
    context.client.show_document(hunk.uri, hunk.line)
    return context.announce(CommandReply(message=hunk.text, uri=hunk.uri))


def _selects_nothing(arguments: SelectionArguments) -> bool:
    """Whether no key is set. An argument that has lost its keys mustn't mean everything."""
    keys = arguments.all, arguments.hunks, arguments.paths, arguments.session, arguments.formatting
    return not any(keys) and arguments.prompt is None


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


def announce_undo(context: CommandContext, result: undo.UndoResult, outcome: _UndoOutcome) -> CommandReply:
    reply = UndoReply(
        message=result.message,
        outcome=outcome,
        paths=list(map(one_line, result.paths)),
        trial=next(iter(result.trials), None),
        conflicts=list(map(one_line, result.conflicts)),
    )
    return context.announce(reply)


def _why_refused(error: ConflictError) -> str:
    if not isinstance(error, WouldNotParseError):
        return "has changed since, in the same lines."
    if not error.partners:
        return "would no longer parse. Edit it yourself, or keep the change."
    return f"would no longer parse unless {counted(len(error.partners), 'more hunk')} went too."


def report_conflict(
    context: CommandContext, error: ConflictError, outcome: _UndoOutcome, offers: list[Action]
) -> CommandReply:
    conflicts = list(map(one_line, error.conflicts))
    message = f"Nothing was {outcome}, because {listed(conflicts)} {_why_refused(error)}"
    if context.client.plugin:
        context.client.notice(NoticeMessage("conflict", message, offers, "warning"))
    else:
        context.client.error(message)
    return ConflictReply(message=message, conflicts=conflicts)
