"""Which paths the ignore rules leave out: build output and caches, which pass unjudged."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from house_lsp import limits
from house_lsp.platform import slashed
from house_lsp.rules.config.policy import verdict
from house_lsp.rules.paths.globs import may_match
from house_lsp.workspace.git.dot_git import enclosing_repository, shared_git_folder
from house_lsp.workspace.git.repository import Repository

IGNORE_FILE = ".gitignore"
# In force where there is no repository, and so probably no .gitignore.
_WITHOUT_GIT = "__pycache__/\nnode_modules/\n.venv/"


class _Plain(NamedTuple):
    """Of the rules over a folder: what those like `.*`, `*.o` and `core` match, and those that take something back."""

    starts: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()


class Ignore:
    """`rules` gives the patterns that a folder declares. `above` holds those of folders over the root."""

    def __init__(self, rules: Callable[[str], str], above: list[tuple[str, str]]) -> None:
        self._rules = rules
        self._above = above
        self._covered = {"": False}
        self._declared: dict[str, tuple[str, ...]] = {}
        self._plain: dict[str, _Plain] = {}
        self._farthest = max((prefix for prefix, _ in above), key=len, default="")

    @classmethod
    def on_disk(cls, root: str, new_folders: Mapping[str, str] | None = None) -> "Ignore":
        """`new_folders` says where to find folders that aren't in the workspace yet, such as a new `.venv`."""
        elsewhere = new_folders or {}
        return cls(lambda folder: folder_rules(elsewhere.get(folder) or os.path.join(root, folder)), rules_above(root))

    def matches(self, path: str, *, folder: bool = False) -> bool:
        """Whether the rules match the path itself. As in git, the nearest that speaks decides."""
        if self._plainly_matches(path):
            return True
        asked = f"{path}/" if folder else path
        parent = path
        while parent:
            parent = os.path.dirname(parent)
            if (said := verdict(self._declared_in(parent), asked[len(parent) :].lstrip("/"))) is not None:
                return said
        verdicts = (verdict(_patterns(text), prefix + asked) for prefix, text in self._above)
        return next((said for said in verdicts if said is not None), False)

    def covers(self, path: str, *, folder: bool = False) -> bool:
        """Whether the rules match the path or a folder around it."""
        parent = path.rpartition("/")[0]
        if parent not in self._covered:
            self._covered[parent] = self.covers(parent, folder=True)
        return self._covered[parent] or self.matches(path, folder=folder)

    def _plainly_matches(self, path: str) -> bool:
        """A quick yes. A tree that has been built has as many ignored files as others, nearly all by such rules."""
        folder, _, name = path.rpartition("/")
        plain = self._plain_in(folder)
        if not (name.endswith(plain.ends) or name.startswith(plain.starts) or name in plain.names):
            return False
        return not any(may_match(pattern, self._farthest + path) for pattern in plain.exceptions)

    def _declared_in(self, folder: str) -> tuple[str, ...]:
        if folder not in self._declared:
            self._declared[folder] = _patterns(self._rules(folder))
        return self._declared[folder]

    def _plain_in(self, folder: str) -> _Plain:
        if folder not in self._plain:
            above = (_plain(_patterns(text)) for _, text in self._above)
            outer = [self._plain_in(os.path.dirname(folder))] if folder else above
            kinds = zip(*outer, _plain(self._declared_in(folder)), strict=True)
            self._plain[folder] = _Plain(*(sum(kind, ()) for kind in kinds))
        return self._plain[folder]


def walk(root: str, start: str = "", wanted: Callable[[str], bool] = bool) -> Iterator[str]:
    """The files under a folder that aren't ignored, in order. `wanted` picks among them by path."""
    ignore = Ignore.on_disk(root)
    for absolute, folders, names in os.walk(os.path.join(root, start)):
        inside = slashed.join(slashed.of(absolute)[len(root) :].strip("/"), "")
        folders[:] = sorted(
            name for name in folders if name != ".git" and not ignore.matches(inside + name, folder=True)
        )
        yield from (
            inside + name for name in sorted(names) if wanted(inside + name) and not ignore.matches(inside + name)
        )


def folder_rules(folder: str) -> str:
    is_top = os.path.exists(os.path.join(folder, ".git"))
    private = _read(os.path.join(shared_git_folder(folder), "info/exclude")) if is_top else ""
    return f"{private}\n{_read(os.path.join(folder, IGNORE_FILE))}".strip()


def rules_above(root: str, user_excludes: str | None = None) -> list[tuple[str, str]]:
    """Rules from outside the workspace, nearest first, each with the root's path as they see it."""
    top = enclosing_repository(root)
    if top is None:
        return [("", _WITHOUT_GIT)]
    found, folder = [], root
    while folder != top:
        folder = os.path.dirname(folder)
        found.append((f"{slashed.relpath(root, folder)}/", folder_rules(folder)))
    return [*found, ("", _read(user_excludes or Repository(top).user_excludes()))]


def _read(path: str) -> str:
    if os.path.isfile(path):
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return file.read(limits.CONFIG_BYTES)
    return ""


@cache
def _patterns(text: str) -> tuple[str, ...]:
    return tuple(line for line in text.splitlines() if line.strip() and not line.startswith("#"))


@cache
def _plain(patterns: tuple[str, ...]) -> _Plain:
    simple = [pattern for pattern in patterns if re.fullmatch(r"\*?[\w.~-]+|[\w.~-]+\*", pattern)]
    return _Plain(
        tuple(pattern[:-1] for pattern in simple if pattern.endswith("*")),
        tuple(pattern[1:] for pattern in simple if pattern.startswith("*")),
        tuple(pattern for pattern in simple if "*" not in pattern),
        tuple(pattern for pattern in patterns if pattern.lstrip().startswith("!")),
    )
