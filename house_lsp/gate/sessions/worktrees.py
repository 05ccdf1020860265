"""A session that works in several worktrees of one repository. Each has a house, and the session is in each."""

import os
from contextlib import closing

from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.ledger.store import Ledger
from house_lsp.rules.requests import tokens
from house_lsp.workspace.paths import relative, state_folder


def carry(house: House, session: str, agent: str, source: str, *, at_work: bool) -> None:
    """Bring a session here from the workspace `source`, with the requests that this house hasn't heard.

    The source may have been removed, since its ledger outlasts it. Answers stay with the files that they were about.
    """
    said = []
    if os.path.isdir(state_folder(source)):
        ledger = Ledger(state_folder(source))
        with closing(ledger.db):
            said = ledger.mixed(session, f.INVOKED, f.REQUESTED)
    with house.transaction():
        if not house.views.has("sessions", session):
            house.ledger.append(session, f.STARTED, f.Started(agent=agent))
        requests = [fact.seq for fact in said if fact.type == f.REQUESTED.name]
        heard = len(house.ledger.of(session, f.REQUESTED))
        if heard >= len(requests):
            return
        for fact in said:
            if heard and fact.seq <= requests[heard - 1]:
                continue
            if fact.type == f.INVOKED.name:
                invoked = f.Invoked(mode=fact.data["mode"], steps_cap=None, wait=False, driven=False)
                house.ledger.append(session, f.INVOKED, invoked)
            else:
                house.ledger.append(session, f.REQUESTED, _in_any_worktree(fact.data, source))
        if at_work and not house.views.session(session).in_leg:
            house.ledger.append(session, f.LEG_STARTED, f.LegStarted(steps=None))


def _in_any_worktree(request: f.Requested, source: str) -> f.Requested:
    """A file that was given by its absolute path is the same file in another worktree."""
    links = {token: path for token in tokens.candidates(request["text"]) if (path := relative(source, token))}
    links |= request.get("links", {})
    return {**request, "links": links} if links else request
