"""The requests and notifications that a plugin sends."""

import base64
from collections.abc import Awaitable, Callable
from typing import Any

from house_lsp.errors import UsageError
from house_lsp.server.editor.workspace import EditorWorkspace
from house_lsp.server.houses import grants, undoable
from house_lsp.server.protocol import arguments as takes
from house_lsp.server.protocol.snapshot import Json
from house_lsp.server.protocol.uris import Document, identity
from house_lsp.server.render import status


async def _status(workspace: EditorWorkspace, _: takes.Arguments) -> Json:
    await workspace.catch_up()
    return status.status(workspace.snapshots, workspace.client.reviews)


async def _view(workspace: EditorWorkspace, _: takes.Arguments) -> Json:
    await workspace.catch_up()
    return status.view(workspace.snapshots)


async def _review(workspace: EditorWorkspace, _: takes.Arguments) -> Json:
    await workspace.from_each(bool)
    return status.review(workspace.snapshots)


async def _hunks(workspace: EditorWorkspace, given: takes.Uris) -> Json:
    wanted = None if given.uris is None else set(map(identity, given.uris))
    found = await workspace.from_each(lambda served: served.review.hunks_of(wanted))
    return {"files": [placed.as_json() for some in found for placed in some]}


async def _next(workspace: EditorWorkspace, given: takes.Next) -> Json | None:
    return await workspace.next_hunk(given.uri, given.line, given.backwards)


async def _history(workspace: EditorWorkspace, given: takes.Page) -> Json:
    skip = given.skip or 0
    found = await workspace.from_each(lambda served: undoable.latest(served, min(skip + undoable.PAGE, 1 << 62)))
    changes = sorted((one for some, _ in found for one in some), key=lambda one: one["at"], reverse=True)
    more = sum(count for _, count in found) - skip - undoable.PAGE
    return {"changes": changes[skip : skip + undoable.PAGE], "more": max(0, more)}


async def _grants(workspace: EditorWorkspace, _: takes.Arguments) -> Json:
    found = await workspace.from_each(grants.listing)
    return {key: [one for listing in found for one in listing[key]] for key in ("grants", "actions")}


async def _document(workspace: EditorWorkspace, given: takes.Uri) -> Json:
    document = Document.at(given.uri)
    if document.kind in ("session", "base"):
        workspace.feed.fetched(given.uri)  # before the read, so that no change falls between the two
    return {"text": await workspace.named(document.house).call(lambda served: served.documents.text(document))}


async def _bytes(workspace: EditorWorkspace, given: takes.Uri) -> Json:
    document = Document.at(given.uri)
    data = await workspace.named(document.house).call(lambda served: served.documents.data(document))
    return {"base64": base64.b64encode(data).decode()}


def _unsaved(workspace: EditorWorkspace, given: takes.Uris) -> None:
    if given.uris is None:
        raise UsageError("house/unsaved needs the key uris, a list of strings.")
    workspace.modified(given.uris)


def _amend(workspace: EditorWorkspace, given: takes.Amend) -> None:
    workspace.amend(given.uri, given.text)


def _used(workspace: EditorWorkspace, _: takes.Arguments) -> None:
    workspace.used()


REQUESTS: dict[str, tuple[Callable[[EditorWorkspace, Any], Awaitable[Json | None]], type[takes.Arguments]]] = {
    "house/status": (_status, takes.Arguments),
    "house/view": (_view, takes.Arguments),
    "house/review": (_review, takes.Arguments),
    "house/hunks": (_hunks, takes.Uris),
    "house/next": (_next, takes.Next),
    "house/history": (_history, takes.Page),
    "house/grants": (_grants, takes.Arguments),
    "house/document": (_document, takes.Uri),
    "house/bytes": (_bytes, takes.Uri),
}
NOTIFICATIONS: dict[str, tuple[Callable[[EditorWorkspace, Any], None], type[takes.Arguments]]] = {
    "house/unsaved": (_unsaved, takes.Uris),
    "house/amend": (_amend, takes.Amend),
    "house/used": (_used, takes.Arguments),
}
