"""Following a buffer one keystroke at a time gives places that are true of its text."""

from hypothesis import given
from hypothesis import strategies as st

from house_lsp.server.buffers.line_map import Layout

BASE = [f"line {number}" for number in range(12)]
edits = st.lists(st.tuples(st.integers(0, 14), st.integers(0, 3), st.integers(0, 3)), max_size=8)


def joined(lines):
    return "".join(f"{line}\n" for line in lines)


@given(edits)
def test_a_line_that_nobody_touched_is_found_after_any_typing_and_all_are_back_when_it_is_taken_back(edits):
    layout, lines, earlier = Layout(joined(BASE), "utf-16"), BASE, []
    for turn, (at, removed, added) in enumerate(edits):
        earlier.append(lines)
        lines = [*lines[:at], *(f"typed {turn} {number}" for number in range(added)), *lines[at + removed :]]
        check(layout, lines)
    for lines in reversed(earlier):
        check(layout, lines)


def check(layout, lines):
    layout.follow(joined(lines))
    assert layout.distance == len(set(lines) ^ set(BASE))
    for number, line in enumerate(BASE):
        if line in lines:
            assert layout.place(number, 1) == (lines.index(line), 1)
            assert layout.line_in_file(lines.index(line)) == number
        assert layout.span(number, 1).last < max(1, len(lines))
