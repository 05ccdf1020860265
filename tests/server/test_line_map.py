"""Following a buffer one keystroke at a time gives places that are true of its text."""

from hypothesis import given
from hypothesis import strategies as st

from house_lsp.server.buffers.line_map import LineMap
from house_lsp.server.protocol.messages import HunkPlace

BASE = [f"line {number}" for number in range(12)]
edits = st.lists(st.tuples(st.integers(0, 14), st.integers(0, 3), st.integers(0, 3)), max_size=8)


def joined(lines):
    return "".join(f"{line}\n" for line in lines)


@given(edits)
def test_a_line_that_nobody_touched_is_found_after_any_typing_and_all_are_back_when_it_is_taken_back(edits):
    line_map, lines, earlier = LineMap(joined(BASE), "utf-16"), BASE, []
    for turn, (at, removed, added) in enumerate(edits):
        earlier.append(lines)
        lines = [*lines[:at], *(f"typed {turn} {number}" for number in range(added)), *lines[at + removed :]]
        check(line_map, lines)
    for lines in reversed(earlier):
        check(line_map, lines)


def check(line_map, lines):
    line_map.follow(joined(lines))
    assert line_map.distance == len(set(lines) ^ set(BASE))
    for number, line in enumerate(BASE):
        if line in lines:
            assert line_map.place(number, 1) == HunkPlace(lines.index(line), 1)
            assert line_map.line_in_file(lines.index(line)) == number
        assert line_map.span(number, 1).last < max(1, len(lines))
