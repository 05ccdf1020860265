"""Whether a request orders a change to a file, in English. The patterns read its outline, in which a path is `§§§`."""

from house_lsp.rules.requests.outline import compiled, list_items

TOUCH = r"(?:touch|chang|modif|edit|alter|mess)(?:e|y|y?ing|e?s|ications?)?\b"
_OTHER_CHANGES = (
    "updat|delet|remov|renam|mov|(?:re|over)?writ|refactor|(?:re)?format|replac|revert|regenerat|affect|fix|add"
)
CHANGE = rf"(?:{TOUCH}|(?:{_OTHER_CHANGES})(?:e|t?ing)?\b)"
ORDER = (
    rf"(?:touch|change|modify|edit|(?:{_OTHER_CHANGES})e?|create|implement|make|put|apply|convert|migrate|clean"
    r"|simplify|speed)\b"
)
# Where a clause opens, so that a verb there is an imperative.
_OPENS = r"(?:^|[.!?;:,()|>—–]|\s-|\b(?:and|but|so|then|just|also|please|let's|can you|should|need to)\b)[^\w\n§]{0,6}"
# "The files in src/", or "a.py, b.py and c.py".
FILES = (
    r"(?:(?:(?:the )?(?:\w+ )?(?:files?|ones|those|code|tests|\w+thing) )?(?:in|under|to) |the (?:\w+ )?)?"
    r"§++(?:(?:[\x20,()]|and|n?or){1,8}+§++){0,30}+\)?(?: (?:files?|folder|directory|module))?"
)

# A list of files to change, "fix the loop in FILES", a heading, "File: FILES", and "FILES: add a flag".
_ORDERS = (
    rf"^[^\w\n]*+(?:\w+ )?files? to (?P<listed>{ORDER})[^\w\n]*+$"
    rf"|{_OPENS}{ORDER}(?: (?!(?:like|from|for|as|using|match|follow\w*|with|not|but|except|instead|than)\b)"
    rf"[^\s§.;:!?]++){{0,9}}? {FILES}"
    rf"|^#.*|^[^\w\n]*+files?[^\w§]++{FILES}|(?<!§)§++\s?[-—–:|]\s?{ORDER}"
)


def orders_in(outline: str) -> list[range]:
    """The parts of a request that order a change to the files in them."""
    orders = []
    for found in compiled(_ORDERS).finditer(outline):
        orders.append(range(*found.span()))
        if found["listed"]:
            orders += list_items(outline, found.end())
    return orders
