"""The text of `house:` documents, and of the files that stand in for them in a plain client."""

from collections import deque
from datetime import datetime

from house_lsp import limits
from house_lsp.errors import UsageError
from house_lsp.gate import timeline
from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.rules.text import is_binary, one_line, visible
from house_lsp.server.addresses import Document

_MOST_LOG_LINES = 5000


class Documents:
    def __init__(self, house: House) -> None:
        self._house = house
        # The timeline read last, which an editor fetches again at every step of a run.
        self._log: tuple[str, int, deque[str]] = "", 0, deque()

    def text(self, document: Document) -> str:
        if document.kind == "session":
            return self._timeline(document.id)
        if document.kind == "output":
            return self._output(document.id, document.name)
        if document.kind in ("before", "after"):
            return self._side(document)
        raise UsageError("there is no such house: document. Use a URI that the server gave.")

    def _timeline(self, id: str) -> str:
        session = self._house.views.session(id)
        _, seq, lines = self._log if self._log[0] == id else (id, 0, deque(maxlen=_MOST_LOG_LINES))
        for fact in self._house.ledger.read(id, seq):
            label, words = timeline.line(self._house, fact)
            lines.append(f"{datetime.fromisoformat(fact.at).astimezone():%H:%M:%S}  {label:<9} {words}")
            seq = fact.seq
        self._log = id, seq, lines
        earlier = [f"… `house log --session {id}` has the earlier facts"] * (len(lines) == _MOST_LOG_LINES)
        return "\n".join([one_line(f"Session {id} · {session.agent} · {session.title}"), "", *earlier, *lines, ""])

    def _output(self, session: str, capability: str) -> str:
        for fact in reversed(self._house.ledger.of(self._house.views.session(session).id, f.CAPABILITY_EXERCISED)):
            if one_line(fact.data["capability"]) == capability:
                return visible(fact.data["output"])
        raise UsageError(f"session {session} ran no capability {capability}. `house log` shows those that it ran.")

    def _side(self, document: Document) -> str:
        changes = {one_line(change.path): change for change in self._house.views.trial(document.id).changes}
        if not (change := changes.get(document.name)):
            raise UsageError(f"trial {document.id} has no file {document.name}. `house log` shows its files.")
        source = changes.get(one_line(change.moved_from or ""), change)
        version = change.after if document.kind == "after" else change.before or source.before
        if version is None:
            return ""
        size = self._house.contents.size(version.digest)
        if size is None or size > limits.TEXT_BYTES or is_binary(data := self._house.contents.get(version.digest)):
            return f"(binary, too large to show, or bytes that the house doesn't hold: {version.digest[:12]})\n"
        return data.decode("utf-8-sig", "replace")
