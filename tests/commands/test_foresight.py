"""What the gate foresees of a command, in a real repository."""

import pytest

from house_lsp.gate import modes
from house_lsp.gate.sessions.commands_run import record_command
from house_lsp.workspace.git.repository import Repository

MINE = "\n\ndef mine():\n    return 3\n"
DISCARDS_MINE = [("discards", "discard 2 lines that you wrote in app.py")]


def foreseen(agent, *commands):
    return {command: agent.foresees(command) for command in commands}


def all_come_to(expected, agent, *commands):
    assert foreseen(agent, *commands) == dict.fromkeys(commands, expected)


def append(ws, path, text):
    ws.write(path, ws.read(path) + text)


def test_a_banned_file_may_be_read_but_not_written_moved_or_deleted(ws, start):
    agent = start()
    ws.write("build/constants.txt", "built")
    (ws.root / "link").symlink_to("src/constants.py")
    all_come_to(
        [("excluded", "change src/constants.py")],
        agent,
        "sed -i s/1/2/ src/constants.py",
        "cd src && sed -i s/1/2/ *.py",
        "echo x >> link",
        "cp /tmp/constants.py src",
        "sed s/1/2/ src/constants.py > new && mv new src/constants.py",
        'for f in src/*; do perl -pi -e s/1/2/ "$f"; done',
    )
    all_come_to([("excluded", "delete src/constants.py")], agent, "rm -r src", "git rm src/constants.py", "rm src/c*")
    assert ("excluded", "move src/constants.py") in agent.foresees("git mv src lib")
    all_come_to(
        [],
        agent,
        "cat src/constants.py > copy.py",
        "cp src/constants.py copy.py",
        "echo 'src/constants.py' > app.py",
        "sed -i s/constants.py/x/ app.py",
        "cp -n app.py src/constants.py",
        "rm src; rm -rf build; rm /tmp/constants.py",
        "git checkout -- src/constants.py",
    )


def test_a_protected_file_is_asked_about_though_it_is_ignored_and_named(ws, start):
    agent = start("Edit .env")
    all_come_to([("protected", "create .env")], agent, "echo A=1 >> .env", "cp .env.example .env")
    assert agent.foresees("echo x > .git/hooks/pre-commit") == [("protected", "create .git/hooks/pre-commit")]
    all_come_to([], agent, "echo A=1 > .env.example", "rm -f .env .git/index.lock", "sed -i s/a/b/ .env")
    modes.set_paused(ws.house, True, "test")
    assert agent.foresees("echo A=1 >> .env") == []


def test_the_persons_lines_are_not_thrown_away_though_their_file_is_named(ws, start):
    agent = start()
    agent.edit("app.py", "return 1", "return 10")
    discarding = ["git checkout -- .", "git checkout app.py", "git restore '*.py'", "cd src; git reset --hard"]
    discarding += ["git checkout -f", "git checkout HEAD app.py", "rm app.py", "git stash && git stash drop"]
    all_come_to([], agent, *discarding)
    append(ws, "app.py", MINE)
    all_come_to(DISCARDS_MINE, agent, *discarding)
    all_come_to(
        [],
        agent,
        "git checkout src",
        "cd src && git checkout -- .",
        "git stash && git reset --hard && git stash pop",
        "git add -A && git commit -m x && git reset --hard",
        "git add app.py && git checkout -- app.py",
        "sed -i s/3/4/ app.py; mv app.py main.py",
    )
    ws.sh("git add app.py")
    assert list(foreseen(agent, "git restore .", "git restore -SW .").values()) == [[], DISCARDS_MINE]


def test_untracked_and_ignored_files_are_lost_unless_the_agent_made_them(ws, start):
    agent = start()
    agent.runs("mkdir data; echo x > scratch.py; echo x > data/test.db")
    ws.write("build/notes.txt", "built")
    ws.write("server.log", "started")
    all_come_to([], agent, "git clean -fdx", "rm -rf data build scratch.py server.log")
    ws.write("drafts/idea.py", "x = 1\n")
    ws.write("data/shop.db", b"\0orders")
    idea, shop = ("discards", "discard 1 line that you wrote in drafts/idea.py"), ("discards", "delete data/shop.db")
    assert foreseen(agent, "git clean -f", "git clean -fd", "git clean -fdX", "git clean -fdx", "rm -rf data") == {
        "git clean -f": [],
        "git clean -fd": [idea],
        "git clean -fdX": [shop],
        "git clean -fdx": [idea, shop],
        "rm -rf data": [shop],
    }


def test_a_stash_is_lost_only_if_it_holds_others_lines_that_are_nowhere_else(ws, start):
    agent = start()
    agent.edit("app.py", "return 1", "return 10")
    ws.sh("git stash")
    assert agent.foresees("git stash clear") == []
    append(ws, "app.py", MINE)
    ws.sh("git stash")
    lost = [("discards", "discard 2 lines that you wrote in app.py, which stash@{0} holds")]
    all_come_to(lost, agent, "git stash drop", "git stash clear")
    all_come_to([], agent, "git stash drop 1", "git stash apply && git stash drop")
    ws.sh("git stash apply")
    assert agent.foresees("git stash drop") == []


def test_the_persons_unpushed_commits_are_not_dropped(ws, start):
    agent = start()
    ws.sh("git branch -M main; git checkout -qb topic; echo y = 2 >> src/util.py; git commit -qam mine")
    agent.runs("echo z = 3 > new.py; git add new.py; git commit -qm agents")
    lost = [("discards", "drop 1 commit of topic that no other branch and no remote has")]
    assert list(foreseen(agent, "git reset --hard HEAD~1", "git reset --hard main").values()) == [[], lost]
    assert agent.foresees("git checkout main && git branch -D topic") == lost
    assert agent.foresees("rm -rf .git") == [
        ("discards", "delete the repository .git, with 3 commits that no remote has")
    ]
    ws.sh("git checkout -q main; git merge --squash topic; git commit -qm squashed")
    assert agent.foresees("git branch -D topic") == []


def test_another_agents_lines_are_not_swept_up_while_it_is_at_work(ws, start):
    first, second = start("Fix app.py"), start("Fix util.py")
    first.edit("app.py", "return 1", "return 10")
    second.edit("src/util.py", "x = 1", "x = 2")
    lines = f"1 line that the built-in agent (session {first.id}) wrote in app.py"
    sweeping = {"git stash": "stash", "git add -A": "stage", "git add .": "stage", "git commit -am x": "commit"}
    assert foreseen(second, *sweeping) == {line: [("sweeps", f"{verb} {lines}")] for line, verb in sweeping.items()}
    all_come_to([], second, "git add src && git commit -m x", "git stash -- src", "git commit -m x src/util.py")
    ws.sh("git add app.py")
    assert second.foresees("git commit -m x") == [("sweeps", f"commit {lines}")]
    first.ends_turn()
    all_come_to([], second, *sweeping)
    assert second.foresees("git reset --hard") == [("discards", f"discard {lines}")]


def test_a_change_to_a_banned_file_is_not_pushed_while_its_question_is_open(ws, start):
    agent = start()
    ws.sh("git update-ref refs/remotes/origin/main HEAD")
    agent.runs("echo LIMIT = 2 > src/constants.py")
    pushes = [("publishes", "push the change to src/constants.py")]
    assert list(foreseen(agent, "git push", "git commit -am x && git push").values()) == [[], pushes]
    agent.runs("git commit -qam x")
    all_come_to(pushes, agent, "git push -u origin HEAD", "gh pr create --fill")
    ws.approve(ws.pending()[0].id)
    assert agent.foresees("git push") == []


def test_git_is_asked_nothing_about_a_command_that_only_reads(start, monkeypatch):
    agent = start()
    monkeypatch.setattr(Repository, "_start", pytest.fail)
    all_come_to([], agent, "git status && grep -rn LIMIT src | head", "pytest -q", 'echo "$(git log -1)"')


def test_a_path_that_no_file_can_have_is_no_hazard(start):
    all_come_to([], start(), f"rm -rf {'a' * 5000}", "echo > app.py/x", "cd \ud800; git reset --hard", "rm '[' [z-a]")


def test_a_worktree_with_uncommitted_work_is_not_removed_unasked_unless_the_session_added_it(ws, start):
    agent = start()
    for name in ("clean", "yours", "trial"):
        ws.sh(f"git worktree add -q ../{name}")
    record_command(ws.house, agent.id, "git worktree add ../trial && cd ../trial && make", 0)
    ws.sh("echo more | tee -a ../yours/app.py ../yours/new.py ../trial/app.py ../clean/run.log")
    all_come_to(
        [("discards", "remove the worktree yours, with uncommitted changes to app.py, new.py")],
        agent,
        "git worktree remove --force ../yours",
        "cd src && git worktree remove ../../yours/ -f",
    )
    all_come_to(
        [],
        agent,
        "git worktree remove ../yours",
        "git worktree remove -f ../clean",
        "git worktree remove -f ../trial",
        "git worktree remove -f ../missing; git worktree remove -f; git worktree add -f ../yours",
    )
