"""All the bans in a request, and whether they hold for a file."""

from collections.abc import Container, Sequence
from functools import cached_property

from house_lsp.rules.requests.outline import Ban, outline_of, places_in
from house_lsp.rules.text import clip, fold
from house_lsp.tuples import NamedTuple

_LONGEST_QUOTATION = 120
_PUNCTUATION = " .,;:!?#>|—–-"


class Ruling(NamedTuple):
    """What a request's bans make of the places at which it speaks of one file.

    `words` are those of a ban that holds. If none does, the `free` places may still name the file. `is_doubtful` is
    whether some ban was said of the file all the same, and `is_plain` whether a plain one was.
    """

    words: str
    free: Container[int]
    is_doubtful: bool
    is_plain: bool


def find_bans(text: str) -> list[Ban]:
    """The bans in a request, in any language."""
    # A hook that knows a request's bans already is spared the words of sixteen languages.
    from house_lsp.rules.requests.bans_english import english_bans
    from house_lsp.rules.requests.bans_translated import translated_bans

    outline = outline_of(folded := fold(text))
    return [*english_bans(outline), *translated_bans(folded, outline)]


class Bans:
    """One request, with the bans that `find_bans` gives for it."""

    def __init__(self, text: str, bans: Sequence[Ban]) -> None:
        self._text, self.found = text, bans

    def ruling(self, places: Sequence[int], *, of_symbol: bool) -> Ruling:
        """Judge the sorted places at which the request speaks of a file in one way, such as by its path.

        A ban that isn't plain yields to an order, and never holds for a symbol. A plain ban of a symbol yields to any
        other mention of a symbol in the same file.
        """
        said = [ban for ban in self.found if places_in(ban.files, places)]
        # "Simplify a.py, but don't rename it" still orders a change.
        covered = (ban for ban in said if ban.is_plain or ban.files.stop > ban.words.start)
        free = set(places).difference(*(places_in(ban.files, places) for ban in covered))
        holding = said
        if of_symbol:
            holding = [ban for ban in said if ban.is_plain and not free]
        elif said and self._is_ordered(sorted(free)):
            holding = [ban for ban in said if ban.is_plain]
        words = quotation(self._text, holding[0], places_in(holding[0].files, places)[0]) if holding else ""
        return Ruling(words, free, is_doubtful=bool(said), is_plain=any(ban.is_plain for ban in said))

    def _is_ordered(self, places: Sequence[int]) -> bool:
        return bool(places) and any(places_in(order, places) for order in self._orders)

    @cached_property
    def _orders(self) -> list[range]:
        from house_lsp.rules.requests.orders import orders_in  # it matters only for a file that a ban is said of

        return orders_in(outline_of(fold(self._text)))


def quotation(text: str, ban: Ban, place: int) -> str:
    """The request's own words for a ban of the file at a place, on one line.

    Where the ban and the file are far apart, as in a list, what lies between them is left out.
    """
    start, end = min(ban.words.start, ban.files.start), max(ban.words.stop, ban.files.stop)
    if end - start <= _LONGEST_QUOTATION and "\n" not in text[start:end].strip():
        parts = [text[start:end]]
    else:
        name = text[place : place + _LONGEST_QUOTATION].split()[0]
        words = text[ban.words.start : ban.words.stop]
        parts = [name, words] if place < ban.words.start else [words, name]
        if place in ban.words:
            parts = [words]
    return " … ".join(
        clip(" ".join(part.replace("`", "").split()).strip(_PUNCTUATION), _LONGEST_QUOTATION) for part in parts
    )
