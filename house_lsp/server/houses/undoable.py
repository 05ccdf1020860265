"""The changes that can still be undone, whether they were unasked, approved or kept."""

from datetime import datetime

from house_lsp.gate.reports import queries
from house_lsp.gate.review.cache import PromptId
from house_lsp.ledger.records import Trial
from house_lsp.rules.text import counted, listed, one_line
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.actions import action, titled
from house_lsp.server.protocol.snapshot import Json

PAGE = 100


def latest(served: ServedHouse, most: int) -> tuple[list[Json], int]:
    """With how many there are in all."""
    trials, count = queries.undoable(served.house, most)
    return [_past(served, trial) for trial in trials], count


def _past(served: ServedHouse, trial: Trial) -> Json:
    root, paths = served.traits.addresses.file(), list(map(one_line, trial.paths))
    standing, at = queries.review_state(served.house, trial.id), trial.settled_at or trial.at
    undo, more = action("undo", trial.id, root=root), []
    if len(paths) > 1:
        undo["confirm"] = (
            f"Undo this change to {counted(len(paths), 'file')} ({listed(paths, 3)})? Redo brings it back."
        )
    if trial.reverts or not standing:
        whose = ["your revert of a command's change"]
    else:
        prompt = PromptId(trial.session, standing.prompt)
        whose = [
            "unreviewed" if standing.unreviewed else "reviewed",
            served.review.label(prompt),
        ]
        whole = titled(
            action("undoPrompt", session=prompt.session, prompt=prompt.number, root=root), "Undo all of its prompt"
        )
        more = [
            whole | {"confirm": f"Undo everything of {whose[1]}, even what you kept or approved? Redo brings it back."}
        ]
    return {
        "id": trial.id,
        "root": root,
        "at": at,
        "label": listed(paths, 3) or "no file",
        "detail": " · ".join([f"{datetime.fromisoformat(at).astimezone():%b %d, %H:%M}", *whose]),
        "actions": [undo, *more, action("showDiff", trial.id, root=root)],
    }
