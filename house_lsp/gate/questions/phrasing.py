"""A question about a change: its words, and what a yes to it covers."""

from collections.abc import Iterable, Sequence

from house_lsp.errors import ConfigError
from house_lsp.gate.draft import JudgedFile, judged_files
from house_lsp.gate.house import House
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.trials.diffs import diffs
from house_lsp.ledger.records import Question, Trial
from house_lsp.rules.decision import wording
from house_lsp.rules.decision.outcome import ASK
from house_lsp.rules.states import Reason, Scope

# A yes to these covers the one change, whatever its scope.
ONCE_ONLY = ("protected", "flagged", "collides", "discards")
# Only these reasons are about the file. The others are about the moment.
_ABOUT_THE_FILE = ("target_not_named", "excluded")


def usual_scope(house: House, reasons: Iterable[Reason], in_dialog: bool = False) -> Scope:
    """What a yes covers unless the person picks another scope. In an agent's own dialog, nobody can."""
    reasons = set(reasons).difference(ONCE_ONLY)
    if reasons.isdisjoint(_ABOUT_THE_FILE):
        return "file" if reasons and not in_dialog else "once"
    policy = house.policy_or_none()
    return "prompt" if policy and policy.trust == "task" else "file"


def asked_reasons(trial: Trial) -> list[Reason]:
    """The reason for each of the files that the person is asked about."""
    return [decision["reason"] for decision in trial.decisions if decision["outcome"] == ASK]


def message_for(house: House, trial: Trial, judged: Sequence[JudgedFile], note: str) -> str:
    """The question about a trial: what it does, why the person is asked, the `note`, and what a yes covers."""
    reasons = asked_reasons(trial)
    if trial.unsure:
        covers = f"It isn't known who did this, since {trial.unsure}. Keeping it gives the agent no say over any file"
    else:
        covers = wording.covers(usual_scope(house, reasons), len(reasons), trial.is_observed)
    return ". ".join(filter(None, [*_sentences(house, trial, judged), note.rstrip("."), covers]))


def for_dialog(house: House, question: Question, note: str) -> str:
    """The question as an agent's own dialog puts it, where a yes may cover less."""
    assert question.trial
    trial = house.views.trial(question.trial)
    reasons = asked_reasons(trial)
    covers = wording.covers(usual_scope(house, reasons, in_dialog=True), len(reasons))
    return ". ".join(filter(None, [*_sentences(house, trial, judged_files(trial)), note.rstrip("."), f"{covers}."]))


def _sentences(house: House, trial: Trial, judged: Sequence[JudgedFile]) -> list[str]:
    asked = [file for file in judged if file.decision.outcome == ASK] or list(judged)
    named = _files_to_name(asked, judged)
    described = []
    for file, diff in zip(named, diffs(house, [file.change for file in named]), strict=True):
        flags = [flag["words"] for flag in file.flags]
        described.append(wording.AskedFile(file.change, file.decision, file.grave, flags, diff.counts))
    name = house.views.session(trial.session).agent
    agent = "the built-in agent" if name == sessions.BUILT_IN else sessions.agent_title(name)
    sentences = wording.question(agent, described, len(judged) - len(named), trial.command, trial.is_observed)
    return [*sentences, *_mistake_in_config(house, asked)]


def _files_to_name(asked: Sequence[JudgedFile], judged: Sequence[JudgedFile]) -> list[JudgedFile]:
    """The gravest few of the asked files. A move is told whole, whichever end of it is asked about."""
    gravest = sorted(asked, key=lambda file: (not file.grave, file.decision.reason not in ONCE_ONLY, not file.flags))
    named = {file.change.path: file for file in gravest[: wording.MOST_NAMED]}
    ends = {*named, *(file.change.moved_from for file in named.values())}
    named |= {file.change.path: file for file in judged if {file.change.path, file.change.moved_from or ""} & ends}
    return list(named.values())


def _mistake_in_config(house: House, asked: Sequence[JudgedFile]) -> list[str]:
    try:
        if any(file.decision.reason == "config" for file in asked):
            house.policy()
    except ConfigError as error:
        return [f"On {error.place}: {error.problem.rstrip('.')}"]
    return []
