"""Running a check or a capability, in a trial that is then discarded."""

from collections.abc import Sequence

from house_lsp.gate.house import House
from house_lsp.rules.change import Change
from house_lsp.workspace.sandbox import overlay as sandbox
from house_lsp.workspace.sandbox import timed_run
from house_lsp.workspace.sandbox.mirror import mirror


def run_on_trial(house: House, argv: Sequence[str], changes: Sequence[Change]) -> timed_run.FinishedRun:
    """Run a command in the workspace as the changes would leave it."""
    if sandbox.why_unavailable(house.root, house.state):
        with mirror(house.disk, house.state, changes) as folder:
            return timed_run.run(argv, folder)
    with sandbox.scratch(house.state) as folder:
        overlay = sandbox.Overlay(house.root, folder)
        sandbox.lay_out(overlay.upper, changes, house.contents)
        if gone := [f"./{change.path}" for change in changes if change.after is None]:
            overlay.run(["rm", "-f", *gone])
        return overlay.run(argv)


def exercise(house: House, argv: Sequence[str], most_seconds: float = float("inf")) -> timed_run.FinishedRun:
    """Run a command on the workspace as it is: in the sandbox, or in place if there is none."""
    if sandbox.why_unavailable(house.root, house.state):
        return timed_run.run(argv, house.root, most_seconds)
    with sandbox.scratch(house.state) as folder:
        return sandbox.Overlay(house.root, folder).run(argv, most_seconds)
