"""An answer that isn't to the whole question: to some hunks, to some files, or with the person's own version."""

from collections.abc import Mapping, Sequence

from house_lsp import limits
from house_lsp.errors import UsageError
from house_lsp.gate.draft import JudgedFile, judged_files
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.transaction import Transaction
from house_lsp.gate.trials import drafts
from house_lsp.gate.trials.diffs import diff_for_agent, diffs
from house_lsp.gate.trials.moves import folders_around, tied_to
from house_lsp.ledger.records import Closed, HeldEdit, Observed, Question, Trial
from house_lsp.rules.change import Change
from house_lsp.rules.decision.outcome import ASK
from house_lsp.rules.diff.hunks import apply_hunks
from house_lsp.rules.text import encode, listed


def with_hunks(house: House, trial: Trial, numbers: Sequence[int]) -> list[Change]:
    """The trial's changes, less the hunks whose numbers aren't given."""
    files = diffs(house, trial.changes)
    count = sum(len(file.hunks) for file in files)
    if wrong := [number for number in numbers if not 1 <= number <= count]:
        raise UsageError(f"there is no hunk {wrong[0]}: this change has hunks 1 to {count}.")
    chosen = {}
    for change, file in zip(trial.changes, files, strict=True):
        picked = [hunk.lines for hunk in file.hunks if int(hunk.id) in numbers]
        if len(picked) == len(file.hunks):
            chosen[change.path] = change
        elif picked and file.status == "modified" and change.after:
            digest = house.contents.put(encode(apply_hunks(file.before, picked)))
            chosen[change.path] = change._replace(after=change.after._replace(digest=digest))
        elif picked:
            raise UsageError(f"{change.path} moves, so it is applied whole. Pick all of its hunks or none.")
    for change in trial.changes:
        if change.moved_from and (change.moved_from in chosen) != (change.path in chosen):
            raise UsageError(f"{change.moved_from} moves to {change.path}. Pick the hunks of both or of neither.")
    return list(chosen.values())


def proposed_bodies(house: House, question: Question) -> dict[str, bytes]:
    """What a held edit would put in each file that a person can give another version of."""
    if not isinstance(question.topic, HeldEdit):
        return {}
    bodies = {}
    for change in house.views.trial(question.topic.trial).changes:
        if (
            change.after
            and not change.after.is_link
            and (data := house.contents.small(change.after.digest)) is not None
        ):
            bodies[change.path] = data
    return bodies


def with_bodies(house: House, trial: Trial, bodies: Mapping[str, bytes]) -> list[Change]:
    """The trial's changes, with the person's own bytes in place of the agent's for some paths."""
    changes = {change.path: change for change in trial.changes}
    for path, data in bodies.items():
        if path not in changes or not (after := changes[path].after) or after.is_link:
            raise UsageError(f"this change writes no text to {path}. `house show` lists its files.")
        if len(data) > limits.TEXT_BYTES:
            most = limits.size(limits.TEXT_BYTES)
            raise UsageError(f"your version of {path} is over {most}. Save it there yourself.")
        changes[path] = changes[path]._replace(after=after._replace(digest=house.contents.put(data)))
    return list(changes.values())


def amendment(house: House, proposed: Sequence[Change], amended: Sequence[Change]) -> str:
    """How the person's version differs from the agent's, as a diff for the agent."""
    pairs = zip(proposed, amended, strict=True)
    return diff_for_agent(house, [Change(old.path, old.after, new.after) for old, new in pairs if old != new])


def picked_part(house: House, question: Question, paths: Sequence[str]) -> Trial:
    """A command's change with only some of its files, and with those that can't be parted from them."""
    if not isinstance(question.topic, Observed):
        raise UsageError(
            f"{question.id} isn't about files that have already changed, so answer it whole, or by --hunk."
        )
    trial = house.views.trial(question.topic.trial)
    is_picked = tied_to(_changes_under(house, question, trial, paths))
    return trial._replace(changes=list(filter(is_picked, trial.changes)))


def files_left_to_revert(house: House, question: Question) -> list[str]:
    """The absolute paths of a command's other files, if some are as they were again. Otherwise none."""
    changes = house.views.trial(question.topic.trial).changes if isinstance(question.topic, Observed) else []
    left = [change.path for change in changes if house.disk.version(change.path) != change.before]
    return list(map(house.disk.absolute, left)) if len(left) < len(changes) else []


def split_off(tx: Transaction, question: Question, paths: Sequence[str]) -> Question:
    """Make some files of a command's change a question of their own, and the rest another. Returns the first."""
    part = picked_part(tx.house, question, paths)
    trial, picked_paths = tx.house.views.trial(part.id), set(part.paths)
    picked = [file for file in judged_files(trial) if file.change.path in picked_paths]
    rest = [file for file in judged_files(trial) if file.change.path not in picked_paths]
    if not rest:
        return question
    tx.close(question, Closed("split"))
    rest_trial = _record_part(tx, trial, rest)
    if any(file.decision.outcome == ASK for file in rest):
        questions.ask_about(tx, rest_trial, rest)
    else:
        tx.note_landed(rest_trial)
    return questions.ask_about(tx, _record_part(tx, trial, picked), picked)


def _changes_under(house: House, question: Question, trial: Trial, paths: Sequence[str]) -> list[Change]:
    by_place: dict[str, list[Change]] = {}
    for change in trial.changes:
        for place in (change.path, *folders_around([change.path])):
            by_place.setdefault(place, []).append(change)
    found = []
    for given in paths:
        if not (changes := by_place.get(house.locate(given, follow=False).path)):
            raise UsageError(f"{question.id} isn't about {given}. Its files are {listed(question.paths)}.")
        found += changes
    return found


def _record_part(tx: Transaction, whole: Trial, files: list[JudgedFile]) -> Trial:
    around = folders_around([file.change.path for file in files])
    draft = drafts.of_command(whole.command, [file.change for file in files])._replace(
        unsure=whole.unsure,
        made_folders=sorted(around.intersection(whole.made_folders)),
        removed_folders=sorted(around.intersection(whole.removed_folders)),
    )
    return tx.record(whole.session, draft, files, observed=True, part_of=whole.id)
