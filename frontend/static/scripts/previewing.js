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

document.documentElement.classList.add("scripted");
form.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE_MS);
});
