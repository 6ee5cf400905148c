// Takes a work-up's turns without leaving the page, so the focus and whatever is typed stay put.

const FIRST_LOOK_MS = 200;
const SLOWEST_LOOK_MS = 1000;
const WAIT_MS = 15000;

const card = document.querySelector(".work-up");
const [exchanges, standing, moves, refusal, unreached] = ["exchanges", "standing", "moves", "refusal", "unreached"].map(
  (id) => document.getElementById(id),
);
let isSending = false;
let looking;

const isWaiting = () => standing.querySelector("[data-waiting]");

// Resolves to the page as the server now has it, or to nothing if that cannot be reached.
async function fetched(options) {
  try {
    const reply = await fetch(location.pathname, { ...options, signal: AbortSignal.timeout?.(WAIT_MS) });
    if (reply.status >= 500) return null;
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const isSameCase = new URL(reply.url).pathname === location.pathname && page.getElementById("standing");
    if (isSameCase) return page;
    location.replace(location.pathname); // They are signed out, or the case is no longer theirs.
  } catch {
    // The caller says so, or looks again.
  }
  return null;
}

// Only what is new is touched, so a screen reader says only that.
function takeChanges(here, there) {
  const changed = [...there.children].filter((each, place) => {
    const old = here.children[place];
    if (old?.textContent === each.textContent) return false;
    if (old) old.replaceWith(each);
    else here.append(each);
    return true;
  });
  return changed.length > 0;
}

function show(page) {
  const next = page.querySelector("[id][autofocus]")?.id;
  const [isNews] = [exchanges, standing].map((here) => takeChanges(here, page.getElementById(here.id)));
  const wasHidden = moves.hidden;
  moves.hidden = page.getElementById("moves").hidden;
  for (const turn of moves.querySelectorAll("[name=turn]")) turn.value = exchanges.children.length;
  const isToMove = moves.hidden !== wasHidden || document.activeElement === document.body;
  if (isToMove && !document.activeElement.closest("#entries")) document.getElementById(next)?.focus();
  if (isNews) {
    document.activeElement.closest("form")?.scrollIntoView({ block: "nearest" });
    exchanges.lastElementChild.scrollIntoView({ block: "nearest" });
  }
}

function lookAgainIfWaiting(delay = FIRST_LOOK_MS) {
  clearTimeout(looking);
  if (isWaiting()) looking = setTimeout(look, delay, Math.min(delay * 1.5, SLOWEST_LOOK_MS));
}

async function look(nextDelay) {
  const turns = exchanges.children.length;
  const page = await fetched();
  if (page && !isSending && turns === exchanges.children.length) show(page);
  lookAgainIfWaiting(nextDelay);
}

async function takeTurn(form, button) {
  const body = new URLSearchParams(new FormData(form));
  body.set(button.name, button.value);
  isSending = true;
  const page = await fetched({ method: "POST", body });
  isSending = false;
  const problem = page?.querySelector(".notice.error p")?.textContent;
  unreached.hidden = Boolean(page);
  Object.assign(refusal, { hidden: !problem, textContent: problem ?? "" });
  if (!page || problem) return (page ? refusal : unreached).scrollIntoView({ block: "nearest" });
  for (const input of form.querySelectorAll("[type=checkbox]")) input.checked = false;
  for (const input of form.querySelectorAll("[type=text]")) {
    const sent = body.get(input.name); // They may have typed on since.
    if (input.value.startsWith(sent)) input.value = input.value.slice(sent.length);
  }
  show(page);
  lookAgainIfWaiting();
}

document.documentElement.classList.add("scripted");
card.addEventListener("submit", (event) => {
  if (event.target.id === "entries") return;
  event.preventDefault();
  if (!isSending && !isWaiting()) takeTurn(event.target, event.target.querySelector("button"));
});
// The second click of a double one would cost a turn, or land on a button that has just moved there.
card.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());
document.addEventListener("visibilitychange", () => document.hidden || look());
lookAgainIfWaiting();
