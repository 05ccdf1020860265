"""Gathers what the decision table needs to know about each file of a draft, from the ledger and the disk."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from house_lsp.gate import modes
from house_lsp.gate.draft import Draft, DraftFile, JudgedFile
from house_lsp.gate.house import House
from house_lsp.gate.live.editors import unsaved_paths
from house_lsp.gate.sharing.collisions import collision, others_at_work
from house_lsp.gate.trust import flagging
from house_lsp.gate.trust.instructions import Instructions
from house_lsp.ledger import facts
from house_lsp.ledger.history import HistoryEntry
from house_lsp.ledger.records import Observed
from house_lsp.rules.change import Change, Version, effects
from house_lsp.rules.config.policy import CONFIG, Policy, matches
from house_lsp.rules.decision.birth import FileOrigin, birth
from house_lsp.rules.decision.outcome import TAKES_BACK
from house_lsp.rules.decision.table import Situation, decide
from house_lsp.rules.paths import companions
from house_lsp.rules.paths.irreplaceable import database_of
from house_lsp.rules.states import Mode
from house_lsp.rules.text import fold

if TYPE_CHECKING:
    from house_lsp.gate.trust.memory import BranchMemory

_EXCUSED_BY_RESTORING = ("protected", "excluded", "flagged", "target_not_named")


def judge(
    house: House, session: str, draft: Draft, policy: Policy | None, mode: Mode, *, just_saved: bool = False
) -> list[JudgedFile]:
    """Decide each file of a draft. `policy` is None while house.toml is broken. This records nothing.

    Files that were `just_saved` count as saved, though an editor may not have said so yet.
    """
    evidence = _Evidence(house, session, draft, policy)
    judged = []
    for item in draft.items:
        situation = evidence.situation(evidence.leader_of(item))
        if just_saved:
            situation = situation._replace(unsaved=False)
        flags = [
            facts.RaisedFlag(name=flag.name, words=flag.words) for flag in evidence.flags.get(item.change.path, ())
        ]
        change = evidence.with_origin(item.change)
        decision = decide(situation, mode)
        if decision.reason in _EXCUSED_BY_RESTORING and not situation.unsaved and evidence.restores(change):
            decision = TAKES_BACK
        judged.append(JudgedFile(change, decision, situation.effects.grave, flags))
    return judged


class _Evidence:
    """What is known about one draft's files. What they share is read once."""

    def __init__(self, house: House, session: str, draft: Draft, policy: Policy | None) -> None:
        self._house, self.session, self._draft, self._policy = house, session, draft, policy
        self._trusts_by_task = bool(policy and policy.trust == "task")
        self._items = {item.change.path: item for item in draft.items}
        self._moving = {item.change.moved_from for item in draft.items}
        self._unsaved = unsaved_paths(house)
        self._others_at_work = [] if draft.unsure else others_at_work(house, session)
        self._is_paused = modes.is_paused(house)
        self._instructions = Instructions(house, session, agreeing=self._trusts_by_task)
        changes = [item.change for item in draft.items if not item.target.outside]
        self.flags = flagging.flags_of(house, changes)
        self._prompts_edits = cache(lambda: flagging.prompts_edits(house, self._instructions, changes))

    def leader_of(self, item: DraftFile) -> DraftFile:
        """The file whose decision this one shares: for a database's journal the database, and otherwise itself."""
        return self._items.get(database_of(item.change.path) or "", item)

    def situation(self, item: DraftFile) -> Situation:
        change, spelled = item.change, item.target.spelled
        does, path = effects(item.operation, change), change.path
        if item.target.outside:
            return Situation(does, FileOrigin(), outside=True)
        policy = self._policy or Policy()
        chain = self._house.history.standing(path, self.session)
        raised = self.flags.get(path, ())
        dodging = flagging.dodging_a_check(self._house, self.session, raised)
        asking = flagging.worth_asking(self._house, self._instructions, change, chain, raised, self._prompts_edits)
        asking += [flag for flag in dodging if flag not in asking]
        standing = self._instructions.standing(path, change.before, chain, spelled)
        is_permitted = standing.named or standing.approved
        return Situation(
            does,
            self._birth(path, change.before, chain, through_link=spelled != path, matters=not is_permitted),
            standing,
            protected=policy.protects(path) or policy.protects(spelled) or self._is_config(path),
            unsaved=path in self._unsaved,
            paused=self._is_paused,
            readable=self._policy is not None,
            repairs=bool(self._draft.repairs and self._draft.repairs.unasked),
            policy_allows=matches(policy.allow, path),
            overwrite_allowed=policy.overwrite == "allow",
            only_arrives=bool(change.moved_from) and change.before is None and not does.grave,
            flagged=" and ".join(flag.words for flag in asking),
            collides=collision(self._house, change, self._others_at_work) if path not in self._moving else "",
            dodges_check=bool(dodging),
            task=_FileInTask(self, path) if self._trusts_by_task else None,
        )

    def with_origin(self, change: Change) -> Change:
        """The change, saying of a moved file whether it was the session's own."""
        if change.moved_from not in self._items:
            return change
        source = self._items[change.moved_from]
        path = source.change.path
        chain = self._house.history.standing(path, self.session)
        born = self._birth(path, source.change.before, chain, through_link=source.target.spelled != path)
        return change._replace(moved_brought=born.brought)

    def restores(self, change: Change) -> bool:
        """Whether an edit takes back a change of the session's that is in question, as the agent is told to do.

        A command that does so is merged with that question instead.
        """
        in_question = () if self._draft.operation == "run" else _changes_in_question(self._house, self.session)
        reversal = change.path, change.after, change.before
        return any((asked.path, asked.before, asked.after) == reversal for asked in in_question)

    def companion_of(self, path: str) -> str:
        """A file that the session may change and that this one goes with, or nothing."""
        if not (names := companions.companion_names(path)):
            return ""
        # The index is as old as the request, so what the session has made since isn't in it.
        for other in dict.fromkeys([*self._own_paths, *self._instructions.files_ending(*map(fold, names))]):
            if other.rpartition("/")[2] in names and companions.is_companion(path, other) and self._may_change(other):
                return other
        return ""

    @cached_property
    def memory(self) -> "BranchMemory":
        from house_lsp.gate.trust.memory import BranchMemory  # most edits are decided before this is asked

        return BranchMemory(self._house)

    @cached_property
    def _deleted_in_doubt(self) -> set[str]:
        changes = _changes_in_question(self._house, self.session)
        return {self._house.disk.identity(change.path) for change in changes if change.after is None}

    @cached_property
    def _own_paths(self) -> list[str]:
        return self._house.history.paths_of_session(self.session)

    def _may_change(self, path: str) -> bool:
        """Whether a file is named, approved, agreed to or the session's own. So a companion has no companions."""
        now = self._items[path].change.before if path in self._items else self._house.disk.version(path)
        chain = self._house.history.standing(path, self.session)
        standing = self._instructions.standing(path, now, chain)
        is_own = self._birth(path, now, chain, through_link=False).brought
        is_permitted = standing.named or standing.approved or standing.agreed
        return bool(now) and not standing.excluded and (is_permitted or is_own)

    def _birth(
        self, path: str, now: Version | None, chain: Sequence[HistoryEntry], *, through_link: bool, matters: bool = True
    ) -> FileOrigin:
        """Unless the answer `matters`, the file isn't parsed to see whether it was only formatted."""
        creation = self._house.history.last_creation(path) if now and not chain else None
        by_another = bool(creation and not creation.change.moved_from)
        born = birth([entry.change for entry in chain], now, through_link=through_link, by_another=by_another)
        if born.doubt == "changed_since" and matters:
            from house_lsp.gate.trust.own_files import is_still_own  # most files are as the session left them

            if is_still_own(self._house, now, chain):
                return FileOrigin(brought=True)
        if born.new and not chain and self._house.disk.identity(path) in self._deleted_in_doubt:
            return FileOrigin(doubt="was_here")
        return born

    def _is_config(self, path: str) -> bool:
        """A house.toml that is a link makes its target the configuration."""
        return path.endswith(".toml") and self._house.locate(CONFIG).path == path


class _FileInTask:
    """The table's `TaskEvidence` for one file."""

    def __init__(self, evidence: _Evidence, path: str) -> None:
        self._evidence, self._path = evidence, path

    def companion_of(self) -> str:
        return self._evidence.companion_of(self._path)

    def is_remembered(self) -> bool:
        return self._evidence.memory.of(self._path, self._evidence.session) is not None


def _changes_in_question(house: House, session: str) -> Iterator[Change]:
    """What the session's commands have changed, where nobody has said yet whether that stands."""
    for question in house.views.open_questions(session):
        if isinstance(question.topic, Observed):
            yield from house.views.trial(question.topic.trial).changes
