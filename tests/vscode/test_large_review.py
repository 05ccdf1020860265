"""150 hunks in 40 files are reviewed from the keyboard, and the walk never loses its place."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.reviewing import hunk_counts, large_review, png
from tests.support.workspace import until

pytestmark = [pytest.mark.editor, pytest.mark.xdist_group("vscode-review")]

KEEP, UNDO, KEEP_FILE, UNDO_FILE = "Control+Alt+y", "Control+Alt+n", "Control+Shift+Alt+y", "Control+Shift+Alt+n"
# Each answer takes a second of reading, so only some stops get one. The first hunk of a text adds six lines.
ANSWERS = {
    ("f01.txt", 11): UNDO,
    ("f02.txt", 47): KEEP,
    ("f03.txt", 20): KEEP_FILE,
    ("f05.png", None): KEEP,
    ("f10.txt", 75): UNDO,
    ("f15.png", None): UNDO,
    ("f20.txt", 11): UNDO_FILE,
    ("f25.bin", None): KEEP,
}
# The first moment at which a tab is in front, and the editor that it replaces has let go of the keyboard.
UNDO_AS_TAB_OPENS = """(name) => {
    const observer = new MutationObserver(() => {
        if (!document.querySelector(".tab.active")?.textContent.includes(name)) return;
        if (document.activeElement.closest(".monaco-editor")) return;
        observer.disconnect();
        const key = { key: "n", code: "KeyN", keyCode: 78, ctrlKey: true, altKey: true, bubbles: true };
        document.body.dispatchEvent(new KeyboardEvent("keydown", key));
    });
    observer.observe(document.body, { subtree: true, childList: true });
}"""


def test_the_undo_key_does_nothing_while_the_walk_opens_a_picture_or_a_text(ws, open_code):
    code = open_code()
    for name, content in (("a.txt", "old\n"), ("b.png", png(40, b"\xd0\x30\x30")), ("c.txt", "old\n")):
        ws.write(name, content)
    ws.commit()
    (new := ws.root.parent / "new.png").write_bytes(png(60, b"\x90\x90\x20"))
    ws.run_in_place(f"cp {new} b.png; sed -i s/old/new/ *.txt", ws.session("Change a.txt, b.png and c.txt"))
    code.says("house: 3 to review")
    code.open("a.txt")
    earlier = len(code.server.judgements())

    def walk_on_and_press_undo(name):
        judged = len(code.server.judgements())
        code.page.evaluate(UNDO_AS_TAB_OPENS, name)
        code.press("Control+Alt+j")
        untitled = code.tabs.filter(has_text="Untitled")
        until(lambda: code.server.judgements()[judged:] or untitled.count(), 60)
        assert untitled.all_inner_texts() == []

    walk_on_and_press_undo("b.png")
    code.shows_pictures(40, 60)
    walk_on_and_press_undo("c.txt")
    code.catch_up()

    code.at("c.txt")
    assert code.server.judgements()[earlier:] == ["Refused", "Refused"]
    assert hunk_counts(ws) == {"a.txt": 1, "b.png": 1, "c.txt": 1}


def test_the_walk_goes_on_from_where_it_was_whatever_is_kept_or_undone(ws, open_code):
    code = open_code()
    stops = large_review(ws)
    code.says("house: 40 to review")
    left, finished, moved_up, key = hunk_counts(ws), set(), {}, None

    for name, line in stops:
        if name in finished:
            continue
        if not key:  # an answer goes on by itself
            code.press("Control+Alt+j")
        expect(code.tab).to_contain_text(name)
        if line:
            code.cursor_is_on(line - moved_up.get(name, 0))
        if name.endswith(".png"):
            code.shows_pictures(40, 60)
        if key := ANSWERS.get((name, line)):
            code.answer_with(key)
            left[name] = 0 if key in (KEEP_FILE, UNDO_FILE) else left[name] - 1
            finished |= set() if left[name] else {name}
            moved_up[name] = 6 if (key, line) == (UNDO, 11) else 0

    code.press("Control+Alt+j")
    code.at("f00.txt")
    assert hunk_counts(ws) == {name: count for name, count in left.items() if count}
    assert (ws.root / "f15.png").read_bytes() == png(40, b"\x30\xd0\x30")


def test_a_diff_opens_at_the_hunk_and_the_many_file_diff_follows_the_review(ws, open_code):
    code = open_code()
    text = "".join(f"line {number}\n" for number in range(1, 201))
    agent = ws.session("Change a.txt, b.txt and c.txt")
    for name, lines in (("a.txt", [5]), ("b.txt", [5, 150])):
        ws.write(name, text)
        for line in lines:
            agent.edit(name, f"line {line}\n", f"{name[0]} changed {line}\n")
    ws.write("c.txt", text)
    code.says("house: 2 to review")

    code.open("b.txt")
    code.press("Control+End", "Control+Alt+k")
    code.cursor_is_on(150)
    code.press("Control+Alt+v")
    code.at("b.txt (to review")
    code.shows("changed 150", "modified")
    code.cursor_is_on(150)

    code.press("Control+Alt+a")
    expect(code.tab).to_contain_text("2 files")
    expect(code.lenses("Keep")).to_have_count(3)
    code.click_line(re.compile(r"a.changed.5"))
    code.answer_with(KEEP)
    expect(code.many.locator(".monaco-editor.focused")).to_contain_text(re.compile(r"b.changed.5"))
    code.cursor_is_on(5)
    assert hunk_counts(ws) == {"b.txt": 2}

    agent.edit("c.txt", "line 9\n", "c changed 9\n")
    code.flashes("1 more file to review")
    code.press("Control+Alt+j")
    code.cursor_is_on(150)
    code.press("Control+Alt+j")
    expect(code.many.locator(".monaco-editor.focused")).to_contain_text(re.compile(r"c.changed.9"))
    code.answer_with(KEEP)
    until(lambda: hunk_counts(ws) == {"b.txt": 2})
    expect(code.tab).to_contain_text("To review")
