"""A VS Code window in Chromium, used as a person uses it: keys, clicks and what is on screen."""

import re
import shutil
from contextlib import contextmanager
from urllib.parse import urlencode

from playwright.sync_api import expect, sync_playwright

from tests.support.workspace import until

PATIENCE_MS = 60_000  # a busy machine is slow to start VS Code
expect.set_options(timeout=PATIENCE_MS)


def chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@contextmanager
def browser_page(width=1400, height=900, scale=1):
    """Playwright runs an event loop in this thread, so it mustn't outlive the test."""
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=[offline, "--disable-gpu"])
        page = browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=scale)
        page.set_default_timeout(PATIENCE_MS)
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
        page.goto(f"{server.url}?{urlencode({'folder' if target.is_dir() else 'workspace': target})}")

    def says(self, status):
        expect(self.status).to_have_text(status)

    def ready(self):
        expect(self.status.locator(".codicon-home, .codicon-bell-dot")).to_be_visible()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def command(self, title):
        """Run a command from the palette."""
        self._quick_open(f">{title}", title)

    def open(self, path):
        name = path.rpartition("/")[2]
        self._quick_open(str(self.target / path), name)  # a search by name may miss a new file
        self.at(name)

    def at(self, title):
        """Wait until this tab is in front and has the keyboard."""
        expect(self.tab).to_contain_text(title)
        expect(self.editor.locator(".monaco-editor.focused").first).to_be_visible()

    def pick(self, words):
        self.quick.locator(".monaco-list-row", has_text=words).first.click()

    def reply(self, prompt, words):
        expect(self.quick.locator(".quick-input-message")).to_contain_text(prompt)
        expect(self.quick).to_be_visible()
        self.quick.locator(".quick-input-box input").fill(words)
        self.press("Enter")
        expect(self.quick).to_be_hidden()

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

    def struck_out(self, words):
        """What is drawn struck out in the line that has these words."""
        script = """spans => spans.map(span => getComputedStyle(span, "::before"))
            .filter(style => style.textDecorationLine === "line-through").map(style => style.content)"""
        return [one.strip('"').replace("\xa0", " ") for one in self.line(words).locator("span").evaluate_all(script)]

    def cursor_is_on(self, line):
        expect(self.page.locator('[id="status.editor.selection"]')).to_contain_text(f"Ln {line},")

    def type(self, words):
        self.page.keyboard.type(words)

    def confirm(self, words, button):
        dialog = self.page.locator(".monaco-dialog-box")
        expect(dialog).to_contain_text(words)
        dialog.get_by_role("button", name=re.compile(f"^{re.escape(button)}")).click()

    def close_all(self):
        self.command("View: Close All Editors")
        expect(self.tabs).to_have_count(0)

    def notice(self, words):
        """A notification, in the list where it stays after its pop-up has gone."""
        if not self.page.locator(".notifications-center.visible").count():
            self.page.locator('[id="status.notifications"]').click()
        found = self.page.locator(".notifications-center .notification-list-item", has_text=words).first
        expect(found).to_be_visible()
        return found

    def clear_notices(self):
        self.command("Notifications: Clear All Notifications")

    def side_view(self):
        self.page.locator(".activitybar").get_by_role("tab", name=re.compile("^House")).click()

    def view_button(self, view, title):
        self.act_on(self.page.locator(".sidebar .pane-header", has_text=view), title)

    def row(self, words, view=""):
        """A row of the side bar."""
        pane = self.page.locator(".sidebar .pane", has=self.page.locator(".pane-header", has_text=view))
        return pane.locator(".monaco-list-row", has_text=words)

    def act_on(self, row, title):
        """A row shows its buttons under the pointer, and may move from under it while the list fills."""
        button = self.button(title, row)
        until(lambda: row.hover() or button.is_visible(), 60)
        button.click()

    def badges(self, name, tooltip):
        """The file's tab has the badge with this tooltip."""
        label = self.page.locator(".tab", has_text=name).locator(".monaco-icon-label").first
        expect(label).to_have_attribute("aria-label", re.compile(tooltip))

    def menu(self, title):
        """Choose from an open context menu, which ignores a click that comes at once."""
        self.page.get_by_role("menuitem", name=title).hover()
        self.press("Enter")

    def _quick_open(self, typed, wanted):
        self.press("F1")
        self.quick.locator(".quick-input-box input").fill(typed)
        self.pick(wanted)
