"""The language server: each message of the protocol, and who handles it."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Generator
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from house_lsp import __version__
from house_lsp.errors import HouseError
from house_lsp.server.editor import hover
from house_lsp.server.editor.client import EditorClient
from house_lsp.server.editor.workspace import EditorWorkspace
from house_lsp.server.handlers import history, plugin, registry
from house_lsp.server.protocol.arguments import SomeArguments, parse_arguments
from house_lsp.server.protocol.messages import PROTOCOL_VERSION
from house_lsp.server.protocol.wire import to_json

_OUTDATED_PLUGIN = (
    "this editor's house plugin is older than the house that is installed. Update the plugin, and restart the editor. "
    "Until then, questions appear only as diagnostics, and you answer them with code actions."
)


class _HouseProtocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """Accept a `house/` message with no `params`. JSON-RPC allows that, and pygls would drop it with no reply."""
        if "jsonrpc" in data and str(data.get("method")).startswith("house/"):
            data.setdefault("params", None)
        return super().structure_message(data)

    @lsp_method(lsp.INITIALIZE)
    def lsp_initialize(self, params: lsp.InitializeParams) -> Generator[Any, Any, lsp.InitializeResult]:
        result: lsp.InitializeResult = yield from super().lsp_initialize(params)
        result.capabilities.experimental = {"house": {"protocol": PROTOCOL_VERSION}}
        return result


class HouseServer(LanguageServer):
    """The server, with every handler registered. `editor` is there from `initialize` on."""

    editor: EditorWorkspace

    def __init__(self) -> None:
        # pygls ends a line at a form feed and LSP doesn't, so incremental changes would corrupt such a buffer.
        sync = lsp.TextDocumentSyncKind.Full
        super().__init__("house-lsp", __version__, text_document_sync_kind=sync, protocol_cls=_HouseProtocol)
        for method, handler in _HANDLERS.items():
            self.feature(method, _OPTIONS.get(method))(handler)
        for method in plugin.REQUESTS:
            self.feature(method)(_request_handler(method))
        for method in plugin.NOTIFICATIONS:
            self.feature(method)(_notification_handler(method))
        for name in registry.COMMANDS:
            self.command(name)(_command_handler(name))


def serve() -> None:
    """Speak LSP on standard input and output, until the client leaves."""
    server = HouseServer()
    try:
        # pygls closes the stream that it is given, and the CLI still flushes its own.
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:
            server.start_io(stdout=output)
    finally:
        if hasattr(server, "editor"):
            server.editor.close()


def _command_handler(name: str) -> Callable[..., Awaitable[Any]]:
    async def execute(ls: HouseServer, *arguments: Any) -> Any:
        return to_json(await registry.execute(ls.editor, name, arguments))

    return execute


def _request_handler(method: str) -> Callable[[HouseServer, Any], Awaitable[Any]]:
    handler, model = plugin.REQUESTS[method]

    async def answer(ls: HouseServer, params: Any) -> Any:
        try:
            return to_json(await handler(ls.editor, _parse_params(method, model, params)))
        except HouseError as error:
            raise JsonRpcInvalidParams(message=str(error)) from None

    return answer


def _notification_handler(method: str) -> Callable[[HouseServer, Any], None]:
    handler, model = plugin.NOTIFICATIONS[method]

    def hear(ls: HouseServer, params: Any) -> None:
        try:
            handler(ls.editor, _parse_params(method, model, params))
        except HouseError as error:
            ls.editor.error(f"{error} Update the editor's plugin.")

    return hear


def _parse_params(method: str, model: type[SomeArguments], params: object) -> SomeArguments:
    """Check a plugin's parameters. Keys that this server doesn't know are passed over, since a plugin may be newer."""
    keys = (str(field.alias) for field in model.model_fields.values())
    return parse_arguments(method, model, [{key: getattr(params, key, None) for key in keys}])


def _initialize(ls: HouseServer, params: lsp.InitializeParams) -> None:
    ls.editor = EditorWorkspace(
        EditorClient(ls, params), lsp.PositionEncodingKind(ls.workspace.position_encoding).value
    )


def _initialized(ls: HouseServer, _: object) -> None:
    if ls.editor.client.has_outdated_plugin:
        ls.editor.error(_OUTDATED_PLUGIN)
    ls.editor.serve_folders([folder.uri for folder in ls.workspace.folders.values()] or [ls.workspace.root_uri or ""])


def _folders_changed(ls: HouseServer, _: object) -> None:
    ls.editor.serve_folders(folder.uri for folder in ls.workspace.folders.values())


def _opened(ls: HouseServer, params: lsp.DidOpenTextDocumentParams) -> None:
    uri = params.text_document.uri
    ls.editor.note_text(uri, params.text_document.text)
    ls.editor.features.publish_again(uri)
    ls.editor.feed.opened(uri, ls.editor.snapshots)
    _note_use(ls)


def _changed(ls: HouseServer, params: lsp.DidChangeTextDocumentParams) -> None:
    ls.editor.note_text(params.text_document.uri, ls.workspace.get_text_document(params.text_document.uri).source)
    _note_use(ls)


def _saved(ls: HouseServer, params: lsp.DidSaveTextDocumentParams) -> None:
    ls.editor.note_save(params.text_document.uri)
    _note_use(ls)


def _closed(ls: HouseServer, params: lsp.DidCloseTextDocumentParams) -> None:
    ls.editor.note_text(params.text_document.uri, None)
    ls.editor.feed.closed(params.text_document.uri)


def _note_use(ls: HouseServer) -> None:
    """Count a message as a sign of the person, except from a plugin: its buffers also reload with nobody there."""
    if not ls.editor.client.plugin:
        ls.editor.note_use()


async def _code_actions(ls: HouseServer, params: lsp.CodeActionParams) -> list[lsp.CodeAction | lsp.Command]:
    if params.context.only and lsp.CodeActionKind.QuickFix not in params.context.only:
        return []
    await ls.editor.catch_up()
    uri, range = params.text_document.uri, params.range
    more = await ls.editor.actions_without_a_plugin(uri, range.start.line, range.end.line)
    return ls.editor.features.code_actions(uri, range, more)


async def _lenses(ls: HouseServer, params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    await ls.editor.catch_up()
    return ls.editor.features.lenses(params.text_document.uri)


async def _hover(ls: HouseServer, params: lsp.HoverParams) -> lsp.Hover | None:
    _note_use(ls)
    editor, uri, line = ls.editor, params.text_document.uri, params.position.line
    blame, _ = await asyncio.gather(editor.blame(uri, line), editor.catch_up())
    link = history.link_to_diff(editor, uri, blame.show) if blame and blame.show else ""
    return editor.features.hover(uri, line, hover.blocks_of(blame, link) if blame else [])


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
