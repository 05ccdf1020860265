import pytest

from house_lsp.rules.shell.own_commands import forbidden, refusal_of


@pytest.mark.parametrize(
    ("command", "verb"),
    [
        ('house run "edit tax.py" --script s.json', "run"),
        ("cd x; HOUSE_DEBUG=1 house keep --all", "keep"),
        ("uv run house --root . mode review", "mode"),
        ("timeout 5 house doctor --rebuild", "doctor"),
        ("ls && house not-yet-invented", "not-yet-invented"),
        ("cd x; sudo house not-yet-invented", "not-yet-invented"),
        ("house mode --reset", "mode"),
        ("timeout 5 house pause", "pause"),
        ("house help undo", ""),
        ("house uninstall --yes", "uninstall"),
        ("house.exe keep", "keep"),
        ("echo house; C:\\bin\\House.EXE keep", "keep"),
        ("house.exe not-yet-invented", "not-yet-invented"),
        ("house mode review 2>/dev/null", "mode"),
        ("python -m house_lsp keep", "keep"),
        (".venv/bin/house keep", "keep"),
        ("\\house 'keep'", "keep"),
        ("house ke\\\nep", "keep"),
        ("cat messages | house-lsp", "lsp"),
        ("house-lsp < messages", "lsp"),
        ("house-lsp | cat", "lsp"),
        ("house-lsp --stdio", "lsp"),
        ("bash -lc 'house keep'", "keep"),
        ("""eval "sh -c 'house keep'" """, "keep"),
        ('echo "$(house keep)"', "keep"),
        ('echo "`house keep`"', "keep"),
        ("echo 'house keep' '$(house keep)'; house-lsp --version; sh -c 'house diff'", ""),
        ("'house keep' -c", ""),
        ("ware-house.exe keep", ""),
        (
            "house diff --stat 2>&1 | head; house mode --json; house mode 2>/dev/null; house doctor; house keep --help",
            "",
        ),
        ("grep house README.md; cd house && make; echo my house is red; pip show house-lsp; house --version", ""),
    ],
)
def test_an_agents_shell_may_run_only_the_commands_that_read(command, verb):
    assert forbidden(command) == verb


@pytest.mark.parametrize(
    ("command", "verb"),
    [
        ("house commit --session s1 -m done", ""),
        ("house commit --session=s1 --message --session", ""),
        ("house commit -m --session=s1", "commit"),
        ("house commit --session s2", "commit"),
        ("house commit --session s1 --session s2", "commit"),
        ("house commit --session", "commit"),
        ("house keep --session s1", "keep"),
        ("ls", ""),
    ],
)
def test_an_agent_may_commit_for_its_own_session_alone(command, verb):
    assert forbidden(command, "s1") == verb


def test_an_agent_that_is_refused_hears_what_it_may_do():
    assert refusal_of("commit", "s1").endswith("`house commit --session s1 -m MESSAGE`.")
    assert refusal_of("keep", "s1") == "Only the person may run `house keep`. Tell them what you need."


def test_a_command_is_read_only_so_far():
    assert [forbidden(f"house {'--json ' * count}keep") for count in (10, 11)] == ["keep", ""]


def test_text_in_a_here_document_is_no_command_unless_a_shell_reads_it():
    assert forbidden("cat > docs/a.md <<'END'\nhouse keep\nEND") == ""
    assert forbidden("bash <<'END'\nhouse keep\nEND") == "keep"


def test_a_line_that_is_too_long_to_parse_is_still_searched_line_by_line():
    assert forbidden("true\n" * 30_000 + "house keep") == "keep"
