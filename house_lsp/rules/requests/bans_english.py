"""Finding the bans in an English request. The patterns read its outline, in which a path is `§§§`.

A ban has one of four shapes, which says where its files stand. If none stand there, it means the list that it
announces, or the files that it points back to.
"""

import re
from collections.abc import Iterator

from house_lsp.rules.requests.orders import CHANGE, FILES, ORDER, TOUCH
from house_lsp.rules.requests.outline import Ban, Clauses, compiled, list_items
from house_lsp.rules.requests.tokens import EXCEPTS, LOOSE_EXCEPTS

_NOT = r"(?:(?:do )?not|\w+n't|dont|cannot|never|no)"
_AVOID = "zero|nobody|without|w/o|avoid|stop|quit|refrain|rather than|instead of|ask me|forbidden|prohibited"
_AFTER_ALL = r"(?:(?<=thing\s|files\s|\sfile\s)|(?<=all\s)|(?<=§\s))"
_EXCEPT = f"(?:{'|'.join(EXCEPTS)}|{_AFTER_ALL}(?:{'|'.join(LOOSE_EXCEPTS)}))"
_ANY_EXCEPT = f"(?:{'|'.join(EXCEPTS + LOOSE_EXCEPTS)})"
# "Anything outside", "files other than". A ban of those is a fence, and no ban of the files that follow.
_ALL_BUT = rf"(?:\w+thing|\w+where|files?|code|all)(?: else)?,? {_ANY_EXCEPT}\b"
_IS = "(?:is|are|was|be|considered|must|should|may|can|will|does|needs?|requires?|stays?|remains?|left|kept|files)"
_TOUCHED = "(?:touch|chang|modifi|edit|alter)ed"
_STAYS = (
    "(?:alone|untouched|unchanged|unmodified|intact|as.is|as (?:it is|it was|they are)|the same|off.limits|read.only"
    "|frozen|forbidden|not allowed|(?:out.of|not in).scope|non.goals?|(?:for|as a) reference|for later|ignored)"
)
# What follows "do not edit" where a request speaks of those words, as in "remove the DO NOT EDIT comment".
_OF_A_NOTICE = r"[`\"'”]? (?:comment|header|banner|marker|notice|warning|note|label|line(?! \d)|(?<=edit\s)from)\b"

# "Don't ever edit or move tax.py": a no, a few words, and verbs of change. The files are the rest of the clause.
_DO_NOT_TOUCH = (
    rf"(?:{_NOT}|{_AVOID})(?:,[a-z\s]{{1,40}},)?(?: (?!forget|hesitate|afraid|only|just|like|how|the\b)[a-z]++){{0,4}}?"
    rf"(?: |-){CHANGE}(?:(?:,| n?or| and){{1,2}} {CHANGE})*+(?!{_OF_A_NOTICE})(?: (?:with|to|in)\b)?"
    rf"|hands off|(?:stay|keep|steer)(?: \w+ changes)? (?:out of|away from|clear of)|{_NOT}(?=:$)"
)
# "Skip tax.py", "all except tax.py", "cart.py, not tax.py". The files follow at once.
_SKIP = (
    rf"(?:skip|skipping|ignore|avoid|exclude|{_EXCEPT}|not|instead of|rather than)"
    rf"(?: (?P<skipped>(?>{FILES}))(?!'s| (?:is|has|needs|still|must|should))|(?=(?: these files)?:))"
)
# "Leave tax.py alone", "nothing in tax.py should change". The files are in the middle.
_LEAVE_ALONE = (
    r"(?:leav|keep|treat|consider|nothing|neither|don't want(?= §)|no \w+ should)\w*+"
    r"(?P<left>(?:(?!\b(?:leave|keep|make|get|whether)\b)[^.;!?\n]){0,200}?)"
    rf"\b(?:{_STAYS}|{_TOUCHED}|should change|the way it is|be(?! \w)|out of (?:it|this))"
)
# "tax.py is off limits", "tax.py must not be changed", "tax.py (read-only)". The files are the clause up to there.
_IS_BARRED = (
    rf"(?P<barred>(?:{_IS} (?:(?:{_IS}|\w+ly|also|an?|fine) ){{0,3}}|(?<![\w§]\x20)|(?=\w+n't|cann|for |as a ))"
    rf"(?:{_STAYS}(?! (?!files?|for|in|by|until|here|only|and|through)\w)|{_NOT}(?: (?:need|require|to|be|any))*"
    rf" (?:{_TOUCHED}(?! to)|(?:changes?|edits|modifications?)(?: needed)?(?! [\w§]))))"
)
# A sentence bans nothing if one of these matches it, as far as the end of the shape.
_NO_BAN = (
    r"^\W*(?:why|should we|did you|\w+n't (?:we|you(?! dare| go)))\b",  # why not change tax.py?
    r"^(?!.*(?:'d|verify|sure)\b).*\b(?:did|has|have|had|was|could)(?:n't| not)\b[^,]*$",  # you haven't changed tax.py
    rf"\b(?:(?:we|\w{{3,}}s) do|does)(?:n't| not) (?!{TOUCH})\w++(?: to| in)?$",  # the hooks don't update tax.py
    rf"\b(?:it|(?:the|both) \w+) (?:should |will |\w+ly )?(?:skip|ignore|exclude) {FILES}$",  # it should skip tax.py
    r"\bno (?!more|further|other|code|need|reason)(?:\w+ ){1,3}changes(?: to| in)?$",  # no API changes in tax.py
    rf"\b(?:{_NOT}|nothing|is|are|has|have|pass|works)\b.*{_EXCEPT}(?: {FILES})?$",  # change nothing except tax.py
    rf"\b{_ALL_BUT} (?>{FILES}) (?!and|n?or|but)[^§,]*$",  # leave everything outside src/ alone
    rf"^(?:(?!\b(?:{ORDER}|if\b)).)*\b(?:not|\w+n't|cannot|never|no way|impossible)"
    r"(?: (?!and\b|but\b|so\b)\w++)* without [^,]*$",  # it won't pass without changing tax.py
    rf"^\W*+(?:(?!{ORDER})[^§])+\b(?:not|instead of|rather than) {FILES}$",  # it reads the cache instead of tax.py
    rf"^\W*(?:apart from|aside from|besides) {FILES}$",  # besides tax.py, update the docs
)
_CLAUSE_END = (
    r"(?<!\be\.g)(?<!\be)[.;!?|\n]|(?:\s[-–]++\s|[—→:])(?![\t\x20]*+§)|,(?= the \w+ (?:is|must))"
    r"|[-–—,](?=\s?§++ (?:is|was|has|needs|holds|contains)\b)|[-–—](?=\s?§++ (?:should|must|can|will|does)\b)"
    rf"|\b(?:then|because|since|while|when|if|unless|until|so|see|already|{_ANY_EXCEPT}|(?:not|isn't|aren't) in)\b"
    rf"|(?:,|\band) (?={ORDER}|(?:please|just|only|instead|use|it|i|we|you)\b|(?!n?or|and|like|the|\w+ly)\w++ §)"
)
# What may stand in the place of files that follow, and of files that came before.
_THESE = r"\A\W*+\Z|\b(?:these|those|following|below|(?<!new\s)files|modules|code|what)\b"
_IT = r"\W*+(?:(?:it|them|they|there|that|this|these|those|the|anything|files?|again|yet|at all|please)\b\W*+)*+"
# After these, a ban is about all the other files, and doesn't point back.
_ALL_OTHERS = rf" (?:(?:any|the) )?{_ALL_BUT}| {_ANY_EXCEPT} {FILES}"
# A ban is plain if it has such words, and is said of whole files that stand beside it.
_PLAIN = rf"(?!.*\b(?:need|no\b|than|instead)).*(?:\b{TOUCH}|{_TOUCHED}|leav|keep|\boff\b|stay (?:out|away)|steer)"
_PART_OF = (
    r"'s|(?<!\s)(?<!thing)(?<!file)(?<!files)(?<!code)(?<!line)(?<!any) (?:in|inside|within|of|from|to(?! make))\b"
)
_OTHER_WORD = r"\b(?!(?:and|but|so|please|is)\b)\w"
# As far back as a sentence is read, and as a ban may point.
_REACH = 200


def english_bans(outline: str) -> Iterator[Ban]:
    """The bans in a request's outline."""
    shapes = list(compiled(rf"\b(?:{_LEAVE_ALONE}|{_IS_BARRED}|{_DO_NOT_TOUCH}|{_SKIP})(?!\w)").finditer(outline))
    if not shapes:
        return
    stops = [*shapes, *compiled(_CLAUSE_END).finditer(outline)]
    clauses = Clauses(outline, stops, stops)
    read_up_to = 0
    ends: set[int] = set()
    for words in shapes:
        # An exception from a ban is none itself, as in "off limits: everything except tax.py".
        if words.start() in ends and compiled(f"{_ANY_EXCEPT}|not in").match(words[0]):
            continue
        sentence = re.split(r"[.;!?\n]", _text_before(words))[-1] + words[0]
        if compiled("|".join(_NO_BAN)).search(sentence):
            continue
        # No list is read again for a heading inside it, which keeps the time linear.
        for files in _files_of(words, clauses, may_announce=read_up_to <= words.start()):
            is_of_a_part = compiled(_PART_OF).search(outline, files.start, files.stop)
            is_plain = bool(compiled(_PLAIN).match(words[0])) and not is_of_a_part and not _is_far(files, words)
            yield Ban(range(*words.span()), files, is_plain)
            read_up_to = max(read_up_to, files.stop)
            ends.add(files.stop)


def _files_of(words: re.Match[str], clauses: Clauses, *, may_announce: bool) -> list[range]:
    """Where the files of a ban stand: where its shape has them, in the list that it announces, or before it."""
    files = clauses.after(words.end())
    if words.lastgroup:
        files = clauses.before(words.start()) if words["barred"] else range(*words.span(words.lastgroup))
    said = re.sub(r"\([^§(]*\)", "", words.string[files.start : files.stop])
    if "§" in said:
        return [files]
    if may_announce and compiled(_THESE).search(said) and (items := _announced(words, max(words.end(), files.stop))):
        return [clauses.after(item) for item in items]
    if not compiled(_IT).fullmatch(said) or compiled(_ALL_OTHERS).match(words.string, words.end()):
        return [files]
    paragraph_start = words.start() - len(_text_before(words).rpartition("\n\n")[2])
    earlier = [range(*found.span()) for found in compiled(FILES).finditer(words.string, paragraph_start, words.start())]
    # "It" and "do not touch" may point past other words. "Unchanged" and "no changes" would be said of those.
    may_be_far = re.search(r"\w", said) or words[0].startswith("do")
    return [last for last in earlier[-1:] if may_be_far or not _is_far(last, words)]


def _announced(words: re.Match[str], end: int) -> list[int]:
    """Where the things begin that a heading such as "off limits:" announces, on its own line or in the list below."""
    if same_line := compiled(r"[^.;\n§:]{0,30}:(?= \S)|(?= §)").match(words.string, end):
        return [same_line.end()]
    rest = compiled(r"[^.,;\n§]{0,30}\.?$").match(words.string, end)
    # "Read tax.py (do not edit)" is no heading.
    is_aside = "§" in _text_before(words).rpartition("\n")[2] and not words.string.startswith(":", end)
    return [item.start for item in list_items(words.string, rest.end())] if rest and not is_aside else []


def _is_far(files: range, words: re.Match[str]) -> bool:
    return bool(compiled(_OTHER_WORD).search(words.string, files.stop, words.start()))


def _text_before(words: re.Match[str]) -> str:
    return words.string[max(0, words.start() - _REACH) : words.start()]
