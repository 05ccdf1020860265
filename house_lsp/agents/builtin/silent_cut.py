"""Noticing that a server dropped part of the conversation and didn't say so. Only its count of tokens shows it."""

import re
from collections.abc import Sequence

from house_lsp.agents.builtin.conversation import estimate_tokens
from house_lsp.agents.builtin.model import Message

_WORD = re.compile(r"\w{3,}")
_MARGIN = 200
# No window is so small that a cut leaves less. A server whose first count is lower still doesn't really count.
_LEAST_KEPT = 1000


class CutWatch:
    """Compares part request's count of tokens with its words.

    No tokenizer spends less than a token on a word. So as a conversation grows, its count minus its words never falls,
    and is never negative, unless the server has left something out.
    """

    def __init__(self) -> None:
        self._earlier: Sequence[Message] = ()
        self._surplus = 0

    def was_cut(self, messages: Sequence[Message], counted: int) -> bool:
        lasting = [message for message in messages if not message.get("passing")]
        if lasting[: len(self._earlier)] != self._earlier:  # it was folded
            self._surplus = 0
        surplus = counted - sum(map(_words, lasting))
        if surplus < self._surplus - _MARGIN and (self._surplus or counted >= _LEAST_KEPT):
            return True
        # What was counted now and may not be next time: a passing message, and reasoning, which templates drop.
        fleeting = [message if message.get("passing") else message.get("carried") for message in messages]
        self._earlier = lasting
        self._surplus = max(self._surplus, surplus - 2 * estimate_tokens([part for part in fleeting if part]))
        return False


def _words(message: Message) -> int:
    texts = [message["content"], *(call["function"]["arguments"] for call in message.get("tool_calls", ()))]
    return sum(len(_WORD.findall(text)) for text in texts)
