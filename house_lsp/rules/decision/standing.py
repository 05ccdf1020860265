"""What a person's requests and answers, taken in order, say about one file."""

from collections.abc import Iterable, Iterator
from typing import get_args

from house_lsp.rules.decision.outcome import Exclusion
from house_lsp.rules.requests.naming import Mention
from house_lsp.rules.states import Scope
from house_lsp.tuples import NamedTuple

SCOPES: tuple[Scope, ...] = get_args(Scope)


class FileAnswer(NamedTuple):
    """A yes or a no to one file of a question."""

    path: str
    yes: bool
    scope: Scope = "once"
    grave: bool = False

    def approves(self, path: str) -> bool:
        """Whether this is a yes that covers later changes to a file."""
        if not self.yes or self.scope == "once":
            return False
        return self.path == path or (self.scope == "folder" and path.startswith(f"{folder_of(self.path)}/"))


class NewRequest(NamedTuple):
    """A request begins. It `fences` if it forbids every file that it doesn't name."""

    fences: bool = False


class GoAhead:
    """The agent's last message named the file, and the person said to go ahead."""


class Banned(NamedTuple):
    """A request bans the file, in the words that `quotation` gives. It takes the place of `Mention.EXCLUDED`.

    A ban `is_firm` if the person said it plainly, and by the file's own name.
    """

    quotation: str
    is_firm: bool = False


class InPassing(NamedTuple):
    """A request names the file with no sign that it is to be changed. After a firm ban, that counts for nothing."""

    mention: Mention


Statement = Mention | InPassing | Banned | FileAnswer | NewRequest | GoAhead


class Standing(NamedTuple):
    """What the person has said about one file, all told. A file may be named by its folder, and not `named_itself`."""

    excluded: Exclusion | None = None
    named: bool = False
    named_itself: bool = False
    approved: bool = False
    approved_grave: bool = False
    agreed: bool = False
    for_prompt: bool = False
    quotation: str = ""  # of the ban that excludes it

    @property
    def forbidden(self) -> bool:
        """Whether the person spoke against this very file."""
        return self.excluded in ("ban", "denial")


def standing(path: str, statements: Iterable[Statement]) -> Standing:
    """Add up the statements in order. A later one overrides an earlier."""
    now, fenced = Standing(), False
    for statement in _that_count(path, statements):
        if isinstance(statement, NewRequest):
            now, fenced = now._replace(for_prompt=False), statement.fences
        elif isinstance(statement, GoAhead):
            now, fenced = now._replace(agreed=True), False
        elif isinstance(statement, FileAnswer):
            now, fenced = _after_answer(now, path, statement), fenced and statement.path != path
        elif isinstance(statement, Banned):
            now = Standing(excluded="ban", quotation=statement.quotation)
        elif statement in (Mention.BROADLY, Mention.ITSELF):
            itself = now.named_itself or statement is Mention.ITSELF
            now, fenced = now._replace(excluded=None, quotation="", named=True, named_itself=itself), False
    return now._replace(excluded=now.excluded or "fence") if fenced else now


def _that_count(path: str, statements: Iterable[Statement]) -> Iterator[Statement]:
    """A naming in passing is dropped while a firm ban stands, and is a naming like any other if none does."""
    is_firmly_banned = False
    for statement in statements:
        if isinstance(statement, InPassing):
            if not is_firmly_banned:
                yield statement.mention
            continue
        is_yes = isinstance(statement, FileAnswer) and statement.yes and statement.path == path
        if is_yes or statement in (Mention.BROADLY, Mention.ITSELF):
            is_firmly_banned = False
        elif isinstance(statement, Banned):
            is_firmly_banned |= statement.is_firm
        yield statement


def _after_answer(now: Standing, path: str, answer: FileAnswer) -> Standing:
    if answer.path == path:
        if not answer.yes:
            return Standing("denial", now.named, now.named_itself)
        # Only a yes to this very file lifts a no: one for its folder was given with another in view.
        now = now._replace(excluded=None, quotation="")
    if answer.approves(path):
        return now._replace(approved=True, approved_grave=now.approved_grave or answer.grave)
    return now._replace(for_prompt=True) if answer.yes and answer.scope == "prompt" else now


def folder_of(path: str) -> str:
    """Empty for a file in the workspace's root."""
    return path.rpartition("/")[0]
