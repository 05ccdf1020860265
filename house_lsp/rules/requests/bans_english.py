"""Bans in English.

A ban is said of a file, which is the object of "don't touch", the subject of "is off limits", or an item under such a
heading. The patterns read a request's outline, in which a path is `§§§`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from house_lsp.rules.requests.orders import CHANGE, FILES, ORDER, TOUCH
from house_lsp.rules.requests.outline import Ban, compiled, list_items


class _Form(NamedTuple):
    """One way to put a ban. Its files are the pattern's group, or else the rest of the clause.

    `hints` spare a hook the compilation of a pattern that can't match. `unless` is looked for in the sentence, in which
    the ban's words stand between `▸` and `◂`. It finds those that only report, ask or describe.
    """

    hints: str
    pattern: str
    unless: str


_NOT = r"(?:n't|(?<=do|ld)nt|(?<=can)not|\bnot|\bnever)"
_TOUCHED = "(?:touch|chang|modifi|edit|alter)ed"
_CHANGED = f"(?:{_TOUCHED}|(?:updat|delet|remov|renam|mov|reformatt)ed|(?:re|over)written)"
_STAYS = "(?:alone|untouched|unchanged|unmodified|intact|as.is|as it [iw]a?s|as they are|off.limits|read.only|frozen)"
_BARRED = (
    rf"(?:{_STAYS}|(?:out.of|not in).scope|the same$|(?:stay|remain)s? the same|(?:for|only as a) reference"
    rf"|reference only|forbidden|non.goals?|{_NOT} (?:allowed|(?:to )?be {_CHANGED}|{_TOUCHED})"
    rf"|(?:no changes?(?: needed)?|{_NOT}(?: \w+)?(?: any| to| be){{0,2}} (?:{TOUCH}|{_TOUCHED}))(?! \w))"
)
_BARRED_HINTS = r"\bno|n't|cannot|never|alone|\bun|intact|\bas.[it]|off.l|d.only|scope|frozen|same|refer|forbid"
# Words that link a subject to what is said of it.
_LINK = (
    "is|are|was|must|should|shall|may|can?|will|wo|do|does|needs?|requires?|has|have|to|be|stays?|remains?|left|kept"
    "|just|only|itself|for(?= ref)"
)

# "Don't touch FILES", but not "it doesn't update FILES" or "why don't you change FILES?"
_DO_NOT = _Form(
    hints=r"n'?t\b|not\b|\bno|never|avoid|stop|quit|refrain|without|w/o|than|instead|before|forbid|prohib",
    pattern=rf"\b(?:(?:do )?\w*{_NOT}|avoid|stop|quit|refrain|without|w/o|rather than|instead of|ask(?: me)? before"
    r"|forbidden|prohibited|under no|no need|no reason|nobody|non.goals?:)(?:,[a-z\s]{1,40},)?"
    r"(?: (?!forget|hesitate|afraid|only|just|know|like|mind|sure|possible|able|after|the\b)[a-z]++){0,4}?"
    rf"(?: |-){CHANGE}(?:(?:,| n?or| and){{1,2}} {CHANGE}){{0,9}}(?![\"”] \w)(?: (?:with|to|in)\b)?",
    unless=r"\bwhy\b[\w\s]*▸|(?:should we|did you|a reason) ▸|▸\w+n't (?:we|i|you(?! dare| go))\b"
    r"|▸(?:have|has|had|is|was|could)n|(?<!(?:er|if)\syou\s)▸didn|\b(?:did|have|has|had|is|was|could) ▸not"
    rf"|(?:\b(?:we|they|i|\w{{3,}}s) ▸(?:don't|do not|not|never)|▸doesn't) (?!{TOUCH})\w+(?: to| in)?◂"
    r"|\b(?:i|\w{3,}s) ▸can|▸without (?:updat|add|writ|fix)|(?:must|should|will|does) ▸not change◂(?! \S)",
)
# "No changes to FILES" and "hands off FILES"
_HANDS_OFF = _Form(
    hints=r"\b(?:no|zero|off|out|away|clear)\b|(?:t|never):",
    pattern=rf"\b(?:no|zero) (?:(?:more|further|other|code) )?(?:{TOUCH}|refactoring)(?:(?: are)? \w+ed)?"
    r"(?: (?:to|in|of)\b|(?= §| any|\)))|\b(?:keep(?: \w+ changes)?|stay|steer) (?:out of|away from|clear of)\b"
    rf"|\bhands off\b|\b(?:do )?\w*{_NOT}(?=:$)",
    unless=r"(?:shows?|sees?|has|are|were) ▸(?:no|zero)",
)
# "Leave FILES alone"
_LEAVE_ALONE = _Form(
    hints="leav|keep|treat|consider|want",
    pattern=r"\b(?:leav(?:e|ing)|keep(?:ing)?|treat|consider|don't want)\b"
    r"(?P<files>(?:(?!\b(?:leave|keep|make|get|whether)\b)[^.;!?\n]){0,200}?)"
    rf"\b(?:{_STAYS}|{_TOUCHED}|the same|the way it is|be(?! \w)|out of (?:it|this|scope))\b",
    unless=r"\bto ▸keep.*same◂",
)
# "FILES, which are generated, must not change" and "FILES (read-only)", but not "FILES is unchanged"
_MUST_STAY = _Form(
    hints=_BARRED_HINTS,
    pattern=rf"(?<![^\s(])(?P<files>(?:\w+ (?:of|in) )?{FILES}|[\w`]++)"
    rf"(?:(?<=§)\s?[-—–→:(\[|]++|(?= (?:{_LINK}|for|un|intact))"
    rf"|(?<![\w`])(?=,[\w\s]{{1,40}},| \(|,? (?:which|that)| (?:{_LINK}|and|or)\b)"
    rf"[^.;!?\n§|]{{1,60}}?(?= (?:{_LINK})))"
    rf"(?:\s?(?:{_LINK}|leave|\w+ly|all|an?|fine|considered)){{0,5}}\s?{_BARRED}",
    unless=rf"^\W*why\b|\w.*▸.* (?:is|are) unchanged◂|▸.* (?:(?:is|are) the same◂|wasn't|is .* and the )"
    rf"|^[^§]*(?:is|are) not[^§]*$|[-—–:|] read.only◂ \w|\b(?:{ORDER}|in|to) ▸§++(?:,| and) (?!§)",
)
# "Files not to change", over a list
_HEADING = _Form(
    hints=_BARRED_HINTS,
    pattern=rf"^[^\n§:]{{0,60}}?{_BARRED}(?: files| for this \w+)?(?: \([\w\s]{{0,30}}\))?\)?(?=:|$)",
    unless=rf"▸[^\w\n]*+(?:\w+ \d: )?(?:{ORDER}|leave|keep)|(?:same|is unchanged)◂",
)
# "All but FILES", though not "nothing but FILES" or "all pass except FILES"
_EXCEPT = _Form(
    hints=r"exc|besides|than|apart|aside|but\b",
    pattern=r"\b(?:except(?: for)?|excluding|besides|other than|(?:apart|aside) from|with the exception of|but)"
    rf"(?: (?P<files>{FILES})|(?=:$))",
    unless=rf"(?:{_NOT}|\b(?:no|nothing|none|without|is|are|has|have|pass\w*|works|fails?))\b(?:(?!, and|but).)*▸"
    r"|^\W*▸(?:apart|aside|besides|other)|^(?!.*(?:\ball\b|every(?!where)|any)).*▸but|▸but.*◂ \w",
)
# "Change that, not FILES", though not "import that instead of FILES"
_INSTEAD = _Form(
    hints=r"not\b|instead|than",
    pattern=rf"(?:(?:[,(]\s?|\b(?:but|and) |^)not|instead of|rather than) (?P<files>{FILES})"
    r"(?! (?!for\b|please|and\b|itself)\w)",
    unless=rf"\b(?:to \w+|uses?|from|import|reads?|is|are)\b.*▸(?!but)|^(?!.*(?:§|\b{ORDER}).*▸).*\w.*▸",
)
# "Skip FILES", though not "it should skip FILES"
_SKIP = _Form(
    hints="skip|ignor|exclud|avoid",
    pattern=r"\b(?:skip|skipping|ignore|exclude|avoid)"
    rf"(?: (?P<files>{FILES})(?!'s| (?:when|in|during|while)\b)|(?=(?: these files)?:))",
    unless=r"\bwhy\b|\b(?:it|they|to|will|(?<!you\s)should|\w*n't|not|never) ▸.* §",
)
_FORMS = (_DO_NOT, _HANDS_OFF, _LEAVE_ALONE, _MUST_STAY, _HEADING, _EXCEPT, _INSTEAD, _SKIP)

_PLAIN = rf"(?!.*\b(?:need|no\b|than|instead)).*(?:\b{TOUCH}|{_TOUCHED}|leav|keep|\boff\b|stay (?:out|away)|steer)"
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
    matches = [words for form in _FORMS if re.search(form.hints, outline) for words in _matches(form, outline)]
    read_up_to = 0
    for words in sorted(matches, key=re.Match.end):
        # No clause or list is read twice, which keeps the time linear.
        if words.end() < read_up_to and "§" not in words[0]:
            continue
        for files in _files_of(words, outline):
            yield Ban(range(*words.span()), files, _is_plain(words, files, outline))
            read_up_to = max(read_up_to, files.stop)


def _matches(form: _Form, outline: str) -> Iterator[re.Match[str]]:
    for words in compiled(form.pattern).finditer(outline):
        before = re.split(r"[.;!?\n]", _text_before(outline, words.start()))[-1]
        after = outline[words.end() : words.end() + 2]
        if not compiled(form.unless).search(f"{before}▸{words[0]}◂{after}"):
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
