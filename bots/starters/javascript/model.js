// The classic rules with any numbers, and critical hits. No terrain, abilities or fog.
// `rules`, `state` and actions are as the protocol has them. A finished state has an `outcome`.

export const distance = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);
export const actor = (state) => state.units[state.active];
export const copy = (state) => ({ ...state, units: state.units.map((unit) => ({ ...unit })) });

export function enemies(state) {
  const { side } = actor(state);
  return state.units.filter((unit) => unit.hp > 0 && unit.side !== side);
}

/** Makes a `roll`, which gives an integer from `low` to `high`, both included. */
export function seededDice(seed) {
  return (low, high) => {
    let z = (seed = (seed + 0x9e3779b9) | 0);
    z = Math.imul(z ^ (z >>> 16), 0x85ebca6b);
    z = Math.imul(z ^ (z >>> 13), 0xc2b2ae35);
    return low + (((z ^ (z >>> 16)) >>> 0) % (high - low + 1));
  };
}

/** Exact, rounded half up, and at least 1. */
export function damage(attack, defense) {
  const top = defense < 0 ? 100 - 2 * defense : 100;
  const bottom = 100 + Math.abs(defense);
  return Math.max(1, Math.floor((2 * top * attack + bottom) / (2 * bottom)));
}

export function isLegal(rules, state, action) {
  if (state.outcome) return false;
  if (action.type === "end") return true;
  const { x, y } = action;
  if (x < 0 || x >= rules.width || y < 0 || y >= rules.height) return false;
  const { move, range, area } = rules.classes[actor(state).class];
  const away = distance(actor(state), action);
  if (action.type === "move") {
    const bars = (unit) => unit.hp > 0 && unit.x === x && unit.y === y;
    return !state.moved && away <= move && !state.units.some(bars);
  }
  if (action.type !== "attack" || state.attacked || away > range) return false;
  return enemies(state).some((enemy) => distance(enemy, action) <= area);
}

/** The legal actions of the type "move" or "attack", by column and then row. */
export function legalActions(rules, state, type) {
  const me = actor(state);
  const { move, range } = rules.classes[me.class];
  const found = [];
  for (let x = 0; x < rules.width; x++) {
    const spare = (type === "move" ? move : range) - Math.abs(x - me.x);
    for (let y = Math.max(0, me.y - spare); y <= me.y + spare && y < rules.height; y++) {
      const action = { type, x, y };
      if (isLegal(rules, state, action)) found.push(action);
    }
  }
  return found;
}

/** Takes a legal action, in place. If that ends the turn, the next begins or the game is over. */
export function apply(rules, state, action, roll) {
  if (action.type === "move") {
    actor(state).x = action.x;
    actor(state).y = action.y;
    state.moved = true;
  } else if (action.type === "attack") {
    attack(rules, state, action, roll);
  }
  const done = action.type === "end" || (state.moved && state.attacked);
  if (done && !state.outcome) endTurn(rules, state, roll);
}

function attack(rules, state, aim, roll) {
  const kind = rules.classes[actor(state).class];
  for (const enemy of enemies(state)) {
    if (distance(enemy, aim) > kind.area) continue;
    const power = kind.attack + roll(-rules.attack_jitter, rules.attack_jitter);
    const dealt = damage(power, rules.classes[enemy.class].defense);
    const critical = kind.luck > 0 && roll(0, 99) < kind.luck;
    enemy.hp = Math.max(0, enemy.hp - (critical ? 2 * dealt : dealt));
    if (enemy.hp === 0) enemy.bar = 0;
  }
  state.attacked = true;
  if (enemies(state).length === 0) {
    state.turn++;
    state.inactive_turns = 0;
    finish(state, "annihilation");
  }
}

function endTurn(rules, state, roll) {
  actor(state).bar = roll(...rules.refill[state.moved + state.attacked]);
  state.turn++;
  state.inactive_turns = state.attacked ? 0 : state.inactive_turns + 1;
  if (state.inactive_turns >= rules.inactive_limit) finish(state, "inactivity");
  else if (state.turn >= rules.turn_limit) finish(state, "turn_limit");
  else beginTurn(rules, state);
}

/** The unit whose bar fills first acts; of two that fill together, the lower id. */
function beginTurn(rules, state) {
  const standing = state.units.filter((unit) => unit.hp > 0);
  const lack = (unit) => rules.bar_full - unit.bar;
  const speed = (unit) => rules.classes[unit.class].speed;
  const next = standing.reduce((a, b) => (lack(b) * speed(a) < lack(a) * speed(b) ? b : a));
  const ticks = Math.max(0, Math.ceil(lack(next) / speed(next)));
  for (const unit of standing) unit.bar += ticks * speed(unit);
  state.tick += ticks;
  state.active = next.id;
  state.moved = state.attacked = false;
}

/** More standing units win, and then more HP. */
function finish(state, reason) {
  const lead = (count) =>
    state.units.reduce((sum, unit) => sum + (unit.side === "left" ? 1 : -1) * count(unit), 0);
  const left = lead((unit) => unit.hp > 0) || lead((unit) => unit.hp);
  state.outcome = { winner: left > 0 ? "left" : left < 0 ? "right" : "draw", reason };
}
