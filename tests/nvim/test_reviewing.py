"""Keeping, undoing and commenting on what landed unasked."""

import re

import pytest

from house_lsp.gate.live import editors
from house_lsp.gate.sessions import news
from tests.nvim.neovim import CURRENT, OLDEST
from tests.support.project import TAX
from tests.support.reviewing import hunk_counts
from tests.support.workspace import until

pytestmark = pytest.mark.editor

PLACE = "[expand('%:t'), line('.')]"


@pytest.mark.parametrize("program", [CURRENT, OLDEST], ids=["current", "oldest"])
def test_hunks_are_drawn_walked_kept_undone_redone_and_commented_on(ws, open_nvim, program):
    ws.write("list.txt", "a\n-\nb\n-\nc\n-\nd\n")
    after = TAX.replace("0.2", "0.3")
    nvim = open_nvim("tax.py", program=program, init="vim.o.autoread = false")
    agent = ws.session("fix tax.py and list.txt")
    agent.edit("tax.py", "0.2", "0.3")
    agent.implement("list.txt", "A\n-\nB\n-\nC\n-\n")
    nvim.shows("2 to review", "- RATE = 0.2\n┃ RATE = 0.3")
    assert nvim.value("luaeval('#vim.diagnostic.get()')") == 0

    nvim.press("O", "# mine", "Escape")
    nvim.begins("  # mine", "- RATE = 0.2", "┃ RATE = 0.3")
    nvim.press("j")
    nvim.shows("┃ RATE = 0.3  :House keep · undo · comment", "prompt 1: fix tax.py")
    nvim.command("House comment why 0.3?")
    nvim.begins("  # mine", "- RATE = 0.2", "┃ RATE = 0.3", "  ▌ You: why 0.3?")
    nvim.shows("agent gets this with its next step")
    assert "> 1: RATE = 0.3" in "\n".join(news.take_news(ws.house, agent.id))
    nvim.shows("▌ ✓ Delivered")

    nvim.answer("House undo")
    nvim.confirm("unsaved text in tax.py", "n")
    nvim.hides("(Y)es")
    assert (ws.read("tax.py"), nvim.value("getline(1, 2)")) == (after, ["# mine", "RATE = 0.3"])
    nvim.answer("House undo hunk")
    nvim.confirm("unsaved text in tax.py", "y")
    nvim.holds("# mine\n" + TAX)
    nvim.hides("┃")
    nvim.command("House redo")
    nvim.shows("┃ RATE = 0.3")
    assert ws.read("tax.py") == "# mine\n" + after

    for place in (["list.txt", 1], ["list.txt", 3], ["list.txt", 5], ["list.txt", 6], ["tax.py", 2]):
        nvim.press("]h")
        nvim.becomes(PLACE, place)
    nvim.command("House prev")
    nvim.shows("▁ -", "\n- d")
    nvim.answer("House undo")
    nvim.holds("A\n-\nB\n-\nC\n-\nd\n")
    nvim.hides("▁")
    nvim.press("ggVjj")
    nvim.answer("House keep")
    nvim.begins("  A", "  -", "  B", "  -", "- c", "┃ C")
    nvim.command("House inline")
    nvim.begins("  A", "  -", "  B", "  -", "┃ C")
    nvim.answer("House keep file")
    nvim.shows("1 to review")
    assert (ws.read("list.txt"), hunk_counts(ws)) == ("A\n-\nB\n-\nC\n-\nd\n", {"tax.py": 1})

    nvim.answer("House undo")  # with no hunk here, it offers what was kept too
    nvim.pick("list.txt  ")
    nvim.holds("a\n-\nb\n-\nc\n-\nd\n")


def test_files_are_listed_under_their_prompts_and_reviewed_from_the_list_and_in_diff_mode(ws, open_nvim):
    ws.write("old.txt", "one\ntwo\n")
    agent = ws.session("add a file, and change old.txt and tax.py")
    agent.make("new.txt", "fresh\n")
    agent.delete("old.txt")
    agent.edit("tax.py", "with_tax", "gross")
    agent.prompt("now the rate and the currency in tax.py")
    agent.implement("tax.py", ws.read("tax.py").replace("0.2", "0.3").replace("EUR", "USD"))
    own_map = 'vim.cmd("autocmd FileType python nnoremap <buffer> s <Cmd>echo 1<CR>")'
    nvim = open_nvim("new.txt", init=own_map, ready="3 to review")

    nvim.command("House review")
    nvim.shows("a keep  u undo  d diff")
    assert re.sub("(?m)  [^·\n]*agent · ", "  ", nvim.value(r'join(getline(1, "$"), "\n")')) == (
        "3 files to review (+4 −5)\n"
        "now the rate and the currency in tax.py  prompt 2 · 1 file · +2 −2\n"
        "  tax.py   +2 −2\n"
        "add a file, and change old.txt and tax.py  prompt 1 · 3 files · +2 −3\n"
        "  old.txt  deleted, 2 lines\n"
        "  tax.py   +1 −1\n"
        "  new.txt  new file, 1 line"
    )
    nvim.press("2Gd")
    nvim.shows("tax.py: +2 −2", "s keep hunk  x undo hunk  a keep file  u undo file  c comment  i edit  q close")
    sides = "map([1, 2], {_, w -> [getwinvar(w, '&diff')] + getbufline(winbufnr(w), 1, 4)})"
    assert nvim.value(sides) == [[1, f"RATE = {rate}", "", "", "def gross(amount):"] for rate in ("0.2", "0.3")]
    nvim.answer_with("x")
    nvim.shows("tax.py: +1 −1")
    nvim.press("4G")  # on the other prompt's hunk, which this diff doesn't show
    nvim.answer_with("s")
    nvim.shows("no unreviewed change under the cursor")
    nvim.press("G")
    nvim.answer_with("s")
    nvim.becomes("tabpagenr('$')", 1)
    assert ws.read("tax.py") == TAX.replace("with_tax", "gross").replace("EUR", "USD")
    nvim.becomes("getline(1)", "3 files to review (+2 −3)")

    nvim.press("ggd")
    nvim.shows("old.txt (1 of 3): deleted, 2 lines")
    nvim.press("Tab")
    nvim.shows("tax.py (2 of 3)")
    nvim.answer_with("a")
    nvim.shows("new.txt (2 of 2)")
    nvim.press("q", "2G")
    nvim.answer_with("u")
    nvim.confirm("2 files", "y")
    nvim.becomes("getline(1, '$')", ["Nothing to review"])
    assert (ws.read("old.txt"), (ws.root / "new.txt").exists()) == ("one\ntwo\n", False)
    nvim.press("q")
    nvim.command("checktime")
    nvim.becomes("[expand('%'), getline(1, '$'), execute('messages') =~ 'E211']", ["new.txt", [""], 0])
    nvim.command("edit tax.py")
    nvim.becomes("[maparg('s'), maparg('a'), &diff, &winbar]", ["<Cmd>echo 1<CR>", "", 0, ""])
    assert "gross" in ws.read("tax.py")


def test_300_files_are_all_listed_and_200_hunks_follow_typing_in_10000_lines(ws, open_nvim):
    lines = [f"line {number}" for number in range(10_000)]
    ws.write("big.txt", "\n".join(lines) + "\n")
    agent = ws.session("change big.txt, and make files")
    agent.implement("big.txt", "".join(f"{line.upper() if at % 50 == 0 else line}\n" for at, line in enumerate(lines)))
    ws.run_in_place("mkdir made; for n in $(seq 101 399); do echo $n > made/$n.txt; done", agent)
    nvim = open_nvim("big.txt", ready="300 to review")
    nvim.shows("- line 0\n┃ LINE 0")
    marks = "nvim_buf_get_extmarks(0, nvim_get_namespaces()['house.review'], 0, -1, {})"
    before = nvim.value(marks)

    nvim.press("2GO", *["typed ", "Enter"] * 20, "Escape")
    nvim.command("9972")
    nvim.shows("- line 9950\n┃ LINE 9950")
    nvim.answer("House keep")  # it carries the typing to the server first
    nvim.hides("- line 9950")
    # The other 199 hunks have the marks that they had, moved by Neovim and not drawn again.
    assert nvim.value(marks) == [[mark, row + 21 if row else 0, at] for mark, row, at in before if row < 9950]

    nvim.command("write | House next file")
    nvim.becomes("expand('%')", "made/101.txt")
    nvim.command("House quickfix")
    nvim.becomes("[len(getqflist()), getline('$')]", [199 + 299, "made/399.txt|1| new file, 1 line"])
    nvim.command("House review")
    nvim.becomes("line('$')", 2 + 300)
    nvim.press("G")
    nvim.answer_with("a")
    nvim.becomes("[line('$'), getline('$')]", [2 + 299, "  made/398.txt  new file, 1 line"])
    nvim.answer("House keep all")
    nvim.holds("Nothing to review\n")
    assert hunk_counts(ws) == {}


def test_a_flagged_file_comes_first_and_an_undo_that_meets_a_later_edit_offers_the_other_files(ws, open_nvim):
    ws.write("other.txt", "a\n")
    ws.write("test_tax.py", "def test_rate():\n    assert 1\n\n\ndef test_label():\n    assert 2\n")
    agent = ws.session("fix tax.py, test_tax.py and other.txt")
    agent.implement("test_tax.py", "def test_rate():\n    assert 1\n")
    agent.edit("tax.py", "0.2", "0.3")
    agent.edit("other.txt", "a", "b")
    ws.write("tax.py", TAX.replace("0.2", "0.35"))
    nvim = open_nvim("other.txt", ready="┃ b")
    nvim.command("House review")
    nvim.becomes("getline(3) =~ '^⚑ test_tax.py  +0 −4 · .*test_label'", 1)
    nvim.press("q")

    nvim.command(f"House undo {agent.id}")
    nvim.says("Nothing was undone, because tax.py has changed since")
    nvim.says(":House retry")
    assert ws.read("other.txt") == "b\n"
    nvim.command("House retry")

    nvim.holds("a\n")
    assert "0.35" in ws.read("tax.py")


def test_a_prompt_is_kept_then_a_file_is_undone_then_everything(ws, open_nvim):
    agent = ws.session()
    for names in ("ab", "cde"):
        agent.prompt("make files")
        for name in names:
            agent.make(name, "new\n")
    nvim = open_nvim("a", program=OLDEST, ready="┃ new")

    nvim.answer("House keep prompt")
    nvim.shows("3 to review")
    nvim.command("House next")
    nvim.answer("House undo file")
    nvim.shows("2 to review")
    assert hunk_counts(ws) == {"d": 1, "e": 1}
    nvim.answer("House undo all")
    nvim.confirm("2 files", "y")

    nvim.becomes("v:lua.require'house'.status()", "house")
    assert sorted(ws.tree()) == ["a", "b", "tax.py"]


def test_a_comment_follows_its_line_is_reworded_or_withdrawn_and_stays_to_be_delivered(ws, open_nvim):
    first, second = ws.session("fix tax.py"), ws.session("fix tax.py too")
    first.edit("tax.py", "0.2", "0.25")
    second.edit("tax.py", "EUR", "USD")
    nvim = open_nvim("tax.py", ready="┃ RATE = 0.25")
    marks = nvim.value("nvim_buf_get_extmarks(0, -1, 0, [0, -1], {'details': v:true})")
    changed = [(column, more["end_col"]) for _, _, column, more in marks if more.get("hl_group") == "HouseChanged"]
    assert ["RATE = 0.25"[start:end] for start, end in changed] == ["0.25"]

    nvim.command("House comment wy?")
    nvim.shows("You: wy?")
    nvim.command("House reword why?")
    nvim.shows("You: why?")
    nvim.press("G")
    nvim.command("House comment never mind")
    nvim.shows("You: never mind")
    nvim.command("House withdraw")
    nvim.hides("You: never mind")

    ws.write("tax.py", "# one\n# two\n" + ws.read("tax.py"))
    nvim.command("edit")
    nvim.answer("House keep file")
    nvim.begins("# one", "# two", "RATE = 0.25", "▌ You: why?")
    assert news.take_news(ws.house, second.id) == []
    assert "tax.py:1 (now line 3): why?" in news.take_news(ws.house, first.id)[0]
    nvim.shows("RATE = 0.25\n▌ You: why?\n▌ ✓ Delivered")


def test_an_undo_and_a_revert_do_what_they_offered_after_saving(ws, open_nvim):
    ws.write("list.txt", "a\nb\nc\n")
    ws.session("fix list.txt").edit("list.txt", "b\n", "one\ntwo\nthree\n")
    nvim = open_nvim("list.txt", ready="┃ three", options="{ notify = function() end }")

    nvim.press("3Go", "mine", "Escape", "k")
    nvim.answer("House undo")
    nvim.confirm("unsaved text in list.txt", "y")
    nvim.shows("Undid 1 change")
    assert sorted(ws.read("list.txt").split()) == ["a", "b", "c", "mine"]

    nvim.command("edit tax.py")
    nvim.press("Go", "# mine", "Escape")
    until(lambda: editors.unsaved_paths(ws.house) == {"tax.py"})
    ws.run_in_place("sed -i s/0.2/0.555/ tax.py")
    nvim.shows("1 observed")
    nvim.press("]h")
    nvim.answer("House revert")
    nvim.confirm("unsaved text in tax.py", "y")
    nvim.shows("Reverted tax.py")
    assert (ws.read("tax.py"), ws.pending()) == (TAX + "# mine\n", [])


def test_a_diff_opens_at_the_hunk_and_gains_the_files_that_change_later(ws, open_nvim):
    agent = ws.session("fix tax.py")
    agent.implement("tax.py", TAX.replace("0.2", "0.3").replace("EUR", "USD"))
    agent.make("new.txt", "x\n")
    nvim = open_nvim("tax.py", ready="┃ RATE")

    nvim.press("G")
    nvim.command("House diff all")
    nvim.shows("tax.py (1 of 2)")
    assert nvim.value("line('.')") == 9

    agent.make("late.txt", "x\n")
    nvim.shows("tax.py (1 of 3)")
