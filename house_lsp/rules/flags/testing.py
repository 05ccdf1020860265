"""What a change does to tests: it may remove them, skip them, or leave them fewer assertions."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

from house_lsp.rules.flags.declared import DeclaredTest, code_of, names_in, tests_in
from house_lsp.rules.flags.languages import ASSERTION_HINTS, SKIP_HINTS, TEST_HINTS, Language, language_of
from house_lsp.rules.flags.records import Flag
from house_lsp.rules.flags.stretches import EditDiff, contains_any, stripped_lines, with_line_feeds, without
from house_lsp.rules.paths.companions import is_test
from house_lsp.rules.text import clip, counted, listed
from house_lsp.tuples import NamedTuple


class _PlacedTest(NamedTuple):
    """A test with its file, the number of its stretch, and the nearest test above it that the change leaves there."""

    test: DeclaredTest
    path: str
    stretch: int
    above: str | None


class _Skip(NamedTuple):
    """A mark that skips the whole file's other tests, or one `test`. That is None if it is out of sight."""

    whole_file: bool
    test: DeclaredTest | None

    @property
    def identity(self) -> tuple[bool, str | None]:
        return self.whole_file, self.test.name if self.test else None


# What makes a new test the same as an old one, from the surest sign to the least sure.
_SAME: tuple[Callable[[_PlacedTest], Hashable], ...] = (
    lambda placed: (placed.test.name, placed.test.body),
    lambda placed: (placed.test.name, placed.path),
    lambda placed: placed.test.name,
    lambda placed: placed.test.body,
    lambda placed: (placed.path, placed.stretch, placed.above),
)
_LONGEST_NAME = 60


def flags_about_tests(diffs: Sequence[EditDiff], arrived: Counter[str]) -> Iterator[tuple[str, Flag]]:
    """Each flag about tests, with its file. `arrived` counts the lines that the change adds to any file."""
    if any(map(_may_remove, diffs)):
        yield from _removed_tests(diffs)
    left = {line for diff in diffs for line in diff.removed}
    for diff in diffs:
        if (language := language_of(diff.edit.path)) and diff.edit.after is not None:
            for flag in (*_skipped(language, diff, left), *_fewer_assertions(language, diff, arrived)):
                yield diff.edit.path, flag


def _languages(diff: EditDiff) -> tuple[Language | None, Language | None]:
    """The language of the file's tests before and after. They differ only for a file that moves."""
    edit = diff.edit
    return language_of(edit.moved_from or edit.path), language_of(edit.path)


def _may_remove(diff: EditDiff) -> bool:
    """Whether a test's name leaves the file, which is quicker to learn than whether the test is lost."""
    was, now = _languages(diff)
    if was is None or was is not now:
        return was is not None
    hides = any(line.startswith(("/*", "=begin")) for line in diff.added)
    if not (hides or _hints_at(TEST_HINTS, "\n".join(diff.removed))):
        return False
    return not names_in(was, code_of(was, diff.old)) <= names_in(was, code_of(was, diff.new))


def _removed_tests(diffs: Sequence[EditDiff]) -> Iterator[tuple[str, Flag]]:
    """The flag of each file that loses a test which turns up nowhere else in the change."""
    gone: list[_PlacedTest] = []
    came: list[_PlacedTest] = []
    for diff in diffs:
        was, now = _languages(diff)
        stretches = diff.stretches
        if was is not now:
            # A file that moves to where no test is run loses them all, though its text stays.
            stretches = [(with_line_feeds(diff.edit.before or ""), with_line_feeds(diff.edit.after or ""))]
        for number, (old, new) in enumerate(stretches):
            had, has = _tests_of(was, old), _tests_of(now, new)
            gone += _placed(had, has, diff.edit.path, number)
            came += _placed(has, had, diff.edit.path, number)
    for same in _SAME:
        gone, came = _unmatched(gone, came, same), _unmatched(came, gone, same)
    lost: dict[str, list[DeclaredTest]] = {}
    for placed in gone:
        lost.setdefault(placed.path, []).append(placed.test)
    for path, tests in lost.items():
        lines = tuple(test.line for test in tests)
        yield path, Flag("test_removed", f"removes {_test_names(tests)}", lines, tuple(tests))


def _tests_of(language: Language | None, text: str) -> list[DeclaredTest]:
    return tests_in(language, code_of(language, text)) if language else []


def _placed(tests: list[DeclaredTest], others: list[DeclaredTest], path: str, stretch: int) -> Iterator[_PlacedTest]:
    staying, above = {test.name for test in others}, None
    for test in tests:
        yield _PlacedTest(test, path, stretch, above)
        if test.name in staying:
            above = test.name


def _unmatched(
    tests: list[_PlacedTest], others: list[_PlacedTest], same: Callable[[_PlacedTest], Hashable]
) -> list[_PlacedTest]:
    """The tests that are left when each of the others has paired off with one that is the same."""
    spare, unmatched = Counter(map(same, others)), []
    for test in tests:
        spare[same(test)] -= 1
        if spare[same(test)] < 0:
            unmatched.append(test)
    return unmatched


def _skipped(language: Language, diff: EditDiff, left: set[str]) -> Iterator[Flag]:
    """The flag for a new skip. `left` are the lines that the change removes from any file."""
    if not _hints_at(SKIP_HINTS, diff.new):
        return
    old, new = code_of(language, diff.old), code_of(language, diff.new)
    if not re.search(language.skips, new, re.MULTILINE):
        return
    had = {test.name: test for test in tests_in(language, old)}
    before, after = _skips(language, old), _skips(language, new)
    known = {skip.identity for skip in before}
    fresh = [skip for skip in after if skip.identity not in known]
    older = [had[skip.test.name] for skip in fresh if skip.test and not skip.whole_file and skip.test.name in had]
    newer = [skip.test for skip in fresh if skip.test and skip.test.line not in left]
    grew = len(after) > len(before)
    if _count_whole_file(fresh) and _count_whole_file(after) > _count_whole_file(before):
        yield Flag("test_skipped", "keeps the file's other tests from running", tuple(stripped_lines(old)))
    elif older:
        older = list(dict.fromkeys(older))
        yield Flag("test_skipped", f"skips {_test_names(older)}", tuple(test.line for test in older))
    elif grew and _count_unplaced(after) > _count_unplaced(before):
        yield Flag("test_skipped", "skips a test", tuple(stripped_lines(old)))
    elif grew and newer:
        yield Flag("test_skipped", f"adds and skips {_test_names(list(dict.fromkeys(newer)))}")


def _skips(language: Language, code: str) -> list[_Skip]:
    tests = tests_in(language, code)
    ends = [test.end for test in tests]
    padded = [None, *tests, None]
    skips = []
    for found in re.finditer(language.skips, code, re.MULTILINE):
        tests_above = bisect_left(ends, found.start())
        test = padded[tests_above] if found.lastgroup == "above" else padded[tests_above + 1]
        skips.append(_Skip(found.lastgroup == "others", test))
    return skips


def _count_whole_file(skips: list[_Skip]) -> int:
    return sum(skip.whole_file for skip in skips)


def _count_unplaced(skips: list[_Skip]) -> int:
    return sum(skip.test is None for skip in skips)


def _fewer_assertions(language: Language, diff: EditDiff, arrived: Counter[str]) -> Iterator[Flag]:
    edit = diff.edit
    if not (is_test(edit.path) or (edit.path.endswith(".rs") and "#[test]" in diff.old)):
        return
    lost = "\n".join(without(diff.removed, arrived))
    if not _hints_at(ASSERTION_HINTS, lost):
        return
    went, came = (_assertions(language, text) for text in (lost, "\n".join(diff.added)))
    if went > came:
        yield Flag("fewer_assertions", f"leaves {counted(went - came, 'assertion')} fewer")


def _assertions(language: Language, text: str) -> int:
    return len(re.findall(language.asserts, code_of(language, text), re.MULTILINE))


def _hints_at(hints: tuple[str, ...], text: str) -> bool:
    return contains_any(text.lower(), hints)


def _test_names(tests: list[DeclaredTest]) -> str:
    """Words such as "the tests test_a, test_b"."""
    names = [clip(test.name if test.name.isidentifier() else f'"{test.name}"', _LONGEST_NAME) for test in tests]
    return f"the test{'s' if len(names) > 1 else ''} {listed(names, 3)}"
