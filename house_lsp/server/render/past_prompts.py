"""The prompts that a person has given, as a plugin lists them."""

from datetime import datetime

from house_lsp.gate.history.prompts import PastPrompt
from house_lsp.gate.review.cache import PromptId
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.rules.text import clip, counted, one_line, visible
from house_lsp.server.protocol.actions import Action, action
from house_lsp.server.protocol.arguments import CommitArguments, GoBackArguments, PromptArguments
from house_lsp.server.protocol.messages import PastPromptEntry
from house_lsp.server.protocol.uris import Addresses
from house_lsp.server.render.details import line_counts
from house_lsp.server.render.review_file import prompt_key
from house_lsp.workspace.git.dot_git import enclosing_repository

_MOST_REQUEST_CHARACTERS = 800
_MOST_REQUEST_LINES = 12


def date_in_words(at: str) -> str:
    """Such as "3 Mar 14:05", with the year if it isn't this one."""
    when = datetime.fromisoformat(at).astimezone()
    year = "" if when.year == datetime.now().year else f" {when.year}"
    return f"{when.day} {when:%b}{year} {when:%H:%M}"


def shown_request(text: str) -> str:
    """The start of a person's words, in their own lines, with what can't be seen spelled out."""
    lines = clip(text.strip(), _MOST_REQUEST_CHARACTERS).replace("\r\n", "\n").split("\n")
    if len(lines) > _MOST_REQUEST_LINES:
        lines[_MOST_REQUEST_LINES - 1 :] = ["…"]
    return visible("\n".join(lines))


def prompt_entry(addresses: Addresses, prompt: PastPrompt) -> PastPromptEntry:
    details = [agent_title(prompt.agent), f"prompt {prompt.number}", date_in_words(prompt.at), prompt.branch]
    if not prompt.files:
        details.append("no file changed")
    elif prompt.is_undone:
        details.append("undone")
    else:
        details += [counted(len(prompt.files), "file"), line_counts(prompt.added, prompt.removed)]
        details.append(f"{prompt.unreviewed:,} to review" if prompt.unreviewed else "")
    if prompt.checked and prompt.checked.state != "unchecked":
        details.append(clip(prompt.checked.text, 60))
    return PastPromptEntry(
        id=prompt_key(PromptId(prompt.session, prompt.number)),
        root=addresses.file(),
        session=prompt.session,
        number=prompt.number,
        at=prompt.at,
        title=one_line(clip(" ".join(prompt.text[:400].split()), 100)) or f"Prompt {prompt.number}",
        text=shown_request(prompt.text),
        detail=one_line(" · ".join(filter(None, details))),
        actions=_actions(addresses, prompt),
    )


def _actions(addresses: Addresses, prompt: PastPrompt) -> list[Action]:
    session, number, root = prompt.session, prompt.number, addresses.file()
    has_lines = bool(prompt.files) and not prompt.is_undone
    actions = [action("showPrompt", PromptArguments(session=session, prompt=number, root=root))] if has_lines else []
    actions.append(action("goBack", GoBackArguments(session=session, prompt=number, root=root)))
    if enclosing_repository(addresses.root):
        if has_lines:
            actions.append(action("commitPrompt", CommitArguments(session=session, prompt=number, root=root)))
        actions.append(action("commitSession", CommitArguments(session=session, root=root)))
    return actions
