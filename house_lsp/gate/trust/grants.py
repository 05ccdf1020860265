"""Every yes and every memory that is in force, and ending them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.trust.instructions import Said
from house_lsp.gate.trust.memory import Memory
from house_lsp.ledger import facts as f
from house_lsp.rules.decision.standing import folder_of

Scope = Literal["file", "folder", "prompt", "memory"]


class Grant(NamedTuple):
    """A folder's `path` ends in a slash. That of a yes for a prompt is the file that was asked about."""

    path: str
    scope: Scope
    session: str
    at: str


def grants(house: House) -> list[Grant]:
    """The latest first."""
    sessions = {fact.session for fact in house.ledger.after(0, f.QUESTION_ANSWERED, f.REVIEWED) if fact.session}
    found = [grant for session in sessions for grant in _yeses(house, session)]
    if (policy := house.policy_or_none()) and policy.trust == "task":
        memory = Memory(house)
        remembered = filter(None, map(memory.of, memory.paths()))
        found += [Grant(entry.change.path, "memory", entry.session, entry.at) for entry in remembered]
    return sorted(found, key=lambda grant: (grant.at, grant.path), reverse=True)


def revoke(house: House, given: str | None, by: str) -> list[Grant]:
    """End every grant for a file or a folder, or with None all of them, and return those that are over."""
    target = house.locate(given or "")
    if target.outside:
        raise UsageError(f"{given} is outside the workspace. Give a path that `house grants` lists.")
    with house.transaction():
        before = grants(house)
        house.ledger.append(None, f.REVOKED, f.Revoked(below=f"/{target.path}/" if target.path else "/", by=by))
        ended = set(before) - set(grants(house))
        # A wider grant goes on without the file.
        wider = (
            one
            for one in before
            if one.scope == "prompt" or (one.scope == "folder" and target.path.startswith(one.path))
        )
        if target.path and not ended and not (any(wider) and house.disk.status(target.path)):
            raise HouseError(f"nothing is granted for {target.path}. `house grants` lists what is.")
    return [grant for grant in before if grant in ended]


def _yeses(house: House, session: str) -> Iterator[Grant]:
    said = Said(house, session)
    found: dict[str, Grant] = {}
    for path in house.views.session_paths(session):
        if landings := said.covered(path):
            found[path] = Grant(path, "file", session, landings[-1][1])
    for reply, at in said.yeses():
        path = f"{folder_of(reply.path)}/" if reply.scope == "folder" else reply.path
        scope: Scope = "folder" if reply.scope == "folder" else "prompt" if reply.scope == "prompt" else "file"
        found[path] = Grant(path, scope, session, at)
    for grant in found.values():
        if grant.scope != "file" or said.standing(grant.path, None, house.views.touches(grant.path, session)).approved:
            yield grant
