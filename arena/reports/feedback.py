"""What one entrant is told of a run. Its fields are the keys that `show --bot --json` prints."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import zip_longest

from arena.competitions.final.result import FinalResult, Round
from arena.competitions.ladder.result import Version
from arena.competitions.league import LeagueResult
from arena.game.board import SIDES
from arena.paths import without_folders
from arena.reports.grades import Contest, Grade
from arena.runs.results import Conduct, OpponentScore, SideScore, score_of
from arena.store.games import GameRow, game_id, load_record
from arena.store.highlights import Meeting, RepeatedFault, last_meetings, repeated_faults
from arena.text import printable

_FAULTS, _REPLAYS = 10, 9


@dataclass
class OwnFault:
    """All its faults of one kind and detail. The rest is of the last of them."""

    fault: str
    detail: str
    times: int
    game: str
    turn: int
    opponent: str
    output: str


@dataclass(kw_only=True)
class Feedback:
    name: str  # of the run
    bot: str
    grade: Grade
    ranked: int  # how many entrants have a rank
    median_ms: float | None
    worst_ms: float | None
    opponents: list[OpponentScore]  # the best first
    by_side: list[SideScore]
    rounds: list[Round]  # of a final, with only its own ties
    versions: list[Version]
    faults: list[OwnFault]  # the most frequent
    replays: list[GameRow]


class Feedbacks:
    """Reads a run once, for any number of its entrants."""

    def __init__(
        self, contest: Contest, field: Collection[str] | None = None, anonymous: bool = False
    ) -> None:
        """Choose games among the entrants of `field`, which has the best first.

        If `anonymous`, the choice does not depend on the order in which they entered.
        """
        self.contest, self._anonymous = contest, anonymous
        ranked = contest.grades if field is None else field
        self._order = {name: number for number, name in enumerate(ranked)}
        self._meetings: dict[int, list[Meeting]] = defaultdict(list)
        for meeting in last_meetings(contest.store, contest.run):
            slots = {meeting.left, meeting.right}
            if field is None or all(contest.names[slot] in self._order for slot in slots):
                for slot in slots:
                    self._meetings[slot].append(meeting)
        self._scores: dict[str, list[OpponentScore]] = defaultdict(list)
        for score in sorted(self._cross_table(), key=lambda one: self._place(one.opponent)):
            self._scores[score.bot].append(score)
        self._faults: dict[int, list[RepeatedFault]] = defaultdict(list)
        for fault in repeated_faults(contest.store, contest.run):
            self._faults[fault.slot].append(fault)

    def of(self, bot: str, *, faults: bool = True) -> Feedback:
        contest, result = self.contest, self.contest.result
        slot = contest.playing[bot].slot if bot in contest.playing else -1
        conducts = result.standings if isinstance(result, LeagueResult) else result.conduct
        conduct: Conduct | None = next((one for one in conducts if one.bot == bot), None)
        return Feedback(
            name=result.name,
            bot=bot,
            grade=contest.grades[bot],
            ranked=sum(grade.rank is not None for grade in contest.grades.values()),
            median_ms=conduct.median_ms if conduct else None,
            worst_ms=conduct.worst_ms if conduct else None,
            opponents=self._scores[bot],
            by_side=[one for one in result.by_side if one.bot == bot],
            rounds=[
                Round(one.number, one.name, ties)
                for one in (result.rounds if isinstance(result, FinalResult) else [])
                if (ties := [tie for tie in one.ties if bot in (tie.first, tie.second)])
            ],
            versions=[one for one in contest.versions if one.bot == bot],
            faults=[self._told(one) for one in self._chosen_faults(slot)] if faults else [],
            replays=self._replays(slot),
        )

    def _place(self, entrant: str) -> int:
        return self._order.get(entrant, len(self._order))

    def _cross_table(self) -> list[OpponentScore]:
        result = self.contest.result
        if isinstance(result, LeagueResult):
            return result.cross_table
        counts = [result.losses, result.draws, result.wins]
        return [
            OpponentScore(**vars(score_of(counts[::way])), bot=bot, opponent=opponent)
            for way in (1, -1)
            for bot, opponent in [result.bots[::way]]
            if result.games
        ]

    def _chosen_faults(self, slot: int) -> list[RepeatedFault]:
        """Each kind in turn, so that many of one kind do not hide another."""
        kinds: dict[str, list[RepeatedFault]] = defaultdict(list)
        for one in self._faults[slot]:
            kinds[one.kind].append(one)
        return [one for row in zip_longest(*kinds.values()) for one in row if one][:_FAULTS]

    def _told(self, one: RepeatedFault) -> OwnFault:
        contest = self.contest
        slots, record = load_record(contest.store, contest.run, one.game)
        own = slots.index(one.slot)
        output = next((fault.output for fault in record.faults if fault.side == SIDES[own]), "")
        game, opponent = game_id(contest.run, one.game), contest.names[slots[1 - own]]
        path = contest.paths[one.slot]
        detail, output = (without_folders(printable(text), path) for text in (one.detail, output))
        return OwnFault(one.kind, detail, one.times, game, one.turn, opponent, output)

    def _replays(self, slot: int) -> list[GameRow]:
        """In turns: wins over the best bots, losses to the worst, and draws. Forfeits come last."""
        names, groups = self.contest.names, defaultdict(list)
        # The last game of a pair has the later entrant on the left.
        for one in sorted(
            self._meetings[slot], key=lambda m: (self._anonymous and m.left == slot, m)
        ):
            side, opponent = ("left", one.right) if one.left == slot else ("right", one.left)
            group = 0 if one.winner == side else 2 if one.winner == "draw" else 1
            place = self._place(names[opponent])
            groups[group].append((one.reason == "forfeit", -place if group == 1 else place, one))
        rows = zip_longest(*(_one_for_each(groups[group]) for group in sorted(groups)))
        chosen = sorted((one for row in rows for one in row if one), key=_is_forfeit)[:_REPLAYS]
        return [
            GameRow(
                game_id(self.contest.run, one.number),
                *(names[one.left], names[one.right], one.winner, one.reason, one.turns),
                *("", None, None),
            )
            for one in chosen
        ]


def _one_for_each(keyed: list[tuple[bool, int, Meeting]]) -> list[Meeting]:
    """The last one listed against each opponent, in the order of the keys."""
    last = {(forfeit, place): one for forfeit, place, one in keyed}
    return [last[key] for key in sorted(last)]


def _is_forfeit(meeting: Meeting) -> bool:
    return meeting.reason == "forfeit"
