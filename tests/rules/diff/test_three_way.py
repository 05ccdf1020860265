import pytest

from house_lsp.rules.diff.merge import merged


@pytest.mark.parametrize(
    ("ours", "theirs", "result"),
    [
        ("Abcde", "abCde", "AbCde"),
        ("abcdE", "bcde", "bcdE"),
        ("aBcde", "aBcdE", "aBcdE"),
        ("abcde", "axbcde", "axbcde"),
        ("Abcde", "Xbcde", None),
        ("Abcde", "aBcde", None),
        ("axbcde", "aybcde", None),
        ("Xbcde", "Xcde", None),
    ],
)
def test_two_changes_join_unless_they_meet(ours, theirs, result):
    """Each letter is a line."""

    def text(letters):
        return letters and "".join(f"{letter}\n" for letter in letters)

    assert merged(text("abcde"), text(ours), text(theirs)) == text(result)
