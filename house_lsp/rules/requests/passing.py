"""Whether a request speaks of a file only in passing, which shows no wish to have it changed after all."""

import re
from collections.abc import Sequence

from house_lsp.rules.requests.orders import ORDER, orders_in
from house_lsp.rules.requests.outline import compiled, outline_of, places_in

_CLAUSE = r"(?:(?!\s[-–]\s)[^.,;!?—\n]|,(?= §))++"
# "Why did you change tax.py?", but not "why didn't you?" nor "did you forget it?".
_ASKS_WHAT_WAS_DONE = (
    r"(?!.*(?:n'?t|\b(?:not|never|forg[eo]t|miss|skip|leave|yet|should|could|would))\b)\W*+(?:(?:and|but|so|ok) )?"
    r"(?=why|who|what|when|how|did|have|has|was).*?\b(?:did|(?:have|are|were) you|(?:touch|chang|modifi|edit)ed)\b"
)
# The question may be followed by an order that needs no name.
_ORDERS_MORE = rf"\b(?:revert|undo|restore|back)\b|(?:^|[.,;!?]|please)\s?{ORDER} (?:it|that|this|them)\b"
# A plan's entry for a file needs no verb: "- tax.py — the new rate", "New file: tax.py", "In tax.py, round down".
_ENTRY = rf"^(?:[^\w\n§]|\d)*+(?:in |(?:\w+ ){{0,3}}(?:files?|{ORDER}):\s?)?§++(?! (?!needs|gets|will|must|should)\w)"


def places_not_asked_about(text: str, places: Sequence[int]) -> set[int]:
    """Of the sorted places in a lower-case request, those that aren't in a mere question about what was done."""
    outline = outline_of(text)
    if compiled(_ORDERS_MORE).search(outline):
        return set(places)
    questions = (
        range(*clause.span()) for clause in re.finditer(_CLAUSE, outline) if re.match(_ASKS_WHAT_WAS_DONE, clause[0])
    )
    return set(places).difference(*(places_in(question, places) for question in questions))


def only_asks_what_was_done(comment: str) -> bool:
    """Whether a comment on a file, such as "why?", holds nothing but such questions."""
    outline = outline_of(comment.lower())
    clauses = [clause.strip() for clause in re.findall(_CLAUSE, outline) if clause.strip()]
    are_questions = all(clause == "why" or re.match(_ASKS_WHAT_WAS_DONE, clause) for clause in clauses)
    return bool(clauses) and are_questions and not compiled(_ORDERS_MORE).search(outline)


def is_in_passing(text: str, places: Sequence[int], *, is_plan: bool) -> bool:
    """Whether a person only asks what was done, or a plan orders no change, at the sorted places of a file."""
    if is_plan:
        outline = outline_of(text)
        entries = (range(*entry.span()) for entry in compiled(_ENTRY).finditer(outline))
        return not any(places_in(order, places) for order in (*orders_in(outline), *entries))
    return not places_not_asked_about(text, places)
