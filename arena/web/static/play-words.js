// What the page says about the server's view and the person's choice.
import { el } from "dom";
import { unitTag } from "pieces";

const unitName = (unit) => `${unitTag(unit)} ${unit.class}`;

export const actorOf = (view) => view.state.units[view.state.active];
export const aimsOf = (view, ability) => view.casts?.find((one) => one.ability === ability)?.aims ?? [];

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
  const ways = [...squares, !mode && view.casts?.length && "an ability"].filter(Boolean);
  if (!ways.length) return "Nothing else is possible. End the turn.";
  return `Choose ${ways.join(", or ")}.`;
}

/** The headline, and what to do next. */
export function words(view, rules, choice, paused) {
  const { phase, side, winner } = view;
  if (phase === "place") {
    const [next] = view.unplaced;
    return next
      ? [`Place your ${next}`, "Choose a marked square, or a unit to place again from that one."]
      : ["Ready to fight", "Choose Fight, or a unit to place again from that one."];
  }
  if (phase === "over") {
    return [winner === side ? "You win" : { draw: "A draw", null: "No result" }[winner] ?? "You lose", view.outcome];
  }
  if (paused) return ["Paused", "Your clock stands still until you resume."];
  if (phase === "thinking") return ["The battle goes on…", ""];
  if (phase !== "turn") return ["The bot is getting ready…", ""];
  return [`Your turn: ${unitName(actorOf(view))}`, turnHint(view, rules, choice)];
}

/** `risen` is what the target's bar has gained since the server made the preview. */
export function previewLine(target, { low, high, luck, heal, bar, last_bar, effect }, risen) {
  const signed = (number) => `${number < 0 ? "" : "+"}${number}`;
  const gets = [
    heal !== undefined && `${low === undefined ? "" : "up to "}${signed(heal)} HP`,
    bar !== undefined && `${signed(Math.max(last_bar, bar - risen))} bar`,
    effect,
  ].filter(Boolean).join(", ");
  if (low === undefined) return el("li", {}, `${unitName(target)} would get `, el("b", {}, gets || "nothing"));
  const span = (times) => (low === high ? `${times * low}` : `${times * low}–${times * high}`);
  const fate = (times) => times * low >= target.hp ? ": a knockout" : times * high >= target.hp ? ": perhaps a knockout" : "";
  return el("li", {}, `${unitName(target)} would lose `, el("b", {}, span(1)), ` of ${target.hp} HP${fate(1)}`,
    low < target.hp && [
      luck && el("span", { class: "muted" }, ` (${luck}% for a critical ${span(2)}${fate(2)})`),
      gets && `, and get ${gets}`,
    ]);
}
