"""The readers of a live page share its drawing."""

import asyncio
from pathlib import Path

from starlette.requests import Request

from arena.service import live
from arena.service.live import LivePage, LivePages


class Counted:
    """A page that notes each state that it is drawn in."""

    def __init__(self):
        self.state, self.drawn, self._pages = 0, [], LivePages(Path(".arena"))

    def _read(self, _store, _request):
        state = self.state
        return LivePage(state, lambda _: self.drawn.append(state) or str(state))

    async def get(self, known=None, query=b""):
        headers = [(b"if-none-match", known.encode())] if known else []
        scope = {"type": "http", "path": "/run", "query_string": query, "headers": headers}
        return await self._pages.answer(Request(scope), self._read)


def test_a_hundred_readers_cost_one_drawing_for_each_change():
    async def read(page):
        for page.state in 1, 2, 2:
            answers = await asyncio.gather(*(page.get() for _ in range(100)))
            assert {answer.body for answer in answers} == {b"%d" % page.state}
        await page.get(query=b"name=another")

    asyncio.run(read(page := Counted()))
    assert page.drawn == [1, 2, 2]


def test_an_open_page_waits_while_the_server_rests_and_a_new_reader_does_not(monkeypatch):
    async def read(page):
        monkeypatch.setattr(live, "_REST", 10**9)
        first = (await page.get()).headers["etag"]
        page.state = 1
        assert (await page.get(first)).status_code == 304
        monkeypatch.setattr(live, "_REST", 0)
        second = await page.get()
        assert second.body == (await page.get(first)).body == b"1"
        page.state = 2
        assert (await page.get(second.headers["etag"])).body == b"2"

    asyncio.run(read(Counted()))
