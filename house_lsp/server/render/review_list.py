"""A house's unreviewed changes for one editor: the list of prompts and files, and the hunks of open documents."""

from collections.abc import Iterable, Mapping, Sequence

from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.gate.reports.tail import NewFacts
from house_lsp.gate.review.cache import PromptId, ReviewCache
from house_lsp.gate.review.hunks import prompt_title
from house_lsp.gate.review.undoing import undo
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.rules.text import clip, counted, listed, one_line
from house_lsp.server.buffers.unsaved import Buffers
from house_lsp.server.protocol.actions import Action, action
from house_lsp.server.protocol.arguments import RedoArguments, SelectionArguments, UndoArguments
from house_lsp.server.protocol.messages import PromptEntry, ReviewFileEntry
from house_lsp.server.protocol.snapshot import PlacedHunks, ReviewSummary
from house_lsp.server.protocol.traits import ClientTraits
from house_lsp.server.protocol.uris import identity
from house_lsp.server.render.answering import answering
from house_lsp.server.render.comment_list import CommentList
from house_lsp.server.render.details import line_counts
from house_lsp.server.render.review_file import FORMATTING, UnreviewedFile, prompt_key
from house_lsp.server.render.walk import FileStops, merged_order


class ReviewList:
    """Keeps the review rendered. `files` are in the order in which they deserve a look."""

    def __init__(self, house: House, traits: ClientTraits, buffers: Buffers) -> None:
        self._house = house
        self._traits = traits
        self._buffers = buffers
        self._root = traits.addresses.file()
        self._cache = ReviewCache(house)
        self._agent_names: dict[str, str] = {}  # by session
        self._comment_list = CommentList(house, traits, buffers, self._agent_name)
        self._titles: dict[PromptId, str] = {}
        self._listing = ReviewSummary()
        self.files: list[UnreviewedFile] = []
        self._by_path: dict[str, UnreviewedFile] = {}
        self._walk_order: list[str] = []

    def note_changes(self, new_facts: NewFacts, changed_paths: Iterable[str]) -> None:
        """Take note of what the next `refresh` must read again."""
        self._cache.note(new_facts.facts, changed_paths)

    @property
    def is_of_another_branch(self) -> bool:
        """Whether the branch has been switched since the last `refresh`."""
        return self._cache.is_of_another_branch

    def refresh(self) -> set[str]:
        """Bring the files up to date, and return the paths whose review has changed."""
        if not self._cache.refresh(self._buffers.paths):
            return set()
        before = {id(file.waiting): file for file in self.files}
        self.files = [
            before.get(id(waiting)) or UnreviewedFile(self._house, self._traits, waiting, self.label_of)
            for waiting in self._cache.files
        ]
        # A file may have been deleted where another one has since been moved. The one that is there wins.
        self._by_path = {file.path: file for file in sorted(self.files, key=lambda file: bool(file.whole.new))}
        self._listing = self._list_files()
        self._walk_order = merged_order(self._walk_order, [file.path for file in self.files])
        return {file.path for file in set(before.values()).symmetric_difference(self.files)}

    def summary(self) -> ReviewSummary:
        """The list as of the last `refresh`. Comments and redo are read afresh, since no file need have changed."""
        actions = list(self._listing.actions)
        if undo.can_redo(self._house):
            actions.append(action("redo", RedoArguments(root=self._root)))
        return self._listing._replace(comments=self._comment_list.entries(self._by_path), actions=actions)

    def file_at(self, path: str) -> UnreviewedFile | None:
        return self._by_path.get(path)

    def open_hunks(self) -> Mapping[str, PlacedHunks]:
        """The hunks of open documents. A `house:` document counts as open, as the server isn't told its text."""
        placed = []
        for path in self._buffers.paths:
            if (file := self.file_at(path)) and file.is_in_buffer:
                placed += [file.placed_in(uri, text) for uri, text in self._buffers.of(path)]
        placed += [file.placed_in(file.uri) for file in self.files if not file.is_in_buffer]
        return {identity(hunks.uri): hunks for hunks in placed}

    def hunks_of(self, identities: set[str] | None) -> list[PlacedHunks]:
        """The hunks of the documents with these identities, open or not. None means all."""
        placed = []
        for file in self.files:
            uri, text = self._document_of(file)
            if identities is None or identity(uri) in identities:
                placed.append(file.placed_in(uri, text))
        return placed

    def stops(self, skip_questions: bool) -> list[FileStops]:
        """The files in the order of the walk. One that has been reviewed keeps its place there, with no lines."""
        by_path: dict[str, list[FileStops]] = {}
        for file in self.files:
            by_path.setdefault(file.path, []).append(self._stops_in(file, skip_questions))
        addresses = self._traits.addresses
        return [
            stops
            for path in self._walk_order
            for stops in by_path.get(path) or [FileStops(addresses.file(path), [], addresses.file(path))]
        ]

    def _stops_in(self, file: UnreviewedFile, skip_questions: bool) -> FileStops:
        uri, text = self._document_of(file)
        hunks = [hunk.lines for hunk in (file.waiting.unasked if skip_questions else file.whole.hunks)]
        if text is None:
            lines = [hunk.new_start for hunk in hunks]
            last_line = max(0, len(file.whole.new.lines) - 1) if file.whole.new else 0
        else:
            line_map = file.line_map(uri, text)
            lines = [line_map.place(hunk.new_start, len(hunk.added)).line for hunk in hunks]
            last_line = line_map.last_line
        return FileStops(uri, [min(line, last_line) for line in lines], file.file_uri)

    def title_of(self, prompt: PromptId) -> str:
        """The start of the person's words, if the house has them."""
        if prompt not in self._titles:
            self._titles[prompt] = one_line(clip(prompt_title(self._house, *prompt), 100))
        return self._titles[prompt]

    def label_of(self, prompt: PromptId) -> str:
        """Such as "Claude Code, prompt 2: Add a discount"."""
        label = f"{self._agent_name(prompt.session)}, prompt {prompt.number}"
        title = clip(self.title_of(prompt), 60)
        return f"{label}: {title}" if title else label

    def _document_of(self, file: UnreviewedFile) -> tuple[str, str | None]:
        """The URI that shows a file, with its buffer's text if it is open."""
        buffers = self._buffers.of(file.path) if file.is_in_buffer else []
        return buffers[0] if buffers else (file.uri, None)

    def _list_files(self) -> ReviewSummary:
        by_prompt: dict[PromptId, list[UnreviewedFile]] = {}
        for file in self.files:
            for prompt in file.entries_by_prompt:
                by_prompt.setdefault(prompt, []).append(file)
        entries, unlisted = [file.entry for file in self.files], self._cache.unread
        actions = []
        if entries:
            keep_all = action("keepAll", SelectionArguments(all=True, root=self._root))
            undo_all = action("undoAll", UndoArguments(all=True, root=self._root))
            undo_all = confirm_if_several_files(undo_all, "all unreviewed changes", entries, unlisted)
            show = action("showReview", SelectionArguments(root=self._root))
            actions = [show, *answering_for(self._house, entries, keep_all, undo_all)]
        return ReviewSummary(
            files=len(entries) + unlisted,
            hunks=sum(entry.hunks for entry in entries),
            added=sum(entry.added for entry in entries),
            removed=sum(entry.removed for entry in entries),
            unlisted=unlisted,
            only_in_question=sum(not file.waiting.unasked for file in self.files),
            prompts=[self._prompt(prompt, files) for prompt, files in by_prompt.items()] + self._formatting(),
            actions=actions,
        )

    def _prompt(self, prompt: PromptId, files: Sequence[UnreviewedFile]) -> PromptEntry:
        entries = [file.entries_by_prompt[prompt] for file in files]
        counts = line_counts(sum(entry.added for entry in entries), sum(entry.removed for entry in entries))
        agent = self._agent_name(prompt.session)
        selection = SelectionArguments(session=prompt.session, prompt=prompt.number, root=self._root)
        unreviewed = UndoArguments(session=prompt.session, prompt=prompt.number, root=self._root, unreviewed=True)
        keep = action("keepPrompt", selection)
        take_back = confirm_if_several_files(action("undoPrompt", unreviewed), "this prompt's changes", entries)
        return PromptEntry(
            id=prompt_key(prompt),
            root=self._root,
            session=prompt.session,
            number=prompt.number,
            at=max(file.waiting.at[prompt] for file in files),
            title=self.title_of(prompt) or f"Prompt {prompt.number}",
            detail=f"{agent} · prompt {prompt.number} · {counted(len(entries), 'file')} · {counts}",
            files=entries,
            actions=[action("showReview", selection), *answering_for(self._house, entries, keep, take_back)],
        )

    def _formatting(self) -> list[PromptEntry]:
        """One entry for all the hunks that only format, whichever prompts made them. None if there are none."""
        entries = [file.formatting_entry for file in self.files if file.formatting_entry]
        if not entries:
            return []
        selection = SelectionArguments(formatting=True, root=self._root)
        undo_it = action("undoPrompt", UndoArguments(formatting=True, root=self._root), "Undo all formatting")
        entry = PromptEntry(
            id=FORMATTING,
            root=self._root,
            session="",
            number=0,
            at="",  # so that it comes last
            title="Formatting only",
            detail=f"{counted(len(entries), 'file')} · the code means the same",
            files=entries,
            actions=[
                action("showReview", selection),
                action("keepPrompt", selection, "Keep all formatting"),
                confirm_if_several_files(undo_it, "the formatting", entries),
            ],
        )
        return [entry]

    def _agent_name(self, session: str) -> str:
        if session not in self._agent_names:
            self._agent_names[session] = agent_title(queries.session(self._house, session).agent)
        return self._agent_names[session]


def answering_for(house: House, files: Sequence[ReviewFileEntry], *offers: Action) -> list[Action]:
    """The actions, made to answer the questions that these files' changes are in."""
    return [answering(house, offer, (id for file in files for id in file.questions)) for offer in offers]


def confirm_if_several_files(
    undo_action: Action, what: str, files: Sequence[ReviewFileEntry], unlisted: int = 0
) -> Action:
    """An undo of more than one file asks first, and names the files that it would delete."""
    if len(files) == 1:
        return undo_action
    paths = [file.path for file in files]
    sentences = [f"Undo {what} in {counted(len(files) + unlisted, 'file')} ({listed(paths, 3)})?"]
    if new_paths := [file.path for file in files if file.status == "added"]:
        sentences.append(f"That deletes {listed(new_paths)}.")
    sentences.append("Your own edits stay, and Redo brings it back.")
    return undo_action.confirmed_by(" ".join(sentences))
