"""Where a path begins and ends in what people type."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

_OPENERS = "\"'`([{<“‘«"
_CLOSERS = "\"'`)]}>”’».,;:!?"
_LINE_NUMBER = r"(?::\d+(?:-\d+)?){1,2}$|#L\d.*"
_FOLDER_END = rf"[{re.escape(_CLOSERS)}]*+(?:\s|$)|[,;\"`，。、]"
_URL = r"\bhttps?://[^\s)>\"`]*"
_FILE_URI = r"\bfile:(?://(?:localhost)?)?(/[^\s>\"`]*)"
_ENCODED_LINK = r"\]\(<?([^\s)>%\]]*+%[^\s)>]*+)"
_STARRED = r"(?<![\w/*.])(\*\*?)([^\s*/.][^*\n]*?)(?<![\s/.])\1(?![\w/*]|\.\w)"
_UNDERSCORED_NO = r"(?i)(?<!\S)__?((?:do )?not|don['’]t|never)__?(?!\S)"


class Hit(NamedTuple):
    """A place in the request. One that isn't `sure` is enough to exclude a file, but not to name it."""

    at: int
    sure: bool = True


def plain(text: str, root: str, links: Mapping[str, str]) -> str:
    """The request with every path in one spelling: composed, with `/`, and relative to the root."""
    text = unicodedata.normalize("NFC", _with_targets(_spelled(text), links))
    inside = re.escape(unicodedata.normalize("NFC", root.removesuffix("/")))
    return re.sub(rf"(?i)(?<![\w./]){inside}/", "./", text)


def candidates(text: str) -> set[str]:
    """The tokens that could lead through a link."""
    return {_unnumbered(token) for _, token in path_tokens(_spelled(text))}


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
    return bool(re.compile(_FOLDER_END).match(text, at))


def _joins(character: str) -> bool:
    return _is_letter(character) or character in "/-~+%$@*"


def _is_letter(character: str) -> bool:
    """Chinese and Japanese put no space around a path, so their letters don't extend one."""
    return (character.isalnum() or character == "_") and unicodedata.east_asian_width(character) != "W"


def _spelled(text: str) -> str:
    if "file:" in text:
        from urllib.parse import unquote

        text = re.sub(_FILE_URI, lambda uri: unquote(uri[1]), text)
    if "://" in text:
        text = re.sub(_URL, "", text)
    if "](" in text and "%" in text:
        from urllib.parse import unquote

        # Both spellings, since a file's name may hold a real `%20`.
        text = re.sub(_ENCODED_LINK, lambda link: f"]({unquote(link[1])} {link[1]}", text)
    # Markdown's emphasis is no pattern, and no part of a word.
    if "*" in text:
        text = re.sub(_STARRED, r"\2", text)
    if "_" in text:
        text = re.sub(_UNDERSCORED_NO, r"\1", text)
    return unicodedata.normalize("NFC", text).replace("\\", "/").replace("\r\n", "\n")


def _unnumbered(token: str) -> str:
    return re.sub(_LINE_NUMBER, "", token)


def _with_targets(text: str, links: Mapping[str, str]) -> str:
    parts, done = [], 0
    for at, token in path_tokens(text) if links else ():
        if (link := _unnumbered(token)) in links:
            parts += [text[done:at], f"./{links[link]}"]
            done = at + len(link)
    return "".join([*parts, text[done:]])
