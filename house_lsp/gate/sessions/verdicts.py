"""What was checked when an agent answered, in the words that people read."""

import re
from typing import Literal, NamedTuple

from house_lsp.gate.house import House
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import FAILING_TESTS
from house_lsp.rules.flags.masking import masked
from house_lsp.rules.text import clip, listed

_TEST_RUN = r"""(?mx) (?: ^ | [;&|(] ) \s*
    (?: \w+=\S* \s+ | (?: (?:uv|poetry|pdm|hatch)\ run | bundle\ exec | npx | time | timeout\ \S+ ) \s+ )* (?: \S*/ )?
    (?: pytest | tox | nox | jest | vitest | mocha | rspec | phpunit | ctest | python[\d.]* \ -m\ (?:pytest|unittest)
      | (?: npm | pnpm | yarn | bun | deno | go | cargo | dotnet | mix | swift | make | just | rake | mvnw? | gradlew? )
        \ (?:run\ |nextest\ run\b|-\S+\ )* (?: test | (?<=nextest\ run) ) ) (?! [\w./] )"""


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
    exercised = house.ledger.of(str(closure.session), facts.CAPABILITY_EXERCISED)
    if passed := list(dict.fromkeys(fact.data["capability"] for fact in exercised if fact.seq < closure.seq)):
        return CheckSummary("verified", f"by {listed(passed)}")
    cause = {True: ", as none covers what changed", False: ", as none are configured", None: ""}[data.get("configured")]
    return CheckSummary("unchecked", f"no checks ran{cause}")


def latest(house: House, session: str) -> CheckSummary | None:
    closure = house.ledger.latest(session, facts.CLOSURE_DERIVED)
    return summary_of(house, closure) if closure else None


def where_output_is(session: str) -> str:
    return f"`house log --session {session}` has its output."


def note_command(house: House, session: str, command: str, *, failed: bool) -> None:
    """A command of the agent's has ended. Only a failure counts, since a pipe can hide one."""
    if (failed or failing_tests(house, session)) and re.search(_TEST_RUN, command[:2000]):
        with transaction(house) as tx:
            tx.set_mark(FAILING_TESTS, session, clip(masked(command), 100) if failed else "")


def failing_tests(house: House, session: str) -> str:
    return house.marks.get(FAILING_TESTS, session) or ""
