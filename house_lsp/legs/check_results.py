"""The latest result of each of house.toml's capabilities, and whose business a failure is. It reads only the ledger."""

from typing import TYPE_CHECKING

from house_lsp.gate.house import House
from house_lsp.ledger import facts
from house_lsp.rules.config.policy import Probe, matches

if TYPE_CHECKING:
    from house_lsp.rules.runs.failures import FailedCheck

CheckRun = facts.Fact[facts.CapabilityExercised]


def latest_run(house: House, name: str) -> CheckRun | None:
    """When a capability last ran, at the end of any session or for `house check`."""
    runs = (house.ledger.newest_with(fact_type, "capability", name) for fact_type in facts.CHECK_RUNS)
    return max(filter(None, runs), key=lambda run: run.seq, default=None)


def has_failed(run: CheckRun) -> bool:
    return run.data["outcome"] == "threw"


def concerns(house: House, session: str, capability: Probe, run: CheckRun | None) -> bool:
    """Whether a session has changed what a capability covers, or has left it failing. `run` is its latest."""
    if run and run.session == session and has_failed(run):
        return True
    return any(matches(capability.paths, path) for path in house.history.paths_of_session(session))


def failing_runs(house: House, session: str) -> list[CheckRun]:
    """The latest runs of the capabilities that concern a session, where those failed."""
    if not any(house.ledger.newest(fact_type, 1) for fact_type in facts.CHECK_RUNS):
        return []  # most hook calls are spared house.toml
    policy = house.policy_or_none()
    return [
        run
        for capability in (policy.capabilities if policy else ())
        if (run := latest_run(house, capability.name)) and has_failed(run) and concerns(house, session, capability, run)
    ]


def as_agent_may_hear(house: House, runs: list[CheckRun]) -> "list[FailedCheck]":
    """Failed runs, without secrets and the lines of private files."""
    if not runs:
        return []
    # Most hook calls have no failure to tell.
    from house_lsp.gate.trials.agent_view import AgentsView
    from house_lsp.rules.runs.failures import FailedCheck

    view = AgentsView(house)
    return [
        FailedCheck(run.data["capability"], run.data.get("command", ""), view.output(run.data["output"]))
        for run in runs
    ]
