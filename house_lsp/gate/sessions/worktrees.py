"""A session that works in several worktrees, or in several folders of one window. Each has a house of its own."""

import os
from contextlib import closing

from house_lsp.gate.house import House
from house_lsp.gate.sessions.lifecycle import links_in
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.ledger.store import Ledger
from house_lsp.platform import slashed
from house_lsp.rules.requests import tokens
from house_lsp.workspace.paths import state_folder


def carry(house: House, session: str, agent: str, source: str, *, at_work: bool, same_files: bool) -> None:
    """Bring a session here from the workspace `source`, with the requests that this house hasn't heard.

    The source may have been removed, since its ledger outlasts it. Answers stay with the files that they were about.
    `same_files` is true of two worktrees, and not of two projects that share an editor's window.
    """
    said = []
    if os.path.isdir(state_folder(source)):
        ledger = Ledger(state_folder(source))
        with closing(ledger.db):
            said = ledger.of_types(session, facts.INVOKED, facts.REQUESTED)
    with transaction(house) as tx:
        if not house.views.has("session", session):
            tx.append(session, facts.STARTED, facts.Started(agent=agent))
        requests = [fact.seq for fact in said if fact.type == facts.REQUESTED.name]
        heard = len(house.ledger.of(session, facts.REQUESTED))
        if heard >= len(requests):
            return
        for fact in said:
            if heard and fact.seq <= requests[heard - 1]:
                continue
            if fact.type == facts.INVOKED.name:
                invoked = facts.Invoked(mode=fact.data["mode"], steps_cap=None, wait=False, driven=False)
                tx.append(session, facts.INVOKED, invoked)
            elif same_files:
                tx.append(session, facts.REQUESTED, _in_any_worktree(fact.data, source))
            else:
                tx.append(session, facts.REQUESTED, fact.data | {"links": links_in(house, fact.data["text"])})
        if at_work and not house.views.session(session).in_leg:
            tx.append(session, facts.LEG_STARTED, facts.LegStarted(steps=None))


def _in_any_worktree(request: facts.Requested, source: str) -> facts.Requested:
    """A file that was given by its absolute path is the same file in another worktree."""
    links = {token: path for token in tokens.candidates(request["text"]) if (path := slashed.below(source, token))}
    links |= request.get("links", {})
    return {**request, "links": links} if links else request
