"""Calling the person back to an agent that runs in its own terminal."""

from house_lsp.agents.outside.flow.hook_call import HookCall
from house_lsp.gate.live import alerts
from house_lsp.platform.processes import agent_process
from house_lsp.rules.text import one_line

# These run in a terminal and don't give their process. Those that live in an editor have no terminal to ring.
_FOUND_BY_NAME = ("codex", "gemini", "copilot")


def call_person(call: HookCall, message: str, *, line: str = "") -> None:
    """Ring the agent's terminal, with a `line` to read there if one is given, and run the user's `notify`."""
    if problem := alerts.run_notify(message):
        call.to_person.append(problem)
    is_findable = call.source.process or call.agent in _FOUND_BY_NAME
    if is_findable and (process := agent_process(call.agent, pid=call.source.process)):
        process.tell(alerts.terminal_signal(message) + (f"\r\n{one_line(line)}\r\n" if line else ""), end="")
