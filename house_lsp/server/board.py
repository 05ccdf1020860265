"""Findings in LSP's terms: diagnostics, code actions, lenses and hover."""

import re
from collections import Counter
from collections.abc import Iterable

from lsprotocol import types as lsp

from house_lsp.server.addresses import identity
from house_lsp.server.client import Client
from house_lsp.server.picture import Action, Finding, Span, in_order

_SEVERITIES = {
    "held": lsp.DiagnosticSeverity.Warning,
    "observed": lsp.DiagnosticSeverity.Warning,
    "allowed": lsp.DiagnosticSeverity.Hint,
    "continued": lsp.DiagnosticSeverity.Information,
    "paused": lsp.DiagnosticSeverity.Warning,
    "threw": lsp.DiagnosticSeverity.Error,
    "config": lsp.DiagnosticSeverity.Error,
}


class Board:
    """What the client has been shown. Requests are answered from it, with no call to a house."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._findings: dict[str, list[Finding]] = {}

    def show(self, findings: Iterable[Finding]) -> None:
        before, self._findings = self._findings, {}
        for finding in findings:
            self._findings.setdefault(identity(finding.uri), []).append(finding)
        for place in self._findings | before:
            old, new = (_published(shown.get(place, ())) for shown in (before, self._findings))
            if old != new:
                self._publish((new or old)[0].uri, new)
        if before != self._findings and self._client.capability("workspace.code_lens.refresh_support"):
            self._client.start(self._client.request(lsp.WORKSPACE_CODE_LENS_REFRESH))

    def show_again(self, uri: str) -> None:
        """Neovim drops a file's diagnostics with its buffer."""
        if findings := _published(self._findings.get(identity(uri), ())):
            self._publish(uri, findings)

    def code_actions(self, uri: str, range: lsp.Range) -> list[lsp.CodeAction | lsp.Command]:
        subjects: dict[str, list[Finding]] = {}
        for finding in self._at(uri, range.start.line, range.end.line):
            subjects.setdefault(finding.id, []).append(finding)
        offered = [
            (action, findings)
            for findings in subjects.values()
            for action in in_order(list({repr(action): action for one in findings for action in one.actions}.values()))
        ]
        titles = Counter(action["title"] for action, _ in offered)
        return [self._offer(action, findings, titles[action["title"]] > 1) for action, findings in offered]

    def lenses(self, uri: str) -> list[lsp.CodeLens]:
        """Each action once, at the first finding that offers it."""
        first: dict[str, lsp.CodeLens] = {}
        for finding in self._findings.get(identity(uri), ()):
            for action in finding.actions:
                first.setdefault(repr(action), lsp.CodeLens(range=_range(finding.span), command=_command(action)))
        return list(first.values())

    def hover(self, uri: str, position: lsp.Position) -> lsp.Hover | None:
        if not (findings := self._at(uri, position.line, position.line)):
            return None
        parts = [part for one in findings for part in (("text", one.message), ("diff", one.diff)) if part[1]]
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
            action = action | {"title": which}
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
