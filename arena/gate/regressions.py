"""What got worse: games that the baseline won and the candidate lost, and where they parted."""

import shlex
from collections.abc import Iterator
from itertools import islice
from typing import Any

from arena.formats.narration import Turn, narrate
from arena.formats.record import Replay
from arena.game.board import SIDES, Side
from arena.gate.legs import Bout
from arena.store.games import game_id, load_replay


def find_regressions(bout: Bout) -> Iterator[dict[str, Any]]:
    """At most one for each setup of the first round."""
    db, run = bout.own.db, bout.own.run
    for candidate_games in _lost_where_it_won(bout):
        found = []
        for side, lost, won in candidate_games:
            games = game_id(run, won), game_id(run, lost)
            baseline, candidate = (load_replay(db, game) for game in games)
            turn, actor, choices = _parting(baseline, candidate)
            jump = [] if turn is None else ["--turn", str(turn)]
            regression = {
                "opponent": bout.opponent.label,
                "setup": candidate.record.setup.name or "random",
                "side": side,
                "turn": turn,
                "baseline_choice": choices[0],
                "candidate_choice": choices[1],
                "baseline_game": games[0],
                "candidate_game": games[1],
                "commands": [shlex.join(["arena", "replay", game, *jump]) for game in games],
            }
            found.append((actor not in (side, None), regression))
        # If the opponent was the first to differ, it is not seeded and the games show little.
        yield min(found, key=lambda one: one[0])[1]


def _lost_where_it_won(bout: Bout) -> Iterator[list[tuple[Side, int, int]]]:
    """For each such pair: the side, the candidate's game and the baseline's."""
    own = islice(bout.own.stored(), bout.own.trial.round_pairs)
    # In the sandbox the two games of a pair have other dice, so they cannot be compared.
    if bout.is_baseline and not bout.own.run.settings.get("sandbox"):
        for pair in own:
            if pair.points == 0:
                first = 2 * pair.number
                yield [("left", first, first + 1), ("right", first + 1, first)]
    elif bout.compared:
        for pair, other in zip(own, bout.compared.stored(), strict=False):
            scores = (pair.as_left, other.as_left), (pair.as_right, other.as_right)
            if games := [
                (side, 2 * pair.number + game, 2 * other.number + game)
                for game, side in enumerate(SIDES)
                if scores[game] == (0, 2)
            ]:
                yield games


def _parting(baseline: Replay, candidate: Replay) -> tuple[int | None, str | None, list[str]]:
    """The first turn that differs, whose it is, and what each did. No turn if it came earlier."""
    both = (baseline, candidate)
    if baseline.record.setup == candidate.record.setup:
        for turns in zip(narrate(baseline), narrate(candidate), strict=False):
            if turns[0].events != turns[1].events or _forfeit(candidate, turns[1].number):
                choices = [_choice(replay, turn) for replay, turn in zip(both, turns, strict=True)]
                return turns[0].number, turns[0].before.actor.side, choices
    return None, None, [_forfeit(replay, 0) or _placement(replay) for replay in both]


def _choice(replay: Replay, turn: Turn) -> str:
    return _forfeit(replay, turn.number) or " ".join(turn.sentences)


def _forfeit(replay: Replay, turn: int) -> str | None:
    faults = (one for one in replay.record.faults if one.forfeits and one.turn == turn)
    return next((f"Forfeits by {fault.kind}: {fault.detail}" for fault in faults), None)


def _placement(replay: Replay) -> str:
    teams = (replay.record.setup.team(side).squares or () for side in SIDES)
    left, right = ([list(square) for square in squares] for squares in teams)
    return f"Left starts on {left}, and right on {right}."
