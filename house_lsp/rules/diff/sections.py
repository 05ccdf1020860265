"""TOML and INI files, in which a key belongs to the last heading above it however it is indented."""

import re
from collections.abc import Container, Sequence
from itertools import groupby

from house_lsp.rules.diff.blocks import content
from house_lsp.rules.diff.restyling import LineFate
from house_lsp.rules.diff.stitches import Stitch, WovenLine
from house_lsp.rules.trees.grammars import ending_of

_TOML_HEADING = r"""\[\[?[\w\s."'*/:@+()=-]+\]\]?"""
_INI_HEADING = r"\[[^\s\[].*\]"  # a shell's test has a space after its bracket
# Many such files have no ending, as `.editorconfig`, `.git/config` and `Pipfile` have none.
_INI_ENDINGS = (
    "", ".ini", ".cfg", ".conf", ".cnf", ".config", ".gitconfig", ".properties", ".inf", ".reg", ".repo", ".desktop",
    ".service", ".socket", ".timer", ".mount", ".target", ".network", ".container", ".godot", ".tscn", ".tres",
)  # fmt: skip
_HEADINGS = {".toml": _TOML_HEADING, **dict.fromkeys(_INI_ENDINGS, _INI_HEADING)}


def moves_a_key_to_another_section(path: str, fates: Sequence[LineFate], undone: Container[Stitch]) -> bool:
    """Whether an undo would leave a key under a heading that it wasn't written under."""
    if not (heading := _HEADINGS.get(ending_of(path))):
        return False
    pattern = re.compile(rf"\s*{heading}\s*(?:[#;].*)?")
    headings = {fate.line for fate in fates if pattern.fullmatch(fate.line.unmarked.rstrip())}
    return bool(headings) and (_strands_a_key(fates, headings) or _returns_a_key_astray(fates, headings, undone))


def _strands_a_key(fates: Sequence[LineFate], headings: set[WovenLine]) -> bool:
    """Whether a heading goes or comes back above a key that is no older than that change. It may be renamed."""
    changed_at: int | None = None  # the step that is taken back, if that gives the lines from here on another heading
    present = (fate for fate in fates if fate.stands or fate.would_stand)
    for stays, group in groupby(present, key=lambda fate: fate.stands and fate.would_stand):
        if not stays:
            changed = [fate for fate in group if fate.line in headings]
            going = [_first_named_at(fate.line, headings) for fate in changed if fate.stands]
            returning = [fate.line.left_at for fate in changed if not fate.stands]
            if changed:
                changed_at = None if len(going) == len(returning) else min(going + returning)
            continue
        for line, _, _ in group:
            if line in headings:
                changed_at = None
            elif changed_at is not None and _is_key(line) and _written_at(line) >= changed_at:
                return True
    return False


def _returns_a_key_astray(fates: Sequence[LineFate], headings: set[WovenLine], undone: Container[Stitch]) -> bool:
    """Whether a key comes back although its heading has gone, so that it would join the section above."""
    above: list[WovenLine] = []
    heading: WovenLine | None = None  # the last of those that would stand
    for line, stands, would_stand in fates:
        if line in headings:
            above.append(line)
            heading = line if would_stand else heading
        elif would_stand and not stands and _is_key(line):
            own = next((other for other in reversed(above) if other.stands(undone, before=line.left_at)), None)
            is_renamed = heading and _written_at(heading) >= line.left_at
            if own and not is_renamed and (not heading or content(heading.text) != content(own.text)):
                return True
    return False


def _first_named_at(heading: WovenLine, headings: set[WovenLine]) -> int:
    """The step that brought a heading, under whatever name."""
    while earlier := next((line for line in heading.replaces if line in headings), None):
        heading = earlier
    return _written_at(heading)


def _is_key(line: WovenLine) -> bool:
    return line.unmarked.strip()[:1] not in ("", "#", ";")


def _written_at(line: WovenLine) -> int:
    return line.origin.step if line.origin else 0
