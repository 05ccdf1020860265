"""What a person can do, as commands that a client runs exactly as they are given."""

from collections.abc import Iterable
from typing import Any, Literal, NotRequired, TypedDict

Name = Literal[
    "approve", "approveOnce", "approveHunk", "approveFile", "approveFolder", "approvePrompt", "amend", "deny",
    "denyWithReason", "keep", "revert", "undo", "keepHunk", "undoHunk", "comment", "keepFile", "undoFile", "revertFile",
    "keepPrompt", "undoPrompt", "keepAll", "undoAll", "undoOthers", "redo", "continue", "answer", "stop", "retry",
    "showDiff", "showReview", "next", "showOutput", "showLog", "dismiss", "mode", "revoke", "revokeAll",
]  # fmt: skip

# In the order in which they are offered.
_ACTIONS: dict[Name, tuple[str, str, dict[str, object]]] = {
    "approve": ("Approve", "house.approve", {}),
    "approveOnce": ("Approve once", "house.approve", {"scope": "once"}),
    "approveHunk": ("Approve this hunk", "house.approve", {}),
    "approveFile": ("Approve for this file only", "house.approve", {"scope": "file"}),
    "approveFolder": ("Approve for the folder", "house.approve", {"scope": "folder"}),
    "approvePrompt": ("Approve for the rest of this prompt", "house.approve", {"scope": "prompt"}),
    "amend": ("Edit before approving…", "house.amend", {}),
    "deny": ("Deny", "house.deny", {}),
    "denyWithReason": ("Deny with a reason…", "house.deny", {"prompt": True}),
    "keep": ("Keep", "house.approve", {}),
    "revert": ("Revert", "house.deny", {}),
    "undo": ("Undo", "house.undo", {}),
    "keepHunk": ("Keep this hunk", "house.keep", {}),
    "undoHunk": ("Undo this hunk", "house.undo", {}),
    "comment": ("Comment to the agent…", "house.comment", {}),
    "keepFile": ("Keep this file", "house.keep", {}),
    "undoFile": ("Undo this file", "house.undo", {}),
    "revertFile": ("Revert this file", "house.deny", {}),
    "keepPrompt": ("Keep this prompt's changes", "house.keep", {}),
    "undoPrompt": ("Undo this prompt's changes", "house.undo", {}),
    "keepAll": ("Keep everything", "house.keep", {"all": True}),
    "undoAll": ("Undo everything unreviewed", "house.undo", {"all": True}),
    "undoOthers": ("Undo the other files", "house.undo", {"skipConflicts": True}),
    "redo": ("Redo the last undo", "house.redo", {}),
    "continue": ("Continue", "house.continue", {}),
    "answer": ("Answer…", "house.answer", {}),
    "stop": ("Stop", "house.stop", {}),
    "retry": ("Try again", "house.run", {}),
    "showDiff": ("Show diff", "house.showDiff", {}),
    "showReview": ("Show the changes", "house.showReview", {}),
    "next": ("Go to the next unreviewed hunk", "house.next", {}),
    "showOutput": ("Show the output", "house.showOutput", {}),
    "showLog": ("Show the log", "house.showLog", {}),
    "dismiss": ("Dismiss", "house.dismiss", {}),
    "mode": ("Switch the mode", "house.mode", {}),
    "revoke": ("Revoke", "house.revoke", {}),
    "revokeAll": ("Revoke all", "house.revoke", {"all": True}),
}
_ORDER = {name: place for place, name in enumerate(_ACTIONS)}


class Action(TypedDict):
    name: Name
    title: str
    command: str
    arguments: list[dict[str, Any]]
    confirm: NotRequired[str]


def action(name: Name, id: str | None = None, /, **argument: object) -> Action:
    title, command, fixed = _ACTIONS[name]
    given = ({"id": id} if id else {}) | fixed | argument
    return {"name": name, "title": title, "command": command, "arguments": [given]}


def titled(action: Action, title: str) -> Action:
    return action | {"title": title}


def in_order(actions: Iterable[Action]) -> list[Action]:
    return sorted(actions, key=lambda action: _ORDER[action["name"]])
