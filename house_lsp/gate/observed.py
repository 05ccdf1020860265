"""Judging what changed while a command ran. Call these under the house's lock."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from house_lsp.errors import ConfigError
from house_lsp.gate import drafts, in_flight, questions, trials
from house_lsp.gate.house import House
from house_lsp.gate.judge import Judged, judge, policy_or_none
from house_lsp.gate.moves import folders_around, tied_to, with_moves
from house_lsp.ledger import facts as f
from house_lsp.ledger.views import Question
from house_lsp.rules.change import Change, Version, squash
from house_lsp.rules.decision import ALLOW
from house_lsp.rules.policy import CONFIG, Policy

if TYPE_CHECKING:
    from house_lsp.gate.observe import Observation


def commands_own(house: House, changes: list[Change], since: int, saves: Mapping[str, Version]) -> list[Change]:
    """Leave out other trials' landings since a `seq`, a person's saves, and git's bookkeeping."""
    landed = _landed_since(house, since)
    own = []
    for path, before, after, *_ in changes:
        for landing in landed.get(path, ()):
            before = landing.after if landing.before == before else before
        for landing in reversed(landed.get(path, ())):
            after = landing.before if landing.after == after != before else after
        change = Change(path, saves.get(path, before), after)
        if change.before != after and not in_flight.expected(house, path, after.digest if after else None):
            own += [] if _is_bookkeeping(house, change) else [change]
    return own


def settle(
    house: House, observation: "Observation", changes: list[Change], made: Sequence[str], removed: Sequence[str]
) -> list[str]:
    """Record what the table allows as landed, and ask about the rest."""
    if not changes:
        return []
    session = observation.session
    draft = drafts.of_command(observation.command, with_moves(house, changes))
    judged = judge(house, session, draft, _policy_before(house, changes), observation.mode)
    tied = tied_to([file.change for file in judged if file.decision.outcome != ALLOW])
    asked = [file for file in judged if tied(file.change)]
    allowed = [file for file in judged if not tied(file.change)]

    def record(files: list[Judged], made: Sequence[str], removed: Sequence[str]) -> str:
        around = folders_around([file.change.path for file in files])
        own = draft._replace(made_folders=sorted(around & set(made)), removed_folders=sorted(around & set(removed)))
        return trials.record(house, session, own, files, observed=True)

    if allowed:
        trials.landed(house, record(allowed, made, removed))
    for earlier in _to_merge(house, observation, asked) if asked else ():
        assert earlier.trial
        trial = house.views.trial(earlier.trial)
        asked = _merged(trials.judged(trial), asked)
        made = [*made, *trial.data.get("made_folders", ())]
        questions.close(house, earlier, "merged")
    if all(file.decision.outcome == ALLOW for file in asked):
        return []
    id = questions.ask_about(house, session, record(asked, made, removed), asked, "observed")
    return [waiting_line(house.views.question(id))]


def waiting_line(question: Question) -> str:
    return (
        f"Question {question.id}: {question.message}. The change is in place, and the person will keep or revert it "
        f"(in the editor, or `house show {question.id}`)."
    )


def _landed_since(house: House, seq: int) -> dict[str, list[Change]]:
    found: dict[str, list[Change]] = {}
    for fact in house.ledger.after(seq, f.TRIAL_LANDED, f.TRIAL_UNDONE, f.UNDONE, f.REDONE):
        for change in house.views.written_by(fact):
            found.setdefault(change.path, []).append(change)
    return found


def _is_bookkeeping(house: House, change: Change) -> bool:
    """A new repository's own files, or a branch's tracking entry."""
    if not f"/{change.path}".endswith(("/.git", "/.git/config")) or change.after is None:
        return False
    if change.before is None:
        return True
    if not all(house.contents.has(version.digest) for version in (change.before, change.after)):
        return False
    branches = rb'(?m)^\[branch ".*"\]\s*\n(?:[ \t]+(?:remote|merge|rebase|pushRemote|vscode-merge-base) *=.*\n)*'
    old, new = (re.sub(branches, b"", house.contents.get(version.digest)) for version in (change.before, change.after))
    return old == new and change.before.mode == change.after.mode


def _policy_before(house: House, changes: list[Change]) -> Policy | None:
    """A command doesn't get to write the rules that it is judged by."""
    config = next((change for change in changes if change.path == CONFIG), None)
    if config is None or any(q.kind == "observed" and CONFIG in q.paths for q in house.views.open_questions()):
        return policy_or_none(house)
    try:
        return house.policy_in(config.before)
    except ConfigError:
        return None


def _to_merge(house: House, observation: "Observation", asked: list[Judged]) -> list[Question]:
    """Open questions of commands that overlapped this one, or whose change this one carries on. Latest first."""
    starts = {file.change.path: file.change.before for file in asked}
    found = []
    for question in reversed(house.views.open_questions()):
        if question.kind == "observed" and question.trial:
            changes = house.views.trial(question.trial).changes
            joins = [change.after == starts[change.path] for change in changes if change.path in starts]
            if all(joins) and (question.seq > observation.seq or (joins and question.session == observation.session)):
                found.append(question)
                starts |= {change.path: change.before for change in changes}
    return found


def _merged(earlier: list[Judged], later: list[Judged]) -> list[Judged]:
    files = [*earlier, *later]
    decisions = {file.change.path: file.decision for file in files}
    # The first decision that asked says best why.
    decisions |= {file.change.path: file.decision for file in earlier if file.decision.outcome != ALLOW}
    grave = {file.change.path: file.grave for file in files}
    flags: dict[str, list[f.Flagged]] = {}
    for file in files:
        flags.setdefault(file.change.path, []).extend(file.flags)
    changes = squash([file.change for file in files])
    return [Judged(change, decisions[change.path], grave[change.path], flags[change.path]) for change in changes]
