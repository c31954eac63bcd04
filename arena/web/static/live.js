// Keeps a served page up to date without losing the reader's place, and says when it cannot.
import { el, pageData } from "dom";

const PAUSE_MS = 1500, PATIENCE_MS = 60_000;
const notice = el("div", { id: "stale", role: "alert" });
let version = pageData(); // null on an error's page, which waits for the real one
let told = "";

function tell(problem) {
  if (problem === told || !version) return;
  told = problem;
  notice.replaceChildren();
  if (problem) {
    notice.append(el("p", {}, el("b", {}, "This page is out of date. "),
      `${problem} The page keeps trying. `, el("a", { href: "/" }, "All runs")));
  }
}

function replace(live, fresh) {
  const parts = (root) => [...root.querySelectorAll("a, .scroll")];
  const before = parts(live).map((one) => [one.scrollLeft, one.scrollTop, one === document.activeElement]);
  live.replaceChildren(...fresh.childNodes);
  parts(live).forEach((one, index) => {
    const [left, top, focused] = before[index] ?? [];
    if (left || top) one.scrollTo(left, top);
    if (focused) one.focus({ preventScroll: true });
  });
}

/** Returns what is wrong, or "". */
async function refresh() {
  const headers = version ? { "If-None-Match": version } : {};
  const response = await fetch(location.href, { headers, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (response.status === 304) return "";
  const text = (await response.text()).trim();
  if (!response.ok) return text.replace(/^./, (first) => first.toUpperCase()).replace(/[^.?]$/, "$&.");
  if (document.querySelector("#live a:active")) return ""; // or the click would be lost
  const page = new DOMParser().parseFromString(text, "text/html");
  const fresh = page.getElementById("live");
  if (version && fresh) {
    replace(document.getElementById("live"), fresh);
    document.title = page.title;
    version = response.headers.get("ETag");
    dispatchEvent(new CustomEvent("refreshed", { detail: page }));
  } else {
    location.reload();
  }
  return "";
}

async function poll() {
  const began = performance.now();
  if (!document.hidden) tell(await refresh().catch(() => "The server does not answer."));
  // A heavy page asks less often, so that watching takes little time from the bots.
  setTimeout(poll, told ? PAUSE_MS : Math.max(PAUSE_MS, 5 * (performance.now() - began)));
}

document.querySelector("main").before(notice);
setTimeout(poll, PAUSE_MS);
