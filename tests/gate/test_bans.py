"""What a ban covers, and which later words end it."""

import pytest

TAX, TEST, MIGRATION = "src/tax.py", "tests/test_tax.py", "db/migrations/001.sql"


@pytest.fixture
def shop(ws):
    for path in (TAX, TEST, MIGRATION, "a.py", "README.md"):
        ws.write(path, "class TaxRate: ...\nx = 0\n" if path == TAX else "x = 0\n")
    return ws


def reason(agent, path=TAX):
    return agent.reasons(agent.edit(path, "x = ", "x =  "))[0]


def approve_plan(agent, plan):
    """An approved plan is a further request in the same prompt."""
    agent.say(plan)


@pytest.mark.parametrize(
    "words", ["Fix the rounding. Don't modify files outside src/", "Fix tax.py. Don't change anything outside tax.py"]
)
def test_a_ban_of_all_that_is_outside_something_allows_that_and_nothing_else(shop, words):
    agent = shop.session(words)
    assert [reason(agent), reason(agent, "a.py")] == ["named", "excluded"]


@pytest.mark.parametrize("words", ["Why did you change tax.py?!", "Now add logging in src/", "Reformat *.py"])
def test_a_plain_ban_of_a_file_outlasts_a_question_a_folder_and_a_pattern(shop, words):
    agent = shop.session("Don't touch tax.py")
    agent.prompt(words)
    assert reason(agent) == "excluded"


@pytest.mark.parametrize(
    "words",
    [
        *("now fix tax.py", "ok, tax.py too", "can you fix tax.py?", "the bug is in tax.py", "fix TaxRate"),
        *("Simplify tax.py, but don't rename it", "Why did you change tax.py? Revert it."),
    ],
)
def test_any_other_naming_by_the_person_ends_it(shop, words):
    agent = shop.session("Don't touch tax.py")
    agent.prompt(words)
    agent.prompt("Now add logging in src/")
    assert reason(agent) == "named"


def test_the_readme_is_a_name_of_its_own(shop):
    agent = shop.session("Don't touch the README")
    agent.prompt("Reword *.md")
    assert reason(agent, "README.md") == "excluded"
    agent.prompt("Now the README too")
    assert reason(agent, "README.md") == "named"


@pytest.mark.parametrize("ban", ["Don't touch src/", "Skip tax.py", "Don't change TaxRate"])
def test_a_folder_ends_any_other_ban(shop, ban):
    agent = shop.session(ban)
    agent.prompt("Now add logging in src/")
    assert reason(agent) == "named"


@pytest.mark.parametrize(
    ("plan", "then"),
    [("Rates come from `src/tax.py`.\n\n1. Add refund() to a.py", "excluded"), ("1. Add refund() to tax.py", "named")],
)
def test_a_plan_ends_it_only_by_ordering_a_change(shop, plan, then):
    agent = shop.session("Add refunds. Don't touch tax.py")
    approve_plan(agent, plan)
    assert reason(agent) == then


@pytest.mark.parametrize(("prompt", "then"), [("Don't touch tax.py", "excluded"), ("Add refunds", "named")])
def test_a_plans_ban_neither_weakens_the_persons_nor_lasts_as_long(shop, prompt, then):
    agent = shop.session(prompt)
    approve_plan(agent, "Do not modify tax.py")
    agent.prompt("Now add logging in src/")
    assert reason(agent) == then


def test_a_ban_of_the_tests_holds_for_those_that_were_there(shop):
    agent = shop.session("Fix the bug in tax.py. Don't change the tests.")
    assert [reason(agent), reason(agent, TEST)] == ["named", "excluded"]
    assert agent.reasons(agent.make("tests/test_new.py", "x = 0\n")) == ["creates"]
    assert reason(agent, "tests/test_new.py") == "brought"


@pytest.mark.parametrize(
    ("ban", "words", "path", "then"),
    [
        ("Don't change the tests", "Run the tests again", TEST, "excluded"),
        ("Don't change the tests", "Now fix the tests", TEST, "target_not_named"),
        ("Don't change the tests", "Add a test for it", TEST, "target_not_named"),
        ("Don't change the tests", "Fix test_tax.py", TEST, "named"),
        ("Don't touch the migrations folder", "Go on", MIGRATION, "excluded"),
        ("Don't touch the migrations folder", "Now write the migration", MIGRATION, "target_not_named"),
        ("Fix the tests", "Don't change the tests", TEST, "excluded"),
    ],
)
def test_a_ban_of_the_tests_or_of_a_folder_in_words_ends_when_the_person_turns_to_them(shop, ban, words, path, then):
    agent = shop.session(ban)
    agent.prompt(words)
    assert reason(agent, path) == then
