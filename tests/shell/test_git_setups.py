"""However a person has set git up, the house reads the same from it."""

import os

import pytest

from house_lsp.workspace.ignore import Ignore
from tests.review.helpers import shown
from tests.support.workspace import CHECKOUT

NEW_GIT = CHECKOUT / ".tools/git/bin"
SIGNING = (
    "ssh-keygen -q -t ed25519 -N '' -f ../key && git config gpg.format ssh && git config user.signingKey $PWD/../key"
    " && git config commit.gpgSign true && git config gpg.ssh.allowedSignersFile /dev/null"
)
NOISY = {
    "color.ui": "always",
    "color.diff": "always",
    "log.decorate": "full",
    "log.date": "relative",
    "log.follow": "true",
    "log.abbrevCommit": "true",
    "format.pretty": "fuller",
    "diff.noprefix": "true",
    "merge.conflictStyle": "diff3",
}


@pytest.fixture
def new_git(require, monkeypatch):
    require((NEW_GIT / "git-lfs").exists(), "git 2.45 or later and git-lfs, which `make tools` installs")
    monkeypatch.setenv("PATH", f"{NEW_GIT}{os.pathsep}{os.environ['PATH']}")


def assert_a_switch_is_nobodys_and_a_commit_keeps(ws, watch):
    ws.write("a.txt", "one\ntwo\n")
    ws.sh("git add -A && git commit -qm first")
    ws.sh("git switch -qc side && echo side >> a.txt && git commit -qam side && git switch -q main")
    agent = ws.session("edit a.txt")

    assert watch(agent, "git switch side") == []
    assert shown(ws) == {}

    agent.edit("a.txt", "one\n", "")
    assert shown(ws) == {"a.txt": [("one", "")]}
    ws.sh("git commit -qam mine")
    assert shown(ws) == {}


@pytest.mark.parametrize(
    "setup",
    [
        f"{SIGNING} && git config log.showSignature true",
        "git config i18n.logOutputEncoding UTF-16",
        " && ".join(f"git config {key} {value}" for key, value in NOISY.items()),
    ],
    ids=["signatures", "encoding", "looks"],
)
def test_no_setting_changes_what_is_read(ws, watch, setup):
    ws.sh(f"git init -q && {setup}")
    assert_a_switch_is_nobodys_and_a_commit_keeps(ws, watch)


def test_no_variable_changes_how_paths_are_matched(ws, watch, monkeypatch):
    ws.sh("git init -q")
    monkeypatch.setenv("GIT_ICASE_PATHSPECS", "1")
    assert_a_switch_is_nobodys_and_a_commit_keeps(ws, watch)


@pytest.mark.usefixtures("new_git")
def test_a_commit_keeps_a_file_that_lfs_stores(ws, watch):
    ws.sh("git init -q && git lfs install --local && git lfs track '*.txt'")
    assert_a_switch_is_nobodys_and_a_commit_keeps(ws, watch)
    assert ws.sh("git show HEAD:a.txt").startswith("version https://git-lfs")


@pytest.mark.usefixtures("new_git")
def test_with_reftable_the_branch_and_the_commit_are_the_real_ones(ws, watch):
    ws.sh("git init -q --ref-format=reftable")
    assert_a_switch_is_nobodys_and_a_commit_keeps(ws, watch)

    [landed] = ws.facts("session.trial_landed")
    assert (landed.data["branch"], landed.data["head"]) == ("side", ws.sh("git rev-parse HEAD^").strip())


def test_git_is_not_started_outside_a_repository(ws, watch, tmp_path, monkeypatch):
    stub = tmp_path / "bin/git"
    stub.parent.mkdir()
    stub.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\n')
    stub.chmod(0o755)
    monkeypatch.setenv("PATH", f"{stub.parent}{os.pathsep}{os.environ['PATH']}")

    watch(ws.session(), "echo new > a.txt")

    assert shown(ws) == {"a.txt": [("", "new")]}
    assert not (tmp_path / "calls").exists()


@pytest.mark.parametrize("in_repository", [True, False])
def test_what_a_file_manager_leaves_is_no_change_of_a_command(ws, watch, in_repository):
    ws.write("src/a.txt", "a\n")
    if in_repository:
        ws.commit()

    assert watch(ws.session(), "echo x | tee .DS_Store src/.DS_Store src/Thumbs.db") == []

    assert not ws.facts("session.trial_run_recorded")
    assert Ignore.on_disk(ws.house.root).covers("src/.DS_Store")
