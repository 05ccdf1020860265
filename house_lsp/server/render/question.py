"""An open question, as the editor shows it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import assert_never

from house_lsp.gate.house import House
from house_lsp.gate.live.editors import unsaved_paths
from house_lsp.gate.questions import answer
from house_lsp.gate.reports import queries
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.ledger.records import Asked, DroppedHistory, HeldCommand, HeldEdit, Observed, Question, Topic
from house_lsp.rules.decision import wording
from house_lsp.rules.states import Scope
from house_lsp.rules.text import clip, counted, listed, one_line, visible
from house_lsp.server.buffers.amending import as_edited
from house_lsp.server.buffers.line_map import as_shown, bare_lines
from house_lsp.server.buffers.unsaved import Buffers
from house_lsp.server.protocol.actions import Action, action, in_order
from house_lsp.server.protocol.arguments import (
    AnswerArguments,
    ApproveArguments,
    DenyArguments,
    FileArguments,
    IdArguments,
)
from house_lsp.server.protocol.messages import FileEntry, QuestionEntry
from house_lsp.server.protocol.snapshot import DiagnosticCode, Finding, LineSpan, Rendered
from house_lsp.server.protocol.traits import ClientTraits
from house_lsp.server.render.trial import MOST_FILES, ShownTrial
from house_lsp.server.render.trial_file import FileContext, ShownFile
from house_lsp.workspace.git.head import unfinished_merge

_MOST_MESSAGE = 2000
_MOST_COMMAND = 200
_WANTS_TO = {"added": "Create", "modified": "Edit", "deleted": "Delete", "moved": "Move"}
_HAS_DONE = {"added": "created", "modified": "changed", "deleted": "deleted", "moved": "moved"}


def heading_of(topic: Topic) -> str:
    """What a question's diagnostic and its notice begin with."""
    match topic:
        case HeldEdit() | HeldCommand():
            return "Held"
        case Observed() | DroppedHistory():
            return "Observed"
        case Asked():
            return "The agent asks"
        case _:
            assert_never(topic)


def merge_prevents_revert(house: House, question: Question) -> bool:
    """Whether an unfinished merge or rebase is in the way of reverting what the question is about."""
    return isinstance(question.topic, Observed) and bool(unfinished_merge(house.root, question.paths[:MOST_FILES]))


class ShownQuestion:
    """Renders one question for as long as it is open. `amended` has the person's own texts of its files, by path.

    A question that is `in_dialog` waits in the agent's own terminal, so the editor offers no answers to it.
    """

    def __init__(self, house: House, traits: ClientTraits, question: Question) -> None:
        self._house = house
        self._traits = traits
        self.question = question
        self.amended: dict[str, str] = {}
        self._trial = ShownTrial(house, traits, queries.trial(house, question.trial)) if question.trial else None
        self._files = self._trial.files if self._trial else []
        self._left_out = self._trial.left_out if self._trial else []
        self._cut = self._trial.cut if self._trial else ""
        self._command = self._trial.trial.command if self._trial else question.command
        self._agent_name = agent_title(queries.session(house, question.session).agent)
        self._flags = [flag for file in self._files for flag in file.flags]

    def editable_files(self) -> list[ShownFile]:
        if not isinstance(self.question.topic, HeldEdit):
            return []
        return [file for file in self._files if file.is_editable]

    def amend(self, shown_path: str, text: str | None) -> None:
        """Take the person's version of a file. None, or the agent's own text, drops it."""
        for file in self.editable_files():
            if file.shown_path != shown_path:
                continue
            if text is None or bare_lines(text) == bare_lines(as_shown(file.diff.after)):
                self.amended.pop(file.path, None)
            else:
                self.amended[file.path] = text

    def amended_bytes(self) -> dict[str, bytes]:
        """What an approval writes in place of the agent's version, by path."""
        files = [file for file in self.editable_files() if file.path in self.amended]
        return {file.path: as_edited(file.diff.after, self.amended[file.path]) for file in files}

    def render_on_files(
        self, buffers: Buffers, disk_changes: Mapping[str, int], in_dialog: bool, merging: bool
    ) -> Rendered[QuestionEntry]:
        """A held edit, or what a command has changed: shown on the lines of its files."""
        question, topic = self.question, self.question.topic
        assert isinstance(topic, HeldEdit | Observed)
        answers = [] if in_dialog else self._answers(merging)
        other_scopes = [] if in_dialog else self._approvals_of_other_scope
        can_pick_hunks = isinstance(topic, HeldEdit) and not (in_dialog or self._left_out or self.amended)
        message = self._message(in_dialog)
        if unsaved_paths(self._house).isdisjoint(question.paths):
            message = wording.with_nothing_unsaved(message)
        context = FileContext(
            id=question.id,
            topic=topic,
            message=" ".join(filter(None, (f"{heading_of(topic)}: {message}", self._cut))),
            actions=answers,
            pickable_hunks=sum(len(file.diff.hunks) for file in self._files) if can_pick_hunks else 0,
            answerable_by_file=isinstance(topic, Observed) and len(question.paths) > 1,
            actions_when_open=other_scopes,
        )
        files = [file.render(context, buffers, disk_changes.get(file.path, 0)) for file in self._files]
        findings = [finding for file in files for finding in file.findings]
        actions = [*answers, *other_scopes, action("showDiff", FileArguments(id=question.id))]
        return Rendered(self._entry(message, findings[0], [file.entry for file in files], actions), findings)

    def render_on_session(self, uri: str, in_dialog: bool) -> Rendered[QuestionEntry]:
        """A question with no diff, such as the agent's own or one about a command: shown where its session is."""
        question, message = self.question, self._message(in_dialog)
        code: DiagnosticCode = "paused" if question.kind == "asked" else question.kind
        answers = [] if in_dialog else self._answers(merging=False)
        actions = [*answers, action("showLog", IdArguments(id=question.session))]
        finding = Finding(uri, LineSpan(), code, f"{heading_of(question.topic)}: {message}", question.id, actions)
        return Rendered(self._entry(message, finding, [], actions), [finding])

    def _entry(
        self, message: str, first: Finding, files: Sequence[FileEntry], actions: Sequence[Action]
    ) -> QuestionEntry:
        return QuestionEntry(
            id=self.question.id,
            session=self.question.session,
            root=self._traits.addresses.file(),
            agent_name=self._agent_name,
            kind=self.question.kind,
            reason=self.question.reason,
            message=message,
            title=self._title,
            command=visible(self._command) if self._command else None,
            flags=self._flags,
            grave=any(file.is_grave for file in self._files),
            amended=bool(self.amended),
            uri=first.uri,
            range=first.span.as_range(),
            files=files,
            more_files=len(self._left_out),
            cut=self._cut,
            actions=in_order(actions),
        )

    @cached_property
    def _title(self) -> str:
        match self.question.topic:
            case Asked():
                return one_line(clip(self.question.message, 80))
            case HeldCommand(command):
                return one_line(clip(f"Run {command}", 80))
            case DroppedHistory():
                return "A command dropped commits"
            case HeldEdit():
                return self._title_of_changes(_WANTS_TO)
            case Observed():
                return f"{'A command' if self._command else 'An edit'} {self._title_of_changes(_HAS_DONE)}"
            case _:
                assert_never(self.question.topic)

    def _title_of_changes(self, verbs: Mapping[str, str]) -> str:
        """Such as "Move a.py to b.py, and 2 more files". The two ends of a move count as one file."""
        changes = [*(file.change for file in self._files), *self._left_out]
        destinations = {change.moved_from: change.path for change in changes if change.moved_from}
        first, *others = [change for change in changes if change.moved_from not in self.question.paths]
        if first.path in destinations:
            title = f"{verbs['moved']} {first.path} to {destinations[first.path]}"
        else:
            title = f"{verbs[first.status]} {first.path}"
        if others:
            title += f", and {counted(len(others), 'more file')}"
        return one_line(title)

    def _message(self, in_dialog: bool) -> str:
        if in_dialog:
            return f"{self._full_message.rstrip('.')}. Answer it in the agent's own terminal."
        return self._full_message

    @cached_property
    def _full_message(self) -> str:
        """The gate's message, with any flag or command that it doesn't mention."""
        message = clip(self.question.message, _MOST_MESSAGE)
        for path in self.question.paths[:MOST_FILES]:
            message = message.replace(path, one_line(path))
        if unmentioned := [flag.words for flag in self._flags if flag.words not in message]:
            message = f"{message.rstrip('.')}. It {listed(unmentioned, 3)}."
        if self._command and " ".join(self._command.split())[:40] not in " ".join(message.split()):
            message = f"{message.rstrip('.')}. The command: {one_line(clip(self._command, _MOST_COMMAND))}"
        return visible(message)

    @cached_property
    def _scopes(self) -> Sequence[Scope]:
        if isinstance(self.question.topic, HeldEdit | HeldCommand):
            return answer.scopes_for(self._house, self.question)
        return ()

    @cached_property
    def _approvals_of_other_scope(self) -> list[Action]:
        """An approval with whichever of the scopes `file` and `prompt` the plain Approve doesn't have."""
        if "prompt" not in self._scopes:
            return []
        if answer.default_scope(self._house, self.question) == "prompt":
            return [action("approveFile", ApproveArguments(id=self.question.id, scope="file"))]
        return [action("approvePrompt", ApproveArguments(id=self.question.id, scope="prompt"))]

    def _answers(self, merging: bool) -> list[Action]:
        id = self.question.id
        yes, no = ApproveArguments(id=id), DenyArguments(id=id)
        match self.question.topic:
            case Asked():
                return [action("answer", AnswerArguments(id=id)), action("deny", no)]
            case Observed():
                return [action("keep", yes)] if merging else [action("keep", yes), action("revert", no)]
            case DroppedHistory():
                return [action("approve", yes, "Accept the loss"), action("deny", no, "Have the agent restore them")]
            case HeldEdit() | HeldCommand():
                approvals = [action("approve", yes, "Approve with your edits" if self.amended else None)]
                if "file" in self._scopes:
                    approvals.append(action("approveOnce", ApproveArguments(id=id, scope="once")))
                if "folder" in self._scopes:
                    approvals.append(action("approveFolder", ApproveArguments(id=id, scope="folder")))
                return [*approvals, action("deny", no), action("denyWithReason", DenyArguments(id=id, prompt=True))]
            case _:
                assert_never(self.question.topic)
