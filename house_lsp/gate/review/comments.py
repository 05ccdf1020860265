"""A person's words about a file or a line, for the agent that last changed it."""

import os
from typing import NamedTuple

from house_lsp import limits
from house_lsp.errors import CallError, HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.review.selection import place_of
from house_lsp.gate.sessions import news
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.rules.diff.hunks import split_lines
from house_lsp.rules.text import clip, counted

_AROUND = 3
_MOST_RECENT = 200


class Comment(NamedTuple):
    """A comment, and whether its session has heard it. `line` counts from 1."""

    id: str
    session: str
    path: str
    line: int | None
    text: str
    delivered: bool


def comment(house: House, given: str, line: int | None, text: str, by: str) -> Comment:
    if not text.strip():
        raise UsageError("the comment is empty. Give some words for the agent.")
    if len(text) > limits.COMMENT_CHARACTERS:
        raise UsageError(f"the comment is over {limits.COMMENT_CHARACTERS:,} characters. Send that much as a prompt.")
    path = place_of(house, given)
    if not path or house.disk.is_folder(path):
        raise UsageError(f"{given} is a folder. Give the file that the comment is about.")
    around = "" if line is None else _around(house, path, line)
    if not (session := house.history.latest(path=path)):
        raise HouseError(f"no agent has changed {path}, so there is nobody to tell. Say it in a prompt.")
    data = facts.Commented(comment=f"c{os.urandom(3).hex()}", path=path, line=line, text=text, around=around, by=by)
    with transaction(house) as tx:
        return _comment(house, tx.append(session.session, facts.COMMENTED, data))


def recent(house: House) -> list[Comment]:
    """The latest first."""
    return [_comment(house, fact) for fact in house.ledger.newest(facts.COMMENTED, _MOST_RECENT)]


def _comment(house: House, fact: facts.Fact[facts.Commented]) -> Comment:
    data, session = fact.data, fact.session or ""
    delivered = news.has_heard(house, session, fact.seq)
    return Comment(data["comment"], session, data["path"], data["line"], data["text"], delivered)


def _around(house: House, path: str, line: int) -> str:
    try:
        lines = split_lines((house.disk.text_bytes(path) or b"").decode("utf-8-sig", "replace"))
    except CallError:
        lines = []
    if not 1 <= line <= len(lines):
        raise UsageError(f"{path} has {counted(len(lines), 'line')} of text, so no line {line}. Give one, or none.")
    near = list(enumerate(lines, 1))[max(0, line - 1 - _AROUND) : line + _AROUND]
    return "\n".join(f"{'>' if number == line else ' '} {number}: {clip(text.rstrip(), 200)}" for number, text in near)
