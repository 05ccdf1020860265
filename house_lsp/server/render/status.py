"""The messages `house/status`, `house/view` and `house/review`, each over every house of the workspace."""

from collections import Counter
from collections.abc import Sequence

from house_lsp.gate.modes import PAUSE_REMINDER
from house_lsp.legs.checking import CheckNow
from house_lsp.rules.text import clip, counted, one_line
from house_lsp.server.protocol.actions import Action
from house_lsp.server.protocol.messages import (
    ProblemEntry,
    QuestionEntry,
    ReviewMessage,
    SessionEntry,
    StatusMessage,
    Tone,
    ViewMessage,
)
from house_lsp.server.protocol.snapshot import HouseSnapshot, Rendered
from house_lsp.server.render.details import line_counts
from house_lsp.server.render.session import LEGS_AND_STEPS_HINT, leg_and_steps
from house_lsp.tuples import NamedTuple

_MOST_TOOLTIP_LINES = 8


class _StatusParts(NamedTuple):
    """What the status item speaks of. Each halted session comes with a few words on why it halted."""

    problem: ProblemEntry | None
    halted: Sequence[tuple[SessionEntry, str]]
    live: Sequence[SessionEntry]
    questions: Sequence[QuestionEntry]
    unreviewed: int
    is_paused: bool
    checks: Sequence[CheckNow]


def status_message(snapshots: Sequence[HouseSnapshot]) -> StatusMessage:
    rendered = [session for snapshot in snapshots for session in snapshot.sessions]
    rendered.sort(key=lambda session: session.entry.at, reverse=True)
    sessions = [session.entry for session in rendered]
    broken = next((finding for snapshot in snapshots for finding in snapshot.config_problems), None)
    parts = _StatusParts(
        problem=ProblemEntry(broken.message, broken.uri, broken.span.as_range()) if broken else None,
        halted=[(session.entry, words) for session in rendered if (words := _halt_in_words(session))],
        live=[session for session in sessions if session.live],
        questions=view_message(snapshots).questions,
        unreviewed=sum(snapshot.review.files - snapshot.review.only_in_question for snapshot in snapshots),
        is_paused=any(snapshot.house.paused for snapshot in snapshots if snapshot.house),
        checks=[check for snapshot in snapshots for check in snapshot.checks],
    )
    return StatusMessage(
        questions=len(parts.questions),
        unreviewed=parts.unreviewed,
        paused=parts.is_paused,
        text=_text(parts),
        attention=bool(parts.questions or parts.halted or parts.problem),
        tone=_tone(parts),
        tooltip=_tooltip(parts),
        problem=parts.problem,
        houses=[snapshot.house for snapshot in snapshots if snapshot.house],
        sessions=sorted(sessions, key=_waiting_then_running),
    )


def view_message(snapshots: Sequence[HouseSnapshot]) -> ViewMessage:
    return ViewMessage([question.entry for snapshot in snapshots for question in snapshot.questions])


def review_message(snapshots: Sequence[HouseSnapshot]) -> ReviewMessage:
    reviews = [snapshot.review for snapshot in snapshots]
    files = sum(review.files for review in reviews)
    added = sum(review.added for review in reviews)
    removed = sum(review.removed for review in reviews)
    cut = ""
    if unlisted := sum(review.unlisted for review in reviews):
        cut = f"Not listed: {counted(unlisted, 'more file')}. They follow as you keep or undo these."
    prompts = [prompt for review in reviews for prompt in review.prompts]
    return ReviewMessage(
        files=files,
        hunks=sum(review.hunks for review in reviews),
        added=added,
        removed=removed,
        text=f"{counted(files, 'file')} to review ({line_counts(added, removed)})" if files else "Nothing to review",
        prompts=sorted(prompts, key=lambda prompt: prompt.at, reverse=True),
        cut=cut,
        comments=[comment for review in reviews for comment in review.comments],
        actions=_review_actions(snapshots),
    )


def _review_actions(snapshots: Sequence[HouseSnapshot]) -> list[Action]:
    """Each house's actions. If several houses have some, each title says whose it is."""
    by_house = [
        (snapshot.house.name, snapshot.review.actions)
        for snapshot in snapshots
        if snapshot.house and snapshot.review.actions
    ]
    if len(by_house) == 1:
        return [offer for _, offers in by_house for offer in offers]
    return [offer.titled(f"{offer.title} in {name}") for name, offers in by_house for offer in offers]


def _waiting_then_running(session: SessionEntry) -> tuple[bool, bool, str]:
    """A sort key. Running sessions go by id, so that they don't swap places at every step."""
    return not session.attention, not session.live, session.id if session.live else ""


def _halt_in_words(rendered: Rendered[SessionEntry]) -> str:
    """Why a session that no agent works in needs the person, or nothing if it doesn't."""
    session = rendered.entry
    if session.live or not session.attention:
        return ""
    if session.state in ("paused", "failed", "crashed"):
        return session.text
    if any(finding.code == "threw" for finding in rendered.findings):
        return "a check failed"
    return session.text if session.state == "waiting" else ""


def _text(parts: _StatusParts) -> str:
    words = []
    if parts.problem:
        words.append(f"house.toml line {parts.problem.range.start.line + 1} is broken")
    if parts.is_paused:
        words.append("not asking")  # "paused" is said of a run
    if parts.halted:
        _, why = parts.halted[0]
        words.append(why)
    if len(parts.live) == 1:
        if parts.halted:  # whose words may have counts of their own
            words.append("running")
        words.append(leg_and_steps(parts.live[0]))
    elif parts.live:  # the counts of several runs would take turns
        words.append(f"{len(parts.live)} running")
    states = {check.state for check in parts.checks} - {"not run"}
    if states and "failed" not in states and not parts.live:  # a failure is told as a session's, which can be dismissed
        words.append("checks passed" if states == {"passed"} else "checks out of date")
    counts = Counter(question.kind for question in parts.questions)
    words += [f"{counts[kind]} {kind}" for kind in ("held", "observed", "asked") if counts[kind]]
    if parts.unreviewed:
        words.append(f"{parts.unreviewed:,} to review")
    text = " · ".join(filter(None, words))
    return f"house: {text}" if text else "house"


def _tone(parts: _StatusParts) -> Tone:
    if parts.problem:
        return "error"
    if parts.questions or parts.halted or parts.is_paused:
        return "warning"
    return "busy" if parts.live else "plain"


def _tooltip(parts: _StatusParts) -> list[str]:
    sessions = [*(session for session, _ in parts.halted), *parts.live]
    lines = []
    if parts.problem:
        lines.append(f"house.toml, line {parts.problem.range.start.line + 1}: {parts.problem.message}")
    if parts.is_paused:
        lines.append(PAUSE_REMINDER)
    lines += [clip(question.message, 200) for question in parts.questions]
    lines += [f"{clip(session.label, 80)} ({session.text})" for session in sessions]
    lines += [one_line(check.text) for check in parts.checks]
    if (more := len(lines) - _MOST_TOOLTIP_LINES) > 0:
        lines[_MOST_TOOLTIP_LINES:] = [f"and {more} more"]
    if parts.unreviewed:
        lines.append(f"{counted(parts.unreviewed, 'file')} to review")
    if any(session.legs for session in sessions):
        lines.append(LEGS_AND_STEPS_HINT)
    return lines or ["Nothing waits for you"]
