"""A review as it looks in a terminal."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from rich.console import Console
from rich.text import Text

from house_lsp.cli.context import styled
from house_lsp.platform import shells
from house_lsp.rules.diff.changed_file import ChangedFile, ChangedHunk
from house_lsp.rules.diff.hunks import differences
from house_lsp.rules.diff.unified import DiffSection, sections
from house_lsp.rules.text import counted, one_line

_STYLES = {"+": "green", "-": "red", " ": ""}
_MOST_MARKED_CHARACTERS = 2000


def file_lines(file: ChangedFile, only: ChangedHunk | None = None) -> Iterator[Text]:
    yield heading(file)
    yield from (styled((f"! It {one_line(flag.words)}", "yellow"), (f" ({flag.name})", "dim")) for flag in file.flags)
    shown = sections(file, only)
    ids = {hunk.id for section in shown for hunk in section.hunks}
    yield from (_about("@@", [hunk]) for hunk in ([only] if only else file.hunks) if hunk.id not in ids)
    for section in shown:
        yield _about(section.heading, section.hunks)
        yield from _body(section)


def heading(file: ChangedFile) -> Text:
    return styled((one_line(file.path), "bold"), "  ", *_size(file), (f"  {_what(file)}", "dim"))


def stat_lines(files: Sequence[ChangedFile]) -> Iterator[Text]:
    width = min(60, max(len(one_line(file.path)) for file in files))
    for file in files:
        flags = "".join(f"  {flag.name}" for flag in file.flags)
        yield styled(f"{one_line(file.path):{width}}  ", *_size(file), (f"  {_what(file)}", "dim"), (flags, "yellow"))


def total(files: Sequence[ChangedFile]) -> str:
    added, removed = (sum(counts) for counts in zip(*(file.counts for file in files), strict=True))
    hunks = counted(sum(len(file.hunks) for file in files), "hunk")
    return f"{counted(len(files), 'file')}, {hunks}, +{added} −{removed}"


def page(console: Console, lines: Sequence[Text]) -> None:
    """Through the person's pager, if the lines are more than a screen holds."""
    with console.capture() as captured:
        console.print(Text("\n").join(lines), soft_wrap=True)
    pager = os.environ.get("PAGER", shells.usual_pager())
    if pager and len(lines) >= console.height:
        environment = {"LESS": "FRX"} | dict(os.environ)
        with suppress(KeyboardInterrupt):
            data = captured.get().encode(console.encoding, "backslashreplace")
            if subprocess.run(pager, shell=True, input=data, env=environment).returncode == 127:
                console.file.write(captured.get())
    else:
        console.file.write(captured.get())


def _size(file: ChangedFile) -> list[tuple[str, str]]:
    added, removed = file.counts
    return [(f"+{added}", "green"), (f" −{removed}", "red")]


def _what(file: ChangedFile) -> str:
    status = {"added": "new file", "deleted": "deleted"}.get(file.status, "")
    return one_line(", ".join(filter(None, (status, file.note, "not named" if file.is_unnamed else ""))))


def _about(heading: str, hunks: Sequence[ChangedHunk]) -> Text:
    whose = ", ".join(dict.fromkeys(f"prompt {hunk.prompt} of {hunk.session}" for hunk in hunks))
    return styled((f"{heading} ", "cyan"), (" ".join(hunk.id for hunk in hunks), "bold"), (f"  {whose}", "dim"))


def _body(section: DiffSection) -> Iterator[Text]:
    removed: list[Text] = []
    for sign, run in groupby(section.lines, key=lambda line: line[0]):
        lines = list(run)
        texts = [Text(one_line(line.rstrip("\r\n")), _STYLES[sign]) for line in lines]
        for old, new in zip(removed, texts, strict=False) if sign == "+" else ():
            _mark_words(old, new)
        if sign != " " and not lines[-1].endswith(("\n", "\r")):
            texts[-1].append("  (no newline at the end)", "dim")
        yield from removed
        removed = texts if sign == "-" else []
        yield from () if sign == "-" else texts
    yield from removed


def _mark_words(old: Text, new: Text) -> None:
    """Where most of a line stays, show which words don't."""
    if len(old) + len(new) > _MOST_MARKED_CHARACTERS:
        return
    words = [re.findall(r"\w+|\s+|.", line.plain[1:]) for line in (old, new)]
    changed = differences(*words)
    if 2 * sum(len("".join(hunk.removed)) for hunk in changed) > len(old):
        return
    for old_at, removed, new_at, added in changed:
        for line, before, some in ((old, words[0][:old_at], removed), (new, words[1][:new_at], added)):
            start = 1 + len("".join(before))
            line.stylize("reverse", start, start + len("".join(some)))
