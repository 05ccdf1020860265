"""One start of a session: its legs, the going on between them, and its close."""

import os
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from house_lsp.errors import HouseError, UsageError, describe
from house_lsp.gate import modes
from house_lsp.gate.commands import observe
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.reports.timeline import REASONS
from house_lsp.gate.review.catching_up.hand_changes import take_news
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.sessions import usage
from house_lsp.gate.transaction import transaction
from house_lsp.gate.trust.request_search import note_pasted_lines
from house_lsp.ledger import facts
from house_lsp.legs import continuing, ending
from house_lsp.legs.check_results import failing_runs
from house_lsp.legs.protocol import Agent, Leg, LegEnd
from house_lsp.legs.stopping import interruptible
from house_lsp.rules.runs import caps
from house_lsp.rules.runs.verdict import Verdict
from house_lsp.rules.states import Mode
from house_lsp.tuples import NamedTuple

_ECHO = (
    "Your last message began with the house's own mark, so it was no answer and wasn't kept. "
    "Carry on with the person's request, and answer in your own words."
)


class RunRequest(NamedTuple):
    """What the person gave `house run`. With a `session`, it resumes that one."""

    request: str | None = None
    session: str | None = None
    mode: Mode | None = None
    steps: int | None = None
    wait: bool = False


class InvocationResult(NamedTuple):
    """How an invocation ended, with the questions that it left open and each leg's tokens."""

    session: str
    end: LegEnd
    questions: list[str]
    verdict: Verdict | None
    went_on: dict[str, Any] | None
    echo_resumed: bool
    usage: Sequence[facts.Usage | None] = ()
    misses_check: bool = False  # one fails, and the person has the house go on after checks

    @property
    def exit_status(self) -> int:
        return caps.exit_status(self.end.reason, misses_check=self.misses_check)

    def as_json(self) -> dict[str, Any]:
        end = self.end
        optional = {
            "verdict": self.verdict and self.verdict._asdict(),
            "wentOn": self.went_on,
            "echoResumed": self.echo_resumed,
            "detail": end.detail,
            "tokens": any(self.usage) and self.usage,
        }
        always = {"session": self.session, "reason": end.reason, "steps": end.steps, "answer": end.answer}
        return always | {"questions": self.questions} | {name: value for name, value in optional.items() if value}


class Invocation:
    """Runs an agent leg after leg. Making one checks the options and records nothing."""

    def __init__(self, house: House, agent: Agent, start: RunRequest) -> None:
        policy = house.policy()
        sessions.check_request(start.request or "")
        if start.session and (owner := house.views.session(start.session).agent) != agent.name:
            raise UsageError(f"session {start.session} belongs to the agent {owner}. Resume it with that one.")
        if not start.session and not (start.request or "").strip():
            raise UsageError('there is no request. Give one, as in `house run "fix tax.py"`, or a --session.')
        self._house, self._agent, self._start = house, agent, start
        self._mode = start.mode or modes.mode_of(house, policy)
        self._cap = caps.cap_for(
            self._mode, agent.window_known, start.steps, policy.continuations, policy.invocation_steps
        )
        self.session = start.session or ""
        self._steps = 0
        self._echo_resumed = False

    def run(self) -> InvocationResult:
        self.session = self.session or sessions.start(self._house, self._agent.name)
        with self._holding_session():
            following: tuple[int, tuple[str, ...]] | None = self._cap.ceiling, self._record_start()
            while following:
                end = self._run_leg(*following)
                following = self._next_leg(end)
            sessions.note_last_message(self._house, self.session, end.answer or "")
            verdict = ending.close(self._house, self.session) if end.reason in caps.ENDS else None
            still_open = [question.id for question in self._house.views.open_questions(self.session)]
            used = usage.by_leg(self._house, self.session)
            went_on, misses_check = self._went_on(), self._misses_check()
        return InvocationResult(self.session, end, still_open, verdict, went_on, self._echo_resumed, used, misses_check)

    @contextmanager
    def _holding_session(self) -> Iterator[None]:
        lock = self._house.presences.claim(sessions.lock_name(self.session))
        if lock is None:
            raise HouseError(f"session {self.session} is already running. Wait for it, or `house stop {self.session}`.")
        try:
            with self._house.ledger.secrets.receiving(self.session):
                yield
        finally:
            lock.release()

    def _record_start(self) -> tuple[str, ...]:
        """Record the invocation, and return what its first leg opens with."""
        house, session, request = self._house, self.session, self._start.request
        unreported = observe.end_all(house, session)
        questions.close_outdated(house)
        with transaction(house) as tx:
            before = house.views.session(session)
            if before.in_leg:
                self._record_leg_end(LegEnd("failed", before.leg_steps, detail="its process died"))
            invoked = facts.Invoked(mode=self._mode, steps_cap=self._cap.shown, wait=self._start.wait, driven=True)
            invoked["launch"] = dict(self._agent.launch)
            tx.append(session, facts.INVOKED, invoked)
            lines = [*take_news(house, session), *unreported]
            if not request:
                why = "its process died" if before.in_leg else REASONS.get(before.reason, "it hadn't begun")
                lines.insert(0, f"The person resumed this session. The last leg ended as {why}. Carry on.")
            opening = [sessions.notice(house, session, "\n".join(lines), "resumed")] if lines else []
            if request:
                sessions.request(house, session, request)
        if request:
            note_pasted_lines(house, session)
        return (*opening, request) if request else tuple(opening)

    def _run_leg(self, steps: int, opening: tuple[str, ...]) -> LegEnd:
        try:
            with transaction(self._house) as tx:
                tx.append(self.session, facts.LEG_STARTED, facts.LegStarted(steps=steps))
            with interruptible(self._house.root, self.session):
                end = self._agent.run_leg(Leg(self.session, steps, self._mode, self._start.wait, opening))
        except KeyboardInterrupt:
            end = LegEnd("interrupted", self._house.views.session(self.session).leg_steps)
        except Exception as error:
            if os.environ.get("HOUSE_DEBUG"):
                traceback.print_exc()
            end = LegEnd("failed", self._house.views.session(self.session).leg_steps, detail=describe(error))
        if end.reason == "final_answer" and caps.is_house_voice(end.answer or ""):
            again = LegEnd("failed", end.steps, detail="the agent echoed the house twice instead of answering.")
            end = again if self._echo_resumed else LegEnd("echoed", end.steps)
        self._steps += end.steps
        self._record_leg_end(end)
        return end

    def _record_leg_end(self, end: LegEnd) -> None:
        data: facts.RunTerminated = {"reason": end.reason, "steps": end.steps}
        if end.detail:
            data["detail"] = end.detail
        if end.tokens:
            data["tokens"] = end.tokens
        if used := usage.total([usage.of_steps(self._house, self.session), end.usage]):
            data["usage"] = used
        with transaction(self._house) as tx:
            tx.append(self.session, facts.RUN_TERMINATED, data)

    def _next_leg(self, end: LegEnd) -> tuple[int, tuple[str, ...]] | None:
        """The allowance and the opening of the leg that follows, if one does."""
        house, cap = self._house, self._cap
        is_stopping = house.views.session(self.session).stopping
        if end.reason == "echoed" and not is_stopping and (steps := caps.echo_steps(cap, self._steps)) > 0:
            self._echo_resumed = True
            return steps, (sessions.notice(house, self.session, _ECHO, "echo"),)
        steps = caps.continuation_steps(cap, self._steps)
        allowance = continuing.Allowance(cap.continuations, steps, cap.steps_in_all)
        notice = continuing.after_leg(house, self.session, end.reason, end.answer or "", allowance)
        return (steps, (notice,)) if notice else None

    def _misses_check(self) -> bool:
        policy = self._house.policy_or_none()
        return bool(policy and "check" in policy.go_on_after and failing_runs(self._house, self.session))

    def _went_on(self) -> dict[str, Any] | None:
        """The `wentOn` of the JSON result, if the house started a further leg."""
        if not (times := continuing.of_this_prompt(self._house, self.session)):
            return None
        last = times[-1]
        return {
            "times": last["time"],
            "after": last["after"],
            "stepsBefore": last["steps_before"],
            "stepsInAll": self._steps,
        }
