"""What was checked when an agent answered, in the words that people read."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.ledger.marks import Mark
from house_lsp.rules.text import clip, listed

_FAILING = Mark[str]("failing-tests")
_TEST_RUN = r"""(?mx) (?: ^ | [;&|(] ) \s*
    (?: \w+=\S* \s+ | (?: (?:uv|poetry|pdm|hatch)\ run | bundle\ exec | npx | time | timeout\ \S+ ) \s+ )* (?: \S*/ )?
    (?: pytest | tox | nox | jest | vitest | mocha | rspec | phpunit | ctest | python[\d.]* \ -m\ (?:pytest|unittest)
      | (?: npm | pnpm | yarn | bun | deno | go | cargo | dotnet | mix | swift | make | just | rake | mvnw? | gradlew? )
        \ (?:run\ |nextest\ run\b|-\S+\ )* (?: test | (?<=nextest\ run) ) ) (?! [\w./] )"""


class Checked(NamedTuple):
    """`verified` only if a check ran and passed. `text` stands by itself, and `why` after the state."""

    state: Literal["verified", "unchecked", "unverified"]
    why: str

    @property
    def text(self) -> str:
        return {"verified": "verified ", "unchecked": "", "unverified": "not verified: "}[self.state] + self.why


def checked(house: House, closure: f.Fact[Any]) -> Checked:
    """The words for a `closure_derived` fact."""
    data: Mapping[str, Any] = closure.data
    tests = [f"the agent's last test run failed: {data['failed_tests']}"] if "failed_tests" in data else []
    if reasons := [*data["reasons"], *tests]:
        return Checked("unverified", "; ".join(reasons))
    exercised = house.ledger.of(str(closure.session), f.CAPABILITY_EXERCISED)
    if passed := list(dict.fromkeys(fact.data["capability"] for fact in exercised if fact.seq < closure.seq)):
        return Checked("verified", f"by {listed(passed)}")
    cause = {True: ", as none covers what changed", False: ", as none are configured", None: ""}[data.get("configured")]
    return Checked("unchecked", f"no checks ran{cause}")


def latest(house: House, session: str) -> Checked | None:
    closure = house.ledger.latest(session, f.CLOSURE_DERIVED)
    return checked(house, closure) if closure else None


def where_output_is(session: str) -> str:
    return f"`house log --session {session}` has its output."


def note_command(house: House, session: str, command: str, *, failed: bool) -> None:
    """A command of the agent's has ended. Only a failure counts, since a pipe can hide one."""
    if (failed or failing_tests(house, session)) and re.search(_TEST_RUN, command[:2000]):
        _FAILING.set(house.marks, session, clip(command, 100) if failed else "")


def failing_tests(house: House, session: str) -> str:
    return _FAILING.get(house.marks, session) or ""
