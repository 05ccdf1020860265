"""Cues: short texts by which the few requests that may speak of a file are found among many, without reading them.

Whenever `naming.mention` finds anything, the request has one of the file's cues. That it has one proves nothing.
The ledger stores each request's cues, so a change to what `cues_in` finds needs a migration.

| Cue | Stands for |
|---|---|
| `tax.py` | a word, which may be a file's name or a part of one |
| `pay/tax.py` | such a word straight after another and a slash, which is no file of another folder |
| `shop/` | a word that may be the last folder of a path |
| `#Invoice` | a name that may be one of code |
| `=test_*.py` | a pattern for a file's name, as SQLite's GLOB takes it |
"""

import posixpath
import re
from collections.abc import Mapping

from house_lsp.rules.paths.companions import is_test
from house_lsp.rules.requests import symbols
from house_lsp.rules.requests.tokens import path_tokens, plain
from house_lsp.rules.text import fold

EVERY_REQUEST = ""  # the cue of a name that has no word
SYMBOL = "#"  # alone, it is the cue of every request that has any
PATTERN = "="
FOLDER_NOUNS = frozenset({"folder", "directory", "dir"})

_WORD = r"[a-z0-9_]++(?:[.-][a-z0-9_]++)*+"


def cues_in(request: str, links: Mapping[str, str]) -> set[str]:
    """They hold in a workspace with any root."""
    return cues_in_plain(plain(request, "/", links))


def cues_in_plain(text: str) -> set[str]:
    """The cues of a request, or of some of its lines, that `plain` has been through."""
    folded = fold(text)
    cues = {EVERY_REQUEST}
    for before, run, after in re.findall(rf"(/?)({_WORD}(?:/{_WORD})*+)(/?)", folded):
        words = run.split("/")
        cues.add("/".join(words[-2:]))
        if before or after or len(words) > 1:
            cues.add(f"{words[-1]}/")
    if names := {SYMBOL + name for name, _ in symbols.used_in(text)}:
        cues |= {SYMBOL, *names}
    for _, token in path_tokens(folded):
        if re.search(r"[*?[]", token) and re.search(r"[./]", token):
            # The two kinds of pattern read a `[` differently.
            cues.add(PATTERN + re.sub(r"\[.*", "*", token.rpartition("/")[2]))
    return cues


def own_cues(path: str, root: str) -> set[str]:
    """A request has one of these if it names the file itself."""
    folder, name = map(_last_word, posixpath.split(fold(posixpath.join(root, path))))
    stem = posixpath.splitext(name)[0]
    document = own_cues(stem, root) if stem != name and stem in symbols.DOCUMENTS else set()
    return {name, f"{folder}/{name}", *document}


def broad_cues(path: str) -> set[str]:
    """Those of a file's folders, stem and kind. A pattern or a name that the file defines may speak of it too."""
    cues = {SYMBOL + posixpath.splitext(posixpath.basename(path))[0]}
    if is_test(path):
        cues |= {"test", "tests"}
    for folder in fold(path).split("/")[:-1]:
        word = _last_word(folder)
        cues |= {f"{word}/"} if word == folder else {f"{word}/", word}
    return cues


def folder_words(path: str) -> set[str]:
    """A request that speaks of "the migrations folder" has one of these, and also one of the `FOLDER_NOUNS`."""
    return set(map(_last_word, fold(path).split("/")[:-1]))


def noun_cues(noun: str) -> set[str]:
    """A request has one of these if it has the noun, in the singular or the plural."""
    singular = noun.removesuffix("s")
    return {_last_word(form) + slash for form in (singular, f"{singular}s") for slash in ("", "/")}


def _last_word(name: str) -> str:
    words: list[str] = re.findall(_WORD, name)
    return words[-1] if words else EVERY_REQUEST
