"""What `arena check` asks of a bot. To add a check, write a function under `@check`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import Any

from arena import codec
from arena.check import mechanics
from arena.check.games import LINEUP, SHORT, CheckedBot, CheckGame, NonconformanceError, with_stats
from arena.game import Action, Attack, Move, Side, State, Unit, UnitClass
from arena.game.board import SIDES
from arena.game.limits import MAX_BAR, MAX_BOARD, MAX_STAT, MAX_TEAM
from arena.text import one_line


@dataclass(frozen=True, slots=True)
class Warned:
    """What a check returns for a flaw that is no failure."""

    detail: str


# Returns what the bot was seen to do, or raises `NonconformanceError`.
Probe = Callable[[CheckedBot], str | Warned]


@dataclass(frozen=True, slots=True)
class Check:
    """One thing that a bot must be able to do."""

    name: str
    section: str  # a heading of protocol/README.md
    needs: tuple[str, ...]  # checks whose failure this one would only repeat
    feature: str | None  # it applies only to a bot that declares this
    probe: Probe


CHECKS: list[Check] = []

_PLAYS = ("left side", "timing")
_PLAYS_BOTH = (*_PLAYS, "right side")
_LONGER = replace(SHORT, turn_limit=12)
_TIGHT = 0.9  # of the clock
_SLOW_EXIT_S = 3  # a large runtime on a busy machine is slow to leave, which costs it no game


def check(
    name: str, section: str, needs: tuple[str, ...] = _PLAYS, feature: str | None = None
) -> Callable[[Probe], Probe]:
    """Add the decorated function to `CHECKS`."""

    def register(probe: Probe) -> Probe:
        CHECKS.append(Check(name, section, needs, feature, probe))
        return probe

    return register


@check("handshake", "hello", needs=())
def _handshake(bot: CheckedBot) -> str:
    bot.connect()
    assert bot.hello is not None
    return f"said hello as {one_line(bot.hello.name, 60)}"


@check("left side", "turn", needs=("handshake",))
def _left_side(bot: CheckedBot) -> str:
    bot.play(CheckGame(patient=True))
    return "played a short classic game"


@check("right side", "start", needs=("handshake",))
def _right_side(bot: CheckedBot) -> str:
    bot.play(CheckGame(side="right", patient=True))
    return "played a short classic game"


@check("timing", "turn", needs=("left side",))
def _timing(bot: CheckedBot) -> str | Warned:
    slowest = max(bot.play(CheckGame(rules=_LONGER)).micros) / 1000
    told = f"its slowest turn took {slowest:,.1f} ms"
    if bot.turn_ms is None:
        return f"{told}, with the clock off"
    told += f" of {bot.turn_ms:,}"
    if slowest > _TIGHT * bot.turn_ms:
        return Warned(f"{told}, so a slower machine may cost it a game")
    return told


@check("placement", "placement", needs=_PLAYS_BOTH)
def _placement(bot: CheckedBot) -> str:
    bot.play(CheckGame(places=True, mine=LINEUP[:2]))
    bot.play(CheckGame(places=True, side="right", mine=LINEUP * 2))
    return "placed 2 units on the left and 6 on the right"


@check("split turns", "How a list is played")
def _split_turns(bot: CheckedBot) -> str:
    for first in Move, Attack:
        bot.play(CheckGame(opening=partial(_first_action, first)))
    return "finished turns in which the unit had already moved, or attacked"


def _first_action(kind: type[Move | Attack], state: State) -> Action | None:
    squares = state.legal_moves() if kind is Move else state.legal_attacks()
    return kind(*squares[-1]) if squares and not (state.moved or state.attacked) else None


@check("knocked-out units", "Unit")
def _knocked_out(bot: CheckedBot) -> str:
    # The nearest and weakest enemy is down. Then a standing unit shares each fallen one's square.
    for friend, enemy in ((0, 5), (5, 5)), ((2, 2), (3, 2)):
        squares = [friend, (2, 2), (0, 0), (3, 2), (2, 3), enemy]
        units = []
        for number, (name, square) in enumerate(zip(LINEUP * 2, squares, strict=True)):
            kind, up = SHORT.classes[name], number in (1, 2, 5)
            bar = SHORT.bar_full if number == 1 else 0
            units.append(Unit(number, SIDES[number // 3], kind, kind.hp * up, *square, bar))
        bot.play(CheckGame(position=State(SHORT, tuple(units), active=1)))
    return "played beside fallen units, and on their squares"


@check("endings", "result")
def _endings(bot: CheckedBot) -> str:
    duel = CheckGame(mine=["archer"], theirs=["archer"], leads=False)
    bot.play(replace(duel, rules=with_stats("archer", hp=1)))
    bot.play(replace(duel, rules=replace(with_stats("archer", range=0), inactive_limit=1)))
    bot.play(CheckGame(gives_up_at="turn"))
    return "took an annihilation, a draw and a forfeit, some before its first turn"


@check("other boards", "Rules", needs=_PLAYS_BOTH)
def _other_boards(bot: CheckedBot) -> str:
    boards: list[tuple[Side, int, int, int]] = [
        ("left", 3, 2, 1),
        ("right", 4, 9, 2),
        ("right", MAX_BOARD, MAX_BOARD, MAX_TEAM),
    ]
    for side, width, height, size in boards:
        rules = replace(SHORT, width=width, height=height, deploy_columns=1)
        lineup = (LINEUP * 3)[:size]
        bot.play(CheckGame(side=side, rules=rules, mine=lineup, theirs=lineup))
    return f"played on 3×2, 4×9 and {MAX_BOARD}×{MAX_BOARD}, with 1 to {MAX_TEAM} units"


@check("other classes", "UnitClass")
def _other_classes(bot: CheckedBot) -> str:
    kinds = (
        UnitClass("turret", hp=900, attack=9, defense=-20, range=12, area=0, speed=30, move=0),
        UnitClass("éclair", hp=700, attack=20, defense=0, range=0, area=2, speed=45, move=4),
        # A familiar name, with less reach than it has in the classic rules.
        UnitClass("archer", hp=800, attack=0, defense=300, range=1, area=0, speed=35, move=1),
    )
    names = [kind.name for kind in kinds]
    rules = replace(SHORT, classes=dict(zip(names, kinds, strict=True)))
    bot.play(CheckGame(rules=rules, mine=names, theirs=names[::-1]))
    return "played new classes, and a classic one with new numbers"


@check("large numbers", "Encoding")
def _large_numbers(bot: CheckedBot) -> str:
    rules = replace(with_stats("archer", hp=MAX_STAT, speed=1), bar_full=MAX_BAR, turn_limit=8)
    rewrite = _in("start", lambda start: start | {"seed": 2**32 - 1})
    bot.play(CheckGame(rules=rules, mine=["archer"], theirs=["archer"], rewrite=rewrite))
    return "took a seed and ticks that overflow a signed 32-bit integer"


@check("key order", "Encoding")
def _key_order(bot: CheckedBot) -> str:
    bot.play(CheckGame(rewrite=partial(_each_map, lambda fields: dict(reversed(fields.items())))))
    return "read maps with their keys reversed"


@check("unknown keys", "Compatibility")
def _unknown_keys(bot: CheckedBot) -> str:
    extra = {"future": {"type": "new", "values": [1.5, None, True, "text", [-1]]}}
    bot.play(CheckGame(rewrite=partial(_each_map, lambda fields: extra | fields)))
    return "ignored a new key in every kind of map"


@check("unknown events", "Compatibility")
def _unknown_events(bot: CheckedBot) -> str:
    def rewrite(message: codec.Map) -> codec.Map:
        if "events" in message:
            message["events"].insert(0, {"type": "future", "squares": [[0, 0]]})
        return message

    bot.play(CheckGame(rewrite=rewrite))
    return "ignored a new type of event"


@check("unknown reasons", "Compatibility")
def _unknown_reasons(bot: CheckedBot) -> str:
    bot.play(CheckGame(rewrite=_in("result", lambda result: result | {"reason": "future"})))
    return "took a result with a new reason"


_OPTIONAL = {"start": ["turn_ms"], "turn": ["time_ms", "legal"], "result": ["state"]}


@check("optional fields", "Encoding")
def _optional_fields(bot: CheckedBot) -> str:
    def rewrite(nil: bool, message: codec.Map) -> codec.Map:
        for key in _OPTIONAL[message["type"]]:
            if key in ("turn_ms", "time_ms") or key not in message:  # keep what is promised
                message.pop(key, None)
                message |= {key: None} if nil else {}
        return message

    for nil in False, True:
        bot.play(CheckGame(rewrite=partial(rewrite, nil), patient=True))
        bot.play(CheckGame(rewrite=partial(rewrite, nil), gives_up_at="start"))
    return "played with no clock, and took a result with no state: both absent and nil"


@check("legal", "Legal", feature="legal")
def _legal(bot: CheckedBot) -> str:
    bot.play(CheckGame(rules=with_stats("fighter", move=0), mine=["fighter"], theirs=["fighter"]))
    bot.play(CheckGame(mine=["bomber"] * 2, theirs=["bomber"] * 2))
    return "took empty lists, and attacks that aim at empty squares"


@check("batch", "batch", needs=(*_PLAYS_BOTH, "placement"), feature="batch")
def _batch(bot: CheckedBot) -> str | Warned:
    games = [
        CheckGame(),
        CheckGame(side="right"),
        CheckGame(rules=_LONGER, places=True, leads=False),
    ]
    for game, batched in zip(games, bot.play_batched(games), strict=True):
        for event, other in zip_longest(bot.play(game).events, batched.events):
            if event != other:
                return Warned(
                    f"it played a game one way singly ({event}) and another in a batch ({other}). "
                    "Seed its randomness, and have `act` and `act_batch` agree"
                )
    return "played three games at once, on both sides"


@check("same seed", "start")
def _same_seed(bot: CheckedBot) -> str | Warned:
    game = CheckGame(rules=_LONGER)
    first = bot.play(game).events
    bot.client.kill()
    for event, other in zip_longest(first, bot.play(game).events):
        if event != other:
            return Warned(
                f"it played one game in two ways ({event}, then {other}), so its results will not "
                "repeat. Seed its randomness from `start`, and keep nothing from earlier games"
            )
    return "played one game the same way in two processes"


@check("several games", "Connecting", needs=_PLAYS_BOTH)
def _several_games(bot: CheckedBot) -> str:
    for side in SIDES:
        bot.play(CheckGame(side=side))
    if failure := bot.unrepeated:
        problem = f"it failed a game that it then played well in a fresh process: {failure.problem}"
        raise replace(failure, problem=problem)
    return "played game after game in one process"


@check("critical hits", "Critical hits", needs=_PLAYS_BOTH)
def _critical_hits(bot: CheckedBot) -> str:
    _play_each(bot, mechanics.critical_games())
    return "played classes with luck"


@check("terrain", "Terrain and lines", needs=(*_PLAYS_BOTH, "placement"), feature="terrain")
def _terrain(bot: CheckedBot) -> str:
    _play_each(bot, mechanics.terrain_games())
    return "placed, moved and aimed among walls, water, forest and a new terrain"


@check("abilities", "Abilities", needs=(*_PLAYS_BOTH, "split turns"), feature="abilities")
def _abilities(bot: CheckedBot) -> str:
    _play_each(bot, mechanics.ability_games())
    return "took casts and effects, and finished turns that began with a cast"


@check("fog", "Fog", needs=(*_PLAYS_BOTH, "split turns"), feature="fog")
def _fog(bot: CheckedBot) -> str:
    _play_each(bot, mechanics.fog_games(list(bot.player.features)))
    return "played against hidden enemies, and took events with no square"


def _play_each(bot: CheckedBot, games: list[CheckGame]) -> None:
    """`several games` is over by now, so a failure that does not repeat is reported here."""
    bot.unrepeated = None
    for game in games:
        bot.play(replace(game, patient=True))
    if bot.unrepeated:
        raise bot.unrepeated


@check("quit", "quit", needs=("handshake",))
def _quit(bot: CheckedBot) -> str | Warned:
    client = bot.connect()
    client.process.forget_output()
    deadline = client.say_quit()
    if not client.await_exit(deadline):
        if client.await_exit(deadline + _SLOW_EXIT_S):
            return Warned("it took over 1 s to exit, and a match would have killed it")
        problem = f"it was still running {1 + _SLOW_EXIT_S} s after `quit`"
        raise NonconformanceError(problem, sent={"type": "quit"}, output=bot.client.kill())
    process = client.process
    return "exited in time" if process.code == 0 else Warned(f"at `quit`, {process.ending}")


def _in(kind: str, change: Callable[[codec.Map], codec.Map]) -> Callable[[codec.Map], codec.Map]:
    return lambda message: change(message) if message["type"] == kind else message


def _each_map(change: Callable[[codec.Map], codec.Map], value: Any, key: str = "") -> Any:
    """`value` with every map changed, but for those whose keys are names and not fields."""
    if isinstance(value, list):
        return [_each_map(change, item) for item in value]
    if not isinstance(value, dict):
        return value
    inner = {name: _each_map(change, member, name) for name, member in value.items()}
    return inner if key in ("classes", "options") else change(inner)
