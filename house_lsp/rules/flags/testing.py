"""What a change does to tests: it may remove them, skip them, or leave them fewer assertions."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

from house_lsp.rules.flags.declared import Test, code_of, names_in, tests_in
from house_lsp.rules.flags.languages import ASSERTION_HINTS, SKIP_HINTS, TEST_HINTS, Language, language_of
from house_lsp.rules.flags.records import Flag
from house_lsp.rules.flags.stretches import Difference, plain, stripped_lines, without
from house_lsp.rules.paths.companions import is_test
from house_lsp.rules.text import clip, counted, listed

# A test with its file, its stretch, and the nearest test above it that the change leaves there.
_Placed = tuple[Test, tuple[str, int, str | None]]
# What makes a new test the same as an old one, from the surest sign to the least sure.
_SAME: tuple[Callable[[_Placed], Hashable], ...] = (
    lambda each: (each[0].name, each[0].body),
    lambda each: (each[0].name, each[1][0]),
    lambda each: each[0].name,
    lambda each: each[0].body,
    lambda each: each[1],
)
_LONGEST_NAME = 60


def of_change(differences: Sequence[Difference], arrived: Counter[str]) -> Iterator[tuple[str, Flag]]:
    if any(map(_may_remove, differences)):
        yield from _removed(differences)
    left = {line for each in differences for line in each.removed}
    for each in differences:
        if (language := language_of(each.edit.path)) and each.edit.after is not None:
            for flag in (*_skipped(language, each, left), *_fewer_assertions(language, each, arrived)):
                yield each.edit.path, flag


def _languages(difference: Difference) -> tuple[Language | None, Language | None]:
    edit = difference.edit
    return language_of(edit.moved_from or edit.path), language_of(edit.path)


def _may_remove(difference: Difference) -> bool:
    was, now = _languages(difference)
    if was is None or was is not now:
        return was is not None
    hides = any(line.startswith(("/*", "=begin")) for line in difference.added)
    if not (hides or _hints_at(TEST_HINTS, "\n".join(difference.removed))):
        return False
    return not names_in(was, code_of(was, difference.old)) <= names_in(was, code_of(was, difference.new))


def _removed(differences: Sequence[Difference]) -> Iterator[tuple[str, Flag]]:
    gone: list[_Placed] = []
    came: list[_Placed] = []
    for each in differences:
        was, now = _languages(each)
        # A file that moves to where no test is run loses them all, though its text stays.
        stretches = each.stretches if was is now else [(plain(each.edit.before or ""), plain(each.edit.after or ""))]
        for number, (old, new) in enumerate(stretches):
            had, has = _tests(was, old), _tests(now, new)
            gone += _placed(had, has, each.edit.path, number)
            came += _placed(has, had, each.edit.path, number)
    for same in _SAME:
        gone, came = _unmatched(gone, came, same), _unmatched(came, gone, same)
    lost: dict[str, list[Test]] = {}
    for test, (path, _, _) in gone:
        lost.setdefault(path, []).append(test)
    for path, tests in lost.items():
        yield path, Flag("test_removed", f"removes {_called(tests)}", tuple(test.line for test in tests))


def _tests(language: Language | None, text: str) -> list[Test]:
    return tests_in(language, code_of(language, text)) if language else []


def _placed(tests: list[Test], others: list[Test], path: str, stretch: int) -> Iterator[_Placed]:
    staying, above = {test.name for test in others}, None
    for test in tests:
        yield test, (path, stretch, above)
        if test.name in staying:
            above = test.name


def _unmatched(tests: list[_Placed], others: list[_Placed], same: Callable[[_Placed], Hashable]) -> list[_Placed]:
    spare, unmatched = Counter(map(same, others)), []
    for test in tests:
        spare[same(test)] -= 1
        if spare[same(test)] < 0:
            unmatched.append(test)
    return unmatched


def _skipped(language: Language, difference: Difference, left: set[str]) -> Iterator[Flag]:
    if not _hints_at(SKIP_HINTS, difference.new):
        return
    old, new = code_of(language, difference.old), code_of(language, difference.new)
    if not re.search(language.skips, new, re.MULTILINE):
        return
    had = {test.name: test for test in tests_in(language, old)}
    before, after = _skips(language, old), _skips(language, new)
    known = {(wide, test and test.name) for wide, test in before}
    grew = len(after) > len(before)
    fresh = [(wide, test) for wide, test in after if (wide, test and test.name) not in known]
    if any(wide for wide, _ in fresh) and sum(wide for wide, _ in after) > sum(wide for wide, _ in before):
        yield Flag("test_skipped", "keeps the file's other tests from running", tuple(stripped_lines(old)))
    elif older := [had[test.name] for wide, test in fresh if test and not wide and test.name in had]:
        older = list(dict.fromkeys(older))
        yield Flag("test_skipped", f"skips {_called(older)}", tuple(test.line for test in older))
    elif grew and _unplaced(after) > _unplaced(before):
        yield Flag("test_skipped", "skips a test", tuple(stripped_lines(old)))
    elif grew and (newer := [test for _, test in fresh if test and test.line not in left]):
        yield Flag("test_skipped", f"adds and skips {_called(list(dict.fromkeys(newer)))}")


def _skips(language: Language, code: str) -> list[tuple[bool, Test | None]]:
    """Whether each skip reaches the whole file, and the test that it is on, if that is in sight."""
    tests = tests_in(language, code)
    ends, padded = [test.end for test in tests], [None, *tests, None]
    return [
        (found.lastgroup == "others", padded[bisect_left(ends, found.start()) + (found.lastgroup != "above")])
        for found in re.finditer(language.skips, code, re.MULTILINE)
    ]


def _unplaced(skips: list[tuple[bool, Test | None]]) -> int:
    return sum(test is None for _, test in skips)


def _fewer_assertions(language: Language, difference: Difference, arrived: Counter[str]) -> Iterator[Flag]:
    edit = difference.edit
    if not (is_test(edit.path) or (edit.path.endswith(".rs") and "#[test]" in difference.old)):
        return
    lost = "\n".join(without(difference.removed, arrived))
    if not _hints_at(ASSERTION_HINTS, lost):
        return
    went, came = (_assertions(language, text) for text in (lost, "\n".join(difference.added)))
    if went > came:
        yield Flag("fewer_assertions", f"leaves {counted(went - came, 'assertion')} fewer")


def _assertions(language: Language, text: str) -> int:
    return len(re.findall(language.asserts, code_of(language, text), re.MULTILINE))


def _hints_at(hints: tuple[str, ...], text: str) -> bool:
    return any(map(text.lower().__contains__, hints))


def _called(tests: list[Test]) -> str:
    names = [clip(test.name if test.name.isidentifier() else f'"{test.name}"', _LONGEST_NAME) for test in tests]
    return f"the test{'s' if len(names) > 1 else ''} {listed(names, 3)}"
