"""A key or a click answers only what is under the cursor, in view, and has been there for a second.

VS Code is slow to start, so the test is several scenes in one window.
"""

import re
import time
from contextlib import suppress
from datetime import datetime

import pytest
from playwright.sync_api import Error, expect

from tests.support.reviewing import ELSEWHERE, READING_SECONDS, UnseenWalk, hunk_counts
from tests.support.workspace import until
from tests.vscode.window import TRY_MS

pytestmark = [pytest.mark.editor, pytest.mark.xdist_group("vscode-questions")]

LINES = "".join(f"line {number}\n" for number in range(1, 201))


def test_a_key_or_a_click_answers_only_what_has_been_read(ws, open_code):
    code = open_code(settings={"house.notifyOfQuestions": False})

    a_key_on_a_hunk_leaves_a_deletion_far_above_alone(ws, code)
    a_lens_that_has_just_taken_the_place_of_another_takes_no_click(ws, code)
    a_second_press_keeps_no_second_hunk_and_a_keep_is_taken_back(ws, code)
    a_double_click_on_a_lens_is_one_click(ws, code)


def recorded_at(ws, fact_type):
    return datetime.fromisoformat(ws.facts(fact_type)[-1].at).timestamp()


def a_key_on_a_hunk_leaves_a_deletion_far_above_alone(ws, code):
    ws.write("long.txt", LINES)
    ws.session("fix long.txt").edit("long.txt", "line 150\n", "changed\n")
    deletion = ws.session(mode="ask").delete("long.txt").question
    code.go_to_question("long.txt")
    code.press("Control+Alt+j")
    code.cursor_is_on(150)

    code.answer_with("Control+Alt+y")

    until(lambda: not hunk_counts(ws))
    assert ([question.id for question in ws.pending()], "changed" in ws.read("long.txt")) == ([deletion], True)
    ws.deny(deletion)


def a_lens_that_has_just_taken_the_place_of_another_takes_no_click(ws, code):
    ws.write("near.txt", "a\n-\nb\n-\nc\n-\nd\n")
    ws.session("fix near.txt").implement("near.txt", "A\n-\nB\n-\nC\n-\nD\n")
    code.open("near.txt")
    code.lens("Keep").hover()
    absent_at = time.time()

    ws.session(mode="ask").edit("near.txt", "A", "asked")
    asked_at = looked_at = time.time()
    while not code.lens("Approve").is_visible():  # with no pause, so that the click comes at once
        absent_at, looked_at = looked_at, time.time()
        assert looked_at - asked_at < 60, "the lens never came"
    code.page.mouse.down()
    code.page.mouse.up()
    code.catch_up()

    # On a slow machine the click may come after the second has passed, which the plugin counts from just before.
    assert ws.pending() or recorded_at(ws, "session.question_answered") - absent_at > READING_SECONDS / 2
    assert hunk_counts(ws) == {"near.txt": 4} or not ws.pending()
    for question in ws.pending():
        ws.deny(question.id)
    expect(code.lens("Approve")).to_be_hidden()


def a_second_press_keeps_no_second_hunk_and_a_keep_is_taken_back(ws, code):
    left = hunk_counts(ws)["near.txt"] - 1
    code.press("Control+End", "ArrowUp", "ArrowUp", "ArrowUp")
    code.cursor_is_on(5)
    code.answer_with("Control+Alt+y")
    until(lambda: hunk_counts(ws) == {"near.txt": left})
    first_at = recorded_at(ws, "house.kept")
    code.cursor_is_on(7)

    code.press("Control+Alt+y")
    code.catch_up()

    assert hunk_counts(ws) == {"near.txt": left} or recorded_at(ws, "house.kept") - first_at > READING_SECONDS
    kept = hunk_counts(ws)["near.txt"]
    code.press("Control+Alt+z")
    until(lambda: hunk_counts(ws) == {"near.txt": kept + 1})


def a_double_click_on_a_lens_is_one_click(ws, code):
    left = hunk_counts(ws)["near.txt"]
    expect(code.lenses("Keep")).to_have_count(left)
    code.clear_notices()
    code.answer(lambda: code.lens("Keep").dblclick(delay=100))
    code.catch_up()

    assert hunk_counts(ws) == {"near.txt": left - 1}
    assert code.notices.filter(visible=True).all_inner_texts() == []


class Person:
    def __init__(self, code):
        def pressing(*keys):
            def press(_):
                self.is_cursor_known = not any("Alt" in key for key in keys)  # the extension may yet move it
                code.press(*keys)

            press.__name__ = " ".join(keys)
            return press

        def click_in_the_text(random):
            with suppress(Error):  # a line that is redrawn takes no click
                random.choice(self._lines().all()[2:-2]).click(timeout=TRY_MS, position={"x": 20, "y": 8})

        def wheel(random):
            code.page.mouse.move(900, 60)
            for _ in range(10):
                code.page.mouse.wheel(0, random.choice([-200, 300]))

        def click_a_lens(random):
            lenses = code.editor.locator(".codelens-decoration a:visible").get_by_text(re.compile("^(Keep|Approve)$"))
            boxes = lenses.evaluate_all("all => all.map(lens => lens.getBoundingClientRect().toJSON())")
            if boxes := [box for box in boxes if 120 < box["y"] < 800]:
                box = random.choice(boxes)
                code.page.mouse.click(box["x"] + 5, box["y"] + 5, click_count=random.choice([1, 2]))
            return ELSEWHERE

        yes, no, hunk, question = "Control+Alt+y", "Control+Alt+n", "Control+Alt+j", "Control+Alt+h"
        self.code, self.is_cursor_known = code, True
        self.moves = [click_in_the_text, wheel, *map(pressing, [hunk, hunk, question, "PageDown", "PageUp"])]
        self.answers = [click_a_lens, pressing(yes), pressing(yes), pressing(no), pressing(yes, yes)]

    def _lines(self):
        return self.code.editor.locator(".view-lines[role=presentation] > .view-line")

    def text_in_view(self):
        return " ".join(self._lines().all_text_contents())

    def cursor(self):
        status = self.code.page.locator('[id="status.editor.selection"]').text_content()
        return int(re.search(r"Ln (\d+)", status)[1]) if self.is_cursor_known else None

    def has_drawn(self, questions):
        expect(self.code.status).to_contain_text(f"{questions} held")

    def catch_up(self):
        self.code.catch_up()


@pytest.mark.parametrize("seed", [1])
def test_nothing_unseen_is_answered_in_a_random_walk(ws, open_code, seed):
    code = open_code(settings={"house.notifyOfQuestions": False})
    walk = UnseenWalk(ws, seed)
    code.says("house: 1 to review")
    code.open("walk.txt")

    walk.run(Person(code), rounds=25)
