"""Names of code that a request uses, and those that a file defines."""

import re
from collections.abc import Iterator

from house_lsp.rules.requests.tokens import Reference

# A word that ends in one of these is a file's name, so `Invoice.py` doesn't say `Invoice`.
_EXTENSIONS = """
    c cc cjs cpp cs css csv dart ex exs go h hpp html ini ipynb java jpeg jpg js json jsx kt lua md mjs pdf php png
    proto py pyi rb rs rst scala scss sh sql svelte svg swift toml ts tsx txt vue xml yaml yml
"""
EXTENSIONS = tuple(f".{extension}" for extension in _EXTENSIONS.split())
# Names without a dot that are no word of English, and so mean the file in any letter case.
_DOCUMENTS = "changelog containerfile dockerfile gemfile jenkinsfile justfile makefile procfile rakefile readme"
DOCUMENTS = frozenset(_DOCUMENTS.split())

# What follows a verb that gives an order, as in "Add a test", and not a subject, as in "Invoice is wrong".
_OBJECT = r" (?!(?:is|was|has|does|should|must|needs|can|will)(?:n['’]t)?\b)"

_DEFINITION = r"""(?mx) ^\ufeff?[\ \t]*
    (?: (?: pub(?:\([\w\ :]+\))? | export | default | declare | abstract | async | public | private
          | protected | internal | static | final | sealed | open | data | partial | const | unsafe
          | typedef | local | enum | case ) [\ \t]+ )*
    (?: class | def | func | fn | function\*? | type | struct | interface | enum | trait ) [\ \t]+
    (?: \( [^)\n]* \) [\ \t]* | self\. )?
    (\w+)"""


def used_in(text: str) -> Iterator[tuple[str, Reference]]:
    """Each identifier in a request.

    A plain lower-case word counts only in backticks, and "Add" in "Add a test" isn't sure.
    """
    for run in re.finditer(r"(?P<opens>(?:\A|[.:!?]\s|\n)[ \t*#>•-]*+)?(?P<word>[\w./-]*[\w/-])?", text):
        word, (start, end) = run["word"], run.span("word")
        if not word or "/" in word or "-" in word or word.lower().endswith(EXTENSIONS):
            continue
        quoted = text.endswith("`", 0, start) and text.startswith(("`", "("), end)
        opens_sentence = run["opens"] is not None and word.isalpha() and word.istitle()
        may_be_verb = opens_sentence and re.compile(_OBJECT).match(text, end)
        for name in word.split("."):
            is_plain_word = name.isalpha() and name.islower()
            if name.isidentifier() and (quoted or not is_plain_word):
                yield name, Reference(start, sure=not may_be_verb)


def defined_in(source: str) -> set[str]:
    """The names of the classes, functions and types that a file defines, in any common language."""
    return set(re.findall(_DEFINITION, source)) if source else set()
