"""A session as a card: its legs, its diagnostics and what a person can do about it."""

from house_lsp.gate import timeline
from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.ledger.views import Session
from house_lsp.legs.closing import failures
from house_lsp.rules.closure import last_error_line
from house_lsp.rules.policy import CONFIG
from house_lsp.rules.text import clip, counted, one_line
from house_lsp.server.files import Audience
from house_lsp.server.picture import Action, Card, Finding, Json, Span, action

_HALTED = ("paused", "waiting", "failed", "crashed")


def session_place(house: House, audience: Audience, session: str) -> str:
    """The URI that a session's diagnostics are shown on."""
    if audience.plugin:
        return audience.addresses.document("session", session)
    paths = (touch.change.path for touch in reversed(house.views.session_touches(session)))
    return audience.addresses.file(next((path for path in paths if house.disk.status(path)), CONFIG))


def session_card(house: House, audience: Audience, status: Json, live: bool, asking: bool) -> Card:
    """`status` is its entry in `house status`. `asking` is whether it has an open question."""
    session = house.views.session(status["id"])
    id, state = session.id, status["state"]
    log, dismiss = action("showLog", id), action("dismiss", id)
    steering: list[Action] = []
    if session.driven and live:
        steering = [action("stop", id)]
    elif session.driven:
        steering = [action("continue", id)] * (state != "done") + [action("answer", id)]

    said: list[tuple[str, str, list[Action]]] = []
    if state in _HALTED and not live and not asking:
        said.append(("paused", _halt(session, state), [*steering, log]))
    for name, output in failures(house, id).items():
        message = f"The capability {name} failed: {last_error_line(output)}"
        said.append(("threw", message, [action("showOutput", id, capability=one_line(name))]))
    if session.continued and (continued := house.ledger.latest(id, f.LEG_CONTINUED)):
        said.append(("continued", timeline.continuation(continued.data), [*(steering if live else ()), log]))
    said = [] if session.dismissed else said

    place = session_place(house, audience, id) if said else ""
    findings = [Finding(place, Span(), code, one_line(text), id, [*actions, dismiss]) for code, text, actions in said]
    outputs = [actions[0] for code, _, actions in said if code == "threw"]
    json = status | {
        "title": one_line(session.title),
        "root": audience.addresses.file(),
        "live": live,
        "text": " · ".join(filter(None, (state, counts(status)))),
        "attention": asking or any(code != "continued" for code, _, _ in said),
        "uri": audience.addresses.document("session", id),
        "legList": _legs(house, session, live),
        "actions": [*steering, *outputs, log, *[dismiss] * bool(said)],
    }
    return Card(json, findings)


def counts(status: Json) -> str:
    """Such as "leg 2 · 47/60"."""
    steps = f"{status['steps']}/{status['stepsCap']}" if status["stepsCap"] else counted(status["steps"], "step")
    return f"leg {status['legs']} · {steps}" if status["legs"] else ""


def _halt(session: Session, state: str) -> str:
    after = f"after {counted(session.steps, 'step')}"
    if state == "crashed":
        return f"The run's process died {after}."
    if state == "failed":
        return f"The run failed {after}: {clip(session.detail, 400) or timeline.REASONS[session.reason]}"
    if session.reason == "confirmation_required":
        return f"The run paused {after} for a question, which is now closed."
    return f"The run paused {after}: {timeline.REASONS[session.reason]}."


def _legs(house: House, session: Session, live: bool) -> list[Json]:
    invoked = house.ledger.latest(session.id, f.INVOKED)
    ends = house.ledger.of(session.id, f.RUN_TERMINATED, invoked.seq if invoked else 0)
    legs: list[tuple[int, str | None]] = [(end.data["steps"], end.data["reason"]) for end in ends]
    legs += [(session.leg_steps, None)] * session.in_leg
    unended = "running" if live else "its process died"
    return [
        {
            "number": number,
            "steps": steps,
            "reason": reason,
            "text": f"leg {number} · {counted(steps, 'step')} · {timeline.REASONS[reason] if reason else unended}",
        }
        for number, (steps, reason) in enumerate(legs, 1)
    ]
