// Has a file read again as soon as a choice changes, and shows the server's page in place.

const PAUSE_MS = 300;
const main = document.querySelector("main");
const changed = new Set(); // since the last request left
let busy = false;

async function pageAfter(form) {
  const body = new URLSearchParams(new FormData(form));
  body.set("action", "read");
  let reply = await fetch(location.href, { method: "POST", body });
  for (;;) {
    if (!reply.ok || reply.url !== location.href.split("#")[0]) return null;
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (!page.querySelector("[data-waiting]")) return page;
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    reply = await fetch(location.href);
  }
}

// Another sheet has other columns under the same names.
function twinOf(control) {
  const twin = control.id && document.getElementById(control.id);
  return twin && twin.dataset.column === control.dataset.column ? twin : null;
}

function show(page) {
  const focused = document.activeElement;
  const top = focused.getBoundingClientRect().top;
  const scrolled = [...main.querySelectorAll(".scrolls")].map((box) => box.scrollLeft);
  const open = [...main.querySelectorAll("details")].map((fold) => fold.open);
  for (const notice of page.querySelectorAll("[autofocus]")) notice.removeAttribute("autofocus");
  document.title = page.title;
  main.replaceChildren(...page.querySelector("main").childNodes);
  main.querySelectorAll(".scrolls").forEach((box, at) => (box.scrollLeft = scrolled[at] ?? 0));
  main.querySelectorAll("details").forEach((fold, at) => (fold.open ||= open[at]));
  for (const control of [...changed]) {
    changed.delete(control);
    const twin = twinOf(control);
    if (twin) changed.add(Object.assign(twin, { value: control.value, checked: control.checked }));
  }
  const twin = twinOf(focused);
  twin?.focus({ preventScroll: true });
  if (twin) scrollBy(0, twin.getBoundingClientRect().top - top);
}

const isChoice = (control) => control.closest("[data-rereads]");

async function reread() {
  busy = true;
  while ([...changed].some(isChoice)) {
    const { form } = [...changed].find(isChoice);
    changed.clear();
    document.getElementById("rereading").textContent = "Reading again…";
    // What is on the page is out of date, so nothing may go on from it.
    for (const button of form.querySelectorAll("button")) button.disabled = true;
    const page = await pageAfter(form).catch(() => null);
    if (!page) {
      for (const button of form.querySelectorAll("button")) button.disabled = false;
      form.requestSubmit(form.querySelector("[value=read]"));
      break;
    }
    show(page);
  }
  busy = false;
}

document.documentElement.classList.add("scripted");
main.addEventListener("input", ({ target }) => busy && changed.add(target));
main.addEventListener("change", ({ target }) => {
  if (!isChoice(target)) return;
  changed.add(target);
  if (!busy) reread();
});
