"""What new facts give the person to hear."""

from collections.abc import Iterator
from typing import assert_never

from house_lsp.gate.house import House
from house_lsp.gate.reports import queries, timeline
from house_lsp.gate.reports.tail import NewFacts, QuestionEnded, QuestionRaised, WentOn
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.rules.text import clip, listed, one_line
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.snapshot import Notice, Snapshot

_HEADINGS = {"held": "Held", "observed": "Observed", "asked": "The agent asks"}


def notices(house: House, lately: NewFacts, snapshot: Snapshot) -> Iterator[Notice]:
    shown = {item.json["id"]: item.json for item in (*snapshot.questions, *snapshot.sessions)}
    for event in lately.events():
        match event:
            case WentOn(session, how):
                stop = [action("stop", session)] if shown.get(session, {}).get("live") else []
                yield Notice("continued", timeline.continuation(how), [*stop, action("showLog", session)])
            case QuestionRaised(id, _, trial):
                # A part is what the person left of an earlier question.
                if (question := shown.get(id)) and not (trial and queries.trial(house, trial).part_of):
                    message = f"{_HEADINGS[question['kind']]}: {one_line(clip(question['message'], 300))}"
                    yield Notice("question", message, question["actions"], "warning", id)
            case QuestionEnded():
                yield from filter(None, [_what_became_of(house, event)])
            case _:
                assert_never(event)


def _what_became_of(house: House, closed: QuestionEnded) -> Notice | None:
    """A question doesn't vanish without a word when a change to its file has ended it."""
    question = queries.question(house, closed.question)
    files, agent = one_line(listed(question.paths, 3)), agent_title(queries.session(house, question.session).agent)
    if trial := closed.landed:
        message = f"You saved {files}, so the change by {agent} was written. Your own edits are kept."
        return Notice("judged", message, [action("showDiff", trial), action("undo", trial)])
    if closed.next:
        message = f"You saved {files}, but the change by {agent} still needs your answer."
        return Notice("judged", message, [action("showDiff", closed.next)], "warning")
    if closed.why != "stale" or not question.trial:
        return None
    if question.kind == "observed":
        message = f"{files} is as it was before the command, so there is nothing left to keep or revert."
    else:
        message = f"{files} has changed, so the change by {agent} no longer fits and was dropped. The agent is told."
    return Notice("judged", message, [action("showDiff", question.trial)], "warning")
