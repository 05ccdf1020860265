"""Questions and reasons in words for someone who is in the middle of other work, and has read no manual."""

from collections.abc import Sequence

from house_lsp.rules.change import Change
from house_lsp.rules.decision.outcome import Decision
from house_lsp.rules.flags.masking import masked
from house_lsp.rules.states import Scope
from house_lsp.rules.text import clip, counted
from house_lsp.tuples import NamedTuple

MOST_NAMED = 3
# An earlier prompt is named by its opening.
_PROMPT_READ, _PROMPT_SHOWN = 400, 30

MEANINGS = {
    "outside": "it is outside the workspace",
    "protected": "it is a protected file, such as .env",
    "unsaved": "an editor had unsaved changes to it",
    "excluded": "you said no to it, or to leave it alone",
    "config": "house.toml had a mistake",
    "flagged": "the change looked risky, as when it removes a test",
    "collides": "it replaced lines that another agent was still working on",
    "discards": "it threw away uncommitted work that wasn't the agent's",
    "sweeps": "it would stash, stage or commit another agent's lines",
    "publishes": "it would push a change that you hadn't yet kept",
    "confirmed": "you said yes to the command",
    "takes_back": "the agent took back its own change",
    "moves": "a file moved to a free place",
    "creates": "it is a new file",
    "named": "your prompt mentioned it",
    "approved": "an earlier yes covered it",
    "brought": "the agent made the file itself",
    "repair": "the agent mended its own rejected text",
    "companion": "it is the test, source or lock file of one that the agent may change",
    "agreed": "the agent proposed it, and you said to go ahead",
    "remembered": "it was trusted to another session on this branch in the last seven days",
    "policy": "house.toml allows it",
    "ignored": "git ignores it, and its earlier bytes are kept",
    "background": "it also changes between commands, so something else is writing it",
    "deferred": "your prompt didn't mention it, so it was left for your review",
    "paused": "the house was paused",
    "target_not_named": "your prompt didn't mention it",
    "mode_ask": "the mode was ask",
}
_COVERS = {
    "once": "this one change",
    "file": "{files} for the rest of the session",
    "prompt": "{files}, and the agent's edits to other files until your next prompt",
}
# By a decision's reason, or else by its cause.
_BECAUSE = {
    "protected": "You are asked about every change to {}, as with any protected file",
    "unsaved": "An editor has unsaved changes to {}",
    "config": "house.toml has a mistake, so you are asked about every change until it is mended",
    "mode_ask": "The mode is ask, so you are asked about every change",
    "denial": "You said no to {} earlier",
    "fence": "Your prompt limits the work to certain files, and doesn't mention {}",
    "changed_since": "Your prompt didn't mention {}, and someone has changed what the agent wrote there",
    "another_session": "Your prompt didn't mention {}, which another session created",
}


class AskedFile(NamedTuple):
    """One file of a question. `lines` are those added and removed, where they are known."""

    change: Change
    decision: Decision
    grave: bool
    flags: Sequence[str]
    lines: tuple[int, int] | None = None


def question(agent: str, files: Sequence[AskedFile], more: int, command: str, happened: bool) -> list[str]:
    """Its sentences, with no full stops: what the agent wants or did, why the person is asked, and the flags."""
    moved = {file.change.moved_from for file in files}
    deeds = [_deed(file, happened) for file in files if file.change.after or file.change.path not in moved]
    if more:
        deeds.append(f"{counted(more, 'more file')} changed" if happened else f"change {counted(more, 'more file')}")
    ran = quoted_command(command)
    if happened and not command:
        opening = f"In an edit by {agent}, {_joined(deeds, 'and')}"
    elif happened:
        opening = f"While {agent} ran {ran}, {_joined(deeds, 'and')}"
    else:
        opening = (
            f"{agent[:1].upper()}{agent[1:]} wants to {_joined(deeds, 'and')}{f', by running {ran}' if command else ''}"
        )
    alone = len(files) == 1 and not more
    reasons: dict[str, list[str]] = {}
    for file in files:
        reasons.setdefault(_because(file), []).append("it" if alone else file.change.path)
    flags = [
        f"The change{'' if alone else f' to {file.change.path}'} {_joined(file.flags, 'and')}"
        for file in files
        if file.flags
    ]
    return [opening, *(said.format(_joined(names, "or")) for said, names in reasons.items() if said), *flags]


def quoted_command(command: str) -> str:
    """A command as a question quotes it. It is masked first, since half a token would no longer be recognised."""
    return f"`{clip(' '.join(masked(command).split()), 80)}`"


def with_nothing_unsaved(message: str) -> str:
    """A question's message, for when the unsaved text that it may speak of has been saved or discarded."""
    return message.replace(_BECAUSE["unsaved"].format(""), "You are asked because, at the time, you hadn't saved ")


def covers(scope: Scope, count: int, happened: bool = False) -> str:
    """What a yes to a question about so many files covers."""
    what = _COVERS[scope].format(files="this file" if count == 1 else "these files")
    return f"{'Keeping it' if happened else 'A yes'} covers {what}"


def quotation_of_ban(words: str, earlier_prompt: tuple[int, str] | None = None) -> str:
    """A clause that quotes a ban. One from an earlier prompt comes with that prompt's number and text."""
    if earlier_prompt is None:
        return f'your prompt said "{words}"'
    number, text = earlier_prompt
    opening = clip(" ".join(text[:_PROMPT_READ].split()), _PROMPT_SHOWN)
    return f'your earlier prompt {number} ("{opening}") said "{words}"'


def _deed(file: AskedFile, happened: bool) -> str:
    change, (added, removed) = file.change, file.lines or (0, 0)
    path, size = change.path, f" (+{added} −{removed})" if added or removed else ""
    if change.after is None:
        verbs, size = (f"delete {path}", f"{path} was deleted"), f" ({counted(removed, 'line')})" if removed else ""
    elif change.moved_from:
        over = ", replacing the file there" if change.before else ""
        verbs = f"move {change.moved_from} to {path}{over}", f"{change.moved_from} was moved to {path}{over}"
    elif change.after.is_link:
        verbs, size = (f"make {path} a link", f"{path} was made a link"), ""
    elif change.before is None:
        verbs, size = (f"create {path}", f"{path} was created"), f" ({counted(added, 'line')})" if added else ""
    elif change.before.digest == change.after.digest:
        verbs = f"change the permissions of {path}", f"the permissions of {path} were changed"
    else:
        verbs = f"edit {path}", f"{path} was edited"
    return verbs[happened] + size


def _because(file: AskedFile) -> str:
    """Why the person is asked, with `{}` for the files of which it is true."""
    reason, cause = file.decision.reason, file.decision.cause
    if quotation := file.decision.quotation:
        return (quotation[0].upper() + quotation[1:]).replace("{", "{{").replace("}", "}}")
    if reason in ("collides", "discards"):
        return f"{file.change.path} {file.decision.why}".replace("{", "{{").replace("}", "}}")
    if reason == "target_not_named" and file.grave:
        return "Your prompt didn't name {}"
    usual = "Your prompt didn't mention {}" if reason == "target_not_named" else ""
    return _BECAUSE.get(reason) or _BECAUSE.get(cause, usual)


def _joined(parts: Sequence[str], word: str) -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else parts[0]
