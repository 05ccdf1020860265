"""Lines whose words an agent has kept while it changed their spaces, quotes or punctuation.

That may change all that they mean, as in `rm -rf / tmp`. So they keep their writer only where it is proved not to.
"""

from collections.abc import Sequence

from house_lsp.rules.blame.lines import UNKNOWN, Author, Line
from house_lsp.rules.blame.returning import Alteration, Recognition
from house_lsp.rules.diff.formatting import FormattingJudge, only_formats
from house_lsp.rules.diff.hunks import indent_of


def author_after_alteration(line: Line, writer: Author) -> Author:
    """Whose a line is after a change that may or may not be formatting. Only a session's own line stays certain."""
    return writer if line.author.is_agent and line.author.session == writer.session else UNKNOWN


class AlterationJudge:
    """Compares the rows that left a file in one change with those that came. `old` is None if its text is lost."""

    def __init__(
        self, path: str, old: Sequence[str] | None, new: Sequence[str], leaving: Sequence[int], arriving: Sequence[int]
    ) -> None:
        self._path, self._old, self._new = path, old or (), new
        self._judge = FormattingJudge(path, self._old, new, _span_of(leaving), _span_of(arriving))

    def unproved(self, found: Recognition, first_row: int | None, writer: Author) -> dict[Alteration, list[Author]]:
        """Those of a recognition's alterations that may be more than formatting, each with its rows' authors.

        `first_row` is where its passage stood before this change, if it did.
        """
        start = first_row if self._old else None
        whole = Alteration(found.span, _span_of(sorted(found.lines)))
        if not found.altered or self._certainty(whole, start) == "proved":
            return {}
        unproved = {}
        for altered in found.altered:
            if self._certainty(altered, start) == "proved":
                continue
            if altered.rows.start in found.repunctuated or self._changes_meaning(altered, start):
                unproved[altered] = [writer]
            else:
                unproved[altered] = [author_after_alteration(found.lines[row], writer) for row in altered.rows]
        return unproved

    def _certainty(self, altered: Alteration, start: int | None) -> str | None:
        return None if start is None else self._judge.certainty([start + at for at in altered.span], altered.rows)

    def _changes_meaning(self, altered: Alteration, start: int | None) -> bool:
        """Whether one line says something else by itself, and wasn't merely put in another block."""
        if start is None or len(altered.span) != 1 or len(altered.rows) != 1:
            return False
        old, new = self._old[start + altered.span.start], self._new[altered.rows.start]
        if indent_of(old) != indent_of(new) or self._certainty(altered, start):
            return False
        # In its file, a line's tree also differs when it no longer opens its block.
        return not only_formats(self._path, old.lstrip(), new.lstrip(), at_least="likely")


def _span_of(rising: Sequence[int]) -> range:
    return range(rising[0], rising[-1] + 1) if rising else range(0)
