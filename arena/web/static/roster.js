import { el } from "dom";
import { pieceIcon, unitTag } from "pieces";

export const SIDES = ["left", "right"];

function meter(kind, label, value, full) {
  const shown = Math.min(value, full);
  return el(
    "span",
    { class: `gauge ${kind}`, role: "meter", "aria-label": label, "aria-valuenow": shown, "aria-valuemax": full },
    el("i", { style: `width: ${(100 * shown) / full}%` }),
  );
}

/** Its MP and effects, on a line that keeps its height so that the rows stand still. */
function status(unit, rules) {
  const { mp } = rules.classes[unit.class];
  if (!(mp || rules.abilities || rules.fog)) return null;
  const effect = ([name, turns]) => {
    const { tone, text } = rules.abilities[name];
    return el("span", { class: `chip ${tone}`, title: `${name}: ${text}` }, `${name} ${turns}`);
  };
  return el("span", { class: "status" }, unit.hp > 0 && [
    mp > 0 && el("span", { class: "mana" }, `MP ${unit.mp ?? 0}/${mp}`),
    Object.entries(unit.effects ?? {}).map(effect),
    unit.hidden && el("i", { class: "muted" }, "hidden"),
  ]);
}

function row(unit, state, rules) {
  const full = rules.classes[unit.class].hp;
  return el(
    "li",
    { class: unit.hp ? unit.id === state.active && "active" : "out" },
    pieceIcon(unit.class, unit.side, rules),
    el("span", { class: "who" }, el("b", {}, unitTag(unit)), ` ${unit.class}`),
    el("span", { class: "points" }, unit.hp ? `${unit.hp}` : "out"),
    meter(unit.hp / full > 0.3 ? "hp" : "hp low", "HP", unit.hp, full),
    meter("atb", "ATB", unit.bar ?? 0, rules.bar_full),
    status(unit, rules),
  );
}

/** `names` is {left, right}. */
export function drawRoster(container, state, rules, names) {
  const team = (side) => el(
    "section", { class: `team ${side}` },
    el("h2", { class: `side-name ${side}` }, names[side]),
    el("ul", {}, state.units.filter((unit) => unit.side === side).map((unit) => row(unit, state, rules))),
  );
  const idle = state.inactive_turns ?? 0;
  container.replaceChildren(el(
    "div", { class: "roster" }, SIDES.map(team),
    el("p", { class: "inactive" },
      `Turns without an attack: ${idle} of ${rules.inactive_limit}`,
      meter("idle", "Turns without an attack", idle, rules.inactive_limit)),
  ));
}
