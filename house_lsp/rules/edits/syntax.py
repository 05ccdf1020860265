"""Python, JSON and TOML must still parse if they parsed before, or are new."""

import json
import posixpath
import re
import warnings
from collections.abc import Callable

from house_lsp.rules.text import decode

# Syntax of Python 3.12 to 3.15, which the house's own interpreter may not know.
_NEWER_PYTHON = r"""(?x)
      ^\s* type \s+ \w+ \s* [=\[]                              # type aliases
    | ^\s* (?:async\s+)? (?:def|class) \s+ \w+ \s* \[          # type parameters
    | \b (?i: r?f | fr ) (["']) .* \{ [^}]* (?: \1 | \\ | $ )  # quotes or breaks in an f-string's field
    | \b (?i: r?t | tr ) ["']                                  # template strings
    | ^\s* except \*? \s+ [\w.]+ \s* ,                         # exceptions without brackets
    | ^\s* lazy \s+ (?: import | from ) \s"""

_STRING = r'("(?:[^"\\\n]|\\.)*+")'
_COMMENTED_JSON = r"(?:^|/)(?:[tj]sconfig[^/]*|\.vscode/.*|\.?devcontainer.*|\.eslintrc|deno)\.json$|\.jsonc$"


def syntax_error(path: str, before: bytes | None, after: bytes) -> str:
    """Why the new bytes don't parse, or nothing."""
    problem = _problem(path, before, after)
    return problem if problem and (before is None or not _problem(path, before, before)) else ""


def _problem(path: str, before: bytes | None, data: bytes) -> str:
    ending = posixpath.splitext(path)[1].lower()
    if ending in (".py", ".pyi"):
        return _python(data)
    if ending == ".toml":
        import tomllib

        return _failure("TOML", tomllib.loads, data)
    if ending not in (".json", ".jsonc") or not data.strip():
        return ""
    if (before is not None and _failure("JSON", json.loads, before)) or re.search(_COMMENTED_JSON, path):
        return _failure("JSON", _json_with_comments, data)
    if before is None and re.search(rb"(?m)(?:^|\s)/[/*]", data):
        return _failure("JSON", _json_with_comments, data)
    return _failure("JSON", json.loads, data)


def _python(data: bytes) -> str:
    from _ast import PyCF_ONLY_AST  # slow to import, and `ast` itself is slower

    try:
        with warnings.catch_warnings(action="ignore"):
            compile(data, "", "exec", PyCF_ONLY_AST)
    except SyntaxError as error:
        number = error.lineno or 1
        if any(re.search(_NEWER_PYTHON, decode(line)) for line in data.splitlines()[number - 1 : number]):
            return ""
        return f"Python syntax error on line {number}: {error.msg}"
    except ValueError as error:
        return f"Python syntax error: {error}"
    except (RecursionError, MemoryError):
        return ""  # too deep for this parser, which says nothing against the file
    return ""


def _failure(language: str, parse: Callable[[str], object], data: bytes) -> str:
    try:
        parse(data.decode("utf-8-sig", "replace"))
    except ValueError as error:
        return f"{language} syntax error: {error}"
    except RecursionError:
        return ""
    return ""


def _json_with_comments(text: str) -> object:
    text = re.sub(rf"(?s){_STRING}|//[^\n]*|/\*.*?\*/", lambda found: found[1] or "\n" * found[0].count("\n"), text)
    text = re.sub(rf"{_STRING}|,(?=\s*[\]}}])", lambda found: found[1] or "", text)
    return json.loads(text if text.strip() else "{}")
