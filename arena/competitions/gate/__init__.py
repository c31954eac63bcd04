"""The release gate, which says whether a bot may ship."""

from arena.competitions.gate.result import read_result

__all__ = ["read_result"]
