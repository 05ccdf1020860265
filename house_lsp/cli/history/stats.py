"""`house stats`."""

import json
from typing import Any

from house_lsp.cli.context import Json, Root, emit, open_house, out, say, styled
from house_lsp.cli.printing import colour, table
from house_lsp.gate.reports import stats
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.decision.wording import MEANINGS
from house_lsp.rules.text import counted


def print_stats(root: Root = None, as_json: Json = False) -> None:
    """Count how often you were asked, and why."""
    with open_house(root) as house:
        report = stats.stats(house)
        trusts_by_task = (house.policy_or_none() or Policy()).trust == "task"
    if as_json:
        emit(report)
        return
    rate = f"{report['questionsPer100Edits']:g} questions per 100 edits"
    say(f"{counted(report['edits'], 'edit')}, {counted(report['questions'], 'question')}: ", (rate, "bold"))
    if report["decisions"]:
        say()
        table(out, ("files", "outcome", "because"), list(map(_decision_row, report["decisions"])))
    if report["mostAsked"]:
        say()
        table(out, ("asked", "file"), [(str(file["count"]), file["path"]) for file in report["mostAsked"]])
    if report["questions"] and not trusts_by_task:
        say("\nTo be asked less, and review afterwards: ", ("house init --ask risky", "bold"))
    if patterns := [file["allow"] for file in report["mostAsked"] if file["allow"]]:
        say("\nTo let edits to these go through without a question, add to house.toml:\n")
        out.print(styled((f"[gate]\nallow = {json.dumps(patterns, ensure_ascii=False)}", "bold")), soft_wrap=True)


def _decision_row(decision: dict[str, Any]) -> list[Any]:
    outcome, reason = decision["outcome"], decision["reason"]
    return [str(decision["count"]), styled((outcome, colour(outcome))), MEANINGS.get(reason, reason)]
