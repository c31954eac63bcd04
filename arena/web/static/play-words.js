// What the page says about the server's view and the person's choice.
import { el } from "dom";
import { unitTag } from "pieces";

const unitName = (unit) => `${unitTag(unit)} ${unit.class}`;

export const actorOf = (view) => view.state.units[view.state.active];
export const aimsOf = (view, ability) => view.casts.find((one) => one.ability === ability)?.aims ?? [];

/** Why the unit that is to act cannot move, attack or cast the ability. Empty if it can. */
export function hindrance(view, rules, mode, ability) {
  const actor = actorOf(view), who = unitName(actor), { moved, attacked } = view.state;
  if (mode === "move" && !view.moves.length) return `${who} has ${moved ? "already moved this turn" : "nowhere to move"}.`;
  if (mode === "cast" && !ability) return `${who} has no ability on that key.`;
  if (mode !== "attack" && mode !== "cast") return "";
  if (attacked) return `${who} has already attacked or cast this turn.`;
  if (mode === "attack") return view.attacks.length ? "" : `${who} has no enemy in reach.`;
  const { cost } = rules.abilities[ability], mp = actor.mp ?? 0;
  if (cost > mp) return `${who} has ${mp} MP, and ${ability} costs ${cost}.`;
  return aimsOf(view, ability).length ? "" : `${who} has no target in reach of ${ability}.`;
}

function turnHint(view, rules, { mode, ability, tapped }) {
  if (tapped) return `Tap again to ${ability ? `cast ${ability}` : "attack"}.`;
  if (hindrance(view, rules, mode, ability)) return "Choose another action, or end the turn.";
  if (mode === "cast") return `Choose a marked square for ${ability}: ${rules.abilities[ability].text}.`;
  const move = mode !== "attack" && view.moves.length, attack = mode !== "move" && view.attacks.length;
  const squares = [move && "a blue square to move", attack && `a red ${move ? "one" : "square"} to attack`];
  const ways = [...squares, !mode && view.casts.length && "an ability"].filter(Boolean);
  if (!ways.length) return "Nothing else is possible. End the turn.";
  return `Choose ${ways.join(", or ")}.`;
}

const placing = (className) => `Place your ${className}`;
const acting = (unit) => `Your turn: ${unitName(unit)}`;
const GETTING_READY = "The bot is getting ready…";

/** The headlines that could be the longest. */
export function longHeadlines({ classes }) {
  const ofClass = (name) => [placing(name), acting({ side: "right", id: 99, class: name })];
  return [GETTING_READY, ...Object.keys(classes).flatMap(ofClass)];
}

/** The headline, and what to do next. */
export function words(view, rules, choice, paused) {
  const { phase, side, winner } = view;
  if (phase === "place") {
    const [next] = view.unplaced;
    return next
      ? [placing(next), "Choose a marked square, or a unit to place again from that one."]
      : ["Ready to fight", "Choose Fight, or a unit to place again from that one."];
  }
  if (phase === "over") {
    return [winner === side ? "You win" : { draw: "A draw", null: "No result" }[winner] ?? "You lose", view.outcome];
  }
  if (paused) return ["Paused", "Your clock stands still until you resume."];
  if (phase === "thinking") return ["The battle goes on…", ""];
  if (phase !== "turn") return [GETTING_READY, ""];
  return [acting(actorOf(view)), turnHint(view, rules, choice)];
}

/** Where a figure stands, so many ticks after the server gave its course. */
export const along = ({ now, each_tick, last = 0 }, ticks) => Math.max(last, now + ticks * each_tick);

export function previewLine(target, { damage, luck, critical, heal, bar, effect }, ticks) {
  const signed = (number) => `${number < 0 ? "" : "+"}${number}`;
  const gets = [
    heal !== undefined && `${damage ? "up to " : ""}${signed(heal)} HP`,
    bar && `${signed(along(bar, ticks))} bar`,
    effect,
  ].filter(Boolean).join(", ");
  if (!damage) return el("li", {}, `${unitName(target)} would get `, el("b", {}, gets || "nothing"));
  const span = ({ low, high }) => (low === high ? `${low}` : `${low}–${high}`);
  const fate = ({ knockout }) => ({ sure: ": a knockout", possible: ": perhaps a knockout" })[knockout] ?? "";
  return el("li", {}, `${unitName(target)} would lose `, el("b", {}, span(damage)), ` of ${target.hp} HP${fate(damage)}`,
    damage.knockout !== "sure" && [
      critical && el("span", { class: "muted" }, ` (${luck}% for a critical ${span(critical)}${fate(critical)})`),
      gets && `, and get ${gets}`,
    ]);
}

const ORDERS = {
  place: "The placement", move: "Your move", attack: "Your attack", cast: "Your cast", end: "End turn",
  pause: "Pause", resume: "Resume", leave: "Leave",
};

/** What the person must know of an order that the server has not confirmed or refused. */
export function tellUndelivered(type, view, { unanswered }) {
  const name = type === "end" && view.phase === "place" ? "Fight" : ORDERS[type];
  return unanswered
    ? `${name} may not have arrived: the arena did not answer.`
    : `${name} was not sent, as what came before it failed.`;
}
