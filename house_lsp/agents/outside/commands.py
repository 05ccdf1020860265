"""Before a shell command, or any other tool that may write: never allow it, and observe what it changes."""

import os
import re

from house_lsp.agents.outside import calls
from house_lsp.agents.outside.dialect import Reply
from house_lsp.agents.outside.visit import Visit
from house_lsp.gate.judge import policy_or_none
from house_lsp.workspace.paths import state_home

_PERSONS_VERBS = ("approve", "deny", "answer", "review", "undo", "init", "gc", "hook")
_SHELL_WORD = r"""(?:[^\s;&|()<>`'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*+")++|[;&|()<>`\n]"""


def before_command(visit: Visit) -> Reply:
    from house_lsp.gate import observe

    house, command = visit.house, visit.event.text
    if verb := _persons_verb(command):
        return visit.deny(f"Only the person may run `house {verb}`. Tell them what you need.", "tool_refused")
    if _names_state(command):
        return visit.deny("The house's state is closed to agents. `house log` shows the record.", "tool_refused")
    mode = visit.mode(policy_or_none(house))
    calls.expect(visit)
    observe.begin(house, visit.session, calls.name_of(visit), command, mode)
    return Reply()


def _persons_verb(command: str, depth: int = 3) -> str:
    """This stops a model that helps itself. It is no defence against one that hides what it runs."""
    if "house" not in command or not depth:
        return ""
    spelled = re.findall(_SHELL_WORD, command.replace("\\\n", ""))
    words = [re.sub(r"""\\(.)|['"]""", r"\1", word) for word in spelled]
    for at, word in enumerate(words):
        if os.path.basename(word) in ("house", "house_lsp") and (verb := _verb(words[at + 1 : at + 12])):
            return verb
        # Quoted text is only text, unless a shell is told to run it.
        scripts = [spelled[at][1:-1]] if at and re.fullmatch(r"-\w*c|eval", words[at - 1]) else []
        scripts += re.split(r"\$\(|(?<!\\)`", spelled[at])[1:] if not spelled[at].startswith("'") else []
        if verb := next(filter(None, (_persons_verb(script, depth - 1) for script in scripts)), ""):
            return verb
    return ""


def _verb(words: list[str]) -> str:
    plain = (word for before, word in zip(["", *words], words, strict=False) if before != "--root")
    verb = next((word for word in plain if not word.startswith("-")), "")
    return verb if verb in _PERSONS_VERBS else ""


def _names_state(command: str) -> bool:
    state, home = state_home(), os.path.realpath(os.path.expanduser("~"))
    names = {state, os.environ.get("HOUSE_STATE_DIR") or state, "$HOUSE_STATE_DIR", "$XDG_STATE_HOME/house-lsp"}
    names |= {start + state.removeprefix(home) for start in ("~", "$HOME") if state.startswith(f"{home}/")}
    plain = re.sub(r"""[\\'"{}]""", "", command)
    return any(name in plain and re.search(rf"(?<![\w./-]){re.escape(name)}(?![\w.-])", plain) for name in names)
