"""The release gate, which says whether a bot may ship.

`baseline` and `suites` settle whom the candidate meets, and on what. `play` then plays a
`comparison` with each opponent, until `policy` or `no_worse` gives a verdict. `regressions` and
`margin` explain it, and `release` records a bot that has passed.
"""

from arena.competitions.gate.result import read_result

__all__ = ["read_result"]
