// Left is a dark disc with a light emblem; right is a light square with a dark one.
import { svg } from "dom";
import emblems from "emblems";

const isNamed = (name) => Object.hasOwn(emblems.named, name);

/** Eight spare shapes, with up to three pips, tell 32 custom classes apart. */
function polygons(className, rules) {
  if (isNamed(className)) return emblems.named[className];
  const custom = Object.keys(rules.classes).filter((name) => !isNamed(name)).sort();
  const place = Math.max(0, custom.indexOf(className));
  const count = Math.floor(place / emblems.spare.length);
  const pips = Array.from({ length: count }, (_, pip) => {
    const x = 10 * pip - 5 * (count - 1);
    return [x, 22, x + 4, 26, x, 30, x - 4, 26];
  });
  return [emblems.spare[place % emblems.spare.length], ...pips];
}

/** A group of 68 by 68 around 0,0. */
export function piece(className, side, rules) {
  const left = side === "left";
  const base = left
    ? svg("circle", { r: 33, fill: "#1f5fc4", stroke: "#cfe1ff" })
    : svg("rect", { x: -31, y: -31, width: 62, height: 62, rx: 10, fill: "#ffab5e", stroke: "#7a3305" });
  const emblem = polygons(className, rules).map((points) => svg("polygon", { points: points.join(" ") }));
  return svg("g", { "stroke-width": 2.5 }, base, svg("g", { class: "emblem", fill: left ? "#fff" : "#3a1a04" }, emblem));
}

export function pieceIcon(className, side, rules) {
  const frame = { class: "piece-icon", viewBox: "-36 -36 72 72", width: 32, height: 32 };
  return svg("svg", { ...frame, "aria-hidden": "true" }, piece(className, side, rules));
}

export const unitTag = (unit) => `${unit.side[0].toUpperCase()}${unit.id}`;

/** Who a unit is, in short phrases. `where` tells its square. */
export function tellUnit(unit, rules, where) {
  const { hp, mp } = rules.classes[unit.class], name = `${unitTag(unit)} ${unit.class}`;
  if (!unit.hp) return [name, "out"];
  return [
    name, `HP ${unit.hp}/${hp}`, mp > 0 && `MP ${unit.mp ?? 0}/${mp}`,
    ...Object.entries(unit.effects ?? {}).map(([effect, turns]) => `${effect} ${turns}`),
    where && `${unit.hidden ? "last seen on" : "on"} ${where}`,
  ].filter(Boolean);
}
