"""`house prompts`."""

from typing import Annotated, Any

from house_lsp.cli.arguments import Option
from house_lsp.cli.context import Json, Root, emit, open_house, out, say, styled
from house_lsp.cli.printing import colour, when
from house_lsp.cli.review.diffing import page
from house_lsp.cli.review.selecting import Session
from house_lsp.cli.text import Text
from house_lsp.gate.history.prompts import PastPrompt, list_prompts_of_all_worktrees
from house_lsp.gate.history.times import moment_from
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.rules.text import clip, listed, one_line

_WIDTH_OF_A_PIPE = 400


def print_prompts(
    session: Session = None,
    since: Annotated[
        str | None, Option(metavar="WHEN", help="Only those since a time, such as 2h, 12:30 or yesterday.")
    ] = None,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """List your prompts, newest first, with what each changed."""
    moment = "" if since is None else moment_from(since)
    with open_house(root) as house:
        prompts = list_prompts_of_all_worktrees(house, session, moment)
    if as_json:
        emit(list(map(_as_json, prompts)))
    elif not prompts:
        say("You have given no prompt here since then." if moment else "No prompt has been given here yet.")
    elif out.is_terminal:
        page(out, [*(row for prompt in prompts for row in _rows(prompt, out.width)), _how_to_go_back(prompts)])
    else:
        print("\n".join(row.plain for prompt in prompts for row in _rows(prompt, _WIDTH_OF_A_PIPE)).rstrip())


def _rows(prompt: PastPrompt, width: int) -> list[Text]:
    about = [when(prompt.at), agent_title(prompt.agent)]
    if prompt.branch:
        about.append(f"on {prompt.branch}")
    if prompt.worktree:
        about.append(f"in {prompt.worktree}")
    words = one_line(" ".join(prompt.text[: 2 * _WIDTH_OF_A_PIPE].split())) or "(its words weren't recorded)"
    return [
        styled((f"{prompt.session} #{prompt.number}", "bold"), (f"  {one_line('  '.join(about))}", "dim")),
        styled(f"  {clip(words, max(20, width - 2))}"),
        _outcome(prompt),
        Text(),
    ]


def _outcome(prompt: PastPrompt) -> Text:
    if not prompt.files:
        return styled(("  changed no file", "dim"))
    parts = [(f"  +{prompt.added}", "green"), (f" −{prompt.removed}", "red")]
    parts.append((f"  {one_line(listed(list(prompt.files), 3))}", "dim"))
    if prompt.is_undone:
        parts.append(("  undone", "magenta"))
    elif prompt.unreviewed:
        parts.append((f"  {prompt.unreviewed} to review", "yellow"))
    if prompt.checked and prompt.checked.state != "unchecked":
        parts.append((f"  {one_line(clip(prompt.checked.text, 60))}", colour(prompt.checked.state)))
    return styled(*parts)


def _how_to_go_back(prompts: list[PastPrompt]) -> Text:
    latest = next((it for it in prompts if it.files and not it.is_undone and not it.worktree), None)
    if not latest:
        return Text()
    return styled(
        ("Go back to before one with ", "dim"), f"house undo --session {latest.session} --since {latest.number}"
    )


def _as_json(prompt: PastPrompt) -> dict[str, Any]:
    return {
        "session": prompt.session,
        "prompt": prompt.number,
        "at": prompt.at,
        "agent": prompt.agent,
        "branch": prompt.branch or None,
        "text": prompt.text,
        "files": list(prompt.files),
        "added": prompt.added,
        "removed": prompt.removed,
        "unreviewed": prompt.unreviewed,
        "checked": prompt.checked.state if prompt.checked else None,
        "undone": prompt.is_undone,
        "worktree": prompt.worktree or None,
    }
