"""The registry of outside agents. All else about one is in its own file, `agents/outside/dialects/NAME.py`."""

from collections.abc import Container

from house_lsp.tuples import NamedTuple


class PayloadSigns(NamedTuple):
    """What tells one agent's hook calls from another's: keys of the payload, and variables of the environment."""

    keys: tuple[str, ...] = ()
    absent_keys: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()

    def are_shown_by(self, keys: Container[str], variables: Container[str]) -> bool:
        return (
            all(key in keys for key in self.keys)
            and not any(key in keys for key in self.absent_keys)
            and all(variable in variables for variable in self.variables)
        )


class OutsideAgent(NamedTuple):
    """Another maker's agent that the house can gate.

    `guarded` are the paths, at any depth, by which it could turn its hooks off. There, `*` stays within one name.
    Some agents also run the hooks of others, which `borrows` names. Such an agent is told from them by its `signs`.
    """

    title: str
    guarded: tuple[str, ...]
    borrows: tuple[str, ...] = ()
    signs: PayloadSigns | None = None


AGENTS = {
    "claude": OutsideAgent("Claude Code", (".claude/settings*.json",)),
    "codex": OutsideAgent("Codex", (".codex/",)),
    "gemini": OutsideAgent("Gemini CLI", (".gemini/",)),
    "copilot": OutsideAgent(
        "Copilot CLI",
        (".github/hooks/", ".github/copilot/settings*.json"),
        borrows=("claude", "vscode"),
        signs=PayloadSigns(keys=("timestamp",), absent_keys=("permission_mode",), variables=("COPILOT_PROJECT_DIR",)),
    ),
    "opencode": OutsideAgent(
        "opencode", (".opencode/plugin/", ".opencode/plugins/", "opencode.json", "opencode.jsonc")
    ),
    "cursor": OutsideAgent(
        "Cursor", (".cursor/hooks.json",), borrows=("claude",), signs=PayloadSigns(keys=("cursor_version",))
    ),
    "vscode": OutsideAgent(
        "VS Code's agent",
        (".github/hooks/", ".vscode/settings.json"),
        borrows=("claude", "copilot"),
        signs=PayloadSigns(keys=("timestamp",), absent_keys=("permission_mode",)),
    ),
}


def sender(owner: str, keys: Container[str], variables: Container[str]) -> str:
    """The agent that is running a hook which was installed for `owner`. The first that fits is taken."""
    for name, agent in AGENTS.items():
        runs_the_hook = owner == name or owner in agent.borrows
        if runs_the_hook and agent.signs and agent.signs.are_shown_by(keys, variables):
            return name
    return owner
