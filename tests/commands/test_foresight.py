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
    agent.runs("echo z = 3 > new.py; git add new.py; git commit -qm agents; sleep 1")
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


def test_a_write_that_waits_for_its_file_to_be_missing_is_no_change_to_it(ws, start):
    agent = start()
    guarded = [
        "[ -f .env ] || cp .env.example .env",
        "test ! -e .env && echo made && echo A=1 > .env",
        "if [[ ! -f .env ]]; then cp .env.example .env; fi",
        'cd src && [ -f "../.env" ] || echo A=1 > ../.env',
    ]
    all_come_to([("protected", "create .env")], agent, *guarded)
    ws.write(".env", "A=0\n")
    all_come_to([], agent, *guarded)
    all_come_to(
        [("protected", "change .env")],
        agent,
        "[ -f .env ] && echo A=1 >> .env",
        "[ -f other ] || echo A=1 >> .env",
        "[ -f .env ] || touch .env; echo A=1 >> .env",
        "[ -f .env ] || touch .env && echo A=1 >> .env",
        "if [ ! -f .env ]; then echo none; else echo A=1 >> .env; fi",
    )


def test_the_persons_lines_are_not_lost_under_a_file_that_is_moved_or_copied_over_them(ws, start):
    agent = start()
    append(ws, "app.py", MINE)
    ws.write("app.py.bak", ws.read("app.py"))
    all_come_to(
        DISCARDS_MINE, agent, "mv src/util.py app.py", "cp -f src/util.py app.py", "git mv -f src/util.py app.py"
    )
    all_come_to(
        [],
        agent,
        "mv app.py.bak app.py",
        "cp -n src/util.py app.py",
        "sed s/1/2/ app.py > src/util.py && mv src/util.py app.py",
        "mv app.py old.py && mv src/util.py app.py",
        "cp app.py src/util.py",
    )


def test_a_stash_that_will_fail_to_apply_is_not_dropped_after_that(ws, start):
    append(ws, "app.py", MINE)
    ws.sh("git stash")
    agent = start()
    all_come_to([], agent, "git stash apply; git stash drop")
    agent.edit("app.py", "return 1", "return 10")
    lost = [("discards", "discard 2 lines that you wrote in app.py, which stash@{0} holds")]
    all_come_to(lost, agent, "git stash apply; git stash drop", "git stash pop || git stash drop")
    all_come_to([], agent, "git stash apply && git stash drop")


def test_commits_are_judged_by_the_branches_as_the_command_will_have_left_them(ws, start):
    ws.sh("git branch -M main; git update-ref refs/remotes/origin/main HEAD")
    ws.sh("git checkout -qb topic; echo y = 2 >> src/util.py; git commit -qam mine")
    agent = start()
    of_topic, of_main = (
        [("discards", f"drop 1 commit of {branch} that no other branch and no remote has")]
        for branch in ("topic", "main")
    )
    resets_main = ["git checkout main && git reset --hard origin/main", "git switch -C main origin/main"]
    resets_main += ["git branch -f main origin/main", "git checkout -B main origin/main"]
    all_come_to(
        [],
        agent,
        *resets_main,
        "git checkout main && git merge topic && git branch -D topic",
        "git branch backup && git reset --hard origin/main",
        "git tag -m before kept && git reset --hard HEAD~",
        "git checkout -b try && git reset --hard main",
        "git switch -c backup && git switch - && git reset --hard main",
        "git push -u origin topic && git checkout main && git branch -D topic",
        "git commit --allow-empty -m x && git reset --hard HEAD^",
    )
    all_come_to(
        of_topic,
        agent,
        "git branch backup main && git reset --hard main",
        "git branch --list backup; git tag -l kept; git reset --hard main",
        "git switch main && git push && git switch - && git reset --hard @~1",
        "git branch backup && git switch main && git branch -D backup topic",
        "git commit --allow-empty -m x && git reset --hard HEAD~2",
    )
    ws.sh("git checkout -q main; echo z = 3 >> app.py; git commit -qam more; git checkout -q topic")
    all_come_to(of_main, agent, *resets_main, "git switch main; git reset --hard HEAD~")


def test_the_persons_lines_are_not_lost_by_way_of_a_commit_of_the_agents(ws, start):
    ws.sh("git branch -M main")
    agent = start()
    agent.edit("src/util.py", "x = 1", "x = 2")
    dropping = [
        "git add -A && git commit -m wip && git reset --hard HEAD~1",
        "git checkout -b try && git commit -am try && git checkout main && git branch -D try",
    ]
    all_come_to([], agent, *dropping)
    append(ws, "app.py", MINE)
    all_come_to(DISCARDS_MINE, agent, *dropping)
    all_come_to(
        [],
        agent,
        "git commit -am wip && git branch kept && git reset --hard HEAD~1",
        "git switch -c try && git commit -am try && git switch main && git merge try && git branch -D try",
    )
    agent.runs("git checkout -qb try && git commit -qam try")
    held = [("discards", "discard 2 lines that you wrote in app.py (committed only on try)")]
    all_come_to(held, agent, "git checkout main && git branch -D try", "git reset --hard main")
