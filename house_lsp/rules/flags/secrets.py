"""Private keys, and tokens with a well-known prefix."""

import re
from collections.abc import Iterator

from house_lsp.rules.flags.records import Flag
from house_lsp.rules.flags.stretches import EditDiff, contains_any

# A key's first line alone is what code looks for, so some of its body must follow, perhaps inside a string.
_KEY_BODY = r"(?:[\s\"'+,]|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,80}+){0,80}+[A-Za-z0-9+/]{16,200}+"

# What it is, how it begins, and the rest of it.
_SECRETS = (
    ("a private key", ("PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"), _KEY_BODY),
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


def secret_flags(diff: EditDiff) -> Iterator[Flag]:
    """A flag for each kind of secret that the new text holds and the old one didn't. It never repeats the secret."""
    kinds = []
    for kind, prefixes, rest in _SECRETS:
        for prefix in prefixes:
            if prefix in diff.new and _secrets_in(diff.new, prefix, rest) - _secrets_in(diff.old, prefix, rest):
                kinds.append(kind)
    for kind in dict.fromkeys(kinds):
        yield Flag("secret", f"adds what looks like {kind}")


def _secrets_in(text: str, prefix: str, rest: str) -> set[str]:
    """What follows the prefix in each secret of one kind, leaving out those that are plainly made up."""
    # The prefix comes first, since a pattern that opens with plain text is searched for much faster.
    start = re.escape(prefix)
    bodies = re.findall(rf"{start}(?<![A-Za-z0-9]{start})({rest})", text)
    return {body.split()[-1] for body in bodies if not contains_any(body.lower(), _MADE_UP)}
