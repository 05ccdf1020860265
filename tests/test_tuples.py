"""The house's `NamedTuple` does all that it is used for just as `typing`'s does."""

import copy
import inspect
import pickle
import typing

import pytest

from house_lsp import tuples
from house_lsp.rules.change import Version


@pytest.fixture(params=[typing, tuples], ids=["typing", "house"])
def named_tuple(request):
    return request.param.NamedTuple


def test_a_record_is_a_tuple_with_names_defaults_and_methods(named_tuple):
    class Place(named_tuple):
        path: str
        line: int = 1

        @property
        def spelled(self):
            return f"{self.path}:{self.line}"

    class Size(named_tuple):  # of the same length, so that it shares the compiled parts
        width: int
        height: int

    place = Place("tax.py")
    assert place == Place(line=1, path="tax.py") == Place._make(["tax.py", 1]) == ("tax.py", 1)
    assert Size(height=2, width=3).width == 3
    assert place._replace(line=7).spelled == "tax.py:7"
    assert place._asdict() == {"path": "tax.py", "line": 1}
    assert repr(place) == "Place(path='tax.py', line=1)"
    assert Place._fields == Place.__match_args__ == ("path", "line")
    assert typing.get_type_hints(Place) == {"path": str, "line": int}
    assert str(inspect.signature(Place)) == "(path: str, line: int = 1)"
    assert not hasattr(place, "__dict__")


def test_a_misspelt_or_missing_field_is_an_error(named_tuple):
    class Place(named_tuple):
        path: str

    with pytest.raises(TypeError, match="path"):
        Place()
    with pytest.raises(TypeError, match="line"):
        Place("tax.py", line=1)
    with pytest.raises((TypeError, ValueError), match="line"):  # `typing`'s raises the second before Python 3.13
        Place("tax.py")._replace(line=1)
    with pytest.raises(AttributeError):
        Place("tax.py").path = "cart.py"
    with pytest.raises(TypeError, match="default"):

        class Backwards(named_tuple):
            line: int = 1
            path: str


def test_a_record_can_be_copied_and_pickled():
    version = Version("0" * 64, 0o100644)
    for again in (copy.deepcopy(version), pickle.loads(pickle.dumps(version))):
        assert (type(again), again) == (Version, version)
