"""Answering a question by typing one line, in `house review` and in a run that waits."""

from collections.abc import Sequence

from rich.text import Text

from house_lsp.cli.context import BY, styled
from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.gate.questions import answer
from house_lsp.ledger.records import Question
from house_lsp.rules.decision.standing import SCOPES

_SCOPES = {"y": None, "yes": None, "o": "once", "t": "file", "f": "folder", "p": "prompt"} | {
    one: one for one in SCOPES
}
_OTHER_YESES = {
    "once": ("o", "just once"),
    "file": ("t", "for this file only"),
    "folder": ("f", "for the folder"),
    "prompt": ("p", "for the whole prompt"),
}


def choices(house: House, question: Question, *extra: tuple[str, str]) -> Text:
    if question.kind == "asked":
        return styled(("Type your answer", "bold"), *(f", or {key} to {what}" for key, what in extra))
    observed, scopes = question.kind == "observed", answer.scopes_for(house, question)
    offered = [("y", "keep" if observed else "approve")]
    offered += [_OTHER_YESES[scope] for scope in scopes if scope != answer.default_scope(house, question)]
    offered += [("1 2…", "those hunks")] if question.trial and not observed else []
    return keys([*offered, ("n [reason]", "revert" if observed else "deny"), *extra])


def keys(offered: Sequence[tuple[str, str]]) -> Text:
    return Text(" · ", "dim").join(styled((key, "bold not dim"), f" {what}") for key, what in offered)


def take(house: House, question: Question, line: str) -> answer.AnswerResult:
    if question.kind == "asked":
        return answer.reply(house, question.id, BY, line.strip())
    word, _, rest = line.strip().partition(" ")
    if word.lower() in ("n", "no"):
        return answer.deny(house, question.id, BY, rest.strip())
    if word.lower() in _SCOPES and not rest:
        return answer.approve(house, question.id, BY, _SCOPES[word.lower()])
    numbers = line.replace(",", " ").split()
    if numbers and all(number.isdecimal() and len(number) < 10 for number in numbers):
        return answer.approve(house, question.id, BY, hunks=[int(number) for number in numbers])
    raise UsageError("that is none of the choices. Type one, then Enter.")
