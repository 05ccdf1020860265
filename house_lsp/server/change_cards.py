"""Questions and unasked landings as cards."""

from collections.abc import Sequence

from house_lsp.gate import answer, questions
from house_lsp.gate.diffs import FileDiff, diffs
from house_lsp.gate.house import House
from house_lsp.ledger.views import Question, Trial
from house_lsp.rules.decision import ASK
from house_lsp.rules.text import clip, listed, one_line, visible
from house_lsp.server.buffers import Buffers
from house_lsp.server.files import Audience, Subject, file_card
from house_lsp.server.picture import Action, Card, Finding, Span, action, in_order
from house_lsp.workspace.repository import unfinished_merge

MOST_FILES = 200
_MOST_MESSAGE = 2000


class ChangeCards:
    def __init__(self, house: House, audience: Audience, buffers: Buffers) -> None:
        self._house, self._audience, self._buffers = house, audience, buffers

    def of_trial(self, question: Question) -> Card:
        assert question.trial
        trial, actions = self._house.views.trial(question.trial), self._actions(question)
        files, message = shown_diffs(self._house, trial), self._message(question)
        whole = len(files) == len(trial.changes)
        hunks = sum(len(file.hunks) for file in files) if whole and actions and question.kind == "held" else 0
        moves = [(change.path, change.moved_from) for change in trial.changes if change.moved_from]
        movers = frozenset(path for move in moves for path in move)
        heading = f"{question.kind.capitalize()}: {message}"
        subject = Subject(question.id, trial.id, question.kind, heading, actions, hunks, movers)
        return self._question(question, self._cards(subject, files), [*actions, action("showDiff", question.id)])

    def without_trial(self, question: Question, place: str) -> Card:
        """The agent's own question, or a command that would run with no sandbox. Both are shown on the session."""
        asked = question.kind == "asked"
        code, heading = ("paused", "The agent asks") if asked else ("held", "Held")
        actions = [*self._actions(question), action("showLog", question.session)]
        finding = Finding(place, Span(), code, f"{heading}: {self._message(question)}", question.id, actions)
        return self._question(question, [Card({}, [finding])], actions)

    def landing(self, trial: Trial, paths: Sequence[str]) -> Card:
        """`paths` are those that still stand as it left them."""
        cards = []
        reasons = {file["path"]: one_line(f"{file['path']} {file['why']}") for file in trial.decisions}
        undo = [action("undo", trial.id)]
        for file in diffs(self._house, [change for change in trial.changes if change.path in paths]):
            message = f"Landed unasked: {reasons.get(file.change.path, '')}"
            cards += self._cards(Subject(trial.id, trial.id, "allowed", message, undo), [file])
        json = {
            "id": trial.id,
            "session": trial.session,
            "root": self._audience.addresses.file(),
            "message": listed([reasons[path] for path in paths if path in reasons], 3),
            "files": [card.json | {"hunks": []} for card in cards],
            "actions": [*undo, action("showDiff", trial.id)],
        }
        return Card(json, [finding for card in cards for finding in card.findings])

    def any_trial(self, trial: Trial) -> list[Card]:
        """The files of a trial that nothing is shown for, such as an earlier landing."""
        code = "allowed" if trial.state == "landed" else "held"
        return self._cards(Subject(trial.id, trial.id, code, "", []), shown_diffs(self._house, trial))

    def _cards(self, subject: Subject, files: Sequence[FileDiff]) -> list[Card]:
        return [file_card(self._audience, subject, file, self._buffers.of(file.change.path)) for file in files]

    def _question(self, question: Question, files: Sequence[Card], actions: Sequence[Action]) -> Card:
        findings = [finding for file in files for finding in file.findings]
        json = {
            "id": question.id,
            "session": question.session,
            "root": self._audience.addresses.file(),
            "kind": question.kind,
            "reason": question.reason,
            "message": self._message(question),
            "uri": findings[0].uri,
            "range": findings[0].span.as_json(),
            "files": [file.json for file in files if file.json],
            "moreFiles": max(0, len(question.paths) - MOST_FILES),
            "actions": in_order(actions),
        }
        return Card(json, findings)

    def _message(self, question: Question) -> str:
        message = clip(question.message, _MOST_MESSAGE)
        for path in question.paths[:MOST_FILES]:
            message = message.replace(path, one_line(path))
        elsewhere = questions.holder(self._house, question.id) == questions.DIALOG
        return visible(message) + ". Answer it in the agent's own terminal." * elsewhere

    def _actions(self, question: Question) -> list[Action]:
        if questions.holder(self._house, question.id) == questions.DIALOG:
            return []
        if question.kind == "held":
            scopes = answer.scopes_for(self._house, question)
            wider = ["approveOnce"] * ("file" in scopes) + ["approveFolder"] * ("folder" in scopes)
            names = ["approve", *wider, "deny", "denyWithReason"]
        elif question.kind == "observed":
            names = ["keep"] if is_merging(self._house, question) else ["keep", "revert"]
        else:
            names = ["answer", "deny"]
        return [action(name, question.id) for name in names]


def is_merging(house: House, question: Question) -> bool:
    """Whether a merge or a rebase is in the way of a revert."""
    return question.kind == "observed" and bool(unfinished_merge(house.root, question.paths[:MOST_FILES]))


def shown_diffs(house: House, trial: Trial) -> list[FileDiff]:
    """A trial's diffs. Of a huge one, only some: first the files that are asked about."""
    changes = trial.changes
    if len(changes) > MOST_FILES:
        asked = {decision["path"] for decision in trial.decisions if decision["outcome"] == ASK}
        changes = sorted(changes, key=lambda change: change.path not in asked)[:MOST_FILES]
    return diffs(house, changes)
