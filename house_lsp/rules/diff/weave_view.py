"""A woven text as it would be without some chosen changes: its lines, its hunks, and what stands in the way."""

from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from itertools import groupby

from house_lsp.rules.diff.blocks import depth_change
from house_lsp.rules.diff.following import is_edit_of
from house_lsp.rules.diff.hunks import Hunk, indent_of, shared_ends
from house_lsp.rules.diff.restyling import LineFate, restyled
from house_lsp.rules.diff.sections import moves_a_key_to_another_section
from house_lsp.rules.diff.stitches import Handover, Stitch, Surroundings, WovenLine
from house_lsp.rules.diff.weave import Weave
from house_lsp.tuples import NamedTuple


class TracedHunk(NamedTuple):
    """A hunk, with all the chosen stitches that made it, those that later ones hide included.

    If the person has edited it, `as_written` has its lines as they were before that.
    """

    lines: Hunk
    stitches: list[Stitch]
    as_written: list[str] | None = None

    @property
    def is_formatting(self) -> bool:
        return self.as_written is None and all(stitch.is_formatting for stitch in self.stitches)


class WeaveView:
    """Takes the `chosen` stitches out of a weave, without changing it. `path` says what language the text is in."""

    def __init__(self, weave: Weave, chosen: Set[Stitch], path: str = "") -> None:
        self._weave, self._chosen, self._path = weave, chosen, path
        # The handovers that go with the chosen stitches, each with the stitches that it goes with.
        self._dragged: dict[Handover, list[Stitch]] = {}
        self._widened = self._widen(chosen)
        self._lost = self._overwritten_or_adrift() if chosen else set()
        self.without = self._widened - self._lost

    @cached_property
    def texts(self) -> list[str]:
        """The lines that would be left. Those that come back take the present line ends and indentation."""
        if not self.without:
            return self._present_texts
        texts = restyled(self._path, self._fates, self._chosen, has_formatting=bool(self._weave.handovers))
        return self._weave.mark.put_on(texts, self._mark_changes)

    @property
    def texts_as_written(self) -> list[str] | None:
        """The text as it stands, less the person's edits of the chosen lines. None if they have made none."""
        if not any(handover.kind == "edit" for handover in self._dragged):
            return None
        return self._weave.mark.put_on([text for fate in self._fates if fate.stands for text in _as_written(fate)])

    def hunks(self) -> list[TracedHunk]:
        """The hunks between the text without the chosen stitches and the text as it stands."""
        found, old_at, new_at = [], 0, 0
        for is_unchanged, group in groupby(self._fates, key=lambda fate: fate.stands and fate.would_stand):
            fates = list(group)
            old_end, new_end = (
                old_at + sum(fate.would_stand for fate in fates),
                new_at + sum(fate.stands for fate in fates),
            )
            if not is_unchanged:
                found.append(
                    self._hunk(
                        fates, Hunk(old_at, self.texts[old_at:old_end], new_at, self._present_texts[new_at:new_end])
                    )
                )
            old_at, new_at = old_end, new_end
        shown = [hunk for hunk in found if hunk.lines.removed != hunk.lines.added and hunk.stitches]
        return self._with_mark_change(shown, [hunk for hunk in found if hunk.lines.removed == hunk.lines.added])

    def cuts_into_later_work(self) -> bool:
        """Whether taking the chosen stitches out would lose part of a later change, or leave it hanging."""
        if any(map(self._is_tangled, self._dragged)):
            return True
        return self._leaves_an_orphan() or moves_a_key_to_another_section(self._path, self._fates, self.without)

    def is_built_on(self) -> bool:
        """Whether a later change, which isn't chosen, has rewritten or split any of the chosen ones."""
        chosen = self._widened
        above: Stitch | None = None  # the chosen addition of the nearest line above, if only later lines lie between
        is_split = False
        for line in self._weave.lines():
            last, origin = line.last(), line.origin
            if last is None or origin is None or line.is_spacing:
                continue
            if last in self._lost and line.stands(chosen):
                return True
            if not last.adds:
                if last not in chosen and _is_rewrite(last) and _was_added_by(chosen, line, last):
                    return True
                continue
            added = origin if last.handover else last
            if added in chosen:
                if is_split and above and above.source == added.source:
                    return True
                above, is_split = added, False
            elif above and added.step > above.step:
                is_split = True
            else:
                above, is_split = None, False
        return False

    def unformatted_texts(self) -> list[str]:
        """The text as it stands, with all formatting taken off that nobody has built on since."""
        formatting: set[Stitch] = set()
        for handover in reversed(self._weave.handovers):
            is_untouched = all(line.last(formatting) is line.stitches[0] for line in handover.new)
            if handover.kind != "edit" and handover.is_in_force and is_untouched:
                formatting.update(handover.stitches)
        return [line.unmarked for line in self._weave.lines() if line.stands(formatting)]

    @cached_property
    def _present_texts(self) -> list[str]:
        return self._weave.mark.put_on([line.unmarked for line in self._weave.standing])

    @cached_property
    def _mark_changes(self) -> set[Stitch]:
        """The stitches that go, among those with which the byte-order mark came or went."""
        return (self._weave.mark.stitches & self._chosen) - self._lost

    @cached_property
    def _fates(self) -> list[LineFate]:
        return [LineFate(line, line.stands(), line.stands(self.without)) for line in self._weave.lines()]

    @cached_property
    def _places(self) -> dict[WovenLine, int]:
        return {fate.line: place for place, fate in enumerate(self._fates)}

    def _widen(self, chosen: Set[Stitch]) -> set[Stitch]:
        widened = set(chosen)
        for handover in self._weave.handovers if chosen else ():
            if handover.is_in_force and (handover.stitches[0] in chosen or not handover.holds(widened)):
                lines = *handover.old, *handover.site, *handover.neighbours
                causes = (stitch for line in lines for stitch in line.stitches if stitch.step <= handover.step)
                self._dragged[handover] = self._chosen_behind([stitch for stitch in causes if stitch in widened])
                widened.update(handover.stitches)
        return widened

    def _chosen_behind(self, stitches: list[Stitch]) -> list[Stitch]:
        """The chosen ones among some stitches, and those that drag the others along."""
        handovers = dict.fromkeys(stitch.handover for stitch in stitches if stitch.handover)
        behind = (cause for handover in handovers for cause in self._dragged.get(handover, ()))
        return list(dict.fromkeys([*(stitch for stitch in stitches if stitch in self._chosen), *behind]))

    def _overwritten_or_adrift(self) -> set[Stitch]:
        """The removals that can't be taken out: someone else has made the place their own, or the place is gone."""
        lost: set[Stitch] = set()
        verdicts: dict[int, bool] = {}  # the removals of one hunk share their heirs, or their surroundings
        for removal in reversed(self._weave.removals):
            needs = removal.heirs or removal.surroundings
            if removal not in self._widened or not needs:
                continue
            if id(needs) not in verdicts and isinstance(needs, Surroundings):
                verdicts[id(needs)] = not self._is_still_there(needs)
            elif id(needs) not in verdicts:
                ends = (heir.last() for heir in removal.heirs)
                verdicts[id(needs)] = all(
                    end and not end.adds and (end not in self._widened or end in lost) for end in ends
                )
            if verdicts[id(needs)]:
                lost.add(removal)
        return lost

    def _is_still_there(self, place: Surroundings) -> bool:
        telling = [self._lives_on(line) for line in place.telling]
        if all(telling):
            return True
        if place.parent and not self._lives_on(place.parent):
            return False
        return any(telling) or all(map(self._lives_on, place.touching))

    def _lives_on(self, first: WovenLine) -> bool:
        """Whether a line stands in its place or would, as it was or formatted or edited. An undone one counts."""
        waiting, seen = [first], {first}
        while waiting:
            line = waiting.pop()
            last = line.last()
            if last is None or last.adds or line.stands(self._widened):
                return True
            if last.handover and last.handover.is_move:
                continue
            heirs = last.heirs if last.handover else [heir for heir in last.heirs if is_edit_of(line.text, heir.text)]
            waiting += [heir for heir in heirs if heir not in seen]
            seen.update(heirs)
        return False

    def _with_mark_change(self, shown: list[TracedHunk], unchanged: list[TracedHunk]) -> list[TracedHunk]:
        """A change of the byte-order mark shows on the first line, even if it was made on one that is lower now."""
        stitches = [
            stitch for hunk in unchanged if not self._mark_changes.isdisjoint(hunk.stitches) for stitch in hunk.stitches
        ]
        if not stitches or self._weave.mark.is_there() == self._weave.mark.is_there(self._mark_changes):
            return shown
        if shown and not shown[0].lines.old_start:
            return [shown[0]._replace(stitches=shown[0].stitches + stitches), *shown[1:]]
        return [TracedHunk(Hunk(0, self.texts[:1], 0, self._present_texts[:1]), stitches), *shown]

    def _hunk(self, fates: list[LineFate], lines: Hunk) -> TracedHunk:
        here = {fate.line for fate in fates}
        own = (fate.line for fate in fates if fate.stands or fate.would_stand or not _has_left(fate.line, here))
        stitches = [stitch for line in own for stitch in line.stitches if stitch in self.without]
        is_edited = any(stitch.handover and self._is_edited(stitch.handover) for stitch in stitches)
        if is_edited:
            as_written = [text for fate in fates if fate.stands for text in _as_written(fate)]
            as_written = as_written if lines.new_start else self._weave.mark.put_on(as_written)
            return TracedHunk(lines, self._chosen_behind(stitches), as_written)
        # A block that formatting has widened may begin or end with lines that nobody changed.
        head, tail = shared_ends(lines.removed, lines.added) if any(stitch.handover for stitch in stitches) else (0, 0)
        removed, added = (side[head : len(side) - tail] for side in (lines.removed, lines.added))
        return TracedHunk(
            Hunk(lines.old_start + head, removed, lines.new_start + head, added), self._chosen_behind(stitches)
        )

    def _is_edited(self, handover: Handover) -> bool:
        """Whether the person has typed on its lines, or has replaced only some of those that formatting made of one."""
        if handover.kind == "edit":
            return self._is_tangled(handover)
        return any(not removal.source for removal in self._foreign_removals(handover)) and self._is_tangled(handover)

    def _is_tangled(self, handover: Handover) -> bool:
        """Whether a handover that must go can't go cleanly."""
        if not handover.old or handover.stitches[0] in self._lost:
            return False
        if handover.kind == "edit" or any(self._foreign_removals(handover)):
            return True
        first, last = self._places[handover.new[0]], self._places[handover.new[-1]]
        between = (fate for fate in self._fates[first:last] if fate.stands and fate.would_stand)
        return any(fate.line.origin and fate.line.origin.step > handover.step for fate in between)

    def _foreign_removals(self, handover: Handover) -> Iterator[Stitch]:
        lasts = (line.last(self.without) for line in handover.new)
        return (last for last in lasts if last and not last.adds)

    def _leaves_an_orphan(self) -> bool:
        """Whether a later line that touches the lines which go is inside their brackets, or indented under them."""
        fates = [fate for fate in self._fates if (fate.stands or fate.would_stand) and fate.line.text.strip()]
        groups = [list(group) for _, group in groupby(fates, key=lambda fate: fate.stands and fate.would_stand)]
        for number, group in enumerate(groups):
            going = [fate.line for fate in group if not fate.would_stand]
            if not going:
                continue
            returning = [fate.line.text for fate in group if not fate.stands]
            written_at = min(line.origin.step for line in going if line.origin)
            above = groups[number - 1][-1].line if number else None
            below = groups[number + 1][0].line if number + 1 < len(groups) else None
            later = [line for line in (above, below) if line and line.origin and line.origin.step > written_at]
            if later and depth_change("".join(line.text for line in going)) != depth_change("".join(returning)):
                return True
            if below and below in later and _loses_its_parent(below.text, going, returning):
                return True
        return False


def _as_written(fate: LineFate) -> list[str]:
    line = fate.line
    return [line.unmarked] if fate.would_stand or line.as_written is None else line.as_written


def _has_left(line: WovenLine, place: Set[WovenLine]) -> bool:
    """Whether a line was moved or sorted away from a place, so that it belongs to the hunk where it is now."""
    last = line.last()
    return bool(last and last.handover and not last.adds and place.isdisjoint(last.handover.new))


def _loses_its_parent(text: str, going: Sequence[WovenLine], returning: Sequence[str]) -> bool:
    indent = len(indent_of(text))
    had_parent = any(len(indent_of(line.text)) < indent for line in going)
    return had_parent and not any(len(indent_of(other)) < indent for other in returning)


def _is_rewrite(removal: Stitch) -> bool:
    """A person who only deleted an agent's line, or put the old one back, has done what an undo would."""
    if removal.source:
        return not removal.is_formatting
    return any(heir.stitches[0].step == removal.step for heir in removal.heirs)


def _was_added_by(chosen: Set[Stitch], line: WovenLine, removal: Stitch) -> bool:
    return line.last([removal]) in chosen and not line.stands({*line.stitches} & chosen | {removal})
