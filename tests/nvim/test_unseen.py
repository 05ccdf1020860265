"""A key answers only what is under the cursor, in view, and has been there for a second."""

import pytest

from tests.support.reviewing import ELSEWHERE, UnseenWalk, hunk_counts

pytestmark = pytest.mark.editor

KEYS = """
for key, name in pairs({ Y = "approve", N = "deny", K = "keep", U = "undo-hunk" }) do
  vim.keymap.set("n", key, name == "deny" and "<Cmd>House! deny<CR>" or "<Plug>(house-" .. name .. ")")
end
vim.ui.select = function(_, _, chosen) chosen(nil) end
"""
# The second press comes just as the first one's hunk goes, however slow the machine is.
PRESSING_AGAIN = """
vim.api.nvim_create_autocmd("User", { pattern = "HouseUpdate", callback = function()
  return require("house").status():find("1 to review") and vim.api.nvim_input("]hK") > 0
end })
"""


class Person:
    def __init__(self, nvim):
        def pressing(*keys):
            def press(_):
                nvim.press(*keys)
                return ELSEWHERE if "]h" in keys[0] else None

            press.__name__ = " ".join(keys)
            return press

        def click(random):
            nvim.value(f"nvim_input_mouse('left', 'press', '', 0, {random.randrange(30)}, 4)")

        def wheel(random):
            nvim.value(f"nvim_input_mouse('wheel', '{random.choice(['up', 'down'])}', '', 0, 5, 4)")

        self.nvim = nvim
        self.moves = [click, wheel, *map(pressing, ["]h", "]h", "[h", "C-f", "C-b", "j"])]
        self.answers = list(map(pressing, ["Y", "Y", "N", "K", "U", "KK", "YY", "K]hK"]))

    def text_in_view(self):
        return self.nvim.screen()

    def cursor(self):
        self.nvim.catch_up()
        return self.nvim.value("line('.')")

    def has_drawn(self, questions):
        self.nvim.shows(f"{questions} held")

    def catch_up(self):
        self.nvim.catch_up()


@pytest.mark.parametrize("seed", [1])
def test_nothing_unseen_is_answered_in_a_random_walk(ws, open_nvim, seed):
    walk = UnseenWalk(ws, seed)
    nvim = open_nvim("walk.txt", init=KEYS, options="{ notify = function() end }", ready="┃ row 1 new")

    walk.run(Person(nvim), rounds=30)


def test_a_second_press_keeps_no_second_hunk_and_the_first_keep_can_be_taken_back(ws, open_nvim):
    agent = ws.session()
    for name in ("a.txt", "b.txt"):
        agent.make(name, "new\n")
    nvim = open_nvim("a.txt", init=KEYS + PRESSING_AGAIN, ready="┃ new")

    nvim.answer_with("K")
    nvim.shows("nothing was done, because that has only just appeared")
    assert (nvim.value("expand('%')"), hunk_counts(ws)) == ("b.txt", {"b.txt": 1})

    nvim.command("House unkeep")
    nvim.shows("2 to review")


def test_a_question_far_above_is_not_answered_from_a_hunk_or_from_a_plain_line(ws, open_nvim):
    text = "".join(f"line {number}\n" for number in range(1, 201))
    ws.write("long.txt", text)
    ws.session("fix long.txt").edit("long.txt", "line 150\n", "changed\n")
    deletion = ws.session(mode="ask").delete("long.txt").question
    nvim = open_nvim("long.txt", init=KEYS, ready="1 held")

    nvim.press("150G")
    nvim.answer_with("Y")

    nvim.shows("no question was under the cursor", "long.txt: deleted, 200 lines")
    assert [question.id for question in ws.pending()] == [deletion]
