"""One file of a trial, as a plugin is sent it and as diagnostics on its lines."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Literal, assert_never

from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.trials.diffs import shown_lines
from house_lsp.ledger.records import HeldEdit, Observed, Trial
from house_lsp.rules.change import Change
from house_lsp.rules.diff.changed_file import ChangedFile
from house_lsp.rules.diff.hunks import Hunk
from house_lsp.rules.text import clip, counted, decode, one_line
from house_lsp.server.buffers.line_map import LineMap
from house_lsp.server.buffers.unsaved import Buffers
from house_lsp.server.protocol.actions import Action, action, in_order, named
from house_lsp.server.protocol.arguments import ApproveArguments, DenyArguments, FileArguments
from house_lsp.server.protocol.messages import BinarySizes, FileEntry, FlagEntry, HunkEntry
from house_lsp.server.protocol.snapshot import DiagnosticCode, Finding, LineSpan, Rendered
from house_lsp.server.protocol.traits import ClientTraits
from house_lsp.server.render import details
from house_lsp.tuples import NamedTuple

DiffSide = Literal["before", "after"]

_SIDES: tuple[DiffSide, ...] = ("before", "after")
_MOST_HUNKS = 100
_MOST_HOVER_LINES = 80


class AlreadyApplied(NamedTuple):
    """In place of a question's topic: the change is on disk, and nobody is being asked about it."""


class FileContext(NamedTuple):
    """The question, or the applied change, that a file is shown as a part of."""

    id: str
    topic: HeldEdit | Observed | AlreadyApplied
    message: str
    actions: Sequence[Action] = ()
    pickable_hunks: int = 0  # over all of its files, or 0 if no hunk can be approved alone
    answerable_by_file: bool = False
    actions_when_open: Sequence[Action] = ()  # offered on top of `actions` in an open document

    @property
    def code(self) -> DiagnosticCode:
        match self.topic:
            case HeldEdit():
                return "held"
            case Observed():
                return "observed"
            case AlreadyApplied():
                return "allowed"
            case _:
                assert_never(self.topic)


class _ShowingDocument(NamedTuple):
    """A document that shows the file, and the side of the change that it holds. `text` is given if it may differ."""

    uri: str
    side: DiffSide
    text: str | None = None
    has_diagnostics: bool = True


class ShownFile:
    """Renders one file of a trial. It lasts as long as its trial is shown, so that the diff is made once."""

    def __init__(self, house: House, traits: ClientTraits, trial: Trial, change: Change, diff: ChangedFile) -> None:
        self._house = house
        self._traits = traits
        self.change = change
        self.diff = diff
        self.path = change.path
        self.shown_path = one_line(change.path)
        self.side_uris = {side: traits.addresses.document(side, trial.id, self.path) for side in _SIDES}
        self._hunks = {int(hunk.id): hunk.lines for hunk in diff.hunks[:_MOST_HUNKS]}
        self._cut = details.hunks_cut([hunk.lines for hunk in diff.hunks[_MOST_HUNKS:]])
        self._moves_to = next((other.path for other in trial.changes if other.moved_from == self.path), None)
        decision = next((decision for decision in trial.decisions if decision["path"] == self.path), None)
        raised = decision.get("flags", []) if decision else []
        self.flags = [FlagEntry(flag["name"], one_line(flag["words"])) for flag in raised]
        self.is_grave = bool(decision and decision["grave"])
        self._line_maps: dict[tuple[str, DiffSide], LineMap] = {}
        self._last_rendered: tuple[object, Rendered[FileEntry]] | None = None

    @cached_property
    def detail(self) -> str:
        """The whole change in a few words, with its flags."""
        added, removed = self.diff.counts
        outline = details.ChangeOutline(
            old_mode=self.diff.old.mode if self.diff.old else None,
            new_mode=self.change.after.mode if self.change.after else None,
            added=added,
            removed=removed,
            binary=self._binary,
            moved_from=self.change.moved_from,
            moves_to=self._moves_to,
        )
        return details.change_in_words(outline, self.flags)

    @property
    def is_editable(self) -> bool:
        after = self.change.after
        return bool(after and after.is_hashed and not after.is_link and not self.diff.is_opaque)

    def render(self, context: FileContext, buffers: Buffers, disk_changes: int = 0) -> Rendered[FileEntry]:
        """Render it, unless nothing is new. `disk_changes` counts how often the file may have changed on disk."""
        open_texts, is_unsaved = buffers.of(self.path), self.path in buffers.unsaved
        key = open_texts, is_unsaved, disk_changes, context
        if not self._last_rendered or self._last_rendered[0] != key:
            self._last_rendered = key, self._render(context, open_texts, is_unsaved)
        return self._last_rendered[1]

    def _render(
        self, context: FileContext, open_texts: Sequence[tuple[str, str]], is_unsaved: bool
    ) -> Rendered[FileEntry]:
        file_uri = open_texts[0][0] if open_texts else self._traits.addresses.file(self.path)
        documents, warning = self._documents(context, open_texts or [(file_uri, None)], is_unsaved)
        editable = isinstance(context.topic, HeldEdit) and bool(context.actions) and self.is_editable
        file_actions = self._file_actions(context)
        this_file = FileArguments(id=context.id, path=self.shown_path)
        common_actions = [*context.actions, *file_actions, action("showDiff", this_file)]
        if open_texts or self._traits.plugin:
            common_actions += context.actions_when_open
        if open_texts and editable and not self._traits.plugin:
            common_actions.append(action("amend", this_file))

        hunk_actions = {number: self._hunk_actions(context, number) for number in self._hunks}
        spans = [self._spans_in(document) for document in documents]
        findings = [
            Finding(
                uri=document.uri,
                span=span,
                code=context.code,
                message=self._message(context, number, warning),
                id=context.id,
                actions=in_order([*common_actions, *hunk_actions[number]]),
                diff=self._hovers[number],
                quiet=not document.has_diagnostics,
            )
            for document, by_number in zip(documents, spans, strict=True)
            for number, span in by_number.items()
        ]
        home = documents[0]
        added, removed = self.diff.counts
        entry = FileEntry(
            path=self.shown_path,
            status=self.change.status,
            note=one_line(self.diff.note),
            detail=self.detail,
            added=added,
            removed=removed,
            grave=self.is_grave,
            flags=self.flags,
            binary=self._binary,
            file_uri=file_uri,
            uri=home.uri,
            holds="removed" if home.side == "before" else "added",
            warning=warning,
            before_uri=self.side_uris["before"],
            after_uri=self.side_uris["after"],
            editable=editable,
            hunks=[self._hunk(number, home.side, span, hunk_actions[number]) for number, span in spans[0].items()],
            cut=self._cut,
            actions=file_actions,
        )
        return Rendered(entry, findings)

    def _documents(
        self, context: FileContext, texts: Sequence[tuple[str, str | None]], is_unsaved: bool
    ) -> tuple[list[_ShowingDocument], str]:
        """The documents that show the file, the main one first, and a warning if a command's change is missing."""
        on_disk: DiffSide = "before" if isinstance(context.topic, HeldEdit) else "after"
        rewritten = None if isinstance(context.topic, AlreadyApplied) else self._disk_text_unless(on_disk)
        documents = [_ShowingDocument(uri, on_disk, rewritten if text is None else text) for uri, text in texts]
        warning = ""
        if isinstance(context.topic, Observed):
            is_lost = self._lacks_the_change("", rewritten)
            for index, (uri, text) in enumerate(texts):
                lacks_it = is_lost if text is None else self._lacks_the_change(uri, text)
                if lacks_it:
                    documents[index] = documents[index]._replace(side="before")
            if is_lost:
                warning = f"{self.shown_path} was written over since, and no longer has this change."
            elif is_unsaved and any(document.side == "before" for document in documents):
                warning = (
                    f"Your unsaved text of {self.shown_path} doesn't have this change, and saving would overwrite it."
                )
        if self._traits.plugin:
            documents = self._documents_in_plugin(documents, on_disk, has_warning=bool(warning))
        return documents, warning

    def _documents_in_plugin(
        self, files: list[_ShowingDocument], on_disk: DiffSide, has_warning: bool
    ) -> list[_ShowingDocument]:
        """A plugin also has both sides as `house:` documents. One of them stands in for a file that lacks the lines."""
        if on_disk == "before" and self.change.before is None:
            documents = [_ShowingDocument(self.side_uris["after"], "after")]
        elif on_disk == "after" and self.change.after is None:
            documents = [_ShowingDocument(self.side_uris["before"], "before")]
        elif has_warning:
            documents = [_ShowingDocument(self.side_uris["after"], "after", has_diagnostics=False), *files]
        else:  # a buffer that lags behind the disk is about to be reloaded
            documents = [file._replace(side=on_disk) for file in files]
        for side, uri in self.side_uris.items():
            if all(document.uri != uri for document in documents):
                documents.append(_ShowingDocument(uri, side, has_diagnostics=False))
        return documents

    def _lacks_the_change(self, uri: str, text: str | None) -> bool:
        """Whether a text is nearer to the file before the change than to the file after it."""
        if text is None or self.diff.before == self.diff.after:
            return False
        return self._line_map(uri, "before").follow(text).distance < self._line_map(uri, "after").follow(text).distance

    def _disk_text_unless(self, expected: DiffSide) -> str | None:
        """The text on disk, or None if that is still the expected side."""
        with suppress(HouseError, OSError):
            data = self._house.disk.text_bytes(self.path)
            if data is not None and decode(data) != self._text_of(expected):
                return data.decode("utf-8-sig", "replace")
        return None

    def _text_of(self, side: DiffSide) -> str:
        return self.diff.before if side == "before" else self.diff.after

    def _line_map(self, uri: str, side: DiffSide) -> LineMap:
        if (uri, side) not in self._line_maps:
            self._line_maps[uri, side] = LineMap(self._text_of(side), self._traits.encoding)
        return self._line_maps[uri, side]

    def _spans_in(self, document: _ShowingDocument) -> dict[int, LineSpan]:
        """Where each hunk is, by its number."""
        line_map = self._line_map(document.uri, document.side).follow(document.text)
        return {number: line_map.span(*_start_and_size(hunk, document.side)) for number, hunk in self._hunks.items()}

    @cached_property
    def _binary(self) -> BinarySizes | None:
        if not self.diff.is_opaque:
            return None
        before = details.size_of(self._house, self.path, self.change.before)
        after = details.size_of(self._house, self.path, self.change.after)
        return details.binary_sizes(self.path, before, after)

    def _file_actions(self, context: FileContext) -> list[Action]:
        """Keep and Revert for this file alone. Both ends of a move go together."""
        if not context.answerable_by_file:
            return []
        ends = filter(None, (self.path, self.change.moved_from, self._moves_to))
        paths = list(map(self._traits.addresses.argument, ends))
        # To a plugin it is the review's "keepFile", though here it answers a question.
        keep = action("keep", ApproveArguments(id=context.id, paths=paths), "Keep this file")
        actions = [replace(keep, name="keepFile")]
        if named(context.actions, "revert"):
            actions.append(action("revertFile", DenyArguments(id=context.id, paths=paths)))
        return actions

    def _hunk_actions(self, context: FileContext, number: int) -> list[Action]:
        if context.pickable_hunks < 2 or self.change.moved_from or self._moves_to:
            return []
        return [action("approveHunk", ApproveArguments(id=context.id, hunks=[number]))]

    def _message(self, context: FileContext, number: int, warning: str) -> str:
        """A hunk's diagnostic. It has the file's detail only if that says more than the lines beside it do."""
        asides = []
        if context.pickable_hunks > 1:
            asides.append(f"hunk {number} of {context.pickable_hunks}")
        if self.diff.note or self.change.after is None:
            asides.append(f"{self.shown_path}: {self.detail}")
        message = f"{context.message} ({'; '.join(asides)})" if asides else context.message
        return " ".join(filter(None, (message, self._cut, warning)))

    @cached_property
    def _shown_lines(self) -> dict[int, details.ShownLines]:
        return {number: details.hunk_lines(hunk) for number, hunk in self._hunks.items()}

    def _hunk(self, number: int, side: DiffSide, span: LineSpan, actions: list[Action]) -> HunkEntry:
        hunk, lines = self._hunks[number], self._shown_lines[number]
        return HunkEntry(
            number=number,
            range=span.as_range(),
            above=_start_and_size(hunk, side) == (0, 0),
            old_start=hunk.old_start,
            new_start=hunk.new_start,
            removed=lines.removed,
            added=lines.added,
            note=lines.note,
            cut=lines.cut,
            actions=actions,
        )

    @cached_property
    def _hovers(self) -> dict[int, str]:
        """Each hunk as a diff with its context, by its number."""
        parts: list[list[tuple[str, str]]] = []
        for sign, text in shown_lines(self.diff):
            if sign == "@":
                if len(parts) == _MOST_HUNKS:
                    break
                parts.append([])
            parts[-1].append((sign, text))
        hunks = zip(self._hunks.items(), parts or [[]], strict=False)
        return {number: _hover(part, details.changes_only_whitespace(hunk)) for (number, hunk), part in hunks}


def _start_and_size(hunk: Hunk, side: DiffSide) -> tuple[int, int]:
    if side == "before":
        return hunk.old_start, len(hunk.removed)
    return hunk.new_start, len(hunk.added)


def _hover(lines: list[tuple[str, str]], only_whitespace: bool) -> str:
    shown = []
    for sign, text in islice(lines, _MOST_HOVER_LINES):
        is_spelled = only_whitespace and sign in "+-"
        shown.append(clip(sign + (details.spell_whitespace(text) if is_spelled else text), 400))
    if more := len(lines) - len(shown):
        shown.append(f"… and {counted(more, 'more line')}. Show diff has them.")
    return "\n".join(shown)
