"""The closed sets of words that travel through facts, JSON and the rules. A word may be added, never removed."""

from typing import Literal

Mode = Literal["auto", "ask", "review"]
Trust = Literal["file", "task"]
Scope = Literal["once", "file", "folder", "prompt"]  # what a yes covers

Operation = Literal["make", "edit", "implement", "run", "move", "delete", "revert"]
ChangeStatus = Literal["added", "modified", "deleted"]

Outcome = Literal["allow", "ask", "refuse"]
Reason = Literal[
    # to allow
    "agreed", "approved", "background", "brought", "companion", "creates", "deferred", "ignored", "moves", "named",
    "paused", "policy", "remembered", "repair", "confirmed", "takes_back",
    # to ask
    "asked", "config", "excluded", "flagged", "mode_ask", "protected", "target_not_named", "unconfined", "unsaved",
    "collides", "discards", "publishes", "sweeps",
    # to refuse
    "outside",
]  # fmt: skip

QuestionKind = Literal["held", "observed", "asked"]
# Why a question ended with no answer. With `saved`, the unsaved text that it was about is on disk now. A
# `merged` one was joined to another, and the change of one that is `upstream` has reached the remote's default branch.
CloseReason = Literal["stale", "withdrawn", "merged", "split", "saved", "undone", "upstream"]
# Why a trial will never land. It is `superseded` by a trial of the bytes that were really written.
DropReason = CloseReason | Literal["refused", "rejected", "denied", "failed", "partial", "reverted", "superseded"]
TrialState = Literal["open", "landed", "undone"] | DropReason

# Why a leg ended.
LegReason = Literal[
    "final_answer", "epilogue_exhausted", "steps_exhausted", "context_budget_exhausted", "confirmation_required",
    "tool_refused", "progress_stalled", "echoed", "interrupted", "failed",
]  # fmt: skip
GoOnAfter = Literal["steps", "window", "check", "plan"]  # what `agent.goOnAfter` may list
GoOnCause = Literal["steps_exhausted", "context_budget_exhausted", "check", "plan"]  # why the house went on
OwnTestResult = Literal["passed", "failed", "unknown"]  # of tests that an agent ran itself
SessionState = Literal["running", "waiting", "paused", "done", "interrupted", "failed", "crashed"]
Health = Literal["ok", "note", "problem"]  # a note is about what works, but could work better
