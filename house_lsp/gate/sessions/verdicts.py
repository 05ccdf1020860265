"""What was checked when an agent answered, in the words that people read."""

from typing import Literal

from house_lsp.gate.house import House
from house_lsp.ledger import facts
from house_lsp.rules.text import listed
from house_lsp.tuples import NamedTuple


class CheckSummary(NamedTuple):
    """What was checked when an agent answered. It is `verified` only if a check ran and passed.

    `text` stands by itself, and `why` follows the state.
    """

    state: Literal["verified", "unchecked", "unverified"]
    why: str

    @property
    def text(self) -> str:
        return {"verified": "verified ", "unchecked": "", "unverified": "not verified: "}[self.state] + self.why


def summary_of(house: House, closure: facts.Fact[facts.ClosureDerived]) -> CheckSummary:
    """The words for a `closure_derived` fact."""
    data, failed_tests = closure.data, closure.data.get("failed_tests")
    tests = [f"the agent's last test run failed: {failed_tests}"] if failed_tests else []
    if reasons := [*data["reasons"], *tests]:
        return CheckSummary("unverified", "; ".join(reasons))
    if passed := data["passed"] if "passed" in data else _run_before(house, closure):
        return CheckSummary("verified", f"by {listed(passed)}")
    cause = {True: ", as none covers what changed", False: ", as none are configured", None: ""}[data.get("configured")]
    return CheckSummary("unchecked", f"no checks ran{cause}")


def latest(house: House, session: str) -> CheckSummary | None:
    closure = house.ledger.latest(session, facts.CLOSURE_DERIVED)
    return summary_of(house, closure) if closure else None


def _run_before(house: House, closure: facts.Fact[facts.ClosureDerived]) -> list[str]:
    """The capabilities that had passed by a verdict in format 1 or 2, which doesn't list them."""
    exercised = house.ledger.of(str(closure.session), facts.CAPABILITY_EXERCISED)
    return list(dict.fromkeys(fact.data["capability"] for fact in exercised if fact.seq < closure.seq))
