"""One text with the chosen changes put on its base, and the others' uncommitted lines that those can't do without."""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from itertools import takewhile

from house_lsp.rules.diff.following import follow_persons_change, is_edit_of
from house_lsp.rules.diff.hunks import indent_of
from house_lsp.rules.diff.picking.base import addition_of, place_base, removal_of
from house_lsp.rules.diff.stitches import Handover, Stitch, WovenLine
from house_lsp.rules.diff.weave import Weave
from house_lsp.tuples import NamedTuple

_MOST_NEIGHBOURS = 20


class Footing(NamedTuple):
    """Another's uncommitted line on which a chosen one stands. `row` is its place in the text as it is now, from 0.

    With no `row`, it is the file itself, which the base hasn't under that name.
    """

    addition: Stitch | None
    row: int | None


class PickedLines:
    """Plays the chosen stitches over a base, in the order in which they were made.

    A chosen line goes in as the person has left it: formatted, edited, or not at all if they have taken it out. What
    another agent or a later prompt has made of it is left for their own commit. `recent` are the steps that agents
    took after the base was made, as far as that is known. `path` says what language the text is in.
    """

    def __init__(
        self, weave: Weave, base: Sequence[str], chosen: Set[Stitch], recent: Set[int], path: str = ""
    ) -> None:
        self._chosen, self._path = chosen, path
        self.all_lines, self.in_base = place_base(list(weave.lines()), base, min(recent, default=float("inf")))
        self._places = {line: place for place, line in enumerate(self.all_lines)}
        lasts = (line.last() for line in self.all_lines if line.stands() != (line in self.in_base))
        self._uncommitted_steps = recent | {last.step for last in lasts if last}
        self._present = set(self.in_base)
        self._passed_on: dict[WovenLine, Stitch] = {}  # lines that a stitch of the commit takes out, with that stitch
        self._added_by: dict[WovenLine, Stitch] = {}
        self._handovers: set[Handover] = set()  # those that have been met
        self._needed: list[WovenLine] = []
        self._replaced_by_hand: list[WovenLine] = []
        self._moves = [handover for handover in weave.handovers if handover.is_move]
        self._moved_with_others: dict[int, bool] = {}  # by step
        self._play()
        self.lines = [line for line in self.all_lines if line in self._present]

    @property
    def texts(self) -> list[str]:
        return [line.text for line in self.lines]

    @property
    def stitches(self) -> set[Stitch]:
        """The stitches that the result has, and the base hasn't."""
        in_result = (line for line in self._added_by if line in self._present or line in self._passed_on)
        return {*(self._added_by[line] for line in in_result), *self._passed_on.values()}

    def is_added(self, line: WovenLine) -> bool:
        """Whether the result has a line that the base hasn't."""
        return line in self._present and line not in self.in_base

    def left_out(self) -> list[WovenLine]:
        """The lines that stand, and that the result hasn't."""
        return [line for line in self.all_lines if line.stands() and line not in self._present]

    def footings(self, more: Iterable[WovenLine] = ()) -> list[Footing]:
        """The lines that aren't in the result although it stands on them, with any `more` that the caller knows of."""
        needed = {*self._needed, *self._missing_parents(), *self._typed_in_place_of_chosen_lines(), *more}
        found, row = [], 0
        for line in self.all_lines:
            if line in needed:
                found.append(Footing(line.origin if _is_formatted(line) else addition_of(line), row))
            row += line.stands()
        return found

    def _play(self) -> None:
        events = [
            (stitch, line) for line in self.all_lines for stitch in (addition_of(line), removal_of(line)) if stitch
        ]
        replaced: list[tuple[WovenLine, Stitch]] = []
        # Blank lines that formatting put in come last in their step, since they go with their neighbours.
        for stitch, line in sorted(events, key=lambda event: (event[0].step, event[1].is_spacing)):
            if stitch.handover and not stitch.handover.is_blind:
                self._meet(stitch.handover)
            elif stitch not in self._chosen:
                if not stitch.adds and self.is_added(line):
                    self._follow_removal(line, stitch)
            elif stitch.adds:
                self._add(line, stitch)
            elif line in self._present or self._bring_formatting_of(line):
                self._take_out(line, stitch)
            elif twin := self._twin_left_behind(line):
                self._take_out(twin, stitch)
            elif line.text.strip():
                replaced.append((line, stitch))
        for line, removal in list(self._passed_on.items()):
            if line in self.in_base and self._is_taken_back(line, removal):
                self._present.add(line)
                del self._passed_on[line]
        for line, removal in replaced:
            heirs = [heir for heir in removal.heirs if heir in self._added_by]
            if self._lives_on(heirs) and not any(heir in self.in_base and heir.text.strip() for heir in removal.heirs):
                self._needed.append(line)

    def _is_taken_back(self, line: WovenLine, removal: Stitch) -> bool:
        """Whether nothing is left of what replaced a line, or the person has put it back unformatted."""
        if not removal.handover:
            return bool(removal.heirs) and not self._lives_on(removal.heirs)
        if not self._present.isdisjoint(_descendants(removal.heirs)):
            return False
        return all(self._has_later_twin(old, removal.step) for old in removal.handover.old)

    def _has_later_twin(self, line: WovenLine, step: int) -> bool:
        twins = (other for other in self._standing_by_text.get(line.text, ()) if other not in self._present)
        return any(added and not added.source and added.step > step for added in map(addition_of, twins))

    @cached_property
    def _standing_by_text(self) -> dict[str, list[WovenLine]]:
        found: dict[str, list[WovenLine]] = {}
        for line in filter(WovenLine.stands, self.all_lines):
            found.setdefault(line.text, []).append(line)
        return found

    def _add(self, line: WovenLine, stitch: Stitch) -> None:
        if line not in self._present:
            self._present.add(line)
            self._added_by[line] = stitch

    def _take_out(self, line: WovenLine, stitch: Stitch) -> None:
        self._present.discard(line)
        self._passed_on[line] = stitch

    def _follow_removal(self, line: WovenLine, removal: Stitch) -> None:
        """Someone else has removed a chosen line. It stays only if that was an agent, who has yet to commit."""
        successors = list(_descendants(removal.heirs))
        is_committed = any(heir in self.in_base and heir.text.strip() for heir in successors)
        is_pending = removal.step in self._uncommitted_steps or any(heir.stands() for heir in successors)
        if removal.source and is_pending and not is_committed:
            return
        self._present.discard(line)
        if not removal.source and not is_committed and line.text.strip():
            self._replaced_by_hand.append(line)

    def _meet(self, handover: Handover) -> None:
        """Let lines that were formatted or edited take the place of the chosen ones that they came from."""
        if handover in self._handovers:
            return
        self._handovers.add(handover)
        is_chosen = handover.stitches[0] in self._chosen
        if not handover.old:
            is_beside = is_chosen or any(map(self.is_added, handover.neighbours))
            if is_beside and self._present.issuperset(handover.neighbours):
                self._hand_over(handover)
        elif self._is_committed(handover):
            self._present -= set(handover.old) - self.in_base
        elif self._is_the_persons_own(handover):
            return
        elif is_chosen or any(map(self.is_added, handover.old)) or any(map(self._passed_on.get, handover.site)):
            if self._can_hand_over(handover):
                self._hand_over(handover)
            elif handover.kind == "edit":
                self._needed += handover.new

    def _is_the_persons_own(self, handover: Handover) -> bool:
        """Whether a move or an edit by hand is of more than chosen lines, and stays out of the commit."""
        if handover.is_move:
            return self._is_moved_with_others(handover.step)
        return handover.kind == "edit" and all(map(self._is_only_formatted, handover.old))

    def _is_only_formatted(self, line: WovenLine) -> bool:
        """Whether the result has a line in a new layout, with words that aren't among the chosen."""
        is_anothers = line.origin not in self._chosen and line.as_written is None
        return is_anothers and self.is_added(line) and _is_formatted(line)

    def _is_moved_with_others(self, step: int) -> bool:
        """Whether the person moved more than chosen lines. Those then stay where they were written."""
        if step not in self._moved_with_others:
            moved = (line for move in self._moves if move.step == step for line in move.old)
            self._moved_with_others[step] = not all(map(self.is_added, moved))
        return self._moved_with_others[step]

    def _twin_left_behind(self, line: WovenLine) -> WovenLine | None:
        """The base's copy of a removed line, which the weave has carried along with lines that the person moved."""
        unseen = (other for other in (self._present if self._moves else ()) if not other.stitches)
        twins = [other for other in unseen if other.text == line.text]
        return twins[0] if len(twins) == 1 else None

    def _is_committed(self, handover: Handover) -> bool:
        """Whether the base has its new lines, or a form of them that came and went unseen."""
        if any(line in self.in_base and line.text.strip() for line in handover.old):
            return False
        if any(line in self.in_base and line.text.strip() for line in _descendants(handover.new)):
            return True
        first = handover.new[0]
        unseen = (line for line in self._changed_around(first) if not line.stitches)
        return any(is_edit_of(line.text, first.text) or is_edit_of(first.text, line.text) for line in unseen)

    def _can_hand_over(self, handover: Handover) -> bool:
        has_old = all(line in self._present or self._bring_formatting_of(line) for line in handover.old)
        return has_old and self._present.isdisjoint(handover.site)

    def _hand_over(self, handover: Handover) -> None:
        for line, stitch in zip([*handover.old, *handover.new], handover.stitches, strict=True):
            (self._add if stitch.adds else self._take_out)(line, stitch)

    def _bring_formatting_of(self, line: WovenLine) -> bool:
        """Take in the formatting that made a line, if it is of lines that the result has. Says whether it was."""
        if line in self._added_by or line in self.in_base:
            return False
        handover = line.stitches[0].handover if _is_formatted(line) else self._unseen_formatting.get(line)
        if not handover or not self._can_hand_over(handover):
            return False
        self._hand_over(handover)
        return True

    @cached_property
    def _unseen_formatting(self) -> dict[WovenLine, Handover]:
        """How the base's lines were formatted before the weave began, by each line that came of that."""
        base = [line for line in self.all_lines if line in self.in_base]
        if all(line.stitches for line in base):
            return {}
        start = min((line.stitches[0].step for line in self.all_lines if line.stitches), default=0)
        first = [line for line in self.all_lines if line.stitches and line.stitches[0].step == start]
        found: dict[WovenLine, Handover] = {}
        for link in follow_persons_change(
            self._path, [line.text for line in base], [line.text for line in first]
        ).links:
            old, new = [base[row] for row in link.old], [first[row] for row in link.new]
            if link.kind != "edit" and old and not any(line.stitches[0].source for line in new):
                stitches = [Stitch(None, sign, start) for sign in "-" * len(old) + "+" * len(new)]
                found |= dict.fromkeys(new, Handover(link.kind, start, old, new, stitches))
        return found

    def _lives_on(self, heirs: Sequence[WovenLine]) -> bool:
        """Whether the result has one of these lines, or what the commit's own stitches make of one."""
        waiting, seen = list(heirs), set(heirs)
        while waiting:
            line = waiting.pop()
            removal = self._passed_on.get(line)
            if line in self._present or (removal and not removal.heirs):
                return True
            waiting += [heir for heir in (removal.heirs if removal else ()) if heir not in seen]
            seen.update(removal.heirs if removal else ())
        return False

    def _missing_parents(self) -> Iterator[WovenLine]:
        """Older lines under which chosen ones are indented, where the result has nothing in their place."""
        around: list[WovenLine] = []
        for line in self.all_lines:
            if not line.text.strip() or not (line in self._present or line.stands()):
                continue
            while around and _depth(around[-1]) >= _depth(line):
                around.pop()
            if around and self.is_added(line) and (parent := around[-1]) not in self._present:
                is_older = parent.origin and line.origin and parent.origin.step <= line.origin.step
                forerunners = (other for other in self._changed_around(parent) if other in self._present)
                if is_older and not any(not old.stands() and _depth(old) < _depth(line) for old in forerunners):
                    yield parent
            around.append(line)

    def _typed_in_place_of_chosen_lines(self) -> Iterator[WovenLine]:
        """What the person wrote over one of several chosen lines, without which the others would have a gap."""
        for line in self._replaced_by_hand:
            removal, step = removal_of(line), self._added_by[line].step
            typed = [heir for heir in (removal.heirs if removal else ()) if heir.stands() and heir.text.strip()]
            beside = (next(filter(self._present.__contains__, side), None) for side in self._sides_of(line))
            if any(other and self.is_added(other) and self._added_by[other].step == step for other in beside):
                yield from (heir for heir in typed if heir not in self._present)

    def _changed_around(self, line: WovenLine) -> Iterator[WovenLine]:
        """The lines on both sides of one, up to the first that both the base and the text have."""
        for side in self._sides_of(line):
            changed = takewhile(lambda other: not (other in self.in_base and other.stands()), side)
            yield from (other for other in changed if other.text.strip())

    def _sides_of(self, line: WovenLine) -> tuple[list[WovenLine], list[WovenLine]]:
        """The lines above one and those below it, the nearest first."""
        place = self._places[line]
        above = self.all_lines[max(0, place - _MOST_NEIGHBOURS) : place]
        return above[::-1], self.all_lines[place + 1 : place + 1 + _MOST_NEIGHBOURS]


def _descendants(lines: Sequence[WovenLine]) -> Iterator[WovenLine]:
    """Some lines, and all that have taken their places since."""
    waiting, seen = list(lines), set(lines)
    while waiting:
        yield (line := waiting.pop())
        heirs = [heir for heir in removal.heirs if heir not in seen] if (removal := removal_of(line)) else []
        waiting += heirs
        seen.update(heirs)


def _is_formatted(line: WovenLine) -> bool:
    handover = line.stitches[0].handover if line.stitches else None
    return bool(handover and handover.old and handover.kind != "edit")


def _depth(line: WovenLine) -> int:
    return len(indent_of(line.text).expandtabs())
