"""The server of `arena play`."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Thread
from time import monotonic

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from arena.errors import NotFound
from arena.execution.context import Context
from arena.execution.roster import start_here
from arena.game import Rules
from arena.service.play.clock import POLL_S, TICKS_A_SECOND
from arena.service.play.game import LiveGame, NewGame, Opponent
from arena.service.play.person import Order, WrongClickError
from arena.service.server import run_server
from arena.settings.shared import Settings
from arena.setups.suite import find_rules
from arena.store.database import Store
from arena.store.games import load_replay
from arena.web.looks import page_rules
from arena.web.pages import render
from arena.web.viewer import replay_page


class _Known(BaseModel):
    """What a page has already."""

    version: int = -1
    game: int = -1
    seen: int = 0


def serve_play(
    context: Context,
    bots: Sequence[str],
    settings: Settings,
    host: str,
    port: int,
    announce: Callable[[str], None],
) -> None:
    """Serve the page until Ctrl-C, and tell `announce` its link.

    Games are played in this thread, so that Ctrl-C reaches even a bot that never answers.
    """
    rules = find_rules(settings.rules or "classic")
    # Each bot is started once now, so that a broken one is refused at the command line.
    with start_here(context, bots, rules.mechanics, settings) as started:
        opponents = [Opponent(entrant, client) for entrant, client in started]
        for bot in opponents:
            bot.rest()
        context.store.create()  # so that nobody plays a game that cannot be stored
        live, url = LiveGame(context.store, opponents, rules, settings), Future[str]()
        server = secrets.token_hex(8)  # tells our pages from those of an earlier one on the port
        routes = _routes(live, _page(opponents, rules, server), server)

        def serve() -> None:
            try:
                run_server(routes, host, port, url.set_result)
            except Exception as error:
                url.set_exception(error)

        Thread(target=serve, daemon=True).start()
        announce(url.result())
        live.run()


def _page(opponents: Sequence[Opponent], rules: Rules, server: str) -> str:
    data = {
        "server": server,
        "rules": page_rules(rules),
        "classes": list(rules.classes),
        "most": rules.team_limit,
        "ticks_a_second": TICKS_A_SECOND,
    }
    bots = [bot.entrant.label for bot in opponents]
    return render("play.html", styles=["board", "play"], script="play", data=data, bots=bots)


def _routes(live: LiveGame, page: str, server: str) -> list[Route]:
    async def state(request: Request) -> Response:
        """Held until there is news: a hidden tab's timers are slowed, but its requests are not."""
        if _outdated(request, server):
            return JSONResponse({"outdated": True})
        try:
            known = _Known.model_validate(dict(request.query_params))
        except ValidationError as error:
            return _malformed(error)
        deadline = monotonic() + POLL_S
        while live.version == known.version and monotonic() < deadline:
            await asyncio.sleep(0.02)
        return JSONResponse(live.view(known.game, known.seen))

    async def command(request: Request) -> Response:
        if _outdated(request, server):
            return JSONResponse({"refusal": "The arena was restarted. Reload this page."})
        body, sequel = await request.body(), None
        try:
            if request.url.path == "/begin":
                live.begin(NewGame.model_validate_json(body))
            else:
                sequel = await asyncio.to_thread(live.obey, Order.model_validate_json(body))
        except ValidationError as error:
            return _malformed(error)
        except WrongClickError as error:
            return JSONResponse({"refusal": str(error)})
        return JSONResponse({"refusal": None, "version": live.version, "sequel": sequel})

    def replay(request: Request) -> Response:
        number = request.path_params["number"]
        if number >= len(live.stored):
            raise NotFound(f"No game {number} has been played here.")
        with Store(live.store.root) as store:
            played = load_replay(store, live.stored[number])
        return HTMLResponse(replay_page(played, nav=[("Play", "/")]))

    return [
        Route("/", lambda _: HTMLResponse(page)),
        Route("/state", state),
        Route("/begin", command, methods=["POST"]),
        Route("/order", command, methods=["POST"]),
        Route("/replay/{number:int}", replay),
    ]


def _outdated(request: Request, server: str) -> bool:
    return request.query_params.get("server", server) != server


def _malformed(error: ValidationError) -> Response:
    first = error.errors()[0]
    return PlainTextResponse(f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}", 400)
