"""Running house.toml's capabilities, and saying whether the files as they are now have passed them."""

import shlex
import time
from collections.abc import Sequence
from typing import Literal

from house_lsp import limits
from house_lsp.errors import ConfigError
from house_lsp.gate.house import House
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.legs.check_results import CheckRun, concerns, has_failed, latest_run
from house_lsp.rules.config.policy import Probe, matches
from house_lsp.rules.flags.masking import masked
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.fingerprint import CoveredFiles

CheckState = Literal["passed", "failed", "not run", "out of date"]
CommitsCheckState = CheckState | Literal["uncommitted"]


class CheckNow(NamedTuple):
    """What is known of one capability and the files as they are now. `run` is its latest."""

    name: str
    state: CheckState
    run: CheckRun | None

    @property
    def text(self) -> str:
        words = {"not run": "hasn't run", "out of date": "is out of date since a later change"}
        return f"The check {self.name} {words.get(self.state, self.state)}."


def all_now(house: House) -> list[CheckNow]:
    """The state of each capability. There are none while house.toml is broken."""
    policy = house.policy_or_none()
    return [_now(house, capability) for capability in policy.capabilities] if policy else []


def config_error(house: House) -> str | None:
    """The mistake in a house.toml that keeps all checks from running, with its file and line."""
    try:
        house.policy()
    except ConfigError as error:
        return str(error)
    return None


def states_of_commit(house: House, uncommitted: Sequence[str]) -> dict[str, CommitsCheckState]:
    """Each capability's state for the latest commit. A result says nothing of it if it covers an `uncommitted` path."""
    policy = house.policy_or_none()
    states: dict[str, CommitsCheckState] = {}
    for capability in policy.capabilities if policy else ():
        state = _now(house, capability).state
        is_of_other_files = state in ("passed", "failed") and any(matches(capability.paths, it) for it in uncommitted)
        states[capability.name] = "uncommitted" if is_of_other_files else state
    return states


def passed_for(house: House, session: str) -> list[str]:
    """The names of the capabilities that concern a session, and whose latest run passed."""
    runs = (latest_run(house, capability.name) for capability in _concerning(house, session))
    return [latest.data["capability"] for latest in runs if latest and not has_failed(latest)]


def run_those_due(house: House, session: str) -> list[CheckRun]:
    """Run each capability that concerns a session and has no result for the files as they are now."""
    deadline = time.monotonic() + limits.CHECKS_SECONDS
    return [
        run(house, capability, session, most_seconds=max(1, round(deadline - time.monotonic())))
        for capability in _concerning(house, session)
        if _now(house, capability).state not in ("passed", "failed")
    ]


def run(house: House, capability: Probe, session: str | None, most_seconds: float = float("inf")) -> CheckRun:
    """Run a capability and record how it went. With no `session`, the person has asked for it."""
    from house_lsp.gate.trials.probes import exercise  # most stops start no process

    files = CoveredFiles(house.disk, capability.paths)  # beforehand, so that a save meanwhile is a later change
    stamps, digest = files.stamps, files.digest()
    finished = exercise(house, capability.run, most_seconds)
    output = finished.output
    if finished.status is None or not output.strip():
        output = f"{output.rstrip()}\n{finished.ending}".lstrip()
    data = facts.CapabilityExercised(
        capability=capability.name,
        outcome="ran" if finished.status == 0 else "threw",
        output=output,
        command=shlex.join(capability.run),
        stamps=stamps,
        digest=digest,
    )
    with transaction(house) as tx:
        return tx.append(session, facts.CAPABILITY_EXERCISED if session else facts.CHECKED, data)


def _concerning(house: House, session: str) -> list[Probe]:
    policy = house.policy_or_none()
    capabilities = policy.capabilities if policy else ()
    return [probe for probe in capabilities if concerns(house, session, probe, latest_run(house, probe.name))]


def _now(house: House, capability: Probe) -> CheckNow:
    if not (latest := latest_run(house, capability.name)):
        return CheckNow(capability.name, "not run", None)
    if _is_out_of_date(house, capability, latest):
        return CheckNow(capability.name, "out of date", latest)
    return CheckNow(capability.name, "failed" if has_failed(latest) else "passed", latest)


def _is_out_of_date(house: House, capability: Probe, latest: CheckRun) -> bool:
    """A failure may be mended in any file, so any later change by an agent outdates it."""
    if latest.data.get("command") != masked(shlex.join(capability.run)):
        return True
    change = house.history.latest()
    is_later = change and change.seq > latest.seq and not change.undone
    if change and is_later and (has_failed(latest) or matches(capability.paths, change.change.path)):
        return True
    files = CoveredFiles(house.disk, capability.paths)
    return files.stamps != latest.data.get("stamps") and files.digest() != latest.data.get("digest")
