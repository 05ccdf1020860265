"""How each fact updates the views. It runs in the fact's own transaction, and again on a rebuild."""

import json
from typing import Any

from house_lsp.ledger import facts as f
from house_lsp.ledger.database import Database, key
from house_lsp.rules.states import TrialState

_BETWEEN = "SELECT data FROM facts WHERE seq > ? AND seq <= ?"
_ENTRY = "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, FALSE, '[]', ?, ?)"


def project(db: Database, fact: f.Fact[Any]) -> None:
    data = fact.data
    match fact.type:
        case f.TRIAL_RECORDED.name:
            db.rows(
                "INSERT INTO trials VALUES (?, ?, ?, 'open', NULL, NULL)",
                data["trial"],
                fact.session,
                fact.seq,
            )
            if data.get("observed"):
                _know(db, data, "after")
        case f.GATE_DECIDED.name:
            db.rows("UPDATE trials SET decided_seq = ? WHERE id = ?", fact.seq, data["trial"])
        case f.TRIAL_LANDED.name:
            _land(db, fact)
        case f.TRIAL_UNDONE.name:
            recorded = _settle(db, fact, "undone")
            if "within" not in data:
                _know(db, recorded.data, "before")
            _set_undone(db, True, data["trial"])
        case f.KEPT.name:
            for part in data["parts"]:
                _keep(db, part)
        case f.UNDONE.name | f.REDONE.name:
            _switch(db, fact)
        case f.COMMITTED.name:
            for commit in data["commits"]:
                db.rows("REPLACE INTO commits VALUES (?, ?)", commit, fact.session)
        case f.TRIAL_DROPPED.name:
            _settle(db, fact, data["why"])
        case f.QUESTION_ASKED.name:
            db.rows("INSERT INTO questions VALUES (?, ?, ?, NULL)", data["question"], fact.session, fact.seq)
        case f.QUESTION_ANSWERED.name | f.QUESTION_CLOSED.name:
            db.rows("UPDATE questions SET closed_seq = ? WHERE id = ?", fact.seq, data["question"])
        case f.FILE_CHANGED.name:
            db.rows("REPLACE INTO known VALUES (?, ?)", key(data["path"]), data["after"])
        case _:
            _progress(db, fact)


def _settle(db: Database, fact: f.Fact[Any], state: TrialState) -> f.Fact[f.TrialRecorded]:
    trial = fact.data["trial"]
    db.rows("UPDATE trials SET state = ?, settled_seq = ? WHERE id = ?", state, fact.seq, trial)
    seq, data = _recorded(db, trial)
    return fact._replace(seq=seq, data=data)


def _land(db: Database, fact: f.Fact[Any]) -> None:
    recorded = _settle(db, fact, "landed")
    trial = recorded.data
    if not trial.get("observed") and "within" not in fact.data:
        _know(db, trial, "after")
    if not db.value("SELECT 1 FROM history WHERE trial = ?", trial["trial"]):
        _enter(db, fact, recorded)
    _set_undone(db, False, trial["trial"])


def _enter(db: Database, landed: f.Fact[Any], recorded: f.Fact[f.TrialRecorded]) -> None:
    trial, session, made = recorded.data, landed.session, _first_recorded(db, recorded)
    # An observed change reached the disk when it was recorded, however much later a person kept it.
    turn = made if trial.get("observed") else landed.seq
    kind = "reverted" if "reverts" in trial else "unsure" if "unsure" in trial else "landed"
    asked = "SELECT count(*) FROM facts INDEXED BY facts_by_session WHERE session = ? AND type = ? AND seq < ?"
    prompt = max(1, db.value(asked, session, f.INVOKED.name, made))
    last = db.value("SELECT decided_seq FROM trials WHERE id = ?", trial["trial"]) or 0
    decided = (json.loads(data) for (data,) in db.rows(_BETWEEN, recorded.seq, last))
    decisions = {decision["path"]: decision for decision in decided}
    other_ends = _moves(trial["report"])
    for path, report in trial["report"].items():
        decision = decisions.get(path, {})
        details = {
            "at": landed.at,
            "reason": decision.get("reason", "approved"),
            "asked": decision.get("outcome") != "allow",
            "flags": [flag["name"] for flag in decision.get("flags", ())],
            "branch": landed.data.get("branch", ""),
            "head": landed.data.get("head", ""),
            "other_end": other_ends.get(path),
        }
        where = key(path), turn, landed.seq, kind, trial["trial"], session, prompt
        db.rows(_ENTRY, *where, landed.data.get("unreviewed", False), json.dumps(report), json.dumps(details))


def _moves(report: dict[str, f.FileReport]) -> dict[str, str]:
    """Each end of a move to a free place, with its other end. A move over a file is a deletion and an edit."""
    gone = {path for path, entry in report.items() if not entry["after"]}
    arrivals = {entry.get("moved_from", ""): path for path, entry in report.items() if not entry["before"]}
    return {one: other for old in gone & arrivals.keys() for one, other in ((old, arrivals[old]), (arrivals[old], old))}


def _first_recorded(db: Database, recorded: f.Fact[f.TrialRecorded]) -> int:
    """A part of a trial dates from the whole, however much later a person answered."""
    seq, data = recorded.seq, recorded.data
    while "part_of" in data:
        seq, data = _recorded(db, data["part_of"])
    return seq


def _recorded(db: Database, trial: str) -> tuple[int, f.TrialRecorded]:
    seq, data = db.rows("SELECT seq, data FROM trials JOIN facts USING (seq) WHERE id = ?", trial)[0]
    return seq, json.loads(data)


def _set_undone(db: Database, undone: bool, trial: str, path: str | None = None) -> None:
    """Touches are the landings that stand. A revert is the person's doing, and so is none."""
    which, values = ("trial = ? AND path = ?", (trial, key(path))) if path else ("trial = ?", (trial,))
    db.rows(f"UPDATE history SET undone = ? WHERE {which}", undone, *values)
    standing = f"SELECT path, turn, trial, session, report FROM history WHERE kind = 'landed' AND {which}"
    db.rows(f"DELETE FROM touches WHERE {which}" if undone else f"REPLACE INTO touches {standing}", *values)


def _keep(db: Database, part: f.Part) -> None:
    which = part["trial"], key(part["path"])
    if "marks" in part:
        kept = json.loads(db.value("SELECT kept FROM history WHERE trial = ? AND path = ?", *which)) + part["marks"]
        db.rows("UPDATE history SET kept = ? WHERE trial = ? AND path = ?", json.dumps(kept), *which)
    else:
        db.rows("UPDATE history SET unreviewed = FALSE, kept = '[]' WHERE trial = ? AND path = ?", *which)


def _switch(db: Database, fact: f.Fact[f.Undone]) -> None:
    data, undoes = fact.data, fact.type == f.UNDONE.name
    if undoes:
        db.rows("INSERT INTO undos VALUES (?, ?)", fact.seq, data["by"])
    else:
        db.rows("DELETE FROM undos WHERE seq = ?", data["undo"])
    _know(db, data, "after")
    earliest: dict[str, int] = {}
    for part in data["parts"]:
        turn = db.value("SELECT turn FROM history WHERE trial = ? AND path = ?", part["trial"], key(part["path"]))
        earliest[part["path"]] = min(turn, earliest.get(part["path"], turn))
        if "marks" not in part:
            _set_undone(db, undoes, part["trial"], part["path"])
    for path, report in data["report"].items():
        where = key(path), fact.seq, fact.seq, "undone" if undoes else "redone", "", "", 0
        db.rows(_ENTRY, *where, False, json.dumps(report), json.dumps({"at": fact.at, "reaches": earliest.get(path)}))


def _know(db: Database, trial: Any, side: str) -> None:
    for path, report in trial["report"].items():
        db.rows("REPLACE INTO known VALUES (?, ?)", key(path), report[side])


def _progress(db: Database, fact: f.Fact[Any]) -> None:
    """Keep the fields of `views.Session`. A field that is absent has its default."""
    now = json.loads(db.value("SELECT data FROM sessions WHERE id = ?", fact.session) or "{}")
    data = fact.data
    match fact.type:
        case f.STARTED.name:
            now = {"agent": data["agent"]}
        case f.REQUESTED.name:
            now.setdefault("title", " ".join(data["text"][:200].split()))
        case f.INVOKED.name:
            lasting = {name: now[name] for name in ("agent", "title") if name in now}
            lasting["prompts"] = now.get("prompts", 0) + 1
            now = lasting | {name: data[name] for name in ("mode", "steps_cap", "wait", "driven")}
        case f.LEG_STARTED.name:
            now |= {
                "legs": now.get("legs", 0) + 1,
                "leg_steps": 0,
                "in_leg": True,
                "reason": "",
                "detail": "",
            }
        case f.STEP_TAKEN.name:
            now |= {"steps": now.get("steps", 0) + 1, "leg_steps": now.get("leg_steps", 0) + 1}
        case f.RUN_TERMINATED.name:
            steps = now.get("steps", 0) - now.get("leg_steps", 0) + data["steps"]
            now |= {"steps": steps, "leg_steps": data["steps"], "in_leg": False}
            now |= {"reason": data["reason"], "detail": data.get("detail", ""), "dismissed": False}
        case f.LEG_CONTINUED.name:
            now |= {"continued": True, "dismissed": False}
        case f.CLOSURE_DERIVED.name:
            now["verified"] = data["verified"]
        case f.STOP_REQUESTED.name:
            now["stopping"] = True
        case f.DISMISSED.name:
            now["dismissed"] = True
        case _:
            return
    db.rows("REPLACE INTO sessions VALUES (?, ?, ?)", fact.session, fact.seq, json.dumps(now | {"at": fact.at}))
