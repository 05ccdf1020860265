"""Patterns of paths in a request, such as `src/**/*.py`."""

import re
from functools import cache

# Anything longer is pasted data, and fnmatch is quadratic in it.
_LONGEST = 200


def is_pattern(token: str) -> bool:
    """Whether a token has a wildcard, looks like a path and says something, as `*.*` doesn't."""
    return len(token) <= _LONGEST and all(re.search(needed, token) for needed in (r"[*?[]", r"[./]", r"[^\W_]"))


def matches(pattern: str, path: str) -> bool:
    """Whether a pattern matches a path. One with no slash matches a file's name in any folder."""
    # Pasted code is full of tokens such as `rows[0].name`, and each would cost fnmatch a compilation.
    if not may_match(pattern, path):
        return False
    from fnmatch import fnmatchcase  # a hook whose request holds no likely pattern is spared it

    names = path.split("/")
    parts = pattern.removeprefix("./").split("/") if "/" in pattern else ["**", pattern]
    reached = {0}  # how many of the path's names the parts so far can have matched
    for part in parts:
        if part == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        else:
            left = [(count, name) for count, name in enumerate(names) if count in reached]
            reached = {count + 1 for count, name in left if name == part or fnmatchcase(name, part)}
    return len(names) in reached


def may_match(pattern: str, path: str) -> bool:
    """Whether the path holds the pattern's plain words, without which no glob or gitignore pattern can match."""
    return all(map(path.__contains__, _plain_words(pattern)))


@cache
def _plain_words(pattern: str) -> list[str]:
    return re.findall(r"\w+", pattern.partition("[")[0])
