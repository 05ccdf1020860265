"""Who wrote each line of one file, from one version to the next.

The review's weave needs every version's text, and follows only what may still be undone. This needs the latest text at
most, and remembers the lines that have left, since a stash, a branch or a rebase may bring them back.
"""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from operator import attrgetter

from house_lsp.rules.blame.alterations import AlterationJudge, author_after_alteration
from house_lsp.rules.blame.lines import PERSON, UNKNOWN, Author, Line, exact_of, form_of, laid_out_anew, line_of
from house_lsp.rules.blame.plain_edits import plain_edits
from house_lsp.rules.blame.returning import Passage, Recogniser, Recognition, SeenWords, part_of, passage_at, spans_of
from house_lsp.rules.diff.following import Rewrite, follow_agents_change, follow_persons_change
from house_lsp.rules.diff.hunks import Hunk, differences
from house_lsp.tuples import NamedTuple

# How many bytes must agree for lines to be the same ones, and not others that happen to read alike.
_EVIDENCE_OF_A_MOVE = 8
_EVIDENCE_OF_A_RETURN = 32
_MOST_ABSENT_LINES = 20_000


class Trace(NamedTuple):
    """A file's lines with their authors, and the passages that are `absent` from it now, the latest last.

    `digest` names the version. It `has_gap` if a later one couldn't be read, so that what is new next may be anyone's.
    """

    digest: str = ""
    lines: Sequence[Line] = ()
    absent: Sequence[Passage] = ()
    has_gap: bool = False
    seen: SeenWords | None = None  # covers `absent`. It isn't stored, and the traces that follow add to it


class TextVersion(NamedTuple):
    """A version of a file. A file that isn't there has no digest, and `texts` is None if it can't be read as lines."""

    digest: str
    texts: list[str] | None


class Step(NamedTuple):
    """A trace after one more version. `new_rows` are the lines that it had never seen, and `left` those that went.

    `put_back` has, for each line that has returned, the change that had taken it out.
    """

    trace: Trace
    new_rows: Sequence[int] = ()
    left: Sequence[Line] = ()
    put_back: Sequence[Author] = ()


def advance(
    trace: Trace,
    path: str,
    old_texts: list[str] | None,
    version: TextVersion,
    author: Author = PERSON,
    *,
    is_recorded: bool = False,
    cut_elsewhere: Sequence[Passage] = (),
) -> Step:
    """Go on to a version whose new lines are an `author`'s. `old_texts` are the trace's own, if they are to be had.

    `cut_elsewhere` is what the same change took out of other files.
    """
    if version.texts is None:
        return Step(trace._replace(has_gap=trace.has_gap or version.digest != trace.digest))
    if version.digest == trace.digest:
        return Step(trace._replace(has_gap=False))
    texts, writer = version.texts, UNKNOWN if trace.has_gap else author
    rewrite = _align(trace, path, old_texts, texts, author, writer)
    lines, leaving, arriving = _carry_over(trace.lines, texts, rewrite, writer)
    spans_left = list(spans_of(leaving))
    just_left = [passage_at(trace.lines, span, author if is_recorded else None) for span in spans_left]
    # An agent that writes an agent's earlier line again is its writer. One that puts the person's back isn't.
    earlier = [passage for passage in trace.absent if passage.taken_out_by] if author.is_agent else trace.absent
    passages = [*earlier, *cut_elsewhere, *just_left]
    first_rows = {number: span.start for number, span in enumerate(spans_left, len(passages) - len(just_left))}
    judge = AlterationJudge(path, old_texts, texts, leaving, arriving)
    returned: dict[int, set[int]] = {}
    recognised: set[int] = set()
    put_back: list[Author] = []
    seen = trace.seen or SeenWords(trace.absent)
    seen.add([*cut_elsewhere, *just_left])
    for found in Recogniser(texts).recognise(passages, arriving, seen):
        is_sure = found.is_sure(_EVIDENCE_OF_A_MOVE if found.passage in first_rows else _EVIDENCE_OF_A_RETURN)
        taken_out_by = passages[found.passage].taken_out_by if found.passage < len(earlier) else None
        credited, back = _credit(found, writer, taken_out_by, is_sure=is_sure), set(found.span)
        unproved = judge.unproved(found, first_rows.get(found.passage), writer) if credited and writer != PERSON else {}
        for altered, authors in unproved.items():
            back.difference_update(altered.span)
            for row, its_author in zip(altered.rows, authors, strict=True):
                if credited.pop(row, None):
                    lines[row] = lines[row].credited_to(its_author)
        for row, line in credited.items():
            lines[row] = line
        if credited and is_sure:
            returned.setdefault(id(passages[found.passage]), set()).update(back)
            recognised.update(credited)
            if taken_out_by:
                put_back += [taken_out_by] * len(credited)
    absent = _still_absent([*trace.absent, *just_left], returned)
    left = [line for passage in _still_absent(just_left, returned) for line in passage.lines]
    new_rows = [row for row in arriving if row not in recognised]
    return Step(Trace(version.digest, lines, _latest(absent), seen=seen), new_rows, left, put_back)


def _align(
    trace: Trace, path: str, old_texts: list[str] | None, texts: list[str], author: Author, writer: Author
) -> Rewrite:
    if not trace.lines or not texts:
        return Rewrite([Hunk(0, [""] * len(trace.lines), 0, texts)])
    if old_texts is None:
        old, checksum = (attrgetter("form"), form_of) if writer == PERSON else (attrgetter("exact"), exact_of)
        return Rewrite(differences([str(old(line)) for line in trace.lines], [str(checksum(text)) for text in texts]))
    if (hunks := plain_edits(old_texts, texts)) is not None:
        return Rewrite(hunks)
    return (follow_agents_change if author.is_agent else follow_persons_change)(path, old_texts, texts)


def _carry_over(
    old: Sequence[Line], texts: list[str], rewrite: Rewrite, writer: Author
) -> tuple[list[Line], list[int], list[int]]:
    """The new lines, with the rows that left and those that came. Lines that were only formatted are neither."""
    lines: list[Line] = []
    leaving: set[int] = set()
    arriving: set[int] = set()
    done = 0
    for hunk in rewrite.hunks:
        lines += old[done : hunk.old_start]
        lines += (line_of(texts[row], writer, row) for row in range(hunk.new_start, hunk.new_end))
        leaving.update(range(hunk.old_start, hunk.old_end))
        arriving.update(range(hunk.new_start, hunk.new_end))
        done = hunk.old_end
    lines += old[done:]
    for link in rewrite.links:
        sources = [old[row] for row in link.old]
        if link.kind != "edit" and any(line.length for line in sources):
            is_formatting = link.kind == "proved" or writer == PERSON
            for row, line in zip(link.new, laid_out_anew(sources, [lines[row] for row in link.new]), strict=True):
                lines[row] = line if is_formatting else lines[row].credited_to(author_after_alteration(line, writer))
            if is_formatting:
                leaving.difference_update(link.old)
                arriving.difference_update(link.new)
        elif link.kind == "edit" and len(link.new) > 1 and any(line.author != PERSON for line in sources):
            for row in link.new:  # it was edited and wrapped, so some of these lines may be as they were
                lines[row] = lines[row].credited_to(UNKNOWN)
    return lines, sorted(leaving), sorted(arriving)


def _credit(found: Recognition, writer: Author, taken_out_by: Author | None, *, is_sure: bool) -> dict[int, Line]:
    """What a recognition says of its rows. Those that it leaves out are the `writer`'s.

    `taken_out_by` is the earlier change that took those lines out of this file, if one did.
    """
    if writer.is_agent:
        lines = found.lines.items() if is_sure else ()
        return {row: line for row, line in lines if not (taken_out_by and _writes_again(writer, line, taken_out_by))}
    credited = {}
    for row, line in found.lines.items():
        if is_sure and row not in found.repunctuated:
            credited[row] = line
        elif line.author != writer or found.is_contested:
            credited[row] = line.credited_to(UNKNOWN)
    return credited


def _writes_again(writer: Author, line: Line, taken_out_by: Author) -> bool:
    """Whether a line that an agent brings back is its work. What a prompt takes out and puts back is as it was."""
    return line.author.is_agent and (line.author.is_same_prompt(writer) or not taken_out_by.is_same_prompt(writer))


def _still_absent(passages: Sequence[Passage], returned: dict[int, set[int]]) -> list[Passage]:
    """`returned` has the places of the lines that are back, by their passage's `id`."""
    if not returned:
        return list(passages)
    absent = []
    for passage in passages:
        if id(passage) not in returned:
            absent.append(passage)
            continue
        back = returned[id(passage)]
        absent += (
            part_of(passage, span) for span in spans_of(at for at in range(len(passage.lines)) if at not in back)
        )
    return absent


def _latest(passages: list[Passage]) -> list[Passage]:
    """The latest passages, up to the one with which they reach the limit."""
    totals = list(accumulate(map(len, map(attrgetter("lines"), reversed(passages)))))
    return passages[-bisect(totals, _MOST_ABSENT_LINES) - 1 :]
