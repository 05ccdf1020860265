"""What new facts give the person to hear."""

from collections.abc import Iterable, Iterator
from typing import Any

from house_lsp.gate import timeline
from house_lsp.gate.house import House
from house_lsp.gate.sessions import agent_title
from house_lsp.ledger import facts as f
from house_lsp.rules.text import clip, listed, one_line
from house_lsp.server.actions import action
from house_lsp.server.snapshot import Notice, Snapshot

_HEADINGS = {"held": "Held", "observed": "Observed", "asked": "The agent asks"}


def notices(house: House, facts: Iterable[f.Fact[Any]], snapshot: Snapshot) -> Iterator[Notice]:
    shown = {item.json["id"]: item.json for item in (*snapshot.questions, *snapshot.sessions)}
    for fact in facts:
        if fact.type == f.LEG_CONTINUED.name and fact.session:
            stop = [action("stop", fact.session)] if shown.get(fact.session, {}).get("live") else []
            yield Notice("continued", timeline.continuation(fact.data), [*stop, action("showLog", fact.session)])
        elif fact.type == f.QUESTION_ASKED.name and (question := shown.get(fact.data["question"])):
            if (trial := fact.data.get("trial")) and "part_of" in house.views.trial(trial).data:
                continue  # it is what the person left of an earlier one
            message = f"{_HEADINGS[question['kind']]}: {one_line(clip(question['message'], 300))}"
            yield Notice("question", message, question["actions"], "warning", question["id"])
        elif fact.type == f.QUESTION_CLOSED.name and (notice := _what_became_of(house, fact.data)):
            yield notice


def _what_became_of(house: House, closed: f.QuestionClosed) -> Notice | None:
    """A question doesn't vanish without a word when a change to its file has ended it."""
    question = house.views.question(closed["question"])
    files, agent = one_line(listed(question.paths, 3)), agent_title(house.views.session(question.session).agent)
    if trial := closed.get("landed"):
        message = f"You saved {files}, so the change by {agent} was written. Your own edits are kept."
        return Notice("judged", message, [action("showDiff", trial), action("undo", trial)])
    if "next" in closed:
        message = f"You saved {files}, but the change by {agent} still needs your answer."
        return Notice("judged", message, [action("showDiff", closed["next"])], "warning")
    if closed["why"] != "stale" or not question.trial:
        return None
    if question.kind == "observed":
        message = f"{files} is as it was before the command, so there is nothing left to keep or revert."
    else:
        message = f"{files} has changed, so the change by {agent} no longer fits and was dropped. The agent is told."
    return Notice("judged", message, [action("showDiff", question.trial)], "warning")
