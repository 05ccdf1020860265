"""Guessing the command that runs a project's tests, from the files at its top."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

_SIGNS_OF_PYTEST = (
    "pytest.ini",
    "conftest.py",
    "test_*.py",
    "test*/conftest.py",
    "test*/test_*.py",
    "test*/*/test_*.py",
)
# A file, what it must hold, and the command. A new package.json has a script that only says "no test specified".
_OTHERS = (
    ("package.json", r'"test"\s*:\s*"(?!echo )', "npm test"),
    ("go.mod", "", "go test ./..."),
    ("Cargo.toml", "", "cargo test"),
    ("Makefile", r"(?m)^test\s*:", "make test"),
)


def likely_test_command(root: str) -> str:
    """The first command that fits the project and is installed, or nothing."""
    top = Path(root)
    if any(any(top.glob(pattern)) for pattern in _SIGNS_OF_PYTEST):
        for environment in (".venv", "venv"):
            if (top / environment / "bin/pytest").exists():
                return f"{environment}/bin/python -m pytest -q"
        if shutil.which("pytest"):
            return "pytest -q"
    for name, pattern, command in _OTHERS:
        with suppress(OSError):
            if re.search(pattern, (top / name).read_text("utf-8", "replace")) and shutil.which(command.split()[0]):
                return command
    return ""
