"""One bot's turns in some games of a run, summed up by class and by kind of mistake."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from arena import codec
from arena.game import Side
from arena.review.game import TurnReview, review_game, worst_of
from arena.review.judging import CheckedJudge
from arena.review.mistakes import WORDS, Mistake
from arena.store.database import Store
from arena.store.entrants import find_entrant, list_entrants
from arena.store.games import GameFilter, GameRow, count_games, list_games, load_replay
from arena.store.runs import Run
from arena.text import one_line

_OUTCOMES = "loss", "draw", "win"  # in the order in which they explain a loss


@dataclass(slots=True)
class Total:
    """Some turns, and the expected score that they gave away."""

    turns: int = 0
    loss: float = 0.0

    def add(self, turn: TurnReview) -> None:
        """Count this turn."""
        self.turns += 1
        self.loss += turn.loss


@dataclass(slots=True)
class ClassTotal(Total):
    """The turns of one class, with their mistakes."""

    mistakes: Counter[Mistake] = field(default_factory=Counter)


@dataclass(slots=True)
class Findings:
    """One bot's turns, summed up in all, by class and by kind of mistake."""

    total: Total = field(default_factory=Total)
    classes: dict[str, ClassTotal] = field(default_factory=dict)
    mistakes: dict[Mistake, Total] = field(default_factory=dict)

    def add(self, turn: TurnReview) -> None:
        """Count this turn."""
        of_class = self.classes.setdefault(turn.before.actor.kind.name, ClassTotal())
        self.total.add(turn)
        of_class.add(turn)
        if turn.mistake:
            of_class.mistakes[turn.mistake] += 1
            self.mistakes.setdefault(turn.mistake, Total()).add(turn)

    def by_mistake(self) -> list[tuple[Mistake, Total]]:
        """Return each kind of mistake, the costliest first."""
        return sorted(self.mistakes.items(), key=lambda item: (-item[1].loss, -item[1].turns))

    def by_class(self) -> list[tuple[str, ClassTotal]]:
        """Return each class, the costliest for each turn first."""
        return sorted(self.classes.items(), key=lambda item: -item[1].loss / item[1].turns)

    def share(self, part: Total) -> float:
        """Return this part's share of all that the bot gave away."""
        return part.loss / self.total.loss if self.total.loss else 0.0

    def sentences(self) -> Iterator[str]:
        """Yield the main findings in words."""
        for kind, part in self.by_mistake()[:3]:
            cost = f": {self.share(part):.0%} of all that it gave away" if self.total.loss else ""
            yield f"It {WORDS[kind]} in {part.turns:,} of its {self.total.turns:,} turns{cost}."
        if not self.mistakes and self.total.turns:
            yield "The judge found no clear mistake in its turns."
        if self.mistakes and self.total.loss and len(self.classes) > 1:
            name, worst = self.by_class()[0]
            yield (
                f"Its {one_line(name)} gave away most: {worst.loss / worst.turns:.1%} a turn, "
                f"against {self.total.loss / self.total.turns:.1%} for all its units."
            )


@dataclass(slots=True, kw_only=True)
class BotReview:
    """What a bot does wrong in a run."""

    run: str
    bot: str
    judge: str
    outcomes: dict[str, int]  # of all its games, but the void ones
    forfeits: Counter[str]  # likewise, by kind of fault
    reviewed: dict[str, list[str]]  # the games, by outcome
    findings: Findings = field(default_factory=Findings)
    worst: list[TurnReview] = field(default_factory=list)

    @property
    def games(self) -> list[str]:
        """Return the names of the games that were judged."""
        return [game for games in self.reviewed.values() for game in games]

    def sentences(self) -> Iterator[str]:
        """Yield its forfeits and the main findings in words."""
        if self.forfeits:
            kinds = ", ".join(f"{times:,} by {kind}" for kind, times in self.forfeits.most_common())
            played = sum(self.outcomes.values())
            yield f"It forfeited {self.forfeits.total():,} of its {played:,} games: {kinds}."
        yield from self.findings.sentences()

    def dump(self) -> codec.Map:
        """Return what `--json` prints."""
        return {
            "run": self.run,
            "bot": self.bot,
            "judge": self.judge,
            "games": sum(self.outcomes.values()),
            "reviewed": self.games,
            "forfeits": self.forfeits,
            "findings": list(self.sentences()),
            "mistakes": [
                {"mistake": kind, "turns": part.turns, "loss": part.loss}
                for kind, part in self.findings.by_mistake()
            ],
            "classes": [
                {"class": name, "turns": part.turns, "loss": part.loss, "mistakes": part.mistakes}
                for name, part in self.findings.by_class()
            ],
            "worst": [{"game": turn.game, **turn.dump()} for turn in self.worst],
        }


def review_bot(
    store: Store,
    run: Run,
    label: str,
    judge: CheckedJudge,
    games: int,
    worst: int,
    progress: Callable[[int, int], None],
) -> BotReview:
    """Judge at most `games` of the bot's games: its losses, then its draws, then its wins."""
    with store.transaction(write=False):  # the run may be going on in another process
        bot = find_entrant(list_entrants(store, run), label).label
        outcomes = {
            outcome: count_games(store, run, GameFilter(bot, outcome)) for outcome in _OUTCOMES
        }
        chosen: dict[str, list[GameRow]] = {}
        for outcome, total in outcomes.items():
            room = min(total, games - sum(map(len, chosen.values())))
            chosen[outcome] = _spread(list_games(store, run, GameFilter(bot, outcome)), total, room)
        ended = list_games(store, run, GameFilter(bot, "forfeit"))
        forfeits = Counter(row.fault for row in ended if row.fault and row.won_by != bot)
    reviewed = {outcome: [row.game for row in rows] for outcome, rows in chosen.items()}
    review = BotReview(
        run=run.name,
        bot=bot,
        judge=judge.name,
        outcomes=outcomes,
        forfeits=forfeits,
        reviewed=reviewed,
    )
    rows = [row for rows in chosen.values() for row in rows]
    for done, row in enumerate(rows):
        progress(done, len(rows))
        side: Side = "left" if row.left == bot else "right"
        turns = review_game(row.game, load_replay(store, row.game), judge, [side]).turns
        for turn in turns:
            review.findings.add(turn)
        review.worst = worst_of([*review.worst, *turns], worst)
    return review


def _spread(rows: Iterator[GameRow], total: int, count: int) -> list[GameRow]:
    """Evenly through the run, so as to meet every opponent, and from odd and even rows in turn.

    The games of a pair alternate sides, so an even step would show one side only.
    """
    if not count:
        return []
    places = {number * total // count for number in range(count)}
    if total >= 2 * count:
        places = {place + (place + number) % 2 for number, place in enumerate(sorted(places))}
    return [row for place, row in enumerate(rows) if place in places]
