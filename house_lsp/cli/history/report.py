"""`house report`."""

from typing import Annotated, Any

from house_lsp.cli.arguments import Argument, Option
from house_lsp.cli.context import Json, Root, emit, err, open_house
from house_lsp.cli.history.markdown import as_markdown
from house_lsp.errors import UsageError
from house_lsp.gate.history.agent_trace import trace_record
from house_lsp.gate.history.branch_report import BranchReport, ReportedFile, branch_report
from house_lsp.gate.house import House
from house_lsp.gate.trust import project
from house_lsp.legs import checking
from house_lsp.rules.text import counted


def report(
    base: Annotated[
        str | None, Argument(metavar="[BASE]", help="What the branch will be merged into, if not the default branch.")
    ] = None,
    with_prompts: Annotated[bool, Option("--prompts", help="Include the words of your prompts.")] = False,
    format: Annotated[
        str, Option(metavar="markdown|agent-trace", help="Markdown, or an Agent Trace record.")
    ] = "markdown",
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Give an account of the agents' work on this branch, for its pull request."""
    if format not in ("markdown", "agent-trace"):
        raise UsageError(f"there is no format {format}. Give markdown or agent-trace.")
    with open_house(root) as house:
        account = branch_report(house, base)
        checks = checking.states_of_commit(house, account.uncommitted)
        why_no_checks = "" if checks else _why_no_checks(house)
    if format == "agent-trace":
        emit(trace_record(account, with_prompts=with_prompts))
    elif as_json:
        document = {"base": account.base, "files": list(map(_file_as_json, account.files))}
        where = {"folder": account.folder} if account.folder else {}
        document["checks"] = [{"name": name, "state": state, **where} for name, state in checks.items()]
        emit(document | ({"prompts": _prompts_as_json(account)} if with_prompts else {}))
    else:
        print(as_markdown(account, checks, with_prompts=with_prompts, why_no_checks=why_no_checks), end="")
    if account.uncommitted and not as_json:
        err.print(f"This leaves out what isn't committed, in {counted(len(account.uncommitted), 'file')}.")


def _why_no_checks(house: House) -> str:
    """Nothing, if there are none. A report is published, so this quotes neither a setting nor a private path."""
    if checking.config_error(house):
        return "Nothing is known of them, since house.toml is broken."
    if project.waits_for_trust(house) and house.project_settings().get("capabilities"):
        return "None can run, since house.toml isn't trusted here yet."
    return ""


def _file_as_json(file: ReportedFile) -> dict[str, Any]:
    scrutiny = file.scrutiny
    counts = {"agentLines": scrutiny.total(), "kept": file.kept, "unreviewed": scrutiny["unreviewed"]}
    return {"path": file.path, **counts, "flags": file.flags, "lines": len(file.added), "unknown": file.unknown}


def _prompts_as_json(account: BranchReport) -> list[dict[str, Any]]:
    return [
        {"session": origin.session, "prompt": origin.prompt, "agent": origin.agent, "text": origin.request}
        | {"lines": count}
        for origin, count in account.prompts
    ]
