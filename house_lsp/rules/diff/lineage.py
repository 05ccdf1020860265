"""Files through their landings, undos and moves: what each would be without some of them."""

import stat
from collections.abc import Callable, Iterable, Set

from house_lsp.rules.change import Change, Version
from house_lsp.rules.diff.byte_order_mark import BYTE_ORDER_MARK
from house_lsp.rules.diff.changed_file import FileBody
from house_lsp.rules.diff.following import (
    OPAQUE,
    Aligner,
    compare_lines,
    follow_agents_change,
    follow_persons_change,
)
from house_lsp.rules.diff.hunks import Hunk, differences, split_lines
from house_lsp.rules.diff.restyling import LineFate, restyled
from house_lsp.rules.diff.stitches import ChangeId, Stitch
from house_lsp.rules.diff.weave import Weave
from house_lsp.rules.diff.weave_view import TracedHunk, WeaveView
from house_lsp.tuples import NamedTuple

ReadText = Callable[[Version], str | None]


class NetChange(NamedTuple):
    """What some changes amount to in a file as it is now. `as_written` is the file less the person's edits of them."""

    before: FileBody | None
    after: FileBody | None
    hunks: list[TracedHunk]
    as_written: FileBody | None = None


class _Aspects(NamedTuple):
    """A file without some changes, one view for each thing about it that can change."""

    lines: WeaveView
    name: WeaveView
    exists: WeaveView
    mode: WeaveView
    bare_end: WeaveView


class FileWeaves(NamedTuple):
    """One weave for each thing about a file that can change."""

    lines: Weave
    name: Weave
    exists: Weave
    mode: Weave
    bare_end: Weave


class FileLineage:
    """One file, wherever it goes. Its name, its being there, its mode and a bare last line are traced as lines."""

    def __init__(self, path: str) -> None:
        self.version: Version | None = None
        self._lines, self._name = Weave([]), Weave([path], "name")
        self._exists, self._mode, self._bare_end = Weave([], "file"), Weave([], "mode"), Weave([], "bare")
        self.weaves = FileWeaves(self._lines, self._name, self._exists, self._mode, self._bare_end)

    @property
    def path(self) -> str:
        return self._name.texts[-1]

    def change(
        self, path: str, version: Version | None, read: ReadText, source: ChangeId | None, step: int, align: Aligner
    ) -> list[Stitch]:
        """Take the file's next state, and return the stitches that this took."""

        def weave_in(
            weave: Weave, texts: list[str], by: ChangeId | None, align: Aligner = compare_lines
        ) -> list[Stitch]:
            return weave.change(texts, align(path, weave.texts, texts), by, step) if texts != weave.texts else []

        stitches = weave_in(self._name, [path], source) + weave_in(self._exists, [""] if version else [], source)
        if version:  # a new file's mode is no change of mode
            stitches += weave_in(self._mode, [str(version.mode)], source if self._mode.texts else None)
        if not (version and self.version and _bytes_of(version) == _bytes_of(self.version)):
            lines, bare_end = _as_lines(version, read)
            is_text = all(side and not side[0].startswith(OPAQUE) for side in (self._lines.texts, lines))
            is_persons_edit = not source and all(side and not side.is_link for side in (self.version, version))
            is_followed = is_text or (is_persons_edit and self._lines.texts and lines)
            stitches += weave_in(self._lines, lines, source, align if is_followed else compare_lines)
            self._lines.mark.note(self._lines.standing, stitches)
            stitches += weave_in(self._bare_end, bare_end, source)
        self.version = version
        return stitches

    def body(self, without: Set[Stitch] = frozenset()) -> FileBody | None:
        """The file without some stitches, or None if it wouldn't be there."""
        return _body(self._aspects(without))

    def difference(self, chosen: Set[Stitch]) -> NetChange:
        """The net effect of the chosen stitches on the file as it is."""
        aspects = self._aspects(chosen)
        if not self._exists.texts and not aspects.exists.hunks():  # someone else has deleted it
            return NetChange(None, None, [])
        before, after = _body(aspects), self.body()
        if before == after:
            return NetChange(before, after, [])
        written_lines = aspects.lines.texts_as_written
        as_written = _holding(after, written_lines) if after and written_lines is not None else None
        if not (before and after) or before.path != after.path or before.digest or after.digest:
            hunks = [hunk for view in aspects for hunk in view.hunks()]
            is_edited = any(hunk.as_written is not None for hunk in hunks)
            added_as_written = _as_one_hunk(before, as_written or after).added if is_edited else None
            whole = TracedHunk(_as_one_hunk(before, after), _stitches_of(hunks), added_as_written)
            return NetChange(before, after, [whole], as_written)
        hunks = _with_last_line_end(aspects.lines.hunks(), _stitches_of(aspects.bare_end.hunks()), before, after)
        modes = [TracedHunk(Hunk(0, [], 0, []), hunk.stitches) for hunk in aspects.mode.hunks()]
        return NetChange(before, after, [*modes, *(_as_in(hunk, before, after) for hunk in hunks)], as_written)

    def cuts_into_later_work(self, chosen: Set[Stitch]) -> bool:
        """Whether taking out what is left of the chosen stitches would lose or strand part of a later change."""
        return WeaveView(self._lines, chosen, self.path).cuts_into_later_work()

    def is_built_on(self, chosen: Set[Stitch]) -> bool:
        """Whether a later change keeps the chosen stitches from being taken out whole."""
        aspects = self._aspects(chosen)
        if aspects.lines.cuts_into_later_work() or any(
            view.is_built_on() for view in (aspects.lines, aspects.name, aspects.mode)
        ):
            return True
        would_exist, changes_existence = bool(_body(aspects)), bool(aspects.exists.hunks())
        if not self._exists.texts:  # someone else may have deleted it
            return would_exist and not changes_existence
        # Or written in a file that would go, or in the place of one that went.
        return would_exist and (changes_existence or self._is_remade(chosen))

    def blocks_redo(self, step: int, undone: Set[Stitch]) -> bool:
        """Whether the file has changed, since an undo at that step, where the undo had changed it."""
        if not any(weave.holds(undone) for weave in self.weaves):
            return False
        if any(weave.is_changed_since(step, undone) for weave in self.weaves if weave is not self._bare_end):
            return True
        # Or it has gone, or has new lines although it would go.
        would_go = any(stitch.label == "-file" for stitch in undone)
        return self._exists.is_changed_since(step) or (would_go and self._lines.is_changed_since(step))

    def unformatted_lines(self) -> list[str] | None:
        """The file as if nobody had formatted it, as far as that can be told. None if nobody has."""
        if all(handover.kind == "edit" for handover in self._lines.handovers):
            return None
        return WeaveView(self._lines, frozenset()).unformatted_texts()

    def rearrange(self, step: int, switched: Set[Stitch]) -> FileBody | None:
        """Bring the file up to date after an undo or a redo, and return what should be written for it."""
        stood = set(self._lines.standing)
        for weave in self.weaves:
            weave.rearrange(step)
        fates = [LineFate(line, line in stood, line.stands()) for line in self._lines.lines()]
        texts = restyled(self.path, fates, switched, has_formatting=bool(self._lines.handovers))
        body = _body(self._aspects(frozenset()), self._lines.mark.put_on(texts))
        # Its digest isn't known here, so whatever is seen next is compared by its lines.
        self.version = Version("", stat.S_IFREG) if body else None
        return body

    def _aspects(self, without: Set[Stitch]) -> _Aspects:
        return _Aspects(*(WeaveView(weave, without, self.path) for weave in self.weaves))

    def _is_remade(self, chosen: Set[Stitch]) -> bool:
        deletions = {stitch for stitch in chosen if stitch.label == "-file"}
        last = max((stitch.step for stitch in chosen), default=0)
        return self._exists.is_changed_since(last, deletions) and self.body(chosen) != self.body()


class Lineage:
    """The files that some paths have held. Tell it what happened to them, in order: each thing is one `step`."""

    def __init__(self, read: ReadText) -> None:
        self._read, self.step = read, 0
        self.files: list[FileLineage] = []
        self.stitches: dict[ChangeId, list[Stitch]] = {}
        self._owners: dict[ChangeId, FileLineage] = {}

    def see(self, path: str, version: Version | None, align: Aligner = follow_persons_change) -> FileLineage:
        """The path holds this. If that is news, it is no agent's doing."""
        here = [file for file in self.files if file.path == path]
        file = max(reversed(here), key=lambda file: bool(file.version), default=None)
        if file is None:
            self.files.append(file := FileLineage(path))
        if file.version != version:
            self.step += 1
            file.change(path, version, self._read, None, self.step, align)
        return file

    def land(
        self, change: Change, source: ChangeId | None, origin: Change | None = None, align: Aligner | None = None
    ) -> None:
        """A recorded change, which is an agent's if it has a `source`. `origin` is the other end of a move."""
        file = self.see(change.path, change.before)
        if origin:
            file = self.see(origin.path, origin.before)
        self.step += 1
        align = align or (follow_agents_change if source else follow_persons_change)
        stitches = file.change(change.path, change.after, self._read, source, self.step, align)
        if source:
            self.stitches[source] = [stitch for stitch in stitches if stitch.source]
            self._owners[source] = file

    def switch(self, stitches: Iterable[Stitch], undos: int) -> dict[FileLineage, FileBody | None]:
        """Count one more undo of the stitches, or with -1 a redo. Returns what that makes of their files."""
        self.step += 1
        switched = set(stitches)
        for stitch in switched:
            stitch.undos += undos
        files = (file for file in self.files if self.of(file, switched))
        return {file: file.rearrange(self.step, switched if undos > 0 else set()) for file in files}

    def of(self, file: FileLineage, stitches: Iterable[Stitch]) -> set[Stitch]:
        """Those of the stitches that are in one file."""
        return {stitch for stitch in stitches if stitch.source and self._owners[stitch.source] is file}


def _bytes_of(version: Version) -> tuple[str, bool]:
    return version.digest, version.is_link


def _as_lines(version: Version | None, read: ReadText) -> tuple[list[str], list[str]]:
    if version is None:
        return [], []
    if version.is_link or (text := read(version)) is None:
        return [OPAQUE + version.digest], []
    return with_line_ends(split_lines(text))


def with_line_ends(lines: list[str]) -> tuple[list[str], list[str]]:
    """The lines, each with an end, and the last again if it had none. So a line stays itself as others follow it."""
    if not lines or lines[-1].endswith(("\n", "\r")):
        return lines, []
    bare = lines[-1]
    return [*lines[:-1], bare + (lines[0][len(lines[0].rstrip("\r\n")) :] or "\n")], [bare]


def _body(aspects: _Aspects, texts: list[str] | None = None) -> FileBody | None:
    texts = aspects.lines.texts if texts is None else texts
    if not texts and not aspects.exists.texts:
        return None
    body = _holding(FileBody(aspects.name.texts[-1], int(aspects.mode.texts[-1]), []), texts)
    bare_ends = [text.removeprefix(BYTE_ORDER_MARK) for text in aspects.bare_end.texts]
    if body.lines and body.lines[-1].rstrip("\r\n").removeprefix(BYTE_ORDER_MARK) in bare_ends:
        body.lines[-1] = body.lines[-1].rstrip("\r\n")
    return body


def _holding(body: FileBody, texts: list[str]) -> FileBody:
    """The file with these woven texts as its lines, or as its digest."""
    digests = [text.partition(OPAQUE)[2] for text in texts if OPAQUE in text]
    return body._replace(lines=[text for text in texts if OPAQUE not in text], digest="".join(digests[-1:]))


def _stitches_of(hunks: list[TracedHunk]) -> list[Stitch]:
    return [stitch for hunk in hunks for stitch in hunk.stitches]


def _as_one_hunk(before: FileBody | None, after: FileBody | None) -> Hunk:
    hunks = differences(before.lines if before else [], after.lines if after else []) or [Hunk(0, [], 0, [])]
    removed, added = [line for hunk in hunks for line in hunk.removed], [line for hunk in hunks for line in hunk.added]
    return Hunk(hunks[0].old_start, removed, hunks[0].new_start, added)


def _with_last_line_end(
    hunks: list[TracedHunk], stitches: list[Stitch], before: FileBody, after: FileBody
) -> list[TracedHunk]:
    """Whether the last line has an end belongs to the hunk there, or is a hunk of its own."""
    if hunks and hunks[-1].lines.new_end == len(after.lines):
        return [*hunks[:-1], hunks[-1]._replace(stitches=hunks[-1].stitches + stitches)]
    if before.lines[-1:] == after.lines[-1:] or not stitches:
        return hunks
    return [*hunks, TracedHunk(Hunk(len(before.lines) - 1, [""], len(after.lines) - 1, [""]), stitches)]


def _as_in(hunk: TracedHunk, before: FileBody, after: FileBody) -> TracedHunk:
    """The hunk with its lines as the two bodies have them."""
    lines = hunk.lines
    removed, added = before.lines[lines.old_start : lines.old_end], after.lines[lines.new_start : lines.new_end]
    return hunk._replace(lines=lines._replace(removed=removed, added=added))
