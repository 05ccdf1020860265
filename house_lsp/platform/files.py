"""Looking at, opening, replacing and removing files, and where the house may keep its own."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, TypeVar

HAS_EXECUTABLE_BIT = sys.platform != "win32"
RENAME_SETS_CTIME = sys.platform != "win32"  # there, `st_ctime` is when the file was made
_NO_SUCH_NAME = 123  # Windows says so of a name that no file can have, such as `a?b`

if sys.platform == "win32":
    _BINARY, _NO_LINK, _NO_WAIT = os.O_BINARY, 0, 0
    _LEADS_ELSEWHERE = 0x20000000  # the bit that the tags of links and junctions have, and those of cloud files lack
    _Result = TypeVar("_Result")
    _PATIENCE_SECONDS = 2
    _OPEN_PATIENCE_SECONDS = 0.5  # less, since a scan may meet many files that a program never lets go of

    def lstat(path: str) -> os.stat_result:
        """`os.lstat`, but a junction is a link, and no file is executable (Python would guess from its name)."""
        status = os.lstat(path)
        if status.st_reparse_tag & _LEADS_ELSEWHERE:
            mode = stat.S_IFLNK | 0o777
        elif stat.S_ISREG(status.st_mode):
            mode = stat.S_IFREG | (0o644 if status.st_mode & stat.S_IWUSR else 0o444)
        else:
            return status
        times = {name: getattr(status, name) for name in ("st_mtime", "st_mtime_ns", "st_ctime", "st_ctime_ns")}
        return os.stat_result((mode, *status[1:]), times)

    class Entry:
        """A `DirEntry` that asks for a file's status anew, since Windows lists no inode, and lags behind writes."""

        def __init__(self, listed: os.DirEntry[str]) -> None:
            self.name, self._listed = listed.name, listed

        def is_dir(self, *, follow_symlinks: bool) -> bool:
            is_link = self._listed.stat(follow_symlinks=False).st_reparse_tag & _LEADS_ELSEWHERE
            return (follow_symlinks or not is_link) and self._listed.is_dir()

        def stat(self, *, follow_symlinks: bool) -> os.stat_result:
            return os.stat(self._listed) if follow_symlinks else lstat(self._listed.path)

    @contextmanager
    def entries(folder: str) -> Iterator[Iterator[Entry]]:
        with os.scandir(folder) as listed:
            yield map(Entry, listed)

    def new_file_mode() -> int:
        return stat.S_IFREG | 0o644

    def set_mode(descriptor: int, path: str, mode: int, like: os.stat_result | None) -> None:
        os.chmod(path, stat.S_IMODE(mode))

    def replace(source: str, target: str) -> None:
        _despite_locks(lambda: os.replace(source, target), target)

    def unlink(path: str) -> None:
        _despite_locks(lambda: os.unlink(path), path)

    def _despite_locks(act: Callable[[], None], path: str) -> None:
        """Replace or remove a file that is read-only, or open. Most readers, such as virus scanners, soon let go."""
        if read_only := not os.access(path, os.W_OK) and os.path.isfile(path):
            os.chmod(path, 0o666)
        try:
            _retry_for(_PATIENCE_SECONDS, act, path)
        except PermissionError:
            if read_only:
                os.chmod(path, 0o444)
            raise

    def _open(path: str, flags: int) -> int:
        """A file can't be opened in the moment when another process renames it into place."""
        return _retry_for(_OPEN_PATIENCE_SECONDS, lambda: os.open(path, flags), path)

    def _retry_for(seconds: float, act: Callable[[], _Result], path: str) -> _Result:
        deadline = time.monotonic() + seconds
        while True:
            try:
                return act()
            except PermissionError as error:
                if time.monotonic() > deadline:
                    why = "another program has it open, or Windows denies access to it"
                    raise PermissionError(error.errno, why, path) from None
            time.sleep(0.02)

    def put_if_absent(source: str, target: str) -> None:
        with suppress(FileExistsError):
            os.rename(source, target)

    def link_folder(folder: str, link: str) -> None:
        """A junction, which unlike a symbolic link takes no privilege."""
        import _winapi

        _winapi.CreateJunction(os.path.normpath(folder), os.path.normpath(link))

    def is_mine(path: str) -> bool:
        """Python tells no owner here."""
        return False

else:
    from os import lstat as lstat
    from os import open as _open
    from os import replace as replace
    from os import unlink as unlink

    _BINARY, _NO_LINK, _NO_WAIT = 0, os.O_NOFOLLOW, os.O_NONBLOCK

    @contextmanager
    def entries(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
        """`os.scandir`, by a descriptor, so that no entry's `stat` walks the whole path."""
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            with os.scandir(descriptor) as listed:
                yield listed
        finally:
            os.close(descriptor)

    def new_file_mode() -> int:
        umask = os.umask(0o077)
        os.umask(umask)
        return stat.S_IFREG | (0o666 & ~umask)

    def set_mode(descriptor: int, path: str, mode: int, like: os.stat_result | None) -> None:
        """Give an open file a mode, and if that is allowed, the owner of the file that it will replace."""
        if like:
            with suppress(OSError):
                os.fchown(descriptor, like.st_uid, like.st_gid)
        os.fchmod(descriptor, stat.S_IMODE(mode))

    def put_if_absent(source: str, target: str) -> None:
        """Give a file a name, unless another has it. The source may stay."""
        with suppress(FileExistsError):
            os.link(source, target)

    def link_folder(folder: str, link: str) -> None:
        os.symlink(folder, link)

    def is_mine(path: str) -> bool:
        return os.stat(path).st_uid == os.geteuid()


def status(path: str) -> os.stat_result | None:
    """The `lstat`, or None if nothing is there."""
    try:
        return lstat(path)
    except OSError as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError) or getattr(error, "winerror", 0) == _NO_SUCH_NAME:
            return None
        raise


def open_to_read(path: str, *, follow: bool = False) -> int:
    """A descriptor for the exact bytes. If a FIFO or a link has taken the file's place, it neither hangs nor strays."""
    return _open(path, os.O_RDONLY | _BINARY | _NO_WAIT | (0 if follow else _NO_LINK))


def is_readable(path: str) -> bool:
    """Whether a file can be read. It tries, since on Windows a program can keep all others from an open file."""
    with suppress(OSError), open(open_to_read(path), "rb") as file:
        file.read(1)
        return True
    return False


def create_private(path: str) -> int:
    return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, 0o600)


@contextmanager
def appending(path: str) -> Iterator[BinaryIO]:
    """A file that several processes add to and read. Windows appends in two steps, so there they take turns."""
    with open(path, "a+b", buffering=0) as file:
        if sys.platform == "win32":
            from house_lsp.platform import windows

            windows.lock(file.fileno(), shared=False, wait=True)
        yield file


def sync(descriptor: int) -> None:
    """Make these bytes reach the disk before whatever is written next."""
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where fsync leaves the drive free to reorder
        import fcntl

        with suppress(OSError):  # a network's disk has no barrier
            fcntl.fcntl(descriptor, 85)  # F_BARRIERFSYNC


def sync_path(path: str) -> None:
    with open(path, "r+b" if sys.platform == "win32" else "rb") as file:
        sync(file.fileno())


def attribute(path: str, name: str) -> bytes | None:
    """An extended attribute, which Python reads only on Linux."""
    if sys.platform == "linux":
        return os.getxattr(path, name) if name in os.listxattr(path) else None
    return None


def user_state() -> str:
    """The folder in which this user's programs keep their state."""
    if sys.platform == "win32":
        usual = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    elif sys.platform == "darwin":
        usual = "~/Library/Application Support"
    else:
        usual = "~/.local/state"
    return os.environ.get("XDG_STATE_HOME") or os.path.expanduser(usual)
