import mmap
import os
import time

import pytest

from house_lsp.errors import HouseError, StaleError
from house_lsp.gate.commands import observe
from house_lsp.gate.live import sightings
from house_lsp.gate.live.editors import Editor
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection, undo_trial
from house_lsp.workspace.index import scan
from tests.shell.history import waiting
from tests.support.workspace import call


@pytest.fixture
def agent(ws):
    for name in "abc":
        ws.write(f"{name}.txt", f"{name}\n")
    return ws.session()


def begin(ws, agent, name):
    observe.begin(ws.house, agent.id, name, name, "auto")


def asked(ws):
    return [sorted(question.paths) for question in ws.pending()]


def test_the_house_says_what_changed_and_never_reverts_by_itself(ws, agent, watch):
    (line,) = watch(agent, "echo x > a.txt; echo y > new.txt")
    assert line.startswith("a.txt was edited by a command (your prompt didn't mention it). Keep or revert that")
    assert "ran `echo x > a.txt; echo y > new.txt`, a.txt was edited (+1 −1)" in ws.pending()[0].message
    assert (ws.read("a.txt"), asked(ws)) == ("x\n", [["a.txt"]])
    assert agent.reasons(agent.edit("new.txt", "y", "z")) == ["brought"]


def test_what_the_person_changed_between_commands_is_not_the_commands(ws, agent, watch):
    watch(agent, "true")
    ws.write("a.txt", "mine\n")
    assert watch(agent, "true") == []
    watch(agent, "echo x > a.txt")
    ws.deny(ws.pending()[0].id)
    assert ws.read("a.txt") == "mine\n"


def test_a_revert_refuses_if_the_file_has_changed_since(ws, agent, watch):
    watch(agent, "echo x > a.txt")
    ws.write("a.txt", "mine\n")
    with pytest.raises(StaleError):
        ws.deny(ws.pending()[0].id)
    assert ws.read("a.txt") == "mine\n"
    assert ws.approve(ws.pending()[0].id).outcome == "kept"


def test_a_revert_can_be_undone_and_does_not_make_the_file_the_sessions(ws, agent, watch):
    watch(agent, "rm a.txt")
    reverted = ws.deny(ws.pending()[0].id)
    assert not ws.house.history.standing("a.txt")
    undo_trial(ws.house, reverted.trial, "test")
    assert "a.txt" not in ws.tree()


def test_a_question_closes_when_the_person_puts_the_file_back(ws, agent, watch):
    watch(agent, "echo x > a.txt")
    ws.write("a.txt", "a\n")
    assert asked(ws) == []


def test_two_commands_on_one_file_make_one_question_whose_revert_goes_all_the_way_back(ws, agent, watch):
    watch(agent, "echo x > a.txt")
    watch(agent, "echo y > b.txt")
    watch(agent, "echo z > a.txt")
    assert asked(ws) == [["b.txt"], ["a.txt"]]
    ws.deny(ws.pending()[1].id)
    assert ws.read("a.txt") == "a\n"


def test_one_sessions_overlapping_commands_make_one_question(ws, agent):
    begin(ws, agent, "one")
    ws.write("a.txt", "x")
    begin(ws, agent, "two")
    ws.write("b.txt", "x")
    observe.end(ws.house, agent.id, "one")
    ws.write("c.txt", "x")
    observe.end(ws.house, agent.id, "two")
    assert asked(ws) == [["a.txt", "b.txt", "c.txt"]]


def test_while_two_sessions_run_commands_a_file_goes_to_the_one_that_spells_it_or_to_neither(ws, agent):
    other = ws.session()
    begin(ws, agent, "./generate first.txt")
    begin(ws, other, "cd docs && ./generate ./second.txt")
    for path in ("first.txt", "docs/second.txt", "unspelled.txt"):
        ws.write(path, "made\n")
    observe.end(ws.house, agent.id, "./generate first.txt")
    observe.end(ws.house, other.id, "cd docs && ./generate ./second.txt")

    assert undo_selection(ws.house, Selection(session=agent.id), "test").paths == ["first.txt"]
    assert undo_selection(ws.house, Selection(session=other.id), "test").paths == ["docs/second.txt"]
    assert waiting(ws) == [("unspelled.txt", "unsure")]


def test_a_commands_change_is_still_seen_when_the_watcher_reports_the_persons_save_before_the_editor(ws, agent):
    begin(ws, agent, "long")
    for text in ("a\nby the command\n", "mine\na\nby the command\n"):
        ws.write("a.txt", text)
        sightings.note_written(ws.house, ["a.txt"])
    Editor(ws.house).note_save("a.txt")
    observe.end(ws.house, agent.id, "long")

    assert asked(ws) == [["a.txt"]]
    ws.deny(ws.pending()[0].id)
    assert ws.read("a.txt") == "mine\na\n"


def test_other_trials_landings_and_undos_are_left_out(ws, agent):
    other = ws.session("change a.txt, b.txt and c.txt")
    earlier = other.edit("c.txt", "c", "C")
    begin(ws, agent, "long")
    other.edit("a.txt", "a", "A")
    other.edit("b.txt", "b", "B")
    undo_trial(ws.house, earlier.trial, "test")
    ws.sh("echo x >> b.txt")
    observe.end(ws.house, agent.id, "long")
    assert asked(ws) == [["b.txt"]]
    ws.deny(ws.pending()[0].id)
    assert ws.read("b.txt") == "B\n"


def test_a_save_that_an_editor_reported_is_the_persons(ws, agent):
    editor = Editor(ws.house)
    begin(ws, agent, "long")
    for path in ("a.txt", "b.txt"):
        ws.write(path, "mine\n")
        editor.note_save(path)
    ws.sh("echo x >> b.txt")
    observe.end(ws.house, agent.id, "long")
    assert asked(ws) == [["b.txt"]]
    ws.deny(ws.pending()[0].id)
    assert ws.read("b.txt") == "mine\n"


def test_an_observation_that_never_reported_closes_at_the_sessions_next_event(ws, agent):
    begin(ws, agent, "lost")
    ws.write("a.txt", "x")
    assert observe.end_all(ws.house, agent.id)
    ws.write("b.txt", "mine")
    observe.refresh(ws.house)
    assert asked(ws) == [["a.txt"]]


def test_a_resumed_run_closes_the_observation_of_the_command_that_it_died_in(ws, agent):
    begin(ws, agent, "lost")
    ws.write("a.txt", "x")
    assert ws.json("run", "--session", agent.id, "--script", ws.script("done"))["questions"]


def test_the_ignore_rules_apply_from_the_next_command_on(ws, agent, watch):
    agent.say("change .gitignore")
    watch(agent, "echo a.txt > .gitignore")
    assert watch(agent, "echo x > a.txt") == []
    assert watch(agent, "echo b.txt > .gitignore") == []
    watch(agent, "echo y > a.txt; echo y > b.txt")
    assert asked(ws) == [["a.txt"]]
    ws.deny(ws.pending()[0].id)
    assert ws.read("a.txt") == "x\n"


def test_a_protected_file_in_an_ignored_folder_is_observed(ws, agent, watch):
    ws.write(".gitignore", ".claude/\nprivate/\n")
    ws.write("house.toml", '[gate]\nprotect = ["private/*.pem"]')
    watch(agent, "mkdir .claude private && touch .claude/{settings.json,notes} private/{a.pem,b.txt}")
    assert asked(ws) == [[".claude/settings.json", "private/a.pem"]]


def test_a_change_to_a_huge_file_is_seen_and_its_revert_says_that_it_cannot(ws, agent, watch):
    ws.sh("truncate -s 5G huge")
    watch(agent, "echo x >> huge")
    with pytest.raises(HouseError, match="huge are missing"):
        ws.deny(ws.pending()[0].id)


def test_a_stamp_that_is_not_strictly_older_than_the_scan_is_not_trusted(ws, agent, watch, monkeypatch):
    """A second write through a memory map changes no timestamp, as on a coarse clock."""
    monkeypatch.setattr(scan, "TICK_NS", 0)
    with open(ws.root / "a.txt", "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[0:1] = b"1"
        os.utime(file.name, (time.time() + 60,) * 2)
        begin(ws, agent, "quick")
        mapped[0:1] = b"2"
        observe.end(ws.house, agent.id, "quick")
    assert asked(ws) == [["a.txt"]]


def test_the_agent_and_the_terminal_are_told_at_once_and_again_at_the_stop(ws, agent, monkeypatch):
    monkeypatch.setenv("HOUSE_SANDBOX", "off")
    done = ws.cli("run", "work", "--unconfined", "--script", ws.script(call("run", command="echo x > a.txt"), "done"))
    assert done.stderr.count("While the built-in agent ran") == 2
    assert "a.txt was edited by a command" in ws.facts("session.tool_returned")[0].data["text"]


def test_a_revert_spares_a_change_on_the_next_line(ws):
    ws.write("a.txt", "one\ntwo\nthree\n")
    ws.commit()
    ws.run_in_place("sed -i s/two/2/ a.txt")
    ws.write("a.txt", "one\n2\nthree, by the person\n")

    reverted = ws.deny(ws.pending()[0].id)

    assert ws.read("a.txt") == "one\ntwo\nthree, by the person\n"
    assert ws.cli("undo", reverted.trial).returncode == 0
    assert ws.read("a.txt") == "one\n2\nthree, by the person\n"
