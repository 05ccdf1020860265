"""The built-in agent's commands: held in the sandbox, or asked about and then observed where there is none."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property

from house_lsp.errors import CallError
from house_lsp.gate.commands import ignored_files, observe, settle
from house_lsp.gate.foresight import clearance, own_settings
from house_lsp.gate.house import House
from house_lsp.gate.questions.propose import ProposalResult, propose
from house_lsp.gate.transaction import transaction
from house_lsp.gate.trials import drafts
from house_lsp.gate.trials.moves import with_moves
from house_lsp.ledger.records import Question
from house_lsp.platform import children
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.shell.own_commands import forbidden, refusal_of
from house_lsp.rules.states import Mode
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.sandbox import overlay as sandbox
from house_lsp.workspace.sandbox import timed_run
from house_lsp.workspace.sandbox.upper_layer import UpperLayer


class CommandResult(NamedTuple):
    """How a command ended, what became of its changes, and what else the agent should know."""

    finished: timed_run.FinishedRun
    outcome: ProposalResult | None = None
    remarks: Sequence[str] = ()


class Shell:
    """Runs one agent's commands. `warn` tells the person, once, that there is no sandbox."""

    def __init__(self, house: House, unconfined: bool, warn: Callable[[str], None]) -> None:
        self._house, self._unconfined, self._warn = house, unconfined, warn

    @cached_property
    def confined(self) -> bool:
        if why := sandbox.why_unavailable(self._house.root, self._house.state):
            asking = "" if self._unconfined else ", each after a question (--unconfined skips it)"
            self._warn(f"There is no sandbox: {why}. Commands run in place and are observed{asking}.")
        return not why

    def question_before(self, session: str, command: str) -> Question | None:
        """The question that needs a yes before this command runs, if there is one. It may have had that already."""
        if verb := forbidden(command, session):
            raise CallError(refusal_of(verb, session))
        if own_settings.would_change_own_settings(self._house, command, self._house.root):
            raise CallError(own_settings.REFUSAL)
        if self.confined:
            return None
        hazards = clearance.hazards_of(self._house, session, command, self._house.root)
        if self._unconfined and not hazards:
            return None
        return clearance.question_before(self._house, session, command, hazards)

    def run(self, session: str, command: str, mode: Mode, yes: Question | None = None) -> CommandResult:
        """`yes` is the question that lets it run, if it needed one."""
        argv = children.shell_argv(command)
        if self.confined:
            return self._run_in_sandbox(session, command, argv, mode)
        call = os.urandom(4).hex()
        observe.begin(self._house, session, call, command, mode, os.getpid())
        try:
            if yes:
                clearance.use_yes(self._house, yes)
            finished = timed_run.run(argv, self._house.root)
        finally:
            remarks = observe.end(self._house, session, call)
        return CommandResult(finished, remarks=remarks)

    def _run_in_sandbox(self, session: str, command: str, argv: list[str], mode: Mode) -> CommandResult:
        house = self._house
        with sandbox.scratch(house.state) as folder:
            overlay = sandbox.Overlay(house.root, folder)
            # The file system's own clock, which is coarser than the process's.
            started = os.stat(overlay.upper).st_ctime_ns
            finished = overlay.run(argv)
            if finished.status is None:
                return CommandResult(finished, remarks=["What it had written so far was discarded."])
            sandbox.make_enterable(overlay.upper)
            try:
                upper = UpperLayer(house.disk, overlay.upper, house.policy_or_none() or Policy())
            except CallError as error:
                return CommandResult(finished, remarks=[str(error)])
            if path := upper.changed_since(started):
                return CommandResult(
                    finished, remarks=[f"{path} changed while the command ran, so nothing was applied. Run it again."]
                )
            outcome = None
            with transaction(house) as tx:
                changes, unjudged = ignored_files.set_aside(tx, upper.changes, upper.irreplaceable)
            if changes:
                draft = drafts.of_command(command, with_moves(house, changes))
                outcome = propose(house, session, draft._replace(removed_folders=upper.emptied_by(changes)), mode)
            upper.pass_on(judged=changes)
            if written := [file for file in unjudged if house.disk.version(file.change.path) == file.change.after]:
                with transaction(house) as tx:
                    settle.land_unasked(tx, session, drafts.of_command(command, ()), written)
        observe.collect_garbage_if_due(house)
        return CommandResult(finished, outcome)
