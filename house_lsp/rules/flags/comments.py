"""Comments that stand in for code, and those that silence a check."""

import re
from collections.abc import Iterator
from itertools import pairwise

from house_lsp.rules.flags.records import Flag
from house_lsp.rules.flags.stretches import EditDiff, changed_lines, contains_any, stripped_lines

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

_STRING_OPENINGS = ('="', "='", '("', "('")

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


def placeholder(diff: EditDiff) -> Iterator[Flag]:
    """The flag for a comment such as `// ... rest unchanged` that stands where code was."""
    if not diff.removed:
        return
    added = diff.added
    if diff.edit.path.endswith(_PROSE):
        # In prose, the other kinds of comment belong to examples.
        added = [line for line in added if line.startswith("<!--")]
    stand_ins = set(filter(_stands_in_for_code, added))
    if not stand_ins:
        return
    for old, new in diff.stretches:
        gone, came = ([line for line in lines if not _is_comment(line, stand_ins)] for lines in changed_lines(old, new))
        lost_code = len(gone) > len(came) or len(gone) >= _MANY
        if lost_code and (comment := _comment_in_a_gap(old, new, stand_ins)):
            yield Flag("placeholder", f'puts the comment "{comment}" where code was', tuple(gone))
            return


def check_silenced(diff: EditDiff) -> Iterator[Flag]:
    """The flag for more marks such as `# noqa` than there were."""
    if diff.edit.path.endswith(_PROSE):
        return
    old, new = ("\n".join(lines).lower().replace(" ", "") for lines in (diff.removed, diff.added))
    names = [name for name, marks in _SILENCERS.items() if _count_marks(marks, new) > _count_marks(marks, old)]
    if names:
        yield Flag("check_silenced", f"silences a check with {', '.join(names)}")


def _count_marks(marks: tuple[str, ...], text: str) -> int:
    """How often the marks stand in the text. One that opens a string is only spoken of, and doesn't count."""
    present = [mark for mark in marks if mark in text]
    in_strings = [opening + mark for mark in present for opening in _STRING_OPENINGS]
    return sum(map(text.count, present)) - sum(map(text.count, in_strings))


def _is_comment(line: str, stand_ins: set[str]) -> bool:
    return line.startswith(_OPENERS) or line in stand_ins


def _stands_in_for_code(line: str) -> bool:
    text = line.lower()
    if len(text) > _LONGEST or not contains_any(text, _OPENERS) or not contains_any(text, _HINTS):
        return False
    if not (comment := re.search(_COMMENT, text)):
        return False
    words = " ".join(re.findall(r"\w+", comment[1]))
    elided = comment[1].replace("…", "...").strip(" */}->()[]")
    if elided == "..." or (elided.startswith("...") and re.fullmatch(_STANDS_IN_ELIDED, words)):
        return True
    return bool(re.fullmatch(_STANDS_IN, words))


def _comment_in_a_gap(old: str, new: str, stand_ins: set[str]) -> str | None:
    """The first of the stand-ins whose neighbours had something else between them in the old text."""
    neighbours = set(pairwise(["", *stripped_lines(old), ""]))
    lines = ["", *stripped_lines(new), ""]
    triples = zip(lines, lines[1:], lines[2:], strict=False)
    return next(
        (line for above, line, below in triples if line in stand_ins and (above, below) not in neighbours), None
    )
