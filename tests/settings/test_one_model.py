"""Flags, file keys, API keywords and the stored form all derive from one model."""

import inspect
from pathlib import Path
from typing import Annotated

import click
import pytest
from click.testing import CliRunner

from arena import api
from arena.cli.settings_flags import settings_flags
from arena.competitions.final.settings import FinalSettings
from arena.competitions.gate.settings import GateSettings
from arena.competitions.match import MatchSettings, play_match
from arena.runs.settings_file import read_settings_file
from arena.settings.model import Setting
from arena.store.runs import get_run, hold
from harness import short_games, write, write_bot

pytestmark = pytest.mark.bots_in_process


class Windy(MatchSettings):
    wind_speed: Annotated[int, Setting("How hard it blows.", within=(0, 12))] = 3
    gusts: Annotated[bool, Setting("Whether it varies.", opposite="--no-gusts")] = True


def test_a_new_setting_is_a_flag():
    @click.command()
    @settings_flags(Windy)
    def command(settings):
        print(settings.typed)

    def printed(*words):
        return CliRunner().invoke(command, words, catch_exceptions=False).stdout

    assert "How hard it blows.  [default: 3]" in printed("--help")
    assert printed() == "{}\n"
    assert printed("--wind-speed", "7", "--no-gusts") == "{'wind_speed': 7, 'gusts': False}\n"
    with pytest.raises(api.Invalid, match="--wind-speed is 13, but must be a whole number from 0"):
        printed("--wind-speed", "13")


def test_a_new_setting_is_a_key_of_a_file():
    file = Path(write("ci/wind.toml", "wind_speed = 7\ngusts = false\nrules = './calm.toml'"))
    settings = Windy.read(read_settings_file(file, Windy))
    assert settings.typed == {"wind_speed": 7, "gusts": False, "rules": "ci/./calm.toml"}
    with pytest.raises(api.Invalid, match="Did you mean 'wind_speed'"):
        read_settings_file(Path(write("slip.toml", "windspeed = 7")), Windy)


def test_a_new_setting_is_a_keyword_that_its_run_keeps(context):
    match, rules = api._Commands(Windy).match, short_games(2)[1]
    match("random", "random", wind_speed=7, games=2, rules=rules, name="x", jobs=1)
    stored = get_run(context.store, "x").settings
    assert (stored["wind_speed"], stored["gusts"], "jobs" in stored) == (7, True, False)
    assert play_match(context, [], Windy(name="x", games=4)).games == 4
    with pytest.raises(api.Invalid, match="--wind-speed is 3, but was 7"):
        match("random", "random", wind_speed=3, name="x")


@pytest.mark.parametrize(
    ("function", "bots", "model"),
    [
        (api.match, ["first", "second"], MatchSettings),
        (api.league, ["bots"], FinalSettings),
        (api.regress, ["bot"], GateSettings),
    ],
)
def test_a_function_shows_its_keywords(function, bots, model):
    assert list(inspect.signature(function).parameters) == [*bots, *model.described()]
    assert function.__doc__
    with pytest.raises(TypeError, match="keywords"):
        function(*bots, 100)


def test_programs_give_paths_tuples_and_sets():
    flags = {"opponents": {Path("a")}, "bounds": (0, 5), "rules": Path("r.toml"), "seed": None}
    typed = {"opponents": ["./a"], "bounds": [0, 5], "rules": "./r.toml"}
    assert GateSettings.read(flags).typed == typed


def test_a_flag_that_is_off_overrides_a_file_that_turns_it_on():
    config = write("gate.toml", "fail_fast = true\npolicy = 'keep'")
    settings = GateSettings.read({"config": config, "fail_fast": False}).with_config()
    assert (settings.fail_fast, settings.policy) == (False, "keep")


def test_errors_have_their_kinds(store):
    quick = {"games": 2, "rules": short_games(2)[1]}
    api.match("random", "random", name="x", **quick)
    with pytest.raises(api.Busy), hold(store, get_run(store, "x")):
        api.match("random", "random", name="x")
    with pytest.raises(api.BotFailed):
        api.match(write_bot("b.py", top="import nothing_here"), "random")
    for bot in "randum", "./absent.py", "random@9":
        with pytest.raises(api.NotFound):
            api.match(bot, "random")
    with pytest.raises(api.NotFound):
        api.league(from_run="absent", format="swiss")
    for flags in {"games": 0}, {"games": "2"}, {"gmes": 2}, {"name": "x", "turn_ms": 1}:
        with pytest.raises(api.Invalid):
            api.match("random", "random", **flags)
