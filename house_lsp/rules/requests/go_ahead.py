"""Whether a request tells the agent to go ahead with what it has just proposed."""

import re
from itertools import takewhile

# A longer request brings a task of its own.
_LONGEST = 200

# These agree even if more follows, as in "yes, and update the docs".
_FIRM = (
    "yes|yeah|yep|yup|go ahead|go for it|do it|proceed|lgtm|sgtm|sounds good|sounds great|agreed|approved|ship it"
    "|go with|ok and|okay and|sure and|fix it|fix them|fix these|fix all of it|address it|address them"
    "|address these|do them|sí|sim|oui|ja|да"
)
# These agree if nothing else is said. "Ok, add a login page" is a new task.
_AGREES = (
    "y|ok|okay|k|sure|alright|fine|good|perfect|correct|exactly|absolutely|definitely|agree|approve|confirm|confirmed"
    "|go|do|continue|carry|going|apply|implement|fix|address|make|start|both|all|option|first|second|third|last"
    "|latter|former|tackle"
    "|a|b|c|d|👍|si|vale|dale|adelante|ок|давай|好|好的|可以|是|是的|继续|繼續|はい|お願いします|네|좋아요|evet|tamam|tak"
)
_FILLS = (
    "please|pls|thanks|thank|you|great|cool|nice|that|that's|this|it|them|these|those|the|one|of|and|with|for|to|me|i"
    "|let's|lets|just|so|on|then|now|too|looks|sounds|is|keep|plan|change|changes|fixes|step|steps|use|try|as|proposed"
    "|suggested|ahead|ship|prefer|pick|choose|take|like|i'd|i'll|can|well|also|number|issue|issues|point"
    "|points|top|two|three|four|five|up|it's|its"
)
_DOUBTS = (
    "no|nope|not|don't|dont|never|wait|hold|stop|cancel|but|however|instead|actually|except|before|later|undo|revert"
    "|why|what|how|explain|wrong|still"
)
_TURNS = ("now", "next")


def is_go_ahead(request: str) -> bool:
    """Whether a request agrees, as "yes, do it", "I prefer 2" and "fix all 5" do, with no doubt or new task."""
    if len(request) > _LONGEST or "?" in request or "？" in request:
        return False
    words = re.findall(r"(?:[^\W_]|['👍])+", request.lower().replace("’", "'"))
    if not set(words).isdisjoint(_DOUBTS.split("|")):
        return False
    agrees, firm = _AGREES.split("|"), _FIRM.split("|")
    known = {*agrees, *firm, *_FILLS.split("|")}
    opening = list(takewhile(lambda word: word in known or _is_choice(word), words))
    firmly = any(f" {phrase} " in f" {' '.join(opening)} " for phrase in firm)
    if opening == words:
        return firmly or any(word in agrees or _is_choice(word) for word in words)
    return firmly and set(words[: len(opening) + 1]).isdisjoint(_TURNS)


def _is_choice(word: str) -> bool:
    return word.isdecimal() and len(word) <= 2
