// Shows the server's view of the game and sends it the clicks. The server says what is legal.
import { abilityList } from "abilities";
import { Board } from "board";
import { el, pageData } from "dom";
import { openLobby } from "play-lobby";
import { ignoreRepeat, REPEAT_MS } from "play-repeats";
import { follow, LOST, post, postAction } from "play-server";
import { actorOf, aimsOf, along, hindrance, longHeadlines, previewLine, tellUndelivered, words } from "play-words";
import { drawRoster } from "roster";
import { keepRoom } from "steady";
import { terrainLegend } from "terrain";

const KEYS = { m: "move", a: "attack", e: "end", p: "pause" };
const ACTIONS_AT_FULL_LENGTH = 5; // more are hurried, so that nobody waits long for a turn
const WAIT = "Wait for your turn.";

const data = pageData();
const { rules } = data;
const part = (id) => document.getElementById(id);
const board = new Board(part("board"), rules);

let view = { phase: "lobby", version: -1, game: -1, seen: 0 };
let received = 0;
let mode = null; // "move", "attack" or "cast". With none, the square says whether to move or attack
let slot = 0; // of the ability to cast
let tapped = null; // the square of an attack or a cast that a second tap confirms
let pointed = null;
let pausing = null; // a pause or a resumption, until the view has it
let sending = 0; // orders that have no answer yet
let justEnded = false;

const same = (one, other) => Boolean(one && other) && one[0] === other[0] && one[1] === other[1];
const among = (squares, square) => squares.some((one) => same(one, square));
const abilities = () => (view.phase === "turn" && rules.classes[actorOf(view).class].abilities) || [];
const ability = () => (mode === "cast" ? abilities()[slot] : undefined);
const paused = () => (pausing && view.version < pausing.version ? pausing.paused : view.paused);
const playing = () => !["lobby", "over"].includes(view.phase);
const focusBoard = () => part("board").querySelector(".board").focus({ preventScroll: true });

function write(node, text) {
  if (node.textContent !== text) node.textContent = text; // or a screen reader says it again
}

function notify(text) {
  part("notice").hidden = !text;
  write(part("notice"), text ?? "");
}

const explain = (text) => write(part("refusal"), text ?? "");
const explainChoice = () => explain(view.phase === "turn" ? hindrance(view, rules, mode, ability()) : "");
const addressed = (type, more) => ({ type, game: view.game, prompt: view.prompt, ...more });

async function send(type, more) {
  const body = addressed(type, more), shown = view;
  sending++;
  part("sending").hidden = false;
  const reply = await (["pause", "resume", "leave"].includes(type) ? post("/order", body) : postAction(body));
  sending--;
  part("sending").hidden = sending === 0;
  if (reply.unanswered || reply.dropped) part("undelivered").append(`${tellUndelivered(type, shown, reply)} `);
  else explain(reply.refusal);
  return reply;
}

/** The person's input counts once, and what the page said of their earlier ones is over. */
function takeInput() {
  ignoreRepeat();
  part("undelivered").replaceChildren();
}

function order(type, [x, y] = []) {
  takeInput();
  send(type, { x, y, ability: ability() });
}

async function pause(wanted) {
  const mine = (pausing = { paused: wanted, version: Infinity });
  drawControls();
  mine.version = (await send(wanted ? "pause" : "resume")).version ?? -1;
  drawControls();
}

const shownState = ({ state, side, sight }) => ({ ...state, side, sight });

async function show(next, isNews) {
  if (isNews) await showNews(next);
  [view, received] = [next, performance.now()];
  if (view.phase === "turn" && !view.running && !paused() && !document.hidden) post("/order", addressed("shown"));
}

async function showNews(next) {
  const before = view, fresh = ["game", "phase", "prompt"].some((key) => next[key] !== before[key]);
  // A choice made while the page was waiting or animating is meant for the turn that comes.
  if (fresh && before.phase !== "thinking") [mode, tapped] = [null, null];
  const actions = next.events.filter(({ type }) => ["moved", "attacked", "cast"].includes(type)).length;
  if (actions && view.seen && !document.hidden) {
    view = { ...view, phase: "thinking", running: false };
    drawControls();
    await board.animate(next.events, shownState(next), Math.max(1, actions / ACTIONS_AT_FULL_LENGTH));
  }
  if (next.game !== view.game) board.reset();
  [view, received] = [next, performance.now()];
  if (fresh) explainChoice();
  if (!playing() || view.game !== before.game) part("leaving").close();
  notify(view.notice);
  part("lobby").hidden = view.phase !== "lobby";
  part("table").hidden = view.phase === "lobby";
  drawState();
  drawLog();
  drawControls();
  if ((before.phase === "lobby") !== (view.phase === "lobby")) {
    scrollTo(0, 0);
    if (view.phase === "lobby") part("start").focus({ preventScroll: true });
    else focusBoard();
  }
}

function ticksSinceView() {
  const seconds = view.running && view.active_clock ? (performance.now() - received) / 1000 : 0;
  return Math.floor(seconds * data.ticks_a_second);
}

function drawState() {
  part("roster").hidden = !view.seen;
  if (!view.state) return;
  const ticks = ticksSinceView();
  const filled = (unit) => (view.bars ? { ...unit, bar: along(view.bars[unit.id], ticks) } : unit);
  const state = { ...shownState(view), units: view.state.units.map(filled) };
  board.draw(state);
  if (view.seen) drawRoster(part("roster"), state, rules, view.names);
}

function drawLog() {
  const line = ({ side, text, note }) => el("li", { class: side }, text, note && el("div", { class: "muted" }, note));
  const fault = ({ text, output }) => [el("p", {}, text), output && el("pre", { tabindex: 0 }, output)];
  part("battle").hidden = !view.log?.length;
  part("log").replaceChildren(...(view.log ?? []).map(line).reverse());
  part("faults").replaceChildren(el("div", {}, (view.faults ?? []).map(fault)));
  for (const output of part("faults").querySelectorAll("pre")) output.scrollTop = output.scrollHeight;
}

/** A button that is off still takes a click, to say why it is off. */
function drawControls() {
  const { phase } = view;
  const acting = phase === "turn" && !paused(), fighting = phase === "turn" || phase === "thinking";
  const ready = phase === "place" && !view.unplaced.length;
  const [headline, hint] = words(view, rules, { mode, ability: ability(), tapped }, paused());
  write(part("headline"), headline);
  write(part("hint"), hint);
  for (const name of ["move", "attack"]) {
    const ariaDisabled = !acting || Boolean(hindrance(view, rules, name));
    Object.assign(part(name), { hidden: !fighting, ariaDisabled, ariaPressed: mode === name });
  }
  Object.assign(part("end"), { hidden: phase === "over", ariaDisabled: justEnded || !(acting || ready), className: ready ? "primary" : "" });
  write(part("end").firstChild, fighting ? "End turn" : "Fight");
  Object.assign(part("pause"), { hidden: !(playing() && view.active_clock), className: paused() ? "primary" : "" });
  write(part("pause").firstChild, paused() ? "Resume" : "Pause");
  Object.assign(part("leave"), phase === "over"
    ? { textContent: "New game", className: "primary" }
    : { textContent: "Leave", className: "" });
  Object.assign(part("replay"), { hidden: !view.replay, href: view.replay ?? "/", textContent: `Watch the replay of ${view.stored}` });
  Object.assign(part("table").dataset, { phase, prompt: view.prompt });
  drawAbilities(acting);
  drawMarks();
}

/** A button for each ability of the unit that is to act. They are kept, as one may have the focus. */
function drawAbilities(acting) {
  const row = part("casts"), names = abilities();
  const button = (name, n) => {
    const { tone, cost, text } = rules.abilities[name];
    return el("button", { class: tone, title: text, "aria-keyshortcuts": n + 1, onclick: () => choose("cast", n) },
      name, " ", el("small", {}, `${cost} MP`), " ", el("kbd", {}, `${n + 1}`));
  };
  if (row.dataset.names !== JSON.stringify(names)) row.replaceChildren(...names.map(button));
  row.dataset.names = JSON.stringify(names);
  row.hidden = !names.length;
  names.forEach((name, n) =>
    Object.assign(row.children[n], { ariaDisabled: !(acting && aimsOf(view, name).length), ariaPressed: name === ability() }));
}

/** What the mode offers: the squares to move to, and the attacks or casts. */
function offers() {
  if (mode === "cast") return { moves: [], aims: aimsOf(view, ability()) };
  return { moves: mode === "attack" ? [] : view.moves, aims: mode === "move" ? [] : view.attacks };
}

function aimAt(square) {
  const { moves, aims } = offers();
  return among(moves, square) ? undefined : aims.find((one) => same(one.square, square));
}

function drawMarks() {
  drawPreview();
  if (view.phase !== "turn" || paused()) return board.highlight({ place: view.deploy });
  const { moves, aims } = offers(), aimed = aimAt(tapped ?? pointed);
  const squares = aims.map(({ square }) => square).filter((square) => !among(moves, square));
  const tone = ability() && rules.abilities[ability()].tone;
  board.highlight({ move: moves, [mode === "cast" ? "cast" : "attack"]: squares, area: aimed?.area, tone });
}

function drawPreview() {
  if (view.phase !== "turn" || paused()) return part("preview").replaceChildren();
  const aimed = aimAt(tapped ?? pointed), ticks = ticksSinceView();
  const hits = new Map((aimed ? [aimed] : offers().aims).flatMap((one) => one.hits).map((hit) => [hit.unit, hit]));
  const lines = [...hits.values()].map((hit) => previewLine(view.state.units[hit.unit], hit, ticks));
  // The clock redraws it often, and a screen reader would lose its place.
  if (lines.map((line) => line.textContent).join("") !== part("preview").textContent) part("preview").replaceChildren(...lines);
}

/** An action that is not possible is chosen all the same, so that a click cannot spend another. */
function choose(chosen, chosenSlot = 0) {
  if (!["turn", "thinking"].includes(view.phase)) return;
  [mode, slot, tapped] = [chosen, chosenSlot, null];
  explainChoice();
  drawControls();
  focusBoard();
}

function point(square) {
  pointed = square;
  drawMarks();
}

/** The turn is ending, by choice or by its second action. End turn would now hit the next unit's. */
function holdEnd() {
  justEnded = true;
  drawControls();
  setTimeout(() => { justEnded = false; drawControls(); }, REPEAT_MS);
}

function takeSquare(square, byTouch) {
  if (view.phase === "place") return order("place", square);
  if (view.phase !== "turn") return playing() && explain(WAIT);
  if (paused()) return explain("The game is paused.");
  if (hindrance(view, rules, mode, ability())) return explainChoice();
  // A finger cannot point, so its first tap shows what the attack or the cast would do.
  tapped = byTouch && aimAt(square) && !same(tapped, square) ? square : null;
  if (byTouch) pointed = null;
  drawControls();
  if (tapped) return explain("");
  const enemy = view.state.units.some((unit) => unit.hp && !unit.hidden && unit.side !== view.side && same([unit.x, unit.y], square));
  if (aimAt(square) ? view.state.moved : view.state.attacked && among(view.moves, square)) holdEnd();
  order(mode ?? (enemy || aimAt(square) ? "attack" : "move"), square);
}

function endTurn() {
  focusBoard();
  if (justEnded || !playing()) return;
  if (!["turn", "place"].includes(view.phase)) return explain(WAIT);
  order("end");
  holdEnd();
}

function togglePause() {
  takeInput();
  focusBoard();
  if (!view.active_clock) explain("There is no need to pause: time waits while you think.");
  else if (playing()) pause(!paused());
}

const clockCanRun = () => playing() && view.active_clock && !paused();

function leave() {
  if (!playing()) return order("leave");
  ignoreRepeat();
  const stopped = clockCanRun();
  if (stopped) pause(true);
  part("leaving").onclose = () => {
    if (stopped) pause(false);
    focusBoard();
  };
  part("leaving").showModal();
}

board.onHover((x, y) => point([x, y]));
board.onSquare((x, y, byTouch) => takeSquare([x, y], byTouch));
part("board").onpointerleave = () => point(null);
for (const name of ["move", "attack"]) part(name).onclick = () => choose(name);
part("end").onclick = endTurn;
part("pause").onclick = togglePause;
part("leave").onclick = leave;
part("stay").onclick = ignoreRepeat;
part("quit").onclick = () => order("leave");

document.addEventListener("keydown", (event) => {
  if (!playing() || part("leaving").open || event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") choose(null);
  else if (/^[1-8]$/.test(event.key)) choose("cast", event.key - 1);
  else part(KEYS[event.key.toLowerCase()])?.click();
});
document.addEventListener("visibilitychange", () => document.hidden && view.phase !== "place" && clockCanRun() && pause(true));

keepRoom(part("headline"), longHeadlines(rules));
part("legend").append(...[terrainLegend(rules), abilityList(rules)].filter(Boolean));
part("legend").hidden = !part("legend").textContent;
if (rules.map) part("table").style.setProperty("--wide", Math.max(1, rules.width / rules.height));
openLobby(part("lobby"), data, async (newGame) => {
  ignoreRepeat();
  const { refusal, unanswered } = await post("/begin", newGame);
  if (view.phase === "lobby") notify(unanswered ? LOST : refusal);
});
setInterval(() => {
  if (!(view.running && view.active_clock)) return;
  drawState();
  drawPreview();
}, 50);
follow(show, () => {
  view.running = false;
  notify(LOST);
});
