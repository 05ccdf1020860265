"""Changing one setting of a house.toml, as `house init` does."""

import json

import tomlkit


def with_setting(data: bytes, table: str, key: str, value: str) -> bytes:
    """A valid house.toml with one key set. Its comments, its layout and its encoding stay as they were."""
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, "surrogateescape")
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    document.setdefault(table, {})[key] = value
    changed = document.as_string()
    if "\r\n" in text:  # tomlkit ends the lines that it adds with a line feed alone
        changed = changed.replace("\n", "\r\n")
    return changed.encode(encoding, "surrogateescape")
