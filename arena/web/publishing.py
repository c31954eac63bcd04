"""The pages of a published site. Of what bots and their authors wrote, only names get through."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import zip_longest

from arena import codec
from arena.competitions.final.result import FinalResult, Round, Tie
from arena.errors import SetupError
from arena.reports.feedback import Feedback, Feedbacks
from arena.reports.grades import BROKEN_UPDATE, STATUS_WORDS, Contest, Grade
from arena.reports.wording import gist
from arena.runs.results import OpponentScore, SideScore
from arena.store.games import GameRow
from arena.store.runs import now
from arena.web.charts import Axis
from arena.web.feedback import entrant_page, page_with_replays, shown_replay
from arena.web.finals import drawn_final, games_of_ties
from arena.web.site_folder import ENTRANTS, INDEX
from arena.web.unseeded import unseeded

_TIES = 32  # that have a replay
_TURNS_FOR_EACH_REPLAY = 400  # on average, so that long games cannot make a site huge
_REMOVED = "a former entrant"


class Site:
    def __init__(
        self, contest: Contest, title: str | None, aliases: Mapping[str, str] | None, details: bool
    ) -> None:
        self.contest, self.aliases, self.details = contest, aliases, details
        self.title = title or self._default_title()
        self.entrants = _staying(contest.grades.values(), aliases or {})
        self._final = self._shown_final()
        self._numbers: dict[str, str] = {}
        self.games: set[str] = set()  # whose replays it holds
        self.damaged: set[str] = set()
        self._replay = cache(self._load)

    def pages(self, most_replays: int) -> dict[str, str]:
        """By their paths."""
        contest, final = self.contest, self._final
        reader = Feedbacks(contest, self.entrants, anonymous=self.aliases is not None)
        feedbacks = [reader.of(bot, faults=self.details) for bot in self.entrants]
        ties = games_of_ties(final)[:_TIES] if final else []
        wanted = [[row.game for row in one.replays] for one in feedbacks]
        on_index, *on_pages = self._share_out(ties, wanted, most_replays)
        files = {self._name(bot): _file_name(self._name(bot)) for bot in self.entrants}
        pages = {INDEX: self._index(final, on_index, files)}
        for one, games in zip(feedbacks, on_pages, strict=True):
            shown = self._feedback(one, games)
            page = entrant_page(shown, contest.faults_of(one.bot), self._replays(games), files)
            pages[f"{ENTRANTS}/{files[shown.bot]}"] = page
        return pages

    def _share_out(self, ties: list[str], wanted: list[list[str]], most: int) -> list[list[str]]:
        """The index's games and each entrant's: the ties first, then one for each in turn."""
        queue = [(0, game) for game in ties]
        for row in zip_longest(*wanted):
            queue += [(page, game) for page, game in enumerate(row, 1) if game]
        chosen: list[list[str]] = [[] for _ in range(len(wanted) + 1)]
        turns = most * _TURNS_FOR_EACH_REPLAY
        for page, game in queue[:most]:
            try:
                turns -= len(self._replay(game)["turns"])
            except SetupError:  # the rest of the site does not depend on it
                self.damaged.add(game)
                continue
            chosen[page].append(game)
            self.games.add(game)
            if turns <= 0:
                break
        return chosen

    def _index(self, final: FinalResult | None, games: list[str], files: Mapping[str, str]) -> str:
        result, shown = self.contest.result, map(self._grade, self.entrants.values())
        rows = [replace(one, reason=gist(one.reason)) for one in shown]
        drawn = None
        if final:
            places = [replace(one, bot=self._name(one.bot)) for one in final.places]
            drawn = drawn_final(final, self._rounds(final.rounds), places)
            if drawn.play_off and (game := drawn.play_off.first_game):
                play_off = replace(drawn.play_off, first_game=self._number(game))
                drawn = replace(drawn, play_off=play_off)
        return page_with_replays(
            "published.html",
            self._replays(games),
            title=self.title,
            games=result.games,
            unfinished=not result.finished and result.kind != "ladder",
            published=now()[:16].replace("T", " "),
            grades=rows,
            axis=Axis.around(end for row in rows for end in (row.low, row.high) if end),
            final=drawn,
            seeds=not self.hides_seeds,
            links={name: f"{ENTRANTS}/{file}" for name, file in files.items()},
        )

    @property
    def hides_seeds(self) -> bool:
        """Say whether this is a final under pseudonyms that was seeded in the order of names."""
        result = self.contest.result
        if self.aliases is None or not isinstance(result, FinalResult):
            return False
        return not (result.from_run or any(one.seed_by_lot for one in result.places))

    def _shown_final(self) -> FinalResult | None:
        final = self.contest.result
        if not isinstance(final, FinalResult):
            return None
        return replace(final, rounds=self._in_order(final.rounds, final.format == "knockout"))

    def _in_order(self, rounds: list[Round], knockout: bool) -> list[Round]:
        return unseeded(rounds, knockout, self._name) if self.hides_seeds else rounds

    def _default_title(self) -> str:
        run = self.contest.run
        if self.aliases is None:
            return run.name
        return run.kind.capitalize()

    def _number(self, game: str) -> str:
        """Without the run's name. Under pseudonyms, not its own, which follows the real names."""
        if self.aliases is None:
            return game.rpartition("/")[2]
        return self._numbers.setdefault(game, str(len(self._numbers) + 1))

    def _name(self, entrant: str) -> str:
        if entrant not in self.entrants:
            return _REMOVED
        return entrant if self.aliases is None else self.aliases[entrant]

    def _load(self, game: str) -> codec.Map:
        own = self.contest.names if self.details else ()
        return shown_replay(self.contest, game, self._name, own)

    def _replays(self, games: Iterable[str]) -> dict[str, codec.Map]:
        return {self._number(game): self._replay(game) for game in games}

    def _grade(self, grade: Grade) -> Grade:
        reason = STATUS_WORDS[grade.status]
        if grade.reason.startswith(BROKEN_UPDATE):
            reason = f"{BROKEN_UPDATE}."
        name = self._name(grade.entrant)
        return replace(grade, entrant=name, reason=grade.reason if self.details else reason)

    def _rounds(self, rounds: Iterable[Round]) -> list[Round]:
        def shown(tie: Tie) -> Tie:
            return Tie(
                first=self._name(tie.first),
                second=tie.second and self._name(tie.second),
                first_score=tie.first_score,
                second_score=tie.second_score,
                games=tie.games,
                first_game=tie.first_game and self._number(tie.first_game),
                winner=tie.winner and self._name(tie.winner),
                decided_by=tie.decided_by,
            )

        return [Round(one.number, one.name, list(map(shown, one.ties))) for one in rounds]

    def _feedback(self, real: Feedback, games: list[str]) -> Feedback:
        bot = self._name(real.bot)
        opponents: list[OpponentScore] = [
            replace(one, bot=bot, opponent=self._name(one.opponent)) for one in real.opponents
        ]
        sides: list[SideScore] = [replace(one, bot=bot) for one in real.by_side]
        return Feedback(
            name=self.title,
            bot=bot,
            grade=self._grade(real.grade),
            ranked=real.ranked,
            median_ms=real.median_ms,
            worst_ms=real.worst_ms,
            opponents=opponents,
            by_side=sides,
            rounds=self._rounds(self._in_order(real.rounds, knockout=False)),
            versions=[],
            faults=[
                replace(one, game=self._number(one.game), opponent=self._name(one.opponent))
                for one in real.faults
            ],
            replays=[self._game(one) for one in real.replays if one.game in games],
        )

    def _game(self, real: GameRow) -> GameRow:
        game, left, right = self._number(real.game), self._name(real.left), self._name(real.right)
        return GameRow(game, left, right, real.winner, real.reason, real.turns, "", None, None)


def _staying(grades: Iterable[Grade], aliases: Mapping[str, str]) -> dict[str, Grade]:
    """Level ones go by the names shown, as the order of the real ones would tell who is who."""
    staying = [one for one in grades if one.status != "removed"]
    staying.sort(key=lambda e: (e.rank is None, e.rank, aliases.get(e.entrant, e.entrant)))
    return {one.entrant: one for one in staying}


def _file_name(name: str) -> str:
    """Safe in any URL and file system, and the same from week to week."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    stem = "-".join(re.findall("[a-z0-9]+", plain))[:60]
    if stem != name:  # no plain name has an underscore, so the two sorts cannot meet
        stem += f"_{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:10]}"
    return f"{stem}.html"
