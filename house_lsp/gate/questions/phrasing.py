"""A question about a change: its words, and what a yes to it covers."""

from collections.abc import Iterable, Sequence

from house_lsp.errors import ConfigError
from house_lsp.gate.house import House
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.trials.diffs import diffs
from house_lsp.gate.trials.recording import Judged
from house_lsp.ledger.views import Question
from house_lsp.rules.decision import wording
from house_lsp.rules.decision.table import ASK
from house_lsp.rules.states import Reason, Scope

# A yes to these covers the one change, whatever its scope.
ONCE_ONLY = ("protected", "flagged")
# Only these are about the file. The others are about the moment.
_LASTING = ("target_not_named", "excluded")


def usual_scope(house: House, reasons: Iterable[Reason], in_dialog: bool = False) -> Scope:
    """What a yes covers unless the person picks another scope. In an agent's own dialog, nobody can."""
    reasons = set(reasons).difference(ONCE_ONLY)
    if reasons.isdisjoint(_LASTING):
        return "file" if reasons and not in_dialog else "once"
    policy = house.policy_or_none()
    return "prompt" if policy and policy.trust == "task" else "file"


def for_dialog(house: House, question: Question) -> str:
    """The question as an agent's own dialog puts it. Its last sentence says what a yes covers."""
    asked = asked_reasons(house, question)
    return f"{question.message.rpartition('. ')[0]}. {wording.covers(usual_scope(house, asked, True), len(asked))}."


def asked_reasons(house: House, question: Question) -> list[Reason]:
    decisions = house.views.trial(question.trial).decisions if question.trial else []
    return [decision["reason"] for decision in decisions if decision["outcome"] == ASK]


def words_for(house: House, session: str, judged: Sequence[Judged], command: str, happened: bool) -> list[str]:
    """The gravest files are named first."""
    asked = [file for file in judged if file.decision.outcome == ASK] or list(judged)
    asked.sort(key=lambda file: (not file.grave, file.decision.reason not in ONCE_ONLY, not file.flags))
    named = {file.change.path: file for file in asked[: wording.MOST_NAMED]}
    # A move is told whole, whichever end of it is asked about.
    ends = {*named, *(file.change.moved_from for file in named.values())}
    named |= {file.change.path: file for file in judged if {file.change.path, file.change.moved_from or ""} & ends}
    files = []
    for file, diff in zip(named.values(), diffs(house, [file.change for file in named.values()]), strict=True):
        lines = (
            sum(len(hunk.added) for hunk in diff.hunks.values()),
            sum(len(hunk.removed) for hunk in diff.hunks.values()),
        )
        files.append(
            wording.Asked(file.change, file.decision, file.grave, [flag["words"] for flag in file.flags], lines)
        )
    name = house.views.session(session).agent
    agent = "the built-in agent" if name == sessions.BUILT_IN else sessions.agent_title(name)
    return [*wording.question(agent, files, len(judged) - len(files), command, happened), *_mistake(house, asked)]


def _mistake(house: House, asked: Sequence[Judged]) -> list[str]:
    try:
        if any(file.decision.reason == "config" for file in asked):
            house.policy()
    except ConfigError as error:
        return [f"On line {error.line}: {error.problem.rstrip('.')}"]
    return []
