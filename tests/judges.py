"""A plugin with a quick judge in plain Python, and judges that break the contract."""

import math
import os
from dataclasses import replace
from pathlib import Path

from arena.game import Attack, End, Move, damage
from arena.review.judging import CheckedJudge
from arena.sdk import Judge, Judgement, JudgeSpec, hookimpl


class Greedy(Judge):
    """Counts units and HP once the turn is over, and likes to be near the enemy."""

    def judge(self, state, belief, action):
        chance, best = _best(state)
        after = _worth(state) if action == End() else _best(_after(state, action))[0]
        return Judgement(
            chance=chance, chance_after=after, best=best[: 1 if state.rules.fog else 3]
        )


def _best(state):
    ways = [(_worth(state), [End()])]
    aims = [Attack(*square) for square in state.legal_attacks()]
    for action in *aims, *(Move(*square) for square in state.legal_moves()):
        after = _after(state, action)
        worth, rest = _best(after) if isinstance(action, Move) else (_worth(after), [])
        ways.append((worth, [action, *rest]))
    return max(ways, key=lambda way: way[0])


def _after(state, action):
    if isinstance(action, Move):
        return state.after_move((action.x, action.y))
    for one in state.hit_by((action.x, action.y)) if isinstance(action, Attack) else ():
        dealt = damage(
            state.attack_of(state.actor) - state.rules.attack_jitter, state.defense_of(one)
        )
        state = state.replace(units=state.units_with(one.replace(hp=max(0, one.hp - dealt))))
    return state.replace(attacked=True)


def _worth(state):
    actor = state.actor
    lead = sum(
        (1 + (one.hp / one.kind.hp) ** 0.5) * (1 if one.side == actor.side else -1)
        for one in state.units
        if one.hp
    )
    gap = min((actor.distance_to(one.square) for one in state.enemies), default=0)
    return 1 / (1 + math.exp(0.01 * gap * (not state.attacked) - 2 * lead))


class Chatty(Greedy):
    def judge(self, state, belief, action):
        print("thinking")
        return super().judge(state, belief, action)


class Crashing(Judge):
    def judge(self, state, belief, action):
        raise RuntimeError("no <b>idea</b>")


@hookimpl
def arena_judges():
    names = "Greedy", "Chatty", "Crashing", "Absent"
    return [JudgeSpec(name=name.lower(), target=f"judges:{name}") for name in names]


def greedy():
    return CheckedJudge(JudgeSpec(name="greedy", target="judges:Greedy"))


def answering(change):
    """The greedy judge, with `change(judgement, state, belief, action)` for its answer."""

    class Changed(Greedy):
        def judge(self, *asked):
            answer = super().judge(*asked)
            changed = change(answer, *asked)
            return replace(answer, **changed) if isinstance(changed, dict) else changed

    judge = greedy()
    judge._judge = Changed()
    return judge


def install(folder):
    """Returns an environment in which this module is an installed plugin."""
    info = folder / "site/judges-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: judges\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[atb_arena]\njudges = judges\n")
    (info.parent / "judges.py").write_text(Path(__file__).read_text())
    return os.environ | {"PYTHONPATH": str(info.parent), "ARENA_HOME": str(folder / "home")}
