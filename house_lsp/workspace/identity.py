"""Keeping a workspace's record with the folder itself, wherever that goes.

A state folder is named after its workspace's path, so that a hook finds it at once. A note in it says which folder on
disk it belongs to: that folder's inode, and when it was made. A move keeps both, and a copy or a new project doesn't.
So when a house opens in a folder that the note doesn't describe, the state folders are renamed to suit.
"""

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from house_lsp.errors import HouseError
from house_lsp.platform import files, locks, slashed
from house_lsp.platform.creation_time import created_ns
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.paths import state_folder, state_home

SET_ASIDE = ".left"  # ends the name of a record whose workspace's place another folder has taken
STATE_NAME = rf"[0-9a-f]{{16}}(?:{re.escape(SET_ASIDE)})?"
_NOTE = "identity"
_LOCK_SECONDS = 30
_TICK_NS = 20_000_000  # how far the clock that dates files may lag


class FolderIdentity(NamedTuple):
    """What tells a folder from all others. An inode alone doesn't, since a deleted folder's is given to the next."""

    inode: int
    created_ns: int


class _IdentityNote(NamedTuple):
    """A record's folder, as it was at the time `noted_ns`, and the `roots` that it has had, the present one last.

    While the folder's `ctime_ns` stays, it is the same folder. That spares a cold hook the import of ctypes.
    """

    inode: int
    created_ns: int
    ctime_ns: int
    noted_ns: int
    roots: Sequence[str]

    @property
    def identity(self) -> FolderIdentity:
        return FolderIdentity(self.inode, self.created_ns)

    def is_current(self, folder: os.stat_result) -> bool:
        return (self.inode, self.ctime_ns) == (folder.st_ino, folder.st_ctime_ns)


def prepare_state_folder(root: str) -> str:
    """Return a workspace's state folder, once it holds that workspace's own record or is new."""
    state, status = state_folder(root), os.stat(root)
    note = _read_note(state)
    if note and note.is_current(status):
        return state
    if (identity := _identity_of(root)) is None:  # this file system can't tell, so the record goes by the path alone
        os.makedirs(state, mode=0o700, exist_ok=True)
    elif note and note.identity == identity:
        _write_note(state, root, identity, status.st_ctime_ns)
    else:
        with _one_at_a_time():
            _give_own_record(root, state, identity)
            _write_note(state, root, identity, status.st_ctime_ns)
    return state


def is_record_of(state: str, root: str) -> bool:
    """Whether a record belongs to the folder that is now at `root`. In doubt, it does."""
    if not (note := _read_note(state)):
        return True
    with suppress(OSError):
        if note.is_current(os.stat(root)):
            return True
    identity = _identity_of(root)
    return not identity or _may_be_same(note, identity, root)


def former_roots(root: str) -> Sequence[str]:
    """The paths from which a workspace has been moved. This creates no record."""
    if not os.path.isdir(root) or (identity := _identity_of(root)) is None:
        return ()
    note = _read_note(state_folder(root))
    if not note or note.identity != identity:
        note = _read_note(moved) if (moved := _record_with(identity)) else None
    return [former for former in note.roots if former != root] if note else ()


def _give_own_record(root: str, state: str, identity: FolderIdentity) -> None:
    note, own = _read_note(state), _record_with(identity)
    if own == state:  # another process came first
        return
    # A record with no note was made by an earlier version, and is taken to be this folder's.
    is_anothers = own is not None or (note is not None and not _may_be_same(note, identity, root))
    if is_anothers and os.path.isdir(state):
        _rename(state, slashed.join(state_home(), os.urandom(8).hex() + SET_ASIDE), root)
    if own:
        _rename(own, state, root)
    os.makedirs(state, mode=0o700, exist_ok=True)


def _write_note(state: str, root: str, identity: FolderIdentity, ctime_ns: int) -> None:
    roots = [former for former in earlier.roots if former != root] if (earlier := _read_note(state)) else []
    # A full disk mustn't keep a person from reading the record. The next opening tries again.
    with suppress(OSError):
        with open(draft := slashed.join(state, f"{_NOTE}.{os.getpid()}"), "w", encoding="ascii") as file:
            json.dump(_IdentityNote(*identity, ctime_ns, time.time_ns(), [*roots, root]), file)
        files.replace(draft, slashed.join(state, _NOTE))


def _may_be_same(note: _IdentityNote, identity: FolderIdentity, root: str) -> bool:
    """Whether the folder at a record's own path is still that record's, though half of its identity may differ.

    FAT numbers its inodes anew at each mount. In a container, a folder of the image is made anew when it is first
    written to, but unlike a new project it then holds files from before the note.
    """
    if note.created_ns == identity.created_ns:
        return True
    if note.inode != identity.inode:
        return False
    return any((created_ns(slashed.join(root, name)) or 0) < note.noted_ns - _TICK_NS for name in os.listdir(root))


def _identity_of(root: str) -> FolderIdentity | None:
    created = created_ns(root)
    return FolderIdentity(os.stat(root).st_ino, created) if created else None


def _record_with(identity: FolderIdentity) -> str | None:
    """The state folder whose note describes this folder."""
    names = os.listdir(state_home()) if os.path.isdir(state_home()) else []
    for state in (slashed.join(state_home(), name) for name in names if re.fullmatch(STATE_NAME, name)):
        if (note := _read_note(state)) and note.identity == identity:
            return state
    return None


def _read_note(state: str) -> _IdentityNote | None:
    with suppress(OSError, ValueError, TypeError), open(slashed.join(state, _NOTE), "rb") as file:
        return _IdentityNote(*json.load(file))
    return None


def _rename(state: str, to: str, root: str) -> None:
    from house_lsp.workspace.watch import resident_process  # a hook seldom comes here

    resident_process.stop(state)  # it watches the old place
    try:
        os.rename(state, to)
    except OSError as error:
        raise HouseError(
            f"{root} was moved or replaced, and the record in {state} can't follow: {error.strerror}. "
            "Close the editors and agents that were working there, and try again."
        ) from None


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    os.makedirs(state_home(), mode=0o700, exist_ok=True)
    path, deadline = slashed.join(state_home(), "renaming.lock"), time.monotonic() + _LOCK_SECONDS
    while (descriptor := locks.take(path)) is None:
        if time.monotonic() > deadline:
            raise HouseError(f"another process holds {path}. Try again when it has ended.")
        time.sleep(0.01)
    try:
        yield
    finally:
        locks.release(path, descriptor)
