"""What a person can do, as commands that a client runs exactly as they are given."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from house_lsp.server.protocol.arguments import Arguments
from house_lsp.server.protocol.wire import OMITTED_IF_NONE, WireObject

ActionName = Literal[
    "approve", "approveOnce", "approveHunk", "approveFile", "approveFolder", "approvePrompt", "amend", "deny",
    "denyWithReason", "keep", "revert", "undo", "keepHunk", "undoHunk", "comment", "keepFile", "undoFile", "revertFile",
    "keepPrompt", "undoPrompt", "keepAll", "undoAll", "undoOthers", "undoTogether", "redo", "continue", "answer",
    "stop", "retry", "showDiff", "showReview", "next", "showOutput", "showLog", "dismiss", "mode", "revoke",
    "revokeAll", "editComment", "withdrawComment", "showPrompt", "goBack", "goBackInOthers", "commitPrompt",
    "commitSession",
]  # fmt: skip

# Each action's usual title and its command, in the order in which actions are offered.
_TITLES_AND_COMMANDS: dict[ActionName, tuple[str, str]] = {
    "approve": ("Approve", "house.approve"),
    "approveOnce": ("Approve once", "house.approve"),
    "approveHunk": ("Approve this hunk", "house.approve"),
    "approveFile": ("Approve for this file only", "house.approve"),
    "approveFolder": ("Approve for the folder", "house.approve"),
    "approvePrompt": ("Approve for the rest of this prompt", "house.approve"),
    "amend": ("Edit before approving…", "house.amend"),
    "deny": ("Deny", "house.deny"),
    "denyWithReason": ("Deny with a reason…", "house.deny"),
    "keep": ("Keep", "house.approve"),
    "revert": ("Revert", "house.deny"),
    "undo": ("Undo", "house.undo"),
    "keepHunk": ("Keep this hunk", "house.keep"),
    "undoHunk": ("Undo this hunk", "house.undo"),
    "comment": ("Comment to the agent…", "house.comment"),
    "editComment": ("Edit the comment…", "house.editComment"),
    "withdrawComment": ("Withdraw the comment", "house.withdrawComment"),
    "keepFile": ("Keep this file", "house.keep"),
    "undoFile": ("Undo this file", "house.undo"),
    "revertFile": ("Revert this file", "house.deny"),
    "keepPrompt": ("Keep this prompt's changes", "house.keep"),
    "undoPrompt": ("Undo this prompt's changes", "house.undo"),
    "keepAll": ("Keep everything", "house.keep"),
    "undoAll": ("Undo everything unreviewed", "house.undo"),
    "undoOthers": ("Undo the other files", "house.undo"),
    "undoTogether": ("Undo them together", "house.undo"),
    "redo": ("Redo the last undo", "house.redo"),
    "showPrompt": ("Show this prompt's diff", "house.showPrompt"),
    "goBack": ("Go back to before this prompt…", "house.goBack"),
    "goBackInOthers": ("Go back in the other files…", "house.goBack"),
    "commitPrompt": ("Commit this prompt's lines…", "house.commit"),
    "commitSession": ("Commit all of this session's lines…", "house.commit"),
    "continue": ("Continue", "house.continue"),
    "answer": ("Answer…", "house.answer"),
    "stop": ("Stop", "house.stop"),
    "retry": ("Try again", "house.run"),
    "showDiff": ("Show diff", "house.showDiff"),
    "showReview": ("Show the changes", "house.showReview"),
    "next": ("Go to the next unreviewed hunk", "house.next"),
    "showOutput": ("Show the output", "house.showOutput"),
    "showLog": ("Show the log", "house.showLog"),
    "dismiss": ("Dismiss", "house.dismiss"),
    "mode": ("Switch the mode", "house.mode"),
    "revoke": ("Revoke", "house.revoke"),
    "revokeAll": ("Revoke all", "house.revoke"),
}
_ORDER = {name: position for position, name in enumerate(_TITLES_AND_COMMANDS)}


@dataclass(frozen=True)
class Action(WireObject):
    """A command with its argument. `name` is stable, for keys and buttons. A plugin first asks `confirm`, if any."""

    name: ActionName
    title: str
    command: str
    arguments: tuple[Arguments]
    confirm: str | None = field(default=None, metadata=OMITTED_IF_NONE)

    def titled(self, title: str) -> "Action":
        return replace(self, title=title)

    def confirmed_by(self, question: str) -> "Action":
        return replace(self, confirm=question)


def action(name: ActionName, argument: Arguments, title: str | None = None) -> Action:
    usual_title, command = _TITLES_AND_COMMANDS[name]
    return Action(name, title or usual_title, command, (argument,))


def named(actions: Iterable[Action], *names: ActionName) -> list[Action]:
    """Those of the actions that have one of these names."""
    return [offer for offer in actions if offer.name in names]


def in_order(actions: Iterable[Action]) -> list[Action]:
    return sorted(actions, key=lambda offer: _ORDER[offer.name])
