"""What people did that the agent should know, in words for the agent."""

from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.ledger.views import Question
from house_lsp.rules.text import listed

_TOLD = "told"


def outcome_of(question: Question) -> str:
    """How a question ended, or that it hasn't."""
    what = f"the command `{question.command}`" if question.command else f"the change to {listed(question.paths)}"
    if question.closing is None:
        return f"Question {question.id} waits for the person: {question.message}"
    data = question.closing.data
    if "why" in data:
        again = " The file changed meanwhile, and nothing was written. Read it again." * (data["why"] == "stale")
        return f"The question about {what} is {data['why']}.{again}"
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
    if question.command:
        return f"The person approved {what}. Call it again to run it."
    return f"The person {'kept' if question.kind == 'observed' else 'approved'} {what}, and it has landed."


def told(house: House, question: Question) -> str:
    """The outcome of a closed question, for an agent that waited for it. `take_news` won't repeat it."""
    notes = house.marks.get(_TOLD, question.session) or {"seq": 0, "questions": []}
    house.marks.set(_TOLD, question.session, notes | {"questions": [*notes["questions"], question.id]})
    return outcome_of(question)


def take_news(house: House, session: str) -> list[str]:
    """The answers and undos that the session hasn't heard of."""
    notes = house.marks.get(_TOLD, session) or {"seq": 0, "questions": []}
    facts = house.ledger.mixed(session, f.QUESTION_ANSWERED, f.QUESTION_CLOSED, f.TRIAL_UNDONE, after=notes["seq"])
    news = []
    for fact in facts:
        if fact.type == f.TRIAL_UNDONE.name:
            trial = house.views.trial(fact.data["trial"])
            what = "their revert of" if "reverts" in trial.data else "your change to"
            news.append(f"The person undid {what} {listed(list(trial.data['report']))}.")
        elif fact.data["question"] not in notes["questions"] and fact.data.get("why", "stale") == "stale":
            question = house.views.question(fact.data["question"])
            if question.kind != "observed" or "answer" in fact.data:
                news.append(outcome_of(question))
    if facts:
        house.marks.set(_TOLD, session, {"seq": facts[-1].seq, "questions": []})
    return list(dict.fromkeys(news))
