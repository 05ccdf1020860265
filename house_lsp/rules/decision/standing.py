"""What a person's requests and answers, taken in order, say about one file."""

from collections.abc import Iterable
from typing import NamedTuple, get_args

from house_lsp.rules.requests.naming import Mention
from house_lsp.rules.states import Scope

SCOPES: tuple[Scope, ...] = get_args(Scope)

BY_REQUEST = "is excluded by your request"
BY_NO = "is a file that you said no to"
BY_FENCE = "is outside the files that your request limits the work to"


class Reply(NamedTuple):
    """A yes or a no to one file of a question."""

    path: str
    yes: bool
    scope: Scope = "once"
    grave: bool = False


class Prompted(NamedTuple):
    """A request begins. It `fences` if it forbids every file that it doesn't name."""

    fences: bool = False


class Agreed:
    """The agent's last message named the file, and the person said to go ahead."""


Word = Mention | Reply | Prompted | Agreed


class Standing(NamedTuple):
    """`excluded` is the reason in words, or empty."""

    excluded: str = ""
    named: bool = False
    named_itself: bool = False
    approved: bool = False
    approved_grave: bool = False
    agreed: bool = False
    for_prompt: bool = False

    @property
    def forbidden(self) -> bool:
        """Whether the person spoke against this very file."""
        return self.excluded in (BY_REQUEST, BY_NO)


def standing(path: str, words: Iterable[Word]) -> Standing:
    now, fenced = Standing(), False
    for word in words:
        if isinstance(word, Prompted):
            now, fenced = now._replace(for_prompt=False), word.fences
        elif isinstance(word, Agreed):
            now, fenced = now._replace(agreed=True), False
        elif isinstance(word, Reply):
            now, fenced = _after_reply(now, path, word), fenced and word.path != path
        elif word is Mention.EXCLUDED:
            now = Standing(excluded=BY_REQUEST)
        elif word is not Mention.NONE:
            itself = now.named_itself or word is Mention.ITSELF
            now, fenced = now._replace(excluded="", named=True, named_itself=itself), False
    return now._replace(excluded=now.excluded or BY_FENCE) if fenced else now


def _after_reply(now: Standing, path: str, reply: Reply) -> Standing:
    if reply.path == path:
        if not reply.yes:
            return Standing(BY_NO, now.named, now.named_itself)
        # Only a yes to this very file lifts a no: one for its folder was given with another in view.
        now = now._replace(excluded="")
    if reply.yes and _covers(reply, path):
        return now._replace(approved=True, approved_grave=now.approved_grave or reply.grave)
    return now._replace(for_prompt=True) if reply.yes and reply.scope == "prompt" else now


def _covers(reply: Reply, path: str) -> bool:
    if reply.scope == "once":
        return False
    folder = folder_of(reply.path)
    return reply.path == path or (reply.scope == "folder" and path.startswith(f"{folder}/"))


def folder_of(path: str) -> str:
    """Empty for a file in the workspace's root."""
    return path.rpartition("/")[0]
