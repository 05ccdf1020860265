"""Writing an undo or a redo, and what it means for each session whose work it concerns."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from house_lsp.gate.house import House
from house_lsp.gate.transaction import Transaction
from house_lsp.gate.trials.diffs import diff_for_agent
from house_lsp.ledger import facts
from house_lsp.ledger.facts import ChangePart, Fact
from house_lsp.ledger.history import HistoryEntry
from house_lsp.ledger.records import Trial
from house_lsp.rules.change import Change
from house_lsp.rules.text import listed


class _Switched(NamedTuple):
    """A landing on one file that is undone or redone, `whole` or in some of its lines."""

    entry: HistoryEntry
    whole: bool


def write_undo(tx: Transaction, parts: list[ChangePart], changes: list[Change], by: str) -> None:
    """Write the changes that take these parts out, and tell their sessions."""
    house = tx.house
    trials, paths = _trials(house, parts), {part["path"] for part in parts}
    made = _folders_near(paths, [folder for trial in trials for folder in trial.made_folders])
    removed = _folders_near(paths, [folder for trial in trials for folder in trial.removed_folders])
    restored = [folder for folder in removed if folder not in made]
    data = facts.Undone(
        by=by, parts=parts, report=facts.report_of(changes), made_folders=restored, removed_folders=made
    )
    seq = tx.undo(data, trials).seq
    for session, switched in _by_session(house, parts).items():
        text = _news_of_undo(house, [entry for entry, _ in switched], changes)
        deferred = sorted({entry.change.path for entry, whole in switched if whole and entry.reason == "deferred"})
        tx.append(session, facts.REVIEWED, facts.Reviewed(did="undid", deferred=deferred, within=seq, text=text))


def write_redo(
    tx: Transaction, undo: Fact[facts.Undone], parts: list[ChangePart], changes: list[Change], by: str
) -> None:
    """Write the changes that put these parts of an undo back, and tell their sessions."""
    data = facts.Undone(
        by=by,
        parts=parts,
        report=facts.report_of(changes),
        made_folders=undo.data["removed_folders"],
        removed_folders=undo.data["made_folders"],
        undo=undo.seq,
    )
    seq = tx.redo(data, _trials(tx.house, parts)[::-1]).seq
    for session, switched in _by_session(tx.house, parts).items():
        paths = listed(sorted({entry.change.path for entry, _ in switched}))
        text = f"The person took back their undo in {paths}, so that change is in place again."
        tx.append(session, facts.REVIEWED, facts.Reviewed(did="redid", deferred=[], within=seq, text=text))


def _trials(house: House, parts: Sequence[ChangePart]) -> list[Trial]:
    """The trials that the parts are of, the latest first."""
    trials = map(house.views.trial, {part["trial"] for part in parts})
    return sorted(trials, key=lambda trial: trial.seq, reverse=True)


def _by_session(house: House, parts: Sequence[ChangePart]) -> dict[str, list[_Switched]]:
    by_session: dict[str, list[_Switched]] = {}
    for part in parts:
        entry = house.history.entry(part["trial"], part["path"])
        by_session.setdefault(entry.session, []).append(_Switched(entry, whole=not part.get("marks")))
    return by_session


def _news_of_undo(house: House, undone: list[HistoryEntry], changes: list[Change]) -> str:
    """Where some of the session's work stays in a file, the agent must see which lines went."""
    paths = sorted({entry.change.path for entry in undone})
    what = "their revert of" if undone[0].kind == "reverted" else "your change to"
    news = f"The person undid {what} {listed(paths)}."
    partly_undone = {path for path in paths if house.history.standing(path, undone[0].session)}
    if lines := diff_for_agent(house, [change for change in changes if change.path in partly_undone]):
        return f"{news} Your other changes stay. The undo did this:\n{lines}"
    return news


def _folders_near(paths: Iterable[str], folders: Sequence[str]) -> list[str]:
    """Those of the folders that hold one of the paths, or are in the place of one, and those inside such folders."""
    on_the_way = {path[:at] for path in paths for at, character in enumerate(f"{path}/") if character == "/"}
    starts = tuple(f"{folder}/" for folder in on_the_way.intersection(folders))
    return sorted({folder for folder in folders if f"{folder}/".startswith(starts)})
