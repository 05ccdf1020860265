"""The states of a file whose bytes the house doesn't have, or that is being written."""

import hashlib

import pytest

from house_lsp.rules.change import Version, is_being_written

MODE = 0o100644
EMPTY, FULL = (Version(hashlib.sha256(data).hexdigest(), MODE) for data in (b"", b"a"))


def test_a_version_without_its_bytes_has_a_digest_that_says_so():
    assert Version.unread("12:34", MODE) == ("unread:12:34", MODE)
    assert Version.unpredicted(MODE) == ("unread:unknown", MODE)
    assert Version.in_git("abc", MODE) == ("git:abc", MODE)


def test_an_empty_file_that_was_meant_to_hold_something_is_being_written():
    assert is_being_written(EMPTY, FULL)


@pytest.mark.parametrize(
    ("now", "meant"), [(FULL, FULL), (EMPTY, EMPTY), (None, FULL), (EMPTY, None), (EMPTY, Version.unpredicted(MODE))]
)
def test_no_other_file_is(now, meant):
    assert not is_being_written(now, meant)
