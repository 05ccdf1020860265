"""Where a path begins and ends in what people type."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

from house_lsp.tuples import NamedTuple

# The words after which files are an exception: from an order, so that they are banned, or from a ban.
EXCEPTS = ("except for", "except", "excluding", "exception of", "other than", "apart from", "aside from", "besides")
# These make one only after a word such as "anything", unlike "but fix tax.py" and "move it outside tax.py".
LOOSE_EXCEPTS = ("outside of", "outside", "beyond", "but")

_OPENERS = "\"'`([{<“‘«"
_CLOSERS = "\"'`)]}>”’».,;:!?"
_LINE_NUMBER = r"(?::\d+(?:-\d+)?){1,2}$|#L\d.*"
_FOLDER_END = rf"[{re.escape(_CLOSERS)}]*+(?:\s|$)|[,;\"`，。、]"
_URL = r"\bhttps?://[^\s)>\"`]*"
_FILE_URI = r"\bfile:(?://(?:localhost)?)?(/[^\s>\"`]*)"
_ENCODED_LINK = r"\]\(<?([^\s)>%\]]*+%[^\s)>]*+)"
_STARRED = r"(?<![\w/*.])(\*\*?)([^\s*/.][^*\n]*?)(?<![\s/.])\1(?![\w/*]|\.\w)"
_UNDERSCORED_NO = r"(?i)(?<!\S)__?((?:do )?not|don['’]t|never)__?(?!\S)"


class Reference(NamedTuple):
    """A place where a request speaks of a file. One that isn't `sure` can exclude the file, but not name it."""

    at: int
    sure: bool = True


def plain(text: str, root: str, links: Mapping[str, str]) -> str:
    """The request with every path in one spelling: composed, with `/`, and relative to the root."""
    text = unicodedata.normalize("NFC", _with_link_targets(_without_markup(text), links))
    inside = re.escape(unicodedata.normalize("NFC", root.removesuffix("/")))
    return re.sub(rf"(?i)(?<![\w./]){inside}/", "./", text)


def candidates(text: str) -> set[str]:
    """The tokens that could lead through a link."""
    return {_without_line_number(token) for _, token in path_tokens(_without_markup(text))}


def path_tokens(text: str) -> Iterator[tuple[int, str]]:
    """Each run without spaces, less the quotes and punctuation around it, with its position."""
    for run in re.finditer(r"[^\s,;\"`]+", text.replace("](", "] ")):
        token = run[0].lstrip(_OPENERS + "@")
        if bare := token.rstrip(_CLOSERS):
            yield run.end() - len(token), bare


def starts_token(text: str, at: int) -> bool:
    """Whether a path may begin at this position, and isn't the end of a longer one."""
    if text.endswith("@", 0, at):
        at -= 1
    return at == 0 or not (_extends_token(text[at - 1]) or text[at - 1] in ".#")


def ends_token(text: str, at: int) -> bool:
    """Whether a path may end at this position, and isn't the start of a longer one."""
    after = text[at : at + 2]
    if after.startswith("."):
        return not (after[1:] and _is_letter(after[1]))
    if after.startswith("#"):
        return after.lower() == "#l"
    return not (after and _extends_token(after[0]))


def ends_folder(text: str, at: int) -> bool:
    """Whether a folder's path may end at this position.

    This is stricter than `ends_token`, since whatever follows a slash may be a name, as in `app/[id].tsx`.
    """
    return bool(re.compile(_FOLDER_END).match(text, at))


def _extends_token(character: str) -> bool:
    return _is_letter(character) or character in "/-~+%$@*"


def _is_letter(character: str) -> bool:
    """Whether a character may be part of a name. Chinese and Japanese put no space around a path, so theirs aren't."""
    return (character.isalnum() or character == "_") and unicodedata.east_asian_width(character) != "W"


def _without_markup(text: str) -> str:
    """The text without URLs and emphasis, with file links decoded, and with `/` for every backslash."""
    if "file:" in text:
        from urllib.parse import unquote  # slow to import, and few requests hold a link

        text = re.sub(_FILE_URI, lambda uri: unquote(uri[1]), text)
    if "://" in text:
        text = re.sub(_URL, "", text)
    if "](" in text and "%" in text:
        from urllib.parse import unquote  # slow to import, and few requests hold a link

        # Both spellings, since a file's name may hold a real `%20`.
        text = re.sub(_ENCODED_LINK, lambda link: f"]({unquote(link[1])} {link[1]}", text)
    # Markdown's emphasis is no pattern, and no part of a word.
    if "*" in text:
        text = re.sub(_STARRED, r"\2", text)
    if "_" in text:
        text = re.sub(_UNDERSCORED_NO, r"\1", text)
    return unicodedata.normalize("NFC", text).replace("\\", "/").replace("\r\n", "\n")


def _without_line_number(token: str) -> str:
    return re.sub(_LINE_NUMBER, "", token)


def _with_link_targets(text: str, links: Mapping[str, str]) -> str:
    """The text with each path that leads through a symbolic link replaced by the link's target."""
    if not links:
        return text
    parts, done = [], 0
    for at, token in path_tokens(text):
        if (link := _without_line_number(token)) in links:
            parts += [text[done:at], f"./{links[link]}"]
            done = at + len(link)
    return "".join([*parts, text[done:]])
