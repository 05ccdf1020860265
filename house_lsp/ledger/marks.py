"""Marks: short-lived notes between processes, such as which buffers are unsaved. `mark_kinds` lists them all.

Unlike a fact, a mark may be rewritten or lost. One that can't be read counts as absent.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Generic, TypeVar, get_args, get_origin

from house_lsp.ledger.database import Database, key, unkey

Record = TypeVar("Record")

# What JSON may have given for a value that is declared so. Other declarations aren't checked.
_ACCEPTED: dict[object, type | tuple[type, ...]] = {
    str: str,
    bool: bool,
    int: int,
    float: (int, float),
    list: list,
    dict: dict,
    Sequence: (list, tuple),
}


class MarkKind(Generic[Record]):
    """One kind of mark, which holds a record under each of any number of names.

    `decode` makes the record from its JSON, and may raise if that has another shape. `encode` is the way back.
    """

    def __init__(
        self, name: str, decode: Callable[[Any], Record], encode: Callable[[Record], object] = lambda record: record
    ) -> None:
        self.name, self.decode, self.encode = name, decode, encode


class Marks:
    """Reads the marks. A `Transaction` writes them."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, kind: MarkKind[Record], name: str = "") -> Record | None:
        stored = self._db.value("SELECT data FROM marks WHERE kind = ? AND key = ?", kind.name, key(name))
        return None if stored is None else _decoded(kind, stored)

    def all(self, kind: MarkKind[Record]) -> dict[str, Record]:
        """Every record of a kind, by its name."""
        rows = self._db.rows("SELECT key, data FROM marks WHERE kind = ?", kind.name)
        records = {unkey(name): _decoded(kind, stored) for name, stored in rows}
        return {name: record for name, record in records.items() if record is not None}

    def unreadable(self, kind: MarkKind[Record]) -> list[str]:
        """The names under which something is stored that counts as absent."""
        rows = self._db.rows("SELECT key, data FROM marks WHERE kind = ?", kind.name)
        return [unkey(name) for name, stored in rows if _decoded(kind, stored) is None]


def _decoded(kind: MarkKind[Record], stored: str) -> Record | None:
    try:
        data = json.loads(stored)
        record = kind.decode(data)
    except (ValueError, TypeError, LookupError, AttributeError):
        return None
    # A kind's `decode` may be a plain type, which would make something of anything.
    return record if isinstance(data, _accepted_for(kind.decode)) and _has_declared_fields(record) else None


def _has_declared_fields(record: object) -> bool:
    """Whether a record's own fields have their types, or those of each record in a list or a table of them."""
    if isinstance(record, tuple) and hasattr(record, "_fields"):
        return _have_declared_fields(type(record), [record])
    if isinstance(record, dict):
        return all(map(_has_declared_fields, record.values()))
    if not isinstance(record, list | tuple):
        return True
    if len(types := set(map(type, record))) == 1 and hasattr(record[0], "_fields"):
        return _have_declared_fields(types.pop(), record)
    return all(map(_has_declared_fields, record))


def _have_declared_fields(record_type: type, records: Sequence[tuple[object, ...]]) -> bool:
    """Records of one type are checked a field at a time, since a mark may hold thousands."""
    (accepted, lists_of_records), columns = _declared_in(record_type), list(zip(*records, strict=True))
    pairs = zip(columns, accepted, strict=True)
    has_types = all(issubclass(found, wanted) for column, wanted in pairs for found in set(map(type, column)))
    return has_types and all(_has_declared_fields(inner) for at in lists_of_records for inner in columns[at])


@cache
def _declared_in(record_type: type) -> tuple[list[type | tuple[type, ...]], list[int]]:
    """What each field of a record accepts, and which of the fields are lists of other records."""
    fields = list(record_type.__annotations__.values())
    lists = [
        at for at, field in enumerate(fields) if get_origin(field) is list and hasattr(get_args(field)[0], "_fields")
    ]
    return list(map(_accepted_for, fields)), lists


def _accepted_for(declared: object) -> type | tuple[type, ...]:
    return _ACCEPTED.get(get_origin(declared) or declared, object)
