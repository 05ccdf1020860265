"""One file's change as people are shown it, whether it is held for an answer or waits in the review."""

import stat
from collections.abc import Sequence, Set
from typing import Literal

from house_lsp.rules.diff.hunks import Hunk
from house_lsp.rules.states import Reason
from house_lsp.tuples import NamedTuple

FileStatus = Literal["added", "modified", "deleted", "moved"]
OWN_REASONS = frozenset(("creates", "brought", "repair", "takes_back"))
_NAMED_REASONS = frozenset(("named", "moves"))


class FileBody(NamedTuple):
    """A file that exists. It has `lines` if it is text, and otherwise a `digest`."""

    path: str
    mode: int
    lines: list[str]
    digest: str = ""

    @property
    def is_whole(self) -> bool:
        """False where one person's lines would have to join another's picture."""
        return not (self.digest and self.lines)

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)


class ChangedHunk(NamedTuple):
    """A run of changed lines that a person can pick by its `id`. A change with no lines to show is one empty hunk.

    In a trial the id is a number. In the review, the other fields describe the last landing that had a part in it.
    """

    id: str
    lines: Hunk
    session: str = ""
    prompt: int = 0
    reason: Reason | Literal[""] = ""
    trial: str = ""
    as_written: list[str] | None = None  # the added lines before the person edited them, if they have
    formatting: bool = False  # whether it leaves the syntax tree as it was
    unsure: bool = False  # whether it isn't known who wrote some of it
    merged: bool = False  # whether it left the review by reaching a remote's default branch
    question: str = ""  # the open question about the command that wrote some of it
    writers: Sequence[tuple[str, int]] = ()  # each session that wrote some of it, with its last prompt that did

    @property
    def edited(self) -> bool:
        return self.as_written is not None

    @property
    def agents_lines(self) -> Hunk:
        """The lines as people are shown them, with none of the person's own words. `lines` are as the file has them."""
        return self.lines if self.as_written is None else self.lines._replace(added=self.as_written)


class FileFlag(NamedTuple):
    """Something that a change does which deserves a look. `words` follow "it"."""

    name: str
    words: str


class ChangedFile(NamedTuple):
    """`old` is the file without the change, and `new` the file with it. `reasons` are why its parts landed."""

    path: str
    old: FileBody | None
    new: FileBody | None
    hunks: Sequence[ChangedHunk]
    flags: Sequence[FileFlag] = ()
    reasons: frozenset[str] = frozenset()
    moved_from: str | None = None
    moved_to: str | None = None
    as_written: FileBody | None = None  # `new` without the person's edits of these hunks, if they have made any
    is_withheld: bool = False  # its lines are left out, since an agent is reading

    @property
    def status(self) -> FileStatus:
        if not self.old or not self.new:
            return "deleted" if self.old else "added"
        return "moved" if self.moved_from else "modified"

    @property
    def before(self) -> str:
        return "".join(self.old.lines) if self.old else ""

    @property
    def after(self) -> str:
        return "".join(self.new.lines) if self.new else ""

    @property
    def is_link(self) -> bool:
        return any(side.is_link for side in (self.old, self.new) if side)

    @property
    def is_opaque(self) -> bool:
        """Whether a side has bytes that can't be shown as lines: binary, too large, or no longer stored."""
        return any(side.digest and not side.is_link for side in (self.old, self.new) if side)

    @property
    def note(self) -> str:
        """What its lines can't say, in words."""
        notes = []
        if self.moved_to:
            notes.append(f"moved to {self.moved_to}")
        if self.moved_from:
            notes.append(f"moved from {self.moved_from}")
        if self.is_withheld:
            notes.append("it may hold secrets, so only the person is shown its lines")
        if self.is_link:
            return "; ".join([*notes, "a link"])
        if self.is_opaque:
            notes.append("binary, or too large to show")
        if self.old and self.new and self.old.mode != self.new.mode:
            notes.append(f"mode changed from {stat.S_IMODE(self.old.mode):o} to {stat.S_IMODE(self.new.mode):o}")
        return "; ".join(notes)

    @property
    def counts(self) -> tuple[int, int]:
        """How many lines are added, and how many removed."""
        shown = [hunk.agents_lines for hunk in self.hunks]
        return sum(len(lines.added) for lines in shown), sum(len(lines.removed) for lines in shown)

    @property
    def questions(self) -> list[str]:
        """The ids of the open questions that some of it is in."""
        return list(dict.fromkeys(hunk.question for hunk in self.hunks if hunk.question))

    @property
    def is_unnamed(self) -> bool:
        """Whether some of it landed although the file is neither the agent's own nor named in a request."""
        return are_unnamed(self.reasons)


def are_unnamed(reasons: Set[str]) -> bool:
    """Whether changes that landed for these reasons make their file one that no request named."""
    return not reasons <= OWN_REASONS | _NAMED_REASONS
