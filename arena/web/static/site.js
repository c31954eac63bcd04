// Keeps a served page up to date, without losing the reader's place.
import { pageData } from "dom";

const PAUSE_MS = 1500;
let version = pageData();

function replace(live, fresh) {
  const parts = (root) => [...root.querySelectorAll("a, .scroll, .tall")];
  const before = parts(live).map((one) => [one.scrollLeft, one.scrollTop, one === document.activeElement]);
  live.replaceChildren(...fresh.childNodes);
  parts(live).forEach((one, index) => {
    const [left, top, focused] = before[index] ?? [];
    if (left || top) one.scrollTo(left, top);
    if (focused) one.focus({ preventScroll: true });
  });
}

async function refresh() {
  const response = await fetch(location.href, { headers: { "If-None-Match": version } });
  if (response.status !== 200) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  replace(document.getElementById("live"), page.getElementById("live"));
  version = response.headers.get("ETag");
}

async function poll() {
  const began = performance.now();
  if (!document.hidden) await refresh().catch(() => {}); // the server may come back
  // A heavy page asks less often, so that watching takes little time from the bots.
  setTimeout(poll, Math.max(PAUSE_MS, 5 * (performance.now() - began)));
}

setTimeout(poll, PAUSE_MS);
