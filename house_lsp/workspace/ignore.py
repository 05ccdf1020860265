"""Which paths the ignore rules leave out: build output and caches, which pass unjudged."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache

from house_lsp import limits
from house_lsp.platform import slashed
from house_lsp.rules.config.policy import verdict
from house_lsp.rules.paths.globs import may_match
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.dot_git import enclosing_repository, has_dot_git, shared_git_folder
from house_lsp.workspace.git.repository import Repository

IGNORE_FILE = ".gitignore"
# In force where there is no repository, and so probably no .gitignore.
_WITHOUT_GIT = "__pycache__/\nnode_modules/\n.venv/"
# What Finder and Explorer leave in any folder that a person looks at. Every other rule goes before these.
_OF_FILE_MANAGERS = ".DS_Store\nThumbs.db\n"


class _SimpleRules(NamedTuple):
    """The rules over a folder that need no pattern matching, like `.*`, `*.o` and `core`, and those with a `!`."""

    starts: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()


class Ignore:
    """Says which paths git's ignore rules match.

    `rules` gives the patterns that a folder declares. `above` holds those of the folders over the root.
    """

    def __init__(self, rules: Callable[[str], str], above: list[tuple[str, str]]) -> None:
        self._rules = rules
        self._above = above
        self._covered = {"": False}
        self._declared: dict[str, tuple[str, ...]] = {}
        self._simple_rules: dict[str, _SimpleRules] = {}
        self._farthest = max((prefix for prefix, _ in above), key=len, default="")

    @classmethod
    def on_disk(cls, root: str, new_folders: Mapping[str, str] | None = None) -> "Ignore":
        """The rules as they are on disk. `new_folders` says where to find folders that are yet to be made."""
        elsewhere = new_folders or {}
        return cls(lambda folder: folder_rules(elsewhere.get(folder) or os.path.join(root, folder)), rules_above(root))

    def matches(self, path: str, *, folder: bool = False) -> bool:
        """Whether the rules match the path itself. As in git, the nearest that speaks decides."""
        if self._matches_simple_rule(path):
            return True
        asked = f"{path}/" if folder else path
        parent = path
        while parent:
            parent = os.path.dirname(parent)
            if (is_ignored := verdict(self._declared_in(parent), asked[len(parent) :].lstrip("/"))) is not None:
                return is_ignored
        verdicts = (verdict(_patterns(text), prefix + asked) for prefix, text in self._above)
        return next((is_ignored for is_ignored in verdicts if is_ignored is not None), False)

    def covers(self, path: str, *, folder: bool = False) -> bool:
        """Whether the rules match the path or a folder around it."""
        parent = path.rpartition("/")[0]
        if parent not in self._covered:
            self._covered[parent] = self.covers(parent, folder=True)
        return self._covered[parent] or self.matches(path, folder=folder)

    def _matches_simple_rule(self, path: str) -> bool:
        """A quick yes. A tree that has been built has as many ignored files as others, nearly all by such rules."""
        folder, _, name = path.rpartition("/")
        simple = self._simple_rules_in(folder)
        if not (name.endswith(simple.ends) or name.startswith(simple.starts) or name in simple.names):
            return False
        return not any(may_match(pattern, self._farthest + path) for pattern in simple.exceptions)

    def _declared_in(self, folder: str) -> tuple[str, ...]:
        if folder not in self._declared:
            self._declared[folder] = _patterns(self._rules(folder))
        return self._declared[folder]

    def _simple_rules_in(self, folder: str) -> _SimpleRules:
        if folder not in self._simple_rules:
            above = (_simple_rules(_patterns(text)) for _, text in self._above)
            outer = [self._simple_rules_in(os.path.dirname(folder))] if folder else above
            kinds = zip(*outer, _simple_rules(self._declared_in(folder)), strict=True)
            self._simple_rules[folder] = _SimpleRules(*(sum(kind, ()) for kind in kinds))
        return self._simple_rules[folder]


def walk(root: str, start: str = "", wanted: Callable[[str], bool] = bool) -> Iterator[str]:
    """The files under a folder that aren't ignored, in order. `wanted` picks among them by path."""
    ignore = Ignore.on_disk(root)
    for absolute, folders, names in os.walk(os.path.join(root, start)):
        inside = slashed.join(slashed.of(absolute)[len(root) :].strip("/"), "")
        folders[:] = sorted(
            name for name in folders if name not in (".git", ".jj") and not ignore.matches(inside + name, folder=True)
        )
        yield from (
            inside + name for name in sorted(names) if wanted(inside + name) and not ignore.matches(inside + name)
        )


def folder_rules(folder: str) -> str:
    """The ignore rules that a folder declares, with `info/exclude` if it is a repository's top."""
    private = _read(os.path.join(shared_git_folder(folder), "info/exclude")) if has_dot_git(folder) else ""
    return f"{private}\n{_read(os.path.join(folder, IGNORE_FILE))}".strip()


def rules_above(root: str, user_excludes: str | None = None) -> list[tuple[str, str]]:
    """Rules from outside the workspace, nearest first, each with the root's path as they see it."""
    top = enclosing_repository(root)
    if top is None:
        return [("", _OF_FILE_MANAGERS + _WITHOUT_GIT)]
    found, folder = [], root
    while folder != top:
        folder = os.path.dirname(folder)
        found.append((f"{slashed.relpath(root, folder)}/", folder_rules(folder)))
    return [*found, ("", _OF_FILE_MANAGERS + _read(user_excludes or Repository(top).user_excludes()))]


def _read(path: str) -> str:
    if os.path.isfile(path):
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return file.read(limits.CONFIG_BYTES)
    return ""


@cache
def _patterns(text: str) -> tuple[str, ...]:
    return tuple(line for line in text.splitlines() if line.strip() and not line.startswith("#"))


@cache
def _simple_rules(patterns: tuple[str, ...]) -> _SimpleRules:
    simple = [pattern for pattern in patterns if re.fullmatch(r"\*?[\w.~-]+|[\w.~-]+\*", pattern)]
    return _SimpleRules(
        tuple(pattern[:-1] for pattern in simple if pattern.endswith("*")),
        tuple(pattern[1:] for pattern in simple if pattern.startswith("*")),
        tuple(pattern for pattern in simple if "*" not in pattern),
        tuple(pattern for pattern in patterns if pattern.lstrip().startswith("!")),
    )
