// Saves the form as it is filled in, counts active time, and counts a time limit down.
//
// A change stays in this browser's storage only until the server has it. Only changed fields are
// sent, so a stale tab cannot undo what was entered elsewhere.

const PREFIX = "annotate-unsent:";
const KEPT_PREFIX = "annotate-kept:";
const KEPT_MS = 7 * 24 * 3600 * 1000;
const PAUSE_MS = 500;
const RETRY_MS = 3000;
const WAIT_MS = 15000;
const IDLE_MS = 120 * 1000;
const LAST_SECONDS = 30;
const NOTHING = { at: 0, fields: {} };
const MARKS = ["side", "quote", "near", "tag", "comment"].map((column) => `mark-${column}`);

// From the cookie, since signing in again makes the page's own token stale.
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
// Consent is given afresh each time.
const inputsOf = (form) => [...form.querySelectorAll(".field [name]:not([name^=mark-], [name=accepted])")];
const namesIn = (form) => inputsOf(form).map((input) => input.name).concat(MARKS);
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
  for (const input of inputsOf(form)) {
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
  let isTimeUp = false;

  function show(next) {
    state = isTimeUp && ["saved", "saving", "gone"].includes(next) ? "expired" : next;
    for (const note of document.querySelectorAll("[data-draft-state]")) {
      note.hidden = note.dataset.draftState !== state;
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
  const clock = document.querySelector("[data-seconds-left]");
  if (clock) {
    countDown(clock, () => {
      isTimeUp = true;
      show(state);
    });
  }
  if (Object.keys(unsent).length) {
    fillIn(form, unsent, Object.keys(unsent));
    sync();
  }
}

// Any other form has no draft on the server, and is kept here until it is sent. One that can be
// cancelled outlives only a reload and Back, or an abandoned change would be saved.
function keepOnThisDevice(form) {
  const key = KEPT_PREFIX + location.pathname + (form.dataset.whose ?? "");
  try {
    for (const old of Object.keys(localStorage).filter((each) => each.startsWith(KEPT_PREFIX))) {
      if (Date.now() - JSON.parse(localStorage.getItem(old)).at > KEPT_MS) localStorage.removeItem(old);
    }
    const cancel = form.querySelector("[data-cancel]");
    const storage = cancel || form.dataset.whose ? sessionStorage : localStorage;
    const forget = () => storage.removeItem(key);
    cancel?.addEventListener("click", forget);
    if (cancel && performance.getEntriesByType("navigation")[0]?.type === "navigate") forget();
    const kept = JSON.parse(storage.getItem(key));
    if (kept) fillIn(form, kept.fields, Object.keys(kept.fields));
    const keep = () => {
      const now = new FormData(form);
      const fields = Object.fromEntries(namesIn(form).map((name) => [name, now.getAll(name)]));
      storage.setItem(key, JSON.stringify({ at: Date.now(), fields }));
    };
    form.addEventListener("input", keep);
    form.addEventListener("submit", ({ submitter }) => submitter?.name === "language" || forget());
    if (document.querySelector(".notice.error")) keep(); // The server has sent it back.
  } catch {
    // Storage is off.
  }
}

function isReachable() {
  const options = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout?.(WAIT_MS) };
  return fetch(import.meta.url, options).then((reply) => reply.ok, () => false);
}

// Stays on this page, and says so, rather than land on the browser's or a proxy's error page.
function sendOnlyIfReachable(form) {
  const notes = [...form.querySelectorAll("[data-unsent]")];
  let asking = false;
  let reached = false;
  let away = false;
  let watching;

  function say(what) {
    away = what === "away";
    for (const note of notes) note.hidden = note.dataset.unsent !== what;
    clearTimeout(watching);
    if (away) watching = setTimeout(lookAgain, RETRY_MS);
  }

  async function lookAgain() {
    const isBack = away && (await isReachable());
    if (away) say(isBack ? "back" : "away");
  }

  addEventListener("online", lookAgain);
  form.addEventListener("submit", async (event) => {
    if (reached) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (asking) return;
    asking = true;
    reached = await isReachable();
    say(reached ? null : "away");
    if (reached) form.requestSubmit(event.submitter);
    else {
      notes[0]?.scrollIntoView({ block: "center" });
      form.dispatchEvent(new Event("unsent"));
    }
    asking = reached = false;
  });
}

// By the wall clock, which goes on while the computer sleeps, as the server's does.
function countDown(clock, whenUp) {
  const end = Date.now() + 1000 * Number(clock.dataset.secondsLeft);
  const tick = () => {
    const left = Math.max(Math.ceil((end - Date.now()) / 1000), 0);
    clock.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
    clock.parentElement.classList.toggle("warning", left <= LAST_SECONDS);
    clock.parentElement.classList.toggle("running-out", left > 0 && left <= LAST_SECONDS);
    if (left) setTimeout(tick, (end - Date.now()) % 1000);
    else whenUp();
  };
  tick();
}

const form = document.querySelector("form#entries");
if (form) sendOnlyIfReachable(form);
sendLeftovers(form?.dataset.draft);
if (form?.dataset.draft) keepDraft(form);
else if (form) keepOnThisDevice(form);
