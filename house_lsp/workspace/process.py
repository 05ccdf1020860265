"""Running a command under a time limit, with bounded output and no process left behind."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from house_lsp import limits
from house_lsp.errors import UsageError

# Every key that the built-in agent or an outside one reads, and the addresses, which may hold a password.
_HIDDEN = frozenset(
    {
        *(
            f"{provider}_{secret}"
            for provider in ("OPENAI", "ANTHROPIC", "GEMINI", "DEEPSEEK", "MISTRAL", "OPENROUTER", "VLLM")
            for secret in ("API_KEY", "BASE_URL")
        ),
        *(
            "GOOGLE_API_KEY",
            "OLLAMA_API_KEY",
            "LLAMA_API_KEY",
            "LM_API_TOKEN",
            "LLAMACPP_BASE_URL",
            "LMSTUDIO_BASE_URL",
        ),
        *("OPENAI_ADMIN_KEY", "CODEX_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
    }
)
# Every descendant inherits this variable, which finds those that left the process group.
_TAG = "HOUSE_COMMAND"
# The first process of the group kills the group when the house dies, however it dies.
_TETHER = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'


class Finished(NamedTuple):
    """`status` is None if the time ran out. `output` is both streams, with its middle cut if long."""

    status: int | None
    output: str

    def __str__(self) -> str:
        ending = f"stopped at the limit of {time_limit():g} s" if self.status is None else f"exit {self.status}"
        return f"{ending}\n{self.output}".rstrip()


def time_limit(variable: str = "HOUSE_COMMAND_TIMEOUT", usual: float = 300) -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(os.environ.get(variable) or usual)) < 1e7:
            return seconds
    raise UsageError(f"{variable} must be a number of seconds, such as {usual}.")


def run(argv: Sequence[str], cwd: str) -> Finished:
    deadline, tag = time.monotonic() + time_limit(), os.urandom(8).hex()
    environment = {name: value for name, value in os.environ.items() if name not in _HIDDEN}
    with subprocess.Popen(
        ["/bin/sh", "-c", f"exec 3<&0 </dev/null; {_TETHER}", "house", *argv],
        cwd=cwd,
        env=environment | {_TAG: tag},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        assert process.stdout
        output = _Output(process.stdout.fileno())
        try:
            while (status := process.poll()) is None and time.monotonic() < deadline:
                if not output.read(0.02):
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(0.005)
        finally:
            _end(process.pid, tag)
        stop = time.monotonic() + 1
        while output.read(0) and time.monotonic() < stop:
            continue
    return Finished(status, output.text())


class _Output:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._head = self._tail = b""
        self._total = 0

    def read(self, wait: float) -> bool:
        chunk = os.read(self._descriptor, 1 << 16) if select.select([self._descriptor], [], [], wait)[0] else b""
        half = limits.OUTPUT_BYTES // 2
        room = half - len(self._head)
        self._head, self._tail = self._head + chunk[:room], (self._tail + chunk[room:])[-half:]
        self._total += len(chunk)
        return bool(chunk)

    def text(self) -> str:
        cut = self._total - len(self._head) - len(self._tail)
        gap = f"\n[{cut:,} bytes left out]\n".encode() if cut else b""
        return (self._head + gap + self._tail).decode(errors="replace")


def _end(group: int, tag: str) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    for pid in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else []):
        with suppress(OSError), open(f"/proc/{pid}/environ", "rb") as environment:
            if f"{_TAG}={tag}".encode() in environment.read():
                os.kill(int(pid), signal.SIGKILL)
