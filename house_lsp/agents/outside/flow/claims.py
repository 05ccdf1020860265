"""An agent may run several of the house's hooks for one event: the user's, the project's, and another agent's.

Which of them it loads can't be told from outside, so none stands by for a hook that may never run. The first to
arrive takes the event.
"""

import hashlib
import json
import os
import re
import time
from collections import Counter
from contextlib import suppress

from house_lsp.agents.outside.events import AfterTool, BeforeTool
from house_lsp.agents.outside.flow.incoming import Incoming
from house_lsp.platform import files
from house_lsp.workspace.paths import state_home, way_to_state_home

_RECENT_BYTES = 64 * 1024
_KEEP_SECONDS = 24 * 3600


def is_first(hook: str, incoming: Incoming) -> bool:
    """Whether this hook is the one that handles the event.

    Two events may be alike. So each hook counts them, and takes one if it has seen more of them than any other hook.
    """
    path = _log_path(incoming)
    if not os.path.exists(path):
        os.makedirs(state_home(), mode=0o700, exist_ok=True)
        os.makedirs(_folder(), mode=0o700, exist_ok=True)
        _forget(before=time.time() - _KEEP_SECONDS)
    key = _event_key(incoming)
    # Each folder of an editor's window may have the same hook, which then runs in that folder.
    folder = os.getcwd() if incoming.source.folders else ""
    own_line = b"%s %s %s\n" % (key, hook.encode(), json.dumps(folder).encode())
    with files.appending(path) as file:
        file.write(own_line)
        end = file.tell()
        start = file.seek(max(0, end - _RECENT_BYTES))
        recent = file.read(end - start).splitlines(keepends=True)
    times_seen = Counter(line for line in recent if line.startswith(key))
    return times_seen.pop(own_line) > max(times_seen.values(), default=0)


def folders_with_hooks(incoming: Incoming) -> list[str]:
    """The folders of the window whose hooks have lately run for the event's conversation."""
    with open(_log_path(incoming), "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _RECENT_BYTES))
        folders = re.findall(rb'(?m)^[0-9a-f]{24} \S+ (".+")$', file.read())
    return [json.loads(folder) for folder in dict.fromkeys(folders)]


def forget_all() -> None:
    with suppress(OSError):
        _forget(before=float("inf"))
        os.rmdir(_folder())


def _event_key(incoming: Incoming) -> bytes:
    """What tells an event from others. It comes from the payload alone, as a transcript may grow between two hooks."""
    payload, event = incoming.payload, incoming.event
    # With the id of the turn among these, a hook that came later is never behind for longer than a turn.
    ids = [payload[name] for name in sorted(payload) if name.endswith(("_id", "timestamp")) and name != "session_id"]
    call_id = event.call_id if isinstance(event, BeforeTool | AfterTool) else ""
    return _digest(type(event).__name__, call_id, payload.get("prompt"), ids)


def _log_path(incoming: Incoming) -> str:
    return os.path.join(_folder(), _digest(incoming.agent, incoming.source.conversation).decode())


def _folder() -> str:
    return os.path.join(way_to_state_home(), "claims")


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24].encode()


def _forget(before: float) -> None:
    with os.scandir(_folder()) as entries:
        for entry in entries:
            with suppress(OSError):
                if entry.stat().st_mtime < before:
                    os.unlink(entry)
