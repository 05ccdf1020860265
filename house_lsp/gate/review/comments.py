"""A person's words about a file or a line, for the agent that wrote it. Until they are sent, they can be changed."""

import os
from collections.abc import Sequence

from house_lsp import limits
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.review.hunks import search
from house_lsp.gate.review.selection import Selection, place_of
from house_lsp.gate.sessions import news, succession
from house_lsp.gate.sessions.comment_facts import line_in, lines_of, without_replaced
from house_lsp.gate.transaction import transaction
from house_lsp.gate.trials.agent_view import AgentsView
from house_lsp.ledger import facts
from house_lsp.ledger.history import ChangeFilter, HistoryEntry
from house_lsp.rules.diff.anchor import anchor_of
from house_lsp.rules.diff.changed_file import ChangedHunk
from house_lsp.rules.flags.masking import masked
from house_lsp.rules.text import clip, counted
from house_lsp.tuples import NamedTuple

_AROUND = 3
_MOST_RECENT = 200


class Comment(NamedTuple):
    """A comment, and whether its session has heard it. `line` counts from 1, in the file as it was at the time."""

    id: str
    session: str
    path: str
    line: int | None
    text: str
    delivered: bool
    recorded: facts.Commented

    def line_in(self, lines: Sequence[str]) -> int | None:
        """Where its line is in a later text of the file."""
        return line_in(lines, self.recorded)


def comment(house: House, given: str, line: int | None, text: str, by: str) -> Comment:
    _check_text(text)
    path = place_of(house, given)
    if not path or house.disk.is_folder(path):
        raise UsageError(f"{given} is a folder. Give the file that the comment is about.")
    data = facts.Commented(comment=f"c{os.urandom(3).hex()}", path=path, line=line, text=text, around="", by=by)
    if line is not None:
        lines = lines_of(house, path)
        if not 1 <= line <= len(lines):
            raise UsageError(f"{path} has {counted(len(lines), 'line')} of text, so no line {line}. Give one, or none.")
        data["anchor"] = anchor_of(lines, line - 1)
        if not AgentsView(house).must_withhold([path, house.locate(path).path], ["".join(lines)]):
            data["around"] = _around(lines, line)
    writer = _writer_of(house, path, line)
    with transaction(house) as tx:
        return _comment(tx.append(succession.present_session(house, writer), facts.COMMENTED, data))


def edit(house: House, id: str, text: str, by: str) -> Comment:
    _check_text(text)
    with transaction(house) as tx:
        old = _unsent(house, id)
        edited: facts.Commented = {**old.recorded, "text": text, "by": by}
        return _comment(tx.append(old.session, facts.COMMENTED, edited))


def withdraw(house: House, id: str, by: str) -> None:
    with transaction(house) as tx:
        old = _unsent(house, id)
        withdrawn: facts.Commented = {**old.recorded, "withdrawn": True, "by": by}
        tx.append(old.session, facts.COMMENTED, withdrawn)


def recent(house: House) -> list[Comment]:
    """The latest first."""
    in_order = house.ledger.newest(facts.COMMENTED, _MOST_RECENT)[::-1]
    heard = {session: news.heard_up_to(house, session or "") for session in {fact.session for fact in in_order}}
    return [_comment(fact, delivered=fact.seq <= heard[fact.session]) for fact in reversed(without_replaced(in_order))]


def _comment(fact: facts.Fact[facts.Commented], *, delivered: bool = False) -> Comment:
    data, session = fact.data, fact.session or ""
    return Comment(data["comment"], session, data["path"], data["line"], data["text"], delivered, data)


def _check_text(text: str) -> None:
    if not text.strip():
        raise UsageError("the comment is empty. Give some words for the agent.")
    if len(text) > limits.COMMENT_CHARACTERS:
        raise UsageError(f"the comment is over {limits.COMMENT_CHARACTERS:,} characters. Send that much as a prompt.")


def _unsent(house: House, id: str) -> Comment:
    found = next((comment for comment in recent(house) if comment.id == id), None)
    if not found:
        raise HouseError(f"there is no comment {id}. It may have been withdrawn already.")
    if found.delivered:
        raise HouseError("the agent has that comment already. Write another one to take it back.")
    return found


def _writer_of(house: House, path: str, line: int | None) -> str:
    """The session whose hunk has the line, reviewed or not. Failing that, the one that changed the file last."""
    latest_by_path = (_latest_change(house, tied) for tied in house.history.all_tied_to(path))
    if not (latest := next(filter(None, latest_by_path), None)):
        raise HouseError(f"no agent has changed {path}, so there is nobody to tell. Say it in a prompt.")
    if line is None:
        return latest.session
    for reviewed in (False, True):
        selection = Selection([path], reviewed=reviewed, asked=True)
        if hunk := _hunk_at(house, selection, line):
            others = (session for session, _ in reversed(hunk.writers) if session != hunk.session)
            own_hunks = (_hunk_at(house, selection._replace(session=session), line) for session in others)
            return next((own.session for own in own_hunks if own and _adds(own, line)), hunk.session)
    return latest.session


def _latest_change(house: House, path: str) -> HistoryEntry | None:
    """It may have been undone, be in question, or be of an unsure writer."""
    unsettled = house.history.landings(ChangeFilter(kinds=("asked", "unsure")), path)
    changes = filter(None, [house.history.latest(path=path), *unsettled])
    return max(changes, key=lambda entry: entry.position, default=None)


def _hunk_at(house: House, selection: Selection, line: int) -> ChangedHunk | None:
    files = [found.review for found in search(house, selection)]
    hunks = [hunk for file in files if file.path in selection.paths for hunk in file.hunks]
    holding = [hunk for hunk in hunks if _adds(hunk, line)]
    # A removal has no line of its own, so it is reached from those on both sides of it.
    beside = [hunk for hunk in hunks if not hunk.lines.added and line - hunk.lines.new_start in (0, 1)]
    return next(reversed(holding or beside), None)


def _adds(hunk: ChangedHunk, line: int) -> bool:
    return 0 < line - hunk.lines.new_start <= len(hunk.lines.added)


def _around(lines: Sequence[str], line: int) -> str:
    near = list(enumerate(lines, 1))[max(0, line - 1 - _AROUND) : line + _AROUND]
    return "\n".join(
        f"{'>' if number == line else ' '} {number}: {clip(masked(text.rstrip()), 200)}" for number, text in near
    )
