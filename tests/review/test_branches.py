"""What the review shows of one branch's work while another is checked out."""

import subprocess

import pytest

from house_lsp.errors import HouseError
from house_lsp.gate.questions.answer import approve
from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.cache import ReviewCache
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection
from tests.review.helpers import TEXT, by_hand, shown

COMMIT = "git add -A && git commit -qm work"


def edited(ws):
    return [hunk.edited for file in unreviewed.files(ws.house) for hunk in file.hunks]


@pytest.mark.parametrize("was_committed", [True, False])
def test_a_deleted_line_neither_waits_nor_returns_on_a_branch_that_never_had_it(ws, agent, was_committed):
    ws.sh("git switch -qc topic")
    by_hand(ws, "a.txt", "line 10\n", "line 10\nonly on the topic\n")
    ws.write("topic.txt", "only on the topic\n")
    by_hand(ws, "a.txt", "line 20\n", "line 20\nmine\n")
    if was_committed:
        ws.sh(COMMIT)
    agent.edit("a.txt", "only on the topic\n", "")
    ws.run_in_place(COMMIT, agent)
    ws.sh("git switch -q main")

    assert shown(ws) == {}
    with pytest.raises(HouseError):
        undo_selection(ws.house, Selection(session=agent.id), "test")
    assert ws.read("a.txt") == TEXT
    keep(ws.house, Selection(), "test")
    ws.sh("git switch -q topic")
    assert shown(ws) == {"a.txt": [("only on the topic", "")]}


def test_a_deleted_file_stays_away_from_a_branch_that_never_had_it_and_an_editor_sees_that(ws, agent):
    ws.sh("git switch -qc topic")
    agent.make("topic.txt", "draft\n")
    cache = ReviewCache(ws.house)
    keep(ws.house, Selection(), "test")
    ws.run_in_place(COMMIT, agent)
    approve(ws.house, agent.delete("topic.txt").question, "test", unseen=True)
    ws.run_in_place(COMMIT, agent)
    cache.refresh()
    assert [file.whole.status for file in cache.files] == ["deleted"]

    ws.sh("git switch -q main")

    assert cache.refresh()
    assert cache.files == []
    with pytest.raises(HouseError):
        undo_selection(ws.house, Selection(trial=ws.house.history.latest().trial), "test")
    assert not (ws.root / "topic.txt").exists()


@pytest.mark.parametrize(
    "carrying",
    [
        "git switch -qc topic",
        f"git switch -qc topic && {COMMIT}",
        f"git switch -qc topic && {COMMIT} && git switch -qc next",
    ],
)
def test_work_that_is_carried_to_a_new_branch_is_all_there(ws, agent, carrying):
    by_hand(ws, "a.txt", "line 05\n", "line 05\nnever committed\n")
    agent.edit("a.txt", "never committed\n", "")
    agent.edit("a.txt", "line 15", "timeout = 30")
    by_hand(ws, "a.txt", "timeout = 30", "timeout = 30  # seconds")
    ws.run_in_place(carrying, agent)

    assert shown(ws)["a.txt"][0] == ("never committed", "")
    assert edited(ws) == [False, True]


def test_a_deletion_that_an_agent_squashes_into_main_waits_there(ws, agent):
    ws.run_in_place(f"git switch -qc topic && sed -i '/line 10/d' a.txt && {COMMIT}", agent)
    ws.run_in_place(f"git switch -q main && git merge -q --squash topic && {COMMIT} -m squashed", agent)

    assert shown(ws) == {"a.txt": [("line 10", "")]}


@pytest.mark.parametrize("putting_away", [COMMIT, "git stash -q"])
def test_a_similar_line_on_another_branch_is_not_the_agents_line_edited(ws, agent, putting_away):
    ws.sh("git switch -qc other && sed -i 's/line 10/retry_timeout = 60/' a.txt")
    ws.sh("GIT_COMMITTER_DATE=2001-01-01T00:00:00Z git commit -qam 'long before the agent'")
    ws.sh("git switch -qc topic main")
    agent.edit("a.txt", "line 10", "retry_timeout = 30")
    ws.run_in_place(putting_away, agent)
    ws.sh("git switch -q other")
    assert shown(ws) == {}

    agent.edit("a.txt", "line 01", "one")
    assert shown(ws) == {"a.txt": [("line 01", "one")]}


def test_on_the_same_branch_git_is_not_asked(ws, agent, monkeypatch):
    agent.edit("a.txt", "line 10\n", "")
    agent.edit("a.txt", "line 15", "timeout = 30")
    by_hand(ws, "a.txt", "timeout = 30", "timeout = 60")
    before = shown(ws)
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *arguments, **_: pytest.fail(f"started {arguments[1]}"))

    assert shown(ws) == before


def test_git_is_started_no_oftener_for_more_files_that_wait_on_another_branch(ws, monkeypatch):
    paths = [f"part {number}.txt" for number in range(5)]
    for path in paths:
        ws.write(path, TEXT)
    ws.commit()
    ws.sh("git switch -qc topic")
    ws.run_in_place(f"sed -i '/line 10/d; s/line 05/line 5/' part* && {COMMIT}", ws.session(mode="review"))
    ws.sh("git switch -q main")
    assert shown(ws) == {}
    starts, start = [], subprocess.Popen.__init__
    monkeypatch.setattr(
        subprocess.Popen, "__init__", lambda *given, **named: starts.append(1) or start(*given, **named)
    )

    def starts_for(read):
        starts.clear()
        read()
        return len(starts)

    for_one = starts_for(lambda: unreviewed.files(ws.house, Selection(paths[:1])))
    assert starts_for(lambda: unreviewed.files(ws.house)) == for_one == 1
    assert starts_for(ReviewCache(ws.house).refresh) == 1
