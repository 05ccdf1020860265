"""The mode in which a workspace's changes are judged, and whether the person has paused the asking."""

import os

from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.rules.config.policy import MODES, Policy
from house_lsp.rules.states import Mode
from house_lsp.workspace.paths import main_root

VARIABLE = "HOUSE_MODE"
PAUSE_REMINDER = "The house is paused, so it asks about no change. `house resume` ends that."


def mode_of(house: House, policy: Policy | None = None) -> Mode:
    """HOUSE_MODE, else what `house mode` stored here or in the main checkout, else house.toml's.

    A caller that has read the policy may pass it.
    """
    if override := overriding_mode(house):
        return override[0]
    return (policy or house.policy_or_none() or Policy()).mode


def overriding_mode(house: House) -> tuple[Mode, str] | None:
    """The mode that goes before any house.toml's, if there is one, with what set it."""
    if chosen := os.environ.get(VARIABLE):
        return require_mode(chosen, f"{VARIABLE} to"), VARIABLE
    stored = _stored_mode(house)
    if not stored and (root := main_root(house.root)):
        with House(root) as main:
            stored = _stored_mode(main)
    return (stored, "`house mode`") if stored else None


def set_mode(house: House, mode: str | None) -> None:
    """Store a mode for the workspace. With None, house.toml decides again."""
    with transaction(house) as tx:
        tx.append(None, facts.MODE_SET, facts.ModeSet(mode=None if mode is None else require_mode(mode)))


def forget_stored_mode(house: House) -> None:
    if _stored_mode(house):
        set_mode(house, None)


def is_paused(house: House) -> bool:
    """Whether `house pause` is in force. A worktree that was never paused or resumed follows the main checkout."""
    if latest := [*house.ledger.newest(facts.PAUSED, 1), *house.ledger.newest(facts.RESUMED, 1)]:
        return facts.PAUSED.is_type_of(max(latest, key=lambda fact: fact.seq))
    if root := main_root(house.root):
        with House(root) as main:
            return is_paused(main)
    return False


def set_paused(house: House, paused: bool, by: str) -> None:
    if paused != is_paused(house):
        with transaction(house) as tx:
            tx.append(None, facts.PAUSED if paused else facts.RESUMED, facts.ByPerson(by=by))


def require_mode(mode: str, what: str = "it to") -> Mode:
    if mode not in MODES:
        raise UsageError(f"there is no mode {mode}. Set {what} auto, ask or review.")
    return mode


def _stored_mode(house: House) -> Mode | None:
    latest = house.ledger.newest(facts.MODE_SET, 1)
    return latest[0].data["mode"] if latest else None
