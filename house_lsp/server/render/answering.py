"""A keep or an undo of changes that are in question. It answers those questions, so it first shows them."""

from collections.abc import Iterable
from dataclasses import replace

from house_lsp.gate.house import House
from house_lsp.gate.questions.answer import needs_its_own_yes
from house_lsp.gate.reports import queries
from house_lsp.rules.text import clip, one_line
from house_lsp.server.protocol.actions import Action
from house_lsp.server.protocol.arguments import SelectionArguments

_MOST_QUESTIONS = 5
_MOST_MESSAGE = 400


def answering(house: House, offer: Action, question_ids: Iterable[str]) -> Action:
    """The action, made to answer these questions once the person has confirmed it.

    More than a confirmation can show are left open.
    """
    ids, (selection,) = list(dict.fromkeys(question_ids)), offer.arguments
    assert isinstance(selection, SelectionArguments)
    if not ids or len(ids) > _MOST_QUESTIONS:
        return offer
    questions = [queries.question(house, id) for id in ids]
    if offer.command == "house.keep" and not selection.paths:
        questions = [question for question in questions if not needs_its_own_yes(house, question)]
    offer = replace(offer, arguments=(selection.model_copy(update={"questions": ids}),))
    if not questions:
        return offer
    which = "this question" if len(questions) == 1 else "these questions"
    opening = f"{offer.confirm or f'{offer.title}?'} For its files, that answers {which}:"
    messages = [one_line(clip(question.message, _MOST_MESSAGE)) for question in questions]
    return offer.confirmed_by("\n\n".join([opening, *messages]))


def leaving_questions(offer: Action) -> Action:
    """The action as a code action may have it. Nothing confirms one of those, so it answers no question."""
    (selection,) = offer.arguments
    if not isinstance(selection, SelectionArguments):
        return offer
    return replace(offer, arguments=(selection.model_copy(update={"questions": []}),))
