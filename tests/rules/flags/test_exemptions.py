"""Flags that don't ask, since a plan orders the change or the prompt's other edits explain it."""

import pytest

from house_lsp.rules.flags.detect import asks, flags
from house_lsp.rules.flags.records import Edit

CODE = "def run_export():\n    pass\n\n\ndef total():\n    pass\n"
LESS_CODE = "def total():\n    pass\n"
EXPORT_TEST = "def test_writes_rows():\n    assert run_export()\n"
TOTAL_TEST = "def test_adds():\n    assert total()\n"
CODE_GOES = Edit("shop/report.py", CODE, LESS_CODE)
TEST_GOES = Edit("tests/test_report.py", EXPORT_TEST + TOTAL_TEST, TOTAL_TEST)
GUIDE = "".join(f"line {number}\n" for number in range(50))
GUIDE_SHRINKS = Edit("docs/guide.md", GUIDE, "".join(GUIDE.splitlines(keepends=True)[:10]))


def is_asked(edit, request, *earlier):
    flag = flags([edit])[edit.path][0]
    return asks(flag, edit.path, lambda: edit.before, request, lambda: [*earlier, edit])


@pytest.mark.parametrize(
    "request_",
    [
        *("Remove `run_export`", "delete old_sum, run_export() and main", "let's drop the export command"),
        *("run_export is unused. Delete it", "run_export should be removed", "delete shop/report.py"),
        "get rid of the report feature",
    ],
)
def test_a_test_may_go_with_its_code_if_the_request_asked_for_that_code_to_go(request_):
    assert not is_asked(TEST_GOES, request_, CODE_GOES)
    assert not is_asked(TEST_GOES, request_, CODE_GOES._replace(after=None))
    assert is_asked(TEST_GOES, request_)


@pytest.mark.parametrize(
    "request_",
    [
        *("make the tests pass", "remove the print from run_export", "don't remove run_export", "rewrite run_export"),
        *("remove the export bug", "remove total", "remove main and rename run_export", "remove the function"),
    ],
)
def test_a_test_may_not_go_with_code_that_nobody_asked_to_go(request_):
    assert is_asked(TEST_GOES, request_, CODE_GOES)


def test_a_test_of_code_that_stays_or_moves_or_is_a_tests_helper_may_not_go():
    assert is_asked(TEST_GOES._replace(after=""), "remove run_export", CODE_GOES)
    assert is_asked(TEST_GOES, "remove run_export", CODE_GOES, Edit("shop/new.py", None, CODE))
    assert is_asked(TEST_GOES, "remove run_export", CODE_GOES._replace(path="tests/helpers.py"))


def test_a_scripts_exported_value_is_code_too():
    code = Edit("src/a.ts", "export const parseCsv = () => 1;\n", "")
    test = Edit("src/a.test.ts", "it('reads', () => {\n  f = parseCsv\n  f();\n});\n", "")
    assert not is_asked(test, "remove the CSV parse helper", code)


def test_a_test_may_go_if_the_prompt_has_put_it_unchanged_where_it_still_runs():
    assert not is_asked(TEST_GOES, "tidy up", Edit("tests/test_export.py", None, EXPORT_TEST))
    assert is_asked(TEST_GOES, "tidy up", Edit("tests/test_export.py", None, "def test_writes_rows():\n    pass\n"))
    assert is_asked(TEST_GOES, "tidy up", Edit("tests/test_export.py", EXPORT_TEST, EXPORT_TEST + "x = 1\n"))
    assert is_asked(TEST_GOES, "tidy up", Edit("tests/test_export.py", None, f"@pytest.mark.skip\n{EXPORT_TEST}"))
    assert is_asked(TEST_GOES, "tidy up", Edit("notes.md", None, EXPORT_TEST))


def test_a_skip_is_explained_by_no_other_edit():
    skipped = Edit(TEST_GOES.path, EXPORT_TEST, f"@pytest.mark.skip\n{EXPORT_TEST}")
    assert is_asked(skipped, "remove run_export", CODE_GOES)


def test_a_file_may_shrink_if_the_prompt_has_moved_most_of_the_lost_lines():
    lines = GUIDE.splitlines(keepends=True)
    assert not is_asked(GUIDE_SHRINKS, "tidy up", Edit("docs/more.md", None, "".join(lines[29:])))
    assert is_asked(GUIDE_SHRINKS, "tidy up", Edit("docs/more.md", None, "".join(lines[30:])))


def test_delete_it_and_its_tests_covers_the_tests():
    assert not is_asked(TEST_GOES, "It is dead code: delete it and its tests")
    assert is_asked(TEST_GOES, "It is dead code: delete it")


def test_an_order_may_list_tests_by_name_or_give_a_title():
    go = Edit("a_test.go", "func TestA(t *testing.T) {\n}\nfunc TestB(t *testing.T) {\n}\n", "")
    assert not is_asked(go, "Remove `TestA` and `TestB` from the suite")
    assert is_asked(go, "Remove TestA")
    assert is_asked(go, "Remove the sleep from TestA and TestB")
    script = Edit("a.test.js", "it('works in the dark', f);\n", "")
    assert not is_asked(script, '**Remove**: "works in the dark" (lines 3-9)')
    assert is_asked(script, 'Remove the sleep from "works in the dark"')


@pytest.mark.parametrize(
    "plan",
    [
        *("1. **`docs/guide.md`** — Compact from 50 to ~10 lines", "| guide.md | Rewrite |\n| a.md | Fix |"),
        *("### guide.md\n\nCut down to about 10 lines", "guide.md: shorten"),
    ],
)
def test_a_plan_may_order_a_file_cut_down(plan):
    assert not is_asked(GUIDE_SHRINKS, plan)


@pytest.mark.parametrize(
    "plan",
    ["guide.md: rewrite the intro", "old-guide.md: shorten", "guide.md: reduce to 3 retries", "guide.md: don't cut"],
)
def test_a_plan_for_a_part_or_for_another_file_orders_no_such_thing(plan):
    assert is_asked(GUIDE_SHRINKS, plan)


def test_the_words_of_a_request_may_be_all_those_of_the_codes_name_and_file_but_not_its_folder_or_extension():
    code = Edit("app/shop/report.beta.py", CODE, LESS_CODE)
    assert not is_asked(TEST_GOES, "remove the report export run", code)
    assert is_asked(TEST_GOES, "remove the shop", code)
    assert is_asked(TEST_GOES, "remove the beta", code)


def test_a_test_has_moved_whatever_else_the_prompt_edited_but_not_within_its_own_file():
    skipped = f"@pytest.mark.skip\n{TOTAL_TEST}"
    moved = Edit("tests/test_export.py", skipped, skipped + EXPORT_TEST)
    assert not is_asked(TEST_GOES, "tidy up", Edit("notes.md", "", "a"), moved, Edit("tests/test_b.py", None, ""))
    assert is_asked(TEST_GOES, "tidy up", Edit(TEST_GOES.path, None, EXPORT_TEST))


def test_it_means_the_tests_of_the_file_that_was_spoken_of_and_ends_no_sentence():
    assert is_asked(TEST_GOES, "test_cart.py's tests are old. Delete them")
    assert not is_asked(TEST_GOES, "The cache is stale, delete it and remove the old tests")
    assert not is_asked(TEST_GOES, "remove the cache and delete the old tests")
