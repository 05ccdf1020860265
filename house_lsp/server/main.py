"""The language server: each message of the protocol, and who handles it."""

from collections.abc import Awaitable, Callable
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from house_lsp import __version__
from house_lsp.errors import HouseError
from house_lsp.server import commands
from house_lsp.server.addresses import Document, identity
from house_lsp.server.client import Client
from house_lsp.server.houses import Houses
from house_lsp.server.picture import Json


class HouseServer(LanguageServer):
    """`houses` is there from `initialize` on."""

    houses: Houses

    def __init__(self) -> None:
        # pygls ends a line at a form feed and LSP doesn't, so incremental changes would corrupt such a buffer.
        super().__init__("house-lsp", __version__, text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
        for method, handler in _HANDLERS.items():
            self.feature(method, _OPTIONS.get(method))(handler)
        for name in commands.COMMANDS:
            self.command(name)(_command(name))


def serve() -> None:
    """Speak LSP on standard input and output, until the client leaves."""
    server = HouseServer()
    try:
        server.start_io()
    finally:
        if hasattr(server, "houses"):
            server.houses.close()


def _command(name: str) -> Callable[..., Awaitable[Json]]:
    async def execute(ls: HouseServer, *arguments: Any) -> Json:
        return await commands.execute(ls.houses, name, arguments)

    return execute


def _initialize(ls: HouseServer, params: lsp.InitializeParams) -> None:
    ls.houses = Houses(Client(ls, params), lsp.PositionEncodingKind(ls.workspace.position_encoding).value)


def _initialized(ls: HouseServer, _: object) -> None:
    ls.houses.serve([folder.uri for folder in ls.workspace.folders.values()] or [ls.workspace.root_uri or ""])


def _folders_changed(ls: HouseServer, _: object) -> None:
    ls.houses.serve(folder.uri for folder in ls.workspace.folders.values())


def _opened(ls: HouseServer, params: lsp.DidOpenTextDocumentParams) -> None:
    ls.houses.edited(params.text_document.uri, params.text_document.text)
    ls.houses.board.show_again(params.text_document.uri)
    _sign_of_use(ls)


def _changed(ls: HouseServer, params: lsp.DidChangeTextDocumentParams) -> None:
    ls.houses.edited(params.text_document.uri, ls.workspace.get_text_document(params.text_document.uri).source)
    _sign_of_use(ls)


def _saved(ls: HouseServer, params: lsp.DidSaveTextDocumentParams) -> None:
    ls.houses.saved(params.text_document.uri)
    _sign_of_use(ls)


def _closed(ls: HouseServer, params: lsp.DidCloseTextDocumentParams) -> None:
    ls.houses.edited(params.text_document.uri, None)
    ls.houses.fetched.pop(identity(params.text_document.uri), None)


def _sign_of_use(ls: HouseServer) -> None:
    """A plugin says so itself, since a buffer also changes when it reloads with nobody there."""
    if not ls.houses.client.plugin:
        ls.houses.used()


async def _code_actions(ls: HouseServer, params: lsp.CodeActionParams) -> list[lsp.CodeAction | lsp.Command]:
    if params.context.only and lsp.CodeActionKind.QuickFix not in params.context.only:
        return []
    await ls.houses.catch_up()
    return ls.houses.board.code_actions(params.text_document.uri, params.range)


async def _lenses(ls: HouseServer, params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    await ls.houses.catch_up()
    return ls.houses.board.lenses(params.text_document.uri)


async def _hover(ls: HouseServer, params: lsp.HoverParams) -> lsp.Hover | None:
    _sign_of_use(ls)
    await ls.houses.catch_up()
    return ls.houses.board.hover(params.text_document.uri, params.position)


async def _status(ls: HouseServer, _: object) -> Json:
    await ls.houses.catch_up()
    return ls.houses.status()


async def _view(ls: HouseServer, _: object) -> Json:
    await ls.houses.catch_up()
    return ls.houses.view()


async def _document(ls: HouseServer, params: object) -> Json:
    document = Document.at(uri := str(getattr(params, "uri", "")))
    if document.kind == "session":
        ls.houses.fetched[identity(uri)] = uri  # before the read, so that no fact falls between the two
    try:
        return {"text": await ls.houses.named(document.house).call(lambda desk: desk.documents.text(document))}
    except HouseError as error:
        raise JsonRpcInvalidParams(message=str(error)) from None


def _unsaved(ls: HouseServer, params: object) -> None:
    uris = getattr(params, "uris", None)
    if isinstance(uris, list) and all(isinstance(uri, str) for uri in uris):
        ls.houses.modified(uris)
    else:
        ls.houses.error("house/unsaved takes {uris}, a list of strings. Update the editor's plugin.")


def _used(ls: HouseServer, _: object) -> None:
    ls.houses.used()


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
    "house/status": _status,
    "house/view": _view,
    "house/document": _document,
    "house/unsaved": _unsaved,
    "house/used": _used,
}
_OPTIONS = {lsp.TEXT_DOCUMENT_CODE_ACTION: lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix])}
