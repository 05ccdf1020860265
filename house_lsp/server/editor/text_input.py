"""Asking the person for words. LSP has no input box, so a plain client gets a file to write them in."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from house_lsp import limits
from house_lsp.rules.text import clip, one_line
from house_lsp.server.editor.client import EditorClient, without_links
from house_lsp.server.protocol.messages import InputRequest, NoticeMessage
from house_lsp.server.protocol.results import CANCELLED, CommandReply
from house_lsp.server.protocol.uris import file_path

WordsHandler = Callable[[str], Awaitable[CommandReply]]

_POLL_SECONDS = 0.2
_PATIENCE_SECONDS = 3600


async def ask_for_words(
    client: EditorClient, state_folder: str, request: InputRequest, use_words: WordsHandler
) -> CommandReply:
    """Ask, and give the words to `use_words`. In a plain client this returns at once, and that follows at the save."""
    request = replace(request, prompt=without_links(one_line(clip(request.prompt, 500))))
    if client.plugin:
        words = await client.ask_plugin(request)
        return await use_words(words) if isinstance(words, str) else CANCELLED
    # A new name each time, or the editor would show its buffer of an earlier reply.
    uri = client.write_temporary(state_folder, f"reply-{os.urandom(3).hex()}.txt", "")
    client.start_task(_use_words_once_saved(file_path(uri) or "", use_words))
    client.show_document(uri)
    message = f"{request.title}: write in this file, and save it to send it. {request.prompt}"
    client.notice(NoticeMessage("done", message))
    return CommandReply(message=message, outcome="prompted", uri=uri)


async def _use_words_once_saved(path: str, use_words: WordsHandler) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    previous = ""
    while time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
        words = ""
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            words = file.read(limits.REQUEST_BYTES + 1).strip()
        if words and words == previous:  # twice the same, so the editor has finished writing
            await use_words(words)
            return
        previous = words
