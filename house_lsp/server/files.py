"""One file of a trial, as a plugin is sent it and as diagnostics on its lines."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from house_lsp.gate.diffs import FileDiff, unified
from house_lsp.rules.hunks import Hunk
from house_lsp.rules.text import clip, one_line
from house_lsp.server.addresses import Addresses
from house_lsp.server.layout import Layout, shown_lines
from house_lsp.server.picture import Action, Card, Finding, Json, Span, action, in_order

_MOST_HUNKS = 100
_MOST_HOVER_LINES = 80


class Audience(NamedTuple):
    """The client that the cards are made for."""

    addresses: Addresses
    plugin: bool
    encoding: str


class Subject(NamedTuple):
    """The question or the landing that a file belongs to. `hunks` counts them all, if they can be picked."""

    id: str
    trial: str
    code: str
    message: str
    actions: Sequence[Action]
    hunks: int = 0
    movers: frozenset[str | None] = frozenset()


def file_card(audience: Audience, subject: Subject, diff: FileDiff, buffers: Sequence[tuple[str, str]]) -> Card:
    change, addresses = diff.change, audience.addresses
    sides = {side: addresses.document(side, subject.trial, change.path) for side in ("before", "after")}
    on_disk, other = ("before", "after") if subject.code == "held" else ("after", "before")
    file_uri = buffers[0][0] if buffers else addresses.file(change.path)
    # Each place is a URI, the side that it holds, and the editor's text of it. The first is the file's home.
    places: list[tuple[str, str, str | None]] = [(uri, on_disk, text) for uri, text in buffers]
    places = places or [(file_uri, on_disk, None)]
    if audience.plugin and getattr(change, on_disk) is None:
        places = [(sides[other], other, None)]
    published = {uri for uri, _, _ in places}
    if audience.plugin:
        places += [(uri, side, None) for side, uri in sides.items() if uri not in published]

    hunks = dict(islice(diff.hunks.items(), _MOST_HUNKS))
    picks = {number: _pick(subject, diff, number) for number in hunks}
    shown, hover = [*subject.actions, action("showDiff", subject.id, path=one_line(change.path))], _hovers(diff)
    findings = []
    for uri, side, text in places:
        layout = Layout(getattr(diff, side), audience.encoding, text)
        for number, hunk in hunks.items():
            message, actions = _message(subject, diff, number), in_order([*shown, *picks[number]])
            where = uri, layout.span(*_lines(hunk, side))
            findings.append(
                Finding(*where, subject.code, message, subject.id, actions, hover[number], uri not in published)
            )

    home, side, _ = places[0]
    described = zip(hunks.items(), findings, strict=False)
    json = {
        "path": one_line(change.path),
        "status": change.status,
        "note": one_line(diff.note),
        "fileUri": file_uri,
        "uri": home,
        "beforeUri": sides["before"],
        "afterUri": sides["after"],
        "hunks": [_hunk(number, hunk, side, finding.span, picks[number]) for (number, hunk), finding in described],
    }
    return Card(json, findings)


def _lines(hunk: Hunk, side: str) -> tuple[int, int]:
    return (hunk.old_start, len(hunk.removed)) if side == "before" else (hunk.new_start, len(hunk.added))


def _pick(subject: Subject, diff: FileDiff, number: int) -> list[Action]:
    alone = subject.hunks > 1 and diff.change.path not in subject.movers
    return [action("approveHunk", subject.id, hunks=[number])] if alone else []


def _message(subject: Subject, diff: FileDiff, number: int) -> str:
    details = [f"hunk {number} of {subject.hunks}"] if subject.hunks > 1 else []
    details += [one_line(diff.note)] if diff.note else []
    return subject.message + (f" ({'; '.join(details)})" if details else "")


def _hovers(diff: FileDiff) -> dict[int, str]:
    """Each hunk with its context."""
    parts: list[list[str]] = []
    for sign, text in unified(diff):
        if sign == "@":
            if len(parts) == _MOST_HUNKS:
                break
            parts.append([])
        if len(parts[-1]) <= _MOST_HOVER_LINES:
            parts[-1].append(
                clip(sign + text, 400) if len(parts[-1]) < _MOST_HOVER_LINES else "… Show diff has the rest"
            )
    return dict(zip(diff.hunks, ["\n".join(part) for part in parts] or [""], strict=False))


def _hunk(number: int, hunk: Hunk, side: str, span: Span, actions: list[Action]) -> Json:
    return {
        "number": number,
        "range": span.as_json(),
        "above": _lines(hunk, side) == (0, 0),
        "oldStart": hunk.old_start,
        "newStart": hunk.new_start,
        "removed": shown_lines(hunk.removed),
        "added": shown_lines(hunk.added),
        "actions": actions,
    }
