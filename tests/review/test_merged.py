"""Work leaves the review when someone who is no agent merges it."""

import os
import subprocess

import pytest

from house_lsp.gate.review import tally, unreviewed
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.upkeep import gc
from tests.review.forge import Forge
from tests.review.helpers import TEXT, by_hand, ids, shown

TEN = {"a.txt": [("line 10", "ten")]}


@pytest.fixture
def forge(ws, agent):
    return Forge(ws)


def propose(ws, agent, branch):
    """The agent commits what it has changed to a new branch, and pushes that."""
    ws.run_in_place(f"git switch -qc {branch} && git add -A && git commit -qm work && git push -q origin HEAD", agent)


def pull(ws):
    ws.sh("git switch -q main && git pull -q --no-rebase --no-edit")


def function(name, value):
    return f"\n\ndef {name}():\n    return {value}\n"


def test_after_fifteen_squashed_features_the_review_holds_only_todays_work(ws, agent, forge):
    agent.make("shop.py", '"""The shop."""\n')
    for number in range(1, 16):
        agent.implement("shop.py", ws.read("shop.py") + function(f"feature_{number}", "None"))
        agent.implement("shop.py", ws.read("shop.py").replace("return None", f"return {number} * 100"))
        agent.make(f"docs/feature_{number}.md", f"# Feature {number}\n")
        agent.edit("a.txt", f"line {number:02}\n", "")
        if number % 3 == 0:
            agent.edit("shop.py", f"return {number - 2} * 100", f"return feature_{number}()")
        propose(ws, agent, f"feature-{number}")
        forge.merge(f"feature-{number}")
        if number == 7:
            forge.colleague_runs("sed -i 's/return 5 . 100/raise NotImplementedError/' shop.py")
        pull(ws)
    agent.edit("shop.py", "return 14 * 100", "return 1400")

    assert shown(ws) == {"shop.py": [("    return 14 * 100", "    return 1400")]}
    assert unreviewed.waiting_paths(ws.house) == ["shop.py"]
    assert len(ws.facts("house.merged")) == 15
    assert ws.facts("house.kept") == []


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_fetch_is_enough_and_work_since_the_push_still_waits(ws, agent, forge, how):
    agent.edit("a.txt", "line 10", "ten")
    agent.edit("a.txt", "line 03\n", "")
    propose(ws, agent, "topic")
    agent.edit("a.txt", "ten", "TEN")
    agent.edit("a.txt", "line 11", "eleven")
    forge.colleague_runs("sed -i 's/line 18/theirs/' a.txt")
    forge.merge("topic", how)
    assert shown(ws) == {"a.txt": [("line 03", ""), ("line 10\nline 11", "TEN\neleven")]}

    ws.sh("git fetch -q")

    assert shown(ws) == {"a.txt": [("ten\nline 11", "TEN\neleven")]}


def test_the_record_tells_merged_from_kept_and_how_each_was_kept(ws, agent, forge):
    trials = [agent.edit(path, "line 10", "ten").trial for path in ("a.txt", "b.txt")]
    trials += [agent.make(path, "new\n").trial for path in ("committed.txt", "merged.txt")]
    keep(ws.house, Selection(hunks=ids(ws, "a.txt")), "test")
    keep(ws.house, Selection(["b.txt"]), "test")
    ws.sh("git add committed.txt && git commit -qm mine")
    propose(ws, agent, "topic")
    forge.merge("topic")
    pull(ws)

    files = ws.json("diff", "--all")["files"]

    assert [file["path"] for file in files if file["hunks"][0]["merged"]] == ["merged.txt"]
    ws.house.ledger.rebuild_views()
    clearances = [ws.house.history.of_trial(trial)[0].clearance_of("+0") for trial in trials]
    assert clearances == ["hunk", "bulk", "commit", "merged"]


def test_every_kind_of_change_is_merged_even_if_a_formatter_ran_before_the_commit(ws, agent, forge):
    agent.make("pkg/__init__.py", "")
    agent.make("call.py", "print('one', 'two')\n")
    ws.run_in_place("mv b.txt c.txt && chmod +x a.txt && printf '\\0\\1' > picture.png", agent)
    ws.write("call.py", 'print(\n    "one",\n    "two",\n)\n')
    propose(ws, agent, "topic")
    forge.merge("topic")
    pull(ws)

    assert shown(ws) == {}
    assert ws.pending() == []
    assert unreviewed.waiting_paths(ws.house) == []


def test_a_colleagues_lines_that_only_resemble_the_agents_merge_nothing(ws, agent, forge):
    agent.implement("a.txt", TEXT.replace("line 05", "limit = 1") + function("mine", "None"))
    before = shown(ws)
    forge.colleague_runs(
        "sed -i 's/line 05/limit = 12/; s/line 15/limit = 1/' a.txt"
        " && printf '\\n\\ndef theirs():\\n    return None\\n' >> a.txt"
    )
    ws.sh("git fetch -q")

    assert shown(ws) == before
    assert ws.facts("house.merged") == []


def test_a_line_that_was_on_main_before_the_agent_wrote_it_again_waits(ws, agent, forge):
    forge.colleague_runs("sed -i 's/line 10/ten/' a.txt")
    forge.colleague_runs("sed -i 's/ten/10/' a.txt")
    ws.sh("GIT_COMMITTER_DATE='2001-01-01T00:00:00Z' git pull -q")
    agent.edit("a.txt", "10", "ten")
    forge.colleague_runs("sed -i 's/line 01/one/' a.txt")
    ws.sh("git fetch -q")

    assert shown(ws) == {"a.txt": [("10", "ten")]}


def test_the_question_about_a_merged_change_closes_and_counts_as_no_yes(ws, agent, forge):
    ws.run_in_place("rm b.txt", agent)
    (question,) = ws.pending()
    propose(ws, agent, "topic")
    assert ws.pending() == [question]
    forge.merge("topic")
    pull(ws)

    assert ws.pending() == []
    assert ws.house.views.question(question.id).ending.why == "upstream"
    assert ws.house.history.entry(question.trial, "b.txt").clearance_of("-0") == "merged"
    assert ws.answers() == []


@pytest.mark.parametrize(
    "publishing",
    [
        "git push -q origin topic:main",
        "git switch -q main && git merge -q --no-ff --no-edit topic && git push -q",
        "sh ../release.sh",
        "git push -q ../forge.git HEAD:main",
        "sh ../gh pr merge --squash",
    ],
)
def test_what_the_agent_itself_put_on_main_still_waits_and_the_next_feature_does_not(ws, agent, forge, publishing):
    (ws.root.parent / "release.sh").write_text("git push -q origin topic:main")
    (ws.root.parent / "gh").write_text(forge.merge_command("topic"))
    agent.edit("a.txt", "line 10", "ten")
    propose(ws, agent, "topic")
    ws.run_in_place(publishing, agent)
    pull(ws)
    assert shown(ws) == TEN

    agent.edit("a.txt", "line 11", "eleven")
    propose(ws, agent, "next")
    forge.merge("next")
    pull(ws)

    assert shown(ws) == TEN


def test_a_merge_that_the_agent_queued_still_waits(ws, agent, forge):
    agent.edit("a.txt", "line 10", "ten")
    propose(ws, agent, "topic")
    (ws.root.parent / "gh").write_text("")
    ws.run_in_place("sh ../gh pr merge --auto --squash", agent)
    ws.sh(f"export GIT_COMMITTER_DATE='2090-01-01T00:00:00Z' && {forge.merge_command('topic')}")
    pull(ws)

    assert shown(ws) == TEN


def test_the_persons_own_push_of_an_agents_commit_merges_it(ws, agent, forge):
    agent.edit("a.txt", "line 10", "ten")
    ws.run_in_place("git commit -qam work", agent)
    assert shown(ws) == TEN
    ws.sh("git push -q")

    assert shown(ws) == {}


@pytest.mark.parametrize(
    "rewriting",
    [
        "git commit -q --amend -m better",
        "git reset -q --soft main && git commit -qm squashed",
        "git switch -q main && git commit -qm on --allow-empty && git switch -q topic && git rebase -q main",
        "git switch -q main && git merge -q --squash topic && git commit -qm squashed",
    ],
)
def test_rewriting_an_agents_commit_keeps_nothing(ws, agent, rewriting):
    ws.run_in_place("git switch -qc topic && sed -i 's/line 10/ten/' a.txt && git commit -qam work", agent)
    ws.sh(rewriting)

    assert shown(ws) == TEN


def test_an_amend_keeps_only_what_the_person_adds_to_the_commit(ws, agent):
    ws.run_in_place("sed -i 's/line 10/ten/' a.txt && git commit -qam work", agent)
    agent.edit("a.txt", "line 15", "fifteen")
    ws.sh("git commit -qa --amend --no-edit")

    assert shown(ws) == TEN


def test_gc_on_another_branch_keeps_nothing_and_drops_nothing_that_waits(ws, agent):
    agent.edit("a.txt", "line 10", "draft")
    agent.edit("a.txt", "draft", "ten")
    ws.run_in_place("git switch -qc topic && git commit -qam work", agent)
    ws.sh("git switch -q main")
    for digest in ws.house.contents.digests():
        os.utime(ws.house.contents.path(digest), (0, 0))

    gc.collect_garbage(ws.house, days=0)
    ws.sh("git switch -q topic")

    assert shown(ws) == TEN


def test_while_git_has_not_moved_no_process_is_started(ws, agent, forge, monkeypatch):
    agent.edit("a.txt", "line 10", "ten")
    agent.make("gone.txt", "deleted by the person\n")
    os.unlink(ws.root / "gone.txt")
    assert shown(ws) == TEN
    by_hand(ws, "a.txt", "line 01", "one")
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *arguments, **_: pytest.fail(f"started {arguments[1]}"))

    assert shown(ws) == TEN
    assert tally.summary(ws.house, agent.id).startswith("This prompt changed 1 file")


def test_the_line_at_the_end_of_a_turn_counts_that_prompts_work_first(ws, agent):
    for name in ("one", "two"):
        agent.make(f"{name}.txt", "earlier\n")
    agent.prompt("look around")
    assert tally.summary(ws.house, agent.id) == "2 changed files still wait for your review. Run `house diff`."

    agent.make("three.txt", "new\n")
    agent.edit("a.txt", "line 10", "ten")
    own = "This prompt changed 2 files (1 not named in your prompts)."
    assert tally.summary(ws.house, agent.id) == f"{own} 2 earlier ones still wait. Run `house diff`."

    keep(ws.house, Selection(["one.txt", "two.txt"]), "test")
    assert tally.summary(ws.house, agent.id) == f"{own} Run `house diff`."
