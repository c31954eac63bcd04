// How mybot plays. client.js does the talking.

import { distance } from "./model.js";

/** Those of the protocol that the bot supports. */
export const features = ["legal", "terrain", "abilities", "fog"];

const least = (items, cost) => items.reduce((a, b) => (cost(b) < cost(a) ? b : a));

/**
 * Edit this. `game` is the `start` message and `turn` the `turn` message.
 * If the actions leave the turn unfinished, it is called again.
 */
export function act(game, { state, legal }) {
  const me = state.units[state.active];
  const { range } = game.rules.classes[me.class];
  const enemies = state.units.filter((unit) => unit.side !== me.side && unit.hp > 0);

  // Hit the weakest enemy in range. One that fog has hidden is listed where it was last seen.
  const canAim = (enemy) => legal.attacks.some(([x, y]) => x === enemy.x && y === enemy.y);
  const near = enemies.filter((enemy) => !enemy.hidden && canAim(enemy));
  if (!state.attacked && near.length > 0) {
    const { x, y } = least(near, (enemy) => enemy.hp);
    return [{ type: "attack", x, y }, { type: "end" }];
  }

  // Or go to where the nearest enemy is just in range.
  if (legal.moves.length > 0) {
    const prey = least(enemies, (enemy) => distance(me, enemy));
    const [x, y] = least(legal.moves, ([x, y]) => Math.abs(distance({ x, y }, prey) - range));
    return [{ type: "move", x, y }];
  }

  return [{ type: "end" }];
}

/** A square for each unit, where the setup leaves that to the bot. */
export function place(game, squares) {
  return squares.slice(0, game.lineups[game.side].length);
}
