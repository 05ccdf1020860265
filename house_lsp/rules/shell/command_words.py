"""What a command's words say about the files that it touches, and about outliving its call. No shell is parsed."""

import re
from collections.abc import Iterable

_WORD = r"""[^\s;&|()<>=,'"`]+"""
_WRITES_ITS_ARGUMENTS = r"\s*(?:rm|mv|tee|touch|truncate|(?:sed|perl)\s(?:.*\s)?-\w*i\S*)\s"
_DETACHES = r"(?<![&>|<])&(?![&>])|\b(?:setsid|coproc|tmux|screen|pm2|daemonize|Start-Process|Start-Job)\b"


def spells(command: str, path: str) -> bool:
    """Whether a command names a file, from whichever folder it runs."""
    return _is_among(path, re.findall(_WORD, command))


def plainly_writes(command: str, path: str) -> bool:
    """Whether a command redirects into a file, or gives it to a program such as `rm` or `sed -i`.

    `python app.py` spells a file too, but only to read it.
    """
    targets = re.findall(rf""">\s*['"]?({_WORD})""", command)
    for part in re.split(r"[;&|\n()]", command):
        if re.match(_WRITES_ITS_ARGUMENTS, part):
            targets += re.findall(_WORD, part.partition("<")[0])
    return _is_among(path, targets)


def may_detach(command: str) -> bool:
    """Whether a command may leave a process behind, as `make &` does."""
    return bool(re.search(_DETACHES, command))


def _is_among(path: str, words: Iterable[str]) -> bool:
    names = (word.replace("\\", "/").removeprefix("./") for word in words)
    return any(f"/{path}".endswith(f"/{name}") or name.endswith(f"/{path}") for name in names)
