import contextlib
import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from house_lsp.errors import CallError
from house_lsp.rules.edits import codex_patch

LINE = st.sampled_from(["a", "b", " a", "b ", "", "c — d", "c - d", "@@", "*** Add File: x", "\f", "+"])
MARKS = ["*** Begin Patch", "*** End Patch", "*** End of File", "@@", "@@ a", "*** Move to: m", "-a", "+b", " a", ""]
HEADERS = ["*** Add File: ", "*** Update File: ", "*** Delete File: "]


def update(text, *lines):
    (section,) = codex_patch.parse("\n".join(["*** Begin Patch", "*** Update File: f", *lines, "*** End Patch"]))
    return codex_patch.applied(section, text)


@pytest.mark.parametrize(
    ("text", "lines", "result"),
    [
        ("a\r\nb\nc", [" a", " b", "+x", "-c"], "a\r\nb\nx\r\n"),
        ("a\nb\na\n", ["@@ b", "-a", "+c"], "a\nb\nc\n"),
        ("a\nb\na\n", ["@@", "-a", "+c", "*** End of File"], "a\nb\nc\n"),
        ("a\n", ["+b", "*** End of File", " "], "a\nb\n"),
        ("", ["+a", "@@", " ", "+b"], "a\n\nb\n"),
        ("a\na\n", ["-a", "+b"], "b\na\n"),
        ("a\nb\n", ["+x", " a"], "x\na\nb\n"),
        ("", ["+a", "@@", "+b"], "a\nb\n"),
        ("a\n@@\na\n", [" @@", "-a", "+b"], "a\n@@\nb\n"),
        ("a\nb\na\x1c\nb\n", ["@@ a\x1c", "-b", "+c"], "a\nb\na\x1c\nc\n"),
        ("a\n", ["-"], "a\n"),
        ("a\nb\na\nb\n", [" a", "-b", "+c", ""], "a\nc\na\nb\n"),
        ("a\nb\na\nb\n", [" a", "-b", "+c", "", "*** End of File"], "a\nb\na\nc\n"),
        ("a\na\n", ["-a", "+c", "", "*** End of File"], "a\nc\n"),
        ("a\n", ["+x", "", "*** End of File"], "x\na\n"),
        ("a\nb", ["@@ a", "+c"], "a\nb\nc\n"),
        ("  a \n“b”\n", [" a", '-"b"', "+c", ""], "  a \nc\n"),
    ],
)
def test_an_update_finds_its_lines_and_keeps_the_others(text, lines, result):
    assert update(text, *lines) == result


@pytest.mark.parametrize(
    "lines", [["-b"], ["@@ b", "-a"], [" a", "-b", ""], ["-a", "+b", "@@", "-a", "+c", "", "*** End of File"]]
)
def test_lines_that_are_not_there_are_an_error_that_names_the_file(lines):
    with pytest.raises(CallError, match="that f doesn't have"):
        update("a\n", *lines)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_patch_is_cut_into_its_files(ending):
    lines = [
        *("before", "  *** Add File: new\x1c ", "+a", "*** Move to: no", "  *** Delete File: gone"),
        *("*** Move to: nor", "*** Update File: old", "*** Move to: moved\x1c ", " *** Delete File: text"),
        *("*** Move to: late", "*** End Patch", "after"),
    ]
    assert codex_patch.parse(ending.join(lines)) == [
        ("add", "new\x1c", ["+a", "*** Move to: no"], None),
        ("delete", "gone", ["*** Move to: nor"], None),
        ("update", "old", [" *** Delete File: text", "*** Move to: late"], "moved\x1c"),
    ]


def test_a_new_file_is_its_added_lines():
    assert codex_patch.applied(codex_patch.FilePatch("add", "f", ["+a", "+", "+b", ""]), "old\n") == "a\n\nb\n"


def test_a_malformed_patch_is_an_error_that_says_how_to_mend_it():
    with pytest.raises(CallError, match=r"^The patch names no file\. Begin"):
        codex_patch.parse("+a")
    with pytest.raises(CallError, match=r"the new f must begin with \+"):
        codex_patch.applied(codex_patch.FilePatch("add", "f", ["+a", "b"]), None)
    with pytest.raises(CallError, match="the change to f must begin with a space"):
        update("a\n", "Xa")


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
        sections = codex_patch.parse("\n".join(lines))
    assert set(named) <= {section.path for section in sections}
    for section in sections:
        with contextlib.suppress(CallError):
            assert isinstance(codex_patch.applied(section, text), str)
