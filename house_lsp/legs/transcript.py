"""The conversation of an agent that keeps it in the ledger: what it records, and what it reads back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from house_lsp.gate.house import House
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.rules.runs.caps import is_house_voice


class Request(NamedTuple):
    text: str


class Notice(NamedTuple):
    text: str


class Step(NamedTuple):
    """Each call has an `id`, a `name` and `arguments`."""

    text: str
    calls: Sequence[dict[str, str]]
    carried: facts.Carried | None = None


class Result(NamedTuple):
    call: str
    tool: str
    text: str


class WindowPauses(NamedTuple):
    """`tokens` is the estimated size of the last request before the latest one."""

    just_now: bool
    tokens: int | None


class Launch(NamedTuple):
    """The options with which a session was last run, and the steps that it has taken since."""

    options: Mapping[str, Any]
    steps: int


class Transcript:
    def __init__(self, house: House, session: str) -> None:
        self._house, self._ledger, self._session = house, house.ledger, session
        self._seq = 0

    def unread(self) -> Iterator[Request | Notice | Step | Result]:
        kinds = facts.REQUESTED, facts.NOTICED, facts.STEP_TAKEN, facts.TOOL_RETURNED
        for fact in self._ledger.of_types(self._session, *kinds, after=self._seq):
            self._seq, data = fact.seq, fact.data
            match fact.type:
                case facts.REQUESTED.name:
                    yield Request(data["text"])
                case facts.NOTICED.name:
                    yield Notice(data["text"])
                case facts.TOOL_RETURNED.name:
                    yield Result(data["call"], data["tool"], data["text"])
                case _ if "text" in data or "calls" in data:
                    yield Step(data.get("text", ""), data.get("calls", ()), data.get("carried"))

    def add_step(self, step: Step, usage: facts.Usage | None) -> None:
        """Words in the house's voice aren't kept."""
        data = facts.StepTaken()
        if step.text and not is_house_voice(step.text):
            data["text"] = step.text
        if step.calls:
            data["calls"] = list(step.calls)
        if data and step.carried:
            data["carried"] = step.carried
        if usage:
            data["usage"] = usage
        with transaction(self._house) as tx:
            tx.append(self._session, facts.STEP_TAKEN, data)

    def add_result(self, result: Result) -> None:
        data = facts.ToolReturned(call=result.call, tool=result.tool, text=result.text)
        with transaction(self._house) as tx:
            tx.append(self._session, facts.TOOL_RETURNED, data)

    def window_pauses(self) -> WindowPauses:
        ends = [fact.data for fact in self._ledger.of(self._session, facts.RUN_TERMINATED)]
        tokens = next((end["tokens"] for end in reversed(ends) if "tokens" in end), None)
        return WindowPauses(bool(ends) and ends[-1]["reason"] == "context_budget_exhausted", tokens)


def set_plan(house: House, session: str, items: Sequence[tuple[str, bool]]) -> None:
    """Each item is its text, and whether it is done."""
    with transaction(house) as tx:
        tx.append(
            session, facts.PLANNED, facts.Planned(items=[facts.PlanItem(text=text, done=done) for text, done in items])
        )


def last_launch(house: House, session: str | None) -> Launch:
    if not session or not (invoked := house.ledger.latest(session, facts.INVOKED)):
        return Launch({}, 0)
    return Launch(invoked.data.get("launch", {}), len(house.ledger.of(session, facts.STEP_TAKEN, invoked.seq)))
