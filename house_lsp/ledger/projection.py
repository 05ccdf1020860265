"""How each fact updates the views. It runs in the fact's own transaction, and again when the views are rebuilt."""

import json
from typing import Any

from house_lsp.ledger import answers_by_file, facts, history_projection
from house_lsp.ledger.database import Database, key
from house_lsp.ledger.facts import Fact
from house_lsp.ledger.records import Approved, Replied, decode_answer
from house_lsp.rules.states import TrialState


def project(db: Database, fact: Fact[Any]) -> None:
    data = fact.data
    match fact.type:
        case facts.TRIAL_RECORDED.name:
            db.rows("INSERT INTO trials VALUES (?, ?, ?, 'open', NULL, NULL)", data["trial"], fact.session, fact.seq)
            if data.get("observed"):
                _note_digests(db, data["report"])
        case facts.GATE_DECIDED.name:
            db.rows("UPDATE trials SET decided_seq = ? WHERE id = ?", fact.seq, data["trial"])
        case facts.TRIAL_LANDED.name:
            _set_trial_state(db, fact, "landed")
            recorded = history_projection.recorded(db, data["trial"])
            if not recorded.data.get("observed") and not data.get("within"):
                _note_digests(db, recorded.data["report"])
            history_projection.enter_landing(db, fact, recorded)
        case facts.TRIAL_UNDONE.name:
            _set_trial_state(db, fact, "undone")
            if not data.get("within"):
                changes = facts.changes_of(history_projection.recorded(db, data["trial"]).data["report"])
                _note_digests(db, facts.report_of([change.reversed() for change in changes]))
            history_projection.set_undone(db, True, data["trial"])
        case facts.TRIAL_DROPPED.name:
            _set_trial_state(db, fact, data["why"])
            history_projection.remove_asked(db, data["trial"])
        case facts.KEPT.name:
            history_projection.clear(db, data["parts"], data.get("method", "kept"))
        case facts.KEEP_UNDONE.name:
            history_projection.undo_keep(db, fact)
        case facts.MERGED.name:
            history_projection.clear(db, data["parts"], "merged")
        case facts.MOVED.name:
            _note_digests(db, data["report"])
            history_projection.enter_moves(db, fact)
        case facts.UNDONE.name | facts.REDONE.name:
            _note_digests(db, data["report"])
            history_projection.enter_undo_or_redo(db, fact)
        case facts.COMMITTED.name:
            for commit in data["commits"]:
                db.rows("REPLACE INTO commits VALUES (?, ?)", commit, fact.session)
        case facts.QUESTION_ASKED.name:
            db.rows("INSERT INTO questions VALUES (?, ?, ?, NULL)", data["question"], fact.session, fact.seq)
            if data["kind"] == "observed" and "trial" in data:
                history_projection.enter_asked(db, fact)
        case facts.QUESTION_ANSWERED.name | facts.QUESTION_CLOSED.name:
            db.rows("UPDATE questions SET closed_seq = ? WHERE id = ?", fact.seq, data["question"])
            if facts.QUESTION_ANSWERED.is_type_of(fact):
                _note_answer(db, fact)
        case facts.REVIEWED.name:
            answers_by_file.enter(db, fact, data["deferred"])
        case facts.COMMENTED.name:
            answers_by_file.enter(db, fact, [data["path"]])
        case facts.REQUESTED.name:
            _note_cues(db, fact, data["text"])
            _update_session(db, fact)
        case facts.FILE_CHANGED.name:
            db.rows("REPLACE INTO known VALUES (?, ?)", key(data["path"]), data["after"])
        case facts.CONVERSATION_JOINED.name:
            row = data["agent"], key(data["conversation"]), fact.session
            db.rows("REPLACE INTO conversations VALUES (?, ?, ?)", *row)
        case _:
            _update_session(db, fact)


def _set_trial_state(db: Database, fact: Fact[Any], state: TrialState) -> None:
    db.rows("UPDATE trials SET state = ?, settled_seq = ? WHERE id = ?", state, fact.seq, fact.data["trial"])


def _note_answer(db: Database, fact: Fact[facts.QuestionAnswered]) -> None:
    if isinstance(answer := decode_answer(fact.data), Replied):
        _note_cues(db, fact, answer.text)
    else:
        answers_by_file.enter(db, fact, answer.files, answer.scope if isinstance(answer, Approved) else "once")


def _note_cues(db: Database, fact: Fact[Any], text: str) -> None:
    from house_lsp.ledger import request_cues  # most hooks record no words, and are spared the rules that read them

    request_cues.enter(db, fact, text, fact.data.get("links", {}), fact.data.get("agrees_to", ""))


def _note_digests(db: Database, report: dict[str, facts.FileReport]) -> None:
    for path, file in report.items():
        db.rows("REPLACE INTO known VALUES (?, ?)", key(path), file["after"])


def _update_session(db: Database, fact: Fact[Any]) -> None:
    """Keep the fields of `records.Session`. A field that is absent has its default."""
    now = json.loads(db.value("SELECT data FROM sessions WHERE id = ?", fact.session) or "{}")
    data = fact.data
    match fact.type:
        case facts.STARTED.name:
            now = {"agent": data["agent"]}
        case facts.REQUESTED.name:
            now.setdefault("title", " ".join(data["text"][:200].split()))
        case facts.INVOKED.name:
            lasting = {name: now[name] for name in ("agent", "title") if name in now}
            lasting["prompts"] = now.get("prompts", 0) + 1
            now = lasting | {name: data[name] for name in ("mode", "steps_cap", "wait", "driven")}
        case facts.LEG_STARTED.name:
            now |= {"legs": now.get("legs", 0) + 1, "leg_steps": 0, "in_leg": True, "reason": "", "detail": ""}
        case facts.STEP_TAKEN.name:
            now |= {"steps": now.get("steps", 0) + 1, "leg_steps": now.get("leg_steps", 0) + 1}
        case facts.RUN_TERMINATED.name:
            steps = now.get("steps", 0) - now.get("leg_steps", 0) + data["steps"]
            now |= {"steps": steps, "leg_steps": data["steps"], "in_leg": False}
            now |= {"reason": data["reason"], "detail": data.get("detail", ""), "dismissed": False}
        case facts.LEG_CONTINUED.name:
            now |= {"continued": True, "dismissed": False}
            if data["after"] == "check":
                now["is_mending"] = True
        case facts.CLOSURE_DERIVED.name:
            now["verified"] = data["verified"]
        case facts.STOP_REQUESTED.name:
            now["stopping"] = True
        case facts.DISMISSED.name:
            now["dismissed"] = True
        case _:
            return
    db.rows("REPLACE INTO sessions VALUES (?, ?, ?)", fact.session, fact.seq, json.dumps(now | {"at": fact.at}))
