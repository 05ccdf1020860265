"""The commands of the review, and those that set how much the house asks."""

import os
from collections.abc import Callable
from typing import Literal

from house_lsp.errors import ConflictError, HouseError, UsageError
from house_lsp.gate import modes
from house_lsp.gate.reports import queries
from house_lsp.gate.review import comments, unreviewed
from house_lsp.gate.review import keep as keeping
from house_lsp.gate.review import undo as undoing
from house_lsp.gate.review.selection import Selection, place_of
from house_lsp.gate.review.undo_keep import undo_keep
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.gate.trust import grants
from house_lsp.rules.text import decode, listed, one_line
from house_lsp.server.buffers.line_map import Layout
from house_lsp.server.editor.text_input import Prompt
from house_lsp.server.handlers.context import Call
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol import arguments as takes
from house_lsp.server.protocol.actions import Action, action, titled
from house_lsp.server.protocol.snapshot import Json, Notice
from house_lsp.server.protocol.uris import Document, identity


def selection_of(call: Call, given: takes.Chosen) -> Selection:
    return Selection(call.paths(given.paths), given.hunks, given.prompt, given.session)


async def keep(call: Call, given: takes.Chosen) -> Json:
    selection = _required(call, given, "house.keep")
    kept = await call.run(lambda served: keeping.keep(served.house, selection, call.by))
    return call.done(kept.message, outcome="kept", paths=list(map(one_line, kept.paths)))


async def take_back_keep(call: Call, _given: takes.Arguments) -> Json:
    waiting = await call.run(lambda served: undo_keep(served.house, call.by))
    return call.done(waiting.message, outcome="keepUndone", paths=list(map(one_line, waiting.paths)))


async def undo(call: Call, given: takes.Undo) -> Json:
    chosen = selection_of(call, given) if given.id else _required(call, given, "house.undo")

    def take_back(served: ServedHouse, skip: bool, dry_run: bool) -> undoing.UndoResult:
        house, selection = served.house, chosen
        if given.id:
            of_session = queries.kind_of(house, given.id) == "session"
            selection = chosen._replace(session=given.id) if of_session else chosen._replace(trial=given.id)
        if given.unreviewed:
            if not (ids := [hunk.id for file in unreviewed.files(house, selection) for hunk in file.hunks]):
                raise HouseError("there is nothing to undo: those changes were kept or undone already.")
            selection = selection._replace(hunks=ids)
        return undoing.undo_selection(house, selection, call.by, dry_run, skip)

    try:
        undone = await call.write("undo", lambda served: take_back(served, given.skip_conflicts, False))
    except ConflictError as error:
        others = await call.run(lambda served: _succeeds(lambda: take_back(served, True, True)))
        again = action("undoOthers", **given.model_dump(by_alias=True, exclude_defaults=True))
        return _conflict(call, error, "undone", [again] if others else [])
    return _undone(call, undone, "undone")


async def redo(call: Call, given: takes.Redo) -> Json:
    try:
        redone = await call.write("redo", lambda served: undoing.redo(served.house, call.by, given.skip_conflicts))
    except ConflictError as error:
        again = action("redo", skipConflicts=True, root=call.thread.traits.addresses.file())
        return _conflict(call, error, "redone", [titled(again, "Redo what can be, and drop the rest")])
    return _undone(call, redone, "redone")


async def comment(call: Call, given: takes.Comment) -> Json:
    # The place is fixed before the person types, since the agent may go on meanwhile.
    path, line = await call.run(lambda served: _commented_on(served, given))

    async def send(text: str) -> Json:
        def leave(served: ServedHouse) -> tuple[comments.Comment, str]:
            left = comments.comment(served.house, path, line, text, call.by)
            return left, agent_title(queries.session(served.house, left.session).agent)

        left, name = await call.run(leave)
        message = f"{name} gets your comment with its next step, or with your next prompt."
        return call.done(message, outcome="commented", comment=left.id, session=left.session)

    if given.text is not None:
        return await send(given.text)
    again = action("comment", **given.model_dump(by_alias=True, exclude_defaults=True))
    where = f"{path}, line {line}" if line else path
    return await call.ask(Prompt("Comment", f"What should the agent know about {where}?", again, "text"), send)


async def go_to_next(call: Call, given: takes.Next) -> Json:
    if not (stop := await call.workspace.next_hunk(given.uri, given.line, given.backwards)):
        return call.done("Nothing waits for your review.")
    call.shown(stop["uri"], stop["line"])
    return call.done(stop["text"], uri=stop["uri"])


async def set_mode(call: Call, given: takes.Mode) -> Json:
    def store(served: ServedHouse) -> None:
        if os.environ.get(modes.VARIABLE, given.mode) not in ("", modes.require_mode(given.mode)):
            raise HouseError(f"{modes.VARIABLE} is set where the editor started, and it decides. Unset it first.")
        modes.set_mode(served.house, given.mode)
        served.outdate()

    await call.run(store)
    return call.done(f"The mode is now {given.mode}.", mode=given.mode)


async def pause(call: Call, _given: takes.Arguments) -> Json:
    await call.run(lambda served: modes.set_paused(served.house, True, call.by))
    return call.done("The house is paused. It asks about no change, and goes on recording them.", paused=True)


async def resume(call: Call, _given: takes.Arguments) -> Json:
    await call.run(lambda served: modes.set_paused(served.house, False, call.by))
    return call.done("The house asks about changes again.", paused=False)


async def revoke(call: Call, given: takes.Revoke) -> Json:
    if bool(given.path) == given.all:
        raise UsageError("house.revoke needs either the key path or the key all.")
    path = call.paths([given.path])[0] if given.path else None
    await call.run(lambda served: grants.revoke(served.house, path, call.by))
    return call.done(f"Revoked the yes to {path}." if path else "Revoked every yes.", outcome="revoked")


def _required(call: Call, given: takes.Chosen, command: str) -> Selection:
    """An argument that lost its keys mustn't mean everything."""
    if not (given.all or given.hunks or given.paths or given.session or given.prompt is not None):
        keys = "hunks, paths, prompt, session or all"
        raise UsageError(f"{command} needs the key {f'id, {keys}' if isinstance(given, takes.Undo) else keys}.")
    return selection_of(call, given)


def _undone(call: Call, undone: undoing.UndoResult, outcome: Literal["undone", "redone"]) -> Json:
    paths, conflicts = list(map(one_line, undone.paths)), list(map(one_line, undone.conflicts))
    trial = next(iter(undone.trials), None)
    return call.done(undone.message, outcome=outcome, paths=paths, trial=trial, conflicts=conflicts)


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except HouseError:
        return False
    return True


def _conflict(call: Call, error: ConflictError, done: str, actions: list[Action]) -> Json:
    conflicts = list(map(one_line, error.conflicts))
    message = f"Nothing was {done}, because {listed(conflicts)} has changed since, in the same lines."
    if call.client.reviews:
        call.client.notice(Notice("conflict", message, actions, "warning"))
    else:
        call.client.error(message)
    return {"ok": False, "message": message, "conflicts": conflicts}


def _commented_on(served: ServedHouse, given: takes.Comment) -> tuple[str, int | None]:
    """The file, and the line on disk, counted from 1."""
    addresses, uri = served.traits.addresses, given.uri or ""
    if uri.startswith("house:"):
        name = Document.at(uri).name
        path = next((file.path for file in served.review.files if one_line(file.path) == name), name)
    else:
        path = addresses.from_argument(given.path) if given.path else addresses.path(uri) or ""
    if not path:
        raise UsageError("house.comment needs the path or the uri of a file in the workspace.")
    file, line = served.review.at(path), given.line
    lines = len(file.whole.new.lines) if file and file.whole.new else 0
    if given.hunk:
        if not (starts := [one.lines.new_start for one in file.whole.hunks if one.id == given.hunk] if file else []):
            raise HouseError("that hunk isn't there any more: it was kept or undone, or its lines have changed.")
        return path, min(starts[0] + 1, lines) or None
    if line is None or (file and not lines):
        return path, None
    buffers = (text for one, text in served.buffers.of(path) if not uri or identity(one) == identity(uri))
    if text := served.documents.text(Document.at(uri)) if uri.startswith("house:") else next(buffers, ""):
        on_disk = decode(served.house.disk.text_bytes(place_of(served.house, path)) or b"")
        line = Layout(on_disk, served.traits.encoding).follow(text).line_in_file(line)
    return path, line + 1
