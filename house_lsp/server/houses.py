"""The houses of one editor's workspace, and what the editor has open."""

import asyncio
import os
import time
from collections.abc import Iterable

from house_lsp.errors import HouseError, UsageError
from house_lsp.server import status
from house_lsp.server.addresses import Addresses, file_path, identity
from house_lsp.server.board import Board
from house_lsp.server.buffers import Buffer, Open
from house_lsp.server.client import Client
from house_lsp.server.files import Audience
from house_lsp.server.folder import Folder
from house_lsp.server.picture import Json, News
from house_lsp.server.progress import Progress
from house_lsp.workspace.paths import find_root

_USE_SECONDS = 2
_CATCH_UP_SECONDS = 0.05
_VIEWS = ("questions", "trials", "sessions")


class Houses:
    def __init__(self, client: Client, encoding: str) -> None:
        self.client, self._encoding = client, encoding
        self.error, self.warning = client.error, client.warning
        self.board = Board(client)
        self.fetched: dict[str, str] = {}  # the `house:` documents that the plugin shows, by identity
        self._progress = Progress(client)
        self._folders: dict[str, Folder] = {}
        self._open = Open()
        self._sent: dict[str, Json] = {}
        self._used = float("-inf")

    def serve(self, uris: Iterable[str]) -> None:
        """Open the house of each workspace folder, and close the others."""
        roots: dict[str, list[tuple[str, str]]] = {}
        for given in filter(None, map(file_path, uris)):
            root = find_root(given) if os.path.isdir(given) else given
            roots.setdefault(root, []).append((os.path.realpath(given), os.path.normpath(given)))
        before, self._folders = self._folders, {}
        for root, folders in roots.items():
            audience = Audience(Addresses(root, tuple(folders)), self.client.plugin, self._encoding)
            self._folders[root] = before.pop(root) if root in before else Folder(audience, self, self._open)
        for folder in before.values():
            folder.close()
        self._used = float("-inf")
        self.used()
        if before or not roots:
            self.redraw(News())

    def close(self) -> None:
        for folder in self._folders.values():
            folder.close()
        for folder in self._folders.values():
            folder.join()
        self.client.close()

    def edited(self, uri: str, text: str | None) -> None:
        """A buffer has this text now, or with None, is closed."""
        buffers = dict(self._open.buffers)
        previous = buffers.pop(uri, Buffer(""))
        if text is not None and file_path(uri):
            buffers[uri] = previous._replace(text=text)
        self._take(self._open._replace(buffers=buffers))

    def saved(self, uri: str) -> None:
        if buffer := self._open.buffers.get(uri):
            self._take(self._open._replace(buffers={**self._open.buffers, uri: Buffer(buffer.text, buffer.text)}))
        for folder in self._folders.values():
            folder.submit(lambda desk: desk.saved(uri))

    def modified(self, uris: Iterable[str]) -> None:
        self._take(self._open._replace(modified=tuple(uris)))

    def used(self) -> None:
        if time.monotonic() - self._used > _USE_SECONDS:
            self._used = time.monotonic()
            for folder in self._folders.values():
                folder.submit(lambda desk: desk.editor.note_use())

    async def catch_up(self) -> None:
        """Give each house a moment to draw the editor's latest change. A busy one isn't waited for."""
        looks = asyncio.gather(*(folder.call(bool) for folder in self._folders.values()), return_exceptions=True)
        await asyncio.wait([looks], timeout=_CATCH_UP_SECONDS)

    def named(self, house: str) -> Folder:
        for folder in self._folders.values():
            if folder.audience.addresses.house == house:
                return folder
        raise UsageError("that document's house isn't open. Open its folder.")

    async def holding(self, id: str | None, root: str | None) -> Folder:
        """The house of a workspace folder, else the one that has an id, else the first."""
        if root is not None:
            if found := self._folders.get(find_root(path) if (path := file_path(root)) else ""):
                return found
            raise UsageError(f"{root} is no folder of this workspace. Give the file: URI of one.")
        if not (folders := list(self._folders.values())):
            raise UsageError("no folder is open. Open the workspace's folder.")
        for folder in folders if id and len(folders) > 1 else ():
            if any(finding.id == id for finding in folder.picture.findings):
                return folder
        for folder in folders if id and len(folders) > 1 else ():
            try:
                if await folder.call(lambda desk: any(desk.house.views.has(view, id or "") for view in _VIEWS)):
                    return folder
            except HouseError:
                continue  # it was reported when it broke
        return folders[0]

    def status(self) -> Json:
        return status.status([folder.picture for folder in self._folders.values()])

    def view(self) -> Json:
        return status.view([folder.picture for folder in self._folders.values()])

    def redraw(self, news: News) -> None:
        client, notify = self.client, self.client.server.protocol.notify
        if client.plugin and news.landed:
            notify("house/landed", {"uris": news.landed})
        self.board.show(finding for folder in self._folders.values() for finding in folder.picture.findings)
        if client.plugin:
            for method, params in (("house/view", self.view()), ("house/status", self.status())):
                if params != self._sent.get(method):
                    self._sent[method] = params
                    notify(method, params)
            for uri in filter(None, (self.fetched.get(identity(uri)) for uri in news.documents)):
                notify("house/documentChanged", {"uri": uri})
        elif client.capability("window.work_done_progress"):
            self._progress.show(self.status()["sessions"])
        for notice in news.notices:
            client.notice(notice)

    def _take(self, now: Open) -> None:
        self._open = now
        for folder in self._folders.values():
            folder.take(now)
