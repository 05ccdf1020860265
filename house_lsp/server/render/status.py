"""The documents of `house/status`, `house/view` and `house/review`, over every house of the workspace."""

from collections import Counter
from collections.abc import Sequence

from house_lsp.gate.modes import PAUSE_REMINDER
from house_lsp.rules.text import clip, counted
from house_lsp.server.protocol.actions import titled
from house_lsp.server.protocol.snapshot import Json, Snapshot, Tone
from house_lsp.server.render.details import line_counts
from house_lsp.server.render.session import counts

_MOST_TOOLTIP_LINES = 8


def status(snapshots: Sequence[Snapshot], waiting_first: bool) -> Json:
    sessions = sorted(
        (item.json for one in snapshots for item in one.sessions), key=lambda one: one["at"], reverse=True
    )
    questions = [item.json for snapshot in snapshots for item in snapshot.questions]
    kinds = Counter(question["kind"] for question in questions)
    halted = [session for session in sessions if session["attention"] and not session["live"] and _halted(session)]
    live = [session for session in sessions if session["live"]]
    broken = next((finding for snapshot in snapshots for finding in snapshot.config), None)
    unreviewed = sum(snapshot.review.files for snapshot in snapshots)
    paused = any(snapshot.house["paused"] for snapshot in snapshots if snapshot.house)

    parts = [f"house.toml line {broken.span.first + 1} is broken"] if broken else []
    parts += ["not asking"] if paused else []  # "paused" is said of a run
    parts += map(_halted, halted[:1])
    # The counts of several runs would take turns.
    parts += [counts(live[0])] if len(live) == 1 and not halted else [f"{len(live)} running"] if live else []
    parts += [f"{kinds[kind]} {kind}" for kind in ("held", "observed", "asked") if kinds[kind]]
    parts += [f"{unreviewed:,} to review"] if unreviewed else []
    words = " · ".join(filter(None, parts))
    tone: Tone = "error" if broken else "warning" if kinds or halted or paused else "busy" if live else "plain"

    tooltip = [f"house.toml, line {broken.span.first + 1}: {broken.message}"] if broken else []
    tooltip += [PAUSE_REMINDER] if paused else []
    tooltip += [clip(question["message"], 200) for question in questions]
    tooltip += [f"{clip(session['label'], 80)} ({session['text']})" for session in (*halted, *live)]
    if (more := len(tooltip) - _MOST_TOOLTIP_LINES) > 0:
        tooltip[_MOST_TOOLTIP_LINES:] = [f"and {more} more"]
    if waiting_first:
        sessions.sort(key=lambda one: (not one["attention"], not one["live"], one["id"] if one["live"] else ""))
    return {
        "questions": kinds.total(),
        "unreviewed": unreviewed,
        "paused": paused,
        "text": f"house: {words}" if words else "house",
        "attention": bool(kinds or halted or broken),
        "tone": tone,
        "tooltip": [*tooltip, *([f"{counted(unreviewed, 'file')} to review"] if unreviewed else [])]
        or ["Nothing waits for you"],
        "problem": broken and {"message": broken.message, "uri": broken.uri, "range": broken.span.as_json()},
        "houses": [snapshot.house for snapshot in snapshots if snapshot.house],
        "sessions": sessions,
    }


def view(snapshots: Sequence[Snapshot]) -> Json:
    return {
        "questions": [item.json for snapshot in snapshots for item in snapshot.questions],
        "landings": [item.json for snapshot in snapshots for item in snapshot.landings],
    }


def review(snapshots: Sequence[Snapshot]) -> Json:
    reviews = [snapshot.review for snapshot in snapshots]
    totals = ("files", "hunks", "added", "removed", "unlisted")
    files, hunks, added, removed, unlisted = (sum(getattr(review, name) for review in reviews) for name in totals)
    acting = [snapshot for snapshot in snapshots if snapshot.review.actions and snapshot.house]
    return {
        "files": files,
        "hunks": hunks,
        "added": added,
        "removed": removed,
        "text": f"{counted(files, 'file')} to review ({line_counts(added, removed)})" if files else "Nothing to review",
        "cut": f"Not listed: {counted(unlisted, 'more file')}. They follow as you keep or undo these."
        if unlisted
        else "",
        "prompts": sorted(
            (one for review in reviews for one in review.prompts), key=lambda one: one["at"], reverse=True
        ),
        "comments": [comment for review in reviews for comment in review.comments],
        "actions": [
            titled(action, f"{action['title']} in {snapshot.house['name']}") if len(acting) > 1 else action
            for snapshot in acting
            if snapshot.house
            for action in snapshot.review.actions
        ],
    }


def _halted(session: Json) -> str:
    if session["state"] in ("paused", "failed", "crashed"):
        return str(session["text"])
    if any(action["name"] == "showOutput" for action in session["actions"]):
        return "a capability failed"
    return str(session["text"]) if session["state"] == "waiting" else ""
