"""What a command's words say about the files that it touches and the work that it publishes."""

import pytest

from house_lsp.rules.shell import publishing
from house_lsp.rules.shell.command_words import plainly_writes, spells


@pytest.mark.parametrize(
    "command",
    [
        "ruff format 'src/my app.py'",
        r"ruff format src/my\ app.py",
        'name="my app"; ruff format "src/$name.py"',
        "ruff format src/*.py",
        "ruff format src/my\\ {app,lib}.py",
        "tool '--output=./src/my app.py'",
        """python3 -c "open('src/my app.py', 'w')" """,
        "python3 <<'END'\nopen('src/my app.py', 'w')\nEND",
        "echo x > '/work/src/my app.py'",
    ],
)
def test_a_file_is_spelled_in_any_way_that_the_shell_or_a_script_reads(command):
    assert spells(command, "src/my app.py")


@pytest.mark.parametrize(
    "command",
    [
        "make  # for app.py",
        "git commit -m 'Mend app.py'",
        "cat > notes.md <<'END'\nSee app.py\nEND",
        "ruff format my_app.py tests/*.py *.txt",
    ],
)
def test_a_comment_a_message_or_plain_text_spells_no_file(command):
    assert not spells(command, "src/app.py")


def test_a_file_is_plainly_written_only_where_a_command_changes_it():
    writing = ["echo x > app.py; cp a b", "rm ./src/app.py", "cp a src/app.py", "mv src/app.py a"]
    reading = ["python src/app.py", "cp src/app.py a", "rm my_app.py"]
    assert [command for command in [*writing, *reading] if plainly_writes(command, "src/app.py")] == writing


@pytest.mark.parametrize(
    ("command", "revisions"),
    [
        ("git -C 'my repo' -c a=b push -q origin +topic:refs/heads/main 2>&1", ["topic"]),
        ("target=main; git push origin \\\n  HEAD:$target", ["HEAD"]),
        ("git push -o ci.skip origin", ["HEAD"]),
        ("bash -c 'git push ../forge.git \"v1.0\":main'", ["v1.0"]),
        ("git push origin topic; git push origin :main", []),
        ("git push --dry-run origin main", []),
        ("git commit -m 'Then git push origin main'  # git push origin main", []),
    ],
)
def test_what_a_push_puts_on_main(command, revisions):
    assert publishing.revisions_pushed_to(command, "main", checked_out="main") == revisions


@pytest.mark.parametrize(
    ("command", "merges", "later"),
    [
        ("gh -R a/b pr \\\n merge 7 --squash", True, False),
        ("op run -- glab mr accept --when-pipeline-succeeds", True, True),
        ("gh pr merge --auto", True, True),
        ("glab mr merge --auto-merge=true", True, True),
        ("npm run fix -- --auto && gh pr merge", True, False),
        ('curl -X PUT "$API/repos/a/b/pulls/$number/merge"', True, False),
        ("gh api graphql -F query=@- <<'END'\nmutation { mergePullRequest }\nEND", True, False),
        ("gh pr create --body 'Then gh pr merge --auto'", False, False),
        ("grep -r mergePullRequest . ; echo gh pr merge", False, False),
    ],
)
def test_whether_a_forge_is_asked_to_merge(command, merges, later):
    assert (publishing.asks_a_forge_to_merge(command), publishing.asks_to_merge_later(command)) == (merges, later)
