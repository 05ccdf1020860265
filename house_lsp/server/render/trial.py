"""A trial's files as the editor shows them, whether a question is about them or they were applied unasked."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from house_lsp.gate.house import House
from house_lsp.gate.trials.diffs import diffs
from house_lsp.ledger.records import HeldEdit, Trial
from house_lsp.rules.change import Change
from house_lsp.rules.decision.outcome import ASK
from house_lsp.rules.text import counted, one_line
from house_lsp.server.buffers.unsaved import Buffers
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.arguments import UndoArguments
from house_lsp.server.protocol.messages import FileEntry
from house_lsp.server.protocol.snapshot import Finding
from house_lsp.server.protocol.traits import ClientTraits
from house_lsp.server.render.trial_file import AlreadyApplied, FileContext, ShownFile

MOST_FILES = 200


class ShownTrial:
    """A trial's files, the gravest first. Of a huge trial only some are in `files`, and `left_out` has the rest."""

    def __init__(self, house: House, traits: ClientTraits, trial: Trial, only: Sequence[str] | None = None) -> None:
        self.trial = trial
        self._decisions = {decision["path"]: decision for decision in trial.decisions}
        changes = [change for change in trial.changes if only is None or change.path in only]
        ranked = sorted(changes, key=self._rank)
        self.left_out = ranked[MOST_FILES:]
        # Hunks are numbered in the trial's own order.
        shown = ranked[:MOST_FILES] if self.left_out else changes
        pairs = zip(shown, diffs(house, shown), strict=True)
        files = [ShownFile(house, traits, trial, change, diff) for change, diff in pairs]
        self.files = sorted(files, key=lambda file: self._rank(file.change))

    @cached_property
    def cut(self) -> str:
        """The sentence for the files that are left out, or nothing."""
        if not self.left_out:
            return ""
        counts = Counter(change.status for change in self.left_out)
        which = ", ".join(f"{counts[kind]:,} {kind}" for kind in ("deleted", "modified", "added") if counts[kind])
        return f"Not listed: {counted(len(self.left_out), 'more file')} ({which}). An answer covers them too."

    def unasked_hints(self, buffers: Buffers) -> list[Finding]:
        """The `allowed` diagnostics, which say why nobody was asked and offer an undo."""
        undo = [action("undo", UndoArguments(id=self.trial.id))]
        findings: list[Finding] = []
        for file in self.files:
            decision = self._decisions.get(file.path)
            reason = one_line(f"{file.path} {decision['why']}") if decision else ""
            context = FileContext(self.trial.id, AlreadyApplied(), f"Applied without asking: {reason}", undo)
            findings += file.render(context, buffers).findings
        return findings

    def files_without_question(self, buffers: Buffers) -> list[FileEntry]:
        """Its files with no answers on offer, for the diff of a change that no open question is about."""
        topic = AlreadyApplied() if self.trial.state == "landed" else HeldEdit(self.trial.id)
        return [file.render(FileContext(self.trial.id, topic, ""), buffers).entry for file in self.files]

    def _rank(self, change: Change) -> tuple[bool, ...]:
        """Sorts grave files first, then protected ones, then flagged ones, then those that were asked about."""
        if not (decision := self._decisions.get(change.path)):
            return (True,)
        is_protected = decision["reason"] == "protected"
        was_asked_about = decision["outcome"] == ASK
        return not decision["grave"], not is_protected, not decision.get("flags"), not was_asked_about
