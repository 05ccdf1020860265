"""Gathers what the table needs to know about each file, from the ledger and the disk."""

from functools import cached_property
from typing import TYPE_CHECKING

from house_lsp.gate.house import House
from house_lsp.gate.live.editors import unsaved_paths
from house_lsp.gate.trials.drafts import Draft, Item
from house_lsp.gate.trials.recording import Judged
from house_lsp.gate.trust import flagging
from house_lsp.gate.trust.instructions import Said
from house_lsp.ledger import facts as f
from house_lsp.ledger.views import Touch
from house_lsp.rules.change import Change, Version, effects
from house_lsp.rules.config.policy import Policy, matches
from house_lsp.rules.decision.birth import CHANGED, WAS_HERE, Birth, birth
from house_lsp.rules.decision.table import Situation, decide
from house_lsp.rules.paths import companions
from house_lsp.rules.states import Mode
from house_lsp.rules.text import fold

if TYPE_CHECKING:
    from house_lsp.gate.trust.memory import Memory


def judge(house: House, session: str, draft: Draft, policy: Policy | None, mode: Mode) -> list[Judged]:
    """Decide each file of a draft. This records nothing."""
    evidence = _Evidence(house, session, draft, policy)
    judged = []
    for item in draft.items:
        situation = evidence.situation(item)
        flags = [f.Flagged(name=flag.name, words=flag.words) for flag in evidence.flags.get(item.change.path, ())]
        judged.append(
            Judged(evidence.with_origin(item.change), decide(situation, mode), situation.effects.grave, flags)
        )
    return judged


class _Evidence:
    def __init__(self, house: House, session: str, draft: Draft, policy: Policy | None) -> None:
        self._house, self.session, self._draft, self._policy = house, session, draft, policy
        self._by_task = bool(policy and policy.trust == "task")
        self._items = {item.change.path: item for item in draft.items}
        self._unsaved = unsaved_paths(house)
        self._said = Said(house, session, agreeing=self._by_task)
        self.flags = flagging.flags_of(house, [item.change for item in draft.items if not item.target.outside])
        # A command deleted these, and nobody has said yet whether that stands.
        self._in_doubt = {
            house.disk.identity(change.path)
            for question in house.views.open_questions(session)
            if question.kind == "observed" and question.trial
            for change in house.views.trial(question.trial).changes
            if change.after is None
        }

    def situation(self, item: Item) -> Situation:
        does, path = effects(item.operation, item.change), item.change.path
        if item.target.outside:
            return Situation(does, Birth(), outside=True)
        policy = self._policy or Policy()
        chain = self._house.views.touches(path, self.session)
        asking = flagging.asking(self._house, self.session, self._said, item.change, self.flags.get(path, ()))
        return Situation(
            does,
            self._birth(path, item.change.before, chain, item.target.spelled != path),
            self._said.standing(path, item.change.before, chain, item.target.spelled),
            protected=policy.protects(path) or policy.protects(item.target.spelled) or self._is_config(path),
            unsaved=path in self._unsaved,
            readable=self._policy is not None,
            repairs=bool(self._draft.repairs and self._draft.repairs.unasked),
            policy_allows=matches(policy.allow, path),
            overwrite_allowed=policy.overwrite == "allow",
            only_arrives=bool(item.change.moved_from) and item.change.before is None and not does.grave,
            flagged=" and ".join(flag.words for flag in asking),
            task=_Task(self, path) if self._by_task else None,
        )

    def with_origin(self, change: Change) -> Change:
        if change.moved_from not in self._items:
            return change
        source = self._items[change.moved_from]
        path, spelled = source.change.path, source.target.spelled
        born = self._birth(path, source.change.before, self._house.views.touches(path, self.session), spelled != path)
        return change._replace(moved_brought=born.brought)

    def companion_of(self, path: str) -> str:
        if not (names := companions.companion_names(path)):
            return ""
        # The index is as old as the request, so what the session has made since isn't in it.
        found = [*self._own_files, *self._said.files_ending(*map(fold, names))]
        others = (other for other in dict.fromkeys(found) if other.rpartition("/")[2] in names)
        return next((other for other in others if companions.is_companion(path, other) and self._may_change(other)), "")

    @cached_property
    def memory(self) -> "Memory":
        from house_lsp.gate.trust.memory import Memory  # most edits are decided sooner

        return Memory(self._house)

    @cached_property
    def _own_files(self) -> list[str]:
        return self._house.views.session_paths(self.session)

    def _may_change(self, path: str) -> bool:
        """Whether it is named, approved or the session's own. So a companion has no companions."""
        now = self._items[path].change.before if path in self._items else self._house.disk.version(path)
        chain = self._house.views.touches(path, self.session)
        standing = self._said.standing(path, now, chain)
        own = self._birth(path, now, chain, through_link=False).brought
        return bool(now) and not standing.excluded and (standing.named or standing.approved or own)

    def _birth(self, path: str, now: Version | None, chain: list[Touch], through_link: bool) -> Birth:
        added = self._house.views.last_addition(path) if now and not chain else None
        by_another = bool(added and not added.change.moved_from)
        found = birth([touch.change for touch in chain], now, through_link=through_link, by_another=by_another)
        if found.doubt == CHANGED:  # an undo of some of its lines put none of the person's in the file
            history = [one for one in self._house.history.since(path, chain[0].turn) if one.kind != "unsure"]
            bridged = birth([one.change for one in history if one.session == self.session or not one.trial], now)
            found = bridged if bridged.brought else found
        in_doubt = self._in_doubt and not chain and self._house.disk.identity(path) in self._in_doubt
        return Birth(doubt=WAS_HERE) if found.new and in_doubt else found

    def _is_config(self, path: str) -> bool:
        """A house.toml that is a link makes its target the configuration."""
        return path.endswith(".toml") and self._house.locate("house.toml").path == path


class _Task:
    def __init__(self, evidence: _Evidence, path: str) -> None:
        self._evidence, self._path = evidence, path

    def companion_of(self) -> str:
        return self._evidence.companion_of(self._path)

    def is_remembered(self) -> bool:
        return self._evidence.memory.of(self._path, self._evidence.session) is not None
