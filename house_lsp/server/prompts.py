"""Asking the person for words. LSP has no input box, so a plain client gets a file to write them in."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from house_lsp import limits
from house_lsp.rules.text import clip, one_line
from house_lsp.server.addresses import file_path
from house_lsp.server.client import Client
from house_lsp.server.picture import Json, Notice

_POLL_SECONDS = 0.2
_PATIENCE_SECONDS = 3600


async def ask(client: Client, state: str, title: str, prompt: str, then: Callable[[str], Awaitable[Json]]) -> Json:
    """Give the words to `then`. A plain client's command returns first, and `then` follows at the save."""
    prompt = one_line(clip(prompt, 500)).replace("](", "] (")
    if client.plugin:
        words = await client.request("house/input", {"title": title, "prompt": prompt})
        if isinstance(words, str):
            return await then(words)
        return {"ok": False, "outcome": "cancelled", "message": "Cancelled."}
    # A new name each time, or the editor would show its buffer of an earlier reply.
    uri = client.write(state, f"reply-{os.urandom(3).hex()}.txt", "")
    client.start(_await_save(file_path(uri) or "", then))
    client.show(uri)
    message = f"{title}: write in this file, and save it to send it. {prompt}"
    client.notice(Notice("done", message))
    return {"ok": True, "outcome": "prompted", "message": message, "uri": uri}


async def _await_save(path: str, then: Callable[[str], Awaitable[Json]]) -> None:
    deadline, seen = time.monotonic() + _PATIENCE_SECONDS, ""
    while time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
        words = ""
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            words = file.read(limits.REQUEST_BYTES + 1).strip()
        if words and words == seen:  # twice the same, so the editor has finished writing
            await then(words)
            return
        seen = words
