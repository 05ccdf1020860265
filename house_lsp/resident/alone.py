"""A hook that found no resident. It answers by itself, and leaves what can wait to a fork, which starts one."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from house_lsp.agents.outside import hook
from house_lsp.agents.outside.dialect import HOOK_SECONDS
from house_lsp.gate import after_reply
from house_lsp.platform import signals

assert sys.platform == "linux" or not TYPE_CHECKING  # elsewhere it may be imported, but is never used


def run(agent: str, for_run: bool) -> int:
    with after_reply.put_off() as put_off:
        status = hook.main(agent, for_run=for_run)
    if put_off:
        _run_in_background(put_off)
    return status


def _run_in_background(jobs: list[Callable[[], None]]) -> None:
    """Run the jobs in a fork. If they are never done, the next command's hook catches up, and says what is wrong."""
    try:
        if os.fork():
            return
    except OSError:
        return
    try:
        os.setsid()
        # The agent waits until its pipes are closed.
        for number in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), number)
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))
        signals.die_after(HOOK_SECONDS)
        for job in jobs:
            job()
    finally:
        os._exit(0)
