"""Counting what waits in each file, for the tally."""

from collections.abc import Iterator

from house_lsp.gate.house import House
from house_lsp.gate.review.branches import Checkout
from house_lsp.gate.review.catching_up.manual_redos import MOST_UNDOS
from house_lsp.gate.review.file_stamps import FileStamps, spelled
from house_lsp.gate.review.hunks import shown_by
from house_lsp.gate.review.replay import Replay, finder_for, replays
from house_lsp.ledger.history import WAITING, HistoryEntry
from house_lsp.ledger.mark_kinds import ReviewCount
from house_lsp.rules.change import Version
from house_lsp.rules.diff.changed_file import are_unnamed


def count_files(house: House, among: set[str] | None) -> Iterator[ReviewCount]:
    """A count for each file that may wait, or each `among` some paths.

    Lately undone files get one too, so that they aren't searched for a Ctrl+Z until they change.
    """
    undone = (entry.change.path for entry in house.history.standing_undos(MOST_UNDOS))
    paths = {*house.history.paths_with_destinations(WAITING), *undone}
    stamps = FileStamps(house.disk)
    for replay in replays(house, sorted(paths if among is None else paths & among), finder_for(house, WAITING)):
        try:
            stamp = stamps.of(replay.paths)  # before the files are read
            now = {path: house.disk.file_at(path) for path in replay.paths}
        except OSError:
            if replay.wanted:
                raise
            yield ReviewCount(replay.paths, [], "unreadable", is_edited=True, rests_on_git=False)
            continue
        here, lasts = replay.branches.checked_out, filter(None, map(house.history.last_entry, replay.paths))
        count = ReviewCount(
            replay.paths,
            stamp,
            spelled(now.values()),
            is_edited=any(last.change.after != now[last.change.path] for last in lasts),
            rests_on_git=any(here.is_another_branch_than(Checkout.of(entry)) for entry in replay.history),
        )
        if not replay.wanted:
            yield count
        elif not count.rests_on_git and (only := _only_change(replay, now)):
            yield count._replace(
                files=1, unnamed=int(are_unnamed({only.reason})), prompts=[f"{only.session} {only.prompt}"]
            )
        else:
            files = [traced.review for traced in shown_by(replay.to_now(), WAITING)]
            writers = (writer for file in files for hunk in file.hunks for writer in hunk.writers)
            yield count._replace(
                versions=spelled(replay.now.values()),
                files=len(files),
                unnamed=sum(file.is_unnamed for file in files),
                flagged=sum(bool(file.flags) for file in files),
                prompts=sorted({f"{session} {prompt}" for session, prompt in writers}),
            )


def _only_change(replay: Replay, now: dict[str, Version | None]) -> HistoryEntry | None:
    """The landing that is all that has happened to a file, if one is. It surely shows, so no line need be traced."""
    match replay.steps(replay.history):
        case [[only]] if len(now) == 1 and only in replay.wanted.values() and not only.kept and not only.flags:
            return only if only.change.before != only.change.after == now[only.change.path] else None
    return None
