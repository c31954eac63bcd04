// Draws the ground in the looks that the server chose, and its legend.
import { el, svg } from "dom";
import emblems from "emblems";

export const terrainAt = (rules, x, y) => rules.map && rules.terrain[Array.from(rules.map[y])[x]];

export const groundClass = (terrain) => (terrain ? ` on-${terrain.shape}${terrain.goal ? " on-goal" : ""}` : "");

export const figure = (kind, polygons) =>
  svg("g", { class: kind }, polygons.map((points) => svg("polygon", { points: points.join(" ") })));

/** Around 0,0, for a square of 100. */
export function scenery({ shape, goal, mark }) {
  return [
    shape !== "plain" && figure(`scenery on-${shape}`, emblems.ground[shape]),
    goal && figure("flag", emblems.goal),
    mark !== "" && svg("text", { class: "symbol", x: 33, y: 31 }, mark),
  ].filter(Boolean);
}

/** Null without a map. */
export function terrainLegend(rules) {
  if (!rules.map) return null;
  const swatch = (terrain) => svg("svg", { viewBox: "-50 -50 100 100", "aria-hidden": "true" },
    svg("rect", { class: `swatch${groundClass(terrain)}`, x: -50, y: -50, width: 100, height: 100, rx: 14 }),
    scenery(terrain));
  const entry = (terrain) =>
    el("li", {}, swatch(terrain), el("span", {}, el("b", {}, terrain.name), terrain.text && ` ${terrain.text}`));
  const notable = Object.values(rules.terrain).filter(({ text, mark }) => text || mark);
  return el("ul", { class: "terrains", "aria-label": "Terrain" }, notable.map(entry));
}
