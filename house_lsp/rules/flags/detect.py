"""What a change does, by plain rules over its diff. docs/flags.md has the rules.

This runs in a new Python for every edit. So each rule looks for plain words before it compiles a pattern, and what
few edits need is imported when they need it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from house_lsp.rules.flags import comments, project, secrets
from house_lsp.rules.flags.records import ASKING, EXCUSABLE, Edit, Flag
from house_lsp.rules.flags.stretches import EditDiff, contains_any, without
from house_lsp.rules.paths.companions import is_generated, is_test

_FEWEST_LINES = 40
# These languages mark a test, which may then stand in any file.
_MARKING = (".rs", ".java", ".kt", ".cs")
_MARKS = ("test", "fact]", "theory]", "[fact", "[theory")


def flags(edits: Sequence[Edit]) -> dict[str, list[Flag]]:
    """The flags of each file that has any. What one change moves from file to file isn't lost."""
    diffs = [EditDiff(edit) for edit in edits]
    arrived = Counter(line for diff in diffs for line in diff.added)
    found = {diff.edit.path: list(_flags_of_file(diff, arrived)) for diff in diffs}
    if any(map(_may_hold_tests, diffs)):
        from house_lsp.rules.flags import testing  # its patterns are slow to load, and most edits touch no test

        for path, flag in testing.flags_about_tests(diffs, arrived):
            found[path].append(flag)
    return {path: sorted(raised, key=_asking_first) for path, raised in found.items() if raised}


def asks(
    flag: Flag,
    path: str,
    original: Callable[[], str | None],
    request: str,
    prompts_edits: Callable[[], Sequence[Edit]] = tuple,
) -> bool:
    """Whether a flag is worth a question, given the words that the agent now works on.

    `original` gives the file's text before the session first changed it, or None if the session made the file.
    `prompts_edits` gives what has become of each file since the request, with this change. Both are slow.
    """
    if flag.name not in EXCUSABLE:
        return flag.name in ASKING
    # Few edits raise such a flag.
    from house_lsp.rules.flags.exemptions import is_explained, is_own_work
    from house_lsp.rules.flags.requested import is_requested

    if is_requested(flag, path, request) or is_own_work(flag, path, original):
        return False
    return not is_explained(flag, path, request, prompts_edits)


def _flags_of_file(diff: EditDiff, arrived: Counter[str]) -> Iterator[Flag]:
    """Every flag but those about tests. `arrived` counts the lines that the change adds to any file."""
    yield from secrets.secret_flags(diff)
    yield from project.project_flags(diff.edit)
    if not is_generated(diff.edit.path):
        yield from _mostly_deleted(diff, arrived)
        yield from comments.placeholder(diff)
        yield from comments.check_silenced(diff)


def _mostly_deleted(diff: EditDiff, arrived: Counter[str]) -> Iterator[Flag]:
    before, after = diff.edit.before, diff.edit.after
    # Joining lines deletes nothing, so the text must shrink too.
    if not diff.removed or before is None or after is None or len(after) * 4 >= len(before) * 3:
        return
    had, left = len(before.splitlines()), len(after.splitlines())
    lost = tuple(without(diff.removed, arrived))
    mostly_moved = len(lost) * 2 < len(diff.removed)
    if had >= _FEWEST_LINES and left * 2 < had and not mostly_moved:
        yield Flag("mostly_deleted", f"leaves {left} of the file's {had} lines", lost)


def _may_hold_tests(diff: EditDiff) -> bool:
    edit = diff.edit
    if edit.moved_from or is_test(edit.path):
        return True
    return edit.path.endswith(_MARKING) and contains_any((diff.old + diff.new).lower(), _MARKS)


def _asking_first(flag: Flag) -> tuple[bool, str]:
    return flag.name not in ASKING, flag.name
