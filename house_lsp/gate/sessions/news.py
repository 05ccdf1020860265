"""What people did that the agent should know, in words for the agent."""

from typing import Any, TypedDict

from house_lsp import limits
from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.ledger.marks import Mark
from house_lsp.ledger.views import Question
from house_lsp.rules.text import clip, listed

_KINDS = f.QUESTION_ANSWERED, f.QUESTION_CLOSED, f.TRIAL_UNDONE, f.REVIEWED, f.COMMENTED


class _Told(TypedDict):
    """A session has heard all up to `seq`, and after that the outcomes of `questions`."""

    seq: int
    questions: list[str]


_TOLD = Mark[_Told]("told")


def outcome_of(question: Question) -> str:
    """How a question ended, or that it hasn't."""
    what = f"the command `{question.command}`" if question.command else f"the change to {listed(question.paths)}"
    if question.closing is None:
        return f"Question {question.id} waits for the person: {question.message}"
    data = question.closing.data
    if "landed" in data:
        again = "Don't make it again, and read the file before you edit it."
        return f"The person saved their own edits, and {what} was then written beside them. {again}"
    if "why" in data:
        again = " The file changed meanwhile, and nothing was written. Read it again."
        return f"The question about {what} is {data['why']}.{again if data['why'] == 'stale' else ''}"
    because = f" Their reason: {data['reason']}" if data.get("reason") else ""
    if question.kind == "asked":
        said = f"answered: {data['answer']}" if "links" in data else f"declined to answer.{because}"
        return f'You asked "{question.message}". The person {said}'
    if data["answer"] == "no":
        return f"The person {'reverted' if question.kind == 'observed' else 'denied'} {what}.{because}"
    if "hunks" in data:
        numbers = ", ".join(map(str, data["hunks"]))
        return (
            f"The person approved only hunk {numbers} of {what}. That landed and the rest didn't: read the file again."
        )
    if "amended" in data:
        theirs = f"Their version has landed, so don't write yours again. It differs from yours so:\n{data['amended']}"
        return f"The person edited {what} before approving it. {theirs}"
    if "merged" in data:
        return f"The person approved {what}. It has landed, merged with a later change: read the file again."
    if question.command:
        return f"The person approved {what}. Call it again to run it."
    return f"The person {'kept' if question.kind == 'observed' else 'approved'} {what}, and it has landed."


def is_written(answer: f.QuestionAnswered) -> bool:
    """Whether the house has written something in place of the approved change, so that the agent must not."""
    return not answer.keys().isdisjoint(("hunks", "amended", "merged"))


def told(house: House, question: Question) -> str:
    """The outcome of a closed question, for an agent that waited for it. `take_news` won't repeat it."""
    notes = _notes(house, question.session)
    _TOLD.set(house.marks, question.session, notes | {"questions": [*notes["questions"], question.id]})
    return outcome_of(question)


def has_heard(house: House, session: str, seq: int) -> bool:
    return seq <= _notes(house, session)["seq"]


def is_pressing(house: House, session: str) -> bool:
    """Whether the session would stop without knowing of an undo, an amendment or a comment."""
    notes = _notes(house, session)
    facts = house.ledger.mixed(session, *_KINDS, after=notes["seq"])
    return any(("text" in one.data or "amended" in one.data) and _said(house, one, notes) for one in facts)


def take_news(house: House, session: str) -> list[str]:
    """The answers, undos and comments that the session hasn't heard of. What a notice can't hold waits for the next."""
    notes = _notes(house, session)
    news: dict[str, None] = {}
    heard = notes["seq"]
    for fact in house.ledger.mixed(session, *_KINDS, after=heard):
        said = clip(_said(house, fact, notes), limits.NOTICE_CHARACTERS)
        if news and sum(map(len, news)) + len(said) > limits.NOTICE_CHARACTERS:
            break
        news |= {said: news.pop(said, None)} if said else {}  # what is said twice is said last
        heard = fact.seq
    else:
        notes = notes | {"questions": []}
    if heard != notes["seq"]:
        _TOLD.set(house.marks, session, notes | {"seq": heard})
    return list(news)


def _notes(house: House, session: str) -> _Told:
    return _TOLD.get(house.marks, session) or {"seq": 0, "questions": []}


def _said(house: House, fact: f.Fact[Any], notes: _Told) -> str:
    data = fact.data
    match fact.type:
        case f.REVIEWED.name:
            return str(data.get("text", ""))
        case f.COMMENTED.name:
            place = f"{data['path']}:{data['line']}" if data["line"] else data["path"]
            return f"The person comments on {place}: {data['text']}\n{data['around']}".rstrip()
        case f.TRIAL_UNDONE.name if "within" not in data:
            trial = house.views.trial(data["trial"])
            what = "their revert of" if "reverts" in trial.data else "your change to"
            return f"The person undid {what} {listed(list(trial.data['report']))}."
    if "question" not in data or data["question"] in notes["questions"]:
        return ""
    if data.get("why", "stale") != "stale" and "landed" not in data:
        return ""
    question = house.views.question(data["question"])
    return outcome_of(question) if question.kind != "observed" or "answer" in data else ""
