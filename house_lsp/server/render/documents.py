"""The text of `house:` documents, and of the files that stand in for them in a plain client."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from house_lsp import limits
from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.gate.reports import queries, timeline
from house_lsp.gate.sessions import activity
from house_lsp.rules.text import encode, is_binary, one_line, visible
from house_lsp.server.buffers.unsaved import Buffers
from house_lsp.server.protocol.uris import Addresses, HouseDocument
from house_lsp.server.render.details import bytes_in_words
from house_lsp.server.render.fixed_diffs import SIDE_KINDS, FixedDiffs
from house_lsp.server.render.review_list import ReviewList

_MOST_LOG_LINES = 5000
_LABELS = {"thinking": "thinking", "writing": "agent", "calling": "calling", "waiting": "waiting"}
_NO_SUCH_DOCUMENT = "there is no such house: document. Use a URI that the server gave."


@dataclass
class _ReadTimeline:
    """A session's timeline, as far as the fact `seq`."""

    session: str
    seq: int = 0
    lines: deque[str] = field(default_factory=lambda: deque(maxlen=_MOST_LOG_LINES))


class Documents:
    """Reads one house's `house:` documents. A base document is a file without its unreviewed changes."""

    def __init__(self, house: House, review: ReviewList, buffers: Buffers, fixed_diffs: FixedDiffs) -> None:
        self.fixed_diffs = fixed_diffs
        self._house = house
        self._review = review
        self._buffers = buffers
        # The timeline read last, which an editor fetches again at every step of a run.
        self._last_timeline = _ReadTimeline("")
        self._bases: dict[str, set[str]] = {}  # the `base` and `now` documents that were fetched, by path

    def text(self, document: HouseDocument) -> str:
        if document.kind == "session":
            return self._timeline(document.id)
        if document.kind == "output":
            return visible(queries.output_of(self._house, document.id, document.name))
        if document.kind == "base" and (typed := self._base_with_unsaved_text(document)) is not None:
            return typed
        data = self._content(document)
        if isinstance(data, bytes) and not is_binary(data):
            return data.decode("utf-8-sig", "replace")
        size = len(data) if isinstance(data, bytes) else data
        if not size:
            return "(bytes that the house doesn't hold)\n"
        return f"(binary or too large to show: {bytes_in_words(size)})\n"

    def data(self, document: HouseDocument) -> bytes:
        if isinstance(data := self._content(document), bytes):
            return data
        raise UsageError(
            f"the house can't show {document.name}: it is over {limits.size(limits.TEXT_BYTES)}, or not kept."
        )

    def fetched_bases_of(self, paths: Iterable[str]) -> list[str]:
        """The URIs of these files' base documents that the editor has fetched."""
        return [uri for path in paths for uri in self._bases.get(path, ())]

    def _timeline(self, id: str) -> str:
        session = queries.session(self._house, id)
        if self._last_timeline.session != id:
            self._last_timeline = _ReadTimeline(id)
        lines = self._last_timeline.lines
        for fact in queries.log(self._house, id, self._last_timeline.seq):
            label, words = timeline.line(self._house, fact)
            lines.append(f"{datetime.fromisoformat(fact.at).astimezone():%H:%M:%S}  {label:<9} {words}")
            self._last_timeline.seq = fact.seq
        earlier = [f"… `house log --session {id}` has the earlier lines"] if len(lines) == _MOST_LOG_LINES else []
        heading = one_line(f"Session {id} · {session.agent} · {session.title}")
        return "\n".join([heading, "", *earlier, *lines, *self._activity_lines(id), ""])

    def _activity_lines(self, session: str) -> list[str]:
        """What the model is doing this instant."""
        if not (doing := activity.of(self._house, session)):
            return []
        first, *rest = visible(doing.text).split("\n")
        return [f"{'':10}{_LABELS[doing.phase]:<9} {first}".rstrip(), *(f"{'':20}{line}" for line in rest)]

    def _content(self, document: HouseDocument) -> bytes | int | None:
        """A document's bytes. If they can't be had, their size, and if that isn't known either, None."""
        if document.kind == "gone":
            return b""
        if document.kind == "base":
            return self._base(document)
        if document.kind == "now":
            return self._on_disk(self._path_of(document))
        if document.kind in SIDE_KINDS:
            body = self.fixed_diffs.side(document)
            return self._stored(body.digest) if body and body.digest else encode("".join(body.lines if body else ()))
        if document.kind not in ("before", "after"):
            raise UsageError(_NO_SUCH_DOCUMENT)
        changes = {one_line(change.path): change for change in queries.trial(self._house, document.id).changes}
        if not (change := changes.get(document.name)):
            raise UsageError(f"the change {document.id} has no file {document.name}. `house log` shows its files.")
        source = changes.get(one_line(change.moved_from or ""), change)
        version = change.after if document.kind == "after" else change.before or source.before
        return self._stored(version.digest) if version else b""

    def _stored(self, digest: str) -> bytes | int | None:
        data = queries.content(self._house, digest)
        return queries.content_size(self._house, digest) if data is None else data

    def _base(self, document: HouseDocument) -> bytes | int | None:
        path = self._path_of(document)
        if (file := self._review.file_at(path)) and (part := file.part(document.id)):
            return self._stored(part.old.digest) if part.old and part.old.digest else encode(part.before)
        return self._on_disk(path)

    def _on_disk(self, path: str) -> bytes | int:
        if not (status := self._house.disk.status(path)) or self._house.disk.is_folder(path):
            return b""
        if status.st_size > limits.TEXT_BYTES:
            return status.st_size
        return b"".join(self._house.disk.chunks(path, status))

    def _base_with_unsaved_text(self, document: HouseDocument) -> str | None:
        """The base of a file that has unsaved text. It has that text too, which would else pass for the agent's."""
        path = self._path_of(document)
        if path not in self._buffers.unsaved or not (buffers := self._buffers.of(path)):
            return None
        if not (file := self._review.file_at(path)) or not (part := file.part(document.id)):
            return buffers[0][1]
        if not part.new or part.new.digest or (part.old and part.old.digest):
            return None
        return file.line_map(*buffers[0]).text_without(hunk.lines for hunk in part.hunks)

    def _path_of(self, document: HouseDocument) -> str:
        """The file of a base document, noted as fetched. Once it has left the review, its base is the file itself."""
        path = next((file.path for file in self._review.files if one_line(file.path) == document.name), None)
        if path is None:
            if (target := self._house.locate(document.name, follow=False)).outside:
                raise UsageError(_NO_SUCH_DOCUMENT)
            path = target.path
        self._bases.setdefault(path, set()).add(Addresses(self._house.root).document(document.kind, document.id, path))
        return path
