"""The real Neovim in a real terminal, with the plugin installed as docs/neovim.md says."""

import json
import re
import subprocess
from pathlib import Path

from tests.nvim.terminal import Terminal
from tests.support.workspace import CHECKOUT

CURRENT = CHECKOUT / ".tools/nvim/bin/nvim"
OLDEST = CHECKOUT / ".tools/nvim-oldest/bin/nvim"

# The key comes after all that were pressed before it, and the server replies after all that it was asked before.
CATCHING_UP = """
vim.keymap.set({ "n", "x" }, "<F12>", function()
  require("house.server").request("house/review", {})
  vim.cmd.redraw()
  vim.g.caught_up = (vim.g.caught_up or 0) + 1
end)
"""


def documented(language, holding):
    """The block of docs/neovim.md that has these words."""
    blocks = (CHECKOUT / "docs/neovim.md").read_text().split("```")[1::2]
    (block,) = [block for block in blocks if block.startswith(language) and holding in block]
    return block.removeprefix(language)


def install(options="{}", more="", loading=None):
    """`loading` is the Lua with which a plugin manager installs the plugin and sets it up."""
    if not loading:
        subprocess.run(documented("sh", "pack/"), shell=True, cwd=CHECKOUT, check=True)
        loading = f'require("house").setup({options})'
    init = Path.home() / ".config/nvim/init.lua"
    init.parent.mkdir(parents=True, exist_ok=True)
    init.write_text(f"{CATCHING_UP}\n{more}\n{loading}\n{documented('lua', 'statusline()')}")


class Neovim(Terminal):
    def __init__(self, program, cwd, sockets, arguments, **options):
        self._remote = [program, "--headless", "--clean", "--server", f"{sockets}/nvim", "--remote-expr"]
        super().__init__([program, "-n", "--listen", f"{sockets}/nvim", *arguments], cwd, sockets, **options)

    def command(self, text):
        self.enter(f":{text}")

    def catch_up(self):
        """Wait until the keys that were pressed have done all that they do."""
        count = self.value("get(g:, 'caught_up')")
        self.press("F12")
        self.becomes("get(g:, 'caught_up')", count + 1)

    def read(self):
        """Wait until what is on screen has been there long enough to be answered."""
        self.catch_up()
        self.becomes("v:lua.require'house.sight'.is_all_read()", True)

    def answer(self, command):
        self.read()
        self.command(command)

    def answer_with(self, *keys):
        self.read()
        self.press(*keys)

    def value(self, expression):
        """Of a Vimscript expression. A Neovim that is stuck at a prompt fails the test."""
        try:
            asked = subprocess.run([*self._remote, f"json_encode({expression})"], capture_output=True, timeout=20)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"Neovim is stuck. The screen:\n{self.screen()}") from None
        assert asked.returncode == 0, asked.stderr
        return json.loads(asked.stdout)

    def becomes(self, expression, expected):
        self.until(lambda: self.value(expression) == expected, f"{expression} to be {expected!r}")

    def holds(self, text):
        """Wait until the current buffer has this text."""
        self.becomes("getline(1, '$')", text.splitlines())

    def says(self, words):
        """Wait for these words in the floating notice, however its lines break."""
        self.until(lambda: words in " ".join(re.findall(r"│ (.*?) +│$", self.screen(), re.MULTILINE)), words)

    def pick(self, words):
        """Choose from the list that vim.ui.select shows."""
        self.enter(re.findall(rf"(?m)^(\d+): .*{re.escape(words)}", self.shows(words, "Type number"))[0])

    def confirm(self, words, key):
        """Answer a yes-or-no dialog that has these words."""
        self.shows(words, "(Y)es")
        self.press(key)

    def rows(self):
        """The screen's lines, without a notice that floats over them or the label of the cursor's hunk."""
        return [
            re.sub(r" *(:House keep · undo · comment.*|[╭│╰].*[╮│╯])?$", "", row) for row in self.screen().splitlines()
        ]

    def begins(self, *rows):
        self.until(lambda: self.rows()[: len(rows)] == list(rows), rows)
