"""Changing one setting of a house.toml, as `house init` does."""

import json
import re

import tomlkit


def with_setting(data: bytes, table: str, key: str, value: str) -> bytes:
    """A valid house.toml with one key set. Its comments, its layout and its encoding stay as they were."""
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, "surrogateescape")
    document = _with_key_uncommented(text.replace("\r\n", "\n"), table, key)
    document.setdefault(table, {})[key] = value
    changed = document.as_string()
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
    uncommented = tomlkit.parse(re.sub(rf'(?m)^# ({key} = "\w+")(?= +#|$)', r"\1  ", text, count=1))
    return uncommented if key in uncommented.get(table, {}) else document
