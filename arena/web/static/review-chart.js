// Left's expected score over a game, a mark on each turn that gave much away, and the better turn.
import { el, svg } from "dom";
import { SIDES } from "roster";
import { keepRoom } from "steady";

const MOST_MARKS = 200;
const NOTHING = 0.005; // rounds to 0%
const percent = (share) => `${Math.round(100 * share)}%`;
const forLeft = ({ side, chance }) => (side === "left" ? chance : 1 - chance);

/** Under `fog` each side has its own line, as each is judged by what it knew. */
function lines({ turns, score }, last, fog) {
  const line = (side) => {
    const own = turns.flatMap((one, turn) => (!side || one.side === side ? [[turn, forLeft(one)]] : []));
    return [...own, [last, score]].map(([turn, share]) => `${(100 * turn) / last},${100 - 100 * share}`).join(" ");
  };
  if (fog) return SIDES.map((side) => svg("g", { class: side }, svg("polyline", { points: line(side) })));
  const half = (side, y) => svg("svg", { class: side, y, width: 100, height: 50, viewBox: `0 ${y} 100 50` },
    svg("polygon", { points: `0,50 ${line()} 100,50` }));
  return [half("left", 0), half("right", 50), svg("polyline", { points: line() })];
}

function verdict(judged, marked) {
  if (!judged) return [el("span", { class: "muted" }, "The game is over.")];
  const { side, loss, mistake, better } = judged;
  const who = el("b", { class: `side-name ${side}` }, side === "left" ? "Left" : "Right");
  if (loss < NOTHING) return [el("div", {}, who, ` gave nothing away${mistake ? `, but ${mistake}` : ""}.`)];
  return [
    el("div", {}, who, " gave away ", el("b", { class: loss >= marked && "loss" }, percent(loss)), mistake ? `: ${mistake}.` : "."),
    el("div", { class: "better" }, el("b", {}, "Better: "), `${better}.`),
  ];
}

/** Returns the element, `mark(turn)`, `jump(1 or -1)` to a marked turn, and `squares(turn, actor)`. */
export function reviewChart(review, last, fog, seek) {
  const { turns, marked } = review;
  const marks = [...turns.keys()].filter((turn) => turns[turn].loss >= marked)
    .sort((a, b) => turns[b].loss - turns[a].loss).slice(0, MOST_MARKS).sort((a, b) => a - b);
  let shown = 0;
  const beyond = (way) => (way > 0 ? marks.find((turn) => turn > shown) : marks.findLast((turn) => turn < shown));
  const jump = (way) => beyond(way) !== undefined && seek(beyond(way));
  const dots = marks.map((turn) => {
    const one = turns[turn], label = `Turn ${turn}: ${one.side} gave away ${percent(one.loss)}`;
    return el("button", {
      class: `mark ${one.side}`, title: label, "aria-label": label, tabindex: -1, onclick: () => seek(turn),
      style: `left: ${(100 * turn) / last}%; bottom: ${100 * forLeft(one)}%; --loss: ${one.loss}`,
    });
  });
  const slider = el("input", {
    type: "range", min: 0, max: last, "aria-label": "Turn of the review", oninput: () => seek(slider.valueAsNumber),
  });
  const jumps = [[-1, "Previous mistake", "P", "‹"], [1, "Next mistake", "N", "›"]].map(([way, name, key, sign]) =>
    el("button", { "aria-label": name, title: `${name} (${key})`, onclick: () => jump(way) }, sign));
  const shares = SIDES.map((side) => el("b", { class: `side-name ${side}` }));
  const told = el("div", { class: "told" });
  const node = el("div", { class: "card hp-chart review" },
    el("div", { class: "legend" },
      el("h2", {}, "Expected score ", el("small", { class: "muted" }, `by ${review.judge}`)), shares),
    el("div", { class: "plot" },
      svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
        svg("line", { x2: 100, y1: 50, y2: 50 }), lines(review, last, fog)),
      slider, dots),
    el("div", { class: "verdict" }, el("div", { class: "steady" }, told), jumps));
  const length = ({ loss, mistake, better }) => `${mistake}${loss < NOTHING ? "" : better}`.length;
  keepRoom(told, turns, length, (judged) => verdict(judged, marked));
  const mark = (turn) => {
    slider.value = shown = turn;
    const left = Math.round(100 * (turns[turn] ? forLeft(turns[turn]) : review.score));
    [left, 100 - left].forEach((share, n) => (shares[n].textContent = `${share}%`));
    told.replaceChildren(...verdict(turns[turn], marked));
    jumps.forEach((button, n) => (button.disabled = beyond(n ? 1 : -1) === undefined));
  };
  const squares = (turn, actor) => {
    const actions = turns[turn]?.loss >= marked ? turns[turn].actions : [];
    const of = (type) => actions.filter((one) => one.type === type).map(({ x, y }) => [x, y]);
    const stays = actions[0]?.type === "end" && !actor.hidden; // doing nothing is marked where the unit stands
    return { move: stays ? [[actor.x, actor.y]] : of("move"), attack: of("attack"), cast: of("cast") };
  };
  return { node, mark, jump, squares };
}

/** For the battle log. */
export function lossOf(review, turn) {
  const loss = review?.turns[turn]?.loss;
  return loss >= review?.marked ? `−${percent(loss)}` : null;
}
