"""What a house's thread hands to the event loop. Nothing in it changes afterwards."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

Json = dict[str, Any]

_ACTIONS: dict[str, tuple[str, str, Json]] = {
    "approve": ("Approve", "house.approve", {}),
    "approveOnce": ("Approve once", "house.approve", {"scope": "once"}),
    "approveHunk": ("Approve this hunk", "house.approve", {}),
    "approveFolder": ("Approve for the folder", "house.approve", {"scope": "folder"}),
    "deny": ("Deny", "house.deny", {}),
    "denyWithReason": ("Deny with a reason…", "house.deny", {"prompt": True}),
    "keep": ("Keep", "house.approve", {}),
    "revert": ("Revert", "house.deny", {}),
    "undo": ("Undo", "house.undo", {}),
    "continue": ("Continue", "house.continue", {}),
    "answer": ("Answer…", "house.answer", {}),
    "stop": ("Stop", "house.stop", {}),
    "showDiff": ("Show diff", "house.showDiff", {}),
    "showOutput": ("Show the output", "house.showOutput", {}),
    "showLog": ("Show the log", "house.showLog", {}),
    "dismiss": ("Dismiss", "house.dismiss", {}),
}


class Action(TypedDict):
    name: str
    title: str
    command: str
    arguments: list[Json]


def action(name: str, id: str, **more: object) -> Action:
    title, command, fixed = _ACTIONS[name]
    return {"name": name, "title": title, "command": command, "arguments": [{"id": id, **fixed, **more}]}


def in_order(actions: Sequence[Action]) -> list[Action]:
    return sorted(actions, key=lambda action: list(_ACTIONS).index(action["name"]))


class Span(NamedTuple):
    """Whole lines. `width` is that of the last, in the client's position encoding."""

    first: int = 0
    last: int = 0
    width: int = 0

    def as_json(self) -> Json:
        return {"start": {"line": self.first, "character": 0}, "end": {"line": self.last, "character": self.width}}


class Finding(NamedTuple):
    """A diagnostic with its actions and its hover. A `quiet` one has those, and isn't published."""

    uri: str
    span: Span
    code: str
    message: str
    id: str = ""
    actions: Sequence[Action] = ()
    diff: str = ""
    quiet: bool = False


class Card(NamedTuple):
    """One question, landing or session: what a plugin is sent, and what any client is shown."""

    json: Json
    findings: Sequence[Finding]


class Notice(NamedTuple):
    kind: str
    message: str
    actions: Sequence[Action] = ()


class Picture(NamedTuple):
    questions: Sequence[Card] = ()
    landings: Sequence[Card] = ()
    sessions: Sequence[Card] = ()
    config: Sequence[Finding] = ()

    @property
    def findings(self) -> list[Finding]:
        cards = (*self.questions, *self.sessions, *self.landings)
        return [*(finding for card in cards for finding in card.findings), *self.config]


class News(NamedTuple):
    """What happened since the last picture: notices, URIs of files that changed, URIs of sessions that did."""

    notices: Sequence[Notice] = ()
    landed: Sequence[str] = ()
    documents: Sequence[str] = ()
