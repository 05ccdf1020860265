"""Sessions: what is said to them, and the state that they are in."""

import os
from typing import Any

from house_lsp import limits
from house_lsp.errors import CallError, HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import LAST_MESSAGE
from house_lsp.ledger.records import Session
from house_lsp.platform import slashed
from house_lsp.rules.config.agents import AGENTS
from house_lsp.rules.runs.caps import ENDS, HOUSE_VOICE, PAUSES, WAITS
from house_lsp.rules.states import SessionState

BUILT_IN = "house"
_MOST_LINK_LOOKUPS = 2000
_MOST_PROPOSED = 100_000


def agent_title(agent: str) -> str:
    """An agent's name, for people."""
    if agent == BUILT_IN:
        return "Built-in agent"
    return AGENTS[agent].title if agent in AGENTS else agent


def start(house: House, agent: str) -> str:
    with transaction(house) as tx:
        return tx.start_session(agent)


def check_request(text: str) -> None:
    if len(text.encode(errors="replace")) > limits.REQUEST_BYTES:
        raise UsageError(
            f"the request is over {limits.size(limits.REQUEST_BYTES)}. Put the bulk in a file and name it."
        )


def request(house: House, session: str, text: str) -> None:
    """Record a person's words. Only these name files."""
    from house_lsp.rules.requests.go_ahead import is_go_ahead  # the hooks around a tool read no new words

    check_request(text)
    data: facts.Requested = {"text": text}
    if links := links_in(house, text):
        data["links"] = links
    with transaction(house) as tx:
        if (proposal := house.marks.get(LAST_MESSAGE, session)) and is_go_ahead(text):
            data["agrees_to"] = proposal
        tx.clear_mark(LAST_MESSAGE, session)
        tx.append(session, facts.REQUESTED, data)


def note_last_message(house: House, session: str, text: str) -> None:
    """What an agent said as it stopped, in case the person's next words are a go-ahead."""
    if text:  # some agents give it before they stop, and not again
        with transaction(house) as tx:
            tx.set_mark(LAST_MESSAGE, session, text[-_MOST_PROPOSED:])


def notice(house: House, session: str, text: str, about: str) -> str:
    """Record a message of the house to the agent, and return it in the house's voice."""
    spoken = f"{HOUSE_VOICE} {text}"
    with transaction(house) as tx:
        tx.append(session, facts.NOTICED, facts.Noticed(text=spoken, about=about))
    return spoken


def links_in(house: House, text: str) -> dict[str, str]:
    """Where the words lead through links, fixed now so that an agent can't point a named link elsewhere."""
    from house_lsp.rules.requests import tokens  # as in `request`

    links = {}
    for token in sorted(tokens.candidates(text), key=str.isalnum)[:_MOST_LINK_LOOKUPS]:
        if not os.path.lexists(house.disk.absolute(token)) and not os.path.isabs(token):
            continue
        try:
            target = house.locate(token)
        except CallError:
            continue
        if (
            target.path
            and not target.outside
            and house.disk.absolute(target.path) != slashed.normpath(house.disk.absolute(token))
        ):
            links[token] = f"{target.path}/" if token.endswith("/") else target.path
    return links


def lock_name(session: str) -> str:
    """The presence that a `house run` holds for as long as it drives the session."""
    return f"run-{session}"


def is_live(house: House, session: Session) -> bool:
    """Whether an agent is at work in the session."""
    return house.presences.is_alive(lock_name(session.id)) if session.driven else session.in_leg


def state_of(house: House, session: Session) -> SessionState:
    if is_live(house, session):
        holds = any(question.kind != "observed" for question in house.views.open_questions(session.id))
        return "waiting" if holds else "running"
    # The run may have ended, and let go of its lock, since the caller read the session.
    session = house.views.session(session.id)
    if session.in_leg:
        return "crashed"
    if session.reason in ENDS or not session.reason:
        return "done"
    if session.reason in WAITS:
        return "waiting"
    if session.reason in PAUSES:
        return "paused"
    return "interrupted" if session.reason == "interrupted" else "failed"


def recent_sessions(house: House, most: int) -> list[Session]:
    """The sessions that were active last, the latest first."""
    return house.views.sessions(most)


def status(house: House, most: int = -1) -> dict[str, Any]:
    """The document of `house status --json`."""
    sessions = [
        {
            "id": session.id,
            "state": state_of(house, session),
            "legs": session.legs,
            "steps": session.steps,
            "stepsCap": session.steps_cap,
            "continued": session.continued,
            "agent": session.agent,
            "title": session.title,
            "reason": session.reason or None,
            "verified": session.verified,
            "at": session.at,
            "branch": (change.branch or None) if (change := house.history.latest(session.id)) else None,
        }
        for session in house.views.sessions(most)
    ]
    return {"questions": len(house.views.open_questions()), "sessions": sessions}


def stop(house: House, id: str, by: str) -> None:
    """Ask the `house run` of a session to stop. It ends its leg as `interrupted`."""
    session = house.views.session(id)
    if not is_live(house, session):
        raise HouseError(f"session {id} isn't running.")
    if not session.driven:
        raise HouseError(f"session {id} runs in {session.agent}'s own terminal. Stop it there.")
    with transaction(house) as tx:
        tx.append(id, facts.STOP_REQUESTED, facts.ByPerson(by=by))


def dismiss(house: House, id: str, by: str) -> None:
    """Hide a session's diagnostics until something new happens in it."""
    with transaction(house) as tx:
        tx.append(house.views.session(id).id, facts.DISMISSED, facts.ByPerson(by=by))
