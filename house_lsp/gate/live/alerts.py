"""Getting the attention of a person who is looking at another window."""

import os
import threading

from house_lsp.errors import ConfigError
from house_lsp.gate.house import user_settings
from house_lsp.platform import children
from house_lsp.rules.text import clip, one_line

_MOST_CHARACTERS = 300


def terminal_signal(message: str) -> str:
    """A bell, and the sequence OSC 9, of which many terminals make a desktop notification."""
    return f"\a\x1b]9;house: {_plain(message)}\x1b\\"


def run_notify(message: str) -> str:
    """Start the user's own `notify` program, if there is one, and don't wait for it. Returns why it couldn't start."""
    try:
        words = user_settings().get("notify")
    except ConfigError:  # whatever else reads the settings says so
        return ""
    if not words:
        return ""
    # In the home folder, so that a relative path never leads to a project's program.
    program, home = children.program(os.path.expanduser(words[0])), os.path.expanduser("~")
    arguments = [word.replace("{message}", _plain(message)) for word in words[1:]]
    try:
        with open(os.devnull, "wb") as nowhere:
            process = children.detached([program, *arguments], home, nowhere, nowhere)
    except OSError as error:
        return f"your `notify` program couldn't start ({error}). Mend it in your own settings."
    threading.Thread(target=process.wait, daemon=True).start()  # the resident would gather dead processes
    return ""


def _plain(message: str) -> str:
    return one_line(clip(message, _MOST_CHARACTERS))
