"""The index: what the workspace held at its last scan, and so what has changed since."""

import os
import time
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from house_lsp.ledger.store import timestamp
from house_lsp.platform import slashed
from house_lsp.rules.change import Change, Version, squash
from house_lsp.rules.config.policy import Policy
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.git.dot_git import enclosing_repository, fingerprint, has_dot_git, shared_git_folder
from house_lsp.workspace.git.jj import Jj, JjOperation, enclosing_jj
from house_lsp.workspace.git.repository import Repository, tracked_among
from house_lsp.workspace.ignore import IGNORE_FILE, folder_rules, rules_above
from house_lsp.workspace.index.backups import Backups, fetch_from_git, with_line_ends_restored
from house_lsp.workspace.index.git_moves import changes_beyond_git
from house_lsp.workspace.index.git_position import Position, position_of
from house_lsp.workspace.index.jj_moves import changes_beyond_jj, moves_among
from house_lsp.workspace.index.newly_ignored import deletions_among_newly_ignored
from house_lsp.workspace.index.newly_tracked import folders_that_hide_tracked_files
from house_lsp.workspace.index.scan import Scan
from house_lsp.workspace.index.store import Folders
from house_lsp.workspace.watch import resident_process
from house_lsp.workspace.watch.client import changed_since

if TYPE_CHECKING:
    from house_lsp.workspace.index.put_away import PutAwayEdit

# It goes up when the house comes to look at other files than before, so that an earlier index is swept afresh.
_COVERAGE = 4


class ScanResult(NamedTuple):
    """What changed between two scans, and where git stood at both. `Index.edits` makes the changes fit for a trial."""

    changes: list[Change]
    made_folders: list[str]
    removed_folders: list[str]
    before: dict[str, Position]
    after: dict[str, Position]
    ignored: list[str]  # the paths among the changes that git ignores
    sizes: dict[str, int]  # what the changed files that git had vouched for measured
    hinted: bool  # whether it went by the watcher's word
    jj: Jj | None = None
    jj_operations: Sequence[JjOperation] = ()  # those between the two scans
    squashed: Sequence[str] = ()  # the revisions that a command's words say it has squashed
    put_away: Mapping[str, Collection[str]] = {}  # by path, the commits that `Index.set_apart` has accounted for

    def shares_stashes(self) -> bool:
        """Whether a repository has linked worktrees, which all see the same stashes."""
        return any(os.path.isdir(os.path.join(shared_git_folder(top), "worktrees")) for top in self.after)

    def drops_a_stash(self) -> bool:
        return any(set(was.stashes) - set(self.after.get(top, was).stashes) for top, was in self.before.items())

    def adds_a_stash(self) -> bool:
        return any(set(now.stashes) - set(self.before.get(top, now).stashes) for top, now in self.after.items())

    def may_put_away(self) -> bool:
        """Whether there is a new stash, or HEAD has moved often enough to make a commit and leave it."""
        moved = (now.moves - self.before.get(top, now).moves for top, now in self.after.items())
        return self.adds_a_stash() or any(count > 1 for count in moved)

    def blind_to_stashes(self) -> "ScanResult":
        """As if the stashes that have gone were still there. Worktrees share them, so they may be another's."""
        after = {
            top: now._replace(stashes=[*now.stashes, *self.before.get(top, now).stashes])
            for top, now in self.after.items()
        }
        return self._replace(after=after)

    def commits(self) -> list[str]:
        """The commits that were made between the two scans."""
        earlier = {top: position.moves for top, position in self.before.items()}
        moved = [(top, count) for top, now in self.after.items() if (count := now.moves - earlier.get(top, 0)) > 0]
        commits = [commit for top, count in moved for commit in Repository(top).commits_among(count)]
        if self.jj:
            commits += self.jj.commits_among(self.jj_operations)
        return [commit.id for commit in commits]


class Index:
    """Finds what has changed in the workspace since it was last asked.

    Hold `folders.db.transaction()` from a scan until what it found is in the ledger.
    """

    def __init__(self, disk: Disk, state: str) -> None:
        self._disk, self._state = disk, state
        self.folders = Folders(state)

    def scan_for_changes(self, policy: Policy, *, sweep: bool = False) -> ScanResult:
        """Bring the index up to date: from the watcher's hints if it vouches for them, else by a sweep."""
        folders, started = self.folders, timestamp(time.time())
        earlier, git_backups = folders.note("rules"), Backups(self._disk, ask_git=True)
        with resident_process.starting(self._disk.root, self._state):
            if not earlier:
                git_backups.tracked_folders()  # git is asked while the watches are set
        cursor, hints = changed_since(self._state, folders.note("cursor") or "")
        scan = Scan(
            self._disk,
            folders,
            earlier["above"] if earlier else [],
            Policy(protect=earlier["protect"]) if earlier else policy,
            Backups(self._disk, ask_git=False),
            afresh=False,
        )
        if earlier and (sweep or hints is None):
            scan.sweep()
        elif earlier and hints:
            scan.around(hints)
        has_moved = earlier and earlier.get("root") not in (None, self._disk.root)
        positions = {} if has_moved else folders.note("positions") or {}
        before = {top: Position(*position) for top, position in positions.items()}
        tops = {*before, *(self._disk.absolute(folder).rstrip("/") for folder in scan.repositories)}
        rescan = self._rescan_where_rules_changed(policy, scan.changes, tops, git_backups)
        tops |= {self._disk.absolute(folder).rstrip("/") for folder in rescan.repositories}
        after = self._positions(before, tops)
        hiding = folders_that_hide_tracked_files(self._disk.root, folders, before, after, is_first_scan=not earlier)
        for folder in hiding:
            rescan.again_in(folder)
        scan.store_covered_and_gone()
        folders.set_note("cursor", cursor)
        folders.set_note("at", started)
        ignored = {*scan.ignored, *rescan.ignored}
        ignored -= tracked_among(self._disk.root, list(ignored))
        changes = squash(scan.changes + rescan.changes)
        changes += deletions_among_newly_ignored(self._disk, folders, rescan.hidden, {it.path for it in changes})
        hinted = bool(earlier) and not sweep and hints is not None
        sizes = rescan.sizes | scan.sizes
        scanned = ScanResult(
            changes, scan.made_folders, scan.removed_folders, before, after, sorted(ignored), sizes, hinted
        )
        if jj := enclosing_jj(self._disk.root):
            return scanned._replace(jj=jj, jj_operations=self._new_operations(jj))
        return scanned

    def edits(self, scanned: ScanResult) -> list[Change]:
        """The changes that didn't follow git or jj, by SHA-256, with their bytes in the house's contents."""
        if not scanned.jj or not (moves := moves_among(scanned.jj, scanned.jj_operations)):
            return self._beyond_git(scanned)
        # Where jj shares its folder with git, it moves git's HEAD too, which then explains nothing.
        unmoved = {top: position for top, position in scanned.after.items() if top == scanned.jj.top}
        changes = self._beyond_git(scanned._replace(before=scanned.before | unmoved))
        return changes_beyond_jj(self._disk, scanned.jj, moves, changes)

    def as_if_git_had_not_moved(self, scanned: ScanResult, paths: Collection[str]) -> list[Change]:
        """The whole changes of some paths, by SHA-256."""
        changes = [change for change in scanned.changes if change.path in paths]
        return self.edits(scanned._replace(before=scanned.after, changes=changes))

    def set_apart(self, scanned: ScanResult, *, stashes: bool) -> tuple[list["PutAwayEdit"], ScanResult]:
        """The edits that were put away between the scans, and the rest. Without `stashes`, new ones are another's."""
        if not scanned.may_put_away():
            return [], scanned
        from house_lsp.workspace.index.put_away import put_away_between  # few commands put anything away

        edits: list[PutAwayEdit] = []
        left: dict[str, Version | None] = {}
        for top, after in scanned.after.items():
            if (before := scanned.before.get(top, after)) != after:
                with Repository(top) as repository:
                    own = after if stashes else after._replace(stashes=before.stashes)
                    found = put_away_between(self._disk, repository, before, own, scanned.changes, scanned.squashed)
                edits += found.edits
                left |= found.left
        holders: dict[str, list[str]] = {}
        for edit in edits:
            holders.setdefault(edit.change.path, []).extend(edit.holders)
        changes = [change._replace(before=left.get(change.path, change.before)) for change in scanned.changes]
        return edits, scanned._replace(changes=changes, put_away=holders)

    def _new_operations(self, jj: Jj) -> list[JjOperation]:
        earlier, latest = self.folders.note("jj"), jj.latest_operation()
        if earlier == latest:
            return []
        self.folders.set_note("jj", latest)
        return jj.operations_since(earlier) if earlier else []

    def _beyond_git(self, scanned: ScanResult) -> list[Change]:
        positions = scanned.before | scanned.after
        tops = sorted(positions, key=len, reverse=True)
        owned: dict[str | None, list[Change]] = {top: [] for top in tops if scanned.drops_a_stash()}
        for change in sorted(scanned.changes, key=lambda change: change.path):
            absolute = self._disk.absolute(change.path)
            owned.setdefault(next((top for top in tops if slashed.below(top, absolute)), None), []).append(change)
        found = owned.pop(None, [])
        for top in filter(None, owned):
            changes, before, after = owned[top], scanned.before.get(top), scanned.after.get(top)
            moved = after is not None and after != before
            versions = (version for change in changes for version in (change.before, change.after) if version)
            in_git = any(version.git_blob for version in versions)
            if not moved and not in_git:
                found += changes
                continue
            # A file may have been vouched for by a repository around the one that holds it now.
            around = [other for other in tops if slashed.below(other, top) is not None]
            holders = [Repository(other, positions[other].folder) for other in around]
            own = changes
            if after and moved:
                own = changes_beyond_git(
                    self._disk, holders[0], before, after, changes, scanned.squashed, scanned.put_away
                )
            seen = {change.path: change.before for change in changes}
            for path, old, new, *_ in own:
                size = scanned.sizes.get(path) if old == seen.get(path) else None
                old = with_line_ends_restored(self._disk, fetch_from_git(self._disk, old, holders), size)
                found.append(Change(path, old, fetch_from_git(self._disk, new, holders)))
            for repository in holders:
                repository.close()
        return [change for change in found if change.before != change.after]

    def _rescan_where_rules_changed(
        self, policy: Policy, changes: list[Change], tops: set[str], backups: Backups
    ) -> Scan:
        """Where the ignore rules or the protected paths have changed, ask again what is left out."""
        folders, root = self.folders, self._disk.root
        earlier = folders.note("rules")
        excludes = earlier["excludes"] if earlier else ""
        # Only in a repository: on a Mac with no developer tools, starting `git` opens a dialog.
        if not excludes and (repository_top := enclosing_repository(root)):
            excludes = Repository(repository_top).user_excludes()
        above = rules_above(root, excludes)
        now: dict[str, object] = {
            "above": [list(rules) for rules in above],
            "protect": list(policy.protect),
            "excludes": excludes,
            "view": _COVERAGE,
            "root": root,
        }
        suspects = {os.path.dirname(change.path) for change in changes if change.path.endswith(IGNORE_FILE)}
        suspects |= {folder for top in tops if (folder := slashed.below(root, top)) is not None}
        outdated = [""] if now != earlier else []
        for folder in sorted(suspects):
            if folders.rules(folder) not in (None, folder_rules(self._disk.absolute(folder))):
                outdated.append(folder)
        scan = Scan(self._disk, folders, above, policy, backups, afresh=True)
        for folder in [""] if "" in outdated else outdated:
            scan.everything_under(folder)
        for folder in outdated:
            folders.set_rules(folder, folder_rules(self._disk.absolute(folder)))
        if now != earlier:
            folders.set_note("rules", now)
        return scan

    def _positions(self, before: dict[str, Position], tops: set[str]) -> dict[str, Position]:
        after = {}
        for top in filter(None, {*tops, enclosing_repository(self._disk.root)}):
            if has_dot_git(top):
                same = top in before and before[top].fingerprint == fingerprint(top)
                after[top] = before[top] if same else position_of(Repository(top))
        if after != before:
            self.folders.set_note("positions", after)
        return after
