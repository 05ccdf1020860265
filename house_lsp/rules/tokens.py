"""Where a path begins and ends in what people type."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

_OPENERS = "\"'`([{<“‘«"
_CLOSERS = "\"'`)]}>”’».,;:!?"


def plain(text: str, root: str, links: Mapping[str, str]) -> str:
    """The request with every path in one spelling: composed, with `/`, and relative to the root."""
    text = _spelled(text)
    for token in sorted(links, key=len, reverse=True):
        text = _with_target(text, token, links[token])
    inside = re.escape(unicodedata.normalize("NFC", root.rstrip("/")))
    return re.sub(rf"(?i)(?<![\w./]){inside}/", "./", text) if "/" in text else text


def candidates(text: str) -> set[str]:
    """The tokens that could lead through a link."""
    return {re.sub(r"(:\d+)+$|#L\d.*", "", token) for _, token in path_tokens(_spelled(text))}


def path_tokens(text: str) -> Iterator[tuple[int, str]]:
    """Each run without spaces, less the quotes and punctuation around it, with its position."""
    for run in re.finditer(r"[^\s,;\"`]+", text.replace("](", "] ")):
        token = run[0].lstrip(_OPENERS + "@")
        if bare := token.rstrip(_CLOSERS):
            yield run.end() - len(token), bare


def starts_token(text: str, at: int) -> bool:
    if text.endswith("@", 0, at):
        at -= 1
    return at == 0 or not (_joins(text[at - 1]) or text[at - 1] in ".#")


def ends_token(text: str, at: int) -> bool:
    after = text[at : at + 2]
    if after.startswith("."):
        return not (after[1:] and _is_letter(after[1]))
    if after.startswith("#"):
        return after.lower() == "#l"
    return not (after and _joins(after[0]))


def ends_folder(text: str, at: int) -> bool:
    """Stricter than `ends_token`, since whatever follows a slash may be a name, as in `app/[id].tsx`."""
    return bool(re.compile(rf"[{re.escape(_CLOSERS)}]*(?:\s|$)|[,;\"`，。、]").match(text, at))


def _joins(character: str) -> bool:
    return _is_letter(character) or character in "/-~+%$@*"


def _is_letter(character: str) -> bool:
    """Chinese and Japanese put no space around a path, so their letters don't extend one."""
    return (character.isalnum() or character == "_") and unicodedata.east_asian_width(character) != "W"


def _spelled(text: str) -> str:
    if "file:" in text:
        from urllib.parse import unquote

        text = re.sub(r"\bfile:(?://(?:localhost)?)?(/[^\s>\"`]*)", lambda uri: unquote(uri[1]), text)
    if "*" in text:  # Markdown's emphasis is no pattern.
        text = re.sub(r"(?<![\w/*.])(\*\*?)([^\s*/.][^*\n]*?)(?<![\s/.])\1(?![\w/*]|\.\w)", r"\2", text)
    return unicodedata.normalize("NFC", text).replace("\\", "/")


def _with_target(text: str, token: str, target: str) -> str:
    def replace(found: re.Match[str]) -> str:
        whole = starts_token(text, found.start()) and ends_token(text, found.end())
        return f"./{target}" if whole else token

    return re.sub(re.escape(token), replace, text)
