// Holds model.js to the rule vectors: `npm test`.

import { readFileSync } from "node:fs";
import { isDeepStrictEqual as same } from "node:util";

import { decode } from "@msgpack/msgpack";

import { apply, isLegal, legalActions } from "./model.js";

/** What the model gets wrong, or null. */
function mistake({ rules, state, action, rolls, legal, after, outcome }) {
  if (isLegal(rules, state, action) !== legal) return "legal";
  if (action.type !== "end") {
    const listed = legalActions(rules, state, action.type).some((one) => same(one, action));
    if (listed !== legal) return "legal actions";
  }
  if (!legal) return null;

  let rollsFit = true;
  apply(rules, state, action, (low, high) => {
    const roll = rolls.shift();
    rollsFit &&= low <= roll && roll <= high;
    return roll ?? low;
  });
  if (!rollsFit || rolls.length > 0) return "rolls";
  const { outcome: reached = null, ...rest } = state;
  if (!same(rest, after)) return "after";
  return same(reached, outcome) ? null : "outcome";
}

const cases = decode(readFileSync(new URL("vectors.msgpack", import.meta.url)));
let passed = 0;
for (const one of cases) {
  const wrong = mistake(one);
  if (wrong) console.log(`${one.name}: wrong ${wrong}`);
  else passed++;
}
console.log(`${passed} of ${cases.length} vectors pass`);
process.exitCode = passed === cases.length ? 0 : 1;
