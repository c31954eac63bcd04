"""One entrant's page, with its replays in it: sent to that entrant, or part of a published site."""

from collections.abc import Callable, Collection, Mapping

from arena import codec
from arena.game.board import SIDES
from arena.paths import without_folders
from arena.reports.feedback import Feedback, Feedbacks
from arena.reports.grades import Contest
from arena.reports.redaction import redacted
from arena.reports.wording import gist
from arena.store.games import load_record, shortened
from arena.web.charts import percent
from arena.web.pages import render
from arena.web.viewer import VIEWER_STYLES, inside, viewer_data


def saved_feedback(contest: Contest, bot: str) -> str:
    """Of what bots said, it holds only what this one did."""
    feedback = Feedbacks(contest).of(bot)
    games = [*(one.game for one in feedback.replays), *(one.game for one in feedback.faults)]
    games += [tie.first_game for one in feedback.rounds for tie in one.ties if tie.first_game]
    replays = {game: shown_replay(contest, game, str, {bot}) for game in dict.fromkeys(games)}
    return entrant_page(feedback, contest.faults_of(bot), replays)


def shown_replay(
    contest: Contest, game: str, shown: Callable[[str], str], own: Collection[str] = ()
) -> codec.Map:
    """`shown` gives an entrant's name on the page. Those in `own` keep their output and notes."""
    slots, record = load_record(contest.store, contest.run, int(game.rpartition("/")[2]))
    bots = {side: contest.names[slot] for side, slot in zip(SIDES, slots, strict=True)}
    names = {side: shown(bot) for side, bot in bots.items()}
    paths = {side: contest.paths[slot] for side, slot in zip(SIDES, slots, strict=True)}
    paths = {side: path for side, path in paths.items() if bots[side] in own}
    record = shortened(record, paths, without_folders)
    record.notes = {turn: without_folders(note) for turn, note in record.notes.items() if paths}
    return viewer_data(redacted(record, names, paths))


def entrant_page(
    feedback: Feedback,
    fault_counts: Mapping[str, int],
    replays: Mapping[str, codec.Map],
    links: Mapping[str, str] | None = None,
) -> str:
    """`links` lead to the other entrants' pages of a site."""
    return page_with_replays(
        "entrant.html", replays, feedback=feedback, fault_counts=fault_counts, links=links or {}
    )


def page_with_replays(template: str, replays: Mapping[str, codec.Map], **context: object) -> str:
    return render(
        template,
        styles=(*(VIEWER_STYLES if replays else ()), "report", "contest"),
        script="report" if replays else None,
        data=replays,
        watch=inside,
        watchable=replays,
        percent=percent,
        gist=gist,
        **context,
    )
