"""One run of a command, and its ways of telling the person how it went."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from house_lsp.errors import describe
from house_lsp.gate.live.editors import UnsavedError
from house_lsp.rules.text import listed, one_line
from house_lsp.server.editor import text_input
from house_lsp.server.editor.client import EditorClient
from house_lsp.server.editor.workspace import EditorWorkspace
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.houses.thread import HouseThread, JobResult
from house_lsp.server.protocol.messages import InputRequest, NoticeMessage, SaveRequest, ShowDiffMessage
from house_lsp.server.protocol.results import CANCELLED, CommandReply
from house_lsp.server.protocol.uris import Addresses
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.paths import state_folder


class SaveDeclinedError(Exception):
    """The person chose not to save the buffers that were in a command's way."""


class CommandContext(NamedTuple):
    """What a command's handler works with: the editor, and the house that the command is about."""

    workspace: EditorWorkspace
    thread: HouseThread

    @property
    def client(self) -> EditorClient:
        return self.workspace.client

    @property
    def addresses(self) -> Addresses:
        return self.thread.traits.addresses

    @property
    def by(self) -> str:
        """Who the ledger says has acted."""
        return self.client.name

    def paths(self, arguments: list[str]) -> list[str]:
        """The house's paths for those of a command's argument, which may be URIs."""
        return list(map(self.addresses.from_argument, arguments))

    async def run(self, job: Callable[[ServedHouse], JobResult]) -> JobResult:
        """Run a job on the house's thread."""
        return await self.thread.call(job)

    async def run_offering_to_save(
        self,
        verb: str,
        job: Callable[[ServedHouse], JobResult],
        before_saving: Callable[[ServedHouse], list[str]] = lambda _: [],
    ) -> JobResult:
        """Run a job that writes files. If unsaved text is in its way, a plugin offers to save that first.

        `before_saving` runs before that offer, and returns the files that may be saved over a newer text on disk.
        """
        try:
            return await self.run(job)
        except UnsavedError as error:
            if not self.client.plugin:
                raise
            paths = error.paths
        uris = await self.run(lambda served: served.uris_of(paths))
        overwrite = await self.run(lambda served: served.uris_of(set(before_saving(served)).intersection(paths)))
        message = f"There is unsaved text in {listed(paths, 3)}. Save it, and then {verb}? Your edits are kept."
        if await self.client.ask_plugin(SaveRequest(uris, overwrite, one_line(message))) is not True:
            raise SaveDeclinedError
        return await self.run(job)

    async def ask_for_words(self, request: InputRequest, use_words: text_input.WordsHandler) -> CommandReply:
        folder = state_folder(self.addresses.root)
        return await text_input.ask_for_words(
            self.client, folder, request, lambda words: reporting_failure(self.client, use_words(words))
        )

    def announce(self, reply: CommandReply) -> CommandReply:
        """Tell the person of a success, and return it as the command's result."""
        reply = replace(reply, message=one_line(reply.message))
        self.client.notice(NoticeMessage("done", reply.message))
        return reply

    async def show_diff(
        self, for_plugin: Callable[[ServedHouse], ShowDiffMessage], write_file: Callable[[ServedHouse], str]
    ) -> CommandReply:
        """A plugin draws the diff itself. Any other client opens the file whose URI `write_file` returns."""
        if not self.client.plugin:
            return self.show(await self.run(write_file))
        message = await self.run(for_plugin)
        self.client.tell_plugin(message)
        return CommandReply(message="Shown.", uri=message.files[0].after_uri)

    def show(self, uri: str) -> CommandReply:
        self.client.show_document(uri)
        return CommandReply(message="Shown.", uri=uri)


async def reporting_failure(client: EditorClient, work: Awaitable[CommandReply]) -> CommandReply:
    """Await a command. If it fails, tell the person why, and return that as its result."""
    try:
        return await work
    except SaveDeclinedError:
        return CANCELLED
    except Exception as error:
        message = one_line(describe(error))
        client.error(message)
        return CommandReply(ok=False, message=message)
