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
    """Why the new bytes don't parse. Empty if they do, or if the old bytes didn't either."""
    error = _first_error(path, before, after)
    if error and before is not None and _first_error(path, before, before):
        return ""
    return error


def _first_error(path: str, before: bytes | None, data: bytes) -> str:
    """Why `data` doesn't parse in the language that the path's ending gives, or nothing."""
    ending = posixpath.splitext(path)[1].lower()
    if ending in (".py", ".pyi"):
        return _python_error(data)
    if ending == ".toml":
        import tomllib  # slow to import, and few edits are to TOML

        return _parser_error("TOML", tomllib.loads, data)
    if ending not in (".json", ".jsonc") or not data.strip():
        return ""
    load = _load_json_with_comments if _may_have_comments(path, before, data) else json.loads
    return _parser_error("JSON", load, data)


def _may_have_comments(path: str, before: bytes | None, data: bytes) -> bool:
    """Whether a JSON file is of the kind that allows comments, by its name, its old bytes or, if it is new, its own."""
    if re.search(_COMMENTED_JSON, path):
        return True
    if before is None:
        return bool(re.search(rb"(?m)(?:^|\s)/[/*]", data))
    return bool(_parser_error("JSON", json.loads, before))


def _python_error(data: bytes) -> str:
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


def _parser_error(language: str, parse: Callable[[str], object], data: bytes) -> str:
    try:
        parse(data.decode("utf-8-sig", "replace"))
    except ValueError as error:
        return f"{language} syntax error: {error}"
    except RecursionError:
        return ""
    return ""


def _load_json_with_comments(text: str) -> object:
    text = re.sub(rf"(?s){_STRING}|//[^\n]*|/\*.*?\*/", lambda found: found[1] or "\n" * found[0].count("\n"), text)
    text = re.sub(rf"{_STRING}|,(?=\s*[\]}}])", lambda found: found[1] or "", text)
    return json.loads(text if text.strip() else "{}")
