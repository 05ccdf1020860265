"""The secrets that masking kept out of the ledger, for as long as the process lives.

The built-in agent's conversation is read back from the ledger, and must hold what the person typed and what the files
say. An answer or a comment may be typed in another process, which hands its secrets to the session's run.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from house_lsp.ledger.masking import Value, with_words
from house_lsp.rules.flags.masking import masked, unmasked


class UnstoredSecrets:
    """`by_mask` has each secret under its mask."""

    def __init__(self, state: str) -> None:
        self._state = state
        self.by_mask: dict[str, str] = {}
        self._arrived: Callable[[], list[bytes]] | None = None

    def take_out_of(self, data: Value, session: str | None) -> Value:
        """The data with its secrets masked."""
        found: dict[str, str] = {}
        data = with_words(data, lambda text: masked(text, found))
        self.by_mask |= found
        if found and session and not self._arrived:
            from house_lsp.platform import named_pipes  # few facts hold a secret

            named_pipes.send(self._pipe_of(session), json.dumps(found).encode())
        return data

    def put_back_in(self, data: Value) -> Value:
        """The data, or a text, with those of its secrets that are known here."""
        for line in self._arrived() if self._arrived else ():
            with suppress(ValueError):  # it was cut short
                self.by_mask |= json.loads(line)
        return with_words(data, lambda text: unmasked(text, self.by_mask)) if self.by_mask else data

    @contextmanager
    def receiving(self, session: str) -> Iterator[None]:
        """Meanwhile, learn the secrets that other processes take out of the session's facts."""
        from house_lsp.platform import named_pipes  # no hook receives

        with named_pipes.listening(self._pipe_of(session)) as self._arrived:
            try:
                yield
            finally:
                self.put_back_in("")
                self._arrived = None

    def _pipe_of(self, session: str) -> str:
        return os.path.join(self._state, f"{session}.pipe")
