"""The edge of the server: a typed message becomes JSON here, as it is sent, and is never read back."""

from dataclasses import fields
from functools import cache
from typing import Any, ClassVar

from pydantic.alias_generators import to_camel

from house_lsp.server.protocol.arguments import Arguments
from house_lsp.tuples import NamedTuple

OMITTED_IF_NONE = {"omitted_if_none": True}  # a field's metadata. Any other None is sent as null


class WireObject:
    """A frozen dataclass that is sent as a JSON object, with its fields' names in camelCase."""

    __dataclass_fields__: ClassVar[dict[str, Any]]


class PluginMessage(WireObject):
    """The parameters of a notification, or of a request, that the server sends to a plugin."""

    METHOD: ClassVar[str]


class WireKey(NamedTuple):
    """How one field of a `WireObject` is sent."""

    attribute: str
    key: str
    omitted_if_none: bool


@cache
def wire_keys(kind: type[WireObject]) -> list[WireKey]:
    return [WireKey(field.name, to_camel(field.name), field.metadata == OMITTED_IF_NONE) for field in fields(kind)]


def to_json(value: object) -> Any:
    if isinstance(value, list | tuple):
        return [to_json(element) for element in value]
    if isinstance(value, WireObject):
        kind: type = type(value)
        return {
            key: to_json(member)
            for attribute, key, omitted_if_none in wire_keys(kind)
            if (member := getattr(value, attribute)) is not None or not omitted_if_none
        }
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Arguments):
        return value.model_dump(by_alias=True, exclude_defaults=True)
    raise TypeError(f"{type(value).__name__} is no part of the protocol")
