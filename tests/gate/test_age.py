"""Work whose answer doesn't grow stays as it is while a house ages. Each test counts the work at two sizes."""

import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, contextmanager

import pytest

from house_lsp import progress
from house_lsp.gate.history import elsewhere, prompts
from house_lsp.gate.history.blame import BlameCache, blame
from house_lsp.gate.review import comments, hunks
from house_lsp.gate.review.catching_up.catch_up import catch_up
from house_lsp.gate.sessions import commands_run
from house_lsp.gate.trust.grants import grants
from house_lsp.gate.trust.instructions import Instructions
from house_lsp.gate.upkeep import gc
from house_lsp.ledger import facts, store
from house_lsp.ledger.database import Database
from house_lsp.ledger.history import WAITING
from house_lsp.legs import counted, ending, untold
from house_lsp.rules.blame.trace import TextVersion, Trace, advance
from house_lsp.rules.diff import hunks as diff
from house_lsp.rules.diff.following import follow_persons_change
from house_lsp.rules.requests import naming
from house_lsp.server.buffers.unsaved import OpenBuffers
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.traits import ClientTraits
from house_lsp.server.protocol.uris import Addresses
from house_lsp.workspace import disk
from house_lsp.workspace.git import dot_git
from tests.support import aging
from tests.support.aging import FILES

_STEPS_BY_CHANCE = 20  # SQLite takes a few more where a random id isn't the last in an index


@contextmanager
def counting(**functions):
    """Counts the calls of some functions, each given as its owner and its name."""
    counts = Counter()

    def counted_as(label, function):
        return lambda *given, **named: counts.update([label]) or function(*given, **named)

    with pytest.MonkeyPatch.context() as patch:
        for label, (owner, name) in functions.items():
            patch.setattr(owner, name, counted_as(label, getattr(owner, name)))
        yield counts


def calls(owner, name, action):
    with counting(calls=(owner, name)) as counts:
        action()
    return counts["calls"]


def facts_read(action):
    return calls(store, "_decoded", action)


def sqlite_steps(house, action):
    steps = []
    house.ledger.db._connection.set_progress_handler(lambda: steps.append(None), 1)
    action()
    house.ledger.db._connection.set_progress_handler(None, 1)
    return len(steps)


def lines_run(action):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(earlier)
    return count


@contextmanager
def serving(ws):
    with ExitStack() as stack:
        yield ServedHouse(stack, ClientTraits(Addresses(str(ws.root)), "utf-16", plugin=True), print)


@pytest.fixture
def agent(ws):
    ws.write("a.txt", "0\n")
    return ws.session("Change a.txt", mode="review")


def edit_often(agent, times):
    for _ in range(times):
        agent.implement("a.txt", f"{agent.house.ledger.last_seq()}\n")


def test_a_step_with_no_news_reads_none_of_the_sessions_earlier_changes(ws, agent):
    def step_after(edits):
        edit_often(agent, edits)
        untold.take(ws.house, agent.id)
        return sqlite_steps(ws.house, lambda: untold.take(ws.house, agent.id))

    assert step_after(20) == pytest.approx(step_after(30), abs=_STEPS_BY_CHANCE)
    comments.comment(ws.house, "a.txt", None, "Why?", "test")
    assert "The person comments on a.txt: Why?" in untold.take(ws.house, agent.id)


def test_a_keep_does_not_read_the_files_reviewed_history(ws, agent):
    def recording_a_keep_after(edits):
        edit_often(agent, edits)
        parts = [{"trial": ws.house.history.latest().trial, "path": "a.txt"}]
        return sqlite_steps(ws.house, lambda: ws.forge(None, facts.KEPT, {"by": "", "parts": parts}))

    assert recording_a_keep_after(2) == pytest.approx(recording_a_keep_after(20), abs=_STEPS_BY_CHANCE)


def test_the_end_of_a_turn_reads_only_the_latest_test_run(ws, agent):
    commands_run.record_command(ws.house, agent.id, "pytest", 1)

    def end_after(commands):
        for _ in range(commands):
            commands_run.record_command(ws.house, agent.id, "ls", 0)
        return facts_read(lambda: ending.close(ws.house, agent.id))

    assert end_after(2) == end_after(20)
    assert commands_run.failing_tests(ws.house, agent.id) == "pytest"


def test_a_prompts_words_are_found_without_reading_the_other_prompts(ws, agent):
    edit_often(agent, 1)

    def title_and_blame_after(count):
        for number in range(count):
            agent.prompt(f"Go on, {number}")
        return facts_read(lambda: (hunks.prompt_title(ws.house, agent.id, 2), blame(ws.house, "a.txt")))

    title_and_blame_after(1)
    assert title_and_blame_after(2) == title_and_blame_after(20)
    assert hunks.prompt_title(ws.house, agent.id, 4) == "Go on, 1"


def test_the_latest_prompts_are_listed_without_reading_the_old_sessions(ws):
    for number in range(30):
        ws.session(f"Task {number}")
    assert facts_read(lambda: prompts.list_prompts(ws.house, most=2)) < 15  # sessions may share their millisecond
    assert prompts.list_prompts(ws.house, most=2) == prompts.list_prompts(ws.house)[:2]


def test_the_editor_reads_only_the_legs_that_it_lists(ws, agent):
    def refresh_after(turns):
        for _ in range(turns):
            counted.record_prompt(ws.house, agent.id, "auto", "Go on")
        served.catch_up(buffers)
        counted.record_step(ws.house, agent.id)
        return facts_read(lambda: served.catch_up(buffers))

    with serving(ws) as served:
        buffers = OpenBuffers()
        assert refresh_after(60) == refresh_after(40)
        legs = [leg.text for leg in served.snapshot.sessions[0].entry.all_legs]
    assert legs[0] == "50 earlier legs, which the log has"
    assert [text.split(" · ")[0] for text in legs[1:]] == [f"prompt {number}" for number in range(51, 101)]


def test_the_editor_reads_a_file_once_for_all_its_comments(ws, agent):
    edit_often(agent, 1)

    def listing_after(count):
        for _ in range(count):
            comments.comment(ws.house, "a.txt", 1, "Why?", "test")
        with counting(files=(disk.Disk, "text_bytes"), statements=(Database, "rows")) as counts:
            assert served.review.summary().comments
        return counts

    with serving(ws) as served:
        listing_after(1)
        assert listing_after(1) == listing_after(10)


@pytest.mark.parametrize("scope", ["file", "folder", "prompt"])
def test_a_file_is_judged_without_reading_the_answers_and_comments_about_others(ws, scope):
    agent = ws.session()

    def standing_of(path):
        return Instructions(ws.house, agent.id).standing(path, None, [])

    def judging_after(numbers):
        for number in numbers:
            ws.write(path := f"{number}/a.txt", "before\n")
            ws.approve(agent.implement(path, "after\n").question, scope)
            comments.comment(ws.house, path, None, "Why?", "test")
            agent.prompt("Go on")
        return facts_read(lambda: standing_of("0/b.txt"))

    assert judging_after(range(2)) == judging_after(range(2, 8))
    assert standing_of("0/a.txt").approved
    assert standing_of("0/b.txt").approved == (scope == "folder")


def test_of_many_comments_on_a_file_only_the_latest_that_stands_is_read(ws, agent):
    edit_often(agent, 1)
    agent.prompt("Don't touch a.txt")

    def standing():
        return Instructions(ws.house, agent.id).standing("a.txt", None, [])

    def judging_after(count):
        for _ in range(count):
            comments.comment(ws.house, "a.txt", None, "Why?", "test")
        return facts_read(standing)

    assert judging_after(2) == judging_after(10)
    agent.prompt("Don't touch a.txt")
    comment = comments.comment(ws.house, "a.txt", None, "Or do", "test")
    assert standing().excluded is None
    comments.withdraw(ws.house, comment.id, "test")
    assert standing().excluded == "ban"


def test_a_files_first_change_reads_no_long_question_that_only_quotes_it(tmp_path, monkeypatch):
    claude = aging.with_pasted_prompts(tmp_path / "ws", 3)
    with claude.ws.house as house:
        (session,) = house.views.sessions()
        read, reading = [], naming._reading
        monkeypatch.setattr(naming, "_reading", lambda text, *rest: read.append(text[:20]) or reading(text, *rest))

        def standing():
            return Instructions(house, session.id).standing(FILES[0], house.disk.version(FILES[0]), [])

        assert not standing().named
        assert read == []
        claude.prompt(f"Why is this?\n{aging.trace(0)}ERROR: don't touch src/")
        assert standing().excluded == "ban"
        claude.prompt(f"Why does src/*.py do this?\n{aging.trace(0)}")
        assert standing().named


def test_many_new_commits_start_git_no_more_often_than_a_few(tmp_path):
    def starts_for(count):
        with aging.with_unseen_commits(tmp_path / str(count), count).ws.house as house:
            starts = calls(subprocess.Popen, "__init__", lambda: catch_up(house, in_a_hook=True))
            assert house.history.paths(WAITING) == FILES[:2]
            return starts

    assert starts_for(7) == starts_for(21)


def test_other_worktrees_cost_a_hook_and_a_hover_nothing_and_are_each_opened_a_few_times_for_the_prompts(tmp_path):
    def costs(size):
        claude = aging.with_worktrees(tmp_path / str(size), size)
        with claude.ws.house as house:
            opened = calls(Database, "__init__", lambda: prompts.list_prompts_of_all_worktrees(house))
            cache, text = BlameCache(house), claude.ws.read(FILES[1])
            cache.line(FILES[1], 1, text)
            return {
                "hover": calls(Database, "__init__", lambda: cache.line(FILES[1], 1, f"typed = 1\n{text}")),
                "blame": calls(Database, "__init__", lambda: blame(house, FILES[1])),
                "hook": calls(dot_git, "first_line", lambda: claude.prompt("Go on")),
                "prompts, less three for each worktree": opened - 3 * size,
            }

    assert costs(1) == costs(4)


def test_only_the_likeliest_files_of_all_the_worktrees_are_searched_for_new_lines(tmp_path):
    claude = aging.with_worktrees(tmp_path, 8)
    with claude.ws.house as house:
        blame(house, FILES[1])
        assert calls(elsewhere._Source, "__init__", lambda: blame(house, FILES[9])) == 6  # this one's own, and five


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit")
def test_blame_reads_more_worktrees_than_the_limit_on_open_files_has_room_for(tmp_path):
    ws = aging.with_worktrees(tmp_path, 6).ws
    ws.house.close()
    ws.write(FILES[5], (tmp_path / "5" / FILES[5]).read_text())
    shown = ws.sh(f"ulimit -Sn 24; {sys.executable} -m house_lsp blame {FILES[5]}")
    assert f"in the worktree {tmp_path.resolve() / '5'}" in shown


@pytest.mark.parametrize(
    ("work", "stage"),
    [
        (lambda house: blame(house, "a.txt"), "Reading the history"),
        (grants, "Reading your answers"),
        (gc.check_ledger, "Checking the record"),
        (gc.rebuild_views, "Rebuilding the record's tables"),
    ],
)
def test_work_that_grows_with_the_record_shows_its_progress(ws, agent, monkeypatch, work, stage):
    edit_often(agent, 2)
    stages, count = [], progress._Reporter.count
    monkeypatch.setattr(progress._Reporter, "count", lambda *given: stages.append(given[1]) or count(*given))
    with progress.reported_to(print):
        work(ws.house)
    assert stage in stages


def test_a_step_of_blame_does_not_visit_the_lines_that_left_long_ago():
    def version(number):
        return TextVersion(str(number), ["first = 1\n", f"value = {1000 + number}\n", "last = 1\n"])

    def step_after(count):
        trace = Trace()
        for number in range(count):
            trace = advance(trace, "a.py", version(number - 1).texts, version(number)).trace
        return lines_run(lambda: advance(trace, "a.py", version(count - 1).texts, version(100)))

    assert step_after(5) == step_after(50)


def test_typing_at_both_ends_of_a_long_file_is_compared_once_and_by_runs_of_lines():
    old = [f"value_{number} = {number}\n" for number in range(2000)]
    new = ["typed = 1\n", *old, "typed = 2\n"]
    assert calls(diff, "_slid_into_place", lambda: follow_persons_change("a.py", old, new)) == 1
    assert lines_run(lambda: diff.differences(old, new)) < 3 * len(old)
