"""The ways in which people forbid a change in English, as patterns for a request's outline, where a path is `§§§`.

After any change here, tests/rules/requests/test_bans.py says which of the labelled requests are read differently.
"""

from typing import NamedTuple

from house_lsp.rules.requests.orders import CHANGE, FILES, ORDER, TOUCH


class BanForm(NamedTuple):
    """One way to put a ban. Its files are the pattern's group, or else the rest of the clause.

    `hints` spare a hook the compilation of a pattern that can't match. `unless` finds the same words where they only
    report, ask or describe. It reads their sentence, in which they stand between `▸` and `◂`.
    """

    hints: str
    pattern: str
    unless: tuple[str, ...]


_NOT = r"(?:n't|(?<=do|ld)nt|(?<=can)not|\bnot|\bnever)"
TOUCHED = "(?:touch|chang|modifi|edit|alter)ed"
_CHANGED = f"(?:{TOUCHED}|(?:updat|delet|remov|renam|mov|reformatt)ed|(?:re|over)written)"
_STAYS = "(?:alone|untouched|unchanged|unmodified|intact|as.is|as it [iw]a?s|as they are|off.limits|read.only|frozen)"
# What is said of a banned file, or stands over a list of them.
_BARRED = (
    rf"(?:{_STAYS}|(?:out.of|not in).scope|the same$|(?:stay|remain)s? the same|(?:for|only as a) reference"
    rf"|reference only|forbidden|non.goals?|{_NOT} (?:allowed|(?:to )?be {_CHANGED}|{TOUCHED})"
    rf"|(?:no changes?(?: needed)?|{_NOT}(?: \w+)?(?: any| to| be){{0,2}} (?:{TOUCH}|{TOUCHED}))(?! \w))"
)
_BARRED_HINTS = r"\bno|n't|cannot|never|alone|\bun|intact|\bas.[it]|off.l|d.only|scope|frozen|same|refer|forbid"
# Words that link a subject to what is said of it.
_LINK = (
    "is|are|was|must|should|shall|may|can?|will|wo|do|does|needs?|requires?|has|have|to|be|stays?|remains?|left|kept"
    "|just|only|itself|for(?= ref)"
)

_DO_NOT_TOUCH = BanForm(
    hints=r"n'?t\b|not\b|\bno|never|avoid|stop|quit|refrain|without|w/o|than|instead|before|forbid|prohib",
    # A negation, a few words, and verbs of change: "do not ever edit or move".
    pattern=rf"\b(?:(?:do )?\w*{_NOT}|avoid|stop|quit|refrain|without|w/o|rather than|instead of|ask(?: me)? before"
    r"|forbidden|prohibited|under no|no need|no reason|nobody|non.goals?:)(?:,[a-z\s]{1,40},)?"
    r"(?: (?!forget|hesitate|afraid|only|just|know|like|mind|sure|possible|able|after|the\b)[a-z]++){0,4}?"
    rf"(?: |-){CHANGE}(?:(?:,| n?or| and){{1,2}} {CHANGE}){{0,9}}(?![\"”] \w)(?: (?:with|to|in)\b)?",
    unless=(
        r"\bwhy\b[\w\s]*▸|(?:should we|did you|a reason) ▸",  # why not change a.py?
        r"▸\w+n't (?:we|i|you(?! dare| go))\b",  # shouldn't we change a.py?
        r"▸(?:have|has|had|is|was|could)n|\b(?:did|have|has|had|is|was|could) ▸not",  # you haven't changed a.py
        r"(?<!(?:er|if)\syou\s)▸didn",  # that didn't fix a.py
        # the hooks don't update a.py
        rf"(?:\b(?:we|they|i|\w{{3,}}s) ▸(?:don't|do not|not|never)|▸doesn't) (?!{TOUCH})\w+(?: to| in)?◂",
        r"\b(?:i|\w{3,}s) ▸can",  # users can't edit a.py
        r"▸without (?:updat|add|writ|fix)",  # I released it without updating a.py
        r"(?:must|should|will|does) ▸not change◂(?! \S)",  # the output must not change
    ),
)
_HANDS_OFF = BanForm(
    hints=r"\b(?:no|zero|off|out|away|clear)\b|(?:t|never):",
    # "No changes to", "stay out of", "hands off", and "don't:" over a list.
    pattern=rf"\b(?:no|zero) (?:(?:more|further|other|code) )?(?:{TOUCH}|refactoring)(?:(?: are)? \w+ed)?"
    r"(?: (?:to|in|of)\b|(?= §| any|\)))|\b(?:keep(?: \w+ changes)?|stay|steer) (?:out of|away from|clear of)\b"
    rf"|\bhands off\b|\b(?:do )?\w*{_NOT}(?=:$)",
    unless=(r"(?:shows?|sees?|has|are|were) ▸(?:no|zero)",),  # git shows no changes in a.py
)
_LEAVE_ALONE = BanForm(
    hints="leav|keep|treat|consider|want",
    pattern=r"\b(?:leav(?:e|ing)|keep(?:ing)?|treat|consider|don't want)\b"
    r"(?P<files>(?:(?!\b(?:leave|keep|make|get|whether)\b)[^.;!?\n]){0,200}?)"
    rf"\b(?:{_STAYS}|{TOUCHED}|the same|the way it is|be(?! \w)|out of (?:it|this|scope))\b",
    unless=(r"\bto ▸keep.*same◂",),  # to keep a.py and b.py the same
)
_MUST_NOT_CHANGE = BanForm(
    hints=_BARRED_HINTS,
    # The subject; then a dash, or a linking word at once, or one after an aside; and what is said of it.
    pattern=rf"(?<![^\s(])(?P<files>(?:\w+ (?:of|in) )?{FILES}|[\w`]++)"
    rf"(?:(?<=§)\s?[-—–→:(\[|]++|(?= (?:{_LINK}|for|un|intact))"
    rf"|(?<![\w`])(?=,[\w\s]{{1,40}},| \(|,? (?:which|that)| (?:{_LINK}|and|or)\b)"
    rf"[^.;!?\n§|]{{1,60}}?(?= (?:{_LINK})))"
    rf"(?:\s?(?:{_LINK}|leave|\w+ly|all|an?|fine|considered)){{0,5}}\s?{_BARRED}",
    unless=(
        r"^\W*why\b",  # why is a.py unchanged?
        r"\w.*▸.* (?:is|are) unchanged◂|▸.* (?:(?:is|are) the same◂|wasn't)",  # I ran it, but a.py is unchanged
        r"▸.* is .* and the ",  # a.py is slow and the tests are frozen
        r"^[^§]*(?:is|are) not[^§]*$",  # the total is not changed
        r"[-—–:|] read.only◂ \w",  # a.py: read-only connection
        rf"\b(?:{ORDER}|in|to) ▸§++(?:,| and) (?!§)",  # fix a.py and the rest stays as is
    ),
)
_HEADING = BanForm(
    hints=_BARRED_HINTS,
    pattern=rf"^[^\n§:]{{0,60}}?{_BARRED}(?: files| for this \w+)?(?: \([\w\s]{{0,30}}\))?\)?(?=:|$)",
    unless=(
        rf"▸[^\w\n]*+(?:\w+ \d: )?(?:{ORDER}|leave|keep)",  # make the store read-only:
        r"(?:same|is unchanged)◂",  # the behaviour stays the same:
    ),
)
_ALL_EXCEPT = BanForm(
    hints=r"exc|besides|than|apart|aside|but\b",
    pattern=r"\b(?:except(?: for)?|excluding|besides|other than|(?:apart|aside) from|with the exception of|but)"
    rf"(?: (?P<files>{FILES})|(?=:$))",
    unless=(
        rf"(?:{_NOT}|\b(?:no|nothing|none|without))\b(?:(?!, and|but).)*▸",  # change nothing except a.py
        r"\b(?:is|are|has|have|pass\w*|works|fails?)\b(?:(?!, and|but).)*▸",  # all pass except a.py
        r"^\W*▸(?:apart|aside|besides|other)",  # besides a.py, update the docs
        r"^(?!.*(?:\ball\b|every(?!where)|any)).*▸but|▸but.*◂ \w",  # I tried, but a.py fails
    ),
)
_THIS_NOT_THAT = BanForm(
    hints=r"not\b|instead|than",
    pattern=rf"(?:(?:[,(]\s?|\b(?:but|and) |^)not|instead of|rather than) (?P<files>{FILES})"
    r"(?! (?!for\b|please|and\b|itself)\w)",
    unless=(
        r"\b(?:to \w+|uses?|from|import|reads?|is|are)\b.*▸(?!but)",  # import b.py instead of a.py
        rf"^(?!.*(?:§|\b{ORDER}).*▸).*\w.*▸",  # it loads the cache instead of a.py
    ),
)
_SKIP = BanForm(
    hints="skip|ignor|exclud|avoid",
    pattern=r"\b(?:skip|skipping|ignore|exclude|avoid)"
    rf"(?: (?P<files>{FILES})(?!'s| (?:when|in|during|while)\b)|(?=(?: these files)?:))",
    unless=(r"\bwhy\b|\b(?:it|they|to|will|(?<!you\s)should|\w*n't|not|never) ▸.* §",),  # the scan should skip a.py
)

BAN_FORMS = (_DO_NOT_TOUCH, _HANDS_OFF, _LEAVE_ALONE, _MUST_NOT_CHANGE, _HEADING, _ALL_EXCEPT, _THIS_NOT_THAT, _SKIP)
