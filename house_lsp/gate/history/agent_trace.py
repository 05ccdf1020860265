"""A branch's report as an Agent Trace record: github.com/cursor/agent-trace."""

import time
import uuid
from typing import Any

from house_lsp import __version__
from house_lsp.gate.history.blame import Origin
from house_lsp.gate.history.branch_report import BranchReport, ReportedFile
from house_lsp.ledger.store import timestamp
from house_lsp.rules.blame.returning import spans_of

_SPECIFICATION = "0.1.0"
_TOOL = "house-lsp"


def trace_record(report: BranchReport, *, with_prompts: bool) -> dict[str, Any]:
    """Each prompt is a conversation. The house saw nobody write the other lines, so it doesn't call them a human's."""
    files = [{"path": file.path, "conversations": _conversations(file)} for file in report.files]
    prompts = [
        {"url": _url_of(origin), "agent": origin.agent, "session": origin.session, "prompt": origin.prompt}
        | ({"request": origin.request} if with_prompts else {})
        for origin, _ in report.prompts
    ]
    return {
        "version": _SPECIFICATION,
        "id": str(uuid.uuid4()),
        "timestamp": timestamp(time.time()),
        "vcs": {"type": "git", "revision": report.head},
        "tool": {"name": _TOOL, "version": __version__},
        "files": [file for file in files if file["conversations"]],
        "metadata": {_TOOL: {"base": report.base, "prompts": prompts}},
    }


def _conversations(file: ReportedFile) -> list[dict[str, Any]]:
    numbers: dict[str, list[int]] = {}  # by the prompt's address, or nothing where the writer isn't known
    for line in file.added:
        if line.by != "person":
            numbers.setdefault(_url_of(line.origin) if line.origin else "", []).append(line.number)
    return [
        ({"url": url, "contributor": {"type": "ai"}} if url else {"contributor": {"type": "unknown"}})
        | {"ranges": [{"start_line": span[0], "end_line": span[-1]} for span in spans_of(own)]}
        for url, own in numbers.items()
    ]


def _url_of(origin: Origin) -> str:
    return f"urn:{_TOOL}:session:{origin.session}:prompt:{origin.prompt}"
