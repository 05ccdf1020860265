"""The traces, logs and diffs that a person pasted into a request, as against their own words."""

import re
from collections.abc import Iterator
from itertools import groupby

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
  | panic: | goroutine\ \d | thread\ '[^']*+'[^']*?\ panicked | -->\ | \d*+\ *+\|(?!.*\|\s*+$)  # Go, Rust
  | (?=[\w/-]++\.)\S+\((?:0x|\{0x|\.\.\.\)|\)\s*+$)
  | (?:from\ |\#\ |rspec\ )\S+:\d | \#\d++\ \S+\(\d | (?:PHP\ )?(?:Fatal|Parse)\ error:  # Ruby, PHP
  | (?:[Ee]rror|[Ww]arning|fatal)(?:\[\w++\]|\ [A-Z]++\d++)?:
  | (?:Uncaught\ )?[\w.$]*(?:Error|Exception)(?:\ \[\w++\])?:
  | \S+?(?::\d++(?::\d++)?+(?::|\ \+0x|\ -\ error)|\(\d++,\d++\):) | \.?/\S+:\d++\s*+$ | make(?:\[\d\])?:
  | In\ file\ included\ from  # compilers
  | \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d | \[?\d\d:\d\d:\d\d | \[(?:ERROR|WARN|WARNING|INFO|DEBUG|error|warn|info)\] | \$\ \S
  | diff\ -- | index\ \w++\.\. | (?:---|\+\+\+)\ \S | @@\  | (?:modified|deleted|new\ file|renamed):\ {2}
  | (?:rename|copy)\ (?:from|to)\ \S++\s*+$ | (?:new|deleted)\ file\ mode | similarity\ index | Binary\ files
"""
_HUNK = "@@ "
_INDENTS = (" ", "\t", ">")
# No marker lies further into a line than this.
_LONGEST = 400

# Output may begin on the line of the question.
_INLINE = r"[?:]\s++`?(?!\S+:\d++`?\s*+$)"

_QUESTION_WORDS = ("why", "what", "how", "where", "which", "explain", "tell me", "any idea", "help me understand")
_ASKS = rf"(?im)[?？](?!\S)|(?:^|[.!:,]\s)\W{{0,4}}(?:please\s)?(?:{'|'.join(_QUESTION_WORDS)})\b"
_CHANGES = (
    "fix|repair|mend|resolve|solve|correct|patch|change|edit|update|modify|rewrite|refactor|make|add|remove|delete"
    "|implement|handle|address|apply|revert|rename|replace|debug|get\\srid|sort|clean|stop|silence|take\\scare|deal"
)
# A verb of change where it gives an order, and not in "what does this change do?" or "how would I fix it?".
_ORDERS = (
    r"(?im)(?:^|[.!?:;,]\s|\s[-–—]\s|\b(?:please|pls|and|then|just|now|let['’]?s|you\sto|help(?:\sme)?|try\sto)\s)"
    rf"\W{{0,4}}(?:{_CHANGES})\b(?![./-]\w)"
    r"|(?<!how\s)\b(?:can|could|would|will)\s(?:you|we)\s(?:please\s)?+"
    r"(?!explain|tell|say|see|look|check|help|describe|take\sa\slook|find\sout|figure)"
)


def naming_words(text: str) -> str:
    """The request, less what was pasted into it if it only puts a question. Positions carry over."""
    stripped = text.strip().lower()
    may_hold_output = any(sign in stripped for sign in ("\n", "? ", ": "))
    may_ask = any(sign in stripped for sign in ("?", "？", *_QUESTION_WORDS))
    if not (may_hold_output and may_ask):
        return text
    words = own_words(text)
    only_asks = words != text and re.search(_ASKS, words) and not re.search(_ORDERS, words)
    return words if only_asks else text


def own_words(text: str) -> str:
    """The request with spaces in place of what was pasted, so that positions carry over."""
    parts = []
    for _, paragraph in groupby(_pieces(text), lambda piece: piece[0].lstrip()[:3] in ("", *_FENCES)):
        pieces = list(paragraph)
        output = [at for at, (_, pasted) in enumerate(pieces) if pasted]
        for at, (piece, pasted) in enumerate(pieces):
            # A log has lines of any shape between those that give it away.
            amid = output and output[0] < at < output[-1] and "? " not in f"{piece.rstrip()} "
            parts.append("\n".rjust(len(piece)) if pasted or amid else piece)
    return "".join(parts)


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """The text, mostly line by line, and whether each piece is output."""
    lines = iter(text.splitlines(keepends=True))
    # What a line may begin with, to carry on the output above it.
    continuations: tuple[str, ...] = ()
    for line in lines:
        if re.match(_OPENS, line):
            continuations = ()
            yield _read_block(line, lines)
        elif line.isspace():
            continuations = continuations and _INDENTS
            yield line, False
        elif line.startswith(continuations) or _is_output(line):
            continuations = (*_INDENTS, "+", "-") if line.startswith(_HUNK) else continuations or _INDENTS
            yield line, True
        else:
            starts = (found.end() for found in re.finditer(_INLINE, line[:_LONGEST]))
            at = next((start for start in starts if _is_output(line[start:])), None)
            continuations = _INDENTS if at else ()
            yield line[:at], False
            if at:
                yield line[at:], True


def _read_block(opening: str, lines: Iterator[str]) -> tuple[str, bool]:
    """A fenced block, and whether it is output. A block of code is the person's own, unless it holds output."""
    block = [opening]
    for line in lines:
        block.append(line)
        if line.lstrip().startswith(_FENCES):
            break
    return "".join(block), opening.strip().lstrip("`~").lower() in _OUTPUT_TAGS or any(map(_is_output, block))


def _is_output(line: str) -> bool:
    return bool(re.match(_OUTPUT, line.lstrip()[:_LONGEST]))
