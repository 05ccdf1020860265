import os

import pytest

from house_lsp.errors import CallError
from house_lsp.gate.review.undoing.undo import undo_trial
from house_lsp.gate.trials import drafts
from house_lsp.ledger import facts
from house_lsp.rules.change import Change, Version


def asked(ws, outcome):
    """Why an outcome raised a question, as `house log` says it."""
    assert outcome.state == "held"
    question = ws.house.views.question(outcome.question)
    assert question.reason == "target_not_named"
    decisions = ws.house.views.trial(outcome.trial).decisions
    return ", ".join(f"{decision['path']} {decision['why']}" for decision in decisions if decision["outcome"] == "ask")


@pytest.fixture
def agent(ws):
    """A session that has brought new.txt."""
    session = ws.session()
    assert session.reasons(session.make("new.txt", "v0\n")) == ["creates"]
    return session


def test_twenty_edits_in_a_row_to_a_file_just_made_ask_nothing(ws, agent):
    for count in range(20):
        assert agent.reasons(agent.edit("new.txt", f"v{count}\n", f"v{count + 1}\n")) == ["brought"]
    assert ws.read("new.txt") == "v20\n"
    assert not ws.facts("session.question_asked")


def test_a_file_that_was_there_before_the_session_is_asked_about(ws, agent):
    ws.write("old.txt", "a\n")
    assert asked(ws, agent.edit("old.txt", "a", "b")) == "old.txt was here before this session"
    assert ws.read("old.txt") == "a\n"


def test_a_file_that_is_touched_or_saved_by_rename_with_the_same_bytes_is_still_brought(ws, agent):
    ws.sh("touch -d 2001-01-01 new.txt && cp new.txt saving && mv saving new.txt")
    assert agent.reasons(agent.edit("new.txt", "v0", "v1")) == ["brought"]


def test_one_changed_byte_is_seen_even_with_the_same_size_and_mtime(ws, agent):
    status = os.stat(ws.root / "new.txt")
    os.utime(ws.write("new.txt", "v9\n"), ns=(status.st_atime_ns, status.st_mtime_ns))
    outcome = agent.implement("new.txt", "v1\n")
    assert "changed since this session left it" in asked(ws, outcome)
    assert ws.house.views.trial(outcome.trial).changes[0].status == "modified"


def test_a_persons_change_between_two_landings_breaks_the_chain_for_good(ws, agent):
    ws.write("new.txt", "mine\n")
    ws.approve(agent.edit("new.txt", "mine", "v1").question, "once")
    assert "changed since" in asked(ws, agent.edit("new.txt", "v1", "v2"))


def test_a_file_another_session_brought_is_asked_about(ws, agent):
    assert "was created by another session" in asked(ws, ws.session().edit("new.txt", "v0", "v1"))


@pytest.mark.parametrize("overwrite", ["force", "implement"])
@pytest.mark.parametrize("standing", ["once", "policy"])
def test_a_file_that_the_session_overwrote_is_not_brought(ws, agent, overwrite, standing):
    ws.write("old.txt", "a\n")
    ws.write("house.toml", '[gate]\noverwrite = "allow"' if standing == "policy" else "")
    outcome = agent.make("old.txt", "b\n", force=True) if overwrite == "force" else agent.implement("old.txt", "b\n")
    if standing == "once":
        ws.approve(outcome.question, "once")
    assert ws.read("old.txt") == "b\n"
    assert "was here before" in asked(ws, agent.edit("old.txt", "b", "c"))


def test_a_trial_that_never_landed_brings_nothing_even_if_someone_wrote_its_bytes(ws):
    agent = ws.session(mode="ask")
    assert agent.make("new.txt", "v0\n").state == "held"
    ws.write("new.txt", "v0\n")
    agent.mode = "auto"
    assert asked(ws, agent.edit("new.txt", "v0", "v1"))


def test_a_landing_that_failed_brings_nothing(ws):
    agent = ws.session()
    draft = drafts.make(ws.house, "new.txt", "v0\n")
    ws.write("new.txt", "v0\n")
    assert agent.propose(draft).state == "stale"
    assert asked(ws, agent.edit("new.txt", "v0", "v1"))


def test_a_landing_that_carried_nothing_brings_nothing(ws, agent):
    ws.write("old.txt", "a\n")
    assert agent.implement("old.txt", "a\n").state == "unchanged"
    assert asked(ws, agent.edit("old.txt", "a", "b"))


def test_an_undone_landing_brings_nothing(ws):
    agent = ws.session()
    undo_trial(ws.house, agent.make("new.txt", "v0\n").trial, "test")
    ws.write("new.txt", "mine\n")
    assert asked(ws, agent.edit("new.txt", "mine", "v1"))


def test_undoing_the_latest_edit_leaves_the_file_brought(ws, agent):
    undo_trial(ws.house, agent.edit("new.txt", "v0", "v1").trial, "test")
    assert agent.reasons(agent.edit("new.txt", "v0", "v2")) == ["brought"]


def test_landings_count_in_the_order_in_which_they_landed(ws, agent):
    agent.mode = "ask"
    held = agent.edit("new.txt", "v0", "late")
    agent.mode = "auto"
    agent.edit("new.txt", "v0", "v1")
    agent.edit("new.txt", "v1", "v0")
    ws.approve(held.question, "once")
    assert agent.reasons(agent.edit("new.txt", "late", "v2")) == ["brought"]


def test_a_record_with_no_digest_brings_nothing(ws, agent):
    ws.write("old.txt", "a\n")
    report = facts.report_of([Change("old.txt", None, Version("unread:2", 0o100644))])
    ws.forge(agent.id, facts.TRIAL_RECORDED, {"trial": "t1", "operation": "run", "report": report})
    ws.forge(agent.id, facts.TRIAL_LANDED, {"trial": "t1"})
    assert asked(ws, agent.edit("old.txt", "a", "b"))


def test_a_fact_of_the_session_that_is_no_trial_brings_nothing(ws, agent):
    ws.write("old.txt", "a\n")
    report = facts.report_of([Change("old.txt", None, ws.house.disk.version("old.txt"))])
    ws.forge(agent.id, facts.NOTICED, {"text": "[house] you added old.txt", "trial": "t1", "report": report})
    assert asked(ws, agent.edit("old.txt", "a", "b"))


@pytest.mark.parametrize("path", ["link.txt", "here/new.txt"])
def test_a_path_through_a_link_is_not_brought(ws, agent, path):
    ws.sh("ln -s new.txt link.txt && ln -s . here")
    assert "is a link" in asked(ws, agent.edit(path, "v0", "v1"))


def test_a_brought_file_that_was_swapped_for_a_link_to_the_same_bytes_is_asked_about(ws, agent):
    ws.sh("mv new.txt old.txt && ln -s old.txt new.txt")
    assert asked(ws, agent.edit("new.txt", "v0", "v1"))


def test_an_operation_that_does_not_amend_or_is_grave_is_asked_about(ws, agent):
    assert asked(ws, agent.move("new.txt", "other.txt"))
    assert asked(ws, agent.delete("new.txt"))


def test_a_gate_that_cannot_read_its_house_allows_nothing(ws, agent):
    ws.write("house.toml", "[gate]\nalow = []")
    assert agent.reasons(agent.edit("new.txt", "v0", "v1")) == ["config"]
    assert agent.make("more.txt", "x").state == "held"


@pytest.mark.parametrize("away", ["delete", "move"])
def test_a_file_that_the_session_took_away_and_writes_again_is_not_new(ws, agent, away):
    ws.write("old.txt", "original\n")
    first = agent.delete("old.txt") if away == "delete" else agent.move("old.txt", "moved.txt")
    ws.approve(first.question, "once")
    second = agent.make("old.txt", "a\n")
    assert "was here before" in asked(ws, second)
    ws.approve(second.question, "once")
    assert asked(ws, agent.edit("old.txt", "a", "b"))
    assert ws.cli("undo", "--session", agent.id).returncode == 0
    assert {path: data for path, (data, _) in ws.tree().items()} == {"old.txt": b"original\n"}


def test_a_brought_file_that_is_deleted_and_written_again_is_still_the_sessions(ws, agent):
    ws.approve(agent.delete("new.txt").question, "once")
    assert agent.reasons(agent.make("new.txt", "a\n")) == ["creates"]
    assert agent.reasons(agent.edit("new.txt", "a", "b")) == ["brought"]


def test_a_moved_file_keeps_its_origin(ws, agent):
    ws.write("old.txt", "a\n")
    agent.say("rename old.txt and new.txt")
    assert [agent.move(name, f"{name}.moved").state for name in ("old.txt", "new.txt")] == ["landed", "landed"]
    assert agent.reasons(agent.edit("new.txt.moved", "v0", "v1")) == ["brought"]
    assert "was here before" in asked(ws, agent.edit("old.txt.moved", "a", "b"))


def test_make_needs_force_to_replace_a_file(agent):
    with pytest.raises(CallError, match="already exists"):
        agent.make("new.txt", "x")
