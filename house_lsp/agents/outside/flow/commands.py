"""Before a shell command, or any other tool that may write: ask if it is worth that, and observe what it changes."""

import os
import re

from house_lsp.agents.outside.events import HookReply, RunCommand
from house_lsp.agents.outside.flow.hook_call import HookCall
from house_lsp.gate import outside_calls
from house_lsp.gate.foresight import clearance, own_settings
from house_lsp.platform import slashed
from house_lsp.platform.processes import ancestor_named
from house_lsp.rules.shell.own_commands import forbidden, refusal_of
from house_lsp.workspace.paths import state_home


def before_command(call: HookCall, action: RunCommand) -> HookReply:
    """A command is never allowed: with no decision, the agent's own rules say whether it runs."""
    command = action.command
    if verb := forbidden(command, call.session):
        return call.deny(refusal_of(verb, call.session), "tool_refused")
    if _names_state(command):
        return call.deny("The house's state is closed to agents. `house log` shows the record.", "tool_refused")
    folder = os.path.join(call.source.cwd, action.folder)
    if own_settings.would_change_own_settings(call.house, command, folder):
        return call.deny(own_settings.REFUSAL, "tool_refused")
    if action.is_bash and (hazards := clearance.hazards_of(call.house, call.session, command, folder)):
        from house_lsp.agents.outside.flow.held_commands import ask_first  # few commands are asked about

        return ask_first(call, command, hazards, lambda: _begin(call, command))
    _begin(call, command)
    return HookReply()


def _begin(call: HookCall, command: str) -> None:
    mode = call.mode(call.house.policy_or_none())
    process = call.source.process or ancestor_named(call.agent)
    call.report(outside_calls.begin_command(call.house, call.tool_call, command, mode, process))


def _names_state(command: str) -> bool:
    """Whether a command spells out the folder of the house's state, or a variable that leads there."""
    state, home = state_home(), slashed.realpath(os.path.expanduser("~"))
    names = {state, slashed.of(os.environ.get("HOUSE_STATE_DIR") or state), *_spellings("HOUSE_STATE_DIR")}
    names |= {f"{start}/house-lsp" for start in _spellings("XDG_STATE_HOME", "LOCALAPPDATA")}
    if state.startswith(f"{home}/"):
        names |= {start + state.removeprefix(home) for start in ("~", *_spellings("HOME", "USERPROFILE"))}
    plain = re.sub(r"""[\\'"{}]""", "", slashed.of(command))
    return any(name in plain and re.search(rf"(?<![\w./-]){re.escape(name)}(?![\w.-])", plain) for name in names)


def _spellings(*variables: str) -> list[str]:
    """These variables as a POSIX shell, PowerShell and cmd write them."""
    return [spelling for name in variables for spelling in (f"${name}", f"$env:{name}", f"%{name}%")]
