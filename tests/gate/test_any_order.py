"""Agents, a person and undo in any order, against a model of the table that shares no code with the gate."""

import os
import tempfile
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from house_lsp.errors import HouseError
from house_lsp.gate.review.undoing.undo import undo_trial
from tests.support.workspace import Workspace

PATHS = st.sampled_from(["a.txt", "d/b.txt", "d/c.txt", ".env"])
TEXTS = st.sampled_from(["one\n", "two\n", "3"])
AGENTS = st.sampled_from([0, 1])
PICKS = st.integers(0, 20)


class Agent:
    def __init__(self, ws):
        self.session = ws.session()
        self.named, self.excluded, self.approved, self.may_delete = set(), set(), set(), set()
        self.landings = []  # (trial, {path: (before, after)}, the destination of a file that wasn't its own)

    def owns(self, path, now):
        """Whether the path is the session's: new if nothing is there, else brought."""
        steps = [(*changes[path], foreign == path) for _, changes, foreign in self.landings if path in changes]
        left = [None, *(after for _, after, _ in steps)]
        unbroken = all(before == last and not foreign for (before, _, foreign), last in zip(steps, left, strict=False))
        if now is None:
            return unbroken or left[-1] is not None
        return bool(steps) and unbroken and left[-1] == now

    def may(self, operation, path, now, arrives=False):
        if path == ".env" or path in self.excluded:
            return False
        if operation == "delete":
            return path in self.named | self.may_delete
        return arrives or path in self.named | self.approved or (operation == "write" and self.owns(path, now))


class AnyOrder(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.ws = Workspace(Path(self.folder.name) / os.urandom(4).hex())
        self.files = {"a.txt": b"old\n", "d/b.txt": b"older\n"}
        for path, data in self.files.items():
            self.ws.write(path, data)
        self.agents = [Agent(self.ws), Agent(self.ws)]
        self.held, self.saves = [], []

    def teardown(self):
        self.ws.house.close()
        self.folder.cleanup()

    @rule(who=AGENTS, path=PATHS, forbid=st.booleans())
    def the_person_asks(self, who, path, forbid):
        agent = self.agents[who]
        agent.session.say(f"don't touch ./{path}" if forbid else f"change ./{path}")
        if forbid:
            for granted in (agent.named, agent.approved, agent.may_delete):
                granted.discard(path)
            agent.excluded.add(path)
        else:
            agent.named.add(path)
            agent.excluded.discard(path)

    @rule(path=PATHS, removes=st.booleans())
    def the_person_saves_or_removes(self, path, removes):
        """Each text is new, since one that another file has just lost would be that file, renamed."""
        self.saves.append((path, self.files.get(path), None if removes else f"mine{len(self.saves)}\n".encode()))
        self._write(path, self.saves[-1][2])

    @precondition(lambda self: self.saves and self.files.get(self.saves[-1][0]) == self.saves[-1][2])
    @rule()
    def the_person_takes_their_last_save_back(self):
        self._write(*self.saves[-1][:2])

    @rule(who=AGENTS, path=PATHS, text=TEXTS, by_edit=st.booleans())
    def an_agent_writes(self, who, path, text, by_edit):
        agent, now = self.agents[who], self.files.get(path)
        if now != text.encode():
            session = agent.session
            outcome = session.edit(path, now.decode(), text) if now and by_edit else session.implement(path, text)
            self._judged(agent, outcome, {path: (now, text.encode())}, {path: agent.may("write", path, now)})

    @rule(who=AGENTS, path=PATHS)
    def an_agent_deletes(self, who, path):
        agent = self.agents[who]
        if now := self.files.get(path):
            allowed = {path: agent.may("delete", path, now)}
            self._judged(agent, agent.session.delete(path), {path: (now, None)}, allowed, grave=True)

    @rule(who=AGENTS, path=PATHS, to=PATHS)
    def an_agent_moves(self, who, path, to):
        agent, there = self.agents[who], self.files.get(to)
        if (now := self.files.get(path)) and path != to:
            allowed = {path: agent.may("move", path, now), to: agent.may("move", to, there, arrives=there is None)}
            foreign = None if agent.owns(path, now) else to
            self._judged(agent, agent.session.move(path, to), {path: (now, None), to: (there, now)}, allowed, foreign)

    @precondition(lambda self: self.held)
    @rule(pick=PICKS, reply=st.sampled_from(["once", "file", "no"]))
    def the_person_answers(self, pick, reply):
        agent, outcome, changes, asked, foreign, grave = self.held.pop(pick % len(self.held))
        if reply == "no":
            self.ws.deny(outcome.question)
            agent.excluded |= asked
            agent.approved -= asked
            agent.may_delete -= asked
            return
        self.ws.approve(outcome.question, reply)
        agent.excluded -= asked
        agent.approved |= asked if reply == "file" else set()
        agent.may_delete |= asked if reply == "file" and grave else set()
        self._landed(agent, outcome, changes, foreign)

    @rule(who=AGENTS, pick=PICKS)
    def the_person_undoes(self, who, pick):
        if not (landings := self.agents[who].landings):
            return
        trial, changes, _ = landing = landings[-1 - pick % len(landings)]
        possible = all(self.files.get(path) == after for path, (_, after) in changes.items())
        moved = {path for agent in self.agents for _, move, _ in agent.landings if len(move) > 1 for path in move}
        if not possible and not moved.isdisjoint(changes):
            return  # an undo follows a file through its moves, which this model doesn't
        try:
            undo_trial(self.ws.house, trial, "test")
        except HouseError:
            assert not possible
        else:
            assert possible
            landings.remove(landing)
            self._apply({path: (after, before) for path, (before, after) in changes.items()})

    @invariant()
    def the_disk_holds_exactly_what_was_allowed_approved_or_restored(self):
        assert {path: data for path, (data, _) in self.ws.tree().items()} == self.files

    @invariant()
    def a_question_is_open_until_it_is_answered_or_stale(self):
        self.held = [held for held in self.held if all(self.files.get(p) == ends[0] for p, ends in held[2].items())]
        assert [question.id for question in self.ws.pending()] == [held[1].question for held in self.held]

    def _write(self, path, data):
        if data is None:
            (self.ws.root / path).unlink(missing_ok=True)
        else:
            self.ws.write(path, data)
        self._apply({path: (None, data)})

    def _judged(self, agent, outcome, changes, allowed, foreign=None, grave=False):
        asked = {path for path, may in allowed.items() if not may}
        assert outcome.state == ("held" if asked else "landed")
        if asked:
            self.held.append((agent, outcome, changes, asked, foreign, grave))
        else:
            self._landed(agent, outcome, changes, foreign)

    def _landed(self, agent, outcome, changes, foreign):
        agent.landings.append((outcome.trial, changes, foreign))
        self._apply(changes)

    def _apply(self, changes):
        self.files = {path: data for path, data in (self.files | {p: c[1] for p, c in changes.items()}).items() if data}


TestNothingLandsWithoutALineOfTheTableAndUndoIsExact = AnyOrder.TestCase
TestNothingLandsWithoutALineOfTheTableAndUndoIsExact.settings = settings(
    max_examples=60, stateful_step_count=40, deadline=None, derandomize=True, phases=[Phase.generate]
)
