// The game can move on between the halves of a double click, tap or key press. The second half
// would then land on a turn, or on a button, that the person has not seen.
export const REPEAT_MS = 500;
const NEAR_PX = 12;

let latest = null, spent = null;

function repeats(event) {
  if (event.repeat) return ["Enter", " "].includes(event.key) && event.target.matches("button, .board");
  if (latest !== spent || event.type !== spent?.type) return false;
  const soon = event.timeStamp - spent.timeStamp < REPEAT_MS;
  if (event.type === "keydown") return soon && event.key.toLowerCase() === spent.key.toLowerCase();
  const near = Math.hypot(event.clientX - spent.clientX, event.clientY - spent.clientY) < NEAR_PX;
  return near && (soon || event.detail === 2);
}

function filter(event) {
  if (event.type === "click" && !event.detail) return; // a key made it, and that key has passed
  if (repeats(event)) {
    event.preventDefault();
    event.stopPropagation();
  } else latest = event;
}

/** Call while handling an input that must not count twice. */
export function ignoreRepeat() {
  spent = latest;
}

for (const type of ["click", "keydown"]) addEventListener(type, filter, { capture: true });
