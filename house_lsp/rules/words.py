"""What a person's requests and answers, taken in order, say about one file."""

from collections.abc import Iterable
from typing import NamedTuple

from house_lsp.rules.naming import Mention

SCOPES = ("once", "file", "folder")


class Reply(NamedTuple):
    """A yes or a no to one file of a question."""

    path: str
    yes: bool
    scope: str = "once"
    grave: bool = False


class Standing(NamedTuple):
    """`excluded` is the reason in words, or empty."""

    excluded: str = ""
    named: bool = False
    named_itself: bool = False
    approved: bool = False
    approved_grave: bool = False


def standing(path: str, words: Iterable[Mention | Reply]) -> Standing:
    now = Standing()
    for word in words:
        if isinstance(word, Reply):
            now = _after_reply(now, path, word)
        elif word is Mention.EXCLUDED:
            now = Standing(excluded="is excluded by your request")
        elif word is not Mention.NONE:
            itself = now.named_itself or word is Mention.ITSELF
            now = now._replace(excluded="", named=True, named_itself=itself)
    return now


def _after_reply(now: Standing, path: str, reply: Reply) -> Standing:
    if reply.path == path:
        if not reply.yes:
            return Standing("is a file that you said no to", now.named, now.named_itself)
        # Only a yes to this very file lifts a no: one for its folder was given with another in view.
        now = now._replace(excluded="")
    if reply.yes and _covers(reply, path):
        return now._replace(approved=True, approved_grave=now.approved_grave or reply.grave)
    return now


def _covers(reply: Reply, path: str) -> bool:
    if reply.scope == "once":
        return False
    folder = folder_of(reply.path)
    return reply.path == path or (reply.scope == "folder" and path.startswith(f"{folder}/"))


def folder_of(path: str) -> str:
    """Empty for a file in the workspace's root."""
    return path.rpartition("/")[0]
