"""A hover as Markdown or as plain text. A person's or an agent's words are never read as Markdown."""

import re
from collections.abc import Sequence
from typing import Literal

from lsprotocol import types as lsp

from house_lsp.server.protocol.snapshot import LineBlame
from house_lsp.tuples import NamedTuple

# What Markdown gives no meaning to. Any other heading is fenced, since some clients would show a backslash.
_PLAIN_WORDS = re.compile(r"(?:[^\W_]|[ ,'·]|(?<=\w)-|(?<=\d):|\.$)*")


class HoverBlock(NamedTuple):
    """A `heading` is one line. A `link` has the house's own words, and leads to `target`."""

    kind: Literal["text", "diff", "heading", "link"]
    text: str
    target: str = ""


def blocks_of(blame: LineBlame, link: str) -> list[HoverBlock]:
    blocks = [HoverBlock("heading", blame.heading), HoverBlock("text", blame.request)]
    return [*blocks, HoverBlock("link", blame.show.title, link)] if blame.show else blocks


def hover_of(blocks: Sequence[HoverBlock], formats: Sequence[str] | None) -> lsp.Hover | None:
    """`formats` are those that the client declares."""
    if not (blocks := [block for block in blocks if block.text]):
        return None
    if formats and lsp.MarkupKind.Markdown not in formats:
        kind, texts = lsp.MarkupKind.PlainText, map(_as_plain_text, blocks)
    else:
        kind, texts = lsp.MarkupKind.Markdown, map(_as_markdown, blocks)
    return lsp.Hover(contents=lsp.MarkupContent(kind=kind, value="\n\n".join(texts)))


def _as_plain_text(block: HoverBlock) -> str:
    return f"{block.text}: {block.target}" if block.kind == "link" else block.text


def _as_markdown(block: HoverBlock) -> str:
    if block.kind == "link":
        return f"[{block.text}]({block.target})"
    if block.kind == "heading" and _PLAIN_WORDS.fullmatch(block.text):
        return f"**{block.text}**"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])  # which the text can't close
    return f"{fence}{'diff' if block.kind == 'diff' else 'text'}\n{block.text}\n{fence}"
