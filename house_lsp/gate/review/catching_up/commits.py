"""A person's commit keeps the changes that it brings. An agent's commit hides nothing, however it is rewritten."""

import math
import os
from collections.abc import Iterator
from functools import cache, partial
from itertools import takewhile

from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.review import keep
from house_lsp.gate.review.absent import present_stitches
from house_lsp.gate.review.catching_up.commit_search import CommitSearch, KnownCommit
from house_lsp.gate.review.catching_up.renames import follow_renames
from house_lsp.gate.review.git_files import name_in, read_blob
from house_lsp.gate.review.replay import Replay, finder_for, replays
from house_lsp.gate.review.selection import Selection, wanted_by
from house_lsp.gate.transaction import transaction
from house_lsp.ledger.history import WAITING, HistoryEntry
from house_lsp.ledger.mark_kinds import COMMITS_SEEN, CommitsSeen
from house_lsp.ledger.store import timestamp
from house_lsp.rules.change import Version
from house_lsp.rules.diff.stitches import Stitch, StitchName
from house_lsp.workspace.git.commit_log import log_changes
from house_lsp.workspace.git.dot_git import enclosing_repository, fingerprint
from house_lsp.workspace.git.history import GitHistory
from house_lsp.workspace.git.lfs import behind_pointer
from house_lsp.workspace.git.repository import Commit, CommitReader, git_mode

_MOST_MOVES_OF_HEAD = 200
_MOST_REPLAYS = 6  # for one line of commits, however long


def keep_committed_changes(house: House, repository: CommitReader, paths: list[str]) -> None:
    """Keep what the person's new commits bring to these paths.

    While git hasn't moved, this starts no process and reads no file's lines.
    """
    top = repository.top
    # Whose a commit is, is known once the command that may have made it has ended.
    running_since = in_flight.earliest_start(house)
    stamp: list[object] = [*fingerprint(top), running_since]
    seen = house.marks.get(COMMITS_SEEN, top) or CommitsSeen(stamp=[], commits=[])
    if stamp == seen.stamp:
        return
    waiting_since = [entry.at for path in paths for entry in house.history.landings(WAITING, path, most=1)]
    if not waiting_since:
        return
    follow_renames(house, paths, in_a_hurry=True)
    paths = sorted({tied for path in paths for tied in house.history.all_tied_to(path)})
    commits = repository.commits_among(_MOST_MOVES_OF_HEAD)
    commits = [commit for commit in commits if running_since is None or commit.at < int(running_since)]
    new = [
        number
        for number, commit in enumerate(commits)
        if commit.id not in seen.commits
        and _end_of(commit) > min(waiting_since)
        and not house.history.is_agents_commit(commit.id)
    ]
    for numbers in _read_together(repository, commits, new, [name_in(house, repository, path) for path in paths]):
        _keep_what_they_bring(house, repository, commits, numbers, paths)
    with transaction(house) as tx:
        tx.set_mark(COMMITS_SEEN, top, CommitsSeen(stamp, [commit.id for commit in commits]))


def committed_paths(house: House, selection: Selection, paths: list[str]) -> set[str]:
    """The paths in which the latest commit holds some of the selected changes."""
    wanted = wanted_by(house, selection._replace(reviewed=selection.is_of_changes))
    committed: set[str] = set()
    for top, inside in by_repository(house, paths).items():
        with GitHistory(top) as repository:
            tree = _tree(house, repository, "HEAD", inside)
            for replay in replays(house, inside, finder_for(house, wanted)):
                replay.play(replay.history)
                if _stitches_in(house, replay, repository, tree):
                    committed.update(replay.paths)
    return committed


def by_repository(house: House, paths: list[str]) -> dict[str, list[str]]:
    """The paths that lie in a git repository, by its top."""
    by_folder: dict[str, list[str]] = {}
    for path in paths:
        by_folder.setdefault(path.rpartition("/")[0], []).append(path)

    @cache
    def top_of(folder: str) -> str | None:
        absolute = house.disk.absolute(folder).rstrip("/")
        if folder and not os.path.lexists(f"{absolute}/.git"):
            return top_of(folder.rpartition("/")[0])
        return enclosing_repository(absolute)

    by_top: dict[str, list[str]] = {}
    for folder, inside in by_folder.items():
        if top := top_of(folder):
            by_top.setdefault(top, []).extend(inside)
    return by_top


def _read_together(
    repository: CommitReader, commits: list[Commit], numbers: list[int], names: list[str]
) -> list[list[int]]:
    """The numbers of some commits, in groups. Each costs a replay of its files, so a long line is cut in a few.

    Of many commits, a group that changes none of the named files is left out.
    """
    if len(numbers) <= _MOST_REPLAYS:
        return [[number] for number in numbers]
    walk = ["--no-walk", "--ignore-missing", *(commits[number].id for number in numbers)]
    logged = log_changes(repository, walk, names)
    parents, named = {commit.id: commit.parent for commit in logged}, set(names)
    unrelated = {commit.id for commit in logged if named.isdisjoint(commit.files)}
    lines: list[list[int]] = []
    for number in numbers:
        if lines and parents.get(commits[number].id) == commits[lines[-1][-1]].id:
            lines[-1].append(number)
        else:
            lines.append([number])
    groups: list[list[int]] = []
    for line in lines:
        size = math.ceil(len(line) / _MOST_REPLAYS)
        groups += (line[start : start + size] for start in range(0, len(line), size))
    return [group for group in groups if any(commits[number].id not in unrelated for number in group)]


def _keep_what_they_bring(
    house: House, repository: CommitReader, commits: list[Commit], numbers: list[int], paths: list[str]
) -> None:
    """Keep what the last of these commits has, and neither the first's parent nor an agent's earlier commit had."""
    first, number = commits[numbers[0]], numbers[-1]
    commit, from_it_on = commits[number], {later.id for later in commits[number:]}
    tree, parent = (_tree(house, repository, revision, paths) for revision in (commit.id, f"{first.id}^"))
    if not (changed := [path for path in paths if tree.get(path) != parent.get(path)]):
        return
    agents_commits = _agents_commits(house, repository, commits[:number], paths)
    find = finder_for(house, WAITING)

    def lines_brought() -> Iterator[tuple[Replay, set[StitchName]]]:
        for then in replays(house, changed, find):
            then.play(_history_until(then.history, commit, from_it_on, tree))
            brought = _stitches_in(house, then, repository, tree) - _stitches_in(house, then, repository, parent)
            if not brought:
                continue
            fresh_replay = partial(Replay, house, then.paths[0], find, then.branches)
            by_agents = CommitSearch(house, repository, fresh_replay(), agents_commits).run()
            now = fresh_replay().to_now()
            now.foreign = set()  # the commit may be on another branch than the one that is checked out
            yield now, brought - {stitch.name for stitch in by_agents}

    keep.keep_committed(house, commit.id, lines_brought, even_if_absent=True)


def _history_until(
    history: list[HistoryEntry], commit: Commit, from_it_on: set[str], tree: dict[str, str]
) -> list[HistoryEntry]:
    """What happened to a file before a commit. A rename that the commit has may have been noticed only after it."""
    # Git's clock counts whole seconds. Within the commit's own, what landed on top of it came after it.
    earlier = list(takewhile(lambda entry: entry.at < _end_of(commit) and entry.head not in from_it_on, history))
    renames = list(takewhile(lambda entry: entry.kind == "moved", history[len(earlier) :]))[:2]
    is_committed = all((entry.change.path in tree) == bool(entry.change.after) for entry in renames)
    return earlier + renames if is_committed else earlier


def _agents_commits(
    house: House, repository: CommitReader, commits: list[Commit], paths: list[str]
) -> list[KnownCommit]:
    """Those that an agent made, with their changes. A reword, a squash or a rebase brings the same lines again."""
    ids = [commit.id for commit in commits if house.history.is_agents_commit(commit.id)]
    names = [name_in(house, repository, path) for path in paths]
    # A command's change is recorded after the commit that the same command made, so these may hold any landing.
    return [
        KnownCommit(changes, None) for changes in (log_changes(repository, ["--no-walk", *ids], names) if ids else ())
    ]


def _tree(house: House, repository: CommitReader, revision: str, paths: list[str]) -> dict[str, str]:
    by_name = {name_in(house, repository, path): path for path in paths}
    return {by_name[name]: entry for name, entry in repository.tree(revision, list(by_name)).items() if name in by_name}


def _end_of(commit: Commit) -> str:
    return timestamp(commit.at + 1)


def _stitches_in(house: House, replay: Replay, repository: CommitReader, tree: dict[str, str]) -> set[StitchName]:
    """Go on to a commit's files, and return which of the replay's changes are in them."""
    for path in replay.paths:
        data, mode = None, 0
        if entry := tree.get(path):
            data = behind_pointer(read_blob(repository, entry), repository.top, house.contents)
            mode = int(entry.split()[0], 8)
        own = next((body for file in replay.lineage.files if (body := file.body()) and body.path == path), None)
        # Git keeps one bit of a mode, and may keep LF for a file's CRLF.
        if own and git_mode(Version("", own.mode)) == f"{mode:o}":
            mode = own.mode
        if own and data and b"\r" not in data and own.lines and own.lines[0].endswith("\r\n"):
            data = data.replace(b"\n", b"\r\n")
        replay.see(path, data, mode)
    return {stitch.name for stitch in _shown_stitches(replay)}


def _shown_stitches(replay: Replay) -> Iterator[Stitch]:
    for file in replay.lineage.files:
        yield from present_stitches(replay, file, file.difference(replay.chosen(file, unreviewed=True)).hunks)
