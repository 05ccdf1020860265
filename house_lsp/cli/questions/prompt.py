"""Answering a question from the keyboard, in `house review` and in a run that waits."""

from collections.abc import Sequence

from house_lsp.cli.context import BY, styled
from house_lsp.cli.text import Text
from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.gate.questions import answer
from house_lsp.ledger.records import Asked, DroppedHistory, HeldEdit, Observed, Question
from house_lsp.rules.decision.standing import SCOPES
from house_lsp.tuples import NamedTuple


class Key(NamedTuple):
    """Something to type, what it does in a word or two, and in a sentence."""

    typed: str
    does: str
    explained: str = ""


_KEY_OF_SCOPE = {
    "once": Key("o", "just once", "say yes to this one change"),
    "file": Key("t", "for this file only", "say yes to this file, for the rest of the session"),
    "folder": Key("f", "for the folder", "say yes to the file's folder, for the rest of the session"),
    "prompt": Key("p", "for the whole prompt", "say yes to the agent's edits to any file, until your next prompt"),
}
# None stands for the scope that the question states.
_SCOPE_OF_WORD: dict[str, str | None] = {
    "y": None,
    "yes": None,
    **{key.typed: scope for scope, key in _KEY_OF_SCOPE.items()},
    **{scope: scope for scope in SCOPES},
}


def ways_to_say_yes(house: House, question: Question) -> list[Key]:
    """The plain yes, and one for each other scope that the question allows."""
    if isinstance(question.topic, Observed):
        plain = Key("y", "keep", "keep the files as they are now")
    elif isinstance(question.topic, DroppedHistory):
        plain = Key("y", "accept", "accept the loss of those commits")
    else:
        plain = Key("y", "approve", "say yes, to as much as the question states")
    usual = answer.default_scope(house, question)
    return [plain, *(_KEY_OF_SCOPE[scope] for scope in answer.scopes_for(house, question) if scope != usual)]


def line_keys(house: House, question: Question) -> list[Key]:
    """What may be typed as a line, for `answer_with_line`."""
    if isinstance(question.topic, Asked):
        return [Key("Type", "your answer")]
    keys = ways_to_say_yes(house, question)
    if isinstance(question.topic, HeldEdit):
        keys.append(Key("1 2…", "those hunks"))
    return [*keys, way_to_say_no(question)._replace(typed="n [reason]")]


def way_to_say_no(question: Question) -> Key:
    if isinstance(question.topic, Observed):
        return Key("n", "revert", "put the files back as they were before this change")
    if isinstance(question.topic, DroppedHistory):
        return Key("n", "restore", "tell the agent to bring those commits back")
    return Key("n", "deny", "say no. Nothing is changed")


def in_one_line(keys: Sequence[Key]) -> Text:
    return Text(" · ", "dim").join(styled((key.typed, "bold"), f" {key.does}") for key in keys)


def answer_with_line(house: House, question: Question, line: str) -> answer.AnswerResult:
    if isinstance(question.topic, Asked):
        return answer.reply(house, question.id, BY, line.strip())
    word, _, rest = line.strip().partition(" ")
    if word.lower() in ("n", "no"):
        return answer.deny(house, question.id, BY, rest.strip())
    if word.lower() in _SCOPE_OF_WORD and not rest:
        return answer.approve(house, question.id, BY, _SCOPE_OF_WORD[word.lower()])
    if hunks := hunk_numbers(line):
        return answer.approve(house, question.id, BY, hunks=hunks)
    raise UsageError("that is none of the choices. Type one, then Enter.")


def hunk_numbers(line: str) -> list[int]:
    """The numbers on a line such as "1, 3", or none if it holds anything else."""
    words = line.replace(",", " ").split()
    if all(word.isdecimal() and len(word) < 10 for word in words):
        return [int(word) for word in words]
    return []
