import pytest

from tests.support.workspace import until

pytestmark = [pytest.mark.editor, pytest.mark.xdist_group("vscode-review")]

DRAWN_AFTER = "spans => spans.map(span => getComputedStyle(span, '::after').content).join(' ')"


def test_they_are_spelled_out_in_a_changed_file_and_in_a_held_changes_diff(ws, open_code):
    code = open_code()

    def drawn():
        return code.page.locator(".view-line span").evaluate_all(DRAWN_AFTER)

    ws.write("hidden.txt", "one\ntwo\n")
    ws.session("edit hidden.txt").edit("hidden.txt", "one", "applied\U000e0041 here")
    code.open("hidden.txt")
    until(lambda: "U000e0041" in drawn())

    ws.session(mode="ask").make("held.txt", "he\u2060ld\n")
    code.go_to_question("held.txt")
    until(lambda: "u2060" in drawn())
