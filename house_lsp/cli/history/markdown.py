"""A branch's report in Markdown. What a person or an agent chose, such as a prompt or a file's name, is code in it."""

import re
from collections import Counter
from collections.abc import Mapping

from house_lsp.gate.history.branch_report import BranchReport, ReportedFile, Scrutiny
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.legs.checking import CommitsCheckState
from house_lsp.rules.text import counted, one_line, visible

_SCRUTINY_WORDS: dict[Scrutiny, str] = {
    "approved": "Approved before they were written",
    "hunk": "Kept one hunk at a time",
    "bulk": "Kept in bulk",
    "commit": "Kept only by committing them",
    "kept": "Kept, with no record of how",
    "merged": "Merged elsewhere, and not reviewed here",
    "unreviewed": "Not reviewed",
}
_ALWAYS_SHOWN = ("hunk", "bulk", "unreviewed")
_CHECK_WORDS: dict[CommitsCheckState, str] = {
    "passed": "passed on these very files{where}",
    "failed": "**failed** on these very files{where}",
    "not run": "hasn't run",
    "out of date": "last ran on other files than these",
    "uncommitted": "last ran with changes that aren't committed",
}


def as_markdown(
    report: BranchReport, checks: Mapping[str, CommitsCheckState], *, with_prompts: bool, why_no_checks: str = ""
) -> str:
    scrutiny = sum((file.scrutiny for file in report.files), Counter[Scrutiny]())
    blocks = ["## Agents' work on this branch", _summary(report, scrutiny.total())]
    if scrutiny:
        rows = [
            [words, str(scrutiny[how])]
            for how, words in _SCRUTINY_WORDS.items()
            if scrutiny[how] or how in _ALWAYS_SHOWN
        ]
        blocks.append(_table(["The agents' lines", "Lines"], "---|--:", rows))
    if files := [_file_row(file) for file in report.files if file.scrutiny or file.flags]:
        blocks.append(_table(["File", "Agents' lines", "Kept", "Not reviewed", "Flags"], "---|--:|--:|--:|---", files))
    blocks += ["### Checks", _checks(checks, report.folder) or why_no_checks or "None is configured in the house."]
    if with_prompts and report.prompts:
        blocks.append("### Prompts")
        for origin, count in report.prompts:
            who = f"{agent_title(origin.agent)}, in prompt {origin.prompt} of session {origin.session}"
            blocks += [f"{who}, wrote {counted(count, 'line')}:", _code_block(origin.request)]
    return "\n\n".join(blocks) + "\n"


def _summary(report: BranchReport, agents_lines: int) -> str:
    added, unknown = sum(len(file.added) for file in report.files), sum(file.unknown for file in report.files)
    said = f"Commit {report.head[:7]} adds {counted(added, 'line')} over {_code(report.base)}."
    if agents_lines:
        agents = " and ".join(dict.fromkeys(agent_title(origin.agent) for origin, _ in report.prompts))
        said += f" Agents wrote {agents_lines} of them, in {counted(len(report.prompts), 'prompt')} ({agents})."
    elif added and not unknown:
        said += " The house saw no agent write any of them."
    return f"{said} It isn't known who wrote {counted(unknown, 'line')}." if unknown else said


def _checks(checks: Mapping[str, CommitsCheckState], folder: str) -> str:
    """A check may read the whole repository, of which the house follows only the workspace's `folder`."""
    where = f" in {_code(f'{folder}/')}" if folder else ""
    said = "\n".join(f"- {_code(name)} {_CHECK_WORDS[state].format(where=where)}." for name, state in checks.items())
    has_result = "passed" in checks.values() or "failed" in checks.values()
    return f"{said}\n\nThe rest of the repository may have changed since." if folder and has_result else said


def _file_row(file: ReportedFile) -> list[str]:
    counts = file.scrutiny.total(), file.kept, file.scrutiny["unreviewed"]
    return [_code(file.path), *map(str, counts), ", ".join(map(_code, file.flags))]


def _table(headings: list[str], alignment: str, rows: list[list[str]]) -> str:
    # A bar ends a cell even in code. Some readers count a backslash before an escaped one, so that is spelled out.
    cells = ([cell.replace("\\|", "\\x5c|").replace("|", "\\|") for cell in row] for row in (headings, *rows))
    head, *body = (f"| {' | '.join(row)} |" for row in cells)
    return "\n".join([head, f"|{alignment}|", *body])


def _code(text: str) -> str:
    ticks, space = _more_ticks_than(text, 1), " " if "`" in text else ""
    return f"{ticks}{space}{one_line(text)}{space}{ticks}"


def _code_block(text: str) -> str:
    fence = _more_ticks_than(text, 3)
    return f"{fence}text\n{visible(text).strip()}\n{fence}"


def _more_ticks_than(text: str, least: int) -> str:
    return "`" * max([least, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
