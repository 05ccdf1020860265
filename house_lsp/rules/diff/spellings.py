"""One spelling for what CSS and HTML let a formatter write in several ways, such as `#FFF` and `#fff`."""

import re

from house_lsp.rules.trees.grammars import ending_of

_CSS_ENDINGS = (".css", ".scss", ".less")
_HTML_ENDINGS = (".html", ".htm", ".vue", ".svelte")

# A selector may have a colon too, but it ends in a brace or a comma.
_CSS_VALUE = r":[^;{}]*+(?:(?=[;}])|(?<![,\s])\Z)"
_CSS_TOKEN = r"""(?xi)
      "[^"]*" | '[^']*' | url\( [^)]* \) | [a-z_$@][\w-]* | --[\w-]*          # these stay as they are
    | (?P<colour> \#[0-9a-f]{3,8}\b )
    | (?=\.?\d) (?P<whole>\d*) (?:\.(?P<fraction>\d+))? (?P<unit>[a-z]*)"""
_VOID_ELEMENTS = "area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr"
_VOID_TAG = rf"""(<(?:{_VOID_ELEMENTS})(?![\w-])(?:"[^"]*"|'[^']*'|[^<>"'])*?)/>"""


def in_one_spelling(path: str, text: str) -> str:
    if ending_of(path) in _CSS_ENDINGS:
        respelled = re.sub(_CSS_VALUE, lambda value: re.sub(_CSS_TOKEN, _css_token, value[0]), text.rstrip())
        return respelled.replace(";", ";\n")  # each declaration has its own line
    if ending_of(path) in _HTML_ENDINGS:
        return re.sub(_VOID_TAG, r"\1>", text).replace("<!DOCTYPE", "<!doctype")
    return text


def _css_token(token: re.Match[str]) -> str:
    if token["whole"] is None:
        return token[0].lower() if token["colour"] else token[0]
    fraction = (token["fraction"] or "").rstrip("0")
    return (token["whole"] or "0") + (f".{fraction}" if fraction else "") + token["unit"].lower()
