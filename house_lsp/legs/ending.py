"""What stands half done in a session, and the verdict at its end."""

from house_lsp.gate.house import House
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.rules.config.policy import Policy, matches
from house_lsp.rules.runs import verdict as closure

_EMPTY = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"  # the SHA-256 of no bytes


def half_done(house: House, session: str) -> str:
    """The message about unwritten scaffolds and failing capabilities that ends each request, or nothing."""
    return closure.half_done(scaffolds(house, session), _error_lines(house, session))


def close(house: House, session: str) -> closure.Verdict:
    """Run the capabilities that cover what changed, and record the verdict. A pause is no end, and has none."""
    from house_lsp.gate.sessions.verdicts import failing_tests  # most hook calls are no stop

    policy, landings = house.policy_or_none(), house.history.standing_of_session(session)
    if policy:
        _exercise_capabilities(house, session, policy, {(entry.trial, entry.change.path) for entry in landings})
    verdict = closure.verdict(
        bool(landings),
        scaffolds(house, session),
        [item["text"] for item in plan(house, session) if not item["done"]],
        [question.id for question in house.views.open_questions(session)],
        _error_lines(house, session),
    )
    closed = facts.ClosureDerived(verified=verdict.verified, reasons=verdict.reasons)
    if policy:
        closed["configured"] = bool(policy.capabilities)
    if command := failing_tests(house, session):
        closed["failed_tests"] = command
    with transaction(house) as tx:
        tx.append(session, facts.CLOSURE_DERIVED, closed)
    return verdict


def plan(house: House, session: str) -> list[facts.PlanItem]:
    """The agent's latest plan."""
    latest = house.ledger.latest(session, facts.PLANNED)
    return latest.data["items"] if latest else []


def scaffolds(house: House, session: str) -> list[str]:
    """Files that `make` created with no content, and that nothing has written since."""
    unwritten: dict[str, bool] = {}
    for entry in house.history.standing_of_session(session):
        if after := entry.change.after:
            moved = unwritten.get(entry.change.moved_from or "", False)
            made = after.digest == _EMPTY and house.views.trial(entry.trial).is_scaffold
            unwritten[entry.change.path] = moved or made
    statuses = {path: house.disk.status(path) for path, scaffold in unwritten.items() if scaffold}
    return [path for path, status in statuses.items() if status and status.st_size == 0]


def failures(house: House, session: str) -> dict[str, str]:
    """The output of each capability whose latest run failed."""
    latest = {fact.data["capability"]: fact.data for fact in house.ledger.of(session, facts.CAPABILITY_EXERCISED)}
    return {name: data["output"] for name, data in latest.items() if data["outcome"] == "threw"}


def _exercise_capabilities(house: House, session: str, policy: Policy, standing: set[tuple[str, str]]) -> None:
    """Run each capability whose files have changed since it last ran. `standing` pairs trials with their paths."""
    last_run = {fact.data["capability"]: fact.seq for fact in house.ledger.of(session, facts.CAPABILITY_EXERCISED)}
    for capability in policy.capabilities:
        since = last_run.get(capability.name, 0)
        landed = {fact.data["trial"] for fact in house.ledger.of(session, facts.TRIAL_LANDED, since)}
        if any(trial in landed and matches(capability.paths, path) for trial, path in standing):
            from house_lsp.gate.trials.probes import exercise  # most hook calls start no process

            finished = exercise(house, capability.run)
            output = finished.output if finished.status is not None and finished.output.strip() else str(finished)
            exercised = facts.CapabilityExercised(
                capability=capability.name, outcome="ran" if finished.status == 0 else "threw", output=output
            )
            with transaction(house) as tx:
                tx.append(session, facts.CAPABILITY_EXERCISED, exercised)


def _error_lines(house: House, session: str) -> dict[str, str]:
    """The last line of each failure, as the agent may hear it."""
    if not (failed := failures(house, session)):
        return {}
    from house_lsp.gate.trials.agent_view import AgentsView  # most hook calls have no failure to tell

    view = AgentsView(house)
    return {name: closure.last_error_line(view.output(output)) for name, output in failed.items()}
