"""The review's hunks: the net effect of agents' changes on each file as it is now."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial

from house_lsp import progress
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.review.branches import Branches
from house_lsp.gate.review.replay import Replay, replays
from house_lsp.gate.review.selection import Selection, paths_of, selected_landings, wanted_by
from house_lsp.gate.sessions.prompt_words import words_of_prompt
from house_lsp.ledger.history import ChangeFilter, HistoryEntry
from house_lsp.rules.diff.changed_file import OWN_REASONS, ChangedFile, ChangedHunk, FileFlag
from house_lsp.rules.diff.lineage import FileLineage, NetChange
from house_lsp.rules.diff.stitches import Stitch
from house_lsp.rules.diff.weave_view import TracedHunk
from house_lsp.rules.flags.detect import flags
from house_lsp.rules.flags.records import Edit
from house_lsp.rules.paths.companions import is_generated
from house_lsp.rules.text import encode
from house_lsp.tuples import NamedTuple

_ID_START_LENGTH = 4
_MOST_SINCE_VIEWS = 30  # each may cost a replay, and an id that has gone is looked for in all of them


class TracedFile(NamedTuple):
    """A file under review, with what a keep or an undo needs: the stitches of each of its hunks, by id."""

    review: ChangedFile
    replay: Replay
    file: FileLineage
    stitches: dict[str, list[Stitch]]

    @property
    def all_stitches(self) -> list[Stitch]:
        return [stitch for stitches in self.stitches.values() for stitch in stitches]

    def narrowed_to(self, hunks: list[ChangedHunk]) -> "TracedFile":
        stitches = {hunk.id: self.stitches[hunk.id] for hunk in hunks}
        return self._replace(review=self.review._replace(hunks=hunks), stitches=stitches)


def search(house: House, selection: Selection) -> list[TracedFile]:
    """The files in which the selected changes show, each with its selected hunks."""
    wanted = wanted_by(house, selection)
    if selection.hunks:
        return _with_hunks(house, selection, wanted)
    found = [traced for replay in replays_of(house, selection, wanted) for traced in shown_by(replay, wanted)]
    if selection.formatting:
        found = [traced.narrowed_to([hunk for hunk in traced.review.hunks if hunk.formatting]) for traced in found]
    return [traced for traced in found if traced.review.hunks]


def replays_of(house: House, selection: Selection, wanted: ChangeFilter) -> Iterator[Replay]:
    """Each selected file that has wanted landings, played to now."""
    for replay in replays(house, paths_of(house, selection, wanted), selected_landings(house, selection, wanted)):
        yield replay.to_now()


def shown_by(replay: Replay, wanted: ChangeFilter) -> Iterator[TracedFile]:
    """The files of a finished replay in which its wanted landings have left something to see."""
    for file in replay.lineage.files:
        change = file.difference(replay.chosen(file, unreviewed=wanted.unreviewed))
        traced = [hunk for hunk in change.hunks if hunk.stitches]
        if not traced:
            continue
        hunks = [_described(replay, hunk) for hunk in traced]
        landings = _landings(replay, (stitch for hunk in traced for stitch in hunk.stitches))
        review = ChangedFile(
            file.path,
            change.before,
            change.after,
            hunks,
            _flags(file.path, change, {name for entry in landings for name in entry.flags}),
            reasons=frozenset(entry.reason for entry in landings),
            moved_from=change.before.path if change.before and change.before.path != file.path else None,
            as_written=change.as_written,
        )
        stitches = {hunk.id: source.stitches for hunk, source in zip(hunks, traced, strict=True)}
        yield TracedFile(review, replay, file, stitches)


def review_order(file: ChangedFile) -> tuple[int, str]:
    """Files as they deserve a look: flagged, not named, named, the agent's own, generated, and only formatted."""
    if file.flags:
        return 0, file.path
    if all(hunk.formatting for hunk in file.hunks):
        return 5, file.path
    if is_generated(file.path):
        return 4, file.path
    if file.is_unnamed:
        return 1, file.path
    return 3 if file.reasons <= OWN_REASONS else 2, file.path


def prompt_title(house: House, session: str, number: int) -> str:
    """The start of what the person said."""
    return " ".join(words_of_prompt(house.ledger, session, number)[:200].split())


def _with_hunks(house: House, selection: Selection, wanted: ChangeFilter) -> list[TracedFile]:
    """An id may come from any diff, and that of one prompt can have hunks that the whole one joins to others."""
    if wrong := [id for id in selection.hunks if not re.fullmatch(r"h[0-9a-f]{10}", id)]:
        raise UsageError(f"{wrong[0]} isn't the id of a hunk. `house diff` shows each hunk's id after its @@.")
    missing: dict[str, set[str]] = {}  # by how they start
    for id in selection.hunks:
        missing.setdefault(id[:_ID_START_LENGTH], set()).add(id)
    found, finder = [], cache(partial(selected_landings, house, selection))
    paths = [
        path for path in paths_of(house, selection, wanted._replace(unreviewed=False)) if _id_start(path) in missing
    ]
    with Branches(house) as branches:
        for path in progress.counting("Reading the changes", paths):
            sought, played = missing[_id_start(path)], list[Replay]()
            for view in _views(house, path, wanted):
                if not sought:
                    break
                for traced in shown_by(_played(Replay(house, path, finder(view), branches), played), view):
                    if hunks := [hunk for hunk in traced.review.hunks if hunk.id in sought]:
                        found.append(traced.narrowed_to(hunks))
                        sought -= {hunk.id for hunk in hunks}
    if gone := [id for ids in missing.values() for id in ids]:
        raise HouseError(
            f"hunk {min(gone)} isn't there any more: it was kept or undone, or its lines have changed. "
            "`house diff` shows what is left."
        )
    return found


def _played(replay: Replay, earlier: list[Replay]) -> Replay:
    """The replay, played to now. Most views of a file have the same history, which is then played only once."""
    for other in earlier:
        if other.history == replay.history and other.wanted.keys() >= replay.wanted.keys():
            return other.narrowed_to(replay.wanted)
    earlier.append(replay.to_now())
    return replay


def _views(house: House, path: str, wanted: ChangeFilter) -> Iterator[ChangeFilter]:
    """Every diff in which a file can have been shown, the likeliest first."""
    for view in dict.fromkeys([wanted._replace(unreviewed=True), wanted]):
        yield view
        landings = house.history.landings(view, path)[::-1]
        sessions = [view._replace(session=entry.session) for entry in landings]
        prompts = [view._replace(session=entry.session, prompts=(entry.prompt,)) for entry in landings]
        recent = [view._replace(first_position=entry.position) for entry in landings[:_MOST_SINCE_VIEWS]]
        yield from (narrower for narrower in dict.fromkeys([*sessions, *prompts, *recent]) if narrower != view)


def _described(replay: Replay, hunk: TracedHunk) -> ChangedHunk:
    """A hunk is credited to the landings that did more than format it, and first of all to the last."""
    landings = _landings(replay, [stitch for stitch in hunk.stitches if not stitch.is_formatting] or hunk.stitches)
    last = landings[-1]
    return ChangedHunk(
        _id(hunk, last.change.path),
        hunk.lines,
        last.session,
        last.prompt,
        last.reason,
        last.trial,
        as_written=hunk.as_written,
        formatting=hunk.is_formatting,
        unsure=any(entry.is_unsure for entry in _landings(replay, hunk.stitches)),
        question=next((entry.question for entry in _landings(replay, hunk.stitches) if entry.question), ""),
        merged=all(_is_merged(replay, stitch) for stitch in hunk.stitches),
        writers=list({entry.session: entry.prompt for entry in landings}.items()),
    )


def _is_merged(replay: Replay, stitch: Stitch) -> bool:
    return stitch.source is not None and replay.entries[stitch.source].clearance_of(stitch.label) == "merged"


def _landings(replay: Replay, stitches: Iterable[Stitch]) -> list[HistoryEntry]:
    """The landings that made some stitches, the oldest first."""
    sources = {stitch.source for stitch in stitches if stitch.source}
    return sorted((replay.entries[source] for source in sources), key=lambda entry: entry.position)


def _flags(path: str, change: NetChange, raised: set[str]) -> list[FileFlag]:
    """Those that a landing raised, with all of its files in view, and that still hold."""
    if not raised:
        return []
    before, after = ("".join(body.lines) if body else None for body in (change.before, change.after))
    holding = flags([Edit(path, before, after)]).get(path, ())
    return [FileFlag(flag.name, flag.words) for flag in holding if flag.name in raised]


def _id(hunk: TracedHunk, landed_on: str) -> str:
    """It comes from the hunk's lines and from the landings that wrote them, so two hunks which read alike differ."""
    made_by = sorted({(tuple(stitch.source or ()), stitch.label) for stitch in hunk.stitches})
    digest = hashlib.sha256(ascii((made_by, hunk.lines.removed, hunk.lines.added)).encode()).hexdigest()
    return _id_start(landed_on) + digest[:7]


def _id_start(path: str) -> str:
    """An id says enough of the path on which its change landed that no other file need be read to find it."""
    return f"h{hashlib.sha256(encode(path)).hexdigest()}"[:_ID_START_LENGTH]
