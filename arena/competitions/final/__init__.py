"""A final: a league in rounds, Swiss or knockout, whose pairings follow from the results."""

from arena.competitions.final.result import read_result

__all__ = ["read_result"]
