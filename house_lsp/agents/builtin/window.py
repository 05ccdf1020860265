"""How full the model's window is: the provider's count where it gave one, and an estimate of the rest."""

from collections.abc import Sequence

from house_lsp import limits
from house_lsp.agents.builtin.conversation import ModelConversation, estimate_tokens
from house_lsp.agents.builtin.model import Message

_MOST_REPLY_TOKENS = 4096


class Window:
    """Says whether a request fits, and folds the conversation when it doesn't. `tokens` is None if unknown."""

    def __init__(self, tokens: int | None, tools: Sequence[Message]) -> None:
        self.tokens = tokens
        self._tools = estimate_tokens(tools)
        # What to add to an estimate to get the provider's count.
        self._offset = self._tools

    @property
    def result_room(self) -> int:
        """The characters that one tool result may have: about a quarter of the window."""
        return min(limits.OUTPUT_BYTES, max(self.tokens or limits.OUTPUT_BYTES, 2000))

    def needs(self, messages: Sequence[Message]) -> int:
        return estimate_tokens(messages) + self._offset

    def fits(self, messages: Sequence[Message]) -> bool:
        return not self.tokens or self.needs(messages) + min(self.tokens // 10, _MOST_REPLY_TOKENS) <= self.tokens

    def measure(self, messages: Sequence[Message], counted: int | None) -> None:
        """Correct later estimates by what the provider counted for these messages."""
        if counted:
            self._offset = counted - estimate_tokens(messages)

    def open_leg(self, conversation: ModelConversation, overflowed: int | None, just_paused: bool) -> None:
        """Fold so that the leg has room to work. `overflowed` is the last request before a window pause."""
        most = self.tokens * 3 // 4 - self._tools if self.tokens else None
        if overflowed and (just_paused or not most):
            most = min(overflowed, most or overflowed)
        messages = conversation.messages()
        if most is not None and (just_paused or estimate_tokens(messages) > most):
            fixed = estimate_tokens(messages[:2])
            conversation.fold((fixed + most) // 2, most)
