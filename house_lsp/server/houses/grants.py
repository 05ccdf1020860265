"""What agents may change unasked because of an earlier yes, with the actions that end it."""

from house_lsp.gate.reports import queries
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.gate.trust import grants
from house_lsp.rules.text import clip, counted, one_line
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.actions import Action, action
from house_lsp.server.protocol.arguments import RevokeArguments
from house_lsp.server.protocol.messages import GrantEntry, GrantsReply
from house_lsp.server.protocol.uris import Addresses

_SCOPE_IN_WORDS: dict[grants.GrantScope, str] = {
    "file": "This file, for the session",
    "folder": "This folder, for the session",
    "prompt": "Any file, until your next prompt",
    "memory": "This file, remembered on this branch",
}


def list_grants(served: ServedHouse) -> GrantsReply:
    entries = [_entry(served, grant) for grant in grants.grants(served.house)]
    if not entries:
        return GrantsReply([], [])
    question = (
        f"Revoke {counted(len(entries), 'grant')}? Those files are then like any other. An agent still changes one "
        "without asking if your prompt or a comment names it, if it made the file, or in the mode review."
    )
    return GrantsReply(entries, [_revoke_all(served.traits.addresses).confirmed_by(question)])


def revocations_in(served: ServedHouse, uri: str) -> list[Action]:
    """The code actions that end the grants which cover a file, and one that ends them all."""
    if not (all_grants := grants.grants(served.house)):
        return []
    addresses = served.traits.addresses
    file = addresses.path(uri) or ""
    covering = {grant.path for grant in all_grants if _covers(grant, file)}
    actions = [_revoke(addresses, path).titled(f"Revoke the yes to {one_line(path)}") for path in sorted(covering)]
    return [*actions, _revoke_all(addresses).titled("Revoke every yes")]


def _covers(grant: grants.Grant, path: str) -> bool:
    return path == grant.path or (grant.scope == "folder" and path.startswith(grant.path))


def _revoke(addresses: Addresses, path: str) -> Action:
    return action("revoke", RevokeArguments(path=addresses.argument(path), root=addresses.file()))


def _revoke_all(addresses: Addresses) -> Action:
    return action("revokeAll", RevokeArguments(all=True, root=addresses.file()))


def _entry(served: ServedHouse, grant: grants.Grant) -> GrantEntry:
    session, addresses = queries.session(served.house, grant.session), served.traits.addresses
    whose = f"{agent_title(session.agent)}: {clip(session.title, 60) or session.id}"
    return GrantEntry(
        root=addresses.file(),
        path=one_line(grant.path),
        scope=grant.scope,
        label=one_line(grant.path),
        detail=one_line(f"{_SCOPE_IN_WORDS[grant.scope]} · {whose}"),
        actions=[_revoke(addresses, grant.path)],
    )
