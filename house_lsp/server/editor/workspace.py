"""The houses of one editor's workspace, and what the editor has open."""

import asyncio
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.reports import queries
from house_lsp.platform import names, slashed
from house_lsp.progress import Progress
from house_lsp.server.buffers.unsaved import Buffer, OpenBuffers
from house_lsp.server.editor import hunk_actions
from house_lsp.server.editor.client import EditorClient
from house_lsp.server.editor.features import LanguageFeatures
from house_lsp.server.editor.plugin_feed import PluginFeed
from house_lsp.server.editor.progress import ProgressBars, WorkBars
from house_lsp.server.houses import grants
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.houses.thread import HouseThread, JobResult
from house_lsp.server.protocol.actions import Action
from house_lsp.server.protocol.arguments import NextArguments
from house_lsp.server.protocol.messages import FilesWrittenMessage, NextHunkReply
from house_lsp.server.protocol.snapshot import HouseNews, HouseSnapshot, LineBlame
from house_lsp.server.protocol.traits import ClientTraits
from house_lsp.server.protocol.uris import Addresses, HouseDocument, file_path, identity
from house_lsp.server.render.status import view_message
from house_lsp.server.render.walk import HunkWalk
from house_lsp.workspace.paths import find_root

_USE_SECONDS = 2
_CATCH_UP_SECONDS = 0.05
_GRANT_SECONDS = _BLAME_SECONDS = 1


class EditorWorkspace:
    """Passes what the editor does on to each house's thread, and draws what comes back. It runs on the event loop."""

    def __init__(self, client: EditorClient, encoding: str) -> None:
        self.client = client
        self.features = LanguageFeatures(client)
        self.feed = PluginFeed(client)
        # Each file in which a held change is edited, by `identity`, with the `house:` document that it stands for.
        self.edited_copies: dict[str, str] = {}
        self._encoding = encoding
        self._progress, self._work_bars = ProgressBars(client), WorkBars(client)
        self._threads: dict[str, HouseThread] = {}  # by their house's root
        self._open = OpenBuffers()
        self._walk = HunkWalk()
        self._used_at = float("-inf")

    @property
    def snapshots(self) -> list[HouseSnapshot]:
        return [thread.snapshot for thread in self._threads.values()]

    def serve_folders(self, uris: Iterable[str]) -> None:
        """Open the house of each workspace folder, and close the others."""
        folders_by_root: dict[str, list[tuple[str, str]]] = {}
        for folder in filter(None, map(file_path, uris)):
            root = find_root(folder) if os.path.isdir(folder) else folder
            folders_by_root.setdefault(root, []).append((names.real(folder), slashed.normpath(folder)))
        unwanted, self._threads = self._threads, {}
        for root, folders in folders_by_root.items():
            if root in unwanted:
                self._threads[root] = unwanted.pop(root)
            else:
                traits = ClientTraits(Addresses(root, tuple(folders)), self._encoding, self.client.plugin)
                self._threads[root] = HouseThread(traits, self, self._open)
        for thread in unwanted.values():
            thread.close()
        self._used_at = float("-inf")
        self.note_use()
        if unwanted or not folders_by_root:
            self.redraw(HouseNews())

    def close(self) -> None:
        for thread in self._threads.values():
            thread.close()
        for thread in self._threads.values():
            thread.join()
        self.client.close()

    def note_text(self, uri: str, text: str | None) -> None:
        """A buffer has this text now, or with None, is closed."""
        if not (path := file_path(uri)):
            return
        if side_uri := self.edited_copies.get(identity(uri)):
            with suppress(OSError):
                self.amend(side_uri, Path(path).read_text("utf-8", errors="replace") if text is None else text)
            return
        buffers = dict(self._open.buffers)
        previous = buffers.pop(uri, Buffer(""))
        if text is not None:
            buffers[uri] = previous._replace(text=text)
        self._set_open(self._open._replace(buffers=buffers))

    def note_save(self, uri: str) -> None:
        if buffer := self._open.buffers.get(uri):
            saved = Buffer(buffer.text, saved=buffer.text)
            self._set_open(self._open._replace(buffers={**self._open.buffers, uri: saved}))
        for thread in self._threads.values():
            thread.submit(lambda served: served.note_save(uri))

    def note_modified(self, uris: Iterable[str]) -> None:
        """Take a plugin's own list of its modified buffers."""
        self._set_open(self._open._replace(modified=tuple(uris)))

    def note_use(self) -> None:
        """The person is at this editor, so an agent's question may wait for them here."""
        if time.monotonic() - self._used_at > _USE_SECONDS:
            self._used_at = time.monotonic()
            for thread in self._threads.values():
                thread.submit(lambda served: served.editor.note_use())

    def amend(self, uri: str, text: str | None) -> None:
        """Take the person's version of a held file, whose `house:` document is `uri`."""
        document = HouseDocument.at(uri)
        self.thread_of(document).submit(lambda served: served.amend(document, text))

    async def catch_up(self, wait_for_busy: bool = False) -> None:
        """Let each house draw the editor's latest change. Unless told to, wait only a moment for a busy one."""
        turns = [thread.call(lambda _: None) for thread in self._threads.values()]
        all_drawn = asyncio.gather(*turns, return_exceptions=True)
        await asyncio.wait([all_drawn], timeout=None if wait_for_busy else _CATCH_UP_SECONDS)

    async def run_in_each(self, job: Callable[[ServedHouse], JobResult]) -> list[JobResult]:
        """Run a job in every house. One that can't be opened is passed over: that was reported when it broke."""
        results = []
        for thread in list(self._threads.values()):
            with suppress(HouseError):
                results.append(await thread.call(job))
        return results

    def thread_of(self, document: HouseDocument) -> HouseThread:
        for thread in self._threads.values():
            if thread.traits.addresses.house == document.house:
                return thread
        raise UsageError("that document's house isn't open. Open its folder.")

    async def find_thread(self, root: str | None, id: str | None, uri: str | None) -> HouseThread:
        """The house of the workspace folder `root`, else the one that has a document or an id, else the first."""
        if root is not None:
            folder = file_path(root)
            if folder and (found := self._threads.get(find_root(folder))):
                return found
            raise UsageError(f"{root} is no folder of this workspace. Give the file: URI of one.")
        if not (threads := list(self._threads.values())):
            raise UsageError("no folder is open. Open the workspace's folder.")
        if uri and (found := self.thread_around(uri)):
            return found
        if id and len(threads) > 1 and (found := await _thread_with_id(threads, id)):
            return found
        return threads[0]

    async def next_hunk(self, start: NextArguments) -> NextHunkReply | None:
        """The next unreviewed hunk: across files, in the order in which they deserve a look, and round again."""
        by_house = await self.run_in_each(lambda served: served.review.stops(start.skip_questions))
        files = [file for of_house in by_house for file in of_house]
        return self._walk.next_hunk(files, start.uri, start.line, start.backwards)

    async def actions_without_a_plugin(self, uri: str, first: int, last: int) -> list[Action]:
        """The code actions that stand in for a plugin's commands, on some lines of an open file."""
        if side_uri := self.edited_copies.get(identity(uri)):
            for question in view_message(self.snapshots).questions:
                if any(file.after_uri == side_uri for file in question.files):
                    return list(question.actions)
            return []
        if self.client.plugin or uri not in self._open.buffers or not (thread := self.thread_around(uri)):
            return []
        actions = hunk_actions.in_place_of_plugin_commands(thread.snapshot, uri, first, last)
        if (blame := await self.blame(uri, first)) and blame.show:
            actions.append(blame.show)
        if first == 0:
            with suppress(HouseError, TimeoutError):  # a busy house mustn't hold up the other actions
                revocations = thread.call(lambda served: grants.revocations_in(served, uri))
                actions += await asyncio.wait_for(revocations, _GRANT_SECONDS)
        return actions

    async def blame(self, uri: str, line: int, wait_for_busy: bool = False) -> LineBlame | None:
        """Who wrote a line of an open file. Unless told to wait, it does without a house that is busy."""
        is_open = uri in self._open.buffers or identity(uri) in map(identity, self._open.buffers)
        if is_open and (thread := self.thread_around(uri)):
            with suppress(HouseError, OSError):  # a timeout is one of those
                blamed = thread.call(lambda served: served.blame.at(uri, line))
                return await asyncio.wait_for(blamed, None if wait_for_busy else _BLAME_SECONDS)
        return None

    def redraw(self, news: HouseNews) -> None:
        """Show the houses' latest snapshots, and tell what has happened."""
        snapshots = self.snapshots
        if self.client.plugin and news.written_files:
            self.client.tell_plugin(FilesWrittenMessage(news.written_files))
        self.features.show(snapshots)
        if self.client.plugin:
            self.feed.send(snapshots, news.changed_documents)
        elif self.client.capability("window.work_done_progress"):
            self._progress.show([session.entry for snapshot in snapshots for session in snapshot.sessions])
        for notice in news.notices:
            self.client.notice(notice)

    def show_progress(self, root: str, progress: Progress | None) -> None:
        if self.client.capability("window.work_done_progress"):
            self._work_bars.show(root, progress)

    def error(self, message: str) -> None:
        self.client.error(message)

    def warning(self, message: str) -> None:
        self.client.warning(message)

    def thread_around(self, uri: str) -> HouseThread | None:
        """The innermost house that a file or a `house:` document belongs to."""
        house = HouseDocument.at(uri).house if uri.startswith("house:") else None
        for root in sorted(self._threads, key=len, reverse=True):
            addresses = self._threads[root].traits.addresses
            if addresses.house == house or addresses.path(uri):
                return self._threads[root]
        return None

    def _set_open(self, open_buffers: OpenBuffers) -> None:
        self._open = open_buffers
        for thread in self._threads.values():
            thread.set_open(open_buffers)


async def _thread_with_id(threads: list[HouseThread], id: str) -> HouseThread | None:
    """The house that knows an id. What is shown is searched first, since that waits for no thread."""
    for thread in threads:
        if any(finding.id == id for finding in thread.snapshot.findings):
            return thread
    for thread in threads:
        with suppress(HouseError):  # it was reported when it broke
            if await thread.call(lambda served: queries.kind_of(served.house, id)):
                return thread
    return None
