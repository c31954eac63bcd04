// Lists the text of a page that cannot be read. What scrolls within its own box can.
() => {
  const SLACK = 1.5, LEAST_FONT = 8; // pixels
  const AXES = [["overflowX", "left", "right"], ["overflowY", "top", "bottom"]];
  const root = document.querySelector("dialog[open]") ?? document.body;
  const lines = [], faults = [];
  const outside = (line, box, from, to) => line[from] < box[from] - SLACK || line[to] > box[to] + SLACK;
  const name = (node) => node.id ? `#${node.id}` : [node.localName, ...node.classList].join(".");

  /** The middle of a line of text, as letters do not fill their font's height. */
  function inked({ left, right, top, bottom, height }) {
    return { left, right, top: top + height / 5, bottom: bottom - height / 5 };
  }

  /** Returns the box that cuts the line off, and the nearest that scrolls or floats with it. */
  function follow(line, element) {
    const scrolls = new Set();
    let layer = null;
    for (let box = element; box !== document.documentElement; box = box.parentElement) {
      const style = getComputedStyle(box);
      // The projector turns from one screen to the next by itself.
      const screen = box.matches(".screens > div > *");
      for (const [overflow, from, to] of AXES.filter(([axis]) => !scrolls.has(axis))) {
        const holds = screen || box.matches(".card, button, td, th") || style[overflow] !== "visible";
        if (["auto", "scroll"].includes(style[overflow])) scrolls.add(overflow);
        else if (holds && outside(line, box.getBoundingClientRect(), from, to)) return { cutBy: box };
      }
      if (screen) scrolls.add("overflowX");
      if (scrolls.size || ["fixed", "sticky"].includes(style.position)) layer ??= box;
    }
    const page = { left: -scrollX, right: document.documentElement.clientWidth - scrollX };
    return !scrolls.has("overflowX") && outside(line, page, "left", "right") ? { cutBy: document.body } : { layer };
  }

  for (const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); texts.nextNode();) {
    const node = texts.currentNode, element = node.parentElement, text = node.data.trim().slice(0, 70);
    // A board's labels lie on its pieces, and scale with it.
    if (!text || element.closest(".unseen, .board, title, select") || !element.checkVisibility({ visibilityProperty: true })) continue;
    if (getComputedStyle(element).fontSize === "0px") continue; // a dense table tells it on a click
    const range = document.createRange();
    range.selectNodeContents(node);
    if (parseFloat(getComputedStyle(element).fontSize) < LEAST_FONT) faults.push(`"${text}" is too small in ${name(element)}`);
    for (const line of [...range.getClientRects()].filter(({ width }) => width > SLACK).map(inked)) {
      const { cutBy, layer } = follow(line, element);
      if (cutBy) faults.push(`${name(cutBy)} cuts off "${text}" in ${name(element)}`);
      else lines.push({ ...line, text, layer, node });
    }
  }
  lines.sort((one, other) => one.top - other.top).forEach((one, n) => {
    for (let next = n + 1; lines[next]?.top < one.bottom - SLACK; next++) {
      const other = lines[next], shared = Math.min(one.right, other.right) - Math.max(one.left, other.left);
      if (shared > SLACK && one.layer === other.layer && one.node !== other.node) faults.push(`"${one.text}" lies on "${other.text}"`);
    }
  });
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  const isDropped = (cell) => cell.closest("table").checkVisibility() && !cell.checkVisibility();
  if ([...root.querySelectorAll("td")].some(isDropped)) faults.push("a table leaves out a column");
  return [...new Set(faults)];
}
