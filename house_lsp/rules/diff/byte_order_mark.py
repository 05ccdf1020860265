"""A byte-order mark belongs to the start of a file, whichever line is there.

A woven line's `text` still has it, since the ledger names lines as they were compared with it.
"""

from collections.abc import Container, Sequence

from house_lsp.rules.diff.stitches import Stitch, WovenLine

BYTE_ORDER_MARK = "\ufeff"


class MarkHistory:
    """Each time that a text's mark came or went, with the agent's stitch that did it, if one did."""

    def __init__(self) -> None:
        self._changes: list[tuple[Stitch | None, bool]] = []

    @property
    def stitches(self) -> set[Stitch]:
        return {stitch for stitch, _ in self._changes if stitch}

    def note(self, standing: Sequence[WovenLine], stitches: Sequence[Stitch]) -> None:
        """Take the text's next state, and the stitches that led to it. The same character further down is text."""
        is_there = bool(standing) and standing[0].text.startswith(BYTE_ORDER_MARK)
        for line in standing if self._changes else ():
            line.unmarked = line.text
        if is_there:
            standing[0].unmarked = standing[0].text.removeprefix(BYTE_ORDER_MARK)
        if is_there != self.is_there():
            label = "+0" if is_there else "-0"
            by_agent = next((stitch for stitch in stitches if stitch.source and stitch.label == label), None)
            self._changes.append((by_agent, is_there))

    def is_there(self, without: Container[Stitch] = ()) -> bool:
        for stitch, is_there in reversed(self._changes):
            if not stitch or not (stitch.undos or stitch in without):
                return is_there
        return False

    def is_there_after(self, chosen: Container[Stitch], was_there: bool) -> bool:
        """Whether a text has the mark once only the `chosen` stitches have been applied to it."""
        return next((is_there for stitch, is_there in reversed(self._changes) if stitch in chosen), was_there)

    def put_on(self, texts: list[str], without: Container[Stitch] = ()) -> list[str]:
        """Unmarked lines as the start of the file has them."""
        return [BYTE_ORDER_MARK + texts[0], *texts[1:]] if texts and self.is_there(without) else texts
