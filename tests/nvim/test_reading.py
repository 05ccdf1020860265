"""How a question looks, and getting to it."""

import pytest

from tests.nvim.neovim import OLDEST
from tests.support.project import TAX, TWO_HUNKS
from tests.support.workspace import call, until

pytestmark = pytest.mark.editor


def test_a_held_edit_follows_its_lines_and_can_be_hidden(ws, open_nvim):
    nvim = open_nvim("tax.py", options="{ notify = function() end }")
    held = ws.session().edit("tax.py", "RATE = 0.2", "RATE = 0.25").question
    caption = f"\n+ RATE = 0.25\n  ▌ held {held}: "
    nvim.begins("- RATE = 0.2", "+ RATE = 0.25")
    nvim.shows("wants to edit tax.py (+1 −1)", "  ▌ :House approve · once · prompt · deny · diff · edit")

    nvim.press("O", "# mine", "Escape")
    nvim.command("House restart")
    nvim.begins("  # mine", "- RATE = 0.2", "+ RATE = 0.25")
    until(lambda: caption in "\n".join(nvim.rows()))  # the restart blanks it for a moment

    nvim.command("House inline")
    nvim.begins("  # mine", "W RATE = 0.2", "")


def test_lines_proposed_above_the_first_are_on_screen(ws, open_nvim):
    nvim = open_nvim("tax.py")
    ws.session().edit("tax.py", "RATE = 0.2", "import math\nRATE = 0.2")

    nvim.begins("+ import math")


def test_a_long_proposed_line_wraps_whole_and_tabs_line_up(ws, open_nvim):
    ws.write("Makefile", "all:\n\ttrue\n")
    nvim = open_nvim("Makefile", size=(50, 40), options="{ notify = function() end }")
    ws.session().edit("Makefile", "\ttrue", "\ttrue " + "税" * 30 + " && rm -r build")

    nvim.begins("  all:", "-         true", "+         true " + "税" * 17, "  " + "税" * 13 + " && rm -r build")

    nvim.command("set number")
    nvim.begins("    1 all:", "-   2         true", "+             true " + "税" * 15)


def test_a_file_that_does_not_exist_yet_is_reviewed_and_then_becomes_the_real_one(ws, open_nvim, start_run):
    nvim = open_nvim(program=OLDEST)
    start_run(call("make", path="shop/new.py", content="# vim: tabstop=3\nx = 1\n"), "Done.", options=["--mode", "ask"])
    nvim.shows("1 held")

    nvim.press("]h")
    nvim.shows("+ x = 1", ":House approve")
    assert nvim.value("[&filetype, &modifiable, &tabstop != 3]") == ["python", 0, 1]
    assert not (ws.root / "shop").exists()
    nvim.answer("House approve")

    nvim.becomes("expand('%:p')", str(ws.root / "shop/new.py"))
    nvim.holds(ws.read("shop/new.py"))


def test_one_key_goes_round_the_questions_and_the_quickfix_list_follows_them(ws, open_nvim, start_run):
    ws.write("other.txt", "a\nb\nc\n")
    nvim = open_nvim()
    start_run(TWO_HUNKS, "Done.")
    nvim.shows("1 held")
    second = ws.session().edit("other.txt", "b", "two").question
    nvim.shows("2 held")

    for key, place in (("]h", ["tax.py", 1]), ("]h", ["other.txt", 2]), ("]h", ["tax.py", 1])):
        nvim.press(key)
        nvim.becomes("[expand('%:t'), line('.')]", place)
    nvim.command("House prev")
    nvim.becomes("expand('%:t')", "other.txt")

    entries = "map(getqflist(), {_, entry -> [entry.module, entry.lnum]})"
    nvim.command("House quickfix")
    nvim.becomes(entries, [["tax.py", 1], ["tax.py", 9], ["other.txt", 2]])
    ws.deny(second)
    nvim.becomes(entries, [["tax.py", 1], ["tax.py", 9]])
    nvim.press("G", "Enter")
    nvim.becomes("[expand('%:t'), line('.')]", ["tax.py", 9])


def test_the_status_stands_out_when_something_waits_and_a_click_leads_there(ws, open_nvim):
    nvim = open_nvim()
    groups = "map(nvim_eval_statusline(&statusline, {'highlights': v:true}).highlights, {_, part -> part.group})"
    assert "HouseAttention" not in nvim.value(groups)
    assert nvim.value("[v:lua.require'house'.status(), v:lua.require'house'.attention()]") == ["house", False]

    ws.session().edit("tax.py", "def label", "def caption")
    rows = nvim.shows("1 held").splitlines()
    assert "HouseAttention" in nvim.value(groups)
    nvim.command(f"call nvim_input_mouse('left', 'press', '', 0, {len(rows) - 2}, {rows[-2].index('held')})")

    nvim.becomes("[expand('%:t'), line('.')]", ["tax.py", 8])


def test_the_diff_steps_through_a_questions_files_and_closes_when_it_is_answered_elsewhere(ws, open_nvim):
    nvim = open_nvim("tax.py")
    held = ws.session().move("tax.py", "vat.py").question
    nvim.shows("1 held")
    nvim.command("House diff")
    nvim.shows("tax.py (1 of 2): deleted, moved to vat.py")

    nvim.press("Tab")
    nvim.shows("vat.py (2 of 2): added, moved from tax.py")
    nvim.holds(TAX)
    nvim.command("quit")
    nvim.becomes("tabpagenr('$')", 1)

    nvim.command("House diff")
    nvim.becomes("tabpagenr('$')", 2)
    ws.deny(held)
    nvim.becomes("[tabpagenr('$'), expand('%:t'), &diff, &winbar]", [1, "tax.py", 0, ""])


def test_an_odd_name_and_an_agents_escapes_stay_text_in_a_workspace_reached_through_a_link(ws, open_nvim, tmp_path):
    name = "-100%{1+1} #税 | q.txt"
    ws.write(name, "a\r\nb\r\n")
    (tmp_path / "link").symlink_to(ws.root)
    nvim = open_nvim(f"{tmp_path}/link/{name}", cwd=tmp_path / "link")
    ws.session().edit(name, "b", "\x1b[31mred")
    nvim.shows("+ \\x1b[31mred")

    nvim.command("House diff")
    nvim.shows(f"{name}: modified")
    nvim.answer_with("a")

    nvim.becomes("[tabpagenr('$'), getline(1, '$')]", [1, ["a", "\x1b[31mred"]])
    assert ws.read(name) == "a\r\n\x1b[31mred\r\n"
