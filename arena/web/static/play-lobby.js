// The choice of opponent, side, clock and lineup.
import { abilityList } from "abilities";
import { Board } from "board";
import { el } from "dom";
import { pieceIcon } from "pieces";
import { terrainLegend } from "terrain";

const STATS = { hp: "HP", attack: "Attack", defense: "Defense", range: "Range", area: "Area", speed: "Speed", move: "Move" };
const FURTHER = { luck: "Luck", mp: "MP", sight: "Sight" }; // shown if any class has it
const FOG = "Fog hides the enemies that your units do not see. A faint piece marks where one was last seen.";

function describeRules(node, rules) {
  const map = el("div", { class: "map" });
  if (rules.map) new Board(map, rules);
  node.append(...[
    rules.abilities && el("div", {}, el("h2", {}, "Abilities"), abilityList(rules)),
    rules.map && el("div", {}, el("h2", {}, "The map"), map, terrainLegend(rules)),
    rules.fog && el("p", { class: "muted" }, FOG),
  ].filter(Boolean));
}

export function openLobby(form, { rules, classes, most }, begin) {
  const lineup = classes.slice(0, Math.min(3, most));
  const [shelf, chosen] = ["#classes", "#lineup"].map((id) => form.querySelector(id));
  const button = (name, onclick, ...more) =>
    el("button", { type: "button", onclick }, pieceIcon(name, form.side.value, rules), el("b", {}, name), more);
  const further = Object.entries(FURTHER).filter(([key]) => classes.some((name) => rules.classes[name][key]));
  const stats = (name) => {
    const kind = rules.classes[name];
    const stat = ([key, label]) => el("small", {}, label, el("b", {}, `${kind[key] ?? 0}${key === "luck" ? "%" : ""}`));
    const chip = (ability) => el("span", { class: `chip ${rules.abilities[ability].tone}` }, ability);
    const known = kind.abilities && el("span", { class: "known" }, kind.abilities.map(chip));
    return [[...Object.entries(STATS), ...further].map(stat), known];
  };

  function drawLineup() {
    const remove = (slot) => () => {
      lineup.splice(slot, 1);
      drawLineup();
      (chosen.children[slot] ?? chosen.lastChild ?? shelf.firstChild).focus();
    };
    chosen.replaceChildren(...lineup.map((name, slot) => button(name, remove(slot))));
    for (const card of shelf.children) card.disabled = lineup.length >= most;
    form.querySelector("#start").disabled = !lineup.length;
  }

  function draw() {
    const add = (name) => () => { lineup.push(name); drawLineup(); };
    shelf.replaceChildren(...classes.map((name) => button(name, add(name), stats(name))));
    drawLineup();
  }

  form.side.addEventListener("change", draw);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    begin({ bot: Number(form.bot.value), side: form.side.value, lineup, active_clock: form.clock.value === "active" });
  });
  describeRules(form.querySelector("#mechanics"), rules);
  draw();
}
