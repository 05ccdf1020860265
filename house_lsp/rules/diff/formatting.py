"""Whether a rewrite is only formatting: white space, line breaks, line ends, quotes, and optional punctuation.

Where there is a grammar the syntax tree decides, because indentation in Python, parentheses in arithmetic and spaces in
a string all have meaning. Elsewhere, and where the grammar stumbles, the rule is looser. That is enough to follow a
line, and never enough to call a change harmless.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from house_lsp.rules.diff.hunks import split_lines
from house_lsp.rules.diff.spellings import in_one_spelling
from house_lsp.rules.trees.grammars import ending_of, may_misread
from house_lsp.rules.trees.shape import shape_by_line, tokens_of

# Formatting is `proved` by the syntax tree, and otherwise only `likely`.
Certainty = Literal["proved", "likely"]

_LAYOUT = r"""(?m),(?=\s*(?:\Z|[)\]}>]))|;(?=\s*(?:$|[)\]}]))|[\s\ufeff'"]"""
_MAY_BE_FORMATTED = b"uf0" + bytes(code for code in range(128) if not chr(code).isalnum())
_LAYOUT_BY_ENDING = {
    ".ipynb": r"""[\s\ufeff",\[\]]""",  # Jupyter saves a cell's source as a list of lines
    **dict.fromkeys((".md", ".mdx", ".markdown"), r"""[\s\ufeff'"*_+\\-]|(?<=\d)[.)]"""),
}


class FormattingJudge:
    """Compares stretches of two versions of one file. It parses them only when their letters don't already differ."""

    def __init__(self, path: str, old: Sequence[str], new: Sequence[str], old_rows: range, new_rows: range) -> None:
        """Every stretch that it is asked about lies within `old_rows` and `new_rows`."""
        self._path, self._old, self._new, self._rows = path, old, new, (old_rows, new_rows)

    def certainty(self, old_rows: Sequence[int], new_rows: Sequence[int]) -> Certainty | None:
        """How sure it is that the new lines are the old ones formatted. None if they aren't."""
        old, new = [self._old[row] for row in old_rows], [self._new[row] for row in new_rows]
        if [line.rstrip("\r\n") for line in old] == [line.rstrip("\r\n") for line in new]:
            return "proved"
        if not has_same_letters("".join(old), "".join(new)):
            return None
        old_shapes, new_shapes = self._shapes
        if old_shapes is not None and new_shapes is not None:
            old_shape, new_shape = (
                "".join(old_shapes[row] for row in old_rows),
                "".join(new_shapes[row] for row in new_rows),
            )
            if old_shape == new_shape:
                return "proved"
            if not self._may_misread or tokens_of(old_shape) != tokens_of(new_shape):
                return None
        layout = _LAYOUT_BY_ENDING.get(ending_of(self._path), _LAYOUT)
        old_words, new_words = (re.sub(layout, "", in_one_spelling(self._path, "".join(side))) for side in (old, new))
        return "likely" if old_words == new_words else None

    @cached_property
    def _may_misread(self) -> bool:
        return may_misread(self._path, self._old) or may_misread(self._path, self._new)

    @cached_property
    def _shapes(self) -> tuple[list[str] | None, list[str] | None]:
        return shape_by_line(self._path, self._old, self._rows[0]), shape_by_line(self._path, self._new, self._rows[1])


def has_same_letters(old: str, new: str) -> bool:
    """A formatter changes no letter, but for a string's prefix, and no digit but a zero."""
    if old.isascii() and new.isascii() and _sure_letters(old) != _sure_letters(new):  # which is ten times as quick
        return False
    others = r"""\b[uUfF](?=["'])|[\W_0]+"""
    return re.sub(others, "", old).lower() == re.sub(others, "", new).lower()


def _sure_letters(ascii_text: str) -> bytes:
    return ascii_text.lower().encode().translate(None, _MAY_BE_FORMATTED)


def only_formats(path: str, before: str, after: str, *, at_least: Certainty = "proved") -> bool:
    """Whether a rewrite of a whole file is nothing but formatting."""
    old, new = split_lines(before), split_lines(after)
    judge = FormattingJudge(path, old, new, range(len(old)), range(len(new)))
    if certainty := judge.certainty(range(len(old)), range(len(new))):
        return certainty == "proved" or at_least == "likely"
    return False
