"""A standing ladder, which bots join and leave at any time."""

from arena.competitions.ladder.result import read_result

__all__ = ["read_result"]
