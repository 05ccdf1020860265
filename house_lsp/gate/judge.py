"""Gathers what the table needs to know about each file, from the ledger and the disk."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from house_lsp.gate.drafts import Draft, Item
from house_lsp.gate.editors import unsaved_paths
from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.ledger.views import Touch
from house_lsp.rules.birth import CHANGED, WAS_HERE, Birth, birth
from house_lsp.rules.change import Change, effects
from house_lsp.rules.decision import Decision, Situation, decide
from house_lsp.rules.naming import Mention, Request, Subject, mention
from house_lsp.rules.policy import Policy, matches
from house_lsp.rules.text import decode
from house_lsp.rules.words import Reply, standing
from house_lsp.workspace.names import files_ending


class Judged(NamedTuple):
    change: Change
    decision: Decision
    grave: bool


policy_or_none = House.policy_or_none


def judge(house: House, session: str, draft: Draft, policy: Policy | None, mode: str) -> list[Judged]:
    """Decide each file of a draft. This records nothing."""
    bench = _Bench(house, session, draft, policy)
    judged = []
    for item in draft.items:
        situation = bench.situation(item)
        judged.append(Judged(bench.with_origin(item.change), decide(situation, mode), situation.effects.grave))
    return judged


class _Bench:
    def __init__(self, house: House, session: str, draft: Draft, policy: Policy | None) -> None:
        self._house, self._session, self._draft, self._policy = house, session, draft, policy
        self._items = {item.change.path: item for item in draft.items}
        self._unsaved = unsaved_paths(house)
        self._said = house.ledger.mixed(session, f.REQUESTED, f.QUESTION_ANSWERED, f.REVIEWED, f.COMMENTED)
        self._files_ending = cache(self._look_for)
        # A command deleted these, and nobody has said yet whether that stands.
        self._in_doubt = {
            change.path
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
        chain = self._house.views.touches(path, self._session)
        return Situation(
            does,
            self._birth(item, chain),
            standing(path, self._words(item, chain)),
            protected=policy.protects(path) or policy.protects(item.target.spelled) or self._is_config(path),
            unsaved=path in self._unsaved,
            readable=self._policy is not None,
            repairs=bool(self._draft.repairs and self._draft.repairs.unasked),
            policy_allows=matches(policy.allow, path),
            overwrite_allowed=policy.overwrite == "allow",
            only_arrives=bool(item.change.moved_from) and item.change.before is None and not does.grave,
        )

    def with_origin(self, change: Change) -> Change:
        if change.moved_from not in self._items:
            return change
        source = self._items[change.moved_from]
        chain = self._house.views.touches(source.change.path, self._session)
        return change._replace(moved_brought=self._birth(source, chain).brought)

    def _birth(self, item: Item, chain: list[Touch]) -> Birth:
        path, now = item.change.path, item.change.before
        added = self._house.views.last_addition(path) if now and not chain else None
        found = birth(
            [touch.change for touch in chain],
            now,
            through_link=item.target.spelled != path,
            by_another=bool(added and not added.change.moved_from),
        )
        if found.doubt == CHANGED:  # an undo of some of its lines put none of the person's in the file
            history = self._house.history.since(path, chain[0].turn)
            bridged = birth([one.change for one in history if one.session == self._session or not one.trial], now)
            found = bridged if bridged.brought else found
        return Birth(doubt=WAS_HERE) if found.new and path in self._in_doubt and not chain else found

    def _words(self, item: Item, chain: list[Touch]) -> Iterator[Mention | Reply]:
        path = item.change.path
        for fact in self._said:
            data = fact.data
            if fact.type == f.COMMENTED.name:
                yield Mention.ITSELF if data["path"] == path else Mention.NONE
            elif fact.type == f.REVIEWED.name:
                if path in data["deferred"] and (data["did"] == "kept" or self._house.history.stands(data["within"])):
                    yield Reply(path, data["did"] == "kept", "file")
            elif "files" in data:
                # Of a reply to many files, only this one and those in folders around it can matter.
                for other in data["files"] if data.get("scope") == "folder" else data["files"].keys() & {path}:
                    yield Reply(other, data["answer"] == "yes", data.get("scope", "once"), data["files"][other])
            elif fact.type == f.REQUESTED.name or "links" in data:
                request = Request(data.get("text") or data.get("answer", ""), data.get("links", {}))
                then = next((touch.change for touch in chain if touch.turn > fact.seq), item.change)
                mentions = (self._mention(request, name, then) for name in {path, item.target.spelled})
                yield max(mentions, key=lambda found: found.value)

    def _mention(self, request: Request, path: str, then: Change) -> Mention:
        return mention(request, Subject(path, self._house.root, self._files_ending, lambda: self._text_before(then)))

    def _text_before(self, change: Change) -> str:
        return decode(self._house.contents.small(change.before.digest) or b"") if change.before else ""

    def _look_for(self, ending: str) -> list[str]:
        asked_at = next((fact.at for fact in reversed(self._said) if fact.type == f.REQUESTED.name), "")
        return files_ending(self._house.root, self._house.state, ending, asked_at)

    def _is_config(self, path: str) -> bool:
        """A house.toml that is a link makes its target the configuration."""
        return path.endswith(".toml") and self._house.locate("house.toml").path == path
