"""Which ignored files no build would make again."""

import pytest

from house_lsp.rules.paths.irreplaceable import database_of, is_built, is_irreplaceable, is_scratch, journals_of


@pytest.mark.parametrize(
    "name",
    [
        *("dev.DB", "dev.db-wal", "a.b.md", "NOTES", ".envrc", "Makefile.local", "a.local.json", "my_notes.toml"),
        *("local_settings.py", "a-secret.yml"),
    ],
)
def test_databases_notes_keys_and_private_settings_cannot_be_rebuilt(name):
    assert is_irreplaceable(name)


@pytest.mark.parametrize("name", ["a.o", "db", "local.o", "locale.json", "run.log", ".local.o.cmd"])
def test_other_ignored_files_can(name):
    assert not is_irreplaceable(name)


def test_a_folder_that_tools_fill_is_known_by_its_name():
    names = ["Pods", ".venv", "__pycache__", "_build", ".ruff_cache", "x.egg-info", "cmake-build-debug"]
    assert all(map(is_built, names))
    assert not any(map(is_built, ["data", "notes", "instance", "buildings", "xbuild"]))


@pytest.mark.parametrize(
    ("path", "database"),
    [
        ("data/v1.dev.DB-wal", "data/v1.dev.DB"),
        ("dev.sqlite-journal", "dev.sqlite"),
        ("dev.duckdb.wal", "dev.duckdb"),
        ("dev.db", None),
        ("db-wal", None),
        ("notes.txt-journal", None),
    ],
)
def test_a_journal_belongs_to_its_database(path, database):
    assert database_of(path) == database


def test_only_a_database_has_journals():
    assert journals_of("dev.db") == ["dev.db-wal", "dev.db-journal", "dev.db.wal"]
    assert journals_of("dev.txt") == []


def test_logs_and_what_lies_in_a_hidden_cache_are_scratch():
    scratch = ["a/run.LOG", "a.pyc", ".DS_Store", "nohup.out", "a/__pycache__/b", ".ruff_cache/a/b", "_cache/a"]
    others = ["cache/a.py", ".github/a.yml", ".cache", "log.py"]
    assert list(filter(is_scratch, [*scratch, *others])) == scratch
