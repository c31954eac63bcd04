// How mybot plays: flat Monte Carlo on model.js. client.js does the talking.

import {
  actor, apply, copy, damage, distance, enemies, isLegal, legalActions, seededDice,
} from "./model.js";

/** No terrain, abilities or fog, as the model has none. */
export const features = [];

const WORK = 2400; // playouts × units for a decision
const MAX_PLAYOUTS = 12; // for one candidate
const HORIZON = 8; // turns in a playout
const WIDTH = 24; // moves, or attacks, tried from one state
const END = { type: "end" };

/** Of equals, the first. */
function most(items, worth) {
  const worths = items.map(worth);
  return items[worths.indexOf(Math.max(...worths))];
}

function rate(rules, unit) {
  const { attack, speed } = rules.classes[unit.class];
  return (attack + 1) * speed;
}

/** The attack that it takes to knock it out. The last hit is partly wasted: that adds some HP. */
function life(rules, unit) {
  const { hp, defense } = rules.classes[unit.class];
  return ((unit.hp + hp / 25) * 10000) / damage(10000, defense);
}

/** Of the enemies that the actor can reach, the most dangerous for its life; else the nearest. */
function choosePrey(rules, state) {
  const { range, move } = rules.classes[actor(state).class];
  const reach = range + (state.moved ? 0 : move);
  return most(enemies(state), (enemy) => {
    const away = distance(actor(state), enemy);
    return away <= reach ? rate(rules, enemy) / life(rules, enemy) : -away;
  });
}

/** How both sides play in a playout: go to where the prey is just in range, and hit it. */
function greedy(rules, state) {
  if (state.attacked) return END;
  const me = actor(state);
  const prey = choosePrey(rules, state);
  const { range, move } = rules.classes[me.class];
  const miss = distance(me, prey) - range;
  if (miss <= 0) return { type: "attack", x: prey.x, y: prey.y };
  // The first free square on a shortest way: quicker than a list of all moves.
  const dx = prey.x - me.x;
  const dy = prey.y - me.y;
  for (let steps = state.moved ? 0 : Math.min(move, miss); steps > 0; steps--) {
    for (let x = Math.min(Math.abs(dx), steps); x >= 0 && steps - x <= Math.abs(dy); x--) {
      const y = steps - x;
      const to = { type: "move", x: me.x + Math.sign(dx) * x, y: me.y + Math.sign(dy) * y };
      if (isLegal(rules, state, to)) return to;
    }
  }
  return END;
}

/**
 * From -1 to 1, by Lanchester's square law: a side's strength is its damage rate × its life,
 * given that it loses its most dangerous units first. A part-full bar is part of a hit.
 */
function value(rules, { units, outcome }, side) {
  if (outcome) return outcome.winner === "draw" ? 0 : outcome.winner === side ? 1 : -1;
  const [own, other] = [true, false].map((isOwn) => {
    const team = units.filter((unit) => unit.hp > 0 && (unit.side === side) === isOwn);
    const sums = { strength: 0, rate: 0, due: 0 };
    for (const [i, a] of team.entries()) {
      for (const b of team.slice(0, i + 1)) {
        sums.strength += Math.min(rate(rules, a) * life(rules, b), rate(rules, b) * life(rules, a));
      }
      sums.rate += rate(rules, a);
      sums.due += (a.bar / rules.bar_full) * rules.classes[a.class].attack;
    }
    return sums;
  });
  const ratio = (own.strength + own.due * other.rate) / (other.strength + other.due * own.rate);
  return (ratio - 1) / (ratio + 1);
}

function playout(rules, start, [first, second], seed) {
  const state = copy(start);
  const roll = seededDice(seed);
  apply(rules, state, first, roll);
  // With other dice, the square of a unit that was to be knocked out may not be free.
  if (state.turn === start.turn && isLegal(rules, state, second)) apply(rules, state, second, roll);
  while (!state.outcome && state.turn <= start.turn + HORIZON) {
    apply(rules, state, greedy(rules, state), roll);
  }
  return value(rules, state, actor(start).side);
}

/** The legal actions. Where there are very many, an even spread of them. */
function listOptions(rules, state) {
  const spread = (type) => {
    const all = legalActions(rules, state, type);
    const length = Math.min(all.length, WIDTH);
    return Array.from({ length }, (_, i) => all[Math.floor((i * all.length) / length)]);
  };
  return [...spread("attack"), ...spread("move"), END];
}

/** The ways to play the rest of the turn. */
function listCandidates(rules, state) {
  return listOptions(rules, state).flatMap((first) => {
    const next = copy(state);
    apply(rules, next, first, seededDice(0));
    const seconds = next.turn === state.turn ? listOptions(rules, next) : [END];
    return seconds.map((second) => [first, second]);
  });
}

/** Edit this. It gives the first action of the best turn, and is called again for the second. */
export function act({ rules, seed }, { state }) {
  // Far from every enemy, playouts end before the fight and tell nothing.
  const { move, range, area } = rules.classes[actor(state).class];
  const away = distance(actor(state), choosePrey(rules, state));
  if (away > 4 * move + range + area) return [greedy(rules, state)];

  const candidates = listCandidates(rules, state);
  const share = Math.floor(WORK / (candidates.length * state.units.length));
  const playouts = Math.min(1 + share, MAX_PLAYOUTS);
  const [first] = most(candidates, (candidate) => {
    // Every candidate meets the same dice, so that few playouts tell them apart.
    let total = 0;
    for (let n = 0; n < playouts; n++) {
      total += playout(rules, state, candidate, seed + state.turn * MAX_PLAYOUTS + n);
    }
    return total;
  });
  return [first];
}

/** A square for each unit, where the setup leaves that to the bot. */
export function place(game, squares) {
  return squares.slice(0, game.lineups[game.side].length);
}
