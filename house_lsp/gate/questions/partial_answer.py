"""What a person answers when it isn't the whole question: some hunks, some files, or their own version."""

from collections.abc import Mapping, Sequence

from house_lsp import limits
from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.trials import drafts, recording
from house_lsp.gate.trials.diffs import brief, diffs
from house_lsp.gate.trials.moves import folders_around, tied_to
from house_lsp.gate.trials.recording import Judged
from house_lsp.ledger.views import Question, Trial
from house_lsp.rules.change import Change
from house_lsp.rules.decision.table import ASK
from house_lsp.rules.diff.hunks import apply_hunks
from house_lsp.rules.text import encode, listed


def with_hunks(house: House, trial: Trial, numbers: Sequence[int]) -> list[Change]:
    files = diffs(house, trial.changes)
    count = sum(len(file.hunks) for file in files)
    if wrong := [number for number in numbers if not 1 <= number <= count]:
        raise UsageError(f"there is no hunk {wrong[0]}: this change has hunks 1 to {count}.")
    chosen = {}
    for file in files:
        change, picked = file.change, [hunk for number, hunk in file.hunks.items() if number in numbers]
        if len(picked) == len(file.hunks):
            chosen[change.path] = change
        elif picked and file.divisible and change.after:
            digest = house.contents.put(encode(apply_hunks(file.before, picked)))
            chosen[change.path] = change._replace(after=change.after._replace(digest=digest))
        elif picked:
            raise UsageError(f"{change.path} moves, so it lands whole. Pick all of its hunks or none.")
    for change in trial.changes:
        if change.moved_from and (change.moved_from in chosen) != (change.path in chosen):
            raise UsageError(f"{change.moved_from} moves to {change.path}. Pick the hunks of both or of neither.")
    return list(chosen.values())


def proposed_bodies(house: House, question: Question) -> dict[str, bytes]:
    """What a held change would put in each file that a person can give another version of."""
    changes = house.views.trial(question.trial).changes if question.trial and question.kind == "held" else []
    written = ((change.path, change.after) for change in changes if change.after and not change.after.is_link)
    bodies = {path: house.contents.small(after.digest) for path, after in written}
    return {path: data for path, data in bodies.items() if data is not None}


def with_bodies(house: House, trial: Trial, bodies: Mapping[str, bytes]) -> list[Change]:
    changes = {change.path: change for change in trial.changes}
    for path, data in bodies.items():
        if path not in changes or not (after := changes[path].after) or after.is_link:
            raise UsageError(f"this change writes no text to {path}. `house show` lists its files.")
        if len(data) > limits.TEXT_BYTES:
            raise UsageError(
                f"your version of {path} is over {limits.size(limits.TEXT_BYTES)}. Save it there yourself."
            )
        changes[path] = changes[path]._replace(after=after._replace(digest=house.contents.put(data)))
    return list(changes.values())


def amendment(house: House, proposed: Sequence[Change], amended: Sequence[Change]) -> str:
    """How the person's version differs from the agent's."""
    pairs = zip(proposed, amended, strict=True)
    return brief(house, [Change(old.path, old.after, new.after) for old, new in pairs if old != new])


def split_off(house: House, question: Question, paths: Sequence[str]) -> Question:
    """Make some files of a command's change a question of their own, and the rest another. Hold the house's lock."""
    if question.kind != "observed" or not question.trial:
        raise UsageError(f"{question.id} isn't about what a command changed, so answer it whole, or by --hunk.")
    trial = house.views.trial(question.trial)
    starts = {given: f"{house.locate(given, follow=False).path}/" for given in paths}
    inside = {given: [one for one in trial.changes if f"{one.path}/".startswith(starts[given])] for given in paths}
    if wrong := [given for given in paths if not inside[given]]:
        raise UsageError(f"{question.id} isn't about {wrong[0]}. Its files are {listed(question.paths)}.")
    picked = tied_to([change for changes in inside.values() for change in changes])
    judged = recording.judged(trial)
    own, rest = ([file for file in judged if picked(file.change) == side] for side in (True, False))
    if not rest:
        return question
    questions.close(house, question, "split")
    left = _record(house, trial, rest)
    if any(file.decision.outcome == ASK for file in rest):
        questions.ask_about(house, trial.session, left, rest, "observed")
    else:
        recording.landed(house, left)
    return house.views.question(questions.ask_about(house, trial.session, _record(house, trial, own), own, "observed"))


def _record(house: House, whole: Trial, files: list[Judged]) -> str:
    around = folders_around([file.change.path for file in files])
    draft = drafts.of_command(whole.data.get("command", ""), [file.change for file in files])._replace(
        unsure=whole.data.get("unsure", ""),
        made_folders=sorted(around & set(whole.data.get("made_folders", ()))),
        removed_folders=sorted(around & set(whole.data.get("removed_folders", ()))),
    )
    return recording.record(house, whole.session, draft, files, observed=True, part_of=whole.id)
