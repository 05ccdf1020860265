"""Who wrote each line of a file, in which prompt, and whether a person has looked at it."""

import time
from collections.abc import Sequence
from typing import Literal

from house_lsp import limits
from house_lsp.errors import UsageError
from house_lsp.gate.history import texts
from house_lsp.gate.history.tracer import Tracer
from house_lsp.gate.house import House
from house_lsp.gate.live import in_flight
from house_lsp.gate.review.catching_up.catch_up import catch_up
from house_lsp.gate.sessions.prompt_words import words_of_prompt
from house_lsp.ledger.facts import Clearance
from house_lsp.ledger.history import HistoryEntry
from house_lsp.rules.blame.brackets import unless_doubtful_bracket
from house_lsp.rules.blame.lines import PERSON, UNKNOWN, Author, Line
from house_lsp.rules.blame.trace import TextVersion, Trace
from house_lsp.rules.text import counted, encode
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.disk import folders_down_to

Writer = Literal["agent", "person", "unknown"]
LineState = Literal["unreviewed", "kept", "approved", "merged"]

_MOST_CACHED_FILES = 50
_ALL_ROWS = slice(None)


class Origin(NamedTuple):
    """The agent's change that wrote a line.

    `Selection(prompts=[prompt], session=session, reviewed=True)` is its prompt's diff. If the change was made in
    another `worktree`, the diff is in that one's house, and the worktree may have been removed since.
    """

    session: str
    agent: str  # as `agent_title` takes it
    prompt: int
    request: str  # the person's words, whole and as they were typed
    at: str
    state: LineState
    trial: str
    path: str  # of the file, when it was written
    clearance: Clearance | None = None  # how it left the review
    flags: Sequence[str] = ()
    worktree: str = ""


class BlamedLine(NamedTuple):
    """`number` counts from 1, and `text` has no line end. Only an agent's line has an `origin`."""

    number: int
    text: str
    by: Writer
    origin: Origin | None = None


class FileBlame(NamedTuple):
    path: str
    lines: list[BlamedLine]


def blame(house: House, given: str, number: int | None = None) -> FileBlame:
    """Every line of a file as it is on disk, or the one of this number. The review is first brought up to date."""
    path = _path_of(house, given)
    catch_up(house)
    lines = BlameCache(house).lines(path)
    if lines is None:
        most = limits.size(texts.MOST_BYTES)
        raise UsageError(f"{path} is binary, unreadable or over {most}, so its lines can't be told apart.")
    if number is not None and not 1 <= number <= len(lines):
        raise UsageError(f"there is no line {number}: {path} has {counted(len(lines), 'line')}.")
    return FileBlame(path, lines if number is None else [lines[number - 1]])


class _CachedFile(NamedTuple):
    """A file as it was last asked about, on disk and in a buffer. It holds while `stamp` does."""

    stamp: tuple[int, str, bool]
    on_disk: Trace
    in_buffer: Trace


class BlameCache:
    """Blame for a process that stays. Nobody need tell it of changes, and it holds nothing open but the house.

    Paths are from the workspace's root. It doesn't look for new commits: `catch_up` does that.
    """

    def __init__(self, house: House) -> None:
        self._house = house
        self._files: dict[str, _CachedFile] = {}
        self._has_read_all = False  # the other worktrees' histories too, at some time

    def prepare(self, seconds: float) -> bool:
        """Read on in the history for about so long, and return whether all is read.

        Each recorded change is read once for good, by whoever first needs it. Call this when idle, so that a hover
        doesn't have to.
        """
        with Tracer(self._house) as tracer:
            is_read = tracer.catch_up(seconds) if self._has_read_all else tracer.catch_up_everywhere(seconds)
        self._has_read_all |= is_read
        return is_read

    def line(self, path: str, number: int, text: str | None = None) -> BlamedLine | None:
        """None if the file has no such line."""
        lines = self.lines(path, text, slice(number - 1, number)) if number > 0 else None
        return lines[0] if lines else None

    def lines(self, path: str, text: str | None = None, rows: slice = _ALL_ROWS) -> list[BlamedLine] | None:
        """`text` is an editor's buffer, if that may differ from the disk. None if the file can't be read as lines."""
        house = self._house
        on_disk = texts.on_disk(house.disk, path)
        shown = on_disk if text is None else texts.version_of(encode(text))
        if shown.texts is None:
            return None
        stamp = house.history.last_position(), on_disk.digest, _may_be_an_agents(house, path, on_disk)
        file = self._files.pop(path, None)
        if file and file.stamp != stamp:
            file = None
        with Tracer(house) as tracer:
            trace = file.on_disk if file else self._trace_to_disk(tracer, path, on_disk, is_unsure=stamp[2])
            in_buffer = file.in_buffer if file and file.in_buffer.digest == shown.digest else trace
            in_buffer = _trace_to_buffer(tracer, path, in_buffer, on_disk, shown)
            self._files[path] = _CachedFile(stamp, trace, in_buffer)
            if len(self._files) > _MOST_CACHED_FILES:
                del self._files[next(iter(self._files))]
            return describe(tracer, in_buffer.lines, shown.texts, rows)

    def _trace_to_disk(self, tracer: Tracer, path: str, version: TextVersion, *, is_unsure: bool) -> Trace:
        tracer.catch_up()
        # A folder's rename doesn't touch its files, so the folders' times count too.
        statuses = map(self._house.disk.status, folders_down_to(path))
        at = max((status.st_ctime for status in statuses if status), default=time.time())
        return tracer.see(tracer.own, path, tracer.own.trace(path), version, at, UNKNOWN if is_unsure else PERSON).trace


def describe(
    tracer: Tracer, lines: Sequence[Line], line_texts: Sequence[str], rows: slice = _ALL_ROWS
) -> list[BlamedLine]:
    """A trace's lines, each with what the ledger says of its author now."""
    origins = _Origins(tracer)
    blamed = []
    for row in range(len(lines))[rows]:
        line = unless_doubtful_bracket(lines, line_texts, row)
        origin = origins.of(line) if line.author.is_agent else None
        by: Writer = "agent" if origin else "person" if line.author == PERSON else "unknown"
        blamed.append(BlamedLine(row + 1, line_texts[row].rstrip("\r\n"), by, origin))
    return blamed


class _Origins:
    """Looks each change up once, however many lines it wrote."""

    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._changes: dict[Author, tuple[HistoryEntry, set[str], Origin] | None] = {}
        self._prompts: dict[tuple[str, str, int], tuple[str, str]] = {}  # each one's agent and words

    def of(self, line: Line) -> Origin | None:
        """None if the change's writer isn't known after all."""
        if line.author not in self._changes:
            self._changes[line.author] = self._look_up(line.author)
        if not (change := self._changes[line.author]):
            return None
        entry, kept, origin = change
        label = f"+{line.row}"
        if entry.unreviewed and label not in kept:
            return origin
        clearance = entry.clearance_of(label)
        # What the first release let through has no review, and counts as kept.
        state: LineState = "merged" if clearance == "merged" else "kept" if clearance or not entry.asked else "approved"
        return origin._replace(state=state, clearance=clearance)

    def _look_up(self, author: Author) -> tuple[HistoryEntry, set[str], Origin] | None:
        record = self._tracer.record_at(author.record) if author.record else self._tracer.own
        entry = record.history.at(author.position, author.path) if record else None
        if not record or not entry or entry.is_unsure:
            return None
        if (name := (author.record, entry.session, entry.prompt)) not in self._prompts:
            words = words_of_prompt(record.ledger, entry.session, entry.prompt)
            self._prompts[name] = record.views.session(entry.session).agent, words
        agent, request = self._prompts[name]
        origin = Origin(entry.session, agent, entry.prompt, request, entry.at, "unreviewed", entry.trial, author.path)
        worktree = record.disk.root if author.record else ""
        return entry, set(entry.kept), origin._replace(flags=entry.flags, worktree=worktree)


def _trace_to_buffer(tracer: Tracer, path: str, trace: Trace, on_disk: TextVersion, buffer: TextVersion) -> Trace:
    if trace.digest == buffer.digest:
        return trace
    tracer.remember(on_disk)
    return tracer.see(tracer.own, path, trace, buffer, time.time(), is_unsaved=True).trace


def _may_be_an_agents(house: House, path: str, on_disk: TextVersion) -> bool:
    """Whether the file may hold something that an agent has written, and the house has yet to record."""
    if in_flight.is_expected(house, path, on_disk.digest or None):
        return True
    status = house.disk.status(path)
    running = in_flight.running_commands(house).values()
    return any(
        status and status.st_ctime >= command.at - 1 for command in running if not in_flight.is_abandoned(command)
    )


def _path_of(house: House, given: str) -> str:
    target = house.locate(given)
    if target.outside:
        raise UsageError(f"{given} is outside the workspace. Give a path inside {house.root}.")
    if not target.path or house.disk.is_folder(target.path):
        raise UsageError(f"{target.path or 'the workspace'} is a folder. Give the path of a file.")
    if not house.disk.status(target.path):
        raise UsageError(f"there is no file {target.path}.")
    return target.path
