"""Work leaves the review once it has reached a remote's default branch, unless an agent put it there."""

from collections.abc import Iterator, Sequence

from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.review.catching_up.commit_search import CommitSearch, KnownCommit
from house_lsp.gate.review.git_files import name_in
from house_lsp.gate.review.replay import Replay, replays
from house_lsp.gate.transaction import Transaction, transaction
from house_lsp.ledger import facts
from house_lsp.ledger.history import WAITING, HistoryEntry
from house_lsp.ledger.mark_kinds import MERGES_SEEN
from house_lsp.ledger.records import Observed
from house_lsp.rules.diff.stitches import Stitch
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.default_branch import ArrivedCommits, arrivals_since, default_branches, remotes_changed_at
from house_lsp.workspace.git.dot_git import fingerprint
from house_lsp.workspace.git.repository import CommitReader

# How far a forge's clock may be from this machine's.
_CLOCK_SECONDS = 10
# That a file is there, and whether its last line has an end, go wherever its lines do.
_INCIDENTAL_LABELS = ("+file", "+bare", "-bare")


class _MergedPart(NamedTuple):
    commit: str
    part: facts.ChangePart


def asked_entries(house: House) -> list[HistoryEntry]:
    """The changes that are on disk while their questions are open."""
    topics = (question.topic for question in house.views.open_questions())
    return [entry for topic in topics if isinstance(topic, Observed) for entry in house.history.of_trial(topic.trial)]


def note_merges(house: House, repository: CommitReader, paths: list[str]) -> None:
    """Record which of the changes on these paths are merged, and close their questions.

    While git hasn't moved, this starts no process and reads no file's lines.
    """
    top = repository.top
    if not (remotes_stamp := remotes_changed_at(top)):
        return
    # Who pushed or merged is known once the command that may have done it has ended.
    running_since = in_flight.earliest_start(house)
    stamp: list[object] = [remotes_stamp, *fingerprint(top), running_since]
    if stamp == house.marks.get(MERGES_SEEN, top):
        return
    for branch in default_branches(repository):
        if merged := _merged_into(house, repository, branch, paths, running_since):
            with transaction(house) as tx:
                _record(tx, branch, merged)
    with transaction(house) as tx:
        tx.set_mark(MERGES_SEEN, top, stamp)


def _merged_into(
    house: House, repository: CommitReader, branch: str, paths: list[str], running_since: float | None
) -> list[_MergedPart]:
    asked: dict[str, list[HistoryEntry]] = {}
    for entry in asked_entries(house):
        asked.setdefault(entry.change.path, []).append(entry)

    def unsettled(path: str) -> list[HistoryEntry]:
        return [*house.history.landings(WAITING, path), *asked.get(path, ())]

    if not (entries := [entry for path in paths for entry in unsettled(path)]):
        return []
    since = int(min(entry.seconds for entry in entries))
    arrivals = arrivals_since(repository, branch, since, [name_in(house, repository, path) for path in paths])
    arrivals = [arrival for arrival in arrivals if running_since is None or arrival.update.at < int(running_since)]
    by_agents = _AgentsPublishing(house, arrivals, min(entry.position for entry in entries))
    commits = [KnownCommit(commit, arrival.update.at) for arrival in arrivals for commit in arrival.commits]
    changed = {name for commit in commits if not by_agents.pushed(commit) for name in commit.changes.files}
    merged: list[_MergedPart] = []
    for replay in replays(house, [path for path in paths if name_in(house, repository, path) in changed], unsettled):
        found = CommitSearch(house, repository, replay, commits).run()
        by_others = {
            stitch: commit
            for stitch, commit in found.items()
            if stitch.source and not by_agents.published(commit, replay.entries[stitch.source])
        }
        merged += _parts(replay, by_others)
    return merged


class _AgentsPublishing:
    """Says which commits of a default branch an agent put there. In doubt, it did."""

    def __init__(self, house: House, arrivals: Sequence[ArrivedCommits], after_seq: int) -> None:
        published = house.ledger.after(after_seq, facts.PUBLISHED)
        tips = {tip for fact in published for tip in fact.data["pushed"]}
        self._pushed: set[str] = set()
        for arrival in arrivals:
            ids = [commit.id for commit in arrival.commits]
            last = max((number for number, id in enumerate(ids) if id in tips), default=-1)
            self._pushed.update(ids[: last + 1])
        made_at = [commit.at for arrival in arrivals for commit in arrival.commits]
        requests = (fact for fact in published if "merging_since" in fact.data)
        self._merge_requests = [(fact.seq, _when_merged(fact.data, made_at)) for fact in requests]

    def pushed(self, commit: KnownCommit) -> bool:
        return commit.changes.id in self._pushed

    def published(self, commit: KnownCommit, entry: HistoryEntry) -> bool:
        """Whether it was an agent that put this commit there, as far as one landing goes."""
        later_requests = (times for seq, times in self._merge_requests if seq > entry.position)
        return self.pushed(commit) or any(start <= commit.changes.at <= end for start, end in later_requests)


def _when_merged(request: facts.Published, made_at: list[int]) -> tuple[float, float]:
    """When a forge may have made the commit that an agent asked for. If it made none at once, a queue may, any time."""
    start, end = request["merging_since"] - _CLOCK_SECONDS, request.get("merging_until", 0) + _CLOCK_SECONDS
    return start, end if any(start <= at <= end for at in made_at) else float("inf")


def _parts(replay: Replay, merged: dict[Stitch, KnownCommit]) -> Iterator[_MergedPart]:
    """A landing of which nothing is left is named whole, with the last commit that brought some of it."""
    by_commit: dict[str, list[Stitch]] = {}
    for stitch, commit in sorted(merged.items(), key=lambda pair: pair[1].changes.at):
        by_commit.setdefault(commit.changes.id, []).append(stitch)
    kept = {source: set(entry.kept) for source, entry in replay.wanted.items()}
    recorded: set[Stitch] = set()

    def is_settled(stitch: Stitch) -> bool:
        was_kept = stitch.source is not None and stitch.label in kept[stitch.source]
        return bool(stitch.undos) or was_kept or stitch in recorded or stitch.label in _INCIDENTAL_LABELS

    for commit_id, stitches in by_commit.items():
        yield from (_MergedPart(commit_id, part) for part in replay.parts(stitches, is_settled))
        recorded.update(stitches)


def _record(tx: Transaction, branch: str, merged: list[_MergedPart]) -> None:
    """A question closes once all of its change is merged. Until then, none of that change counts as merged."""
    house = tx.house
    whole = {(part["trial"], part["path"]) for _, part in merged if "marks" not in part}
    for question in house.views.open_questions():
        if isinstance(question.topic, Observed) and all((question.trial, path) in whole for path in question.paths):
            tx.close_into_review(question, "upstream")
    by_commit: dict[str, list[facts.ChangePart]] = {}
    for commit, part in merged:
        if house.views.trial_state(part["trial"]) == "landed":
            by_commit.setdefault(commit, []).append(part)
    for commit, parts in by_commit.items():
        tx.append(None, facts.MERGED, facts.Merged(branch=branch, commit=commit, parts=parts))
