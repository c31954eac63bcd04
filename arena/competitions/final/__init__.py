"""A final: a league in rounds, Swiss or knockout, whose pairings follow from the results.

`opening` begins one, of the `qualifiers` of another run if need be. `seeding` and `play_off` put
its bots in order. `play` then has `swiss` or `knockout` pair each round, and `meetings` decide it.
"""

from arena.competitions.final.result import read_result

__all__ = ["read_result"]
