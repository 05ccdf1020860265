"""What holds of a project's house.toml before the person has said yes to it."""

import pytest

from house_lsp.rules.config.untrusted import only_stricter

STRICT = {"mode": "ask", "trust": "file", "overwrite": "ask", "skip_prompt": False}
LAX = {"mode": "review", "trust": "task", "overwrite": "allow", "skip_prompt": True}


@pytest.mark.parametrize(
    ("project", "user", "kept"),
    [
        (STRICT, LAX, STRICT),
        (LAX, STRICT, {}),
        (LAX, LAX, LAX),
        ({"mode": "review", "allow": ["**"], "checks": ["make"]}, {}, {}),
        ({"protect": ["a/", "!b/"]}, {"protect": ["b/"]}, {"protect": ["a/", "!b/", "b/"]}),
    ],
)
def test_only_what_is_no_laxer_than_the_users_own_settings_holds(project, user, kept):
    assert only_stricter(project, user) == kept
