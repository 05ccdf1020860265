"""Houses in which one thing has grown. Claude Code's hooks are called inside this process, so building is quick."""

import io
import itertools
import json
import random
from contextlib import redirect_stdout
from unittest.mock import patch

from house_lsp.agents.outside import hook
from house_lsp.gate.review import comments, keep
from house_lsp.gate.review.selection import Selection
from tests.support.workspace import Workspace

FILES = [f"src/part_{number}.py" for number in range(10)]
_STEPS = 50
_SOURCE = "".join(f"def step_{number}():\n    return {number}\n\n\n" for number in range(_STEPS))
_GIT = "git -c user.name=test -c user.email=test@example.invalid -c maintenance.auto=false"
_NUMBERS = itertools.count(1000)


class Conversation:
    """What Claude Code would send to `house hook claude`."""

    def __init__(self, ws):
        self.ws, self.id = ws, f"conversation-{next(_NUMBERS)}"

    def payload(self, event, **fields):
        return json.dumps({"session_id": self.id, "cwd": str(self.ws.root), "hook_event_name": event, **fields})

    def hook(self, event, **fields):
        """Returns what the hook printed."""
        stdin = io.TextIOWrapper(io.BytesIO(self.payload(event, **fields).encode()))
        with patch("sys.stdin", stdin), patch.object(hook.signals, "die_after"), redirect_stdout(io.StringIO()) as out:
            assert hook.main("claude") == 0
        return out.getvalue()

    def prompt(self, text):
        return self.hook("UserPromptSubmit", prompt=text)

    def edit(self, path):
        """Both hooks, around a change to one line."""
        old, new = rewritten_line(self.ws.read(path))
        given = {"file_path": str(self.ws.root / path), "old_string": old, "new_string": new}
        call = {"tool_name": "Edit", "tool_input": given, "tool_use_id": str(next(_NUMBERS))}
        answer = self.hook("PreToolUse", **call)
        assert '"allow"' in answer, answer
        self.ws.write(path, self.ws.read(path).replace(old, new))
        return self.hook("PostToolUse", **call)

    def turn(self, path):
        self.prompt(f"Change {path}, please.")
        self.edit(path)
        self.hook("Stop")


def rewritten_line(text):
    """One of a file's functions as it is, and with a result that none has had."""
    number = next(_NUMBERS)
    start = 4 * random.Random(number).randrange(_STEPS)
    head, body = text.splitlines(keepends=True)[start : start + 2]
    return head + body, f"{head}    return compute({number})\n"


def trace(number):
    """10 KB that Python might print of an error in the first file."""
    frames = (f'  File "{FILES[0]}", line {row}, in step_{row % _STEPS}\n    return {number}\n' for row in range(170))
    return f"Traceback (most recent call last):\n{''.join(frames)}ValueError: {number}\n"


def project(root):
    ws = Workspace(root)
    for path in FILES:
        ws.write(path, _SOURCE)
    ws.sh(f"git init -qb main && git add -A && {_GIT} commit -qm tree")
    return ws


def with_prompts(root, count):
    """One session, in which each prompt has an edit. All but the last are reviewed."""
    claude = Conversation(project(root))
    for number in range(count):
        claude.turn(FILES[number % len(FILES)])
        if number % 10 == 9:
            keep_all(claude.ws)
    return _with_one_change_waiting(claude)


def with_pasted_prompts(root, count):
    """Each prompt has 10 KB of a trace through the first file, which no agent has changed yet."""
    claude = Conversation(project(root))
    for number in range(count):
        claude.prompt(f"Why does this fail?\n\n{trace(number)}")
        claude.hook("Stop")
    claude.turn(FILES[1])
    return claude


def with_sessions(root, count):
    """Each has had one prompt with an edit, which is reviewed, and has ended."""
    ws = project(root)
    for number in range(count):
        (claude := Conversation(ws)).turn(FILES[number % len(FILES)])
        claude.hook("SessionEnd", reason="clear")
        if number % 10 == 9:
            keep_all(ws)
    return _with_one_change_waiting(Conversation(ws))


def with_open_sessions(root, count):
    """Each has made a file of its own, which is reviewed, and is still in its turn."""
    ws = project(root)
    for number in range(count):
        claude, path = Conversation(ws), f"notes/{number}.txt"
        given = {"file_path": str(ws.root / path), "content": "notes\n"}
        call = {"tool_name": "Write", "tool_input": given, "tool_use_id": str(next(_NUMBERS))}
        claude.prompt(f"Write {path}")
        claude.hook("PreToolUse", **call)
        ws.write(path, "notes\n")
        claude.hook("PostToolUse", **call)
    return _with_one_change_waiting(Conversation(ws))


def with_comments(root, count):
    """They are spread over the files, and the agent has heard them."""
    claude = Conversation(project(root))
    for path in FILES:
        claude.turn(path)
    for number in range(count):
        comments.comment(
            claude.ws.house, FILES[number % len(FILES)], 1 + number % 200, f"Remark {number}: why is this so?", "test"
        )
        if number % 10 == 9:
            claude.prompt("See my remarks.")
            claude.hook("Stop")
    return _with_one_change_waiting(claude)


def with_worktrees(root, count):
    """An agent has changed a file in each, and the change is reviewed. Returns the agent of the main checkout."""
    ws = project(root / "main")
    for number in range(count):
        ws.sh(f"git worktree add -q ../{number}")
        other = Workspace(root / str(number))
        Conversation(other).turn(FILES[number % len(FILES)])
        keep_all(other)
        other.house.close()
    return _with_one_change_waiting(Conversation(ws))


def with_grants(root, count):
    """One session, in which the person has said yes to each of so many files."""
    claude = Conversation(ws := project(root))
    claude.prompt("Go on.")
    session = ws.session()
    (session.id,) = (known.id for known in ws.house.views.sessions() if known.agent == "claude")
    for number in range(count):
        ws.write(f"more/{number}/file.txt", "before\n")
        ws.approve(session.implement(f"more/{number}/file.txt", "after\n").question, "file")
        claude.hook("PostToolBatch", tool_calls=[])
    claude.hook("Stop")
    return _with_one_change_waiting(claude)


def with_unseen_commits(root, count):
    """An agent has changed every file. The person has since made so many commits, and the last takes most files."""
    claude = Conversation(ws := project(root))
    claude.prompt("Tidy the src/ folder.")
    for path in FILES:
        claude.edit(path)
    claude.hook("Stop")
    own = f"for n in $(seq {count - 1}); do echo $n >> notes.txt && git add notes.txt && {_GIT} commit -qm $n; done"
    ws.sh(f"{own} && {_GIT} commit -qm agents {' '.join(FILES[2:])}")
    return claude


def keep_all(ws):
    keep.keep(ws.house, Selection(), "test")


def _with_one_change_waiting(claude):
    if claude.ws.house.history.oldest_waiting():
        keep_all(claude.ws)
    claude.turn(FILES[1])
    return claude
