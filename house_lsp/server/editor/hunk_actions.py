"""Unreviewed hunks as code actions and hover. They are made on request, so a keystroke doesn't pay for them."""

from house_lsp.server.editor.hover import HoverBlock
from house_lsp.server.protocol.actions import Action, action, named
from house_lsp.server.protocol.arguments import NextArguments, SelectionArguments
from house_lsp.server.protocol.messages import ReviewHunkEntry
from house_lsp.server.protocol.snapshot import HouseSnapshot
from house_lsp.server.protocol.uris import identity


def on_hunks(snapshot: HouseSnapshot, uri: str, first: int, last: int) -> list[Action]:
    """The actions for the hunks on some lines: their own, their file's, and their prompt's if they share one."""
    if not (hunks := _hunks_on(snapshot, uri, first, last)):
        return []
    file = snapshot.hunks[identity(uri)].file
    if len(hunks) == 1:
        actions = named(hunks[0].actions, "keepHunk", "undoHunk")
    else:
        selection = SelectionArguments(hunks=[hunk.id for hunk in hunks], root=file.root)
        actions = [
            action("keepHunk", selection, f"Keep these {len(hunks)} hunks"),
            action("undoHunk", selection, f"Undo these {len(hunks)} hunks"),
        ]
    actions += named(hunks[0].actions, "comment")
    actions += named(file.actions, "keepFile", "undoFile")
    for prompt in snapshot.review.prompts:
        if all(hunk.prompt == prompt.id for hunk in hunks):
            actions += named(prompt.actions, "keepPrompt", "undoPrompt")
    actions += [show.titled("Show this file's changes") for show in named(file.actions, "showReview")]
    return actions


def in_place_of_plugin_commands(snapshot: HouseSnapshot, uri: str, first: int, last: int) -> list[Action]:
    """The actions for what a plugin has commands for. The first line of a file stands for the workspace."""
    review = snapshot.review
    actions = []
    if review.files:
        actions.append(action("next", NextArguments(uri=uri, line=first)))
    actions += [show.titled("Show all unreviewed changes") for show in named(review.actions, "showReview")]
    if first == 0 or _hunks_on(snapshot, uri, first, last):
        actions += named(review.actions, "keepAll", "undoAll")
    actions += named(review.actions, "redo")
    if first == 0 and snapshot.house:
        actions += [mode.action for mode in snapshot.house.modes if not mode.current]
    return actions


def hover(snapshot: HouseSnapshot, uri: str, line: int, is_blamed: bool) -> list[HoverBlock]:
    """For each hunk on a line: its diff, and whose it is, unless the hover says that already."""
    blocks = []
    for hunk in _hunks_on(snapshot, uri, line, line):
        flags = [f"This file's change {flag.words}." for flag in snapshot.hunks[identity(uri)].file.flags]
        diff = [*(f"-{text}" for text in hunk.removed), *(f"+{text}" for text in hunk.added), hunk.cut]
        is_told = is_blamed and hunk.added and not (hunk.remark or hunk.formatting or hunk.note)
        whose = [] if is_told else [f"Unreviewed. {hunk.label}"]
        blocks.append(HoverBlock("text", "\n".join([*whose, *flags])))
        blocks.append(HoverBlock("diff", "\n".join(diff).rstrip("\n")))
    return blocks


def _hunks_on(snapshot: HouseSnapshot, uri: str, first: int, last: int) -> list[ReviewHunkEntry]:
    if not (placed := snapshot.hunks.get(identity(uri))):
        return []
    touched = [(hunk, place) for hunk, place in placed.pairs() if place.touches(first, last)]
    # On one line, a hunk that has the line comes before a gap beside it.
    if first == last and (with_lines := [hunk for hunk, place in touched if place.count]):
        return with_lines
    return [hunk for hunk, _ in touched]
