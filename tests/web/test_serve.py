"""`arena serve`, as a real server on loopback."""

import socket
from contextlib import contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

from arena.replay.packed import pack_game
from arena.store.database import Store
from arena.store.entrants import list_entrants, save_entrant
from arena.store.games import load_record
from arena.store.pairs import add_game
from arena.store.runs import Secrecy, create_run, delete_run, get_run, save_run
from browser import serving
from harness import arena, arena_json, refused, short_games, start_arena, write_bot

pytestmark = pytest.mark.bots_in_process
HOSTILE = "../<img src=x onerror=alert(1)>/?a=%2F&b#+"


def ask(url, path, method="GET", **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    try:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers
    finally:
        connection.close()


def test_pages_follow_a_league_and_lead_to_its_games(page):
    league = ("league", "--name", HOSTILE)
    with serving("serve") as url:
        page.goto(url)
        assert "no runs yet" in page.inner_text("main")
        idle = write_bot("idle.py")
        arena(*league, "random", "offensive", idle, "--games", 2, "--jobs", 1, *short_games())
        page.get_by_role("link", name=HOSTILE).click()
        page.wait_for_selector("#played:text-is('6')")
        arena(*league, "--games", 30, "--jobs", 1)
        page.wait_for_selector("#played:text-is('90')")

        page.get_by_role("link", name="All games").click()
        page.select_option("[name=bot]", "idle")
        page.select_option("[name=outcome]", "turn_limit")
        page.click("text=Filter >> nth=-1")
        page.wait_for_url("**outcome=turn_limit*")
        page.click("text=Next")
        page.wait_for_url("**page=2*")
        wanted = "--bot", "idle", "--outcome", "turn_limit"
        rest = arena_json("games", HOSTILE, *wanted, "--offset", 50)
        assert rest["games"]
        assert [one.split()[-1] for one in page.locator(".games .id").all_inner_texts()] == [
            game["game"].rpartition("/")[2] for game in rest["games"]
        ]
        page.locator(".games a").first.click()
        page.wait_for_selector("main svg")
        assert rest["games"][0]["left"] in page.text_content("main")
        page.get_by_role("link", name="Games").click()
        assert "2 of 2" in page.inner_text(".pager")
        assert page.input_value("[name=outcome]") == "turn_limit"

        page.select_option("[name=bot]", "random")
        page.click("text=Filter >> nth=-1")
        page.wait_for_url("**bot=random*")
        page.go_back()
        assert page.input_value("[name=bot]") == "idle"

        page.select_option("[name=bot]", "offensive")
        with Store.from_environment() as store:
            run = get_run(store, HOSTILE)
            save_entrant(
                store, run, replace(list_entrants(store, run)[0], slot=3, label="newcomer")
            )
        page.wait_for_selector("option[value=newcomer]", state="attached")
        assert page.input_value("[name=bot]") == "offensive"
        page.goto("about:blank")


@contextmanager
def serving_again(url):
    with start_arena("serve", "--port", urlsplit(url).port) as server:
        try:
            assert url in server.stdout.readline()
            yield
        finally:
            server.terminate()


def test_every_live_page_says_when_it_is_out_of_date_and_recovers(chromium):
    league = "league", "random", "offensive", "--name", "week", "--jobs", 1, *short_games()
    arena(*league, "--games", 2)
    with chromium.new_context() as context:  # not `page`, as the console logs each failed request
        context.set_default_timeout(60_000)
        runs, lost, *of_run = (context.new_page() for _ in range(5))
        with serving("serve") as url:
            runs.goto(f"{url}nowhere")
            runs.click("#problem a")
            for page, path in zip(of_run, ("run?name", "games?run", "projector?run"), strict=True):
                page.goto(f"{url}{path}=week")
            with Store.from_environment() as store:
                delete_run(store, get_run(store, "week"))
            for page in of_run:
                page.wait_for_selector("#stale :text(\"No run is named 'week'\")")
            assert lost.goto(f"{url}run?name={quote(HOSTILE)}").status == 404
            assert HOSTILE in lost.inner_text("#problem")
            lost.goto(f"{url}run?name=week")
        for page in (runs, *of_run):
            page.wait_for_selector("#stale :text('The server does not answer')")
        arena(*league, "--games", 4)
        with serving_again(url):
            for page in (lost, *of_run):
                page.wait_for_selector("#live:has-text('4 games')")
            for page in (runs, *of_run):
                page.wait_for_selector("#stale", state="hidden")


def test_guards_bad_requests_and_a_secret_seed():
    seed = "918273645"
    arena("match", "random", "random", "--games", 2, "--name", "..", "--seed", seed, *short_games())
    with serving("serve") as url:
        assert url.startswith("http://127.0.0.1:")
        port = urlsplit(url).port
        assert ask(url, "/", Host=f"localhost:{port}")[0] == 200
        assert ask(url, "/", Origin=url.rstrip("/"))[0] == 200
        for host in ("other.example", f"localhost.example:{port}", "", "["):
            assert ask(url, "/", Host=host)[0] == 400
        for origin in ("http://other.example", "null", f"http://127.0.0.1:{port + 1}"):
            assert ask(url, "/", Origin=origin)[0] == 403
        assert ask(url, "/", "POST")[0] == 403
        assert ask(url, "/", "POST", Origin=url.rstrip("/"))[0] == 405

        for path, status, words in (
            ("/run?name=nope", 404, "'nope'"),
            ("/game?id=../7", 404, "no game 7"),
            ("/game?id=short-12.toml", 404, "not a game"),
            ("/games?run=..&page=x", 400, "a page is a number"),
            ("/games?run=..&fault=oops", 400, "oops"),
            ("/games?run=..&outcome=win", 200, "Choose whose win"),
            ("/games?run=..&fault=illegal_action", 200, "0 games"),
            ("/games?run=..&page=999", 200, "2 games"),
        ):
            answer = ask(url, path)
            assert (answer[0], words in answer[1]) == (status, True), path

        _, text, headers = ask(url, "/run?name=..")
        assert seed in text
        assert ask(url, "/run?name=..", **{"If-None-Match": headers["ETag"]})[0] == 304
        with Store.from_environment() as store:
            run = get_run(store, "..")
            run.secrecy, run.finished = Secrecy.UNTIL_FINISHED, False
            save_run(store, run)
        for path in ("/", "/run?name=..", "/games?run=..", "/game?id=../0"):
            status, text, _ = ask(url, path)
            assert (status, seed in text) == (200, False)


def test_a_place_where_it_cannot_listen_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in refused("serve", "--port", port)
    assert "give an address" in refused("serve", "--host", "")


def test_a_game_against_a_person_leads_to_its_replay():
    arena("match", "random", "offensive", "--games", 2, "--name", "sample", *short_games())
    with Store.from_environment() as store:
        sample = get_run(store, "sample")
        run = create_run(store, "mine", "play", 1, {})
        for entry in list_entrants(store, sample):
            save_entrant(store, run, entry)
        add_game(store, run, 0, (0, 1), pack_game(load_record(store, sample, 0)[1]))
    with serving("serve") as url:
        assert 'href="/run?name=mine"' in ask(url, "/")[1]
        status, text, _ = ask(url, ask(url, "/run?name=mine")[2]["Location"])
        assert (status, "offensive" in text) == (200, True)
    arena("report", "mine", "--html", "mine.html")
    assert "offensive" in Path("mine.html").read_text()
