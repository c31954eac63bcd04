"""What a page says or shows of an action, against what the game then does."""

import random
import re
from collections import Counter
from typing import NamedTuple

import pytest

from any_rules import deep_scenario, legal_actions
from arena import codec
from arena.game import Attack, Cast, Game, Hit, State, random_setup
from arena.game.board import SIDES
from arena.replay.narration import narrate
from arena.replay.record import GameRecord, Player, Replay
from arena.service.play.previews import attack_preview, bars_preview, cast_preview
from arena.setups.choice import find_suite
from arena.web.looks import page_rules
from arena.web.pages import render
from arena.web.shown import shown_events

SAY = """async (cases) => {
  const { along, previewLine } = await import("play-words");
  return cases.map(([target, hit, bar, ticks]) =>
    [previewLine(target, hit, ticks).textContent, along(bar, ticks)]);
}"""
FATE = "(: a knockout|: perhaps a knockout)?"
DAMAGE = re.compile(rf"lose (\d+)(?:–(\d+))? of \d+ HP{FATE}")
CRITICAL = re.compile(rf"critical (\d+)(?:–(\d+))?{FATE}")


class Case(NamedTuple):
    given: list  # to the page: the target, its preview, its bar, and the ticks since
    ability: str | None
    before: State
    hit: Hit
    after: State


def cases_of(game, action, ticks, later, seed):
    """The server answers after `ticks`, and the person acts `later`."""
    view, square = game.view(game.state.actor.side), (action.x, action.y)
    name = action.ability if isinstance(action, Cast) else None
    preview = cast_preview(view, name, square, ticks) if name else attack_preview(view, square)
    # As the turn's first action, so that no other turn begins before the comparison.
    played = Game.from_state(game.state.replace(moved=False), seed)
    if ticks + later:
        played.wait(ticks + later)
    before = played.state
    hits = [hit for hit in played.play(action)[0].hits if not view.units[hit.unit].hidden]
    assert [shown["unit"] for shown in preview["hits"]] == [hit.unit for hit in hits]
    units, bars = codec.dump_state(view)["units"], bars_preview(view, ticks)
    for shown, hit in zip(preview["hits"], hits, strict=True):
        yield Case([units[hit.unit], shown, bars[hit.unit], later], name, before, hit, played.state)


def check_damage(line, case):
    hit, standing = case.hit, case.after.units[case.hit.unit].standing
    if not (said := DAMAGE.search(line)):
        assert hit.damage == 0
    elif hit.critical and said[3] == ": a knockout":
        assert not standing
    else:
        low, high, fate = (CRITICAL.search(line) if hit.critical else said).groups()
        assert int(low) <= hit.damage <= int(high or low)
        assert fate != (": a knockout" if standing else None)


def check_gains(line, case):
    name, unit = case.ability, case.hit.unit
    old, new = case.before.units[unit], case.after.units[unit]
    heal, bar = (re.search(rf"([+-]\d+) {what}", line) for what in ("HP", "bar"))
    healed, said = new.hp - old.hp + case.hit.damage, int(heal[1]) if heal else 0
    assert healed <= said if "up to" in line else healed == said
    if unit == case.before.active:
        assert not bar
    else:
        assert new.bar - old.bar == (int(bar[1]) if bar else 0)
    assert (" turn" in line) == (name in new.effects)
    if name in new.effects:
        assert f"for {new.effects[name]:,} turn" in line
        assert ("renewed" in line) == (name in old.effects)


def played_cases(scenarios, most_ticks):
    rng = random.Random(1)
    for rules, setup in scenarios:
        game = Game(rules, setup, 1)
        while not game.outcome and game.state.turn < 40:
            actions = legal_actions(game.view(game.state.actor.side))
            aims = [one for one in actions if isinstance(one, Attack | Cast)]
            for action in rng.sample(aims, min(3, len(aims))):
                ticks, later = rng.randint(0, most_ticks), rng.randint(0, most_ticks)
                yield from cases_of(game, action, ticks, later, rng.getrandbits(32))
            game.play(rng.choice(aims or actions))


STRIKE = """async (strikes) => {
  const { Board } = await import("board");
  return strikes.map(([rules, state, event]) => {
    const holder = document.createElement("div"), board = new Board(holder, rules);
    const all = (selector) => [...holder.querySelectorAll(selector)];
    board.draw(state);
    const whole = holder.querySelector(".track").width.baseVal.value;
    board.animate([event], state);
    const square = (tile) => [tile.x, tile.y].map((at) => Math.floor(at.baseVal.value / 100));
    const hp = ({ unit }) => Number.parseFloat(all(`[data-unit="${unit}"] .hp`)[0].style.width);
    return [all(".blast rect").map(square), event.hits.map((hit) => hp(hit) / whole)];
  });
}"""


def test_the_animation_of_a_strike_shows_its_area_and_the_hp_that_it_leaves(page):
    strikes, expected = [], []
    for seed in range(20):
        rules, setup = deep_scenario(seed, abilities=True)
        game, rng = Game(rules, setup, 1), random.Random(seed)
        while not game.outcome and game.state.turn < 20:
            game.play(rng.choice(legal_actions(game.view(game.state.actor.side))))
        record = GameRecord(rules, setup, 1, game.events)
        for turn in narrate(Replay(dict.fromkeys(SIDES, Player()), record)):
            for event in filter(lambda one: "hits" in one, shown_events(turn, turn.events)):
                strikes.append([page_rules(rules), codec.dump_state(turn.before), event])
                area = rules.abilities.get(event.get("ability"), turn.before.actor.kind).area
                squares = rules.within(area, (event["x"], event["y"]))
                left = [turn.after.units[hit["unit"]] for hit in event["hits"]]
                expected.append((set(squares), [unit.hp / unit.kind.hp for unit in left]))
    page.set_content(render("base.html", script="board"))
    for (squares, shares), wanted in zip(page.evaluate(STRIKE, strikes), expected, strict=True):
        assert (set(map(tuple, squares)), pytest.approx(shares, abs=1e-4)) == wanted
    assert min(Counter(event["type"] for *_, event in strikes).values()) > 20


@pytest.mark.parametrize("most_ticks", [0, 60], ids=["wait", "active"])
def test_a_preview_is_what_then_happens(page, most_ticks):
    shipped = [find_suite(rules=name).rules for name in ("tactics", "fog")]
    scenarios = [(rules, random_setup(rules, seed)) for rules in shipped for seed in range(6)]
    scenarios += [deep_scenario(seed, abilities=True) for seed in range(60)]
    cases = list(played_cases(scenarios, most_ticks))
    page.set_content(render("base.html", script="play-words"))
    said = page.evaluate(SAY, [case.given for case in cases])
    for case, (line, bar) in zip(cases, said, strict=True):
        assert bar == case.before.units[case.hit.unit].bar
        check_damage(line, case)
        if case.ability and case.after.units[case.hit.unit].standing:
            check_gains(line, case)

    assert {case.ability for case in cases} >= {name for one in shipped for name in one.abilities}
    phrases = "critical", ": a knockout", "perhaps", "up to", " bar", "renewed"
    met = Counter(phrase for line, _ in said for phrase in phrases if phrase in line)
    assert min(met[phrase] for phrase in phrases) > 5
