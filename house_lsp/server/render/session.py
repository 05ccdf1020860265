"""A session as the editor shows it: its legs, its diagnostics and what a person can do about it."""

from house_lsp.gate.house import House
from house_lsp.gate.reports import queries, timeline
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.sessions import usage, verdicts
from house_lsp.ledger.facts import Usage
from house_lsp.ledger.mark_kinds import Activity
from house_lsp.ledger.records import Session
from house_lsp.legs.ending import failures
from house_lsp.rules.config.policy import CONFIG
from house_lsp.rules.runs.caps import ENDS
from house_lsp.rules.runs.verdict import last_error_line
from house_lsp.rules.states import LegReason, SessionState
from house_lsp.rules.text import clip, counted, one_line
from house_lsp.server.protocol.actions import Action, action
from house_lsp.server.protocol.snapshot import Code, Finding, Item, Json, Span, Tone
from house_lsp.server.protocol.traits import Traits

_HALTED = ("paused", "waiting", "failed", "crashed")
_TONES: dict[str, Tone] = {
    "running": "busy",
    "waiting": "warning",
    "paused": "warning",
    "failed": "error",
    "crashed": "error",
}
_VERDICT_TONES: dict[str, Tone] = {"verified": "good", "unchecked": "plain", "unverified": "warning"}
_MOST_LEGS = 50


def session_place(house: House, traits: Traits, session: str) -> str:
    """The URI that a session's diagnostics are shown on."""
    if traits.plugin:
        return traits.addresses.document("session", session)
    return traits.addresses.file(queries.last_written(house, session) or CONFIG)


def session_item(house: House, traits: Traits, status: Json, live: bool, asking: bool, doing: Activity | None) -> Item:
    """`status` is its entry in `house status`. `asking` is whether it has an open question."""
    session = queries.session(house, status["id"])
    id, state = session.id, status["state"]
    log, dismiss = action("showLog", id), action("dismiss", id)
    steering: list[Action] = []
    if session.driven and live:
        steering = [action("stop", id)]
    elif session.driven:
        steering = [*(() if state == "done" else [action("continue", id)]), action("answer", id)]

    said: list[tuple[Code, str, list[Action]]] = []
    if state in _HALTED and not live and not asking:
        said.append(("paused", _halt(session, state), [*steering, log]))
    for name, output in failures(house, id).items():
        message = f"The capability {name} failed: {last_error_line(output)}"
        said.append(("threw", message, [action("showOutput", id, capability=one_line(name))]))
    if session.continued and (continued := queries.continuation(house, id)):
        said.append(("continued", timeline.continuation(continued), [*(steering if live else ()), log]))
    said = [] if session.dismissed else said

    place = session_place(house, traits, id) if said else ""
    findings = [Finding(place, Span(), code, one_line(text), id, [*actions, dismiss]) for code, text, actions in said]
    outputs = [actions[0] for code, _, actions in said if code == "threw"]
    tone, checked = verdict(house, session) if state == "done" else (_TONES.get(state, "plain"), "")
    # A call that has shown nothing yet is no news for its leg.
    unended = _activity(doing) if doing and doing.text else "running" if live else "its process died"
    earlier, latest = _legs(house, session, unended, tone)
    name, title = sessions.agent_title(session.agent), one_line(session.title)
    json = status | {
        "title": title,
        "agentName": name,
        "label": f"{name}: {title or id}",
        "root": traits.addresses.file(),
        "live": live,
        "text": " · ".join(filter(None, (state, checked, counts(status)))),
        "tone": tone,
        "activity": _activity(doing),
        "attention": asking or any(code != "continued" for code, _, _ in said),
        "uri": traits.addresses.document("session", id),
        "legList": latest,
        "allLegs": _all_legs(earlier, latest),
        "actions": [*steering, *outputs, log, *([dismiss] if said else [])],
    }
    return Item(json, findings)


def verdict(house: House, session: Session) -> tuple[Tone, str]:
    """What was checked at the end of its latest invocation. It is good only if something ran and passed."""
    if session.verified is None or not (checked := verdicts.latest(house, session.id)):
        return "plain", ""
    return _VERDICT_TONES[checked.state], one_line(clip(checked.text, 300))


def counts(status: Json) -> str:
    """Such as "leg 2 · 47/60"."""
    steps = f"{status['steps']}/{status['stepsCap']}" if status["stepsCap"] else counted(status["steps"], "step")
    return f"leg {status['legs']} · {steps}" if status["legs"] else ""


def _activity(doing: Activity | None) -> str:
    if doing is None:
        return ""
    if doing.phase == "writing":
        words = " ".join(doing.text[-200:].split())
        return one_line(f"writing: {'…' if len(words) > 60 else ''}{words[-60:]}")
    return one_line(
        clip({"thinking": "thinking", "calling": f"calling {doing.text}"}.get(doing.phase, doing.text), 300)
    )


def _halt(session: Session, state: SessionState) -> str:
    after = f"after {counted(session.steps, 'step')}"
    if state == "crashed":
        return f"The run's process died {after}."
    if state == "failed":
        return f"The run failed {after}: {clip(session.detail, 400) or timeline.REASONS[session.reason]}"
    if session.reason == "confirmation_required":
        return f"The run paused {after} for a question, which is now closed."
    return f"The run paused {after}: {timeline.REASONS[session.reason]}."


def _legs(house: House, session: Session, unended: str, tone: Tone) -> tuple[list[list[Json]], list[Json]]:
    """Those of each earlier invocation, and those of the latest."""
    prompts = [
        [
            _leg(number, leg.steps, leg.reason, "", leg.usage, "error" if leg.reason == "failed" else "plain")
            for number, leg in enumerate(legs, 1)
        ]
        for legs in queries.ended_legs(house, session.id)
    ]
    *earlier, latest = prompts or [[]]
    if session.in_leg:
        latest.append(_leg(len(latest) + 1, session.leg_steps, None, unended, usage.of_steps(house, session.id), tone))
    elif latest and latest[-1]["reason"] in ENDS:
        latest[-1]["tone"] = tone
    return earlier, latest


def _leg(number: int, steps: int, reason: LegReason | None, unended: str, tokens: Usage | None, tone: Tone) -> Json:
    parts = [f"leg {number}", counted(steps, "step"), timeline.REASONS[reason] if reason else unended]
    text = " · ".join([*parts, *([usage.in_words(tokens)] if tokens else [])])
    return {"number": number, "steps": steps, "reason": reason, "text": text, "tokens": tokens, "tone": tone}


def _all_legs(earlier: list[list[Json]], latest: list[Json]) -> list[Json]:
    rows = [
        {
            "key": f"{prompt}.{leg['number']}",
            "text": f"prompt {prompt} · {leg['text']}" if earlier else leg["text"],
            "tone": leg["tone"],
            "tokens": leg["tokens"],
        }
        for prompt, legs in enumerate([*earlier, latest], 1)
        for leg in legs
    ]
    if len(rows) <= _MOST_LEGS:
        return rows
    text = f"{counted(len(rows) - _MOST_LEGS, 'earlier leg')}, which the log has"
    return [{"key": "earlier", "text": text, "tone": "plain", "tokens": None}, *rows[-_MOST_LEGS:]]
