"""Who wrote a line of an open file, for a hover and for the end of the cursor's line."""

import re
import time
from contextlib import suppress
from datetime import UTC, datetime

from house_lsp.errors import HouseError
from house_lsp.gate.history.blame import BlameCache, LineState, Origin
from house_lsp.gate.house import House
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.rules.text import clip, counted, one_line
from house_lsp.server.buffers.unsaved import Buffers
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.arguments import PromptArguments
from house_lsp.server.protocol.snapshot import LineBlame
from house_lsp.server.protocol.uris import Addresses, identity
from house_lsp.server.render.past_prompts import date_in_words, shown_request

_STATES: dict[LineState, str] = {
    "unreviewed": "not reviewed yet",
    "kept": "kept",
    "approved": "approved",
    "merged": "merged",
}
_UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))
_UNKNOWN = LineBlame("It isn't known who wrote this line.")
_QUIET_SECONDS = 0.3
_IDLE_READING_SECONDS = 0.02
_ASKED_READING_SECONDS = 0.5


class BufferBlame:
    """Blames the lines of buffers as they are, saved or not. It reads ahead while the house has nothing else to do."""

    def __init__(self, house: House, addresses: Addresses, buffers: Buffers) -> None:
        self._cache = BlameCache(house)
        self._addresses = addresses
        self._buffers = buffers
        self._has_read_history = False
        self._path_in_use = ""
        self._changed_at: float | None = None  # None once nothing is left to read ahead

    def note_change(self, edited_path: str = "") -> None:
        """The ledger, the disk or a buffer has changed."""
        self._path_in_use = edited_path or self._path_in_use
        self._changed_at = time.monotonic()

    def read_ahead(self) -> None:
        """Do a little of what the next hover would have to, once typing and agents have paused."""
        if self._changed_at is None or time.monotonic() - self._changed_at < _QUIET_SECONDS:
            return
        with suppress(HouseError, OSError):  # a hover meets the same problem
            for _, text in self._buffers.of(self._path_in_use)[:1]:
                if not self._read_history(_IDLE_READING_SECONDS):
                    return
                self._cache.line(self._path_in_use, 1, _with_editors_line_ends(text))
        self._changed_at = None

    def at(self, uri: str, line: int) -> LineBlame | None:
        """None for the person's own line, for a file that isn't open, and while a long history is still being read."""
        path = self._addresses.path(uri) or ""
        text = next((text for other, text in self._buffers.of(path) if identity(other) == identity(uri)), None)
        if text is None or not (self._has_read_history or self._read_history(_ASKED_READING_SECONDS)):
            return None
        self._path_in_use = path
        blamed = self._cache.line(path, line + 1, _with_editors_line_ends(text))
        if blamed and blamed.origin:
            return self._of_agent(blamed.origin)
        return _UNKNOWN if blamed and blamed.by == "unknown" else None

    def _read_history(self, seconds: float) -> bool:
        self._has_read_history = self._cache.prepare(seconds)
        return self._has_read_history

    def _of_agent(self, origin: Origin) -> LineBlame:
        agent, state = one_line(agent_title(origin.agent)), _STATES[origin.state]
        heading = [f"{agent}, prompt {origin.prompt}", date_in_words(origin.at), state]
        words = one_line(clip(" ".join(origin.request[:400].split()), 50))
        summary = " · ".join(filter(None, (f"{agent}, {_age_in_words(origin.at)}", state, words)))
        if origin.worktree:  # whose house has the diff
            heading.append(one_line(f"in the worktree {origin.worktree}"))
            return LineBlame(" · ".join(heading), shown_request(origin.request), summary)
        prompt = PromptArguments(session=origin.session, prompt=origin.prompt, root=self._addresses.file())
        show = action("showPrompt", prompt, f"Show the diff of prompt {origin.prompt}")
        return LineBlame(" · ".join(heading), shown_request(origin.request), summary, show)


def _with_editors_line_ends(text: str) -> str:
    """To an editor a carriage return alone ends a line too."""
    return re.sub("\r(?!\n)", "\n", text) if "\r" in text else text


def _age_in_words(at: str) -> str:
    seconds = (datetime.now(UTC) - datetime.fromisoformat(at)).total_seconds()
    for unit, length in _UNITS:
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"
