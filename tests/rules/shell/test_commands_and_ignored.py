import pytest

from house_lsp.rules.paths.irreplaceable import is_built, is_irreplaceable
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


@pytest.mark.parametrize(
    "name",
    ["dev.DB", "a.b.md", "NOTES", ".envrc", "Makefile.local", "a.local.json", "local_settings.py", "a-secret.yml"],
)
def test_databases_notes_keys_and_private_settings_cannot_be_rebuilt(name):
    assert is_irreplaceable(name)


@pytest.mark.parametrize("name", ["a.o", "db", "local.o", "locale.json", "dev.db-wal", "run.log", ".local.o.cmd"])
def test_other_ignored_files_can(name):
    assert not is_irreplaceable(name)


def test_a_folder_that_tools_fill_is_known_by_its_name():
    names = ["Pods", ".venv", "__pycache__", "_build", ".ruff_cache", "x.egg-info", "cmake-build-debug"]
    assert all(map(is_built, names))
    assert not any(map(is_built, ["data", "notes", "instance", "buildings", "xbuild"]))
