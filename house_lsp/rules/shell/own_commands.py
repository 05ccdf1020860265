"""Which of the house's own commands an agent's shell may run: those that only read, and a commit of its own lines.

This stops a model that helps itself. It is no defence against one that hides what it runs.
"""

import re
from collections.abc import Sequence

from house_lsp.rules.shell.read_only import is_reader
from house_lsp.rules.shell.script import SimpleCommand, program_name, read_script

_READING = "diff show status log prompts blame why report pending stats grants doctor mode help"
# Where `house` may be only an argument, as in `make house clean`, these are known for what they are.
_KNOWN = """approve deny answer review undo redo keep comment revoke init uninstall gc hook run stop lsp demo mode
    doctor pause resume commit"""
_BEFORE_A_PROGRAM = ("-m", "--", "run", "uvx")
_MOST_ARGUMENTS = 11
_MOST_LINES = 100


def forbidden(line: str, session: str = "") -> str:
    """The first command of the house that a session's shell line runs and mayn't, or nothing."""
    if "house" not in line.lower():
        return ""
    line = re.sub(r"(?i)\\(?=house\.exe\b)", "/", line)  # PowerShell's paths would lose their backslashes
    commands = read_script(line).commands
    if not commands:  # it is too long to read as a whole
        parts = [part for part in line.splitlines() if "house" in part][-_MOST_LINES:]
        commands = [command for part in parts for command in read_script(part).commands]
    return next(filter(None, (_forbidden_in(command, session) for command in commands)), "")


def refusal_of(verb: str, session: str) -> str:
    """What an agent is told in place of a command that is forbidden."""
    if verb == "commit":
        return f"You may commit only your own lines, with `house commit --session {session} -m MESSAGE`."
    return f"Only the person may run `house {verb}`. Tell them what you need."


def _forbidden_in(command: SimpleCommand, session: str) -> str:
    words = () if is_reader(command._replace(outputs=())) else command.words
    for at, word in enumerate(words):
        name, arguments = program_name(word), words[at + 1 : at + 1 + _MOST_ARGUMENTS]
        runs = not at or words[at - 1] in _BEFORE_A_PROGRAM
        if name in ("house", "house_lsp") and (verb := _verb(arguments, runs)):
            is_own_commit = verb == "commit" and _sessions_among(words[at + 1 :]) == [session]
            return "" if session and is_own_commit else verb
        if name == "house-lsp" and runs and list(arguments[:1]) in ([], ["--stdio"]):
            return "lsp"
    return ""


def _sessions_among(arguments: Sequence[str]) -> list[str]:
    """The values of `--session`. A message that reads like that option is none."""
    sessions, rest = [], iter(arguments)
    for argument in rest:
        if argument in ("-m", "--message"):
            next(rest, "")
        elif argument == "--session":
            sessions.append(next(rest, ""))
        elif argument.startswith("--session="):
            sessions.append(argument.removeprefix("--session="))
    return sessions


def _verb(words: Sequence[str], runs: bool) -> str:
    given = [word for before, word in zip(["", *words], words, strict=False) if "--root" not in (before, word)]
    verb, *rest = [word for word in given if not word.startswith("-")] or [""]
    sets = (verb == "mode" and (rest or "--reset" in given)) or (verb == "doctor" and "--rebuild" in given)
    if (verb in _READING.split() and not sets) or given == [verb, "--help"]:
        return ""
    return verb if verb in _KNOWN.split() or (runs and re.fullmatch(r"[a-z][a-z-]*", verb)) else ""
