from house_lsp.gate.committing.commit import commit_lines
from house_lsp.gate.committing.plan import CommitChoice


def commit(ws, session=None, text="Do the work", *, prompts=(), kept=False, **options):
    return commit_lines(ws.house, CommitChoice(session and session.id, prompts, kept), text, **options)


def changed_lines(ws, arguments):
    """The lines that `git diff` shows with a sign."""
    lines = ws.sh(f"git diff -U0 --no-renames {arguments}").splitlines()
    return [line for line in lines if line.startswith(("+", "-")) and not line.startswith(("+++", "---"))]


def last_commit(ws):
    return changed_lines(ws, "HEAD~ HEAD")


def hook(ws, name, script):
    ws.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def left_in_git_folder(ws):
    return sorted(path.name for path in (ws.root / ".git").rglob("*") if path.suffix == ".lock" or "house" in path.name)
