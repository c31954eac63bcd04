// Shows states and events. It knows no rules: what is legal, and what follows, is the caller's.
import { ARROWS, Zoom } from "board-zoom";
import { el, svg } from "dom";
import emblems from "emblems";
import { piece, tellUnit, unitTag } from "pieces";
import { figure, groundClass, scenery, terrainAt } from "terrain";

const CELL = 100;
const BAR = 76;
const MARKS = ["place", "move", "attack", "cast", "area"];
const MP_BAR = 44;
const TAG = 12; // a tag's font, before it is scaled to stay legible
const LEAST_FONT = 9, GOOD_FONT = 11; // in pixels
const TINY_PIXELS = 24; // in a smaller square, a piece shows its number and no more
const HINT = "Pick a piece to see who it is.";

const middle = (n) => (n + 0.5) * CELL;
const at = ({ x, y }) => `translate(${middle(x)}px, ${middle(y)}px)`;
const range = (length) => Array.from({ length }, (_, n) => n);
const clamp = (value, high) => Math.max(0, Math.min(high, value));
const tile = (x, y, attributes) =>
  svg("rect", { x: x * CELL + 3, y: y * CELL + 3, width: CELL - 6, height: CELL - 6, rx: 8, ...attributes });

export const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

export class Board {
  #rules; #root; #squares; #fog; #pieces; #effects; #cursor; #spoken; #onSquare; #onHover;
  #frame; #pane; #axes; #edge; #zoom; #about;
  #units = new Map();
  #picked = null; // {id} of a unit, or {x, y} of an empty square
  #hovered = null;
  #followed = null; // who was to act, and where, when the zoomed board last panned to it
  #focus = [0, 0];
  #sees = () => true;
  #touched = false;
  #drawings = 0; // lets an animation see that it was overtaken

  constructor(container, rules) {
    const { width, height } = (this.#rules = rules);
    const edge = (this.#edge = 16 + 2 * Math.max(width, height));
    const across = width * CELL + edge, down = height * CELL + edge;
    const label = (x, y, n) => svg("text", { x, y, class: n % 5 > 0 && "minor" }, String(n));
    this.#axes = [range(width).map((x) => label(middle(x), 0, x)), range(height).map((y) => label(0, middle(y), y))]
      .map((labels) => svg("g", { class: "layer axes" }, labels));
    this.#squares = range(height).flatMap((y) => range(width).map((x) => this.#square(x, y)));
    this.#root = svg(
      "svg",
      {
        class: "board", viewBox: `${-edge} ${-edge} ${across} ${down}`,
        role: "img", "aria-label": `Board of ${width} by ${height}`,
        onkeydown: (event) => this.#press(event),
        onpointerdown: (event) => { this.#touched = event.pointerType === "touch"; },
        onpointerleave: () => this.#hover(null),
      },
      this.#squares,
      svg("g", { class: "layer" }, range(height).map((y) => range(width).map((x) => this.#scenery(x, y)))),
      (this.#fog = svg("path", { class: "layer fog" })),
      (this.#cursor = tile(0, 0, { class: "cursor" })),
      (this.#pieces = svg("g", { class: "layer" })),
      this.#axes,
      (this.#effects = svg("g", { class: "layer" })),
    );
    this.#spoken = el("span", { class: "unseen", "aria-live": "polite" });
    this.#pane = el("div", { class: "board-pane", tabindex: -1, onscroll: () => this.#fitText() }, this.#root);
    this.#frame = el("div", { class: "board-frame", style: `--shape: ${across / down}` }, this.#pane, this.#spoken);
    container.append(this.#frame);
    this.#fitText();
    new ResizeObserver(() => this.#fitText()).observe(this.#root);
  }

  /** Lets a person zoom, and pick a piece, as `onSquare` and `onHover` do too. `signal` frees the keys. */
  explore(signal) {
    if (this.#zoom) return;
    const subject = () => {
      const { x, y } = this.#subject() ?? {};
      return this.#squareAt(x, y);
    };
    this.#zoom = new Zoom(this.#pane, this.#root, this.#rules.width, subject, signal);
    this.#about = el("p", { class: "picked-about" });
    this.#frame.prepend(el("div", { class: "board-tools" }, this.#about, this.#zoom.node));
    this.#root.setAttribute("tabindex", 0);
    this.#root.setAttribute("role", "application");
    this.#root.setAttribute("aria-description", "Arrow keys choose a square, and Enter takes it. Plus and minus zoom.");
    // Where a click only picks, it leaves the arrow keys to the page.
    this.#root.addEventListener("mousedown", (event) => this.#onSquare || event.preventDefault());
    this.#tell();
  }

  /** A view under fog also has its `side`, and its `sight`: a bit for each square, in base64. */
  draw(state) {
    this.#drawings++;
    this.#effects.replaceChildren();
    this.#units = new Map(state.units.map((unit) => [unit.id, this.#unit(unit, unit.id === state.active)]));
    const ghostsFirst = [...this.#units.values()].sort((a, b) => Boolean(b.hidden) - Boolean(a.hidden));
    this.#pieces.replaceChildren(...ghostsFirst.map(({ node }) => node));
    this.#shade(state.sight);
    this.#tell();
    this.#follow(this.#units.get(state.active));
  }

  /** For a new game: no units, nothing picked, and the whole board in sight. */
  reset() {
    this.#picked = null;
    this.#zoom?.showWhole();
    this.draw({ units: [] });
  }

  /** A `draw` or another `animate` in the meantime wins, and this one stops. */
  async animate(events, stateAfter, speed = 1) {
    const drawing = ++this.#drawings;
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    for (const event of still ? [] : events) {
      const actor = this.#units.get(event.unit);
      if (!actor) continue;
      if (event.type === "sighted" || event.type === "lost") {
        this.#sight(actor, event);
        continue;
      }
      for (const { node } of this.#units.values()) node.classList.toggle("active", node === actor.node);
      this.#follow(event.x === undefined ? actor : { id: actor.id, x: event.x, y: event.y });
      if (event.type === "moved") await this.#move(actor, event, 340 / speed);
      if (event.type === "attacked") await this.#strike(actor, event, 720 / speed);
      if (event.type === "cast") await this.#strike(actor, event, 1000 / speed);
      if (drawing !== this.#drawings) return;
      if (event.type === "moved" && actor.side === stateAfter.side) this.#shade(stateAfter.sight);
      this.#effects.replaceChildren();
    }
    this.draw(stateAfter);
  }

  /** `marks.tone` colours the squares of a cast. */
  highlight(marks = {}) {
    this.#root.style.setProperty("--aim", `var(--${marks.tone ?? "bad"})`);
    for (const square of this.#squares) square.classList.remove(...MARKS);
    for (const mark of MARKS) {
      for (const [x, y] of marks[mark] ?? []) this.#squares[y * this.#rules.width + x]?.classList.add(mark);
    }
  }

  /** The handler's third argument is true for a finger, which cannot point without clicking. */
  onSquare(handler) {
    this.#onSquare = handler;
    this.explore();
  }

  onHover(handler) {
    this.#onHover = handler;
    this.explore();
  }

  /** Text keeps a size that can be read, and the axes stay in sight while the board pans. */
  #fitText() {
    const box = this.#root.getBoundingClientRect(), pane = this.#pane.getBoundingClientRect();
    const edge = this.#edge, pixel = (this.#rules.width * CELL + edge) / box.width;
    if (!box.width) return;
    const font = Math.max(LEAST_FONT * pixel, Math.min(edge * 0.55, 16 * pixel));
    const inset = (hidden) => Math.max(-edge / 2, hidden * pixel - edge + 0.7 * font);
    this.#axes[0].setAttribute("transform", `translate(0 ${inset(pane.top - box.top)})`);
    this.#axes[1].setAttribute("transform", `translate(${inset(pane.left - box.left)} 0)`);
    for (const axis of this.#axes) axis.setAttribute("font-size", font);
    const tag = Math.max(TAG, LEAST_FONT * pixel, Math.min(CELL / 4, GOOD_FONT * pixel));
    this.#root.style.setProperty("--tag", (tag / TAG).toFixed(2));
    this.#root.classList.toggle("tiny", CELL / pixel < TINY_PIXELS);
  }

  #squareAt(x, y) {
    return this.#squares[y * this.#rules.width + x];
  }

  /** One that is seen there comes before one that was. */
  #unitsAt(x, y) {
    const there = [...this.#units.values()].filter((unit) => unit.hp && unit.x === x && unit.y === y);
    return there.sort((a, b) => Boolean(a.hidden) - Boolean(b.hidden));
  }

  /** The unit or square that was picked, or else the unit that is to act. */
  #subject() {
    if (this.#picked) return this.#units.get(this.#picked.id) ?? this.#picked;
    return [...this.#units.values()].find(({ node }) => node.classList.contains("active"));
  }

  /** Only when it has changed, so that a redrawing does not undo a person's panning. */
  #follow({ id, x, y } = {}) {
    const where = `${id} ${x} ${y}`, square = this.#squareAt(x, y);
    if (square && where !== this.#followed) this.#zoom?.reveal(square);
    this.#followed = where;
  }

  #hover(square) {
    this.#hovered = square;
    this.#tell();
  }

  #tellSquare(x, y) {
    return [`[${x}, ${y}]`, terrainAt(this.#rules, x, y)?.name].filter(Boolean).join(" ");
  }

  /** The piece under the mouse, or else what was picked. */
  #tell() {
    if (!this.#about) return;
    const picked = this.#units.get(this.#picked?.id);
    for (const { node } of this.#units.values()) node.classList.toggle("picked", node === picked?.node);
    const unit = (this.#hovered && this.#unitsAt(...this.#hovered)[0]) ?? picked;
    const { x, y } = unit ?? this.#picked ?? {};
    const where = x === undefined ? null : this.#tellSquare(x, y);
    const phrases = unit ? tellUnit(unit, this.#rules, where) : [where ?? HINT];
    if (phrases.join(" · ") === this.#about.textContent) return;
    this.#about.replaceChildren(...phrases.flatMap((phrase, n) => [n ? " · " : "", el("span", {}, phrase)]));
    this.#about.dataset.side = unit?.side ?? "";
  }

  #square(x, y) {
    return tile(x, y, {
      class: ((x + y) % 2 ? "square odd" : "square") + groundClass(terrainAt(this.#rules, x, y)),
      "data-square": `${x},${y}`,
      onclick: () => { this.#point(x, y); this.#onSquare?.(x, y, this.#touched); },
      onpointerenter: (event) => {
        if (event.pointerType !== "touch") this.#hover([x, y]);
        this.#onHover?.(x, y);
      },
    });
  }

  #scenery(x, y) {
    const terrain = terrainAt(this.#rules, x, y), drawn = terrain ? scenery(terrain) : [];
    return drawn.length > 0 && svg("g", { transform: `translate(${middle(x)} ${middle(y)})` }, drawn);
  }

  #shade(sight) {
    const { width, height } = this.#rules, bytes = sight && atob(sight);
    const bit = (n) => (bytes.charCodeAt(n >> 3) >> (n & 7)) & 1;
    this.#sees = (x, y) => !sight || bit(y * width + x) === 1;
    const cover = (x, y) => (this.#sees(x, y) ? "" : `M${x * CELL} ${y * CELL}h${CELL}v${CELL}h${-CELL}z`);
    this.#fog.setAttribute("d", range(height).flatMap((y) => range(width).map((x) => cover(x, y))).join(""));
  }

  #point(x, y) {
    this.#focus = [x, y];
    this.#cursor.setAttribute("transform", `translate(${x * CELL} ${y * CELL})`);
    const [unit] = this.#unitsAt(x, y);
    this.#picked = unit ? { id: unit.id } : { x, y };
    this.#hover(null);
  }

  #press(event) {
    const step = ARROWS[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (!step) return this.#onSquare?.(...this.#focus);
    const { width, height } = this.#rules;
    const x = clamp(this.#focus[0] + step[0], width - 1), y = clamp(this.#focus[1] + step[1], height - 1);
    const there = this.#unitsAt(x, y);
    const marks = MARKS.filter((mark) => this.#squareAt(x, y).classList.contains(mark));
    const who = there.map((unit) => `${unitTag(unit)} ${unit.class}${unit.hidden ? " was here" : ""}, ${unit.hp} HP`);
    const ground = [terrainAt(this.#rules, x, y)?.name, !this.#sees(x, y) && "unseen"].filter(Boolean);
    this.#spoken.textContent = [x, y, ...ground, ...who, ...marks].join(", ");
    this.#point(x, y);
    this.#zoom.reveal(this.#squareAt(x, y));
    this.#onHover?.(x, y);
  }

  #unit(unit, active) {
    const rules = this.#rules;
    const bar = (kind, y, height, share) =>
      svg("rect", { class: kind, x: -BAR / 2, y, height, rx: 2, width: BAR * clamp(share, 1) });
    const share = unit.hp / rules.classes[unit.class].hp;
    const health = bar(share > 0.3 ? "hp" : "hp low", 29, 8, share);
    const body = svg("g", { class: "body" }, piece(unit.class, unit.side, rules));
    const tag = unitTag(unit), tagWidth = 3 + 8 * tag.length;
    const node = svg(
      "g",
      {
        class: `unit ${unit.side}${active ? " active" : ""}${unit.hp ? "" : " out"}${unit.hidden ? " ghost" : ""}`,
        style: `transform: ${at(unit)}`,
        "data-unit": unit.id, "data-x": unit.x, "data-y": unit.y, "data-hp": unit.hp,
      },
      tile(-0.5, -0.5, { class: "halo" }), body,
      bar("track", 29, 8, 1), health, bar("track", 39, 4, 1), bar("atb", 39, 4, (unit.bar ?? 0) / rules.bar_full),
      this.#status(unit),
      svg("g", { class: "name" },
        svg("rect", { class: "badge", width: tagWidth, height: 13, rx: 4 }),
        svg("text", { class: "tag", x: tagWidth / 2, y: 6.5, "font-size": TAG }, tag)),
      svg("text", { class: "number" }, String(unit.id)),
    );
    return { ...unit, node, health };
  }

  /** MP on the right, effects on the left, and a pennant on a goal. */
  #status(unit) {
    const rules = this.#rules, { mp } = rules.classes[unit.class];
    const column = (kind, share) =>
      svg("rect", { class: kind, x: 38, y: 24 - MP_BAR * share, width: 6, height: MP_BAR * share, rx: 2 });
    const sources = new Set(Object.keys(unit.effects ?? {}).map((name) => rules.abilities[name].on));
    return [
      mp > 0 && [column("track", 1), column("mp", (unit.mp ?? 0) / mp)],
      [...sources].map((on) => figure(`effect ${on}`, emblems[on])),
      terrainAt(rules, unit.x, unit.y)?.goal && figure("flag held", emblems.held),
      rules.fog && svg("text", { class: "doubt", x: 34, y: -33 }, "?"),
    ];
  }

  #sight(unit, { type, x = unit.x, y = unit.y }) {
    Object.assign(unit, { x, y, hidden: type === "lost" });
    unit.node.style.transform = at(unit);
    unit.node.classList.toggle("ghost", unit.hidden);
  }

  #move(actor, { x, y }, ms) {
    if (x === undefined || actor.hidden) return sleep(ms / 2); // fog hides one end of its way
    const from = at(actor);
    Object.assign(actor, { x, y });
    actor.node.querySelector(".held")?.remove();
    actor.node.style.transform = at(actor);
    actor.node.animate({ transform: [from, at(actor)] }, { duration: ms, easing: "ease-in-out" });
    return sleep(ms);
  }

  /** An attack or a cast. Fog may hide the square aimed at, or where it came from. */
  #strike(actor, { type, ability: name, x, y, hits }, ms) {
    const { width, height, classes, abilities } = this.#rules;
    const ability = type === "cast" ? abilities[name] : null, tone = ability ? ` spell ${ability.tone}` : "";
    const show = (node, frames) => {
      this.#effects.append(node);
      node.animate(frames, { duration: ms, fill: "forwards" });
    };
    const rise = (unit, kind, text, scale = 1, lift = 0) => {
      const label = svg("text", { class: kind, "font-size": scale * (30 + 2 * Math.max(width, height)) }, text);
      const path = [0, 0.4].map((up) => at({ x: unit.x, y: unit.y - lift - up }));
      show(label, { transform: path, opacity: [0, 1, 1, 1, 1, 0] });
    };
    if (x !== undefined) {
      const reach = (ability ?? classes[actor.class]).area;
      const inArea = (column, row) => Math.abs(column - x) + Math.abs(row - y) <= reach;
      const area = range(height).map((row) => range(width).map((col) => inArea(col, row) && tile(col, row)));
      show(svg("g", { class: `blast${tone}` }, area), { opacity: [0, 1, 1, 0.7, 0] });
    }
    if (x !== undefined && !actor.hidden) {
      const line = { x1: middle(actor.x), y1: middle(actor.y), x2: middle(x), y2: middle(y) };
      const shot = svg("line", { class: `shot${tone}`, pathLength: 1, ...line });
      show(shot, { strokeDashoffset: [0.5, -0.4, -1.1, -1.1] });
      const far = Math.hypot(x - actor.x, y - actor.y) || 1;
      const lunge = { x: actor.x + (0.3 * (x - actor.x)) / far, y: actor.y + (0.3 * (y - actor.y)) / far };
      if (!ability) actor.node.animate({ transform: [at(actor), at(lunge), at(actor)] }, ms * 0.45);
    }
    if (ability) rise(actor, `damage${tone}`, name, 0.7, -0.6);
    for (const { unit, damage, critical, healed = 0 } of hits) {
      const target = this.#units.get(unit);
      target.hp = Math.max(0, target.hp - damage) + healed;
      target.health.style.width = `${(BAR * target.hp) / classes[target.class].hp}px`;
      if (!target.hp) target.node.animate({ opacity: [1, 1, 0] }, { duration: ms, fill: "forwards" });
      if (critical) rise(target, "damage critical", `−${damage}!`, 1.35);
      else if (damage) rise(target, "damage", `−${damage}`);
      if (healed) rise(target, "damage spell heal", `+${healed}`, 1, damage ? 0.5 : 0);
      if (!damage && !healed) rise(target, `damage${tone}`, ability.on === "friends" ? "▲" : "▼");
    }
    return sleep(ms);
  }
}
