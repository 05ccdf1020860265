"""How landings, keeps, merges, moves, undos and redos update the history of each file."""

import json
from collections.abc import Iterable
from typing import Any

from house_lsp.ledger import facts
from house_lsp.ledger.database import Database, key
from house_lsp.ledger.facts import Clearance, Fact
from house_lsp.ledger.history import STANDING_KEEPS, EntryKind

_INSERT = "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, FALSE, '[]', ?, ?)"

# Given a trial and a path, SQLite would otherwise read all of that path's history.
_BY_TRIAL = "history INDEXED BY history_by_trial"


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
        # A redo that names some of the trial's files has brought those back already, and the others stay undone.
        if not db.value("SELECT 1 FROM history WHERE trial = ? AND NOT undone", id):
            set_undone(db, False, id)
    elif trial.data.get("reverts"):
        _enter(db, landed, trial, "reverted")
    else:
        _enter(db, landed, trial, "unsure" if trial.data.get("unsure") else "landed")


def set_undone(db: Database, undone: bool, trial: str, path: str | None = None) -> None:
    which, values = ("trial = ? AND path = ?", (trial, key(path))) if path else ("trial = ?", (trial,))
    db.rows(f"UPDATE history INDEXED BY history_by_trial SET undone = ? WHERE {which}", undone, *values)


def clear(db: Database, parts: Iterable[facts.ChangePart], how: Clearance) -> None:
    """Take lines out of the review. Each remembers the first way in which it left."""
    for part in parts:
        which = part["trial"], key(part["path"])
        details = json.loads(db.value(f"SELECT details FROM {_BY_TRIAL} WHERE trial = ? AND path = ?", *which))
        details["cleared"] = dict.fromkeys(part.get("marks") or [""], how) | details.get("cleared", {})
        db.rows(f"UPDATE {_BY_TRIAL} SET details = ? WHERE trial = ? AND path = ?", json.dumps(details), *which)
        if labels := part.get("marks"):
            kept = json.loads(db.value(f"SELECT kept FROM {_BY_TRIAL} WHERE trial = ? AND path = ?", *which))
            db.rows(f"UPDATE {_BY_TRIAL} SET kept = ? WHERE trial = ? AND path = ?", json.dumps(kept + labels), *which)
        else:
            db.rows(f"UPDATE {_BY_TRIAL} SET unreviewed = FALSE, kept = '[]' WHERE trial = ? AND path = ?", *which)


def undo_keep(db: Database, fact: Fact[facts.KeepUndone]) -> None:
    """Put the keep's entries back as they landed, and then apply every other keep and merge of them again."""
    entries = {(part["trial"], part["path"]) for part in fact.data["parts"]}
    as_landed = "SELECT coalesce(json_extract(data, '$.unreviewed'), FALSE) FROM facts WHERE seq = history.seq"
    for trial, path in entries:
        reset = f"kept = '[]', unreviewed = ({as_landed}), details = json_remove(details, '$.cleared')"
        db.rows(f"UPDATE {_BY_TRIAL} SET {reset} WHERE trial = ? AND path = ?", trial, key(path))
    keeps = f"SELECT seq, coalesce(json_extract(data, '$.method'), 'kept'), data FROM {STANDING_KEEPS}"
    merges = "SELECT seq, 'merged', data FROM facts WHERE type = ?2 AND seq <= ?1"
    for _, how, data in db.rows(f"{keeps} UNION ALL {merges} ORDER BY seq", fact.seq, facts.MERGED.name):
        clear(db, [part for part in json.loads(data)["parts"] if (part["trial"], part["path"]) in entries], how)


def enter_moves(db: Database, fact: Fact[facts.Moved]) -> None:
    other_ends = _other_ends(fact.data["report"])
    for path, report in fact.data["report"].items():
        place = key(path), fact.seq, fact.seq, "moved", "", "", 0
        details = {"at": fact.at, "branch": fact.data["branch"], "head": fact.data["head"]}
        db.rows(_INSERT, *place, False, json.dumps(report), json.dumps(details | {"other_end": other_ends[path]}))


def enter_undo_or_redo(db: Database, fact: Fact[facts.Undone]) -> None:
    data, is_undo = fact.data, fact.type == facts.UNDONE.name
    if is_undo:
        db.rows("INSERT INTO undos VALUES (?, ?)", fact.seq, data["by"])
    else:
        _end_undo(db, data)
    earliest: dict[str, int] = {}
    for part in data["parts"]:
        trial, path = part["trial"], part["path"]
        position = db.value(f"SELECT position FROM {_BY_TRIAL} WHERE trial = ? AND path = ?", trial, key(path))
        earliest[path] = min(position, earliest.get(path, position))
        if not part.get("marks"):
            set_undone(db, is_undo, trial, path)
    # A file that has moved since its landing is written at another path than the one that its parts name.
    moved_away = min((position for path, position in earliest.items() if path not in data["report"]), default=None)
    for path, report in data["report"].items():
        place = key(path), fact.seq, fact.seq, "undone" if is_undo else "redone", "", "", 0
        was_moved = db.value("SELECT 1 FROM history WHERE path = ? AND kind = 'moved'", key(path))
        reaches = min(filter(None, [earliest.get(path), moved_away if was_moved else None]), default=None)
        details = {"at": fact.at, "branch": data.get("branch", ""), "reaches": reaches}
        db.rows(_INSERT, *place, False, json.dumps(report), json.dumps(details))


def _end_undo(db: Database, redo: facts.Undone) -> None:
    """A redo ends its undo. One by hand ends it only in its own files, until none is left."""
    if redo.get("by_hand"):
        for path in redo["report"]:
            db.rows("UPDATE history SET undone = TRUE WHERE path = ? AND position = ?", key(path), redo["undo"])
        if db.value("SELECT 1 FROM history WHERE position = ? AND NOT undone", redo["undo"]):
            return
    db.rows("DELETE FROM undos WHERE seq = ?", redo["undo"])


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
        if kind == "asked":
            details["question"] = cause.data["question"]
        if trial.data.get("unsure"):
            details["is_unsure"] = True
        place = key(path), position, cause.seq, kind, id, cause.session, prompt
        db.rows(_INSERT, *place, cause.data.get("unreviewed", kind == "asked"), json.dumps(report), json.dumps(details))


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
