"""The mode in which a workspace's changes are judged."""

import os

from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.ledger.marks import Mark
from house_lsp.rules.config.policy import MODES, Policy
from house_lsp.rules.states import Mode
from house_lsp.workspace.paths import main_root

_STORED = Mark[Mode]("mode")
VARIABLE = "HOUSE_MODE"


def mode_of(house: House, policy: Policy | None = None) -> Mode:
    """HOUSE_MODE, else what `house mode` stored here or in the main checkout, else house.toml's.

    A caller that has read that may pass it.
    """
    if chosen := os.environ.get(VARIABLE):
        return checked(chosen, f"{VARIABLE} to")
    stored = _STORED.get(house.marks)
    if not stored and (root := main_root(house.root)):
        with House(root) as main:
            stored = _STORED.get(main.marks)
    return stored or (policy or house.policy_or_none() or Policy()).mode


def set_mode(house: House, mode: str | None) -> None:
    """With None, house.toml decides again."""
    if mode is None:
        _STORED.clear(house.marks, "")
    else:
        _STORED.set(house.marks, "", checked(mode))


def checked(mode: str, what: str = "it to") -> Mode:
    if mode not in MODES:
        raise UsageError(f"there is no mode {mode}. Set {what} auto, ask or review.")
    return mode
