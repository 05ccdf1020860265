"""What a command does is judged alike, whether it is held in the sandbox or observed in place."""

import sys

import pytest

from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection


@pytest.fixture(params=["held", "observed", "observed without git"])
def way(request, ws):
    for path in ("old.txt", "named.txt", "dir/a.txt", "dir/sub/b.txt"):
        ws.write(path, f"one\ntwo\n{path}\n")
    ws.write("build/old.o", "1")
    ws.write(".env", "KEY=1")
    ws.write(".gitignore", "build/\n*.log\n.env\n")
    if request.param != "observed without git":
        ws.commit()
    return request.param.split()[0]


@pytest.fixture
def command(request, way):
    return request.getfixturevalue("hold" if way == "held" else "watch")


@pytest.mark.parametrize(
    ("text", "report"),
    [
        ("sed -i s/one/1/ old.txt", {"old.txt": "modified"}),
        ("echo 3 | tee -a old.txt && false", {"old.txt": "modified"}),
        (f"{sys.executable} -c \"open('old.txt', 'w').write('x')\"", {"old.txt": "modified"}),
        ("rm old.txt", {"old.txt": "deleted"}),
        ("rm old.txt && echo new > old.txt", {"old.txt": "modified"}),
        ("mv old.txt new.txt", {"old.txt": "deleted", "new.txt": "added"}),
        ("chmod +x old.txt", {"old.txt": "modified"}),
        ("cp -p old.txt o && sed -i s/one/ONE/ old.txt && touch -r o old.txt && rm o", {"old.txt": "modified"}),
        ("ln -s old.txt link", {"link": "added"}),
        ("ln -sf named.txt old.txt", {"old.txt": "modified"}),
        ("echo KEY=2 > .env", {".env": "modified"}),
        ("rm -r dir", {"dir/a.txt": "deleted", "dir/sub/b.txt": "deleted"}),
        ("rm -r dir && mkdir dir && echo x > dir/a.txt", {"dir/a.txt": "modified", "dir/sub/b.txt": "deleted"}),
        ("mv dir/sub lib", {"dir/sub/b.txt": "deleted", "lib/b.txt": "added"}),
        ("echo old.txt >> .gitignore && echo x > old.txt", {".gitignore": "modified", "old.txt": "modified"}),
    ],
    ids=lambda value: value[-40:] if isinstance(value, str) else "",
)
def test_a_change_to_an_unnamed_file_raises_one_question_and_a_no_leaves_the_bytes(ws, way, command, text, report):
    before = ws.tree()
    command(ws.session(), text)
    (question,) = ws.pending()
    assert question.kind == way
    assert {change.path: change.status for change in ws.house.views.trial(question.trial).changes} == report
    assert (ws.tree() == before) == (way == "held")
    ws.deny(question.id)
    assert ws.tree() == before


@pytest.mark.parametrize(
    "text",
    [
        "rm -r dir && echo file > dir",
        "rm old.txt && mkdir -p old.txt/in && echo x > old.txt/in/f",
        "rm -r dir/sub && ln -s .. dir/sub",
        "mv dir lib && chmod 700 lib/a.txt && printf '\\0\\377' > blob",
    ],
)
def test_a_yes_gives_what_the_command_did_and_undo_gives_back_what_was_there(ws, command, tmp_path, text):
    before, agent = ws.tree(), ws.session()
    ws.sh("cp -a . ../plain")
    plain = type(ws)(tmp_path / "plain")
    plain.sh(text)
    command(agent, text)
    ws.approve(ws.pending()[0].id)
    assert ws.tree() == plain.tree()
    assert ws.sh("find . -type d | grep -v .git | sort") == plain.sh("find . -type d | grep -v .git | sort")
    undo_selection(ws.house, Selection(session=agent.id), "test")
    assert ws.tree() == before


def test_a_folder_that_became_a_file_can_be_denied(ws, command):
    before = ws.tree()
    command(ws.session(), "rm -r dir old.txt && echo file > dir && mkdir old.txt && echo x > old.txt/f")
    ws.deny(ws.pending()[0].id)
    assert ws.tree() == before


def test_what_a_command_adds_is_brought_and_a_formatter_over_named_and_brought_files_asks_nothing(ws, command):
    agent = ws.session("fix named.txt")
    command(agent, "mkdir -p gen/empty && echo one > gen/new.txt")
    assert agent.reasons(agent.edit("gen/new.txt", "one", "one more")) == ["brought"]
    command(agent, "sed -i s/one/1/ named.txt gen/new.txt && touch old.txt && sed -i s/absent/x/ dir/a.txt")
    assert (ws.read("gen/new.txt"), ws.read("named.txt")[0], ws.pending()) == ("1 more\n", "1", [])
    assert (ws.root / "gen/empty").is_dir()
    assert list(ws.facts("session.trial_run_recorded")[-1].data["report"]) == ["gen/new.txt", "named.txt"]


def test_ignored_files_pass_unjudged(ws, command):
    venv = "mkdir .venv && echo '*' > .venv/.gitignore && ln -s /bin/sh .venv/python"
    command(ws.session(), f"rm build/old.o && echo 2 > build/new.o && echo x > dir/run.log && {venv}")
    assert {"build/new.o", "dir/run.log", ".venv/python"} <= ws.tree().keys()
    assert "build/old.o" not in ws.tree()
    assert not ws.facts("session.trial_run_recorded")


@pytest.mark.parametrize("then", ["true", "echo three >> moved.txt"])
def test_a_file_that_a_command_moved_keeps_its_origin(ws, command, then):
    agent = ws.session("rename named.txt")
    command(agent, f"mv named.txt moved.txt && {then}")
    assert not ws.pending()
    assert agent.edit("moved.txt", "one", "1").state == "held"


def test_a_file_that_a_command_deleted_is_not_new_when_it_is_written_again(ws, way, command):
    agent = ws.session()
    command(agent, "rm old.txt")
    if way == "held":
        ws.approve(ws.pending()[0].id, "once")
    assert agent.make("old.txt", "mine now").state == "held"


def test_a_command_does_not_write_the_rules_that_judge_it(ws, command):
    agent = ws.session()
    command(agent, "printf '[gate]\\nallow = [\"**\"]' > house.toml && echo x > old.txt")
    assert sorted(ws.pending()[0].paths) == ["house.toml", "old.txt"]
    assert agent.edit("dir/a.txt", "one", "1").state == "held"


def test_a_huge_file_a_fifo_and_a_link_loop_hang_nothing(ws, command):
    ws.sh("truncate -s 5G huge && mkfifo pipe && ln -s loop loop && ln -s . dir/self")
    command(ws.session(), "echo x > new.txt && mkfifo other")
    assert [list(fact.data["report"]) for fact in ws.facts("session.trial_run_recorded")] == [["new.txt"]]
