"""What agents changed and the person hasn't seen, as its net effect on each file as it is now."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.review.replay import Replay, finder_for, replays
from house_lsp.gate.review.selection import Selection, paths_of, wanted_by
from house_lsp.ledger import facts
from house_lsp.ledger.history import ChangeFilter, HistoryEntry
from house_lsp.rules.diff.changed_file import OWN_REASONS, ChangedFile, ChangedHunk, FileFlag
from house_lsp.rules.diff.lineage import FileLineage, NetChange
from house_lsp.rules.diff.weave import Stitch, TracedHunk
from house_lsp.rules.flags.detect import flags
from house_lsp.rules.flags.records import Edit
from house_lsp.rules.paths.companions import is_generated
from house_lsp.rules.text import encode


class TracedFile(NamedTuple):
    """A file under review, with what a keep or an undo needs: the stitches of each of its hunks, by id."""

    review: ChangedFile
    replay: Replay
    file: FileLineage
    stitches: dict[str, list[Stitch]]


def review_order(file: ChangedFile) -> tuple[int, str]:
    if file.flags:
        return 0, file.path
    if is_generated(file.path):
        return 4, file.path
    return 1 if file.is_unnamed else 3 if file.reasons <= OWN_REASONS else 2, file.path


def prompt_title(house: House, session: str, number: int) -> str:
    """The start of what the person said. A resume with no words carries on the request before it."""
    starts = [fact.seq for fact in house.ledger.of(session, facts.INVOKED)]
    requests = house.ledger.of(session, facts.REQUESTED)
    start, end = [*starts[number - 1 :], 0][0], [*starts[number:], float("inf")][0]
    own = [fact for fact in requests if start < fact.seq < end] or [fact for fact in requests if fact.seq < end][-1:]
    return " ".join(own[0].data["text"][:200].split()) if own else ""


def search(house: House, selection: Selection) -> list[TracedFile]:
    wanted = wanted_by(house, selection)
    if selection.hunks:
        return _with_hunks(house, selection, wanted)
    return list(_search(house, paths_of(house, selection, wanted), wanted))


def shown_by(replay: Replay, wanted: ChangeFilter) -> Iterator[TracedFile]:
    for file in replay.lineage.files:
        difference = file.difference(replay.chosen(file, unreviewed=wanted.unreviewed))
        runs = [run for run in difference.runs if run.stitches]
        if not runs:
            continue
        landings = [_landings(replay, run.stitches) for run in runs]
        hunks = [
            ChangedHunk(_id(file.path, run), run.lines, last.session, last.prompt, last.reason, last.trial)
            for run, (*_, last) in zip(runs, landings, strict=True)
        ]
        entries = [entry for some in landings for entry in some]
        raised = _flags(file.path, difference, {name for entry in entries for name in entry.flags})
        reasons = frozenset(entry.reason for entry in entries)
        old = difference.before
        moved_from = old.path if old and old.path != file.path else None
        review = ChangedFile(file.path, old, difference.after, hunks, raised, reasons, moved_from)
        yield TracedFile(review, replay, file, {hunk.id: run.stitches for hunk, run in zip(hunks, runs, strict=True)})


def _search(house: House, paths: Iterable[str], wanted: ChangeFilter) -> Iterator[TracedFile]:
    for replay in replays(house, paths, finder_for(house, wanted)):
        yield from shown_by(replay.to_now(), wanted)


def _with_hunks(house: House, selection: Selection, wanted: ChangeFilter) -> list[TracedFile]:
    """An id may come from any diff, and that of one prompt can have hunks that the whole one joins to others."""
    if wrong := [id for id in selection.hunks if not re.fullmatch(r"h[0-9a-f]{10}", id)]:
        raise UsageError(f"{wrong[0]} isn't the id of a hunk. `house diff` shows each hunk's id after its @@.")
    missing, found = set(selection.hunks), []
    starts = {id[:4] for id in missing}
    anything = wanted._replace(unreviewed=False)
    for path in (path for path in paths_of(house, selection, anything) if _id_start(path) in starts):
        for view in _views(house, path, wanted):
            for one in _search(house, [path], view) if any(id[:4] == _id_start(path) for id in missing) else ():
                if hunks := [hunk for hunk in one.review.hunks if hunk.id in missing]:
                    stitches = {hunk.id: one.stitches[hunk.id] for hunk in hunks}
                    found.append(one._replace(review=one.review._replace(hunks=hunks), stitches=stitches))
                    missing -= stitches.keys()
    if missing:
        raise HouseError(
            f"hunk {min(missing)} isn't there any more: it was kept or undone, or its lines have changed. "
            "`house diff` shows what is left."
        )
    return found


def _views(house: House, path: str, wanted: ChangeFilter) -> Iterator[ChangeFilter]:
    for view in dict.fromkeys([wanted._replace(unreviewed=True), wanted]):
        landings = house.history.landings(view, path)[::-1]
        sessions = [view._replace(session=entry.session) for entry in landings]
        prompts = [view._replace(session=entry.session, prompt=entry.prompt) for entry in landings]
        yield from dict.fromkeys([view, *sessions, *prompts])


def _landings(replay: Replay, stitches: Iterable[Stitch]) -> list[HistoryEntry]:
    sources = {stitch.source for stitch in stitches if stitch.source}
    return sorted((replay.entries[source] for source in sources), key=lambda entry: entry.position)


def _flags(path: str, difference: NetChange, raised: set[str]) -> list[FileFlag]:
    """Those that a landing raised, with all of its files in view, and that still hold."""
    if not raised:
        return []
    before, after = ("".join(body.lines) if body else None for body in (difference.before, difference.after))
    return [
        FileFlag(flag.name, flag.words)
        for flag in flags([Edit(path, before, after)]).get(path, ())
        if flag.name in raised
    ]


def _id(path: str, run: TracedHunk) -> str:
    """Of its lines and of the landings that wrote them, so that two hunks which read alike differ."""
    made = sorted({(stitch.source, stitch.mark) for stitch in run.stitches})
    return _id_start(path) + hashlib.sha256(ascii((made, run.lines.removed, run.lines.added)).encode()).hexdigest()[:7]


def _id_start(path: str) -> str:
    """An id says enough of its file that no other need be read to find it."""
    return f"h{hashlib.sha256(encode(path)).hexdigest()[:3]}"
