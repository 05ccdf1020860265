"""What a command's words say about the files that it touches, from whichever folder it runs."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from house_lsp.rules.shell.deeds import DeleteFiles, PlaceFiles, WriteFile
from house_lsp.rules.shell.programs import deeds_of
from house_lsp.rules.shell.read_only import is_reader
from house_lsp.rules.shell.script import read_script
from house_lsp.rules.shell.words import Glob


def spells(command: str, path: str) -> bool:
    """Whether a command names a file: as a word, by a glob, or inside a script in another language."""
    script = read_script(command)
    texts = [] if script.is_whole else [command]
    words = []
    may_run_text = not all(is_reader(run._replace(outputs=())) for run in script.commands)
    for run in script.commands:
        is_message = run.program == "git" and "commit" in run.words
        words += [*run.words, *run.outputs]
        if may_run_text and not is_message:
            texts += [*run.words, run.input]
    globs = (word for word in words if isinstance(word, Glob))
    if any(_ends_like(path, glob) for glob in globs):
        return True
    return _is_among(path, [*words, *(name for text in texts for name in _names_inside(text))])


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
    names = (word.replace("\\", "/").removeprefix("./") for word in words if word)
    return any(f"/{path}".endswith(f"/{name}") or name.endswith(f"/{path}") for name in names)


def _names_inside(text: str) -> Iterator[str]:
    """What may be a path in an option's value or in another language, for which the house has no parser."""
    yield from re.findall(r"""[^\s;&|()<>=,'"`]+""", text)
    yield from re.split(r"""[='"]""", text)


def _ends_like(path: str, glob: str) -> bool:
    pairs = zip(reversed(path.split("/")), reversed(glob.removeprefix("./").split("/")), strict=False)
    return all(fnmatchcase(name, pattern) for name, pattern in pairs)
