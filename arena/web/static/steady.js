// Text that changes must not move the buttons below it from under a finger.
import { el } from "dom";

const TRIED = 8; // the most letters do not always take the most lines

/** Gives `node`, the first in a box of class `steady`, room for the longest of what it may come to show. */
export function keepRoom(node, contents, length = (text) => text.length, draw = (text) => text) {
  const longest = contents.toSorted((one, other) => length(other) - length(one)).slice(0, TRIED);
  node.parentElement.replaceChildren(node, ...longest.map((one) => el("div", {}, draw(one))));
}
