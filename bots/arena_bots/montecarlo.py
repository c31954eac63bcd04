"""AI 4 of the report."""

from arena import sim
from arena.sdk import option

from .candidates import Candidates, acting_side, apply
from .searcher import Searcher


class MonteCarlo(Searcher):
    """Judges each action by random playouts."""

    name = "montecarlo"

    playouts: int = option(50, min=1, max=1_000_000, help="Playouts for each candidate")
    turns: int = option(8, min=0, max=100_000, help="Turns in a playout")

    def choose(self, position: sim.Position, candidates: Candidates) -> int:
        """Return the candidate whose playouts score most."""
        return _search(position, candidates, sim.positions(1)[0], self.playouts, self.turns)


@sim.jit
def _search(
    position: sim.Position, candidates: Candidates, trial: sim.Position, playouts: int, turns: int
) -> int:
    side = acting_side(position)
    best, highest = 0, -(2**62)
    for candidate in candidates:
        total = 0
        for _ in range(playouts):
            sim.fork(position, trial)
            sim.play_random(trial, apply(trial, candidate) + turns)
            total += sim.score(trial, side)
        if total > highest:
            best, highest = candidate, total
    return best
