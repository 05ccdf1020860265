"""The language server: each message of the protocol, and who handles it."""

from collections.abc import Awaitable, Callable, Generator
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from house_lsp import __version__
from house_lsp.errors import HouseError
from house_lsp.server.editor.client import PROTOCOL, Client
from house_lsp.server.editor.workspace import EditorWorkspace
from house_lsp.server.handlers import plugin, registry
from house_lsp.server.protocol.arguments import Given, checked
from house_lsp.server.protocol.snapshot import Json


class _Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """JSON-RPC lets `params` be left out, and pygls would drop such a message of ours without a reply."""
        if "jsonrpc" in data and str(data.get("method")).startswith("house/"):
            data.setdefault("params", None)
        return super().structure_message(data)

    @lsp_method(lsp.INITIALIZE)
    def lsp_initialize(self, params: lsp.InitializeParams) -> Generator[Any, Any, lsp.InitializeResult]:
        result: lsp.InitializeResult = yield from super().lsp_initialize(params)
        result.capabilities.experimental = {"house": {"protocol": PROTOCOL}}
        return result


class HouseServer(LanguageServer):
    """`editor` is there from `initialize` on."""

    editor: EditorWorkspace

    def __init__(self) -> None:
        # pygls ends a line at a form feed and LSP doesn't, so incremental changes would corrupt such a buffer.
        sync = lsp.TextDocumentSyncKind.Full
        super().__init__("house-lsp", __version__, text_document_sync_kind=sync, protocol_cls=_Protocol)
        for method, handler in _HANDLERS.items():
            self.feature(method, _OPTIONS.get(method))(handler)
        for method in plugin.REQUESTS:
            self.feature(method)(_request(method))
        for method in plugin.NOTIFICATIONS:
            self.feature(method)(_notification(method))
        for name in registry.COMMANDS:
            self.command(name)(_command(name))


def serve() -> None:
    """Speak LSP on standard input and output, until the client leaves."""
    server = HouseServer()
    try:
        server.start_io()
    finally:
        if hasattr(server, "editor"):
            server.editor.close()


def _command(name: str) -> Callable[..., Awaitable[Json]]:
    async def execute(ls: HouseServer, *arguments: Any) -> Json:
        return await registry.execute(ls.editor, name, arguments)

    return execute


def _request(method: str) -> Callable[[HouseServer, Any], Awaitable[Json | None]]:
    handler, model = plugin.REQUESTS[method]

    async def answer(ls: HouseServer, params: Any) -> Json | None:
        try:
            return await handler(ls.editor, _given(method, model, params))
        except HouseError as error:
            raise JsonRpcInvalidParams(message=str(error)) from None

    return answer


def _notification(method: str) -> Callable[[HouseServer, Any], None]:
    handler, model = plugin.NOTIFICATIONS[method]

    def hear(ls: HouseServer, params: Any) -> None:
        try:
            handler(ls.editor, _given(method, model, params))
        except HouseError as error:
            ls.editor.error(f"{error} Update the editor's plugin.")

    return hear


def _given(method: str, model: type[Given], params: object) -> Given:
    """Keys that this server doesn't know are passed over, since a plugin may be newer."""
    keys = (str(field.alias) for field in model.model_fields.values())
    return checked(method, model, [{key: getattr(params, key, None) for key in keys}])


def _initialize(ls: HouseServer, params: lsp.InitializeParams) -> None:
    ls.editor = EditorWorkspace(Client(ls, params), lsp.PositionEncodingKind(ls.workspace.position_encoding).value)


def _initialized(ls: HouseServer, _: object) -> None:
    ls.editor.serve([folder.uri for folder in ls.workspace.folders.values()] or [ls.workspace.root_uri or ""])


def _folders_changed(ls: HouseServer, _: object) -> None:
    ls.editor.serve(folder.uri for folder in ls.workspace.folders.values())


def _opened(ls: HouseServer, params: lsp.DidOpenTextDocumentParams) -> None:
    uri = params.text_document.uri
    ls.editor.edited(uri, params.text_document.text)
    ls.editor.features.show_again(uri)
    ls.editor.feed.opened(uri, ls.editor.snapshots)
    _sign_of_use(ls)


def _changed(ls: HouseServer, params: lsp.DidChangeTextDocumentParams) -> None:
    ls.editor.edited(params.text_document.uri, ls.workspace.get_text_document(params.text_document.uri).source)
    _sign_of_use(ls)


def _saved(ls: HouseServer, params: lsp.DidSaveTextDocumentParams) -> None:
    ls.editor.saved(params.text_document.uri)
    _sign_of_use(ls)


def _closed(ls: HouseServer, params: lsp.DidCloseTextDocumentParams) -> None:
    ls.editor.edited(params.text_document.uri, None)
    ls.editor.feed.closed(params.text_document.uri)


def _sign_of_use(ls: HouseServer) -> None:
    """A plugin says so itself, since a buffer also changes when it reloads with nobody there."""
    if not ls.editor.client.plugin:
        ls.editor.used()


async def _code_actions(ls: HouseServer, params: lsp.CodeActionParams) -> list[lsp.CodeAction | lsp.Command]:
    if params.context.only and lsp.CodeActionKind.QuickFix not in params.context.only:
        return []
    await ls.editor.catch_up()
    uri, range = params.text_document.uri, params.range
    more = await ls.editor.without_a_plugin(uri, range.start.line, range.end.line)
    return ls.editor.features.code_actions(uri, range, more)


async def _lenses(ls: HouseServer, params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    await ls.editor.catch_up()
    return ls.editor.features.lenses(params.text_document.uri)


async def _hover(ls: HouseServer, params: lsp.HoverParams) -> lsp.Hover | None:
    _sign_of_use(ls)
    await ls.editor.catch_up()
    return ls.editor.features.hover(params.text_document.uri, params.position)


_HANDLERS: dict[str, Callable[[HouseServer, Any], object]] = {
    lsp.INITIALIZE: _initialize,
    lsp.INITIALIZED: _initialized,
    lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: _folders_changed,
    lsp.TEXT_DOCUMENT_DID_OPEN: _opened,
    lsp.TEXT_DOCUMENT_DID_CHANGE: _changed,
    lsp.TEXT_DOCUMENT_DID_SAVE: _saved,
    lsp.TEXT_DOCUMENT_DID_CLOSE: _closed,
    lsp.TEXT_DOCUMENT_CODE_ACTION: _code_actions,
    lsp.TEXT_DOCUMENT_CODE_LENS: _lenses,
    lsp.TEXT_DOCUMENT_HOVER: _hover,
}
_OPTIONS = {lsp.TEXT_DOCUMENT_CODE_ACTION: lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix])}
