"""The documents of `house/status` and `house/view`, over every house of the workspace."""

from collections import Counter
from collections.abc import Sequence

from house_lsp.server.picture import Json, Picture
from house_lsp.server.session_cards import counts


def status(pictures: Sequence[Picture]) -> Json:
    sessions = [card.json for picture in pictures for card in picture.sessions]
    sessions.sort(key=lambda session: session["at"], reverse=True)
    kinds = Counter(card.json["kind"] for picture in pictures for card in picture.questions)
    halted = [session for session in sessions[:1] if session["attention"]]
    parts = [counts(session) for session in sessions if session["live"]][:1] or list(map(_halted, halted))
    parts += [f"{kinds[kind]} {kind}" for kind in ("held", "observed", "asked") if kinds[kind]]
    words = " · ".join(filter(None, parts))
    return {
        "questions": kinds.total(),
        "text": f"house: {words}" if words else "house",
        "attention": bool(kinds or halted),
        "sessions": sessions,
    }


def view(pictures: Sequence[Picture]) -> Json:
    return {
        "questions": [card.json for picture in pictures for card in picture.questions],
        "landings": [card.json for picture in pictures for card in picture.landings],
    }


def _halted(session: Json) -> str:
    if session["state"] in ("paused", "failed", "crashed"):
        return str(session["text"])
    if any(action["name"] == "showOutput" for action in session["actions"]):
        return "a capability failed"
    return str(session["text"]) if session["state"] == "waiting" else ""
