"""Running a command under a time limit, with bounded output and no process left behind."""

import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from house_lsp import limits
from house_lsp.errors import UsageError
from house_lsp.platform import children, streams
from house_lsp.tuples import NamedTuple

# Every key that the built-in agent or an outside one reads, and the addresses, which may hold a password.
_HIDDEN_VARIABLES = frozenset(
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


class FinishedRun(NamedTuple):
    """How a command ended. `status` is None if the `limit` ran out. `output` is both streams, cut if it is long."""

    status: int | None
    output: str
    limit: float = 0  # in seconds

    @property
    def ending(self) -> str:
        return f"stopped at the limit of {self.limit:g} s" if self.status is None else f"exit {self.status}"

    def __str__(self) -> str:
        return f"{self.ending}\n{self.output}".rstrip()


def time_limit(variable: str = "HOUSE_COMMAND_TIMEOUT", usual: float = 300) -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(os.environ.get(variable) or usual)) < 1e7:
            return seconds
    raise UsageError(f"{variable} must be a number of seconds, such as {usual}.")


def run(argv: Sequence[str], cwd: str, most_seconds: float = float("inf")) -> FinishedRun:
    limit = min(time_limit(), most_seconds)
    deadline = time.monotonic() + limit
    environment = {name: value for name, value in os.environ.items() if name not in _HIDDEN_VARIABLES}
    environment["HOUSE_AGENT"] = "1"  # so a `house` that it starts shows only what an agent may see
    with ExitStack() as pipe:
        with ExitStack() as running:
            try:
                process = running.enter_context(children.tethered(argv, cwd, environment))
            except FileNotFoundError:
                return FinishedRun(127, f"{argv[0]}: not found")
            assert process.stdout
            output = _Output(pipe.enter_context(process.stdout).fileno())
            while (status := process.poll()) is None and time.monotonic() < deadline:
                if not output.read(0.02):
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(0.005)
        stop = time.monotonic() + 1
        while output.read(0) and time.monotonic() < stop:
            continue
    return FinishedRun(status, output.text(), limit)


class _Output:
    """The start and the end of what a command prints."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._head = self._tail = b""
        self._total = 0

    def read(self, wait: float) -> bool:
        chunk = streams.read_within(self._descriptor, wait) or b""
        half = limits.OUTPUT_BYTES // 2
        room = half - len(self._head)
        self._head, self._tail = self._head + chunk[:room], (self._tail + chunk[room:])[-half:]
        self._total += len(chunk)
        return bool(chunk)

    def text(self) -> str:
        cut = self._total - len(self._head) - len(self._tail)
        gap = f"\n[{cut:,} bytes left out]\n".encode() if cut else b""
        return (self._head + gap + self._tail).decode(errors="replace")
