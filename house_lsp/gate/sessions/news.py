"""What people and other agents did that the agent should know, in words for the agent. It hears each thing once."""

from typing import Any, assert_never

from house_lsp import limits
from house_lsp.gate.draft import judged_files
from house_lsp.gate.house import House
from house_lsp.gate.sessions import overtaken
from house_lsp.gate.sessions.comment_facts import line_in, lines_of, without_replaced
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.ledger.facts import Fact
from house_lsp.ledger.mark_kinds import NEWS_HEARD, NewsHeard
from house_lsp.ledger.records import (
    Approved,
    Asked,
    Closed,
    Denied,
    DroppedHistory,
    HeldCommand,
    Observed,
    Question,
    Replied,
)
from house_lsp.rules.text import clip, listed
from house_lsp.tuples import NamedTuple

_NEWSWORTHY = (
    facts.QUESTION_ASKED,
    facts.QUESTION_ANSWERED,
    facts.QUESTION_CLOSED,
    facts.TRIAL_UNDONE,
    facts.REVIEWED,
    facts.COMMENTED,
)
_MOST_FACTS_READ_AGAIN = 50


class _NewsItem(NamedTuple):
    """Empty `text` is no news. An agent isn't let stop without hearing what is `urgent`."""

    text: str = ""
    urgent: bool = False


def outcome_of(question: Question) -> str:
    """How a question ended, or that it hasn't."""
    what = f"the command `{question.command}`" if question.command else f"the change to {listed(question.paths)}"
    if isinstance(question.topic, DroppedHistory):
        what = "the loss of the commits that your command dropped"
    match question.ending:
        case None:
            return f"Question {question.id} waits for the person: {question.message}"
        case Closed() as closed:
            return _closed_outcome(what, closed)
        case Replied(text=text):
            return f'You asked "{question.message}". The person answered: {text}'
        case Denied(reason=reason):
            because = f" Their reason: {reason}" if reason else ""
            if isinstance(question.topic, DroppedHistory):
                return f"{question.message}. The person wants that history back, so restore it if you can.{because}"
            if isinstance(question.topic, Asked):
                return f'You asked "{question.message}". The person declined to answer.{because}'
            return f"The person {'reverted' if isinstance(question.topic, Observed) else 'denied'} {what}.{because}"
        case Approved() as yes:
            return _approved_outcome(what, question, yes)
        case _:
            assert_never(question.ending)


def tell_outcome(house: House, question: Question) -> str:
    """The outcome of a closed question, for an agent that waited for it. `take_news` won't repeat it."""
    with transaction(house) as tx:
        heard = _heard(house, question.session)
        tx.set_mark(NEWS_HEARD, question.session, heard._replace(questions=[*heard.questions, question.id]))
    return outcome_of(question)


def has_heard(house: House, session: str, seq: int) -> bool:
    return seq <= heard_up_to(house, session)


def heard_up_to(house: House, session: str) -> int:
    """The `seq` of a fact up to which the session has heard all the news."""
    return _heard(house, session).seq


def has_unheard_undo(house: House, session: str) -> bool:
    unheard = house.ledger.of(session, facts.REVIEWED, after=_heard(house, session).seq)
    return any(fact.data["did"] == "undid" for fact in unheard)


def has_urgent_news(house: House, session: str) -> bool:
    """Whether the session would stop without knowing of an undo, an amendment, a comment or lost work."""
    heard = _heard(house, session)
    return any(_news_in(house, session, fact, heard).urgent for fact in _unheard(house, session, heard))


def take_news(house: House, session: str) -> list[str]:
    """The answers, undos and comments that the session hasn't heard of. What a notice can't hold waits for the next."""
    heard, last_seq = _heard(house, session), house.ledger.last_seq()
    news: list[str] = []
    reached = heard
    for fact in _unheard(house, session, heard):
        text = clip(_news_in(house, session, fact, heard).text, limits.NOTICE_CHARACTERS)
        if news and sum(map(len, news)) + len(text) > limits.NOTICE_CHARACTERS:
            break
        if text:
            news = [*(earlier for earlier in news if earlier != text), text]  # what is said twice is said last
        reached = reached._replace(seq=fact.seq)
    else:
        reached = reached._replace(questions=())
        if last_seq - reached.seq > _MOST_FACTS_READ_AGAIN:  # or with no news, each hook would read all the session
            reached = reached._replace(seq=last_seq)
    if reached.seq != heard.seq:
        with transaction(house) as tx:
            tx.set_mark(NEWS_HEARD, session, reached)
    return news


def _closed_outcome(what: str, closed: Closed) -> str:
    if closed.landed:
        return (
            f"The person saved or discarded their own edits, and {what} was then written. "
            "Don't make it again, and read the file before you edit it."
        )
    if closed.why == "stale":
        return (
            f"The question about {what} is stale. The file changed meanwhile, and nothing was written. Read it again."
        )
    return f"The question about {what} is {closed.why}."


def _approved_outcome(what: str, question: Question, yes: Approved) -> str:
    if yes.hunks:
        numbers = ", ".join(map(str, yes.hunks))
        return f"The person approved only hunk {numbers} of {what}. Only that was applied: read the file again."
    if yes.amendment:
        return (
            f"The person edited {what} before approving it. Their version was applied, so don't write yours again. "
            f"It differs from yours so:\n{yes.amendment}"
        )
    if yes.merged:
        return f"The person approved {what}. It was applied, merged with a later change: read the file again."
    if isinstance(question.topic, HeldCommand):
        return f"The person approved {what}. Call it again to run it."
    if isinstance(question.topic, DroppedHistory):
        return f"The person accepted {what}."
    if isinstance(question.topic, Observed):
        return f"The person kept {what}."
    return f"The person approved {what}, and it was applied."


def _heard(house: House, session: str) -> NewsHeard:
    return house.marks.get(NEWS_HEARD, session) or NewsHeard()


def _unheard(house: House, session: str, heard: NewsHeard) -> list[Fact[Any]]:
    own = without_replaced(house.ledger.of_types(session, *_NEWSWORTHY, after=heard.seq))
    return sorted([*own, *overtaken.others_deeds(house, session, heard.seq)], key=lambda fact: fact.seq)


def _news_of_comment(house: House, comment: facts.Commented) -> _NewsItem:
    """Its file may have become private since it was written, so that is decided again here."""
    from house_lsp.gate.trials.agent_view import AgentsView  # most hooks have no news, and are spared this

    path = place = comment["path"]
    around, lines = comment["around"], lines_of(house, path)
    if line := comment["line"]:
        now = line_in(lines, comment)
        place += f":{line}" if now == line else f":{line} (now line {now})"
    if around and AgentsView(house).must_withhold([path, house.locate(path).path], [around, "".join(lines)]):
        around = ""
    return _NewsItem(f"The person comments on {place}: {comment['text']}\n{around}".rstrip(), urgent=True)


def _news_in(house: House, session: str, fact: Fact[Any], heard: NewsHeard) -> _NewsItem:
    if fact.session != session:
        text = overtaken.news_of_deed(house, session, fact)
        return _NewsItem(text, urgent=bool(text))
    if facts.QUESTION_ASKED.is_type_of(fact):
        return _advice_on(house, house.views.question(fact.data["question"]))
    if facts.REVIEWED.is_type_of(fact):
        text = "" if _is_replaced(house, fact) else fact.data.get("text", "")
        return _NewsItem(text, urgent=bool(text) and fact.data["did"] != "kept")
    if facts.COMMENTED.is_type_of(fact):
        return _news_of_comment(house, fact.data)
    if facts.TRIAL_UNDONE.is_type_of(fact):
        if fact.data.get("within"):  # the undo of that number has told it
            return _NewsItem()
        trial = house.views.trial(fact.data["trial"])
        what = "their revert of" if trial.reverts else "your change to"
        return _NewsItem(f"The person undid {what} {listed(trial.paths)}.")
    if fact.data["question"] in heard.questions:
        return _NewsItem()
    return _news_of_question(house.views.question(fact.data["question"]))


def _advice_on(house: House, question: Question) -> _NewsItem:
    """What to do about a command's change that is in question. A question that a partial answer left is no news."""
    if question.is_open and isinstance(question.topic, DroppedHistory):
        advice = "Those commits weren't yours. Tell the person, and unless they asked for this, bring them back."
        return _NewsItem(
            f"Question {question.id} asks the person about this: {question.message}. {advice}", urgent=True
        )
    if not question.is_open or not isinstance(question.topic, Observed):
        return _NewsItem()
    from house_lsp.rules.decision.hazards import advice_afterwards  # most hooks have no news, and are spared this

    trial = house.views.trial(question.topic.trial)
    asked = [(file.change, file.decision) for file in judged_files(trial) if file.decision.outcome != "allow"]
    if trial.part_of or trial.unsure:
        return _NewsItem()
    is_wrong = any(decision.reason in ("protected", "excluded", "discards", "collides") for _, decision in asked)
    return _NewsItem(advice_afterwards(question.id, asked), urgent=is_wrong)


def _is_replaced(house: House, news: Fact[facts.Reviewed]) -> bool:
    """Whether this is news of an undo, and the person has reversed some of that before the agent heard of it."""
    undo = news.data.get("replaces", news.data["within"])
    later = house.ledger.of(news.session or "", facts.REVIEWED, after=news.seq)
    return any(fact.data.get("replaces") == undo for fact in later)


def _news_of_question(question: Question) -> _NewsItem:
    ending = question.ending
    if isinstance(ending, Closed):
        is_news = (ending.why == "stale" or ending.landed) and question.kind != "observed"
        return _NewsItem(outcome_of(question)) if is_news else _NewsItem()
    return _NewsItem(outcome_of(question), urgent=isinstance(ending, Approved) and bool(ending.amendment))
