"""Bytes as text and back without loss, and other people's text made safe to show."""

import re
import unicodedata


def decode(data: bytes) -> str:
    """Bytes that aren't UTF-8 ride along as surrogates, and `encode` gives them back."""
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000]


def visible(text: str) -> str:
    """Text that can't steer a terminal or reorder a line: such characters are spelled out."""
    if text.isprintable():  # compiling the pattern would cost a hook a millisecond
        return text
    unsafe = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(unsafe, lambda found: _spell(found[0]), text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """`visible`, for a name or a reason that must not start a line of its own."""
    return visible(text.replace("\n", "\\n"))


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listed(names: list[str], most: int = 5) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _spell(character: str) -> str:
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()


def fold(text: str) -> str:
    """Drop letter case and Unicode form. Composed text keeps its length, so positions carry over."""
    return unicodedata.normalize("NFC", text).replace("İ", "i").lower().replace("ς", "σ")
