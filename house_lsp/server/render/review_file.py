"""One unreviewed file, as a plugin is sent it."""

from collections.abc import Callable
from functools import cached_property

from house_lsp.gate.house import House
from house_lsp.gate.review.cache import PromptId, WaitingFile
from house_lsp.rules.change import Version
from house_lsp.rules.diff.changed_file import ChangedFile, ChangedHunk, FileBody
from house_lsp.rules.text import encode, one_line
from house_lsp.server.buffers.line_map import Layout
from house_lsp.server.protocol.actions import Action, action
from house_lsp.server.protocol.snapshot import Json, Place, PlacedHunks
from house_lsp.server.protocol.traits import Traits
from house_lsp.server.render import details

_MOST_HUNKS = 2000
WHOLE = "all"  # in a document's URI, in place of a prompt


def prompt_key(prompt: PromptId) -> str:
    return f"{prompt.session}-{prompt.number}"


class ReviewedFile:
    """It lasts until the file or its history changes. `label` says whose a prompt is and what it asked."""

    def __init__(self, house: House, traits: Traits, waiting: WaitingFile, label: Callable[[PromptId], str]) -> None:
        self._house, self._traits, self.waiting, self._label = house, traits, waiting, label
        self.whole, self.path = waiting.whole, waiting.whole.path
        addresses = traits.addresses
        self._root = addresses.file()
        self.file_uri = addresses.file(self.path)
        self.uri = (
            self.file_uri if self.whole.new or not traits.plugin else addresses.document("gone", WHOLE, self.path)
        )
        self._layouts: dict[str, Layout] = {}
        self._placed: dict[str, tuple[str | None, PlacedHunks]] = {}

    @cached_property
    def row(self) -> Json:
        return self._row(self.whole, None)

    @cached_property
    def rows(self) -> dict[PromptId, Json]:
        """What each prompt did of it."""
        if len(self.waiting.at) == 1:
            return dict.fromkeys(self.waiting.parts, self.row)
        return {prompt: self._row(part, prompt) for prompt, part in self.waiting.parts.items()}

    def part(self, key: str) -> ChangedFile | None:
        parts = (part for prompt, part in self.waiting.parts.items() if prompt_key(prompt) == key)
        return self.whole if key == WHOLE else next(parts, None)

    def layout(self, uri: str, buffer: str | None) -> Layout:
        if uri not in self._layouts:
            self._layouts[uri] = Layout(self.whole.after, self._traits.encoding)
        return self._layouts[uri].follow(buffer)

    def placed(self, uri: str, buffer: str | None = None) -> PlacedHunks:
        if uri not in self._placed or self._placed[uri][0] is not buffer:
            self._placed[uri] = buffer, self._place(uri, buffer)
        return self._placed[uri][1]

    def _place(self, uri: str, buffer: str | None) -> PlacedHunks:
        place = self.layout(uri, buffer).place if buffer is not None else Place
        shown = self.whole.hunks[:_MOST_HUNKS]
        return PlacedHunks(
            uri, self._hunks, tuple(place(hunk.lines.new_start, len(hunk.lines.added)) for hunk in shown)
        )

    @cached_property
    def _hunks(self) -> Json:
        return {key: self.row[key] for key in ("path", "status", "detail", "flags", "baseUri", "actions")} | {
            "root": self._root,
            "hunks": [self._hunk(hunk) for hunk in self.whole.hunks[:_MOST_HUNKS]],
            "cut": details.hunks_cut([hunk.lines for hunk in self.whole.hunks[_MOST_HUNKS:]]),
        }

    def _hunk(self, hunk: ChangedHunk) -> Json:
        lines, prompt = details.hunk_lines(hunk.lines), PromptId(hunk.session, hunk.prompt)
        removed, added = hunk.lines.removed, hunk.lines.added
        kind = "change" if removed and added else "add" if added else "delete" if removed else "file"
        note = self.row["detail"] if kind == "file" else lines["note"].lower()
        path = self._traits.addresses.argument(self.path)
        return {
            "id": hunk.id,
            "kind": kind,
            "removed": lines["removed"],
            "added": lines["added"],
            "cut": lines["cut"],
            "note": lines["note"],
            "label": self._label(prompt) + (f" ({note})" if note else ""),
            "prompt": prompt_key(prompt),
            "actions": [
                action("keepHunk", hunks=[hunk.id], root=self._root),
                action("undoHunk", hunks=[hunk.id], root=self._root),
                action("comment", path=path, hunk=hunk.id, root=self._root),
            ],
        }

    def _row(self, part: ChangedFile, prompt: PromptId | None) -> Json:
        added, removed = part.counts
        old, new = part.old, part.new
        binary = None
        if any(side and side.digest and not Version("", side.mode).is_link for side in (old, new)):
            binary = details.binary(self.path, self._size(old), self._size(new))
        sides = details.Sides(
            old.mode if old else None, new.mode if new else None, added, removed, binary, part.moved_from
        )
        flags = [{"name": flag.name, "words": one_line(flag.words)} for flag in part.flags]
        shown: Json = {"paths": [self._traits.addresses.argument(self.path)], "root": self._root}
        shown |= {"session": prompt.session, "prompt": prompt.number} if prompt else {}
        actions: list[Action] = [
            action("showReview", **shown),
            action("keepFile", **shown),
            action("undoFile", **shown, **({"unreviewed": True} if prompt else {})),
        ]
        return {
            "path": one_line(self.path),
            "status": part.status,
            "note": one_line(part.note),
            "fileUri": self.file_uri,
            "uri": self.uri,
            "baseUri": self._traits.addresses.document("base", prompt_key(prompt) if prompt else WHOLE, self.path),
            "line": part.hunks[0].lines.new_start,
            "hunks": len(part.hunks),
            "added": added,
            "removed": removed,
            "detail": details.detail(sides, flags),
            "flags": flags,
            "binary": binary,
            "actions": actions,
        }

    def _size(self, body: FileBody | None) -> int | None:
        if body is None:
            return None
        if not body.digest:
            return len(encode("".join(body.lines)))
        return details.size_of(self._house, self.path, Version(body.digest, body.mode))
