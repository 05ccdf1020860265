"""All that the person has said to a session, as it bears on one file after another."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache, cached_property, partial
from itertools import islice
from typing import Any, assert_never

from house_lsp.gate.house import House
from house_lsp.gate.sessions.comment_facts import without_replaced
from house_lsp.gate.trust.request_search import RequestSearch, SilentRequests, remembered_bans, version_at
from house_lsp.ledger import answers_by_file, facts
from house_lsp.ledger.facts import Fact
from house_lsp.ledger.history import HistoryEntry
from house_lsp.ledger.records import Approved, Denied, Replied, decode_answer
from house_lsp.rules.change import Version
from house_lsp.rules.decision.standing import (
    Banned,
    FileAnswer,
    GoAhead,
    InPassing,
    NewRequest,
    Standing,
    Statement,
    standing,
)
from house_lsp.rules.decision.wording import quotation_of_ban
from house_lsp.rules.requests.fences import is_fence
from house_lsp.rules.requests.naming import (
    FileInQuestion,
    Mention,
    Request,
    ends_ban_of,
    finding,
    mention,
    names_in_passing,
)
from house_lsp.rules.states import Scope
from house_lsp.rules.text import fold
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.index.store import Folders, UnreadableIndexError, decoding

# How Codex and Claude Code open a prompt that hands on a plan.
_PLAN_OPENINGS = ("Implement the plan.\n", "Implement the following plan:\n")

_MOST_COMMENTS = 2  # one that only asks why, and the one before it
_BY_COMMENT = (Mention.ITSELF, InPassing(Mention.ITSELF))


class _Words(NamedTuple):
    """A request, or a reply to the agent's own question. `agrees_to` is the proposal that a go-ahead accepts."""

    request: Request
    agrees_to: Request
    starts_prompt: bool


class _YesOrNo(NamedTuple):
    """An answer about files, or a keep or an undo that counts as one. `files` says whether each change was grave."""

    yes: bool
    scope: Scope
    files: Mapping[str, bool]


class _Comment(NamedTuple):
    path: str
    text: str

    @property
    def only_asks(self) -> bool:
        from house_lsp.rules.requests.passing import only_asks_what_was_done  # few files have a comment

        return only_asks_what_was_done(self.text)


class _Instruction(NamedTuple):
    seq: int
    at: str
    said: _Words | _YesOrNo | _Comment


class Instructions:
    """A session's requests, answers, keeps, undos and comments. With `agreeing`, a go-ahead counts too."""

    def __init__(self, house: House, session: str, agreeing: bool = False) -> None:
        self._house, self.session, self._agreeing = house, session, agreeing
        self._last_request = house.ledger.latest(session, facts.REQUESTED)
        # A long session has many instructions, so each is fetched only once it may speak of a file in question.
        self._facts = {self._last_request.seq: self._last_request} if self._last_request else {}
        self._decoded: dict[int, _Instruction] = {}
        self._identities: dict[int, set[str]] = {}
        self._search = RequestSearch(house, session)
        self.files_ending = cache(self._find_files_ending)

    def standing(self, path: str, now: Version | None, chain: Sequence[HistoryEntry], spelled: str = "") -> Standing:
        """What they add up to for a file. `chain` is the session's landings on it, and `spelled` the way to it."""
        statements = [
            (instruction.seq, statement)
            for instruction in self._bearing_on(path)
            for statement in self._statements(instruction, path)
        ]
        for entry in self.covered_by_prompt_yes(path):
            statements.append((entry.seq, self._unless_revoked(entry.seq, FileAnswer(path, True, "file"), path)))
        paths = list(dict.fromkeys((path, spelled or path)))
        with SilentRequests(self._house, self.session, paths, agreeing=self._agreeing) as silent:
            statements += list(self._mentions_that_count(paths, now, chain, statements, silent))
        return standing(path, (statement for _, statement in sorted(statements, key=lambda pair: pair[0])))

    def covered_by_prompt_yes(self, path: str) -> list[HistoryEntry]:
        """The landings on a file that a yes for a whole prompt may have let through."""
        if not self._has_prompt_yes:
            return []
        landings = self._house.history.standing(path, self.session)
        return [entry for entry in landings if entry.reason == "approved" and not entry.asked]

    def lasting_yeses(self) -> Iterator[tuple[FileAnswer, str]]:
        """Each yes that covers more than one change, with its time. One for an earlier prompt covers its own file."""
        answers = self._house.ledger.of_types(self.session, facts.QUESTION_ANSWERED, facts.REVIEWED)
        for seq, at, said in map(self._instruction_in, answers):
            if not isinstance(said, _YesOrNo) or not said.yes:
                continue
            is_over = said.scope == "prompt" and self._last_request and self._last_request.seq > seq
            for path, grave in said.files.items():
                answer = self._unless_revoked(
                    seq, FileAnswer(path, True, "file" if is_over else said.scope, grave), path
                )
                if answer.scope != "once":
                    yield answer, at

    def is_revoked(self, seq: int, path: str) -> bool:
        """Whether a grant of that time has been ended since."""
        return any(fact.seq > seq and f"/{path}/".startswith(fact.data["below"]) for fact in self._revocations)

    @cached_property
    def request(self) -> str:
        """The words that the agent now works on: the last request, and all that was said since."""
        if not self._last_request:
            return ""
        since = self._house.ledger.of_types(
            self.session, facts.QUESTION_ANSWERED, facts.COMMENTED, after=self.request_seq
        )
        texts = []
        for _, _, said in map(self._instruction_in, [self._last_request, *without_replaced(since)]):
            if isinstance(said, _Words):
                texts += [said.request.text if said.starts_prompt else "", said.agrees_to.text]
            elif isinstance(said, _Comment):
                texts.append(said.text)
        return "\n".join(filter(None, texts))

    @property
    def request_seq(self) -> int:
        """When the last request was made."""
        return self._last_request.seq if self._last_request else 0

    @cached_property
    def _revocations(self) -> list[Fact[facts.Revoked]]:
        return self._house.ledger.after(0, facts.REVOKED)

    @cached_property
    def _has_prompt_yes(self) -> bool:
        return bool(answers_by_file.yeses_for_a_prompt(self._house.ledger.db, self.session, most=1))

    @cached_property
    def _about_any_file(self) -> list[int]:
        """The `seq` of the last request, and of each yes for the whole of its prompt."""
        yeses = answers_by_file.yeses_for_a_prompt(self._house.ledger.db, self.session, after=self.request_seq)
        return [self.request_seq, *yeses] if self._last_request else yeses

    def _bearing_on(self, path: str) -> list[_Instruction]:
        about_it = answers_by_file.about_file(self._house.ledger.db, self.session, path)
        comments = {seq for seq, fact_type in about_it.items() if fact_type == facts.COMMENTED.name}
        latest = islice(self._latest_comments(path, comments), _MOST_COMMENTS)
        seqs = {*self._about_any_file, *about_it.keys() - comments, *latest}
        found = map(self._fact_at, sorted(seqs))
        return [instruction for instruction in map(self._instruction_in, found) if self._may_cover(instruction, path)]

    def _latest_comments(self, path: str, among: set[int]) -> Iterator[int]:
        """The `seq` of those on a file that weren't withdrawn, back to one that does more than ask what was done."""
        withdrawn = set()
        for seq in sorted(among, reverse=True):
            comment = self._fact_at(seq).data
            if comment.get("withdrawn"):
                withdrawn.add(comment["comment"])
            elif comment["comment"] not in withdrawn and comment["path"] == path:
                yield seq
                if not _Comment(path, comment["text"]).only_asks:
                    return

    def _may_cover(self, instruction: _Instruction, path: str) -> bool:
        """On a disk that ignores case, a no holds for its files in any letters."""
        if (paths := _paths_of(instruction.said)) is None:
            return True
        if instruction.seq not in self._identities:
            self._identities[instruction.seq] = set(map(self._house.disk.identity, paths))
        return self._house.disk.identity(path) in self._identities[instruction.seq]

    def _fact_at(self, seq: int) -> Fact[Any]:
        if seq not in self._facts:
            self._facts[seq] = self._house.ledger.at(seq)
        return self._facts[seq]

    def _instruction_in(self, fact: Fact[Any]) -> _Instruction:
        if fact.seq not in self._decoded:
            self._decoded[fact.seq] = _Instruction(fact.seq, fact.at, _decode(self._house, fact))
        return self._decoded[fact.seq]

    @cached_property
    def _is_fenced(self) -> bool:
        return bool(self._last_request and is_fence(self._last_request.data["text"]))

    def _statements(self, instruction: _Instruction, path: str) -> Iterator[Statement]:
        """What an instruction that bears on a file says of it, but for what its words do."""
        seq, _, said = instruction
        match said:
            case _Comment():
                if said.path == path:
                    yield InPassing(Mention.ITSELF) if said.only_asks else Mention.ITSELF
            case _YesOrNo(yes=False):
                yield FileAnswer(path, False)
            case _YesOrNo():
                for answered in _files_that_bear_on(said, path):
                    yield self._unless_revoked(seq, FileAnswer(answered, True, said.scope, said.files[answered]), path)
            case _Words():
                if said.starts_prompt:
                    yield NewRequest(fences=self._is_fenced)
            case _:
                assert_never(said)

    def _mentions_that_count(
        self,
        paths: Sequence[str],
        now: Version | None,
        chain: Sequence[HistoryEntry],
        others: Sequence[tuple[int, Statement]],
        silent: SilentRequests,
    ) -> Iterator[tuple[int, Statement]]:
        """What the person's words say of a file, from the latest back, for as long as earlier ones could change that.

        A ban ends all before it. Once the file is named, an earlier ban matters only if it ends a yes or a comment
        among the `others`, or a naming of the file itself. But a naming in passing depends on whether a firm ban
        stands, so it leads back to the last such ban or other naming.
        """
        by_name = self._search.naming_itself(paths)
        lasting = (seq for seq, said in others if said in _BY_COMMENT or _approves(said, paths[0]))
        oldest_at_stake = min([self.request_seq, *lasting])
        oldest_by_name = min(by_name, default=oldest_at_stake)
        is_named = is_named_itself = is_in_doubt = is_banned = False
        for seq in sorted(by_name | self._search.naming_broadly(paths, now, chain), reverse=True):
            may_be_firm = seq >= oldest_by_name
            is_settled = is_banned or (is_named and seq < oldest_at_stake and (is_named_itself or not may_be_firm))
            if is_settled and not (is_in_doubt and may_be_firm):
                return
            then = version_at(seq, now, chain)
            for statement in self._mentions_unless_silent(seq, paths, then, silent, is_first=seq <= oldest_by_name):
                yield seq, statement
                if isinstance(statement, Banned):
                    is_banned, is_in_doubt = True, is_in_doubt and not statement.is_firm
                    continue
                named = statement.mention if isinstance(statement, InPassing) else statement
                if named in (Mention.ITSELF, Mention.BROADLY):
                    is_named, is_in_doubt = True, isinstance(statement, InPassing)
                    is_named_itself |= named is Mention.ITSELF

    def _mentions_unless_silent(
        self, seq: int, paths: Sequence[str], then: Version | None, silent: SilentRequests, *, is_first: bool
    ) -> list[Statement]:
        """Words stay silent for good only if no other file was looked for, since files come and go."""
        if silent.has(seq, then):
            return []
        lookups = self.files_ending.cache_info()
        said = list(self._mentions(seq, paths, then, is_first=is_first))
        if said == [Mention.NONE] and self.files_ending.cache_info() == lookups:
            silent.add(seq, then)
        return said

    def _mentions(
        self, seq: int, paths: Sequence[str], then: Version | None, *, is_first: bool = False
    ) -> Iterator[Statement]:
        """What the words of one `seq` say of a file. `then` is the file as it was when they were said.

        If no earlier words give the file's name, these are `is_first`, and needn't be weighed against a firm ban.
        """
        words = self._words_at(seq)
        if self._agreeing and words.agrees_to.text:
            proposed = mention(words.agrees_to, self._subject(paths[0], then))
            if proposed in (Mention.ITSELF, Mention.BROADLY):
                yield GoAhead()
        subjects = [self._subject(name, then) for name in paths]
        found = max((finding(words.request, subject) for subject in subjects), key=lambda found: found.mention.value)
        if found.noun and self._has_turned_to(found.noun, seq, subjects[0]):
            yield Mention.NONE
        elif found.mention is Mention.EXCLUDED:
            quotation = quotation_of_ban(found.words, self._earlier_prompt(seq))
            yield Banned(quotation, is_firm=found.is_firm and not self._is_plan(seq))
        elif found.mention is Mention.NONE or is_first:
            yield found.mention
        elif names_in_passing(words.request, self._house.root, found, is_plan=self._is_plan(seq)):
            yield InPassing(found.mention)
        else:
            yield found.mention

    def _has_turned_to(self, noun: str, after: int, subject: FileInQuestion) -> bool:
        """Whether later words have ended a ban of "the tests" or the like, which is then as if never said."""
        return any(
            ends_ban_of(noun, self._words_at(seq).request, subject, is_plan=self._is_plan(seq))
            for seq in self._search.with_noun(noun, after)
        )

    def _is_plan(self, seq: int) -> bool:
        """Whether the words are the agent's, in a plan that was approved. Only that is a prompt's second request."""
        words, last_before = self._words_at(seq), partial(self._house.ledger.last_seq_of, self.session, before=seq)
        if words.request.text.startswith(_PLAN_OPENINGS):
            return True
        return words.starts_prompt and last_before(facts.REQUESTED) > last_before(facts.INVOKED)

    def _earlier_prompt(self, seq: int) -> tuple[int, str] | None:
        """The number and the text of the prompt in which something was said, unless that is the latest one."""
        if not self._last_request or seq >= self._last_request.seq:
            return None
        invocations = self._house.ledger.of_types(self.session, facts.INVOKED)
        starts = [0, *(fact.seq for fact in invocations[1:])]
        number = bisect_left(starts, seq)
        if number == bisect_left(starts, self._last_request.seq):
            return None
        # An approved plan is a request too, and belongs to the prompt before it.
        return number, self._words_at(self._search.first_after(starts[number - 1])).request.text

    def _words_at(self, seq: int) -> _Words:
        words = self._instruction_in(self._fact_at(seq)).said
        assert isinstance(words, _Words)
        return words

    def _unless_revoked(self, seq: int, yes: FileAnswer, path: str) -> FileAnswer:
        return yes._replace(scope="once") if self.is_revoked(seq, path) or self.is_revoked(seq, yes.path) else yes

    def _subject(self, path: str, then: Version | None) -> FileInQuestion:
        house = self._house
        return FileInQuestion(
            path,
            house.root,
            self.files_ending,
            lambda: house.text_of(path, then) or "",
            partial(remembered_bans, house),
        )

    def _find_files_ending(self, *endings: str) -> list[str]:
        """The files whose folded path has one of the endings, from the index if it is no older than the request."""
        if self._last_request and Folders.exist(self._house.state):
            with suppress(UnreadableIndexError), decoding():  # the next look at the workspace replaces it
                folders = Folders(self._house.state)
                with closing(folders.db):
                    if (folders.note("at") or "") >= self._last_request.at:
                        return [path for ending in endings for path in folders.files_ending(ending)]
        from house_lsp.workspace.ignore import walk  # the index usually answers, and a cold hook is spared this

        return list(walk(self._house.root, wanted=lambda path: fold(path).endswith(endings)))


def _decode(house: House, fact: Fact[Any]) -> _Words | _YesOrNo | _Comment:
    if facts.REQUESTED.is_type_of(fact):
        return _words_of_request(fact.data)
    if facts.COMMENTED.is_type_of(fact):
        return _Comment(fact.data["path"], fact.data["text"])
    if facts.REVIEWED.is_type_of(fact):
        is_keep = fact.data["did"] == "kept"
        seq, paths = fact.data["within"], fact.data["deferred"]
        if not is_keep:
            paths = house.history.where_undo_stands(seq, paths)
        elif not house.history.keep_stands(seq):
            paths = []
        return _YesOrNo(is_keep, "file", dict.fromkeys(paths, False))
    match answer := decode_answer(fact.data):
        case Replied():
            return _Words(Request(answer.text, answer.links), Request(answer.agrees_to, {}), starts_prompt=False)
        case Approved():
            return _YesOrNo(True, answer.scope, answer.files)
        case Denied():
            return _YesOrNo(False, "once", answer.files)
        case _:
            assert_never(answer)


def _words_of_request(data: facts.Requested) -> _Words:
    request, agrees_to = Request(data["text"], data.get("links", {})), Request(data.get("agrees_to", ""), {})
    return _Words(request, agrees_to, starts_prompt=True)


def _paths_of(said: _Words | _YesOrNo | _Comment) -> Collection[str] | None:
    """The files that something is said of. None if it may cover others too."""
    if isinstance(said, _Comment):
        return [said.path]
    if isinstance(said, _YesOrNo) and not (said.yes and said.scope in ("folder", "prompt")):
        return said.files
    return None


def _approves(statement: Statement, path: str) -> bool:
    return isinstance(statement, FileAnswer) and statement.approves(path)


def _files_that_bear_on(yes: _YesOrNo, path: str) -> list[str]:
    """Of a yes to many files, only the file itself and those whose yes covers others can matter."""
    covering = []
    if yes.scope == "folder":
        covering = list(yes.files)
    elif yes.scope == "prompt":
        covering = list(yes.files)[:1]
    return [*covering, path] if path in yes.files and path not in covering else covering
