"""A person's commit keeps the changes that it brings. An agent's commit hides nothing."""

import os
from collections.abc import Callable, Iterator
from itertools import takewhile

from house_lsp import limits
from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.review import keep
from house_lsp.gate.review.replay import Replay, finder_for, replays
from house_lsp.gate.review.selection import Selection, wanted_by
from house_lsp.gate.transaction import transaction
from house_lsp.ledger.history import WAITING
from house_lsp.ledger.mark_kinds import COMMITS_SEEN, CommitsSeen
from house_lsp.ledger.store import timestamp
from house_lsp.platform import slashed
from house_lsp.rules.change import Version
from house_lsp.rules.diff.stitches import ChangeId, Stitch
from house_lsp.workspace.git.dot_git import enclosing_repository, fingerprint
from house_lsp.workspace.git.history import GitHistory
from house_lsp.workspace.git.lfs import behind_pointer
from house_lsp.workspace.git.repository import Commit, CommitReader, git_mode

_MOST_MOVES = 200

LineLabel = tuple[ChangeId | None, str]


def keep_committed_changes(house: House, open_reader: Callable[[str], CommitReader] = GitHistory) -> bool:
    """Keep what the person's new commits hold, and say whether there was any.

    While git hasn't moved, this starts no process and reads no file's lines. A hook must pass `Repository`, since it
    can't wait for GitPython's import.
    """
    kept = False
    for top, paths in _by_repository(house, house.history.paths(WAITING)).items():
        with open_reader(top) as repository:
            kept |= _note(house, repository, paths)
    return kept


def committed_paths(house: House, selection: Selection, paths: list[str]) -> set[str]:
    """The paths in which the latest commit holds some of the selected changes."""
    wanted, found = wanted_by(house, selection._replace(reviewed=selection.is_of_changes)), set()
    for top, some in _by_repository(house, paths).items():
        with GitHistory(top) as repository:
            tree = _tree(house, repository, "HEAD", some)
            for replay in replays(house, some, finder_for(house, wanted)):
                replay.play(replay.history)
                if _held(house, replay, repository, tree):
                    found.update(replay.paths)
    return found


def _by_repository(house: House, paths: list[str]) -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for path in paths:
        folders.setdefault(os.path.dirname(path), []).append(path)
    tops: dict[str, list[str]] = {}
    for folder, inside in folders.items():
        if top := enclosing_repository(house.disk.absolute(folder).rstrip("/")):
            tops.setdefault(top, []).extend(inside)
    return tops


def _note(house: House, repository: CommitReader, paths: list[str]) -> bool:
    top = repository.top
    # Whose a commit is, is known once the command that may have made it has ended.
    running = in_flight.earliest_start(house)
    stamp: list[object] = [*fingerprint(top), running]
    seen = house.marks.get(COMMITS_SEEN, top) or CommitsSeen(stamp=[], commits=[])
    if stamp == seen.stamp:
        return False
    kept = False
    commits = [one for one in repository.commits_among(_MOST_MOVES) if running is None or one.at < int(running)]
    first = min(entry.at for path in paths for entry in house.history.landings(WAITING, path, most=1))
    for at, commit in enumerate(commits):
        if commit.id not in seen.commits and _end_of(commit) > first and not house.history.is_agents_commit(commit.id):
            kept |= _keep_what_it_brings(house, repository, commits[at:], paths)
    with transaction(house) as tx:
        tx.set_mark(COMMITS_SEEN, top, CommitsSeen(stamp, [commit.id for commit in commits]))
    return kept


def _keep_what_it_brings(house: House, repository: CommitReader, from_it_on: list[Commit], paths: list[str]) -> bool:
    commit, later = from_it_on[0], {one.id for one in from_it_on}
    tree, parent = (_tree(house, repository, revision, paths) for revision in (commit.id, f"{commit.id}^"))
    find, kept = finder_for(house, WAITING), []
    with transaction(house) as tx:
        for then in replays(house, [path for path in paths if tree.get(path) != parent.get(path)], find):
            # Git's clock counts whole seconds. Within the commit's own, what landed on top of it came after it.
            then.play(takewhile(lambda entry: entry.at < _end_of(commit) and entry.head not in later, then.history))
            brought = _held(house, then, repository, tree) - _held(house, then, repository, parent)
            now = Replay(house, then.paths[0], find).to_now()
            waiting = (one for file in now.lineage.files for one in now.chosen(file, unreviewed=True))
            if stitches := [one for one in waiting if (one.source, one.label) in brought]:
                kept.append((now, stitches))
        if kept:
            keep.record_keep(tx, kept, f"your commit {commit.id[:7]}")
    return bool(kept)


def _tree(house: House, repository: CommitReader, revision: str, paths: list[str]) -> dict[str, str]:
    inside = {slashed.relpath(house.disk.absolute(path), repository.top): path for path in paths}
    return {inside[name]: entry for name, entry in repository.tree(revision, list(inside)).items() if name in inside}


def _end_of(commit: Commit) -> str:
    return timestamp(commit.at + 1)


def _file(house: House, repository: CommitReader, entry: str | None) -> tuple[bytes | None, int]:
    if entry is None:
        return None, 0
    mode, blob = entry.split()[0], entry.split()[-1]
    data = bytearray()
    for chunk in repository.blob(blob):
        data += chunk if len(data) <= limits.KEPT_BYTES else b""
    return behind_pointer(bytes(data), repository.top, house.contents), int(mode, 8)


def _held(house: House, replay: Replay, repository: CommitReader, tree: dict[str, str]) -> set[LineLabel]:
    """The replay's changes that are in a commit's files."""
    for path in replay.paths:
        data, mode = _file(house, repository, tree.get(path))
        own = next((body for file in replay.lineage.files if (body := file.body()) and body.path == path), None)
        # Git keeps one bit of a mode, and may keep LF for a file's CRLF.
        if own and git_mode(Version("", own.mode)) == f"{mode:o}":
            mode = own.mode
        if own and data and b"\r" not in data and own.lines and own.lines[0].endswith("\r\n"):
            data = data.replace(b"\n", b"\r\n")
        replay.see(path, data, mode)
    return {(stitch.source, stitch.label) for stitch in _shown(replay)}


def _shown(replay: Replay) -> Iterator[Stitch]:
    for file in replay.lineage.files:
        for run in file.difference(replay.chosen(file, unreviewed=True)).hunks:
            yield from run.stitches
