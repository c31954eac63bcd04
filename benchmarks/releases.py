"""How much a bot can lose over many releases under `keep` and `ratchet`, by simulation.

Each candidate is a little worse than the last release. Made-up pairs go through the gate's own
rules, at their default settings and in rounds of 70, against one reference that the first release
scores 50% against. Under `ratchet` each candidate is also 100 Elo stronger than every release head
to head, so only the reference can show its loss.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

import click
import numpy as np

from arena.competitions.gate.no_worse import NoWorse
from arena.competitions.gate.policy import Tally
from arena.competitions.gate.settings import GateSettings
from arena.releases.stronger import last_stronger
from arena.settings.shared import pairs_in
from arena.stats.sprt import score_after
from arena.store.pairs import StoredPair

ROUND, MOST = 70, pairs_in(GateSettings(policy="keep").most_games)
REFERENCE = "reference"
RATCHET_LEAD = 100


@dataclass(eq=False)
class Release:
    elo: float  # above the first release
    stronger: bool = False
    stronger_against: list[str] = field(default_factory=list)


def pairs(seed: int, elo: float) -> Iterator[StoredPair]:
    """Yield the pairs of a bot that leads by `elo`. Its games are independent, and never drawn."""
    random = np.random.default_rng(seed)
    for start in count(0, ROUND):
        points = 2 * (random.random((ROUND, 2)) < score_after(0.5, elo))
        for number, (left, right) in enumerate(points.tolist(), start):
            play = (seed << 32 | number).to_bytes(64)
            yield StoredPair(number, 0, 1, left, right, True, 0, play)


def no_worse(own: Iterator[StoredPair], other: Iterator[StoredPair] | None) -> NoWorse | None:
    """Return the rule as it ended, if it passed."""
    rule = NoWorse(ROUND, MOST, head_to_head=other is None)
    while not (ruling := rule.ruling()):
        rule.add(next(own), next(other) if other else None)
    return rule if ruling[0] == "pass" else None


def beats(own: Iterator[StoredPair]) -> bool:
    tally = Tally(ROUND, MOST)
    while not (ruling := tally.beat()):
        tally.add(next(own), None)
    return ruling[0] == "pass"


def gate(
    seeds: Iterator[int], policy: str, elo: float, releases: list[Release], earlier: bool
) -> Release | None:
    """Return the candidate as a release if it passes. Without `earlier` it meets only the last."""
    baseline = releases[-1]
    duels = list(dict.fromkeys([baseline, last_stronger(releases)] if earlier else [baseline]))
    beside = dict.fromkeys([*duels, last_stronger(releases, REFERENCE)] if earlier else duels)
    stronger = gained = True
    for other in duels:
        own = pairs(next(seeds), RATCHET_LEAD if policy == "ratchet" else elo - other.elo)
        if policy == "ratchet" and other is baseline:
            if not beats(own):
                return None
        elif rule := no_worse(own, None):
            stronger = rule.shows_gain()
        else:
            return None
    shared = next(seeds)  # the candidate plays the reference once
    for other in beside:
        if not (rule := no_worse(pairs(shared, elo), pairs(next(seeds), other.elo))):
            return None
        gained &= rule.shows_gain()
    return Release(elo, stronger, [REFERENCE] * gained)


def loss_after(seed: int, policy: str, candidates: int, step: float, earlier: bool) -> float:
    """Return the Elo that the last release has lost, if each candidate loses `step` more."""
    seeds, releases = count(seed << 20 | 1), [Release(0)]
    for _ in range(candidates):
        if release := gate(seeds, policy, releases[-1].elo - step, releases, earlier):
            releases.append(release)
    return -releases[-1].elo


@click.command(help=__doc__)
@click.option("--runs", default=20, type=click.IntRange(min=1), help="Histories for each cell.")
@click.option("--seed", default=0, type=click.IntRange(min=0))
def main(runs: int, seed: int) -> None:
    print("| Policy | Candidates | Each loses | Baseline alone | The gate | The gate, at worst |")
    print("|---|---|---|---|---|---|")
    for policy in "keep", "ratchet":
        for candidates, step in (20, 20), (20, 5), (100, 20):
            alone, whole = (
                [loss_after(seed + run, policy, candidates, step, earlier) for run in range(runs)]
                for earlier in (False, True)
            )
            losses = (f"{loss:,.0f}" for loss in (np.mean(alone), np.mean(whole), max(whole)))
            print(f"| `{policy}` | {candidates} | {step} | {' | '.join(losses)} |", flush=True)


if __name__ == "__main__":
    main()
