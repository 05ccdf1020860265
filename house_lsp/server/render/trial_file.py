"""One file of a trial, as a plugin is sent it and as diagnostics on its lines."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.trials.diffs import shown_lines
from house_lsp.ledger.records import Trial
from house_lsp.rules.change import Change
from house_lsp.rules.diff.changed_file import ChangedFile
from house_lsp.rules.diff.hunks import Hunk
from house_lsp.rules.text import clip, counted, decode, one_line
from house_lsp.server.buffers.line_map import Layout
from house_lsp.server.buffers.unsaved import Buffers
from house_lsp.server.protocol.actions import Action, action, in_order, titled
from house_lsp.server.protocol.snapshot import Code, Finding, Item, Json, Span
from house_lsp.server.protocol.traits import Traits
from house_lsp.server.render import details as describing

Side = Literal["before", "after"]

_MOST_HUNKS = 100
_MOST_HOVER_LINES = 80


class Subject(NamedTuple):
    """The question or the landing that a file belongs to.

    `hunks` counts them all, if they can be picked. `when_open` is offered on top of `actions` in an open document.
    """

    id: str
    code: Code
    message: str
    actions: Sequence[Action] = ()
    hunks: int = 0
    by_file: bool = False
    when_open: Sequence[Action] = ()


class _Shown(NamedTuple):
    """A document that shows the file, and the side of the change that it holds."""

    uri: str
    side: Side
    buffer: str | None = None
    published: bool = True


class ShownFile:
    """It lasts as long as its trial is shown, so that the diff is made once."""

    def __init__(self, house: House, traits: Traits, trial: Trial, change: Change, diff: ChangedFile) -> None:
        self._house, self._traits, self.change, self.diff, self.path = house, traits, change, diff, change.path
        self._hunks = {int(hunk.id): hunk.lines for hunk in diff.hunks}
        self._moves_to = next((other.path for other in trial.changes if other.moved_from == self.path), None)
        self._decision = next((one for one in trial.decisions if one["path"] == self.path), None)
        self.sides = {side: traits.addresses.document(side, trial.id, self.path) for side in ("before", "after")}
        self._layouts: dict[tuple[str, Side], Layout] = {}
        self._latest: tuple[object, Item] | None = None

    @cached_property
    def summary(self) -> Json:
        """What no buffer and no answer changes."""
        change, hunks = self.change, list(self._hunks.values())
        added, removed = sum(len(hunk.added) for hunk in hunks), sum(len(hunk.removed) for hunk in hunks)
        old_mode = self.diff.old.mode if self.diff.old else None
        sides = (old_mode, change.after.mode if change.after else None, added, removed, self._binary())
        raised = self._decision.get("flags", []) if self._decision else []
        flags = [{"name": one["name"], "words": one_line(one["words"])} for one in raised]
        return {
            "path": one_line(self.path),
            "status": change.status,
            "note": one_line(self.diff.note),
            "detail": describing.detail(describing.Sides(*sides, change.moved_from, self._moves_to), flags),
            "added": added,
            "removed": removed,
            "grave": bool(self._decision and self._decision["grave"]),
            "flags": flags,
            "binary": sides[-1],
            "beforeUri": self.sides["before"],
            "afterUri": self.sides["after"],
            "cut": describing.hunks_cut(hunks[_MOST_HUNKS:]),
        }

    @property
    def is_editable(self) -> bool:
        after = self.change.after
        return bool(after and after.is_hashed and not after.is_link and not self.summary["binary"])

    def item(self, subject: Subject, buffers: Buffers, disk_changes: int = 0) -> Item:
        """`disk_changes` counts how often the file may have changed on disk."""
        texts, unsaved = buffers.of(self.path), self.path in buffers.unsaved
        key = texts, unsaved, disk_changes, subject
        if not self._latest or self._latest[0] != key:
            self._latest = key, self._item(subject, texts, unsaved)
        return self._latest[1]

    def _item(self, subject: Subject, texts: Sequence[tuple[str, str]], unsaved: bool) -> Item:
        file_uri = texts[0][0] if texts else self._traits.addresses.file(self.path)
        documents, warning = self._documents(subject, texts or [(file_uri, None)], unsaved)
        hunks = dict(islice(self._hunks.items(), _MOST_HUNKS))
        picks = {number: self._pick(subject, number) for number in hunks}
        own, editable = (
            self._own_actions(subject),
            subject.code == "held" and bool(subject.actions) and self.is_editable,
        )
        shared = [*subject.actions, *own, action("showDiff", subject.id, path=one_line(self.path))]
        if texts or self._traits.plugin:
            shared += subject.when_open
        if texts and editable and not self._traits.plugin:
            shared.append(action("amend", subject.id, path=one_line(self.path)))
        findings = []
        for document in documents:
            layout = self._layout(document.uri, document.side).follow(document.buffer)
            for number, hunk in hunks.items():
                where = document.uri, layout.span(*_lines(hunk, document.side))
                said = self._message(subject, number, warning), subject.id
                actions = in_order([*shared, *picks[number]])
                findings.append(
                    Finding(*where, subject.code, *said, actions, self._hovers[number], not document.published)
                )
        home = documents[0]
        placed = zip(hunks, findings, strict=False)
        json = self.summary | {
            "fileUri": file_uri,
            "uri": home.uri,
            "holds": "removed" if home.side == "before" else "added",
            "warning": warning,
            "editable": editable,
            "actions": own,
            "hunks": [self._hunk(number, home.side, finding.span, picks[number]) for number, finding in placed],
        }
        return Item(json, findings)

    def _documents(
        self, subject: Subject, texts: Sequence[tuple[str, str | None]], unsaved: bool
    ) -> tuple[list[_Shown], str]:
        """The file's home comes first. With them goes a warning, if the file or its buffer lacks a command's change."""
        on_disk: Side = "before" if subject.code == "held" else "after"
        other: Side = "after" if subject.code == "held" else "before"
        written = self._disk_text(on_disk) if subject.code != "allowed" else None
        documents, warning = [_Shown(uri, on_disk, written if text is None else text) for uri, text in texts], ""
        if subject.code == "observed":
            name, lost = one_line(self.path), self._lacks_the_change("", written)
            lacking = [lost if text is None else self._lacks_the_change(uri, text) for uri, text in texts]
            documents = [
                one._replace(side="before") if lacks else one for one, lacks in zip(documents, lacking, strict=True)
            ]
            if lost:
                warning = f"{name} was written over since, and no longer has this change."
            elif unsaved and any(lacking):
                warning = f"Your unsaved text of {name} doesn't have this change, and saving would overwrite it."
        if self._traits.plugin:
            if getattr(self.change, on_disk) is None:
                documents = [_Shown(self.sides[other], other)]
            elif warning:
                documents.insert(0, _Shown(self.sides["after"], "after", published=False))
            elif subject.code == "observed":  # a plugin is about to reload a buffer that lags
                documents = [one._replace(side="after") for one in documents]
            listed = {document.uri for document in documents}
            sides: tuple[Side, ...] = ("before", "after")
            documents += [
                _Shown(self.sides[side], side, None, False) for side in sides if self.sides[side] not in listed
            ]
        return documents, warning

    def _lacks_the_change(self, uri: str, text: str | None) -> bool:
        if text is None or self.diff.before == self.diff.after:
            return False
        return self._layout(uri, "before").follow(text).distance < self._layout(uri, "after").follow(text).distance

    def _disk_text(self, expected: Side) -> str | None:
        """Only if the file has changed since."""
        with suppress(HouseError, OSError):
            data = self._house.disk.text_bytes(self.path)
            if data is not None and decode(data) != getattr(self.diff, expected):
                return data.decode("utf-8-sig", "replace")
        return None

    def _layout(self, uri: str, side: Side) -> Layout:
        if (uri, side) not in self._layouts:
            self._layouts[uri, side] = Layout(getattr(self.diff, side), self._traits.encoding)
        return self._layouts[uri, side]

    def _binary(self) -> Json | None:
        change = self.change
        if not self.diff.is_opaque:
            return None
        sizes = (describing.size_of(self._house, self.path, version) for version in (change.before, change.after))
        return describing.binary(self.path, *sizes)

    def _own_actions(self, subject: Subject) -> list[Action]:
        if not subject.by_file:
            return []
        ends = filter(None, (self.path, self.change.moved_from, self._moves_to))
        paths = list(map(self._traits.addresses.argument, ends))
        keep = titled(action("approve", subject.id, paths=paths), "Keep this file") | {"name": "keepFile"}
        revertible = any(one["name"] == "revert" for one in subject.actions)
        return [keep, *([action("revertFile", subject.id, paths=paths)] if revertible else [])]

    def _pick(self, subject: Subject, number: int) -> list[Action]:
        alone = subject.hunks > 1 and not self.change.moved_from and not self._moves_to
        return [action("approveHunk", subject.id, hunks=[number])] if alone else []

    def _message(self, subject: Subject, number: int, warning: str) -> str:
        """Line counts go without saying beside the lines. Whatever else the file's detail has doesn't."""
        details = [f"hunk {number} of {subject.hunks}"] if subject.hunks > 1 else []
        if self.diff.note or self.change.after is None:
            details.append(f"{self.summary['path']}: {self.summary['detail']}")
        said = subject.message + (f" ({'; '.join(details)})" if details else "")
        return " ".join(filter(None, (said, self.summary["cut"], warning)))

    @cached_property
    def _lines_shown(self) -> dict[int, Json]:
        return {number: describing.hunk_lines(hunk) for number, hunk in islice(self._hunks.items(), _MOST_HUNKS)}

    def _hunk(self, number: int, side: Side, span: Span, actions: list[Action]) -> Json:
        hunk, lines = self._hunks[number], self._lines_shown[number]
        if lines["cut"] and not self._traits.reviews:  # such a plugin draws only the lines
            whole = {"removed": hunk.removed, "added": hunk.added}
            lines = lines | {side: _marked(lines[side], len(whole[side])) for side in whole}
        return lines | {
            "number": number,
            "range": span.as_json(),
            "above": _lines(hunk, side) == (0, 0),
            "oldStart": hunk.old_start,
            "newStart": hunk.new_start,
            "actions": actions,
        }

    @cached_property
    def _hovers(self) -> dict[int, str]:
        """Each hunk with its context."""
        parts: list[list[tuple[str, str]]] = []
        for sign, text in shown_lines(self.diff):
            if sign == "@":
                if len(parts) == _MOST_HUNKS:
                    break
                parts.append([])
            parts[-1].append((sign, text))
        hunks = zip(self._hunks.items(), parts or [[]], strict=False)
        return {number: _hover(part, describing.is_whitespace(hunk)) for (number, hunk), part in hunks}


def _lines(hunk: Hunk, side: Side) -> tuple[int, int]:
    return (hunk.old_start, len(hunk.removed)) if side == "before" else (hunk.new_start, len(hunk.added))


def _marked(shown: list[str], count: int) -> list[str]:
    return shown if count == len(shown) else [*shown[:-1], f"… and {counted(count - len(shown) + 1, 'more line')}"]


def _hover(lines: list[tuple[str, str]], faint: bool) -> str:
    shown = [
        clip(sign + (describing.spelled(text) if faint and sign in "+-" else text), 400)
        for sign, text in lines[:_MOST_HOVER_LINES]
    ]
    more = len(lines) - len(shown)
    return "\n".join([*shown, *([f"… and {counted(more, 'more line')}. Show diff has them."] if more else [])])
