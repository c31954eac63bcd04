// Shows the server's view of the game and sends it the clicks. The server says what is legal.
import { abilityList } from "abilities";
import { Board, sleep } from "board";
import { el, pageData } from "dom";
import { unitTag } from "pieces";
import { openLobby } from "play-lobby";
import { drawRoster } from "roster";
import { terrainLegend } from "terrain";

const KEYS = { m: "move", a: "attack", e: "end", p: "pause" };
const ACTIONS_AT_FULL_LENGTH = 5; // more are hurried, as a page that is long silent counts as closed
const LOST = "The arena does not answer. Is `arena play` still running?";

const data = pageData();
const { rules } = data;
const part = (id) => document.getElementById(id);
const board = new Board(part("board"), rules);

let view = { phase: "lobby", version: -1, game: -1, seen: 0 };
let received = 0;
let mode = "move"; // or "attack", or "cast"
let ability = null; // the one to cast
let tapped = null; // the square of a cast that a second tap confirms
let pointed = [-1, -1];

const among = (squares, [x, y]) => squares.some((one) => one[0] === x && one[1] === y);
const attackOn = (square) => view.attacks.find((one) => among([one.square], square));
const aimsOf = (name) => view.casts?.find((one) => one.ability === name)?.aims ?? [];
const castOn = (square) => aimsOf(ability).find((one) => among([one.square], square));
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
  write(part("refusal"), (await post("/order", { type, x, y, ability: ability ?? "", prompt: view.prompt })) ?? "");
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

const shownState = ({ state, side, sight }) => ({ ...state, side, sight });

async function show(next) {
  const actions = next.events.filter(({ type }) => ["moved", "attacked", "cast"].includes(type)).length;
  if (actions && view.seen && !document.hidden) {
    view = { ...view, phase: "thinking", running: false };
    drawControls();
    await board.animate(next.events, shownState(next), Math.max(1, actions / ACTIONS_AT_FULL_LENGTH));
  }
  const fresh = next.prompt !== view.prompt;
  if (next.game !== view.game) board.draw({ units: [] });
  if (fresh || next.phase === "over") write(part("refusal"), "");
  if (fresh) [mode, ability, tapped] = [next.moves?.length ? "move" : "attack", null, null];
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
  const speed = (unit) => view.speeds?.[unit.id] ?? rules.classes[unit.class].speed;
  const filled = (unit) => ({ ...unit, bar: unit.hp && unit.bar + ticks * speed(unit) });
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
  if (view.casts?.length) hint = attacks || mode === "move" ? `${hint} Or choose an ability.` : "Choose an ability, or end the turn.";
  if (mode === "cast") {
    hint = tapped ? `Tap again to cast ${ability}.` : `Choose a marked square for ${ability}: ${rules.abilities[ability].text}.`;
  }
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
  drawAbilities(acting, fighting);
  drawMarks();
}

function choose(chosen, name = null) {
  [mode, ability, tapped] = [chosen, name, null];
  write(part("refusal"), "");
  drawControls();
}

/** A button for each ability of the unit that is to act. They are kept, as one may have the focus. */
function drawAbilities(acting, fighting) {
  const row = part("casts"), actor = view.phase === "turn" && view.state.units[view.state.active];
  const names = (actor && rules.classes[actor.class].abilities) || [];
  const button = (name, n) => {
    const { tone, cost, text } = rules.abilities[name];
    return el("button", { class: tone, title: text, "aria-keyshortcuts": n + 1, onclick: () => choose("cast", name) },
      name, " ", el("small", {}, `${cost} MP`), " ", el("kbd", {}, `${n + 1}`));
  };
  if (row.dataset.names !== JSON.stringify(names)) row.replaceChildren(...names.map(button));
  row.dataset.names = JSON.stringify(names);
  row.hidden = !(fighting && names.length);
  names.forEach((name, n) =>
    Object.assign(row.children[n], { disabled: !(acting && aimsOf(name).length), ariaPressed: name === ability }));
}

function previewLine({ unit, low, high, luck, gets }) {
  const target = view.state.units[unit];
  if (low === undefined) return el("li", {}, `${unitName(target)} would get `, el("b", {}, gets));
  const span = (times) => (low === high ? `${times * low}` : `${times * low}–${times * high}`);
  const fate = (times) => times * low >= target.hp ? ": a knockout" : times * high >= target.hp ? ": perhaps a knockout" : "";
  return el("li", {}, `${unitName(target)} would lose `, el("b", {}, span(1)), ` of ${target.hp} HP${fate(1)}`,
    low < target.hp && [
      luck && el("span", { class: "muted" }, ` (${luck}% for a critical ${span(2)}${fate(2)})`),
      gets && `, and get ${gets}`,
    ]);
}

function drawPreview(aims) {
  const hits = new Map(aims.flatMap((one) => one.hits).map((hit) => [hit.unit, hit]));
  part("preview").replaceChildren(...[...hits.values()].map(previewLine));
}

function drawMarks() {
  if (view.phase !== "turn" || view.paused) {
    part("preview").replaceChildren();
    return board.highlight({ place: view.deploy });
  }
  if (mode === "cast") {
    const aims = aimsOf(ability), aimed = castOn(tapped ?? pointed);
    board.highlight({ cast: aims.map(({ square }) => square), area: aimed?.area, tone: rules.abilities[ability].tone });
    return drawPreview(aimed ? [aimed] : aims);
  }
  const move = mode === "move" ? view.moves : [];
  const attacks = view.attacks.filter(({ square }) => !among(move, square));
  const aimed = among(move, pointed) ? undefined : attackOn(pointed);
  board.highlight({ move, attack: attacks.map(({ square }) => square), area: aimed?.area });
  drawPreview(aimed ? [aimed] : view.attacks);
}

board.onHover((x, y) => {
  pointed = [x, y];
  drawMarks();
});

/** A finger cannot point, so its first tap shows what the cast would do. */
function castAt(x, y, byTouch) {
  const first = byTouch && castOn([x, y]) && !(tapped && among([tapped], [x, y]));
  tapped = first ? [x, y] : null;
  if (!first) return order("cast", x, y);
  write(part("refusal"), "");
  drawControls();
}

board.onSquare((x, y, byTouch) => {
  if (view.phase === "place") return order("place", x, y);
  if (view.phase !== "turn") return view.phase === "over" || write(part("refusal"), "Wait for your turn.");
  if (mode === "cast") return castAt(x, y, byTouch);
  const enemy = view.state.units.some((unit) => unit.hp && !unit.hidden && unit.side !== view.side && unit.x === x && unit.y === y);
  const moving = mode === "move" && (among(view.moves, [x, y]) || !(enemy || attackOn([x, y])));
  order(moving ? "move" : "attack", x, y);
});

for (const name of ["move", "attack"]) part(name).onclick = () => choose(name);
part("end").onclick = () => order("end");
part("pause").onclick = () => order(view.paused ? "resume" : "pause");
part("leave").onclick = () => {
  if (view.phase === "over" || confirm("Leave this game? It will not be stored.")) order("leave");
};

document.addEventListener("keydown", (event) => {
  if (view.phase === "lobby" || event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape" && mode === "cast") return choose(view.moves?.length ? "move" : "attack");
  const button = /^[1-8]$/.test(event.key) ? part("casts").children[event.key - 1] : part(KEYS[event.key.toLowerCase()]);
  if (button && !button.hidden) button.click();
});

part("legend").append(...[terrainLegend(rules), abilityList(rules)].filter(Boolean));
part("legend").hidden = !part("legend").textContent;
if (rules.map) part("table").style.setProperty("--wide", Math.max(1, rules.width / rules.height));
openLobby(part("lobby"), data, async (challenge) => notify(await post("/begin", challenge)));
setInterval(() => view.running && view.active_clock && drawState(), 50);
follow();
