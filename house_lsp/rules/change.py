"""What a trial does to a file, and what each operation declares about itself."""

import hashlib
import stat

from house_lsp.rules.states import ChangeStatus, Operation
from house_lsp.tuples import NamedTuple

_UNREAD = "unread:"
GIT_BLOB_PREFIX = "git:"  # the index stores bare digests, a great many at a time, so it needs this too
_EMPTY_DIGEST = hashlib.sha256().hexdigest()


class Version(NamedTuple):
    """One state of a path. `mode` holds the type bits too, and a link's bytes are its target.

    `digest` is the SHA-256 of the bytes. Where that isn't known, one of the methods below makes a stand-in for it, and
    the properties tell which it is.
    """

    digest: str
    mode: int

    @classmethod
    def unread(cls, sign: str, mode: int) -> "Version":
        """A file whose bytes the house doesn't have. `sign` is whatever tells it from the file's other states."""
        return cls(_UNREAD + sign, mode)

    @classmethod
    def unpredicted(cls, mode: int) -> "Version":
        """What an outside agent's edit will leave, where the house can't work that out."""
        return cls.unread("unknown", mode)

    @classmethod
    def in_git(cls, blob: str, mode: int) -> "Version":
        """A file that is known only as a blob in git. The index has such versions, and no fact does."""
        return cls(GIT_BLOB_PREFIX + blob, mode)

    @property
    def git_blob(self) -> str | None:
        return self.digest.removeprefix(GIT_BLOB_PREFIX) if self.digest.startswith(GIT_BLOB_PREFIX) else None

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    @property
    def is_hashed(self) -> bool:
        """Whether the digest stands for exact bytes, so that an equal one proves them the same."""
        return not self.digest.startswith(_UNREAD)


class Change(NamedTuple):
    """What happens to one path. A side is None where there is no file."""

    path: str
    before: Version | None
    after: Version | None
    moved_from: str | None = None
    # For the destination of a move: whether the session had brought the file that moves.
    moved_brought: bool = False

    @property
    def status(self) -> ChangeStatus:
        if self.before is None:
            return "added"
        return "deleted" if self.after is None else "modified"

    def reversed(self) -> "Change":
        return Change(self.path, self.after, self.before)


class Effects(NamedTuple):
    """What an operation may do: create a file, amend one, do something grave, or replace a whole body."""

    creates: bool = False
    amends: bool = False
    grave: bool = False
    whole_body: bool = False


_DECLARED: dict[Operation, Effects] = {
    "make": Effects(creates=True),
    "edit": Effects(amends=True),
    "implement": Effects(creates=True, amends=True, whole_body=True),
    "run": Effects(creates=True, amends=True),
    "move": Effects(),
    "delete": Effects(grave=True),
}


def effects(operation: Operation, change: Change) -> Effects:
    """What the operation declares for this file. An unknown one declares nothing."""
    declared = _DECLARED.get(operation, Effects())
    if operation == "run" and (change.after is None or change.after.is_link):
        return declared._replace(grave=True)
    return declared


def same_bytes(one: Version | None, other: Version | None) -> bool:
    """Whether two states are provably the same bytes, or both absent. Permissions don't count."""
    if one is None or other is None:
        return one is other
    return one.is_hashed and one.digest == other.digest and one.is_link == other.is_link


def is_being_written(now: Version | None, meant: Version | None) -> bool:
    """Whether a file that was meant to hold something is empty, as it is for an instant while a program rewrites it."""
    if not now or not meant or not meant.is_hashed:
        return False
    return now.digest == _EMPTY_DIGEST and meant.digest != _EMPTY_DIGEST


def squash(changes: list[Change]) -> list[Change]:
    """One change a path, from its first state to its last. Paths that end as they began drop out."""
    net: dict[str, Change] = {}
    for change in changes:
        net[change.path] = net.get(change.path, change)._replace(after=change.after)
    return [change for change in net.values() if change.before != change.after]
