"""The houses of one editor's workspace, and what the editor has open."""

import asyncio
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.reports import queries
from house_lsp.platform import names, slashed
from house_lsp.server.buffers.unsaved import Buffer, Open
from house_lsp.server.editor import hunk_actions
from house_lsp.server.editor.client import Client
from house_lsp.server.editor.features import LanguageFeatures
from house_lsp.server.editor.plugin_feed import PluginFeed
from house_lsp.server.editor.progress import Progress
from house_lsp.server.houses import grants
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.houses.thread import HouseThread
from house_lsp.server.protocol.actions import Action
from house_lsp.server.protocol.snapshot import Json, News, Snapshot
from house_lsp.server.protocol.traits import Traits
from house_lsp.server.protocol.uris import Addresses, Document, file_path, identity
from house_lsp.workspace.paths import find_root

Result = TypeVar("Result")

_USE_SECONDS = 2
_CATCH_UP_SECONDS = 0.05
_GRANT_SECONDS = 1


class EditorWorkspace:
    def __init__(self, client: Client, encoding: str) -> None:
        self.client, self._encoding = client, encoding
        self.error, self.warning = client.error, client.warning
        self.features = LanguageFeatures(client)
        self.feed = PluginFeed(client)
        self.copies: dict[str, str] = {}  # each file in which a held change is edited, with the side that it stands for
        self._progress = Progress(client)
        self._threads: dict[str, HouseThread] = {}
        self._open = Open()
        self._used = float("-inf")

    @property
    def snapshots(self) -> list[Snapshot]:
        return [thread.snapshot for thread in self._threads.values()]

    def serve(self, uris: Iterable[str]) -> None:
        """Open the house of each workspace folder, and close the others."""
        roots: dict[str, list[tuple[str, str]]] = {}
        for given in filter(None, map(file_path, uris)):
            root = find_root(given) if os.path.isdir(given) else given
            roots.setdefault(root, []).append((names.real(given), slashed.normpath(given)))
        before, self._threads = self._threads, {}
        for root, folders in roots.items():
            traits = Traits(Addresses(root, tuple(folders)), self._encoding, self.client.plugin, self.client.reviews)
            self._threads[root] = before.pop(root) if root in before else HouseThread(traits, self, self._open)
        for thread in before.values():
            thread.close()
        self._used = float("-inf")
        self.used()
        if before or not roots:
            self.redraw(News())

    def close(self) -> None:
        for thread in self._threads.values():
            thread.close()
        for thread in self._threads.values():
            thread.join()
        self.client.close()

    def edited(self, uri: str, text: str | None) -> None:
        """A buffer has this text now, or with None, is closed."""
        if side := self.copies.get(identity(uri)):
            with suppress(OSError):
                self.amend(
                    side, Path(file_path(uri) or "").read_text("utf-8", errors="replace") if text is None else text
                )
        elif file_path(uri):
            buffers = dict(self._open.buffers)
            previous = buffers.pop(uri, Buffer(""))
            if text is not None:
                buffers[uri] = previous._replace(text=text)
            self._take(self._open._replace(buffers=buffers))

    def saved(self, uri: str) -> None:
        if buffer := self._open.buffers.get(uri):
            self._take(self._open._replace(buffers={**self._open.buffers, uri: Buffer(buffer.text, buffer.text)}))
        for thread in self._threads.values():
            thread.submit(lambda served: served.saved(uri))

    def modified(self, uris: Iterable[str]) -> None:
        self._take(self._open._replace(modified=tuple(uris)))

    def amend(self, uri: str, text: str | None) -> None:
        side = Document.at(uri)
        self.named(side.house).submit(lambda served: served.amend(side, text))

    def used(self) -> None:
        if time.monotonic() - self._used > _USE_SECONDS:
            self._used = time.monotonic()
            for thread in self._threads.values():
                thread.submit(lambda served: served.editor.note_use())

    async def catch_up(self) -> None:
        """Give each house a moment to draw the editor's latest change. A busy one isn't waited for."""
        looks = asyncio.gather(*(thread.call(bool) for thread in self._threads.values()), return_exceptions=True)
        await asyncio.wait([looks], timeout=_CATCH_UP_SECONDS)

    async def from_each(self, job: Callable[[ServedHouse], Result]) -> list[Result]:
        """A house that can't be opened is passed over: that was reported when it broke."""
        results = []
        for thread in list(self._threads.values()):
            with suppress(HouseError):
                results.append(await thread.call(job))
        return results

    def named(self, house: str) -> HouseThread:
        for thread in self._threads.values():
            if thread.traits.addresses.house == house:
                return thread
        raise UsageError("that document's house isn't open. Open its folder.")

    async def holding(self, root: str | None, id: str | None = None, uri: str | None = None) -> HouseThread:
        """The house of a workspace folder, else the one that has a document or an id, else the first."""
        if root is not None:
            if found := self._threads.get(find_root(path) if (path := file_path(root)) else ""):
                return found
            raise UsageError(f"{root} is no folder of this workspace. Give the file: URI of one.")
        if not (threads := list(self._threads.values())):
            raise UsageError("no folder is open. Open the workspace's folder.")
        if uri and (found := self._around(uri)):
            return found
        for thread in threads if id and len(threads) > 1 else ():
            if any(finding.id == id for finding in thread.snapshot.findings):
                return thread
        for thread in threads if id and len(threads) > 1 else ():
            with suppress(HouseError):  # it was reported when it broke
                if await thread.call(lambda served: queries.kind_of(served.house, id or "")):
                    return thread
        return threads[0]

    async def next_hunk(self, uri: str | None, line: int | None, backwards: bool) -> Json | None:
        """Across files, in the order in which they deserve a look, and round again."""
        files = [file for some in await self.from_each(lambda served: served.review.stops()) for file in some]
        stops = [(number, at) for number, (_, lines) in enumerate(files) for at in lines]
        if not stops:
            return None
        number = next((number for number, (one, _) in enumerate(files) if identity(one) == identity(uri or "")), None)
        here = (number, -1 if line is None else line) if number is not None else (len(files), 0)
        if backwards:
            index = max((index for index, stop in enumerate(stops) if stop < here), default=len(stops) - 1)
        else:
            index = next((index for index, stop in enumerate(stops) if stop > here), 0)
        number, line = stops[index]
        return {"uri": files[number][0], "line": line, "text": f"Change {index + 1:,} of {len(stops):,}"}

    async def without_a_plugin(self, uri: str, first: int, last: int) -> list[Action]:
        """The code actions that stand in for a plugin's commands, in an open file."""
        if side := self.copies.get(identity(uri)):
            asked = (item.json for snapshot in self.snapshots for item in snapshot.questions)
            return next((one["actions"] for one in asked if any(file["afterUri"] == side for file in one["files"])), [])
        thread = self._around(uri) if not self.client.plugin and uri in self._open.buffers else None
        if not thread:
            return []
        offers = hunk_actions.without_a_plugin(thread.snapshot, uri, first, last)
        if first == 0:
            with suppress(HouseError, TimeoutError):  # a busy house mustn't hold up the other actions
                offers += await asyncio.wait_for(
                    thread.call(lambda served: grants.offers_in(served, uri)), _GRANT_SECONDS
                )
        return offers

    def redraw(self, news: News) -> None:
        snapshots = self.snapshots
        if self.client.plugin and news.landed:
            self.client.notify("house/landed", {"uris": news.landed})
        self.features.show(snapshots)
        if self.client.plugin:
            self.feed.send(snapshots, news.documents)
        elif self.client.capability("window.work_done_progress"):
            self._progress.show([item.json for snapshot in snapshots for item in snapshot.sessions])
        for notice in news.notices:
            self.client.notice(notice)

    def _around(self, uri: str) -> HouseThread | None:
        threads = sorted(self._threads.values(), key=lambda thread: len(thread.traits.addresses.root), reverse=True)
        house = Document.at(uri).house if uri.startswith("house:") else None
        inside = (one for one in threads if one.traits.addresses.house == house or one.traits.addresses.path(uri))
        return next(inside, None)

    def _take(self, now: Open) -> None:
        self._open = now
        for thread in self._threads.values():
            thread.take(now)
