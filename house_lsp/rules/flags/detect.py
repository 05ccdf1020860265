"""What a change does, by plain rules over its diff. docs/flags.md has the rules.

This runs in a new Python for every edit. So each rule looks for plain words before it compiles a pattern, and what
few edits need is imported when they need it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from house_lsp.rules.flags import comments, project, secrets
from house_lsp.rules.flags.records import ASKING, Edit, Flag
from house_lsp.rules.flags.stretches import Difference, without
from house_lsp.rules.paths.companions import is_generated, is_test

_FEWEST_LINES = 40
# These languages mark a test, which may then stand in any file.
_MARKING = (".rs", ".java", ".kt", ".cs")
_MARKS = ("test", "fact]", "theory]", "[fact", "[theory")


def flags(edits: Sequence[Edit]) -> dict[str, list[Flag]]:
    """The flags of each file that has any. What one change moves from file to file isn't lost."""
    differences = [Difference(edit) for edit in edits]
    arrived = Counter(line for each in differences for line in each.added)
    found = {each.edit.path: list(_of_file(each, arrived)) for each in differences}
    if any(map(_may_hold_tests, differences)):
        from house_lsp.rules.flags import testing

        for path, flag in testing.of_change(differences, arrived):
            found[path].append(flag)
    return {path: sorted(raised, key=_rank) for path, raised in found.items() if raised}


def asks(flag: Flag, path: str, original: Callable[[], str | None], request: str) -> bool:
    """`original` gives the file's text before the session first changed it, or None if the session made the file."""
    if flag.name not in ASKING:
        return False
    from house_lsp.rules.flags.exemptions import is_own_work, is_requested

    return flag.name == "secret" or not (is_requested(flag, path, request) or is_own_work(flag, path, original))


def _of_file(difference: Difference, arrived: Counter[str]) -> Iterator[Flag]:
    yield from secrets.added(difference)
    yield from project.changed(difference.edit)
    if not is_generated(difference.edit.path):
        yield from _mostly_deleted(difference, arrived)
        yield from comments.placeholder(difference)
        yield from comments.check_silenced(difference)


def _mostly_deleted(difference: Difference, arrived: Counter[str]) -> Iterator[Flag]:
    before, after = difference.edit.before, difference.edit.after
    # Joining lines deletes nothing, so the text must shrink too.
    if not difference.removed or before is None or after is None or len(after) * 4 >= len(before) * 3:
        return
    had, left = len(before.splitlines()), len(after.splitlines())
    lost = tuple(without(difference.removed, arrived))
    mostly_moved = len(lost) * 2 < len(difference.removed)
    if had >= _FEWEST_LINES and left * 2 < had and not mostly_moved:
        yield Flag("mostly_deleted", f"leaves {left} of the file's {had} lines", lost)


def _may_hold_tests(difference: Difference) -> bool:
    edit = difference.edit
    if edit.moved_from or is_test(edit.path):
        return True
    return edit.path.endswith(_MARKING) and any(map((difference.old + difference.new).lower().__contains__, _MARKS))


def _rank(flag: Flag) -> tuple[bool, str]:
    return flag.name not in ASKING, flag.name
