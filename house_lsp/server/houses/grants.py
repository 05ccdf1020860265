"""What agents may change unasked because of an earlier yes, with the actions that end it."""

from house_lsp.gate.reports import queries
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.gate.trust import grants
from house_lsp.rules.text import clip, counted, one_line
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.actions import Action, action, titled
from house_lsp.server.protocol.snapshot import Json

_COVERS: dict[grants.GrantScope, str] = {
    "file": "This file, for the session",
    "folder": "This folder, for the session",
    "prompt": "Any file, until your next prompt",
    "memory": "This file, remembered on this branch",
}


def listing(served: ServedHouse) -> Json:
    rows, root = [_row(served, grant) for grant in grants.grants(served.house)], served.traits.addresses.file()
    confirm = f"Revoke {counted(len(rows), 'grant')}? Agents are asked again before they change those files."
    return {"grants": rows, "actions": [action("revokeAll", root=root) | {"confirm": confirm}] if rows else []}


def offers_in(served: ServedHouse, uri: str) -> list[Action]:
    """As code actions in a file."""
    addresses, found = served.traits.addresses, grants.grants(served.house)
    path, root = addresses.path(uri) or "", addresses.file()
    covering = {one.path for one in found if path == one.path or (one.scope == "folder" and path.startswith(one.path))}
    offers = [
        titled(action("revoke", path=addresses.argument(one), root=root), f"Revoke the yes to {one_line(one)}")
        for one in sorted(covering)
    ]
    return [*offers, titled(action("revokeAll", root=root), "Revoke every yes")] if found else []


def _row(served: ServedHouse, grant: grants.Grant) -> Json:
    session, addresses = queries.session(served.house, grant.session), served.traits.addresses
    whose = f"{agent_title(session.agent)}: {clip(session.title, 60) or session.id}"
    return {
        "root": addresses.file(),
        "path": one_line(grant.path),
        "scope": grant.scope,
        "label": one_line(grant.path),
        "detail": one_line(f"{_COVERS[grant.scope]} · {whose}"),
        "actions": [action("revoke", path=addresses.argument(grant.path), root=addresses.file())],
    }
