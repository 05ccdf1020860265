"""Leg and step counts as `$/progress`, for a client that has no status item."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import suppress

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from house_lsp.server.editor.client import Client
from house_lsp.server.protocol.snapshot import Json
from house_lsp.server.render.session import counts


class Progress:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._bars: dict[str, asyncio.Queue[Json]] = {}

    def show(self, sessions: Sequence[Json]) -> None:
        by_id = {session["id"]: session for session in sessions}
        for id, session in by_id.items():
            if session["live"] and session["legs"] and id not in self._bars:
                self._bars[id] = asyncio.Queue()
                self._client.start(self._draw(self._bars[id]))
        for id, updates in list(self._bars.items()):
            updates.put_nowait(session := by_id.get(id, {"live": False, "text": ""}))
            if not session["live"]:
                del self._bars[id]

    async def _draw(self, updates: asyncio.Queue[Json]) -> None:
        bars, token = self._client.server.work_done_progress, f"house-{os.urandom(4).hex()}"
        with suppress(JsonRpcException):
            await bars.create_async(token)
            message = counts(session := await updates.get())
            bars.begin(token, lsp.WorkDoneProgressBegin(title="house", message=message, percentage=_share(session)))
            while (session := await updates.get())["live"]:
                if message != (message := counts(session)):
                    bars.report(token, lsp.WorkDoneProgressReport(message=message, percentage=_share(session)))
            bars.end(token, lsp.WorkDoneProgressEnd(message=session["text"]))
        bars.tokens.pop(token, None)


def _share(session: Json) -> int | None:
    return min(100, 100 * session["steps"] // session["stepsCap"]) if session["stepsCap"] else None
