"""Writing an undo or a redo, and what it means for each landing and session. Call these under the house's lock."""

from collections.abc import Sequence

from house_lsp.gate.house import House
from house_lsp.gate.trials.diffs import brief
from house_lsp.ledger import facts as f
from house_lsp.ledger.history import Entry
from house_lsp.ledger.views import Trial
from house_lsp.rules.change import Change
from house_lsp.rules.text import listed


def write_undo(house: House, parts: list[f.Part], changes: list[Change], by: str) -> None:
    trials = _trials(house, parts)
    paths = {part["path"] for part in parts}
    made = _around(paths, [folder for trial in trials for folder in _made_folders(trial)])
    removed = _around(paths, [folder for trial in trials for folder in trial.data.get("removed_folders", ())])
    fact = _write(house, f.UNDONE, _data(by, parts, changes, made, [one for one in removed if one not in made]))
    for trial in trials:
        if all(entry.undone for entry in house.history.of_trial(trial.id)):
            house.ledger.append(trial.session, f.TRIAL_UNDONE, f.TrialUndone(trial=trial.id, by=by, within=fact.seq))
            if observed := trial.data.get("reverts"):  # what the command did stands again
                house.ledger.append(trial.session, f.TRIAL_LANDED, f.TrialLanded(trial=observed, within=fact.seq))
    for session, own in _by_session(house, parts).items():
        text = _news(house, [entry for entry, _ in own], changes)
        deferred = sorted({entry.change.path for entry, whole in own if whole and entry.reason == "deferred"})
        house.ledger.append(session, f.REVIEWED, f.Reviewed(did="undid", deferred=deferred, within=fact.seq, text=text))


def write_redo(house: House, undone: f.Fact[f.Undone], parts: list[f.Part], changes: list[Change], by: str) -> None:
    data = _data(by, parts, changes, undone.data["made_folders"], undone.data["removed_folders"])
    data["undo"] = undone.seq
    fact = _write(house, f.REDONE, data)
    for trial in reversed(_trials(house, parts)):
        if trial.state == "undone":
            house.ledger.append(trial.session, f.TRIAL_LANDED, _landed_again(trial, fact))
            if observed := trial.data.get("reverts"):
                house.ledger.append(
                    trial.session, f.TRIAL_UNDONE, f.TrialUndone(trial=observed, by=by, within=fact.seq)
                )
    for session, own in _by_session(house, parts).items():
        paths = listed(sorted({entry.change.path for entry, _ in own}))
        text = f"The person took back their undo in {paths}, so that change is in place again."
        house.ledger.append(session, f.REVIEWED, f.Reviewed(did="redid", deferred=[], within=fact.seq, text=text))


def _data(by: str, parts: list[f.Part], changes: list[Change], remove: list[str], make: list[str]) -> f.Undone:
    return f.Undone(by=by, parts=parts, report=f.report_of(changes), made_folders=make, removed_folders=remove)


def _write(house: House, kind: f.Kind[f.Undone], data: f.Undone) -> f.Fact[f.Undone]:
    remove = data["removed_folders"]
    data["made_folders"] = house.landing.write(f.changes_of(data["report"]), remove, data["made_folders"])
    data["removed_folders"] = [folder for folder in remove if not house.disk.is_folder(folder)]
    return house.ledger.append(None, kind, data)


def _landed_again(trial: Trial, redone: f.Fact[f.Undone]) -> f.TrialLanded:
    made = _around(set(trial.data["report"]), redone.data["made_folders"])
    return f.TrialLanded(trial=trial.id, made_folders=made, within=redone.seq)


def _trials(house: House, parts: Sequence[f.Part]) -> list[Trial]:
    """The latest first."""
    trials = map(house.views.trial, {part["trial"] for part in parts})
    return sorted(trials, key=lambda trial: trial.seq, reverse=True)


def _by_session(house: House, parts: Sequence[f.Part]) -> dict[str, list[tuple[Entry, bool]]]:
    """Each landing concerned, and whether all of it is."""
    found: dict[str, list[tuple[Entry, bool]]] = {}
    for part in parts:
        entry = house.history.entry(part["trial"], part["path"])
        found.setdefault(entry.session, []).append((entry, "marks" not in part))
    return found


def _news(house: House, undone: list[Entry], changes: list[Change]) -> str:
    """Where some of the session's work stays in a file, the agent must see which lines went."""
    paths = sorted({entry.change.path for entry in undone})
    what = "their revert of" if undone[0].kind == "reverted" else "your change to"
    partly = {path for path in paths if house.views.touches(path, undone[0].session)}
    lines = brief(house, [change for change in changes if change.path in partly])
    said = f"The person undid {what} {listed(paths)}."
    return f"{said} Your other changes stay. The undo did this:\n{lines}" if lines else said


def _around(paths: set[str], folders: Sequence[str]) -> list[str]:
    """The folders that hold one of the paths, or are in the place of one, and those inside such folders."""
    near = {path[:at] for path in paths for at, character in enumerate(f"{path}/") if character == "/"} & {*folders}
    return sorted({folder for folder in folders if f"{folder}/".startswith(tuple(f"{one}/" for one in near))})


def _made_folders(trial: Trial) -> list[str]:
    return [
        *trial.data.get("made_folders", ()),
        *(trial.settled.data.get("made_folders", ()) if trial.settled else ()),
    ]
