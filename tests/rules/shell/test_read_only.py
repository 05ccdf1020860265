import pytest

from house_lsp.rules.shell.read_only import only_reads


@pytest.mark.parametrize(
    "command",
    [
        "ls",
        "ls>/dev/null",
        "cd src && grep -rn x . | head -3; pwd",
        "git status --short\nsleep 3",
        "cat a 2>&1 2>/dev/null >/dev/null;",
    ],
)
def test_a_command_of_readers_only_reads(command):
    assert only_reads(command)


@pytest.mark.parametrize(
    "command",
    [
        "",
        "lsx",
        "ls; make",
        "ls\nmake",
        "ls & make",
        "ls | tee a",
        "echo x > a",
        "echo `make`",
        "echo $(make)",
        "git",
        "git stash",
        "git diff --output=a",
        "rg --pre make x",
        "hg status",
    ],
)
def test_any_other_command_may_write(command):
    assert not only_reads(command)
