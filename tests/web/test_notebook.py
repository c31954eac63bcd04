"""Games as a notebook shows them, in a real browser."""

import pytest
from playwright.sync_api import expect

from arena.sdk import Bot, End
from arena.testing import play

pytest.importorskip("pettingzoo", reason="needs the extra `learn`")

from arena.lab.environment import env, single_env

NAME = '"></iframe><script>alert(1)</script>'


class Named(Bot):
    name = NAME

    def act(self, state):
        return End()


def test_several_games_play_apart_on_one_page(page, tmp_path):
    game, table, single = play(Named, "offensive"), env(), single_env(rules="fog")
    assert table._repr_html_() is single._repr_html_() is None
    table.reset(seed=1)
    single.reset(seed=1)
    file = tmp_path / "notebook.html"
    cells = "".join(one._repr_html_() for one in (game, table, single))
    file.write_text(f'<meta charset="utf-8">{cells}', encoding="utf-8")
    page.goto(file.as_uri())
    first, second, third = (page.frame_locator("iframe").nth(number) for number in range(3))
    expect(first.locator("body")).to_contain_text(NAME)
    first.locator(".turn-link").click()
    page.keyboard.press("End")
    expect(first.locator(".turn-link")).to_have_text(f"Turn {game.state.turn} of {game.state.turn}")
    for frame in second, third:
        expect(frame.locator(".turn-link")).to_contain_text("Turn 0 of")
        expect(frame.locator("body")).not_to_contain_text("void")
