"""The changes that can still be undone, whether they were unasked, approved or kept."""

from datetime import datetime

from house_lsp.gate.reports import queries
from house_lsp.gate.review.cache import PromptId
from house_lsp.ledger.records import Trial
from house_lsp.rules.text import counted, listed, one_line
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.arguments import FileArguments, UndoArguments
from house_lsp.server.protocol.messages import HistoryReply, UndoableEntry


def latest_changes(served: ServedHouse, most: int) -> HistoryReply:
    trials, total = queries.undoable(served.house, most)
    return HistoryReply([_entry(served, trial) for trial in trials], more=total - len(trials))


def _entry(served: ServedHouse, trial: Trial) -> UndoableEntry:
    root, paths = served.traits.addresses.file(), list(map(one_line, trial.paths))
    at = trial.settled_at or trial.at
    undo = action("undo", UndoArguments(id=trial.id, root=root))
    if len(paths) > 1:
        files = f"{counted(len(paths), 'file')} ({listed(paths, 3)})"
        undo = undo.confirmed_by(f"Undo this change to {files}? Redo brings it back.")
    actions = [undo]
    details = [f"{datetime.fromisoformat(at).astimezone():%b %d, %H:%M}"]
    review_state = queries.review_state(served.house, trial.id)
    if trial.reverts or not review_state:
        details.append("your revert of a change that you were asked about")
    else:
        label = served.review.label_of(PromptId(trial.session, review_state.prompt))
        details += ["unreviewed" if review_state.unreviewed else "reviewed", label]
        whole_prompt = UndoArguments(session=trial.session, prompt=review_state.prompt, root=root)
        question = f"Undo everything of {label}, even what you kept or approved? Redo brings it back."
        actions.append(action("undoPrompt", whole_prompt, "Undo all of its prompt").confirmed_by(question))
    actions.append(action("showDiff", FileArguments(id=trial.id, root=root)))
    return UndoableEntry(trial.id, root, at, listed(paths, 3) or "no file", " · ".join(details), actions)
