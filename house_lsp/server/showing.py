"""The commands that show a diff, a timeline or an output."""

from house_lsp.errors import UsageError
from house_lsp.gate.diffs import as_text
from house_lsp.ledger.views import Trial
from house_lsp.rules.text import listed, one_line
from house_lsp.server.addresses import Document
from house_lsp.server.change_cards import shown_diffs
from house_lsp.server.client import Client
from house_lsp.server.desk import Desk
from house_lsp.server.folder import Folder
from house_lsp.server.picture import Json, action


async def diff(client: Client, folder: Folder, given: Json) -> Json:
    id, path = given["id"], given.get("path")
    if not client.plugin:
        return _shown(client, await folder.call(lambda desk: _diff_file(client, desk, id, path)))
    shown = await folder.call(lambda desk: _sides(desk, id, path))
    client.server.protocol.notify("house/showDiff", shown)
    return {"ok": True, "message": "Shown.", "uri": shown["files"][0]["afterUri"]}


async def log(client: Client, folder: Folder, given: Json) -> Json:
    return await _document(client, folder, "session", given["id"])


async def output(client: Client, folder: Folder, given: Json) -> Json:
    return await _document(client, folder, "output", given["id"], given["capability"])


async def _document(client: Client, folder: Folder, kind: str, id: str, name: str = "") -> Json:
    def prepare(desk: Desk) -> str:
        text = desk.documents.text(Document("", kind, id, name))
        if client.plugin:
            return desk.audience.addresses.document(kind, id, name)
        return client.write(desk.house.state, f"{kind}-{id}-{desk.house.ledger.last_seq()}.log", text)

    return _shown(client, await folder.call(prepare))


def _shown(client: Client, uri: str) -> Json:
    client.show(uri)
    return {"ok": True, "message": "Shown.", "uri": uri}


def _trial(desk: Desk, id: str) -> Trial:
    views = desk.house.views
    if views.has("trials", id):
        return views.trial(id)
    if trial := views.question(id).trial:
        return views.trial(trial)
    raise UsageError(f"{id} is about no file, so it has no diff.")


def _diff_file(client: Client, desk: Desk, id: str, path: str | None) -> str:
    trial = _trial(desk, id)
    files = sorted(shown_diffs(desk.house, trial), key=lambda file: one_line(file.change.path) != path)
    more = len(trial.changes) - len(files)
    rest = f"# and {more} more files, which `house show {id}` shows\n" if more else ""
    return client.write(desk.house.state, f"{id}.diff", f"{as_text(files)}\n{rest}")


def _sides(desk: Desk, id: str, path: str | None) -> Json:
    trial = _trial(desk, id)
    if question := next((card.json for card in desk.picture.questions if card.json["id"] == id), None):
        files, actions = question["files"], [one for one in question["actions"] if one["name"] != "showDiff"]
    else:
        files = [card.json for card in desk.survey.changes.any_trial(trial)]
        actions = [action("undo", trial.id)] if trial.state == "landed" else []
    if not files:
        raise UsageError(f"{id} changed no file, so it has no diff.")
    files = sorted(files, key=lambda file: file["path"] != path)
    title = f"{listed([file['path'] for file in files], 1)} ({question['kind'] if question else trial.state})"
    return {"id": id, "title": title, "files": files, "actions": actions}
