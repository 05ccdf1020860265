"""The person and their other programs work while a command runs."""

import os
import random
import subprocess
from contextlib import contextmanager

import pytest

from house_lsp import limits
from house_lsp.gate.commands import observe
from house_lsp.gate.live.editors import Editor
from house_lsp.gate.questions import answer
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import redo, undo_selection, undo_trial
from house_lsp.gate.upkeep import gc
from tests.shell.history import waiting

LINES = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture
def agent(ws):
    for name in ("a.txt", "named.txt", "server.log"):
        ws.write(name, LINES)
    ws.commit()
    return ws.session("fix named.txt")


@contextmanager
def running(ws, agent, command):
    """Gives what the agent and the terminal are told, once the command has ended."""
    told = []
    observe.begin(ws.house, agent.id, "call", command, "auto")
    yield told
    told += observe.end(ws.house, agent.id, "call")


def append(ws, path, text="more\n"):
    with open(ws.root / path, "a") as file:
        file.write(text)


def agents_own(ws):
    return sorted({path for path, kind in waiting(ws) if kind == "landed"})


def test_what_changed_beside_a_command_that_never_reported_back_is_not_the_agents(ws, agent):
    agent.make("own.txt", "x")
    observe.begin(ws.house, agent.id, "lost", "make", "auto")
    ws.write("notes.md", "mine")
    observe.refresh(ws.house)  # another session's prompt
    append(ws, "named.txt")
    append(ws, "a.txt")
    told = " ".join(observe.end_all(ws.house, agent.id))
    (question,) = ws.pending()
    assert "isn't known who changed named.txt, notes.md" in told
    assert (question.paths, "isn't known who" in question.message) == (["a.txt"], True)
    ws.approve(question.id)
    assert waiting(ws) == [("named.txt", "unsure"), ("notes.md", "unsure"), ("own.txt", "landed")]
    assert undo_selection(ws.house, Selection(session=agent.id), "test").paths == ["own.txt"]
    assert [agent.implement(path, "the agent's").state for path in ("notes.md", "a.txt")] == ["held", "held"]
    undo_trial(ws.house, told.partition("house undo ")[2].partition("`")[0], "test")
    assert ws.read("named.txt") == LINES


def test_an_undo_lists_the_notes_that_it_deletes_and_can_be_undone(ws, agent):
    with running(ws, agent, "pytest"):
        ws.write("notes.md", "mine")
    assert "deletes notes.md" in ws.cli("undo", "--session", agent.id).stdout
    assert ws.cli("redo").returncode == 0
    assert ws.read("notes.md") == "mine"


@pytest.mark.parametrize("command", ["ls", "pytest"])
def test_a_log_that_a_server_appends_to_is_asked_about_once_at_most(ws, agent, command):
    for _ in range(20):
        if command != "ls":
            append(ws, "server.log")
        with running(ws, agent, command):
            append(ws, "server.log")
    assert (len(ws.facts("session.question_asked")), len(ws.facts("session.trial_run_recorded"))) == (1, 1)


def test_a_background_file_can_be_had_back_and_is_asked_about_when_a_command_names_or_deletes_it(ws, agent):
    ws.sh("git rm -q --cached server.log")
    for text in ("one", "two"):
        ws.write("server.log", f"before {text}")
        with running(ws, agent, "pytest") as told:
            ws.write("server.log", text)
        if text == "one":
            ws.approve(ws.pending()[0].id, "once")
    assert (ws.pending(), "also changes between commands" in told[0]) == ([], True)
    undo_trial(ws.house, told[0].partition("house undo ")[2].partition("`")[0], "test")
    assert ws.read("server.log") == "before two"
    for label, command in (("sed -i 1d server.log",) * 2, ("./tidy", "rm server.log")):
        with running(ws, agent, label):
            ws.sh(command)
        ws.deny(ws.pending()[0].id)


def become_background(ws, agent, path, edit_between):
    with running(ws, agent, "./generate"):
        append(ws, path)
    ws.approve(ws.pending()[0].id, "once")
    ws.sh(edit_between)


@pytest.mark.parametrize(
    ("between", "during"), [("sed -i 1d a.txt", "echo more >> a.txt"), ("echo more >> a.txt", "sed -i 1d a.txt")]
)
def test_a_tracked_file_is_background_only_while_it_is_merely_appended_to(ws, agent, between, during):
    become_background(ws, agent, "a.txt", between)
    with running(ws, agent, "./generate"):
        ws.sh(during)
    assert [question.paths for question in ws.pending()] == [["a.txt"]]


def test_what_is_appended_to_a_background_file_that_is_no_log_is_in_the_review(ws, agent):
    become_background(ws, agent, "a.txt", "echo more >> a.txt")
    with running(ws, agent, "./generate"):
        append(ws, "a.txt")
    assert ws.pending() == []
    assert waiting(ws) == [("a.txt", "unsure")]


def test_a_ban_holds_for_a_background_file(ws, agent):
    become_background(ws, agent, "server.log", "echo more >> server.log")
    agent.say("don't touch server.log")
    with running(ws, agent, "./generate"):
        append(ws, "server.log")
    assert [question.reason for question in ws.pending()] == ["excluded"]


def test_a_file_that_the_person_edits_between_prompts_is_no_background(ws, agent):
    for number in range(3):
        append(ws, "a.txt")
        observe.refresh(ws.house)
        with running(ws, agent, "./format"):
            append(ws, "a.txt")
        assert len(ws.pending()) == number + 1


def test_state_grows_with_the_change_and_not_with_the_file(ws, agent, monkeypatch):
    ws.write("big.log", first := os.urandom(10_000_000).hex().encode())
    for _ in range(10):
        with running(ws, agent, "echo more >> big.log"):
            append(ws, "big.log")
    assert int(ws.sh(f"du -sk {ws.house.state}").split()[0]) * 1024 < 1.25 * len(first)
    monkeypatch.setattr(gc, "_GRACE_SECONDS", -10)
    gc.collect_garbage(ws.house, 0)
    ws.deny(ws.pending()[0].id)
    assert (ws.root / "big.log").read_bytes() == first


def test_past_its_cap_the_house_forgets_old_bytes_but_none_that_a_question_needs(ws, agent, monkeypatch):
    monkeypatch.setattr(limits, "CONTENTS_BYTES", 3_000_000)
    monkeypatch.setattr(gc, "_GRACE_SECONDS", -10)
    monkeypatch.setattr(observe, "_WEIGHING_SECONDS", 0)
    for number in range(8):
        before = ws.write("data.bin", os.urandom(500_000)).read_bytes()
        with running(ws, agent, "./fill data.bin"):
            ws.write("data.bin", os.urandom(500_000))
        if number < 7:
            ws.approve(ws.pending()[0].id, "once")
    observe.refresh(ws.house)
    assert int(ws.sh(f"du -sb {ws.house.contents.folder}").split()[0]) < 4_000_000
    ws.deny(ws.pending()[0].id)
    assert (ws.root / "data.bin").read_bytes() == before


def test_a_lock_file_is_reverted_with_its_manifest_and_the_whole_command_on_request(ws, watch):
    for name in ("package.json", "package-lock.json"):
        ws.write(name, "{}\n")
    before, agent = ws.tree(), ws.session("add x to package.json")
    install = "echo 1 >> package.json; echo 1 >> package-lock.json; echo 1 >> made.js"
    watch(agent, install)
    (question,) = ws.pending()
    assert sorted(question.paths) == ["package-lock.json", "package.json"]
    assert all(words in question.message for words in ("echo 1 >>", "package-lock.json", "made.js", "--whole"))
    ws.deny(question.id)
    assert ws.tree() == before | {"made.js": ws.tree()["made.js"]}
    assert agent.reasons(agent.edit("made.js", "1", "2")) == ["brought"]
    watch(agent, install)
    assert "package.json, made.js" in ws.cli("deny", ws.pending()[0].id, "--whole").stdout
    assert (ws.read("made.js"), ws.read("package.json"), ws.read("package-lock.json")) == ("2\n", "{}\n", "{}\n")


class Crowd:
    """A person with an editor and a remote, a server that logs, and an agent whose commands may not end well."""

    def __init__(self, ws, agent, children, seed):
        self.ws, self.agent, self.children, self.random = ws, agent, children, random.Random(seed)
        self.editor, self.count = Editor(ws.house), 0
        self.theirs, self.agents = {}, {}
        ws.sh("git clone -q . ../origin && git remote add origin ../origin")

    def name(self, start):
        self.count += 1
        return f"{start}{self.count}.txt"

    def write(self):
        path = self.random.choice([self.name("note"), *(path for path in self.theirs if path.startswith("note"))])
        self.theirs[path] = self.theirs.get(path, "") + f"{self.name('words')}\n"
        self.ws.write(path, self.theirs[path])
        return path

    def save(self):
        self.editor.note_save(self.write())

    def pull(self):
        self.theirs[path := self.name("pulled")] = "pulled\n"
        self.ws.sh(f"cd ../origin && echo pulled > {path} && git add -A && git commit -qm ahead")
        self.ws.sh("git pull -q --ff-only origin main")

    def log(self):
        append(self.ws, "server.log")

    def meddle(self, *deeds):
        for deed in self.random.sample([self.log, self.save, self.pull, *deeds], 2):
            deed()

    def command(self):
        house, session, call = self.ws.house, self.agent.id, self.name("call")
        fate = self.random.choice(["ends", "ends", "reads", "declined", "killed"])
        process = self.children(["cat"], stdin=subprocess.PIPE)
        self.meddle(self.write, self.log)
        self.log()
        observe.begin(house, session, call, "git status" if fate == "reads" else "./generate", "auto", process.pid)
        # A write that no editor reports, beside a command that writes and ends well, can't be told from its own.
        self.meddle(*([] if fate == "ends" else [self.write]))
        if self.random.random() < 0.3:
            observe.refresh(house)
        if fate in ("ends", "killed"):
            self.ws.write(path := self.name("made"), "made\n")
            self.agents[path] = fate
            self.meddle()
        process.kill()
        process.wait()
        if fate == "killed":
            observe.refresh(house)
        else:
            observe.end(house, session, call, "declined" if fate == "declined" else "reported")


@pytest.mark.parametrize("seed", range(3))
def test_what_others_write_is_never_the_agents_own_lost_to_an_undo_or_asked_about_twice(ws, agent, children, seed):
    crowd = Crowd(ws, agent, children, seed)
    observe.refresh(ws.house)
    agent.make("first.txt", "made\n")
    for _ in range(12):
        crowd.command()
        for question in ws.pending() if crowd.random.random() < 0.5 else ():
            answer.approve(ws.house, question.id, "test")
    own = sorted(["first.txt", *(path for path, fate in crowd.agents.items() if fate == "ends")])
    trials = [ws.house.views.trial(fact.data["trial"]) for fact in ws.facts("session.question_asked")]
    asked = [change for trial in trials if trial.state != "merged" for change in trial.changes]
    assert len(asked) == len({(change.path, change.after) for change in asked})
    assert [change.path for change in asked].count("server.log") <= 1
    assert all(trial.unsure for trial in trials)
    assert agents_own(ws) == own
    whole = ws.tree()
    undo_selection(ws.house, Selection(session=agent.id), "test")
    assert {path: ws.read(path) for path in crowd.theirs} == crowd.theirs
    assert {path: file for path, file in whole.items() if path not in own} == ws.tree()
    redo(ws.house, "test")
    assert ws.tree() == whole
    for path in [*crowd.theirs, *crowd.agents]:
        assert (agent.implement(path, "rewritten").state == "landed") == (path in own), path
