"""What the flags cost: on each edit's hook, and on the largest texts."""

import subprocess
import sys

from house_lsp.rules.flags.detect import flags
from house_lsp.rules.flags.records import Edit
from tests.bench.subjects import bare_python, medians, timed

MIB = 1 << 20
# What the hook has imported anyway is left out of the time.
FRESH = """
import re, sys, time, typing, bisect, house_lsp.rules.text
before = "".join(f"def test_{number}():\\n    assert total({number}) == {number}\\n\\n" for number in range(200))
start = time.perf_counter()
from house_lsp.rules.flags.records import Edit
from house_lsp.rules.flags.detect import flags
flags([Edit(sys.argv[1], before, before.replace("total(77)", "total(78)"))])
print(time.perf_counter() - start)
"""


def in_a_new_python(path):
    return float(subprocess.run([sys.executable, "-c", FRESH, path], capture_output=True, check=True).stdout)


def text(size, end="\n"):
    return "".join(f"def test_{number:07}(): assert 1{end}" for number in range(size // 29))


def edited(before, *shares):
    for share in shares:
        at = int(len(before) * share)
        before = f"{before[:at]} + 1{before[at:]}"
    return before


def judging(before, after):
    return lambda: timed(lambda: flags([Edit("tests/test_a.py", before, after)]))


def flag_costs(report):
    """`report` is the benchmark's."""
    bare, source, test = medians(21, bare_python, *(lambda p=p: in_a_new_python(p) for p in ("a.py", "test_a.py")))
    # Without the resident, the hook takes about four bare Pythons, and may grow by a tenth.
    report("importing and raising flags for a source file, against `python -c pass`", source, bare, 0.4)
    report("the same for a test file", test, bare, 0.4)
    for label, end in (("16 MiB", "\n"), ("one line of 16 MiB", ";")):
        before = text(16 * MIB, end)
        data = before.encode()
        subjects = judging(before, edited(before, 0.5)), judging(before, edited(before, 0.01, 0.99))
        one, two, split = medians(9, *subjects, lambda data=data: timed(data.decode))
        report(f"flags for one edit in {label}, against decoding it", one, split)
        report(f"flags for two distant edits in {label}, against one", two, one, 3)
        some, tenth = before[: 2 * MIB], before[: 2 * MIB // 10]
        rewrites = (judging(each, each.replace("assert", "return")) for each in (some, tenth))
        report(
            f"flags for a rewrite of 2 MiB{' in one line' if end == ';' else ''}, against a tenth of that",
            *medians(3, *rewrites),
            15,
        )
