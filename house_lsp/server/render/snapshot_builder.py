"""A house as a snapshot. Each part is rendered once, and again only when something that it shows has changed."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

from house_lsp.errors import ConfigError, UsageError
from house_lsp.gate import modes
from house_lsp.gate.house import House
from house_lsp.gate.questions.lifecycle import DIALOG, holder, is_waiting
from house_lsp.gate.reports import queries
from house_lsp.gate.reports.tail import LedgerTail, NewFacts
from house_lsp.gate.sessions import activity
from house_lsp.gate.sessions.lifecycle import is_live, recent_sessions, state_of
from house_lsp.ledger.mark_kinds import Activity
from house_lsp.ledger.records import HeldEdit, Observed, Question, Session
from house_lsp.legs import checking
from house_lsp.legs.checking import CheckNow
from house_lsp.rules.config.policy import CONFIG
from house_lsp.rules.states import Mode
from house_lsp.rules.text import one_line
from house_lsp.server.buffers.line_map import LineMap
from house_lsp.server.buffers.unsaved import Buffers
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.arguments import ModeArguments
from house_lsp.server.protocol.messages import HouseEntry, ModeEntry, QuestionEntry, SessionEntry
from house_lsp.server.protocol.snapshot import Finding, HouseSnapshot, Rendered
from house_lsp.server.protocol.traits import ClientTraits
from house_lsp.server.render.question import ShownQuestion, merge_prevents_revert
from house_lsp.server.render.session import SessionNow, render_session, session_uri
from house_lsp.server.render.trial import ShownTrial
from house_lsp.workspace.paths import user_config_path

Cached = TypeVar("Cached")

_MOST_SESSIONS = 20
_MOST_HINTED_FILES = 50
_MODE_DETAILS: dict[Mode, str] = {
    "auto": "Ask before a change to a file that your prompt didn't name",
    "review": "Let the agent work, and review afterwards. Only risky changes ask first",
    "ask": "Ask before every change",
}


class SnapshotBuilder:
    """Builds one house's snapshots, and remembers enough of the last to tell when it is out of date."""

    def __init__(self, house: House, traits: ClientTraits, buffers: Buffers, tail: LedgerTail) -> None:
        self._house = house
        self._traits = traits
        self._buffers = buffers
        self._tail = tail
        self._cache: dict[Hashable, Any] = {}
        self._previous_cache: dict[Hashable, Any] = {}
        self._unasked_trials: dict[str, str | None] = {}  # by path: the trial that last wrote it, if nobody was asked
        self._session_seqs: dict[str, int] = {}
        self._disk_changes: Counter[str] = Counter()
        self._merging: list[tuple[Question, bool]] = []
        self._liveness_checks: list[Callable[[], bool]] = []  # one for each run and each waiting hook that is shown
        self._activities: dict[str, Activity | None] = {}
        self._checks: list[CheckNow] | None = None  # None once they must be worked out again
        self._user_config_stamp: Hashable = None
        self.questions: dict[str, ShownQuestion] = {}
        self.shown_paths: set[str] = set()

    def note_changes(self, new_facts: NewFacts, changed_paths: Iterable[str]) -> None:
        """Take note of new facts, and of the files that may be different on disk."""
        self._session_seqs |= new_facts.sessions
        if new_facts.has_checked:
            self._checks = None
        if new_facts.has_kept:
            self._unasked_trials.clear()
        for path in changed_paths:
            self._unasked_trials.pop(path, None)
            self._disk_changes[path] += 1
            self._checks = None

    def build(self) -> HouseSnapshot:
        """All of a snapshot but the review, which `ReviewList` adds."""
        self._previous_cache, self._cache = self._cache, {}
        self._liveness_checks = []
        self._activities = {}
        questions = queries.open_questions(self._house)
        self.questions = {
            question.id: self.questions.get(question.id) or ShownQuestion(self._house, self._traits, question)
            for question in questions
        }
        self._merging = [(question, merge_prevents_revert(self._house, question)) for question in questions]
        self.shown_paths = {CONFIG, *(path for question in questions for path in question.paths)}
        asking = {question.session for question in questions}
        sessions = recent_sessions(self._house, _MOST_SESSIONS)
        if self._checks is None:
            self._checks = checking.all_now(self._house)
        checks_of: dict[str, list[CheckNow]] = {session.id: [] for session in sessions}
        for check in self._checks:
            if check.run and sessions:
                checks_of.get(check.run.session or sessions[0].id, []).append(check)
        return HouseSnapshot(
            questions=[self._question(question, merging) for question, merging in self._merging],
            sessions=[self._session(session, session.id in asking, checks_of[session.id]) for session in sessions],
            unasked_hints=[] if self._traits.plugin else self._unasked_hints(),
            config_problems=self._config_problems([question.id for question in questions if CONFIG in question.paths]),
            house=self._house_entry(),
            checks=self._checks,
        )

    def is_outlived(self) -> bool:
        """Whether a run or a waiting hook of the last snapshot has ended, or a merge has. None need leave a fact."""
        if any(merging != merge_prevents_revert(self._house, question) for question, merging in self._merging):
            return True
        return not all(is_alive() for is_alive in self._liveness_checks)

    def has_user_config_changed(self) -> bool:
        """The person's own settings are outside the workspace, where nothing is watched."""
        return self._user_config_stamp != _stamp(user_config_path())

    def sessions_with_new_activity(self) -> list[str]:
        """The sessions whose model is doing something else than the last snapshot says. No fact tells of that."""
        return [session for session, shown in self._activities.items() if activity.of(self._house, session) != shown]

    def _cached(self, key: Hashable, make: Callable[[], Cached]) -> Cached:
        """Reuse what the previous snapshot made under this key. What a snapshot doesn't use is forgotten."""
        value: Cached = self._previous_cache[key] if key in self._previous_cache else make()
        self._cache[key] = value
        return value

    def _question(self, question: Question, merging: bool) -> Rendered[QuestionEntry]:
        shown, waiter = self.questions[question.id], holder(self._house, question.id)
        in_dialog = waiter == DIALOG
        if waiter and not in_dialog:
            self._liveness_checks.append(partial(is_waiting, self._house, waiter))
        if isinstance(question.topic, HeldEdit | Observed):
            return shown.render_on_files(self._buffers, self._disk_changes, in_dialog, merging)
        return self._cached(
            (question.id, in_dialog), lambda: shown.render_on_session(self._uri_of(question), in_dialog)
        )

    def _uri_of(self, question: Question) -> str:
        """With no plugin there is no document for a session, so a held command shows on a file that it would change."""
        at_stake = next((path for path in question.paths if self._house.disk.status(path)), None)
        if at_stake and not self._traits.plugin:
            return self._traits.addresses.file(at_stake)
        return session_uri(self._house, self._traits, question.session)

    def _session(self, session: Session, has_open_question: bool, checks: list[CheckNow]) -> Rendered[SessionEntry]:
        state = state_of(self._house, session)
        live = state == "running" or (state == "waiting" and is_live(self._house, session))
        if live and session.driven:
            self._liveness_checks.append(partial(is_live, self._house, session))
            self._activities[session.id] = activity.of(self._house, session.id)
        now = SessionNow(session, state, live, has_open_question, self._activities.get(session.id))
        results = tuple((check.state, check.run and check.run.seq) for check in checks)
        key = now, self._session_seqs.get(session.id), results
        return self._cached(key, partial(render_session, self._house, self._traits, now._replace(checks=checks)))

    def _unasked_hints(self) -> list[Finding]:
        known = self._unasked_trials
        self._unasked_trials = {
            path: known[path] if path in known else queries.unasked_landing(self._house, path)
            for path in self._tail.paths()[:_MOST_HINTED_FILES]
        }
        paths_by_trial: dict[str, list[str]] = {}
        for path, trial in self._unasked_trials.items():
            if trial:
                paths_by_trial.setdefault(trial, []).append(path)
                self.shown_paths.add(path)
        findings = []
        for trial, paths in paths_by_trial.items():
            shown = self._cached((trial, *paths), partial(self._shown_trial, trial, paths))
            findings += shown.unasked_hints(self._buffers)
        return findings

    def _shown_trial(self, id: str, paths: list[str]) -> ShownTrial:
        return ShownTrial(self._house, self._traits, queries.trial(self._house, id), paths)

    def _config_problems(self, questions_about_it: list[str]) -> Sequence[Finding]:
        self._user_config_stamp = _stamp(user_config_path())
        stamps = _stamp(self._house.disk.absolute(CONFIG)), self._user_config_stamp
        return self._cached((CONFIG, stamps, *questions_about_it, *self._buffers.of(CONFIG)), self._check_config)

    def _check_config(self) -> list[Finding]:
        try:
            self._house.policy()
        except ConfigError as error:
            path = error.user_file or CONFIG
            buffers = self._buffers.of(path)
            uri, text = buffers[0] if buffers else (self._traits.addresses.file(path), "\n" * error.line)
            span = LineMap(text, self._traits.encoding).span(error.line - 1, 1)
            message = f"{one_line(error.problem)} Until this is mended, the gate allows nothing."
            return [Finding(uri, span, "config", message)]
        return []

    def _house_entry(self) -> HouseEntry:
        try:
            current = modes.mode_of(self._house)
        except UsageError:
            current = None
        root = self._traits.addresses.file()
        choices = []
        for mode, detail in _MODE_DETAILS.items():
            switch = action("mode", ModeArguments(mode=mode, root=root), f"Switch the house to the mode {mode}")
            choices.append(ModeEntry(mode, detail, mode == current, switch))
        name = one_line(os.path.basename(self._house.root))
        return HouseEntry(root, name, current, choices, paused=modes.is_paused(self._house))


def _stamp(absolute: str) -> Hashable:
    """Something that differs whenever a file does."""
    try:
        status = os.stat(absolute)
    except OSError as error:
        return error.errno
    return status.st_ino, status.st_size, status.st_ctime_ns
