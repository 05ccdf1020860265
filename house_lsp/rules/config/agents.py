"""The registry of outside agents. All else about one is in its own file, `agents/outside/NAME.py`."""

from collections.abc import Container
from typing import NamedTuple


class Agent(NamedTuple):
    """`guarded` are the paths, at any depth, by which it could turn its hooks off. `*` stays within one name.

    Some agents also run the hooks of others, which `borrows` names. Such an agent is told from them by its `signs`:
    keys that all its payloads have, variables that it gives its hooks, marked `$`, and keys that only the other
    sends, marked `!`.
    """

    title: str
    guarded: tuple[str, ...]
    borrows: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()


AGENTS = {
    "claude": Agent("Claude Code", (".claude/settings*.json",)),
    "codex": Agent("Codex", (".codex/",)),
    "gemini": Agent("Gemini CLI", (".gemini/",)),
    "copilot": Agent(
        "Copilot CLI",
        (".github/hooks/", ".github/copilot/settings*.json"),
        borrows=("claude", "vscode"),
        signs=("timestamp", "$COPILOT_PROJECT_DIR", "!permission_mode"),
    ),
    "opencode": Agent("opencode", (".opencode/plugin/", ".opencode/plugins/", "opencode.json", "opencode.jsonc")),
    "cursor": Agent("Cursor", (".cursor/hooks.json",), borrows=("claude",), signs=("cursor_version",)),
    "vscode": Agent(
        "VS Code's agent",
        (".github/hooks/", ".vscode/settings.json"),
        borrows=("claude", "copilot"),
        signs=("timestamp", "!permission_mode"),
    ),
}


def sender(owner: str, keys: Container[str], variables: Container[str]) -> str:
    """The agent that is running a hook of `owner`'s. The first that fits is taken."""

    def shows(sign: str) -> bool:
        return sign[1:] in variables if sign[0] == "$" else sign[1:] not in keys if sign[0] == "!" else sign in keys

    for name, agent in AGENTS.items():
        if agent.signs and owner in (name, *agent.borrows) and all(map(shows, agent.signs)):
            return name
    return owner
