// Which questions are asked, which one is next, and the keys that answer it.

const form = document.querySelector("form[data-answers]");
const root = document.documentElement;
const toggle = document.querySelector("#use-keys") ?? document.createElement("input"); // A notice has none.
let current = null;

const asked = () => [...form.querySelectorAll(".question:not([hidden])")];
const typedIn = (question) => question.querySelector("textarea, input[type=text]");
const isChecklist = (question) => question.querySelector("[type=checkbox]") && !typedIn(question);
const isAnswered = (question) => question.querySelector(":checked") || typedIn(question)?.value.trim();
const isOwed = (question) => "required" in question.dataset && !isChecklist(question) && !isAnswered(question);

function applyConditions() {
  for (const question of form.querySelectorAll(".question[data-after]")) {
    const trigger = document.getElementById(question.dataset.after);
    const values = JSON.parse(question.dataset.values);
    const chosen = [...trigger.querySelectorAll(":checked")].some((input) => values.includes(input.value));
    question.hidden = trigger.hidden || !chosen;
  }
}

function setCurrent(question) {
  current?.classList.remove("current");
  (current = question)?.classList.add("current");
}

function goTo(question) {
  setCurrent(question);
  (typedIn(question) ?? question).focus({ preventScroll: true });
  question.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// A checklist may rightly be left empty, so it is a stop on the way and is never owed.
function nextStop() {
  const questions = asked();
  const later = questions.slice(questions.indexOf(current) + 1);
  return later.find((q) => isOwed(q) || isChecklist(q)) ?? questions.find(isOwed);
}

// It may be below the fold, scrolled out of its pane, or under the pinned case.
function isInView(question) {
  const { left, width, top, bottom } = question.getBoundingClientRect();
  const heights = [top + 4, (top + bottom) / 2, bottom - 4];
  return heights.some((y) => question.contains(document.elementFromPoint(left + width / 2, y)));
}

// With no question in view, someone who is reading the answers can still give the next one.
function turnToWhatIsInView() {
  if (current && isInView(current)) return;
  const inView = asked().filter((question) => isInView(question) && !typedIn(question));
  setCurrent(inView.find(isOwed) ?? inView[0] ?? current);
}

// A checklist has been passed if anything after it is answered.
function firstStop() {
  const questions = asked();
  const isAhead = (place) => !questions.slice(place).some(isAnswered);
  return questions.find((q, place) => isOwed(q) || (isChecklist(q) && isAhead(place))) ?? questions[0];
}

function choose(number) {
  const option = current?.querySelectorAll("[type=radio], [type=checkbox]")[number - 1];
  if (!option) return;
  option.click();
  if (option.type === "checkbox") return goTo(current);
  const next = nextStop();
  if (next) goTo(next);
  else form.querySelector("[data-submit]").focus();
}

function goOn() {
  const next = current && isOwed(current) ? current : nextStop();
  if (next) goTo(next);
  else if (asked().some(isAnswered) || !asked().length) form.requestSubmit();
  else form.querySelector("[data-submit]").focus(); // A stray Enter must not send an empty checklist.
}

function step(by) {
  const questions = asked();
  const next = questions[questions.indexOf(current) + by];
  if (next) goTo(next);
}

function onKey(event) {
  const { key, target } = event;
  if (event.isComposing || event.altKey || document.querySelector("dialog[open]")) return;
  const typing = target.matches("textarea, select, input[type=text]");
  const modified = event.ctrlKey || event.metaKey;
  let action;
  if (key === "Enter" && modified) action = () => form.requestSubmit();
  else if (key === "Escape" && typing) action = () => target.closest("[tabindex]").focus();
  else if (modified || !toggle.checked) return;
  else if (key === "Enter") action = target.matches("a, button, summary, textarea, select") ? null : goOn;
  else if (typing) return;
  else if (key === "j" || key === "k") action = () => step(key === "j" ? 1 : -1);
  else {
    // Any button or link can name its key. The tags of a selected passage take the digits.
    const named = [...document.querySelectorAll("[data-key]")].find(
      (element) => element.dataset.key === key.toLowerCase() && !element.closest("[hidden]"),
    );
    if (!named && /^[0-9]$/.test(key)) turnToWhatIsInView();
    if (named) action = () => (named.matches("textarea, .reading") ? named.focus() : named.click());
    else if (/^[0-9]$/.test(key) && current && typedIn(current)) typedIn(current).focus(); // and is typed
    else if (/^[1-9]$/.test(key)) action = () => choose(Number(key));
  }
  // A key that is held down must not answer the next item too.
  if (action || (key === "Enter" && event.repeat && !typing)) event.preventDefault();
  if (action && !event.repeat) action();
}

function rememberKeys() {
  root.classList.toggle("keys", toggle.checked);
  try {
    localStorage.setItem("annotate-keys", toggle.checked);
  } catch {
    // Storage is off, so the choice lasts for this page.
  }
}

if (form) {
  root.classList.add("scripted");
  try {
    toggle.checked = localStorage.getItem("annotate-keys") !== "false";
  } catch {
    // As above.
  }
  rememberKeys();
  toggle.addEventListener("change", rememberKeys);
  applyConditions();
  setCurrent(firstStop());
  turnToWhatIsInView();
  form.addEventListener("input", applyConditions);
  form.addEventListener("restored", applyConditions);
  form.addEventListener("focusin", ({ target }) => setCurrent(target.closest(".question") ?? current));
  document.addEventListener("keydown", onKey);
}

// With this field, the next item is the reply itself, and its page then takes its own address.
if (form?.dataset.draft) {
  const address = form.getAttribute("action");
  const showing = { type: "hidden", name: "showing", value: address.split("/").at(-2) };
  form.append(Object.assign(document.createElement("input"), showing));
  history.replaceState(null, "", address);
}
