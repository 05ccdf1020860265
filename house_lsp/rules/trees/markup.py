"""Parsing YAML and XML. Only an undo does, since an agent may rightly write a template that doesn't parse."""

from house_lsp.rules.trees.grammars import MOST_PARSED_CHARACTERS, ending_of

_YAML_ENDINGS = (".yml", ".yaml")
_XML_ENDINGS = (".xml", ".svg", ".csproj", ".props", ".plist", ".xaml")


def is_yaml(path: str) -> bool:
    return ending_of(path) in _YAML_ENDINGS


def yaml_data(text: str) -> list[tuple[object, ...]] | None:
    """What YAML holds, in order and whatever its layout. None if it doesn't parse, or is too large to."""
    if len(text) > MOST_PARSED_CHARACTERS:
        return None
    import yaml  # slow to import, and few undos are in YAML

    try:
        events = list(yaml.parse(text.encode(errors="replace"), getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.YAMLError:
        return None
    return [(type(event), *(getattr(event, part, None) for part in ("anchor", "tag", "value"))) for event in events]


def is_broken_markup(path: str, text: str) -> bool:
    """False for a file of another kind, and for one that is too large or too deep to parse."""
    if len(text) > MOST_PARSED_CHARACTERS:
        return False
    if is_yaml(path):
        return _is_broken_yaml(text)
    return ending_of(path) in _XML_ENDINGS and _is_broken_xml(text)


def _is_broken_yaml(text: str) -> bool:
    import yaml  # slow to import, and few undos are in YAML

    try:
        list(yaml.compose_all(text, yaml.SafeLoader))  # it builds no value, so any tag is welcome
    except yaml.YAMLError:
        return True
    except RecursionError:
        return False
    return False


def _is_broken_xml(text: str) -> bool:
    from xml.parsers import expat

    try:
        expat.ParserCreate("utf-8").Parse(text.encode(errors="replace"), True)
    except expat.ExpatError:
        return True
    return False
