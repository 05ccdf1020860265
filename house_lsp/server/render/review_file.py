"""One unreviewed file, as a plugin is sent it."""

from collections.abc import Callable, Sequence
from functools import cached_property

from house_lsp.gate.house import House
from house_lsp.gate.review.cache import PromptId, WaitingFile
from house_lsp.rules.diff.changed_file import ChangedFile, ChangedHunk
from house_lsp.rules.diff.hunks import Hunk, differences
from house_lsp.rules.text import one_line
from house_lsp.server.buffers.line_map import LineMap
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.arguments import CommentArguments, SelectionArguments, UndoArguments
from house_lsp.server.protocol.messages import (
    EditedLines,
    FileHunksMessage,
    FlagEntry,
    HunkPlace,
    ReviewFileEntry,
    ReviewHunkEntry,
    ReviewHunkKind,
)
from house_lsp.server.protocol.snapshot import PlacedHunks
from house_lsp.server.protocol.traits import ClientTraits
from house_lsp.server.render import details
from house_lsp.server.render.answering import answering

_MOST_HUNKS = 2000
_ALL_PROMPTS = "all"  # in a document's URI, in place of a prompt's key
FORMATTING = "formatting"  # in place of a prompt's key, for all the hunks that only format


def prompt_key(prompt: PromptId) -> str:
    return f"{prompt.session}-{prompt.number}"


class UnreviewedFile:
    """Renders one file of the review, until the file or its history changes.

    `label_of` says whose a prompt is and what it asked.
    """

    def __init__(
        self, house: House, traits: ClientTraits, waiting: WaitingFile, label_of: Callable[[PromptId], str]
    ) -> None:
        self._house = house
        self._traits = traits
        self._label_of = label_of
        self._root = traits.addresses.file()
        self.waiting = waiting
        self.whole = waiting.whole
        self.path = waiting.whole.path
        self.file_uri = self.uri = traits.addresses.file(self.path)
        # A plugin is shown a deleted or a binary file in a document of the server's, where any editor can put a cursor.
        is_binary = bool(self.whole.new and self.whole.new.digest and self.whole.is_opaque)
        self.is_in_buffer = bool(self.whole.new) and not (traits.plugin and is_binary)
        if traits.plugin and not self.is_in_buffer:
            self.uri = traits.addresses.document("now" if is_binary else "gone", _ALL_PROMPTS, self.path)
        self._line_maps: dict[str, LineMap] = {}
        self._placed: dict[str, tuple[str | None, PlacedHunks]] = {}  # by URI, with the text they were placed in

    @cached_property
    def entry(self) -> ReviewFileEntry:
        """All of its unreviewed changes."""
        return self._entry(self.whole, None)

    @cached_property
    def entries_by_prompt(self) -> dict[PromptId, ReviewFileEntry]:
        """What each prompt did to it."""
        parts = self.waiting.parts.items()
        return {prompt: self.entry if part is self.whole else self._entry(part, prompt) for prompt, part in parts}

    @cached_property
    def formatting_entry(self) -> ReviewFileEntry | None:
        """Its hunks that only format it, if it has any."""
        return self._entry(self.waiting.formatting, None, formatting=True) if self.waiting.formatting else None

    def part(self, key: str) -> ChangedFile | None:
        """The changes that a base document's URI stands for: one prompt's, or all."""
        if key == _ALL_PROMPTS:
            return self.whole
        return next((part for prompt, part in self.waiting.parts.items() if prompt_key(prompt) == key), None)

    def line_map(self, uri: str, buffer: str | None) -> LineMap:
        if uri not in self._line_maps:
            self._line_maps[uri] = LineMap(self.whole.after, self._traits.encoding)
        return self._line_maps[uri].follow(buffer)

    def placed_in(self, uri: str, buffer: str | None = None) -> PlacedHunks:
        """Its hunks, where they lie in a buffer's text, or with none, on disk. A question draws its own."""
        if uri not in self._placed or self._placed[uri][0] is not buffer:
            place = HunkPlace if buffer is None else self.line_map(uri, buffer).place
            hunks = self.waiting.unasked[:_MOST_HUNKS]
            places = tuple(place(hunk.lines.new_start, len(hunk.lines.added)) for hunk in hunks)
            self._placed[uri] = buffer, PlacedHunks(uri, self._unplaced_hunks, places)
        return self._placed[uri][1]

    @cached_property
    def _unplaced_hunks(self) -> FileHunksMessage:
        return FileHunksMessage(
            uri=self.uri,
            root=self._root,
            path=self.entry.path,
            status=self.entry.status,
            detail=self.entry.detail,
            flags=self.entry.flags,
            binary=self.entry.binary,
            base_uri=self.entry.base_uri,
            hunks=[self._hunk(hunk) for hunk in self.waiting.unasked[:_MOST_HUNKS]],
            cut=details.hunks_cut([hunk.lines for hunk in self.waiting.unasked[_MOST_HUNKS:]]),
            actions=self.entry.actions,
        )

    def _hunk(self, hunk: ChangedHunk) -> ReviewHunkEntry:
        lines, kind = details.hunk_lines(hunk.agents_lines), _kind_of(hunk.lines)
        prompt = PromptId(hunk.session, hunk.prompt)
        label = " · ".join([*_notes_on([hunk]), self._label_of(prompt)])
        label = label[:1].upper() + label[1:] if _notes_on([hunk]) else label
        if aside := self.entry.detail if kind == "file" else lines.note.lower():
            label += f" ({aside})"
        edited = _edited_lines(hunk)
        this_hunk = SelectionArguments(hunks=[hunk.id], root=self._root)
        comment = CommentArguments(path=self._traits.addresses.argument(self.path), hunk=hunk.id, root=self._root)
        return ReviewHunkEntry(
            id=hunk.id,
            kind=kind,
            removed=lines.removed,
            added=lines.added,
            note=lines.note,
            cut=lines.cut,
            label=label,
            prompt=FORMATTING if hunk.formatting else prompt_key(prompt),
            remark=_remark_on(hunk, edited),
            edited=edited,
            unsure=hunk.unsure,
            formatting=hunk.formatting,
            actions=[action("keepHunk", this_hunk), action("undoHunk", this_hunk), action("comment", comment)],
        )

    def _entry(self, part: ChangedFile, prompt: PromptId | None, *, formatting: bool = False) -> ReviewFileEntry:
        addresses = self._traits.addresses
        outline = details.outline_of(self._house, part)
        flags = [FlagEntry(flag.name, one_line(flag.words)) for flag in part.flags]
        paths = [addresses.argument(self.path)]
        session, number = prompt or (None, None)
        selection = SelectionArguments(
            paths=paths, session=session, prompt=number, formatting=formatting, root=self._root
        )
        undo = UndoArguments(
            paths=paths, session=session, prompt=number, formatting=formatting, root=self._root, unreviewed=bool(prompt)
        )
        answers = [action("keepFile", selection), action("undoFile", undo)]
        marks = [*_notes_on(part.hunks), *(f"question {id}" for id in part.questions)]
        return ReviewFileEntry(
            path=one_line(self.path),
            status=part.status,
            note=one_line(part.note),
            detail=" · ".join([details.change_in_words(outline, flags), *marks]),
            file_uri=self.file_uri,
            uri=self.uri,
            base_uri=addresses.document("base", prompt_key(prompt) if prompt else _ALL_PROMPTS, self.path),
            line=part.hunks[0].lines.new_start,
            hunks=len(part.hunks),
            added=outline.added,
            removed=outline.removed,
            flags=flags,
            binary=outline.binary,
            questions=part.questions,
            actions=[
                action("showReview", selection),
                *(answering(self._house, offer, part.questions) for offer in answers),
            ],
        )


def _notes_on(hunks: Sequence[ChangedHunk]) -> list[str]:
    holds = {
        "edited by you": any(hunk.edited for hunk in hunks),
        "writer unknown": any(hunk.unsure for hunk in hunks),
        "formatting only": all(hunk.formatting for hunk in hunks),
    }
    return [note for note, is_so in holds.items() if is_so]


def _remark_on(hunk: ChangedHunk, edited: EditedLines | None) -> str:
    sentences = ["It isn't known who wrote this. It changed while an agent's command ran."] if hunk.unsure else []
    if edited:
        sentences.append("You have edited this change." + (" The agent made it so:" if edited.replaced else ""))
    return " ".join(sentences)


def _edited_lines(hunk: ChangedHunk) -> EditedLines | None:
    if hunk.as_written is None:
        return None
    edits = differences(hunk.as_written, hunk.lines.added)
    replaced = Hunk(0, [], 0, [line for edit in edits for line in edit.removed])
    own = [row for edit in edits for row in range(edit.new_start, edit.new_end)]
    return EditedLines(own, details.hunk_lines(replaced).added)


def _kind_of(hunk: Hunk) -> ReviewHunkKind:
    if hunk.added:
        return "change" if hunk.removed else "add"
    return "delete" if hunk.removed else "file"
