"""The tools that only look: inside the workspace, with bounded output, and never at a `.env` file."""

import os
import re
from collections.abc import Iterable, Iterator

from house_lsp.errors import CallError
from house_lsp.gate.house import House
from house_lsp.platform import signals, slashed
from house_lsp.rules.config.policy import is_secret
from house_lsp.rules.diff.hunks import split_lines
from house_lsp.rules.text import clip
from house_lsp.workspace.ignore import walk

_SEARCH_SECONDS = 30


def read(house: House, path: str, start: int | None, end: int | None, room: int) -> str:
    lines = _lines(house, path)
    first, last = max(start or 1, 1), min(end or len(lines), len(lines))
    if not lines:
        return f"[{path} is empty]"
    if first > last:
        raise CallError(f"{path} has lines 1 to {len(lines)}. Ask for a range among them.")
    shown, _ = _fitting((clip(line, room) for line in lines[first - 1 : last]), room)
    reached = first + len(shown) - 1
    more = f"; read on with start={reached + 1}" if reached < last else ""
    return f"[lines {first}-{reached} of {len(lines)}{more}]\n{''.join(shown)}"


def list_files(house: House, path: str, room: int) -> str:
    folder = _inside(house, path)
    if not os.path.isdir(house.disk.absolute(folder)):
        raise CallError(f"{path} isn't a folder. List the folder around it.")
    shown, cut = _fitting((f"{file}\n" for file in walk(house.root, folder)), room)
    if cut:
        entries = sorted(os.scandir(house.disk.absolute(folder)), key=lambda entry: entry.name)
        top = (
            slashed.join(folder, entry.name) + ("/" if entry.is_dir() else "")
            for entry in entries
            if entry.name != ".git"
        )
        shown, cut = _fitting((f"{name}\n" for name in top), room)
        return f"[too many files, so only the top level{', cut short' if cut else ''}]\n{''.join(shown)}"
    return "".join(shown) or "[no files]"


def search(house: House, pattern: str, path: str, room: int) -> str:
    try:
        wanted = re.compile(pattern)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise CallError(f"`pattern` isn't a regular expression: {error}. Escape its special characters.") from None
    start = _inside(house, path)
    if house.disk.status(start) is None:
        raise CallError(f"{path} doesn't exist. Use `list` to find it.")
    files = walk(house.root, start) if os.path.isdir(house.disk.absolute(start)) else [start]
    try:
        with signals.deadline(_SEARCH_SECONDS):  # a pattern can backtrack for ever
            shown, cut = _fitting(_matches(house, files, wanted), room)
    except signals.DeadlineError:
        raise CallError(f"The search took over {_SEARCH_SECONDS} s. Use a simpler pattern or a folder.") from None
    more = "[more matches are left out: narrow the search]" if cut else ""
    return "".join(shown) + more or "[no matches]"


def _matches(house: House, files: Iterable[str], wanted: re.Pattern[str]) -> Iterator[str]:
    for file in files:
        try:
            lines = _lines(house, file)
        except (CallError, OSError):
            continue
        yield from (
            f"{file}:{number}: {clip(line.rstrip(), 300)}\n"
            for number, line in enumerate(lines, 1)
            if wanted.search(line)
        )


def _lines(house: House, given: str) -> list[str]:
    path = _inside(house, given)
    if is_secret(path) or is_secret(given):
        raise CallError(f"{given} may hold secrets, so it isn't read. Ask the person for what you need.")
    if (data := house.disk.text_bytes(path)) is None:
        raise CallError(f"{given} doesn't exist. Use `list` or `search` to find it.")
    return split_lines(data.decode("utf-8-sig", "replace").replace("\r\n", "\n"))


def _inside(house: House, path: str) -> str:
    target = house.locate(path)
    if target.outside:
        raise CallError(f"{path} is outside the workspace. Give a path inside it.")
    return target.path


def _fitting(lines: Iterable[str], room: int) -> tuple[list[str], bool]:
    """The lines that fit, and whether there were more."""
    shown: list[str] = []
    for line in lines:
        if (room := room - len(line)) < 0:
            return shown, True
        shown.append(line)
    return shown, False
