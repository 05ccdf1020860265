"""How each fact updates the views. It runs in the fact's own transaction, and again on a rebuild."""

import json
from typing import Any

from house_lsp.ledger import facts as f
from house_lsp.ledger.database import Database, key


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
            _know(db, _settle(db, fact, "undone").data, "before")
            db.rows("DELETE FROM touches WHERE trial = ?", data["trial"])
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


def _settle(db: Database, fact: f.Fact[Any], state: str) -> f.Fact[f.TrialRecorded]:
    trial = fact.data["trial"]
    db.rows("UPDATE trials SET state = ?, settled_seq = ? WHERE id = ?", state, fact.seq, trial)
    seq, data = db.rows("SELECT seq, data FROM trials JOIN facts USING (seq) WHERE id = ?", trial)[0]
    return fact._replace(seq=seq, data=json.loads(data))


def _land(db: Database, fact: f.Fact[Any]) -> None:
    recorded = _settle(db, fact, "landed")
    trial = recorded.data
    # An observed change reached the disk when it was recorded, however much later a person kept it.
    turn = recorded.seq if trial.get("observed") else fact.seq
    if not trial.get("observed"):
        _know(db, trial, "after")
    # A revert is the person's doing: a file that it puts back is not one that the session added.
    if "reverts" not in trial:
        for path, report in trial["report"].items():
            values = key(path), turn, trial["trial"], fact.session, json.dumps(report)
            db.rows("INSERT INTO touches VALUES (?, ?, ?, ?, ?)", *values)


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
