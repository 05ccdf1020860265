"""Working out what a commit of the chosen lines holds, or why there can be none. Nothing here changes a repository."""

import hashlib
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from house_lsp import limits, progress
from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.review.git_files import name_in
from house_lsp.gate.review.replay import Replay, replays
from house_lsp.gate.review.selection import PromptChoice, Selection, wanted_by
from house_lsp.gate.review.undoing.undo_checks import breaks
from house_lsp.gate.sharing.authors import name_of
from house_lsp.ledger.history import AGENTS_KINDS, ChangeFilter, HistoryEntry
from house_lsp.rules.change import Version
from house_lsp.rules.diff.changed_file import FileBody
from house_lsp.rules.diff.hunks import split_lines
from house_lsp.rules.diff.lineage import FileLineage
from house_lsp.rules.diff.picking.files import PickedFile, base_path_of, pick_file
from house_lsp.rules.diff.picking.lines import Footing
from house_lsp.rules.diff.stitches import Stitch
from house_lsp.rules.text import decode, encode, is_binary, listed
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.repository import git_mode
from house_lsp.workspace.git.writer import GitWriter

_BY_ANY_AGENT = ChangeFilter(kinds=AGENTS_KINDS)
_MOST_OTHER_LANDINGS = 200
_MOST_VERSIONS_TRIED = 10


class CommitChoice(NamedTuple):
    """Which of the agents' uncommitted lines to commit. Each field that is given narrows it."""

    session: str | None = None
    prompts: Sequence[PromptChoice] = ()
    kept: bool = False  # only those that have left the review


class PlannedFile(NamedTuple):
    """One file's part in a commit. `before` is the file that the commit starts from, as it would be checked out."""

    replay: Replay
    before: FileBody | None
    picked: PickedFile

    @property
    def path(self) -> str:
        side = self.picked.body or self.before
        return side.path if side else self.replay.paths[0]


class CommitPlanner:
    """Plans the chosen lines on top of a commit or of the index. Later landings than it was made at aren't chosen.

    `is_for_agent` says who reads its refusals.
    """

    def __init__(self, house: House, git: GitWriter, choice: CommitChoice, *, is_for_agent: bool) -> None:
        self._house, self._git, self._only_kept, self._is_for_agent = house, git, choice.kept, is_for_agent
        selection = Selection(prompts=choice.prompts, session=choice.session, reviewed=True, asked=True)
        self._wanted, self._last_seq = wanted_by(house, selection), house.ledger.last_seq()
        self._filtered: set[str] = set()  # git's names, among those that have been planned
        self.inseparable: set[str] = set()  # files without lines, left out since the person has changed them too

    def chosen_paths(self) -> list[str]:
        """Every path that a chosen landing has had, whether or not its lines are committed by now."""
        return self._house.history.paths_with_destinations(self._wanted)

    def replays_of(self, paths: Sequence[str]) -> list[Replay]:
        """Others' landings are played too, so that their lines can be told from the person's."""

        def find(path: str) -> list[HistoryEntry]:
            others = self._house.history.landings(_BY_ANY_AGENT, path)[-_MOST_OTHER_LANDINGS:]
            return [*self._house.history.landings(self._wanted, path), *others]

        return [replay.to_now() for replay in replays(self._house, paths, find)]

    def plan(self, played: Sequence[Replay], base: Mapping[str, str], commit: str | None) -> list[PlannedFile]:
        """The files that the chosen lines change in a `base`, which has git's entries by git's names.

        `commit` is the one that it was read from. The index has none.
        """
        self._filtered |= self._git.filtered_among(self._name(path) for replay in played for path in replay.paths)
        planned: list[PlannedFile] = []
        for replay in progress.counting("Picking the lines", played):
            planned += self._files_of(replay, base, commit)
        self._require_no_open_question(planned)
        self._require_no_footing(planned, is_index=commit is None)
        for file in progress.counting("Checking the files", planned):
            self._require_that_it_parses(file)
        return planned

    def entries_of(self, planned: Sequence[PlannedFile]) -> dict[str, str | None]:
        """What git is to have in place of the base's entries. Their blobs are stored."""
        entries: dict[str, str | None] = {self._name(file.before.path): None for file in planned if file.before}
        has_modes = self._git.setting("core.fileMode", "--type=bool") != "false"
        written = [(file, file.picked.body) for file in planned if file.picked.body]
        for (file, body), blob in zip(written, self._store(written), strict=True):
            if entries.get(name := self._name(body.path)):
                raise HouseError(f"two files would be committed as {body.path}, so nothing was. Use `git commit`.")
            old_mode = file.before.mode if file.before else stat.S_IFREG
            mode = body.mode if has_modes or body.is_link or stat.S_ISLNK(old_mode) else old_mode
            entries[name] = f"{git_mode(Version('', mode))} {blob}"
        return entries

    def unsure_paths(self, paths: Iterable[str]) -> list[str]:
        """Those in which a change waits whose writer isn't known."""
        unsure = self._wanted._replace(unreviewed=True, kinds=("unsure",))
        return sorted(set(self._house.history.paths(unsure)).intersection(paths))

    def _name(self, path: str) -> str:
        return name_in(self._house, self._git, path)

    def _files_of(self, replay: Replay, base: Mapping[str, str], commit: str | None) -> Iterator[PlannedFile]:
        unclaimed = {path: base[self._name(path)] for path in replay.paths if self._name(path) in base}
        stitches = (stitch for source in replay.wanted for stitch in replay.lineage.stitches.get(source, ()))
        chosen = [stitch for stitch in stitches if self._is_chosen(replay, stitch)]
        since_commit = (source for source, entry in replay.entries.items() if commit and entry.head == commit)
        recent = {stitch.step for source in since_commit for stitch in replay.lineage.stitches.get(source, ())[:1]}
        for file in replay.lineage.files:
            path = base_path_of(file, unclaimed)
            entry = unclaimed.pop(path) if path else ""
            if not (own := replay.lineage.of(file, chosen) - replay.foreign):
                continue
            before = self._as_checked_out(replay, file, path, entry) if path else None
            picked = pick_file(file, before, own, recent)
            if picked.footings or _as_git_sees(picked.body) != _as_git_sees(before):
                yield PlannedFile(replay, before, picked)
            elif commit is not None and _is_inseparable(replay, file.body(), before, own, recent):
                self.inseparable.add(file.path)

    def _is_chosen(self, replay: Replay, stitch: Stitch) -> bool:
        assert stitch.source
        entry, wanted = replay.entries[stitch.source], self._wanted
        if stitch.undos or entry.kind == "unsure" or entry.seq > self._last_seq:
            return False
        if self._only_kept and (entry.kind == "asked" or (entry.unreviewed and stitch.label not in entry.kept)):
            return False
        return wanted.session in (None, entry.session) and (not wanted.prompts or entry.prompt in wanted.prompts)

    def _as_checked_out(self, replay: Replay, file: FileLineage, path: str, entry: str) -> FileBody:
        mode, blob = int(entry.split()[0], 8), entry.split()[1]
        if stat.S_ISLNK(mode):
            return FileBody(path, mode, [], hashlib.sha256(b"".join(self._git.blob(blob))).hexdigest())
        data = self._bytes_behind(blob, self._name(path), replay, file) if stat.S_ISREG(mode) else b"\0"
        if is_binary(data) or len(data) > limits.TEXT_BYTES:
            return FileBody(path, mode, [], hashlib.sha256(data).hexdigest())
        return FileBody(path, mode, split_lines(decode(data)))

    def _bytes_behind(self, blob: str, name: str, replay: Replay, file: FileLineage) -> bytes:
        """The bytes that the work tree had for a blob. Git makes one blob of several, such as of CRLF and of LF."""
        versions = [side.digest for past in replay.history for side in (past.change.before, past.change.after) if side]
        is_filtered = name in self._filtered
        # Most files were just as their blobs are, and then git needn't be started.
        if not is_filtered and hashlib.sha256(data := b"".join(self._git.blob(blob))).hexdigest() in versions:
            return data
        if hashlib.sha256(data := self._git.checked_out(name, blob)).hexdigest() in versions:
            return data
        latest = list(dict.fromkeys(reversed(versions)))[:_MOST_VERSIONS_TRIED] if is_filtered else []
        forms = [*map(self._house.contents.small, latest), _with_line_ends_of(file.body(), data)]
        same = (form for form in forms if form and form != data and self._git.blob_of(form, name, store=False) == blob)
        return next(same, data)

    def _store(self, written: Sequence[tuple[PlannedFile, FileBody]]) -> list[str]:
        """Each one's blob. Git is started once for all that it would take as they are, and once for each other."""
        blobs: dict[int, str] = {}
        as_they_are: dict[int, bytes] = {}
        for number, (file, body) in enumerate(progress.counting("Storing the files in git", written)):
            name, contents = self._name(body.path), self._house.contents
            if body.digest and not contents.has(body.digest):
                blobs[number] = self._git.store_file(self._name(_path_that_holds(file.replay, body)))
                continue
            data = contents.get(body.digest) if body.digest else encode("".join(body.lines))
            if body.is_link or not (body.digest or name in self._filtered or b"\r" in data):
                as_they_are[number] = data
            else:
                blobs[number] = self._git.blob_of(data, name, store=True)
        blobs.update(zip(as_they_are, self._git.store_as_they_are(as_they_are.values()), strict=True))
        return [blobs[number] for number in range(len(written))]

    def _require_no_open_question(self, planned: Sequence[PlannedFile]) -> None:
        for file in planned:
            for source in filter(None, {stitch.source for stitch in file.picked.stitches}):
                if question := file.replay.entries[source].question:
                    mend = (
                        "Wait for the person's answer." if self._is_for_agent else "Answer it first: `house pending`."
                    )
                    raise HouseError(
                        f"question {question} about the change to {source.path} is open, so nothing was committed. "
                        + mend
                    )

    def _require_no_footing(self, planned: Sequence[PlannedFile], *, is_index: bool) -> None:
        standing = [file for file in planned if file.picked.footings]
        if not standing:
            return
        mend = "Commit those first, or commit them together with `git commit`."
        if self._is_for_agent:
            mend = "Those must be committed first. Tell the person."
        if not is_index and (whole := [file.path for file in standing if _has_no_lines(file.before)]):
            raise HouseError(f"nothing was committed. {cannot_be_separated(whole)} {mend}")
        places: dict[str, list[str]] = {}
        footings = []
        for file in standing:
            for footing in file.picked.footings:
                if footing.row is None and not is_index:
                    footings.append(self._missing_file_in_words(file, footing))
                else:
                    place = f"{file.path}:{(footing.row or 0) + 1}"
                    places.setdefault(self._author_of(file.replay, footing), []).append(place)
        lines = ", and that ".join(f"{who} wrote at {listed(list(dict.fromkeys(own)))}" for who, own in places.items())
        if is_index:
            raise HouseError(
                f"what is staged differs in the lines that {lines}, so nothing was committed. "
                "Commit or unstage it first."
            )
        if lines:
            footings.append(f"uncommitted lines that {lines}")
        raise HouseError(f"these changes stand on {', and on '.join(footings)}, so nothing was committed. {mend}")

    def _missing_file_in_words(self, file: PlannedFile, footing: Footing) -> str:
        """A file that the last commit hasn't. The house may have first seen it after the person renamed it."""
        if footing.addition and footing.addition.source:
            return f"the uncommitted file {file.path}, which {self._author_of(file.replay, footing)} created"
        if old_name := self._git.staged_renames().get(name := self._name(file.path)):
            return f"{'the' if self._is_for_agent else 'your'} uncommitted rename of {old_name} to {name}"
        who = "the person has" if self._is_for_agent else "you have"
        return f"the uncommitted file {file.path}, which {who} created or renamed"

    def _author_of(self, replay: Replay, footing: Footing) -> str:
        if not footing.addition or not footing.addition.source:
            return "the person" if self._is_for_agent else "you"
        entry = replay.entries[footing.addition.source]
        if entry.kind == "unsure":
            return "an unknown writer"
        return f"prompt {entry.prompt} of {name_of(self._house, entry.session)}"

    def _require_that_it_parses(self, file: PlannedFile) -> None:
        if not (body := file.picked.body) or body.digest:
            return
        text = "".join(body.lines)
        whole = [now for lineage in file.replay.lineage.files if (now := lineage.body()) and now.path == body.path]
        if all(
            breaks(body.path, "".join(side.lines), text) for side in (file.before or body._replace(lines=[]), *whole)
        ):
            raise HouseError(
                f"{body.path} wouldn't parse with only these lines, so nothing was committed. "
                "Its other uncommitted lines must be committed first, or together with them."
            )


def cannot_be_separated(paths: list[str]) -> str:
    """A sentence about files that hold both chosen changes and others, and have no lines to tell them apart by."""
    return (
        f"{listed(paths)} {'has' if len(paths) == 1 else 'have'} other changes too, and those can't be told from the "
        "agent's in a file that is binary, UTF-16 or very large."
    )


def _has_no_lines(body: FileBody | None) -> bool:
    return bool(body and body.digest and not body.is_link)


def _is_inseparable(
    replay: Replay, now: FileBody | None, base: FileBody | None, chosen: Set[Stitch], recent: Set[int]
) -> bool:
    """Whether a file without lines has changed again since a chosen change that was made on top of the base."""
    if not now or not _has_no_lines(now) or (base and base.digest == now.digest):
        return False
    for stitch in chosen:
        if stitch.source and not (entry := replay.entries[stitch.source]).undone:
            replaced = entry.change.before.digest if entry.change.before else None
            if stitch.step in recent or replaced == (base.digest if base else None):
                return True
    return False


def _path_that_holds(replay: Replay, body: FileBody) -> str:
    """Where the disk has bytes of which the house has no copy."""
    for path, now in replay.now.items():
        if now and now.digest == body.digest and not now.is_link:
            return path
    raise HouseError(f"the house has no copy of {body.path} as the agent left it, so nothing was committed.")


def _as_git_sees(body: FileBody | None) -> tuple[str, str, list[str], str] | None:
    return body and (body.path, git_mode(Version("", body.mode)), body.lines, body.digest)


def _with_line_ends_of(body: FileBody | None, data: bytes) -> bytes:
    plain = data.replace(b"\r\n", b"\n")
    return plain.replace(b"\n", b"\r\n") if body and body.lines and body.lines[0].endswith("\r\n") else plain
