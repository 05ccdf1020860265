"""One run of a command, and its ways of telling the person how it went."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeVar

from house_lsp.errors import describe
from house_lsp.gate.live.editors import UnsavedError
from house_lsp.rules.text import listed, one_line
from house_lsp.server.editor import text_input
from house_lsp.server.editor.client import Client
from house_lsp.server.editor.workspace import EditorWorkspace
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.houses.thread import HouseThread
from house_lsp.server.protocol.snapshot import Json, Notice
from house_lsp.workspace.paths import state_folder

Result = TypeVar("Result")


class DeclinedError(Exception):
    """The person said no to a prompt."""


class Call(NamedTuple):
    workspace: EditorWorkspace
    thread: HouseThread

    @property
    def client(self) -> Client:
        return self.workspace.client

    @property
    def by(self) -> str:
        return self.client.name

    def paths(self, given: list[str]) -> list[str]:
        return list(map(self.thread.traits.addresses.from_argument, given))

    async def run(self, job: Callable[[ServedHouse], Result]) -> Result:
        return await self.thread.call(job)

    async def write(self, verb: str, job: Callable[[ServedHouse], Result]) -> Result:
        """Run a job that writes files. If unsaved text is in its way, a plugin offers to save that first."""
        try:
            return await self.run(job)
        except UnsavedError as error:
            if not self.client.reviews:
                raise
            paths = error.paths
        addresses = self.thread.traits.addresses
        uris = await self.run(
            lambda served: [uri for path in paths for uri in dict(served.buffers.of(path)) or [addresses.file(path)]]
        )
        message = one_line(
            f"There is unsaved text in {listed(paths, 3)}. Save it, and then {verb}? Your edits are kept."
        )
        if await self.client.request("house/save", {"uris": uris, "message": message}) is not True:
            raise DeclinedError
        return await self.run(job)

    async def ask(self, prompt: text_input.Prompt, then: Callable[[str], Awaitable[Json]]) -> Json:
        state = state_folder(self.thread.traits.addresses.root)
        return await text_input.ask(self.client, state, prompt, lambda words: reported(self.client, then(words)))

    def done(self, message: str, **more: object) -> Json:
        self.client.notice(Notice("done", message := one_line(message)))
        return {"ok": True, "message": message, **more}

    def shown(self, uri: str, line: int | None = None) -> Json:
        self.client.show(uri, line)
        return {"ok": True, "message": "Shown.", "uri": uri}


async def reported(client: Client, work: Awaitable[Json]) -> Json:
    try:
        return await work
    except DeclinedError:
        return text_input.CANCELLED
    except Exception as error:
        client.error(message := one_line(describe(error)))
        return {"ok": False, "message": message}
