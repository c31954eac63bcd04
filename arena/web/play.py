"""The server of `arena play`."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Thread
from time import monotonic

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from arena.errors import SetupError
from arena.formats import wire
from arena.formats.rule_files import find_rules
from arena.game import Rules
from arena.game.rules import MAX_TEAM
from arena.league.observer import Observer
from arena.league.settings import Settings
from arena.store.database import open_store
from arena.store.games import load_replay
from arena.web.pages import render
from arena.web.play_person import TICKS_A_SECOND, Order, WrongClickError
from arena.web.play_rivals import Rival, enlist
from arena.web.play_table import Challenge, Table
from arena.web.server import run_server
from arena.web.viewer import replay_page

_POLL_S = 2


class _Known(BaseModel):
    """What a page has already."""

    version: int = -1
    game: int = -1
    seen: int = 0


def serve_play(
    bots: Sequence[str],
    settings: Settings,
    observer: Observer,
    host: str,
    port: int,
    announce: Callable[[str], None],
) -> None:
    """Games are played in this thread, so that Ctrl-C reaches even a bot that never answers."""
    rules = find_rules(settings.rules or "classic")
    with enlist(bots, settings, observer) as rivals:
        with open_store(create=True):
            pass  # a store that cannot be written is refused before anyone has played for it
        table, url = Table(rivals, rules, settings), Future[str]()
        routes = _routes(table, _page(rivals, rules))

        def serve() -> None:
            try:
                run_server(routes, host, port, url.set_result)
            except Exception as error:
                url.set_exception(error)

        Thread(target=serve, daemon=True).start()
        announce(url.result())
        table.run()


def _page(rivals: Sequence[Rival], rules: Rules) -> str:
    data = {
        "rules": wire.dump_rules(rules),
        "classes": list(rules.classes),
        "most": min(MAX_TEAM, rules.deploy_columns * rules.height),
        "ticks_a_second": TICKS_A_SECOND,
    }
    bots = [rival.entry.label for rival in rivals]
    return render("play.html", styles=["board", "play"], script="play", data=data, bots=bots)


def _routes(table: Table, page: str) -> list[Route]:
    async def state(request: Request) -> Response:
        """Held until there is news: a hidden tab's timers are slowed, but its requests are not."""
        try:
            known = _Known.model_validate(dict(request.query_params))
        except ValidationError as error:
            return _malformed(error)
        deadline = monotonic() + _POLL_S
        while table.version == known.version and monotonic() < deadline:
            await asyncio.sleep(0.02)
        return JSONResponse(table.view(known.game, known.seen))

    async def command(request: Request) -> Response:
        body = await request.body()
        try:
            if request.url.path == "/begin":
                table.begin(Challenge.model_validate_json(body))
            else:
                table.obey(Order.model_validate_json(body))
        except ValidationError as error:
            return _malformed(error)
        except WrongClickError as error:
            return JSONResponse({"refusal": str(error)})
        return JSONResponse({"refusal": None})

    def replay(request: Request) -> Response:
        number = request.path_params["number"]
        if number >= len(table.stored):
            raise SetupError(f"No game {number} has been played here.")
        with open_store() as db:
            played = load_replay(db, table.stored[number])
        return HTMLResponse(replay_page(played, nav=[("Play", "/")]))

    return [
        Route("/", lambda _: HTMLResponse(page)),
        Route("/state", state),
        Route("/begin", command, methods=["POST"]),
        Route("/order", command, methods=["POST"]),
        Route("/replay/{number:int}", replay),
    ]


def _malformed(error: ValidationError) -> Response:
    first = error.errors()[0]
    return PlainTextResponse(f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}", 400)
