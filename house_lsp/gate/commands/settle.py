"""Judging what changed while a command ran: some of it lands, and the rest becomes one question."""

from collections.abc import Sequence

from house_lsp.errors import ConfigError
from house_lsp.gate import modes
from house_lsp.gate.commands import ignored_files
from house_lsp.gate.commands.background_writers import BackgroundWriters, is_log, loses_bytes
from house_lsp.gate.commands.hindsight import hindsight_on
from house_lsp.gate.commands.put_away import land_put_away
from house_lsp.gate.commands.terminal_lines import what_a_command_did
from house_lsp.gate.draft import Draft, JudgedFile, judged_files
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.transaction import Transaction
from house_lsp.gate.trials import drafts
from house_lsp.gate.trials.moves import folders_around, tied_to, with_moves
from house_lsp.gate.trials.reformatting import is_reformatting
from house_lsp.gate.trust.instructions import Instructions
from house_lsp.gate.trust.judge import judge
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import CommandChanges, FoundChange, RunningCommand
from house_lsp.ledger.records import Closed, Observed, Question, Trial
from house_lsp.rules.change import Change, squash
from house_lsp.rules.config.policy import CONFIG, Policy
from house_lsp.rules.decision.hazards import with_hindsight
from house_lsp.rules.decision.outcome import ALLOW, Decision
from house_lsp.rules.paths.companions import is_companion, is_generated
from house_lsp.rules.paths.irreplaceable import database_of
from house_lsp.rules.shell.read_only import only_reads
from house_lsp.rules.text import listed

_BACKGROUND = Decision(ALLOW, "background", "also changes between commands")
_MOST_LOCK_FILES = 100


def judge_command_changes(
    tx: Transaction, command: RunningCommand, found: CommandChanges, *, reported: bool
) -> list[str]:
    """Record what the table allows as landed, and ask about the rest. Returns lines for the terminal."""
    draft = drafts.of_command(command.command, ())._replace(
        made_folders=found.made_folders, removed_folders=found.removed_folders
    )
    # Between turns the likelier writer is the person, who needn't be asked about each edit of their own.
    if command.in_background and command.mode == "auto" and not tx.house.views.session(command.session).in_leg:
        command = command._replace(mode="review")
    lines = []
    for one_round in _rounds(found.changes):
        groups: dict[tuple[str, tuple[str, ...]], list[Change]] = {}
        for change, unsure, put_away in one_round:
            groups.setdefault((_why_unsure(command, reported) or unsure, put_away), []).append(change)
        for (unsure, put_away), changes in sorted(groups.items()):
            if put_away:
                away = drafts.of_command(command.command, ())._replace(unsure=unsure)
                lines += land_put_away(tx, command.session, away, _judged(tx.house, command, away, changes), put_away)
            else:
                lines += _judge_round(tx, command, draft._replace(unsure=unsure), changes, set(found.ignored))
    return lines


def land_unasked(tx: Transaction, session: str, draft: Draft, files: Sequence[JudgedFile]) -> Trial:
    """Record a command's changes that are in place, and that nobody is asked about."""
    trial = _record(tx, session, draft, files)
    tx.note_landed(trial)
    return trial


def _judge_round(
    tx: Transaction, command: RunningCommand, draft: Draft, changes: list[Change], ignored: set[str]
) -> list[str]:
    if draft.unsure:
        changes = [change for change in changes if not _formats_sessions_work(tx.house, command.session, change)]
    background = BackgroundWriters(tx)
    changes, lines = _without_background(tx, command, draft, changes, background)
    changes, unjudged = ignored_files.set_aside(tx, changes, ignored, sure=not draft.unsure)
    doubted = [change for change in changes if not draft.unsure and background.may_explain(change, draft.command)]
    lines += _land_or_ask(tx, command, draft, [change for change in changes if change not in doubted], unjudged)
    if doubted:
        lines += _land_or_ask(tx, command, _in_background(draft, len(doubted)), doubted, [])
    return lines


def _formats_sessions_work(house: House, session: str, change: Change) -> bool:
    """Whoever ran the formatter, the review follows the session's lines through it and has nothing new to show."""
    return bool(house.history.standing(change.path, session)) and is_reformatting(house, change)


def _why_unsure(command: RunningCommand, reported: bool) -> str:
    if only_reads(command.command):
        return "the command only reads"
    return "" if reported or command.in_background else "the command never reported back"


def _rounds(changes: Sequence[FoundChange]) -> list[list[FoundChange]]:
    """A file's changes are one, unless someone else wrote between them, or may have. Each round has a file once."""
    by_path: dict[str, list[FoundChange]] = {}
    for found in changes:
        earlier = by_path.setdefault(found.change.path, [])
        last = earlier[-1] if earlier else None
        if last and last.change.after == found.change.before and last._replace(change=found.change) == found:
            earlier += [found._replace(change=whole) for whole in squash([earlier.pop().change, found.change])]
        else:
            earlier.append(found)
    files = [by_path[path] for path in sorted(by_path)]
    return [[file[number] for file in files if number < len(file)] for number in range(max(map(len, files)))]


def _without_background(
    tx: Transaction, command: RunningCommand, draft: Draft, changes: list[Change], background: BackgroundWriters
) -> tuple[list[Change], list[str]]:
    """The changes that may be the command's. The others are recorded and told of once, unless a log only grew."""
    house, session = tx.house, command.session
    others = _needing_no_question(house, session, background.explained(changes, command))
    background.note_during_command(changes)
    lines = []
    if to_record := [change for change in others if not is_log(change.path) or loses_bytes(house, change)]:
        files = [JudgedFile(change, _BACKGROUND, grave=False) for change in to_record]
        trial = land_unasked(tx, session, _in_background(draft, len(to_record)), files)
        if background.is_news(to_record):
            lines.append(_unsure_line(trial))
    explained = {change.path for change in others}
    return [change for change in changes if change.path not in explained], lines


def _needing_no_question(house: House, session: str, changes: list[Change]) -> list[Change]:
    """Leave out the changes that are asked about whoever made them: to protected files, and to excluded ones."""
    if not changes:
        return []
    policy, instructions = house.policy_or_none() or Policy(), Instructions(house, session)

    def is_excluded(change: Change) -> bool:
        chain = house.history.standing(change.path, session)
        excluded = instructions.standing(change.path, change.before, chain).excluded
        # After one no, or a limit to other files, a server's log would be asked about at every command.
        return excluded == "ban" if is_log(change.path) else bool(excluded)

    return [change for change in changes if not policy.protects(change.path) and not is_excluded(change)]


def _in_background(draft: Draft, count: int) -> Draft:
    return draft._replace(unsure=f"{'each' if count > 1 else 'it'} {_BACKGROUND.why}")


def _land_or_ask(
    tx: Transaction, command: RunningCommand, draft: Draft, changes: list[Change], unjudged: list[JudgedFile]
) -> list[str]:
    judged = _judged(tx.house, command, draft, changes)
    doubted = [file.change for file in judged if file.decision.outcome != ALLOW]
    is_asked = tied_to(doubted + _manifests_of_lock_files(judged, doubted))
    lines = []
    if allowed := [file for file in judged if not is_asked(file.change)] + unjudged:
        landed = land_unasked(tx, command.session, draft, allowed)
        draft = draft._replace(beside=[landed.id])
        if draft.unsure:
            lines.append(_unsure_line(landed))
    if asked := [file for file in judged if is_asked(file.change)]:
        lines += _ask(tx, command, draft, asked)
    return lines


def _judged(house: House, command: RunningCommand, draft: Draft, changes: list[Change]) -> list[JudgedFile]:
    if not changes:
        return []
    with_files = drafts.of_command(draft.command, with_moves(house, changes))._replace(unsure=draft.unsure)
    policy = _policy_before(house, changes)
    # Under trust by task, a change that is merely unnamed and has already happened is left for the review.
    mode = "review" if command.mode == "auto" and policy and policy.trust == "task" else command.mode
    judged = judge(house, command.session, with_files, policy, mode)
    if draft.unsure or modes.is_paused(house):
        return judged
    known = hindsight_on(house, command, with_files.changes)
    return [file._replace(decision=with_hindsight(file.decision, known[file.change.path])) for file in judged]


def _ask(tx: Transaction, command: RunningCommand, draft: Draft, asked: list[JudgedFile]) -> list[str]:
    """Raise one question, which takes in the open ones that it overlaps or carries on."""
    for question, earlier in _questions_to_merge(tx.house, command, asked, draft.unsure):
        asked = _merged(judged_files(earlier), asked)
        draft = draft._replace(
            made_folders=[*draft.made_folders, *earlier.made_folders],
            beside=[*draft.beside, *earlier.beside],
            unsure=draft.unsure or earlier.unsure,
        )
        tx.close(question, Closed("merged"))
    if all(file.decision.outcome == ALLOW for file in asked):
        return []
    question = questions.ask_about(tx, _record(tx, command.session, draft, asked), asked, _note(tx.house, draft, asked))
    doubted = [file for file in asked if file.decision.outcome != ALLOW]
    gravest = min(doubted, key=lambda file: file.decision.reason == "target_not_named")
    return [
        f"{what_a_command_did(gravest, len(doubted), draft.unsure)}. "
        f"Keep or revert that in the editor, or see `house show {question.id}`."
    ]


def _note(house: House, draft: Draft, asked: list[JudgedFile]) -> str:
    """What a revert would take back beside the files that are asked about, and what it would leave."""
    notes = []
    if tied := [file.change.path for file in asked if file.decision.outcome == ALLOW and not file.change.moved_from]:
        notes.append(f"A revert takes back {listed(tied)} too")
    left = [path for trial in draft.beside for path in house.views.trial(trial).paths]
    if left and not draft.unsure:
        notes.append(f"The command also changed {listed(left)}, which only `house deny --whole` reverts")
    return ". ".join(notes)


def _manifests_of_lock_files(judged: list[JudgedFile], doubted: list[Change]) -> list[Change]:
    """The manifests whose lock files are asked about. The session's own is left out, or it would lose its standing."""
    locks = [change.path for change in doubted if is_generated(change.path)][:_MOST_LOCK_FILES]
    others = (file.change for file in judged if file.decision.reason not in ("creates", "brought"))
    return [change for change in others if any(is_companion(lock, change.path) for lock in locks)]


def _record(tx: Transaction, session: str, draft: Draft, files: Sequence[JudgedFile]) -> Trial:
    around = folders_around([file.change.path for file in files])
    draft = draft._replace(
        made_folders=sorted(around.intersection(draft.made_folders)),
        removed_folders=sorted(around.intersection(draft.removed_folders)),
    )
    return tx.record(session, draft, files, observed=True)


def _unsure_line(trial: Trial) -> str:
    return (
        f"It isn't known who changed {listed(trial.paths)}, since {trial.unsure}. The change stays, and is marked "
        f"unsure in the review. The person can take it back with `house undo {trial.id}`."
    )


def _policy_before(house: House, changes: list[Change]) -> Policy | None:
    """A command doesn't get to write the rules that it is judged by."""
    config = next((change for change in changes if change.path == CONFIG), None)
    open_questions = house.views.open_questions()
    if config is None or any(isinstance(asked.topic, Observed) and CONFIG in asked.paths for asked in open_questions):
        return house.policy_or_none()
    try:
        return house.policy_in(config.before)
    except ConfigError:
        return None


def _questions_to_merge(
    house: House, command: RunningCommand, asked: list[JudgedFile], unsure: str
) -> list[tuple[Question, Trial]]:
    """Open questions of commands that overlapped this one, or whose change this one carries on. The latest first."""
    starts = {file.change.path: file.change.before for file in asked}
    databases = set(map(database_of, starts))
    to_merge = []
    for question in reversed(house.views.open_questions()):
        if not isinstance(question.topic, Observed):
            continue
        trial = house.views.trial(question.topic.trial)
        is_own = question.session == command.session
        same_writer = bool(trial.unsure) == bool(unsure) and (is_own or bool(unsure))
        overlapped = question.seq > command.seq and same_writer
        joins = [change.after == starts[change.path] for change in trial.changes if change.path in starts]
        is_carried_on = (joins or not databases.isdisjoint(trial.paths)) and is_own
        if all(joins) and (overlapped or is_carried_on):
            to_merge.append((question, trial))
            starts |= {change.path: change.before for change in trial.changes}
    return to_merge


def _merged(earlier: list[JudgedFile], later: list[JudgedFile]) -> list[JudgedFile]:
    files = [*earlier, *later]
    decisions = {file.change.path: file.decision for file in files}
    # The first decision that asked says best why.
    decisions |= {file.change.path: file.decision for file in earlier if file.decision.outcome != ALLOW}
    grave = {file.change.path: file.grave for file in files}
    flags: dict[str, list[facts.RaisedFlag]] = {}
    for file in files:
        flags.setdefault(file.change.path, []).extend(file.flags)
    changes = squash([file.change for file in files])
    return [JudgedFile(change, decisions[change.path], grave[change.path], flags[change.path]) for change in changes]
