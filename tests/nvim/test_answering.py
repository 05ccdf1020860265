"""Approving, denying, keeping, reverting and undoing."""

import pytest

from house_lsp.gate.live import editors
from tests.nvim.neovim import OLDEST
from tests.support.project import TAX
from tests.support.workspace import call, until

pytestmark = pytest.mark.editor


def test_a_yes_has_the_scope_that_was_typed(ws, open_nvim):
    nvim = open_nvim()

    for verb in ("once", "approve", "folder", "prompt"):
        nvim.command(f"edit {ws.write(f'{verb}/rates.txt', 'old')}")
        ws.session().edit(f"{verb}/rates.txt", "old", f"by {verb}")
        nvim.shows(f"+ by {verb}")
        nvim.answer(f"House {verb}")
        nvim.holds(f"by {verb}\n")

    assert [answer["scope"] for answer in ws.answers()] == ["once", "file", "folder", "prompt"]


def test_a_visual_selection_approves_the_hunks_in_it(ws, open_nvim):
    ws.write("list.txt", "a\n-\nb\n-\nc\n")
    nvim = open_nvim("list.txt")
    ws.session().implement("list.txt", "A\n-\nB\n-\nC\n")
    nvim.shows("+ C")

    nvim.press("3GVG")
    nvim.answer("House hunk")

    nvim.holds("a\n-\nB\n-\nC\n")


def test_the_question_under_the_cursor_is_denied_with_the_typed_words_and_escape_denies_nothing(ws, open_nvim):
    nvim = open_nvim("tax.py", program=OLDEST)
    far = ws.session().edit("tax.py", "0.2", "0.3").question
    near = ws.session().edit("tax.py", "EUR", "USD").question
    nvim.shows("2 held")

    nvim.press("9G")
    nvim.answer("House deny")
    nvim.shows("Why?")
    nvim.press("C-c")
    nvim.hides("Why?")
    nvim.answer('House deny keep "EUR" | 100% <b>')
    nvim.shows("1 held")
    nvim.press("gg")
    nvim.answer("House! deny")

    until(lambda: len(ws.answers()) == 2)
    assert [(answered["question"], answered.get("reason", "")) for answered in ws.answers()] == [
        (near, 'keep "EUR" | 100% <b>'),
        (far, ""),
    ]


def test_a_question_in_another_file_is_never_approved_unseen(ws, open_nvim):
    nvim = open_nvim()
    ws.session().edit("tax.py", "0.2", "0.3")
    nvim.shows("1 held")

    nvim.answer("House approve")
    nvim.shows("no question was under the cursor", "+ RATE = 0.3")
    assert ws.read("tax.py") == TAX
    nvim.answer("House approve")

    until(lambda: "0.3" in ws.read("tax.py"))


def test_subcommands_and_ids_complete_and_a_wrong_one_changes_nothing(ws, open_nvim):
    nvim = open_nvim("tax.py")
    held = ws.session().edit("tax.py", "0.2", "0.3").question
    nvim.shows("1 held")

    assert nvim.value("getcompletion('House d', 'cmdline')") == ["deny", "diff", "dismiss"]
    assert nvim.value("getcompletion('House approve ', 'cmdline')") == [held]
    for typed, reply in (
        ("aprove", "there is no :House aprove"),
        ("approve q0", "q0 offers no `approve` now"),
        ("hunk one", "takes the numbers of hunks"),
        ("stop", "no run to stop"),
    ):
        nvim.command(f"House {typed}")
        nvim.shows(reply)
    nvim.answer("House hunk 7")
    nvim.says("hunk 7")
    assert (ws.read("tax.py"), ws.answers()) == (TAX, [])


def test_the_menu_and_neovims_own_code_actions_answer_too(ws, open_nvim):
    nvim = open_nvim("tax.py")
    for keys, rate in (("\\h", "0.3"), ("gra", "0.4")):
        ws.session().implement("tax.py", f"RATE = {rate}\n")
        nvim.shows(f"+ RATE = {rate}")
        nvim.answer_with(keys)
        nvim.pick("Approve once")
        nvim.holds(f"RATE = {rate}\n")

    nvim.command("House undo")
    nvim.pick("tax.py")
    nvim.holds("RATE = 0.3\n")


def test_a_change_that_landed_unasked_reloads_its_buffer_and_can_be_undone(ws, open_nvim):
    nvim = open_nvim("tax.py", init="vim.o.autoread = false")
    ws.session("fix tax.py").edit("tax.py", "0.2", "0.3")
    nvim.shows("┃ RATE = 0.3")

    nvim.command("House diff")
    nvim.shows("u undo")
    nvim.answer_with("u")

    nvim.becomes("[tabpagenr('$'), getline(1), &autoread]", [1, "RATE = 0.2", 0])
    assert ws.read("tax.py") == TAX


def test_a_buffer_opened_before_its_file_existed_reloads_with_no_prompt(ws, open_nvim):
    nvim = open_nvim("later.txt")

    ws.session().make("later.txt", "here now\n")

    nvim.holds("here now\n")


def test_an_observed_change_shows_what_it_replaced_and_is_reverted_or_kept(ws, open_nvim):
    nvim = open_nvim("tax.py")
    ws.run_in_place("sed -i s/0.2/0.5/ tax.py")
    nvim.begins("- RATE = 0.2", "+ RATE = 0.5")
    nvim.shows("ran `sed -i s/0.2/0.5/ tax.py`", ":House keep · revert · diff")

    nvim.answer("House revert")
    nvim.holds(TAX)
    assert ws.read("tax.py") == TAX

    ws.run_in_place("sed -i s/0.2/0.6/ tax.py")
    nvim.shows("+ RATE = 0.6")
    nvim.answer("House keep")
    nvim.hides("observed")
    assert ("0.6" in ws.read("tax.py"), ws.pending()) == (True, [])


def test_a_file_that_a_command_deleted_is_read_and_brought_back(ws, open_nvim):
    nvim = open_nvim()
    ws.run_in_place("rm tax.py")
    nvim.shows("1 observed")

    nvim.press("]h")
    nvim.shows("- RATE = 0.2")
    nvim.answer("House revert")

    nvim.becomes("expand('%:p')", str(ws.root / "tax.py"))
    assert ws.read("tax.py") == TAX


def test_unsaved_text_in_a_hidden_buffer_holds_even_a_named_file_until_it_is_discarded(ws, open_nvim, start_run):
    nvim = open_nvim("tax.py")
    nvim.command("enew")
    nvim.command("call appendbufline('tax.py', '$', '# mine')")
    until(lambda: editors.unsaved_paths(ws.house) == {"tax.py"})
    start_run(call("edit", path="tax.py", pairs=[{"find": "0.2", "replace": "0.3"}]), "Done.", request="fix tax.py")
    nvim.says("An editor has unsaved changes to it")

    nvim.press("]h")
    nvim.shows("# mine")
    nvim.command("edit!")

    nvim.says("tax.py has no unsaved text any more, so the change by")
    nvim.holds(TAX.replace("0.2", "0.3"))
