"""A session as the editor shows it: its legs, its diagnostics and what a person can do about it."""

from collections.abc import Sequence

from house_lsp.gate.house import House
from house_lsp.gate.reports import queries, timeline
from house_lsp.gate.sessions import lifecycle, usage, verdicts
from house_lsp.ledger.facts import Usage
from house_lsp.ledger.mark_kinds import Activity
from house_lsp.ledger.records import Session
from house_lsp.legs.checking import CheckNow
from house_lsp.rules.config.policy import CONFIG
from house_lsp.rules.runs.caps import ENDS
from house_lsp.rules.runs.failures import headline
from house_lsp.rules.states import SessionState
from house_lsp.rules.text import clip, counted, listed, one_line
from house_lsp.server.protocol.actions import Action, action, named
from house_lsp.server.protocol.arguments import AnswerArguments, IdArguments, OutputArguments
from house_lsp.server.protocol.messages import LegEntry, SessionEntry, TokenCounts, Tone
from house_lsp.server.protocol.snapshot import DiagnosticCode, Finding, LineSpan, Rendered
from house_lsp.server.protocol.traits import ClientTraits
from house_lsp.server.render.failure_lines import on_their_lines
from house_lsp.tuples import NamedTuple

LEGS_AND_STEPS_HINT = "A step is one call to the model, and a leg is a stretch of steps without a pause."

_HALTED_STATES = ("paused", "waiting", "failed", "crashed")
_STATE_TONES: dict[SessionState, Tone] = {
    "running": "busy",
    "waiting": "warning",
    "paused": "warning",
    "failed": "error",
    "crashed": "error",
}
_CHECK_TONES: dict[str, Tone] = {"verified": "good", "unchecked": "plain", "unverified": "warning"}
_MOST_LEGS = 50


class SessionNow(NamedTuple):
    """A session's record, with what else is true of it at this moment."""

    session: Session
    state: SessionState
    is_live: bool  # an agent is at work in it
    has_open_question: bool
    activity: Activity | None
    checks: Sequence[CheckNow] = ()  # those that last ran at its end, or for `house check` if it is the latest session


class _LegRow(NamedTuple):
    """A leg before it is put in words. `ending` says why it ended, or what it is doing."""

    prompt: int
    number: int
    steps: int
    ending: str
    tokens: Usage | None
    tone: Tone


def session_uri(house: House, traits: ClientTraits, session: str) -> str:
    """The document that a session's diagnostics are shown on."""
    if traits.plugin:
        return traits.addresses.document("session", session)
    return traits.addresses.file(queries.last_written(house, session) or CONFIG)


def render_session(house: House, traits: ClientTraits, now: SessionNow) -> Rendered[SessionEntry]:
    session = now.session
    findings = [] if session.dismissed else _findings(house, traits, now)
    if now.state == "done":
        tone, checked = _result_now(house, now)
    else:
        tone, checked = _STATE_TONES.get(now.state, "plain"), ""
    actions = _steering_actions(now)
    for finding in findings:
        actions += [offer for offer in named(finding.actions, "showOutput") if offer not in actions]
    actions.append(action("showLog", IdArguments(id=session.id)))
    if findings:
        actions.append(action("dismiss", IdArguments(id=session.id)))
    agent_name, title = lifecycle.agent_title(session.agent), one_line(session.title)
    legs = queries.latest_legs(house, session.id, _MOST_LEGS)
    entry = SessionEntry(
        id=session.id,
        root=traits.addresses.file(),
        agent=session.agent,
        agent_name=agent_name,
        title=title,
        label=f"{agent_name}: {title or session.id}",
        state=now.state,
        legs=session.legs,
        steps=session.steps,
        steps_cap=session.steps_cap,
        continued=session.continued,
        reason=session.reason or None,
        verified=session.verified,
        at=session.at,
        text=" · ".join(filter(None, (now.state, checked, leg_and_steps(session)))),
        tone=tone,
        activity=_activity_in_words(now.activity) if now.activity else "",
        live=now.is_live,
        attention=now.has_open_question or any(finding.code != "continued" for finding in findings),
        uri=traits.addresses.document("session", session.id),
        all_legs=_leg_entries(_legs(house, now, tone, legs), legs.earlier_legs),
        actions=actions,
    )
    return Rendered(entry, findings)


def check_result(house: House, session: Session) -> tuple[Tone, str]:
    """What was checked at the end of its latest invocation. The tone is good only if something ran and passed."""
    if session.verified is None or not (checked := verdicts.latest(house, session.id)):
        return "plain", ""
    return _CHECK_TONES[checked.state], one_line(clip(checked.text, 300))


def _result_now(house: House, now: SessionNow) -> tuple[Tone, str]:
    """What was checked at the session's end, unless that no longer holds of the files."""
    if outdated := [check.name for check in now.checks if check.state == "out of date"]:
        return "plain", one_line(f"{listed(outdated)} out of date since a later change")
    return check_result(house, now.session)


def leg_and_steps(session: Session | SessionEntry) -> str:
    """Such as "leg 2 · 47/60", or nothing before the first leg."""
    if not session.legs:
        return ""
    steps = f"{session.steps}/{session.steps_cap}" if session.steps_cap else counted(session.steps, "step")
    return f"leg {session.legs} · {steps}"


def _steering_actions(now: SessionNow) -> list[Action]:
    """Stop, or Continue and Answer. A session in its agent's own terminal is steered there."""
    id = now.session.id
    if not now.session.driven:
        return []
    if now.is_live:
        return [action("stop", IdArguments(id=id))]
    answer = action("answer", AnswerArguments(id=id))
    return [answer] if now.state == "done" else [action("continue", IdArguments(id=id)), answer]


def _findings(house: House, traits: ClientTraits, now: SessionNow) -> list[Finding]:
    id = now.session.id
    steering, show_log = _steering_actions(now), action("showLog", IdArguments(id=id))
    findings = []

    def add(code: DiagnosticCode, message: str, *actions: Action) -> None:
        offered = [*actions, action("dismiss", IdArguments(id=id))]
        findings.append(Finding(session_uri(house, traits, id), LineSpan(), code, one_line(message), id, offered))

    if now.state in _HALTED_STATES and not now.is_live and not now.has_open_question:
        add("paused", _why_halted(now.session, now.state), *steering, show_log)
    for check in now.checks:
        if check.state == "failed" and check.run:
            name, output = one_line(check.name), check.run.data["output"]
            show_output = action("showOutput", OutputArguments(id=id, capability=name))
            add("threw", f"The check {name} failed: {headline(output)}", show_output)
            findings += on_their_lines(house, traits, findings[-1], name, output)
    if now.session.continued and (continued := queries.continuation(house, id)):
        add("continued", timeline.continuation(continued), *named(steering, "stop"), show_log)
    return findings


def _activity_in_words(activity: Activity) -> str:
    match activity.phase:
        case "thinking":
            return "thinking"
        case "writing":
            words = " ".join(activity.text[-200:].split())
            return one_line(f"writing: {'…' if len(words) > 60 else ''}{words[-60:]}")
        case "calling":
            return one_line(clip(f"calling {activity.text}", 300))
        case "waiting":
            return one_line(clip(activity.text, 300))


def _why_halted(session: Session, state: SessionState) -> str:
    after = f"after {counted(session.steps, 'step')}"
    if state == "crashed":
        return f"The run's process died {after}."
    if state == "failed":
        return f"The run failed {after}: {clip(session.detail, 400) or timeline.REASONS[session.reason]}"
    if session.reason == "confirmation_required":
        return f"The run paused {after} for a question, which is now closed."
    return f"The run paused {after}: {timeline.REASONS[session.reason]}."


def _legs(house: House, now: SessionNow, session_tone: Tone, ended: queries.LatestLegs) -> list[_LegRow]:
    """The legs of the latest invocations. The last has the session's own tone, if it is under way or ended the run."""
    session, invocations = now.session, ended.by_invocation
    rows = []
    for prompt, legs in enumerate(invocations, ended.earlier_invocations + 1):
        for number, leg in enumerate(legs, 1):
            tone: Tone = "error" if leg.reason == "failed" else "plain"
            rows.append(_LegRow(prompt, number, leg.steps, timeline.REASONS[leg.reason], leg.usage, tone))
    latest = invocations[-1]
    if session.in_leg:
        tokens = usage.of_steps(house, session.id)
        prompt = ended.earlier_invocations + len(invocations)
        rows.append(_LegRow(prompt, len(latest) + 1, session.leg_steps, _doing(now), tokens, session_tone))
    elif latest and latest[-1].reason in ENDS:
        rows[-1] = rows[-1]._replace(tone=session_tone)
    return rows


def _doing(now: SessionNow) -> str:
    """What a leg that hasn't ended is doing. A call to the model that has shown nothing yet is no news."""
    if now.activity and now.activity.text:
        return _activity_in_words(now.activity)
    return "running" if now.is_live else "its process died"


def _leg_entries(rows: list[_LegRow], unread: int) -> list[LegEntry]:
    has_several_prompts = any(row.prompt > 1 for row in rows)
    entries = []
    if len(rows) > _MOST_LEGS:
        text = f"{counted(unread + len(rows) - _MOST_LEGS, 'earlier leg')}, which the log has"
        entries.append(LegEntry("earlier", text, "plain", None))
    for row in rows[-_MOST_LEGS:]:
        parts = [f"leg {row.number}", counted(row.steps, "step"), row.ending]
        if has_several_prompts:
            parts.insert(0, f"prompt {row.prompt}")
        tokens = None
        if row.tokens:
            parts.append(usage.in_words(row.tokens))
            tokens = TokenCounts(row.tokens["input"], row.tokens["cached"], row.tokens["output"])
        entries.append(LegEntry(f"{row.prompt}.{row.number}", " · ".join(parts), row.tone, tokens))
    return entries
