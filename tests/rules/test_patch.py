import contextlib
import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from house_lsp.errors import CallError
from house_lsp.rules import patch

LINE = st.sampled_from(["a", "b", " a", "b ", "", "c — d", "c - d", "@@", "*** Add File: x", "\f", "+"])
MARKS = ["*** Begin Patch", "*** End Patch", "*** End of File", "@@", "@@ a", "*** Move to: m", "-a", "+b", " a", ""]
HEADERS = ["*** Add File: ", "*** Update File: ", "*** Delete File: "]


def update(text, *lines):
    (section,) = patch.parse("\n".join(["*** Begin Patch", "*** Update File: f", *lines, "*** End Patch"]))
    return patch.applied(section, text)


@pytest.mark.parametrize(
    ("text", "lines", "result"),
    [
        ("a\r\nb\nc", [" a", " b", "+x", "-c"], "a\r\nb\nx\r\n"),
        ("a\nb\na\n", ["@@ b", "-a", "+c"], "a\nb\nc\n"),
        ("a\nb\na\n", ["@@", "-a", "+c", "*** End of File"], "a\nb\nc\n"),
        ("a\n", ["+b", "*** End of File", " "], "a\nb\n"),
        ("", ["+a", "@@", " ", "+b"], "a\n\nb\n"),
        ("a\nb", ["@@ a", "+c"], "a\nb\nc\n"),
        ("  a \n“b”\n", [" a", '-"b"', "+c", ""], "  a \nc\n"),
    ],
)
def test_an_update_finds_its_lines_and_keeps_the_others(text, lines, result):
    assert update(text, *lines) == result


def test_lines_that_are_not_there_are_an_error_that_names_the_file():
    with pytest.raises(CallError, match="that f doesn't have"):
        update("a\n", "-b")


@given(st.lists(LINE, min_size=1), st.lists(LINE), st.sampled_from(["\n", "\r\n"]))
def test_a_patch_made_from_two_texts_turns_one_into_the_other(old, new, ending):
    lines = list(difflib.unified_diff(old, new, n=len(old), lineterm=""))[3:]
    assert update("".join(line + ending for line in old), *lines) == "".join(line + ending for line in new)


@given(
    st.lists(st.sampled_from(MARKS) | st.text() | st.builds(str.__add__, st.sampled_from(HEADERS), st.text("fg"))),
    st.text(),
)
def test_any_text_is_understood_or_turned_down_and_no_file_is_missed(lines, text):
    named = [line.partition(": ")[2] for line in lines if line.startswith(tuple(HEADERS)) and line not in HEADERS]
    sections = []
    with contextlib.suppress(CallError):
        sections = patch.parse("\n".join(lines))
    assert set(named) <= {section.path for section in sections}
    for section in sections:
        with contextlib.suppress(CallError):
            assert isinstance(patch.applied(section, text), str)
