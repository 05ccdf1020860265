"""`make bench`: every figure of docs/performance.md, as ratios within one run. Name parts to run only those."""

import compileall
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.bench.flags import flag_costs
from tests.bench.review import review_costs
from tests.bench.server import keystrokes, serving
from tests.bench.subjects import Claude, bare_python, checkpoint, decision, fill, medians, sandboxed
from tests.bench.trees import HOME, built, sh, tracked, trees
from tests.support.workspace import CHECKOUT

FLAT = 1.5  # what counts as flat while the tree grows tenfold
CONFIG = '[gate]\ntrust = "task"\nallow = ["Documentation/**"]\nprotect = ["certs/**", "*.pem"]\n'


def report(what, measured, baseline, target=None, unit="ms"):
    scale = {"ms": 1000, "MB": 1e-6}[unit]
    figure = f"{measured * scale:,.1f} {unit}"
    if baseline:
        figure += f" / {baseline * scale:,.1f} {unit} = {measured / baseline:.3g} ×"
    value = measured / baseline if baseline else measured * scale
    verdict = f"{target:g} {'×' if baseline else unit} | {'met' if value <= target else 'MISSED'}" if target else " | "
    print(f"| {what} | {figure} | {verdict} |", flush=True)


def disk(path):
    return int(sh(f"du -sk {path}", "/").split()[0]) * 1024


def first_prompt(claude, shadow, label=""):
    def from_nothing():
        shutil.rmtree(os.environ["HOUSE_STATE_DIR"], ignore_errors=True)
        return claude.prompt() + claude.command()

    first, what = checkpoint(claude.tree, shadow), f"first prompt and first command{label}"
    report(f"{what}: time", *medians(3, from_nothing), first, 0.1)
    report(f"{what}: disk", disk(os.environ["HOUSE_STATE_DIR"]), disk(shadow), 0.05, "MB")


def products(large, small, scratch):
    with built(large):
        first_prompt(Claude(large), scratch / "built-shadow", ", on a built tree")


def commands(large, small, scratch):
    shadow, claude, little = scratch / "shadow", Claude(large), Claude(small)
    first_prompt(claude, shadow)
    little.prompt()

    def two_checkpoints():
        return checkpoint(large, shadow) + checkpoint(large, shadow)

    two, changing, quiet = medians(9, two_checkpoints, claude.command, lambda: claude.command(changes=False))
    report("both hooks, no server, one file changed", changing, two, 1.5)
    report("both hooks, no server, nothing changed", quiet, two, 1.5)
    with serving(large), serving(small):
        claude.command(), little.command()
        subjects = two_checkpoints, claude.command, lambda: claude.command(changes=False), little.command
        two, changing, quiet, tenth = medians(15, *subjects)
    report("both hooks, server running, one file changed", changing, two, 0.4)
    report("both hooks, server running, nothing changed", quiet, two, 0.4)
    report("the first of these, against a tenth of the tree", changing, tenth, FLAT)


def edits(large, small, scratch):
    claude = Claude(large)
    path = next(claude.sources)
    for label, config in (("", None), (", with trust by task and patterns", CONFIG)):
        if config:
            (large / "house.toml").write_text(config)
        claude.prompt(f"Fix the leak in {'/'.join(path.split('/')[-2:])}, and don't touch the headers.")
        rounds = [(bare_python(), *claude.edit(path)) for _ in range(41)]
        bare, before, after = map(statistics.median, zip(*rounds, strict=True))
        report(f"the hook before an edit{label}", before, bare, 6)
        report(f"the hook after an edit{label}", after, bare, 6)
    (large / "house.toml").unlink()


def ledger(large, small, scratch):
    fill(scratch / "thousand", 1000)
    fill(scratch / "million", 1_000_000)
    few, many = medians(101, lambda: decision(scratch / "thousand"), lambda: decision(scratch / "million"))
    report("a decision with 1,000,000 facts, against 1,000", many, few, 1.5)


def sandbox(large, small, scratch):
    report(
        "a sandboxed command, against a tenth of the tree",
        *medians(15, lambda: sandboxed(large), lambda: sandboxed(small)),
        FLAT,
    )


def server(large, small, scratch):
    with serving(large) as running:
        report("question recorded to diagnostic published", *medians(51, running.question_to_diagnostic), None, 50)
        scanning = running.replies_during(Claude(large).prompt)
        report("slowest LSP reply while the server sets its watches", max(running.starting), None, 100)
        report("slowest LSP reply during a sweep", max(scanning), None, 100)
        time.sleep(2)
        idle = running.idle_share()
        report("the server's peak memory", running.peak_megabytes() * 1e6, None, 150, "MB")
        report("the server's processor time in an idle second", idle, None, 10)


def review(scratch):
    review_costs(report, scratch)


def flags(scratch):
    flag_costs(report)


def typing(scratch):
    for row in keystrokes(scratch):
        report(*row)


def main():
    # An installed package has its bytecode, and no user's git configuration may tilt either side.
    compileall.compile_dir(CHECKOUT / "house_lsp", quiet=1)
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    on_trees, alone = (products, commands, edits, ledger, sandbox, server), (review, flags, typing)
    parts = [part for part in (*on_trees, *alone) if part.__name__ in sys.argv[1:] or not sys.argv[1:]]
    checkouts = trees() if set(parts) - set(alone) else ()
    sizes = [f"{len(tracked(tree)):,} files" for tree in checkouts]
    print(", ".join([*sizes, f"{os.cpu_count()} cores", f"Python {sys.version.split()[0]}"]), end="\n\n")
    print("| | Measured | Target | |\n|---|---|---|---|")
    HOME.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=HOME) as scratch:
        os.environ["HOUSE_STATE_DIR"] = f"{scratch}/state"
        for part in parts:
            part(*(() if part in alone else checkouts), Path(scratch))


if __name__ == "__main__":
    main()
