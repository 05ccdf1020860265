"""Questions and unasked landings, as the editor shows them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from house_lsp.gate.house import House
from house_lsp.gate.questions import answer
from house_lsp.gate.reports import queries
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.gate.trials.diffs import diffs
from house_lsp.ledger.records import Question, Trial
from house_lsp.rules.change import Change
from house_lsp.rules.decision.outcome import ASK
from house_lsp.rules.text import clip, counted, listed, one_line, visible
from house_lsp.server.buffers.amending import as_edited
from house_lsp.server.buffers.line_map import as_shown, bare_lines
from house_lsp.server.buffers.unsaved import Buffers
from house_lsp.server.protocol.actions import Action, Name, action, in_order, titled
from house_lsp.server.protocol.snapshot import Code, Finding, Item, Json, Span
from house_lsp.server.protocol.traits import Traits
from house_lsp.server.render.trial_file import ShownFile, Subject
from house_lsp.workspace.git.dot_git import unfinished_merge

_MOST_FILES = 200
_MOST_MESSAGE = 2000
_MOST_COMMAND = 200


class ShownTrial:
    """A trial's files, the gravest first. Of a huge one, only some: `left_out` has the rest."""

    def __init__(self, house: House, traits: Traits, trial: Trial, only: Sequence[str] | None = None) -> None:
        self.trial = trial
        changes = [change for change in trial.changes if only is None or change.path in only]
        decisions = {decision["path"]: decision for decision in trial.decisions}

        def gravity(change: Change) -> tuple[bool, ...]:
            if not (decision := decisions.get(change.path)):
                return (True,)
            flagged, asked = decision.get("flags"), decision["outcome"] == ASK
            return not decision["grave"], decision["reason"] != "protected", not flagged, not asked

        ranked = sorted(changes, key=gravity)
        self.left_out = ranked[_MOST_FILES:]
        # Hunks are numbered in the trial's own order.
        shown = ranked[:_MOST_FILES] if self.left_out else changes
        files = (ShownFile(house, traits, trial, *pair) for pair in zip(shown, diffs(house, shown), strict=True))
        self.files = sorted(files, key=lambda file: gravity(file.change))

    @cached_property
    def cut(self) -> str:
        if not self.left_out:
            return ""
        kinds = Counter(change.status for change in self.left_out)
        which = ", ".join(f"{kinds[kind]:,} {kind}" for kind in ("deleted", "modified", "added") if kinds[kind])
        return f"Not listed: {counted(len(self.left_out), 'more file')} ({which}). An answer covers them too."

    def landing(self, traits: Traits, buffers: Buffers) -> Item:
        trial = self.trial
        reasons = {file["path"]: one_line(f"{file['path']} {file['why']}") for file in trial.decisions}
        undo = [action("undo", trial.id)]
        items = [
            file.item(Subject(trial.id, "allowed", f"Landed unasked: {reasons.get(file.path, '')}", undo), buffers)
            for file in self.files
        ]
        json = {
            "id": trial.id,
            "session": trial.session,
            "root": traits.addresses.file(),
            "message": listed([reasons[file.path] for file in self.files if file.path in reasons], 3),
            "files": [item.json | {"hunks": []} for item in items],
            "actions": [*undo, action("showDiff", trial.id)],
        }
        return Item(json, [finding for item in items for finding in item.findings])

    def unasked_files(self, buffers: Buffers) -> list[Json]:
        """For a trial that nothing is shown for, such as an earlier landing."""
        subject = Subject(self.trial.id, "allowed" if self.trial.state == "landed" else "held", "")
        return [file.item(subject, buffers).json for file in self.files]


class ShownQuestion:
    """It lasts while the question is open. `amended` has the person's texts of its files, by path."""

    def __init__(self, house: House, traits: Traits, question: Question) -> None:
        self._house, self._traits, self.question = house, traits, question
        self.shown = ShownTrial(house, traits, queries.trial(house, question.trial)) if question.trial else None
        self.amended: dict[str, str] = {}
        self._agent = agent_title(queries.session(house, question.session).agent)
        self._command = question.command or (self.shown and self.shown.trial.command)
        summaries = [file.summary for file in self.shown.files] if self.shown else []
        self._flags = [flag for summary in summaries for flag in summary["flags"]]
        self._grave = any(summary["grave"] for summary in summaries)

    def editable(self) -> list[ShownFile]:
        return (
            [file for file in self.shown.files if file.is_editable]
            if self.shown and self.question.kind == "held"
            else []
        )

    def amend(self, name: str, text: str | None) -> None:
        """`name` is the file's, as in its documents' URIs."""
        for file in (file for file in self.editable() if one_line(file.path) == name):
            if text is None or bare_lines(text) == bare_lines(as_shown(file.diff.after)):
                self.amended.pop(file.path, None)
            else:
                self.amended[file.path] = text

    def bodies(self) -> dict[str, bytes]:
        amended = (file for file in self.editable() if file.path in self.amended)
        return {file.path: as_edited(file.diff.after, self.amended[file.path]) for file in amended}

    def of_files(self, buffers: Buffers, disk_changes: Mapping[str, int], in_dialog: bool, merging: bool) -> Item:
        assert self.shown
        question, files, held = self.question, self.shown.files, self.question.kind == "held"
        actions, wider = ([], []) if in_dialog else (self._actions(merging), self._wider)
        picks = held and actions and not self.shown.left_out and not self.amended
        hunks = sum(len(file.diff.hunks) for file in files) if picks else 0
        message = self._message(in_dialog)
        heading = " ".join(filter(None, (f"{question.kind.capitalize()}: {message}", self.shown.cut)))
        by_file = not held and len(question.paths) > 1
        subject = Subject(question.id, "held" if held else "observed", heading, actions, hunks, by_file, wider)
        items = [file.item(subject, buffers, disk_changes.get(file.path, 0)) for file in files]
        offered = [*actions, *(wider if self._traits.reviews else ()), action("showDiff", question.id)]
        return self._item(items, offered, message if self._traits.reviews else f"{message} {self.shown.cut}".rstrip())

    def on_session(self, place: str, in_dialog: bool) -> Item:
        """The agent's own question, or a command that would run with no sandbox."""
        question, message = self.question, self._message(in_dialog)
        code: Code = "paused" if question.kind == "asked" else "held"
        heading = "The agent asks" if question.kind == "asked" else "Held"
        actions = [*(() if in_dialog else self._actions(False)), action("showLog", question.session)]
        finding = Finding(place, Span(), code, f"{heading}: {message}", question.id, actions)
        return self._item([Item({}, [finding])], actions, message)

    def _item(self, files: Sequence[Item], actions: Sequence[Action], message: str) -> Item:
        question, first = self.question, files[0]
        hunks = first.json.get("hunks")
        json = {
            "id": question.id,
            "session": question.session,
            "root": self._traits.addresses.file(),
            "kind": question.kind,
            "reason": question.reason,
            "title": self._title,
            "message": message,
            "agentName": self._agent,
            "command": visible(self._command) if self._command else None,
            "flags": self._flags,
            "grave": self._grave,
            "amended": bool(self.amended),
            "uri": first.findings[0].uri,
            "range": hunks[0]["range"] if hunks else Span().as_json(),
            "files": [file.json for file in files if file.json],
            "moreFiles": len(self.shown.left_out) if self.shown else 0,
            "cut": self.shown.cut if self.shown else "",
            "actions": in_order(actions),
        }
        return Item(json, [finding for file in files for finding in file.findings])

    @cached_property
    def _title(self) -> str:
        question = self.question
        if not self.shown:
            return one_line(clip(f"Run {question.command}" if question.command else question.message, 80))
        changes = [*(file.change for file in self.shown.files), *self.shown.left_out]
        moves = {change.moved_from: change.path for change in changes if change.moved_from}
        first, *others = [
            change for change in changes if not change.moved_from or change.moved_from not in question.paths
        ]
        kind = "moved" if first.path in moves else first.status
        wanted = {"added": "Create", "modified": "Edit", "deleted": "Delete", "moved": "Move"}
        done = {"added": "created", "modified": "changed", "deleted": "deleted", "moved": "moved"}
        verb = wanted[kind] if question.kind == "held" else f"A command {done[kind]}"
        where = f" to {moves[first.path]}" if kind == "moved" else ""
        more = f", and {counted(len(others), 'more file')}" if others else ""
        return one_line(f"{verb} {first.path}{where}{more}")

    def _message(self, in_dialog: bool) -> str:
        return f"{self._words.rstrip('.')}. Answer it in the agent's own terminal." if in_dialog else self._words

    @cached_property
    def _words(self) -> str:
        message = clip(self.question.message, _MOST_MESSAGE)
        for path in self.question.paths[:_MOST_FILES]:
            message = message.replace(path, one_line(path))
        if unsaid := [words for flag in self._flags if (words := flag["words"]) not in message]:
            message = f"{message.rstrip('.')}. It {listed(unsaid, 3)}."
        if self._command and " ".join(self._command.split())[:40] not in " ".join(message.split()):
            message = f"{message.rstrip('.')}. The command: {one_line(clip(self._command, _MOST_COMMAND))}"
        return visible(message)

    @cached_property
    def _scopes(self) -> Sequence[str]:
        return answer.scopes_for(self._house, self.question) if self.question.kind == "held" else ()

    @cached_property
    def _wider(self) -> list[Action]:
        """Whichever of the scopes `file` and `prompt` a plain Approve doesn't have."""
        if "prompt" not in self._scopes:
            return []
        covers_prompt = answer.default_scope(self._house, self.question) == "prompt"
        return [action("approveFile" if covers_prompt else "approvePrompt", self.question.id)]

    def _actions(self, merging: bool) -> list[Action]:
        id, names = self.question.id, list[Name]()
        if self.question.kind == "asked":
            return [action("answer", id), action("deny", id)]
        if self.question.kind == "observed":
            return [action("keep", id), *(() if merging else [action("revert", id)])]
        names += ["approveOnce"] if "file" in self._scopes else []
        names += ["approveFolder"] if "folder" in self._scopes else []
        approve = titled(action("approve", id), "Approve with your edits") if self.amended else action("approve", id)
        return [approve, *(action(name, id) for name in names), action("deny", id), action("denyWithReason", id)]


def is_merging(house: House, question: Question) -> bool:
    """Whether a merge or a rebase is in the way of a revert."""
    return question.kind == "observed" and bool(unfinished_merge(house.root, question.paths[:_MOST_FILES]))
