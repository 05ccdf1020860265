"""The review as an editor needs it: a file at a time, with each prompt's part, and read again only when it changes."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from house_lsp import progress
from house_lsp.gate.house import House
from house_lsp.gate.review import hunks
from house_lsp.gate.review.branches import Branches
from house_lsp.gate.review.replay import Replay, finder_for
from house_lsp.ledger import facts
from house_lsp.ledger.history import WAITING
from house_lsp.rules.diff.changed_file import ChangedFile, ChangedHunk
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.head import branch_of

_MOST_FILES = 1000
_SHOWN = WAITING._replace(kinds=(*WAITING.kinds, "asked"))
_QUESTION_FACTS = (facts.QUESTION_ASKED.name, facts.QUESTION_ANSWERED.name, facts.QUESTION_CLOSED.name)


class PromptId(NamedTuple):
    session: str
    number: int


class WaitingFile(NamedTuple):
    """A file that waits for review. `parts` has what each prompt did of it, and `at` when each last changed it.

    Hunks that only format it are in no prompt's part. They are in `formatting`. A change whose question is open is
    in all of these, but not in `unasked`, which has the hunks that can be kept or undone one by one.
    """

    whole: ChangedFile
    parts: Mapping[PromptId, ChangedFile]
    at: Mapping[PromptId, str]
    formatting: ChangedFile | None
    unasked: Sequence[ChangedHunk]


class ReviewCache:
    """The files that wait for review, each kept until something bears on it.

    Past `_MOST_FILES`, only the paths that are asked for are read, and `unread` counts the rest.
    """

    def __init__(self, house: House) -> None:
        self._house = house
        self._waiting_paths: list[str] | None = None  # None once they must be asked for again
        self._by_path: dict[str, list[WaitingFile]] = {}
        self._tied_paths: dict[str, list[str]] = {}  # each path that was read, with all that moves tie to it
        self._branch = ""
        self.files: list[WaitingFile] = []
        self.unread = 0

    def note(self, new_facts: Iterable[facts.Fact[Any]], changed: Iterable[str]) -> None:
        """Forget the files that new facts bear on, and those that may be different on disk."""
        for path in {*changed, *(path for fact in new_facts for path in self._paths_in(fact))}:
            self._waiting_paths = None
            for tied in self._tied_paths.pop(path, [path]):
                self._by_path.pop(tied, None)

    @property
    def is_of_another_branch(self) -> bool:
        """A switch can change what a file shows, and leave its bytes as they are."""
        return bool(self._by_path) and self._branch != branch_of(self._house.root)

    def refresh(self, wanted: Iterable[str] = ()) -> bool:
        """Read what is forgotten, and say whether `files` may have changed. A file that hasn't is the same object."""
        wanted = set(wanted)
        if self.is_of_another_branch:
            self.note((), list(self._by_path))
        if self._waiting_paths is not None and not self._lacks_any_of(wanted):
            return False
        self._waiting_paths = self._house.history.paths_with_destinations(_SHOWN)
        self._branch = branch_of(self._house.root)
        earlier, self._by_path = self._by_path, {}
        count = 0
        with Branches(self._house) as branches:
            for path in progress.counting("Reading the changes", self._waiting_paths):
                if count < _MOST_FILES or path in wanted:
                    self._by_path[path] = earlier[path] if path in earlier else self._read(path, branches)
                    count += len(self._by_path[path])
        self.unread = len(self._waiting_paths) - len(self._by_path)
        files = (file for at_one_path in self._by_path.values() for file in at_one_path)
        self.files = sorted(files, key=lambda file: hunks.review_order(file.whole))
        return True

    def _lacks_any_of(self, wanted: set[str]) -> bool:
        return bool(self.unread and wanted.intersection(self._waiting_paths or ()) - self._by_path.keys())

    def _read(self, path: str, branches: Branches) -> list[WaitingFile]:
        with suppress(OSError):  # one file that can't be read mustn't hide the others
            replay = Replay(self._house, path, finder_for(self._house, _SHOWN), branches).to_now()
            self._tied_paths |= dict.fromkeys(replay.paths, replay.paths)
            shown = [traced for traced in hunks.shown_by(replay, _SHOWN) if traced.review.path == path]
            return [_by_prompt(traced, self._unasked_hunks(traced.review, branches)) for traced in shown]
        return []

    def _unasked_hunks(self, file: ChangedFile, branches: Branches) -> Sequence[ChangedHunk]:
        if not file.questions:
            return file.hunks
        replay = Replay(self._house, file.path, finder_for(self._house, WAITING), branches).to_now()
        unasked = (traced.review for traced in hunks.shown_by(replay, WAITING))
        return next((other.hunks for other in unasked if (other.path, other.new) == (file.path, file.new)), [])

    def _paths_in(self, fact: facts.Fact[Any]) -> Iterable[str]:
        if facts.FILE_CHANGED.is_type_of(fact):
            return [fact.data["path"]]
        if fact.type in _QUESTION_FACTS:
            trial = self._house.views.question(fact.data["question"]).trial
            return self._house.views.trial(trial).paths if trial else ()
        return self._house.views.footprint(fact).paths


def _by_prompt(traced: hunks.TracedFile, unasked: Sequence[ChangedHunk]) -> WaitingFile:
    replay = traced.replay
    sources = {stitch.source for stitches in traced.stitches.values() for stitch in stitches}
    entries = sorted(entry for source, entry in replay.wanted.items() if source in sources)
    at = {PromptId(entry.session, entry.prompt): entry.at for entry in entries}
    parts = {}
    for prompt in at:
        whole_part = traced.review if len(at) == 1 else _part_of(traced, prompt)
        if whole_part and (part := _narrowed(whole_part, formatting=False)):
            parts[prompt] = part
    return WaitingFile(traced.review, parts, at, _narrowed(traced.review, formatting=True), unasked)


def _part_of(traced: hunks.TracedFile, prompt: PromptId) -> ChangedFile | None:
    wanted = traced.replay.wanted.items()
    narrowed = traced.replay.narrowed_to(source for source, entry in wanted if (entry.session, entry.prompt) == prompt)
    return next((part.review for part in hunks.shown_by(narrowed, _SHOWN) if part.file is traced.file), None)


def _narrowed(file: ChangedFile, *, formatting: bool) -> ChangedFile | None:
    """The file with only the hunks that are formatting, or only the others. With all of its hunks it is itself."""
    chosen = [hunk for hunk in file.hunks if (hunk.formatting and not hunk.question) == formatting]
    if len(chosen) == len(file.hunks):
        return file
    return file._replace(hunks=chosen) if chosen else None
