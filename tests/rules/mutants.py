"""After `mutmut run`: fails unless the mutants that survived are exactly those in equivalent_mutants.txt."""

import subprocess
import sys
from collections import Counter
from itertools import takewhile
from pathlib import Path

from mutmut.mutation.diff_apply import get_diff_for_mutant

EQUIVALENT = Path(__file__).with_name("equivalent_mutants.txt")
CONTEXT = 16


def alike(one, other):
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def described(name):
    """A mutant by what it changes, since its number moves with every edit to the function."""
    lines = get_diff_for_mutant(name).splitlines()[2:]
    old, new = (" ".join(line[1:].strip() for line in lines if line.startswith(sign)) for sign in "-+")
    head = alike(old, new)
    tail = alike(old[head:][::-1], new[head:][::-1])
    old, new = (text[max(0, head - CONTEXT) : len(text) - tail + CONTEXT].strip() for text in (old, new))
    function = name.removeprefix("house_lsp.rules.").partition("__mutmut")[0].replace(".x_", ".")
    return f"{function}: {old}  =>  {new}".strip()


def main():
    results = subprocess.run([sys.executable, "-m", "mutmut", "results"], capture_output=True, text=True, check=True)
    verdicts = (line.strip().split(": ") for line in results.stdout.splitlines())
    # A mutant that never ends would fail the tests too.
    survived = Counter(described(name) for name, verdict in verdicts if verdict != "timeout")
    listed = Counter(line for line in EQUIVALENT.read_text().splitlines() if line and not line.startswith("#"))
    for heading, lines in (("Survived", survived - listed), ("Listed, but killed or gone", listed - survived)):
        if lines:
            print(f"{heading}:", *sorted(lines.elements()), sep="\n")
    return survived != listed


if __name__ == "__main__":
    sys.exit(main())
