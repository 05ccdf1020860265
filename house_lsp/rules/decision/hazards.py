"""What is worth a question in a command, before it runs and after it has, and the words for that."""

from collections.abc import Sequence
from shlex import quote
from typing import Literal

from house_lsp.rules.change import Change
from house_lsp.rules.decision.outcome import ALLOW, ASK, TAKES_BACK, Decision
from house_lsp.rules.decision.wording import quoted_command
from house_lsp.rules.text import counted, listed
from house_lsp.tuples import NamedTuple

HazardReason = Literal["protected", "excluded", "discards", "sweeps", "publishes"]

_MOST_TOLD = 3
_HAPPENED = {"added": "created", "modified": "edited", "deleted": "deleted"}
_ADVICE: dict[HazardReason, str] = {
    "protected": "Leave that file as it is, and tell the person what it needs.",
    "excluded": "That file is off limits. Do the work without changing it, or tell the person why you can't.",
    "discards": "That work isn't yours. To take back your own changes, edit just those lines.",
    "sweeps": (
        "Another agent is at work in this checkout. `house commit --session {session} -m MESSAGE` commits your own "
        "lines and no others. Or name only files that hold none of its lines, or wait for it."
    ),
    "publishes": "Restore that file and commit that, or wait for the person's answer.",
}
# A yes to a command says nothing about a change of these kinds that its question didn't mention.
_NEEDING_THEIR_OWN_YES = ("protected", "excluded", "flagged", "discards", "collides", "unsaved", "config")


class Hazard(NamedTuple):
    """One thing that a command would do. `deed` follows "would", and `because` is a sentence with no full stop."""

    reason: HazardReason
    deed: str
    paths: Sequence[str] = ()
    because: str = ""
    branch: str | None = None  # whose commits it would drop. Empty for a detached HEAD


class UncommittedWork(NamedTuple):
    """One author's uncommitted work in one file. With neither count, the file has no lines to count."""

    added: int = 0
    removed: int = 0


def work_in_words(work: UncommittedWork, author: str, path: str = "") -> str:
    """Such as "14 lines that you wrote in a.py". `author` is "you", or an agent's name."""
    if work.added:
        what, place = f"{counted(work.added, 'line')} that {author} wrote", "in"
    elif work.removed:
        what, place = f"the removal of {counted(work.removed, 'line')} that {author} made", "in"
    else:
        what, place = f"changes that {author} made", "to"
    return f"{what} {place} {path}" if path else what


def deeds_in_words(hazards: Sequence[Hazard]) -> str:
    """What follows "would" for all of a command's hazards."""
    deeds = list(dict.fromkeys(hazard.deed for hazard in hazards))
    told = deeds[:_MOST_TOLD]
    if untold := len(deeds) - len(told):
        told.append(f"do {counted(untold, 'more thing')} of the kind")
    return f"{', '.join(told[:-1])} and {told[-1]}" if len(told) > 1 else told[0]


def question_about_command(agent: str, command: str, hazards: Sequence[Hazard]) -> str:
    """The question for the person, with no full stop."""
    line = quoted_command(command)
    opening = f"{agent[:1].upper()}{agent[1:]} wants to run {line}, which would {deeds_in_words(hazards)}"
    reasons = dict.fromkeys(hazard.because for hazard in hazards[:_MOST_TOLD] if hazard.because)
    return ". ".join([opening, *reasons, "A yes covers this one command"])


def advice_on(hazards: Sequence[Hazard], session: str) -> str:
    """What the agent of a session should do in place of a command that was stopped."""
    return " ".join(dict.fromkeys(_ADVICE[hazard.reason].format(session=session) for hazard in hazards))


class LostCommits(NamedTuple):
    """The commits that went with a `branch`, or with a detached HEAD. With no `number`, git no longer has them."""

    branch: str
    tip: str
    number: int | None


def question_about_history(agent: str, command: str, losses: Sequence[LostCommits]) -> str:
    """The question about commits that a command has dropped, with no full stop."""
    sentences = []
    for branch, tip, count in losses[:_MOST_TOLD]:
        if count is None:
            sentences.append(
                f"the history of {branch or 'HEAD'} was deleted, up to the commit {tip[:12]}. The house has no copy of "
                "it, but a remote or a backup may"
            )
        else:
            verb, them = ("was", "it") if count == 1 else ("were", "them")
            sentences.append(
                f"{counted(count, 'commit')} of {branch or 'HEAD'} {verb} left on no branch. "
                f"`git branch {quote(f'rescued-{branch or tip[:7]}')} {tip[:12]}` brings {them} back"
            )
    if untold := [f"{loss.branch or 'HEAD'} ({loss.tip[:12]})" for loss in losses[_MOST_TOLD:]]:
        sentences.append(f"commits were lost of {listed(untold, len(untold))}")
    return f"While {agent} ran {quoted_command(command)}, {'. Also, '.join(sentences)}"


class Hindsight(NamedTuple):
    """What is known of one file's change only because a command has already made it."""

    lost: str = ""  # others' uncommitted work that it threw away, in words
    takes_back_own_work: bool = False
    is_command_approved: bool = False
    was_in_question: bool = False  # whether the question about the command named this file


def with_hindsight(decision: Decision, known: Hindsight) -> Decision:
    """The table's decision on a command's change, amended by what only a command's change can be."""
    if known.lost and decision.reason not in ("protected", "excluded"):
        decision = Decision(ASK, "discards", f"loses {known.lost}")
    if decision.outcome != ASK:
        return decision
    if known.is_command_approved and (known.was_in_question or decision.reason not in _NEEDING_THEIR_OWN_YES):
        return Decision(ALLOW, "confirmed", "was changed by a command that you said yes to")
    if known.takes_back_own_work and decision.reason in ("target_not_named", "flagged"):
        return TAKES_BACK
    return decision


def what_happened(change: Change) -> str:
    """Such as "a.py was edited"."""
    return f"{change.path} was {_HAPPENED[change.status]}"


def advice_afterwards(question: str, asked: Sequence[tuple[Change, Decision]]) -> str:
    """What to tell an agent that has made changes which are now asked about."""
    off_limits = [change.path for change, decision in asked if decision.reason in ("protected", "excluded")]
    losses = [f"{change.path} {it.why}" for change, it in asked if it.reason in ("discards", "collides")]
    deeds = listed([what_happened(change) for change, _ in asked])
    sentences = [f"Question {question} asks the person about what you did: {deeds}."]
    if off_limits:
        sentences.append(
            f"Off limits to you: {listed(off_limits)}. Restore what was there, or ask the person whether your change "
            "may stay. Don't commit or push it."
        )
    if losses:
        sentences.append(
            f"It destroyed work that isn't yours. The person reads: {listed(losses)}. Tell them, and leave those files "
            f"alone until they have answered: `house deny {question}` lets them bring it back."
        )
    if not off_limits and not losses:
        sentences.append("The change is in place, and the person will keep or revert it. Go on with your work.")
    return " ".join(sentences)
