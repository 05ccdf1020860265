"""Bans of files that a request describes in words: "the tests" and "the migrations folder"."""

import pytest

from house_lsp.rules.requests import cues
from house_lsp.rules.requests.naming import FileInQuestion, Request, ends_ban_of, mention
from tests.rules.requests.test_bans import quoted
from tests.rules.requests.test_naming import EXCLUDED, ITSELF, NONE, ROOT, check
from tests.rules.requests.test_passing import found_in

TEST, MIGRATION = "src/cart.test.ts", "db/Migrations/001.sql"


@pytest.mark.parametrize(
    "words",
    [
        *("Fix the bug. Don't change the tests.", "leave the existing tests alone", "Do not modify any test files"),
        *("Make the tests pass without touching the tests", "Fix the failing test, but don't edit tests"),
        *("don't touch a.py, the docs or the unit tests", "The tests must not be changed", "Don't touch:\n- the tests"),
        *("Don't change the tests to make them pass", "Refactor src/. Don't touch the test suite, please"),
        *("Don't add tests. Don't change the tests", "Add a flag so the tests pass. Don't change the tests"),
    ],
)
def test_the_tests_can_be_banned(words):
    assert check(words, TEST) is EXCLUDED
    assert check(words, "lib/cart.ts") is NONE


@pytest.mark.parametrize(
    "words",
    [
        *("Fix the tests", "Don't change the test runner", "Don't change the tests for billing", "Skip the tests"),
        *(
            "Don't change the code to suit the tests",
            "Don't add tests",
            "Don't delete the tests",
            "Don't edit its tests",
        ),
        *("Add tests for refunds. Don't change the existing tests", "Don't touch the tests. Write one more unit test"),
        *("Keep the tests passing and the API unchanged", "Don't change anything except the tests"),
        *("Don't touch files outside the tests", "Leave everything but the tests alone", "Don't touch unit-tests"),
    ],
)
def test_other_words_about_tests_neither_ban_nor_name_them(words):
    assert check(words, TEST) is NONE


def test_a_test_that_is_named_itself_or_is_new_is_not_banned():
    assert check("Fix cart.test.ts. Don't change the tests", TEST) is ITSELF
    assert check("Don't change the tests", TEST, source="") is NONE


@pytest.mark.parametrize(
    "words",
    [
        *("Don't touch the migrations folder", "Leave the `migrations` directory alone", "Stay out of the db dir"),
        *("Don't edit anything in the Migrations folder", "don't touch a.py or the folder migrations"),
    ],
)
def test_a_folder_can_be_banned_by_its_name(words):
    assert check(words, MIGRATION, source="") is EXCLUDED
    assert check(words, "src/migrations.py") is NONE


@pytest.mark.parametrize(
    "words",
    [
        *("Fix the migrations folder", "Don't change the db", "Don't change the migrations folder layout"),
        *("Don't touch anything outside the migrations folder", "Don't rename the migrations folder"),
    ],
)
def test_other_words_about_a_folder_neither_ban_nor_name_it(words):
    assert check(words, MIGRATION) is NONE


def test_a_ban_by_a_path_goes_before_one_by_a_noun():
    assert quoted("Don't touch the migrations folder. Never edit db/", MIGRATION) == "Never edit db/"


@pytest.mark.parametrize("words", ["tidy the docs folder", "run the migrations"])
def test_bans_are_not_looked_for_unless_a_folder_of_the_file_may_be_meant(words):
    subject = FileInQuestion(MIGRATION, ROOT, pytest.fail, pytest.fail, bans_in=pytest.fail)
    assert mention(Request(words, {}), subject) is NONE


def test_such_a_ban_is_quoted():
    assert quoted("Go on. Don't touch the migrations folder.", MIGRATION) == "Don't touch the migrations folder"
    assert quoted("Don't touch:\n- a.py\n- the migrations folder", MIGRATION) == "Don't touch … migrations"


def ends(words, noun="tests", *, is_plan=False):
    request = Request(words, {})
    is_ended = ends_ban_of(noun, request, FileInQuestion(TEST, ROOT, pytest.fail, pytest.fail), is_plan=is_plan)
    assert not is_ended or cues.cues_in(words, {}) & cues.noun_cues(noun), "the gate wouldn't read this request"
    return is_ended


@pytest.mark.parametrize(
    "words", ["Now fix the Tests", "ok, the tests too", "that test is wrong", "The tests fail, so mend them", "a/tests"]
)
def test_a_ban_of_the_tests_ends_when_the_person_turns_to_them(words):
    assert ends(words)


@pytest.mark.parametrize(
    "words",
    [
        *("Go on", "Run the tests", "The tests are still failing", "Why did you change the tests?", "Fix a.test.ts"),
        *("Run all the unit tests. Don't touch the tests", "Why is this?\nERROR: no tests here"),
    ],
)
def test_it_outlasts_words_about_running_them_a_question_and_another_ban(words):
    assert not ends(words)


def test_a_plan_ends_it_only_by_an_order_to_write_them():
    assert ends("2. Add a test for refunds", is_plan=True)
    assert not ends("The tests show the rates", is_plan=True)


def test_a_folder_is_known_again_by_its_name_in_any_script():
    assert found_in(Request("Don't touch the données folder", {}), "données/a.csv").noun == "données"
    assert ends("Now the données", "données")
