"""Command lines for others to run. Agents give a hook's to `sh`, and on Windows to PowerShell."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress

from house_lsp.platform import slashed

HOOKS_USE_POWERSHELL = sys.platform == "win32"

_QUOTES = "'‘’‚‛"  # PowerShell takes each of these for a quote
_POWERSHELL_WORD = rf"'(?:[^{_QUOTES}]|[{_QUOTES}]{{2}})*'|[\w-]+"
_POWERSHELL_CALL = rf"(?:try \{{ )?&((?: (?:{_POWERSHELL_WORD}))+)(?:;|$)"


def own_program() -> list[str]:
    """The words that start this house. An agent's PATH may not hold it."""
    script = os.path.abspath(sys.argv[0])
    if os.path.basename(script).removesuffix(".exe") == "house":
        return [slashed.of(f"{script.removesuffix('.exe')}.exe") if sys.platform == "win32" else script]
    return [slashed.of(sys.executable), "-P", "-m", "house_lsp"]


def hook_line(words: Sequence[str], message: str, status: int, *, as_one_command: bool = False) -> str:
    """Run the words. However they fail, even by being missing, say the message and exit with the status."""
    if HOOKS_USE_POWERSHELL:
        return powershell_line(words, message, status)
    return (sh_command if as_one_command else sh_line)(words, message, status)


def sh_line(words: Sequence[str], message: str, status: int) -> str:
    """`hook_line` for `sh`. The message must hold no `"`, `$` or backtick."""
    script = f'echo "{message}" >&2; exit {status}'
    return f"{shlex.join(words)} || {shlex.join(['sh', '-c', script])}"


def sh_command(words: Sequence[str], message: str, status: int) -> str:
    """`sh_line` as one command, so that input which is added to its end reaches the words.

    Braces would do that too, but not in fish, which may be the shell that runs the line.
    """
    return shlex.join(["sh", "-c", f'"$@" || {{ echo "{message}" >&2; exit {status}; }}', "sh", *words])


def powershell_line(words: Sequence[str], message: str, status: int) -> str:
    """`hook_line` for PowerShell, which would turn every failure into 1. Version 5.1 has no `||`."""
    call, say = powershell_call(words), f"[Console]::Error.WriteLine({_quoted(message)})"
    return f"try {{ {call}; if ($LASTEXITCODE -eq 0) {{ exit 0 }} }} catch {{}}; {say}; exit {status}"


def powershell_call(words: Sequence[str]) -> str:
    """The words alone, which unlike a whole line may follow a `|`."""
    return "& " + " ".join(word if re.fullmatch(r"[a-z_]+", word) else _quoted(word) for word in words)


def words_in(line: str) -> list[str]:
    """The words that a hook's line runs, whichever shell it was written for."""
    if call := re.match(_POWERSHELL_CALL, line):
        words = re.findall(_POWERSHELL_WORD, call[1])
        return [re.sub(f"([{_QUOTES}]).", r"\1", word[1:-1]) if word[0] == "'" else word for word in words]
    with suppress(ValueError):
        words = shlex.split(line)
        if words[:2] == ["sh", "-c"] and words[3:4] == ["sh"] and words[2].startswith('"$@" ||'):
            return words[4:]
        return words[: words.index("||")] if "||" in words else words
    return []


def usual_editor() -> str:
    return "notepad" if sys.platform == "win32" else "vi"


def usual_pager() -> str:
    """The pager to use if the person has set none. Windows' own shows neither colour nor UTF-8."""
    return "" if sys.platform == "win32" else "less"


def typed(words: Sequence[str]) -> str:
    """The words as part of a command for `subprocess.run(..., shell=True)`."""
    return " ".join(f'"{word}"' for word in words) if sys.platform == "win32" else shlex.join(words)


def _quoted(word: str) -> str:
    return "'" + re.sub(f"[{_QUOTES}]", r"\g<0>\g<0>", word) + "'"
