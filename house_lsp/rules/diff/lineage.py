"""One file through its landings, undos and moves: what it would be without some of them."""

import stat
from collections.abc import Callable, Iterable, Set
from typing import NamedTuple

from house_lsp.rules.change import Change, Version
from house_lsp.rules.diff.changed_file import FileBody
from house_lsp.rules.diff.hunks import Hunk, differences, split_lines
from house_lsp.rules.diff.weave import ChangeId, Stitch, TracedHunk, Weave

# What has no lines, such as a picture or a link, is one line: this and its digest. No bytes decode to this.
_OPAQUE = "\ud800"

ReadText = Callable[[Version], str | None]


class NetChange(NamedTuple):
    before: FileBody | None
    after: FileBody | None
    runs: list[TracedHunk]


class FileLineage:
    """Its name, its being there, its mode and a last line with no end are traced as its lines are."""

    def __init__(self, path: str) -> None:
        self.version: Version | None = None
        self._lines, self._name = Weave([]), Weave([path], "name")
        self._exists, self._mode, self._bare = Weave([], "file"), Weave([], "mode"), Weave([], "bare")
        self.weaves = self._lines, self._name, self._exists, self._mode, self._bare

    @property
    def path(self) -> str:
        return self._name.texts()[-1]

    def change(
        self, path: str, version: Version | None, read: ReadText, source: ChangeId | None, turn: int
    ) -> list[Stitch]:
        stitches = self._name.change([path], source, turn) + self._exists.change([""] if version else [], source, turn)
        if version:
            # A new file's mode is no change of mode.
            stitches += self._mode.change([str(version.mode)], source if self._mode.texts() else None, turn)
        if not (version and self.version and (version.digest, version.is_link) == _bytes_of(self.version)):
            lines, bare = _as_lines(version, read)
            stitches += self._lines.change(lines, source, turn) + self._bare.change(bare, source, turn)
        self.version = version
        return stitches

    def body(self, without: Set[Stitch] = frozenset()) -> FileBody | None:
        lines = self._lines.texts(without)
        if not lines and not self._exists.texts(without):
            return None
        digests = [line.removeprefix(_OPAQUE) for line in lines if line.startswith(_OPAQUE)]
        lines = [line for line in lines if not line.startswith(_OPAQUE)] if digests else lines
        if lines and lines[-1] in self._bare.texts(without):
            lines[-1] = lines[-1].rstrip("\r\n")
        return FileBody(self._name.texts(without)[-1], int(self._mode.texts(without)[-1]), lines, "".join(digests[-1:]))

    def effective(self, chosen: Set[Stitch]) -> set[Stitch]:
        """The chosen stitches, less those in places that someone else has since made their own."""
        if not self._exists.texts() and not self._exists.runs(chosen):
            return set()
        return set(chosen).difference(*(weave.overwritten(chosen) for weave in self.weaves))

    def difference(self, chosen: Set[Stitch]) -> NetChange:
        """The net effect of the chosen stitches on the file as it is."""
        chosen = self.effective(chosen)
        before, after = self.body(chosen), self.body()
        if before == after:
            return NetChange(before, after, [])
        runs = self._lines.runs(chosen)
        if not (before and after) or before.path != after.path or before.digest or after.digest:
            stitches = [stitch for weave in self.weaves for run in weave.runs(chosen) for stitch in run.stitches]
            return NetChange(before, after, [TracedHunk(_as_one(before, after), stitches)])
        runs = _with_end(runs, [stitch for run in self._bare.runs(chosen) for stitch in run.stitches], before, after)
        modes = [TracedHunk(Hunk(0, [], 0, []), run.stitches) for run in self._mode.runs(chosen)]
        return NetChange(before, after, [*modes, *(_as_in(run, before, after) for run in runs)])

    def is_built_on(self, chosen: Set[Stitch]) -> bool:
        """Whether taking all of the chosen stitches out would cut into a later change."""
        if any(weave.is_built_on(chosen) for weave in (self._lines, self._name, self._mode)):
            return True
        before = self.body(chosen)
        if not self._exists.texts():  # someone else may have deleted it
            return bool(before) and not self._exists.runs(chosen)
        # Or written in a file that would go, or in the place of one that went.
        return bool(before) and (bool(self._exists.runs(chosen)) or self._is_remade(chosen))

    def blocks_redo(self, turn: int, undone: Set[Stitch]) -> bool:
        """Whether the file has changed, since an undo at that turn, where the undo had changed it."""
        if not any(weave.holds(undone) for weave in self.weaves):
            return False
        if any(weave.is_changed_since(turn, undone) for weave in self.weaves if weave is not self._bare):
            return True
        # Or it has gone, or has new lines although it would go.
        goes = any(stitch.mark == "-file" for stitch in undone)
        return self._exists.is_changed_since(turn) or (goes and self._lines.is_changed_since(turn))

    def _is_remade(self, chosen: Set[Stitch]) -> bool:
        deletions = {stitch for stitch in chosen if stitch.mark == "-file"}
        last = max((stitch.turn for stitch in chosen), default=0)
        return self._exists.is_changed_since(last, deletions) and self.body(chosen) != self.body()


class Lineage:
    """The files that some paths have held. Tell it what happened, in order."""

    def __init__(self, read: ReadText) -> None:
        self._read, self.turn = read, 0
        self.files: list[FileLineage] = []
        self.stitches: dict[ChangeId, list[Stitch]] = {}
        self._owners: dict[ChangeId, FileLineage] = {}

    def see(self, path: str, version: Version | None) -> FileLineage:
        """The path holds this. If that is news, it is no agent's doing."""
        here = [file for file in self.files if file.path == path]
        file = max(reversed(here), key=lambda file: bool(file.version), default=None)
        if file is None:
            self.files.append(file := FileLineage(path))
        if file.version != version:
            self.turn += 1
            file.change(path, version, self._read, None, self.turn)
        return file

    def land(self, change: Change, source: ChangeId | None, origin: Change | None = None) -> None:
        """`origin` is the other end of a move."""
        file = self.see(change.path, change.before)
        if origin:
            file = self.see(origin.path, origin.before)
        self.turn += 1
        stitches = file.change(change.path, change.after, self._read, source, self.turn)
        if source:
            self.stitches[source] = [stitch for stitch in stitches if stitch.source]
            self._owners[source] = file

    def switch(self, stitches: Iterable[Stitch], undos: int) -> None:
        """Count one more undo of the stitches, or with -1, a redo."""
        self.turn += 1
        files = set()
        for stitch in stitches:
            assert stitch.source
            stitch.undos += undos
            files.add(self._owners[stitch.source])
        for file in files:
            for weave in file.weaves:
                weave.rearrange()
            # Its digest isn't known here, so the next look compares its lines.
            file.version = Version("", stat.S_IFREG) if file.body() else None

    def of(self, file: FileLineage, stitches: Iterable[Stitch]) -> set[Stitch]:
        return {stitch for stitch in stitches if stitch.source and self._owners[stitch.source] is file}


def _bytes_of(version: Version) -> tuple[str, bool]:
    return version.digest, version.is_link


def _as_lines(version: Version | None, read: ReadText) -> tuple[list[str], list[str]]:
    """The lines, each with an end, and the last again if it had none. So a line stays itself as others follow it."""
    if version is None:
        return [], []
    if version.is_link or (text := read(version)) is None:
        return [_OPAQUE + version.digest], []
    lines = split_lines(text)
    if not lines or lines[-1].endswith(("\n", "\r")):
        return lines, []
    lines[-1] += lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"
    return lines, lines[-1:]


def _as_one(before: FileBody | None, after: FileBody | None) -> Hunk:
    found = differences(before.lines if before else [], after.lines if after else []) or [Hunk(0, [], 0, [])]
    removed, added = [line for one in found for line in one.removed], [line for one in found for line in one.added]
    return Hunk(found[0].old_start, removed, found[0].new_start, added)


def _with_end(runs: list[TracedHunk], stitches: list[Stitch], before: FileBody, after: FileBody) -> list[TracedHunk]:
    """Whether the last line has an end belongs to the hunk there, or is a hunk of its own."""
    if runs and runs[-1].lines.new_start + len(runs[-1].lines.added) == len(after.lines):
        return [*runs[:-1], TracedHunk(runs[-1].lines, runs[-1].stitches + stitches)]
    if before.lines[-1:] == after.lines[-1:]:
        return runs
    return [*runs, TracedHunk(Hunk(len(before.lines) - 1, [""], len(after.lines) - 1, [""]), stitches)]


def _as_in(run: TracedHunk, before: FileBody, after: FileBody) -> TracedHunk:
    """The hunk with its lines as the two bodies have them."""
    old, removed, new, added = run.lines
    hunk = Hunk(old, before.lines[old : old + len(removed)], new, after.lines[new : new + len(added)])
    return run._replace(lines=hunk)
