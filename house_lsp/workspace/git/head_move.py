"""The last step of a commit: moving HEAD and bringing the person's index along, both or neither.

It runs as a process of its own, which outlives whoever kills the house. If it is killed too, it leaves a note in the
git folder, from which the next one finishes its work. It calls git itself, since it would outlast GitPython's import.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Literal

from house_lsp.platform import children, locks, slashed
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.dot_git import first_line, git_folder

# By path: a mode and a blob with a space between, as in a tree, or None for no file.
Entries = Mapping[str, str | None]

_NOTE, _NEXT_INDEX, _TURN = "house-commit.json", "house-commit.index", "house-commit.turn"
_OUR_LOCK = "held by house commit"
_SECONDS_FOR_THE_LOCK = 5


class HeadMove(NamedTuple):
    """HEAD goes from `parent` to `commit`, and some entries of the index from `before` to `after`."""

    parent: str
    commit: str
    reason: str  # for the reflog
    before: Entries
    after: Entries


class MoveResult(NamedTuple):
    """How a move ended. If it was `overtaken`, HEAD or those entries had changed, and nothing was done."""

    ending: Literal["moved", "overtaken", "failed"]
    complaint: str = ""


class _GitError(Exception):
    """Git has failed, or is busy, with these words."""


def move_head(top: str, move: HeadMove | None, variables: Mapping[str, str]) -> MoveResult:
    """Make the move. With None, only finish one that was cut short, if there is any."""
    if not move and not os.path.exists(slashed.join(git_folder(top), _NOTE)):
        return MoveResult("moved")
    argv = [sys.executable, "-P", "-m", __name__]
    printed = children.finished_apart(argv, top, {**os.environ, **variables}, json.dumps(move).encode())
    if printed:
        return MoveResult(*json.loads(printed))
    if move:  # it was killed
        move_head(top, None, variables)
        with suppress(_GitError):
            _git(top, "merge-base", "--is-ancestor", move.commit, "HEAD")
            return MoveResult("moved")
    return MoveResult("failed", "the process that moves HEAD was killed.")


def entries_in(listing: bytes) -> dict[str, str]:
    """The entries that `git ls-files --stage -z` lists."""
    entries = (entry.partition("\t") for entry in os.fsdecode(listing).split("\0")[:-1])
    return {path: about.removesuffix(" 0") for about, _, path in entries}


def index_info(entries: Entries, id_length: int) -> bytes:
    """What `git update-index -z --index-info` reads. Removals come first, since a folder may take a file's place."""
    in_order = sorted(entries, key=lambda path: entries[path] is not None)
    return os.fsencode("".join(f"{entries[path] or '0 ' + '0' * id_length}\t{path}\0" for path in in_order))


class _Mover:
    """Works on one repository's HEAD and index, while no other mover does."""

    def __init__(self, top: str) -> None:
        self._top = top
        self._index, self._lock, self._note, self._next, self._turn = (
            slashed.join(git_folder(top), name) for name in ("index", "index.lock", _NOTE, _NEXT_INDEX, _TURN)
        )

    def run(self, move: HeadMove | None) -> MoveResult:
        while (turn := locks.take(self._turn)) is None:
            time.sleep(0.02)
        try:
            self._finish_earlier_move()
            return self._move(move) if move else MoveResult("moved")
        except (_GitError, OSError) as error:
            return MoveResult("failed", str(error))
        finally:
            locks.release(self._turn, turn)

    def _move(self, move: HeadMove) -> MoveResult:
        with open(self._note, "w", encoding="ascii") as note:
            json.dump(move, note)
        has_moved = False
        try:
            with self._index_lock():
                if self._head() != move.parent or self._differing(move.before):
                    return MoveResult("overtaken")
                self._prepare_index(move.after, move)
                try:
                    _git(self._top, "update-ref", "-m", move.reason, "HEAD", move.commit, move.parent)
                except _GitError:
                    if self._head() != move.parent:
                        return MoveResult("overtaken")
                    raise
                has_moved = True
                os.replace(self._next, self._index)
        finally:
            if not (has_moved and os.path.exists(self._next)):  # or the note is needed, to bring the index along
                _remove(self._next, self._note)
        return MoveResult("moved")

    def _finish_earlier_move(self) -> None:
        if not os.path.exists(self._note):
            return
        if first_line(self._lock) == _OUR_LOCK:
            os.unlink(self._lock)
        _remove(self._next, f"{self._next}.lock")
        with open(self._note, encoding="ascii") as note, suppress(ValueError):  # a note that isn't whole began nothing
            move = HeadMove(*json.load(note))
            if self._head() == move.commit:
                with self._index_lock():
                    staged_since = self._differing(move.before)
                    self._prepare_index({path: move.after[path] for path in move.after.keys() - staged_since}, move)
                    os.replace(self._next, self._index)
        os.unlink(self._note)

    @contextmanager
    def _index_lock(self) -> Iterator[None]:
        """Hold the lock that git takes. Editors take it often, for a moment."""
        give_up_at = time.monotonic() + _SECONDS_FOR_THE_LOCK
        while True:
            try:
                descriptor = os.open(self._lock, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666)
                break
            except FileExistsError:
                if time.monotonic() > give_up_at:
                    raise _GitError(f"{self._lock} exists. If no git is running, delete that file.") from None
                time.sleep(0.02)
        try:
            with open(descriptor, "w", encoding="ascii") as lock:
                lock.write(_OUR_LOCK)
            yield
        finally:
            _remove(self._lock)

    def _head(self) -> str:
        with suppress(_GitError):
            return _git(self._top, "rev-parse", "--quiet", "--verify", "HEAD").decode().strip()
        return ""

    def _differing(self, entries: Entries) -> set[str]:
        staged = entries_in(_git(self._top, "ls-files", "--stage", "-z"))
        return {path for path, entry in entries.items() if staged.get(path) != entry}

    def _prepare_index(self, entries: Entries, move: HeadMove) -> None:
        if os.path.exists(self._index):
            shutil.copy2(self._index, self._next)  # by its time, git knows which of its entries to doubt
        given = index_info(entries, len(move.commit))
        _git(self._top, "update-index", "--force-write-index", "-z", "--index-info", given=given, index=self._next)
        with suppress(_GitError):  # or git's plumbing would take the committed files for changed
            _git(self._top, "update-index", "-q", "--refresh", index=self._next)


def _git(top: str, *arguments: str, given: bytes = b"", index: str = "") -> bytes:
    variables = {**os.environ, "GIT_INDEX_FILE": index} if index else None
    done = subprocess.run(
        [children.program("git"), *arguments], cwd=top, env=variables, input=given, capture_output=True
    )
    if done.returncode:
        raise _GitError(os.fsdecode(done.stderr))
    return done.stdout


def _remove(*paths: str) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            os.unlink(path)


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    print(json.dumps(_Mover(slashed.of(os.getcwd())).run(asked and HeadMove(*asked))))
