"""Where a file came from, and what the gate would say about it now."""

from typing import Any

from house_lsp.errors import ConfigError
from house_lsp.gate import modes
from house_lsp.gate.draft import Draft
from house_lsp.gate.house import House
from house_lsp.gate.trials import drafts
from house_lsp.gate.trust.judge import judge
from house_lsp.ledger.history import HistoryEntry
from house_lsp.rules.states import Operation


def why(house: House, given: str, session: str | None) -> dict[str, Any]:
    """The document of `house why --json`. With no session given, the latest one is asked."""
    target = house.locate(given)
    latest = [house.views.session(session)] if session else house.views.sessions(1)
    session = latest[0].id if latest else None
    exists = not target.outside and house.disk.status(target.path) is not None
    operation: Operation = "edit" if exists else "make"
    try:
        policy, mistake = house.policy(), ""
    except ConfigError as error:
        policy, mistake = None, f"{error.place}: {error.problem.rstrip('.')}"
    # A run may have been given a mode of its own. An outside agent follows the workspace's from call to call.
    mode = latest[0].mode if latest and latest[0].driven else modes.mode_of(house, policy)
    draft = Draft(operation, [drafts.by_path(house, operation, given, keep=False)])
    (judged,) = judge(house, session or "", draft, policy, mode)
    decision = judged.decision
    landings = [] if target.outside else house.history.standing(target.path)
    return {
        "path": target.path,
        "exists": exists,
        "origin": _origin(landings, exists),
        "changedSince": bool(landings) and landings[-1].change.after != judged.change.before,
        "landings": [_landing(house, entry) for entry in landings],
        "questions": [question.id for question in house.views.open_questions() if target.path in question.paths],
        "session": session,
        "outcome": decision.outcome,
        "reason": decision.reason,
        "why": f"{decision.why} ({mistake})" if decision.reason == "config" else decision.why,
    }


def _origin(landings: list[HistoryEntry], exists: bool) -> str:
    if not exists and landings and not landings[-1].change.after:
        return f"was deleted by session {landings[-1].session}"
    if not exists:
        return "doesn't exist"
    added = next((entry for entry in reversed(landings) if entry.change.before is None), None)
    if added is None:
        return "was not created by any session"
    if added.change.moved_from:
        return f"was moved here from {added.change.moved_from} by session {added.session}"
    return f"was created by session {added.session}"


def _landing(house: House, entry: HistoryEntry) -> dict[str, Any]:
    trial = house.views.trial(entry.trial)
    decided = next((decision for decision in trial.decisions if decision["path"] == entry.change.path), None)
    return {
        "trial": trial.id,
        "session": trial.session,
        "at": trial.at,
        "operation": trial.operation,
        "status": entry.change.status,
        "reason": decided["reason"] if decided and decided["outcome"] == "allow" else "you said yes",
    }
