"""What a weave is made of: lines, the stitches that add and remove them, and the handovers from old lines to new."""

from collections.abc import Container, Sequence
from typing import Literal

from house_lsp.rules.diff.formatting import Certainty
from house_lsp.tuples import NamedTuple


class ChangeId(NamedTuple):
    """One landing's change to one file."""

    trial: str
    path: str


# What a stitch is called in every replay: its source and its label.
StitchName = tuple[ChangeId | None, str]


class Surroundings(NamedTuple):
    """The lines around a place where others were deleted, which those need in order to come back."""

    touching: Sequence["WovenLine"]  # just above and just below
    telling: Sequence["WovenLine"]  # the nearest on each side that have words
    parent: "WovenLine | None"  # the one that the deleted lines were indented under


class Stitch:
    """A line's addition or removal. With no `source` it is the person's, or anyone's but an agent's."""

    __slots__ = (
        "adds",
        "handover",
        "heirs",
        "is_formatting",
        "label",
        "lapsed",
        "source",
        "step",
        "surroundings",
        "undos",
    )

    def __init__(self, source: ChangeId | None, label: str, step: int, heirs: Sequence["WovenLine"] = ()) -> None:
        self.source = source
        self.label = (
            label  # names it within its source: a sign, and the line's number in that landing's after or before
        )
        self.adds = label.startswith("+")
        self.step = step  # orders the changes of one file
        self.heirs = heirs  # the lines that took a removed one's place
        self.surroundings: Surroundings | None = None  # of a removed line that has no heirs
        self.handover: Handover | None = None
        self.is_formatting = False  # whether it is proved to leave the meaning as it was
        self.undos = 0  # how many undos hold it off
        self.lapsed = False  # whether its handover is off, because an undo has changed the lines that it took over

    @property
    def name(self) -> StitchName:
        return self.source, self.label


class WovenLine:
    """A line that the text has or once had. It *stands* if the last of its stitches that counts is an addition."""

    __slots__ = ("as_written", "formatted_from", "left_at", "origin", "replaces", "stitches", "text", "unmarked")

    def __init__(self, text: str, stitches: tuple[Stitch, ...] = ()) -> None:
        self.text, self.stitches = text, stitches
        self.unmarked = text  # less the file's byte-order mark, if it had that as the first line
        self.origin = stitches[0] if stitches else None  # the addition that its words date from, however formatted
        self.replaces: Sequence[WovenLine] = ()  # the lines that it is an heir of
        self.formatted_from: WovenLine | None = None  # the line that began with the same words, before formatting
        self.as_written: list[str] | None = None  # what stood here before the person edited it
        self.left_at = 0  # the step at which it last stopped standing

    def last(self, without: Container[Stitch] = (), before: float = float("inf")) -> Stitch | None:
        """Its latest stitch that counts, leaving out some, and those from a step on."""
        for stitch in reversed(self.stitches):
            if not stitch.undos and not stitch.lapsed and stitch.step < before and stitch not in without:
                return stitch
        return None

    def stands(self, without: Container[Stitch] = (), before: float = float("inf")) -> bool:
        last = self.last(without, before)
        return last is not None and last.adds

    @property
    def is_spacing(self) -> bool:
        """Whether it is a blank line that formatting put in, which goes with its neighbours."""
        handover = self.stitches[0].handover
        return handover is not None and not handover.old

    def has_standing_forerunner(self, without: Container[Stitch]) -> bool:
        """Whether a line that it replaced stands again, or one that that line replaced."""
        waiting, seen = [self.replaces], set()
        while waiting:
            if id(lines := waiting.pop()) not in seen:
                seen.add(id(lines))
                if any(line.stands(without) for line in lines):
                    return True
                waiting += (line.replaces for line in lines)
        return False


class Handover:
    """Lines that live on in others, as when a formatter wraps them or the person types on one.

    It holds only for the lines as they were. Take a change out of them, and the handover goes with it: its new lines
    fall, and the old ones stand again without that change. That is how an undo widens to whole blocks.
    """

    __slots__ = ("is_blind", "is_move", "kind", "neighbours", "new", "old", "site", "step", "stitches")

    def __init__(
        self,
        kind: Certainty | Literal["edit"],
        step: int,
        old: list[WovenLine],
        new: list[WovenLine],
        stitches: list[Stitch],
    ) -> None:
        self.kind, self.step, self.old, self.new, self.stitches = kind, step, old, new, stitches
        self.is_blind = False  # whether it is of a whole file, of which one side can't be read as lines
        self.is_move = False  # whether the new lines stand elsewhere, away from what surrounded the old
        self.site: Sequence[WovenLine] = ()  # the lines among the old ones that had already fallen
        self.neighbours: Sequence[WovenLine] = ()  # what blank lines were put between, which have no old lines

    @property
    def is_in_force(self) -> bool:
        """False once it is undone, or once the person has put its old lines back."""
        first = self.stitches[0]
        return not first.undos and not first.lapsed and (not self.old or first in self.old[0].stitches)

    def holds(self, without: Container[Stitch]) -> bool:
        """Whether the lines that it took over would have been the same without these stitches."""
        if self.neighbours:
            fallen = [line for line in self.neighbours if not line.stands(without, self.step + 1)]
            return len(fallen) < 2 and all(line.has_standing_forerunner(without) for line in fallen)
        stood = (line.stands(without, self.step) for line in self.old)
        return all(stood) and not any(line.stands(without, self.step) for line in self.site)

    @property
    def is_abandoned(self) -> bool:
        """Whether all of its new lines have since been deleted or replaced, in whatever form they last had."""
        return all(map(_is_gone, self.new))


def _is_gone(line: WovenLine) -> bool:
    last = next(stitch for stitch in reversed(line.stitches) if not stitch.undos or stitch is line.stitches[0])
    return not last.adds and (not last.handover or last.handover.is_abandoned)
