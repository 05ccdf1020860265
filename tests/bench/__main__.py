"""`make bench`: every figure of docs/performance.md, as ratios within one run. Name parts to run only those."""

import compileall
import os
import shutil
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from house_lsp.gate.house import House
from tests.bench.age import age_costs
from tests.bench.flags import flag_costs
from tests.bench.foresight import foresight_costs
from tests.bench.growth import growth_costs, hundredfold_costs
from tests.bench.history import history_costs
from tests.bench.resident import Resident, switched_off
from tests.bench.review import review_costs
from tests.bench.server import keystrokes, serving
from tests.bench.subjects import (
    Claude,
    bare_python,
    bare_walk,
    checkpoint,
    decision,
    fill,
    first_borrowing_checkpoint,
    launcher,
    medians,
    sandboxed,
    sources,
)
from tests.bench.trees import HOME, built, loose, restore, sh, tracked, trees
from tests.bench.waiting import command_costs, long_session_costs
from tests.support.workspace import CHECKOUT

FLAT = 1.5  # what counts as flat while the tree grows tenfold
THINKING = 2  # seconds from a prompt to a model's first command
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


def against_both(what, measured, plain, borrowing, target=None, borrowing_target=None):
    report(what, measured, plain, target)
    report("… against the checkpoint that borrows", measured, borrowing, borrowing_target)


def first_prompt(tree, scratch, first, label, targets=(0.04, 4)):
    claude, resident = Claude(tree, launcher(scratch)), Resident(tree)

    def from_nothing(thinking):
        resident.end()
        shutil.rmtree(os.environ["HOUSE_STATE_DIR"], ignore_errors=True)
        seconds = claude.prompt()
        time.sleep(thinking)
        seconds += claude.command()
        time.sleep(0.5)
        resident.rest()
        return seconds

    peer = partial(first_borrowing_checkpoint, tree, scratch / "borrowing")
    hurried, borrowing, paced = medians(5, partial(from_nothing, 0), peer, partial(from_nothing, THINKING))
    what = f"first prompt and first command, {label}"
    against_both(f"{what}, with {THINKING} s between them", paced, first, borrowing, *targets)
    against_both(f"{what}, with no time between them", hurried, first, borrowing, *targets)
    resident.end()


def first_state(scratch, shadow, label):
    ours = disk(os.environ["HOUSE_STATE_DIR"])
    report(f"the state that they leave, {label}", ours, disk(shadow), 0.05, "MB")
    report("… against the checkpoint that borrows", ours, disk(scratch / "borrowing"), unit="MB")


def products(large, small, scratch):
    with built(large):
        first_prompt(large, scratch, checkpoint(large, scratch / "built-shadow"), "on a built tree", (0.1, None))
        first_state(scratch, scratch / "built-shadow", "on a built tree")


def first(large, small, scratch):
    seconds = checkpoint(large, shadow := scratch / "shadow")
    first_prompt(large, scratch, seconds, "packed objects")
    first_state(scratch, shadow, "packed objects")
    peer = partial(first_borrowing_checkpoint, large, scratch / "borrowing")
    report("a bare walk in Python, against the checkpoint that borrows", *medians(5, partial(bare_walk, large), peer))
    with loose(large, shadow):
        first_prompt(large, scratch, seconds, "loose objects")
    with switched_off(large):
        first_prompt(large, scratch, seconds, "no resident", (0.1, None))


def commands(large, small, scratch):
    claude, little, resident = Claude(large, launcher(scratch)), Claude(small, launcher(scratch)), Resident(large)
    first_borrowing_checkpoint(large, scratch / "borrowing")
    peers = [partial(checkpoint, large, scratch / name) for name in ("shadow", "borrowing")]
    twice = [lambda peer=peer: peer() + peer() for peer in peers]
    unchanging = partial(claude.command, changes=False)
    for each in (peers[0], claude.prompt, little.prompt, claude.command, little.command, resident.rest):
        each()

    two, borrowing, changing, quiet, tenth = medians(11, *twice, claude.command, unchanging, little.command)
    against_both("both hooks around a command", changing, two, borrowing, 0.15)
    report("… if the command changes nothing", quiet, two, 0.15)
    report("… against a tenth of the tree", changing, tenth, FLAT)

    def hurried():
        seconds = claude.prompt() + claude.command()
        resident.rest()
        return seconds

    one, borrowing, prompt, sweep, both = medians(9, *peers, claude.prompt, resident.rest, hurried)
    against_both("the hook on a later prompt", prompt, one, borrowing, 0.15)
    report("the sweep that follows it, while the model thinks", sweep, one)
    report("a later prompt with a command straight after it, against three checkpoints", both, 3 * one)
    report("the resident's memory, with its workers, at rest", resident.bytes(), None, 100, "MB")
    report("… at its peak, during a sweep", resident.peak_bytes(claude.prompt), None, 100, "MB")
    report("the resident's processor time in an idle second", resident.idle_share(), None, 5)

    with switched_off(large, small):
        two, borrowing, changing, quiet = medians(9, *twice, claude.command, unchanging)
        against_both("both hooks, no resident", changing, two, borrowing, 1.5)
        report("… if the command changes nothing", quiet, two, 1.5)


def edits(large, small, scratch):
    path = next(sources(large))

    def rows(label, target, program, ends_its_turn=True):
        claude = Claude(large, program)
        claude.prompt(f"Fix the leak in {'/'.join(path.split('/')[-2:])}, and don't touch the headers.")
        claude.command(changes=False)  # which waits for the first scan
        Resident(large).rest()
        rounds = [(bare_python(), *claude.edit(path)) for _ in range(41)]
        bare, before, after = map(statistics.median, zip(*rounds, strict=True))
        report(f"the hook before an edit{label}", before, bare, target)
        report(f"the hook after an edit{label}", after, bare, target)
        if ends_its_turn:
            claude.hook("Stop")

    rows("", 2, launcher(scratch))
    rows(", by an older pip's script", 2, launcher(scratch / "older", "import re"))
    (large / "house.toml").write_text(CONFIG)
    with House(str(large)) as house:
        house.project_trust.give()
    rows(", with trust by task and patterns", 2, launcher(scratch))
    (large / "house.toml").unlink()
    with switched_off(large):
        rows(", no resident", 6, launcher(scratch), ends_its_turn=False)
    rows(", while another agent is at work in the same file", None, launcher(scratch))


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
        claude = Claude(large, launcher(scratch))
        scanning = running.replies_during(lambda: (claude.prompt(), Resident(large).rest()))
        report("slowest LSP reply while the watches are set", max(running.starting), None, 100)
        report("slowest LSP reply during a sweep", max(scanning), None, 100)
        time.sleep(2)
        idle = running.idle_share()
        report("the server's peak memory", running.peak_megabytes() * 1e6, None, 150, "MB")
        report("the server's processor time in an idle second", idle, None, 10)


def review(scratch):
    with switched_off():
        review_costs(report, scratch)


def flags(scratch):
    flag_costs(report)


def typing(scratch):
    for row in keystrokes(scratch):
        report(*row)


def foresight(scratch):
    for row in foresight_costs(scratch):
        report(*row)


def growth(scratch):
    with switched_off():
        for row in growth_costs(scratch):
            report(*row)


def hundredfold(scratch):
    with switched_off():
        for row in hundredfold_costs(scratch):
            report(*row)


def age(scratch):
    for row in age_costs(scratch):
        report(*row)


def waiting(scratch):
    command_costs(report, scratch)
    long_session_costs(report, scratch)


def history(scratch):
    with switched_off():
        for row in history_costs(scratch):
            report(*row)


def main():
    # An installed package has its bytecode, and no user's git configuration may tilt either side.
    compileall.compile_dir(CHECKOUT / "house_lsp", quiet=1)
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    os.environ.pop("HOUSE_RESIDENT", None)
    on_trees, alone = (
        (products, first, commands, edits, ledger, sandbox, server),
        (review, growth, hundredfold, age, waiting, history, flags, foresight, typing),
    )
    parts = [part for part in (*on_trees, *alone) if part.__name__ in sys.argv[1:] or not sys.argv[1:]]
    checkouts = trees() if set(parts) - set(alone) else ()
    sizes = [f"{len(tracked(tree)):,} files" for tree in checkouts]
    print(", ".join([*sizes, f"{os.cpu_count()} cores", f"Python {sys.version.split()[0]}"]), end="\n\n")
    print("| | Measured | Target | |\n|---|---|---|---|")
    HOME.mkdir(parents=True, exist_ok=True)
    # The state is on the trees' disk. Other workspaces mustn't lie inside this checkout.
    with tempfile.TemporaryDirectory(dir=HOME) as scratch, tempfile.TemporaryDirectory() as apart:
        os.environ["HOUSE_STATE_DIR"] = f"{scratch}/state"
        for part in parts:
            start = time.monotonic()
            try:
                part(Path(apart)) if part in alone else part(*checkouts, Path(scratch))
            finally:
                for tree in () if part in alone else checkouts:
                    Resident(tree).end()
                    restore(tree)
            print(f"{part.__name__} took {time.monotonic() - start:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
