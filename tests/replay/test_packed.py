"""A stored game comes back as it was played."""

from dataclasses import replace

import pytest

from arena.game import Waited
from arena.replay.packed import pack_game, unpack_game
from records import random_record


def test_any_game_unpacks_to_itself():
    endings, waits = set(), 0
    for seed in range(300):
        record = random_record(seed)
        packed = pack_game(record)
        assert unpack_game(packed.rules, packed.packed, packed.digest) == record, seed
        assert sum(sum(times.values()) for times in packed.times) == len(record.micros)
        endings |= {record.outcome and record.outcome.reason, *(f.stage for f in record.faults)}
        waits += any(isinstance(event, Waited) for event in record.events)
    reasons = {"annihilation", "inactivity", "turn_limit", "forfeit", None}
    assert endings == reasons | {"start", "place", "turn", "result"}
    assert waits


def test_damage_is_a_value_error():
    record = next(one for one in map(random_record, range(99)) if one.turns > 5)
    packed = pack_game(record)
    other = pack_game(replace(record, seed=record.seed + 1))
    for content, digest, why in [
        (packed.packed[:-5], packed.digest, "truncated"),
        (packed.packed, bytes(32), "do not give the game"),
        (other.packed, packed.digest, "do not give the game|cannot|is over"),
    ]:
        with pytest.raises(ValueError, match=why):
            unpack_game(packed.rules, content, digest)
