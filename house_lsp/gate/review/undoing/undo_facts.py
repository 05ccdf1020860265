"""Writing an undo or a redo, and what it means for each session whose work it concerns."""

from collections.abc import Iterable, Sequence

from house_lsp.gate.house import House
from house_lsp.gate.sessions.news import has_heard
from house_lsp.gate.transaction import Transaction, changes_to_write
from house_lsp.gate.trials.diffs import diff_for_agent
from house_lsp.ledger import facts
from house_lsp.ledger.facts import ChangePart, Fact
from house_lsp.ledger.history import HistoryEntry
from house_lsp.ledger.records import Trial
from house_lsp.rules.change import Change
from house_lsp.rules.text import listed
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.disk import folders_down_to
from house_lsp.workspace.git.head import branch_of


class _Switched(NamedTuple):
    """A landing on one file that is undone or redone, `whole` or in some of its lines."""

    entry: HistoryEntry
    whole: bool


class UndoRecord(NamedTuple):
    """All that an undo or a redo writes, but for who asked for it. `sessions` has what it switches of each one's."""

    data: facts.Undone
    trials: list[Trial]
    sessions: dict[str, list[_Switched]]

    @property
    def changes(self) -> list[Change]:
        return changes_to_write(facts.changes_of(self.data["report"]), self.trials)

    @property
    def trial_ids(self) -> list[str]:
        """The one that landed last comes first."""
        positions = {entry.trial: entry.position for switched in self.sessions.values() for entry, _ in switched}
        return sorted(positions, key=positions.__getitem__, reverse=True)


def record_of_undo(house: House, parts: list[ChangePart], changes: list[Change], by: str) -> UndoRecord:
    """The record of changes that take these parts out."""
    trials, paths = _trials(house, parts), {part["path"] for part in parts}
    made = _folders_near(paths, [folder for trial in trials for folder in trial.made_folders])
    removed = _folders_near(paths, [folder for trial in trials for folder in trial.removed_folders])
    restored = sorted(set(removed).difference(made))
    data = facts.Undone(
        by=by, parts=parts, report=facts.report_of(changes), made_folders=restored, removed_folders=made
    )
    return UndoRecord(data, trials, _by_session(house, parts))


def record_of_redo(
    house: House, undo: Fact[facts.Undone], parts: list[ChangePart], changes: list[Change], by: str
) -> UndoRecord:
    """The record of changes that put these parts of an undo back."""
    data = facts.Undone(
        by=by,
        parts=parts,
        report=facts.report_of(changes),
        made_folders=undo.data["removed_folders"],
        removed_folders=undo.data["made_folders"],
        undo=undo.seq,
    )
    return UndoRecord(data, _trials(house, parts)[::-1], _by_session(house, parts))


def write_undo(tx: Transaction, record: UndoRecord) -> None:
    """Write an undo, and tell its sessions."""
    seq, changes = tx.undo(record.data, record.trials).seq, facts.changes_of(record.data["report"])
    for session, switched in record.sessions.items():
        text = _news_of_undo(tx.house, [entry for entry, _ in switched], changes)
        deferred = sorted({entry.change.path for entry, whole in switched if whole and entry.reason == "deferred"})
        tx.append(session, facts.REVIEWED, facts.Reviewed(did="undid", deferred=deferred, within=seq, text=text))


def write_redo(tx: Transaction, record: UndoRecord) -> None:
    """Write a redo, and tell its sessions."""
    seq = tx.redo(record.data, record.trials).seq
    for session, switched in record.sessions.items():
        tx.append(session, facts.REVIEWED, _news_of_redo(switched, seq))


def note_manual_redo(tx: Transaction, undo: Fact[facts.Undone], changes: list[Change]) -> None:
    """Record that the person has reversed an undo in some files. A session that hasn't heard of it hears the rest."""
    house = tx.house
    paths = {path for change in changes for path in house.history.all_tied_to(change.path)}
    parts = [part for part in standing_parts(house, undo) if part["path"] in paths]
    report = facts.report_of(changes)
    data = facts.Undone(
        by="hand", parts=parts, report=report, made_folders=[], removed_folders=[], undo=undo.seq, by_hand=True
    )
    seq = tx.redo(data, _trials(house, parts)[::-1]).seq
    still_undone = _by_session(house, standing_parts(house, undo))
    for session, switched in _by_session(house, parts).items():
        news = _news_of_redo(switched, seq)
        if undo.data.get("branch", "") != branch_of(house.root):  # the person hasn't changed their mind
            news["text"] = _news_of_another_branch(switched)
        elif not _has_heard_of(house, session, undo):
            entries = [entry for entry, _ in still_undone.get(session, ())]
            news["text"] = _news_of_undo(house, entries, facts.changes_of(undo.data["report"])) if entries else ""
            news["replaces"] = undo.seq
        tx.append(session, facts.REVIEWED, news)


def standing_parts(house: House, undo: Fact[facts.Undone]) -> list[ChangePart]:
    """The parts of an undo that a redo would put back: all but those that the person has brought back by hand."""
    paths = set(house.history.where_undo_stands(undo.seq, (part["path"] for part in undo.data["parts"])))
    return [part for part in undo.data["parts"] if part["path"] in paths]


def _has_heard_of(house: House, session: str, undo: Fact[facts.Undone]) -> bool:
    later = house.ledger.of(session, facts.REVIEWED, after=undo.seq)
    told_in = [fact for fact in later if fact.data.get("replaces", fact.data["within"]) == undo.seq]
    return not told_in or has_heard(house, session, told_in[-1].seq)


def _news_of_redo(switched: list[_Switched], seq: int) -> facts.Reviewed:
    paths = listed(sorted({entry.change.path for entry, _ in switched}))
    text = f"The person took back their undo in {paths}, so that change is in place again."
    return facts.Reviewed(did="redid", deferred=[], within=seq, text=text)


def _news_of_another_branch(switched: list[_Switched]) -> str:
    paths = listed(sorted({entry.change.path for entry, _ in switched}))
    return f"The person undid your change to {paths} on another branch. The one that is now checked out still has it."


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
    still_changed = set(house.history.paths_of_session(undone[0].session)).intersection(paths)
    partly_undone = {tied for path in still_changed for tied in house.history.all_tied_to(path)}
    if lines := diff_for_agent(house, [change for change in changes if change.path in partly_undone]):
        return f"{news} Your other changes stay. The undo did this:\n{lines}"
    return news


def _folders_near(paths: Iterable[str], folders: Sequence[str]) -> list[str]:
    """Those of the folders that hold one of the paths, or are in the place of one, and those inside such folders."""
    on_the_way = {path[:at] for path in paths for at, character in enumerate(f"{path}/") if character == "/"}
    near = on_the_way.intersection(folders)
    return sorted({folder for folder in folders if not near.isdisjoint(folders_down_to(folder))})
