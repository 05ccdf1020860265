"""Carrying out the model's calls. Every change goes to the gate."""

import json
import re
from typing import NamedTuple, assert_never

from house_lsp.agents.builtin import looking, tools
from house_lsp.agents.builtin.model import Call
from house_lsp.errors import CallError, describe
from house_lsp.gate.commands.shell import Shell
from house_lsp.gate.draft import Draft
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.questions.propose import ProposalResult, propose
from house_lsp.gate.sessions import news
from house_lsp.gate.trials import drafts
from house_lsp.legs.protocol import Leg
from house_lsp.legs.transcript import set_plan
from house_lsp.rules.edits.find_replace import Pair
from house_lsp.rules.edits.repair import Source
from house_lsp.rules.states import LegReason

# How C, Python, Node, Go and Rust say that the sandbox's overlay can't rename a folder.
_CROSS_DEVICE = re.compile(r"cross-device link|\bEXDEV\b|\[Errno 18\]|os error 18\b", re.IGNORECASE)
_USE_MV = "In the sandbox, a program can't rename a folder that was there before the command. Use `mv`, which can."


class Returned(NamedTuple):
    """`ends` is the reason for which the leg ends here, if it does. `source` differs at each rejection."""

    text: str
    ends: LegReason | None = None
    detail: str = ""
    source: Source | None = None

    def __str__(self) -> str:
        if self.source is None:
            return self.text
        return f"{self.text}\nMend it with `edit` and {json.dumps({'source': self.source._asdict()})}"


class Toolbox:
    """`room` is the most characters that one result may have."""

    def __init__(self, house: House, leg: Leg, shell: Shell, room: int) -> None:
        self._house, self._leg, self._shell, self._room = house, leg, shell, room

    def call(self, call: Call) -> Returned:
        try:
            return self._carry_out(tools.parse(call))
        except (CallError, OSError) as error:
            return Returned(f"Error: {describe(error)}")

    def _carry_out(self, args: tools.Arguments) -> Returned:
        house, session = self._house, self._leg.session
        match args:
            case tools.Read():
                return Returned(looking.read(house, args.path, args.start, args.end, self._room))
            case tools.List():
                return Returned(looking.list_files(house, args.path, self._room))
            case tools.Search():
                return Returned(looking.search(house, args.pattern, args.path, self._room))
            case tools.Plan():
                set_plan(house, session, [(item.text, item.done) for item in args.items])
                return Returned(f"Plan: {sum(item.done for item in args.items)} of {len(args.items)} done.")
            case tools.Ask():
                return self._await(questions.ask_person(house, session, args.question))
            case tools.Run():
                return self._run(args.command)
        return self._report(propose(house, session, self._draft(args), self._leg.mode))

    def _draft(self, args: tools.Arguments) -> Draft:
        house = self._house
        match args:
            case tools.Make():
                return drafts.make(house, args.path, args.content, force=args.force)
            case tools.Implement():
                return drafts.implement(house, args.path, args.content)
            case tools.Move():
                return drafts.move(house, args.path, args.to)
            case tools.Delete():
                return drafts.delete(house, args.path)
        assert isinstance(args, tools.Edit)
        pairs = [Pair(pair.find, pair.replace) for pair in args.pairs]
        if args.source:
            return drafts.mend(house, self._leg.session, args.path, pairs, Source(**args.source.model_dump()))
        return drafts.edit(house, args.path, pairs)

    def _run(self, command: str) -> Returned:
        session = self._leg.session
        if question := self._shell.question_before(session, command):
            asked = self._await(question)
            if asked.ends or not self._shell.is_approved(session, command):
                return asked
        ran = self._shell.run(session, command, self._leg.mode)
        output = str(ran.finished)
        if len(output) > self._room:
            output = f"{output[: self._room // 2]}\n[cut]\n{output[-self._room // 2 :]}"
        returned = self._report(ran.outcome) if ran.outcome else Returned("")
        hint = _USE_MV if self._shell.confined and _CROSS_DEVICE.search(ran.finished.output) else ""
        return returned._replace(text="\n".join(filter(None, (output, returned.text, *ran.remarks, hint))))

    def _report(self, outcome: ProposalResult) -> Returned:
        if outcome.question:
            return self._await(outcome.question)
        match outcome.state:
            case "landed":
                return Returned(f"Landed: {outcome.message}.")
            case "refused":
                return Returned(f"Refused: {outcome.message}.", "tool_refused", f"{outcome.message}.")
            case "rejected":
                return Returned(
                    f"Rejected, and nothing changed: {outcome.message[: self._room]}", source=outcome.source
                )
            case "unchanged":
                return Returned(outcome.message)
            case "allowed" | "held" | "stale" | "failed":
                return Returned(f"Error: {outcome.message}")
            case _:
                assert_never(outcome.state)

    def _await(self, id: str) -> Returned:
        question = questions.wait_for(self._house, id, float("inf") if self._leg.wait else 0)
        if question.is_open:
            return Returned(news.outcome_of(question), "confirmation_required")
        return Returned(news.tell_outcome(self._house, question))
