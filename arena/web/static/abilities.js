import { el } from "dom";

/** What each ability does. Null if the rules have none. */
export function abilityList(rules) {
  if (!rules.abilities) return null;
  const entry = ([name, { tone, text }]) => el("li", {}, el("b", { class: `chip ${tone}` }, name), ` ${text}`);
  return el("ul", { class: "abilities", "aria-label": "Abilities" }, Object.entries(rules.abilities).map(entry));
}
