"""The programs that a command line would run, each with its arguments and its folder.

It follows `cd`, variables that the line itself sets, loops, wrappers such as `sudo`, and scripts given to a shell.
"""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from house_lsp import limits
from house_lsp.rules.shell.steps import Call, Joint, Loop, Step, Subshell, plain_steps
from house_lsp.rules.shell.words import UNKNOWN, Glob, expand, unquote
from house_lsp.tuples import NamedTuple

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_DECLARING = ("export", "local", "declare", "readonly", "typeset")
# Programs that run the rest of their arguments, each with those of its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("builtin", "command", "exec", "nohup", "setsid", "time", "coproc"), ""),
    "env": "-u",
    "nice": "-n",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g",
    "timeout": "-k -s",
    "xargs": "-I -n -P -L -d",
}
_DETACHING = ("setsid", "coproc", "tmux", "screen", "pm2", "daemonize", "start-process", "start-job")
# The line, a script in it, and a script in that.
_DEEPEST = 3
# Loops and variables multiply a line's words. Past this many characters in all, the rest isn't followed.
_MOST_FOLLOWED = 4 * limits.COMMAND_CHARACTERS


class SimpleCommand(NamedTuple):
    """One run of a program. Its words and its folder may hold `UNKNOWN`. Unless `is_sure`, it may have been misread."""

    words: Sequence[str]
    folder: str
    outputs: Sequence[str] = ()
    is_sure: bool = True
    input: str = ""  # its here-document
    needs_success: bool = False  # whether it runs only if the command before it succeeded
    needs_missing: str = ""  # a file that must be missing for it to run, as after `[ -f FILE ] ||`

    @property
    def program(self) -> str:
        return program_name(self.words[0]) if self.words else ""

    def path(self, word: str) -> str:
        """The absolute path that one of its words means."""
        return _joined(self.folder, word)


class ParsedScript(NamedTuple):
    """What a line runs, in order. It `is_whole` if all of it was understood, and `detaches` if some may outlive it."""

    commands: Sequence[SimpleCommand]
    is_whole: bool
    detaches: bool


@lru_cache(maxsize=16)
def read_script(text: str, folder: str = "/", home: str = UNKNOWN) -> ParsedScript:
    """Read a line that starts in a folder. One that is too long or too tangled has no commands."""
    reader = _Reader(folder, home)
    reader.read(text, _DEEPEST)
    return ParsedScript(reader.commands, reader.is_whole, reader.detaches)


def program_name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _joined(folder: str, word: str) -> str:
    is_absolute = word.startswith("/") or word[1:3] == ":/"
    path = word if is_absolute else f"{folder.rstrip('/')}/{word}"
    if UNKNOWN in path:
        return UNKNOWN
    path = posixpath.normpath(path)
    return Glob(path) if isinstance(word, Glob) else path


class _Reader:
    """Follows steps as a shell would, without running any."""

    def __init__(self, folder: str, home: str) -> None:
        self.commands: list[SimpleCommand] = []
        self.is_whole, self.detaches = True, False
        self._variables = {"PWD": folder, "HOME": home}
        self._room = _MOST_FOLLOWED
        self._last = SimpleCommand((), folder)
        self._joint: Joint | None = None  # what the next command follows

    def read(self, text: str, depth: int) -> None:
        steps = None
        if depth and len(text) <= limits.COMMAND_CHARACTERS and (steps := plain_steps(text)) is None:
            from house_lsp.rules.shell.syntax import parse_steps  # a cold hook before a plain line is spared the parser

            steps = parse_steps(text)
        self._follow(["garbled"] if steps is None else steps, depth)

    def _follow(self, steps: Sequence[Step], depth: int) -> None:
        for step in steps:
            self._room -= 1 + len(self._variables)
            if self._room < 0:
                self.is_whole = False
                return
            if isinstance(step, Call):
                self._call(step, depth)
            elif isinstance(step, Subshell):
                outer = dict(self._variables)
                self._follow(step.steps, depth)
                self._variables = outer
            elif isinstance(step, Loop):
                for value in self._expanded(step.values) or [UNKNOWN]:
                    self._variables[step.variable] = value
                    self._follow(step.steps, depth)
            elif step == "detached":
                self.detaches = True
            elif step == "garbled":
                self.is_whole = False
            else:
                self._joint = step

    def _call(self, call: Call, depth: int) -> None:
        spelled = list(call.words[1:] if call.words and call.words[0] in _DECLARING else call.words)
        first = next((at for at, word in enumerate(spelled) if not _is_assignment(word)), len(spelled))
        if first == len(spelled):
            for name, _, value in (word.partition("=") for word in spelled):
                self._room -= len(value)
                self._variables[name] = unquote(re.sub("^~/", "$HOME/", value), self._variables)
        words = self._unwrapped(self._expanded(spelled[first:]))
        outputs = self._expanded(call.outputs)
        command = SimpleCommand(words, self._variables["PWD"], outputs, self.is_whole, call.here_document)
        if self._joint:
            needs_success = self._joint != "||"
            command = command._replace(needs_success=needs_success, needs_missing=_missing(self._last, needs_success))
        self._last, self._joint = command, None
        script = _script_of(command)
        if command.outputs or (words and script is None):
            self.commands.append(command if script is None else command._replace(words=(), input=""))
        if script is not None:
            outer = dict(self._variables)
            self._room -= len(script)
            self.read(script, depth - 1)
            self._variables = self._variables if command.program == "eval" else outer
        elif command.program in ("cd", "pushd", "popd"):
            self._change_folder(command)
        elif command.program in ("read", "unset"):
            self._variables |= dict.fromkeys(words[1:], UNKNOWN)

    def _expanded(self, spelled: Sequence[str]) -> list[str]:
        words = []
        for word in spelled:
            if self._room < 0:
                self.is_whole = False
                break
            expansions = expand(word, self._variables)
            self._room -= len(word) + sum(map(len, expansions))
            words += expansions
        return words

    def _unwrapped(self, words: list[str]) -> list[str]:
        """The command that `sudo`, `env` and their like would run."""
        at = 0
        while at < len(words):
            program = program_name(words[at])
            self.detaches |= program in _DETACHING
            if program not in _WRAPPERS or words[at + 1 : at + 2] in (["-v"], ["-V"], ["-C"]):
                break
            at += 1
            while at < len(words) and (words[at].startswith("-") or _is_assignment(words[at])):
                at += 2 if words[at] in _WRAPPERS[program].split() else 1
            at += program == "timeout"  # its duration
            if program == "xargs":
                words = [*words, UNKNOWN]
        return words[at:]

    def _change_folder(self, command: SimpleCommand) -> None:
        targets = [word for word in command.words[1:] if word == "-" or not word.startswith("-")]
        if command.program == "popd" or targets == ["-"]:
            folder = self._variables.get("OLDPWD", UNKNOWN)
        else:
            folder = command.path(targets[0]) if targets else self._variables["HOME"]
        self._variables["OLDPWD"] = UNKNOWN if command.program == "popd" else command.folder
        self._variables["PWD"] = UNKNOWN if isinstance(folder, Glob) else folder


def _is_assignment(word: str) -> bool:
    name, sign, _ = word.partition("=")
    return bool(sign) and name.isidentifier()


def _missing(command: SimpleCommand, has_succeeded: bool) -> str:
    """A file that is known to be missing once a command has succeeded, or has failed."""
    match command.words:
        case ["test" | "[", "!", "-e" | "-f", word, *rest] if has_succeeded and rest in ([], ["]"]):
            return command.path(word)
        case ["test" | "[", "-e" | "-f", word, *rest] if not has_succeeded and rest in ([], ["]"]):
            return command.path(word)
    # In `a || b && c`, c also runs if a succeeded.
    return command.needs_missing if has_succeeded and command.needs_success else ""


def _script_of(command: SimpleCommand) -> str | None:
    """The text that a shell or `eval` is told to run."""
    arguments = command.words[1:]
    if command.program == "eval":
        return " ".join(arguments).replace(UNKNOWN, "$_")
    if command.program not in _SHELLS:
        return None
    for option, following in pairwise(arguments):
        if re.fullmatch(r"-[a-z]*c[a-z]?", option):
            return following.replace(UNKNOWN, "$_")
    return command.input if command.input and all(word.startswith("-") for word in arguments) else None
