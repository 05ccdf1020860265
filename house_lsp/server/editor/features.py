"""Findings and unreviewed hunks in LSP's terms: diagnostics, code actions, lenses and hover."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from lsprotocol import types as lsp

from house_lsp.server.editor import hunk_actions
from house_lsp.server.editor.client import Client
from house_lsp.server.protocol.actions import Action, in_order, titled
from house_lsp.server.protocol.snapshot import Code, Finding, Snapshot, Span
from house_lsp.server.protocol.uris import identity

_SEVERITIES: dict[Code, lsp.DiagnosticSeverity] = {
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

    def __init__(self, client: Client) -> None:
        self._client = client
        self._findings: dict[str, list[Finding]] = {}
        self._snapshots: Sequence[Snapshot] = ()

    def show(self, snapshots: Sequence[Snapshot]) -> None:
        reviewed = not self._client.plugin and _hunks_of(snapshots) != _hunks_of(self._snapshots)
        before, self._findings, self._snapshots = self._findings, {}, snapshots
        for finding in (finding for snapshot in snapshots for finding in snapshot.findings):
            self._findings.setdefault(identity(finding.uri), []).append(finding)
        for place in self._findings | before:
            old, new = (_published(shown.get(place, ())) for shown in (before, self._findings))
            if old != new:
                self._publish((new or old)[0].uri, new)
        if (reviewed or before != self._findings) and self._client.capability("workspace.code_lens.refresh_support"):
            self._client.start(self._client.request(lsp.WORKSPACE_CODE_LENS_REFRESH))

    def show_again(self, uri: str) -> None:
        """Neovim drops a file's diagnostics with its buffer."""
        if findings := _published(self._findings.get(identity(uri), ())):
            self._publish(uri, findings)

    def code_actions(self, uri: str, range: lsp.Range, more: Sequence[Action]) -> list[lsp.CodeAction | lsp.Command]:
        """A question's come first, then the review's, then `more`."""
        first, last = range.start.line, range.end.line
        subjects: dict[str, list[Finding]] = {}
        # A selection that ends at the start of a line doesn't hold that line's hunk.
        held = last - 1 if last > first and not range.end.character else last
        reviewing = [offer for one in self._snapshots for offer in hunk_actions.on_hunks(one, uri, first, held)]
        for finding in self._at(uri, first, last):
            subjects.setdefault(finding.id, []).append(finding)
        offered = [
            (action, findings)
            for findings in subjects.values()
            for action in in_order(list({repr(action): action for one in findings for action in one.actions}.values()))
        ]
        titles = Counter(action["title"] for action, _ in offered)
        # A hint's Undo takes back a whole landing, so it follows the hunk's own. Helix puts first what has diagnostics.
        hinted = [action for action, findings in offered if reviewing and findings[0].code == "allowed"]
        return [
            *(self._offer(one, findings, titles[one["title"]] > 1) for one, findings in offered if one not in hinted),
            *(self._offer(action, [], False) for action in (*reviewing, *hinted, *more)),
        ]

    def lenses(self, uri: str) -> list[lsp.CodeLens]:
        """Each action once, at the first finding that offers it."""
        first: dict[str, lsp.CodeLens] = {}
        for finding in self._findings.get(identity(uri), ()):
            for action in finding.actions:
                first.setdefault(repr(action), lsp.CodeLens(range=_range(finding.span), command=_command(action)))
        lenses = list(first.values())
        for placed in filter(
            None, (one.hunks.get(identity(uri)) for one in self._snapshots if not self._client.plugin)
        ):
            for hunk, place in zip(placed.json["hunks"], placed.places, strict=True):
                where = _range(Span(place.line, place.line))
                lenses += [lsp.CodeLens(range=where, command=_command(action)) for action in hunk["actions"]]
        return lenses

    def hover(self, uri: str, position: lsp.Position) -> lsp.Hover | None:
        reviewing = [part for one in self._snapshots for part in hunk_actions.hover(one, uri, position.line)]
        findings = [
            one for one in self._at(uri, position.line, position.line) if not (reviewing and one.code == "allowed")
        ]
        said = [part for one in findings for part in (("text", one.message), ("diff", one.diff))]
        if not (parts := [part for part in (*said, *reviewing) if part[1]]):
            return None
        formats = self._client.capability("text_document.hover.content_format")
        if formats and lsp.MarkupKind.Markdown not in formats:
            kind, texts = lsp.MarkupKind.PlainText, [text for _, text in parts]
        else:
            kind, texts = lsp.MarkupKind.Markdown, [_fenced(*part) for part in parts]
        return lsp.Hover(contents=lsp.MarkupContent(kind=kind, value="\n\n".join(texts)))

    def _offer(self, action: Action, findings: list[Finding], ambiguous: bool) -> lsp.CodeAction | lsp.Command:
        if ambiguous:
            given = action["arguments"][0]
            which = f"Approve hunk {given['hunks'][0]}" if "hunks" in given else f"{action['title']} ({given['id']})"
            action = titled(action, which)
        if not self._client.capability("text_document.code_action.code_action_literal_support"):
            return _command(action)
        diagnostics = [_diagnostic(finding) for finding in _published(findings)] or None
        kind = lsp.CodeActionKind.QuickFix
        return lsp.CodeAction(title=action["title"], kind=kind, diagnostics=diagnostics, command=_command(action))

    def _at(self, uri: str, first: int, last: int) -> list[Finding]:
        return [
            one for one in self._findings.get(identity(uri), ()) if one.span.first <= last and first <= one.span.last
        ]

    def _publish(self, uri: str, findings: list[Finding]) -> None:
        params = lsp.PublishDiagnosticsParams(uri=uri, diagnostics=[_diagnostic(finding) for finding in findings])
        self._client.server.text_document_publish_diagnostics(params)


def _hunks_of(snapshots: Sequence[Snapshot]) -> list[object]:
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


def _range(span: Span) -> lsp.Range:
    start, end = lsp.Position(line=span.first, character=0), lsp.Position(line=span.last, character=span.width)
    return lsp.Range(start=start, end=end)


def _command(action: Action) -> lsp.Command:
    return lsp.Command(title=action["title"], command=action["command"], arguments=action["arguments"])


def _fenced(language: str, text: str) -> str:
    """Inside a fence that it can't close, no text is Markdown."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
