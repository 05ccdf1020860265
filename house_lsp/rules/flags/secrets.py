"""The flag `secret`: a change adds a private key, or a token with a well-known prefix."""

from collections.abc import Iterator

from house_lsp.rules.flags.masking import secrets_in
from house_lsp.rules.flags.records import Flag
from house_lsp.rules.flags.stretches import EditDiff


def secret_flags(diff: EditDiff) -> Iterator[Flag]:
    """A flag for each kind of secret that the new text holds and the old one didn't. It never repeats the secret."""
    if not (held_now := _kinds_by_secret(diff.new)):
        return
    held_before = _kinds_by_secret(diff.old)
    for kind in dict.fromkeys(kind for secret, kind in held_now.items() if secret not in held_before):
        yield Flag("secret", f"adds what looks like {kind}")


def _kinds_by_secret(text: str) -> dict[str, str]:
    """A key is taken without its blanks, so that one which is only indented anew stays the same."""
    return {"".join(text[start:end].split()): kind for kind, start, end in secrets_in(text)}
