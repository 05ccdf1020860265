"""A review as it looks in a terminal."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby

from house_lsp.cli.console import Console
from house_lsp.cli.context import styled
from house_lsp.cli.text import Text
from house_lsp.platform import shells
from house_lsp.rules.diff.changed_file import ChangedFile, ChangedHunk
from house_lsp.rules.diff.hunks import differences
from house_lsp.rules.diff.unified import DiffSection, sections
from house_lsp.rules.text import counted, listed, one_line

_STYLES = {"+": "green", "-": "red", " ": ""}
_MOST_MARKED_CHARACTERS = 2000
_NOT_FOUND = 127  # a shell's status when there is no such program


def review_lines(files: Sequence[ChangedFile]) -> Iterator[Text]:
    """Every file's hunks, and last of all one entry for those that only format."""
    for file in files:
        if not any(hunk.formatting for hunk in file.hunks):
            yield from (*file_lines(file), Text())
        elif others := [hunk for hunk in file.hunks if not hunk.formatting]:
            yield from file_lines(file, others[0])
            for section in (section for hunk in others[1:] for section in sections(file, hunk)):
                yield from (_hunk_heading(section.heading, section.hunks), *_section_lines(section))
            yield Text()
    if entry := formatting_entry(files):
        yield entry
        yield from (styled(("Keep it all with ", "dim"), "house keep --formatting"), Text())


def formatting_entry(files: Sequence[ChangedFile]) -> Text | None:
    """The hunks that only format, in one line."""
    counts = {file.path: count for file in files if (count := sum(hunk.formatting for hunk in file.hunks))}
    if not counts:
        return None
    what = f"  {counted(sum(counts.values()), 'hunk')} in {one_line(listed(list(counts)))}. The code means what it did."
    return styled(("Formatting only", "bold"), what)


def file_lines(file: ChangedFile, only: ChangedHunk | None = None) -> Iterator[Text]:
    """A file's heading, its flags and its hunks, or `only` one of them."""
    yield heading(file)
    for flag in file.flags:
        yield styled((f"! It {one_line(flag.words)}", "yellow"), (f" ({flag.name})", "dim"))
    shown = sections(file, only)
    with_lines = {hunk.id for section in shown for hunk in section.hunks}
    for hunk in [only] if only else file.hunks:
        if hunk.id not in with_lines:
            yield _hunk_heading("@@", [hunk])
    for section in shown:
        yield _hunk_heading(section.heading, section.hunks)
        yield from _section_lines(section)


def heading(file: ChangedFile) -> Text:
    return styled((one_line(file.path), "bold"), "  ", *_size(file), (f"  {_remarks(file)}", "dim"))


def stat_lines(files: Sequence[ChangedFile], agents: Mapping[str, str]) -> Iterator[Text]:
    """One line for each file, for `house diff --stat`. `agents` has the name of each session's agent."""
    width = min(60, max(len(one_line(file.path)) for file in files))
    has_several_sessions = len(sessions_of(files)) > 1
    for file in files:
        flags = "".join(f"  {flag.name}" for flag in file.flags)
        sessions = sessions_of([file]) if has_several_sessions else []
        whose = ", ".join(f"{agents[session]} {session}" for session in sessions)
        remarks = "".join(f"  {remark}" for remark in (_remarks(file), whose and f"by {whose}") if remark)
        yield styled(f"{one_line(file.path):{width}}  ", *_size(file), (remarks, "dim"), (flags, "yellow"))


def sessions_of(files: Sequence[ChangedFile]) -> list[str]:
    """Every session that wrote some of the files' hunks."""
    return list(dict.fromkeys(session for file in files for hunk in file.hunks for session, _ in hunk.writers))


def total(files: Sequence[ChangedFile]) -> str:
    added, removed = (sum(counts) for counts in zip(*(file.counts for file in files), strict=True))
    hunks = counted(sum(len(file.hunks) for file in files), "hunk")
    return f"{counted(len(files), 'file')}, {hunks}, +{added} −{removed}"


def page(console: Console, lines: Sequence[Text]) -> None:
    """Print lines, through the person's pager if they are more than a screen holds."""
    output = console.rendered(Text("\n").join(lines)) + "\n"
    pager = os.environ.get("PAGER", shells.usual_pager())
    if not pager or len(lines) < console.height:
        console.file.write(output)
        return
    import subprocess  # a short review is on the screen sooner without it

    environment = {"LESS": "FRX"} | dict(os.environ)
    with suppress(KeyboardInterrupt):
        data = output.encode(console.file.encoding, "backslashreplace")
        if subprocess.run(pager, shell=True, input=data, env=environment).returncode == _NOT_FOUND:
            console.file.write(output)


def _size(file: ChangedFile) -> list[tuple[str, str]]:
    added, removed = file.counts
    return [(f"+{added}", "green"), (f" −{removed}", "red")]


def _remarks(file: ChangedFile) -> str:
    status = {"added": "new file", "deleted": "deleted"}.get(file.status, "")
    if all(hunk.formatting for hunk in file.hunks):
        status = "formatting only"
    questions = dict.fromkeys(f"question {hunk.question}" for hunk in file.hunks if hunk.question)
    return one_line(", ".join(filter(None, (status, file.note, "not named" if file.is_unnamed else "", *questions))))


def _hunk_heading(heading: str, hunks: Sequence[ChangedHunk]) -> Text:
    if not any(hunk.session for hunk in hunks):  # as in what a commit would hold, which has no hunks to pick
        return styled((heading, "cyan"))
    writers = dict.fromkeys(writer for hunk in hunks for writer in hunk.writers)
    whose = ", ".join(f"prompt {prompt} of {session}" for session, prompt in writers)
    remarks = ""
    if any(hunk.unsure for hunk in hunks):
        remarks += "  It isn't known who wrote this."
    for question in dict.fromkeys(hunk.question for hunk in hunks if hunk.question):
        remarks += f"  Keeping or undoing this file answers question {question}."
    if any(hunk.edited for hunk in hunks):
        remarks += "  You have edited this since. These are the agent's own words."
    ids = " ".join(hunk.id for hunk in hunks)
    return styled((f"{heading} ", "cyan"), (ids, "bold"), (f"  {whose}", "dim"), (remarks, "yellow"))


def _section_lines(section: DiffSection) -> Iterator[Text]:
    """A section's lines in colour. Removed lines are held back, to be compared with those that replace them."""
    removed: list[Text] = []
    for sign, run in groupby(section.lines, key=lambda line: line[0]):
        lines = list(run)
        texts = [Text(one_line(line.rstrip("\r\n")), _STYLES[sign]) for line in lines]
        if sign == "+":
            for old, new in zip(removed, texts, strict=False):
                _mark_words(old, new)
        if sign != " " and not lines[-1].endswith(("\n", "\r")):
            texts[-1].append("  (no newline at the end)", "dim")
        yield from removed
        if sign == "-":
            removed = texts
        else:
            removed = []
            yield from texts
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
        for line, before, differing in ((old, words[0][:old_at], removed), (new, words[1][:new_at], added)):
            start = 1 + len("".join(before))
            line.stylize("reverse", start, start + len("".join(differing)))
