// The choice of opponent, side, clock and lineup.
import { el } from "dom";
import { pieceIcon } from "pieces";

const STATS = { hp: "HP", attack: "Attack", defense: "Defense", range: "Range", area: "Area", speed: "Speed", move: "Move" };

export function openLobby(form, { rules, classes, most }, begin) {
  const lineup = classes.slice(0, Math.min(3, most));
  const [shelf, chosen] = ["#classes", "#lineup"].map((id) => form.querySelector(id));
  const button = (name, onclick, ...more) =>
    el("button", { type: "button", onclick }, pieceIcon(name, form.side.value, rules), el("b", {}, name), more);
  const stats = (name) =>
    Object.entries(STATS).map(([key, label]) => el("small", {}, label, el("b", {}, `${rules.classes[name][key]}`)));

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
  draw();
}
