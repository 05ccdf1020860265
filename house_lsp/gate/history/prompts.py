"""The prompts that a person has given, what each did, and going back to before one."""

from bisect import bisect
from collections.abc import Sequence

from house_lsp.gate.history.tracer import Tracer
from house_lsp.gate.history.worktrees import other_houses
from house_lsp.gate.house import House
from house_lsp.gate.review import hunks
from house_lsp.gate.review.catching_up.catch_up import catch_up
from house_lsp.gate.review.replay import finder_for, replays
from house_lsp.gate.review.selection import PromptChoice, Selection, wanted_by
from house_lsp.gate.sessions.verdicts import CheckSummary, summary_of
from house_lsp.ledger import facts
from house_lsp.ledger.history import WAITING, HistoryEntry
from house_lsp.ledger.records import Session
from house_lsp.ledger.store import Ledger
from house_lsp.tuples import NamedTuple


class PastPrompt(NamedTuple):
    """One prompt. `number` counts from 1 in its session, and `text` is the person's words, whole.

    `added` and `removed` count its lines, less those that it only moved or formatted, or took out again.
    """

    session: str
    number: int
    at: str
    agent: str  # as `agent_title` takes it
    text: str
    branch: str = ""  # on which it last changed a file
    files: Sequence[str] = ()
    added: int = 0
    removed: int = 0
    unreviewed: int = 0  # how many of its files wait for review
    checked: CheckSummary | None = None  # what was checked when the agent last answered it
    is_undone: bool = False  # all of its changes have been taken back
    worktree: str = ""  # the root of the other worktree in which it was given


def list_prompts(
    house: House, session: str | None = None, since: str = "", most: int | None = None
) -> list[PastPrompt]:
    """The workspace's prompts, the newest first. `since` is a time as facts have it."""
    prompts = _without_counts(house, session, since, most)
    return _with_counts(house, {house.state: prompts}) if prompts else []


def _without_counts(house: House, session: str | None, since: str, most: int | None) -> list[PastPrompt]:
    prompts: list[PastPrompt] = []
    for known in [house.views.session(session)] if session is not None else house.views.sessions():
        if known.at >= since:
            prompts += (prompt for prompt in _prompts_of(house, known) if prompt.at >= since)
        if most and len(prompts) >= most:  # sessions that were last active before these prompts needn't be read
            prompts = _newest_first(prompts)[:most]
            since = prompts[-1].at
    if not (prompts := _newest_first(prompts)[:most]):
        return []
    catch_up(house)
    changes: dict[tuple[str, int], list[HistoryEntry]] = {}
    checks: dict[tuple[str, int], CheckSummary] = {}
    for id in {prompt.session for prompt in prompts}:
        checks |= _checks_of(house, id)
        for entry in house.history.of_session(id):
            changes.setdefault((id, entry.prompt), []).append(entry)
    own_changes = [changes.get((prompt.session, prompt.number), []) for prompt in prompts]
    waiting = _waiting_files(house, [entry for entries in own_changes for entry in entries])
    return [
        _with_changes(prompt, entries)._replace(
            unreviewed=len(waiting.get((prompt.session, prompt.number), ())),
            checked=checks.get((prompt.session, prompt.number)),
        )
        for prompt, entries in zip(prompts, own_changes, strict=True)
    ]


def _with_counts(house: House, by_state: dict[str, list[PastPrompt]]) -> list[PastPrompt]:
    """The prompts of some worktrees, each with how many lines it added and removed."""
    counted = []
    with Tracer(house) as tracer:
        if by_state.keys() == {house.state}:
            tracer.catch_up()
        else:
            tracer.catch_up_everywhere()
        for state, prompts in by_state.items():
            record = tracer.record_at(state)
            for prompt in prompts:
                added, removed = (
                    record.store.counts(prompt.session, prompt.number) if record and prompt.files else (0, 0)
                )
                counted.append(prompt._replace(added=added, removed=removed))
    return counted


def list_prompts_of_all_worktrees(
    house: House, session: str | None = None, since: str = "", most: int | None = None
) -> list[PastPrompt]:
    """A prompt that an agent carried from one worktree to another is listed where it changed files."""
    elsewhere = {
        other.state: [prompt._replace(worktree=other.root) for prompt in _without_counts(other, session, since, most)]
        for other in other_houses(house)
        if session is None or other.views.has("session", session)
    }
    is_only_elsewhere = session is not None and any(elsewhere.values()) and not house.views.has("session", session)
    own = [] if is_only_elsewhere else _without_counts(house, session, since, most)
    prompts = _with_counts(house, {house.state: own} | elsewhere) if own or any(elsewhere.values()) else []
    listed = {(prompt.session, prompt.number) for prompt in prompts if prompt.files}
    once = []
    for prompt in prompts:
        if prompt.files or (prompt.session, prompt.number) not in listed:
            once.append(prompt)
            listed.add((prompt.session, prompt.number))
    return _newest_first(once)[:most]


def since_prompt(house: House, session: str | None, first: PromptChoice) -> Selection:
    """A prompt and all after it in its session. Undoing this goes back to before that prompt.

    With no session given, it is the one that wrote last.
    """
    wanted = wanted_by(house, Selection(prompts=[first], session=session))
    assert wanted.session
    last = max(1, house.views.session(wanted.session).prompts)
    return Selection(prompts=list(range(wanted.prompts[0], last + 1)), session=wanted.session)


def _starts_and_requests(ledger: Ledger, session: str) -> list[tuple[str, str]]:
    """When each prompt was given, with its `words_of_prompt`."""
    starts, said = ledger.of(session, facts.INVOKED), ledger.of(session, facts.REQUESTED)
    start_seqs = [start.seq for start in starts]
    own: dict[int, str] = {}  # by how many starts came before
    for request in said:
        own.setdefault(bisect(start_seqs, request.seq), request.data["text"])
    if not starts:
        return [(said[0].at, said[0].data["text"]) if said else ("", "")]
    found, text = [], own.get(0, "")
    for number, start in enumerate(starts, 1):
        text = own.get(number, text)
        found.append((start.at, text))
    return found


def _prompts_of(house: House, session: Session) -> list[PastPrompt]:
    given = enumerate(_starts_and_requests(house.ledger, session.id), 1)
    prompts = [PastPrompt(session.id, number, at or session.at, session.agent, text) for number, (at, text) in given]
    return prompts if session.prompts or prompts[0].text or house.history.latest(session.id) else []


def _newest_first(prompts: list[PastPrompt]) -> list[PastPrompt]:
    return sorted(prompts, key=lambda prompt: (prompt.at, prompt.number), reverse=True)


def _with_changes(prompt: PastPrompt, entries: list[HistoryEntry]) -> PastPrompt:
    if not entries:
        return prompt
    return prompt._replace(
        branch=next((entry.branch for entry in reversed(entries) if entry.branch), ""),
        files=sorted({entry.change.path for entry in entries if entry.change.after or not entry.other_end}),
        is_undone=all(entry.undone for entry in entries),
    )


def _waiting_files(house: House, entries: list[HistoryEntry]) -> dict[tuple[str, int], set[str]]:
    """The files in which the review shows something of each prompt."""
    unreviewed = [entry for entry in entries if entry.unreviewed and not entry.undone]
    moved = set(filter(house.history.tied_to, {entry.change.path for entry in unreviewed}))
    paths = {
        house.history.present_path(entry) if entry.change.path in moved else entry.change.path for entry in unreviewed
    }
    waiting: dict[tuple[str, int], set[str]] = {}
    played = replays(house, sorted(paths), finder_for(house, WAITING))
    for traced in (traced for replay in played for traced in hunks.shown_by(replay.to_now(), WAITING)):
        for source in {stitch.source for stitch in traced.all_stitches if stitch.source}:
            entry = traced.replay.entries[source]
            waiting.setdefault((entry.session, entry.prompt), set()).add(traced.review.path)
    return waiting


def _checks_of(house: House, session: str) -> dict[tuple[str, int], CheckSummary]:
    starts = [start.seq for start in house.ledger.of(session, facts.INVOKED)]
    latest = {max(1, bisect(starts, fact.seq)): fact for fact in house.ledger.of(session, facts.CLOSURE_DERIVED)}
    return {(session, number): summary_of(house, closure) for number, closure in latest.items()}
