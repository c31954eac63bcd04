// Shows the server's view of the game and sends it the clicks. The server says what is legal.
import { Board, sleep } from "board";
import { el, pageData } from "dom";
import { unitTag } from "pieces";
import { openLobby } from "play-lobby";
import { drawRoster } from "roster";

const KEYS = { m: "move", a: "attack", e: "end", p: "pause" };
const ACTIONS_AT_FULL_LENGTH = 5; // more are hurried, as a page that is long silent counts as closed
const LOST = "The arena does not answer. Is `arena play` still running?";

const data = pageData();
const { rules } = data;
const part = (id) => document.getElementById(id);
const board = new Board(part("board"), rules);

let view = { phase: "lobby", version: -1, game: -1, seen: 0 };
let received = 0;
let mode = "move";
let pointed = [-1, -1];

const among = (squares, [x, y]) => squares.some((one) => one[0] === x && one[1] === y);
const attackOn = (square) => view.attacks.find((one) => among([one.square], square));
const unitName = (unit) => `${unitTag(unit)} ${unit.class}`;

function write(node, text) {
  if (node.textContent !== text) node.textContent = text; // or a screen reader says it again
}

function notify(text) {
  part("notice").hidden = !text;
  write(part("notice"), text ?? "");
}

async function post(path, body) {
  try {
    return (await (await fetch(path, { method: "POST", body: JSON.stringify(body) })).json()).refusal;
  } catch {
    return LOST;
  }
}

async function order(type, x, y) {
  write(part("refusal"), (await post("/order", { type, x, y, prompt: view.prompt })) ?? "");
}

async function follow() {
  for (;;) {
    const { version, game, seen } = view;
    let next;
    try {
      next = await (await fetch(`/state?${new URLSearchParams({ version, game, seen })}`)).json();
    } catch {
      notify(LOST);
      view.version = -1;
      await sleep(1000);
      continue;
    }
    if (next.version !== version) await show(next);
  }
}

async function show(next) {
  const actions = next.events.filter(({ type }) => type === "moved" || type === "attacked").length;
  if (actions && view.seen && !document.hidden) {
    view = { ...view, phase: "thinking", running: false };
    drawControls();
    await board.animate(next.events, next.state, Math.max(1, actions / ACTIONS_AT_FULL_LENGTH));
  }
  const fresh = next.prompt !== view.prompt;
  if (next.game !== view.game) board.draw({ units: [] });
  if (fresh || next.phase === "over") write(part("refusal"), "");
  if (fresh) mode = next.moves?.length ? "move" : "attack";
  [view, received] = [next, performance.now()];
  notify(view.notice);
  part("lobby").hidden = view.phase !== "lobby";
  part("table").hidden = view.phase === "lobby";
  drawState();
  drawLog();
  drawControls();
  if (view.phase === "turn" && !view.running && !view.paused) post("/order", { type: "shown", prompt: view.prompt });
}

function drawState() {
  part("roster").hidden = !view.seen;
  if (!view.state) return;
  const since = view.running && view.active_clock ? (performance.now() - received) / 1000 : 0;
  const ticks = (view.ticks ?? 0) + Math.floor(since * data.ticks_a_second);
  const filled = (unit) => ({ ...unit, bar: unit.hp && unit.bar + ticks * rules.classes[unit.class].speed });
  const state = { ...view.state, units: view.state.units.map(filled) };
  board.draw(state);
  if (view.seen) drawRoster(part("roster"), state, rules, view.names);
}

function drawLog() {
  const line = ({ side, text, note }) => el("li", { class: side }, text, note && el("div", { class: "muted" }, note));
  const fault = ({ text, output }) => [el("p", {}, text), output && el("pre", { tabindex: 0 }, output)];
  part("battle").hidden = !view.log?.length;
  part("log").replaceChildren(...(view.log ?? []).map(line).reverse());
  part("faults").replaceChildren(el("div", {}, (view.faults ?? []).map(fault)));
}

/** The headline, and what to do next. */
function words() {
  const { phase, state, side, winner } = view;
  if (phase === "place") {
    const [next] = view.unplaced;
    return next
      ? [`Place your ${next}`, "Click a marked square. Click a unit to place again from that one."]
      : ["Ready to fight", "Choose Fight, or click a unit to place again from that one."];
  }
  if (phase === "over") {
    return [winner === side ? "You win" : { draw: "A draw", null: "No result" }[winner] ?? "You lose", view.outcome];
  }
  if (phase === "thinking") return ["The battle goes on…", ""];
  if (phase !== "turn") return ["The bot is getting ready…", ""];
  if (view.paused) return ["Paused", "The bars stand still until you resume."];
  const { length: attacks } = view.attacks;
  let hint = attacks ? "Click a red square to attack." : "No attack is possible. End the turn.";
  if (mode === "move") hint = `Click a blue square to move${attacks ? ", or a red one to attack" : ""}.`;
  return [`Your turn: ${unitName(state.units[state.active])}`, hint];
}

function drawControls() {
  const { phase } = view;
  const acting = phase === "turn" && !view.paused, fighting = phase === "turn" || phase === "thinking";
  const ready = phase === "place" && !view.unplaced.length;
  const [headline, hint] = words();
  write(part("headline"), headline);
  write(part("hint"), hint);
  for (const [name, choices] of [["move", view.moves], ["attack", view.attacks]]) {
    Object.assign(part(name), { hidden: !fighting, disabled: !(acting && choices.length), ariaPressed: mode === name });
  }
  Object.assign(part("end"), { hidden: phase === "over", disabled: !(acting || ready), className: ready ? "primary" : "" });
  write(part("end").firstChild, fighting ? "End turn" : "Fight");
  Object.assign(part("pause"), { hidden: !(fighting && view.active_clock), disabled: phase !== "turn" });
  write(part("pause").firstChild, view.paused ? "Resume" : "Pause");
  Object.assign(part("leave"), phase === "over"
    ? { textContent: "New game", className: "primary" }
    : { textContent: "Leave", className: "" });
  Object.assign(part("replay"), { hidden: !view.replay, href: view.replay ?? "/", textContent: `Watch the replay of ${view.stored}` });
  Object.assign(part("table").dataset, { phase, prompt: view.prompt });
  drawMarks();
}

function drawMarks() {
  if (view.phase !== "turn" || view.paused) {
    part("preview").replaceChildren();
    return board.highlight({ place: view.deploy });
  }
  const move = mode === "move" ? view.moves : [];
  const attacks = view.attacks.filter(({ square }) => !among(move, square));
  const aimed = among(move, pointed) ? undefined : attackOn(pointed);
  board.highlight({ move, attack: attacks.map(({ square }) => square), area: aimed?.area });
  const hits = new Map((aimed ? [aimed] : view.attacks).flatMap((one) => one.hits).map((hit) => [hit.unit, hit]));
  part("preview").replaceChildren(...[...hits.values()].map(({ unit, low, high }) => {
    const target = view.state.units[unit];
    const fate = low >= target.hp ? ": a knockout" : high >= target.hp ? ": perhaps a knockout" : "";
    const amount = el("b", {}, low === high ? `${low}` : `${low}–${high}`);
    return el("li", {}, `${unitName(target)} would lose `, amount, ` of ${target.hp} HP${fate}`);
  }));
}

board.onHover((x, y) => {
  pointed = [x, y];
  drawMarks();
});

board.onSquare((x, y) => {
  if (view.phase === "place") return order("place", x, y);
  if (view.phase !== "turn") return view.phase === "over" || write(part("refusal"), "Wait for your turn.");
  const enemy = view.state.units.some((unit) => unit.hp && unit.side !== view.side && unit.x === x && unit.y === y);
  const moving = mode === "move" && (among(view.moves, [x, y]) || !(enemy || attackOn([x, y])));
  order(moving ? "move" : "attack", x, y);
});

for (const name of ["move", "attack"]) part(name).onclick = () => { mode = name; drawControls(); };
part("end").onclick = () => order("end");
part("pause").onclick = () => order(view.paused ? "resume" : "pause");
part("leave").onclick = () => {
  if (view.phase === "over" || confirm("Leave this game? It will not be stored.")) order("leave");
};

document.addEventListener("keydown", (event) => {
  if (view.phase === "lobby" || event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
  const button = part(KEYS[event.key.toLowerCase()]);
  if (button && !button.hidden) button.click();
});

openLobby(part("lobby"), data, async (challenge) => notify(await post("/begin", challenge)));
setInterval(() => view.running && view.active_clock && drawState(), 50);
follow();
