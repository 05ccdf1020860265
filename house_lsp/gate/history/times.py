"""A moment in the past, as a person types it."""

import re
from datetime import datetime, time, timedelta

from house_lsp.errors import UsageError
from house_lsp.ledger.store import timestamp

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_SPAN = r"([0-9]{1,9}(?:\.[0-9]+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?) ?"
_CLOCK = r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?"
_EXAMPLES = "Give one such as 45m, 2h, 3d, 12:30, yesterday or 2026-03-14."


def moment_from(given: str, now: datetime | None = None) -> str:
    """The time as facts have it. A time of day is the latest such, by the local clock."""
    now = now or datetime.now()
    try:
        seconds = _seconds_of(" ".join(given.split()), now)
    except (ValueError, OverflowError, OSError):
        raise UsageError(f"{given or 'an empty word'} isn't a time that the house can read. {_EXAMPLES}") from None
    if seconds > now.timestamp():
        raise UsageError(f"{given} is in the future. {_EXAMPLES}")
    return timestamp(max(0, seconds))


def _seconds_of(given: str, now: datetime) -> float:
    words = given.lower()
    if re.fullmatch(rf"(?:{_SPAN})+(?:ago)?", words):
        return now.timestamp() - sum(float(count) * _SECONDS_IN[unit[0]] for count, unit in re.findall(_SPAN, words))
    if words and (found := re.fullmatch(rf"(today|yesterday)? ?(?:{_CLOCK})?", words)):
        day, *clock = found.groups()
        hour, minute, second = (int(number or 0) for number in clock)
        moment = datetime.combine(now.date(), time(hour, minute, second))
        is_yesterdays = day == "yesterday" or (not day and moment > now)
        return (moment - timedelta(days=is_yesterdays)).timestamp()
    return datetime.fromisoformat(given).timestamp()
