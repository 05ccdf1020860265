"""Reading house.toml. Every mistake names its key and its line."""

import json
import re
import tomllib
from collections.abc import Callable
from functools import lru_cache
from typing import Any, get_args

from house_lsp.errors import ConfigError
from house_lsp.rules.config.policy import MODES, TRUSTS, Probe, Settings, are_patterns
from house_lsp.rules.states import GoOnAfter
from house_lsp.tuples import NamedTuple


class _ValueRule(NamedTuple):
    """Which values a key takes. `wanted` says so in words that follow "must be".

    A key that is `user_only` is a mistake in a project's house.toml, which comes with a clone.
    """

    accepts: Callable[[Any], bool]
    wanted: str
    user_only: bool = False


def _is_list_of_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and "\0" not in item for item in value)


def _one_of(*choices: str) -> _ValueRule:
    return _ValueRule(lambda value: value in choices, " or ".join(f'"{choice}"' for choice in choices))


def _at_least(least: int) -> _ValueRule:
    return _ValueRule(lambda value: type(value) is int and value >= least, f"a whole number, {least} or more")


_PATTERNS = _ValueRule(
    lambda value: _is_list_of_text(value) and are_patterns(tuple(value)),
    'a list of gitignore patterns, such as ["docs/**"]',
)
_COMMAND = _ValueRule(
    lambda value: _is_list_of_text(value) and any(value[:1]),
    'a list of words, such as ["pytest", "-q"]',
)
_GO_ON_AFTER = _ValueRule(
    lambda value: _is_list_of_text(value) and set(value) <= set(get_args(GoOnAfter)),
    'a list of any of "steps", "window", "check" and "plan"',
)
_NAME = _ValueRule(lambda value: isinstance(value, str) and bool(value), "a name in quotes")

_TABLES: dict[str, dict[str, _ValueRule]] = {
    "agent": {
        "mode": _one_of(*MODES),
        "continuations": _at_least(0),
        "invocationSteps": _at_least(1),
        "goOnAfter": _GO_ON_AFTER,
    },
    "gate": {
        "allow": _PATTERNS,
        "protect": _PATTERNS,
        "skipPrompt": _ValueRule(lambda value: isinstance(value, bool), "true or false"),
        "overwrite": _one_of("ask", "allow"),
        "trust": _one_of(*TRUSTS),
    },
    "check": {"paths": _PATTERNS, "run": _COMMAND},
    "capability": {"name": _NAME, "paths": _PATTERNS, "run": _COMMAND},
}
# The keys that stand before any table.
_TOP_KEYS = {
    "notify": _COMMAND._replace(wanted='a list of words, such as ["notify-send", "house", "{message}"]', user_only=True)
}
_FIELD_OF_LIST = {"check": "checks", "capability": "capabilities"}
_FIELD_OF_KEY = {"invocationSteps": "invocation_steps", "skipPrompt": "skip_prompt", "goOnAfter": "go_on_after"}


@lru_cache(maxsize=8)  # one hook asks several times
def read_settings(data: bytes, *, is_users_own: bool = False) -> Settings:
    """What the bytes of a house.toml set. Raises `ConfigError` at the first mistake."""
    text = data.decode(json.detect_encoding(data), "replace")
    fields: dict[str, Any] = {}
    for name, value in _load(text).items():
        if name in _TOP_KEYS:
            _check_owner(name, _TOP_KEYS[name], _line_of(text, name), is_users_own=is_users_own)
            _check_value(name, _TOP_KEYS[name], value, _line_of(text, name))
            fields[name] = value
            continue
        if name not in _TABLES:
            raise ConfigError(_unknown_key_message(name, name, list(_TABLES)), _line_of(text, name))
        if name in _FIELD_OF_LIST:
            fields[_FIELD_OF_LIST[name]] = _read_probes(text, name, value)
            continue
        _check_table(text, name, value)
        for key, item in value.items():
            _check_owner(f"{name}.{key}", _TABLES[name][key], _line_of(text, name, key), is_users_own=is_users_own)
            fields[_FIELD_OF_KEY.get(key, key)] = item
    return fields


def fields_by_key() -> dict[str, str]:
    """The field of `Policy` that each key of house.toml sets, such as `skip_prompt` for `gate.skipPrompt`."""
    tables = [name for name in _TABLES if name not in _FIELD_OF_LIST]
    in_tables = {f"{name}.{key}": _FIELD_OF_KEY.get(key, key) for name in tables for key in _TABLES[name]}
    return in_tables | _FIELD_OF_LIST | {key: key for key in _TOP_KEYS}


def _load(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"at line (\d+)", str(error))
        line = int(at[1]) if at else text.rstrip().count("\n") + 1
        raise ConfigError(f"this isn't valid TOML: {error}. Mend that line.", line) from None


def _read_probes(text: str, name: str, tables: Any) -> list[Probe]:
    """The probes of every `[[check]]`, or of every `[[capability]]`."""
    if not isinstance(tables, list):
        raise ConfigError(f"{name} is a list of tables: write [[{name}]].", _line_of(text, name))
    probes: list[Probe] = []
    for index, table in enumerate(tables):
        _check_table(text, name, table, index)
        for key, rule in _TABLES[name].items():
            if key not in table:
                raise ConfigError(f"{name}.{key} is missing: add {rule.wanted}.", _line_of(text, name, index=index))
        if table.get("name") in [probe.name for probe in probes]:
            raise ConfigError(f"{name}.name is used twice: rename one.", _line_of(text, name, "name", index))
        probes.append(Probe(table.get("name", " ".join(table["run"])), table["paths"], table["run"]))
    return probes


def _check_table(text: str, name: str, table: Any, index: int = 0) -> None:
    """Raise `ConfigError` for a key that the table doesn't have, or a value that its key doesn't take."""
    if not isinstance(table, dict):
        raise ConfigError(f"{name} must be a table of keys.", _line_of(text, name))
    for key, value in table.items():
        line = _line_of(text, name, key, index)
        if key in _TOP_KEYS:
            raise ConfigError(f"{key} belongs to no table. Move it above the first line in brackets.", line)
        if key not in _TABLES[name]:
            raise ConfigError(_unknown_key_message(f"{name}.{key}", key, list(_TABLES[name])), line)
        _check_value(f"{name}.{key}", _TABLES[name][key], value, line)


def _check_value(label: str, rule: _ValueRule, value: Any, line: int) -> None:
    if not rule.accepts(value):
        raise ConfigError(f"{label} must be {rule.wanted}.", line)
    if "\ufffd" in str(value):
        raise ConfigError(f"{label} holds a byte that isn't UTF-8: save the file as UTF-8.", line)


def _check_owner(label: str, rule: _ValueRule, line: int, *, is_users_own: bool) -> None:
    if rule.user_only and not is_users_own:
        raise ConfigError(
            f"a project can't set {label}. Move it to your own settings, which `house doctor` names.", line
        )


def _unknown_key_message(label: str, key: str, known: list[str]) -> str:
    from difflib import get_close_matches  # every cold hook reads house.toml, and only a slip needs this

    close = get_close_matches(key, known)
    mend = f"Did you mean {close[0]}?" if close else f"The keys here are {', '.join(known)}."
    return f"unknown key {label}. {mend}"


def _line_of(text: str, table: str, key: str | None = None, index: int = 0) -> int:
    """The line of a key in the index-th table of that name, or of the table. tomllib keeps no positions."""
    headings = list(re.finditer(rf"(?m)^[ \t\[\"']*{re.escape(table)}(?=[ \t\"']*[\].=])", text))
    at = headings[min(index, len(headings) - 1)].end() if headings else 0
    if key and (found := re.compile(rf"(?m)^[^#\n]*?\b{re.escape(key)}[\"']?[ \t]*=").search(text, at)):
        at = found.start()
    return text.count("\n", 0, at) + 1
