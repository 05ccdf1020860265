"""Committing the chosen lines, whole or not at all. The terminal and the language server both call `commit_lines`."""

import os
import shlex
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.committing.plan import CommitChoice, CommitPlanner, PlannedFile, cannot_be_separated
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.review import keep
from house_lsp.gate.review.catching_up.catch_up import catch_up
from house_lsp.gate.review.catching_up.commits import by_repository
from house_lsp.gate.review.git_files import name_in
from house_lsp.gate.review.replay import finder_for, replays
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.ledger.history import WAITING
from house_lsp.ledger.records import Closed
from house_lsp.platform import slashed
from house_lsp.rules.diff.changed_file import ChangedFile, ChangedHunk
from house_lsp.rules.diff.hunks import differences
from house_lsp.rules.text import clip, counted, decode, encode, listed
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.git.dot_git import enclosing_repository, git_folder
from house_lsp.workspace.git.head import unfinished_merge
from house_lsp.workspace.git.head_move import Entries, HeadMove, move_head
from house_lsp.workspace.git.writer import GitWriter, failure_in_words

_MOST_ATTEMPTS = 5
_LEFTOVER_SECONDS = 24 * 3600


class CommitResult(NamedTuple):
    """What was committed, or in a dry run would be, when `commit` is None. `message` says it in sentences.

    `files` are the chosen lines as a diff, before any hook changed them.
    """

    commit: str | None
    paths: list[str]
    message: str
    files: Sequence[ChangedFile] = ()


def commit_lines(
    house: House,
    choice: CommitChoice,
    text: str,
    *,
    dry_run: bool = False,
    by_agent: bool = False,
    folder: str | None = None,
    show: Callable[[str], None] = lambda line: None,
) -> CommitResult:
    """Commit the chosen lines with the message `text`, or raise a HouseError and commit nothing.

    The person's commit keeps those lines. One that the chosen session makes, `by_agent`, leaves them in the review.
    The repository is the one around `folder`, or around the workspace. `show` gets each line that a hook prints.
    It holds no lock of the house's while git's hooks run, which may take minutes.
    """
    if "\0" in text or not (text.strip() or dry_run):
        raise UsageError('a commit needs a message, as in `house commit -m "Add the tax rate"`.')
    if by_agent and not choice.session:
        raise UsageError("an agent may commit only its own lines. Add `--session` and the session's id.")
    if not (top := enclosing_repository(folder or house.root)):
        raise HouseError(f"{house.root} is in no git repository, so nothing can be committed. `git init` makes one.")
    with GitWriter(top) as git:
        if not git.is_usable:
            raise HouseError(f"git is missing, or won't open {top}. `git status` there says which.")
        catch_up(house)
        planner = CommitPlanner(house, git, choice, is_for_agent=by_agent)
        if not dry_run:
            move_head(top, None, git.variables)
        for _ in range(_MOST_ATTEMPTS):
            attempt = _Attempt(house, git, planner, show)
            if dry_run:
                return attempt.result(None)
            if commit := attempt.commit(text, choice.session if by_agent else None):
                return attempt.result(commit)
    raise HouseError("other commits kept arriving, so nothing was committed. Try again.")


class _Attempt:
    """One try at the commit, on top of what HEAD and the index are when it is made."""

    def __init__(self, house: House, git: GitWriter, planner: CommitPlanner, show: Callable[[str], None]) -> None:
        self._house, self._git, self._planner, self._show = house, git, planner, show
        self._require_no_merge()
        self._parent, self._changed = git.head(), git.changed_paths()
        by_top = by_repository(house, planner.chosen_paths())
        self._paths = [path for path in by_top.pop(git.top, ()) if self._name(path) in self._changed]
        self._remarks = [remark for top, paths in by_top.items() for remark in self._remark_on_other(top, paths)]
        if unsure := planner.unsure_paths(self._paths):
            self._remarks.append(f"It isn't known who made a change to {listed(unsure)}, so that was left out.")
        self._planned = self._plan(self._paths)
        if whole := sorted(planner.inseparable):
            self._remarks.append(f"{cannot_be_separated(whole)} That was left out, for `git commit`.")
        self._files = [_as_diff(file) for file in self._planned]
        self._committed_paths = {side.path for file in self._files for side in (file.old, file.new) if side}
        if not self._planned:
            if self._remarks:
                raise HouseError(" ".join(["there is nothing to commit but what was left out.", *self._remarks]))
            raise HouseError("there is nothing to commit: no such lines of an agent's are uncommitted.")

    def commit(self, text: str, agents_session: str | None) -> str | None:
        """The new commit, or None if HEAD or the index changed meanwhile, and nothing was done."""
        git, author = self._git, self._git.author()
        entries = self._planner.entries_of(self._planned)
        self._index_after(entries, entries)  # a refusal should come before slow hooks do
        with _scratch_folder(self._house) as scratch:
            index = slashed.join(scratch, "index")
            variables = {**author, "GIT_INDEX_FILE": index}
            git.build_index(index, self._parent, entries)
            planned_tree = git.write_tree(index)
            if in_the_way := git.differences(self._parent, planned_tree).keys() - entries.keys():
                raise HouseError(f"{listed(sorted(in_the_way))} would have to go too, so nothing was committed.")
            shared = self._shared_names(entries)
            self._run_hook("pre-commit", [], variables)
            tree = self._tree_after_hook(index, planned_tree, shared)
            message = self._message_after_hooks(text, slashed.join(scratch, "COMMIT_EDITMSG"), variables)
        if not (final := git.differences(self._parent, tree)):
            raise HouseError(
                "git sees no change in those lines, after its filters and hooks, so nothing was committed."
            )
        if git.head() != self._parent:
            return None
        self._require_no_merge()
        before, after = self._index_after(entries, final)
        commit = git.commit_tree(tree, self._parent, message, author)
        if agents_session:  # first, so that the commit is never taken for the person's
            with transaction(self._house) as tx:
                tx.append(agents_session, facts.COMMITTED, facts.Committed(commits=[commit]))
        subject = decode(message).partition("\n")[0]
        reason = f"commit{'' if self._parent else ' (initial)'}: {clip(subject, 1000)}"
        moved = move_head(git.top, HeadMove(self._parent, commit, reason, before, after), git.variables)
        if moved.ending == "overtaken":
            return None
        if moved.ending == "failed":
            raise HouseError(failure_in_words(moved.complaint))
        self._committed_paths = {slashed.relpath(slashed.join(git.top, name), self._house.root) for name in final}
        if agents_session:
            _withdraw_sweeping_commands(self._house, agents_session)
        else:
            self._keep(commit)
        git.run_hook("post-commit", [], author, self._show)
        return commit

    def result(self, commit: str | None) -> CommitResult:
        paths = sorted(self._committed_paths)
        added, removed = (sum(counts) for counts in zip(*(file.counts for file in self._files), strict=True))
        what = f"{listed(paths)} (+{added} -{removed})"
        sentences = [f"Committed {what} as {commit[:7]}." if commit else f"Would commit {what}."]
        if edited := sum(file.picked.edited_lines for file in self._planned):
            sentences.append(f"That includes edits by hand to {counted(edited, 'line')} of the agent's.")
        return CommitResult(commit, paths, " ".join([*sentences, *self._remarks]), self._files)

    def _name(self, path: str) -> str:
        return name_in(self._house, self._git, path)

    def _plan(self, paths: Sequence[str]) -> list[PlannedFile]:
        played = self._planner.replays_of(paths)
        names = [self._name(path) for replay in played for path in replay.paths]
        return self._planner.plan(played, self._git.tree(self._parent, names) if names else {}, self._parent)

    def _require_no_merge(self) -> None:
        busy = unfinished_merge(self._git.top, [""])
        if not busy and os.path.exists(slashed.join(git_folder(self._git.top), "REVERT_HEAD")):
            busy = "revert"
        if busy:
            raise HouseError(f"a {busy} is under way, so nothing was committed. Finish or abort it first.")
        if self._git.has_conflicts():
            raise HouseError("git has conflicts that aren't resolved, so nothing was committed. See `git status`.")

    def _remark_on_other(self, top: str, paths: list[str]) -> Iterator[str]:
        with GitWriter(top) as other:
            changed = other.changed_paths() if other.is_usable else set()
            if left := [path for path in paths if name_in(self._house, other, path) in changed]:
                # Without `--root`, that repository would be taken for a workspace of its own.
                command = f"cd {shlex.quote(top)} && house commit --root {shlex.quote(self._house.root)}"
                yield f"{listed(left)} is in another repository. Commit it by `{command}`, with the same options."

    def _shared_names(self, entries: Entries) -> set[str]:
        """The files that hold uncommitted work besides the chosen lines."""
        wholly_chosen = set()
        for file in self._planned:
            now = [lineage.body() for lineage in file.replay.lineage.files]
            if (body := file.picked.body) and any(side and side._replace(mode=body.mode) == body for side in now):
                wholly_chosen.add(self._name(body.path))
        return (self._changed | entries.keys()) - wholly_chosen

    def _run_hook(self, name: str, arguments: Sequence[str], variables: dict[str, str]) -> None:
        printed: list[str] = []

        def show(line: str) -> None:
            printed.extend(filter(str.strip, [line]))
            self._show(line)

        if self._git.run_hook(name, arguments, variables, show):
            last_words = f" Its last line was: {clip(printed[-1].strip(), 200)}" if printed else ""
            raise HouseError(f"the {name} hook failed, so nothing was committed.{last_words}")

    def _tree_after_hook(self, index: str, planned_tree: str, shared: set[str]) -> str:
        """What the hook has staged holds, but for files that it would have brought others' lines with.

        There the chosen lines are picked again, from the file as the hook has left it.
        """
        git = self._git
        if (tree := git.write_tree(index)) == planned_tree:
            return tree
        if not (swept := sorted(shared.intersection(git.differences(planned_tree, tree)))):
            return tree
        self._planned = self._plan(self._paths)
        in_parent, entries = git.tree(self._parent, swept), self._planner.entries_of(self._planned)
        git.set_entries(index, {name: entries.get(name, in_parent.get(name)) for name in swept})
        self._remarks.append(f"The pre-commit hook staged {listed(swept)}, whose other lines were left out.")
        return git.write_tree(index)

    def _message_after_hooks(self, text: str, path: str, variables: dict[str, str]) -> bytes:
        with open(path, "wb") as file:
            file.write(self._git.cleaned(encode(text.removesuffix("\n") + "\n")))
        self._run_hook("prepare-commit-msg", [path, "message"], variables)
        self._run_hook("commit-msg", [path], variables)
        with open(path, "rb") as file:
            message = self._git.cleaned(file.read())
        if not message.strip():
            raise HouseError("nothing is left of the message after git's hooks and tidying, so nothing was committed.")
        return message

    def _index_after(self, planned: Entries, final: Entries) -> tuple[Entries, Entries]:
        """The entries of the person's index that the commit changes, before and after. What was staged stays so."""
        staged, in_parent = self._git.staged(), self._git.tree(self._parent, list(final))
        after = dict(final)
        own = {
            name for name in final if staged.get(name) not in (in_parent.get(name), planned.get(name, ""), final[name])
        }
        for replay in dict.fromkeys(file.replay for file in self._planned):
            if not own.isdisjoint(names := [self._name(path) for path in replay.paths]):
                on_staged = self._planner.entries_of(self._planner.plan([replay], staged, None))
                after |= {name: on_staged.get(name, staged.get(name)) for name in names}
        return {name: staged.get(name) for name in after}, after

    def _keep(self, commit: str) -> None:
        """Take the committed lines out of the review."""
        committed = {stitch.name for file in self._planned for stitch in file.picked.stitches}
        paths = [path for file in self._planned for path in file.replay.paths]
        find = finder_for(self._house, WAITING)
        keep.keep_committed(
            self._house, commit, lambda: ((replay.to_now(), committed) for replay in replays(self._house, paths, find))
        )


def _withdraw_sweeping_commands(house: House, session: str) -> None:
    """An agent that was stopped from committing everything has now done as it was told, so nobody need answer that."""
    with transaction(house) as tx:
        for question in house.views.open_questions(session):
            if question.reason == "sweeps" and not questions.holder(house, question.id):
                tx.close(question, Closed("withdrawn"))


def _as_diff(file: PlannedFile) -> ChangedFile:
    old, new = file.before, file.picked.body
    hunks = differences(old.lines if old else [], new.lines if new else [])
    moved_from = old.path if old and new and old.path != new.path else None
    numbered = [ChangedHunk(str(number), hunk) for number, hunk in enumerate(hunks, 1)]
    return ChangedFile(file.path, old, new, numbered, moved_from=moved_from)


@contextmanager
def _scratch_folder(house: House) -> Iterator[str]:
    """A place for the private index, outside the repository, where a kill leaves nothing in git's way."""
    os.makedirs(parent := slashed.join(house.state, "committing"), exist_ok=True)
    for name in os.listdir(parent):
        with suppress(OSError):
            if time.time() - os.stat(leftover := slashed.join(parent, name)).st_mtime > _LEFTOVER_SECONDS:
                shutil.rmtree(leftover)
    with TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as scratch:
        yield slashed.of(scratch)
