"""What agents changed and the person hasn't seen, as its net effect on each file as it is now."""

import hashlib
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.review.replay import Replay, finding, replays
from house_lsp.gate.review.selection import Selection, paths_of, wanted_by
from house_lsp.ledger import facts as f
from house_lsp.ledger.history import Entry, Wanted
from house_lsp.rules.diff.hunks import Hunk
from house_lsp.rules.diff.lineage import Body, Difference, File
from house_lsp.rules.diff.weave import Run, Stitch
from house_lsp.rules.flags.detect import flags
from house_lsp.rules.flags.records import Edit, Flag
from house_lsp.rules.paths.companions import is_generated
from house_lsp.rules.states import Reason
from house_lsp.rules.text import encode

Status = Literal["added", "modified", "deleted", "moved"]

_OWN = ("creates", "brought", "repair")
_NAMED = ("named", "moves")


class HunkReview(NamedTuple):
    """`session`, `prompt`, `reason` and `trial` are those of the last landing that had a part in it."""

    id: str
    lines: Hunk
    session: str
    prompt: int
    reason: Reason | Literal[""]
    trial: str


class FileReview(NamedTuple):
    """`old` is the file without the changes, and `new` the file as it is. `reasons` are why they landed."""

    path: str
    old: Body | None
    new: Body | None
    hunks: Sequence[HunkReview]
    flags: Sequence[Flag]
    reasons: frozenset[str]

    @property
    def status(self) -> Status:
        if not self.old or not self.new:
            return "deleted" if self.old else "added"
        return "moved" if self.moved_from else "modified"

    @property
    def moved_from(self) -> str | None:
        return self.old.path if self.old and self.old.path != self.path else None

    @property
    def before(self) -> str:
        return "".join(self.old.lines) if self.old else ""

    @property
    def after(self) -> str:
        return "".join(self.new.lines) if self.new else ""

    @property
    def note(self) -> str:
        """What lines can't say."""
        sides = [side for side in (self.old, self.new) if side]
        notes = [f"moved from {self.moved_from}"] if self.moved_from else []
        if any(stat.S_ISLNK(side.mode) for side in sides):
            return "; ".join([*notes, "a link"])
        if any(side.digest for side in sides):
            notes.append("binary, or too large to show")
        if self.old and self.new and self.old.mode != self.new.mode:
            notes.append(f"mode changed from {stat.S_IMODE(self.old.mode):o} to {stat.S_IMODE(self.new.mode):o}")
        return "; ".join(notes)

    @property
    def counts(self) -> tuple[int, int]:
        """The lines added and removed."""
        return sum(len(hunk.lines.added) for hunk in self.hunks), sum(len(hunk.lines.removed) for hunk in self.hunks)

    @property
    def is_unnamed(self) -> bool:
        return not self.reasons <= {*_OWN, *_NAMED}


class Found(NamedTuple):
    """A file under review, with what a keep or an undo needs: the stitches of each of its hunks, by id."""

    review: FileReview
    replay: Replay
    file: File
    stitches: dict[str, list[Stitch]]


def rank(file: FileReview) -> tuple[int, str]:
    if file.flags:
        return 0, file.path
    if is_generated(file.path):
        return 4, file.path
    return 1 if file.is_unnamed else 3 if file.reasons <= set(_OWN) else 2, file.path


def prompt_title(house: House, session: str, number: int) -> str:
    """The start of what the person said. A resume with no words carries on the request before it."""
    starts = [fact.seq for fact in house.ledger.of(session, f.INVOKED)]
    requests = house.ledger.of(session, f.REQUESTED)
    start, end = [*starts[number - 1 :], 0][0], [*starts[number:], float("inf")][0]
    own = [fact for fact in requests if start < fact.seq < end] or [fact for fact in requests if fact.seq < end][-1:]
    return " ".join(own[0].data["text"][:200].split()) if own else ""


def search(house: House, selection: Selection) -> list[Found]:
    wanted = wanted_by(house, selection)
    if selection.hunks:
        return _with_hunks(house, selection, wanted)
    return list(_search(house, paths_of(house, selection, wanted), wanted))


def shown_by(replay: Replay, wanted: Wanted) -> Iterator[Found]:
    for file in replay.lineage.files:
        difference = file.difference(replay.chosen(file, unreviewed=wanted.unreviewed))
        runs = [run for run in difference.runs if run.stitches]
        if not runs:
            continue
        landings = [_landings(replay, run.stitches) for run in runs]
        hunks = [
            HunkReview(_id(file.path, run), run.lines, last.session, last.prompt, last.reason, last.trial)
            for run, (*_, last) in zip(runs, landings, strict=True)
        ]
        entries = [entry for some in landings for entry in some]
        raised = _flags(file.path, difference, {name for entry in entries for name in entry.flags})
        reasons = frozenset(entry.reason for entry in entries)
        review = FileReview(file.path, difference.before, difference.after, hunks, raised, reasons)
        yield Found(review, replay, file, {hunk.id: run.stitches for hunk, run in zip(hunks, runs, strict=True)})


def _search(house: House, paths: Iterable[str], wanted: Wanted) -> Iterator[Found]:
    for replay in replays(house, paths, finding(house, wanted)):
        yield from shown_by(replay.to_now(), wanted)


def _with_hunks(house: House, selection: Selection, wanted: Wanted) -> list[Found]:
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


def _views(house: House, path: str, wanted: Wanted) -> Iterator[Wanted]:
    for view in dict.fromkeys([wanted._replace(unreviewed=True), wanted]):
        landings = house.history.landings(view, path)[::-1]
        sessions = [view._replace(session=entry.session) for entry in landings]
        prompts = [view._replace(session=entry.session, prompt=entry.prompt) for entry in landings]
        yield from dict.fromkeys([view, *sessions, *prompts])


def _landings(replay: Replay, stitches: Iterable[Stitch]) -> list[Entry]:
    sources = {stitch.source for stitch in stitches if stitch.source}
    return sorted((replay.entries[source] for source in sources), key=lambda entry: entry.turn)


def _flags(path: str, difference: Difference, raised: set[str]) -> list[Flag]:
    """Those that a landing raised, with all of its files in view, and that still hold."""
    if not raised:
        return []
    before, after = ("".join(body.lines) if body else None for body in (difference.before, difference.after))
    return [flag for flag in flags([Edit(path, before, after)]).get(path, ()) if flag.name in raised]


def _id(path: str, run: Run) -> str:
    """Of its lines and of the landings that wrote them, so that two hunks which read alike differ."""
    made = sorted({(stitch.source, stitch.mark) for stitch in run.stitches})
    return _id_start(path) + hashlib.sha256(ascii((made, run.lines.removed, run.lines.added)).encode()).hexdigest()[:7]


def _id_start(path: str) -> str:
    """An id says enough of its file that no other need be read to find it."""
    return f"h{hashlib.sha256(encode(path)).hexdigest()[:3]}"
