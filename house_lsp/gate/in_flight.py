"""Trials that an outside agent writes itself. They land when its hook sees them on disk."""

from house_lsp.gate.house import House

_KIND = "in-flight"


def expect(house: House, trial: str) -> None:
    """From now on, watchers and observations leave this trial's paths to its hook."""
    house.marks.set(_KIND, trial, True)


def forget(house: House, trial: str) -> None:
    house.marks.clear(_KIND, trial)


def expected(house: House, path: str, digest: str | None) -> bool:
    """Whether these are the bytes that an agent was about to write there."""
    for id in house.marks.all(_KIND):
        for change in house.views.trial(id).changes:
            after = change.after
            if change.path == path and (
                after is None if digest is None else after and (after.digest == digest or not after.is_hashed)
            ):
                return True
    return False
