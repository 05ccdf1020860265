"""Which processes are alive. A presence is a lock that the kernel drops when its holder dies."""

import os
import time

from house_lsp.errors import HouseError
from house_lsp.platform import locks


class Presence:
    """Held from `Presences.claim` until `release`, or the end of the process."""

    def __init__(self, name: str, path: str, descriptor: int) -> None:
        self.name = name
        self._path = path
        self._descriptor = descriptor

    def release(self) -> None:
        locks.release(self._path, self._descriptor)


class Presences:
    def __init__(self, state: str) -> None:
        self._folder = os.path.join(state, "alive")

    def claim(self, name: str) -> Presence | None:
        """Take a name, unless a living process holds it."""
        os.makedirs(self._folder, exist_ok=True)
        path = os.path.join(self._folder, name)
        # `is_alive` holds the lock for an instant, so one refusal proves nothing.
        for _ in range(20):
            if (descriptor := locks.take(path)) is not None:
                return Presence(name, path, descriptor)
            time.sleep(0.01)
        return None

    def announce(self, role: str) -> Presence:
        """Take a name that nobody has had."""
        for _ in range(3):
            if presence := self.claim(f"{role}-{os.urandom(6).hex()}"):
                return presence
        raise HouseError(f"can't lock a file in {self._folder}. Check that folder's permissions.")

    def is_alive(self, name: str) -> bool:
        return locks.is_held(os.path.join(self._folder, name))

    def any_alive(self) -> bool:
        return any(map(self.is_alive, self._names()))

    def _names(self) -> list[str]:
        return os.listdir(self._folder) if os.path.isdir(self._folder) else []

    def forget_dead(self) -> None:
        for name in self._names():
            if not self.is_alive(name) and (presence := self.claim(name)):
                presence.release()
