"""Finding the bans in an English request, and the files that each is said of.

A ban is said of a file, which is the object of "don't touch", the subject of "is off limits", or an item under such a
heading. The patterns read a request's outline, in which a path is `§§§`.
"""

import re
from collections.abc import Iterator

from house_lsp.rules.requests.ban_forms import BAN_FORMS, TOUCHED, BanForm
from house_lsp.rules.requests.orders import FILES, ORDER, TOUCH
from house_lsp.rules.requests.outline import Ban, compiled, list_items

# The words of a plain ban. "No need to touch" and "no changes" aren't.
_PLAIN = rf"(?!.*\b(?:need|no\b|than|instead)).*(?:\b{TOUCH}|{TOUCHED}|leav|keep|\boff\b|stay (?:out|away)|steer)"
# In "the rounding in tax.py" the ban is of the rounding. In "anything in tax.py" it is of the file.
_PART_OF = r"'s|(?<!thing)(?<!file)(?<!files)(?<!code)(?<!line)(?<!any) (?:in|inside|within|of|from|to)\b"
_CLAUSE_END = (
    r"(?<!\be\.g)(?<!\be)[.;!?|\n]|\Z|(?:\s[-–]\s|—|:)(?![\t\x20]*+§)|, (?!the|n?or|and|like|\w+(?:ly|ing))[a-z]++ §"
    r"|\b(?:but|then|because|since|while|when|if|unless|until|so|see|except|other than|is|are|has|already)\b"
    rf"|(?:,|\band) (?:{ORDER}|(?:please|just|only|instead|leave|keep|use|don't|do|it|i|we|you)\b|\S++ (?:is|needs)\b)"
)
# What stands in the place of files that follow, and of files that came before.
_THESE = r"\A\W*+\Z|\b(?:these|those|following|below|(?<!new\s)files|modules|code)\b"
_IT = (
    r"\s*+(?:(?:it|them|they|there|either|that|this|these|those)(?: files?| one)?|(?:the )?files?)?"
    r"(?: again| yet| at all| please)?[\s)]*+"
)
_OTHER_WORD = r"\b(?!(?:and|but|so|please)\b)\w"
# As far back as a sentence is read, and as "it" may point.
_REACH = 200


def english_bans(outline: str) -> Iterator[Ban]:
    """The bans in a request's outline."""
    matches = [words for form in BAN_FORMS if re.search(form.hints, outline) for words in _matches(form, outline)]
    read_up_to = 0
    for words in sorted(matches, key=re.Match.end):
        # No clause or list is read twice, which keeps the time linear.
        if words.end() < read_up_to and "§" not in words[0]:
            continue
        for files in _files_of(words, outline):
            yield Ban(range(*words.span()), files, _is_plain(words, files, outline))
            read_up_to = max(read_up_to, files.stop)


def _matches(form: BanForm, outline: str) -> Iterator[re.Match[str]]:
    """Each place where a request has the words of a form, and means them as a ban."""
    for words in compiled(form.pattern).finditer(outline):
        before = re.split(r"[.;!?\n]", _text_before(outline, words.start()))[-1]
        after = outline[words.end() : words.end() + 2]
        if not compiled("|".join(form.unless)).search(f"{before}▸{words[0]}◂{after}"):
            yield words


def _is_plain(words: re.Match[str], files: range, outline: str) -> bool:
    """Whether a ban is a plain "don't touch", said of whole files."""
    is_of_a_part = compiled(_PART_OF).search(outline, files.start, files.stop)
    # In "Add a flag to a.py. Its default is 3, don't change it", "it" may be something else.
    is_far = compiled(_OTHER_WORD).search(outline, files.stop, words.start())
    return bool(compiled(_PLAIN).match(words[0])) and not is_of_a_part and not is_far


def _files_of(words: re.Match[str], outline: str) -> list[range]:
    """Where the files of a ban stand: beside its words, in the list that they announce, or before an "it"."""
    files = range(*words.span("files")) if words.lastgroup else _clause(outline, words.end())
    said = outline[files.start : files.stop]
    if "§" in said:
        return [files]
    if compiled(_THESE).search(said) and (announced := _announced(outline, max(words.end(), files.stop))):
        return announced
    return _latest_files(outline, words.start()) if compiled(_IT).fullmatch(said) else [files]


def _announced(outline: str, end: int) -> list[range]:
    """What follows "off limits:" on its line, or else the list below it."""
    if compiled(r":? §|: \S").match(outline, end):
        return [_clause(outline, end + 1)]
    line_end = compiled(r"[^\w\n§]*+$").match(outline, end)
    if not line_end:
        return []
    line = _text_before(outline, line_end.end()).rpartition("\n")[2].rstrip()
    # "Read tax.py (do not edit)" announces no list.
    if "§" in line and not line.endswith(":"):
        return []
    return [_clause(outline, item.start) for item in list_items(outline, line_end.end())]


def _latest_files(outline: str, end: int) -> list[range]:
    """The files that "it" means in "Read tax.py. Don't change it.": the last in its paragraph, if there are any."""
    paragraph = _text_before(outline, end).rpartition("\n\n")[2]
    return [range(*files.span()) for files in compiled(FILES).finditer(outline, end - len(paragraph), end)][-1:]


def _clause(outline: str, start: int) -> range:
    return range(start, next(compiled(_CLAUSE_END).finditer(outline, start)).start())


def _text_before(outline: str, end: int) -> str:
    return outline[max(0, end - _REACH) : end]
