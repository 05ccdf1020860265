"""Working out what an undo or a redo would write to each file, or why it can't. Nothing here changes a file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from house_lsp.gate.house import House
from house_lsp.gate.review import hunks
from house_lsp.gate.review.absent import absent_landings, without_overwritten
from house_lsp.gate.review.hunks import TracedFile
from house_lsp.gate.review.replay import FindChanges, Replay, replays
from house_lsp.gate.review.selection import Selection, paths_of, places_of, selected_landings, wanted_by
from house_lsp.gate.review.undoing.undo_checks import hunks_that_must_go_too, is_true_to_its_formatting, stops_parsing
from house_lsp.ledger import facts
from house_lsp.ledger.facts import ChangePart
from house_lsp.ledger.history import ChangeFilter, HistoryEntry
from house_lsp.ledger.records import Trial
from house_lsp.rules.change import Change, Version, squash
from house_lsp.rules.diff.changed_file import FileBody
from house_lsp.rules.diff.stitches import Stitch
from house_lsp.rules.text import encode
from house_lsp.tuples import NamedTuple


class FilePlan(NamedTuple):
    """What is to be done to one file, and to those that moves tie to it.

    With an `obstacle` nothing is. If the file would break, `partners` are hunks with which it wouldn't.
    """

    paths: list[str]
    parts: Sequence[ChangePart] = ()
    changes: Sequence[Change] = ()
    obstacle: Literal["overlap", "would_not_parse"] | None = None
    partners: Sequence[str] = ()

    @property
    def is_clear(self) -> bool:
        return self.obstacle is None


class UndoPlanner:
    """Plans one undo or redo. With `force` a file may stop parsing.

    With `restores_broken_files` it may too, but only by going back to the very bytes that it had.
    """

    def __init__(self, house: House, *, force: bool = False, restores_broken_files: bool = False) -> None:
        self._house, self._force, self._restores_broken_files = house, force, restores_broken_files
        self.left_alone: set[str] = set()  # the paths of changes that weren't asked for by name

    def of_changes(self, selection: Selection) -> list[FilePlan]:
        """Whole landings: those of a trial, a prompt or a session, with any whose question is still open."""
        wanted = wanted_by(self._house, selection._replace(reviewed=True))._replace(kinds=("landed", "asked"))
        named, selected = self._named_places(selection), selected_landings(self._house, selection, wanted)

        def find(path: str) -> list[HistoryEntry]:
            landings = selected(path)
            return landings if selection.trial else [entry for entry in landings if self._goes(entry, named)]

        return self._of_landings_on(paths_of(self._house, selection, wanted), find)

    def of_revert(self, observed: Trial) -> list[FilePlan]:
        """A command's change that is in question, in those files that `observed` has. It may have only some."""
        wanted, paths = ChangeFilter(trial=observed.id), set(observed.paths)
        return self._of_landings_on(
            sorted(paths), lambda path: self._house.history.landings(wanted, path) if path in paths else []
        )

    def of_hunks(self, selection: Selection) -> list[FilePlan]:
        """What the review shows."""
        found = hunks.search(self._house, selection._replace(reviewed=bool(selection.hunks)))
        if not found and selection.paths:
            return list(self._overlapped(selection))
        if not selection.hunks:
            named = self._named_places(selection)
            found = [self._without_those_left_alone(traced, named) for traced in found]
        # Hunks of one file may have been found by several replays, so one replay of them all does the work.
        parts = [part for traced in found for part in traced.replay.parts(traced.all_stitches, _is_undone)]
        shown = [entry for traced in found for entry in traced.replay.wanted.values()]
        return [self._of_parts(replay, own) for replay, own in self._replays_of(parts, shown)]

    def of_redo(self, undo: facts.Fact[facts.Undone], parts: Sequence[ChangePart]) -> list[FilePlan]:
        """Putting these parts of an undo back."""
        plans = []
        for replay, own in self._replays_of(parts):
            stitches = list(replay.stitches_of(own))
            returning = {stitch for stitch in stitches if stitch.undos == 1}  # an earlier undo holds the others off
            written = [entry.change for entry in replay.history if entry.seq == undo.seq]
            if (exact := _exactly_reversed(replay, written)) is not None:
                plans.append(FilePlan(replay.paths, own, exact))
            elif any(file.blocks_redo(replay.undo_steps[undo.seq], returning) for file in replay.lineage.files):
                plans.append(FilePlan(replay.paths, obstacle="overlap"))
            else:
                plans.append(self._switched(replay, own, stitches, -1))
        return plans

    def _named_places(self, selection: Selection) -> tuple[str, ...]:
        return tuple(f"{place}/" for place in places_of(self._house, selection) if place)

    def _goes(self, entry: HistoryEntry, named: tuple[str, ...]) -> bool:
        """A change to an ignored file may be a server's, and an unsure one anybody's. They go only when named."""
        path = entry.change.path
        if entry.reason != "ignored" and not entry.is_unsure:
            return True
        if not any(f"{place}/".startswith(named) for place in (path, self._house.history.present_path(entry))):
            self.left_alone.add(path)
            return False
        return True

    def _without_those_left_alone(self, traced: TracedFile, named: tuple[str, ...]) -> TracedFile:
        def goes(id: str) -> bool:
            sources = {stitch.source for stitch in traced.stitches[id] if stitch.source}
            return all(self._goes(traced.replay.entries[source], named) for source in sources)

        return traced.narrowed_to([hunk for hunk in traced.review.hunks if goes(hunk.id)])

    def _of_landings_on(self, paths: list[str], find: FindChanges) -> list[FilePlan]:
        plans = (self._of_landings(replay.to_now()) for replay in replays(self._house, paths, find))
        return [plan for plan in plans if plan]

    def _of_landings(self, replay: Replay) -> FilePlan | None:
        if not replay.wanted:
            return None
        parts = [ChangePart(trial=source.trial, path=source.path) for source in replay.wanted]
        landings = sorted(replay.wanted.values(), key=lambda entry: entry.position)
        chosen = {file: replay.chosen(file, unreviewed=False) for file in replay.lineage.files}
        if replay.foreign:  # these lines mustn't come to a branch that never had them
            is_partly_here = any(file.difference(stitches).hunks for file, stitches in chosen.items())
            return FilePlan(replay.paths, obstacle="overlap") if is_partly_here else None
        if (exact := _exactly_reversed(replay, [entry.change for entry in landings])) is not None:
            plan = FilePlan(replay.paths, parts, exact)
            return plan if self._restores_broken_files else self._unless_it_breaks(replay, plan)
        if any(stitches and file.is_built_on(stitches) for file, stitches in chosen.items()):
            return FilePlan(replay.paths, obstacle="overlap")
        # A change that someone has taken out by hand, or that lies on another branch, is left for when it is back.
        parts = _without_absent(replay, parts)
        plan = self._switched(replay, parts, replay.stitches_of(parts), 1)
        return plan if plan.changes or not plan.is_clear else None

    def _of_parts(self, replay: Replay, parts: list[ChangePart]) -> FilePlan:
        stitches = [stitch for stitch in replay.stitches_of(parts) if not stitch.undos]
        chosen = {file: replay.lineage.of(file, stitches) for file in replay.lineage.files}
        if any(own and file.cuts_into_later_work(own) for file, own in chosen.items()):
            return FilePlan(replay.paths, obstacle="overlap")
        parts = _without_absent(replay, replay.parts(without_overwritten(replay, set(stitches)), _is_undone))
        plan = self._switched(replay, parts, replay.stitches_of(parts), 1)
        if plan.obstacle == "would_not_parse":
            return plan._replace(partners=hunks_that_must_go_too(self._house, replay.paths[0], parts))
        return plan

    def _overlapped(self, selection: Selection) -> Iterator[FilePlan]:
        """Files in which nothing is left to show, because someone has rewritten all that waited."""
        wanted: ChangeFilter = wanted_by(self._house, selection)
        find = selected_landings(self._house, selection, wanted)
        for replay in replays(self._house, paths_of(self._house, selection, wanted), find):
            if any(file.is_built_on(replay.chosen(file, unreviewed=True)) for file in replay.to_now().lineage.files):
                yield FilePlan(replay.paths, obstacle="overlap")

    def _replays_of(
        self, parts: Sequence[ChangePart], shown: Sequence[HistoryEntry] = ()
    ) -> Iterator[tuple[Replay, list[ChangePart]]]:
        """Lines are traced from the first landing that is played, so those that a diff has `shown` are played too."""
        by_path: dict[str, list[ChangePart]] = {}
        for part in parts:
            by_path.setdefault(part["path"], []).append(part)
        entries: dict[str, list[HistoryEntry]] = {}
        for entry in (*shown, *(self._house.history.entry(part["trial"], part["path"]) for part in parts)):
            entries.setdefault(entry.change.path, []).append(entry)
        for replay in replays(self._house, by_path, lambda path: entries.get(path, ())):
            yield replay.to_now(), [part for path in replay.paths for part in by_path.get(path, ())]

    def _switched(
        self, replay: Replay, parts: Sequence[ChangePart], stitches: Iterable[Stitch], undos: int
    ) -> FilePlan:
        """What switching the stitches off, or with -1 on again, does to the disk."""
        files = replay.lineage.files
        checkable = [file for file in files if is_true_to_its_formatting(file, file.body())]
        switched = replay.lineage.switch(stitches, undos)
        bodies = [body for file in files if (body := switched[file] if file in switched else file.body())]
        need_one_place = len({body.path for body in bodies}) < len(bodies)
        if need_one_place or not all(body.is_whole for body in bodies):
            return FilePlan(replay.paths, obstacle="overlap")
        after = {body.path: self._stored(body) for body in bodies}
        changed = [path for path in replay.paths if after.get(path) != replay.now[path]]
        for path in changed:
            self._house.disk.keep(path)  # so that this can be taken back in its turn
        plan = FilePlan(replay.paths, parts, [Change(path, replay.now[path], after.get(path)) for path in changed])
        plan = self._unless_it_breaks(replay, plan)
        if plan.is_clear and not all(
            is_true_to_its_formatting(file, switched[file]) for file in checkable if file in switched
        ):
            return FilePlan(replay.paths, obstacle="overlap")
        return plan

    def _unless_it_breaks(self, replay: Replay, plan: FilePlan) -> FilePlan:
        if not self._force and any(stops_parsing(replay, change) for change in plan.changes):
            return FilePlan(plan.paths, obstacle="would_not_parse")
        return plan

    def _stored(self, body: FileBody) -> Version:
        return Version(body.digest or self._house.contents.put(encode("".join(body.lines))), body.mode)


def _exactly_reversed(replay: Replay, changes: list[Change]) -> list[Change] | None:
    """The changes reversed, if each file is as they left it and nobody came between them. That needs no lines."""
    back, reached = [change.reversed() for change in reversed(changes)], dict(replay.now)
    for change in back:
        if reached[change.path] != change.before:
            return None
        reached[change.path] = change.after
    return squash(back)


def _without_absent(replay: Replay, parts: list[ChangePart]) -> list[ChangePart]:
    absent = [part for source in absent_landings(replay) for part in replay.whole(source)]
    names = {(part["trial"], part["path"]) for part in absent}
    return [part for part in parts if (part["trial"], part["path"]) not in names]


def _is_undone(stitch: Stitch) -> bool:
    return bool(stitch.undos)
