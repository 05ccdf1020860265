"""Whether a request confines the work to the files that it names. A wrong yes costs a question for every other file."""

import re

from house_lsp.rules.requests.pasted import own_words

_VERBS = ("change", "edit", "touch", "modify", "update", "alter")
_CHANGE = f"(?:{'|'.join(_VERBS)})"
# Each path becomes a `§`, which keeps the patterns below short, and so quick to compile.
_PATH = (
    r"(?<![^\s(])(?!e\.g\b|i\.e\b|and/or)[`\"'@*]{0,3}+"
    r"(?:[\w.*-]{0,80}+/(?:[\w/*\[\]-]|\.\w)*+|[\w.*-]{0,80}\.[a-z]\w*+|readme|changelog|makefile|dockerfile)"
    r"[`\"'*]{0,3}+(?![\w(])"
)
_FILES = (
    r"(?:(?:the )?(?:files? (?:in |under )?)?§(?:(?:, |,? and |,? or )§){0,20}(?: file| folder)?"
    r"|(?:this|that|these|those) (?:one |two )?files?)"
)
# An order opens its clause, unlike "it should only update cache.json".
_OPENS = r"(?:^[*•-]{0,3} ?|[.!;:,(] ?| [-–—] |\b(?:please|and|but|you (?:may|should|must|can)) )"
_ENDS = r"(?=[ *]{0,3}+(?:$|[.!;:,)](?!\w)|[-–—] |please\b|and |for now\b|to ))"
_FORBIDS = rf"(?:(?:don'?t|do not|never|must not) {_CHANGE}(?: or \w+)?|without (?:chang|edit|touch|modify)ing)"
_EXCEPTS = ("but", "except for", "except", "other than", "besides", "outside of", "outside")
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
            r"|\b(?:leave|keep) (?:all |every )?(?:the )?other files? (?:alone|untouched|unchanged)"
        ],
    ),
    (
        [f"{what} {word} " for what in ("thing", "any file", "any files") for word in _EXCEPTS],
        [rf"(?:{_FORBIDS} any(?:thing| files?)|{_OPENS}{_CHANGE} nothing) (?:{'|'.join(_EXCEPTS)}) {_FILES}{_ENDS}"],
    ),
    # "Fix the typo, nothing else" leaves the file open, and "It prints a.txt and nothing else" gives no order.
    (
        ["thing else"],
        [
            rf"(?:{_OPENS}(?:{_CHANGE} )?nothing else|{_FORBIDS} anything else){_ENDS}"
            r"|\bleave everything else (?:alone|untouched|unchanged)",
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
