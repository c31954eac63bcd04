"""A standing ladder, which bots join and leave at any time.

`members` adds the bots that the user names, and `sync` follows a folder of hand-ins, whose
`versions` take each other's place. `play` chooses the pairs that tell most.
"""

from arena.competitions.ladder.result import read_result

__all__ = ["read_result"]
