"""What a command's words say about the files that it touches, from whichever folder it runs."""

import re
from collections.abc import Iterable

from house_lsp.rules.shell.deeds import DeleteFiles, PlaceFiles, WriteFile
from house_lsp.rules.shell.programs import deeds_of
from house_lsp.rules.shell.script import read_script


def spells(command: str, path: str) -> bool:
    """Whether a command names a file anywhere, even inside a script in another language."""
    return _is_among(path, re.findall(r"""[^\s;&|()<>=,'"`]+""", command))


def plainly_writes(command: str, path: str) -> bool:
    """Whether a command redirects into a file, or gives it to a program such as `rm` or `sed -i`.

    `python app.py` spells a file too, but only to read it.
    """
    targets = []
    for deed in deeds_of(read_script(command)):
        if isinstance(deed, WriteFile | DeleteFiles):
            targets.append(deed.path)
        elif isinstance(deed, PlaceFiles):
            targets += [deed.destination, deed.source] if deed.moves else [deed.destination]
    return _is_among(path, (target.removeprefix("/") for target in targets))


def _is_among(path: str, words: Iterable[str]) -> bool:
    names = (word.replace("\\", "/").removeprefix("./") for word in words)
    return any(f"/{path}".endswith(f"/{name}") or name.endswith(f"/{path}") for name in names)
