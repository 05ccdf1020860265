"""Speaking to the person through whatever the client can do."""

import asyncio
import os
import shutil
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from house_lsp.rules.text import clip, one_line, visible
from house_lsp.server.protocol.snapshot import Notice
from house_lsp.server.protocol.uris import file_path, file_uri

PROTOCOL = 2
_MOST_MESSAGE = 1000


class Client:
    def __init__(self, server: LanguageServer, params: lsp.InitializeParams) -> None:
        self.server = server
        options = params.initialization_options
        self.plugin = isinstance(options, dict) and options.get("plugin") is True
        version = options.get("protocol") if isinstance(options, dict) else None
        self.reviews = self.plugin and isinstance(version, int) and version >= PROTOCOL
        self.name = one_line(params.client_info.name) if params.client_info else "an editor"
        self._capabilities = params.capabilities
        self._tasks: set[asyncio.Task[Any]] = set()
        self._folders: set[str] = set()

    def capability(self, name: str) -> Any:
        found: Any = self._capabilities
        for part in name.split("."):
            found = getattr(found, part, None)
        return found

    def start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._tasks.add(task)  # the loop holds it only weakly
        task.add_done_callback(self._tasks.discard)
        return task

    async def request(self, method: str, params: object = None) -> Any:
        """The client's reply, or None if it refuses."""
        with suppress(JsonRpcException):
            return await self.server.protocol.send_request_async(method, params)

    def error(self, message: str) -> None:
        self._say(lsp.MessageType.Error, message)

    def warning(self, message: str) -> None:
        self._say(lsp.MessageType.Warning, message)

    def notice(self, notice: Notice) -> None:
        said = notice._asdict() | {"message": _inert(notice.message)}
        if self.reviews:
            self.notify("house/notice", said)
        elif notice.tone == "error":
            self.error(notice.message)
        elif self.plugin:
            self.notify("house/notice", {key: said[key] for key in ("kind", "message", "actions")})
        elif notice.tone == "warning" and notice.kind != "question":
            self.warning(notice.message)
        else:
            self._say(lsp.MessageType.Info, notice.message)

    def notify(self, method: str, params: object) -> None:
        self.server.protocol.notify(method, params)

    def show(self, uri: str, line: int | None = None) -> None:
        self.start(self._show(uri, line))

    def write(self, state: str, name: str, text: str) -> str:
        """Put text in a real file for a plain client to open, and return its URI. It lasts as long as the server."""
        self._folders.add(folder := os.path.join(state, f"shown-{os.getpid()}"))
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8", newline="") as file:
            file.write(text)
        return file_uri(path)

    def close(self) -> None:
        for folder in self._folders:
            shutil.rmtree(folder, ignore_errors=True)

    async def _show(self, uri: str, line: int | None) -> None:
        # Helix answers the request without declaring that it can.
        able = self.plugin or self.name == "helix" or self.capability("window.show_document.support")
        at = None if line is None else lsp.Position(line=line, character=0)
        params = lsp.ShowDocumentParams(uri=uri, take_focus=True, selection=lsp.Range(start=at, end=at) if at else None)
        reply = await self.request(lsp.WINDOW_SHOW_DOCUMENT, params) if able else None
        if not (reply and reply.success):
            self._say(lsp.MessageType.Info, f"Open {file_path(uri) or uri}{'' if line is None else f':{line + 1}'}")

    def _say(self, type: lsp.MessageType, message: str) -> None:
        self.server.window_show_message(lsp.ShowMessageParams(type=type, message=f"house: {_inert(message)}"))


def _inert(message: str) -> str:
    """VS Code turns `[words](command:…)` in a notification into a link that runs the command."""
    return clip(visible(message), _MOST_MESSAGE).replace("](", "] (")
