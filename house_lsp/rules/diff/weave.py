"""Every line that a text has had, in order, each with who added and who removed it.

A three-way merge can't say whose a line is, and takes a change on the next line for a conflict. With the lines
traced through each diff, the text without some changes is a filter, and an undo switches those changes off.
"""

from collections.abc import Container, Iterator, Set
from itertools import takewhile
from typing import NamedTuple

from house_lsp.rules.diff.hunks import Hunk, differences


class ChangeId(NamedTuple):
    """One landing's change to one file."""

    trial: str
    path: str


class Stitch:
    """A line's addition or removal. With no `source` it is the person's, or anyone's but an agent's.

    `mark` names it within its source: a sign, and the line's number in that landing's after or before.
    `heirs` are the lines that took a removed one's place. `undos` counts the undos that hold it off.
    """

    __slots__ = ("heirs", "mark", "source", "turn", "undos")

    def __init__(self, source: ChangeId | None, mark: str, turn: int, heirs: tuple["WovenLine", ...] = ()) -> None:
        self.source, self.mark, self.turn, self.heirs, self.undos = source, mark, turn, heirs, 0

    @property
    def adds(self) -> bool:
        return self.mark.startswith("+")


class WovenLine:
    __slots__ = ("stitches", "text")

    def __init__(self, text: str, stitches: tuple[Stitch, ...] = ()) -> None:
        self.text, self.stitches = text, stitches

    def last(self, without: Container[Stitch] = ()) -> Stitch | None:
        for stitch in reversed(self.stitches):
            if not stitch.undos and stitch not in without:
                return stitch
        return None

    def stands(self, without: Container[Stitch] = ()) -> bool:
        last = self.last(without)
        return last is not None and last.adds


class TracedHunk(NamedTuple):
    """A hunk, with all the stitches that made it, those that later ones hide included."""

    lines: Hunk
    stitches: list[Stitch]


class Weave:
    """`aspect` stands in the marks in place of a number, for a text of one line such as a file's mode."""

    def __init__(self, texts: list[str], aspect: str = "") -> None:
        origin = (Stitch(None, "+", 0),)
        self._aspect, self._texts = aspect, texts
        self._standing = [WovenLine(text, origin) for text in texts]
        self._fallen: dict[WovenLine | None, list[WovenLine]] = {}  # by the standing line below them
        self._removals: list[Stitch] = []

    def change(self, texts: list[str], source: ChangeId | None, turn: int) -> list[Stitch]:
        """Take the text's next state, and return what that took."""
        stitches: list[Stitch] = []
        for hunk in reversed(differences(self._texts, texts)):
            stitches += self._replace(hunk, source, turn)
        self._texts = texts
        return stitches

    def rearrange(self) -> None:
        """Call after an undo or a redo has switched stitches."""
        lines, self._standing, self._fallen = list(self._lines()), [], {}
        self._standing = self._laid(lines, None)
        self._texts = [line.text for line in self._standing]

    def texts(self, without: Set[Stitch] = frozenset()) -> list[str]:
        if not without:
            return list(self._texts)
        return [line.text for line in self._lines() if line.stands(without)]

    def overwritten(self, chosen: Set[Stitch]) -> set[Stitch]:
        """The chosen removals whose every heir someone else has since replaced: the place is theirs now."""
        lost: set[Stitch] = set()
        verdicts: dict[int, bool] = {}
        for removal in reversed(self._removals):
            if removal in chosen and removal.heirs:
                if id(removal.heirs) not in verdicts:
                    ends = (heir.last() for heir in removal.heirs)
                    taken = (end and not end.adds and (end not in chosen or end in lost) for end in ends)
                    verdicts[id(removal.heirs)] = all(taken)
                lost |= {removal} if verdicts[id(removal.heirs)] else set()
        return lost

    def runs(self, chosen: Set[Stitch]) -> list[TracedHunk]:
        """The hunks between the text without the chosen stitches and the text as it stands."""
        found = [TracedHunk(Hunk(0, [], 0, []), [])]
        old = new = 0
        for line in self._lines():
            was, stands = line.stands(chosen), line.stands()
            old, new = old + was, new + stands
            hunk, stitches = found[-1]
            if not (was and stands):
                hunk.removed.extend([line.text] if was else ())
                hunk.added.extend([line.text] if stands else ())
                stitches.extend(stitch for stitch in line.stitches if stitch in chosen)
            elif stitches:
                found.append(TracedHunk(Hunk(old, [], new, []), []))
            else:
                found[-1] = TracedHunk(Hunk(old, hunk.removed, new, hunk.added), stitches)
        return [run for run in found if run.lines.removed != run.lines.added]

    def is_built_on(self, chosen: Set[Stitch]) -> bool:
        """Whether a later change, which isn't chosen, overlaps the chosen ones."""
        lost = self.overwritten(chosen)
        above: Stitch | None = None  # the chosen addition of the nearest line above, if only later lines lie between
        between = False
        for line in self._lines():
            last = line.last()
            if last is None:
                continue
            if last in lost and line.stands(chosen):
                return True
            if not last.adds:
                if last not in chosen and _is_rewrite(last) and _was_added_by(chosen, line, last):
                    return True
            elif last in chosen:
                if between and above and above.source == last.source:
                    return True
                above, between = last, False
            elif above and last.turn > above.turn:
                between = True
            else:
                above, between = None, False
        return False

    def holds(self, stitches: Set[Stitch]) -> bool:
        return any(not stitches.isdisjoint(line.stitches) for line in self._lines())

    def is_changed_since(self, turn: int, stitches: Set[Stitch] | None = None) -> bool:
        """Whether a line of these stitches, or with none any line, has been added or removed since."""
        ends = (line.last() for line in self._lines() if stitches is None or not stitches.isdisjoint(line.stitches))
        return any(end and end.turn > turn for end in ends)

    def _lines(self) -> Iterator[WovenLine]:
        for line in self._standing:
            yield from self._fallen.get(line, ())
            yield line
        yield from self._fallen.get(None, ())

    def _replace(self, hunk: Hunk, source: ChangeId | None, turn: int) -> list[Stitch]:
        start, end = hunk.old_start, hunk.old_start + len(hunk.removed)
        leaving, below = self._standing[start:end], next(iter(self._standing[end : end + 1]), None)
        site = [line for one in leaving for line in (*self._fallen.pop(one, ()), one)]
        site += self._fallen.pop(below, ())
        returning = _returning([line for line in site if not line.stands()], hunk.added)
        arriving = tuple(returning.get(at) or WovenLine(text) for at, text in enumerate(hunk.added))
        paired = len(leaving) == len(arriving)
        made = []
        for at, line in enumerate(leaving):
            heirs = arriving[at : at + 1] if paired else arriving
            made.append((line, Stitch(source, f"-{self._aspect or start + at}", turn, heirs)))
        self._removals += [stitch for _, stitch in made]
        for at, line in enumerate(arriving, hunk.new_start):
            made.append((line, Stitch(source, f"+{self._aspect or at}", turn)))
        for line, stitch in made:
            _record(line, stitch)
        self._standing[start:end] = self._laid(_woven(site, leaving, arriving, set(returning.values())), below)
        return [stitch for _, stitch in made]

    def _laid(self, lines: list[WovenLine], below: WovenLine | None) -> list[WovenLine]:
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


def _record(line: WovenLine, stitch: Stitch) -> None:
    """A line that goes and comes back with no agent's doing, as with a branch, is as it was."""
    earlier = WovenLine(line.text, line.stitches[:-1])
    if not stitch.source and earlier.stitches and not line.stitches[-1].source and earlier.stands() == stitch.adds:
        line.stitches = earlier.stitches
    else:
        line.stitches += (stitch,)


def _returning(fallen: list[WovenLine], added: list[str]) -> dict[int, WovenLine]:
    """Which of the added lines were there before. A lone blank line or bracket proves nothing."""
    texts = [line.text for line in fallen]
    if set(texts).isdisjoint(added):
        return {}
    found: dict[int, WovenLine] = {}
    old = new = 0
    for hunk in [*differences(texts, added), Hunk(len(texts), [], len(added), [])]:
        same = added[new : hunk.new_start]
        if same == added or any(map(str.isalnum, "".join(same))):
            found |= enumerate(fallen[old : hunk.old_start], new)
        old, new = hunk.old_start + len(hunk.removed), hunk.new_start + len(hunk.added)
    return found


def _woven(
    site: list[WovenLine], leaving: list[WovenLine], arriving: tuple[WovenLine, ...], returning: set[WovenLine]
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
    return [*following.get(None, ()), *(line for one in site for line in (one, *following.get(one, ())))]


def _is_rewrite(removal: Stitch) -> bool:
    """A person who only deleted an agent's line, or put the old one back, has done what an undo would."""
    return bool(removal.source) or any(heir.stitches[0].turn == removal.turn for heir in removal.heirs)


def _was_added_by(chosen: Set[Stitch], line: WovenLine, removal: Stitch) -> bool:
    return line.last([removal]) in chosen and not line.stands({*line.stitches} & chosen | {removal})
