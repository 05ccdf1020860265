"""Taking landings back. An undo that can't be whole touches nothing."""

from typing import NamedTuple

from house_lsp.errors import HouseError, StaleError
from house_lsp.gate.editors import require_saved
from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.ledger.views import Trial
from house_lsp.rules.change import Change, Version, squash
from house_lsp.rules.text import counted, listed


class Undone(NamedTuple):
    trials: list[str]
    paths: list[str]

    @property
    def message(self) -> str:
        return f"Undid {counted(len(self.trials), 'landing')}: {listed(self.paths) or 'no file differs'}."


def undo(house: House, id: str, by: str) -> Undone:
    with house.transaction():
        trial = house.views.trial(id)
        if trial.state != "landed":
            how = "was already undone" if trial.state == "undone" else f"didn't land (it is {trial.state})"
            raise HouseError(f"trial {id} {how}, so there is nothing to undo.")
        return _take_back(house, [trial], by)


def undo_session(house: House, session: str, by: str) -> Undone:
    with house.transaction():
        ids = {touch.trial: None for touch in house.views.session_touches(house.views.session(session).id)}
        if not ids:
            raise HouseError(f"session {session} has no landing to undo.")
        return _take_back(house, [house.views.trial(id) for id in reversed(ids)], by)


def _take_back(house: House, latest_first: list[Trial], by: str) -> Undone:
    steps = [change.reversed() for trial in latest_first for change in trial.changes]
    _require_unbroken(steps)
    changes = squash(steps)
    require_saved(house, [change.path for change in changes])
    made = [folder for trial in latest_first for folder in _made_folders(trial)]
    removed = [folder for trial in latest_first for folder in trial.data.get("removed_folders", ())]
    house.landing.write(changes, made, [folder for folder in removed if folder not in made])
    for trial in latest_first:
        house.ledger.append(trial.session, f.TRIAL_UNDONE, f.TrialUndone(trial=trial.id, by=by))
        if "reverts" in trial.data:  # what the command did stands again
            house.ledger.append(trial.session, f.TRIAL_LANDED, f.TrialLanded(trial=trial.data["reverts"]))
    return Undone([trial.id for trial in latest_first], [change.path for change in changes])


def _require_unbroken(steps: list[Change]) -> None:
    """Someone who changed a file between two landings would lose that work."""
    reached: dict[str, Version | None] = {}
    for step in steps:
        if step.path in reached and reached[step.path] != step.before:
            raise StaleError(f"{step.path} was changed by someone else between two landings, so nothing was undone.")
        reached[step.path] = step.after


def _made_folders(trial: Trial) -> list[str]:
    return [
        *trial.data.get("made_folders", ()),
        *(trial.settled.data.get("made_folders", ()) if trial.settled else ()),
    ]
