"""States, units and events are values that cannot change."""

import copy
import pickle
from typing import get_args

import pytest

from arena.game import CLASSIC, Attacked, Event, Hit, State, Unit

PLAIN = Unit(1, "left", CLASSIC.classes["archer"], 300, 2, 3, 40)
DEEP = PLAIN.replace(mp=4, effects={"haste": 2}, hidden=True)
VALUES = [PLAIN, DEEP, State(CLASSIC, (PLAIN, DEEP)), Attacked(0, 1, 2, (Hit(1, 30, True),))]


@pytest.mark.parametrize("value", VALUES)
def test_a_value_cannot_change_and_its_copies_equal_it(value):
    with pytest.raises(AttributeError):
        setattr(value, value.__struct_fields__[0], 1)
    pickled = [pickle.loads(pickle.dumps(value, protocol)) for protocol in (0, 2, 5)]
    assert {*pickled, value.replace(), copy.copy(value), copy.deepcopy(value)} == {value}


@pytest.mark.parametrize("change", [{"mp": 4}, {"effects": {"haste": 2}}, {"hidden": True}])
def test_every_field_tells_units_apart(change):
    assert PLAIN.replace(**change) != PLAIN


def test_a_pattern_takes_the_fields_in_order():
    match VALUES[-1]:
        case Attacked(0, 1, 2, [Hit(1, damage)], square=(1, 2)):
            assert damage == 30
        case _:
            pytest.fail("it does not match")


def test_an_unknown_field_is_refused():
    with pytest.raises(TypeError, match="mana"):
        DEEP.replace(mana=1)


def test_an_event_is_written_under_its_type():
    assert all(kind.__struct_config__.tag == kind.type for kind in get_args(Event))
