"""Changing one setting of a house.toml, as `house init` does."""

import json
import re
from collections.abc import Callable

import tomlkit

from house_lsp.rules.config.policy import Probe


def with_setting(data: bytes, table: str, key: str, value: str | list[str]) -> bytes:
    """A valid house.toml with one key set."""

    def change(text: str) -> tomlkit.TOMLDocument:
        document = _with_key_uncommented(text, table, key)
        document.setdefault(table, {})[key] = value
        return document

    return _edited(data, change)


def with_capability(data: bytes, capability: Probe) -> bytes:
    """A valid house.toml with one more capability. One that has that name already only gets the command."""

    def change(text: str) -> tomlkit.TOMLDocument:
        document = tomlkit.parse(text)
        tables = document.setdefault("capability", tomlkit.aot())
        if namesake := next((table for table in tables if table["name"] == capability.name), None):
            namesake["run"] = list(capability.run)
        else:
            tables.append({"name": capability.name, "paths": list(capability.paths), "run": list(capability.run)})
        return document

    return _edited(data, change)


def _edited(data: bytes, change: Callable[[str], tomlkit.TOMLDocument]) -> bytes:
    """The file's comments, its layout and its encoding stay as they were."""
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, "surrogateescape")
    changed = change(text.replace("\r\n", "\n")).as_string()
    if "\r\n" in text:  # tomlkit ends the lines that it adds with a line feed alone
        changed = changed.replace("\n", "\r\n")
    return changed.encode(encoding, "surrogateescape")


def _with_key_uncommented(text: str, table: str, key: str) -> tomlkit.TOMLDocument:
    """The document, with the key's line brought back if its table has it only as a comment.

    A new key would go to the table's end, below any commented table there, and join that one when it is uncommented.
    """
    document = tomlkit.parse(text)
    if key in document.get(table, {}):
        return document
    uncommented = tomlkit.parse(re.sub(rf'(?m)^# ({key} = (?:"\w+"|\[[\w", ]*\]))(?= +#|$)', r"\1  ", text, count=1))
    return uncommented if key in uncommented.get(table, {}) else document
