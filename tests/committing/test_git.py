"""A commit among git's own hooks, settings and states."""

import itertools
import multiprocessing
import os
import shutil
import sys

import pytest

from house_lsp.errors import HouseError
from house_lsp.gate.committing.commit import commit_lines
from house_lsp.gate.committing.plan import CommitChoice
from house_lsp.gate.house import House
from house_lsp.gate.review.catching_up.catch_up import catch_up
from house_lsp.workspace.git import writer
from tests.committing.helpers import changed_lines, commit, hook, last_commit, left_in_git_folder
from tests.review.helpers import TEXT, by_hand, shown
from tests.review.test_encodings import as_bytes, play
from tests.support.workspace import CHECKOUT, Workspace, until

NEW_GIT = CHECKOUT / ".tools/git/bin"
FIRSTS, SECONDS = ["-line 05", "+first's"], ["-line 15", "+second's"]


def both_edit(ws):
    first, second = ws.session(mode="review"), ws.session(mode="review")
    first.edit("a.txt", "line 05", "first's")
    second.edit("a.txt", "line 15", "second's")
    return first


@pytest.fixture
def first(ws):
    """The first of two sessions that have each changed a line of a.txt."""
    ws.write("a.txt", TEXT)
    ws.commit()
    return both_edit(ws)


@pytest.mark.parametrize("name", ["pre-commit", "prepare-commit-msg", "commit-msg"])
def test_a_hook_that_fails_stops_the_commit(ws, first, name):
    hook(ws, name, "echo checking; echo a.txt is wrong >&2; exit 1")
    printed = []
    with pytest.raises(HouseError, match=f"the {name} hook failed, so nothing was committed. .*: a.txt is wrong"):
        commit(ws, first, show=printed.append)
    assert printed == ["checking", "a.txt is wrong"]
    assert (ws.sh("git rev-list --count HEAD"), ws.sh("git status --short")) == ("1\n", " M a.txt\n")
    assert (left_in_git_folder(ws), len(shown(ws)["a.txt"])) == ([], 2)


@pytest.mark.parametrize("has_hook_run", [True, False], ids=["by git", "directly, as before git 2.36"])
def test_hooks_see_what_they_would_under_git_commit(ws, first, monkeypatch, has_hook_run):
    if not has_hook_run:
        monkeypatch.setattr(writer, "_FIRST_WITH_HOOK_RUN", (99,))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    hook(ws, "pre-commit", 'git diff --cached -U0 | tail -1; echo "$GIT_AUTHOR_NAME $LC_ALL ${GIT_DIR-unset}"')
    hook(ws, "prepare-commit-msg", 'echo "$2"')
    hook(ws, "commit-msg", r'printf "\nTicket: 7\n\n\n" >> "$1"')
    hook(ws, "post-commit", "git log -1 --format=%s; git status --short; exit 1")
    ws.sh("mv .git/hooks .git/elsewhere && git config core.hooksPath .git/elsewhere")
    printed = []

    commit(ws, first, "\n#1 Añade  ", show=printed.append)

    assert printed == ["+first's", "test C.UTF-8 unset", "message", "#1 Añade", " M a.txt"]
    assert ws.sh("git log -1 --format=%B") == "#1 Añade\n\nTicket: 7\n\n"
    assert ws.sh("git reflog -1 --format=%gs") == "commit: #1 Añade\n"


def test_a_hook_that_formats_and_stages_files_brings_its_formatting_and_nobody_elses_lines(ws, first):
    ws.write("shared.py", "a = 1\nb = 2\n")
    ws.write("version.txt", "1\n")
    ws.sh("git add shared.py version.txt && git commit -qm more")
    first.edit("shared.py", "a = 1", "a = max( 1,2 )")
    first.make("own.py", "c = max( 1,2 )\n")
    by_hand(ws, "shared.py", "b = 2", "b = 3")
    ws.write("notes.txt", "private\n")
    hook(ws, "pre-commit", "sed -i 's/( 1,2 )/(1, 2)/' *.py; echo 2 > version.txt; git add -A")

    result = commit(ws, first)

    assert last_commit(ws) == [*FIRSTS, "+c = max(1, 2)", "-a = 1", "+a = max(1, 2)", "-1", "+2"]
    assert ws.sh("git status --short") == " M a.txt\n M shared.py\n?? notes.txt\n"
    assert changed_lines(ws, "") == [*SECONDS, "-b = 2", "+b = 3"]
    assert result.paths == ["a.txt", "own.py", "shared.py", "version.txt"]
    assert result.message.endswith(
        "The pre-commit hook staged a.txt, notes.txt, shared.py, whose other lines were left out."
    )


def test_a_hook_that_puts_unstaged_work_aside_and_back_loses_none(ws, first):
    aside = "git diff > .git/aside && git checkout -- . && ! grep second a.txt && git apply .git/aside"
    hook(ws, "pre-commit", aside)
    commit(ws, first)
    assert (last_commit(ws), changed_lines(ws, "")) == (FIRSTS, SECONDS)


def test_without_an_identity_nothing_is_committed(ws, first):
    ws.sh("git config --global --remove-section user && git config user.useConfigOnly true")
    with pytest.raises(HouseError, match="git doesn't know who you are"):
        commit(ws, first)


def test_a_commit_is_signed_with_the_persons_key_or_not_made(ws, first, tmp_path, require):
    require(shutil.which("ssh-keygen"), "ssh-keygen")
    key = tmp_path / "key"
    ws.sh(f"git config gpg.format ssh && git config commit.gpgSign true && git config user.signingKey {key}")
    with pytest.raises(HouseError, match=r"nothing was committed, because git said: .*key"):
        commit(ws, first)
    assert ws.sh("git rev-list --count HEAD") == "1\n"
    ws.sh(f'ssh-keygen -q -t ed25519 -N "" -f {key} && echo "test@example.invalid $(cat {key}.pub)" > ../signers')

    commit(ws, first)

    verified = ws.sh(f"git -c gpg.ssh.allowedSignersFile={tmp_path}/signers log -1 --format='%G? %GS'")
    assert (verified, last_commit(ws)) == ("G test@example.invalid\n", FIRSTS)


@pytest.mark.parametrize(
    ("setting", "on_disk", "in_git"),
    [("true", "\r\n", "\n"), ("input", "\r\n", "\n"), ("true", "\n", "\n"), ("false", "\r\n", "\r\n")],
)
def test_line_ends_are_converted_as_git_would_and_a_mark_and_a_bare_end_stay(ws, setting, on_disk, in_git):
    text = "\ufeff" + TEXT.removesuffix("\n")
    ws.sh(f"git init -q && git config core.autocrlf {setting}")
    ws.write("a.txt", text.replace("\n", on_disk))
    ws.commit()
    by_hand(ws, "a.txt", "line 10", "typed")
    agent = both_edit(ws)
    agent.edit("a.txt", "line 20", f"line 20{on_disk}the end")

    commit(ws, agent)

    ws.sh("git cat-file blob HEAD:a.txt > ../blob")
    expected = text.replace("line 05", "first's") + "\nthe end"
    assert (ws.root.parent / "blob").read_bytes() == expected.replace("\n", in_git).encode()


@pytest.mark.parametrize(
    ("before", "written", "saved", "committed"),
    [
        ("^a\nz\n", "^b\nz\n", "^mine\nb\nz\n", "^b\nz\n"),
        ("^a\nz\n", "^b\na\nz\n", "^mine\nb\na\nz\n", "^b\na\nz\n"),
        ("^a\nz\n", "^z\n", "^mine\nz\n", "^z\n"),
        ("^a\nz\n", "a\ny\n", "a\ny\nmine\n", "a\ny\n"),
        ("a\nz\n", "^b\nz\n", "^mine\nb\nz\n", "^b\nz\n"),
        ("a\nz\n", "a\ny\n", "^a\ny\n", "a\ny\n"),
    ],
)
def test_a_byte_order_mark_is_committed_as_the_agent_left_it(ws, before, written, saved, committed):
    commit(ws, play(ws, "a.txt", *map(as_bytes, (before, written, saved))))

    ws.sh("git cat-file blob HEAD:a.txt > ../blob")
    assert (ws.root.parent / "blob").read_bytes() == as_bytes(committed)


@pytest.mark.parametrize("smudge", ["tr A-Z a-z", "cat"], ids=["both ways", "only on the way in"])
def test_a_filter_is_applied(ws, smudge):
    ws.sh(f"git init -q && git config filter.loud.clean 'tr a-z A-Z' && git config filter.loud.smudge '{smudge}'")
    ws.write(".gitattributes", "*.txt filter=loud\n")
    ws.write("a.txt", TEXT)
    ws.commit()
    commit(ws, both_edit(ws))
    assert (last_commit(ws), changed_lines(ws, "")) == (["-LINE 05", "+FIRST'S"], ["-LINE 15", "+SECOND'S"])


def test_a_file_in_lfs_is_committed_as_a_pointer_in_a_reftable(ws, monkeypatch, require):
    require((NEW_GIT / "git-lfs").exists(), "git-lfs, which `make tools` installs")
    monkeypatch.setenv("PATH", f"{NEW_GIT}{os.pathsep}{os.environ['PATH']}")
    ws.sh("git init -q --ref-format=reftable && git lfs install --local && git lfs track a.txt")
    ws.write("a.txt", TEXT)
    ws.sh("git add -A && git commit -qm work")
    commit(ws, both_edit(ws))
    assert ws.sh("git show HEAD:a.txt").startswith("version https://git-lfs")
    assert ws.sh("git cat-file --filters HEAD:a.txt") == TEXT.replace("line 05", "first's")


def test_the_first_commit_and_a_later_one_in_a_sha256_repository(ws):
    ws.sh("git init -q --object-format=sha256")
    ws.write("mine.txt", "mine\n")
    ws.session(mode="review").make("a.txt", TEXT)
    assert len(commit(ws).commit) == 64
    commit(ws, both_edit(ws))
    assert (last_commit(ws), ws.sh("git status --short")) == (FIRSTS, " M a.txt\n?? mine.txt\n")
    assert ws.sh("git fsck --no-dangling") == ""


def test_a_worktree_commits_to_its_own_branch_whatever_the_environment_points_at(ws, first, tmp_path, monkeypatch):
    ws.sh("git worktree add -q ../linked")
    hook(ws, "pre-commit", "git symbolic-ref --short HEAD")
    linked, printed = Workspace(tmp_path / "linked"), []
    with linked.house, monkeypatch.context() as patch:
        agent = both_edit(linked)
        patch.setenv("GIT_DIR", str(ws.root / ".git"))
        patch.setenv("GIT_INDEX_FILE", str(ws.root / ".git/index"))
        commit(linked, agent, show=printed.append)
    assert (last_commit(linked), changed_lines(linked, ""), printed) == (FIRSTS, SECONDS, ["linked"])
    assert (ws.sh("git rev-list --count HEAD"), changed_lines(ws, "--cached")) == ("1\n", [])


def test_a_workspace_below_the_top_commits_its_own_files(ws):
    ws.write("part/a.txt", TEXT)
    ws.commit()
    part = Workspace(ws.root / "part")
    with part.house:
        assert commit(part, both_edit(part)).paths == ["a.txt"]
    assert last_commit(ws) == FIRSTS


def test_nothing_is_committed_while_a_merge_is_under_way(ws, first):
    ws.sh("git switch -qc other && echo b > b.txt && git add b.txt && git commit -qm b && git switch -q main")
    ws.sh("git merge -q --no-ff --no-commit other")
    with pytest.raises(HouseError, match="a merge is under way, so nothing was committed"):
        commit(ws, first)
    assert ws.sh("git status --short") == " M a.txt\nA  b.txt\n"


def test_a_commit_that_arrives_meanwhile_stays(ws, first):
    arrives = "sed 's/line 15/second'\"'\"'s/' ../original > ../next; echo b > b.txt; git add b.txt"
    stages = "git update-index --cacheinfo 100644,$(git hash-object -w ../next),a.txt"
    ws.write("../original", TEXT)
    hook(ws, "pre-commit", f"unset GIT_INDEX_FILE; test -e b.txt && exit; {arrives}; {stages}; git commit -nqm arrived")

    commit(ws, first)

    assert ws.sh("git log --format=%s") == "Do the work\narrived\nwork\n"
    assert (last_commit(ws), ws.sh("git status --short")) == (FIRSTS, "")


def test_a_commit_that_arrives_in_the_last_moment_stays(ws, first, tmp_path, monkeypatch):
    arrives = "git update-ref HEAD $(git commit-tree -p HEAD -m arrived HEAD^{tree})"
    wrap_git(tmp_path, monkeypatch, before=f'[ "$1" = update-ref ] && mkdir {tmp_path}/once 2>/dev/null && {arrives}')
    commit(ws, first)
    assert (ws.sh("git log --format=%s"), last_commit(ws)) == ("Do the work\narrived\nwork\n", FIRSTS)


def test_what_is_staged_meanwhile_stays_and_anothers_lock_is_waited_for(ws, first):
    staging = "unset GIT_INDEX_FILE; git add a.txt; touch .git/index.lock; (sleep 0.5; rm .git/index.lock) >&- 2>&- &"
    hook(ws, "pre-commit", staging)
    commit(ws, first)
    assert (last_commit(ws), changed_lines(ws, "--cached"), changed_lines(ws, "")) == (FIRSTS, SECONDS, [])


def wrap_git(folder, monkeypatch, before=":", after=":"):
    """Put a script around the real git, for every call that the house makes."""
    path, wrapper = os.environ["PATH"], folder / "bin/git"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\nPATH="{path}"\n{before}\ngit "$@"\nstatus=$?\n{after}\nexit $status\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}{os.pathsep}{path}")


def commit_in_a_group_of_its_own(root, session, variables):
    os.setsid()
    os.environ.update(variables, DOOMED=str(os.getpid()))
    with House(root) as house:
        commit_lines(house, CommitChoice(session), "Do the work")


@pytest.mark.skipif(sys.platform == "win32", reason="it kills process groups")
def test_a_kill_after_any_call_of_git_commits_whole_or_not_at_all(ws, first, tmp_path, monkeypatch):
    ws.write("staged.txt", "staged\n")
    ws.sh("git add staged.txt")
    calls, files = tmp_path / "calls", ws.tree()
    kills = f'[ "$DOOMED" ] && echo >> {calls} && [ $(wc -l < {calls}) = $AT ] && kill -KILL -$DOOMED'
    wrap_git(tmp_path, monkeypatch, after=kills)
    catch_up(ws.house)
    endings = []
    for at in itertools.count(1, 1 if os.environ.get("KILLS") else 7):  # `make faults` tries every call
        calls.write_text("")
        arguments = ws.house.root, first.id, {"AT": str(at)}
        process = multiprocessing.get_context("fork").Process(target=commit_in_a_group_of_its_own, args=arguments)
        process.start()
        process.join()
        until(lambda: not left_in_git_folder(ws))  # the last step goes on by itself

        endings.append((process.exitcode, is_made := ws.sh("git rev-list --count HEAD") == "2\n"))
        assert (changed_lines(ws, "--cached"), ws.tree()) == (["+staged"], files)
        assert changed_lines(ws, "") == (SECONDS if is_made else FIRSTS + SECONDS)
        if not process.exitcode:
            break
        if is_made:
            ws.sh("git reset -q HEAD~ && git add staged.txt")
    assert list(dict.fromkeys(endings)) == [(-9, False), (-9, True), (0, True)]


@pytest.mark.skipif(sys.platform == "win32", reason="it kills processes from a shell")
@pytest.mark.parametrize("when", ["before", "after"])
def test_the_last_step_is_finished_or_taken_back_if_it_is_killed_itself(ws, first, tmp_path, monkeypatch, when):
    wrap_git(tmp_path, monkeypatch, **{when: '[ "$1" = update-ref ] && kill -KILL $PPID && exit'})
    if when == "before":
        with pytest.raises(HouseError, match="nothing was committed"):
            commit(ws, first)
    else:
        commit(ws, first)
    assert (changed_lines(ws, "--cached"), left_in_git_folder(ws)) == ([], [])
    assert changed_lines(ws, "") == (FIRSTS + SECONDS if when == "before" else SECONDS)
