"""What the flags are given, and what they give."""

from typing import TYPE_CHECKING, Literal

from house_lsp.tuples import NamedTuple

if TYPE_CHECKING:
    from house_lsp.rules.flags.declared import DeclaredTest

FlagName = Literal[
    "test_removed",
    "test_skipped",
    "mostly_deleted",
    "placeholder",
    "secret",
    "fewer_assertions",
    "check_silenced",
    "dependency",
    "ci",
]
# These ask, unless the person asked for just that, or what is lost was the session's own work.
EXCUSABLE: frozenset[FlagName] = frozenset({"test_removed", "test_skipped", "mostly_deleted", "placeholder"})
# The flags that can make the gate ask. One that isn't excusable always does. All others are only shown.
ASKING: frozenset[FlagName] = EXCUSABLE | {"secret"}


class Edit(NamedTuple):
    """One file's text before and after a change.

    A text is None where the file doesn't exist. A moved file has its source's text as `before`.
    """

    path: str
    before: str | None
    after: str | None
    moved_from: str | None = None


class Flag(NamedTuple):
    """Something that a change does to a file.

    `words` follow "It" in a sentence. `lines` are those of the old text that the flag concerns, stripped.
    """

    name: FlagName
    words: str
    lines: tuple[str, ...] = ()
    removed_tests: "tuple[DeclaredTest, ...]" = ()
