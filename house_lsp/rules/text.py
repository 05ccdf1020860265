"""Bytes as text and back without loss, and other people's text made safe to show."""

import re
import unicodedata
from collections.abc import Iterator

_CONTROLS_AND_FORMATS = ("Cc", "Cf", "Cs", "Zl", "Zp")
# These draw nothing either, though Unicode files them as marks or letters: fillers, and selectors of a glyph.
_BLANK = "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u3164\ufe00-\ufe0f\uffa0\U000e0000-\U000e0fff]"

_EMOJI = "\u2190-\u2bff\U0001f000-\U0001faff"
_IDEOGRAPHS = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_JOINING_SCRIPTS = "\u0620-\u06d3\u06fa-\u06ff\u0710-\u07ff\u0900-\u0dff\u1000-\u109f\u1780-\u17b3\u17b6-\u17dd"
_FLAGS = "|".join("".join(chr(0xE0000 + ord(letter)) for letter in land) for land in ("gbeng", "gbsct", "gbwls"))
# Where one of them shapes what is drawn beside it, and so is seen. None of these can be repeated to carry a text.
_PART_OF_A_GLYPH = "|".join(
    (
        f"(?<=[{_EMOJI}\ufe0f])\u200d(?=[{_EMOJI}])",
        f"(?<=[{_JOINING_SCRIPTS}])[\u200c\u200d](?=[{_JOINING_SCRIPTS}])",
        f"(?<=[{_EMOJI}©®‼⁉™ℹ〰〽㊗㊙])[\ufe0e\ufe0f]",
        "(?<=[0-9#*])\ufe0f(?=\u20e3)",
        f"(?<=[{_IDEOGRAPHS}])[\ufe00-\ufe02\U000e0100-\U000e011f]",
        "(?<=[\u1820-\u18aa])[\u180b-\u180d]",
        f"(?<=\U0001f3f4)(?:{_FLAGS})\U000e007f",
    )
)


def decode(data: bytes) -> str:
    """Bytes that aren't UTF-8 ride along as surrogates, and `encode` gives them back."""
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000]


def visible(text: str) -> str:
    """Text that can't steer a terminal, reorder a line or hide anything: such characters are spelled out."""
    if text.isascii() and text.isprintable():
        return text
    text = text.replace("\r\n", "\n")
    pieces, done = [], 0
    for at in _invisible_in(text):
        pieces += [text[done:at], _spell(text[at])]
        done = at + 1
    return "".join(pieces) + text[done:]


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


def _invisible_in(text: str) -> Iterator[int]:
    """The position of each control or format character, but for tabs, line feeds and parts of a glyph."""
    if not (suspects := sorted(filter(_is_invisible, set(text) - {"\t", "\n"}))):
        return
    any_suspect = "".join(suspects)
    shaping = "" if any_suspect.isascii() else f"{_PART_OF_A_GLYPH}|"
    for found in re.finditer(f"{shaping}([{any_suspect}])", text):
        if found[1]:
            yield found.start()


def _is_invisible(character: str) -> bool:
    category = unicodedata.category(character)
    if category in _CONTROLS_AND_FORMATS:
        return True
    return category in ("Mn", "Lo", "Cn") and bool(re.match(_BLANK, character))


def _spell(character: str) -> str:
    """A character as its escape, such as `\\u200b`. A byte that isn't UTF-8 is shown as that byte."""
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()


def fold(text: str) -> str:
    """Drop letter case and Unicode form. Composed text keeps its length, so positions carry over."""
    return unicodedata.normalize("NFC", text).replace("İ", "i").lower().replace("ς", "σ")
