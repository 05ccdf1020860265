"""What stands half done in a session, and the verdict at its end."""

from typing import TYPE_CHECKING

from house_lsp.gate.house import House
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.ledger.schema import EMPTY_DIGEST
from house_lsp.legs.check_results import as_agent_may_hear, failing_runs

if TYPE_CHECKING:
    from house_lsp.rules.runs.verdict import Verdict


def half_done(house: House, session: str) -> str:
    """The message about unwritten scaffolds and failing capabilities that ends each request, or nothing."""
    unwritten, failing = scaffolds(house, session), failing_runs(house, session)
    if not unwritten and not failing:
        return ""
    from house_lsp.rules.runs import verdict as closure  # after most tools, nothing is half done

    return closure.half_done(unwritten, as_agent_may_hear(house, failing))


def close(house: House, session: str) -> "Verdict":
    """Record the verdict, after the last leg and its checks. A pause is no end, and has none."""
    # Most hook calls are no stop.
    from house_lsp.gate.sessions import commands_run
    from house_lsp.legs import checking
    from house_lsp.rules.runs import verdict as closure

    policy, has_changes = house.policy_or_none(), house.history.has_standing(session)
    verdict = closure.verdict(
        has_changes=has_changes,
        is_config_broken=policy is None,
        scaffolds=scaffolds(house, session),
        plan_left=open_plan_items(house, session),
        questions=[question.id for question in house.views.open_questions(session)],
        failed=as_agent_may_hear(house, failing_runs(house, session)),
    )
    closed = facts.ClosureDerived(verified=verdict.verified, reasons=verdict.reasons)
    closed["passed"] = checking.passed_for(house, session)
    if policy:
        closed["configured"] = bool(policy.capabilities)
    if command := commands_run.failing_tests(house, session):
        closed["failed_tests"] = command
    if has_changes:
        closed["own_tests"] = commands_run.tests_since_last_edit(house, session) or "not run"
    with transaction(house) as tx:
        tx.append(session, facts.CLOSURE_DERIVED, closed)
    return verdict


def plan(house: House, session: str) -> list[facts.PlanItem]:
    """The agent's latest plan."""
    latest = house.ledger.latest(session, facts.PLANNED)
    return latest.data["items"] if latest else []


def open_plan_items(house: House, session: str, after: int = 0) -> list[str]:
    """What is left of the latest plan, if the agent has touched that plan after this `seq`."""
    latest = house.ledger.latest(session, facts.PLANNED)
    return [item["text"] for item in latest.data["items"] if not item["done"]] if latest and latest.seq > after else []


def scaffolds(house: House, session: str) -> list[str]:
    """Files that `make` created with no content, and that nothing has written since."""
    unwritten: dict[str, bool] = {}
    # An unwritten scaffold is empty at each of its paths, so a long session's other changes needn't be read.
    entries = (
        entry for path in house.history.paths_left_empty(session) for entry in house.history.standing(path, session)
    )
    for entry in sorted(entries, key=lambda entry: entry.position):
        if after := entry.change.after:
            moved = unwritten.get(entry.change.moved_from or "", False)
            made = after.digest == EMPTY_DIGEST and house.views.trial(entry.trial).is_scaffold
            unwritten[entry.change.path] = moved or made
    statuses = {path: house.disk.status(path) for path, scaffold in unwritten.items() if scaffold}
    return [path for path, status in statuses.items() if status and status.st_size == 0]
