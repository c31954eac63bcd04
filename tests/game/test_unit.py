"""A unit has further fields, and is still the named tuple of seven that release 0.2.0 had."""

import copy
import pickle
from unittest.mock import ANY

import pytest

from arena.game import CLASSIC, Unit

VALUES = 1, "left", CLASSIC.classes["archer"], 300, 2, 3, 40
NAMES = "id", "side", "kind", "hp", "x", "y", "bar"
PLAIN, DEEP = Unit(*VALUES), Unit(*VALUES, mp=4, effects={"haste": 2}, hidden=True)


@pytest.mark.parametrize("unit", [PLAIN, DEEP])
def test_it_is_a_tuple_of_seven(unit):
    assert isinstance(unit, tuple)
    assert (tuple(unit), unit._fields, hash(unit)) == (VALUES, NAMES, hash(VALUES))
    assert unit._asdict() == dict(zip(NAMES, VALUES, strict=True))
    assert unit == ANY
    assert unit != 7
    match unit:
        case Unit(1, "left", _, hp, _, 3, bar, square=(2, 3)):
            assert (hp, bar) == (300, 40)
        case _:
            pytest.fail("it does not match")
    with pytest.raises(AttributeError):
        unit.hp = 1


def test_without_further_fields_it_equals_its_values():
    assert PLAIN == VALUES == Unit._make(VALUES) == Unit(**PLAIN._asdict())
    assert DEEP._replace(mp=0, effects={}, hidden=False) == PLAIN != DEEP
    assert repr(PLAIN).endswith("hp=300, x=2, y=3, bar=40)")


@pytest.mark.parametrize("unit", [PLAIN, DEEP])
def test_a_copy_keeps_every_field(unit):
    pickled = [pickle.loads(pickle.dumps(unit, protocol)) for protocol in (0, 2, 5)]
    changed = [unit._replace(hp=1)._replace(hp=300), unit.__replace__(x=2), unit.on(2, 3)]
    for again in *pickled, *changed, copy.copy(unit), copy.deepcopy(unit):
        assert (type(again), again, again.mp) == (Unit, unit, unit.mp)


def test_an_unknown_field_is_refused_as_by_any_named_tuple():
    with pytest.raises((ValueError, TypeError), match="unexpected field names"):
        DEEP._replace(mana=1)
