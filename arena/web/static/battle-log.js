import { el } from "dom";

const PAGE = 200; // a game can have 100,000 turns, so only those nearby are in the document

export function duration(micros) {
  if (micros === null) return "";
  return micros < 999_995 ? `${(micros / 1e3).toFixed(2)} ms` : `${(micros / 1e6).toFixed(2)} s`;
}

/** `entries` are {side, text, note, micros, loss}. Returns the element, and `mark(turn)`. */
export function battleLog(entries, seek) {
  const node = el("ol", { class: "battle-log", tabindex: 0, "aria-label": "Battle log" });
  let first = null;
  const row = ({ side, text, note, micros, loss }, n) => {
    const turn = first + n;
    return el("li", { class: side, onclick: () => seek(turn) },
      el("b", {}, side ? String(turn) : "End"),
      el("span", {}, loss && el("span", { class: "loss" }, loss), text, note && el("q", {}, note)),
      el("small", {}, duration(micros)));
  };
  const mark = (turn) => {
    const start = Math.max(0, Math.floor(turn / PAGE) - 1) * PAGE;
    if (start !== first) {
      first = start;
      node.replaceChildren(...entries.slice(first, first + 3 * PAGE).map(row));
    }
    node.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const current = node.children[turn - first];
    current.setAttribute("aria-current", "step");
    node.scrollTop = current.offsetTop - node.clientHeight / 2 + current.clientHeight / 2;
  };
  return { node, mark };
}
