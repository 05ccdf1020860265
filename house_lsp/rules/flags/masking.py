"""Private keys, and tokens with a well-known prefix: finding them, and putting masks in their place."""

import re
from collections.abc import Iterator, Mapping

from house_lsp.tuples import NamedTuple

PRIVATE_KEY = "a private key"

# A key's first line alone is what code looks for, so some of its body must follow, perhaps inside a string.
_KEY_BODY = r"(?:[\s\"'+,]|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,80}+){0,80}+[A-Za-z0-9+/]{16,200}+"
_BETWEEN_KEY_LINES = r"(?:[\s\"'+,]|\\+[rn\"]){0,80}+"
_REST_OF_KEY = (
    rf"(?:{_BETWEEN_KEY_LINES}[A-Za-z0-9+/]{{16,}}+)*+"
    rf"(?:(?:{_BETWEEN_KEY_LINES}[A-Za-z0-9+/=]++){{1,3}}(?={_BETWEEN_KEY_LINES}-----END))?"
)

# What it is, how it begins, and the rest of it.
_SECRETS = (
    (PRIVATE_KEY, ("PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"), _KEY_BODY),
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"[A-Za-z0-9]{30,}+"),
    ("a GitHub token", ("github_pat_",), r"\w{50,}+"),
    ("a GitLab token", ("glpat-",), r"[\w-]{20,}+"),
    ("an AWS access key", ("AKIA", "ASIA"), r"[A-Z0-9]{16}(?![\w+/])"),
    ("an Anthropic key", ("sk-ant-",), r"[\w-]{32,}+"),
    ("an OpenAI key", ("sk-proj-", "sk-svcacct-", "sk-admin-"), r"[\w-]{32,}+"),
    ("an API key", ("sk-",), r"(?:or-v1-)?[A-Za-z0-9]{32,}+"),
    ("a Stripe key", ("sk_live_", "rk_live_"), r"[A-Za-z0-9]{20,}+"),
    ("a Slack token", ("xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"), r"\d[A-Za-z0-9-]{20,}+"),
    ("a Google key", ("AIza",), r"[\w-]{35}(?![\w+/])"),
    ("a Google secret", ("GOCSPX-",), r"[\w-]{24,}+"),
    ("an npm token", ("npm_",), r"[A-Za-z0-9]{36,}+"),
    ("a PyPI token", ("pypi-AgE",), r"[\w-]{50,}+"),
    ("a Hugging Face token", ("hf_",), r"[A-Za-z0-9]{34,}+"),
    ("a SendGrid key", ("SG.",), r"[\w-]{22}\.[\w-]{43}"),
    ("a DigitalOcean token", ("dop_v1_",), r"[a-f0-9]{64}"),
    ("a Shopify token", ("shpat_", "shpss_"), r"[a-f0-9]{32}"),
)
_MADE_UP = ("example", "xxxxx", "00000000", "your", "placeholder", "dummy", "fake", "redacted", "changeme")
_PREFIXES = tuple(prefix for _, prefixes, _ in _SECRETS for prefix in prefixes)
_MASK_START = "[masked "
_MASK = r"\[masked [A-Za-z ]{3,30} [0-9a-f]{8}\]"


class Secret(NamedTuple):
    """One secret in a text. `start` and `end` take in a token's prefix, and of a private key only its body."""

    kind: str
    start: int
    end: int


def may_hold_secret(text: str) -> bool:
    """A quick test, which spares nearly every text the compilation of a pattern."""
    return any(map(text.__contains__, _PREFIXES))


def secrets_in(text: str) -> Iterator[Secret]:
    """Kind by kind, leaving out those that are plainly made up."""
    for kind, prefixes, rest in _SECRETS:
        for prefix in filter(text.__contains__, prefixes):
            # The prefix comes first, since a pattern that opens with plain text is searched for much faster.
            start = re.escape(prefix)
            starts_a_word = rf"(?:(?<![A-Za-z0-9]{start})|(?<=\\[nrt]{start}))"
            tail = _REST_OF_KEY if kind == PRIVATE_KEY else ""
            for found in re.finditer(f"{start}{starts_a_word}({rest}){tail}", text):
                if not any(word in found[1].lower() for word in _MADE_UP):
                    yield Secret(kind, found.start(1 if kind == PRIVATE_KEY else 0), found.end())


def masked(text: str, originals: dict[str, str] | None = None) -> str:
    """The text with a mask for each secret, such as `[masked GitHub token 3f9a2c1d]`. `originals` gains each one.

    A mask ends with the start of the secret's digest, so two texts are equal when masked only if they were before.
    """
    if not may_hold_secret(text):
        return text
    import hashlib  # few texts come this far

    pieces, done = [], 0
    for kind, start, end in sorted(secrets_in(text), key=lambda secret: (secret.start, -secret.end)):
        if end <= done:
            continue
        secret = text[max(start, done) : end]
        digest = hashlib.sha256(secret.encode(errors="replace")).hexdigest()
        mask = f"{_MASK_START}{kind.partition(' ')[2]} {digest[:8]}]"
        if originals is not None:
            originals[mask] = secret
        pieces += [text[done:start], mask]
        done = end
    return "".join(pieces) + text[done:]


def unmasked(text: str, originals: Mapping[str, str]) -> str:
    """The text with those of its secrets put back that are among the `originals`."""
    if not originals or _MASK_START not in text:
        return text
    return re.sub(_MASK, lambda mask: originals.get(mask[0], mask[0]), text)


def masks_in(text: str) -> list[str]:
    return re.findall(_MASK, text) if _MASK_START in text else []
