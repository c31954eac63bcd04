"""A final on the projector, in a real browser."""

import pytest

from arena.runs.wording import halves
from browser import serving
from harness import arena_json, short_games, write_bot
from stopping import stop_league

CLIPPED = """() => [...document.querySelectorAll(".name > span")].filter((name) =>
    name.offsetHeight > name.parentElement.offsetHeight || name.scrollWidth > name.clientWidth
    || name.getBoundingClientRect().bottom > innerHeight).length"""


@pytest.mark.bots_in_process
def test_a_final_shows_its_ties_its_score_its_game_and_its_winner_with_whole_names(page):
    bots = [write_bot(f"{'long_name_' * 5}number_00{number}.py") for number in range(5)]
    flags = "--games", 2, "--extra-pairs", 0, "--jobs", 1, *short_games(4)
    finals = {
        name: arena_json("league", *bots, "--format", name, "--name", name, *flags)
        for name in ("knockout", "swiss")
    }
    with serving("serve") as url:
        for name, final in finals.items():
            page.set_viewport_size({"width": 1280, "height": 720})
            page.goto(f"{url}projector?run={name}")
            page.wait_for_selector("#game .board")
            rounds = final["rounds"] if name == "knockout" else final["rounds"][-1:]
            assert page.locator(".pairing").count() == sum(len(one["ties"]) for one in rounds)
            tie = next(tie for tie in rounds[-1]["ties"] if tie["games"])
            score = [halves(tie[key]).page for key in ("first_score", "second_score")]
            assert page.inner_text("#tie b").split()[::2] == score
            how = ": drawn" if name == "swiss" else ": level, so the better seed"
            assert page.inner_text("#tie small") == rounds[-1]["name"] + how
            assert page.inner_text("#winner").startswith(f"{final['winner']} wins")
            playing = page.locator(".side-name").all_inner_texts()
            assert set(playing) == {tie["first"], tie["second"]}
            assert page.evaluate(CLIPPED) == 0
            page.set_viewport_size({"width": 1920, "height": 1080})
            page.wait_for_function(f"() => ({CLIPPED})() === 0")
        page.goto("about:blank")


@pytest.mark.bots_in_process
def test_the_score_of_an_open_tie_follows_the_games(page, context):
    bots = [write_bot("idle.py"), "offensive"]
    stop_league(context, 2, bots, format="knockout", games=4, jobs=1, seed=3, name="cup")
    with serving("serve") as url:
        page.goto(f"{url}projector?run=cup")
        assert page.inner_text("#tie small") == "Final, so far"
        assert page.inner_text("#tie b").split()[::2] == ["0", "2"]
        assert page.locator("#winner, .won").count() == 0
        arena_json("league", "--name", "cup")
        assert page.inner_text("#winner") == "offensive wins"
        assert page.inner_text("#tie b").split()[::2] == ["0", "4"]
        game = page.request.get(f"{url}projector/game?run=cup").json()
        assert game["outcome"].startswith("offensive")
        page.goto("about:blank")
