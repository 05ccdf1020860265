"""The traces, logs and diffs that a person pasted into a request, as against their own words."""

import re
from collections.abc import Iterator

_FENCES = ("```", "~~~")
_OPENS = r"\s*+(?:`{3,}+|~{3,}+)[^`]*+$"
_OUTPUT_TAGS = (
    "",
    "text",
    "txt",
    "plain",
    "plaintext",
    "console",
    "log",
    "output",
    "diff",
    "patch",
    "sh",
    "bash",
    "shell",
)

# How a line of a program's output begins, less its indent.
_OUTPUT = r"""(?x)
    Traceback\ \( | File\ "[^"]++",\ line\ \d | During\ handling\ of | The\ above\ exception  # Python
  | (?:FAILED|ERROR|PASSED|FAIL|PASS|WARN|WARNING|INFO|DEBUG|FATAL)\b | E\ {3} | [=_]{3} | rootdir:
  | \S++\ (?:[.FEsx]++\ ++\[|PASSED|FAILED|ERROR)
  | at\ (?:async\ |new\ )?[^\s(]++(?:\ \[as\ \w++\])?\ ?\( | at\ \S+:\d++\s*+$ | [❯●✕×]\  # Node, the JVM, .NET
  | Caused\ by: | Exception\ in\ thread | npm\ (?:ERR!|error) | [ew]:\ \S+\.kts?\b
  | panic: | goroutine\ \d | thread\ '[^']*+'[^']*?\ panicked | -->\ | \d*+\ *+\|  # Go, Rust
  | (?:from\ |\#\ |rspec\ )\S+:\d | \#\d++\ \S+\(\d | (?:PHP\ )?(?:Fatal|Parse)\ error:  # Ruby, PHP
  | (?:[Ee]rror|[Ww]arning|fatal)(?:\[\w++\]|\ [A-Z]++\d++)?:
  | (?:Uncaught\ )?[\w.$]*(?:Error|Exception)(?:\ \[\w++\])?:
  | \S+?(?::\d++(?::|\s*+$|\ \+0x)|\(\d++,\d++\):) | In\ file\ included\ from  # compilers
  | \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d | \[?\d\d:\d\d:\d\d | \[(?:ERROR|WARN|WARNING|INFO|DEBUG|error|warn|info)\] | \$\ \S
  | diff\ -- | index\ \w++\.\. | (?:---|\+\+\+)\ \S | @@\  | (?:modified|deleted|new\ file|renamed):\ {2}
  | (?:rename|copy)\ (?:from|to)\ \S++\s*+$ | (?:new|deleted)\ file\ mode | similarity\ index | Binary\ files
"""
_HUNK = ("@@ ", "--- ", "+++ ")
# No marker lies further into a line than this.
_LONGEST = 400

_ASKS = (
    r"(?im)[?？](?!\S)|(?:^|[.!:,]\s)\W{0,4}(?:please\s)?"
    r"(?:why|what|how|where|which|explain|tell\sme|any\sidea|help\sme\sunderstand|i\swonder)\b"
)
_CHANGES = (
    "fix|repair|mend|resolve|solve|correct|patch|change|edit|update|modify|rewrite|refactor|make|add|remove|delete"
    "|implement|handle|address|apply|revert|rename|replace|debug|get|sort|clean|stop|silence|take\\scare|deal"
)
# A verb of change where it gives an order, and not in "what does this change do?" or "how would I fix it?".
_ORDERS = (
    r"(?im)(?:^|[.!?:;,]\s|\s[-–—]\s|\b(?:please|pls|and|then|just|now|let['’]?s|(?:can|could|would|will)\s(?:you|we)"
    rf"|you\sto|need\sto|help(?:\sme)?|try\sto)\s)\W{{0,4}}(?:{_CHANGES})\b(?![./-]\w)"
)


def pasted_lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line with its end, and whether it was pasted."""
    lines = iter(text.splitlines(keepends=True))
    # What a line may begin with, to carry on the output above it.
    carries: tuple[str, ...] = ()
    for line in lines:
        if re.match(_OPENS, line):
            yield from _fenced(line, lines)
        elif line.startswith(_HUNK):
            carries = (" ", "\t", "+", "-")
            yield line, True
        elif line.startswith(carries) or _is_output(line):
            carries = carries or (" ", "\t", ">")
            yield line, True
        else:
            carries = ()
            yield line, False


def own_words(text: str) -> str:
    """The request with spaces in place of what was pasted, so that positions carry over."""
    return "".join("\n".rjust(len(line)) if pasted else line for line, pasted in pasted_lines(text))


def only_asks(words: str) -> bool:
    """Whether a person's own words put a question, and order no change."""
    return bool(re.search(_ASKS, words)) and not re.search(_ORDERS, words)


def _fenced(opening: str, lines: Iterator[str]) -> Iterator[tuple[str, bool]]:
    """A block of code is the person's own, unless it holds output."""
    block = [opening]
    for line in lines:
        block.append(line)
        if line.lstrip().startswith(_FENCES):
            break
    pasted = opening.strip().lstrip("`~").lower() in _OUTPUT_TAGS or any(map(_is_output, block))
    return ((line, pasted) for line in block)


def _is_output(line: str) -> bool:
    return bool(re.match(_OUTPUT, line.lstrip()[:_LONGEST]))
