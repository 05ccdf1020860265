"""Changing one member of a person's JSON file, whose other bytes and whose comments stay as they are."""

import json
import re
from typing import Any

_STRING_OR_COMMENT = r'(?s)("(?:[^"\\]|\\.)*+")|//[^\r\n]*|/\*.*?\*/'
_BETWEEN = re.compile(r"[\s,:]*")


def loads(text: str) -> dict[str, Any]:
    """The object in a JSON text that may have comments, or be empty."""
    plain = _blanked(text)
    document = json.loads(plain) if plain.strip() else {}
    if not isinstance(document, dict):
        raise ValueError("it doesn't hold an object")
    return document


def with_member(text: str, name: str, value: object) -> str:
    """Set a member of the outermost object. None removes it."""
    ending = "\r\n" if "\r\n" in text else "\n"
    if not _blanked(text).strip():
        text += f"{ending if text.strip() else ''}{{{ending}}}{ending}"
    plain = _blanked(text)
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', plain)) else "  "
    member = json.dumps({name: value}, indent=indent, ensure_ascii=False)[2:-2].replace("\n", ending).lstrip()
    if not (span := _span(plain, name)):
        at = len(plain[: plain.rindex("}")].rstrip())
        added = f"{ending}{indent}{member}" if plain[at - 1] == "{" else f",{ending}{indent}{member}"
        return text if value is None else text[:at] + added + text[at:]
    start, end = span
    comments = "".join(
        f"{found[0]}{ending}{indent}" for found in re.finditer(_STRING_OR_COMMENT, text[start:end]) if not found[1]
    )
    if value is not None:
        return text[:start] + comments + member + text[end:]
    # One comma goes with the member: the one before it, or else the one after.
    head, tail = text[:start], text[end:]
    if plain[:start].rstrip().endswith(","):
        comma = plain.rindex(",", 0, start)
        head = head[:comma] + head[comma + 1 :]
    elif plain[end:].lstrip().startswith(","):
        comma = plain.index(",", end) - end
        tail = tail[:comma] + tail[comma + 1 :]
    kept = head + comments
    # The line break that ends a comment stays, unless another follows.
    in_comment = _blanked(f"{kept.rstrip()}x").endswith(" ") and not tail.startswith(ending)
    return (kept if in_comment else kept.rstrip()) + tail


def _blanked(text: str) -> str:
    """Spaces in place of comments and a byte-order mark, so that positions hold."""
    return re.sub(rf"{_STRING_OR_COMMENT}|^\ufeff", lambda found: found[1] or re.sub(r"\S", " ", found[0]), text)


def _span(plain: str, name: str) -> tuple[int, int] | None:
    """Where a member of the outermost object starts and ends. Of two with one name, the last counts."""
    decoder, end, span = json.JSONDecoder(), plain.index("{") + 1, None
    while plain[start := _skip(plain, end)] != "}":
        key, end = decoder.raw_decode(plain, start)
        _, end = decoder.raw_decode(plain, _skip(plain, end))
        if key == name:
            span = start, end
    return span


def _skip(plain: str, at: int) -> int:
    found = _BETWEEN.match(plain, at)
    return found.end() if found else at
