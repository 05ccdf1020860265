"""A VS Code window in Chromium, used as a person uses it: keys, clicks and what is on screen.

VS Code redraws lists and closes pop-ups when it likes. So a helper here tries again until the window is in the state
that it wants, and tries only what is harmless twice, or what is known not to have happened.
"""

import re
import shutil
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Error, expect, sync_playwright

from tests.support.workspace import until
from tests.vscode.code_server import KEYS

PATIENCE_MS = 60_000  # a busy machine is slow to start VS Code
TRY_MS = 3_000
expect.set_options(timeout=PATIENCE_MS)

# With no GPU, one spinner keeps a core busy.
STILL = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("*, ::before, ::after { animation: none !important; transition: none !important }");
    document.adoptedStyleSheets.push(sheet);
}"""

# A list draws other rows with the same elements, so a press counts only on one that still has its words.
WITNESS = """(target) => {
    const words = target.textContent, seen = (window.witness = { clicked: false, over: new AbortController() });
    for (const type of ["pointerdown", "mousedown", "mouseup", "click"])
        addEventListener(type, (event) => {
            const meant = target.contains(event.target) && target.textContent === words;
            if (!meant) event.stopImmediatePropagation(), event.preventDefault();
            else if (type === "click") seen.clicked = true;
        }, { capture: true, signal: seen.over.signal });
}"""

# The list may close again before anyone has looked. And it takes the place of a box that asks for a reason, so an Enter
# that was meant for the box could pick from the list. Here nothing comes between seeing the box and pressing the key.
WATCH_FOR_LIST = """() => {
    const seen = (window.seen = { list: false, why: false });
    const shows = (part, words) => {
        const element = document.querySelector(`.quick-input-widget .quick-input-${part}`);
        return !!element?.textContent.includes(words) && element.checkVisibility();
    };
    const look = () => {
        if (!seen.why && (seen.why = shows("message", "Why?"))) {
            const enter = { key: "Enter", code: "Enter", keyCode: 13, bubbles: true };
            document.querySelector(".quick-input-box input").dispatchEvent(new KeyboardEvent("keydown", enter));
        }
        if ((seen.list = shows("title", "House: Undo"))) observer.disconnect();
    };
    const observer = new MutationObserver(look);
    observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ["style"] });
    look();
}"""

HAS_CURSOR = """(line) => {
    const editor = line.closest(".monaco-editor.focused"), { top, bottom } = line.getBoundingClientRect();
    const cursor = editor?.querySelector(".cursors-layer .cursor").getBoundingClientRect();
    return !!cursor && top < cursor.top + cursor.height / 2 && cursor.top + cursor.height / 2 < bottom;
}"""


def insist(attempt):
    """Call it until it goes through."""
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while True:
        try:
            return attempt()
        except (AssertionError, Error):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def chromium():
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")  # the first is the lightest
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def browser_page(width=1400, height=900, scale=1):
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=[offline, "--disable-gpu"])
        page = browser.new_page(
            viewport={"width": width, "height": height},
            device_scale_factor=scale,
            extra_http_headers={"Accept-Encoding": "identity"},  # or the server compresses 16 MB for each window
        )
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(STILL)
        yield page
        browser.close()


class Window:
    def __init__(self, page, server, target):
        """`target` is a folder or a .code-workspace file."""
        self.page, self.server, self.target = page, server, target
        self.status = page.locator('[id="house-lsp.house-lsp.status"]')
        self.mode = page.locator('[id="house-lsp.house-lsp.mode"]')
        self.tabs = page.locator(".editor-group-container .tab")
        self.tab = page.locator(".editor-group-container.active .tab.active")
        self.editor = page.locator(".editor-group-container.active .editor-instance")
        self.diff = self.editor.locator(".monaco-diff-editor")
        self.boxes = self.editor.locator(".review-widget")
        self.many = self.editor.locator(".multiDiffEditor")
        self.notices = page.locator(".notification-list-item")
        self.quick = page.locator(".quick-input-widget")
        self.dialog = page.locator(".monaco-dialog-box")
        self.click_again = page.locator(".statusbar-item", has_text="Please click again")
        page.goto(f"{server.url}?{urlencode({'folder' if target.is_dir() else 'workspace': target})}")

    def says(self, status):
        expect(self.status).to_have_text(status)

    def ready(self):
        """The mode comes with the server's first look at the house. What happened before that is no news to it."""
        expect(self.mode).to_be_visible()
        expect(self.status.locator(".codicon-home, .codicon-bell-dot")).to_be_visible()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def answer(self, act):
        """Give an answer as a patient person does: again, if it came before its subject had been there for a second."""
        before = len(self.server.judgements())

        def is_allowed():
            return "Allowed" in self.server.judgements()[before:]

        def attempt():
            expect(self.click_again).to_be_hidden()
            if is_allowed():  # the log was late with the last attempt
                return
            earlier = len(self.server.judgements())
            act()
            until(lambda: self.server.judgements()[earlier:] or self.click_again.is_visible(), 20)
            if not is_allowed():
                time.sleep(0.3)  # any sooner, and it would be a key that is held down
            assert is_allowed()

        insist(attempt)

    def answer_with(self, key):
        self.answer(lambda: self.press(key))

    def catch_up(self):
        """Wait until what was pressed has been done. The list of changes to undo comes from the server, in its turn.

        A denial that asks for its reason is sent with none.
        """
        self.page.evaluate(WATCH_FOR_LIST)
        self.press(KEYS["house-lsp.undo"])
        self.page.wait_for_function("seen.list")
        self.close_quick_input()
        if self.page.evaluate("seen.why"):
            self.catch_up()

    def close_quick_input(self):
        def attempt():
            if self.quick.is_visible():
                self.press("Escape")
            expect(self.quick).to_be_hidden(timeout=TRY_MS)

        insist(attempt)

    def flashes(self, words):
        expect(self.page.locator(".statusbar-item", has_text=words)).to_be_visible()

    def picture_widths(self):
        pictures = [frame.locator("img.scale-to-fit") for frame in self.page.frames]
        with suppress(Error):  # a frame may go while it is read
            return {
                width
                for element in pictures
                for width in element.evaluate_all("all => all.map(img => img.naturalWidth)")
            }

    def shows_pictures(self, *widths):
        """A key is lost while the frame that has the keyboard is still empty."""
        until(lambda: self.picture_widths() == set(widths), 60)

    def command(self, title):
        """Run a command from the palette."""
        self._quick_open(f">{title}", re.compile(f"^{re.escape(title)}…?$"))

    def open(self, path):
        name = Path(path).name

        def way():
            self._quick_open(str(self.target / path), name)  # a search by name may miss a new file
            # One of the house's own documents may be in front, under the same name.
            self.editor.locator('.monaco-editor.focused[data-uri^="vscode-remote:"]').wait_for(timeout=3 * TRY_MS)

        self.reach(name, way)

    def reach(self, title, way):
        """Go to a tab by a way that is harmless twice."""

        def attempt():
            way()
            self.at(title, 3 * TRY_MS)

        insist(attempt)

    def follow(self, row, title):
        """Click a row of the side bar, which brings this tab to the front."""
        self.reach(title, lambda: self._click(row))

    def go_to_question(self, title):
        expect(self.status).to_contain_text(re.compile("held|observed"))
        self.reach(title, lambda: self.press("Control+Alt+h"))

    def at(self, title, timeout=PATIENCE_MS):
        """Wait until this tab is in front and has the keyboard."""
        expect(self.tab).to_contain_text(title, timeout=timeout)
        expect(self.editor.locator(".monaco-editor.focused").first).to_be_visible(timeout=timeout)

    def click(self, target):
        insist(lambda: self._click(target))

    def pick(self, words):
        self.click(self.quick.locator(".monaco-list-row", has_text=words).first)

    def reply(self, prompt, words):
        box = self.quick.locator(".quick-input-box input")
        expect(self.quick.locator(".quick-input-message")).to_contain_text(prompt)
        expect(self.quick.locator(".quick-input-message")).to_be_visible()
        box.fill(words)
        box.press("Enter")
        # The next question may be asked in the same box at once.
        expect(self.quick.locator(".quick-input-message:visible", has_text=prompt)).to_have_count(0)

    def shows(self, words, side=None):
        """The editor in front has these words, or one side of its diff does: `original` or `modified`."""
        within = self.diff.locator(f".editor.{side}") if side else self.editor
        expect(within.locator(".view-lines[role=presentation]").first).to_contain_text(words)

    def button(self, title, within=None):
        """A button of the editor's title bar, or of a box or a row."""
        within = within or self.page.locator(".editor-group-container.active .editor-actions")
        return within.get_by_role("button", name=re.compile(rf"^(House: )?{re.escape(title)}($| \()"))

    def lenses(self, title):
        return self.editor.locator(".codelens-decoration a").get_by_text(title, exact=True)

    def lens(self, title):
        return self.lenses(title).first

    def line(self, words, side=None):
        within = self.diff.locator(f".editor.{side}") if side else self.editor
        return within.locator(".view-lines[role=presentation] > .view-line", has_text=words).first

    def click_line(self, words, side=None):
        """Put the cursor on it. A lens or a box that comes just then moves the line from under the pointer."""
        line = self.line(words, side)

        def attempt():
            line.click(timeout=TRY_MS)
            until(lambda: line.evaluate(HAS_CURSOR, timeout=TRY_MS), TRY_MS / 1000)

        insist(attempt)

    def struck_out(self, words):
        """What is drawn struck out in the line that has these words."""
        script = """spans => spans.map(span => getComputedStyle(span, "::before"))
            .filter(style => style.textDecorationLine === "line-through").map(style => style.content)"""
        return [
            element.strip('"').replace("\xa0", " ") for element in self.line(words).locator("span").evaluate_all(script)
        ]

    def words_after(self, words):
        """What is drawn after the end of the line that has these words."""
        script = """spans => spans.map(span => getComputedStyle(span, "::after").content)"""
        drawn = self.line(words).locator("span").evaluate_all(script)
        return [content.strip('"') for content in drawn if content != "none"]

    def hover(self):
        """The hover at the cursor."""
        shown = self.page.locator(".monaco-editor .monaco-hover:visible")

        def attempt():
            self.press("Control+k", "Control+i")
            shown.wait_for(timeout=TRY_MS)

        insist(attempt)
        return shown

    def click_in_hover(self, words):
        """A hover closes when the editor is redrawn, and does without what a busy server is late with."""

        def attempt():
            self.press("Escape")
            self._click(self.hover().get_by_text(words))

        insist(attempt)

    def cursor_is_on(self, line):
        expect(self.page.locator('[id="status.editor.selection"]')).to_contain_text(f"Ln {line},")

    def type(self, words):
        self.page.keyboard.type(words)

    def confirm(self, words, button):
        expect(self.dialog).to_contain_text(words)
        self.dialog.get_by_role("button", name=re.compile(f"^{re.escape(button)}")).click()

    def close_all(self):
        """Unsaved text is thrown away."""

        def attempt():
            self.press("Escape")
            while count := self.tabs.count():
                self.press(KEYS["workbench.action.revertAndCloseActiveEditor"])
                expect(self.tabs).not_to_have_count(count, timeout=TRY_MS)

        insist(attempt)

    def reload(self):
        with self.page.expect_event("load"):
            self.command("Developer: Reload Window")

    def start_afresh(self):
        """Clear away what an earlier test has left."""
        self.clear_notices()
        self.page.mouse.move(0, 0)

    def notice(self, words):
        """A notification, in the list where it stays after its pop-up has gone. The list closes when it empties."""
        found = self.page.locator(".notifications-center .notification-list-item", has_text=words).first

        def attempt():
            self.show_notices()
            found.wait_for(timeout=TRY_MS)

        insist(attempt)
        return found

    def show_notices(self):
        def attempt():
            self.press(KEYS["notifications.showList"])
            self.page.locator(".notifications-center.visible").wait_for(timeout=TRY_MS)

        insist(attempt)

    def answer_notice(self, words, title):
        insist(lambda: self._click(self.button(title, self.notice(words))))

    def clear_notices(self):
        def attempt():
            self.press(KEYS["notifications.clearAll"], KEYS["notifications.hideList"])
            expect(self.page.locator(".notifications-center.visible")).to_have_count(0, timeout=TRY_MS)

        insist(attempt)

    def side_view(self):
        def attempt():
            self.press(KEYS["house.questions.focus"])
            self.page.locator(".sidebar .pane-header", has_text="Sessions").wait_for(timeout=TRY_MS)

        insist(attempt)

    def view_button(self, view, title):
        self.act_on(self.page.locator(".sidebar .pane-header", has_text=view), title)

    def row(self, words, view=""):
        """A row of the side bar."""
        pane = self.page.locator(".sidebar .pane", has=self.page.locator(".pane-header", has_text=view))
        return pane.locator(".monaco-list-row", has_text=words)

    def act_on(self, holder, title):
        """Click a button that a box or a heading shows under the pointer."""

        def attempt():
            holder.hover(timeout=TRY_MS)
            self._click(self.button(title, holder))

        insist(attempt)

    def act_on_row(self, row, title, brings=None):
        """Click a row's button, which takes the row away, or `brings` something."""
        self._until_taken(lambda: self.act_on(row, title), brings.is_visible if brings else lambda: not row.count())

    def answer_on_row(self, row, title):
        self.answer(lambda: self.act_on(row, title))
        expect(row).to_have_count(0)

    def badges(self, name, tooltip):
        """The file's tab has the badge with this tooltip."""
        label = self.page.locator(".tab", has_text=name).locator(".monaco-icon-label").first
        expect(label).to_have_attribute("aria-label", re.compile(tooltip))

    def choose(self, row, title, brings):
        """From a row's context menu, which ignores a click that comes at once."""

        def point_at_it():
            self.press("Escape")
            row.click(button="right", timeout=TRY_MS)
            self.page.get_by_role("menuitem", name=title).hover(timeout=TRY_MS)

        def act():
            insist(point_at_it)
            self.press("Enter")

        self._until_taken(act, brings.is_visible)

    def _until_taken(self, act, is_taken):
        """Act on a row again, if the extension asks for that because its list was being redrawn."""
        while True:
            expect(self.click_again).to_be_hidden()
            act()
            until(lambda: self.click_again.is_visible() or is_taken(), 60)
            if not self.click_again.is_visible():
                return

    def _quick_open(self, typed, wanted):
        """The box closes when anything takes the keyboard."""

        def attempt():
            self.press("F1")
            self.quick.locator(".quick-input-box input").fill(typed, timeout=TRY_MS)
            self._click(self.quick.locator(".monaco-list-row .label-name", has_text=wanted).first)

        insist(attempt)

    def _click(self, target):
        """Click it once, or fail having clicked nothing."""
        element = target.element_handle(timeout=TRY_MS)
        element.wait_for_element_state("visible", timeout=TRY_MS)
        element.scroll_into_view_if_needed(timeout=TRY_MS)
        box = element.bounding_box()
        assert box, f"{target} was redrawn"
        element.evaluate(WITNESS)
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        assert self.page.evaluate("witness.over.abort(), witness.clicked"), f"{target} moved from under the pointer"
