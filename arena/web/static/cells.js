// A click or a tap on a cell of a heat map spells it out: a phone has nothing to point with.
import { el } from "dom";

const note = el("p", { id: "cell-note", role: "status" });
let picked = null; // by names, as a live table is drawn again and its rows change places

function find({ table, row, column }) {
  const heading = (scope, name) =>
    [...document.querySelectorAll(`#${table} th[scope=${scope}]`)].find((one) => one.title === name);
  return heading("row", row)?.parentElement.cells[heading("col", column)?.cellIndex];
}

function show() {
  document.querySelector(".heat .picked")?.classList.remove("picked");
  note.replaceChildren();
  const cell = picked && find(picked);
  if (!cell?.title) return;
  cell.classList.add("picked");
  const [percent, wins, losses, draws] = cell.title.match(/\d+/g);
  const { row, column } = picked, { joint, ofColumn } = cell.closest("table").dataset;
  const [bot, other] = ofColumn ? [column, row] : [row, column];
  note.append(el("b", {}, bot), ` ${joint} `, el("b", {}, other), el("br"),
    `${wins} won, ${losses} lost, ${draws} drawn: ${percent}%`);
}

document.querySelector("main").addEventListener("click", ({ target, clientY }) => {
  const cell = target.closest(".heat td[title]:not(.picked)");
  picked = cell && {
    table: cell.closest("section").id,
    row: cell.parentElement.cells[0].title,
    column: cell.closest("table").rows[0].cells[cell.cellIndex].title,
  };
  note.classList.toggle("above", clientY > innerHeight / 2); // so that it does not cover the cell
  show();
});
addEventListener("refreshed", show);
document.querySelector("main").append(note);
