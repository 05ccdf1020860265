"""`$/progress`: the house's own long work, and for a client that has no status item, leg and step counts."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import suppress

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from house_lsp.progress import Progress
from house_lsp.server.editor.client import EditorClient
from house_lsp.server.protocol.messages import SessionEntry
from house_lsp.server.render.session import leg_and_steps


class ProgressBars:
    """A bar for each session that an agent is at work in."""

    def __init__(self, client: EditorClient) -> None:
        self._client = client
        self._updates: dict[str, asyncio.Queue[SessionEntry | None]] = {}  # by session. None: it is no longer listed

    def show(self, sessions: Sequence[SessionEntry]) -> None:
        by_id = {session.id: session for session in sessions}
        for id, updates in list(self._updates.items()):
            latest = by_id.get(id)
            updates.put_nowait(latest)
            if not latest or not latest.live:
                del self._updates[id]
        for session in sessions:
            if session.live and session.legs and session.id not in self._updates:
                self._updates[session.id] = asyncio.Queue()
                self._client.start_task(self._draw(session, self._updates[session.id]))

    async def _draw(self, first: SessionEntry, updates: asyncio.Queue[SessionEntry | None]) -> None:
        bars, token = self._client.server.work_done_progress, f"house-{os.urandom(4).hex()}"
        with suppress(JsonRpcException):
            await bars.create_async(token)
            shown = _counts(first)
            bars.begin(token, lsp.WorkDoneProgressBegin(title="house", message=shown, percentage=_percentage(first)))
            while (session := await updates.get()) and session.live:
                if _counts(session) != shown:
                    shown = _counts(session)
                    bars.report(token, lsp.WorkDoneProgressReport(message=shown, percentage=_percentage(session)))
            bars.end(token, lsp.WorkDoneProgressEnd(message=session.text if session else ""))
        bars.tokens.pop(token, None)


class WorkBars:
    """A bar for each house that is at some long work of its own, such as a large undo."""

    def __init__(self, client: EditorClient) -> None:
        self._client = client
        self._updates: dict[str, asyncio.Queue[Progress | None]] = {}  # by the house's root

    def show(self, root: str, progress: Progress | None) -> None:
        if updates := self._updates.get(root):
            updates.put_nowait(progress)
            if not progress:
                del self._updates[root]
        elif progress:
            self._updates[root] = asyncio.Queue()
            self._client.start_task(self._draw(progress, self._updates[root]))

    async def _draw(self, first: Progress, updates: asyncio.Queue[Progress | None]) -> None:
        bars, token = self._client.server.work_done_progress, f"house-{os.urandom(4).hex()}"
        with suppress(JsonRpcException):
            await bars.create_async(token)
            title = f"house: {first.stage}"
            bars.begin(token, lsp.WorkDoneProgressBegin(title=title, message=first.counts, percentage=first.percentage))
            while progress := await updates.get():
                bars.report(token, lsp.WorkDoneProgressReport(message=progress.counts, percentage=progress.percentage))
            bars.end(token, lsp.WorkDoneProgressEnd())
        bars.tokens.pop(token, None)


def _counts(session: SessionEntry) -> str:
    """Such as "leg 2 · 47/60 steps". A bar has no tooltip to say what is counted."""
    counts = leg_and_steps(session)
    return f"{counts} steps" if counts and session.steps_cap else counts


def _percentage(session: SessionEntry) -> int | None:
    return min(100, 100 * session.steps // session.steps_cap) if session.steps_cap else None
