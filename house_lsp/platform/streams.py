"""Pipes and the terminal."""

import io
import os
import sys
import time
from contextlib import suppress
from typing import IO


def write_any_text() -> None:
    """Let no character fail to print. Windows would give a pipe its old code page, where readers expect UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if sys.platform == "win32" else None, errors="backslashreplace")


def read_within(descriptor: int, seconds: float) -> bytes | None:
    """What a pipe holds, which is empty at its end, or None if nothing comes in that time."""
    if sys.platform == "win32":
        from house_lsp.platform import windows

        deadline = time.monotonic() + seconds
        while windows.would_wait(descriptor):
            if time.monotonic() >= deadline:
                return None
            time.sleep(0.002)
    else:
        import select

        if not select.select([descriptor], [], [], seconds)[0]:
            return None
    return os.read(descriptor, 1 << 16)


def widen_pipe(pipe: IO[bytes] | None) -> None:
    """Let a program write a MiB ahead of its reader, where that is allowed. It halves the cost of a long answer."""
    if sys.platform == "linux" and pipe:
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)


def has_lost_its_reader(descriptor: int) -> bool:
    """Whether the other end of a pipe or a socket is closed."""
    if sys.platform == "win32":
        from house_lsp.platform import windows

        return windows.is_closing(descriptor)
    import select

    # macOS reports a hang-up only with an event that was asked for, and calls any terminal invalid.
    poller = select.poll()
    poller.register(descriptor, select.POLLOUT)
    return any(events & (select.POLLHUP | select.POLLERR) for _, events in poller.poll(0))


def is_terminal_input() -> bool:
    if sys.platform == "win32":  # where `isatty` holds for NUL too
        from house_lsp.platform import windows

        return sys.stdin.isatty() and windows.is_console(sys.stdin.fileno())
    return sys.stdin.isatty()


def turn_on_escapes(terminal: int) -> bool:
    """Whether a terminal acts on ANSI escapes. Windows' console does so only once it is asked to."""
    if sys.platform == "win32":
        from house_lsp.platform import windows

        return windows.turn_on_escapes(terminal)
    return True


def read_key() -> str:
    """Wait for one key of the terminal, which isn't shown. What was typed ahead is dropped. Empty for Ctrl+D."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
        key = msvcrt.getwch()
        if key in ("\x00", "\xe0"):  # an arrow or a function key comes in two parts
            key += msvcrt.getwch()
    else:
        import termios
        import tty

        descriptor = sys.stdin.fileno()
        usual = termios.tcgetattr(descriptor)
        try:
            tty.setraw(descriptor)
            key = os.read(descriptor, 32).decode(sys.stdin.encoding, "replace")
        finally:
            termios.tcsetattr(descriptor, termios.TCSADRAIN, usual)
    if key == "\x03":
        raise KeyboardInterrupt
    return "" if key in ("\x04", "\x1a") else key


class Keyboard:
    """The lines that a person types on the terminal, read without waiting."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._is_reading = False

    def discard(self) -> None:
        """Forget all that was typed so far."""
        self._lines.clear()
        if sys.platform == "win32":
            from house_lsp.platform import windows

            windows.discard_input(sys.stdin.fileno())
        else:
            import termios

            termios.tcflush(sys.stdin, termios.TCIFLUSH)

    def line(self) -> str | None:
        """None until Enter is pressed, and empty at the end of the input."""
        if sys.platform == "win32":  # whose console takes a line only while a read waits for it
            import threading

            if not self._is_reading and not self._lines:
                self._is_reading = True
                threading.Thread(target=self._read, daemon=True).start()
            return self._lines.pop(0) if self._lines else None
        typed = read_within(sys.stdin.fileno(), 0)
        return None if typed is None else typed.decode(errors="replace")

    def _read(self) -> None:
        # Not through `sys.stdin`, whose lock this thread would still hold when Python exits.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as console:
            self._lines.append((console.read(1 << 14) or b"").decode(errors="replace"))
        self._is_reading = False
