"""The one way to write: facts, marks and the workspace's files all change through a `Transaction`.

A trial's and a question's whole life cycles are here, and docs/architecture.md draws them.
"""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, TypeVar

from house_lsp import progress
from house_lsp.errors import StaleError
from house_lsp.gate.draft import Draft, JudgedFile
from house_lsp.gate.house import House
from house_lsp.ledger import facts, records
from house_lsp.ledger.facts import Data, Fact, FactType
from house_lsp.ledger.mark_kinds import QUESTION_HOLDER
from house_lsp.ledger.marks import MarkKind, Record
from house_lsp.ledger.records import Answer, Approved, Closed, HeldCommand, HeldEdit, Observed, Question, Topic, Trial
from house_lsp.ledger.views import NEW_CHANGES, REVISIONS
from house_lsp.ledger.writer import LedgerWriter
from house_lsp.rules.change import Change
from house_lsp.rules.decision.outcome import ALLOW
from house_lsp.rules.states import CloseReason, DropReason, Operation, Reason, TrialState
from house_lsp.rules.text import listed
from house_lsp.tuples import NamedTuple
from house_lsp.workspace import landing
from house_lsp.workspace.git.head import branch_of, head_of

Plan = TypeVar("Plan")

_MOMENT_SECONDS = 0.25  # how long a hook may be kept waiting for work that could be done without the lock
_MOST_TRIES = 3


class Prepared(NamedTuple, Generic[Plan]):
    """A `plan` that was worked out from the history of some `paths`, and the `changes` that it will write.

    With `outlasts_new_changes`, it still holds after an agent has changed those files again.
    """

    plan: Plan
    paths: Collection[str] = ()
    changes: Sequence[Change] = ()
    outlasts_new_changes: bool = False


@contextmanager
def transaction(house: House) -> Iterator["Transaction"]:
    """Hold the house's one lock. All that is written inside happens together, or not at all.

    One that is opened inside another joins it.
    """
    db = house.ledger.db
    if db.in_transaction:
        yield Transaction(house)
        return
    try:
        with db.transaction():
            house.finish_interrupted_writes()
            yield Transaction(house)
    finally:
        house.finish_interrupted_writes()


@contextmanager
def prepared_transaction(house: House, prepare: Callable[[], Prepared[Plan]]) -> Iterator[tuple["Transaction", Plan]]:
    """A transaction whose long work is done before it takes the lock, so that no hook waits for that.

    `prepare` only reads. If another process has meanwhile changed what it read, it runs again: under the lock if it
    was quick, and otherwise without.
    """
    overtaken: set[str] = set()
    for tries in range(1, _MOST_TRIES + 1):
        if house.ledger.db.in_transaction:
            break
        house.finish_interrupted_writes()
        seq, started = house.ledger.last_seq(), time.monotonic()
        try:
            prepared = prepare()
        except Exception:
            with transaction(house):  # it may have seen half of another's write
                if tries == _MOST_TRIES or not house.views.paths_touched_since(seq):
                    raise
        else:
            fact_types = REVISIONS if prepared.outlasts_new_changes else (*NEW_CHANGES, *REVISIONS)
            with (
                landing.staged(house.disk, house.state, prepared.changes) as ready,
                progress.stage("Recording the result"),
                transaction(house),
            ):
                if not (overtaken := house.views.paths_touched_since(seq, fact_types).intersection(prepared.paths)):
                    yield Transaction(house, ready), prepared.plan
                    return
        if time.monotonic() - started < _MOMENT_SECONDS:
            break
    else:
        raise StaleError(
            f"{listed(sorted(overtaken))} kept changing, so nothing was done. Try again once the agent has stopped."
        )
    with transaction(house) as tx:
        yield tx, prepare().plan


def changes_to_write(changes: Sequence[Change], trials: Sequence[Trial]) -> list[Change]:
    """The changes of an undo or a redo of some trials, as `Transaction` writes them."""
    return landing.with_sources(changes, [trial.changes for trial in trials])


class Transaction:
    """The right to write. A function that takes one runs under the house's lock, and reads through `house`."""

    def __init__(self, house: House, ready: landing.StagedDrafts | None = None) -> None:
        self.house, self._ready = house, ready or {}
        self._writer = LedgerWriter(house.ledger.db, house.ledger.secrets)

    # Plain facts and marks

    def append(self, session: str | None, fact_type: FactType[Data], data: Data) -> Fact[Data]:
        """Add a fact that is no step in the life of a trial or a question. Those have methods of their own."""
        assert fact_type not in facts.LIFE_CYCLE, fact_type.name
        return self._writer.append(session, fact_type, data)

    def set_mark(self, kind: MarkKind[Record], name: str, record: Record) -> None:
        self._writer.set_mark(kind, name, record)

    def clear_mark(self, kind: MarkKind[Record], name: str) -> None:
        self._writer.clear_mark(kind, name)

    def start_session(self, agent: str) -> str:
        session = self._writer.new_id("sessions")
        self.append(session, facts.STARTED, facts.Started(agent=agent))
        return session

    # A trial's life

    def record(
        self, session: str, draft: Draft, judged: Sequence[JudgedFile], *, observed: bool = False, part_of: str = ""
    ) -> Trial:
        """Open a trial of the judged files. If none was judged, it is of the whole draft."""
        data = self._new_trial(draft.operation, [file.change for file in judged] or draft.changes)
        if draft.command:
            data["command"] = draft.command
        if draft.scaffold:
            data["scaffold"] = True
        if draft.removed_folders:
            data["removed_folders"] = list(draft.removed_folders)
        if draft.made_folders:
            data["made_folders"] = list(draft.made_folders)
        if draft.unsure:
            data["unsure"] = draft.unsure
        if draft.beside:
            data["beside"] = list(draft.beside)
        if observed:
            data["observed"] = True
        if part_of:
            data["part_of"] = part_of
        return self._open_trial(session, data, [_decided(data["trial"], file) for file in judged])

    def land(self, trial: Trial) -> None:
        """Write an open trial to the workspace. Raises StaleError if a file has changed since the trial began."""
        self.note_landed(trial, self._write(trial.changes, trial.removed_folders))

    def note_landed(
        self, trial: Trial, made_folders: Sequence[str] = (), *, unseen: bool = False, checkout: Sequence[str] = ()
    ) -> None:
        """Record that an open trial is on disk. Unless a person approved its diff, it waits for their review.

        `checkout` is the branch and the commit that it was made on, if not the present ones.
        """
        self._require_state(trial, "open")
        branch, head = checkout or (branch_of(self.house.root), head_of(self.house.root))
        unasked = bool(trial.decisions) and all(decision["outcome"] == ALLOW for decision in trial.decisions)
        is_unsure_edit = bool(trial.unsure) and not trial.is_observed
        landed = facts.TrialLanded(
            trial=trial.id,
            made_folders=list(made_folders),
            unreviewed=unseen or unasked or is_unsure_edit or self._was_approved_unseen(trial),
            branch=branch,
            head=head,
        )
        self._writer.append(trial.session, facts.TRIAL_LANDED, landed)

    def drop(self, trial: Trial, why: DropReason, proposal: records.KeptProposal | None = None) -> None:
        """End an open trial that will never land. A rejected one may stay as a `proposal` for the agent to mend."""
        self._require_state(trial, "open")
        dropped = facts.TrialDropped(trial=trial.id, why=why)
        if proposal:
            dropped["depth"], dropped["unasked"] = proposal
        self._writer.append(trial.session, facts.TRIAL_DROPPED, dropped)

    def supersede(self, trial: Trial, changes: list[Change], *, partial: bool = False) -> Trial:
        """Put a trial of other bytes in an open one's place.

        It inherits the decisions, unless it is a `partial` choice of hunks, which is the person's own.
        """
        data = self._new_trial(trial.operation, changes)
        data["part_of"] = trial.id
        inherited: list[facts.GateDecided] = []
        if not partial:
            data["removed_folders"] = list(trial.removed_folders)
            inherited = [old | {"trial": data["trial"]} for old in trial.decisions if old["path"] in data["report"]]
        self.drop(trial, "partial" if partial else "superseded")
        return self._open_trial(trial.session, data, inherited)

    def revert(self, observed: Trial, changes: list[Change]) -> Trial:
        """End a command's open trial by writing the changes that undo it, as a trial of the person's own."""
        data = self._new_trial("revert", changes)
        data["reverts"], data["removed_folders"] = observed.id, list(observed.made_folders)
        self.drop(observed, "reverted")
        revert = self._open_trial(observed.session, data, [])
        self.land(revert)
        return revert

    def undo(self, data: facts.Undone, trials: Sequence[Trial]) -> Fact[facts.Undone]:
        """Write an undo of some or all of these trials. Each of which nothing is left becomes `undone`."""
        fact = self._write_undo_or_redo(facts.UNDONE, data, trials)
        for trial in trials:
            if all(entry.undone for entry in self.house.history.of_trial(trial.id)):
                self._switch_off(trial.session, trial.id, fact)
                if trial.reverts:  # what the command did stands again
                    self._switch_on(trial.session, trial.reverts, fact)
        return fact

    def redo(self, data: facts.Undone, trials: Sequence[Trial]) -> Fact[facts.Undone]:
        """Write a redo of some or all of these trials. Each that was `undone` is `landed` again.

        A redo `by_hand` is on disk already, and is only recorded.
        """
        if data.get("by_hand"):
            fact = self._writer.append(None, facts.REDONE, data)
        else:
            fact = self._write_undo_or_redo(facts.REDONE, data, trials)
        for trial in trials:
            if trial.state == "undone":
                self._switch_on(trial.session, trial.id, fact, _holding(trial.paths, fact.data["made_folders"]))
                if trial.reverts:
                    self._switch_off(trial.session, trial.reverts, fact)
        return fact

    # A question's life

    def ask(
        self,
        session: str,
        topic: Topic,
        reason: Reason,
        message: str,
        paths: Sequence[str] = (),
        flags: Sequence[str] = (),
    ) -> Question:
        id = self._writer.new_id("questions")
        data = facts.QuestionAsked(
            question=id, kind=records.kind_of(topic), reason=reason, paths=list(paths), message=message
        )
        if isinstance(topic, HeldEdit | Observed):
            data["trial"], data["flags"] = topic.trial, list(flags)
        elif isinstance(topic, HeldCommand):
            data["command"] = topic.command
            if topic.branches:
                data["branches"] = list(topic.branches)
        elif isinstance(topic, records.DroppedHistory):
            data["tips"] = list(topic.tips)
        return records.decode_question(self._writer.append(session, facts.QUESTION_ASKED, data), None)

    def answer(self, question: Question, answer: Answer) -> None:
        """Record the person's answer. The caller then lands, drops or reverts the question's trial."""
        self._writer.append(question.session, facts.QUESTION_ANSWERED, records.encode_answer(question, answer))
        self.clear_mark(QUESTION_HOLDER, question.id)

    def close(self, question: Question, closed: Closed) -> None:
        """End a question that nobody answered, and drop its trial."""
        data = facts.QuestionClosed(question=question.id, why=closed.why)
        if closed.landed:
            data["landed"] = closed.landed
        if closed.next:
            data["next"] = closed.next
        self._writer.append(question.session, facts.QUESTION_CLOSED, data)
        if question.trial:
            self.drop(self.house.views.trial(question.trial), "superseded" if closed.why == "saved" else closed.why)
        self.clear_mark(QUESTION_HOLDER, question.id)

    def close_into_review(self, question: Question, why: CloseReason = "undone") -> None:
        """End the question about a command's change, which joins the review: it is undone, merged or taken back."""
        assert isinstance(question.topic, Observed)
        self._writer.append(
            question.session, facts.QUESTION_CLOSED, facts.QuestionClosed(question=question.id, why=why)
        )
        self.note_landed(self.house.views.trial(question.topic.trial), unseen=True)

    def _new_trial(self, operation: Operation, changes: list[Change]) -> facts.TrialRecorded:
        return {"trial": self._writer.new_id("trials"), "operation": operation, "report": facts.report_of(changes)}

    def _open_trial(self, session: str, data: facts.TrialRecorded, decisions: list[facts.GateDecided]) -> Trial:
        recorded = self._writer.append(session, facts.TRIAL_RECORDED, data)
        for decision in decisions:
            self._writer.append(session, facts.GATE_DECIDED, decision)
        return records.decode_trial(recorded, decisions, "open", None)

    def _require_state(self, trial: Trial, expected: TrialState) -> None:
        state = self.house.views.trial_state(trial.id)
        assert state == expected, f"the change {trial.id} is {state}, and not {expected}"

    def _was_approved_unseen(self, trial: Trial) -> bool:
        for fact in reversed(self.house.ledger.of(trial.session, facts.QUESTION_ANSWERED)):
            answer = records.decode_answer(fact.data)
            if isinstance(answer, Approved) and answer.unseen:
                approved = self.house.views.question(fact.data["question"]).trial
                if approved and approved in (trial.id, trial.part_of):
                    return True
        return False

    def _write(self, changes: Sequence[Change], remove: Sequence[str], make: Sequence[str] = ()) -> list[str]:
        return landing.write(self.house.disk, self.house.state, self._writer, changes, remove, make, self._ready)

    def _write_undo_or_redo(
        self, fact_type: FactType[facts.Undone], data: facts.Undone, trials: Sequence[Trial]
    ) -> Fact[facts.Undone]:
        """`data` has the folders that should go and come, and its fact those that did."""
        changes = changes_to_write(facts.changes_of(data["report"]), trials)
        made = self._write(changes, data["removed_folders"], data["made_folders"])
        removed = [folder for folder in data["removed_folders"] if not self.house.disk.is_folder(folder)]
        data = data | {"made_folders": made, "removed_folders": removed, "branch": branch_of(self.house.root)}
        return self._writer.append(None, fact_type, data)

    def _switch_off(self, session: str, trial: str, cause: Fact[facts.Undone]) -> None:
        undone = facts.TrialUndone(trial=trial, by=cause.data["by"], within=cause.seq)
        self._writer.append(session, facts.TRIAL_UNDONE, undone)

    def _switch_on(self, session: str, trial: str, cause: Fact[facts.Undone], made: Sequence[str] = ()) -> None:
        landed = facts.TrialLanded(trial=trial, made_folders=list(made), within=cause.seq)
        self._writer.append(session, facts.TRIAL_LANDED, landed)


def _decided(trial: str, file: JudgedFile) -> facts.GateDecided:
    outcome, reason, why, cause, quotation = file.decision
    decided = facts.GateDecided(
        trial=trial, path=file.change.path, outcome=outcome, reason=reason, why=why, grave=file.grave
    )
    if cause:
        decided["cause"] = cause
    if quotation:
        decided["quotation"] = quotation
    if file.flags:
        decided["flags"] = list(file.flags)
    return decided


def _holding(paths: Sequence[str], folders: Sequence[str]) -> list[str]:
    return [folder for folder in folders if any(path.startswith(f"{folder}/") for path in paths)]
