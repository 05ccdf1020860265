"""A command line as a flat list of steps, with its words still as they were spelled."""

import re
from collections.abc import Sequence
from typing import Literal

from house_lsp.tuples import NamedTuple


class Call(NamedTuple):
    """Assignments, a program with its arguments, or both. `outputs` are the files that it is redirected into."""

    words: Sequence[str]
    outputs: Sequence[str] = ()
    here_document: str = ""


class Subshell(NamedTuple):
    """Steps whose `cd` and variables end with them."""

    steps: Sequence["Step"]


class Loop(NamedTuple):
    """Steps that run once for each value of a variable."""

    variable: str
    values: Sequence[str]
    steps: Sequence["Step"]


# What stands between a command and one that runs only if it succeeds, or only if it fails.
Joint = Literal["&&", "||", "then"]
JOINTS: dict[str, Joint] = {"&&": "&&", "||": "||", "then": "then"}
# "detached" follows what `&` puts in the background. What follows "garbled" may have been misread.
Step = Call | Subshell | Loop | Joint | Literal["detached", "garbled"]

_PLAIN_WORD = r"""(?:[^\s;&|<>()`$'"\\]|\\.|\$\w|'[^']*+'|"(?:[^"`$\\]|\\.|\$(?![({]))*+")++"""
_PLAIN_TOKEN = rf"#.*|\d?> ?/dev/null(?![^\s;&|])|2>&1|&&|\|\||[;|\n]|{_PLAIN_WORD}|\S"
_SEPARATORS = ("&&", "||", ";", "|", "\n")
_KEYWORDS = ("if", "for", "while", "until", "case", "select", "function", "{", "!", "[[")


def plain_steps(text: str) -> list[Step] | None:
    """The steps of a line that is only words, quotes, lists and pipes. None for any other.

    Most commands that only read are such lines, and loading the parser would slow their cold hook by a third.
    """
    steps: list[Step] = []
    words: list[str] = []
    for token in (found[0] for found in re.finditer(_PLAIN_TOKEN, f"{text}\n")):
        if token in _SEPARATORS:
            if words:
                steps.append(Call(words))
            if token in JOINTS:
                steps.append(JOINTS[token])
            words = []
        elif (len(token) == 1 and token in "&<>()`$'\"\\") or (token in _KEYWORDS and not words):
            return None
        elif not token.startswith("#") and not token.lstrip("0123456789").startswith(">"):
            words.append(token)
    return steps
