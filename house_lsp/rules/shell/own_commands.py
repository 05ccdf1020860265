"""Which of the house's own commands an agent's shell may run: those that only read, and no other.

This stops a model that helps itself. It is no defence against one that hides what it runs.
"""

import re

_READING = ("diff", "show", "status", "log", "why", "pending", "stats", "grants", "doctor", "mode", "help")
# Where `house` may be only a word, as in `grep house README.md`, these are known for what they are.
_KNOWN = """approve deny answer review undo redo keep comment revoke init uninstall gc hook run stop lsp demo mode
    doctor pause resume"""
_SHELL_WORD = r"""(?:[^\s;&|()<>`'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*+")++|[;&|()<>`\n]"""
_STARTS = ";&|(`\n"
_BEFORE_A_COMMAND = r"\w+=.*|-m|--|[{!]|env|sudo|exec|command|time|nohup|nice|xargs|then|else|do|if|while|run|uvx"
# The line, a script in it, and a script in that.
_DEEPEST = 3


def forbidden(command: str, depth: int = _DEEPEST) -> str:
    """The first command of the house that the shell line runs and that doesn't only read, or nothing."""
    command = re.sub(r"(?i)(\\?)\bhouse\.exe\b", lambda found: "/house" if found[1] else "house", command)
    if "house" not in command or not depth:
        return ""
    spelled = re.findall(_SHELL_WORD, command.replace("\\\n", ""))
    words = [re.sub(r"""\\(.)|['"]""", r"\1", word) for word in spelled]
    for at, word in enumerate(words):
        name = word.rpartition("/")[2]
        runs = not at or spelled[at - 1] in _STARTS or bool(re.fullmatch(_BEFORE_A_COMMAND, words[at - 1]))
        if name in ("house", "house_lsp") and (verb := _verb(words[at + 1 : at + 12], runs)):
            return verb
        if name == "house-lsp" and runs and words[at + 1 : at + 2] in ([], ["<"], ["|"], ["--stdio"]):
            return "lsp"
        # Quoted text is only text, unless a shell is told to run it.
        scripts = [spelled[at][1:-1]] if at and re.fullmatch(r"-\w*c|eval", words[at - 1]) else []
        scripts += re.split(r"\$\(|(?<!\\)`", spelled[at])[1:] if not spelled[at].startswith("'") else []
        if verb := next(filter(None, (forbidden(script, depth - 1) for script in scripts)), ""):
            return verb
    return ""


def _verb(words: list[str], runs: bool) -> str:
    end = next((at for at, word in enumerate(words) if word and word in f"{_STARTS})<>"), len(words))
    words = words[: end - 1] if words[end - 1 : end + 1] == ["2", ">"] else words[:end]
    given = [word for before, word in zip(["", *words], words, strict=False) if "--root" not in (before, word)]
    verb, *rest = [word for word in given if not word.startswith("-")] or [""]
    sets = (verb == "mode" and (rest or "--reset" in given)) or (verb == "doctor" and "--rebuild" in given)
    if (verb in _READING and not sets) or given == [verb, "--help"]:
        return ""
    return verb if verb in _KNOWN.split() or (runs and re.fullmatch(r"[a-z][a-z-]*", verb)) else ""
