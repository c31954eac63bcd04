"""Pages that follow a run as it is played. All their readers share one computation."""

import asyncio
import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from arena.store.database import Store

_KEPT = 32  # addresses
_REST = 9  # times as long as a page took, so that open pages cost the bots a tenth of a core


@dataclass(frozen=True)
class LivePage:
    """What a page depends on, and how to draw it, given the version that stands for that."""

    state: object
    draw: Callable[[str], str]


@dataclass
class _Drawn:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    version: str = ""
    body: bytes = b""
    looked: float = -float("inf")  # when the store was last read for it
    rests_until: float = 0


class LivePages:
    """Answers requests from the store in the folder `root`, and keeps the latest live pages."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._drawn: Callable[[str], _Drawn] = lru_cache(_KEPT)(lambda _address: _Drawn())

    async def answer(
        self, request: Request, read: Callable[[Store, Request], LivePage | Response]
    ) -> Response:
        """Return what `read` gives, with a live page drawn only if its state has changed.

        Whoever opens a page gets it as the store is now. An open page keeps asking for itself,
        and gets the last drawing until the server has rested from that.
        """
        arrived, known = time.monotonic(), request.headers.get("if-none-match")
        drawn = self._drawn(f"{request.url.path}?{request.url.query}")
        async with drawn.lock:
            due = drawn.looked < arrived and not (known and arrived < drawn.rests_until)
            if due and (other := await run_in_threadpool(self._look, drawn, request, read)):
                return other
            if known == drawn.version:
                return Response(status_code=304, headers={"ETag": drawn.version})
            return HTMLResponse(drawn.body, headers={"ETag": drawn.version})

    def _look(
        self, drawn: _Drawn, request: Request, read: Callable[[Store, Request], LivePage | Response]
    ) -> Response | None:
        began, worked = time.monotonic(), time.thread_time()
        with Store(self._root) as store, store.transaction(write=False):
            if isinstance(page := read(store, request), Response):
                return page
            version = f'"{hashlib.sha256(repr(page.state).encode()).hexdigest()}"'
            if version != drawn.version:
                drawn.body, drawn.version = page.draw(version).encode(errors="replace"), version
        drawn.looked = began
        drawn.rests_until = time.monotonic() + _REST * (time.thread_time() - worked)
        return None
