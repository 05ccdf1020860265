"""No token is stored: the words in facts and marks are masked on their way in, and old facts on their way out."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from house_lsp.ledger import mark_kinds

Value = TypeVar("Value")

# A file's name may look like a token, and must still lead to its file. So may an id that another program gave.
_FIELDS_OF_NAMES = frozenset(
    {"path", "paths", "moved_from", "report", "parts", "links", "beside", "deferred", "below", "branch"}
    | {"made_folders", "removed_folders", "conversation", "id", "call"}
)
MARKS_OF_NAMES = (
    mark_kinds.COMMAND_CHANGES,
    mark_kinds.LATE_SAVES,
    mark_kinds.OUTSIDE_CALLS,
    mark_kinds.PASTED_REQUESTS,
    mark_kinds.REVIEW_TALLY,
    mark_kinds.UNSAVED_PATHS,
)


def with_words(data: Value, rewrite: Callable[[str], str]) -> Value:
    """JSON data with each of its texts rewritten, but for keys and for the fields that hold names."""
    rewritten: Any = data
    if isinstance(data, str):
        rewritten = rewrite(data)
    elif isinstance(data, dict):
        rewritten = {key: item if key in _FIELDS_OF_NAMES else with_words(item, rewrite) for key, item in data.items()}
    elif isinstance(data, list | tuple):
        rewritten = [with_words(item, rewrite) for item in data]
    return cast(Value, rewritten)
