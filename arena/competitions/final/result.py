"""A stored final's results. Their fields are the keys that `--json` prints."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from arena.competitions import league
from arena.competitions.final.knockout import round_name
from arena.competitions.final.meetings import Decider, Meeting
from arena.competitions.final.play_off import STAGES, points_in
from arena.competitions.final.ranking import ranked
from arena.competitions.final.rounds import planned_rounds, read_rounds
from arena.competitions.final.seeding import Seeding, seeding_of
from arena.competitions.final.settings import FinalSettings
from arena.competitions.final.unseeded import unseeded
from arena.competitions.league import LeagueResult, Standing
from arena.runs import wording
from arena.runs.audience import Audience
from arena.runs.results import Games, StoredRun
from arena.sections import (
    Block,
    BotName,
    Column,
    Either,
    GameLink,
    Layout,
    Name,
    Note,
    Paragraph,
    Rounds,
    Row,
    Seat,
    Section,
    Shown,
    Table,
    Text,
    TieBox,
)
from arena.store.database import Store
from arena.store.entrants import Entrant, left_out_slots
from arena.store.games import game_id
from arena.store.pairs import list_pairs, next_pair
from arena.store.runs import Run

# How a tie was decided: in a sentence, and beside the winner's name.
_NOTES: dict[Decider, tuple[str, str]] = {
    "games": ("", ""),
    "bye": ("", ""),
    "extra pairs": ("after extra pairs", "extra pairs"),
    "seed": ("level, so the better seed", "by seed"),
    "lot": ("level, as were their seeds, so by lot", "by lot"),
    "walkover": ("walkover", "walkover"),
    "draw": ("drawn", ""),
    "": ("not finished", ""),
}


@dataclass
class Tie:
    """Two bots' meeting in a round."""

    first: str
    second: str | None  # None for a bye
    first_score: float  # 1 for each game won, and ½ for each drawn
    second_score: float
    games: int
    first_game: str | None  # such as "final/8"
    winner: str | None  # None while it is open, and for a drawn Swiss tie
    decided_by: Decider

    @property
    def note(self) -> str:
        """Return how it was decided, unless that was by its games."""
        return _NOTES[self.decided_by][0]

    def box(self, name: Callable[[str], str], seeds: dict[str, int]) -> TieBox:
        """Return the tie as a report draws it, under the names that its readers know."""
        seats = [
            Seat(
                bot=bot and name(bot),
                seed=seeds.get(bot or ""),
                score=score if self.games else None,
                won=bot is not None and bot == self.winner,
            )
            for bot, score in [(self.first, self.first_score), (self.second, self.second_score)]
        ]
        _, short_note = _NOTES[self.decided_by]
        game = self.first_game if self.games else None
        return TieBox(seats=seats, game=game, note=self.note, short_note=short_note)


@dataclass
class Round:
    """The ties that are played side by side."""

    number: int  # from 1
    name: str
    ties: list[Tie]  # in a knockout, the winners of ties 2N and 2N + 1 meet in the next one's N


@dataclass
class Place:
    """Where a bot stands in a final, and why."""

    bot: str
    rank: int  # level bots share one
    seed: int  # 1 is the best
    points: float  # 1 for each tie won, a bye included, and ½ for each drawn
    opponents_points: float  # the first tie-break of a Swiss
    score: float | None  # its share of the points of its games: the next
    seed_by_lot: bool = False  # it entered level with another bot


@dataclass
class Contender:
    """A bot in a play-off."""

    bot: str
    games: int
    points: float  # 1 for each game won, and ½ for each drawn
    extra_points: float | None  # in extra pairs, if it needed any
    through: bool | None  # None while the play-off goes on
    by_lot: bool  # the games left it level at the cut

    @property
    def outcome(self) -> str:
        """Return whether it went into the final, and whether a lot decided that."""
        if self.through is None:
            return "not finished"
        return ("through" if self.through else "out") + (", by lot" if self.by_lot else "")


@dataclass
class PlayOff:
    """The games among the bots that were level at the cut of `--top`."""

    places: int  # that they play for
    contenders: list[Contender]  # the best first
    first_game: str | None

    @property
    def title(self) -> str:
        """Return a heading that says what the play-off is for."""
        return f"Play-off for the last {'place' if self.places == 1 else f'{self.places} places'}"

    def section(self, audience: Audience) -> Section:
        """Return the contenders' results."""
        rows: list[Row] = [
            {
                wording.BOT: BotName(audience.name(row.bot)),
                wording.GAMES: str(row.games),
                wording.POINTS: wording.halves(row.points),
                Column("In extra pairs", numeric=True): (
                    "" if row.extra_points is None else wording.halves(row.extra_points)
                ),
                Column("Outcome"): row.outcome,
            }
            for row in self.contenders
        ]
        note: Text = "They were level at the cut, and each played each of the others. "
        if game := self.first_game:
            watch = GameLink("Watch the first game", game)
            note = note, Either(text=("The first game is ", Name(game), "."), page=watch)
        return Section("play-off", self.title, [Table(rows), Note(note)])


@dataclass(kw_only=True)
class FinalResult(LeagueResult):
    """A final's rounds and places. `standings` are in the order of `places`."""

    format: str
    winner: str | None  # None until the last tie is decided
    rounds: list[Round]  # those that have been paired
    places: list[Place]
    planned_rounds: int = 0
    from_run: str | None = None
    play_off: PlayOff | None = None
    winner_by_lot: bool = False  # of a Swiss whose first place is shared

    @property
    def kind_title(self) -> str:
        """Return "Final", though the command and the JSON call it a league."""
        return "Final"

    @property
    def knockout(self) -> bool:
        """Say whether it is a knockout, and so not a Swiss."""
        return self.format == "knockout"

    @property
    def seeded_as_named(self) -> bool:
        """Say whether the seeds are the order in which the bots were named."""
        return not (self.from_run or any(place.seed_by_lot for place in self.places))

    def title(self) -> Text:
        """Return its name, and the run that its bots came from."""
        source = (", of the top of ", Name(self.from_run)) if self.from_run else ""
        return super().title(), source

    def points(self) -> dict[str, float]:
        """Return the points that each bot has from its ties."""
        return {place.bot: place.points for place in self.places}

    def stage(self) -> Text:
        """Return who has won, or else which round is being played."""
        if not self.winner:
            return self.rounds[-1].name if self.rounds else "Play-off" if self.play_off else ""
        by_lot = self.winner_by_lot or any(tie.decided_by == "lot" for tie in self.rounds[-1].ties)
        return Name(f"{self.winner} wins{' by lot' if by_lot else ''}")

    def entrant_notes(self) -> dict[str, str]:
        """Return how the play-off ended for each bot that was in it."""
        if not (play_off := self.play_off):
            return {}
        return {row.bot: f"{play_off.title}: {row.outcome}." for row in play_off.contenders}

    def pseudonym_risk(self) -> str | None:
        """Return a warning if the order of the real names decided anything."""
        deciders = {tie.decided_by for played in self.rounds for tie in played.ties}
        if self.seeded_as_named and deciders & {"bye", "seed"}:
            return "byes and level ties went by the order in which the bots were named"
        return None

    def public_sections(self, audience: Audience, entrant: str | None = None) -> Iterator[Section]:
        """Yield the play-off and the rounds, or only one entrant's ties."""
        hide_seeds = audience.pseudonyms and self.seeded_as_named
        seeds = {} if hide_seeds or entrant else {place.bot: place.seed for place in self.places}
        played = self.rounds_of(entrant) if entrant else self.rounds
        boxes = [[tie.box(audience.name, seeds) for tie in each.ties] for each in played]
        bracket = self.knockout and not entrant
        rounds: dict[str, Sequence[TieBox | None]] = {
            each.name: ties
            for each, ties in zip(
                played, unseeded(boxes, bracket) if hide_seeds else boxes, strict=True
            )
        }
        if entrant:
            yield Section("rounds", "Rounds", [Rounds(rounds, bracket)] if rounds else [])
            return
        if self.play_off:
            yield self.play_off.section(audience)
        for rounds_after in reversed(range(self.planned_rounds - len(played))):
            if bracket and played:
                rounds[round_name(rounds_after)] = [None] * 2**rounds_after
        title: Text = "Knockout" if bracket else "Swiss rounds"
        if self.winner:
            title = title, Either(page=(": ", Name(f"{audience.name(self.winner)} wins")))
        legend = "A tie's score counts 1 for each game won, and ½ for each drawn."
        if not bracket:
            legend += " The standings' points count ties: 1 for a win or a bye, and ½ for a draw."
        legend += " The number before a name is its seed." if seeds else ""
        blocks: list[Block] = [Rounds(rounds, bracket), Note(legend, Shown.ON_PAGES)]
        yield Section("rounds", title, [*blocks, *map(Note, self._lots())])

    def rounds_of(self, bot: str) -> list[Round]:
        """Return the rounds in which this bot had a tie, each with only that tie."""
        return [
            replace(played, ties=ties)
            for played in self.rounds
            if (ties := [tie for tie in played.ties if bot in (tie.first, tie.second)])
        ]

    def _lots(self) -> Iterator[str]:
        if self.play_off and any(row.by_lot for row in self.play_off.contenders):
            yield "The play-off left bots level at the cut, so a lot chose among them."
        if any(place.seed_by_lot for place in self.places):
            yield "Level seeds were put in order by lot."
        if self.winner_by_lot:
            yield "The first place is shared, so a lot named the winner."

    def sections(self, stored: StoredRun | None) -> Iterator[Section]:
        """Yield the places, the cross-table and the winner."""
        remark = "The rounds decide the places, and the ratings do not. "
        if self.knockout and not self.finished:
            remark += "Bots that have come equally far stand by their seeds. "
        yield self.standings_section(list(map(self._cells, self.places, self.standings)), remark)
        yield self.cross_section(Shown.WITH_SPLITS)
        last: Text = (
            f"No winner yet: {len(self.rounds)} of {self.planned_rounds} rounds have begun."
        )
        if self.winner:
            last = "Winner: ", Name(self.winner)
        if self.winner or not self.finished:
            yield Section("winner", "", [Paragraph(last)], Shown.IN_TEXT, Layout.VERDICT)

    def _cells(self, place: Place, row: Standing) -> Row:
        cells = wording.name_cells(place.bot, place.rank, yardstick=False)
        if self.knockout:
            cells[Column("Reached")] = self._reached(place.bot)
        else:
            opponents = Column("Opponents' points", numeric=True)
            cells[wording.POINTS] = wording.halves(place.points)
            cells[opponents] = wording.halves(place.opponents_points)
        cells |= wording.rating_cells("Rating", row.interval, Shown.ON_PAGES)
        cells |= wording.score_cells(row) | {wording.SCORE: wording.percent(place.score)}
        cells[Column("Seed", numeric=True, shown=Shown.IN_TEXT)] = str(place.seed)
        return cells | wording.conduct_cells(row)

    def _reached(self, bot: str) -> str:
        if bot == self.winner:
            return "Winner"
        if rounds := self.rounds_of(bot):
            return rounds[-1].name
        return "Play-off" if bot in self.entrant_notes() else ""


def read_result(games: Games) -> FinalResult:
    """Return the result of a stored final, as far as it has been played."""
    store, run, entrants = games.store, games.run, games.entrants
    settings = FinalSettings.model_validate(run.settings)
    seeding, knockout = seeding_of(store, run, entrants), settings.format == "knockout"
    labels = [entrants[slot].label for slot in seeding.slots]
    out = seeding.bots(left_out_slots(entrants))
    played = read_rounds(store, run, seeding, out)
    planned = planned_rounds(settings, seeding.finalists)
    rows, sharing = ranked(seeding, played, knockout, out), Counter(seeding.ranks)
    places = [
        Place(
            bot=labels[row.bot],
            rank=rank,
            seed=row.bot + 1,
            points=row.points,
            opponents_points=row.opponents_points,
            score=row.score,
            seed_by_lot=sharing[seeding.ranks[row.bot]] > 1,
        )
        for rank, row in rows
    ]
    rounds = [
        Round(
            number,
            round_name(planned - number) if knockout else f"Round {number}",
            [_tie(run, meeting, labels) for meeting in meetings],
        )
        for number, meetings in enumerate(played, 1)
    ]
    over = len(played) == planned and all(meeting.decided_by for meeting in played[-1])
    best = rows[0][1] if rows else None  # all the finalists may be out
    won = over and best and best.bot < seeding.finalists and not (knockout and best.beaten)
    rated_only = league.read_result(games)
    rated = {row.bot: row for row in rated_only.standings}
    standings = [replace(rated[place.bot], rank=place.rank, yardstick=False) for place in places]
    return FinalResult(
        **vars(replace(rated_only, standings=standings)),
        format="knockout" if knockout else "swiss",
        winner=places[0].bot if won else None,
        rounds=rounds,
        places=places,
        planned_rounds=planned,
        from_run=settings.from_run,
        play_off=_play_off(store, run, entrants, seeding, over=bool(played)),
        winner_by_lot=bool(won) and sum(place.rank == 1 for place in places) > 1,
    )


def _play_off(
    store: Store, run: Run, entrants: list[Entrant], seeding: Seeding, over: bool
) -> PlayOff | None:
    if not (stages := STAGES.read(store, run)):
        return None
    first, out, now = stages[0], left_out_slots(entrants), next_pair(store, run)
    middle, end = (now if stage.end is None else stage.end for stage in (first, stages[-1]))
    regular = list(list_pairs(store, run, 0, middle))
    extra = list(list_pairs(store, run, middle, end))
    pairs = Counter(slot for pair in regular + extra for slot in (pair.first, pair.second))
    points, extra_points = points_in(regular, out), points_in(extra, out)
    played_on = stages[1].slots if stages[1:] else []
    finalists, level = seeding.slots[: seeding.finalists], seeding.level_at_cut
    contenders = [
        Contender(
            entrants[slot].label,
            2 * pairs[slot],
            points[slot] / 2,
            extra_points[slot] / 2 if slot in played_on else None,
            through=slot in finalists if over else None,
            by_lot=over and slot in level,
        )
        for slot in seeding.slots
        if slot in first.slots and slot not in out
    ]
    first_game = game_id(run, 2 * regular[0].number) if regular else None
    return PlayOff(len(set(finalists) & set(first.slots)), contenders, first_game)


def _tie(run: Run, meeting: Meeting, labels: list[str]) -> Tie:
    return Tie(
        labels[meeting.first],
        None if meeting.second is None else labels[meeting.second],
        meeting.first_score,
        meeting.second_score,
        2 * meeting.pairs,
        None if meeting.first_pair is None else game_id(run, 2 * meeting.first_pair),
        None if meeting.winner is None else labels[meeting.winner],
        meeting.decided_by,
    )
