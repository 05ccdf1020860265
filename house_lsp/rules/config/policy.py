"""What house.toml declares, and which paths are protected."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, get_args

from house_lsp.rules.config.agents import AGENTS
from house_lsp.rules.paths.globs import may_match
from house_lsp.rules.states import GoOnAfter, Mode, Trust
from house_lsp.rules.text import fold
from house_lsp.tuples import NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

CONFIG = "house.toml"
MODES: tuple[Mode, ...] = get_args(Mode)
TRUSTS: tuple[Trust, ...] = get_args(Trust)
# The paths by which an agent could turn the gate off, and the folders that lead to them.
_GUARDED = (CONFIG, ".git/", *(path for agent in AGENTS.values() for path in agent.guarded))
_ABOVE_GUARDED = tuple(f"/{path[: at + 1]}" for path in _GUARDED for at, sign in enumerate(path) if sign == "/")


# What one house.toml sets, by the names of the fields of `Policy`.
Settings = Mapping[str, Any]


class Probe(NamedTuple):
    """A `[[check]]` or a `[[capability]]`: a command, and the paths that it is about."""

    name: str
    paths: Sequence[str]
    run: Sequence[str]


class Policy(NamedTuple):
    """The settings of a workspace. The defaults hold where no house.toml speaks."""

    mode: Mode = "auto"
    continuations: int = 1
    invocation_steps: int = 60
    go_on_after: Sequence[GoOnAfter] = ("steps", "window")
    allow: Sequence[str] = ()
    protect: Sequence[str] = ()
    skip_prompt: bool = True
    overwrite: str = "ask"
    checks: Sequence[Probe] = ()
    capabilities: Sequence[Probe] = ()
    trust: Trust = "file"
    notify: Sequence[str] = ()

    def protects(self, path: str) -> bool:
        """Whether every change to a file is asked about: it holds secrets, guards the gate, or is in `protect`."""
        return (
            is_secret(path)
            or bool(_guarded_pattern().search(f"/{fold(path)}/"))
            or matches([fold(pattern) for pattern in self.protect], fold(path))
        )

    def may_protect_inside(self, folder: str) -> bool:
        """Whether a folder must be observed although it is ignored."""
        inside = f"{fold(folder)}/"
        return (
            self.protects(f"{inside}any")
            or f"/{inside}".endswith(_ABOVE_GUARDED)
            or any(fold(pattern).lstrip("/").startswith(inside) for pattern in self.protect)
        )


def policy_of(*, project: Settings, user: Settings) -> Policy:
    """A project's house.toml goes before the user's own, key by key."""
    return Policy(**{**user, **project})


@cache
def _guarded_pattern() -> re.Pattern[str]:
    """Finds a guarded file or folder in a path that stands between two slashes."""
    choices = []
    for path in _GUARDED:
        ending = "" if path.endswith("/") else "/$"
        choices.append(re.escape(path).replace(r"\*", "[^/]*") + ending)
    return re.compile(f"/(?:{'|'.join(choices)})")


def is_secret(path: str) -> bool:
    """Whether a file is a `.env` file, in any folder. A model for one, such as `.env.example`, is an ordinary file."""
    name = fold(path).rpartition("/")[2]
    return name == ".env" or (name.startswith(".env.") and not name.endswith((".example", ".sample", ".template")))


def is_git_internal(path: str) -> bool:
    """Whether a path is git's own business. Under `.git/`, only `config` and the hooks are anyone else's."""
    _, inside, rest = f"/{path}".partition("/.git/")
    return bool(inside) and not (rest == "config" or (rest.startswith("hooks/") and not rest.endswith(".sample")))


def matches(patterns: Sequence[str], path: str) -> bool:
    """Whether gitignore patterns match a path."""
    return bool(verdict(patterns, path))


def verdict(patterns: Sequence[str], path: str) -> bool | None:
    """Whether the last gitignore pattern to match a path takes it in or, with `!`, leaves it out. None if none matches.

    As in git, a line that is no valid pattern matches nothing.
    """
    # Most patterns fail on their plain words, which spares their compilation and often the import of pathspec.
    likely = tuple(line for line in patterns if may_match(line, path) and are_patterns((line,)))
    return _compiled(likely).check_file(path).include if likely else None


def are_patterns(lines: tuple[str, ...]) -> bool:
    """Whether every line is a valid gitignore pattern."""
    try:
        _compiled(lines)
    except (ValueError, re.error):
        return False
    return True


@cache
def _compiled(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # slow to import, and most hooks match no pattern

    return GitIgnoreSpec.from_lines(patterns)
