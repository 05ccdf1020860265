"""The one choice of `house init --ask`: how much to be asked. It sets `gate.trust` and `agent.mode`."""

from house_lsp.rules.config.policy import Policy
from house_lsp.rules.states import Mode, Trust
from house_lsp.tuples import NamedTuple


class AskLevel(NamedTuple):
    """One answer. `about` says what is then asked about. With no `trust`, either does."""

    about: str
    mode: Mode
    trust: Trust | None


RECOMMENDED = "risky"
ASK_LEVELS = {
    "risky": AskLevel(
        "only risky changes, such as a deletion, a removed test or a file you ruled out", "review", "task"
    ),
    "prompt": AskLevel("those, and once in each prompt before a file that you didn't name", "auto", "task"),
    "file": AskLevel("every file that you didn't name", "auto", "file"),
    "all": AskLevel("every change", "ask", None),
}


def settings_to_write(level: AskLevel, in_force: Policy) -> dict[tuple[str, str], str]:
    """The values that a level needs in a house.toml, by table and key.

    A default is written only where something else is in force, so that the file overrides no more than it must.
    """
    settings: dict[tuple[str, str], str] = {}
    if not level.mode == in_force.mode == Policy().mode:
        settings["agent", "mode"] = level.mode
    if level.trust and not level.trust == in_force.trust == Policy().trust:
        settings["gate", "trust"] = level.trust
    return settings
