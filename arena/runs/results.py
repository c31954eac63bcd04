"""What the result of every kind of run has. The fields are the keys that `--json` prints."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, get_args

from arena import codec
from arena.game.outcome import Reason
from arena.runs.audience import Audience
from arena.runs.forfeits import Forfeit, forfeits_of
from arena.sections import Name, Section, Text
from arena.store import totals as sums
from arena.store.database import Store
from arena.store.entrants import left_out_slots, list_entrants
from arena.store.runs import Run, shown_kind
from arena.store.tables import RunTable


@dataclass(kw_only=True)
class Score:
    """A bot's wins, losses and draws."""

    games: int
    wins: int
    losses: int
    draws: int

    @property
    def share(self) -> float | None:
        """Return its share of the points, if it has played."""
        return (self.wins + self.draws / 2) / self.games if self.games else None


def score_of(counts: Sequence[int]) -> Score:
    """Return the score of so many losses, draws and wins."""
    losses, draws, wins = counts
    return Score(games=sum(counts), wins=wins, losses=losses, draws=draws)


@dataclass(kw_only=True)
class SideScore(Score):
    """A bot's score on one side of the board."""

    bot: str
    side: str


@dataclass(kw_only=True)
class LineupScore(Score):
    """A bot's score with one lineup."""

    bot: str
    lineup: str


@dataclass(kw_only=True)
class OpponentScore(Score):
    """A bot's score against one opponent."""

    bot: str
    opponent: str


@dataclass(kw_only=True)
class EndingScore(Score):
    """A bot's score in the games that ended in one way."""

    bot: str
    ending: Reason


@dataclass(kw_only=True)
class Conduct:
    """A bot's turn times, and its faults by kind."""

    bot: str
    median_ms: float | None
    worst_ms: float | None
    faults: dict[str, int]


@dataclass
class LeftOut:
    """A bot that does not play, and why."""

    bot: str
    reason: str


LEFT_OUT = RunTable("left_out", LeftOut)  # the bots that never got a slot, by their texts


@dataclass(kw_only=True)
class RunHeading:
    """What a list of runs says of one."""

    name: str
    kind: str
    created: str
    finished: bool
    games: int
    seed: int | None  # None while it is secret

    @property
    def started(self) -> str:
        """Return the day and the minute at which it began, in UTC."""
        return self.created[:16].replace("T", " ")

    @property
    def unfinished(self) -> bool:
        """Say whether it has games left to play. A ladder has no end to fall short of."""
        return not self.finished and self.kind != "ladder"


def heading_of(run: Run) -> RunHeading:
    """Return the run's heading, which never has a secret seed."""
    return RunHeading(
        name=run.name,
        kind=shown_kind(run.kind),
        created=run.created,
        finished=run.finished,
        games=run.games,
        seed=None if run.secret else run.seed,
    )


class StoredRun(NamedTuple):
    """Where to read more of a run than its result holds."""

    store: Store
    run: Run


@dataclass(kw_only=True)
class RunResult(RunHeading):
    """A run's games, summed up. `games` has only those that count.

    Each kind of run overrides those of the methods in which its report differs.
    """

    turns: int
    seconds: float
    void_pairs: int
    repeated_pairs: int
    by_side: list[SideScore]
    by_lineup: list[LineupScore]
    left_out: list[LeftOut]
    forfeits: list[Forfeit]
    digest: str
    endings: dict[Reason, int] = field(default_factory=dict)
    by_ending: list[EndingScore] = field(default_factory=list)

    @property
    def kind_title(self) -> str:
        """Return what a report calls this kind of run."""
        return self.kind.capitalize()

    def title(self) -> Text:
        """Return the first line of its report in text."""
        if self.name.casefold() == self.kind_title.casefold():
            return self.kind_title
        return f"{self.kind_title} ", Name(self.name)

    def badges(self) -> list[str]:
        """Return the words that stand beside its name on a page."""
        return ["unfinished"] if self.unfinished else []

    def sections(self, stored: StoredRun | None) -> Iterator[Section]:
        """Yield its own sections for the organiser. Only a page's report has `stored`."""
        yield from ()

    def split_sections(self) -> Iterator[Section]:
        """Yield its own sections that stand among the scores by side and by lineup."""
        yield from ()

    def public_sections(self, audience: Audience, entrant: str | None = None) -> Iterator[Section]:
        """Yield the sections that any audience gets, of the whole run or of one entrant."""
        yield from ()

    def pseudonym_risk(self) -> str | None:
        """Return how those sections may tell who is who in spite of pseudonyms, if they may."""
        return None

    def conducts(self) -> Sequence[Conduct]:
        """Return the conduct of each bot that plays, in the order in which reports list them."""
        return []


@dataclass(kw_only=True)
class UnratedResult(RunResult):
    """The result of a run that has no standings."""

    conduct: list[Conduct]

    def conducts(self) -> Sequence[Conduct]:
        """Return the conduct of each bot, in the order in which they were named."""
        return self.conduct


class Games:
    """The games of a stored run that count, read once for whichever result is made of them.

    Without `forfeits`, a result leaves their list empty, as it may be as long as the run.
    """

    def __init__(self, store: Store, run: Run, forfeits: bool = True) -> None:
        self.store, self.run, self._forfeits = store, run, forfeits
        self.entrants = list_entrants(store, run)
        self.out = left_out_slots(self.entrants)
        self.labels = {entrant.slot: entrant.label for entrant in self.entrants if entrant.active}
        self.totals = sums.sum_pairs(store, run, self.out)

    def result(self) -> RunResult:
        """Return what every kind of run has."""
        store, run, totals = self.store, self.run, self.totals
        lineups = sums.sum_lineups(store, run, self.out)
        endings = sums.sum_endings(store, run, totals, self.out)
        ended = Counter[int | str]()
        for (_, reason), score in endings.items():
            ended[reason] += sum(score)
        dropped = (LeftOut(bot.label, bot.reason) for bot in self.entrants if bot.left_out)
        return RunResult(
            **vars(replace(heading_of(run), games=totals.games)),
            turns=totals.turns,
            seconds=run.seconds,
            void_pairs=totals.void_pairs,
            repeated_pairs=totals.repeated_pairs,
            by_side=[SideScore(**row) for row in self._split("side", totals.by_side)],
            by_lineup=[LineupScore(**row) for row in self._split("lineup", lineups)],
            left_out=[*LEFT_OUT.read(store, run), *dropped],
            forfeits=list(forfeits_of(store, run, self.entrants)) if self._forfeits else [],
            digest=sums.run_digest(store, run),
            endings={reason: ended[reason] // 2 for reason in get_args(Reason)},  # two bots a game
            by_ending=[EndingScore(**row) for row in self._split("ending", endings)],
        )

    def unrated_result(self) -> UnratedResult:
        """Return what every kind of run has, with each bot's conduct."""
        return UnratedResult(**vars(self.result()), conduct=list(self.conduct().values()))

    def conduct(self) -> dict[int, Conduct]:
        """Return the conduct of each bot that plays, by its slot."""
        times = sums.turn_times(self.store, self.run)
        faults = sums.count_faults(self.store, self.run)
        return {
            slot: Conduct(bot=label, median_ms=median, worst_ms=worst, faults=dict(faults[slot]))
            for slot, label in self.labels.items()
            for median, worst in [times.get(slot, (None, None))]
        }

    def cross_table(self) -> list[OpponentScore]:
        """Return each bot's score against each opponent that it has met."""
        return [OpponentScore(**row) for row in self._split("opponent", self.totals.against)]

    def _split(
        self, key: str, scores: Mapping[tuple[int, int | str], Sequence[int]]
    ) -> Iterator[codec.Map]:
        for (slot, part), score in sorted(scores.items()):
            name = part if isinstance(part, str) else self.labels.get(part)
            if slot in self.labels and name is not None and any(score):
                yield {"bot": self.labels[slot], key: name, **vars(score_of(score))}
