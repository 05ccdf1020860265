"""All that the person has said to a session, as it bears on one file after another."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache, cached_property
from typing import Any

from house_lsp.gate.house import House
from house_lsp.ledger import facts as f
from house_lsp.ledger.history import Wanted
from house_lsp.ledger.views import Touch
from house_lsp.rules.change import Version
from house_lsp.rules.decision.standing import Agreed, Prompted, Reply, Standing, Word, standing
from house_lsp.rules.requests.fences import is_fence
from house_lsp.rules.requests.naming import Mention, Request, Subject, mention
from house_lsp.rules.text import fold
from house_lsp.workspace.index.store import Folders


class Said:
    """`agreeing` is whether a go-ahead counts."""

    def __init__(self, house: House, session: str, agreeing: bool = False) -> None:
        self._house, self._session, self._agreeing = house, session, agreeing
        self._facts = house.ledger.mixed(session, f.REQUESTED, f.QUESTION_ANSWERED, f.REVIEWED, f.COMMENTED)
        self._last = next((fact for fact in reversed(self._facts) if fact.type == f.REQUESTED.name), None)
        self.files_ending = cache(self._look_for)

    def standing(self, path: str, now: Version | None, chain: Sequence[Touch], spelled: str = "") -> Standing:
        """`chain` is the session's landings on the file, and `spelled` the way by which it was reached."""
        words = [(fact.seq, word) for fact in self._facts for word in self._words(fact, path, spelled, now, chain)]
        words += [(seq, self._unless_revoked(seq, Reply(path, True, "file"), path)) for seq, _ in self.covered(path)]
        return standing(path, (word for _, word in sorted(words, key=lambda pair: pair[0])))

    def covered(self, path: str) -> list[tuple[int, str]]:
        """The `seq` and the time of each landing that a yes for a whole prompt may have let through."""
        if not any(fact.data.get("scope") == "prompt" for fact in self._facts):
            return []
        landings = self._house.history.landings(Wanted(session=self._session), path)
        return [(entry.seq, entry.at) for entry in landings if entry.reason == "approved" and not entry.asked]

    def yeses(self) -> Iterator[tuple[Reply, str]]:
        """Each yes that covers more than one change, with its time. One for an earlier prompt covers its own file."""
        for fact in self._facts:
            for reply in self._replies(fact):
                over = reply.scope == "prompt" and self._last and self._last.seq > fact.seq
                reply = self._unless_revoked(fact.seq, reply._replace(scope="file") if over else reply, reply.path)
                if reply.yes and reply.scope != "once":
                    yield reply, fact.at

    def is_revoked(self, seq: int, path: str) -> bool:
        """Whether a grant of that time has been ended since."""
        return any(fact.seq > seq and f"/{path}/".startswith(fact.data["below"]) for fact in self._revocations)

    @cached_property
    def request(self) -> str:
        """The words that the agent now works on."""
        since = [fact.data for fact in self._facts if self._last and fact.seq >= self._last.seq]
        texts = (data.get(name) for data in since if "did" not in data for name in ("text", "agrees_to"))
        return "\n".join(filter(None, texts))

    @cached_property
    def _revocations(self) -> list[f.Fact[f.Revoked]]:
        return self._house.ledger.after(0, f.REVOKED)

    @cached_property
    def _refused(self) -> dict[int, set[str]]:
        """The files of each no, by the `seq`. On a disk that ignores case, it holds for them in any letters."""
        noes = {fact.seq: [one.path for one in self._replies(fact) if not one.yes] for fact in self._facts}
        return {seq: set(map(self._house.disk.identity, paths)) for seq, paths in noes.items() if paths}

    @cached_property
    def _fences(self) -> bool:
        return bool(self._last and is_fence(self._last.data["text"]))

    def _words(
        self, fact: f.Fact[Any], path: str, spelled: str, now: Version | None, chain: Sequence[Touch]
    ) -> Iterator[Word]:
        data = fact.data
        if fact.type == f.COMMENTED.name and data["path"] == path:
            yield Mention.ITSELF
        for reply in self._replies(fact, path):
            yield self._unless_revoked(fact.seq, reply, path)
        if (refused := self._refused.get(fact.seq)) and self._house.disk.identity(path) in refused:
            yield Reply(path, False)
        if fact.type == f.REQUESTED.name:
            yield Prompted(fact is self._last and self._fences)
        if fact.type == f.REQUESTED.name or "links" in data:
            then = next((touch.change.before for touch in chain if touch.turn > fact.seq), now)
            request = Request(data.get("text") or data.get("answer", ""), data.get("links", {}))
            mentions = (self._mention(request, name, then) for name in {path, spelled or path})
            proposal = Request(data["agrees_to"], {}) if self._agreeing and "agrees_to" in data else None
            if proposal and self._mention(proposal, path, then) in (Mention.ITSELF, Mention.BROADLY):
                yield Agreed()
            yield max(mentions, key=lambda found: found.value)

    def _replies(self, fact: f.Fact[Any], path: str | None = None) -> Iterator[Reply]:
        """Of an answer about many files, only this one and those that cover others can matter."""
        data = fact.data
        if fact.type == f.REVIEWED.name and (data["did"] == "kept" or self._house.history.stands(data["within"])):
            yield from (Reply(one, data["did"] == "kept", "file") for one in data["deferred"] if path in (one, None))
        files, scope = data.get("files", {}), data.get("scope", "once")
        others = list(files) if scope == "folder" or path is None else list(files)[:1] if scope == "prompt" else []
        for one in dict.fromkeys([*others, *([path] if path in files else ())]):
            yield Reply(one, data["answer"] == "yes", scope, files[one])

    def _unless_revoked(self, seq: int, reply: Reply, path: str) -> Reply:
        ended = reply.yes and (self.is_revoked(seq, path) or self.is_revoked(seq, reply.path))
        return reply._replace(scope="once") if ended else reply

    def _mention(self, request: Request, path: str, then: Version | None) -> Mention:
        subject = Subject(path, self._house.root, self.files_ending, lambda: self._house.text_of(path, then) or "")
        return mention(request, subject)

    def _look_for(self, *endings: str) -> list[str]:
        """The files whose folded path has one of the endings, from the index if it is no older than the request."""
        if self._last and Folders.exist(self._house.state):
            folders = Folders(self._house.state)
            with closing(folders.db):
                if (folders.note("at") or "") >= self._last.at:
                    return [path for ending in endings for path in folders.files_ending(ending)]
        from house_lsp.workspace.ignore import walk

        return list(walk(self._house.root, wanted=lambda path: fold(path).endswith(endings)))
