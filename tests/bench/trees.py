"""The trees that the benchmark runs on: a git checkout of the Linux source, and of every tenth file of it."""

import glob
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

from tests.support.workspace import CHECKOUT

HOME = (CHECKOUT / ".tools/bench").resolve()
_GIT = "git -c user.name=bench -c user.email=bench@example.invalid -c gc.auto=0"


def trees():
    """The large and the small tree. They are made once, and kept."""
    large, small = HOME / "linux", HOME / "tenth"
    if not (HOME / "ready").exists():
        print("Unpacking and committing the Linux source, once.", file=sys.stderr)
        shutil.rmtree(HOME, ignore_errors=True)
        large.mkdir(parents=True)
        subprocess.run(["tar", "-xf", _tarball(), "--strip-components=1", "--no-same-owner", "-C", large], check=True)
        # Debian ends the file with a rule that ignores everything but its own folder.
        rules = (large / ".gitignore").read_text().splitlines(keepends=True)
        (large / ".gitignore").write_text("".join(rule for rule in rules if rule.strip() not in ("/*", "!/debian/")))
        _commit(large)
        for number, path in enumerate(tracked(large)):
            if number % 10 == 0 or path == ".gitignore":
                (small / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(large / path, small / path, follow_symlinks=False)
        _commit(small)
        (HOME / "ready").touch()
    _pack_again(large)
    for tree in (large, small):
        restore(tree)
    return large, small


def restore(tree):
    sh("git checkout -q -- . && git clean -qfd && git status --short", tree)


@contextmanager
def built(tree):
    """The tree with made-up build products, by the kernel's own names, as if every C file had been compiled."""
    sources = [tree / path for path in tracked(tree) if path.endswith(".c")]
    products = [
        path for source in sources for path in (source.with_suffix(".o"), source.with_name(f".{source.stem}.o.cmd"))
    ]
    products += {source.with_name(name) for source in sources for name in ("built-in.a", "modules.order")}
    products += (tree / f"include/config/OPTION_{number}" for number in range(len(sources) // 4))
    products += (tree / name for name in ("vmlinux", "System.map", ".config", "include/generated/autoconf.h"))
    products = [path for path in products if not path.exists()]
    try:
        for path in products:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(bytes(path).ljust(2000))
        yield
    finally:
        # Not by `git clean -x`: in Debian's source, the .gitignore files are ignored too.
        for path in products:
            path.unlink(missing_ok=True)
        for name in ("include/config", "include/generated"):
            shutil.rmtree(tree / name, ignore_errors=True)


@contextmanager
def loose(tree, shadow):
    """The tree with a file for each of git's objects, as after a first commit. A checkpoint of it has made them."""
    sh(f"git cat-file commit HEAD | git --git-dir={shadow} hash-object -t commit -w --stdin", tree)
    (tree / ".git/objects").rename(tree / ".git/packed")
    try:
        (tree / ".git/objects").symlink_to(shadow / "objects")
        sh("git ls-tree -r HEAD", tree)
        yield
    finally:
        _pack_again(tree)


def tracked(tree):
    return sh("git ls-files", tree).splitlines()


def sh(command, cwd, **variables):
    options = {"env": os.environ | variables, "check": True, "capture_output": True, "text": True}
    return subprocess.run(command, shell=True, cwd=cwd, **options).stdout


def _pack_again(tree):
    if (tree / ".git/packed").exists():
        (tree / ".git/objects").unlink(missing_ok=True)
        (tree / ".git/packed").rename(tree / ".git/objects")


def _commit(tree):
    """Packed, as a clone is."""
    sh(f"git init -q && git add -A && {_GIT} commit -qm linux && git repack -adq --window=0", tree)


def _tarball():
    found = os.environ.get("LINUX_SOURCE") or next(iter(glob.glob("/usr/src/linux-source-*.tar.*")), None)
    return found or sys.exit("Install Debian's linux-source, or set LINUX_SOURCE to a tarball of the kernel.")
