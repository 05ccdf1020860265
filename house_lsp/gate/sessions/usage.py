"""The tokens that a run used, as its provider counted them."""

from collections.abc import Iterable

from house_lsp.gate.house import House
from house_lsp.ledger import facts


def by_leg(house: House, session: str) -> list[facts.Usage | None]:
    """One for each leg of the latest invocation, the one under way included. None where nothing was counted."""
    invoked = house.ledger.latest(session, facts.INVOKED)
    ends = house.ledger.of(session, facts.RUN_TERMINATED, invoked.seq if invoked else 0)
    ended = [end.data.get("usage") for end in ends]
    return [*ended, of_steps(house, session)] if house.views.session(session).in_leg else ended


def of_steps(house: House, session: str) -> facts.Usage | None:
    """What the steps of the latest leg used."""
    started = house.ledger.latest(session, facts.LEG_STARTED)
    return total(
        step.data.get("usage") for step in house.ledger.of(session, facts.STEP_TAKEN, started.seq if started else 0)
    )


def total(parts: Iterable[facts.Usage | None]) -> facts.Usage | None:
    if not (counted := [part for part in parts if part]):
        return None
    return facts.Usage(
        input=sum(part["input"] for part in counted),
        cached=sum(part["cached"] for part in counted),
        output=sum(part["output"] for part in counted),
    )


def in_words(usage: facts.Usage) -> str:
    """Such as "12,400 tokens in (9,000 cached), 310 out"."""
    cached = f" ({usage['cached']:,} cached)" if usage["cached"] else ""
    return f"{usage['input']:,} tokens in{cached}, {usage['output']:,} out"
