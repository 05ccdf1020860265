"""Every yes and every memory that is in force, and ending them."""

from collections.abc import Iterator
from typing import Literal

from house_lsp import progress
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.transaction import transaction
from house_lsp.gate.trust.instructions import Instructions
from house_lsp.gate.trust.memory import BranchMemory
from house_lsp.ledger import facts
from house_lsp.rules.decision.standing import folder_of
from house_lsp.tuples import NamedTuple

GrantScope = Literal["file", "folder", "prompt", "memory"]


class Grant(NamedTuple):
    """Something that lets later changes through.

    A folder's `path` ends in a slash. That of a yes for a prompt is the file that was asked about.
    """

    path: str
    scope: GrantScope
    session: str
    at: str


def grants(house: House) -> list[Grant]:
    """The grants that are in force, the latest first."""
    answered = {fact.session for fact in house.ledger.after(0, facts.QUESTION_ANSWERED, facts.REVIEWED) if fact.session}
    with progress.stage("Reading your answers"):
        in_force = [grant for session in answered for grant in _yeses_of(house, session)]
    if (policy := house.policy_or_none()) and policy.trust == "task":
        memory = BranchMemory(house)
        remembered = filter(None, map(memory.of, memory.paths()))
        in_force += [Grant(entry.change.path, "memory", entry.session, entry.at) for entry in remembered]
    return sorted(in_force, key=lambda grant: (grant.at, grant.path), reverse=True)


def revoke(house: House, given: str | None, by: str) -> list[Grant]:
    """End every grant for a file or a folder, or with None all of them, and return those that are over."""
    target = house.locate(given or "")
    if target.outside:
        raise UsageError(f"{given} is outside the workspace. Give a path that `house grants` lists.")
    path = target.path
    with transaction(house) as tx:
        before = grants(house)
        tx.append(None, facts.REVOKED, facts.Revoked(below=f"/{path}/" if path else "/", by=by))
        ended = set(before) - set(grants(house))
        # A wider grant goes on without the file.
        narrows_a_grant = any(_is_wider_than(grant, path) for grant in before) and house.disk.status(path)
        if path and not ended and not narrows_a_grant:
            raise HouseError(f"nothing is granted for {path}. `house grants` lists what is.")
    return [grant for grant in before if grant in ended]


def _is_wider_than(grant: Grant, path: str) -> bool:
    return grant.scope == "prompt" or (grant.scope == "folder" and path.startswith(grant.path))


def _has_ended(house: House, id: str) -> bool:
    """Whether the agent has stopped until the next prompt, which ends a yes for this one."""
    session = house.views.session(id)
    return bool(session.reason) and sessions.state_of(house, session) not in ("running", "waiting", "paused")


def _yeses_of(house: House, session: str) -> Iterator[Grant]:
    instructions = Instructions(house, session)
    by_path: dict[str, Grant] = {}
    for path in house.history.paths_of_session(session):
        if landings := instructions.covered_by_prompt_yes(path):
            by_path[path] = Grant(path, "file", session, landings[-1].at)
    has_ended = _has_ended(house, session)
    for yes, at in instructions.lasting_yeses():
        if yes.scope == "folder":
            grant = Grant(f"{folder_of(yes.path)}/", "folder", session, at)
        elif yes.scope == "prompt" and not has_ended:
            grant = Grant(yes.path, "prompt", session, at)
        else:
            grant = Grant(yes.path, "file", session, at)
        by_path[grant.path] = grant
    for path, grant in by_path.items():
        if grant.scope != "file" or instructions.standing(path, None, house.history.standing(path, session)).approved:
            yield grant
