"""An agent may run several of the house's hooks for one event: the user's, the project's, and another agent's.

Which of them it loads can't be told from outside, so none stands by for a hook that may never run. The first to
arrive takes the event.
"""

import hashlib
import os
import time
from collections import Counter
from contextlib import suppress

from house_lsp.agents.outside.dialect import Event, Json
from house_lsp.platform import files
from house_lsp.workspace.paths import state_home

_RECENT_BYTES = 64 * 1024
_KEEP_SECONDS = 24 * 3600


def is_first(hook: str, agent: str, event: Event, payload: Json) -> bool:
    """Events may be alike, so each hook counts them, and takes one if it has seen more of them than any other hook."""
    path = os.path.join(_folder(), _digest(agent, event.conversation).decode())
    if not os.path.exists(path):
        os.makedirs(state_home(), mode=0o700, exist_ok=True)
        os.makedirs(_folder(), mode=0o700, exist_ok=True)
        _forget(before=time.time() - _KEEP_SECONDS)
    # With the id of the turn in it, a hook that came later is never behind for longer than a turn.
    ids = [payload[name] for name in sorted(payload) if name.endswith(("_id", "timestamp")) and name != "session_id"]
    # Only what the payload says: a transcript may grow between two hooks.
    key = _digest(event.kind, event.call, payload.get("prompt"), ids)
    with files.appending(path) as file:
        file.write(line := b"%s %s\n" % (key, hook.encode()))
        end = file.tell()
        start = file.seek(max(0, end - _RECENT_BYTES))
        seen = Counter(one for one in file.read(end - start).splitlines(keepends=True) if one.startswith(key))
    return seen.pop(line) > max(seen.values(), default=0)


def forget_all() -> None:
    with suppress(OSError):
        _forget(before=float("inf"))
        os.rmdir(_folder())


def _folder() -> str:
    return os.path.join(state_home(), "claims")


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24].encode()


def _forget(before: float) -> None:
    with os.scandir(_folder()) as entries:
        for entry in entries:
            with suppress(OSError):
                if entry.stat().st_mtime < before:
                    os.unlink(entry)
