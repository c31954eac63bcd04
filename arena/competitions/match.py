"""A match: one bot against another, for so many games or until a sequential test decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import model_validator

from arena.competitions import result_of
from arena.execution.context import Context
from arena.execution.schedule import Pairing
from arena.runs.classes import ClassSummary, summarise_classes
from arena.runs.opening import RunRequest, open_run
from arena.runs.results import Games, RunResult, Score, UnratedResult, score_of
from arena.settings.model import Kept, Setting
from arena.settings.shared import MAX_GAMES, Settings, sequential_test
from arena.stats.sprt import EloResult, Sprt, elo_result
from arena.store.totals import sum_pairs

_GAMES, _SPRT_GAMES = 100, 20_000


class MatchSettings(Settings):
    """The settings of `arena match`."""

    kind = "match"

    games: Annotated[
        int | None,
        Setting(
            "Rounded up to whole pairs.",
            Kept.LATEST,
            within=(1, MAX_GAMES),
            default_text=f"{_GAMES}; with --sprt, {_SPRT_GAMES}",
        ),
    ] = None
    sprt: Annotated[
        list[float] | None,
        Setting(
            "Stop once it is settled which of these is nearer to A's lead.", metavar="ELO0 ELO1"
        ),
    ] = None
    first_pair: Annotated[
        int, Setting("Start at this pair, to play it again.", within=(0, MAX_GAMES))
    ] = 0

    @model_validator(mode="after")
    def _check_test(self) -> Self:
        _ = self.test
        return self

    @property
    def test(self) -> Sprt | None:
        """Return the sequential test, if there is one."""
        return None if self.sprt is None else sequential_test("--sprt", self.sprt)

    @property
    def most_games(self) -> int:
        return self.games or (_SPRT_GAMES if self.sprt else _GAMES)

    def stored_form(self) -> dict[str, Any]:
        return super().stored_form() | {"games": self.most_games}

    def how_to_go_on(self, name: str, bots: Sequence[str]) -> str:
        return self.command_again("match", *bots, "--name", name)


@dataclass(kw_only=True)
class MatchResult(ClassSummary, Score, EloResult, UnratedResult):
    """The score and the Elo difference are those of the first of `bots`."""

    bots: list[str]


def play_match(context: Context, bots: Sequence[str], asked: MatchSettings) -> RunResult:
    """Play a match of two bots, from wherever it stands to its end."""
    with open_run(context, RunRequest(asked, bots)) as recorder:
        run, settings = recorder.run, asked.over(recorder.run.settings)
        test, counts = settings.test, sum_pairs(context.store, run).evidence[0, 1]
        pairs = recorder.play_rounds([Pairing(0, 1, run.seed)], settings.first_pair, bool(test))
        while not (test and test.decide(counts)) and (pair := next(pairs, None)):
            if pair.evidence is not None:
                counts[pair.evidence] += 1
    return result_of(context.store, run.name)


def read_result(games: Games) -> MatchResult:
    """Return the result of a stored match."""
    test = MatchSettings.model_validate(games.run.settings).test
    figures = vars(games.unrated_result()) | vars(summarise_classes(games))
    figures |= vars(score_of(games.totals.against[0, 1]))
    figures |= vars(elo_result(games.totals.evidence[0, 1], test))
    return MatchResult(**figures, bots=[entrant.label for entrant in games.entrants])
