"""The cues of requests and of files. `check` in test_naming.py sees that each of its examples has one."""

import pytest

from house_lsp.rules.requests.cues import broad_cues, cues_in, own_cue


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("fix src/pay/tax-2.py.", {"fix", "tax-2.py", "tax-2.py/"}),
        ("tidy src/ and /srv/shop/docs", {"tidy", "src", "src/", "and", "docs", "docs/"}),
        ("mend Invoice", {"mend", "invoice", "#", "#Invoice"}),
        ("src/a/T*.py", {"t", "t/", "py", "=t*.py"}),
        ("v[12].md why? x*y", {"v", "12", "md", "why", "x", "y", "=v*"}),
        ("a?/b", {"a", "b", "b/", "=b"}),
    ],
)
def test_a_request_has_a_cue_for_each_thing_that_it_may_speak_of(request_, expected):
    assert cues_in(request_, {}) == {"", *expected}


def test_a_link_gives_the_cues_of_its_target():
    assert cues_in("latest.py", {"latest.py": "v2/tax.py"}) == {"", "tax.py", "tax.py/"}


@pytest.mark.parametrize(
    ("path", "own", "broad"),
    [
        ("src/Pay/Tax.py", "tax.py", {"src/", "pay/", "#Tax"}),
        ("my old docs/README.md", "readme.md", {"docs", "readme", "#README"}),
        ("税/税", "", {"", "#税"}),
        ("release notes v2.md", "v2.md", {"#release notes v2"}),
    ],
)
def test_a_file_has_cues_of_its_name_its_folders_and_its_stem(path, own, broad):
    assert (own_cue(path), broad_cues(path)) == (own, broad)
