"""Every line that a text has had, in order, each with who added and who removed it.

A three-way merge can't say whose a line is, and takes a change on the next line for a conflict. With the lines traced
through each change, the text without some changes is a filter (`weave_view`), and an undo switches those changes off.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import islice, pairwise, takewhile

from house_lsp.rules.diff.blocks import content
from house_lsp.rules.diff.byte_order_mark import MarkHistory
from house_lsp.rules.diff.following import Link, Rewrite
from house_lsp.rules.diff.hunks import Hunk, differences, indent_of
from house_lsp.rules.diff.stitches import ChangeId, Handover, Stitch, Surroundings, WovenLine

_MOST_SURROUNDING_LINES = 500


class Weave:
    """One text through its changes. `aspect` names the stitches of a text of one line, such as a file's mode."""

    def __init__(self, texts: list[str], aspect: str = "") -> None:
        first = (Stitch(None, "+", 0),)
        self._aspect = aspect
        self.texts = texts  # of the standing lines
        self.standing = [WovenLine(text, first) for text in texts]
        self.removals: list[Stitch] = []  # in the order of their steps, as `handovers` are
        self.handovers: list[Handover] = []
        self.mark = MarkHistory()
        self._fallen: dict[WovenLine | None, list[WovenLine]] = {}  # by the standing line below them

    def lines(self) -> Iterator[WovenLine]:
        """Every line, standing or fallen, in its place."""
        for line in self.standing:
            yield from self._fallen.get(line, ())
            yield line
        yield from self._fallen.get(None, ())

    def change(self, texts: list[str], rewrite: Rewrite, source: ChangeId | None, step: int) -> list[Stitch]:
        """Take the text's next state, and return the stitches that this took."""
        old = list(self.standing)
        sites = [self._fallen_among(link.old) for link in rewrite.links]
        carried = self._take_fallen_among_moved(rewrite.links)
        edit = _Edit(rewrite.links, source, step, self._aspect)
        for hunk in reversed(rewrite.hunks):
            self._replace(hunk, edit)
        for row, fallen in carried.items():
            self._put_fallen_above(row, fallen)
        self.texts = texts
        self.removals += edit.removals.values()
        # Blank lines come last, since they hold only while their neighbours do.
        for link, site in sorted(zip(rewrite.links, sites, strict=True), key=lambda pair: not pair[0].old):
            self._hand_over(link, site, old, edit)
        for line in (*(old[row] for row in edit.removals), *(self.standing[row] for row in edit.additions)):
            _forget_a_round_trip(line)
        if source:
            for hunk in rewrite.hunks:
                self._note_surroundings(hunk, edit)
        return [*edit.removals.values(), *edit.additions.values()]

    def rearrange(self, step: int) -> None:
        """Bring the text up to date, once an undo or a redo has switched stitches."""
        for handover in self.handovers:
            lapsed = not handover.holds(()) and not handover.is_abandoned
            for stitch in handover.stitches:
                stitch.lapsed = lapsed
        for line in self.standing:
            if not line.stands():
                line.left_at = step
        lines, self._fallen = list(self.lines()), {}
        self.standing = self._file_fallen_lines(lines, None)
        self.texts = [line.text for line in self.standing]

    def holds(self, stitches: Set[Stitch]) -> bool:
        return any(not stitches.isdisjoint(line.stitches) for line in self.lines())

    def is_changed_since(self, step: int, stitches: Set[Stitch] | None = None) -> bool:
        """Whether a line of these stitches, or with None any line, has been added, removed or edited since.

        Formatting doesn't count. The lines that a lapsed handover would take over again do.
        """
        lines = {line for line in self.lines() if stitches is None or not stitches.isdisjoint(line.stitches)}
        for handover in self.handovers:
            if not lines.isdisjoint(handover.old) or not lines.isdisjoint(handover.site):
                lines.update(handover.old, handover.new)
        lasts = filter(None, (line.last() for line in lines))
        return any(last.step > step and (not last.handover or last.handover.kind == "edit") for last in lasts)

    def _fallen_among(self, rows: Sequence[int]) -> list[WovenLine]:
        """The fallen lines that lie between standing ones."""
        inner = (row for above, row in pairwise(rows) if row == above + 1)
        return [line for row in inner for line in self._fallen.get(self.standing[row], ())]

    def _take_fallen_among_moved(self, links: Sequence[Link]) -> dict[int, list[WovenLine]]:
        """Fallen lines go along when both of their neighbours move. They are given by the new row of the lower one."""
        return {
            lower.new[0]: self._fallen.pop(self.standing[lower.old[0]])
            for upper, lower in pairwise(link for link in links if link.is_move)
            if (upper.old[-1] + 1, upper.new[-1] + 1) == (lower.old[0], lower.new[0])
            and self.standing[lower.old[0]] in self._fallen
        }

    def _put_fallen_above(self, row: int, fallen: list[WovenLine]) -> None:
        self._fallen.setdefault(self.standing[row], []).extend(fallen)
        surroundings = self._surroundings(row, [line.text for line in fallen])
        for line in fallen:
            for stitch in line.stitches:
                if stitch.surroundings:
                    stitch.surroundings = surroundings

    def _replace(self, hunk: Hunk, edit: "_Edit") -> None:
        leaving = self.standing[hunk.old_start : hunk.old_end]
        below = self.standing[hunk.old_end] if hunk.old_end < len(self.standing) else None
        site = [line for standing in leaving for line in (*self._fallen.pop(standing, ()), standing)]
        site += self._fallen.pop(below, ())
        returning = _returning([line for line in site if not line.stands() and not line.is_spacing], hunk.added)
        returning = {at: line for at, line in returning.items() if hunk.new_start + at not in edit.formatted_rows}
        arriving = [returning.get(at) or WovenLine(text) for at, text in enumerate(hunk.added)]
        edit.stitch(hunk, leaving, arriving)
        in_order = _woven(site, leaving, arriving, set(returning.values()))
        self.standing[hunk.old_start : hunk.old_end] = self._file_fallen_lines(in_order, below)

    def _hand_over(self, link: Link, site: list[WovenLine], old_lines: list[WovenLine], edit: "_Edit") -> None:
        old, new = [old_lines[row] for row in link.old], [self.standing[row] for row in link.new]
        stitches = [*(edit.removals[row] for row in link.old), *(edit.additions[row] for row in link.new)]
        for stitch in stitches:
            stitch.is_formatting = link.kind == "proved"
        if not new or any(line.stitches[0].step != edit.step for line in new):
            return  # blank lines went, or lines came back that had been there before
        handover = Handover(link.kind, edit.step, old, new, stitches)
        handover.site, handover.is_move, handover.is_blind = site, link.is_move, link.is_blind
        if not old:
            handover.neighbours = self._nearest(link.new[0], link.new[-1] + 1, lambda text: text.strip())
            if any(line.origin and line.origin.step == edit.step for line in handover.neighbours):
                return  # they belong to something new
        for stitch in stitches:
            stitch.handover = handover
        for removal in stitches[: len(old)]:
            removal.heirs = new
        _inherit(handover)
        self.handovers.append(handover)

    def _note_surroundings(self, hunk: Hunk, edit: "_Edit") -> None:
        if hunk.added:
            return
        surroundings = self._surroundings(hunk.new_start, hunk.removed)
        for row in range(hunk.old_start, hunk.old_end):
            edit.removals[row].surroundings = surroundings

    def _surroundings(self, at: int, removed: Sequence[str]) -> Surroundings:
        """What stands around the place above a row, from which these lines have gone."""
        indent = next((len(indent_of(text)) for text in removed if text.strip()), 0)
        above = islice(reversed(self.standing[max(0, at - _MOST_SURROUNDING_LINES) : at]), None if indent else 0)
        parent = next((line for line in above if content(line.text) and len(indent_of(line.text)) < indent), None)
        return Surroundings(self.standing[max(0, at - 1) : at + 1], self._nearest(at, at, content), parent)

    def _nearest(self, start: int, end: int, counts: Callable[[str], str]) -> list[WovenLine]:
        """The nearest standing line that counts above some rows, and the nearest below them."""
        above = range(start - 1, max(start - _MOST_SURROUNDING_LINES, 0) - 1, -1)
        below = range(end, min(end + _MOST_SURROUNDING_LINES, len(self.standing)))
        sides = ((self.standing[row] for row in rows if counts(self.standing[row].text)) for rows in (above, below))
        return [line for side in sides for line in islice(side, 1)]

    def _file_fallen_lines(self, lines: Iterable[WovenLine], below: WovenLine | None) -> list[WovenLine]:
        """File the lines that don't stand under those that do, and return the latter."""
        standing, fallen = [], []
        for line in lines:
            if not line.stands():
                fallen.append(line)
                continue
            standing.append(line)
            if fallen:
                self._fallen[line], fallen = fallen, []
        if fallen:
            self._fallen[below] = fallen
        return standing


class _Edit:
    """The stitches of one change, by their rows in the text before it and after it."""

    def __init__(self, links: Sequence[Link], source: ChangeId | None, step: int, aspect: str) -> None:
        self.step, self._source, self._aspect = step, source, aspect
        self.removals: dict[int, Stitch] = {}
        self.additions: dict[int, Stitch] = {}
        self.formatted_rows = {row for link in links if link.kind != "edit" and link.old for row in link.new}
        self._rows_before_formatting = {row for link in links if link.kind != "edit" and link.new for row in link.old}

    def stitch(self, hunk: Hunk, leaving: list[WovenLine], arriving: list[WovenLine]) -> None:
        """Record that some lines give way to others. Where they are as many, each has one heir."""
        heirs = [line for row, line in enumerate(arriving, hunk.new_start) if row not in self.formatted_rows]
        is_paired = len(leaving) == len(arriving) == len(heirs)
        for at, line in enumerate(leaving):
            row = hunk.old_start + at
            own_heirs = heirs[at : at + 1] if is_paired else heirs
            if not own_heirs and row in self._rows_before_formatting:
                own_heirs = arriving  # so that a line which this change puts in just above goes above both forms
            removal = Stitch(self._source, f"-{self._aspect or row}", self.step, own_heirs)
            self.removals[row], line.left_at = removal, self.step
            line.stitches += (removal,)
        for at, line in enumerate(arriving):
            row = hunk.new_start + at
            self.additions[row] = Stitch(self._source, f"+{self._aspect or row}", self.step)
            if not line.stitches:
                line.origin, line.replaces = self.additions[row], leaving[at : at + 1] if is_paired else leaving
            line.stitches += (self.additions[row],)


def _forget_a_round_trip(line: WovenLine) -> None:
    """A line that goes and comes back with no agent's doing, as with a branch, is as it was."""
    earlier, last_two = line.stitches[:-2], line.stitches[-2:]
    is_nobodys = earlier and not last_two[1].handover and not any(stitch.source for stitch in last_two)
    if is_nobodys and WovenLine(line.text, earlier).stands() == last_two[1].adds:
        line.stitches = earlier


def _inherit(handover: Handover) -> None:
    """Give the new lines what they carry over from the old."""
    old, new = handover.old, handover.new
    if not old:
        return
    oldest = min((line.origin for line in old if line.origin), key=lambda origin: origin.step)
    for line in new:
        line.replaces = [*old, *handover.site] if handover.site else old
        if handover.kind != "edit":
            line.origin = oldest
    if handover.kind != "edit":
        new[0].formatted_from = old[0]
    if handover.kind == "edit" or any(line.as_written is not None for line in old):
        written = [text for line in old for text in ([line.unmarked] if line.as_written is None else line.as_written)]
        for line in new:
            line.as_written, written = written, []


def _returning(fallen: list[WovenLine], added: list[str]) -> dict[int, WovenLine]:
    """Which of the added lines were there before. A lone blank line or bracket proves nothing."""
    texts = [line.text for line in fallen]
    if set(texts).isdisjoint(added):
        return {}
    found: dict[int, WovenLine] = {}
    old_at = new_at = 0
    for hunk in [*differences(texts, added), Hunk(len(texts), [], len(added), [])]:
        same = added[new_at : hunk.new_start]
        if same == added or any(map(str.isalnum, "".join(same))):
            found |= enumerate(fallen[old_at : hunk.old_start], new_at)
        old_at, new_at = hunk.old_end, hunk.new_end
    return found


def _woven(
    site: list[WovenLine], leaving: list[WovenLine], arriving: list[WovenLine], returning: set[WovenLine]
) -> list[WovenLine]:
    """The lines of a place in their new order: each new one follows the line that it replaces."""
    following: dict[WovenLine | None, list[WovenLine]] = {}
    if returning:
        last = None
        for line in arriving:
            if line in returning:
                last = line
            else:
                following.setdefault(last, []).append(line)
    elif len(leaving) == len(arriving):
        following = {old: [new] for old, new in zip(leaving, arriving, strict=True)}
    else:
        # Lines that only come between go above those that the line below has replaced.
        above = leaving or list(takewhile(lambda line: not ((last := line.last()) and last.heirs), site))
        following = {above[-1] if above else None: list(arriving)}
    return [*following.get(None, ()), *(line for old in site for line in (old, *following.get(old, ())))]
