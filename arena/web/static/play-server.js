// The page's requests. They outlast any break in the connection, and notice a restarted server.
import { sleep } from "board";
import { pageData } from "dom";

export const LOST = "The arena does not answer. A game waits for you as long as `arena play` runs.";
const RESTARTED = "The arena was restarted. This page now has its bots and rules.";
const PATIENCE_MS = 8000; // a connection that died in a sleep may never say so

const { server } = pageData();
let lastPost = Promise.resolve();
let failures = 0;
const sequels = new Map(); // from a prompt to the one at which the same turn went on

async function request(path, query, options) {
  const url = `${path}?${new URLSearchParams({ ...query, server })}`;
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

const deliver = (path, body) =>
  request(path, {}, { method: "POST", body: JSON.stringify(body) }).catch(() => ({ unanswered: true }));

/** Gives the `refusal`, or the `version` of the view that has the effect, or is `unanswered`. Posts keep their order. */
export function post(path, body) {
  return (lastPost = lastPost.then(() => deliver(path, body)));
}

/**
 * Posts one of a turn's actions. On a slow link the person acts again before the page shows the
 * effect: that action follows the first, or is `dropped` if the first fails.
 */
export function postAction(order) {
  const failuresBefore = failures;
  return (lastPost = lastPost.then(async () => {
    if (failures !== failuresBefore) return { dropped: true };
    const reply = await deliver("/order", { ...order, prompt: sequels.get(order.prompt) ?? order.prompt });
    if (reply.refusal || reply.unanswered) failures++;
    if (reply.sequel) sequels.set(order.prompt, reply.sequel);
    return reply;
  }));
}

/** Hands each new view to `show`, for ever. */
export async function follow(show, showLoss) {
  let known = { version: -1, game: -1, seen: 0 }, restarted = history.state?.restarted;
  history.replaceState(null, "");
  for (;;) {
    const view = await request("/state", known).catch(() => null);
    if (!view) {
      showLoss();
      known.version = -1;
      await sleep(500);
    } else if (view.outdated) {
      history.replaceState({ restarted: true }, "");
      return location.reload();
    } else {
      restarted &&= view.phase === "lobby";
      await show(restarted ? { notice: RESTARTED, ...view } : view, view.version !== known.version);
      known = { version: view.version, game: view.game, seen: view.seen };
    }
  }
}
