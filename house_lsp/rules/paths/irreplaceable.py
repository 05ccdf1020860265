"""Which ignored files no build would make again, going by their names."""

_DATABASES = "db db3 sqlite sqlite3 duckdb mdb accdb realm"
_JOURNAL_ENDINGS = ("-wal", "-journal", ".wal")  # SQLite's two, and DuckDB's
_NOTES = "md markdown txt org rst adoc doc docx odt xlsx ods ipynb"
_KEYS = "pem key p12 pfx jks keystore kdbx tfstate tfvars envrc"
_IRREPLACEABLE_ENDINGS = frozenset(f"{_DATABASES} {_NOTES} {_KEYS}".split())
_PERSONAL_WORDS = frozenset({"local", "private", "secret", "secrets", "credentials", "notes", "todo"})
_SETTINGS_ENDINGS = frozenset(
    {"json", "yaml", "yml", "toml", "ini", "cfg", "conf", "properties", "env", "py", "js", "ts"}
)
_BUILT = """
    build builds dist out output target obj bin generated gen site public coverage htmlcov cache tmp temp logs
    node_modules bower_components vendor deps pods venv site-packages pycache deriveddata eggs
    next nuxt svelte-kit turbo gradle terraform tox nox yarn dart_tool
"""
_BUILT_FOLDERS = frozenset(_BUILT.split())
# A tool leaves one of these in a folder that it fills.
FOLDER_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "conda-meta", ".git")


def is_irreplaceable(name: str) -> bool:
    """Whether a file's name is that of a database, a note, a key, or one person's own settings."""
    stem, dot, ending = (database_of(name) or name).lower().rpartition(".")
    if ending in _PERSONAL_WORDS or (dot and ending in _IRREPLACEABLE_ENDINGS):
        return True
    return ending in _SETTINGS_ENDINGS and not _PERSONAL_WORDS.isdisjoint(
        stem.replace("_", ".").replace("-", ".").split(".")
    )


def database_of(path: str) -> str | None:
    """The database whose journal this file is. A journal holds the latest writes, so the two belong together."""
    database = next((path.removesuffix(ending) for ending in _JOURNAL_ENDINGS if path.endswith(ending)), "")
    return database if "." in database and database.lower().rpartition(".")[2] in _DATABASES.split() else None


def journals_of(path: str) -> list[str]:
    """The paths that a database's journal may have. Other files have none."""
    return [path + ending for ending in _JOURNAL_ENDINGS if database_of(path + ending)]


def is_built(folder: str) -> bool:
    """Whether a folder's name is one that builds, caches and package managers use."""
    name = folder.lower().strip("._")
    return name in _BUILT_FOLDERS or name.endswith(("cache", ".egg-info")) or "build" in name.split("-")


def is_scratch(path: str) -> bool:
    """Whether a file is a log or lies in a cache, so that nobody has written it, although git doesn't ignore it."""
    *folders, name = path.lower().split("/")
    is_cached = any(folder.startswith((".", "_")) and folder.strip("_").endswith("cache") for folder in folders)
    return is_cached or name.endswith((".log", ".pyc", ".ds_store", "nohup.out"))
