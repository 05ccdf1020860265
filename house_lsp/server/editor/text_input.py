"""Asking the person for words. LSP has no input box, so a plain client gets a file to write them in."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from house_lsp import limits
from house_lsp.rules.text import clip, one_line
from house_lsp.server.editor.client import Client
from house_lsp.server.protocol.actions import Action
from house_lsp.server.protocol.snapshot import Json, Notice
from house_lsp.server.protocol.uris import file_path

CANCELLED: Json = {"ok": False, "outcome": "cancelled", "message": "Cancelled."}
_POLL_SECONDS = 0.2
_PATIENCE_SECONDS = 3600


class Prompt(NamedTuple):
    """`action` does the same with the words under `key`, so that a plugin can take them to another server."""

    title: str
    text: str
    action: Action
    key: str


async def ask(client: Client, state: str, asked: Prompt, then: Callable[[str], Awaitable[Json]]) -> Json:
    """Give the words to `then`. A plain client's command returns first, and `then` follows at the save."""
    title, prompt = asked.title, one_line(clip(asked.text, 500)).replace("](", "] (")
    if client.plugin:
        params = {"title": title, "prompt": prompt, "action": asked.action, "key": asked.key}
        words = await client.request("house/input", params)
        if isinstance(words, str):
            return await then(words)
        return CANCELLED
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
