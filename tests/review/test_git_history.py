"""Reading commits through GitPython, which must give what the hooks' own reader gives, as safely."""

import os
import subprocess
import sys

import psutil
import pytest

from house_lsp.workspace.git.history import GitHistory
from house_lsp.workspace.git.repository import Repository
from tests.agents.payloads import Hooks
from tests.support.workspace import Workspace


def files_of_each_commit(reader):
    with reader:
        trees = [reader.tree(commit.id, ["a.txt"]) for commit in reader.commits_among(10)]
        return [b"".join(reader.blob(tree["a.txt"].split()[1])) for tree in trees]


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
@pytest.mark.parametrize("reader", [GitHistory, Repository])
def test_commits_are_read_in_either_format_and_no_process_stays(ws, reader, object_format):
    ws.sh(f"git init -q --object-format={object_format}")
    for text in ("one\n", "two\r\n"):
        ws.write("a.txt", text)
        ws.commit()
    children_before = psutil.Process().children()

    assert files_of_each_commit(opened := reader(ws.house.root)) == [b"one\n", b"two\r\n"]

    assert set(psutil.Process().children()) <= set(children_before), opened


def test_a_linked_worktree_is_read_whatever_repository_the_environment_points_at(ws, tmp_path, monkeypatch):
    other = Workspace(tmp_path / "other")
    with other.house:
        for workspace, text in ((ws, "main\n"), (other, "other\n")):
            workspace.write("a.txt", text)
            workspace.commit()
    ws.sh("git worktree add -q ../linked && cd ../linked && echo linked > a.txt && git commit -qam more")
    for name, path in {"GIT_DIR": ".git", "GIT_COMMON_DIR": ".git", "GIT_OBJECT_DIRECTORY": ".git/objects"}.items():
        monkeypatch.setenv(name, str(other.root / path))

    assert files_of_each_commit(GitHistory(str(tmp_path / "linked"))) == [b"linked\n"]


def test_a_partial_clone_fetches_no_blob_that_it_lacks(ws, tmp_path):
    for text in ("one\n", "two\n"):
        ws.write("a.txt", text)
        ws.commit()
    ws.sh(f"git config uploadpack.allowFilter true && git clone -q --filter=blob:none file://{ws.root} ../clone")
    lacking, present = ws.sh("git rev-parse HEAD~:a.txt HEAD:a.txt").split()

    with GitHistory(str(tmp_path / "clone")) as history:
        assert [b"".join(history.blob(blob)) for blob in (lacking, present)] == [b"", b"two\n"]


def test_without_git_there_are_no_commits(ws):
    ws.commit()
    code = "from house_lsp.workspace.git.history import GitHistory; print(GitHistory('.').commits_among(1))"

    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ws.root, env=os.environ | {"PATH": ""})

    assert printed.strip() == b"[]"


def test_a_cold_hook_before_a_reading_command_loads_no_parser_and_starts_no_process(ws, children):
    ws.commit()
    agent = Hooks(ws, children, "claude", "one")
    agent.prompt("look around")
    agent.before(call := agent.call("Bash", command="ls"))
    agent.after(call)
    call = agent.call("Bash", command="cd . && git log -3 2>&1 | grep 'git push' ~/.config/house-lsp/*.toml")

    done = agent.raw(agent.payload("PreToolUse", **call), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})

    imported = {line.split()[-1].decode() for line in done.stderr.splitlines()}
    assert "house_lsp.rules.shell.script" in imported
    assert imported.isdisjoint(["tree_sitter", "house_lsp.rules.shell.programs", "subprocess"])


def test_a_stop_counts_no_file_that_the_person_committed_and_no_hook_imports_gitpython(ws, children):
    ws.commit()
    agent, imported, shown = Hooks(ws, children, "claude", "one"), set(), []

    def send(event, **fields):
        done = agent.raw(agent.payload(event, **fields), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        assert done.returncode == 0
        imported.update(line.split()[-1].decode() for line in done.stderr.splitlines())
        shown.append(done.stdout.decode())

    send("UserPromptSubmit", prompt="add two files")
    for path in ("a.txt", "b.txt"):
        send("PreToolUse", **(call := agent.write(path, "new\n")))
        ws.write(path, "new\n")
        send("PostToolUse", **call)
    send("PreToolUse", **(call := agent.call("Bash", command="make")))
    send("PostToolUse", **call)
    ws.sh("git add a.txt && git commit -qm mine")
    send("Stop")

    assert "This prompt changed 1 file." in shown[-1]
    assert "house_lsp.gate.review.catching_up.commits" in imported
    assert "git" not in imported
