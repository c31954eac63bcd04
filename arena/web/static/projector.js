// The projector page: `live` keeps the standings up to date, and recent games play beside them.
import "live";
import { Board, sleep } from "board";
import { el } from "dom";
import { SIDES } from "roster";
import { stateAt } from "viewer";

const SCREEN_MS = 12_000, RESULT_MS = 4000, RETRY_MS = 2000;
const SPEED = 2, TURNS_AT_THAT_SPEED = 120; // a longer game plays faster
const [live, stage] = ["live", "game"].map((id) => document.getElementById(id));
const waiting = [...stage.children];

function health(data, state, side) {
  const team = state.units.filter((unit) => unit.side === side);
  const sum = (of) => team.reduce((total, unit) => total + of(unit), 0);
  return sum((unit) => unit.hp) / sum((unit) => data.rules.classes[unit.class].hp);
}

async function play(data) {
  const bars = SIDES.map(() => el("i"));
  const holder = el("div"), told = el("span"), caption = el("p", { class: "name caption" }, told);
  stage.replaceChildren(
    el("div", { class: "teams" },
      SIDES.map((side) => el("span", { class: "name" }, el("span", { class: `side-name ${side}` }, data.names[side]))),
      SIDES.map((side, n) => el("span", { class: `gauge ${side}` }, bars[n]))),
    holder, caption);
  const board = new Board(holder, data.rules);
  const show = (turn, text) => {
    const state = stateAt(data, turn);
    board.draw(state);
    SIDES.forEach((side, n) => (bars[n].style.width = `${100 * health(data, state, side)}%`));
    stage.dataset.turn = turn;
    told.textContent = text;
    fitNames(stage);
  };
  const speed = SPEED * Math.max(1, data.turns.length / TURNS_AT_THAT_SPEED);
  const rest = matchMedia("(prefers-reduced-motion: reduce)").matches ? 900 : 200;
  for (const [turn, [events, text]] of data.turns.entries()) {
    show(turn, text);
    await sleep(rest / speed);
    await board.animate(events, stateAt(data, turn + 1), speed);
  }
  caption.classList.add("result");
  show(data.turns.length, data.outcome);
  await sleep(RESULT_MS);
}

async function playRecentGames() {
  const query = new URLSearchParams(location.search);
  for (let shown = 0; ; shown++) {
    query.set("shown", shown);
    const data = await fetch(`/projector/game?${query}`)
      .then((response) => response.json())
      .catch(() => null); // `live` says what is wrong
    if (!data) stage.replaceChildren(...waiting);
    await (data ? play(data) : sleep(RETRY_MS));
  }
}

let screen = 0;
function turnScreens(by) {
  screen = (screen + by) % (live.querySelectorAll("ol, .ties").length || 1);
  live.style.setProperty("--screen", screen);
}

/** Makes each long name smaller until the whole of it fits its box. */
function fitNames(root) {
  let names = [...root.querySelectorAll(".name > span")];
  for (let percent = 100; names.length && percent >= 30; percent -= 5) {
    for (const name of names) name.style.fontSize = `${percent}%`;
    names = names.filter((name) => name.offsetHeight > name.parentElement.offsetHeight);
  }
}

fitNames(live);
for (const event of ["refreshed", "resize"]) addEventListener(event, () => fitNames(document));
setInterval(() => turnScreens(1), SCREEN_MS);
addEventListener("refreshed", () => turnScreens(0)); // there may be fewer now
playRecentGames();
