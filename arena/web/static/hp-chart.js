// Both teams' HP over a game. The slider that lies on it seeks, by pointer and by key.
import { el, svg } from "dom";
import { SIDES } from "roster";

const POINTS = 600;

/** `stateAt` takes 0 to `last`. Returns the element, and `mark(turn)`. */
export function hpChart(stateAt, last, seek) {
  const total = (turn, side) =>
    stateAt(turn).units.reduce((sum, unit) => sum + (unit.side === side ? unit.hp : 0), 0);
  const top = Math.max(1, ...SIDES.map((side) => total(0, side)));
  const steps = Math.max(1, Math.min(last, POINTS));
  const lines = SIDES.map((side) => {
    const points = Array.from({ length: steps + 1 }, (_, step) =>
      `${(100 * step) / steps},${100 - (96 * total(Math.round((last * step) / steps), side)) / top}`).join(" ");
    return svg("g", { class: side },
      svg("polygon", { points: `0,100 ${points} 100,100` }), svg("polyline", { points }));
  });
  const slider = el("input", {
    type: "range", min: 0, max: last, "aria-label": "Turn", oninput: () => seek(slider.valueAsNumber),
  });
  const totals = SIDES.map((side) => el("b", { class: `side-name ${side}` }));
  const node = el("div", { class: "hp-chart" },
    el("div", { class: "legend" }, el("h2", {}, "Team HP"), totals),
    el("div", { class: "plot" },
      svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" }, lines), slider));
  const mark = (turn) => {
    slider.value = turn;
    SIDES.forEach((side, n) => (totals[n].textContent = total(turn, side)));
  };
  return { node, mark };
}
