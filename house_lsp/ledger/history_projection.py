"""How landings, keeps, undos and redos update the history of each file."""

import json
from collections.abc import Iterable
from typing import Any

from house_lsp.ledger import facts
from house_lsp.ledger.database import Database, key
from house_lsp.ledger.facts import Fact
from house_lsp.ledger.history import STANDING_KEEPS, EntryKind

_INSERT = "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, FALSE, '[]', ?, ?)"


def recorded(db: Database, trial: str) -> Fact[facts.TrialRecorded]:
    """The fact that recorded a trial."""
    query = "SELECT seq, at, facts.session, type, data FROM trials JOIN facts USING (seq) WHERE id = ?"
    seq, at, session, name, data = db.rows(query, trial)[0]
    return Fact(seq, at, session, name, json.loads(data))


def enter_asked(db: Database, asked: Fact[facts.QuestionAsked]) -> None:
    """A command's change is on disk while the person is asked about it, so it is part of its files' history."""
    _enter(db, asked, recorded(db, asked.data["trial"]), "asked")


def remove_asked(db: Database, trial: str) -> None:
    db.rows("DELETE FROM history WHERE trial = ? AND kind = 'asked'", trial)


def enter_landing(db: Database, landed: Fact[facts.TrialLanded], trial: Fact[facts.TrialRecorded]) -> None:
    id = landed.data["trial"]
    remove_asked(db, id)
    if db.value("SELECT 1 FROM history WHERE trial = ?", id):  # a redo has brought it back
        set_undone(db, False, id)
    elif trial.data.get("reverts"):
        _enter(db, landed, trial, "reverted")
    else:
        _enter(db, landed, trial, "unsure" if trial.data.get("unsure") else "landed")


def set_undone(db: Database, undone: bool, trial: str, path: str | None = None) -> None:
    which, values = ("trial = ? AND path = ?", (trial, key(path))) if path else ("trial = ?", (trial,))
    db.rows(f"UPDATE history INDEXED BY history_by_trial SET undone = ? WHERE {which}", undone, *values)


def keep(db: Database, parts: Iterable[facts.ChangePart]) -> None:
    for part in parts:
        which = part["trial"], key(part["path"])
        if labels := part.get("marks"):
            kept = json.loads(db.value("SELECT kept FROM history WHERE trial = ? AND path = ?", *which))
            db.rows("UPDATE history SET kept = ? WHERE trial = ? AND path = ?", json.dumps(kept + labels), *which)
        else:
            db.rows("UPDATE history SET unreviewed = FALSE, kept = '[]' WHERE trial = ? AND path = ?", *which)


def undo_keep(db: Database, fact: Fact[facts.KeepUndone]) -> None:
    """Put the keep's entries back as they landed, and then apply every other keep of them again."""
    entries = {(part["trial"], part["path"]) for part in fact.data["parts"]}
    as_landed = "SELECT coalesce(json_extract(data, '$.unreviewed'), FALSE) FROM facts WHERE seq = history.seq"
    for trial, path in entries:
        db.rows(
            f"UPDATE history SET kept = '[]', unreviewed = ({as_landed}) WHERE trial = ? AND path = ?", trial, key(path)
        )
    for (data,) in db.rows(f"SELECT data FROM {STANDING_KEEPS} ORDER BY seq", fact.seq):
        keep(db, [part for part in json.loads(data)["parts"] if (part["trial"], part["path"]) in entries])


def enter_undo_or_redo(db: Database, fact: Fact[facts.Undone]) -> None:
    data, is_undo = fact.data, fact.type == facts.UNDONE.name
    if is_undo:
        db.rows("INSERT INTO undos VALUES (?, ?)", fact.seq, data["by"])
    else:
        db.rows("DELETE FROM undos WHERE seq = ?", data["undo"])
    earliest: dict[str, int] = {}
    for part in data["parts"]:
        trial, path = part["trial"], part["path"]
        position = db.value("SELECT position FROM history WHERE trial = ? AND path = ?", trial, key(path))
        earliest[path] = min(position, earliest.get(path, position))
        if not part.get("marks"):
            set_undone(db, is_undo, trial, path)
    for path, report in data["report"].items():
        place = key(path), fact.seq, fact.seq, "undone" if is_undo else "redone", "", "", 0
        details = {"at": fact.at, "reaches": earliest.get(path)}
        db.rows(_INSERT, *place, False, json.dumps(report), json.dumps(details))


def _enter(db: Database, cause: Fact[Any], trial: Fact[facts.TrialRecorded], kind: EntryKind) -> None:
    """Add an entry for each file of a trial. `cause` is its landing, or the question about it."""
    id, first_seq = trial.data["trial"], _first_recorded(db, trial)
    # An observed change reached the disk when it was recorded, however much later a person kept it.
    position = first_seq if trial.data.get("observed") else cause.seq
    prompts = "SELECT count(*) FROM facts INDEXED BY facts_by_session WHERE session = ? AND type = ? AND seq < ?"
    prompt = max(1, db.value(prompts, cause.session, facts.INVOKED.name, first_seq))
    decisions, other_ends = _decisions(db, trial), _other_ends(trial.data["report"])
    for path, report in trial.data["report"].items():
        decision = decisions.get(path)
        details = {
            "at": cause.at,
            "reason": decision["reason"] if decision else "approved",
            "asked": not decision or decision["outcome"] != "allow",
            "flags": [flag["name"] for flag in decision.get("flags", ())] if decision else [],
            "branch": cause.data.get("branch", ""),
            "head": cause.data.get("head", ""),
            "other_end": other_ends.get(path),
        }
        place = key(path), position, cause.seq, kind, id, cause.session, prompt
        db.rows(_INSERT, *place, cause.data.get("unreviewed", False), json.dumps(report), json.dumps(details))


def _decisions(db: Database, trial: Fact[facts.TrialRecorded]) -> dict[str, facts.GateDecided]:
    """The decision on each path. They are the facts that follow the trial's own."""
    last_seq = db.value("SELECT decided_seq FROM trials WHERE id = ?", trial.data["trial"]) or 0
    rows = db.rows("SELECT data FROM facts WHERE seq > ? AND seq <= ?", trial.seq, last_seq)
    decisions = (json.loads(data) for (data,) in rows)
    return {decision["path"]: decision for decision in decisions}


def _other_ends(report: dict[str, facts.FileReport]) -> dict[str, str]:
    """Each end of a move to a free place, with its other end. A move over a file is a deletion and an edit."""
    gone = {path for path, file in report.items() if not file["after"]}
    arrivals = {file.get("moved_from", ""): path for path, file in report.items() if not file["before"]}
    moves = {source: arrivals[source] for source in gone & arrivals.keys()}
    return moves | {destination: source for source, destination in moves.items()}


def _first_recorded(db: Database, trial: Fact[facts.TrialRecorded]) -> int:
    """The `seq` from which a trial dates. A part dates from the whole, however much later a person answered."""
    while whole := trial.data.get("part_of"):
        trial = recorded(db, whole)
    return trial.seq
