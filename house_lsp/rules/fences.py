"""Whether a request confines the work to the files that it names. A wrong yes costs a question for every other file."""

import re

_CHANGE = r"(?:change|edit|touch|modify|update|alter)"
_FILE = (
    r"[`\"'@*]{0,3}+(?:[\w.*-]{0,80}+/[\w./*\[\]-]{0,200}|[\w*-]{0,80}+(?:\.[\w-]{1,40}){0,4}\.[a-z]\w{0,9}"
    r"|readme|changelog|makefile|dockerfile)[`\"'*]{0,3}+"
)
_FILES = (
    rf"(?:(?:the\s)?(?:files?\s(?:in\s|under\s)?)?{_FILE}(?:(?:,\s|,?\s(?:and|or)\s){_FILE}){{0,20}}(?:\s(?:file|folder))?"
    r"|(?:this|that|these|those)\s(?:one\s|two\s)?files?)"
)
# An order opens its clause, unlike "it should only update cache.json".
_OPENS = r"(?:^[ \t*•-]{0,8}+|[.!;:,(]\s?|\s[-–—]\s|\b(?:please|and|but|you\s(?:may|should|must|can))\s)"
_ENDS = r"(?=[ \t*]{0,4}+(?:$|[.!;:,)](?!\w)|[-–—]\s|please\b|and\s|for\snow\b|to\s))"
_FORBIDS = (
    rf"(?:don['’]?t|do\snot|never|must\snot)\s{_CHANGE}(?:\sor\s\w{{1,12}})?|without\s(?:chang|edit|touch|modify)ing"
)

# Each pattern stands behind words that it can't match without, so that most requests compile none.
_FENCES = (
    (("only",), rf"{_OPENS}(?:only\s{_CHANGE}\s{_FILES}|{_CHANGE}\s(?:only\s{_FILES}|{_FILES}\sonly)){_ENDS}"),
    (
        ("other file",),
        rf"(?:(?:{_FORBIDS})\s(?:any\s|the\s)?|{_OPENS}(?:{_CHANGE}\s)?no\s(?:changes\sto\s(?:any\s)?)?)other\sfiles?{_ENDS}"
        r"|\b(?:leave|keep)\s(?:all\s|every\s)?(?:the\s)?other\sfiles?\s(?:alone|untouched|unchanged)",
    ),
    (
        ("anything", "any file", "nothing"),
        rf"(?:(?:{_FORBIDS})\sany(?:thing|\sfiles?)|{_OPENS}{_CHANGE}\snothing)"
        rf"\s(?:but|except(?:\sfor)?|other\sthan|besides|outside(?:\sof)?)\s{_FILES}{_ENDS}",
    ),
)
# These fence the work only if the request names a file: "Fix the typo, nothing else" leaves the file open.
_NOTHING_ELSE = (
    rf"(?:{_OPENS}(?:{_CHANGE}\s)?nothing\selse|(?:{_FORBIDS})\sanything\selse){_ENDS}"
    r"|\bleave\severything\selse\s(?:alone|untouched|unchanged)"
)
_NAMES_FILE = rf"(?<!\S)(?!e\.g\b|i\.e\b|and/or){_FILE}(?![\w(])"
# "It prints a.txt and nothing else" describes, and gives no order.
_ORDERS = (
    rf"{_OPENS}(?:just\s|only\s)?(?:{_CHANGE}|fix|reword|rewrite|add|remove|delete|rename|write|create|correct|bump"
    r"|replace|refactor|format|move|implement|make|set|translate|shorten|tidy|clean)\b"
)
_HINTS = ("only", "other file", "thing else", "anything", "nothing", "any file")


def is_fence(request: str) -> bool:
    if not _may_fence(request.lower()):
        return False
    from house_lsp.rules.pasted import own_words

    unfenced = " ".join(own_words(request).lower().split("```")[::2])
    words = "\n".join(line for line in unfenced.splitlines() if not line.lstrip().startswith(">"))
    if any(any(map(words.__contains__, hints)) and _says(pattern, words) for hints, pattern in _FENCES):
        return True
    return "thing else" in words and all(_says(each, words) for each in (_NOTHING_ELSE, _NAMES_FILE, _ORDERS))


def _may_fence(text: str) -> bool:
    verbs = ("chang", "edit", "touch", "modify", "update", "alter", " else", "other file")
    return any(map(text.__contains__, _HINTS)) and any(map(text.__contains__, verbs))


def _says(pattern: str, words: str) -> bool:
    return bool(re.search(pattern, words, re.MULTILINE))
