"""A line on the terminal that says how far long work has come, and goes when it is done."""

import sys
from contextlib import AbstractContextManager, nullcontext

from house_lsp.progress import Progress, reported_to


def shown_on_a_terminal() -> AbstractContextManager[None]:
    return reported_to(_ProgressLine().draw) if sys.stderr and sys.stderr.isatty() else nullcontext()


class _ProgressLine:
    def __init__(self) -> None:
        self._width = 0

    def draw(self, progress: Progress | None) -> None:
        line = f"{progress.stage}: {progress.counts}" if progress else ""
        print(f"\r{line:{self._width}}", end="" if progress else "\r", file=sys.stderr, flush=True)
        self._width = len(line)
