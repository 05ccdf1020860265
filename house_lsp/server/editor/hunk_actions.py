"""Unreviewed hunks as code actions and hover. They are made on request, so a keystroke doesn't pay for them."""

from house_lsp.server.protocol.actions import Action, action, titled
from house_lsp.server.protocol.snapshot import Json, Snapshot
from house_lsp.server.protocol.uris import identity


def on_hunks(snapshot: Snapshot, uri: str, first: int, last: int) -> list[Action]:
    """For the hunks on some lines: theirs, their file's and their prompt's."""
    if not (hunks := _hunks_at(snapshot, uri, first, last)):
        return []
    keep, undo, comment = hunks[0]["actions"]
    if len(hunks) > 1:
        chosen = {"hunks": [hunk["id"] for hunk in hunks], "root": keep["arguments"][0]["root"]}
        keep = titled(action("keepHunk", **chosen), f"Keep these {len(hunks)} hunks")
        undo = titled(action("undoHunk", **chosen), f"Undo these {len(hunks)} hunks")
    show, *of_file = snapshot.hunks[identity(uri)].json["actions"]
    prompts = [one for one in snapshot.review.prompts if {one["id"]} == {hunk["prompt"] for hunk in hunks}]
    of_prompt = [offer for prompt in prompts for offer in prompt["actions"][1:]]
    return [keep, undo, comment, *of_file, *of_prompt, titled(show, "Show this file's changes")]


def without_a_plugin(snapshot: Snapshot, uri: str, first: int, last: int) -> list[Action]:
    """What a plugin has commands for. The first line of a file stands for the workspace."""
    review, offers = snapshot.review, []
    on_hunk = bool(_hunks_at(snapshot, uri, first, last))
    if review.files:
        offers.append(action("next", uri=uri, line=first))
    for offer in review.actions:
        if offer["name"] == "showReview":
            offers.append(titled(offer, "Show all unreviewed changes"))
        elif offer["name"] == "redo" or on_hunk or first == 0:
            offers.append(offer)
    if first == 0 and snapshot.house:
        offers += [mode["action"] for mode in snapshot.house["modes"] if not mode["current"]]
    return offers


def hover(snapshot: Snapshot, uri: str, line: int) -> list[tuple[str, str]]:
    """Pairs of a language and a text."""
    parts = []
    for hunk in _hunks_at(snapshot, uri, line, line):
        flags = [f"This file's change {flag['words']}." for flag in snapshot.hunks[identity(uri)].json["flags"]]
        lines = [*(f"-{line}" for line in hunk["removed"]), *(f"+{line}" for line in hunk["added"]), hunk["cut"]]
        parts += [
            ("text", "\n".join([f"Unreviewed. {hunk['label']}", *flags])),
            ("diff", "\n".join(lines).rstrip("\n")),
        ]
    return parts


def _hunks_at(snapshot: Snapshot, uri: str, first: int, last: int) -> list[Json]:
    if not (placed := snapshot.hunks.get(identity(uri))):
        return []
    touched = [pair for pair in zip(placed.json["hunks"], placed.places, strict=True) if pair[1].touches(first, last)]
    # On one line, a hunk that has the line comes before a gap beside it.
    on_lines = [hunk for hunk, place in touched if place.size] if first == last else []
    return on_lines or [hunk for hunk, _ in touched]
