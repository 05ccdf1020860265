"""A house as a picture. A card is made once, and again only when something that it shows has changed."""

import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any

from house_lsp.errors import ConfigError
from house_lsp.gate import questions, sessions
from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.ledger.views import Question
from house_lsp.rules.change import same_bytes
from house_lsp.rules.decision import ALLOW
from house_lsp.rules.policy import CONFIG
from house_lsp.rules.text import one_line
from house_lsp.server.buffers import Buffers
from house_lsp.server.change_cards import ChangeCards, is_merging
from house_lsp.server.files import Audience
from house_lsp.server.layout import Layout
from house_lsp.server.picture import Card, Finding, Json, Picture
from house_lsp.server.recent import Recent
from house_lsp.server.session_cards import session_card, session_place

_MOST_SESSIONS = 20
_MOST_ALLOWED_FILES = 50


class Survey:
    def __init__(self, house: House, audience: Audience, buffers: Buffers, recent: Recent) -> None:
        self._house, self._audience, self._buffers, self._recent = house, audience, buffers, recent
        self.changes = ChangeCards(house, audience, buffers)
        self._cards: dict[Hashable, Card] = {}
        self._older: dict[Hashable, Card] = {}
        self._unasked: dict[str, str | None] = {}
        self._session_seqs: dict[str | None, int] = {}
        self._asked: list[tuple[Question, bool]] = []  # each with whether a merge was under way
        self._live: list[str] = []  # the presences of the runs and the hooks that it shows
        self.shown_paths: set[str] = set()

    def note(self, facts: Iterable[f.Fact[Any]], changed: Iterable[str]) -> None:
        """New facts, and the files that may be different on disk."""
        self._session_seqs |= {fact.session: fact.seq for fact in facts}
        for path in changed:
            self._unasked.pop(path, None)

    def picture(self) -> Picture:
        self._older, self._cards = self._cards, {}
        asked = self._house.views.open_questions()
        self._asked, self._live = [(question, is_merging(self._house, question)) for question in asked], []
        self.shown_paths = {CONFIG, *(path for question in asked for path in question.paths)}
        asking = {question.session for question in asked}
        statuses = sessions.status(self._house, _MOST_SESSIONS)["sessions"]
        return Picture(
            [self._question(question, merging) for question, merging in self._asked],
            self._landings(),
            [self._session(status, status["id"] in asking) for status in statuses],
            self._config([question.id for question in asked if CONFIG in question.paths]),
        )

    def is_outlived(self) -> bool:
        """Whether a run or a waiting hook of the last picture has ended, or a merge has. None need leave a fact."""
        if any(merging != is_merging(self._house, question) for question, merging in self._asked):
            return True
        return not all(map(self._house.presences.is_alive, self._live))

    def _card(self, key: Hashable, make: Callable[[], Card]) -> Card:
        card = self._cards[key] = self._older.get(key) or make()
        return card

    def _texts(self, paths: Iterable[str]) -> Hashable:
        return tuple(buffer for path in paths for buffer in self._buffers.of(path))

    def _question(self, question: Question, merging: bool) -> Card:
        holder = questions.holder(self._house, question.id)
        if holder and holder != questions.DIALOG:
            self._live.append(holder)
        key = question.id, merging, holder
        if question.trial:
            return self._card((key, self._texts(question.paths)), partial(self.changes.of_trial, question))
        place = partial(session_place, self._house, self._audience, question.session)
        return self._card(key, lambda: self.changes.without_trial(question, place()))

    def _session(self, status: Json, asking: bool) -> Card:
        session = self._house.views.session(status["id"])
        live = status["state"] == "running" or (status["state"] == "waiting" and sessions.is_live(self._house, session))
        if live and session.driven:
            self._live.append(sessions.lock_name(session.id))
        key = tuple(status.values()), live, asking, self._session_seqs.get(session.id)
        return self._card(key, partial(session_card, self._house, self._audience, status, live, asking))

    def _landings(self) -> list[Card]:
        paths = self._recent.paths()[:_MOST_ALLOWED_FILES]
        self._unasked = {path: self._unasked[path] if path in self._unasked else self._landed(path) for path in paths}
        trials: dict[str, list[str]] = {}
        for path, trial in self._unasked.items():
            if trial:
                trials.setdefault(trial, []).append(path)
                self.shown_paths.add(path)
        return [
            self._card((id, *standing, self._texts(standing)), partial(self._landing, id, standing))
            for id, standing in trials.items()
        ]

    def _landing(self, id: str, paths: list[str]) -> Card:
        return self.changes.landing(self._house.views.trial(id), paths)

    def _landed(self, path: str) -> str | None:
        """The trial that left a file as it is, if nobody was asked about it."""
        if not (touch := self._house.views.last_touch(path)):
            return None
        outcomes = {decision["outcome"] for decision in self._house.views.trial(touch.trial).decisions}
        try:
            stands = outcomes == {ALLOW} and same_bytes(self._house.disk.version(path), touch.change.after)
        except OSError:
            return None
        return touch.trial if stands else None

    def _config(self, asked: list[str]) -> Sequence[Finding]:
        try:
            status = os.stat(self._house.disk.absolute(CONFIG))
            stamp: Hashable = status.st_ino, status.st_size, status.st_ctime_ns
        except OSError as error:
            stamp = error.errno
        return self._card((CONFIG, stamp, *asked, self._texts([CONFIG])), self._config_card).findings

    def _config_card(self) -> Card:
        try:
            self._house.policy()
        except ConfigError as error:
            uri, text = next(iter(self._buffers.of(CONFIG)), (self._audience.addresses.file(CONFIG), "\n" * error.line))
            span = Layout(text, self._audience.encoding).span(error.line - 1, 1)
            message = f"{one_line(error.problem)} Until this is mended, the gate allows nothing."
            return Card({}, [Finding(uri, span, "config", message)])
        return Card({}, [])
