"""This server's place in one open house. All of it runs on that house's thread."""

import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from typing import Any

from house_lsp.gate import questions, timeline
from house_lsp.gate.editors import Editor
from house_lsp.gate.house import House
from house_lsp.gate.outside_changes import note_changes
from house_lsp.ledger import facts as f
from house_lsp.rules.policy import CONFIG
from house_lsp.rules.text import clip, one_line
from house_lsp.server.buffers import Buffers, Open
from house_lsp.server.documents import Documents
from house_lsp.server.files import Audience
from house_lsp.server.picture import News, Notice, Picture, action
from house_lsp.server.recent import Recent
from house_lsp.server.survey import Survey
from house_lsp.workspace.lookout import Lookout
from house_lsp.workspace.watcher import Watcher

_PULSE_SECONDS = 0.5
_HEADINGS = {"held": "Held", "observed": "Observed", "asked": "The agent asks"}


class Desk:
    """It closes with `stack`. `unwatched` is called from other threads."""

    def __init__(self, stack: ExitStack, audience: Audience, unwatched: Callable[[OSError], None]) -> None:
        self.audience = audience
        house = self.house = stack.enter_context(House(audience.addresses.root))
        self.editor = Editor(house)
        stack.callback(self.editor.leave)
        self.documents = Documents(house)
        self.picture = Picture()
        self._recent = Recent(house)
        self._buffers = Buffers(house, self._recent.versions)
        self.survey = Survey(house, audience, self._buffers, self._recent)
        self._open: Open | None = None
        self._unsaved: set[str] = set()
        self._pulsed, self._version = time.monotonic(), 0
        self._hints: SimpleQueue[set[str]] = SimpleQueue()

        asked = [path for question in questions.pending(house) for path in question.paths]
        lately = reversed(self._recent.paths())
        followed = [*house.views.known_paths(), *lately, *asked, CONFIG, house.locate(CONFIG).path]
        inside = (path for path in followed if not path.startswith("/"))
        self._watcher = Watcher(house.root, inside, self._hints.put, unwatched)
        stack.callback(self._watcher.close)
        if sys.platform == "linux":
            stack.callback(Lookout(house.root, house.state, unwatched).close)

    def saved(self, uri: str) -> None:
        if path := self.audience.addresses.path(uri):
            self.editor.note_save(path)
            self._hints.put({path})

    def look(self, now: Open) -> News | None:
        """Catch up with the ledger, the disk and the editor. With news comes a new `picture`."""
        hints = set().union(*(self._hints.get() for _ in range(count))) if (count := self._hints.qsize()) else None
        if hints is not None:
            with suppress(OSError):  # one file that can't be read mustn't close the house
                note_changes(self.house, hints)
        stale = self._open is None or hints is not None or self._is_outlived()
        facts, written = self._recent.advance() if self.house.ledger.last_seq() != self._recent.seq else ([], set())
        if now is not self._open or hints:
            stale |= self._take(now, hints or set())
        if not stale and not facts:
            return None
        asked = (path for fact in facts if fact.type == f.QUESTION_ASKED.name for path in fact.data["paths"])
        self._watcher.follow([*written, *asked])
        self.survey.note(facts, written | (hints or set()))
        self.picture = self.survey.picture()
        addresses, spoken = self.audience.addresses, {fact.session for fact in facts if fact.session}
        return News(
            list(self._notices(facts)),
            [uri for path in sorted(written) for uri in dict(self._buffers.of(path)) or [addresses.file(path)]],
            [addresses.document("session", session) for session in spoken],
        )

    def _take(self, now: Open, hints: set[str]) -> bool:
        """Whether a buffer that the picture shows something on has changed."""
        self._open, differing = now, self._buffers.update(now)
        self._buffers.look_again(hints)
        if (unsaved := self._buffers.unsaved()) != self._unsaved:
            self.editor.set_unsaved(unsaved)
            self._unsaved = unsaved
        return not differing.isdisjoint(self.survey.shown_paths)

    def _is_outlived(self) -> bool:
        if time.monotonic() - self._pulsed < _PULSE_SECONDS:
            return False
        self._pulsed = time.monotonic()
        if outlived := self.survey.is_outlived():
            questions.reconcile(self.house)
        # A question's holder is a mark, and no fact says that it changed.
        before, self._version = self._version, self.house.ledger.db.value("PRAGMA data_version")
        return outlived or before != self._version

    def _notices(self, facts: list[f.Fact[Any]]) -> Iterable[Notice]:
        cards = {card.json["id"]: card.json for card in (*self.picture.questions, *self.picture.sessions)}
        for fact in facts:
            if fact.type == f.LEG_CONTINUED.name and fact.session:
                running = cards.get(fact.session, {}).get("live", False)
                actions = [action(name, fact.session) for name in ["stop"] * running + ["showLog"]]
                yield Notice("continued", timeline.continuation(fact.data), actions)
            elif fact.type == f.QUESTION_ASKED.name and (question := cards.get(fact.data["question"])):
                message = one_line(clip(question["message"], 300))
                yield Notice("question", f"{_HEADINGS[question['kind']]}: {message}", question["actions"])
