"""In a large repository, the first scan doesn't ask git for the size of every blob, and still loses no byte."""

import pytest

from house_lsp.workspace.git import clean_blobs

CRLF, MIXED = b"one\r\ntwo\r\n", b"one\r\ntwo\n"


@pytest.fixture(autouse=True)
def every_repository_is_large(monkeypatch):
    monkeypatch.setattr(clean_blobs, "_FEW_FILES", 0)
    monkeypatch.setattr("house_lsp.workspace.index.scan.TICK_NS", 0)


def commit(ws, content, setup):
    ws.write("sub/a.txt", content)
    ws.sh(f"git init -q && {setup} && git add -A && git commit -qm work && touch -d '1 minute' .git/index")


def after_a_revert(ws, command="rm sub/a.txt"):
    ws.run_in_place(command)
    ws.deny(ws.pending()[0].id)
    return (ws.root / "sub/a.txt").read_bytes()


def test_a_committed_file_is_not_copied(ws):
    commit(ws, MIXED, "true")
    ws.run_in_place("true")
    assert not [digest for digest in ws.house.contents.digests() if ws.house.contents.get(digest) == MIXED]
    assert after_a_revert(ws) == MIXED


@pytest.mark.parametrize(
    "setup",
    [
        "git config core.autocrlf input",
        "echo '*.txt text' > .gitattributes",
        "echo 'a.txt eol=lf' > .git/info/attributes",
        "git config filter.swap.clean 'tr ot to' && echo '*.txt filter=swap' > sub/.gitattributes",
    ],
)
def test_a_file_that_git_converts_comes_back_as_it_was(ws, setup):
    commit(ws, MIXED, setup)
    assert after_a_revert(ws) == MIXED


def test_so_does_one_that_git_converted_under_a_setting_that_has_since_been_dropped(ws):
    commit(ws, CRLF, "git config core.autocrlf true")
    ws.sh("git config core.autocrlf false")
    ws.run_in_place("touch sub/a.txt")
    assert not ws.pending()
    assert after_a_revert(ws) == CRLF


def test_a_file_that_is_only_staged_is_copied_since_git_may_drop_its_blob(ws):
    commit(ws, b"old\n", "true")
    ws.write("sub/a.txt", b"staged\n")
    ws.sh("git add -A && touch -d '1 minute' .git/index")
    assert after_a_revert(ws, "git rm -qf sub/a.txt && git prune") == b"staged\n"
