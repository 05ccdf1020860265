"""Which bans are firm, and which later words name a file only in passing."""

import pytest

from house_lsp.rules.requests.naming import FileInQuestion, Request, finding, names_in_passing
from house_lsp.rules.requests.passing import only_asks_what_was_done
from tests.rules.requests.test_naming import NONE, ROOT, SOURCE, TAX


def found_in(request, path=TAX):
    return finding(request, FileInQuestion(path, ROOT, lambda *_: [], lambda: SOURCE))


def is_in_passing(words, path=TAX, *, is_plan=False):
    found = found_in(request := Request(words, {}), path)
    assert found.mention is not NONE
    assert not found.words
    return names_in_passing(request, ROOT, found, is_plan=is_plan)


def test_a_ban_is_firm_if_it_is_plain_and_gives_the_files_own_name():
    bans = ["Don't touch tax.py", "Skip tax.py", "Don't touch src/", "Don't touch *.py", "Don't change Invoice"]
    assert [ban for ban in bans if found_in(Request(ban, {})).is_firm] == ["Don't touch tax.py"]
    assert found_in(Request("Leave the README alone", {}), "README.md").is_firm


@pytest.mark.parametrize(
    "words",
    [
        *("Why did you change tax.py?!", "wait, why did you touch a.py, tax.py and b.py", "Did you edit tax.py?"),
        *("What changed in tax.py?", "Why are you editing tax.py? Fix a.py instead", "Who modified InvoiceService?"),
        *("Now add logging in src/", "Reformat *.py", "Why did you change Invoice? Why did you change round_total?"),
    ],
)
def test_a_folder_a_pattern_and_a_question_about_what_was_done_are_in_passing(words):
    assert is_in_passing(words)


@pytest.mark.parametrize(
    "words",
    [
        *("now fix tax.py", "ok, tax.py too", "can you fix tax.py?", "the bug is in tax.py", "What about tax.py?"),
        *("Why didn't you change tax.py?", "Did you forget tax.py?", "Why did you change tax.py? Undo that"),
        *("What did you do to tax.py? Fix it", "Why did you stop? Fix tax.py", "why did you stop - tax.py is next"),
        *("Fix InvoiceService in src/", "Arregla tax.py", "Why did you change tax.py? Well, finish tax.py"),
    ],
)
def test_a_persons_other_words_are_not(words):
    assert not is_in_passing(words)


def test_a_question_about_one_of_a_files_names_hides_no_order_for_another():
    assert not is_in_passing("Fix the README. Why did you change Invoice?", "README.md")


@pytest.mark.parametrize(
    "plan", ["Rates come from `src/pay/tax.py`.", "1. Add refund() to a.py, using tax.py", "- tax.py has the rates"]
)
def test_a_plan_that_only_refers_to_a_file_names_it_in_passing(plan):
    assert is_in_passing(f"# Refunds\n\n{plan}", is_plan=True)


@pytest.mark.parametrize(
    "plan",
    [
        *("1. Add refund() to tax.py", "### tax.py", "In `tax.py`, round down", "| `tax.py` | a new rate |"),
        *("2. `tax.py` (line 3): round down", "Modify: `tax.py`", "- `tax.py` — the new rate", "tax.py needs a rate"),
    ],
)
def test_a_plan_orders_a_change_by_an_imperative_or_by_an_entry_for_the_file(plan):
    assert not is_in_passing(f"# Refunds\n\n{plan}", is_plan=True)


def test_a_comment_may_only_ask_what_was_done():
    asking = ["Why?", " why ?! ", "Why did you change this? Who changed it?"]
    others = ["", "?", "Use Decimal", "Why? Use Decimal", "Why did you change this and then revert", "why not 3?"]
    assert list(filter(only_asks_what_was_done, [*asking, *others])) == asking
