"""Agents, a person, a formatter, moves, renames, branches and late writes in a seeded order, in real Python files.

Each statement has a word of its own that says who wrote it, such as `agent12`, so it is known however it is laid out.
"""

import ast
import itertools
import os
import random
import re

import pytest

from house_lsp.errors import HouseError
from house_lsp.gate.commands import observe
from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import redo, undo_selection
from house_lsp.rules.diff.hunks import indent_of
from tests.review.formatted_undos import STYLES, formatted

SEEDS = int(os.environ.get("SEEDS", 4))
FIRST_SEED = int(os.environ.get("FIRST_SEED", 0))


def words(who, text):
    return set(re.findall(rf"\b{who}\d+\b", text if isinstance(text, str) else "".join(text)))


class Week:
    def __init__(self, ws, seed):
        self.ws, self.dice, self.numbers = ws, random.Random(seed), itertools.count(1)
        self.paths, self.kept, self.homes = ["a.py", "b.py"], set(), {}
        for path in self.paths:
            functions = (f"def f{next(self.numbers)}():\n{''.join(self.new('person', '    ', 4))}" for _ in range(3))
            ws.write(path, "\n\n".join(functions))
        ws.commit()
        ws.sh("git branch elsewhere")
        self.agents = [ws.session(mode="review"), ws.session(mode="review")]

    def new(self, who, indent, count):
        """Statements that the formatter will change, of which some are too long for a line."""
        lines = []
        for number in itertools.islice(self.numbers, count):
            arguments = ",".join(f"'{who[0] * 9}{number}_{at}'" for at in range(self.dice.choice([1, 2, 7])))
            lines.append(f"{indent}{who}{number}( {arguments} )\n")
        return lines

    def text(self):
        return "".join(self.ws.read(path) for path in self.paths)

    def statements(self, path):
        """The file's lines, and the rows of each statement with whether its function has others."""
        text = self.ws.read(path)
        bodies = (function.body for function in ast.parse(text).body)
        rows = [(range(line.lineno - 1, line.end_lineno), len(body) > 1) for body in bodies for line in body]
        return text.splitlines(keepends=True), rows

    def edited(self, who):
        """A file with a statement added, replaced or deleted."""
        path = self.dice.choice(self.paths)
        lines, statements = self.statements(path)
        rows, has_others = self.dice.choice(statements)
        removes = self.dice.random() < 0.5
        added = self.new(who, indent_of(lines[rows.start]), self.dice.randint(0 if removes and has_others else 1, 2))
        lines[rows.start : rows.stop if removes else rows.start] = added
        return path, "".join(lines)

    def an_agent_edits(self):
        agent, (path, text) = self.dice.choice(self.agents), self.edited("agent")
        if self.dice.random() < 0.4:
            agent.prompt(f"go on with {path}")
        if question := agent.implement(path, text).question:  # an undo counted as a no
            self.ws.deny(question)

    def a_command_writes_late(self):
        agent, (path, text) = self.dice.choice(self.agents), self.edited("agent")
        agent.prompt(f"generate {path}")
        observe.begin(self.ws.house, agent.id, "late", "./generate", "review")
        observe.end(self.ws.house, agent.id, "late", in_background=True)
        self.ws.write(path, text)
        observe.end_background(self.ws.house, agent.id)

    def the_person_edits(self):
        self.ws.write(*self.edited("person"))

    def the_person_types_on_an_agents_line(self):
        path = self.dice.choice(self.paths)
        if agents := sorted(words("agent", self.ws.read(path))):
            word = self.dice.choice(agents)
            self.ws.write(path, re.sub(rf"\b{word}\(", f"{word}(person{next(self.numbers)}, ", self.ws.read(path)))

    def the_person_formats(self):
        path = self.dice.choice(self.paths)
        self.ws.write(path, formatted(path, self.ws.read(path), self.dice.choice(STYLES)))

    def the_person_moves_a_function(self):
        path = self.dice.choice(self.paths)
        functions = [text.strip() + "\n" for text in re.split(r"(?m)^(?=def )", self.ws.read(path)) if text.strip()]
        self.dice.shuffle(functions)
        self.ws.write(path, "\n\n".join(functions))

    def the_person_renames(self):
        at, name = self.dice.randrange(len(self.paths)), f"moved{next(self.numbers)}.py"
        (self.ws.root / self.paths[at]).rename(self.ws.root / name)
        self.paths[at] = name

    def the_person_visits_another_branch(self):
        before = unreviewed.files(self.ws.house)
        self.ws.sh("git stash -qu && git switch -q elsewhere")
        assert not words("agent", [line for hunk in self.hunks() for line in hunk.agents_lines.added])
        self.ws.sh("git switch -q - && (git stash pop -q || true)")
        assert unreviewed.files(self.ws.house) == before

    def hunks(self):
        return [hunk for file in unreviewed.files(self.ws.house) for hunk in file.hunks]

    def the_person_keeps(self):
        if hunks := self.hunks():
            hunk = self.dice.choice(hunks)
            keep(self.ws.house, Selection(hunks=[hunk.id]), "test")
            self.kept |= words("agent", hunk.lines.added)

    def the_person_undoes(self):
        if not (hunks := self.hunks()):
            return
        hunk, before, tree = self.dice.choice(hunks), self.text(), self.ws.tree()
        by_prompt = Selection(prompts=[hunk.prompt], session=hunk.session)
        by_path = Selection(paths=[self.dice.choice(self.paths)])
        try:
            undo_selection(self.ws.house, self.dice.choice([Selection(hunks=[hunk.id]), by_prompt, by_path]), "test")
        except HouseError:
            assert self.ws.tree() == tree
            return
        assert words("person", before) <= words("person", self.text())
        self.check()
        if self.dice.random() < 0.3:
            redo(self.ws.house, "test")
            assert self.ws.tree() == tree

    def check(self):
        for path in self.paths:
            for function in ast.parse(self.ws.read(path)).body:
                homes = {self.homes.setdefault(line.value.func.id, function.name) for line in function.body}
                assert homes == {function.name}
        everyones = re.findall(r"\b(?:agent|person)\d+\b", self.text())
        assert len(everyones) == len(set(everyones))
        shown = [hunk.agents_lines for hunk in self.hunks()]
        added, removed = (
            [line for hunk in shown for line in hunk.added],
            [line for hunk in shown for line in hunk.removed],
        )
        assert words("agent", self.text()) - self.kept <= words("agent", added)
        assert words("person", added) <= words("person", removed)


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + SEEDS))
def test_no_line_of_an_agents_is_out_of_sight_and_none_of_the_persons_is_lost_or_shown(ws, seed):
    week = Week(ws, seed)
    often = [week.an_agent_edits, week.the_person_edits, week.the_person_formats, week.the_person_undoes]
    seldom = [
        week.an_agent_edits,
        week.a_command_writes_late,
        week.the_person_types_on_an_agents_line,
        week.the_person_keeps,
        week.the_person_moves_a_function,
        week.the_person_renames,
        week.the_person_visits_another_branch,
    ]
    for _ in range(25):
        # Several things may happen before the house next looks.
        for move in week.dice.choices(often * 3 + seldom, k=week.dice.randint(1, 3)):
            move()
        week.check()
