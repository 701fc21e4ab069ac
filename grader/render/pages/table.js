// @ts-check
"use strict";

const table = /** @type {HTMLTableElement} */ (document.getElementById("marks"));
const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const shown = /** @type {HTMLElement} */ (document.getElementById("shown"));
/** @type {HTMLTableRowElement[]} */
const rows = [...table.tBodies[0].rows];
/** @type {HTMLTableCellElement[]} */
const headings = [...table.rows[0].cells];
/** @type {Intl.Collator} */
const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * Without letter case or accents, so that a name is found as it is typed.
 * @param {string} text
 * @returns {string}
 */
function folded(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

/**
 * @param {HTMLTableCellElement} heading
 * @returns {void}
 */
function sortBy(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  /** @type {(row: HTMLTableRowElement) => string} */
  const text = (row) => row.cells[heading.cellIndex].textContent ?? "";
  // An empty mark sorts below zero.
  /** @type {(row: HTMLTableRowElement) => number} */
  const mark = (row) => (Number.isNaN(Number(text(row))) ? -1 : Number(text(row)));
  const numeric = heading.classList.contains("number");
  rows.sort((a, b) => direction * (numeric ? mark(a) - mark(b) : collator.compare(text(a), text(b))));
  table.tBodies[0].append(...rows);
  headings.forEach((other) => (other.ariaSort = null));
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
}

/** @returns {void} */
function filter() {
  const wanted = folded(search.value.trim());
  rows.forEach((row) => (row.hidden = !folded(row.textContent ?? "").includes(wanted)));
  shown.textContent = String(rows.filter((row) => !row.hidden).length);
}

headings.forEach((heading) => heading.addEventListener("click", () => sortBy(heading)));
search.addEventListener("input", filter);
