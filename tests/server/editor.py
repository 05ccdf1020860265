"""An editor for tests: pytest-lsp's client on a real server process."""

import asyncio
import time

from lsprotocol import types as lsp
from pytest_lsp import make_test_lsp_client

from tests.support.workspace import HOUSE

SERVER = [f"{HOUSE}-lsp"]
QUICK_FIXES = lsp.ClientCodeActionLiteralOptions(lsp.ClientCodeActionKindOptions(value_set=["quickfix"]))
NOTIFICATIONS = ("status", "view", "notice", "landed", "showDiff", "documentChanged")
NOTIFICATIONS += ("review", "hunks", "hunksMoved", "showReview")


async def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.01)
    return found


def plain(value):
    """pygls makes named tuples of the parameters of a custom method."""
    if hasattr(value, "_asdict"):
        return {name: plain(item) for name, item in value._asdict().items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


def names(actions):
    return [action["name"] for action in actions]


def lines(first, last=None):
    end = lsp.Position(line=first if last is None else last, character=0)
    return lsp.Range(start=lsp.Position(line=first, character=0), end=end)


class Editor:
    """Methods take a path below the first folder, or a URI."""

    def __init__(self, folders):
        self.folders = folders
        self.client = make_test_lsp_client()
        # lsprotocol takes any code action that has a command for a bare command.
        converter = self.client.protocol._converter
        converter.register_structure_hook(
            lsp.Command | lsp.CodeAction,
            lambda data, _: converter.structure(data, lsp.CodeAction if "kind" in data else lsp.Command),
        )
        self.heard = {name: [] for name in NOTIFICATIONS}
        self.prompts, self.typed, self.lens_refreshes = [], None, 0
        self.on_save = lambda: False
        for name in NOTIFICATIONS:
            self.client.feature(f"house/{name}")(lambda params, name=name: self.heard[name].append(plain(params)))

        @self.client.feature("house/input")
        def prompt(params):
            self.prompts.append(plain(params))
            return self.typed

        @self.client.feature("house/save")
        def save(params):
            self.prompts.append(plain(params))
            return self.on_save()

        @self.client.feature(lsp.WORKSPACE_CODE_LENS_REFRESH)
        def refresh(_):
            self.lens_refreshes += 1

    async def start(self, plugin=False, name="test editor", encoding="utf-16", bare=False, command=SERVER, **options):
        capabilities = lsp.ClientCapabilities(
            general=lsp.GeneralClientCapabilities(position_encodings=[encoding]),
            text_document=lsp.TextDocumentClientCapabilities(
                code_action=lsp.CodeActionClientCapabilities(code_action_literal_support=QUICK_FIXES)
            ),
            window=lsp.WindowClientCapabilities(
                work_done_progress=True, show_document=lsp.ShowDocumentClientCapabilities(support=True)
            ),
            workspace=lsp.WorkspaceClientCapabilities(
                code_lens=lsp.CodeLensWorkspaceClientCapabilities(refresh_support=True)
            ),
        )
        await self.client.start_io(*command)
        self.process = self.client._server
        params = lsp.InitializeParams(
            capabilities=lsp.ClientCapabilities() if bare else capabilities,
            client_info=lsp.ClientInfo(name=name),
            workspace_folders=[lsp.WorkspaceFolder(uri=folder.as_uri(), name=folder.name) for folder in self.folders],
            initialization_options={"plugin": True, **options} if plugin else None,
        )
        self.capabilities = (await self.client.initialize_session(params)).capabilities

    async def quit(self):
        if self.process.returncode is None:
            await self.client.shutdown_session()
        await self.client.stop()

    async def kill(self):
        self.process.kill()
        await self.process.wait()

    def uri(self, path):
        return path if path.startswith(("file:", "house:")) else (self.folders[0] / path).as_uri()

    def shown(self, path, code=None):
        return [one for one in self.client.diagnostics.get(self.uri(path), ()) if code in (None, one.code)]

    async def diagnostics(self, path, code):
        return await eventually(lambda: self.shown(path, code))

    async def cleared(self, path, code=None):
        await eventually(lambda: not self.shown(path, code))

    def messages(self, type=None):
        return [one.message for one in self.client.messages if type in (None, one.type)]

    def errors(self):
        return self.messages(lsp.MessageType.Error)

    async def latest(self, name, condition=bool):
        """Wait until the latest `house/NAME` meets a condition."""
        return await eventually(lambda: next(filter(condition, self.heard[name][-1:]), None))

    async def question(self):
        return (await self.latest("view", lambda view: view["questions"]))["questions"][-1]

    async def text(self, uri):
        return (await self.request("house/document", uri=uri))["text"]

    def type(self, path, text):
        """As a plugin reports typing."""
        self.change(path, text)
        self.notify("house/unsaved", uris=[self.uri(path)])

    def write(self, path, text):
        """As a plugin reports a save."""
        (self.folders[0] / path).write_text(text)
        self.change(path, text)
        self.save(path)
        self.notify("house/unsaved", uris=[])

    def open(self, path, text=None):
        text = (self.folders[0] / path).read_bytes().decode() if text is None else text
        item = lsp.TextDocumentItem(uri=self.uri(path), language_id="text", version=1, text=text)
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(text_document=item))

    def change(self, path, text):
        document = lsp.VersionedTextDocumentIdentifier(uri=self.uri(path), version=2)
        changes = [lsp.TextDocumentContentChangeWholeDocument(text=text)]
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, changes))

    def save(self, path):
        self.client.text_document_did_save(lsp.DidSaveTextDocumentParams(text_document=self._document(path)))

    def close(self, path):
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(text_document=self._document(path)))

    def notify(self, method, **params):
        self.client.protocol.notify(method, params)

    async def request(self, method, **params):
        return plain(await self.client.protocol.send_request_async(method, params))

    async def settle(self):
        """Return once the first folder's house has taken in all that was sent: a command waits its turn there."""
        count = len(self.client.messages)
        assert not (await self.execute("house.showLog", id="none"))["ok"]
        self.client.messages[count:] = [one for one in self.client.messages[count:] if "none" not in one.message]

    async def actions(self, path, first=0, last=None):
        """The code actions on some lines, as commands by title."""
        context = lsp.CodeActionContext(diagnostics=[])
        params = lsp.CodeActionParams(text_document=self._document(path), range=lines(first, last), context=context)
        self.offered = await self.client.text_document_code_action_async(params)
        return {one.title: one.command if isinstance(one, lsp.CodeAction) else one for one in self.offered}

    async def lenses(self, path):
        lenses = await self.client.text_document_code_lens_async(lsp.CodeLensParams(self._document(path)))
        return [(lens.range.start.line, lens.command.title) for lens in lenses]

    async def hover(self, path, line):
        params = lsp.HoverParams(text_document=self._document(path), position=lines(line).start)
        hover = await self.client.text_document_hover_async(params)
        return hover and hover.contents.value

    async def pick(self, path, title, line=0):
        """Run a code action exactly as it is given."""
        command = (await self.actions(path, line))[title]
        return await self.execute_raw(command.command, command.arguments)

    async def act(self, actions, name):
        """Run one of a plugin's actions exactly as it is given."""
        action = next(action for action in actions if action["name"] == name)
        return await self.execute_raw(action["command"], action["arguments"])

    async def execute(self, command, **argument):
        return await self.execute_raw(command, [argument])

    async def execute_raw(self, command, arguments):
        params = lsp.ExecuteCommandParams(command=command, arguments=arguments)
        return await self.client.workspace_execute_command_async(params)

    def _document(self, path):
        return lsp.TextDocumentIdentifier(uri=self.uri(path))
