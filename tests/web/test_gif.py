"""`arena replay --gif`"""

import pytest
from PIL import Image, ImageSequence

from arena.errors import SetupError
from arena.game import Began, Ended
from arena.replay.file import read_replay
from arena.replay.narration import narrate
from arena.web.gif.animation import MAX_TURNS, write_gif
from harness import ROOT, arena, refused
from records import random_replay

GOLDEN = ROOT / "tests/data/replay-1.json"
BASES = {"left": (0x1F, 0x5F, 0xC4), "right": (0xFF, 0xAB, 0x5E)}


def sides_on(frame):
    board = frame.convert("RGB").crop((0, 36, frame.width, frame.height))
    colours = {colour for _, colour in board.getcolors()}
    return {side for side, colour in BASES.items() if colour in colours}


def test_the_loser_leaves_the_board(tmp_path):
    replay = read_replay(GOLDEN)
    assert arena("replay", GOLDEN, "--gif", tmp_path / "game.gif").stdout == ""
    with Image.open(tmp_path / "game.gif") as gif:
        seen = [sides_on(frame) for frame in ImageSequence.Iterator(gif)]
    assert len(seen) > replay.record.turns
    assert (seen[0], seen[-1]) == ({"left", "right"}, {replay.record.outcome.winner})


def test_custom_boards_and_classes_are_drawn(tmp_path):
    for replay in [one for one in map(random_replay, range(6)) if one.record.events]:
        write_gif(replay, tmp_path / "game.gif")
        with Image.open(tmp_path / "game.gif") as gif:
            assert gif.n_frames > len(narrate(replay))
            assert sides_on(gif) == {"left", "right"}


@pytest.mark.parametrize(("turns", "cause"), [(0, "nothing to animate"), (MAX_TURNS + 1, "--html")])
def test_a_game_too_short_or_too_long_is_refused(tmp_path, turns, cause):
    replay = read_replay(GOLDEN)
    replay.record.events = [Began(0, 1), Ended(0, 0)] * turns
    with pytest.raises(SetupError, match=cause):
        write_gif(replay, tmp_path / "game.gif")
    assert not (tmp_path / "game.gif").exists()


def test_a_file_that_cannot_be_written_is_refused(tmp_path):
    assert "cannot write" in refused("replay", GOLDEN, "--gif", tmp_path / "absent" / "game.gif")
