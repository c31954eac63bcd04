"""How a run's games ended and what each class did, in the words of the terminal and the page."""

from dataclasses import dataclass

from arena.competitions.league import LeagueResult
from arena.competitions.match import MatchResult
from arena.game.outcome import Reason
from arena.runs.classes import BotClass
from arena.runs.results import RunResult

_HOW: dict[Reason, str] = {
    "annihilation": "by annihilation",
    "inactivity": "by inactivity",
    "turn_limit": "at the turn limit",
    "forfeit": "by forfeit",
}
_MEANING: dict[Reason, str] = {
    "inactivity": "nobody attacked for too long, and the side that led then won, if either led",
    "turn_limit": "both sides still stood, and the side that led then won, if either led",
    "forfeit": "a bot's fault decided them, not its play",
}


def endings_lines(result: RunResult) -> list[str]:
    """The counts, and a plain word if most games were not fought out."""
    ranked = sorted(result.endings.items(), key=lambda one: -one[1])
    if not (counts := [f"{games:,} {_HOW[reason]}" for reason, games in ranked if games]):
        return []
    lines = [f"How the games ended: {', '.join(counts)}."]
    reason, games = ranked[0]
    if reason in _MEANING and 2 * games > result.games:
        most = "All" if games == result.games else "Most"
        share = f"{games:,} of {result.games:,}"
        lines.append(f"{most} games ({share}) ended {_HOW[reason]}: {_MEANING[reason]}.")
    return lines


@dataclass(frozen=True, slots=True)
class ClassTable:
    source: str  # which games it covers
    figures: list[str]  # the titles of the columns after the bot and the class
    rows: list[list[str]]
    legend: str
    warning: str


def class_table(result: MatchResult | LeagueResult) -> ClassTable:
    """In the order of the standings. Healing has a column only if there was any."""
    bots = result.bots if isinstance(result, MatchResult) else [r.bot for r in result.standings]
    rank = {bot: place for place, bot in enumerate(bots)}
    rows = sorted(result.by_class, key=lambda row: rank[row.bot])
    healing = any(row.healed for row in rows)
    source = f"from all {result.games:,} games"
    if result.sampled_games < result.games:
        source = f"from {result.sampled_games:,} of {result.games:,} games, spread over the run"
    damaged = ", ".join(result.damaged_games)
    return ClassTable(
        source,
        ["Units", "Dealt", "Taken", *["Healed"] * healing, "Knocked out", "Turns", "Idle"],
        [[row.bot, row.unit_class, *_figures(row, healing)] for row in rows],
        "HP and turns are a unit's mean in a game. An idle turn has no move, attack or cast.",
        damaged and f"Damaged in the store, and left out of the class figures: {damaged}",
    )


def _figures(row: BotClass, healing: bool) -> list[str]:
    hp = row.dealt, row.taken, *[row.healed] * healing
    return [
        f"{row.units:,}",
        *(f"{total / row.units:,.1f}" for total in hp),
        _share(row.knocked_out, row.units),
        f"{row.turns / row.units:,.1f}",
        _share(row.idle_turns, row.turns),
    ]


def _share(part: int, whole: int) -> str:
    """0% means never, and 100% always."""
    if not whole:
        return "-"
    return f"{part / whole if part in (0, whole) else min(max(part / whole, 0.01), 0.99):.0%}"
