// Keys that follow the links to the next case and the one before.
"use strict";
{
  const LINKS = { j: "next", ArrowRight: "next", k: "prev", ArrowLeft: "prev" };
  document.documentElement.classList.add("keys");
  document.addEventListener("keydown", (event) => {
    const isChord = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    // In a field or a table that scrolls, the keys have work of their own.
    if (isChord || event.target.closest("input, select, textarea, .scrolls")) return;
    if (Object.hasOwn(LINKS, event.key)) document.querySelector(`a[rel="${LINKS[event.key]}"]`)?.click();
  });
}
