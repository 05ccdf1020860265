import pytest

from house_lsp.rules.own_commands import forbidden


@pytest.mark.parametrize(
    ("command", "verb"),
    [
        ('house run "edit tax.py" --script s.json', "run"),
        ("cd x; HOUSE_DEBUG=1 house keep --all", "keep"),
        ("uv run house --root . mode review", "mode"),
        ("timeout 5 house doctor --rebuild", "doctor"),
        ("ls && house not-yet-invented", "not-yet-invented"),
        ("cat messages | house-lsp", "lsp"),
        (
            "house diff --stat 2>&1 | head; house mode --json; house mode 2>/dev/null; house doctor; house keep --help",
            "",
        ),
        ("grep house README.md; cd house && make; echo my house is red; pip show house-lsp; house --version", ""),
    ],
)
def test_an_agents_shell_may_run_only_the_commands_that_read(command, verb):
    assert forbidden(command) == verb
