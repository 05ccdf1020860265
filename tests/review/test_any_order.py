"""Two agents, a person, keeps, undos and redos in a seeded order. Every line is unique, and says who wrote it."""

import itertools
import os
import random
import subprocess

import pytest

from house_lsp.errors import HouseError
from house_lsp.gate.review import tally, unreviewed
from house_lsp.gate.review.git_patch import patch
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import redo, undo_selection
from house_lsp.gate.trials import drafts
from house_lsp.rules.text import decode, encode

SEEDS = int(os.environ.get("SEEDS", 6))
# Each file's line end, the end of its last line, and what its lines begin with.
FORMS = {
    "plain.txt": (b"\n", b"\n", b""),
    "crlf.txt": (b"\r\n", b"\r\n", b""),
    "bare.txt": (b"\n", b"", b""),
    "latin.txt": (b"\n", b"\n", b"caf\xe9 "),
}


class Play:
    def __init__(self, ws, seed, keeps):
        self.ws, self.dice, self.keeps, self.numbers = ws, random.Random(seed), keeps, itertools.count()
        self.agents = [ws.session(mode="review"), ws.session(mode="review")]
        # The person's lines that they haven't deleted themselves, whatever agents did to them.
        self.theirs = {path: set() for path in FORMS}
        self.removed_by_agents = set()
        for path in FORMS:
            ws.write(path, self.body(path, lines := self.new(path, "person", 12)))
            self.theirs[path] |= set(lines)
        self.trials = []

    def new(self, path, who, count):
        return [FORMS[path][2] + f"{who} {next(self.numbers)}".encode() for _ in range(count)]

    def lines(self, path):
        return (self.ws.root / path).read_bytes().splitlines()

    def body(self, path, lines):
        return FORMS[path][0].join(lines) + FORMS[path][1]

    def edited(self, who):
        path = self.dice.choice(list(FORMS))
        lines = self.lines(path)
        at = self.dice.randint(0, len(lines))
        gone = lines[at : at + self.dice.randint(0, 2 if len(lines) > 6 else 0)]
        added = self.new(path, who, self.dice.randint(0 if gone else 1, 3))
        lines[at : at + len(gone)] = added
        return path, lines, gone, added

    def an_agent_edits(self):
        path, lines, gone, _ = self.edited("agent")
        agent = self.dice.choice(self.agents)
        if self.dice.random() < 0.3:
            agent.prompt(f"go on with {path}")
        item = drafts.rewrite(self.ws.house, "edit", path, lambda _: decode(self.body(path, lines)))
        if (outcome := agent.propose(drafts.Draft("edit", [item]))).question:  # an undo counted as a no
            self.ws.deny(outcome.question)
            agent.prompt(f"you may change {path}")
        else:
            self.trials.append(outcome.trial)
            self.removed_by_agents |= set(gone)

    def the_person_edits(self):
        path, lines, gone, added = self.edited("person")
        if any(line.split()[-2] == b"agent" for line in gone):
            # The place is theirs now, and with it what the agent had replaced there.
            self.theirs[path] -= self.removed_by_agents - set(self.lines(path))
        self.theirs[path] = self.theirs[path] - set(gone) | set(added)
        self.ws.write(path, self.body(path, lines))

    def selection(self):
        hunks = [hunk for file in unreviewed.files(self.ws.house) for hunk in file.hunks]
        if not hunks:
            return Selection()
        hunk = self.dice.choice(hunks)
        choices = [Selection(hunks=[hunk.id])] * 3 + [Selection(paths=[self.dice.choice(list(FORMS))])]
        return self.dice.choice(
            [*choices, Selection(prompts=[hunk.prompt], session=hunk.session), Selection(trial=hunk.trial)]
        )

    def the_person_keeps(self):
        if self.keeps:
            before = self.ws.tree()
            keep(self.ws.house, self.selection(), "test")
            assert self.ws.tree() == before

    def the_person_undoes(self):
        before, selection = self.ws.tree(), self.selection()
        shown = unreviewed.files(self.ws.house)
        if self.attempt(lambda: undo_selection(self.ws.house, selection, "test")) and self.dice.random() < 0.5:
            redo(self.ws.house, "test")
            assert self.ws.tree() == before
            assert unreviewed.files(self.ws.house) == shown

    def the_person_redoes(self):
        self.attempt(lambda: redo(self.ws.house, "test"))

    def attempt(self, action):
        before = self.ws.tree()
        standing = {line for path in FORMS for line in self.lines(path) if b"person" in line}
        try:
            action()
        except HouseError:
            assert self.ws.tree() == before
            return False
        lost = standing - {line for path in FORMS for line in self.lines(path)}
        assert lost <= (self.removed_by_agents if self.ws.facts()[-1].data.get("did") == "redid" else set())
        return True

    def check(self):
        counted, files = tally.waiting_files(self.ws.house), unreviewed.files(self.ws.house)
        assert counted == len(files)
        for file in files:
            for hunk in file.hunks:
                removed, added = ({encode(line).rstrip() for line in side} for side in hunk.lines[1::2])
                assert all(b"agent" in line for line in added - removed)
                assert removed - added <= self.removed_by_agents
        for path, (end, _, _) in FORMS.items():
            lines, data = self.lines(path), (self.ws.root / path).read_bytes()
            assert len(set(lines)) == len(lines)
            assert data.removesuffix(end) == end.join(lines)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_line_of_the_persons_is_lost_or_shown_as_an_agents_in_any_order(ws, seed):
    play = Play(ws, seed, keeps=seed % 2)
    moves = [play.an_agent_edits] * 5 + [play.the_person_edits] * 3 + [play.the_person_undoes] * 2
    for _ in range(60):
        play.dice.choice([*moves, play.the_person_keeps, play.the_person_redoes])()
        play.check()

    files, before = unreviewed.files(ws.house), ws.tree()
    assert files or play.keeps
    if files:
        subprocess.run(["git", "apply", "-R"], cwd=ws.root, input=encode(patch(ws.house, files)), check=True)
        by_git = {path: data for path, (data, _) in ws.tree().items()}
        for path, (data, _) in before.items():
            ws.write(path, data)
        undo_selection(ws.house, Selection(), "test")
        assert {path: data for path, (data, _) in ws.tree().items()} == by_git
    assert not unreviewed.files(ws.house)
    for path in () if play.keeps else FORMS:
        assert not [line for line in play.lines(path) if b"agent" in line]
        assert play.theirs[path] <= set(play.lines(path))
