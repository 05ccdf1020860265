"""Checking the one object that a command takes."""

from collections.abc import Sequence

from house_lsp.errors import UsageError
from house_lsp.server.picture import Json

_TYPES: dict[str, type] = {"hunks": list, "prompt": bool, "unconfined": bool, "steps": int, "window": int}
_WORDS = {str: "a string", list: "a list of hunk numbers", bool: "true or false", int: "a whole number"}


def checked(command: str, arguments: Sequence[object], required: Sequence[str], optional: Sequence[str]) -> Json:
    """The object, without its nulls."""
    given = arguments[0] if arguments else {}
    keys = [*required, *optional, "root"]
    if len(arguments) > 1 or not isinstance(given, dict):
        raise UsageError(f"{command} takes one object, with the keys {', '.join(keys)}.")
    values = {key: value for key, value in given.items() if value is not None}
    for key in required:
        if key not in values:
            raise UsageError(f"{command} needs the key {key}.")
    for key, value in values.items():
        # A misspelt `hunks` or `scope` would otherwise approve more than was meant.
        if key not in keys:
            raise UsageError(f"{command} has no key {key}. It takes {', '.join(keys)}.")
        if not _fits(value, wanted := _TYPES.get(key, str)):
            raise UsageError(f"{command}'s {key} must be {_WORDS[wanted]}.")
    return values


def _fits(value: object, wanted: type) -> bool:
    if isinstance(value, list):
        return wanted is list and bool(value) and all(type(number) is int for number in value)
    return type(value) is wanted and not (isinstance(value, str) and "\0" in value)
