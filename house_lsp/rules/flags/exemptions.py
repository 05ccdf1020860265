"""Why a flag needn't ask: the session only undoes its own work, or the prompt's other edits explain the change."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from house_lsp.rules.flags.declared import DeclaredTest, code_of, tests_in
from house_lsp.rules.flags.languages import Language, language_of
from house_lsp.rules.flags.records import Edit, Flag
from house_lsp.rules.flags.requested import asks_to_remove
from house_lsp.rules.flags.stretches import EditDiff, stripped_lines, with_line_feeds, without
from house_lsp.rules.paths.companions import is_test
from house_lsp.rules.requests.symbols import defined_in

_EXPORTED_VALUE = r"(?m)^export (?:const|let) (\w+)"


def is_own_work(flag: Flag, path: str, original: Callable[[], str | None]) -> bool:
    """Whether the lines that a flag concerns weren't in the file before the session first changed it."""
    if not flag.lines or (text := original()) is None:
        return True
    text = with_line_feeds(text)
    theirs, concerned = set(stripped_lines(text)), set(flag.lines)
    if flag.name in ("mostly_deleted", "placeholder"):
        # Any code shares a few lines, such as a closing brace, with any other.
        return len(theirs & concerned) * 2 <= min(len(theirs), len(concerned))
    if not theirs.isdisjoint(concerned):
        return False
    # A test stays the person's when the session changes its parameters.
    heads = {test.head for test in _tests_in(path, text)}
    return not any(line[: found.start()] in heads for line in concerned for found in re.finditer(r"[(,]| do\b", line))


def is_explained(flag: Flag, path: str, request: str, prompts_edits: Callable[[], Sequence[Edit]]) -> bool:
    """Whether what a file loses has moved to another since the request, or tested code that was to go and has gone."""
    if flag.name == "mostly_deleted":
        others = [edit for edit in prompts_edits() if edit.path != path]
        arrived = Counter(line for edit in others for line in EditDiff(edit).added)
        return len(without(list(flag.lines), arrived)) * 2 < len(flag.lines)
    if not flag.removed_tests:
        return False
    edits = prompts_edits()
    moved = _added_tests([edit for edit in edits if edit.path != path])
    lost = [test for test in flag.removed_tests if (test.name, test.body) not in moved]
    gone = _removed_code(edits)
    return all(_tests_code_asked_to_go(test, gone, request) for test in lost)


def _tests_in(path: str, text: str | None) -> list[DeclaredTest]:
    language = language_of(path)
    return tests_in(language, code_of(language, with_line_feeds(text))) if language and text else []


def _added_tests(edits: Sequence[Edit]) -> set[tuple[str, str]]:
    """The name and the body of each test that is new in its file, unless that file gains a skip."""
    added = set()
    for edit in edits:
        language = language_of(edit.path)
        if not language or _count_skips(language, edit.after) > _count_skips(language, edit.before):
            continue
        had = {test.name for test in _tests_in(edit.path, edit.before)}
        added |= {(test.name, test.body) for test in _tests_in(edit.path, edit.after) if test.name not in had}
    return added


def _count_skips(language: Language, text: str | None) -> int:
    return len(re.findall(language.skips, text or "", re.MULTILINE))


def _removed_code(edits: Sequence[Edit]) -> dict[str, str]:
    """The file that defined each name which none of the edited files defines any more. Tests are no such code."""
    code = [edit for edit in edits if not is_test(edit.path)]
    staying = {name for edit in code for name in _definitions(edit.after)}
    return {name: edit.path for edit in code for name in _definitions(edit.before) - staying}


def _definitions(text: str | None) -> set[str]:
    return defined_in(text) | set(re.findall(_EXPORTED_VALUE, text)) if text else set()


def _tests_code_asked_to_go(test: DeclaredTest, gone: dict[str, str], request: str) -> bool:
    used = gone.keys() & re.findall(r"\w+", test.text)
    return any(asks_to_remove(request, name, gone[name]) for name in used)
