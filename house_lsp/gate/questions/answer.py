"""A person's answer, from whichever editor or terminal. The first one counts."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

from house_lsp.errors import HouseError, StaleError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.live.editors import require_saved
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.questions import partial_answer, phrasing
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.trials import recording
from house_lsp.gate.trials.rebase import rebased
from house_lsp.ledger import facts as f
from house_lsp.ledger.views import Question, Trial
from house_lsp.rules.decision.standing import SCOPES, folder_of
from house_lsp.rules.decision.table import ASK
from house_lsp.rules.requests.go_ahead import is_go_ahead
from house_lsp.rules.states import Scope
from house_lsp.rules.text import listed


class Answered(NamedTuple):
    """What is `approved` is left for the agent to do."""

    question: str
    outcome: Literal["landed", "kept", "approved", "denied", "reverted", "answered"]
    message: str
    paths: Sequence[str] = ()
    trial: str | None = None  # what `undo` takes to reverse it


def scopes_for(house: House, question: Question) -> tuple[Scope, ...]:
    """The scopes that a yes may have."""
    asked = _asked_files(house.views.trial(question.trial), yes=True) if question.trial else {}
    if not asked:
        return SCOPES[:1]
    return tuple(scope for scope in SCOPES if scope != "folder" or all(map(folder_of, asked)))


def check_scope(scope: str | None) -> Scope | None:
    if scope is not None and scope not in SCOPES:
        raise UsageError(f"there is no scope {scope}. Use once, file, folder or prompt.")
    return scope


def default_scope(house: House, question: Question) -> Scope:
    offered = scopes_for(house, question)
    return phrasing.usual_scope(house, phrasing.asked_reasons(house, question)) if len(offered) > 1 else offered[0]


def approve(
    house: House,
    id: str,
    by: str,
    scope: str | None = None,
    hunks: Sequence[int] = (),
    bodies: Mapping[str, bytes] | None = None,
    paths: Sequence[str] = (),
    unseen: bool = False,
) -> Answered:
    """Land a held trial, some of its hunks or the person's `bodies` for it. Or keep an observed one's `paths`."""
    chosen = check_scope(scope)
    with _answering(house, id, paths) as question:
        if question.kind == "asked":
            raise UsageError(f"{id} is the agent's own question. Reply with `house answer {id} TEXT`.")
        offered = scopes_for(house, question)
        if chosen == "folder" and "file" in offered and chosen not in offered:
            raise UsageError("a yes can't cover the workspace's root folder. Use the scope file.")
        if (hunks or bodies) and (question.kind != "held" or not question.trial):
            raise UsageError(f"{id} isn't a held edit, so it has no hunks to pick or text to change. Answer it whole.")
        if hunks and bodies:
            raise UsageError("either pick hunks or give your own version, and not both.")
        # Someone who picks hunks has just turned others down, and hasn't trusted the agent with the file.
        chosen = "once" if len(offered) == 1 else chosen or ("once" if hunks else default_scope(house, question))
        data: f.QuestionAnswered = {"question": question.id, "answer": "yes", "by": by, "scope": chosen}
        if unseen:
            data["unseen"] = True
        if not question.trial:
            house.ledger.append(question.session, f.QUESTION_ANSWERED, data)
            return Answered(id, "approved", "Approved: the agent may run that command once.")
        trial = house.views.trial(question.trial)
        data["files"] = _asked_files(trial, yes=True)
        if question.kind == "held":
            return _approve_held(house, question, trial, data, hunks, bodies or {})
        house.ledger.append(trial.session, f.QUESTION_ANSWERED, data)
        recording.landed(house, trial.id)
        return Answered(question.id, "kept", f"Kept {listed(question.paths)}.", question.paths, trial.id)


def deny(house: House, id: str, by: str, reason: str = "", paths: Sequence[str] = (), whole: bool = False) -> Answered:
    """Say no. Take an observed change out of its files, of the `paths` among them, or of the `whole` command's."""
    sessions.check_request(reason)
    if whole and paths:
        raise UsageError("either pick files with --path or revert the whole command with --whole, and not both.")
    with _answering(house, id, paths) as question:
        data: f.QuestionAnswered = {"question": question.id, "answer": "no", "by": by, "reason": reason}
        trial = house.views.trial(question.trial) if question.trial else None
        if trial:
            data["files"] = _asked_files(trial, yes=False)
        house.ledger.append(question.session, f.QUESTION_ANSWERED, data)
        if trial and question.kind == "observed":
            undo = _revert(house, trial)
            reverted = [*question.paths, *(_undo_beside(house, trial, by) if whole else ())]
            return Answered(question.id, "reverted", f"Reverted {listed(reverted)}.", reverted, undo)
        if trial:
            recording.drop(house, trial.session, trial.id, "denied")
        return Answered(id, "denied", "Denied: nothing changed, and the agent is told.", question.paths)


def reply(house: House, id: str, by: str, text: str) -> Answered:
    """Answer the agent's own question. The words name files as a request's do."""
    sessions.check_request(text)
    with _answering(house, id) as question:
        if question.kind != "asked":
            raise UsageError(f"{id} is about a change. Use `house approve {id}` or `house deny {id}`.")
        if not text.strip():
            raise UsageError("the answer is empty. Give some words, or deny the question.")
        data: f.QuestionAnswered = {
            "question": id,
            "answer": text,
            "by": by,
            "links": sessions.links_in(house, text),
        }
        if is_go_ahead(text):
            data["agrees_to"] = question.message
        house.ledger.append(question.session, f.QUESTION_ANSWERED, data)
        return Answered(id, "answered", "Answered.")


def answerable_together(house: House, *, yes: bool) -> tuple[list[Question], list[Question]]:
    """The open questions that one answer to all of them settles, and those that each need their own."""

    def is_apart(question: Question) -> bool:
        decisions = house.views.trial(question.trial).decisions if question.trial else []
        risky = any(one["outcome"] == ASK and (one["grave"] or one["reason"] == "protected") for one in decisions)
        return questions.holder(house, question.id) == questions.DIALOG or (yes and (risky or question.kind == "asked"))

    waiting = {question.id: (question, is_apart(question)) for question in questions.pending(house)}
    return [one for one, apart in waiting.values() if not apart], [one for one, apart in waiting.values() if apart]


def approved_in_dialog(house: House, question: Question, by: str) -> None:
    """The tool ran after the agent's own prompt, and that is the yes. Call it under the house's lock."""
    assert question.trial
    files = _asked_files(house.views.trial(question.trial), yes=True)
    data: f.QuestionAnswered = {
        "question": question.id,
        "answer": "yes",
        "by": by,
        "scope": phrasing.usual_scope(house, phrasing.asked_reasons(house, question), in_dialog=True),
        "files": files,
    }
    house.ledger.append(question.session, f.QUESTION_ANSWERED, data)
    questions.set_holder(house, question.id, None)


@contextmanager
def _answering(house: House, id: str, paths: Sequence[str] = ()) -> Iterator[Question]:
    """Hold the lock over an open question. If the answer fails, it is as if it had not been given."""
    questions.reconcile(house)
    try:
        with house.transaction():
            question = house.views.question(id)
            _require_open(question)
            if questions.holder(house, id) == questions.DIALOG:
                raise HouseError(f"{id} is being asked in the agent's own terminal. Answer it there.")
            yield partial_answer.split_off(house, question, paths) if paths else question
            questions.set_holder(house, id, None)
    except StaleError:
        questions.reconcile(house)
        _require_open(house.views.question(id))
        raise


def _require_open(question: Question) -> None:
    if question.closing is None:
        return
    data = question.closing.data
    if "answer" in data:
        raise HouseError(f"{question.id} was already answered by {data['by']}. `house show {question.id}` says how.")
    if data["why"] == "stale":
        raise StaleError(f"{question.id} is stale: {listed(question.paths)} changed since, so nothing was written.")
    raise HouseError(f"{question.id} was {data['why']}. `house pending` lists the open questions.")


def _approve_held(
    house: House,
    question: Question,
    trial: Trial,
    data: f.QuestionAnswered,
    hunks: Sequence[int],
    bodies: Mapping[str, bytes],
) -> Answered:
    id, paths = question.id, question.paths
    require_saved(house, paths)
    meant = (
        partial_answer.with_hunks(house, trial, hunks) if hunks else partial_answer.with_bodies(house, trial, bodies)
    )
    if hunks and meant != trial.changes:
        data["hunks"] = sorted(set(hunks))
    elif meant != trial.changes:
        data["amended"] = partial_answer.amendment(house, trial.changes, meant)
    meant = [change for change in meant if change.before != change.after]
    if (changes := rebased(house, meant, trial.data.get("removed_folders", ()))) != meant:
        data["merged"] = True
    house.ledger.append(trial.session, f.QUESTION_ANSWERED, data)
    if changes != trial.changes:
        own = recording.replace(house, trial, changes, "partial" if "hunks" in data else "superseded")
        recording.land(house, own)
        paths = [change.path for change in changes]
        return Answered(id, "landed", f"Landed {_what_landed(data)}{listed(paths) or 'nothing'}.", paths, own)
    if questions.holder(house, id):
        return Answered(id, "approved", f"Approved: the agent now writes {listed(paths)}.", paths, trial.id)
    if any(change.after and not change.after.is_hashed for change in trial.changes):
        recording.drop(house, trial.session, trial.id, "withdrawn")
        return Answered(id, "approved", f"Approved. Ask the agent to write {listed(paths)} again.", paths)
    recording.land(house, trial.id)
    return Answered(id, "landed", f"Landed {listed(paths)}.", paths, trial.id)


def _what_landed(data: f.QuestionAnswered) -> str:
    if "hunks" in data:
        return f"hunk {', '.join(map(str, data['hunks']))} of "
    return "your version of " if "amended" in data else "the change beside the later ones in "


def _asked_files(trial: Trial, *, yes: bool) -> dict[str, bool]:
    """The files that an answer speaks about. A yes to a protected or a flagged one covers that one change."""
    if yes and "unsure" in trial.data:  # it may be the person's own work that they keep
        return {}
    asked = (decision for decision in trial.decisions if decision["outcome"] == ASK)
    return {file["path"]: file["grave"] for file in asked if not (yes and file["reason"] in phrasing.ONCE_ONLY)}


def _undo_beside(house: House, observed: Trial, by: str) -> list[str]:
    from house_lsp.gate.review.undo import undo

    standing = [id for id in observed.data.get("beside", ()) if house.views.trial(id).state == "landed"]
    return [path for id in standing for path in undo(house, id, by).paths]


def _revert(house: House, observed: Trial) -> str:
    from house_lsp.workspace.git.dot_git import unfinished_merge

    changes, made = [change.reversed() for change in observed.changes], observed.data.get("made_folders", [])
    if busy := unfinished_merge(house.root, [change.path for change in changes]):
        raise HouseError(f"a {busy} is under way, so nothing was reverted. Finish or abort it first.")
    require_saved(house, [change.path for change in changes])
    try:
        changes = rebased(
            house, [change for change in changes if house.disk.version(change.path) != change.after], made
        )
    except StaleError as error:
        others = " Revert the other files with --path." if len(changes) > 1 else ""
        raise StaleError(f"{error}{others}") from None
    recorded = recording.describe(house, "revert", changes)
    recorded["reverts"], recorded["removed_folders"] = observed.id, made
    recording.drop(house, observed.session, observed.id, "reverted")
    house.ledger.append(observed.session, f.TRIAL_RECORDED, recorded)
    recording.land(house, recorded["trial"])
    return recorded["trial"]
