"""What a session must not forget when its conversation is folded. It comes from the ledger, not from a model."""

from house_lsp.gate.house import House
from house_lsp.gate.sessions.news import outcome_of
from house_lsp.ledger import facts
from house_lsp.legs.ending import plan
from house_lsp.rules.change import squash
from house_lsp.rules.runs.caps import HOUSE_VOICE
from house_lsp.rules.text import clip, listed

_MOST_FILES = 100
_MOST_QUESTIONS = 20


def summary(house: House, session: str) -> str:
    """The files that landed, the questions and the plan, or nothing."""
    changes = squash([entry.change for entry in house.history.standing_of_session(session)])
    lines = []
    for status in ("added", "modified", "deleted"):
        if paths := [change.path for change in reversed(changes) if change.status == status]:
            lines.append(f"You {status}: {listed(paths, _MOST_FILES)}")
    for asked in house.ledger.of(session, facts.QUESTION_ASKED)[-_MOST_QUESTIONS:]:
        lines.append(clip(outcome_of(house.views.question(asked.data["question"])), 1000))
    lines += [f"Plan: [{'x' if item['done'] else ' '}] {clip(item['text'], 200)}" for item in plan(house, session)]
    return house.ledger.secrets.put_back_in("\n".join(lines))


def recap(house: House, session: str) -> str:
    """The opening of a fresh conversation in the same session."""
    requests = [f"<request>\n{fact.data['text']}\n</request>" for fact in house.ledger.of(session, facts.REQUESTED)]
    heading = f"{HOUSE_VOICE} The conversation so far was folded. The person's requests, word for word:"
    return house.ledger.secrets.put_back_in("\n".join([heading, *requests, summary(house, session)]).rstrip())
