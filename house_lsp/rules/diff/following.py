"""Following lines from one version of a file to the next, as they are formatted, sorted, edited or moved."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import product, takewhile
from typing import Literal

from house_lsp.rules.diff.blocks import as_blocks, blocks, content
from house_lsp.rules.diff.formatting import Certainty, FormattingJudge, has_same_letters
from house_lsp.rules.diff.hunks import Hunk, differences, shared_ends
from house_lsp.rules.diff.moves import moved_blocks
from house_lsp.rules.trees.imports import ImportStatement, import_statements, may_be_import
from house_lsp.tuples import NamedTuple

# What has no lines, such as a picture or a link, is one line: this and its digest. No bytes decode to this.
OPAQUE = "\ud800"
_MASK = "\ud801"  # no bytes decode to this
_LEAST_SHARE_KEPT = 0.5
_LINES_AHEAD = 20  # how far the search for an edited line's new self goes
_MOST_JOINED_BLOCKS = 200


class Link(NamedTuple):
    """Old lines that live on as new ones. With no `old` lines, the new ones are blank lines that were put in."""

    old: Sequence[int]
    new: Sequence[int]
    kind: Certainty | Literal["edit"]
    is_move: bool = False  # an edit that only put the line somewhere else
    is_blind: bool = False  # an edit of a whole file, of which one side can't be read as lines


class Rewrite(NamedTuple):
    """The step from one version to the next: all the lines that differ, and those among them that live on."""

    hunks: list[Hunk]
    links: Sequence[Link] = ()


Aligner = Callable[[str, list[str], list[str]], Rewrite]


def compare_lines(path: str, old: list[str], new: list[str]) -> Rewrite:
    """For what has no layout, such as a file's name: a line is the same, or it is another."""
    return Rewrite(differences(old, new))


def follow_agents_change(path: str, old: list[str], new: list[str]) -> Rewrite:
    """What an agent only formats stays whose it was. All else that it changes is the agent's."""
    hunks = blocks(old, new)
    return Rewrite(hunks, _formatting_links(path, old, new, [_rows_of(hunk) for hunk in hunks]))


def follow_persons_change(path: str, old: list[str], new: list[str]) -> Rewrite:
    """Anyone else may also sort imports, type on a line or move it, and the line is still the one that it was."""
    if old and new and (old[0].startswith(OPAQUE) or new[0].startswith(OPAQUE)):  # nothing says what is left of it
        return Rewrite([Hunk(0, old, 0, new)], [Link(range(len(old)), range(len(new)), "edit", is_blind=True)])
    differing = differences(old, new)
    hunks = as_blocks(differing, old, new)
    links = [*_sorted_imports(path, old, new, differing), *_build_constraints(path, old, new)]
    if displaced := _out_of_place(links, hunks):
        hunks = _blocks_apart_from(displaced, old, new)
        astray = {link.old[0] for link in _out_of_place(links, hunks)} - {link.old[0] for link in displaced}
        links = [link for link in links if link.old[0] not in astray]
    links += _formatting_links(path, old, new, _unlinked(hunks, links))
    links += _moved_lines(old, new, _unlinked(hunks, links))
    links += [link for rows in _unlinked(hunks, links) for link in _edited_lines(old, new, rows)]
    if not any(link.old for link in links) and _shares_no_words(old, hunks):
        return Rewrite([Hunk(0, old, 0, new)])
    return Rewrite(hunks, links)


def _out_of_place(links: list[Link], hunks: list[Hunk]) -> list[Link]:
    """Leave out the lines that are a block of their own, and so were only laid out anew where they stood."""
    in_place = {(*rows.old, None, *rows.new) for rows in map(_rows_of, hunks)}
    return [link for link in links if (*link.old, None, *link.new) not in in_place]


def _blocks_apart_from(links: list[Link], old: list[str], new: list[str]) -> list[Hunk]:
    """The blocks of two texts, where no line that is already linked is taken for any other."""
    masked_old, masked_new = list(old), list(new)
    for link in links:
        for row in link.old:
            masked_old[row] = f"{_MASK}old{row}\n"
        for row in link.new:
            masked_new[row] = f"{_MASK}new{row}\n"
    return [
        Hunk(hunk.old_start, old[hunk.old_start : hunk.old_end], hunk.new_start, new[hunk.new_start : hunk.new_end])
        for hunk in blocks(masked_old, masked_new)
    ]


def is_edit_of(old: str, new: str, share: float = _LEAST_SHARE_KEPT) -> bool:
    """Whether at least that share of an old text is still there in a new one."""
    return _share_kept(_ComparedText(old), _ComparedText(new)) >= share


class _ComparedText:
    """A text, ready to be compared with many others."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        self.words = Counter(re.findall(r"\w+", text))


def _share_kept(old: _ComparedText, new: _ComparedText) -> float:
    if not old.words:
        return float(bool(old.text) and new.text.startswith(old.text))
    share = 0.0
    if not old.words.keys().isdisjoint(new.words):
        share = _letters(old.words & new.words) / _letters(old.words)
    if old.text[:1] == new.text[:1] or old.text[-1:] == new.text[-1:]:  # typing inside a word leaves no word the same
        share = max(share, 2 * sum(shared_ends(old.text, new.text)) / len(old.text) - 1)
    return share


def _letters(words: Counter[str]) -> int:
    return sum(len(word) * count for word, count in words.items())


class _Rows(NamedTuple):
    """The lines of one hunk that are still to be accounted for."""

    old: list[int]
    new: list[int]


def _rows_of(hunk: Hunk) -> _Rows:
    return _Rows(list(range(hunk.old_start, hunk.old_end)), list(range(hunk.new_start, hunk.new_end)))


def _unlinked(hunks: list[Hunk], links: list[Link]) -> list[_Rows]:
    old_linked, new_linked = {row for link in links for row in link.old}, {row for link in links for row in link.new}
    left = (
        _Rows([row for row in old if row not in old_linked], [row for row in new if row not in new_linked])
        for old, new in map(_rows_of, hunks)
    )
    return [rows for rows in left if rows.old or rows.new]


def _text(lines: list[str], rows: Sequence[int]) -> str:
    return "".join(lines[row] for row in rows)


def _shares_no_words(old: list[str], hunks: list[Hunk]) -> bool:
    """Whether only blank lines and brackets are left of the old text, which says nothing of where things were."""
    changed = {row for hunk in hunks for row in range(hunk.old_start, hunk.old_end)}
    return bool(changed) and not any(content(line) for row, line in enumerate(old) if row not in changed)


def _formatting_links(path: str, old: list[str], new: list[str], candidates: list[_Rows]) -> list[Link]:
    """The blocks that are only formatted. Neighbours that aren't so one by one may be together."""
    old_rows, new_rows = (
        [row for rows in candidates for row in rows.old],
        [row for rows in candidates for row in rows.new],
    )
    spans = (range(rows[0], rows[-1] + 1) if rows else range(0) for rows in (old_rows, new_rows))
    judge = FormattingJudge(path, old, new, *spans)
    links: list[Link] = []
    doubtful: list[_Rows] = []
    for rows in candidates:
        if certainty := judge.certainty(*rows):
            links.append(Link(*rows, certainty))
            doubtful = []
            continue
        doubtful = [*doubtful[-_MOST_JOINED_BLOCKS:], rows] if doubtful and _follows(doubtful[-1], rows) else [rows]
        if not has_same_letters(_text(old, rows.old), _text(new, rows.new)):
            doubtful = []
            continue
        joined = _Rows([row for part in doubtful for row in part.old], [row for part in doubtful for row in part.new])
        if len(doubtful) > 1 and (certainty := judge.certainty(*joined)):
            links.append(Link(*joined, certainty))
            doubtful = []
    return links


def _follows(first: _Rows, second: _Rows) -> bool:
    """Whether two blocks have no line between them."""
    gaps = (later[0] - earlier[-1] for earlier, later in zip(first, second, strict=True) if earlier and later)
    return set(gaps) == {1}


def _build_constraints(path: str, old: list[str], new: list[str]) -> Iterator[Link]:
    """gofmt says a file's `// +build` lines again in a `//go:build` line, which then overrules them."""
    if not path.endswith(".go"):
        return
    old_rows, new_rows = (
        [row for row, line in enumerate(lines) if line.startswith(("// +build", "//go:build"))] for lines in (old, new)
    )
    old_words, new_words = (set(re.findall(r"!?\w+", text)) for text in (_text(old, old_rows), _text(new, new_rows)))
    if old_rows and new_words ^ old_words == {"go"} and "go" in new_words:
        yield Link(old_rows, new_rows, "likely")


def _sorted_imports(path: str, old: list[str], new: list[str], hunks: list[Hunk]) -> list[Link]:
    """Imports that stand elsewhere now, have their names in another order, or were joined with or split from others."""
    gone, come = [line for hunk in hunks for line in hunk.removed], [line for hunk in hunks for line in hunk.added]
    if not any(map(may_be_import, gone)) or not any(map(may_be_import, come)):
        return []
    removed = {row for hunk in hunks for row in range(hunk.old_start, hunk.old_end)}
    added = {row for hunk in hunks for row in range(hunk.new_start, hunk.new_end)}
    kept = dict(zip(sorted(set(range(len(old))) - removed), sorted(set(range(len(new))) - added), strict=True))
    arriving = {tuple(statement.rows): statement for statement in import_statements(path, new)}
    leaving = [
        statement
        for statement in import_statements(path, old)
        if not arriving.pop(tuple(kept.get(row, -1) for row in statement.rows), None)
    ]
    return list(_paired_imports(old, new, leaving, list(arriving.values())))


def _paired_imports(
    old: list[str], new: list[str], leaving: list[ImportStatement], arriving: list[ImportStatement]
) -> Iterator[Link]:
    by_words: dict[tuple[str, ...], deque[ImportStatement]] = defaultdict(deque)
    for statement in arriving:
        by_words[statement.words].append(statement)
    old_by_source: dict[str, list[ImportStatement]] = defaultdict(list)
    for statement in leaving:
        twins = by_words[statement.words]
        if not twins or _is_indented(old, statement) != _is_indented(new, twins[0]):
            old_by_source[statement.source].append(statement)
        else:
            yield Link(statement.rows, twins.popleft().rows, "likely")
    unpaired = [statement for twins in by_words.values() for statement in twins]
    for source, olds in old_by_source.items():
        news = [statement for statement in unpaired if statement.source == source]
        if news and _all_words(olds) == _all_words(news):
            yield Link(_all_rows(olds), _all_rows(news), "likely")


def _is_indented(lines: list[str], statement: ImportStatement) -> bool:
    """An import that leaves or enters a block isn't merely sorted. Go's are all indented, if they are formatted."""
    first = lines[statement.rows.start]
    return first[0].isspace() and not first.rstrip().endswith('"')


def _all_words(statements: list[ImportStatement]) -> set[str]:
    return {word for statement in statements for word in statement.words}


def _all_rows(statements: list[ImportStatement]) -> list[int]:
    return sorted(row for statement in statements for row in statement.rows)


def _moved_lines(old: list[str], new: list[str], unlinked: list[_Rows]) -> list[Link]:
    """The lines that have moved as they were, and beside those the ones that were edited on the way."""
    gone = {row: number for number, rows in enumerate(unlinked) for row in rows.old}
    come = {row: number for number, rows in enumerate(unlinked) for row in rows.new}
    moves = [Link(*rows, "edit", is_move=True) for rows in moved_blocks(old, new, gone, come)]
    old_left = gone.keys() - {row for move in moves for row in move.old}
    new_left = come.keys() - {row for move in moves for row in move.new}
    edited: list[Link] = []
    for direction, move in product((1, -1), moves):
        beside = _Rows(_run_beside(move.old, direction, old_left), _run_beside(move.new, direction, new_left))
        for link in _edited_lines(old, new, beside):
            old_left.difference_update(link.old)
            new_left.difference_update(link.new)
            edited.append(link._replace(is_move=True))
    return sorted([*moves, *edited], key=lambda link: link.old[0])


def _run_beside(rows: Sequence[int], direction: int, left: Container[int]) -> list[int]:
    """The rows that are `left` and come straight after some others, or with the direction -1 straight before them."""
    first = (rows[-1] if direction > 0 else rows[0]) + direction
    return sorted(takewhile(left.__contains__, range(first, first + direction * _LINES_AHEAD, direction)))


def _edited_lines(old: list[str], new: list[str], rows: _Rows) -> Iterator[Link]:
    """Pair each old line of a hunk with the next new one that keeps most of it. Several may have been joined in one."""
    if not rows.old or not rows.new:
        return
    if content(old_text := _text(old, rows.old)) == content(_text(new, rows.new)) and old_text.strip():
        yield Link(*rows, "edit")  # only layout or punctuation differs, and that has changed the meaning
        return
    joined: dict[int, list[int]] = {}  # by the place among the new rows
    unmatched: dict[int, list[int]] = defaultdict(list)  # by the place of the last match before them
    last, candidates = -1, [_ComparedText(new[row]) for row in rows.new]
    for row in rows.old:
        ahead = range(last + 1, min(last + 1 + _LINES_AHEAD, len(rows.new)))
        place = _best_match(_ComparedText(old[row]), candidates[ahead.start : ahead.stop])
        if place is not None:
            last = ahead[place]
            joined[last] = [row]
        elif last >= 0 and not unmatched[last] and is_edit_of(old[row], new[rows.new[last]], 0.8):
            joined[last].append(row)
        else:
            unmatched[last].append(row)
    yield from (Link(olds, [rows.new[place]], "edit") for place, olds in joined.items())
    following = dict(zip([-1, *joined], [*joined, len(rows.new)], strict=True))
    for place, olds in unmatched.items():  # a line that was edited and then wrapped has no one line that keeps it
        news = rows.new[place + 1 : following[place]]
        if olds and news and is_edit_of(_text(old, olds), _text(new, news), 0.7):
            yield Link(olds, news, "edit")


def _best_match(line: _ComparedText, candidates: list[_ComparedText]) -> int | None:
    """The first of the candidates that keep most of a line, unless one keeps clearly more."""
    quarters = [int(4 * _share_kept(line, candidate)) for candidate in candidates]
    return quarters.index(max(quarters)) if quarters and max(quarters) >= 4 * _LEAST_SHARE_KEPT else None
