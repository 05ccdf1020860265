"""Names of code that a request uses, and those that a file defines."""

import re

# A dotted word that ends in one of these is a file's name, so `Invoice.py` doesn't say `Invoice`.
_FILE_ENDINGS = "c cc cpp cs css go h hpp html java js json jsx kt md php py pyi rb rs sh swift ts tsx txt"

_DEFINITION = r"""(?mx) ^\ufeff?[\ \t]*
    (?: (?: pub(?:\([\w\ :]+\))? | export | default | declare | abstract | async | public | private
          | protected | internal | static | final | sealed | open | data | partial | const | unsafe
          | typedef | local | enum | case ) [\ \t]+ )*
    (?: class | def | func | fn | function\*? | type | struct | interface | enum | trait ) [\ \t]+
    (?: \( [^)\n]* \) [\ \t]* | self\. )?
    (\w+)"""


def said(text: str) -> list[tuple[int, str]]:
    """Each identifier with its position. A plain lower-case word counts only in backticks."""
    found = []
    for run in re.finditer(r"[\w./-]+", text):
        word = run[0].rstrip(".")
        if "/" in word or "-" in word or ("." in word and word.rpartition(".")[2] in _FILE_ENDINGS.split()):
            continue
        quoted = text.endswith("`", 0, run.start()) and text.startswith(("`", "("), run.end())
        for name in word.split("."):
            if name.isidentifier() and (quoted or not (name.isalpha() and name.islower())):
                found.append((run.start(), name))
    return found


def defined(source: str) -> set[str]:
    return set(re.findall(_DEFINITION, source)) if source else set()
