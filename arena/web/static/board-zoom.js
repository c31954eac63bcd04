// Zooms a board by button, key, wheel and pinch. The browser's own scrolling pans it.
import { el, svg } from "dom";

const STEP = 2;
const LARGEST_CELL = 100; // in pixels
const SLIP = 6; // a mouse that moves less than this still clicks
const ICONS = { out: "M5 12h14", in: "M5 12h14M12 5v14", whole: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5" };

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const centre = ({ left, top, width, height }) => [left + width / 2, top + height / 2];

export class Zoom {
  level = 1;
  #pane; #picture; #columns; #subject; #buttons;

  /** `pane` scrolls `picture`. `subject()` is the element, if any, that a button or key zooms in on. */
  constructor(pane, picture, columns, subject, signal) {
    this.#pane = pane;
    this.#picture = picture;
    this.#columns = columns;
    this.#subject = subject;
    const button = (icon, name, key) =>
      el("button", { type: "button", "aria-label": name, title: `${name} (${key})`, onclick: () => this.#command(key)() },
        svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: ICONS[icon] })));
    this.#buttons = [button("out", "Zoom out", "-"), button("in", "Zoom in", "+"), button("whole", "Whole board", "0")];
    // A click leaves the focus where it was, so that the page's keys keep their meaning.
    this.node = el("div", { class: "zoom", onmousedown: (event) => event.preventDefault() }, this.#buttons);
    addEventListener("keydown", (event) => this.#press(event), { signal });
    pane.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.#takePinches();
    this.#takeDrags();
    this.#markLimits();
  }

  /** Pans to an element of the picture, if it is out of sight. The page itself stays still. */
  reveal(element) {
    if (this.level === 1) return;
    const box = element.getBoundingClientRect(), pane = this.#pane.getBoundingClientRect();
    const right = pane.left + this.#pane.clientWidth, bottom = pane.top + this.#pane.clientHeight;
    if (box.left < pane.left || box.top < pane.top || box.right > right || box.bottom > bottom) this.#centreOn(element);
  }

  showWhole() {
    this.#scale(0, [0, 0]);
  }

  #centreOn(element) {
    const [[x, y], [paneX, paneY]] = [element, this.#pane].map((one) => centre(one.getBoundingClientRect()));
    this.#pane.scrollBy(x - paneX, y - paneY);
  }

  #highest() {
    const wholeWidth = this.#picture.getBoundingClientRect().width / this.level;
    return wholeWidth ? Math.max(STEP, (LARGEST_CELL * this.#columns) / wholeWidth) : STEP;
  }

  /** What lay under the point `from` comes to lie under `to`. */
  #scale(factor, from, to = from) {
    const before = this.#picture.getBoundingClientRect();
    const wanted = Math.min(this.#highest(), this.level * factor);
    this.level = wanted < 1.001 ? 1 : wanted;
    this.#pane.style.setProperty("--zoom", this.level);
    this.#pane.classList.toggle("zoomed", this.level > 1);
    const after = this.#picture.getBoundingClientRect(), grown = after.width / before.width;
    this.#pane.scrollBy(
      after.left + (from[0] - before.left) * grown - to[0], after.top + (from[1] - before.top) * grown - to[1]);
    this.#markLimits();
  }

  /** Not `disabled`, which would drop the keyboard's focus. */
  #markLimits() {
    const [out, closer, whole] = this.#buttons;
    out.ariaDisabled = whole.ariaDisabled = this.level === 1;
    closer.ariaDisabled = this.level > this.#highest() - 0.01;
  }

  #command(key) {
    const factor = { "+": STEP, "=": STEP, "-": 1 / STEP, 0: 0 }[key];
    return factor !== undefined && (() => {
      const wasWhole = this.level === 1, subject = this.#subject();
      this.#scale(factor, centre(this.#pane.getBoundingClientRect()));
      if (subject && wasWhole) this.#centreOn(subject);
      else if (subject && factor > 1) this.reveal(subject);
    });
  }

  #press(event) {
    const typing = event.target.closest?.("input:not([type=range], [type=checkbox]), textarea, dialog");
    if (event.altKey || event.ctrlKey || event.metaKey || typing || !this.#pane.clientWidth) return;
    const way = event.shiftKey && ARROWS[event.key], far = this.#pane.clientWidth / 3;
    const command = way ? () => this.#pane.scrollBy(way[0] * far, way[1] * far) : this.#command(event.key);
    if (!command) return;
    event.preventDefault();
    command();
  }

  /** A pinch on a touchpad arrives as the wheel with Ctrl. */
  #wheel(event) {
    if (!event.ctrlKey) return;
    event.preventDefault();
    this.#scale(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 100), [event.clientX, event.clientY]);
  }

  #takePinches() {
    let last = null;
    const follow = (event) => {
      const [a, b] = event.touches;
      const now = b && {
        gap: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1,
        middle: [(a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2],
      };
      if (now && event.cancelable) event.preventDefault();
      if (now && last && event.type === "touchmove") this.#scale(now.gap / last.gap, last.middle, now.middle);
      last = now;
    };
    for (const type of ["touchstart", "touchmove", "touchend", "touchcancel"]) {
      this.#pane.addEventListener(type, follow, { passive: false });
    }
  }

  #takeDrags() {
    let last = null, dragged = false;
    this.#picture.addEventListener("pointerdown", (event) => {
      dragged = false;
      last = event.pointerType === "mouse" && this.level > 1 ? event : null;
    });
    this.#picture.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1) last = null;
      if (!last) return;
      const [x, y] = [last.clientX - event.clientX, last.clientY - event.clientY];
      dragged ||= Math.hypot(x, y) > SLIP;
      if (!dragged) return;
      this.#picture.setPointerCapture(event.pointerId);
      this.#pane.scrollBy(x, y);
      last = event;
    });
    this.#pane.addEventListener("click", (event) => dragged && event.stopPropagation(), { capture: true });
  }
}
