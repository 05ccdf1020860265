"""The review as an editor needs it: a file at a time, with each prompt's part, and read again only when it changes."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import copy
from typing import Any, NamedTuple

from house_lsp.gate.house import House
from house_lsp.gate.review import hunks, unreviewed
from house_lsp.gate.review.replay import Replay, finder_for
from house_lsp.ledger import facts
from house_lsp.ledger.history import WAITING
from house_lsp.rules.diff.changed_file import ChangedFile

_MOST_FILES = 1000


class PromptId(NamedTuple):
    session: str
    number: int


class WaitingFile(NamedTuple):
    """`parts` has what each prompt did of it, and `at` when each last changed it."""

    whole: ChangedFile
    parts: Mapping[PromptId, ChangedFile]
    at: Mapping[PromptId, str]


class ReviewCache:
    """What is unreviewed. Past `_MOST_FILES`, only the paths that are asked for are read, and the rest counted."""

    def __init__(self, house: House) -> None:
        self._house = house
        self._paths: list[str] | None = None
        self._read: dict[str, list[WaitingFile]] = {}
        self._tied: dict[str, list[str]] = {}  # by moves
        self.files: list[WaitingFile] = []
        self.unread = 0

    def note(self, new_facts: Iterable[facts.Fact[Any]], changed: Iterable[str]) -> None:
        """New facts, and the paths that may be different on disk."""
        for path in {*changed, *(path for fact in new_facts for path in self._paths_in(fact))}:
            self._paths = None
            for tied in self._tied.pop(path, [path]):
                self._read.pop(tied, None)

    def refresh(self, wanted: Iterable[str] = ()) -> bool:
        """Say whether `files` may have changed. One that hasn't is still the same object."""
        if self._paths is not None and not (self.unread and set(wanted).intersection(self._paths) - self._read.keys()):
            return False
        self._paths = unreviewed.waiting_paths(self._house)
        before, self._read = self._read, {}
        paths, shown = iter(self._paths), 0
        for path in paths:
            self._read[path] = before[path] if path in before else self._files_at(path)
            if (shown := shown + len(self._read[path])) >= _MOST_FILES:
                break
        rest = set(paths)
        self._read |= {
            path: before[path] if path in before else self._files_at(path) for path in rest.intersection(wanted)
        }
        self.unread = len(rest - self._read.keys())
        self.files = sorted(
            (file for some in self._read.values() for file in some), key=lambda one: hunks.review_order(one.whole)
        )
        return True

    def _files_at(self, path: str) -> list[WaitingFile]:
        with suppress(OSError):  # one file that can't be read mustn't hide the others
            replay = Replay(self._house, path, finder_for(self._house, WAITING)).to_now()
            self._tied |= dict.fromkeys(replay.paths, replay.paths)
            return [_by_prompt(one) for one in hunks.shown_by(replay, WAITING) if one.review.path == path]
        return []

    def _paths_in(self, fact: facts.Fact[Any]) -> Iterable[str]:
        return [fact.data["path"]] if facts.FILE_CHANGED.is_type_of(fact) else self._house.views.footprint(fact).paths


def _by_prompt(found: hunks.TracedFile) -> WaitingFile:
    replay = found.replay
    sources = {stitch.source for stitches in found.stitches.values() for stitch in stitches}
    entries = sorted(entry for source, entry in replay.wanted.items() if source in sources)
    at = {PromptId(entry.session, entry.prompt): entry.at for entry in entries}
    if len(at) == 1:
        return WaitingFile(found.review, dict.fromkeys(at, found.review), at)
    parts = {}
    for prompt in at:
        narrowed = copy(replay)
        narrowed.wanted = {source: one for source, one in replay.wanted.items() if (one.session, one.prompt) == prompt}
        for one in hunks.shown_by(narrowed, WAITING):
            if one.file is found.file:
                parts[prompt] = one.review
    return WaitingFile(found.review, parts, at)
