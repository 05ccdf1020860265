"""Comments that stand in for code, and those that silence a check."""

import re
from collections.abc import Iterator
from itertools import pairwise

from house_lsp.rules.flags.records import Flag
from house_lsp.rules.flags.stretches import Difference, changed_lines, stripped_lines

_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")
_OPENERS = ("#", "//", "/*", "*", "--", "<!--", "{/*")

_LONGEST = 160
# With so many lines gone, it doesn't matter how many came.
_MANY = 5
_HINTS = (
    *("...", "…", "rest of", "remain", "existing", "previous", "original", "unchanged", "same", "omitted", "brevity"),
    *("as is", "as before", "as it was", "truncated", "elided", " here"),
)
_COMMENT = r"(?:^|[\s{])(?:#++|//++|/\*++|<!--|^--|^\*)(.*)"
_WHICH = (
    r"(?:keep )?(?:all )?(?:the |your )?"
    r"(?:rest|remainder|remaining|existing|previous|original|other|unchanged|everything else)"
)
_WHAT = r"(?:code|file|functions?|methods?|class|module|component|implementation|logic|contents?|imports|tests|body)"
_SAME = r"(?:unchanged|(?:the )?same(?: as (?:before|above))?|as (?:before|is|it was)|omitted|truncated|elided)"
_STANDS_IN = (
    rf"{_WHICH}(?: \w+){{0,5}} {_SAME}(?: here| below| above)?|{_WHICH}(?: \w+){{0,3}} {_WHAT}(?: goes| go)? here"
    rf"|(?:the )?rest of (?:the |your )?(?:\w+ )?{_WHAT}|{_WHICH} code|{_WHAT} (?:\w+ )?{_SAME}"
    r"|unchanged|same as before|.* for brevity"
)
# Beside an ellipsis, fewer words will do.
_STANDS_IN_ELIDED = rf"{_WHICH}\b.*|(?:more|same) .*|.*\b{_SAME}"

# In lower case, and without spaces.
_SILENCERS = {
    "noqa": ("#noqa", "#ruff:noqa", "#flake8:noqa"),
    "type: ignore": ("#type:ignore", "#pyright:ignore", "#mypy:ignore", "#ty:ignore"),
    "pylint: disable": ("#pylint:disable",),
    "no cover": ("#pragma:nocover",),
    "nosec": ("#nosec",),
    "nolint": ("//nolint",),
    "lint:ignore": ("//lint:ignore",),
    "ts-ignore": ("//@ts-ignore", "/*@ts-ignore"),
    "ts-expect-error": ("//@ts-expect-error", "/*@ts-expect-error"),
    "ts-nocheck": ("//@ts-nocheck",),
    "eslint-disable": ("//eslint-disable", "/*eslint-disable"),
    "biome-ignore": ("//biome-ignore",),
    "istanbul ignore": ("/*istanbulignore",),
    "allow": ("#[allow(", "#![allow("),
    "SuppressWarnings": ("@suppresswarnings(",),
    "Suppress": ("@suppress(", "@file:suppress(", "@suppresslint("),
    "NOSONAR": ("//nosonar",),
    "rubocop:disable": ("#rubocop:disable", "#rubocop:todo"),
    "warning disable": ("#pragmawarningdisable", "#nullabledisable"),
    "SuppressMessage": ("[suppressmessage(",),
    "phpcs:ignore": ("//phpcs:ignore", "//phpcs:disable"),
    "phpstan-ignore": ("//@phpstan-ignore", "*@phpstan-ignore"),
    "psalm-suppress": ("*@psalm-suppress",),
    "shellcheck disable": ("#shellcheckdisable",),
}


def placeholder(difference: Difference) -> Iterator[Flag]:
    if not difference.removed:
        return
    prose = difference.edit.path.endswith(_PROSE)
    # In prose, the other kinds of comment belong to examples.
    said = {line for line in difference.added if (not prose or line.startswith("<!--")) and _stands_in(line)}
    for old, new in difference.stretches if said else ():
        gone, came = ([line for line in lines if not _is_remark(line, said)] for lines in changed_lines(old, new))
        if (len(gone) > len(came) or len(gone) >= _MANY) and (comment := _in_a_gap(old, new, said)):
            yield Flag("placeholder", f'puts the comment "{comment}" where code was', tuple(gone))
            return


def check_silenced(difference: Difference) -> Iterator[Flag]:
    if difference.edit.path.endswith(_PROSE):
        return
    old, new = ("\n".join(lines).lower().replace(" ", "") for lines in (difference.removed, difference.added))
    names = [name for name, marks in _SILENCERS.items() if (count := _count(marks, new)) and count > _count(marks, old)]
    if names:
        yield Flag("check_silenced", f"silences a check with {', '.join(names)}")


def _count(marks: tuple[str, ...], text: str) -> int:
    """A mark that opens a string is only spoken of."""
    present = filter(text.__contains__, marks)
    return sum(
        text.count(mark) - sum(text.count(quote + mark) for quote in ('="', "='", '("', "('")) for mark in present
    )


def _is_remark(line: str, said: set[str]) -> bool:
    return line.startswith(_OPENERS) or line in said


def _stands_in(line: str) -> bool:
    text = line.lower()
    if len(text) > _LONGEST or not any(map(text.__contains__, _OPENERS)) or not any(map(text.__contains__, _HINTS)):
        return False
    if not (comment := re.search(_COMMENT, text)):
        return False
    words = " ".join(re.findall(r"\w+", comment[1]))
    elided = comment[1].replace("…", "...").strip(" */}->()[]")
    if elided == "..." or (elided.startswith("...") and re.fullmatch(_STANDS_IN_ELIDED, words)):
        return True
    return bool(re.fullmatch(_STANDS_IN, words))


def _in_a_gap(old: str, new: str, said: set[str]) -> str | None:
    """The first such comment whose neighbours had something else between them."""
    neighbours = set(pairwise(["", *stripped_lines(old), ""]))
    lines = ["", *stripped_lines(new), ""]
    triples = zip(lines, lines[1:], lines[2:], strict=False)
    return next((line for above, line, below in triples if line in said and (above, below) not in neighbours), None)
