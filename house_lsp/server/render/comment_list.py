"""The person's comments, as a plugin is sent them."""

import time
from collections.abc import Callable, Container
from functools import cache

from house_lsp.gate.house import House
from house_lsp.gate.review import comments
from house_lsp.gate.sessions.comment_facts import lines_of
from house_lsp.rules.text import one_line, visible
from house_lsp.server.buffers.line_map import bare_lines
from house_lsp.server.buffers.unsaved import Buffers
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.arguments import IdArguments
from house_lsp.server.protocol.messages import CommentEntry
from house_lsp.server.protocol.traits import ClientTraits

_DELIVERED_SECONDS = 600


class CommentList:
    """`agent_name` gives the name of a session's agent."""

    def __init__(self, house: House, traits: ClientTraits, buffers: Buffers, agent_name: Callable[[str], str]) -> None:
        self._house = house
        self._addresses = traits.addresses
        self._buffers = buffers
        self._agent_name = agent_name
        self._waiting: set[str] = set()
        self._delivered_at: dict[str, float] = {}  # of those that this server has seen waiting

    def entries(self, under_review: Container[str]) -> list[CommentEntry]:
        """Those that wait. A delivered one stays for ten minutes, and while its file has something left to review."""
        recent, now = comments.recent(self._house)[::-1], time.monotonic()
        waited, self._waiting = self._waiting, {comment.id for comment in recent if not comment.delivered}
        self._delivered_at |= dict.fromkeys(waited - self._waiting, now)
        self._delivered_at = {id: at for id, at in self._delivered_at.items() if now - at < _DELIVERED_SECONDS}
        lines_shown = cache(self._lines_shown)
        return [
            self._entry(comment, lines_shown)
            for comment in recent
            if not comment.delivered or comment.id in self._delivered_at or comment.path in under_review
        ]

    def _entry(self, comment: comments.Comment, lines_shown: Callable[[str], list[str]]) -> CommentEntry:
        agent, root = self._agent_name(comment.session), self._addresses.file()
        if comment.delivered:
            state, actions = f"Delivered to {agent}", []
        else:
            state = f"{agent} gets this with its next step, or with your next prompt"
            this_comment = IdArguments(id=comment.id, root=root)
            actions = [action("editComment", this_comment), action("withdrawComment", this_comment)]
        line = comment.line and comment.line_in(lines_shown(comment.path))
        return CommentEntry(
            id=comment.id,
            root=root,
            uri=self._addresses.file(comment.path),
            path=one_line(comment.path),
            line=line - 1 if line else None,
            text=visible(comment.text),
            delivered=comment.delivered,
            state=state,
            actions=actions,
        )

    def _lines_shown(self, path: str) -> list[str]:
        """A buffer with nothing unsaved may lag behind its file, and is about to be read again."""
        buffers = self._buffers.of(path) if path in self._buffers.unsaved else []
        return bare_lines(buffers[0][1]) if buffers else lines_of(self._house, path)
