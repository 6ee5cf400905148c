// What a reader does to the material: marks a passage, zooms an image, switches between answers.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const field = (row, column) => row.querySelector(`[name=mark-${column}]`);
const toolbar = document.querySelector("#tags");
let selected = null;

// The same text as the server's: the answer's own words, without our labels between its turns.
function textNodes(answer) {
  return all("[data-text]", answer).flatMap((part) => {
    const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    return nodes;
  });
}

function selectedPassage() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const answer = range.startContainer.parentElement?.closest(".answer");
  if (!answer?.querySelector(".marks")) return null;
  let before = "";
  let quote = "";
  for (const node of textNodes(answer)) {
    if (range.intersectsNode(node)) {
      const start = node === range.startContainer ? range.startOffset : 0;
      before += node.data.slice(0, start);
      quote += node.data.slice(start, node === range.endContainer ? range.endOffset : undefined);
    } else if (!quote) before += node.data;
  }
  // Spreading a string counts code points, as the server does.
  const near = [...before].length + quote.length - quote.trimStart().length;
  return quote.trim() ? { marks: answer.querySelector(".marks"), quote: quote.trim(), near } : null;
}

function rangeOf(row) {
  const nodes = textNodes(row.closest(".answer"));
  const text = nodes.map((node) => node.data).join("");
  const quote = field(row, "quote").value.trim();
  const near = [...text].slice(0, Number(field(row, "near").value)).join("").length;
  const start = text.startsWith(quote, near) ? near : text.indexOf(quote);
  if (!quote || start < 0) return [];
  const range = new Range();
  let offset = 0;
  for (const node of nodes) {
    const end = start + quote.length - offset;
    if (start >= offset && start < offset + node.length) range.setStart(node, start - offset);
    if (end > 0 && end <= node.length) range.setEnd(node, end);
    offset += node.length;
  }
  return [range];
}

function highlight() {
  CSS.highlights?.set("marked", new Highlight(...all(".mark").flatMap(rangeOf)));
}

function addRow(marks, values = {}) {
  const row = marks.querySelector("template").content.firstElementChild.cloneNode(true);
  for (const [column, value] of Object.entries(values)) field(row, column).value = value;
  marks.querySelector(".rows").append(row);
  return row;
}

// The new mark floats over the page until it is left, so that the reader keeps their place.
function askForComment(row) {
  row.classList.add("fresh");
  field(row, "comment").focus({ preventScroll: true });
  row.addEventListener("focusout", ({ relatedTarget }) => {
    if (document.hasFocus() && !row.contains(relatedTarget)) row.classList.remove("fresh");
  });
  const finish = (event) => {
    event.preventDefault();
    event.stopPropagation();
    row.classList.remove("fresh");
    document.activeElement.blur();
  };
  row.querySelector("[data-done]").addEventListener("click", finish);
  row.addEventListener("keydown", (event) => {
    const ends = event.key === "Escape" || (event.key === "Enter" && event.target.matches("textarea"));
    if (ends && !event.isComposing && row.classList.contains("fresh")) finish(event);
  });
}

const changed = (marks) => marks.dispatchEvent(new Event("input", { bubbles: true }));

function restoreMarks(fields) {
  for (const row of all(".mark")) row.remove();
  (fields["mark-side"] ?? []).forEach((side, number) => {
    const columns = ["quote", "near", "tag", "comment"];
    const values = columns.map((column) => [column, fields[`mark-${column}`]?.[number] ?? ""]);
    addRow(document.getElementById(`marks-${side}`), Object.fromEntries(values));
  });
  highlight();
}

if (toolbar) {
  for (const spare of all(".marks details")) spare.remove(); // It stands in for this script.
  // The tags take the digits, so a selection that is out of sight or left behind must not count.
  const offerTags = () => {
    const box = (selected = selectedPassage()) && getSelection().getRangeAt(0).getBoundingClientRect();
    toolbar.hidden = !(box && box.bottom > 0 && box.top < innerHeight);
  };
  document.addEventListener("selectionchange", offerTags);
  addEventListener("scroll", offerTags, { capture: true, passive: true });
  addEventListener("focusin", ({ target }) => {
    if (selected && target.closest(".question")) getSelection().removeAllRanges();
  });
  toolbar.addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the selection.
  toolbar.addEventListener("click", ({ target }) => {
    const tag = target.closest("button")?.value;
    if (!tag || !selected) return;
    const { marks, quote, near } = selected;
    getSelection().removeAllRanges();
    toolbar.hidden = true;
    askForComment(addRow(marks, { quote, near, tag }));
    changed(marks);
  });
  for (const marks of all(".marks")) {
    marks.addEventListener("input", highlight);
    marks.addEventListener("click", ({ target }) => {
      if (target.closest("[data-add]")) field(addRow(marks), "quote").focus();
      else if (target.closest("[data-remove]")) {
        target.closest(".mark").remove();
        marks.querySelector("[data-add]").focus();
      } else return;
      changed(marks);
    });
  }
  document.querySelector("form[data-answers]").addEventListener("restored", ({ detail }) => {
    if (detail.marks) restoreMarks(detail.marks);
  });
  highlight();
}

const viewer = document.querySelector("#zoom");
if (viewer) {
  const image = viewer.querySelector("img");
  const frame = image.parentElement;
  const zoom = (factor) => {
    const middle = (scroll, shown, whole) => (scroll + shown / 2) / whole;
    const x = middle(frame.scrollLeft, frame.clientWidth, frame.scrollWidth);
    const y = middle(frame.scrollTop, frame.clientHeight, frame.scrollHeight);
    const width = Math.min(Math.max(image.width * factor, 100), 16000);
    Object.assign(image.style, { width: `${width}px`, maxWidth: "none", maxHeight: "none" });
    frame.scrollTo(x * frame.scrollWidth - frame.clientWidth / 2, y * frame.scrollHeight - frame.clientHeight / 2);
  };
  for (const link of all(".images a")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      image.src = link.href;
      image.style.cssText = "";
      viewer.showModal();
    });
  }
  for (const button of all("[data-zoom]", viewer)) {
    button.addEventListener("click", () => zoom(Number(button.dataset.zoom)));
  }
  viewer.querySelector("[data-close]").addEventListener("click", () => viewer.close());
}

const panes = document.querySelector(".panes");
if (panes) {
  const links = all(".switch a");
  const places = []; // how far each answer has been read
  const shown = () => Math.round(Math.abs(panes.scrollLeft) / panes.clientWidth);
  const mark = () => links.forEach((link, n) => link.setAttribute("aria-current", n === shown()));
  panes.addEventListener("scroll", mark, { passive: true });
  links.forEach((link, number) =>
    link.addEventListener("click", (event) => {
      event.preventDefault(); // so that Back leaves the page, and does not retrace the switches
      if (number === shown() || !link.offsetParent) return;
      places[shown()] = scrollY;
      panes.scrollLeft = number * panes.scrollWidth;
      const above = link.getBoundingClientRect().bottom + 8 - panes.getBoundingClientRect().top;
      scrollTo(0, places[number] ?? scrollY - Math.max(above, 0));
    }),
  );
  mark();
}
