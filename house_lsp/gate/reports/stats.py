"""How often the gate asks, and about what."""

import re
from collections import Counter
from typing import Any

from house_lsp.gate.house import House
from house_lsp.ledger import facts
from house_lsp.rules.decision.outcome import ASK

_MOST_FILES = 10


def stats(house: House) -> dict[str, Any]:
    """The document of `house stats --json`. An edit is a judged trial, and a decision is one file of it."""
    # The trial that took the place of each of these repeats its decisions.
    dropped = (fact.data for fact in house.ledger.every(facts.TRIAL_DROPPED))
    replaced = {data["trial"] for data in dropped if data["why"] in ("merged", "superseded", "split")}
    trials, asking = set(), set()
    decisions: Counter[tuple[str, str]] = Counter()
    asked: Counter[str] = Counter()
    quietable: Counter[str] = Counter()
    for fact in house.ledger.every(facts.GATE_DECIDED):
        data = fact.data
        if data["trial"] in replaced:
            continue
        trials.add(data["trial"])
        decisions[data["outcome"], data["reason"]] += 1
        if data["outcome"] == ASK:
            asking.add(data["trial"])
            asked[data["path"]] += 1
            # gate.allow is line 9: it can't quiet an earlier line, or a grave change.
            quietable[data["path"]] += data["reason"] == "target_not_named" and not data["grave"]
    return {
        "edits": len(trials),
        "questions": len(asking),
        "questionsPer100Edits": round(100 * len(asking) / len(trials), 1) if trials else 0,
        "decisions": [{"outcome": o, "reason": r, "count": count} for (o, r), count in decisions.most_common()],
        "mostAsked": [
            {"path": path, "count": count, "allow": _pattern(path) if quietable[path] else None}
            for path, count in asked.most_common(_MOST_FILES)
        ],
    }


def _pattern(path: str) -> str:
    """A gitignore pattern for exactly this file."""
    escaped = re.sub(r"[][*?\\]|^[#!]| $", lambda found: f"\\{found[0]}", path)
    return escaped if "/" in path else f"/{escaped}"
