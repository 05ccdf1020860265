"""Findings and unreviewed hunks in LSP's terms: diagnostics, code actions, lenses and hover."""

from collections import Counter
from collections.abc import Iterable, Sequence

from lsprotocol import types as lsp

from house_lsp.server.editor import hunk_actions
from house_lsp.server.editor.client import EditorClient
from house_lsp.server.editor.hover import HoverBlock, hover_of
from house_lsp.server.protocol.actions import Action, in_order
from house_lsp.server.protocol.arguments import ApproveArguments
from house_lsp.server.protocol.snapshot import DiagnosticCode, Finding, HouseSnapshot, LineSpan
from house_lsp.server.protocol.uris import identity
from house_lsp.server.protocol.wire import to_json
from house_lsp.server.render.answering import leaving_questions

_SEVERITIES: dict[DiagnosticCode, lsp.DiagnosticSeverity] = {
    "held": lsp.DiagnosticSeverity.Warning,
    "observed": lsp.DiagnosticSeverity.Warning,
    "allowed": lsp.DiagnosticSeverity.Hint,
    "continued": lsp.DiagnosticSeverity.Information,
    "paused": lsp.DiagnosticSeverity.Warning,
    "threw": lsp.DiagnosticSeverity.Error,
    "config": lsp.DiagnosticSeverity.Error,
}


class LanguageFeatures:
    """What the client has been shown. Requests are answered from it, with no call to a house."""

    def __init__(self, client: EditorClient) -> None:
        self._client = client
        self._findings: dict[str, list[Finding]] = {}  # by their document's `identity`
        self._snapshots: Sequence[HouseSnapshot] = ()

    def show(self, snapshots: Sequence[HouseSnapshot]) -> None:
        """Publish the diagnostics that have changed, and have the client fetch its lenses again if need be."""
        hunk_lenses_changed = not self._client.plugin and _hunks_of(snapshots) != _hunks_of(self._snapshots)
        before = self._findings
        self._snapshots = snapshots
        self._findings = {}
        for snapshot in snapshots:
            for finding in snapshot.findings:
                self._findings.setdefault(identity(finding.uri), []).append(finding)
        for document in self._findings | before:
            old, new = _published(before.get(document, ())), _published(self._findings.get(document, ()))
            if old != new:
                self._publish((new or old)[0].uri, new)
        lenses_changed = hunk_lenses_changed or before != self._findings
        if lenses_changed and self._client.capability("workspace.code_lens.refresh_support"):
            self._client.start_task(self._client.request(lsp.WORKSPACE_CODE_LENS_REFRESH))

    def publish_again(self, uri: str) -> None:
        """Send a document's diagnostics as it opens, since Neovim drops them with the buffer."""
        if findings := _published(self._findings.get(identity(uri), ())):
            self._publish(uri, findings)

    def code_actions(self, uri: str, range: lsp.Range, more: Sequence[Action]) -> list[lsp.CodeAction | lsp.Command]:
        """The actions on some lines. A question's come first, then the review's, then `more`."""
        first, last = range.start.line, range.end.line
        # A selection that ends at the start of a line doesn't hold that line's hunk.
        last_selected = last - 1 if last > first and not range.end.character else last
        of_review: list[Action] = []
        for snapshot in self._snapshots:
            of_review += hunk_actions.on_hunks(snapshot, uri, first, last_selected)

        of_findings = self._actions_of_findings(uri, first, last)
        titles = Counter(action.title for action, _ in of_findings)
        offers, of_hints = [], []
        for action, findings in of_findings:
            if of_review and findings[0].code == "allowed":
                # A hint's Undo takes back a whole change, so it follows the hunk's own. It goes without its
                # diagnostic, because Helix puts first whatever has one.
                of_hints.append(action)
            elif titles[action.title] > 1:
                offers.append(self._offer(_told_apart(action, findings[0].id), findings))
            else:
                offers.append(self._offer(action, findings))
        return [*offers, *(self._offer(leaving_questions(action), []) for action in (*of_review, *of_hints, *more))]

    def lenses(self, uri: str) -> list[lsp.CodeLens]:
        """Each action once, at the first finding that offers it. With no plugin, each unreviewed hunk's too."""
        first_offers: dict[str, tuple[LineSpan, Action]] = {}
        for finding in self._findings.get(identity(uri), ()):
            for action in finding.actions:
                first_offers.setdefault(repr(action), (finding.span, action))
        offers = list(first_offers.values())
        for snapshot in self._snapshots:
            placed = snapshot.hunks.get(identity(uri))
            if placed and not self._client.plugin:
                for hunk, place in placed.pairs():
                    offers += [(LineSpan(place.line, place.line), action) for action in hunk.actions]
        return [lsp.CodeLens(range=_range(span), command=_command(action)) for span, action in offers]

    def hover(self, uri: str, line: int, of_blame: Sequence[HoverBlock]) -> lsp.Hover | None:
        """A question comes first, then who wrote the line, then what its hunk replaced."""
        is_blamed = any(block.kind == "link" for block in of_blame)
        of_review = [
            block for snapshot in self._snapshots for block in hunk_actions.hover(snapshot, uri, line, is_blamed)
        ]
        blocks = []
        for finding in self._findings_on(uri, line, line):
            if not (of_review and finding.code == "allowed"):  # the review has the same lines
                blocks += [HoverBlock("text", finding.message), HoverBlock("diff", finding.diff)]
        return hover_of([*blocks, *of_blame, *of_review], self._client.capability("text_document.hover.content_format"))

    def _actions_of_findings(self, uri: str, first: int, last: int) -> list[tuple[Action, list[Finding]]]:
        """The actions of each question, session or hint on some lines, once each, with its findings there."""
        by_id: dict[str, list[Finding]] = {}
        for finding in self._findings_on(uri, first, last):
            by_id.setdefault(finding.id, []).append(finding)
        offers = []
        for findings in by_id.values():
            distinct = {repr(action): action for finding in findings for action in finding.actions}
            offers += [(action, findings) for action in in_order(distinct.values())]
        return offers

    def _offer(self, action: Action, findings: list[Finding]) -> lsp.CodeAction | lsp.Command:
        if not self._client.capability("text_document.code_action.code_action_literal_support"):
            return _command(action)
        diagnostics = [_diagnostic(finding) for finding in _published(findings)] or None
        kind = lsp.CodeActionKind.QuickFix
        return lsp.CodeAction(title=action.title, kind=kind, diagnostics=diagnostics, command=_command(action))

    def _findings_on(self, uri: str, first: int, last: int) -> list[Finding]:
        findings = self._findings.get(identity(uri), ())
        return [finding for finding in findings if finding.span.first <= last and first <= finding.span.last]

    def _publish(self, uri: str, findings: list[Finding]) -> None:
        params = lsp.PublishDiagnosticsParams(uri=uri, diagnostics=[_diagnostic(finding) for finding in findings])
        self._client.server.text_document_publish_diagnostics(params)


def _told_apart(action: Action, id: str) -> Action:
    """Give an action a title of its own, where a menu would have two alike."""
    match action.arguments:
        case [ApproveArguments(hunks=[number])]:
            return action.titled(f"Approve hunk {number}")
        case _:
            return action.titled(f"{action.title} ({id})")


def _hunks_of(snapshots: Sequence[HouseSnapshot]) -> list[object]:
    return [snapshot.hunks for snapshot in snapshots]


def _published(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if not finding.quiet]


def _diagnostic(finding: Finding) -> lsp.Diagnostic:
    return lsp.Diagnostic(
        range=_range(finding.span),
        message=finding.message,
        severity=_SEVERITIES[finding.code],
        code=finding.code,
        source="house",
        data={"id": finding.id} if finding.id else None,
    )


def _range(span: LineSpan) -> lsp.Range:
    start, end = lsp.Position(line=span.first, character=0), lsp.Position(line=span.last, character=span.width)
    return lsp.Range(start=start, end=end)


def _command(action: Action) -> lsp.Command:
    return lsp.Command(title=action.title, command=action.command, arguments=to_json(action.arguments))
