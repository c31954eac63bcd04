// The replay viewer. Turn N is the board as N began; one past the last turn is the end.
import { abilityList } from "abilities";
import { battleLog, duration } from "battle-log";
import { Board, sleep } from "board";
import { el, svg } from "dom";
import { hpChart } from "hp-chart";
import { lossOf, reviewChart } from "review-chart";
import { drawRoster, SIDES } from "roster";
import { keepRoom } from "steady";
import { terrainLegend } from "terrain";

const SPEEDS = [0.5, 1, 2, 4, 8];
const VIEWS = [[null, "Truth"], ["left", "Left sees"], ["right", "Right sees"]];
const ICONS = {
  Start: "M5 5h3v14H5zM19 5v14L9 12z", Back: "M15 4l2 2-6 6 6 6-2 2-8-8z",
  Step: "M9 4L7 6l6 6-6 6 2 2 8-8z", End: "M16 5h3v14h-3zM5 5v14l10-7z",
};

const HAS_ADDRESS = location.protocol !== "about:"; // not in a notebook's frame
const fragment = () => new URLSearchParams(location.hash.slice(1));

/** The truth, or with a `viewer` what that side knew. */
export function stateAt(data, turn, viewer = null) {
  const [active, inactive_turns, ...numbers] = data.frames[turn];
  const units = data.units.map(([side, kind], id) => {
    const [hp, x, y, bar] = numbers.slice(4 * id, 4 * id + 4);
    return { id, side, class: kind, hp, x, y, bar };
  });
  data.shared?.[data.status?.[turn]]?.forEach(([mp, ...effects], id) =>
    Object.assign(units[id], { mp, effects: Object.fromEntries(effects) }));
  const [sight, ghosts = []] = viewer ? data.views[viewer].frames[turn].map((number) => data.shared[number]) : [];
  for (const [id, x, y] of ghosts) Object.assign(units[id], { x, y, hidden: true });
  return { active: turn < data.turns.length ? active : null, inactive_turns, units, side: viewer, sight };
}

/** A turn's events and its text. */
function told(data, turn, viewer) {
  const number = viewer && data.views[viewer].turns[turn];
  return number === null ? data.turns[turn] : data.shared[number];
}

function logEntries(data, viewer) {
  const turns = data.turns.map(([, , note, micros], turn) => {
    const [side] = data.units[data.frames[turn][0]];
    const text = told(data, turn, viewer)[1], loss = lossOf(data.review, turn);
    return { side, text, note: viewer && viewer !== side ? null : note, micros, loss };
  });
  return [...turns, { side: null, text: data.outcome, note: null, micros: null }];
}

class Viewer {
  turn = 0;
  playing = false;
  stepping = false;
  pointed = false; // the focus is where a click left it, and not where Tab took it
  run = 0; // each command starts a new one, which ends the one before

  constructor(root, data, signal) {
    Object.assign(this, { data, last: data.turns.length });
    const seek = (turn) => this.seek(turn);
    const stage = el("div");
    this.board = new Board(stage, data.rules);
    this.board.explore(signal);
    this.chart = hpChart((turn) => stateAt(data, turn), this.last, seek);
    this.review = data.review?.turns.length ? reviewChart(data.review, this.last, data.rules.fog, seek) : null;
    this.logCard = el("div", { class: "card log" });
    this.roster = el("div");
    this.thoughts = el("div", { class: "thoughts", hidden: data.turns.every(([, , note, micros]) => !note && micros === null) });
    this.caption = el("p", { class: "caption" });
    root.append(el("div", { class: "viewer-grid" },
      el("div", { class: "card stage" },
        this.viewSwitch(), stage, this.controls(), el("div", { class: "captions steady" }, this.caption),
        terrainLegend(data.rules), abilityList(data.rules)),
      el("div", { class: "panels" },
        this.review?.node ?? this.reviewOffer(),
        el("div", { class: "card" }, this.roster, this.thoughts),
        el("div", { class: "card" }, this.chart.node),
        this.logCard)));
    const follow = () => {
      this.lookAs(data.views ? SIDES.find((side) => side === fragment().get("view")) ?? null : null);
      this.show(Number.parseInt(fragment().get("turn") ?? data.turn) || 0);
    };
    addEventListener("hashchange", () => { this.stop(); follow(); }, { signal });
    addEventListener("keydown", (event) => this.press(event), { signal });
    addEventListener("pointerdown", () => (this.pointed = true), { signal });
    signal.addEventListener("abort", () => this.stop());
    follow();
  }

  /** Only the server can judge a game, and it does so on request, as that takes seconds. */
  reviewOffer() {
    const { reviewUrl, reviewProblem } = this.data;
    if (reviewProblem) return el("p", { class: "card ask-review fault" }, `No review: ${reviewProblem}`);
    const button = el("button", {
      class: "ask-review",
      onclick: () => {
        this.stop();
        button.textContent = "Judging each turn…";
        location.replace(reviewUrl + this.link.hash);
      },
    }, "Review this game");
    return reviewUrl && this.last > 0 ? button : null;
  }

  viewSwitch() {
    this.switches = (this.data.views ? VIEWS : []).map(([side, label]) =>
      el("button", { class: side, title: "V", onclick: () => this.switchTo(side) }, label));
    return this.data.views && el("div", { class: "views", role: "group", "aria-label": "View" }, this.switches);
  }

  /** A side, or null for the truth. */
  lookAs(side) {
    this.side = side;
    this.entries = logEntries(this.data, side);
    keepRoom(this.caption, this.entries.map(({ text }) => text));
    this.log = battleLog(this.entries, (turn) => this.seek(turn));
    this.logCard.replaceChildren(this.log.node);
    this.switches.forEach((button, n) => (button.ariaPressed = VIEWS[n][0] === side));
  }

  switchTo(side) {
    const { playing } = this;
    this.lookAs(side);
    this.seek(this.turn);
    if (playing) this.playOrPause();
  }

  controls() {
    const button = (name, key, onclick) => el("button", { "aria-label": name, title: `${name} (${key})`, onclick },
      svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: ICONS[name] })));
    this.toggle = el("button", { class: "primary", title: "Space", onclick: () => this.playOrPause() }, "Play");
    this.speed = el("select", { "aria-label": "Speed" },
      SPEEDS.map((value) => el("option", { value, selected: value === 1 }, `${value}×`)));
    this.link = el("a", { class: "turn-link", title: "A link to this turn" });
    return el("div", { class: "controls" },
      button("Start", "Home", () => this.seek(0)), button("Back", "←", () => this.back()), this.toggle,
      button("Step", "→", () => this.step()), button("End", "End", () => this.seek(this.last)),
      this.speed, this.link);
  }

  press(event) {
    if (event.key === "Tab") this.pointed = false;
    if (event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented) return;
    const owner = event.key === " " ? "button, summary, select, input:not([type=range])" : "input:not(.theme), select";
    if (!this.pointed && event.target.closest?.(owner)) return;
    const command = {
      " ": () => this.playOrPause(), ArrowLeft: () => this.back(), ArrowRight: () => this.step(),
      Home: () => this.seek(0), End: () => this.seek(this.last),
      v: this.data.views && (() => this.switchTo(SIDES[SIDES.indexOf(this.side) + 1] ?? null)),
      n: this.review && (() => this.review.jump(1)), p: this.review && (() => this.review.jump(-1)),
    }[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!command) return;
    event.preventDefault();
    if (event.key === " " && event.target.closest?.(owner)) event.target.blur(); // Firefox clicks it as Space comes up
    command();
  }

  show(wanted) {
    const { data } = this;
    const turn = (this.turn = Math.max(0, Math.min(this.last, wanted)));
    const state = stateAt(data, turn, this.side);
    this.board.draw(state);
    drawRoster(this.roster, state, data.rules, data.names);
    this.thoughts.replaceChildren(...SIDES.map((side) => this.thought(side)));
    this.caption.textContent = this.entries[turn].text;
    this.caption.classList.toggle("result", turn === this.last);
    this.chart.mark(turn);
    this.review?.mark(turn);
    if (this.review) this.board.highlight(this.review.squares(turn, state.units[state.active]));
    this.log.mark(turn);
    const parameters = fragment();
    parameters.set("turn", turn);
    if (this.side) parameters.set("view", this.side);
    else parameters.delete("view");
    if (HAS_ADDRESS) this.link.href = `#${parameters}`;
    this.link.textContent = `Turn ${turn} of ${this.last}`;
  }

  /** What a side said, and how long it took, in its latest turn. */
  thought(side) {
    let turn = this.turn;
    while (turn >= 0 && this.entries[turn].side !== side) turn--;
    const { note = null, micros = null } = this.entries[turn] ?? {};
    return el("div", { class: side, tabindex: note && 0 },
      el("small", {}, micros !== null && `Turn ${turn} took ${duration(micros)}`),
      note && el("q", {}, note));
  }

  /** Not on every turn of playing, as browsers limit how often a page may do this. */
  remember() {
    if (HAS_ADDRESS) history.replaceState(history.state, "", this.link.href);
  }

  stop() {
    this.run++;
    this.playing = this.stepping = false;
    this.toggle.textContent = "Play";
    this.caption.setAttribute("aria-live", "polite");
  }

  seek(turn) {
    this.stop();
    this.show(turn);
    this.remember();
  }

  back() {
    this.seek(this.stepping ? this.turn : this.turn - 1);
  }

  /** Plays out the turn that is shown. False if another command came first. */
  async advance() {
    const { run, turn, data, side } = this;
    await this.board.animate(told(data, turn, side)[0], stateAt(data, turn + 1, side), Number(this.speed.value));
    return run === this.run;
  }

  async step() {
    this.seek(this.stepping ? this.turn + 1 : this.turn); // a quick second press is not lost
    if (this.turn === this.last) return;
    this.stepping = true;
    if (await this.advance()) this.seek(this.turn + 1);
  }

  async playOrPause() {
    if (this.playing) return this.seek(this.turn);
    this.seek(this.turn === this.last ? 0 : this.turn);
    this.playing = true;
    this.toggle.textContent = "Pause";
    this.caption.setAttribute("aria-live", "off");
    const { run } = this;
    const rest = matchMedia("(prefers-reduced-motion: reduce)").matches ? 900 : 200;
    while (this.turn < this.last) {
      await sleep(rest / this.speed.value);
      if (run !== this.run || !(await this.advance())) return;
      this.show(this.turn + 1);
    }
    this.seek(this.last);
  }
}

/** A published page holds neither a game's run nor its setup, and its address has the number. */
function about({ game = fragment().get("game"), setup, rules }) {
  const parts = [game && `Game ${game}`, setup && `Setup ${setup}`, `${rules.width}×${rules.height}${rules.fog ? ", fog" : ""}`];
  return el("p", { class: "about muted" }, parts.filter(Boolean).join(" · "));
}

const printed = (text) => el("pre", { tabindex: 0 }, text.trimEnd());

export function mountViewer(container, data) {
  const listening = new AbortController();
  const name = (side) => el("span", { class: `side-name ${side}` }, data.names[side]);
  const root = el("div", { class: "viewer" },
    el("header", {}, el("h1", {}, name("left"), el("span", { class: "muted" }, " vs "), name("right")), about(data)),
    Boolean(data.departure) && el("p", { class: "card unverified", role: "alert" },
      el("b", {}, "This replay does not verify, so do not trust its moves or its result."), ` ${data.departure}`),
    data.faults.map(([told, output]) =>
      el("div", { class: "card fault" }, el("b", {}, told), output.trim() && printed(output))));
  container.replaceChildren(root);
  if (data.frames.length) new Viewer(root, data, listening.signal);
  else root.append(el("p", { class: "card caption result" }, data.outcome));
  for (const [side, text] of Object.entries(data.output)) {
    root.append(el("details", { class: "card" },
      el("summary", {}, "What ", name(side), " printed"), printed(text)));
  }
  return {
    destroy() {
      listening.abort();
      root.remove();
    },
  };
}
