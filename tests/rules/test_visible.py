import sys
import unicodedata

import pytest

from house_lsp.rules.text import visible


def test_every_format_character_is_spelled_out():
    formats = [chr(code) for code in range(sys.maxunicode) if unicodedata.category(chr(code)) == "Cf"]
    assert len(formats) > 150
    for character in formats:
        assert visible(f"a{character}b") == f"a{character.encode('unicode_escape').decode()}b"


@pytest.mark.parametrize(
    "text",
    [
        "👩\u200d👩\u200d👧 🧑🏽\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "می\u200cخواهم क्\u200dष שלום",
        "葛\U000e0100城 한국어 e\u0301",
    ],
    ids=["emoji", "a flag", "joined scripts", "others"],
)
def test_ordinary_text_stays_as_it_is(text):
    assert visible(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("🏴\U000e0072\U000e006d\U000e007f", "🏴\\U000e0072\\U000e006d\\U000e007f"),
        ("👩\u200d\u200d👧", "👩\\u200d\\u200d👧"),
        ("да\u200dнет", "да\\u200dнет"),
        ("🙂\ufe0f\ufe0f\U000e0101", "🙂\ufe0f\\ufe0f\\U000e0101"),
        ("X\u2065\x07", "X\\u2065\\x07"),
        ("admin\u3164", "admin\\u3164"),
    ],
)
def test_nothing_hides_behind_an_emoji_or_in_a_word(text, shown):
    assert visible(text) == shown
