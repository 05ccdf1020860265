"""Which processes are alive. A presence is a lock that the kernel drops when its holder dies."""

import os
import time
from contextlib import suppress


class Presence:
    """Held from `Presences.claim` until `release`, or the end of the process."""

    def __init__(self, name: str, path: str, descriptor: int) -> None:
        self.name = name
        self._path = path
        self._descriptor = descriptor

    def release(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._path)
        os.close(self._descriptor)


class Presences:
    def __init__(self, state: str) -> None:
        self._folder = os.path.join(state, "alive")

    def claim(self, name: str) -> Presence | None:
        """Take a name, unless a living process holds it."""
        os.makedirs(self._folder, exist_ok=True)
        path = os.path.join(self._folder, name)
        # `is_alive` holds the lock for an instant, so one refusal proves nothing.
        for _ in range(20):
            descriptor = os.open(path, os.O_CREAT | os.O_RDONLY, 0o600)
            # A holder unlinks before it lets go, and a lock on an unlinked file excludes nobody.
            if _lock(descriptor, shared=False) and os.fstat(descriptor).st_nlink:
                return Presence(name, path, descriptor)
            os.close(descriptor)
            time.sleep(0.01)
        return None

    def announce(self, role: str) -> Presence:
        """Take a name that nobody has had."""
        while not (presence := self.claim(f"{role}-{os.urandom(6).hex()}")):
            continue
        return presence

    def is_alive(self, name: str) -> bool:
        try:
            descriptor = os.open(os.path.join(self._folder, name), os.O_RDONLY)
        except FileNotFoundError:
            return False
        try:
            return not _lock(descriptor, shared=True)
        finally:
            os.close(descriptor)

    def forget_dead(self) -> None:
        for name in os.listdir(self._folder) if os.path.isdir(self._folder) else []:
            if not self.is_alive(name) and (presence := self.claim(name)):
                presence.release()


def _lock(descriptor: int, *, shared: bool) -> bool:
    import fcntl  # absent on Windows, where importing the package must still work

    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
