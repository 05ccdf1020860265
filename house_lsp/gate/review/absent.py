"""An agent's lines that someone else has taken out of a file, as a stash does.

No diff shows them, and they may come back. So they aren't kept or undone along with the lines around them.
"""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Set

from house_lsp.gate.review.git_files import lines_in_commit, name_in
from house_lsp.gate.review.replay import Replay
from house_lsp.ledger.history import HistoryEntry
from house_lsp.rules.diff.following import OPAQUE
from house_lsp.rules.diff.lineage import FileLineage
from house_lsp.rules.diff.stitches import ChangeId, Stitch, WovenLine
from house_lsp.rules.diff.weave import Weave
from house_lsp.rules.diff.weave_view import TracedHunk, WeaveView
from house_lsp.workspace.git.jj import enclosing_jj

# While a change waits, each look at its file plays all that came after it. These bound that work.
_MOST_DAYS = 30
_MOST_LATER_CHANGES = 200


def absent_stitches(replay: Replay, file: FileLineage) -> dict[Stitch, WovenLine]:
    """The waiting stitches of a file that someone who is no agent has reversed or overwritten, with their lines."""
    if not (waiting := replay.chosen(file, unreviewed=True)):
        return {}
    lines = (line for weave in file.weaves for line in _absent_lines(weave, waiting))
    return {stitch: line for line in lines for stitch in line.stitches if stitch in waiting}


def present_stitches(replay: Replay, file: FileLineage, hunks: Iterable[TracedHunk]) -> set[Stitch]:
    """The stitches of some hunks, less the absent ones that lie in the same places."""
    stitches = {stitch for hunk in hunks for stitch in hunk.stitches}
    return stitches.difference(absent_stitches(replay, file) if stitches else ())


def absent_landings(replay: Replay) -> set[ChangeId]:
    """The waiting landings of which nothing is in the files, and which share no line with one that is."""
    absent = _in_all_files(replay)
    sources = {stitch.source for stitch in absent if stitch.source}
    sources = {source for source in sources if all(it in absent or it.undos for it in replay.lineage.stitches[source])}
    by_line = [_writers_of(line) for line in set(absent.values())] if sources else []
    while shared := {source for writers in by_line if not writers <= sources for source in writers & sources}:
        sources -= shared
    return sources


def without_overwritten(replay: Replay, stitches: Set[Stitch]) -> set[Stitch]:
    """Some hunks' stitches, less the removals whose undoing would bring back a line that no hunk shows."""
    absent = _in_all_files(replay)
    returning = (line for line in set(absent.values()) if not line.stands() and line.stands(stitches))
    return {*stitches}.difference(line.last() for line in returning)


def gone_for_good(replay: Replay, file: FileLineage, absent: dict[Stitch, WovenLine]) -> set[Stitch]:
    """Those of the absent stitches that are old, and that git couldn't bring back."""
    sources = {stitch.source for stitch in absent if stitch.source}
    old = {source: replay.entries[source] for source in sources if _is_old(replay, replay.entries[source])}
    if not old or enclosing_jj(replay.branches.house.root):  # jj has every state that the files were in
        return set()
    in_git = _LinesInGit(replay, file, since=min(entry.seconds for entry in old.values()))
    held: set[ChangeId | None] = {stitch.source for stitch, line in absent.items() if in_git.may_restore(stitch, line)}
    return {stitch for stitch in absent if stitch.source in old and stitch.source not in held}


def _in_all_files(replay: Replay) -> dict[Stitch, WovenLine]:
    return {stitch: line for file in replay.lineage.files for stitch, line in absent_stitches(replay, file).items()}


def _writers_of(first: WovenLine) -> set[ChangeId]:
    """The landings that have touched a line, or what formatting and edits have made of it."""
    lines, found = [first], {first}
    for line in lines:  # it grows as the loop goes
        later = {new for stitch in line.stitches if stitch.handover for new in stitch.handover.new} - found
        found |= later
        lines += later
    return {stitch.source for line in lines for stitch in line.stitches if stitch.source and not stitch.undos}


def _absent_lines(weave: Weave, waiting: Set[Stitch]) -> set[WovenLine]:
    stitches = {stitch for line in weave.lines() for stitch in line.stitches}
    by_agents = {stitch for stitch in stitches if stitch.source and not stitch.undos}
    first_step = min((stitch.step for stitch in by_agents), default=None)
    if first_step is None or not any(not stitch.source and stitch.step > first_step for stitch in stitches):
        return set()
    overwritten = by_agents - WeaveView(weave, by_agents).without
    lines = (line for line in weave.lines() if not waiting.isdisjoint(line.stitches))
    absent = [line for line in lines if _is_reversed(line) or line.last() in overwritten]
    return set() if all(map(_is_spacing_that_a_formatter_dropped, absent)) else _with_drafts(absent, waiting)


def _is_spacing_that_a_formatter_dropped(line: WovenLine) -> bool:
    last = line.last()
    return last is not None and last.is_formatting and not last.adds and not line.text.strip()


def _is_reversed(line: WovenLine) -> bool:
    """Whether the last word on a line, or on what formatting and edits have made of it, is no agent's."""
    last = line.last()
    if last and last.handover and not last.adds:
        return last.handover.is_abandoned and any(map(_is_reversed, last.handover.new))
    return last is not None and last.source is None


def _with_drafts(lines: list[WovenLine], waiting: Set[Stitch]) -> set[WovenLine]:
    """Add the lines that agents wrote and replaced on the way. They tie a hunk's old lines to its new ones."""
    found, visited = set(lines), set[int]()  # the lines of one hunk share the lists of their neighbours in time
    for line in lines:  # it grows as the loop goes
        for neighbours in (line.replaces, *(stitch.heirs for stitch in line.stitches)):
            if id(neighbours) not in visited:
                visited.add(id(neighbours))
                drafts = [it for it in neighbours if it not in found and not it.stands() and not it.stands(waiting)]
                found.update(drafts)
                lines += drafts
    return found


def _is_old(replay: Replay, landing: HistoryEntry) -> bool:
    later_changes = sum(entry.position > landing.position for entry in replay.history)
    return later_changes >= _MOST_LATER_CHANGES or time.time() - landing.seconds > _MOST_DAYS * 86_400


class _LinesInGit:
    """How a file differs in the present commit, and in the stashes and other commits that were made since a time."""

    def __init__(self, replay: Replay, file: FileLineage, since: float) -> None:
        self._is_changed_elsewhere = False
        body = file.body()
        present = Counter(map(str.strip, body.lines if body else ()))
        self._differing: set[str] = set()
        with replay.branches:
            for path in replay.paths:
                for lines in self._versions(replay, path, since):
                    there = Counter(map(str.strip, lines))
                    self._differing.update(there - present, present - there)

    def may_restore(self, stitch: Stitch, line: WovenLine) -> bool:
        is_text = stitch.label[1:].isdigit() and not line.text.startswith(OPAQUE)
        return line.text.strip() in self._differing if is_text else self._is_changed_elsewhere

    def _versions(self, replay: Replay, path: str, since: float) -> Iterator[list[str]]:
        repository = replay.branches.repository_of(path)
        name = name_in(replay.branches.house, repository, path)
        log = "--literal-pathspecs", "-c", "log.follow=false", "log", "-z", "--no-show-signature", "--format=%H"
        elsewhere = "--ignore-missing", "--reflog", "--branches", "^HEAD", "--full-history", f"--max-age={int(since)}"
        commits = repository.names(*log, *elsewhere, "--", name)
        self._is_changed_elsewhere |= bool(commits)
        return filter(None, (lines_in_commit(repository, commit, name) for commit in ("HEAD", *commits)))
