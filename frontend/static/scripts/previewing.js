// Keeps the form editor's preview in step with what is typed. The server renders it.

const PAUSE_MS = 250;
const form = document.querySelector("[data-previewed]");
let timer;
let underWay;

async function refresh() {
  underWay?.abort();
  underWay = new AbortController();
  const body = new URLSearchParams(new FormData(form));
  body.set("action", "live");
  try {
    const options = { method: "POST", body, redirect: "error", signal: underWay.signal };
    const reply = await fetch(location.pathname, options);
    if (reply.ok) document.getElementById("preview").innerHTML = await reply.text();
  } catch {
    // The last preview stays, and the next change tries again.
  }
}

// A choice stays only while its words are still on offer. The first and last entries are fixed.
function offerPoints(textarea) {
  const options = textarea.value.split("\n").map((line) => line.trim()).filter(Boolean);
  for (const select of textarea.closest("details").querySelectorAll("[data-points]")) {
    const isOffered = (_, place) => select.dataset.points === "all" || [0, options.length - 1].includes(place);
    const chosen = (select.dataset.chosen ??= select.value);
    const named = (text) =>
      select.dataset.points === "all" && /^[-+−]?[0-9.,]+$/.test(text) ? `${text} (of ${options.length} points)` : text;
    const points = options.filter(isOffered).map(named).map((text) => new Option(text, text));
    select.replaceChildren(select.firstElementChild, ...points, select.lastElementChild);
    select.value = chosen;
    select.selectedIndex = Math.max(select.selectedIndex, 0);
  }
}

document.documentElement.classList.add("scripted");
form.addEventListener("input", ({ target }) => {
  if (target.name.endsWith("-options")) offerPoints(target);
  else delete target.dataset.chosen;
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE_MS);
});
