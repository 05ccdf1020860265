"""The commands that show a diff, the review, a timeline or an output."""

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.reports import queries
from house_lsp.gate.review import git_patch, unreviewed
from house_lsp.gate.review.cache import PromptId
from house_lsp.gate.review.selection import Selection, paths_of, wanted_by
from house_lsp.gate.trials.diffs import as_text
from house_lsp.ledger.records import Trial
from house_lsp.rules.text import clip, counted, listed, one_line, visible
from house_lsp.server.handlers.context import Call
from house_lsp.server.handlers.review import selection_of
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol import arguments as takes
from house_lsp.server.protocol.actions import action, titled
from house_lsp.server.protocol.snapshot import Json
from house_lsp.server.protocol.uris import Document
from house_lsp.server.render.question import ShownTrial
from house_lsp.server.render.review_file import prompt_key
from house_lsp.server.render.review_list import confirmed

_NOTHING = "nothing of that waits for your review."


async def diff(call: Call, given: takes.AboutFile) -> Json:
    if not call.client.plugin:
        return call.shown(await call.run(lambda served: _diff_file(call, served, given.id, given.path)))
    shown = await call.run(lambda served: _sides(served, given.id, given.path))
    call.client.notify("house/showDiff", shown)
    return {"ok": True, "message": "Shown.", "uri": shown["files"][0]["afterUri"]}


async def review(call: Call, given: takes.Chosen) -> Json:
    selection = selection_of(call, given)
    if not call.client.reviews:
        return call.shown(await call.run(lambda served: _review_file(call, served, selection)))
    shown = await call.run(lambda served: _review_sides(served, selection))
    call.client.notify("house/showReview", shown)
    return {"ok": True, "message": "Shown.", "uri": shown["files"][0]["uri"]}


async def log(call: Call, given: takes.About) -> Json:
    return await _document(call, "session", given.id)


async def output(call: Call, given: takes.AboutOutput) -> Json:
    return await _document(call, "output", given.id, given.capability)


async def _document(call: Call, kind: str, id: str, name: str = "") -> Json:
    def prepare(served: ServedHouse) -> str:
        text = served.documents.text(Document("", kind, id, name))
        if call.client.plugin:
            return served.traits.addresses.document(kind, id, name)
        return call.client.write(served.house.state, f"{kind}-{id}-{queries.fact_count(served.house)}.log", text)

    return call.shown(await call.run(prepare))


def _trial(served: ServedHouse, id: str) -> Trial:
    if trial := id if queries.kind_of(served.house, id) == "trial" else queries.question(served.house, id).trial:
        return queries.trial(served.house, trial)
    raise UsageError(f"{id} is about no file, so it has no diff.")


def _diff_file(call: Call, served: ServedHouse, id: str, path: str | None) -> str:
    shown = ShownTrial(served.house, served.traits, _trial(served, id))
    files = sorted(shown.files, key=lambda file: one_line(file.path) != path)
    lines = [f"# The command: {one_line(command)}"] if (command := shown.trial.command) else []
    lines += [f"# {shown.cut} `house show {id}` has them all."] if shown.cut else []
    lines += [f"# {file.summary['path']}: {file.summary['detail']}" for file in files]
    text = "\n".join([*lines, as_text([file.diff for file in files]), ""])
    return call.client.write(served.house.state, f"{id}.diff", text)


def _sides(served: ServedHouse, id: str, path: str | None) -> Json:
    trial = _trial(served, id)
    if question := next((item.json for item in served.snapshot.questions if item.json["id"] == id), None):
        files, actions = question["files"], [one for one in question["actions"] if one["name"] != "showDiff"]
        said = {key: question[key] for key in ("cut", "command", "message")}
    else:
        shown = ShownTrial(served.house, served.traits, trial)
        files, actions = (
            shown.unasked_files(served.buffers),
            [action("undo", trial.id)] if trial.state == "landed" else [],
        )
        said = {"cut": shown.cut, "command": visible(trial.command) or None, "message": ""}
    if not files:
        raise UsageError(f"{id} changed no file, so it has no diff.")
    files = sorted(files, key=lambda file: file["path"] != path)
    title = f"{listed([file['path'] for file in files], 1)} ({question['kind'] if question else trial.state})"
    return {"id": id, "title": title, "files": files, "actions": actions, **said}


def _review_file(call: Call, served: ServedHouse, selection: Selection) -> str:
    house = served.house
    if not (files := unreviewed.files(house, selection)):
        raise HouseError(_NOTHING)
    flags = [one_line(f"# {file.path} {flag.words}") for file in files for flag in file.flags]
    text = "\n".join([*flags, visible(git_patch.patch(house, files))])
    return call.client.write(house.state, f"review-{hash(text) & 0xFFFFFF:06x}.diff", text)


def _review_sides(served: ServedHouse, selection: Selection) -> Json:
    """Its actions name the files that it lists, so that one which changes later isn't kept unseen."""
    wanted, addresses = wanted_by(served.house, selection), served.traits.addresses
    paths = set(paths_of(served.house, selection, wanted))
    prompt = PromptId(wanted.session, wanted.prompt) if wanted.session and wanted.prompt else None
    files = [file for file in served.review.files if file.path in paths and (not prompt or prompt in file.rows)]
    if not files:
        raise HouseError(_NOTHING)
    rows = [file.rows[prompt] if prompt else file.row for file in files]
    which: Json = {"paths": [addresses.argument(file.path) for file in files], "root": addresses.file()}
    title = rows[0]["path"] if len(rows) == 1 else f"{counted(len(rows), 'file')} to review"
    if prompt:
        which |= {"session": prompt.session, "prompt": prompt.number}
        title = f"{title}: {clip(served.review.title(prompt), 60) or f'prompt {prompt.number}'}"
    keep = titled(action("keepPrompt" if prompt else "keepAll", **which), "Keep these changes")
    undo = titled(action("undoPrompt" if prompt else "undoAll", **which, unreviewed=True), "Undo these changes")
    actions = [keep, confirmed(undo, "the unreviewed changes", rows)]
    return {"title": title, "prompt": prompt_key(prompt) if prompt else None, "files": rows, "actions": actions}
