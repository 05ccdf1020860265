"""What a trial does to a file, and what each operation declares about itself."""

import stat
from typing import NamedTuple

from house_lsp.rules.states import Operation, Status

UNREAD = "unread:"


class Version(NamedTuple):
    """One state of a path. `mode` holds the type bits too, and a link's bytes are its target.

    A file too large to hash has `unread:` and its stat in place of a SHA-256.
    """

    digest: str
    mode: int

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    @property
    def is_hashed(self) -> bool:
        return not self.digest.startswith(UNREAD)


class Change(NamedTuple):
    path: str
    before: Version | None
    after: Version | None
    moved_from: str | None = None
    # For the destination of a move: whether the session had brought the file that moves.
    moved_brought: bool = False

    @property
    def status(self) -> Status:
        if self.before is None:
            return "added"
        return "deleted" if self.after is None else "modified"

    def reversed(self) -> "Change":
        return Change(self.path, self.after, self.before)


class Effects(NamedTuple):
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


def squash(changes: list[Change]) -> list[Change]:
    """One change a path, from its first state to its last. Paths that end as they began drop out."""
    net: dict[str, Change] = {}
    for change in changes:
        net[change.path] = net.get(change.path, change)._replace(after=change.after)
    return [change for change in net.values() if change.before != change.after]
