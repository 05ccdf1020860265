"""What a shell makes of one word: its quotes, its variables and its braces."""

import re
from collections.abc import Mapping

# Stands in a word for what only running the command would tell, such as `$(mktemp)`. No real word can hold it.
UNKNOWN = "\0"

_SPECIAL = frozenset("'\"\\$`{~*?[(")
_PIECE = r"""(?s)'[^']*'|\$'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\\.|\$\w+|\$\{\w+\}|\$\(pwd\)|[^'"\\$`(]+|."""
_QUOTED_PIECE = r"(?s)\\.|\$\w+|\$\{\w+\}|\$\(pwd\)|[^\\$`]+|."
_MOST_ALTERNATIVES = 64
_LONGEST_VALUE = 4096


class Glob(str):
    """A word with a wildcard outside its quotes, which the shell replaces with the files that match."""

    __slots__ = ()


def expand(spelled: str, variables: Mapping[str, str]) -> list[str]:
    """The words that a program gets for one word of a command."""
    if _SPECIAL.isdisjoint(spelled):
        return [spelled]
    if spelled == "~" or spelled.startswith("~/"):
        spelled = "${HOME}" + spelled[1:]
    if re.fullmatch(r"\$\w+|\$\{\w+\}", spelled):
        return [Glob(word) if _has_wildcard(word) else word for word in _value(spelled, variables).split()]
    return [unquote(alternative, variables) for alternative in _alternatives(spelled)]


def unquote(spelled: str, variables: Mapping[str, str]) -> str:
    """One word without its quotes, and with the values of its variables."""
    pieces = _without_quotes(re.findall(_PIECE, spelled), variables)
    word = "".join(pieces)
    return Glob(word) if any(isinstance(piece, Glob) for piece in pieces) else word


def _without_quotes(pieces: list[str], variables: Mapping[str, str]) -> list[str]:
    found: list[str] = []
    for piece in pieces:
        if piece in ("$", "`", "(", "'", '"'):
            return [*found, UNKNOWN]
        if piece.startswith(("'", "$'")):
            found.append(piece.removeprefix("$")[1:-1])
        elif piece.startswith('"'):
            found += _between_double_quotes(piece[1:-1], variables)
        elif piece.startswith("\\"):
            found.append(piece[1:].strip("\n"))
        elif piece.startswith("$"):
            found.append(_value(piece, variables))
        else:
            found.append(Glob(piece) if _has_wildcard(piece) else piece)
    return found


def _between_double_quotes(text: str, variables: Mapping[str, str]) -> list[str]:
    found: list[str] = []
    for piece in re.findall(_QUOTED_PIECE, text):
        if piece in ("$", "`"):
            return [*found, UNKNOWN]
        if piece.startswith("$"):
            found.append(_value(piece, variables))
        elif piece in ('\\"', "\\\\", "\\$", "\\`", "\\\n"):
            found.append(piece[1:].strip("\n"))
        else:
            found.append(piece)
    return found


def _value(reference: str, variables: Mapping[str, str]) -> str:
    value = variables.get("PWD" if reference == "$(pwd)" else reference.strip("${}"), UNKNOWN)
    return value if len(value) <= _LONGEST_VALUE else UNKNOWN


def _has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def _alternatives(spelled: str) -> list[str]:
    """`a.{js,css}` is two words. A word with quotes is left whole, since its braces may be text."""
    if "{" not in spelled or "'" in spelled or '"' in spelled:
        return [spelled]
    words = [""]
    for number, part in enumerate(re.split(r"(?<![$\\])\{([^{},]*+,[^{}]*+)\}", spelled)):
        choices = part.split(",") if number % 2 else [part]
        if len(words) * len(choices) > _MOST_ALTERNATIVES:
            return [UNKNOWN]
        words = [word + choice for word in words for choice in choices]
    return words
