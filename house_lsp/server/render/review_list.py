"""A house's unreviewed changes for one editor: the list of prompts and files, and the hunks of open documents."""

from collections.abc import Iterable, Mapping, Sequence

from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.gate.reports.tail import NewFacts
from house_lsp.gate.review import comments, undo
from house_lsp.gate.review import hunks as review
from house_lsp.gate.review.cache import PromptId, ReviewCache
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.rules.text import clip, counted, listed, one_line, visible
from house_lsp.server.buffers.unsaved import Buffers
from house_lsp.server.protocol.actions import Action, action
from house_lsp.server.protocol.snapshot import Json, PlacedHunks, ReviewSummary
from house_lsp.server.protocol.traits import Traits
from house_lsp.server.protocol.uris import identity
from house_lsp.server.render.details import line_counts
from house_lsp.server.render.review_file import ReviewedFile, prompt_key


class Review:
    def __init__(self, house: House, traits: Traits, buffers: Buffers) -> None:
        self._house, self._traits, self._buffers = house, traits, buffers
        self._root = traits.addresses.file()
        self._waiting = ReviewCache(house)
        self._names: dict[str, str] = {}
        self._titles: dict[PromptId, str] = {}
        self._listing = ReviewSummary()
        self.files: list[ReviewedFile] = []  # in the order in which they deserve a look
        self._by_path: dict[str, ReviewedFile] = {}

    def note(self, lately: NewFacts, changed: Iterable[str]) -> None:
        self._waiting.note(lately.facts, changed)

    def refresh(self) -> set[str]:
        """Return the paths whose review has changed."""
        if not self._waiting.refresh(self._buffers.paths):
            return set()
        before = {id(file.waiting): file for file in self.files}
        self.files = [
            before.get(id(waiting)) or ReviewedFile(self._house, self._traits, waiting, self.label)
            for waiting in self._waiting.files
        ]
        # A file may have been deleted where another one has since been moved. The one that is there wins.
        self._by_path = {file.path: file for file in sorted(self.files, key=lambda file: bool(file.whole.new))}
        self._listing = self._list()
        return {file.path for file in set(before.values()).symmetric_difference(self.files)}

    def summary(self) -> ReviewSummary:
        """Comments and redo are looked up afresh, since no file need have changed."""
        redo = [action("redo", root=self._root)] if undo.can_redo(self._house) else []
        return self._listing._replace(comments=self._comments(), actions=[*self._listing.actions, *redo])

    def at(self, path: str) -> ReviewedFile | None:
        return self._by_path.get(path)

    def open_hunks(self) -> Mapping[str, PlacedHunks]:
        """A deleted file's document is always among them, since the server isn't told its text."""
        shown = [file for path in self._buffers.paths if (file := self.at(path))]
        placed = [
            file.placed(uri, text) for file in shown if file.whole.new for uri, text in self._buffers.of(file.path)
        ]
        placed += [file.placed(file.uri) for file in self.files if not file.whole.new]
        return {identity(one.uri): one for one in placed}

    def hunks_of(self, uris: set[str] | None) -> list[PlacedHunks]:
        """Of the documents with these identities, or of all."""
        documents = ((file, self._document(file)) for file in self.files)
        return [file.placed(*document) for file, document in documents if uris is None or identity(document[0]) in uris]

    def stops(self) -> list[tuple[str, list[int]]]:
        """Each file's document, with the line of each of its hunks there."""
        found = []
        for file in self.files:
            uri, text = self._document(file)
            starts = [(hunk.lines.new_start, len(hunk.lines.added)) for hunk in file.whole.hunks]
            if text is None:
                last = max(0, len(file.whole.new.lines) - 1) if file.whole.new else 0
                found.append((uri, [min(start, last) for start, _ in starts]))
            else:
                layout = file.layout(uri, text)
                found.append((uri, [min(layout.place(*start).line, layout.last_line) for start in starts]))
        return found

    def _document(self, file: ReviewedFile) -> tuple[str, str | None]:
        return next(iter(self._buffers.of(file.path) if file.whole.new else ()), (file.uri, None))

    def _list(self) -> ReviewSummary:
        by_prompt: dict[PromptId, list[ReviewedFile]] = {}
        for file in self.files:
            for prompt in file.rows:
                by_prompt.setdefault(prompt, []).append(file)
        rows, unread = [file.row for file in self.files], self._waiting.unread
        actions: list[Action] = []
        if rows:
            undo_all = confirmed(action("undoAll", root=self._root), "all unreviewed changes", rows, unread)
            actions = [action("showReview", root=self._root), action("keepAll", root=self._root), undo_all]
        hunks, added, removed = (sum(row[key] for row in rows) for key in ("hunks", "added", "removed"))
        prompts = [self._prompt(prompt, files) for prompt, files in by_prompt.items()]
        return ReviewSummary(len(rows) + unread, hunks, added, removed, unread, prompts, actions=actions)

    def _prompt(self, prompt: PromptId, files: Sequence[ReviewedFile]) -> Json:
        rows = [file.rows[prompt] for file in files]
        counts = line_counts(*(sum(row[key] for row in rows) for key in ("added", "removed")))
        which: Json = {"session": prompt.session, "prompt": prompt.number, "root": self._root}
        take_back = confirmed(action("undoPrompt", **which, unreviewed=True), "this prompt's changes", rows)
        return {
            "id": prompt_key(prompt),
            "root": self._root,
            "session": prompt.session,
            "number": prompt.number,
            "at": max(file.waiting.at[prompt] for file in files),
            "title": self.title(prompt) or f"Prompt {prompt.number}",
            "detail": " · ".join(
                [self._name(prompt.session), f"prompt {prompt.number}", counted(len(rows), "file"), counts]
            ),
            "files": rows,
            "actions": [action("showReview", **which), action("keepPrompt", **which), take_back],
        }

    def _comments(self) -> list[Json]:
        """One that was delivered goes when nothing in its file is left to review."""
        recent = reversed(comments.recent(self._house))
        return [self._comment(one) for one in recent if not one.delivered or self.at(one.path)]

    def _comment(self, comment: comments.Comment) -> Json:
        name = self._name(comment.session)
        waits = f"{name} gets this with its next step, or with your next prompt"
        return {
            "id": comment.id,
            "root": self._root,
            "uri": self._traits.addresses.file(comment.path),
            "path": one_line(comment.path),
            "line": comment.line - 1 if comment.line else None,
            "text": visible(comment.text),
            "delivered": comment.delivered,
            "state": f"Delivered to {name}" if comment.delivered else waits,
        }

    def _name(self, session: str) -> str:
        if session not in self._names:
            self._names[session] = agent_title(queries.session(self._house, session).agent)
        return self._names[session]

    def title(self, prompt: PromptId) -> str:
        if prompt not in self._titles:
            self._titles[prompt] = one_line(clip(review.prompt_title(self._house, *prompt), 100))
        return self._titles[prompt]

    def label(self, prompt: PromptId) -> str:
        title = clip(self.title(prompt), 60)
        return f"{self._name(prompt.session)}, prompt {prompt.number}" + (f": {title}" if title else "")


def confirmed(take_back: Action, what: str, rows: Sequence[Json], unlisted: int = 0) -> Action:
    if len(rows) == 1:
        return take_back
    new = [row["path"] for row in rows if row["status"] == "added"]
    deletes = f" That deletes {listed(new)}." if new else ""
    files = f"{counted(len(rows) + unlisted, 'file')} ({listed([row['path'] for row in rows], 3)})"
    return take_back | {"confirm": f"Undo {what} in {files}?{deletes} Your own edits stay, and Redo brings it back."}
