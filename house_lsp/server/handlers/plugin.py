"""The requests and notifications that a plugin sends."""

import base64
from collections.abc import Awaitable, Callable
from typing import Any

from house_lsp.errors import UsageError
from house_lsp.gate.history.prompts import list_prompts
from house_lsp.server.editor.workspace import EditorWorkspace
from house_lsp.server.houses import grants, undoable
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.arguments import (
    AmendArguments,
    Arguments,
    LineArguments,
    NextArguments,
    PageArguments,
    UriArguments,
    UriListArguments,
)
from house_lsp.server.protocol.messages import (
    BlameReply,
    BytesReply,
    DocumentReply,
    GrantsReply,
    HistoryReply,
    HunksReply,
    NextHunkReply,
    PastPromptEntry,
    PromptsReply,
    ReviewMessage,
    StatusMessage,
    ViewMessage,
)
from house_lsp.server.protocol.uris import HouseDocument, identity
from house_lsp.server.protocol.wire import WireObject
from house_lsp.server.render.past_prompts import prompt_entry
from house_lsp.server.render.status import review_message, status_message, view_message

_HISTORY_PAGE = 100
_LARGEST_SQL_LIMIT = 1 << 62


async def _status(workspace: EditorWorkspace, _: Arguments) -> StatusMessage:
    await workspace.catch_up()
    return status_message(workspace.snapshots)


async def _view(workspace: EditorWorkspace, _: Arguments) -> ViewMessage:
    await workspace.catch_up()
    return view_message(workspace.snapshots)


async def _review(workspace: EditorWorkspace, _: Arguments) -> ReviewMessage:
    await workspace.catch_up(wait_for_busy=True)
    return review_message(workspace.snapshots)


async def _hunks(workspace: EditorWorkspace, arguments: UriListArguments) -> HunksReply:
    wanted = None if arguments.uris is None else set(map(identity, arguments.uris))
    by_house = await workspace.run_in_each(lambda served: served.review.hunks_of(wanted))
    return HunksReply([placed.as_message() for files in by_house for placed in files])


async def _next(workspace: EditorWorkspace, arguments: NextArguments) -> NextHunkReply | None:
    return await workspace.next_hunk(arguments)


async def _history(workspace: EditorWorkspace, arguments: PageArguments) -> HistoryReply:
    start = arguments.skip or 0
    end = min(start + _HISTORY_PAGE, _LARGEST_SQL_LIMIT)
    by_house = await workspace.run_in_each(lambda served: undoable.latest_changes(served, end))
    changes = [change for history in by_house for change in history.changes]
    changes.sort(key=lambda change: change.at, reverse=True)
    total = len(changes) + sum(history.more for history in by_house)
    return HistoryReply(changes[start:end], more=max(0, total - end))


async def _prompts(workspace: EditorWorkspace, arguments: PageArguments) -> PromptsReply:
    start = arguments.skip or 0
    end = start + _HISTORY_PAGE

    def latest(served: ServedHouse) -> list[PastPromptEntry]:
        return [prompt_entry(served.traits.addresses, prompt) for prompt in list_prompts(served.house, most=end + 1)]

    prompts = [prompt for of_house in await workspace.run_in_each(latest) for prompt in of_house]
    prompts.sort(key=lambda prompt: prompt.at, reverse=True)
    return PromptsReply(prompts[start:end], more=len(prompts) > end)


async def _blame(workspace: EditorWorkspace, arguments: LineArguments) -> BlameReply | None:
    blame = await workspace.blame(arguments.uri, arguments.line, wait_for_busy=True)
    return BlameReply(blame.summary, [blame.show] if blame.show else []) if blame and blame.summary else None


async def _grants(workspace: EditorWorkspace, _: Arguments) -> GrantsReply:
    by_house = await workspace.run_in_each(grants.list_grants)
    return GrantsReply(
        grants=[grant for listing in by_house for grant in listing.grants],
        actions=[action for listing in by_house for action in listing.actions],
    )


async def _document(workspace: EditorWorkspace, arguments: UriArguments) -> DocumentReply:
    document = HouseDocument.at(arguments.uri)
    if document.kind in ("session", "base", "now"):
        workspace.feed.fetched(arguments.uri)  # before the read, so that no change falls between the two
    return DocumentReply(await workspace.thread_of(document).call(lambda served: served.documents.text(document)))


async def _bytes(workspace: EditorWorkspace, arguments: UriArguments) -> BytesReply:
    document = HouseDocument.at(arguments.uri)
    data = await workspace.thread_of(document).call(lambda served: served.documents.data(document))
    return BytesReply(base64.b64encode(data).decode())


def _unsaved(workspace: EditorWorkspace, arguments: UriListArguments) -> None:
    if arguments.uris is None:
        raise UsageError("house/unsaved needs the key uris, a list of strings.")
    workspace.note_modified(arguments.uris)


def _amend(workspace: EditorWorkspace, arguments: AmendArguments) -> None:
    workspace.amend(arguments.uri, arguments.text)


def _used(workspace: EditorWorkspace, _: Arguments) -> None:
    workspace.note_use()


REQUESTS: dict[str, tuple[Callable[[EditorWorkspace, Any], Awaitable[WireObject | None]], type[Arguments]]] = {
    "house/status": (_status, Arguments),
    "house/view": (_view, Arguments),
    "house/review": (_review, Arguments),
    "house/hunks": (_hunks, UriListArguments),
    "house/next": (_next, NextArguments),
    "house/history": (_history, PageArguments),
    "house/prompts": (_prompts, PageArguments),
    "house/blame": (_blame, LineArguments),
    "house/grants": (_grants, Arguments),
    "house/document": (_document, UriArguments),
    "house/bytes": (_bytes, UriArguments),
}
NOTIFICATIONS: dict[str, tuple[Callable[[EditorWorkspace, Any], None], type[Arguments]]] = {
    "house/unsaved": (_unsaved, UriListArguments),
    "house/amend": (_amend, AmendArguments),
    "house/used": (_used, Arguments),
}
