"""Where two texts differ, found by comparing long runs at once, so that what stays the same is never split or read."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping

from house_lsp.rules.flags.records import Edit

# A stretch takes in this many characters on each side, and then the rest of the line unless that is longer again.
_CONTEXT = 400
# A longer stretch is searched for a run that stayed the same, and parted there.
_LONGEST = 65_536
# Long enough that the contexts of two stretches never meet.
_ANCHOR = 4 * _CONTEXT
_STEP = 65_536


class EditDiff:
    """The parts of a file that an edit changes.

    `stretches` pairs the old and new text around each change, and `old` and `new` are those joined.
    `removed` and `added` are stripped lines, and leave out what only moved within the file.
    """

    def __init__(self, edit: Edit) -> None:
        self.edit = edit
        self.stretches = stretches(_readable(edit.before), _readable(edit.after))
        self.old = "\n".join(old for old, _ in self.stretches)
        self.new = "\n".join(new for _, new in self.stretches)
        self.removed, self.added = changed_lines(self.old, self.new)


def stretches(old: str, new: str) -> list[tuple[str, str]]:
    """The old and the new text of each place where they differ, with some context on both sides."""
    found = []
    for was, now in _differing_ranges(old, new, range(len(old)), range(len(new))):
        above = old[_line_start(old, was.start) : was.start]
        below = old[was.stop : _line_end(old, was.stop)]
        found.append(
            (with_line_feeds(above + _piece(old, was) + below), with_line_feeds(above + _piece(new, now) + below))
        )
    return found


def changed_lines(old: str, new: str) -> tuple[list[str], list[str]]:
    """The lines that went and those that came, whatever their order and indent."""
    had, has = stripped_lines(old), stripped_lines(new)
    return without(had, Counter(has)), without(has, Counter(had))


def without(lines: list[str], counts: Mapping[str, int]) -> list[str]:
    """The lines, less as many of each as are counted. Unlike `Counter`'s minus, it doesn't read all the counts."""
    return [line for line, count in Counter(lines).items() for _ in range(count - counts.get(line, 0))]


def stripped_lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split("\n"))))


def with_line_feeds(text: str) -> str:
    """The text with no byte-order mark, and every line end as a line feed."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def contains_any(text: str, words: Iterable[str]) -> bool:
    """A quick test for plain words, which spares most edits the compilation of a pattern."""
    return any(word in text for word in words)


def _readable(text: str | None) -> str:
    """The text to judge, which is empty for a missing or a binary file."""
    return "" if text is None or "\0" in text[:8000] else text


def _differing_ranges(old: str, new: str, was: range, now: range) -> Iterator[tuple[range, range]]:
    """The parts of the range `was` of the old text and the range `now` of the new that differ."""
    head = _shared_length(min(len(was), len(now)), lambda a, b: _piece(old, was[a:b]) == _piece(new, now[a:b]))
    was, now = was[head:], now[head:]
    tail = _shared_length(min(len(was), len(now)), lambda a, b: _from_end(old, was, a, b) == _from_end(new, now, a, b))
    was, now = was[: len(was) - tail], now[: len(now) - tail]
    if anchor := _common_run(old, new, was, now):
        left, right = anchor
        yield from _differing_ranges(old, new, was[:left], now[:right])
        yield from _differing_ranges(old, new, was[left:], now[right:])
    elif was or now:
        yield was, now


def _shared_length(most: int, same: Callable[[int, int], bool]) -> int:
    """How far two texts agree, given whether they agree between two distances."""
    done, step = 0, _STEP
    while step:
        if done + step <= most and same(done, done + step):
            done += step
        else:
            step //= 2
    return done


def _common_run(old: str, new: str, was: range, now: range) -> tuple[int, int] | None:
    """How far into each of two long ranges one and the same run of text begins, if one is found."""
    if min(len(was), len(now)) <= _LONGEST:
        return None
    for left in (len(was) // 2, len(was) // 4, len(was) * 3 // 4):
        run = _piece(old, was[left : left + _ANCHOR])
        # In a text that repeats itself, a match far from the expected place would leave all between them as changed.
        near = max(0, left - abs(len(was) - len(now)) - _ANCHOR)
        for start in (near, 0):
            if (at := new.find(run, now.start + start, now.stop)) >= 0:
                return left, at - now.start
    return None


def _piece(text: str, part: range) -> str:
    return text[part.start : part.stop]


def _from_end(text: str, part: range, near: int, far: int) -> str:
    return text[part.stop - far : part.stop - near]


def _line_start(text: str, at: int) -> int:
    earliest = max(0, at - 2 * _CONTEXT)
    return max(earliest, text.rfind("\n", earliest, max(0, at - _CONTEXT)) + 1)


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at + _CONTEXT, at + 2 * _CONTEXT)
    return at + 2 * _CONTEXT if end < 0 else end
