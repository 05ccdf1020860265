"""The resident's main loop: `python -m house_lsp.resident ROOT STATE`.

`workspace.watch.resident_process` starts it. It goes into the background, and closes its output once the tree is
watched.
"""

import gc
import os
import pkgutil
import selectors
import signal
import socket
import sys
import time
from contextlib import closing, suppress
from importlib import import_module
from typing import TYPE_CHECKING

assert sys.platform == "linux" or not TYPE_CHECKING  # elsewhere it may be imported, but is never used
# ruff: noqa: E402

import house_lsp
from house_lsp.resident import client
from house_lsp.resident.hint_service import HintService, listen
from house_lsp.resident.sources import Sources
from house_lsp.workspace.watch import resident_process

_QUIET_SECONDS = 1800
_TICK_SECONDS = 2
_HUNG_SECONDS = 120  # then an alarm kills it, and the next hook starts another
_PRELOADED = (
    "rules",
    "gate",
    "agents.outside",
)  # and what these import. The rest is imported by a worker that needs it
# What confines a process, by its names in /proc.
_NAMESPACES = ("ns/mnt", "ns/pid", "ns/user", "ns/net", "root")
_RIGHTS = (b"Uid:", b"Gid:", b"Groups:", b"CapEff:", b"NoNewPrivs:", b"Seccomp")


class Resident:
    """Answers questions about changed files itself, and gives each hook's connection to a worker."""

    def __init__(self, root: str, state: str, selector: selectors.BaseSelector, listener: socket.socket) -> None:
        self._root, self._selector, self._listener = root, selector, listener
        self._hints, self._can_watch = HintService(root, state, selector), True
        self._last_called = time.monotonic()
        self._confinement = _confinement(os.getpid())
        self._needed_paths = (root, os.path.join(state, client.SOCKET), house_lsp.__path__[0])
        self._places_at_start = self._places()
        self._sources = Sources(house_lsp.__path__[0])

    def run(self) -> None:
        with closing(self._hints), closing(self._sources):
            signal.alarm(_HUNG_SECONDS)
            self._start_watching()
            os.dup2(0, 1)  # whoever started it has waited for this
            # The hook that started it asks for a cursor next, and needn't wait for the imports.
            self._handle_events(0.1)
            _import_the_gate()
            self._sources.watch()
            from house_lsp.resident.pool import Pool

            self._pool = Pool(self._root, self._selector)
            self._selector.register(self._listener, selectors.EVENT_READ, self._accept)
            last_tick = time.monotonic()
            while True:
                self._handle_events(_TICK_SECONDS)
                if time.monotonic() - last_tick >= _TICK_SECONDS:
                    last_tick = time.monotonic()
                    self._pool.retire_workers()
                    self._leave_if_outdated(self._sources.have_changed())
                    if self._is_quiet():
                        return
                    self._start_watching()

    def _handle_events(self, seconds: float) -> None:
        signal.alarm(_HUNG_SECONDS)
        for key, _ in self._selector.select(seconds):
            key.data()

    def _start_watching(self) -> None:
        try:
            if self._can_watch:
                self._hints.start()
        except OSError:
            self._can_watch = False  # hooks sweep. Trying again would take other programs' watches for nothing

    def _accept(self) -> None:
        with suppress(OSError), self._listener.accept()[0] as connection:
            # A hook's environment decides what its worker runs, so serving one from a sandbox would let it out.
            if (process := client.peer(connection)) and _confinement(process) == self._confinement:
                self._leave_if_outdated(self._sources.may_have_changed() and self._sources.have_changed())
                self._last_called = time.monotonic()
                self._pool.give(connection)

    def _is_quiet(self) -> bool:
        quiet = time.monotonic() - max(self._last_called, self._hints.last_asked) > _QUIET_SECONDS
        return quiet and not self._pool.is_busy

    def _leave_if_outdated(self, is_upgraded: bool) -> None:
        if is_upgraded or self._places() != self._places_at_start:
            raise SystemExit

    def _places(self) -> list[int]:
        """Numbers that change when the workspace, the state folder or the house's own folder goes."""
        try:
            return [os.stat(path).st_ino for path in self._needed_paths]
        except OSError:
            raise SystemExit from None


def _confinement(process: int) -> list[object]:
    """All that limits what a process may do, for comparing with another's. psutil tells only some of it."""
    with open(f"/proc/{process}/status", "rb") as status:
        found: list[object] = [line for line in status.read().splitlines() if line.startswith(_RIGHTS)]
    with suppress(OSError), open(f"/proc/{process}/attr/current", "rb") as label:  # AppArmor's or SELinux's
        found.append(label.read())
    return found + [os.readlink(f"/proc/{process}/{name}") for name in _NAMESPACES]


def _import_the_gate() -> None:
    """Import what hooks need, once, so that each worker has it from its start."""
    gc.disable()
    for name in _PRELOADED:
        package = import_module(f"house_lsp.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    for name in ("workspace.index.changes", "resident.pool"):
        import_module(f"house_lsp.{name}")
    gc.freeze()  # so that a collection in a worker doesn't copy the pages that it shares
    gc.set_threshold(100_000)
    gc.enable()


def main(root: str, state: str) -> None:
    if os.fork():
        os._exit(0)
    os.setsid()
    # Whoever started it may have been ignoring or holding back the signals that it relies on.
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    for number in (signal.SIGALRM, signal.SIGIO, signal.SIGTERM, signal.SIGCHLD):
        signal.signal(number, signal.SIG_DFL)
    if not (presence := resident_process.claim(state)):
        return
    # Its name is free before its connections close, so the hook that it turns away can start the next.
    with selectors.DefaultSelector() as selector, listen(state, client.SOCKET, socket.SOCK_SEQPACKET) as listener:
        try:
            Resident(root, state, selector, listener).run()
        finally:
            presence.release()


if __name__ == "__main__":
    main(*sys.argv[1:])
