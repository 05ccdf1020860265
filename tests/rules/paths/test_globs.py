"""Patterns of paths in a request."""

import pytest

from house_lsp.rules.paths.globs import is_pattern, matches


def test_a_pattern_has_a_wildcard_looks_like_a_path_and_says_something():
    patterns = ["*.py", "src/?", "[ab].c", "*." + "a" * 198]
    others = ["a.py", "a*", "*.*", "*." + "a" * 199]
    assert list(filter(is_pattern, [*patterns, *others])) == patterns


@pytest.mark.parametrize(
    "pattern",
    ["*.py", "./src/*/t?x.py", "src/**", "src/pay/tax.py/**", "**/tax.*", "src/**/pay/**/*.py", "src/**/**/[st]ax.py"],
)
def test_these_match(pattern):
    assert matches(pattern, "src/pay/tax.py")


@pytest.mark.parametrize("pattern", ["*.md", "src/*.py", "pay/*.py", "pay/**", "src/pay/**/pay/tax.py", "src/*"])
def test_these_do_not(pattern):
    assert not matches(pattern, "src/pay/tax.py")


def test_a_name_with_brackets_matches_itself():
    assert matches("app/[id]/*.tsx", "app/[id]/page.tsx")
