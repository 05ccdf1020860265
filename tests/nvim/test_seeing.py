"""A question says all that it would do."""

import pytest

from house_lsp.gate.live import editors
from house_lsp.gate.trials import drafts
from tests.nvim.neovim import OLDEST
from tests.support.project import TAX
from tests.support.workspace import until

pytestmark = pytest.mark.editor


def test_a_deletion_a_mode_a_picture_whitespace_and_every_cut_are_put_into_words(ws, open_nvim):
    for name in ("gone.py", "run.sh", "indent.py", "long.txt"):
        ws.write(name, "if x:\n\ty\n")
    ws.write("logo.png", b"\x89PNG\0old")
    nvim = open_nvim(init="vim.opt.diffopt:append('iwhiteall')", options="{ notify = function() end }")
    agent = ws.session(mode="ask")

    def look(outcome, *words):
        nvim.shows("1 held")
        nvim.press("]h")
        nvim.shows(*words)
        return outcome.question

    def deny(question):
        ws.deny(question)
        nvim.hides("▌")
        nvim.becomes("[tabpagenr('$'), v:lua.require'house'.status()]", [1, "house"])

    deny(look(agent.delete("gone.py"), "gone.py: deleted, 2 lines", "- if x:"))

    held = look(agent.edit("indent.py", "\ty", "  y"), "- →   y\n+ ··y", "Only whitespace changes")
    nvim.command("House diff")
    nvim.becomes("[&list, &wrap, diff_hlID(2, 1) > 0]", [1, 1, 1])
    deny(held)
    assert nvim.value("[&list, &diffopt =~ 'iwhiteall']") == [0, 1]

    deny(look(agent.implement("long.txt", "new\n" * 250), "Not shown: 50 more added lines"))

    logo, script = ws.house.disk.keep("logo.png"), ws.house.disk.keep("run.sh")
    changes = [
        drafts.Change("logo.png", logo, logo._replace(digest=ws.house.contents.put(b"\x89PNG\0newer"))),
        drafts.Change("run.sh", script, script._replace(mode=0o100755)),
    ]
    held = look(agent.propose(drafts.of_command("make art", changes)), "picture, 8 bytes → 10 bytes", "make art")
    nvim.command("House diff")
    nvim.shows("logo.png (1 of 2)", "10 bytes)", "make art")
    nvim.press("Tab")
    nvim.shows("run.sh: made executable")
    deny(held)

    for number in range(205):
        ws.write(f"many/{number}.txt", "a\n")
    ws.write("many/z.txt", "last\n")
    ws.commit()
    ws.run_in_place("sed -i s/a/b/ many/*.txt && rm many/z.txt")
    nvim.shows("1 observed")
    nvim.press("]h")
    nvim.shows("many/z.txt: deleted, 1 line", "Not listed: 6 more files")
    nvim.command("House diff")
    nvim.shows("many/z.txt (1 of 200)", "Not listed: 6 more files", "sed -i s/a/b/")


def test_a_commands_change_is_answered_file_by_file_and_never_drawn_on_unsaved_text(ws, open_nvim):
    for name in ("a.txt", "b.txt", "c.txt", "gone.txt"):
        ws.write(name, "one\ntwo\n")
    ws.commit()
    nvim = open_nvim("a.txt", program=OLDEST, options="{ notify = function() end }")
    nvim.press("O", "mine", "Escape")
    until(lambda: editors.unsaved_paths(ws.house))
    ws.run_in_place("sed -i s/two/2/ a.txt b.txt c.txt && rm gone.txt")
    nvim.shows("1 observed")
    assert "+ " not in nvim.screen().replace("[+] ", "")

    nvim.press("]h", "]h")
    nvim.shows("  one\n- two\n+ 2", "Your unsaved text of a.txt doesn't have this change", "keep file · revert file")
    nvim.command("buffer 1")
    nvim.command("write!")
    nvim.until(lambda: "mine" in ws.read("a.txt") or ("(y/n)" in nvim.screen() and nvim.press("y")))
    nvim.command("House diff")
    nvim.shows("gone.txt (1 of 4)", "s keep file  x revert file", "sed -i s/two/2/")
    nvim.answer_with("x")
    nvim.shows("a.txt (1 of 3)", "written over")
    nvim.press("Tab")
    nvim.answer_with("s")
    nvim.shows("a.txt (1 of 2)")
    nvim.press("Tab")
    nvim.answer_with("x")

    until(lambda: ws.read("c.txt") == "one\ntwo\n")
    assert [ws.read(name) for name in ("a.txt", "b.txt", "gone.txt")] == ["mine\none\ntwo\n", "one\n2\n", "one\ntwo\n"]


def test_a_held_change_is_edited_in_its_diff_and_the_edit_is_never_lost(ws, open_nvim):
    ws.write("win.txt", "rate 1\r\nend\r\n")
    nvim = open_nvim("win.txt")
    agent = ws.session(mode="ask")
    agent.edit("win.txt", "rate 1", "rate 2")
    nvim.shows("+ rate 2", "diff · edit")

    nvim.command("House diff")
    nvim.shows("i edit")
    nvim.press("i", "a ", "Escape")
    nvim.shows("Your version  :House approve applies it", "approving applies your version")
    nvim.press("o", "more", "Escape")  # outside editing, `o` would approve
    nvim.holds("a rate 2\nmore\nend\n")
    nvim.command("write")
    nvim.shows(":edit! drops it")
    nvim.command("House restart")
    nvim.becomes("tabpagenr('$')", 1)
    nvim.shows("+ rate 2", "▌ You have edited this change")
    assert ws.read("win.txt") == "rate 1\r\nend\r\n"
    nvim.answer("House approve")
    nvim.holds("a rate 2\nmore\nend\n")
    assert ws.read("win.txt") == "a rate 2\r\nmore\r\nend\r\n"

    held = agent.edit("win.txt", "end", "fin").question
    nvim.shows("+ fin")
    nvim.command("House edit")
    nvim.shows("Your version")
    nvim.press("A", "ale", "Escape")
    nvim.shows("finale")
    ws.deny(held)
    nvim.says("closed while you were editing it")
    nvim.command("blast")
    nvim.holds("a rate 2\nmore\nfinale\n")


def test_a_save_has_its_question_judged_again_and_the_person_is_told(ws, open_nvim):
    nvim = open_nvim("tax.py")
    nvim.press("Go", "# mine", "Escape")
    until(lambda: editors.unsaved_paths(ws.house))
    ws.session("fix tax.py").edit("tax.py", "0.2", "0.3")
    nvim.shows("1 held")

    nvim.command("write")

    nvim.says("tax.py has no unsaved text any more, so the change by")
    nvim.holds(TAX.replace("0.2", "0.3") + "# mine\n")
    nvim.shows("┃ RATE = 0.3")


def test_a_question_that_cannot_be_judged_again_stops_speaking_of_unsaved_text(ws, open_nvim):
    nvim = open_nvim("tax.py", options="{ notify = function() end }", size=(240, 40))
    nvim.press("Go", "# mine", "Escape")
    until(lambda: editors.unsaved_paths(ws.house))
    ws.run_in_place("sed -i s/0.2/0.5/ tax.py", ws.session("fix tax.py"))
    nvim.shows("1 observed")
    assert "An editor has unsaved changes" in ws.pending()[0].message

    nvim.command("edit!")

    nvim.shows("+ RATE = 0.5", "at the time, you hadn't saved it")
