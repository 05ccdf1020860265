"""Reading a failed check's output: what failed, and where."""

import re
from collections.abc import Sequence

from house_lsp.rules.text import clip
from house_lsp.tuples import NamedTuple

ROOM = 4000  # characters of output in one message to an agent, for all its failures together
_LINE_CHARACTERS = 300
_LAST_LINES = 3
_GAP = "[…]"

_COLOUR = r"\x1b\[[0-9;]*[A-Za-z]"
# The lines in which pytest, unittest, go, cargo, jest, vitest and TAP name a test that failed.
_NAMES_A_TEST = r"\s*(?:FAILED |ERROR[: ]|FAIL: |--- FAIL|FAIL +\S+ > |not ok |[●✕✖] |test \S+ \.\.\. FAILED)"
_SAYS_WHY = r"^E  |^>|(?i:error\b|exception\b|\bassert|panicked|\bexpected\b|\breceived\b)|^\s*(?:left|right):"
# As Python's tracebacks, tsc and nearly all the others give a place.
_PLACE = r"""(?x) File\ "([^"]+)",\ line\ (\d{1,7})
    | (?<![\w./\\@+-]) ((?:[A-Za-z]:)?[\w./\\@+-]+\.\w+) [:(] (\d{1,7}) (?:[:,]\d+)? \)? :?"""


class FailedCheck(NamedTuple):
    """A check that didn't pass, with its command as a person would type it."""

    name: str
    command: str
    output: str


class FailurePlace(NamedTuple):
    """A line that a check's output names, and what it says of it. `path` is as the output spells it."""

    path: str
    line: int
    words: str


def headline(output: str) -> str:
    """The one line that best says what failed: the first that names a test, or else the last."""
    lines = _lines(output)
    named = (line for line in lines if re.match(_NAMES_A_TEST, line))
    return next(named, lines[-1] if lines else "").strip()


def excerpt(output: str, room: int) -> str:
    """All of a short output. Of a long one, as much as fits: its end, the failed tests, and then why and where."""
    lines = _lines(output)
    if len(whole := "\n".join(lines)) <= room:
        return whole
    numbers = range(len(lines))
    wanted = [
        *reversed(numbers[-_LAST_LINES:]),
        *(number for number in numbers if re.match(_NAMES_A_TEST, lines[number])),
        *(number for number in numbers if re.search(_SAYS_WHY, lines[number]) or _place_in(lines[number])),
    ]
    chosen = set()
    for number in dict.fromkeys(wanted):
        room -= len(f"{_GAP}\n{lines[number]}\n")
        if room < 0:
            break
        chosen.add(number)
    shown = []
    for number in sorted(chosen):
        if number and number - 1 not in chosen:
            shown.append(_GAP)
        shown.append(lines[number])
    return "\n".join(shown)


def places(output: str) -> list[FailurePlace]:
    """Each file and line that the output names, once, in order."""
    found: dict[tuple[str, int], FailurePlace] = {}
    explanation = ""  # pytest gives it in the lines before the place
    for line in _lines(output):
        if line.startswith("E  "):
            explanation = explanation or line[1:].strip()
        elif place := _place_in(line):
            found.setdefault((place.path, place.line), place._replace(words=explanation or place.words))
            explanation = ""
    return list(found.values())


def notice_of_failures(failed: Sequence[FailedCheck]) -> str:
    """What an agent is told as it is sent back to mend them."""
    parts = [
        f"The check {check.name} failed after your answer. It ran `{check.command}`:\n"
        + excerpt(check.output, ROOM // len(failed))
        for check in failed
    ]
    advice = "Mend the cause and answer again. Don't remove or skip a test. If you can't mend it, tell the person why."
    return "\n".join([*parts, advice])


def _lines(output: str) -> list[str]:
    plain = re.sub(_COLOUR, "", output)
    return [clip(line.rstrip(), _LINE_CHARACTERS) for line in plain.splitlines() if line.strip()]


def _place_in(line: str) -> FailurePlace | None:
    if "warning" in line.lower() or not (found := re.search(_PLACE, line)):
        return None
    if found[1]:
        return FailurePlace(found[1], int(found[2]), "")
    return FailurePlace(found[3], int(found[4]), line[found.end() :].strip())
