"""The gate's table. For each file, the first line that applies decides."""

from typing import Protocol

from house_lsp.rules.change import Effects
from house_lsp.rules.decision.birth import FileOrigin
from house_lsp.rules.decision.outcome import ALLOW, ASK, REFUSE, Decision, Doubt, Exclusion
from house_lsp.rules.decision.standing import Standing
from house_lsp.rules.states import Mode
from house_lsp.tuples import NamedTuple

_EXCLUSIONS: dict[Exclusion, str] = {
    "ban": "is excluded, because {quotation}",
    "denial": "is a file that you said no to",
    "fence": "is outside the files that your request limits the work to",
}
_DOUBTS: dict[Doubt, str] = {
    "was_here": "was here before this session",
    "changed_since": "changed since this session left it",
    "another_session": "was created by another session",
    "link": "is a link",
    "too_large": "is too large to prove unchanged",
}


class TaskEvidence(Protocol):
    """What trust by task knows of a file. Finding out is slow, so the table asks only when it gets that far."""

    def companion_of(self) -> str:
        """The file that the session may change and that this one goes with, or nothing."""

    def is_remembered(self) -> bool: ...


class Situation(NamedTuple):
    """All that the table may know about one file."""

    effects: Effects
    birth: FileOrigin
    standing: Standing = Standing()
    outside: bool = False
    protected: bool = False
    unsaved: bool = False
    # False when house.toml is broken.
    readable: bool = True
    repairs: bool = False
    policy_allows: bool = False
    overwrite_allowed: bool = False
    # The free destination of a move, which stands or falls with the file that moves.
    only_arrives: bool = False
    # What the change does that is worth a question, as words that follow "it".
    flagged: str = ""
    # The lines of another session's running turn that the change replaces, in words.
    collides: str = ""
    # It removes or skips a test, and the agent was sent back to make a check pass.
    dodges_check: bool = False
    # None unless gate.trust is "task".
    task: TaskEvidence | None = None
    # Since `house pause`.
    paused: bool = False


def decide(file: Situation, mode: Mode = "auto") -> Decision:
    """The table's answer. While the house is paused, what would be asked about goes through."""
    decision = _by_table(file, mode)
    if file.paused and decision.outcome == ASK:
        return Decision(ALLOW, "paused", "isn't asked about while the house is paused")
    return decision


def _by_table(file: Situation, mode: Mode) -> Decision:
    """Go down the table: what must ask, what was permitted, trust by task, and then what settings let through."""
    decision = _guards(file, mode) or _permissions(file) or _by_task(file) or _leftovers(file, mode)
    if decision is None:
        return Decision(ASK, "target_not_named", _why_not_allowed(file), file.birth.doubt or "")
    if decision.outcome == ALLOW and mode not in ("auto", "review"):
        return Decision(ASK, "mode_ask", f"{decision.why}, but this run asks about everything")
    return decision


def _guards(file: Situation, mode: Mode) -> Decision | None:
    """The lines that ask or refuse, whatever else is true of the file."""
    if file.outside:
        return Decision(REFUSE, "outside", "is outside the workspace, or in the house's own state")
    if file.protected:
        return Decision(ASK, "protected", "is protected")
    if file.unsaved:
        return Decision(ASK, "unsaved", "has unsaved changes in an editor")
    if cause := file.standing.excluded:
        quotation = file.standing.quotation
        return Decision(ASK, "excluded", _EXCLUSIONS[cause].format(quotation=quotation), cause, quotation)
    if not file.readable:
        return Decision(ASK, "config", "can't be judged until house.toml is mended")
    if file.collides:
        return Decision(ASK, "collides", f"loses {file.collides}")
    if file.flagged and (file.task or mode == "review" or file.dodges_check):
        return Decision(ASK, "flagged", f"gets a change that {file.flagged}")
    return None


def _permissions(file: Situation) -> Decision | None:
    """What the person named or approved, and what is the session's own."""
    does, standing = file.effects, file.standing
    mild = not does.grave
    if file.only_arrives:
        return Decision(ALLOW, "moves", "is where the file moves to")
    if does.creates and mild and file.birth.new:
        return Decision(ALLOW, "creates", "is a new file")
    if standing.named_itself or (standing.named and mild):
        return Decision(ALLOW, "named", "is named in your request")
    if standing.approved_grave or (standing.approved and mild):
        return Decision(ALLOW, "approved", "is covered by your earlier yes")
    if does.amends and mild and file.birth.brought:
        return Decision(ALLOW, "brought", "is this session's own file, unchanged since it left it")
    if does.amends and mild and file.repairs:
        return Decision(ALLOW, "repair", "repairs this session's own proposal")
    return None


def _by_task(file: Situation) -> Decision | None:
    if not file.task or file.effects.grave:
        return None
    if other := file.task.companion_of():
        return Decision(ALLOW, "companion", f"goes with {other}, which this session may change")
    if file.standing.agreed:
        return Decision(ALLOW, "agreed", "is in what the agent proposed and you agreed to")
    if file.task.is_remembered():
        return Decision(ALLOW, "remembered", "was trusted to another session on this branch in the last seven days")
    return None


def _leftovers(file: Situation, mode: Mode) -> Decision | None:
    """What no permission covers, and a setting or a yes for the whole prompt lets through."""
    if file.effects.grave:
        return None
    if file.policy_allows or (file.effects.whole_body and file.overwrite_allowed):
        return Decision(ALLOW, "policy", "is allowed by house.toml")
    if file.standing.for_prompt:
        return Decision(ALLOW, "approved", "is covered by your yes for this prompt")
    if mode == "review":
        return Decision(ALLOW, "deferred", "wasn't named, and waits for your review")
    return None


def _why_not_allowed(file: Situation) -> str:
    if file.birth.doubt:
        return _DOUBTS[file.birth.doubt]
    if file.birth.brought:
        return "is this session's own file, but that only lets it be amended"
    return "would be a link" if file.effects.grave else "was not created by this session"
