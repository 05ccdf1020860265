"""The notices that new facts give rise to: a run went on, a question came, or a question ended with no answer."""

from collections.abc import Iterator
from typing import assert_never

from house_lsp.gate.house import House
from house_lsp.gate.reports import queries, timeline
from house_lsp.gate.reports.tail import NewFacts, QuestionEnded, QuestionRaised, WentOn
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.ledger.records import Closed, HeldEdit, Observed, Question
from house_lsp.rules.text import clip, listed, one_line
from house_lsp.server.protocol.actions import Action, action
from house_lsp.server.protocol.arguments import FileArguments, IdArguments, UndoArguments
from house_lsp.server.protocol.messages import NoticeMessage
from house_lsp.server.protocol.snapshot import HouseSnapshot
from house_lsp.server.render.question import heading_of


def notices_of(house: House, new_facts: NewFacts, snapshot: HouseSnapshot) -> Iterator[NoticeMessage]:
    for event in new_facts.events():
        notice: NoticeMessage | None
        match event:
            case WentOn():
                notice = _continuation(event, snapshot)
            case QuestionRaised():
                notice = _new_question(house, queries.question(house, event.question), snapshot)
            case QuestionEnded():
                notice = _what_became_of(house, queries.question(house, event.question))
            case _:
                assert_never(event)
        if notice:
            yield notice


def _continuation(event: WentOn, snapshot: HouseSnapshot) -> NoticeMessage:
    session = snapshot.session(event.session)
    actions = []
    if session and session.live and event.how["steps_left"]:  # in its own terminal, an agent is stopped there
        actions.append(action("stop", IdArguments(id=event.session)))
    actions.append(action("showLog", IdArguments(id=event.session)))
    return NoticeMessage("continued", timeline.continuation(event.how), actions)


def _new_question(house: House, question: Question, snapshot: HouseSnapshot) -> NoticeMessage | None:
    """A question is news if it is still open, and isn't just what the person left of an earlier one."""
    entry = snapshot.question(question.id)
    if not entry or (question.trial and queries.trial(house, question.trial).part_of):
        return None
    message = f"{heading_of(question.topic)}: {one_line(clip(entry.message, 300))}"
    return NoticeMessage("question", message, entry.actions, "warning", question.id)


def _what_became_of(house: House, question: Question) -> NoticeMessage | None:
    """Say why a question has gone, if a change to its file ended it."""
    files = one_line(listed(question.paths, 3))
    agent = agent_title(queries.session(house, question.session).agent)
    match question.ending, question.topic:
        case Closed(landed=str(trial)), _:
            message = (
                f"{files} has no unsaved text any more, so the change by {agent} was written beside what you saved."
            )
            return NoticeMessage("judged", message, [_show_diff(trial), action("undo", UndoArguments(id=trial))])
        case Closed(next=str(successor)), _:
            message = f"{files} has no unsaved text any more, but the change by {agent} still needs your answer."
            return NoticeMessage("judged", message, [_show_diff(successor)], "warning")
        case Closed(why="stale"), Observed(trial):
            message = f"{files} is as it was before that change, so there is nothing left to keep or revert."
            return NoticeMessage("judged", message, [_show_diff(trial)], "warning")
        case Closed(why="stale"), HeldEdit(trial):
            message = f"{files} has changed, so the change by {agent} no longer fits and was dropped."
            return NoticeMessage("judged", f"{message} The agent is told.", [_show_diff(trial)], "warning")
    return None


def _show_diff(id: str) -> Action:
    return action("showDiff", FileArguments(id=id))
