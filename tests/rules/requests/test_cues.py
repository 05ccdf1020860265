"""The cues of requests and of files. `check` in test_naming.py sees that each of its examples has one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from house_lsp.rules.requests.cues import broad_cues, cues_in, own_cues
from tests.rules.requests.test_naming import ROOT, check


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("fix src/pay/tax-2.py.", {"fix", "pay/tax-2.py", "tax-2.py/"}),
        ("tidy src/ and /srv/shop/docs", {"tidy", "src", "src/", "and", "shop/docs", "docs/"}),
        ("mend Invoice", {"mend", "invoice", "#", "#Invoice"}),
        ("src/a/T*.py", {"a/t", "t/", "py", "=t*.py"}),
        ("v[12].md why? x*y", {"v", "12", "md", "why", "x", "y", "=v*"}),
        ("a?/b", {"a", "b", "b/", "=b"}),
        ("xx/xx/a.py", {"xx/a.py", "a.py/"}),
    ],
)
def test_a_request_has_a_cue_for_each_thing_that_it_may_speak_of(request_, expected):
    assert cues_in(request_, {}) == {"", *expected}


def test_a_link_gives_the_cues_of_its_target():
    assert cues_in("latest.py", {"latest.py": "v2/tax.py"}) == {"", "v2/tax.py", "tax.py/"}


@pytest.mark.parametrize(
    ("path", "own", "broad"),
    [
        ("src/Pay/Tax.py", {"tax.py", "pay/tax.py"}, {"src/", "pay/", "#Tax"}),
        (
            "my old docs/README.md",
            {"readme.md", "docs/readme.md", "readme", "shop/readme"},
            {"docs", "docs/", "#README"},
        ),
        ("a_test.go", {"a_test.go", "shop/a_test.go"}, {"test", "tests", "#a_test"}),
        ("税/税", {"", "shop/"}, {"", "/", "#税"}),
        ("release notes v2.md", {"v2.md", "shop/v2.md"}, {"#release notes v2"}),
    ],
)
def test_a_file_has_cues_of_its_name_its_folders_and_its_stem(path, own, broad):
    assert (own_cues(path, "/srv/shop"), broad_cues(path)) == (own, broad)


NAMES = st.lists(st.sampled_from([*"ab.-_ (@é税[*", "Ab", "readme"]), min_size=1, max_size=3).map("".join)


@settings(max_examples=300, deadline=None)
@given(st.lists(NAMES.filter(lambda name: name.strip(".")), min_size=1, max_size=3), st.data())
def test_whatever_speaks_of_a_file_has_one_of_its_cues(names, data):
    path = "/".join(names)
    spans = [names[start:end] for start in range(len(names)) for end in range(start + 1, len(names) + 1)]
    spoken = data.draw(st.sampled_from([*map("/".join, spans), "*", "a*", "*.b", "[ab]*"]))
    before = data.draw(st.sampled_from(["", "./", f"{ROOT}/", "@", "`", "b/", "税", "**/"]))
    after = data.draw(st.sampled_from(["", "/", ".", "/.", "`", ":12", "税", "/*", "/**", ", a/b"]))
    check(f"{data.draw(st.sampled_from(['Fix', 'Never touch']))} {before}{spoken}{after}", path)  # which asserts it
