"""Finding the requests that may speak of a file, so that a long session's other requests are never read."""

import posixpath
from bisect import bisect_right
from collections.abc import Sequence, Set
from functools import cached_property
from typing import Self

from house_lsp import __version__
from house_lsp.gate.house import House
from house_lsp.gate.sessions.conversations import short_digest
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts, request_cues
from house_lsp.ledger.history import HistoryEntry
from house_lsp.ledger.mark_kinds import DEFINED_NAMES, PASTED_REQUESTS, REQUEST_BANS, SILENT_REQUESTS, DefinedNames
from house_lsp.rules.change import Version
from house_lsp.rules.requests import cues, symbols
from house_lsp.rules.requests.bans import find_bans
from house_lsp.rules.requests.naming import Request, lines_that_count
from house_lsp.rules.requests.outline import Ban
from house_lsp.rules.text import fold

_READINGS_WORTH_A_MARK = 4
_CHARACTERS_WORTH_A_MARK = 1000
_DIGEST_LENGTH = 16


class RequestSearch:
    """Searches one session's requests and replies by their cues, and returns the `seq` of each. It finds too many."""

    def __init__(self, house: House, session: str) -> None:
        self._house, self._session, self._db = house, session, house.ledger.db

    def naming_itself(self, paths: Sequence[str]) -> set[int]:
        """Those that may give the name of a file, which has these paths."""
        wanted = {cue for path in paths for cue in cues.own_cues(path, self._house.root)}
        return self._requests_with(wanted)

    def naming_broadly(self, paths: Sequence[str], now: Version | None, chain: Sequence[HistoryEntry]) -> set[int]:
        """Those that may speak of it in another way. `chain` is the session's landings on it."""
        wanted = {cue for path in paths for cue in cues.broad_cues(path)}
        versions = {version_at(seq, now, chain) for seq in self._with_symbols}
        wanted.update(cues.SYMBOL + name for name in self._defined_in(paths[0], versions))
        found = self._requests_with(wanted)
        if of_a_folder := self._requests_with(cues.FOLDER_NOUNS):
            found |= of_a_folder & self._requests_with({word for path in paths for word in cues.folder_words(path)})
        for path in paths:
            matching = request_cues.requests_with_pattern_for(self._db, self._session, fold(posixpath.basename(path)))
            found.update(seq for seq in matching if seq not in self._pasted or _has_pattern(self._pasted[seq]))
        return found

    def with_noun(self, noun: str, after: int) -> list[int]:
        """Those after a `seq` that may have a word, in the singular or the plural."""
        return sorted(seq for seq in self._requests_with(cues.noun_cues(noun)) if seq > after)

    def first_after(self, seq: int) -> int:
        every = request_cues.requests_with(self._db, self._session, [cues.EVERY_REQUEST])
        return min(later for later in every if later > seq)

    def _requests_with(self, wanted: Set[str]) -> set[int]:
        found = request_cues.requests_with(self._db, self._session, wanted)
        return {seq for seq in found if seq not in self._pasted or not wanted.isdisjoint(self._pasted[seq])}

    @cached_property
    def _pasted(self) -> dict[int, list[str]]:
        """What `note_pasted_lines` has kept."""
        kept = self._house.marks.get(PASTED_REQUESTS, _name_of_pasted(self._house, self._session)) or {}
        return {int(seq): counting.split(" ") for seq, counting in kept.items()}

    @cached_property
    def _with_symbols(self) -> set[int]:
        return request_cues.requests_with(self._db, self._session, [cues.SYMBOL])

    def _defined_in(self, path: str, versions: set[Version | None]) -> set[str]:
        """At least the names that these versions of a file define. Those of many versions are kept in a mark."""
        known = self._house.marks.get(DEFINED_NAMES, path) or DefinedNames()
        digests, names = set(known.digests), set(known.names)
        for version in filter(None, versions):
            digest = version.digest[:_DIGEST_LENGTH]
            if digest not in digests and (text := self._house.text_of(path, version)) is not None:
                digests.add(digest)
                names |= symbols.defined_in(text)
        if len(digests) - len(known.digests) >= _READINGS_WORTH_A_MARK:
            with transaction(self._house) as tx:
                tx.set_mark(DEFINED_NAMES, path, DefinedNames(sorted(digests), sorted(names)))
        return names


class SilentRequests:
    """The requests that were read for one file and said nothing of it, though they have its cue.

    One that speaks of another file of the same name is one. Once they are many, they are kept in a mark.
    """

    def __init__(self, house: House, session: str, paths: Sequence[str], *, agreeing: bool) -> None:
        # Another release may read a request differently, and so may another root.
        self._house, self._name = house, short_digest(ascii((__version__, house.root, session, paths, agreeing)))
        self._known = set(house.marks.get(SILENT_REQUESTS, self._name) or ())
        self._new: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if len(self._new) >= _READINGS_WORTH_A_MARK:
            with transaction(self._house) as tx:
                tx.set_mark(SILENT_REQUESTS, self._name, sorted(self._known | self._new))

    def has(self, seq: int, then: Version | None) -> bool:
        return _reading_of(seq, then) in self._known

    def add(self, seq: int, then: Version | None) -> None:
        self._new.add(_reading_of(seq, then))


def note_pasted_lines(house: House, session: str) -> None:
    """If the latest request is a long question about a trace, keep the cues of the few lines that count.

    Otherwise the first change to each file in the trace would wait for all such requests to be read.
    """
    request = house.ledger.latest(session, facts.REQUESTED)
    if not request or len(request.data["text"]) < _CHARACTERS_WORTH_A_MARK or "agrees_to" in request.data:
        return
    lines = lines_that_count(Request(request.data["text"], request.data.get("links", {})), house.root)
    if lines is not None and len(lines) < len(request.data["text"]) / 2:
        name, counting = _name_of_pasted(house, session), " ".join(sorted(cues.cues_in_plain(lines)))
        with transaction(house) as tx:
            kept = house.marks.get(PASTED_REQUESTS, name) or {}
            tx.set_mark(PASTED_REQUESTS, name, kept | {str(request.seq): counting})


def _name_of_pasted(house: House, session: str) -> str:
    return short_digest(ascii((__version__, house.root, session)))


def _has_pattern(some_cues: Sequence[str]) -> bool:
    return any(cue.startswith(cues.PATTERN) for cue in some_cues)


def remembered_bans(house: House, text: str) -> list[Ban]:
    """The bans in a request. Compiling their patterns is a tenth of a cold hook, so they are kept in a mark."""
    name = short_digest(ascii((__version__, text)))
    if (places := house.marks.get(REQUEST_BANS, name)) is not None:
        return [Ban(range(*place[:2]), range(*place[2:4]), place[4]) for place in places]
    bans = find_bans(text)
    if house.ledger.db.in_transaction:  # what only reads shouldn't wait for the lock
        places = [(words.start, words.stop, files.start, files.stop, is_plain) for words, files, is_plain in bans]
        with transaction(house) as tx:
            tx.set_mark(REQUEST_BANS, name, places)
    return bans


def _reading_of(seq: int, then: Version | None) -> str:
    return f"{seq} {then.digest[:_DIGEST_LENGTH] if then else ''}"


def version_at(seq: int, now: Version | None, chain: Sequence[HistoryEntry]) -> Version | None:
    """A file as it was when something was said."""
    later = bisect_right(chain, seq, key=lambda entry: entry.position)
    return chain[later].change.before if later < len(chain) else now
