"""Two agents and a person write Python in a seeded order, while git, a formatter, renames and `gc` stir it up.

Each statement has a word of its own, such as `agent12`, so its writer is known however it is laid out and wherever it
goes. `SEEDS=200` runs more.
"""

import ast
import itertools
import os
import random
import re
import subprocess
from collections import Counter
from contextlib import suppress

from house_lsp.errors import HouseError
from house_lsp.gate.commands import observe
from house_lsp.gate.committing.commit import commit_lines
from house_lsp.gate.committing.plan import CommitChoice
from house_lsp.gate.history.blame import blame
from house_lsp.gate.history.prompts import since_prompt
from house_lsp.gate.review.undoing.undo import undo_selection
from house_lsp.rules.diff.hunks import indent_of
from tests.history.helpers import collect_all_garbage
from tests.review.formatted_undos import STYLES, formatted
from tests.support.workspace import Workspace

SEEDS = int(os.environ.get("SEEDS", 3))
FIRST_SEED = int(os.environ.get("FIRST_SEED", 0))
WORD = r"\b(?:agent|person)\d+\b"


class Project:
    def __init__(self, ws, seed):
        self.ws, self.dice, self.numbers = ws, random.Random(seed), itertools.count(1)
        self.removers, self.commits = {}, Counter()
        self.writers, self.moves, self.lines = {}, [], Counter()
        for path in "a.py", "b.py":
            functions = (f"def {self.word('person')}():\n{''.join(self.new('person', '    ', 4))}" for _ in range(3))
            ws.write(path, "\n\n".join(functions))
        ws.commit()
        ws.sh("git branch other")
        self.agents = [ws.session(mode="review"), ws.session(mode="review")]

    def word(self, writer):
        word = f"{'person' if writer == 'person' else 'agent'}{next(self.numbers)}"
        self.writers[word] = writer
        return word

    def new(self, writer, indent, count):
        """Statements that the formatter will change, of which some are too long for a line."""
        lines = []
        for word in (self.word(writer) for _ in range(count)):
            arguments = ",".join(f"'value_{word}_{at}'" for at in range(self.dice.choice([0, 1, 2, 7])))
            lines.append(f"{indent}{word}( {arguments} )\n")
        return lines

    def paths(self):
        return sorted(file.name for file in self.ws.root.glob("*.py"))

    def edited(self, writer):
        """A file with statements added, replaced or deleted."""
        path = self.dice.choice(self.paths())
        lines = self.ws.read(path).splitlines(keepends=True)
        body = self.dice.choice(ast.parse("".join(lines)).body).body
        statement, removes = self.dice.choice(body), self.dice.random() < 0.4
        start = statement.lineno - 1
        added = self.new(writer, indent_of(lines[start]), self.dice.randint(0 if removes and len(body) > 1 else 1, 3))
        if removes:
            self.removers[re.search(WORD, lines[start])[0]] = writer
        lines[start : statement.end_lineno if removes else start] = added
        return path, "".join(lines)

    def git(self, command, or_else="true"):
        """Whether it worked. After a conflict, `or_else` puts the files back."""
        try:
            self.ws.sh(command)
        except subprocess.CalledProcessError:
            self.ws.sh(or_else)
            return False
        return True

    def prompted(self, request):
        agent = self.dice.choice(self.agents)
        agent.prompt(request)
        return agent, (agent.id, self.ws.house.views.session(agent.id).prompts)

    def an_agent_edits(self):
        agent, writer = self.prompted(f"go on with {' and '.join(self.paths())}")
        if question := agent.implement(*self.edited(writer)).question:
            self.ws.approve(question)

    def an_agents_command_writes_and_formats(self):
        agent, writer = self.prompted(f"generate {' and '.join(self.paths())}")
        path, text = self.edited(writer)
        observe.begin(self.ws.house, agent.id, "call", "./generate", "review")
        self.ws.write(path, formatted(path, text, self.dice.choice(STYLES)))
        observe.end(self.ws.house, agent.id, "call")

    def an_agent_renames(self):
        path, name = self.dice.choice(self.paths()), f"moved{next(self.numbers)}.py"
        agent, _ = self.prompted(f"rename {path} to {name}")
        if question := agent.move(path, name).question:
            self.ws.approve(question)

    def the_person_edits(self):
        self.ws.write(*self.edited("person"))

    def the_person_formats(self):
        path = self.dice.choice(self.paths())
        self.ws.write(path, formatted(path, self.ws.read(path), self.dice.choice(STYLES)))

    def the_person_renames(self):
        (self.ws.root / self.dice.choice(self.paths())).rename(self.ws.root / f"moved{next(self.numbers)}.py")

    def the_person_commits(self):
        self.git("git add -A && git commit -qm work")

    def the_person_amends(self):
        if self.has_own_commits(1):
            self.git("git add -A && git commit -q --amend -m again")

    def the_person_squashes(self):
        if self.has_own_commits(2):
            self.git("git reset -q --soft HEAD~2 && git commit -qm squashed")

    def the_person_switches_branch(self):
        self.the_person_commits()
        self.git(f"git switch -q {self.other_branch()}")

    def the_person_rebases(self):
        self.the_person_commits()
        self.git(f"git rebase -q {self.other_branch()}", or_else="git rebase --abort")

    def the_person_stashes(self):
        self.git("git add -A && git stash -q")

    def the_person_unstashes(self):
        self.the_person_commits()
        self.git("git stash pop -q", or_else="git reset -q --hard")

    def the_person_goes_back_a_prompt(self):
        with suppress(HouseError):
            undo_selection(self.ws.house, since_prompt(self.ws.house, None, "last"), "test")

    def the_person_stages(self):
        self.git(f"git add {self.dice.choice(self.paths())}")

    def the_person_commits_one_agents_lines(self):
        session, files, (committed, staged, on_disk) = self.dice.choice(self.agents).id, self.ws.tree(), self.words()
        try:
            commit_lines(self.ws.house, CommitChoice(session), "its work")
        except HouseError as error:
            assert (self.ws.tree(), self.words()) == (files, (committed, staged, on_disk))
            self.commits["nothing" if "nothing to commit" in str(error) else "refused"] += 1
            return
        added = {word for word in on_disk - committed if self.writers[word][0] == session}
        removed = {word for word in committed - on_disk if self.removers.get(word, "person")[0] == session}
        # A line that the other agent has since taken out is committed too, and goes with that one's own commit.
        for word in self.words()[0] - committed - on_disk:
            if self.writers[word][0] == session and self.removers.get(word, "person") != "person":
                added.add(word)
        expected = (committed | added) - removed, (staged | added) - removed, on_disk
        assert (self.ws.tree(), self.words()) == (files, expected), self.moves
        self.commits["made"] += 1

    def words(self):
        """The statements that are committed, those that are staged, and those on disk."""
        texts = self.ws.sh("git grep -h '' HEAD"), self.ws.sh("git grep -h --cached ''"), self.ws.sh("cat *.py")
        return tuple(set(re.findall(WORD, text)) for text in texts)

    def the_house_drops_its_copies(self):
        collect_all_garbage(self.ws)

    def other_branch(self):
        return "other" if self.ws.sh("git branch --show-current").strip() == "main" else "main"

    def has_own_commits(self, count):
        return int(self.ws.sh(f"git rev-list --count {self.other_branch()}..HEAD")) >= count

    def check(self):
        for path in self.paths():
            blamed, text = blame(self.ws.house, path).lines, self.ws.read(path)
            for function in ast.parse(text).body:
                spans = [(function.lineno,) * 2, *((line.lineno, line.end_lineno) for line in function.body)]
                for first, last in spans:
                    writer = self.writers[re.search(WORD, blamed[first - 1].text)[0]]
                    for line in blamed[first - 1 : last]:
                        said = (line.origin.session, line.origin.prompt) if line.origin else line.by
                        assert said in (writer, "unknown"), f"{path}:{line.number} {line.text} after {self.moves}"
                        self.lines[line.by] += 1


def play(project):
    often = [project.an_agent_edits] * 2 + [project.the_person_edits, project.the_person_commits]
    seldom = [getattr(project, name) for name in vars(Project) if name.startswith(("an_agent", "the_"))]
    seldom.append(project.the_person_commits_one_agents_lines)
    for _ in range(10):
        # Several things may happen before anyone asks.
        for move in project.dice.choices(often * 3 + seldom, k=project.dice.randint(1, 7)):
            project.moves.append(move.__name__)
            move()
        project.check()


def test_no_line_goes_to_the_wrong_writer_and_few_to_none(tmp_path):
    lines, commits = Counter(), Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + SEEDS):
        ws = Workspace(tmp_path / f"seed-{seed}")
        with ws.house:
            print("seed", seed)
            play(project := Project(ws, seed))
        lines, commits = lines + project.lines, commits + project.commits
    print(lines, commits)
    assert commits["made"]
    assert min(lines["agent"], lines["person"]) > 0.1 * lines.total()
    assert lines["unknown"] < 0.02 * lines.total()
