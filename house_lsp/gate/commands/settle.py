"""Judging what changed while a command ran. Call these under the house's lock."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from house_lsp.errors import ConfigError
from house_lsp.gate.commands import ignored_files
from house_lsp.gate.commands.background_writers import Background, loses_bytes
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.trials import drafts, recording
from house_lsp.gate.trials.drafts import Draft
from house_lsp.gate.trials.moves import folders_around, tied_to, with_moves
from house_lsp.gate.trials.recording import Judged
from house_lsp.gate.trust.judge import judge
from house_lsp.ledger import facts as f
from house_lsp.ledger.views import Question
from house_lsp.rules.change import Change, squash
from house_lsp.rules.config.policy import CONFIG, Policy
from house_lsp.rules.decision.table import ALLOW, Decision
from house_lsp.rules.paths.companions import is_companion, is_generated
from house_lsp.rules.shell.read_only import only_reads
from house_lsp.rules.text import listed

if TYPE_CHECKING:
    from house_lsp.gate.live.in_flight import Found, Observation

_UNREPORTED, _READS = "the command never reported back", "the command only reads"
_BACKGROUND = Decision(ALLOW, "background", "also changes between commands")


def settle(house: House, observation: "Observation", found: "Found", *, reported: bool) -> list[str]:
    """Record what the table allows as landed, and ask about the rest."""
    unsure = _READS if only_reads(observation.command) else "" if reported else _UNREPORTED
    command = drafts.of_command(observation.command, ())._replace(
        made_folders=found.made_folders, removed_folders=found.removed_folders, unsure=unsure
    )
    lines = []
    for changes in _rounds(found.changes):
        background = Background(house)
        changes, said = _without_background(house, observation.session, command, changes, background)
        changes, unjudged = ignored_files.set_aside(house, changes, set(found.ignored), sure=not unsure)
        doubted = {one.path for one in changes if not unsure and background.may_explain(one, command.command)}
        lines += said + _settle(house, observation, command, [c for c in changes if c.path not in doubted], unjudged)
        if doubted:
            grown = [change for change in changes if change.path in doubted]
            lines += _settle(house, observation, _in_background(command, len(grown)), grown, [])
    return lines


def land(house: House, session: str, command: Draft, files: Sequence[Judged]) -> str:
    """Record changes that are in place, and that nobody is asked about."""
    recording.landed(house, trial := _record(house, session, command, files))
    return trial


def _rounds(changes: list[Change]) -> list[list[Change]]:
    """A file's changes are one, unless someone else wrote between them. Each round has a file once."""
    stretches: dict[str, list[Change]] = {}
    for change in changes:
        earlier = stretches.setdefault(change.path, [])
        joins = earlier and earlier[-1].after == change.before
        earlier += squash([earlier.pop(), change]) if joins else [change]
    count = max(map(len, stretches.values()))
    return [[some[number] for _, some in sorted(stretches.items()) if number < len(some)] for number in range(count)]


def _without_background(
    house: House, session: str, command: Draft, changes: list[Change], background: Background
) -> tuple[list[Change], list[str]]:
    policy = house.policy_or_none() or Policy()
    theirs = {
        one.path for one in changes if background.explains(one, command.command) and not policy.protects(one.path)
    }
    background.note_during(changes)
    lines = []
    if lost := [change for change in changes if change.path in theirs and loses_bytes(house, change)]:
        unsure = _in_background(command, len(lost))
        trial = land(house, session, unsure, [Judged(change, _BACKGROUND, grave=False) for change in lost])
        lines = [_unsure_line(house, trial)] if background.is_news(lost) else []
    return [change for change in changes if change.path not in theirs], lines


def _in_background(command: Draft, count: int) -> Draft:
    return command._replace(unsure=f"{'each' if count > 1 else 'it'} {_BACKGROUND.why}")


def _settle(
    house: House, observation: "Observation", command: Draft, changes: list[Change], unjudged: list[Judged]
) -> list[str]:
    session, judged = observation.session, []
    if changes:
        draft = drafts.of_command(command.command, with_moves(house, changes))
        # The review shows only what is the agent's, so nothing else can be left for it.
        mode = "auto" if command.unsure and observation.mode == "review" else observation.mode
        judged = judge(house, session, draft, _policy_before(house, changes), mode)
    doubted = [file.change for file in judged if file.decision.outcome != ALLOW]
    tied = tied_to(doubted + _manifests(judged, doubted))
    asked = [file for file in judged if tied(file.change)]
    lines = []
    if allowed := [file for file in judged if not tied(file.change)] + unjudged:
        command = command._replace(beside=[land(house, session, command, allowed)])
        lines += [_unsure_line(house, command.beside[0])] if command.unsure else []
    for earlier in _to_merge(house, observation, asked, command.unsure) if asked else ():
        assert earlier.trial
        trial = house.views.trial(earlier.trial)
        asked = _merged(recording.judged(trial), asked)
        command = command._replace(
            made_folders=[*command.made_folders, *trial.data.get("made_folders", ())],
            beside=[*command.beside, *trial.data.get("beside", ())],
            unsure=command.unsure or trial.data.get("unsure", ""),
        )
        questions.close(house, earlier, "merged")
    if all(file.decision.outcome == ALLOW for file in asked):
        return lines
    also = [file.change.path for file in asked if file.decision.outcome == ALLOW and not file.change.moved_from]
    apart = [path for trial in command.beside for path in house.views.trial(trial).data["report"]]
    notes = [f"A revert takes back {listed(also)} too"] if also else []
    if apart and not command.unsure:
        notes.append(f"The command also changed {listed(apart)}, which only `house deny --whole` reverts")
    trial_id = _record(house, session, command, asked)
    id = questions.ask_about(house, session, trial_id, asked, "observed", ". ".join(notes))
    return [*lines, waiting_line(house.views.question(id))]


def _manifests(judged: list[Judged], doubted: list[Change]) -> list[Change]:
    """Those whose lock files are asked about. The session's own file is left out, or it would lose its standing."""
    locks = [change.path for change in doubted if is_generated(change.path)]
    others = (file.change for file in judged if file.decision.reason not in ("creates", "brought"))
    return [change for change in others if any(is_companion(lock, change.path) for lock in locks[:100])]


def _record(house: House, session: str, command: Draft, files: Sequence[Judged]) -> str:
    around = folders_around([file.change.path for file in files])
    own = command._replace(
        made_folders=sorted(around & set(command.made_folders)),
        removed_folders=sorted(around & set(command.removed_folders)),
    )
    return recording.record(house, session, own, files, observed=True)


def _unsure_line(house: House, id: str) -> str:
    trial = house.views.trial(id).data
    return (
        f"It isn't known who changed {listed(list(trial['report']))}, since {trial['unsure']}. "
        f"The change stays, and doesn't count as the agent's. The person can take it back with `house undo {id}`."
    )


def waiting_line(question: Question) -> str:
    return (
        f"Question {question.id}: {question.message}. The change is in place, and the person will keep or revert it "
        f"(in the editor, or `house show {question.id}`)."
    )


def _policy_before(house: House, changes: list[Change]) -> Policy | None:
    """A command doesn't get to write the rules that it is judged by."""
    config = next((change for change in changes if change.path == CONFIG), None)
    if config is None or any(q.kind == "observed" and CONFIG in q.paths for q in house.views.open_questions()):
        return house.policy_or_none()
    try:
        return house.policy_in(config.before)
    except ConfigError:
        return None


def _to_merge(house: House, observation: "Observation", asked: list[Judged], unsure: str) -> list[Question]:
    """Open questions of commands that overlapped this one, or whose change this one carries on. Latest first."""
    starts = {file.change.path: file.change.before for file in asked}
    found = []
    for question in reversed(house.views.open_questions()):
        if question.kind == "observed" and question.trial:
            trial = house.views.trial(question.trial)
            changes, alike = trial.changes, ("unsure" in trial.data) == bool(unsure)
            overlaps = question.seq > observation.seq and alike
            joins = [change.after == starts[change.path] for change in changes if change.path in starts]
            if all(joins) and (overlaps or (joins and question.session == observation.session)):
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
