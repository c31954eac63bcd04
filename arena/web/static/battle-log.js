import { el } from "dom";

const PAGE = 200, SHOWN = 3 * PAGE; // a game can have 100,000 turns, so only those nearby are in the document

export function duration(micros) {
  if (micros === null) return "";
  return micros < 999_995 ? `${(micros / 1e3).toFixed(2)} ms` : `${(micros / 1e6).toFixed(2)} s`;
}

/** `entries` are {side, text, note, micros, loss}. Returns the element, and `mark(turn)`. */
export function battleLog(entries, seek) {
  const node = el("ol", { class: "battle-log", "aria-label": "Battle log" });
  let first = null, current = 0, rows = [];
  const press = (event, turn) => {
    const step = { Enter: 0, ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10 }[event.key];
    if (step === undefined || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    seek(turn + step);
  };
  const row = ({ side, text, note, micros, loss }, n) => {
    const turn = first + n;
    return el("li", { class: side, tabindex: -1, onclick: () => seek(turn), onkeydown: (event) => press(event, turn) },
      el("b", {}, side ? String(turn) : "End"),
      el("span", {}, loss && el("span", { class: "loss" }, loss), text, note && el("q", {}, note)),
      el("small", {}, duration(micros)));
  };
  const more = (text, next) =>
    el("li", { class: "more" }, el("button", { onclick: () => bring(next, true) }, text));
  const fill = () => {
    const end = first + SHOWN;
    rows = entries.slice(first, end).map(row);
    node.replaceChildren(...rows);
    if (first > 0) node.prepend(more(`Show earlier turns (0 to ${first - 1})`, first - 1));
    if (end < entries.length) node.append(more(`Show later turns (${end} to the end)`, end));
  };
  /** Puts a turn's line in the middle. It is the one line that Tab stops at. */
  const bring = (turn, focus) => {
    const start = Math.max(0, Math.floor(turn / PAGE) - 1) * PAGE;
    if (start !== first) {
      first = start;
      fill();
    }
    node.querySelector("[aria-current]")?.removeAttribute("aria-current");
    rows[current - first]?.setAttribute("aria-current", "step");
    node.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
    const line = rows[turn - first];
    line.tabIndex = 0;
    if (focus) line.focus({ preventScroll: true });
    node.scrollTop = line.offsetTop - node.clientHeight / 2 + line.clientHeight / 2;
  };
  const mark = (turn) => bring((current = turn), node.contains(document.activeElement));
  return { node, mark };
}
