"""Speaking to the person through whatever the client can do."""

import asyncio
import os
import shutil
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from house_lsp.rules.text import clip, one_line, visible
from house_lsp.server.protocol.messages import PROTOCOL_VERSION, ConfirmRequest, NoticeMessage
from house_lsp.server.protocol.uris import file_path, file_uri
from house_lsp.server.protocol.wire import PluginMessage, to_json

_MOST_MESSAGE = 1000


class EditorClient:
    """The editor at the other end. It is a `plugin` if it speaks today's plugin protocol, or a later one.

    An outdated plugin is served like a client with none, so that no question goes unseen.
    """

    def __init__(self, server: LanguageServer, params: lsp.InitializeParams) -> None:
        self.server = server
        options = params.initialization_options if isinstance(params.initialization_options, dict) else {}
        has_plugin, version = options.get("plugin") is True, options.get("protocol")
        self.plugin = has_plugin and isinstance(version, int) and version >= PROTOCOL_VERSION
        self.has_outdated_plugin = has_plugin and not self.plugin
        self.follows_command_links = options.get("commandLinks") is True
        self.name = one_line(params.client_info.name) if params.client_info else "an editor"
        self._capabilities = params.capabilities
        self._tasks: set[asyncio.Task[Any]] = set()
        self._temporary_folders: set[str] = set()

    def capability(self, name: str) -> Any:
        """What the client declared under a dotted name, such as "window.work_done_progress", or None."""
        found: Any = self._capabilities
        for part in name.split("."):
            found = getattr(found, part, None)
        return found

    def start_task(self, work: Coroutine[Any, Any, Any]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)  # the loop holds it only weakly
        task.add_done_callback(self._tasks.discard)

    async def request(self, method: str, params: object = None) -> Any:
        """The client's reply, or None if it refuses."""
        with suppress(JsonRpcException):
            return await self.server.protocol.send_request_async(method, params)

    async def ask_plugin(self, request: PluginMessage) -> object:
        return await self.request(request.METHOD, to_json(request))

    def tell_plugin(self, notification: PluginMessage) -> None:
        self.server.protocol.notify(notification.METHOD, to_json(notification))

    async def confirm(self, message: str, button: str) -> bool:
        """Ask for a yes. A client that can't ask has given none."""
        if self.plugin:
            return await self.ask_plugin(ConfirmRequest(message, button)) is True
        choices = [lsp.MessageActionItem(title=button), lsp.MessageActionItem(title="Cancel")]
        params = lsp.ShowMessageRequestParams(lsp.MessageType.Warning, f"house: {without_links(message)}", choices)
        chosen = await self.request(lsp.WINDOW_SHOW_MESSAGE_REQUEST, params)
        return bool(chosen and chosen.title == button)

    def log(self, line: str) -> None:
        self.server.window_log_message(lsp.LogMessageParams(type=lsp.MessageType.Info, message=visible(line)))

    def error(self, message: str) -> None:
        self._show_message(lsp.MessageType.Error, message)

    def warning(self, message: str) -> None:
        self._show_message(lsp.MessageType.Warning, message)

    def notice(self, notice: NoticeMessage) -> None:
        if self.plugin:
            self.tell_plugin(replace(notice, message=_inert(notice.message)))
        elif notice.tone == "error":
            self.error(notice.message)
        elif notice.tone == "warning" and notice.kind != "question":
            self.warning(notice.message)
        else:
            self._show_message(lsp.MessageType.Info, notice.message)

    def show_document(self, uri: str, line: int | None = None) -> None:
        self.start_task(self._show_document(uri, line))

    def write_temporary(self, state_folder: str, name: str, text: str) -> str:
        """Put text in a real file for a plain client to open, and return its URI. It lasts as long as the server."""
        self._temporary_folders.add(folder := _temporary_folder(state_folder))
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8", newline="") as file:
            file.write(text)
        return file_uri(path)

    def temporary_uri(self, state_folder: str, name: str) -> str:
        """Where `write_temporary` will put a file of this name."""
        return file_uri(os.path.join(_temporary_folder(state_folder), name))

    def close(self) -> None:
        for folder in self._temporary_folders:
            shutil.rmtree(folder, ignore_errors=True)

    async def _show_document(self, uri: str, line: int | None) -> None:
        """If the client can't show it, say where it is."""
        params = lsp.ShowDocumentParams(uri=uri, take_focus=True)
        location = file_path(uri) or uri
        if line is not None:
            position = lsp.Position(line=line, character=0)
            params.selection = lsp.Range(start=position, end=position)
            location += f":{line + 1}"
        # Helix answers the request without declaring that it can.
        can_show = self.plugin or self.name == "helix" or self.capability("window.show_document.support")
        reply = await self.request(lsp.WINDOW_SHOW_DOCUMENT, params) if can_show else None
        if not (reply and reply.success):
            self._show_message(lsp.MessageType.Info, f"Open {location}")

    def _show_message(self, type: lsp.MessageType, message: str) -> None:
        self.server.window_show_message(lsp.ShowMessageParams(type=type, message=f"house: {_inert(message)}"))


def without_links(text: str) -> str:
    """Break Markdown's links. VS Code turns `[words](command:…)` in a notification into one that runs the command."""
    return text.replace("](", "] (")


def _temporary_folder(state_folder: str) -> str:
    return os.path.join(state_folder, f"shown-{os.getpid()}")


def _inert(message: str) -> str:
    return without_links(clip(visible(message), _MOST_MESSAGE))
