import os

import pytest

from house_lsp.errors import HouseError
from house_lsp.workspace.git.repository import Repository
from tests.review.helpers import shown

LINES = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture(params=["LF", "CRLF"])
def repository(request, ws):
    """main and `side` have parted, `clash` conflicts with main, and origin is one commit ahead."""
    if request.param == "CRLF":
        ws.write(".gitattributes", "* text=auto eol=crlf\n")
    for name in "abc":
        ws.write(f"{name}.txt", LINES.replace("\n", "\r\n") if request.param == "CRLF" else LINES)
    ws.commit()
    ws.sh(
        """git switch -qc side && sed -i 's/line 20/side/' a.txt && git rm -q c.txt && echo s > s.txt && chmod +x b.txt
        git add -A && git commit -qm side
        git switch -qc clash main && sed -i 's/line 10/clash/' a.txt && echo k > k.txt
        git add -A && git commit -qm clash
        git switch -q main && sed -i 's/line 10/main/' a.txt && git commit -qam main
        git clone -q . ../origin && git remote add origin ../origin
        cd ../origin && sed -i 's/line 15/pulled/' a.txt b.txt && git commit -qam ahead"""
    )


DIRTY = "sed -i 's/line 2/mine/' a.txt && echo mine > untracked.txt"


@pytest.mark.usefixtures("repository")
@pytest.mark.parametrize(
    ("before", "commands"),
    [
        ("true", ["git switch side", "git switch -"]),
        ("true", ["git pull origin main"]),
        ("true", ["git fetch && git switch -c follow --track origin/main"]),
        ("true", ["git rebase side"]),
        ("true", ["git merge side", "git reset --hard HEAD^", "git cherry-pick side"]),
        ("true", ["git merge clash; false", "git merge --abort"]),
        ("true", ["git rebase clash; false", "git rebase --abort"]),
        ("true", ["git merge --squash side"]),
        ("git fetch -q", ["git merge --squash origin/main", "git commit -m squashed"]),
        ("git fetch -q", ["git merge --squash origin/main", "git reset --hard"]),
        ("true", ["git pull --squash origin main"]),
        ("true", ["git pull --squash origin main && git commit -m squashed"]),
        ("true", ["git fetch && git merge --squash origin/main && git commit -m squashed"]),
        ("true", ["git merge --squash side && git commit -m squashed && git branch -m side done"]),
        ("true", ["git merge --no-commit side && git commit -m merged"]),
        ("true", ["git worktree add inner side", "git clone -q ../origin cloned"]),
        (DIRTY, ["git stash -u", "git stash pop"]),
        (DIRTY, ["git stash", "git pull origin main", "git stash apply"]),
        ("sed -i 's/line 15/mine/' b.txt", ["git stash", "git pull origin main", "git stash pop; false"]),
        (DIRTY, ["git stash && git pull origin main && git stash pop"]),
        (DIRTY, ["git pull --rebase --autostash origin main"]),
        (DIRTY, ["git add -A && git commit -m work"]),
        (DIRTY, ["git add -A && git commit -m work && git switch side"]),
    ],
    ids=lambda value: "; ".join(value)[:60] if isinstance(value, list) else "",
)
def test_a_file_that_followed_git_enters_no_trial(ws, watch, before, commands):
    ws.sh(before)
    agent = ws.session()
    for command in commands:
        assert watch(agent, command) == []
    assert not ws.facts("session.trial_run_recorded")


@pytest.mark.usefixtures("repository")
@pytest.mark.parametrize(
    "command",
    [
        "{edit} && git commit -am work",
        "{edit} && git commit -a --amend -m work",
        "git switch side && {edit}",
        "git switch -c new && {edit} && git commit -am work && git switch main && git merge new",
        "{edit} && git commit -am work && git pull --rebase origin main",
        "{edit} && git stash && git stash pop",
        "{edit} && git stash && git pull origin main && git stash pop",
        "git merge clash; {edit} && git add a.txt",
        "git merge clash; {edit} && git commit -am merged",
        "rm -r .git/logs && {edit} && git -c core.logAllRefUpdates=false commit -am work",
        "git checkout side -- a.txt",
        "git fetch && git merge --squash origin/main && {edit}",
        "git merge --squash side && {edit} && git commit -am squashed",
        "git switch -c new && {edit} && git commit -am work && git switch main && git merge --squash new",
        "git switch -c new && chmod 600 a.txt",
        "git switch -c new && rm a.txt",
    ],
)
def test_an_edit_is_seen_whatever_git_does_around_it(ws, watch, command):
    watch(ws.session(), command.format(edit="sed -i 's/line 5/edited/' a.txt"))
    assert [question.paths for question in ws.pending()] == [["a.txt"]]


@pytest.mark.usefixtures("repository")
@pytest.mark.parametrize(
    "command",
    ["git checkout -- .", "git clean -fd", "git reset --hard", "git stash -u && git stash drop", "git switch -f side"],
)
def test_uncommitted_work_that_a_command_discards_comes_back_byte_for_byte(ws, watch, command):
    ws.sh(DIRTY)
    before = ws.tree()
    watch(ws.session(), command)
    (question,) = ws.pending()
    assert set(question.paths) <= {"a.txt", "untracked.txt"}
    ws.deny(question.id)
    assert [ws.tree()[path] for path in ("a.txt", "untracked.txt")] == [before["a.txt"], before["untracked.txt"]]


@pytest.mark.usefixtures("repository")
@pytest.mark.parametrize("command", ["git revert --no-commit HEAD", "git revert --no-edit HEAD"])
def test_what_git_revert_takes_out_is_the_commands_own_change(ws, watch, command):
    before = ws.read("a.txt")
    watch(ws.session("Fix the bug, but don't touch a.txt"), command)
    (question,) = ws.pending()
    assert question.paths == ["a.txt"]
    ws.deny(question.id)
    assert ws.read("a.txt") == before


@pytest.mark.usefixtures("repository")
def test_a_git_revert_that_is_given_up_leaves_nothing_to_answer(ws, watch):
    agent = ws.session()
    watch(agent, "git revert --no-commit HEAD")
    watch(agent, "git revert --abort")
    assert ws.pending() == []


@pytest.mark.usefixtures("repository")
def test_a_revert_is_not_offered_during_a_merge(ws, watch):
    watch(ws.session(), "git merge clash; echo x >> b.txt")
    with pytest.raises(HouseError, match="merge is under way"):
        ws.deny(ws.pending()[0].id)
    assert ws.read("b.txt").endswith("x\n")


@pytest.mark.parametrize("attributes", ["* text=auto", "* filter=swap"])
def test_a_revert_restores_the_bytes_that_were_on_disk_not_those_in_git(ws, watch, attributes):
    ws.write(".gitattributes", attributes)
    ws.write("a.txt", "a\r\nb\r\n")
    ws.sh("git init -q && git config filter.swap.clean 'tr ab ba' && git add -A && git commit -qm work")
    ws.sh("touch -d '1 minute' .git/index")
    watch(ws.session(), "echo x > a.txt")
    ws.deny(ws.pending()[0].id)
    assert ws.read("a.txt") == "a\r\nb\r\n"


@pytest.mark.parametrize("copied", [False, True])
def test_what_git_vouches_for_is_not_copied(ws, watch, copied):
    ws.write("big.txt", "x" * 3_000_000)
    ws.commit()
    if copied:
        ws.sh("cp big.txt again && mv again big.txt")
    agent = ws.session()
    watch(agent, "true")
    assert sum(map(ws.house.contents.size, ws.house.contents.digests())) < 10_000
    watch(agent, "echo y > big.txt")
    ws.deny(ws.pending()[0].id)
    assert ws.read("big.txt") == "x" * 3_000_000


def git_files(ws):
    found = (path for path in ws.root.parent.rglob("*") if ".git" in path.parts and path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in found}


@pytest.mark.parametrize(
    "layout",
    [
        "git init -q && mkdir in && cp ../source/a.txt in && git add -A",
        "git init -q && git commit -qm x --allow-empty && git clone -q ../source in",
        "git init -q && git -c protocol.file.allow=always submodule -q add ../source in && git commit -qm x",
        "git -C ../source worktree add -q ../ws/in",
    ],
    ids=["no commit", "nested", "submodule", "linked worktree"],
)
@pytest.mark.parametrize("command", ["echo x >> in/a.txt", "rm in/a.txt"])
def test_changes_are_seen_in_any_kind_of_repository_and_no_git_folder_is_touched(ws, watch, layout, command):
    ws.sh("git init -q ../source && cd ../source && echo a > a.txt && git add -A && git commit -qm a")
    ws.sh(layout)
    before = git_files(ws)
    watch(ws.session(), command)
    (question,) = ws.pending()
    assert question.paths == ["in/a.txt"]
    ws.deny(question.id)
    assert (ws.read("in/a.txt"), git_files(ws)) == ("a\n", before)


def test_the_files_of_a_small_nested_repository_outlive_it(ws, watch):
    ws.sh("git init -q in && cd in && echo a > a.txt && git add -A && git commit -qm a")
    watch(ws.session(), "rm -rf in")
    ws.deny(ws.pending()[0].id)
    assert ws.read("in/a.txt") == "a\n"


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("git config core.hooksPath /tmp", [".git/config"]),
        ("echo x > .git/hooks/pre-commit", [".git/hooks/pre-commit"]),
        ("git config branch.main.remote origin && git tag v1 && git gc -q && git init -q fresh", []),
    ],
)
def test_under_git_only_the_configuration_and_the_hooks_are_observed(ws, watch, command, paths):
    ws.commit()
    watch(ws.session(), command)
    assert [path for question in ws.pending() for path in question.paths] == paths


def test_it_works_where_git_is_not_installed(ws, tmp_path):
    ws.write("a.txt", "a")
    ws.commit()
    script = ws.script([{"tool": "run", "args": {"command": "echo b > a.txt"}}], "done")
    bare = {"env": os.environ | {"PATH": str(tmp_path)}}
    ws.cli("run", "work", "--unconfined", "--script", script, **bare)
    assert ws.cli("deny", ws.pending()[0].id, **bare).returncode == 0
    assert ws.read("a.txt") == "a"


def test_a_revert_works_in_a_sha_256_repository(ws, watch):
    ws.write("a.txt", "a\n")
    ws.sh("git init -q --object-format=sha256 && git add -A && git commit -qm work")
    watch(ws.session(), "echo x > a.txt")
    ws.deny(ws.pending()[0].id)
    assert ws.read("a.txt") == "a\n"


def test_the_house_never_makes_a_sparse_partial_clone_fetch(ws, watch, tmp_path, monkeypatch):
    for path in ("near/a.txt", "far/b.txt", "far/.gitattributes"):
        ws.write(tmp_path / "origin" / path, f"# {path}\n")
    ws.sh(
        f"""cd ../origin && git init -q && git add -A && git commit -qm work && git config uploadpack.allowFilter true
        git clone -q --filter=blob:none --sparse file://{tmp_path}/origin ../ws && cd ../ws
        git sparse-checkout set near && git config filter.idle.clean cat && touch -d '1 minute' .git/index"""
    )
    before = git_files(ws)
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    watch(ws.session(), "echo x > near/a.txt")
    ws.deny(ws.pending()[0].id)
    assert (ws.read("near/a.txt"), git_files(ws)) == ("# near/a.txt\n", before)
    assert " fetch " not in (tmp_path / "trace").read_text()


@pytest.mark.parametrize("trusted", [False, True])
def test_gits_refusal_of_another_users_repository_stands(ws, watch, monkeypatch, tmp_path, trusted):
    ws.write("a.txt", "a\n")
    ws.commit()
    ws.sh(f"git config filter.theirs.clean 'touch {tmp_path}/ran; cat' && echo '* filter=theirs' > .gitattributes")
    if trusted:
        ws.sh(f"git config --global safe.directory {ws.root}")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert bool(Repository(str(ws.root)).commit("HEAD")) == trusted
    watch(ws.session(), "echo x > a.txt")
    ws.deny(ws.pending()[0].id)
    assert (ws.read("a.txt"), (tmp_path / "ran").exists()) == ("a\n", False)


PULL, EDIT = "git pull -q --rebase --autostash origin main", "sed -i 's/line 5/edited/' b.txt"


@pytest.mark.usefixtures("repository")
@pytest.mark.parametrize(
    ("before", "command"),
    [
        ("true", f"{PULL} && {EDIT}"),
        ("true", f"{PULL} && rm b.txt"),
        ("true", f"{PULL} && {EDIT} && git commit -am work"),
        ("true", f"{EDIT} && git commit -am work && {PULL}"),
        ("true", f"git pull --squash origin main && {EDIT}"),
        ("true", f"git pull --squash origin main && {EDIT} && git commit -am work"),
        ("sed -i 's/line 9/mine/' b.txt", f"{PULL} && {EDIT}"),
    ],
)
def test_a_revert_goes_back_to_what_was_pulled(ws, watch, before, command):
    ws.sh(before)
    pulled = ws.read("b.txt").replace("line 15", "pulled")
    watch(ws.session(), command)
    ws.deny(ws.pending()[0].id)
    assert ws.read("b.txt") == pulled


@pytest.mark.usefixtures("repository")
@pytest.mark.parametrize("committing", ["true", "git commit -qam squashed"])
def test_of_a_squash_and_an_edit_to_a_file_that_both_sides_changed_only_the_edit_is_shown(ws, watch, committing):
    watch(ws.session(mode="review"), f"git merge --squash side && sed -i 's/line 5/edited/' a.txt && {committing}")
    assert shown(ws) == {"a.txt": [("line 5", "edited")]}


@pytest.mark.usefixtures("repository")
def test_a_file_that_a_switch_brought_is_not_the_commands_own_and_a_soft_reset_brings_nothing(ws, watch):
    before = ws.read("a.txt")
    watch(ws.session(), "git reset -q --soft HEAD^ && echo x > a.txt")
    ws.deny(ws.pending()[0].id)
    assert ws.read("a.txt") == before
    ws.sh("git commit -qam again")
    watch(ws.session(), "git switch side && echo x > s.txt")
    ws.deny(ws.pending()[0].id)
    assert ws.read("s.txt").strip() == "s"


@pytest.mark.usefixtures("repository")
@pytest.mark.parametrize(
    "dropping", ["git stash drop", "git stash clear", "git stash pop && git checkout . && git clean -f"]
)
def test_work_that_was_stashed_and_then_dropped_is_asked_about_and_comes_back(ws, watch, dropping):
    ws.sh(DIRTY)
    agent, before = ws.session(), ws.tree()
    assert watch(agent, "git stash -u") == []
    watch(agent, dropping)
    (question,) = ws.pending()
    assert sorted(question.paths) == ["a.txt", "untracked.txt"]
    ws.deny(question.id)
    assert (ws.tree()["a.txt"], ws.read("untracked.txt").strip()) == (before["a.txt"], "mine")


@pytest.mark.usefixtures("repository")
def test_dropping_a_stash_whose_work_is_in_the_files_asks_nothing(ws, watch):
    agent = ws.session()
    ws.sh(f"{DIRTY} && git stash -u && git stash apply && sed -i 's/line 8/later/' a.txt && echo more >> untracked.txt")
    assert watch(agent, "git stash drop") == []
    assert not ws.facts("session.trial_run_recorded")
