"""Whether an agent's command runs tests, and what its exit status says about them."""

import re

from house_lsp.rules.states import OwnTestResult

_MOST_CHARACTERS = 2000
_LIKELY = ("test", "tox", "nox", "jest", "mocha", "rspec", "phpunit")  # most commands are spared the pattern
_TEST_RUN = r"""(?mx) (?: ^ | [;&|(] ) \s*
    (?: \w+=\S* \s+ | (?: (?:uv|poetry|pdm|hatch)\ run | bundle\ exec | npx | time | timeout\ \S+ ) \s+ )* (?: \S*/ )?
    (?: pytest | tox | nox | jest | vitest | mocha | rspec | phpunit | ctest | python[\d.]* \ -m\ (?:pytest|unittest)
      | (?: npm | pnpm | yarn | bun | deno | go | cargo | dotnet | mix | swift | make | just | rake | mvnw? | gradlew? )
        \ (?:run\ |nextest\ run\b|-\S+\ )* (?: test | (?<=nextest\ run) ) ) (?! [\w./] )"""
# After a pipe, `;`, `||`, `&` or a new line, the line's status is that of another command.
_HIDES_STATUS = r"[|;\n]|(?<![&>])&(?![&>])"


def result_of_tests(command: str, status: int | None, *, failed: bool) -> OwnTestResult | None:
    """How the tests in a command line went, or None if it runs none. `failed` may be known where `status` isn't."""
    start = command[:_MOST_CHARACTERS]
    if not any(word in start for word in _LIKELY) or not (found := re.search(_TEST_RUN, start)):
        return None
    if failed or status:
        return "failed"
    return "unknown" if status is None or re.search(_HIDES_STATUS, command[found.end() :].rstrip()) else "passed"
