// The organiser's page. It asks for the overview every few seconds, and keeps focus and typing.
import { el } from "dom";
import { call, onSubmit } from "host";

const STATES = {
  missing: "Not uploaded",
  broken: "Broken",
  broken_update: "Broken update",
  waiting: "Waiting for a trial",
  playing: "Playing",
  withdrawn: "Withdrawn",
};
const PAGE_ROWS = 25;
const QUEUE_ROWS = 10;
const LOOK_MS = 2000;

const find = (selector) => document.querySelector(selector);
const ask = (method, route, body) => call(method, `/api/organiser/${route}`, body);
// The ladder sends times in its own zone, which may not be this browser's.
const forField = (time) => time?.slice(0, 16) ?? "";
const shown = (time) => forField(time).replace("T", " ");
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const [state, search, dialog] = ["#state", "#search", "#entrant"].map(find);
const deadline = find("#deadline").elements;

let overview, chosen, uploadsFor;
let [page, asked] = [0, 0];

/** Changes only what differs, so that a selection stays and a screen reader says nothing twice. */
function show(node, ...children) {
  const fresh = el("div", {}, children);
  if (fresh.innerHTML !== node.innerHTML) node.replaceChildren(...fresh.childNodes);
}

async function refresh() {
  const number = ++asked;
  try {
    const answer = await ask("GET", "overview");
    if (number !== asked) return;
    if (!overview) {
      deadline.time.value = forField(answer.deadline);
      deadline.zone.value = answer.deadline ? answer.zone : Intl.DateTimeFormat().resolvedOptions().timeZone;
    }
    overview = answer;
    show(find("#unreachable"));
    for (const draw of [drawEntrants, drawQueue, drawTerms, drawChosen]) draw();
  } catch (error) {
    show(find("#unreachable"), `This page is not up to date. ${error.message}`);
  }
}

function remarks(row) {
  return [
    row.reason,
    row.late && "Uploaded after the deadline",
    row.extension && `Extended until ${shown(row.extension)}`,
    !row.has_link && "Has no link",
  ].filter(Boolean);
}

function drawEntrants() {
  if (!overview) return;
  const inState = (value) => overview.entrants.filter((row) => !value || row.state === value);
  for (const option of state.options) {
    show(option, `${STATES[option.value] ?? "Everyone"} (${inState(option.value).length})`);
  }
  const counts = Object.entries(STATES).filter(([value]) => inState(value).length);
  show(find("#counts"), counts.map(([value, name]) => el("li", { "data-state": value }, `${name}: ${inState(value).length}`)));
  const typed = plain(search.value.trim());
  const rows = inState(state.value).filter((row) => plain([row.label, ...row.people].join("\n")).includes(typed));
  const last = Math.max(0, Math.ceil(rows.length / PAGE_ROWS) - 1);
  page = Math.max(0, Math.min(page, last));
  const [first, focused] = [page * PAGE_ROWS, document.activeElement.dataset.key];
  const onPage = rows.slice(first, first + PAGE_ROWS);
  show(find("#entrants tbody"), onPage.map(entrantRow));
  if (focused) buttonOf(focused).focus({ preventScroll: true });
  const none = overview.entrants.length ? "Nobody" : "Nobody yet: run `arena ladder roster`, or make a join code";
  show(find("#shown"), rows.length ? `${first + 1}–${first + onPage.length} of ${rows.length}` : none);
  for (const [id, end] of [["#previous", 0], ["#next", last]]) {
    Object.assign(find(id), { hidden: !last, ariaDisabled: String(page === end) });
  }
}

const buttonOf = (key) => find(`[data-key="${CSS.escape(key)}"]`) ?? state;

function entrantRow(row) {
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, el("button", { type: "button", class: "link", "data-key": row.key, onclick: () => open(row.key) }, row.label)),
    el("td", { "data-state": row.state }, STATES[row.state], remarks(row).map((text) => el("small", {}, text))),
    el("td", {}, shown(row.uploaded)),
  );
}

function drawQueue() {
  const { queue } = overview;
  const trials = queue.filter((job) => job.kind === "submissions").length;
  const counts = `Trials: ${trials}. Challenges: ${queue.length - trials}. Entrants take turns.`;
  show(find("#queue p"), queue.length ? counts : "Nothing waits.");
  const jobs = queue.toSorted((a, b) => (a.stage === "queued") - (b.stage === "queued")).slice(0, QUEUE_ROWS);
  const line = (job) =>
    `${job.entrant}: ${job.kind === "submissions" ? "trial" : "challenge"}, ${job.stage}, received ${job.received.slice(11, 19)}`;
  show(find("#queue ol"), jobs.map((job) => el("li", {}, line(job))));
}

function drawTerms() {
  const { deadline: time, zone, joining } = overview;
  const until = `The deadline ${new Date(time) < new Date() ? "was" : "is"} ${shown(time)} (${zone}).`;
  show(find('#deadline [role="status"]'), time ? until : `There is no deadline. Times here are in ${zone}.`);
  show(find('#joining [role="status"]'), joining ? "Anyone with the code may join, on the sign-in page." : "Nobody can join with a code.");
  show(find("#zone"), zone);
}

const chosenRow = () => overview.entrants.find((row) => row.key === chosen);

function open(key) {
  chosen = key;
  for (const node of dialog.querySelectorAll('[role="alert"], #uploads')) show(node);
  find("#extension").elements.time.value = forField(chosenRow().extension);
  reveal(find("#link input"), "");
  uploadsFor = null;
  dialog.showModal();
  drawChosen();
}

function drawChosen() {
  if (!dialog.open) return;
  const row = chosenRow();
  if (!row) return dialog.close();
  show(find("#label"), row.label);
  show(find("#about"), [...row.people, STATES[row.state], ...remarks(row)].map((text) => el("p", {}, text)));
  show(find("#withdrawal button"), row.state === "withdrawn" ? "Put back" : "Withdraw");
  const now = JSON.stringify([row.key, row.state, row.uploaded]);
  if (now === uploadsFor) return;
  uploadsFor = now;
  ask("POST", "uploads", { entrant: row.key })
    .then(uploadParts, (error) => el("p", {}, error.message))
    .then((parts) => now === uploadsFor && show(find("#uploads"), parts));
}

function uploadParts({ problem, submissions }) {
  const log = (title, text) => text !== "" && [el("h3", {}, title), el("pre", { tabindex: 0 }, text)];
  const clock = new Intl.DateTimeFormat("sv", { timeZone: overview.zone, dateStyle: "short", timeStyle: "medium" });
  if (!submissions.length) return log("Problem", problem);
  return submissions.map((row, place) =>
    el(
      "details",
      { open: !place && row.status === "broken" },
      el("summary", {}, `${clock.format(new Date(row.received))}, ${row.file}: ${row.status}`),
      el("p", {}, row.detail),
      log("Build log", row.build_log),
      log("Output", row.output),
    ),
  );
}

/** Shows a secret in its field, ready to be copied, or hides the field. */
function reveal(field, secret) {
  field.value = secret;
  field.parentElement.hidden = !secret;
  if (!secret) return;
  field.focus();
  field.select();
}

/** Has `act` get a form's fields and the value of the button that sent it, and then draws anew. */
function onAction(selector, act) {
  let button;
  find(selector).addEventListener("submit", (event) => (button = event.submitter?.value));
  onSubmit(find(selector), (fields) => act(fields, button).then(refresh));
}

onAction("#deadline", async ({ time, zone }, clear) => {
  await ask("PUT", "deadline", clear ? { time: null, zone: overview.zone } : { time, zone: zone.trim() });
  if (clear) deadline.time.value = "";
});

onAction("#extension", async ({ time }, clear) => {
  await ask("PUT", "extension", { entrant: chosen, time: clear ? null : time });
  if (clear) find("#extension").reset();
});

onAction("#withdrawal", () => ask("PUT", "withdrawal", { entrant: chosen, withdrawn: chosenRow().state !== "withdrawn" }));

onAction("#link", async (_, revoke) => {
  const entrant = chosen;
  const answer = await ask("POST", revoke ? "revocations" : "links", { entrant });
  if (entrant === chosen) reveal(find("#link input"), answer?.link ?? "");
});

onAction("#joining", async (_, close) => {
  reveal(find("#joining input"), (await ask(close ? "DELETE" : "POST", "join-code"))?.code ?? "");
});

const isPlatform = (kind) => ["canvas", "moodle"].includes(kind);

function drawMarkFields() {
  const fields = find("#grades fieldset");
  fields.hidden = fields.disabled = !isPlatform(find("#grades").elements.kind.value);
}

onAction("#grades", async ({ kind, points, measure }) => {
  const told = find('#grades [role="status"]');
  show(told);
  const which = isPlatform(kind) ? { platform: kind, measure, points: points || null } : { decimal_comma: kind === "comma" };
  const { file, text, warnings, notes } = await ask("POST", "grades", which);
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  el("a", { href, download: file }).click();
  const provisional = warnings.length > 0 && el("p", {}, el("strong", {}, "These grades are not final."));
  show(told, provisional, [...warnings, ...notes, `The file is ${file}.`].map((line) => el("p", {}, line)));
});

function turnTo(number) {
  page = number;
  drawEntrants();
}

state.append(...["", ...Object.keys(STATES)].map((value) => el("option", { value })));
for (const field of [state, search]) field.addEventListener("input", () => turnTo(0));
find("#previous").addEventListener("click", () => turnTo(page - 1));
find("#next").addEventListener("click", () => turnTo(page + 1));
find("#grades").addEventListener("change", drawMarkFields);
dialog.addEventListener("close", () => buttonOf(chosen).focus());
drawMarkFields();

async function keepLooking() {
  if (!overview || !document.hidden) await refresh();
  setTimeout(keepLooking, LOOK_MS);
}
keepLooking();
