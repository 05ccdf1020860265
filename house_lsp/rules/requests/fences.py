"""Whether a request confines the work to the files that it names. A wrong yes costs a question for every other file."""

import re

from house_lsp.rules.requests.pasted import own_words
from house_lsp.rules.requests.tokens import EXCEPTS, LOOSE_EXCEPTS

_VERBS = ("change", "edit", "touch", "modify", "update", "alter")
_CHANGE = f"(?:{'|'.join(_VERBS)})"
# Each path becomes a `§`, which keeps the patterns below short, and so quick to compile.
_PATH = (
    r"(?<![^\s(])(?!e\.g\b|i\.e\b|and/or)[`\"'@*]{0,3}+"
    r"(?:[\w.*-]{0,80}+/(?:[\w/*\[\]-]|\.\w)*+|[\w.*-]{0,80}\.[a-z]\w*+|readme|changelog|makefile|dockerfile)"
    r"[`\"'*]{0,3}+(?![\w(])"
)
_FILES = (
    r"(?:(?:the )?(?:files? (?:in |under )?)?§(?:(?:, |,? and |,? or )§){0,20}(?: file| folder| directory)?"
    r"|(?:this|that|these|those) (?:one |two )?files?)"
)
# An order opens its clause, unlike "it should only update cache.json".
_OPENS = r"(?:^[*•-]{0,3} ?|[.!;:,(] ?| [-–—] |\b(?:please|and|but|you (?:may|should|must|can)) )"
_ENDS = r"(?=[ *]{0,3}+(?:$|[.!;:,)](?!\w)|[-–—] |please\b|and |for now\b|to ))"
_FORBIDS = (
    rf"(?:(?:don'?t|do not|never|must not) (?:(?:\w+ or )?{_CHANGE}(?: or \w+)?|make (?:any )?changes(?: to)?)"
    r"|(?:without|avoid) (?:changes|(?:chang|edit|touch|modify)ing))"
)
_ALL = r"(?:(?:any|every)(?:thing|where)|(?:(?:any|all|the|other) ){0,3}(?:files?|code))(?: else)?"
_BUT = rf"(?:{'|'.join(EXCEPTS + LOOSE_EXCEPTS)})(?: in)? {_FILES}"
_BE_CHANGED = "(?:change|be (?:chang|edit|touch|modifi)ed)"
_ALONE = "(?:alone|untouched|unchanged)"
_ORDERS = (
    rf"{_OPENS}(?:just |only )?(?:{_CHANGE}|fix|reword|rewrite|add|remove|delete|rename|write|create|correct|bump"
    r"|replace|refactor|format|move|implement|make|set|translate|shorten|tidy|clean)\b"
)

# Words that a fence can't be without, so that most requests compile nothing, and then all that it must match.
_FENCES = (
    (
        [phrase for verb in _VERBS for phrase in (f"only {verb} ", f"{verb} only ")],
        [rf"{_OPENS}(?:only {_CHANGE}|{_CHANGE} only) {_FILES}{_ENDS}"],
    ),
    ([f" only{end}" for end in (".", ",", "!", ";", "\n", " please")], [rf"{_OPENS}{_CHANGE} {_FILES} only{_ENDS}"]),
    (
        ["other file"],
        [
            rf"(?:{_FORBIDS} (?:any |the )?|{_OPENS}(?:{_CHANGE} )?no (?:changes to (?:any )?)?)other files?{_ENDS}"
            rf"|\b(?:leave|keep) (?:all |every )?(?:the )?other files? {_ALONE}"
        ],
    ),
    (
        [
            *(f" {word} " for word in EXCEPTS + LOOSE_EXCEPTS if word != "but"),
            *(f"{what} but " for what in ("thing", "else", "file", "files", "code", "changes")),
        ],
        [
            _BUT,
            rf"(?:{_FORBIDS}(?: {_ALL})?|{_OPENS}(?:{_CHANGE} nothing|(?:make )?no changes)),? {_BUT}{_ENDS}"
            rf"|\b(?:leave|keep) {_ALL} {_BUT} {_ALONE}|{_OPENS}nothing {_BUT} (?:should|may|must) {_BE_CHANGED}"
            rf"|{_OPENS}{_ALL} {_BUT} (?:(?:is|are) off.limits|(?:must|should) (?:not {_BE_CHANGED}|\w+ {_ALONE}))",
        ],
    ),
    # "Fix the typo, nothing else" leaves the file open, and "It prints a.txt and nothing else" gives no order.
    (
        ["thing else"],
        [
            rf"(?:{_OPENS}(?:{_CHANGE} )?nothing else|{_FORBIDS} anything else){_ENDS}"
            rf"|\bleave everything else {_ALONE}",
            "§",
            _ORDERS,
        ],
    ),
)


def is_fence(request: str) -> bool:
    """Whether the person's own words say something like "only change a.py" or "don't touch any other file"."""
    # Output is dear to find, and seldom holds a fence.
    return _holds_fence(request) and _holds_fence(_without_code_blocks(own_words(request)))


def _holds_fence(text: str) -> bool:
    words = "".join(f"{' '.join(line.split())}\n" for line in text.lower().replace("’", "'").splitlines())
    likely = [patterns for hints, patterns in _FENCES if any(hint in words for hint in hints)]
    marked = re.sub(_PATH, "§", words) if likely else words
    return any(all(re.search(pattern, marked, re.MULTILINE) for pattern in patterns) for patterns in likely)


def _without_code_blocks(text: str) -> str:
    return "\n".join(text.split("```")[::2])
