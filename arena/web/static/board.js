// Shows states and events. It knows no rules: what is legal, and what follows, is the caller's.
import { el, svg } from "dom";
import { piece, unitTag } from "pieces";

const CELL = 100;
const BAR = 76;
const MARKS = ["place", "move", "attack", "area"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const middle = (n) => (n + 0.5) * CELL;
const at = ({ x, y }) => `translate(${middle(x)}px, ${middle(y)}px)`;
const range = (length) => Array.from({ length }, (_, n) => n);
const clamp = (value, high) => Math.max(0, Math.min(high, value));
const tile = (x, y, attributes) =>
  svg("rect", { x: x * CELL + 3, y: y * CELL + 3, width: CELL - 6, height: CELL - 6, rx: 8, ...attributes });

export const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

export class Board {
  #rules; #root; #squares; #pieces; #effects; #cursor; #spoken; #onSquare; #onHover;
  #units = new Map();
  #focus = [0, 0];
  #drawings = 0; // lets an animation see that it was overtaken

  constructor(container, rules) {
    const { width, height } = (this.#rules = rules);
    const edge = 16 + 2 * Math.max(width, height);
    const across = width * CELL + edge, down = height * CELL + edge;
    const label = (x, y, n) => svg("text", { x, y }, String(n));
    this.#squares = range(height).flatMap((y) => range(width).map((x) => this.#square(x, y)));
    this.#root = svg(
      "svg",
      {
        class: "board", viewBox: `${-edge} ${-edge} ${across} ${down}`, style: `--shape: ${across / down}`,
        role: "img", "aria-label": `Board of ${width} by ${height}`,
        onkeydown: (event) => this.#press(event),
      },
      svg("g", { class: "axes", "font-size": edge * 0.55 },
        range(width).map((x) => label(middle(x), -edge / 2, x)),
        range(height).map((y) => label(-edge / 2, middle(y), y))),
      this.#squares,
      (this.#pieces = svg("g", { class: "layer" })),
      (this.#effects = svg("g", { class: "layer" })),
      (this.#cursor = tile(0, 0, { class: "cursor" })),
    );
    this.#spoken = el("span", { class: "unseen", "aria-live": "polite" });
    container.append(this.#root, this.#spoken);
  }

  draw(state) {
    this.#drawings++;
    this.#effects.replaceChildren();
    this.#units = new Map(state.units.map((unit) => [unit.id, this.#unit(unit, unit.id === state.active)]));
    this.#pieces.replaceChildren(...[...this.#units.values()].map(({ node }) => node));
  }

  /** A `draw` or another `animate` in the meantime wins, and this one stops. */
  async animate(events, stateAfter, speed = 1) {
    const drawing = ++this.#drawings;
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    for (const event of still ? [] : events) {
      const actor = this.#units.get(event.unit);
      if (!actor) continue;
      for (const { node } of this.#units.values()) node.classList.toggle("active", node === actor.node);
      if (event.type === "moved") await this.#move(actor, event, 340 / speed);
      if (event.type === "attacked") await this.#attack(actor, event, 720 / speed);
      if (drawing !== this.#drawings) return;
      this.#effects.replaceChildren();
    }
    this.draw(stateAfter);
  }

  highlight(marks = {}) {
    for (const square of this.#squares) square.classList.remove(...MARKS);
    for (const mark of MARKS) {
      for (const [x, y] of marks[mark] ?? []) this.#squares[y * this.#rules.width + x]?.classList.add(mark);
    }
  }

  onSquare(handler) {
    this.#onSquare = handler;
    this.#takeKeys();
  }

  onHover(handler) {
    this.#onHover = handler;
    this.#takeKeys();
  }

  #takeKeys() {
    this.#root.setAttribute("tabindex", 0);
    this.#root.setAttribute("role", "application");
    this.#root.setAttribute("aria-description", "Arrow keys choose a square, and Enter takes it.");
  }

  #square(x, y) {
    return tile(x, y, {
      class: (x + y) % 2 ? "square odd" : "square",
      "data-square": `${x},${y}`,
      onclick: () => { this.#point(x, y); this.#onSquare?.(x, y); },
      onpointerenter: () => this.#onHover?.(x, y),
    });
  }

  #point(x, y) {
    this.#focus = [x, y];
    this.#cursor.setAttribute("transform", `translate(${x * CELL} ${y * CELL})`);
  }

  #press(event) {
    const step = ARROWS[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (!step) return this.#onSquare?.(...this.#focus);
    const { width, height } = this.#rules;
    const x = clamp(this.#focus[0] + step[0], width - 1), y = clamp(this.#focus[1] + step[1], height - 1);
    const there = [...this.#units.values()].find((unit) => unit.hp && unit.x === x && unit.y === y);
    const marks = MARKS.filter((mark) => this.#squares[y * width + x].classList.contains(mark));
    const who = there ? [`${unitTag(there)} ${there.class}, ${there.hp} HP`] : [];
    this.#spoken.textContent = [x, y, ...who, ...marks].join(", ");
    this.#point(x, y);
    this.#onHover?.(x, y);
  }

  #unit(unit, active) {
    const rules = this.#rules;
    const bar = (kind, y, height, share) =>
      svg("rect", { class: kind, x: -BAR / 2, y, height, rx: 2, width: BAR * clamp(share, 1) });
    const share = unit.hp / rules.classes[unit.class].hp;
    const health = bar(share > 0.3 ? "hp" : "hp low", 29, 8, share);
    const body = svg("g", { transform: "translate(0 -9)" }, piece(unit.class, unit.side, rules));
    const node = svg(
      "g",
      {
        class: `unit${active ? " active" : ""}${unit.hp ? "" : " out"}`, style: `transform: ${at(unit)}`,
        "data-unit": unit.id, "data-x": unit.x, "data-y": unit.y, "data-hp": unit.hp,
      },
      tile(-0.5, -0.5, { class: "halo" }), body,
      bar("track", 29, 8, 1), health, bar("track", 39, 4, 1), bar("atb", 39, 4, (unit.bar ?? 0) / rules.bar_full),
      svg("rect", { class: "badge", x: -45, y: -45, width: 28, height: 17, rx: 6 }),
      svg("text", { class: "tag", x: -31, y: -36.5 }, unitTag(unit)),
    );
    return { ...unit, node, health };
  }

  #move(actor, { x, y }, ms) {
    const from = at(actor);
    Object.assign(actor, { x, y });
    actor.node.style.transform = at(actor);
    actor.node.animate({ transform: [from, at(actor)] }, { duration: ms, easing: "ease-in-out" });
    return sleep(ms);
  }

  #attack(actor, { x, y, hits }, ms) {
    const { width, height, classes } = this.#rules;
    const show = (node, frames) => {
      this.#effects.append(node);
      node.animate(frames, { duration: ms, fill: "forwards" });
    };
    const inArea = (column, row) => Math.abs(column - x) + Math.abs(row - y) <= classes[actor.class].area;
    const area = range(height).map((row) => range(width).map((col) => inArea(col, row) && tile(col, row)));
    show(svg("g", { class: "blast" }, area), { opacity: [0, 1, 1, 0.7, 0] });
    const line = { x1: middle(actor.x), y1: middle(actor.y), x2: middle(x), y2: middle(y) };
    show(svg("line", { class: "shot", pathLength: 1, ...line }), { strokeDashoffset: [0.5, -0.4, -1.1, -1.1] });
    const far = Math.hypot(x - actor.x, y - actor.y) || 1;
    const lunge = { x: actor.x + (0.3 * (x - actor.x)) / far, y: actor.y + (0.3 * (y - actor.y)) / far };
    actor.node.animate({ transform: [at(actor), at(lunge), at(actor)] }, ms * 0.45);
    for (const { unit, damage } of hits) {
      const target = this.#units.get(unit);
      target.hp = Math.max(0, target.hp - damage);
      target.health.style.width = `${(BAR * target.hp) / classes[target.class].hp}px`;
      if (!target.hp) target.node.animate({ opacity: [1, 1, 0] }, { duration: ms, fill: "forwards" });
      const number = svg("text", { class: "damage", "font-size": 30 + 2 * Math.max(width, height) }, `−${damage}`);
      show(number, { transform: [at(target), at({ x: target.x, y: target.y - 0.4 })], opacity: [0, 1, 1, 1, 1, 0] });
    }
    return sleep(ms);
  }
}
