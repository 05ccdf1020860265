"""Carrying out the model's calls. Every change goes to the gate."""

import json
import re
from typing import assert_never

from house_lsp.agents.builtin import looking, tools
from house_lsp.agents.builtin.model import ToolCall
from house_lsp.errors import CallError, describe
from house_lsp.gate.commands.shell import Shell
from house_lsp.gate.draft import Draft
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.questions.propose import ProposalResult, propose
from house_lsp.gate.sessions import commands_run, news
from house_lsp.gate.trials import drafts
from house_lsp.ledger.records import Approved
from house_lsp.legs.protocol import Leg
from house_lsp.legs.repeated_edits import is_already_applied
from house_lsp.legs.transcript import set_plan
from house_lsp.rules.edits.find_replace import Pair
from house_lsp.rules.edits.repair import RejectedSource
from house_lsp.rules.flags.masking import masks_in
from house_lsp.rules.states import LegReason
from house_lsp.tuples import NamedTuple

# How C, Python, Node, Go and Rust say that the sandbox's overlay can't rename a folder.
_CROSS_DEVICE = re.compile(r"cross-device link|\bEXDEV\b|\[Errno 18\]|os error 18\b", re.IGNORECASE)
_ONLY_A_MASK = (
    "{} stands for a secret that the house didn't keep, so the call wasn't run. If the secret is in a file, read that "
    "again. Otherwise ask the person to give it in a new request, or to put it in place themselves."
)
_USE_MV = "In the sandbox, a program can't rename a folder that was there before the command. Use `mv`, which can."


class ToolResult(NamedTuple):
    """What a call gives back to the model.

    `ends` is the reason for which the leg ends here, if it does, and `detail` tells the person why. `source` names a
    rejected text. It is kept apart from `text`, which must be equal when a call is merely repeated.
    """

    text: str
    ends: LegReason | None = None
    detail: str = ""
    source: RejectedSource | None = None
    failed: bool = False

    @classmethod
    def error(cls, why: str) -> "ToolResult":
        return cls(f"Error: {why}", failed=True)

    def __str__(self) -> str:
        if self.source is None:
            return self.text
        return f"{self.text}\nMend it with `edit` and {json.dumps({'source': self.source._asdict()})}"


class Toolbox:
    """The tools of one leg. `room` is the most characters that one result may have."""

    def __init__(self, house: House, leg: Leg, shell: Shell, room: int) -> None:
        self._house, self._leg, self._shell, self._room = house, leg, shell, room

    def call(self, call: ToolCall) -> ToolResult:
        if masks := masks_in(call.arguments):
            return ToolResult.error(_ONLY_A_MASK.format(masks[0]))
        try:
            return self._carry_out(tools.parse(call))
        except (CallError, OSError) as error:
            return ToolResult.error(describe(error))

    def _carry_out(self, args: tools.ToolArguments) -> ToolResult:
        house, session = self._house, self._leg.session
        match args:
            case tools.ReadTool():
                return ToolResult(looking.read(house, args.path, args.start, args.end, self._room))
            case tools.ListTool():
                return ToolResult(looking.list_files(house, args.path, self._room))
            case tools.SearchTool():
                return ToolResult(looking.search(house, args.pattern, args.path, self._room))
            case tools.PlanTool():
                set_plan(house, session, [(item.text, item.done) for item in args.items])
                return ToolResult(f"Plan: {sum(item.done for item in args.items)} of {len(args.items)} done.")
            case tools.AskTool():
                return self._wait_for_answer(questions.ask_person(house, session, args.question))
            case tools.RunTool():
                return self._run_command(args.command)
            case tools.EditTool(source=None) if is_already_applied(house, session, args.path, _pairs_of(args)):
                return ToolResult(f"Already done: {args.path} has this edit, so it wasn't applied again. Go on.")
        return self._result_of(propose(house, session, self._draft(args), self._leg.mode))

    def _draft(self, args: tools.ToolArguments) -> Draft:
        house = self._house
        match args:
            case tools.MakeTool():
                return drafts.make(house, args.path, args.content, force=args.force)
            case tools.ImplementTool():
                return drafts.implement(house, args.path, args.content)
            case tools.MoveTool():
                return drafts.move(house, args.path, args.to)
            case tools.DeleteTool():
                return drafts.delete(house, args.path)
        assert isinstance(args, tools.EditTool)
        pairs = _pairs_of(args)
        if args.source:
            return drafts.mend(house, self._leg.session, args.path, pairs, RejectedSource(**args.source.model_dump()))
        return drafts.edit(house, args.path, pairs)

    def _run_command(self, command: str) -> ToolResult:
        session = self._leg.session
        question = self._shell.question_before(session, command)
        if question and question.is_open:
            asked = self._wait_for_answer(question.id)
            if not isinstance(questions.current(self._house, question.id).ending, Approved) or asked.ends:
                return asked
        ran = self._shell.run(session, command, self._leg.mode, question)
        commands_run.record_command(self._house, session, command, ran.finished.status)
        output = str(ran.finished)
        if len(output) > self._room:
            output = f"{output[: self._room // 2]}\n[cut]\n{output[-self._room // 2 :]}"
        returned = self._result_of(ran.outcome) if ran.outcome else ToolResult("")
        hint = _USE_MV if self._shell.confined and _CROSS_DEVICE.search(ran.finished.output) else ""
        return returned._replace(
            failed=False, text="\n".join(filter(None, (output, returned.text, *ran.remarks, hint)))
        )

    def _result_of(self, outcome: ProposalResult) -> ToolResult:
        if outcome.question:
            return self._wait_for_answer(outcome.question)
        match outcome.state:
            case "landed":
                return ToolResult(f"Applied: {outcome.message}.")
            case "refused":
                return ToolResult(f"Refused: {outcome.message}.", "tool_refused", f"{outcome.message}.")
            case "rejected":
                return ToolResult(
                    f"Rejected, and nothing changed: {outcome.message[: self._room]}",
                    source=outcome.source,
                    failed=True,
                )
            case "unchanged":
                return ToolResult(outcome.message)
            case "allowed" | "held" | "stale" | "failed":
                return ToolResult.error(outcome.message)
            case _:
                assert_never(outcome.state)

    def _wait_for_answer(self, id: str) -> ToolResult:
        question = questions.wait_for(self._house, id, float("inf") if self._leg.wait else 0)
        if question.is_open:
            return ToolResult(news.outcome_of(question), "confirmation_required")
        return ToolResult(news.tell_outcome(self._house, question))


def _pairs_of(edit: tools.EditTool) -> list[Pair]:
    return [Pair(pair.find, pair.replace) for pair in edit.pairs]
