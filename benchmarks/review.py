"""Whether a judge's chances come true, whether it sees a thrown turn, and how long it takes.

    python benchmarks/review.py [--games N] [--bots BOT...] [--rules NAME...] [--only PART...]

Equal bots play the same game twice in a pair, so only the first of each pair is reviewed.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, median

from arena.catalog.plugins import installed_bots
from arena.review.game import GameReview, review_game
from arena.review.judging import CheckedJudge, find_judge
from arena.store.database import Store
from arena.store.games import load_replay

PARTS = "calibration", "thrown", "speed"
BINS = (0.5, 0.55), (0.55, 0.65), (0.65, 0.75), (0.75, 0.85), (0.85, 0.95), (0.95, 1.0)
TARGET = 0.65, 0.75

# One turn in ten is thrown away, and its note says how. Each side has its own seed.
THROWER = """
import pkgutil, random
from arena.sdk import Attack, End, Move

class Thrower(pkgutil.resolve_name({target!r})):
    def act(self, state):
        chance = random.Random(f"{{self.seed}} {{state.turn}}")
        if state.moved or state.attacked or chance.random() >= 0.1:
            actions = super().act(state)
            self.note = None
            return actions
        self.note = chance.choice(["idle", "random"])
        if self.note == "idle":
            return End()
        moves = [Move(*square) for square in state.legal_moves()]
        attacks = [Attack(*square) for square in state.legal_attacks()]
        return [chance.choice(moves + attacks), End()] if moves or attacks else End()
"""

Sample = tuple[float, float]  # the favourite's chance, and what it went on to score


def reviews(
    bot: str, rules: str, asked: argparse.Namespace, judge: CheckedJudge
) -> Iterator[tuple[GameReview, float]]:
    """Games of `bot` against itself, each with its review's CPU-seconds: a review uses one core."""
    flags = "--rules", rules, "--games", 2 * asked.games, "--seed", asked.seed, "--turn-ms", 0
    command = [sys.executable, "-m", "arena", "match", bot, bot, *map(str, flags), "--json"]
    run = json.loads(subprocess.check_output([*command, "--batch", "16"]))
    if run["forfeits"]:
        sys.exit(f"{bot} forfeited: {run['forfeits'][0]}")
    for number in range(0, 2 * asked.games, 2):
        with Store.from_environment() as store:
            replay = load_replay(store, game := f"{run['name']}/{number}")
        if not number:
            review_game(game, replay, judge)  # start-up is not timed
        began = time.process_time()
        review = review_game(game, replay, judge)
        yield review, time.process_time() - began


def samples(review: GameReview) -> Iterator[Sample]:
    """A side that is given 30% leaves the other 70%."""
    for turn in review.turns:
        score = review.score(turn.side)
        assert score is not None
        yield (turn.chance, score) if turn.chance >= 0.5 else (1 - turn.chance, 1 - score)


def say_calibration(title: str, games: Sequence[Sequence[Sample]]) -> None:
    print(f"\n{title}: {len(games)} games\n  given      turns  games   mean  scored")
    for low, high in BINS:
        held = [[one for one in game if low <= one[0] < high + (high == 1)] for game in games]
        held = [game for game in held if game]
        if len(held) < 2:
            print(f"  {low:.0%}-{high:<5.0%} too few games")
            continue
        turns = sum(map(len, held))
        given, scored = (sum(one[n] for game in held for one in game) / turns for n in (0, 1))
        # The turns of a game share its result, so the games are the samples.
        spread = sum(sum(score - scored for _, score in game) ** 2 for game in held)
        error = 1.96 * math.sqrt(spread * len(held) / (len(held) - 1)) / turns
        goal = f"  65 to 75%: {met(low <= scored <= high)}" if (low, high) == TARGET else ""
        figures = f"{turns:>6} {len(held):>6} {given:>6.1%} {scored:>7.1%} ± {error:.1%}"
        print(f"  {low:.0%}-{high:<5.0%} {figures}{goal}", flush=True)


def say_thrown(rules: str, asked: argparse.Namespace, judge: CheckedJudge) -> None:
    Path("thrower.py").write_text(
        THROWER.format(target=installed_bots(print)[asked.thrower].target)
    )
    losses: dict[str | None, list[float]] = {"idle": [], "random": [], None: []}
    for review, _ in reviews("./thrower.py", rules, asked, judge):
        for turn in review.turns:
            losses[review.replay.record.notes.get(turn.turn)].append(turn.loss)
    others = losses.pop(None)
    print(f"\n{rules}, {asked.thrower}: {len(others)} other turns lose {mean(others):.2%} each")
    for kind, lost in [*losses.items(), ("thrown", losses["idle"] + losses["random"])]:
        if lost:
            times = mean(lost) / mean(others) if any(others) else math.inf
            goal = f"  twice: {met(times >= 2 and any(lost))}" if kind == "thrown" else ""
            print(f"  {len(lost):>5} {kind:<6} turns lose {mean(lost):.2%}: {times:.1f}×{goal}")


def say_speed(title: str, played: Sequence[tuple[GameReview, float]], classic: bool) -> None:
    seconds, turns = [took for _, took in played], median(len(one.turns) for one, _ in played)
    quick = sum(took < 2 for took in seconds)
    goal = f"; {quick} of {len(seconds)} under 2 s" if classic else ""
    print(
        f"\n{title}: a review takes {median(seconds):.2f} CPU-s for {turns:g} turns (medians), "
        f"and {max(seconds):.2f} s at most{goal}"
    )


def met(good: bool) -> str:
    return "met" if good else "MISSED"


def measure(asked: argparse.Namespace) -> None:
    judge = find_judge(asked.judge, print)
    for rules in asked.rules:
        pooled = []
        for bot in asked.bots if {"calibration", "speed"} & set(asked.only) else ():
            played = list(reviews(bot, rules, asked, judge))
            if "calibration" in asked.only:
                games = [list(samples(review)) for review, _ in played]
                say_calibration(f"{rules}, {bot} against itself", games)
                pooled += games
            if "speed" in asked.only:
                say_speed(f"{rules}, {bot}", played, rules == "classic")
        if pooled and len(asked.bots) > 1:
            say_calibration(f"{rules}, all pairings", pooled)
        if "thrown" in asked.only:
            say_thrown(rules, asked, judge)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200, help="reviewed for each pairing")
    parser.add_argument("--bots", nargs="+", default=["champion", "tactician", "offensive"])
    parser.add_argument("--rules", nargs="+", default=["classic", "tactics", "fog"])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--thrower", default="tactician", help="the bot that throws turns away")
    parser.add_argument("--judge")
    parser.add_argument("--seed", type=int, default=150001)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["ARENA_HOME"] = ".arena"
        measure(arguments)
