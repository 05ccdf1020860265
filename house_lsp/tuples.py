"""`NamedTuple` as `typing` has it, but four times as quick to define. To a type checker it is that very class.

A hook or a command starts a new Python, which defines over a hundred records. `typing` compiles a constructor for
each, and that was a sixth of the whole time. Here the records of one length share what `namedtuple` has compiled.
"""

from typing import TYPE_CHECKING

__all__ = ["NamedTuple"]

if TYPE_CHECKING:
    from typing import NamedTuple
else:
    from collections import namedtuple
    from functools import cache
    from types import FunctionType

    @cache
    def _model_of(length):
        return namedtuple("Model", [f"field_{index}" for index in range(length)])

    class _RecordType(type):
        """Makes a field of each name that a record's class annotates."""

        def __new__(metaclass, name, bases, namespace):
            record = super().__new__(metaclass, name, bases, namespace | {"__slots__": ()})
            if bases == (tuple,):  # `NamedTuple` itself
                return record
            fields = record._fields = record.__match_args__ = tuple(record.__annotations__)
            defaults = record._field_defaults = {field: namespace[field] for field in fields if field in namespace}
            if tuple(defaults) != fields[len(fields) - len(defaults) :]:
                raise TypeError(f"in {name}, a field with no default follows one that has one")
            model = _model_of(len(fields))
            for field, models_field in zip(fields, model._fields, strict=True):
                setattr(record, field, getattr(model, models_field))
            code = model.__new__.__code__.replace(co_varnames=("_cls", *fields), co_qualname=name)
            constructor = FunctionType(code, model.__new__.__globals__, "__new__", tuple(defaults.values()))
            constructor.__annotations__ = record.__annotations__
            record.__new__ = staticmethod(constructor)
            return record

    class NamedTuple(tuple, metaclass=_RecordType):
        @classmethod
        def _make(cls, values):
            return cls(*values)

        def _replace(self, /, **changed):
            record = tuple.__new__(type(self), map(changed.pop, self._fields, self))
            if changed:
                raise TypeError(f"{type(self).__name__} has no field {', '.join(changed)}")
            return record

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def __repr__(self):
            return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"

        def __getnewargs__(self):  # for `copy` and `pickle`
            return tuple(self)
