// Saves the form as it is filled in, and counts active time.
//
// A change stays in this browser's storage only until the server has it. Only changed fields are
// sent, so a stale tab cannot undo what was entered elsewhere.

const PREFIX = "annotate-unsent:";
const KEPT_MS = 7 * 24 * 3600 * 1000;
const PAUSE_MS = 500;
const RETRY_MS = 3000;
const WAIT_MS = 15000;
const IDLE_MS = 120 * 1000;
const NOTHING = { at: 0, fields: {} };
const MARKS = ["side", "quote", "near", "tag", "comment"].map((column) => `mark-${column}`);

// From the cookie, since signing in again makes the page's own token stale.
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
const namesIn = (form) => [...form.querySelectorAll(".question [name]")].map((input) => input.name).concat(MARKS);
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function stored(address) {
  try {
    const entry = JSON.parse(localStorage.getItem(PREFIX + address));
    return entry && Date.now() - entry.at < KEPT_MS ? entry : NOTHING;
  } catch {
    return NOTHING;
  }
}

function store(address, { at, fields }) {
  try {
    if (!Object.keys(fields).length) localStorage.removeItem(PREFIX + address);
    else localStorage.setItem(PREFIX + address, JSON.stringify({ at, fields }));
  } catch {
    // Storage is off or full. The page still holds the entries, and keeps trying the server.
  }
}

function withoutSent(fields, sent) {
  return Object.fromEntries(Object.entries(fields).filter(([name, v]) => !same(v, sent[name])));
}

// Resolves to the server's reply, or to why there is none.
async function send(address, { at, fields }, extra = {}) {
  const age = Math.round((Date.now() - at) / 1000); // so that old changes do not replace newer ones
  const body = new URLSearchParams({ csrfmiddlewaretoken: csrfToken(), age, ...extra });
  for (const [name, values] of Object.entries(fields)) {
    body.append("changed", name);
    for (const value of values) body.append(name, value);
  }
  try {
    const keepalive = body.toString().length < 30000; // Browsers refuse to keep a large one alive.
    const signal = AbortSignal.timeout?.(WAIT_MS);
    const reply = await fetch(address, { method: "POST", body, keepalive, signal, redirect: "manual" });
    if (reply.type === "opaqueredirect" || reply.status === 403) return { state: "signed-out" };
    if (reply.status === 404 || reply.status === 409) return { state: "gone" };
    const answer = await reply.json();
    const left = stored(address);
    store(address, { at: left.at, fields: withoutSent(left.fields, fields) });
    return answer;
  } catch {
    return { state: "offline" };
  }
}

function sendLeftovers(except) {
  let addresses = [];
  try {
    addresses = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  } catch {
    // Storage is off.
  }
  for (const address of addresses.map((key) => key.slice(PREFIX.length))) {
    if (address === except) continue;
    if (stored(address) !== NOTHING) send(address, stored(address));
    else store(address, NOTHING);
  }
}

function activeTimer() {
  let seconds = 0;
  let lastInput = performance.now();
  let lastTick = lastInput;
  for (const type of ["keydown", "pointerdown", "pointermove", "scroll", "input"]) {
    addEventListener(type, () => (lastInput = performance.now()), { capture: true, passive: true });
  }
  const tick = () => {
    const now = performance.now();
    // A long gap between ticks means that the computer slept.
    if (!document.hidden && now - lastInput < IDLE_MS) seconds += Math.min(now - lastTick, 2000) / 1000;
    lastTick = now;
  };
  setInterval(tick, 1000);
  return {
    take() {
      tick();
      const taken = seconds;
      seconds = 0;
      return taken;
    },
    giveBack: (taken) => (seconds += taken),
  };
}

function fillIn(form, fields, names) {
  const now = new FormData(form);
  const differing = names.filter((name) => !same(now.getAll(name), fields[name] ?? []));
  for (const input of form.querySelectorAll(".question [name]")) {
    if (!differing.includes(input.name)) continue;
    const values = fields[input.name] ?? [];
    if (input.matches("[type=radio], [type=checkbox]")) input.checked = values.includes(input.value);
    else input.value = values[0] === "cannot_judge" ? "" : (values[0] ?? "");
  }
  const marks = differing.some((name) => MARKS.includes(name)) ? fields : null;
  form.dispatchEvent(new CustomEvent("restored", { detail: { marks } }));
}

function keepDraft(form) {
  const address = form.dataset.draft;
  const timer = activeTimer();
  let { at, fields: unsent } = stored(address);
  let state = "saved";
  let queue = Promise.resolve();
  let waiting;
  let leaving = false;

  function show(next) {
    state = next;
    for (const note of document.querySelectorAll("[data-draft-state]")) {
      note.hidden = note.dataset.draftState !== next;
    }
  }

  async function exchange() {
    const sent = unsent;
    const seconds = timer.take();
    const reply = await send(address, { at, fields: sent }, { active: seconds.toFixed(1) });
    if (reply.draft) {
      unsent = withoutSent(unsent, sent);
      if (reply.state === "saved") fillIn(form, reply.draft, namesIn(form).filter((n) => !(n in unsent)));
    } else {
      timer.giveBack(seconds);
      if (reply.state !== "gone") later(RETRY_MS);
    }
    const isNews = reply.state !== "saved" || state !== "saved" || Object.keys(sent).length;
    if (isNews) show(reply.state === "saved" && Object.keys(unsent).length ? "saving" : reply.state);
  }

  function sync() {
    clearTimeout(waiting);
    return (queue = queue.then(() => leaving || exchange()));
  }

  function later(delay) {
    clearTimeout(waiting);
    waiting = setTimeout(sync, delay);
  }

  form.addEventListener("input", ({ target }) => {
    const names = target.closest(".marks") ? MARKS : target.name ? [target.name] : [];
    if (!names.length) return;
    const now = new FormData(form);
    const changes = Object.fromEntries(names.map((name) => [name, now.getAll(name)]));
    unsent = { ...unsent, ...changes };
    at = Date.now();
    store(address, { at, fields: { ...stored(address).fields, ...changes } });
    leaving = false;
    if (state === "saved") show("saving");
    later(PAUSE_MS);
  });

  form.addEventListener("unsent", sync);
  form.addEventListener("submit", () => {
    form.elements.csrfmiddlewaretoken.value = csrfToken();
    const active = form.elements.active ?? form.appendChild(document.createElement("input"));
    const seconds = Number(active.value) + timer.take();
    Object.assign(active, { type: "hidden", name: "active", value: seconds.toFixed(1) });
    leaving = true;
  });

  // Going out of sight sends what is left; coming back fetches what was entered elsewhere.
  document.addEventListener("visibilitychange", sync);
  addEventListener("online", sync);
  addEventListener("pageshow", ({ persisted }) => {
    leaving = false;
    if (persisted) sync();
  });
  if (Object.keys(unsent).length) {
    fillIn(form, unsent, Object.keys(unsent));
    sync();
  }
}

// A decision, an undo or a correction has no draft on the server. It outlives a reload, and Back.
// One that can be cancelled begins afresh in every other case, or an abandoned change would be saved.
function keepInThisTab(form) {
  const key = PREFIX + location.pathname;
  try {
    const cancel = form.querySelector("[data-cancel]");
    cancel?.addEventListener("click", () => sessionStorage.removeItem(key));
    if (cancel && performance.getEntriesByType("navigation")[0]?.type === "navigate") sessionStorage.removeItem(key);
    const kept = JSON.parse(sessionStorage.getItem(key));
    if (kept) fillIn(form, kept, namesIn(form));
    form.addEventListener("input", () => {
      const now = new FormData(form);
      const fields = namesIn(form).map((name) => [name, now.getAll(name)]);
      sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(fields)));
    });
    form.addEventListener("submit", () => sessionStorage.removeItem(key));
  } catch {
    // Storage is off.
  }
}

// Stays on this page, and says so, rather than land on the browser's or a proxy's error page.
function sendOnlyIfReachable(form) {
  let asking = false;
  let reached = false;
  form.addEventListener("submit", async (event) => {
    if (reached) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (asking) return;
    asking = true;
    const options = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout?.(WAIT_MS) };
    reached = await fetch(import.meta.url, options).then((reply) => reply.ok, () => false);
    const note = document.querySelector("[data-unsent]");
    if (note) note.hidden = reached;
    if (!reached) note?.scrollIntoView({ block: "center" });
    if (reached) form.requestSubmit(event.submitter);
    else form.dispatchEvent(new Event("unsent"));
    asking = reached = false;
  });
}

const form = document.querySelector("form[data-answers]");
if (form) sendOnlyIfReachable(form);
sendLeftovers(form?.dataset.draft);
if (form?.dataset.draft) keepDraft(form);
else if (form) keepInThisTab(form);
