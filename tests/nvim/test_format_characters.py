import pytest

pytestmark = pytest.mark.editor


def test_they_are_spelled_out_in_a_hunk_a_question_and_a_diff(ws, open_nvim):
    ws.write("a.txt", "one\ntwo\n")
    ws.session("edit a.txt").edit("a.txt", "one", "applied\U000e0041 here")
    nvim = open_nvim("a.txt", options="{ notify = function() end }")
    nvim.shows("\\U000e0041")

    ws.session().edit("a.txt", "two", "he\u00adld\u200b there")
    nvim.shows("+ he\\xadld\\u200b there")

    nvim.press("j")
    nvim.command("House diff")
    nvim.shows(" after", "\\u00adld<200b> there")
