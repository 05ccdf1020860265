"""The conversation of an agent that keeps it in the ledger: what it records, and what it reads back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from house_lsp.gate.house import House
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.rules.flags.masking import masks_in
from house_lsp.rules.runs.caps import is_house_voice
from house_lsp.tuples import NamedTuple


class RecordedRequest(NamedTuple):
    """The person's words."""

    text: str


class RecordedNotice(NamedTuple):
    """The house's words."""

    text: str


class RecordedStep(NamedTuple):
    """The model's turn. Each call has an `id`, a `name` and `arguments`."""

    text: str
    calls: Sequence[dict[str, str]]
    carried: facts.Carried | None = None


class RecordedResult(NamedTuple):
    """What a tool gave back. One that `failed` was malformed or rejected, and changed nothing."""

    call: str
    tool: str
    text: str
    failed: bool = False


class WindowPauses(NamedTuple):
    """Whether the last leg ended for a full window, and the size of the last request before the latest such end."""

    just_now: bool
    tokens: int | None


class LastRunOptions(NamedTuple):
    """The options with which a session was last run, and the steps that it has taken since."""

    options: Mapping[str, Any]
    steps: int


class Transcript:
    """One session's conversation in the ledger."""

    def __init__(self, house: House, session: str) -> None:
        self._house, self._ledger, self._session = house, house.ledger, session
        self._seq = 0

    def unread(self) -> Iterator[RecordedRequest | RecordedNotice | RecordedStep | RecordedResult]:
        """What has been recorded since the last call, with the secrets that this run has seen in their places."""
        kinds = facts.REQUESTED, facts.NOTICED, facts.STEP_TAKEN, facts.TOOL_RETURNED
        for fact in self._ledger.of_types(self._session, *kinds, after=self._seq):
            self._seq, data = fact.seq, self._ledger.secrets.put_back_in(fact.data)
            match fact.type:
                case facts.REQUESTED.name:
                    yield RecordedRequest(data["text"])
                case facts.NOTICED.name:
                    yield RecordedNotice(data["text"])
                case facts.TOOL_RETURNED.name:
                    yield RecordedResult(data["call"], data["tool"], data["text"], data.get("failed", False))
                case facts.STEP_TAKEN.name:
                    step = RecordedStep(data.get("text", ""), data.get("calls", ()), data.get("carried"))
                    if masks_in(str(step.carried)):  # a provider takes it back only exactly as it gave it
                        step = step._replace(carried=None)
                    if step.text or step.calls:  # an empty reply is counted, and never sent back
                        yield step

    def add_step(self, step: RecordedStep, usage: facts.Usage | None) -> None:
        """Record the model's turn, without any words that it spoke in the house's voice."""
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

    def add_result(self, result: RecordedResult) -> None:
        data = facts.ToolReturned(call=result.call, tool=result.tool, text=result.text)
        if result.failed:
            data["failed"] = True
        with transaction(self._house) as tx:
            tx.append(self._session, facts.TOOL_RETURNED, data)

    def window_pauses(self) -> WindowPauses:
        ends = [fact.data for fact in self._ledger.of(self._session, facts.RUN_TERMINATED)]
        tokens = next((end["tokens"] for end in reversed(ends) if "tokens" in end), None)
        return WindowPauses(bool(ends) and ends[-1]["reason"] == "context_budget_exhausted", tokens)


def set_plan(house: House, session: str, items: Sequence[tuple[str, bool]]) -> None:
    """Record the agent's plan. Each item is its text, and whether it is done."""
    with transaction(house) as tx:
        tx.append(
            session, facts.PLANNED, facts.Planned(items=[facts.PlanItem(text=text, done=done) for text, done in items])
        )


def last_launch(house: House, session: str | None) -> LastRunOptions:
    if not session or not (invoked := house.ledger.latest(session, facts.INVOKED)):
        return LastRunOptions({}, 0)
    return LastRunOptions(invoked.data.get("launch", {}), len(house.ledger.of(session, facts.STEP_TAKEN, invoked.seq)))
