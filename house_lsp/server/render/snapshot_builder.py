"""A house as a snapshot. Each item is made once, and again only when something that it shows has changed."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

from house_lsp.errors import ConfigError, UsageError
from house_lsp.gate import modes
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.reports import queries
from house_lsp.gate.reports.tail import LedgerTail, NewFacts
from house_lsp.gate.sessions import activity
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.ledger.mark_kinds import Activity
from house_lsp.ledger.records import Question
from house_lsp.rules.config.policy import CONFIG
from house_lsp.rules.text import one_line
from house_lsp.server.buffers.line_map import Layout
from house_lsp.server.buffers.unsaved import Buffers
from house_lsp.server.protocol.actions import action, titled
from house_lsp.server.protocol.snapshot import Finding, Item, Json, Snapshot
from house_lsp.server.protocol.traits import Traits
from house_lsp.server.render.question import ShownQuestion, ShownTrial, is_merging
from house_lsp.server.render.session import session_item, session_place

Made = TypeVar("Made")

_MOST_SESSIONS = 20
_MOST_ALLOWED_FILES = 50
_MODES = {
    "auto": "Ask before a change to a file that your prompt didn't name",
    "review": "Let the agent work, and review afterwards. Only risky changes ask first",
    "ask": "Ask before every change",
}


class SnapshotBuilder:
    def __init__(self, house: House, traits: Traits, buffers: Buffers, recent: LedgerTail) -> None:
        self._house, self._traits, self._buffers, self._recent = house, traits, buffers, recent
        self._made: dict[Hashable, Any] = {}
        self._older: dict[Hashable, Any] = {}
        self._unasked: dict[str, str | None] = {}
        self._session_seqs: dict[str, int] = {}
        self._disk_changes: Counter[str] = Counter()
        self._merging: list[tuple[Question, bool]] = []
        self._live: list[Callable[[], bool]] = []  # whether each run and each hook that it shows is still there
        self._doing: dict[str, Activity | None] = {}
        self.questions: dict[str, ShownQuestion] = {}
        self.shown_paths: set[str] = set()

    def note(self, lately: NewFacts, changed: Iterable[str]) -> None:
        """New facts, and the files that may be different on disk."""
        self._session_seqs |= lately.sessions
        if lately.has_kept:
            self._unasked.clear()
        for path in changed:
            self._unasked.pop(path, None)
            self._disk_changes[path] += 1

    def snapshot(self) -> Snapshot:
        """All of it but the review."""
        self._older, self._made = self._made, {}
        asked = queries.open_questions(self._house)
        self.questions = {
            one.id: self.questions.get(one.id) or ShownQuestion(self._house, self._traits, one) for one in asked
        }
        self._merging, self._live, self._doing = [(one, is_merging(self._house, one)) for one in asked], [], {}
        self.shown_paths = {CONFIG, *(path for question in asked for path in question.paths)}
        asking = {question.session for question in asked}
        statuses = sessions.status(self._house, _MOST_SESSIONS)["sessions"]
        return Snapshot(
            [self._question(question, merging) for question, merging in self._merging],
            [] if self._traits.reviews else self._landings(),
            [self._session(status, status["id"] in asking) for status in statuses],
            self._config([question.id for question in asked if CONFIG in question.paths]),
            self._settings(),
        )

    def is_outlived(self) -> bool:
        """Whether a run or a waiting hook of the last snapshot has ended, or a merge has. None need leave a fact."""
        if any(merging != is_merging(self._house, question) for question, merging in self._merging):
            return True
        return not all(is_there() for is_there in self._live)

    def moved_on(self) -> list[str]:
        """The sessions whose model is doing something else than the last snapshot says. No fact tells of that."""
        return [session for session, doing in self._doing.items() if activity.of(self._house, session) != doing]

    def _once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        made: Made = self._older[key] if key in self._older else make()
        self._made[key] = made
        return made

    def _question(self, question: Question, merging: bool) -> Item:
        shown, holder = self.questions[question.id], questions.holder(self._house, question.id)
        in_dialog = holder == questions.DIALOG
        if holder and not in_dialog:
            self._live.append(partial(questions.is_waiting, self._house, holder))
        if question.trial:
            return shown.of_files(self._buffers, self._disk_changes, in_dialog, merging)
        place = partial(session_place, self._house, self._traits, question.session)
        return self._once((question.id, in_dialog), lambda: shown.on_session(place(), in_dialog))

    def _session(self, status: Json, asking: bool) -> Item:
        session, doing = queries.session(self._house, status["id"]), None
        live = status["state"] == "running" or (status["state"] == "waiting" and sessions.is_live(self._house, session))
        if live and session.driven:
            self._live.append(partial(sessions.is_live, self._house, session))
            doing = self._doing[session.id] = activity.of(self._house, session.id)
        key = repr(status), live, asking, doing, self._session_seqs.get(session.id)
        return self._once(key, partial(session_item, self._house, self._traits, status, live, asking, doing))

    def _landings(self) -> list[Item]:
        paths = self._recent.paths()[:_MOST_ALLOWED_FILES]
        self._unasked = {
            path: self._unasked[path] if path in self._unasked else queries.unasked_landing(self._house, path)
            for path in paths
        }
        trials: dict[str, list[str]] = {}
        for path, trial in self._unasked.items():
            if trial:
                trials.setdefault(trial, []).append(path)
                self.shown_paths.add(path)
        shown = (self._once((id, *standing), partial(self._landing, id, standing)) for id, standing in trials.items())
        return [one.landing(self._traits, self._buffers) for one in shown]

    def _landing(self, id: str, paths: list[str]) -> ShownTrial:
        return ShownTrial(self._house, self._traits, queries.trial(self._house, id), paths)

    def _config(self, asked: list[str]) -> Sequence[Finding]:
        try:
            status = os.stat(self._house.disk.absolute(CONFIG))
            stamp: Hashable = status.st_ino, status.st_size, status.st_ctime_ns
        except OSError as error:
            stamp = error.errno
        return self._once((CONFIG, stamp, *asked, *self._buffers.of(CONFIG)), self._config_findings)

    def _config_findings(self) -> list[Finding]:
        try:
            self._house.policy()
        except ConfigError as error:
            uri, text = next(iter(self._buffers.of(CONFIG)), (self._traits.addresses.file(CONFIG), "\n" * error.line))
            span = Layout(text, self._traits.encoding).span(error.line - 1, 1)
            return [
                Finding(
                    uri, span, "config", f"{one_line(error.problem)} Until this is mended, the gate allows nothing."
                )
            ]
        return []

    def _settings(self) -> Json:
        try:
            current = modes.mode_of(self._house)
        except UsageError:
            current = None
        root = self._traits.addresses.file()
        choices = [
            {
                "mode": mode,
                "detail": detail,
                "current": mode == current,
                "action": titled(action("mode", mode=mode, root=root), f"Switch the house to the mode {mode}"),
            }
            for mode, detail in _MODES.items()
        ]
        return {
            "root": root,
            "name": one_line(os.path.basename(self._house.root)),
            "mode": current,
            "modes": choices,
            "paused": modes.is_paused(self._house),
        }
