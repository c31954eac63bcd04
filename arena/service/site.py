"""The pages of `arena serve`. They only read. Names go in the query, as one may be `..`."""

import gc
import math
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from arena.competitions import result_type
from arena.competitions.final.play_off import STAGES
from arena.competitions.final.rounds import ROUNDS
from arena.competitions.ladder.histories import HISTORIES
from arena.competitions.league import LeagueResult
from arena.errors import NotFound, SetupError
from arena.runs.results import heading_of
from arena.service.live import LivePage, LivePages
from arena.store.database import Store
from arena.store.entrants import left_out_slots, list_entrants
from arena.store.games import (
    FAULTS,
    OUTCOMES,
    GameFilter,
    count_games,
    game_id,
    list_games,
    load_replay,
)
from arena.store.runs import Run, get_run, list_runs
from arena.text import printable, quote
from arena.web.html import Links
from arena.web.pages import render
from arena.web.projector import projector_page, recent_game
from arena.web.report import served_report
from arena.web.reviews import Reviews
from arena.web.viewer import replay_page

_ROWS = 50


def site_routes(root: Path, reviews: Reviews) -> list[Route]:
    """Return the routes of the pages, which read the store in this folder."""
    for slow in ("arena.stats.ratings", "scipy.optimize"):
        import_module(slow)  # now, so that the first visitor does not wait for it
    gc.freeze()  # or each large report has the collector walk through all of SciPy
    pages: dict[str, Callable[[Store, Request], LivePage | Response]] = {
        "/": _runs,
        "/run": partial(_run, reviews),
        "/games": _games,
        "/game": partial(_game, reviews),
        "/projector": _projector,
        "/projector/game": _projector_game,
    }
    live = LivePages(root)
    return [Route(path, partial(live.answer, read=read)) for path, read in pages.items()]


def _runs(store: Store, request: Request) -> LivePage:
    runs = [heading_of(run) for run in list_runs(store)]
    number, pages = _paging(request, len(runs))
    shown = runs[(number - 1) * _ROWS : number * _ROWS]
    return _live(
        (shown, pages),
        lambda page: page("site_runs.html", runs=shown, number=number, pages=pages),
    )


def _run(reviews: Reviews, store: Store, request: Request) -> LivePage | Response:
    run = get_run(store, request.query_params.get("name", ""))
    if run.games == 1:  # a person's game
        return RedirectResponse(_watch(game_id(run, 0)))
    asked = reviews if _wants_review(request) else None
    links = Links(
        watch=_watch,
        watch_review=partial(_watch, review=1),
        bot=lambda bot: _url("/games", run=run.name, bot=bot),
        site=_url,
    )
    return _live(_state(store, run), partial(served_report, store, run, asked, links))


def _games(store: Store, request: Request) -> LivePage:
    run = get_run(store, request.query_params.get("run", ""))
    entrants = list_entrants(store, run)
    choices = {"bot": [entrant.label for entrant in entrants], "outcome": OUTCOMES, "fault": FAULTS}
    chosen = {key: value for key in choices if (value := request.query_params.get(key))}
    for key, value in chosen.items():
        if value not in choices[key]:
            raise HTTPException(400, f"there is no {key} {quote(value)} to filter by")
    needs_bot = chosen.get("outcome") in ("win", "loss") and "bot" not in chosen

    def draw(page: Callable[..., str]) -> str:
        wanted = GameFilter(**chosen)
        total = 0 if needs_bot else count_games(store, run, wanted)
        number, pages = _paging(request, total)
        games = list(list_games(store, run, wanted, _ROWS, (number - 1) * _ROWS)) if total else []
        form = {"name": run.name, "choices": choices, "chosen": chosen, "needs_bot": needs_bot}
        return page(
            "site_games.html",
            games=games,
            total=total,
            number=number,
            pages=pages,
            links=Links(watch=lambda game, turn: _watch(game, turn, **_place_in_list(request))),
            left_out=[entrants[slot].label for slot in left_out_slots(entrants)],
            **form,
        )

    return _live(_state(store, run), draw)


def _game(reviews: Reviews, store: Store, request: Request) -> Response:
    game = request.query_params.get("id", "")
    replay, run = load_replay(store, game), get_run(store, game.rpartition("/")[0])
    nav, place = [("Runs", "/")], _place_in_list(request)
    if run.games > 1:
        games = _url("/games", run=run.name, **place)
        nav += [(run.name, _url("/run", name=run.name)), ("Games", games)]
    if not _wants_review(request):
        return HTMLResponse(
            replay_page(replay, nav, reviewUrl=_watch(game, None, review=1, **place))
        )
    try:
        return HTMLResponse(replay_page(replay, nav, reviews.of(game, replay)))
    except SetupError as error:
        return HTMLResponse(replay_page(replay, nav, reviewProblem=printable(str(error))))


def _projector(store: Store, request: Request) -> LivePage:
    run = _projected(store, request)
    return _live(_state(store, run), partial(projector_page, store, run))


def _projector_game(store: Store, request: Request) -> Response:
    shown = request.query_params.get("shown", "0")
    if not (shown.isdecimal() and len(shown) < 18):
        raise HTTPException(400, f"shown is a number from 0, not {quote(shown)}")
    return JSONResponse(recent_game(store, _projected(store, request), int(shown)))


def _projected(store: Store, request: Request) -> Run:
    """Return the run that is named, or else the newest with standings."""
    if name := request.query_params.get("run") or request.query_params.get("name"):
        return get_run(store, name)
    for run in list_runs(store):
        if issubclass(result_type(run.kind), LeagueResult):
            return run
    raise NotFound("there is no league or ladder to show yet")


def _place_in_list(request: Request) -> dict[str, str]:
    """Return the filter and the page, which a replay's address carries for the way back."""
    keys = "bot", "outcome", "fault", "page"
    return {key: value for key in keys if (value := request.query_params.get(key))}


def _wants_review(request: Request) -> bool:
    if (asked := request.query_params.get("review", "0")) not in ("0", "1"):
        raise HTTPException(400, f"review is 1 or 0, not {quote(asked)}")
    return asked == "1"


def _live(state: object, draw: Callable[[Callable[..., str]], str]) -> LivePage:
    page = partial(render, styles=("report", "contest"), script="site", url=_url)
    return LivePage(state, lambda version: draw(partial(page, data=version)))


def _state(store: Store, run: Run) -> object:
    """Return what a page depends on, but not a secret seed: its hash could be searched for."""
    kept = (table.read(store, run) for table in (HISTORIES, ROUNDS, STAGES))
    return heading_of(run), run.id, *kept, list_entrants(store, run)


def _paging(request: Request, rows: int) -> tuple[int, int]:
    """Return the page to show, and how many there are."""
    asked, pages = request.query_params.get("page", "1"), max(math.ceil(rows / _ROWS), 1)
    if not (asked.isdecimal() and len(asked) < 18 and int(asked)):
        raise HTTPException(400, f"a page is a number from 1, not {quote(asked)}")
    return min(int(asked), pages), pages


def _url(path: str, **query: object) -> str:
    return f"{path}?{urlencode(query)}"


def _watch(game: str, turn: int | None = None, **query: object) -> str:
    return _url("/game", id=game, **query) + (f"#turn={turn}" if turn else "")
