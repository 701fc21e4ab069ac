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
 * @param {number} direction
 * @returns {void}
 */
function sortBy(heading, direction) {
  /** @type {(row: HTMLTableRowElement) => string} */
  const text = (row) => row.cells[heading.cellIndex].textContent ?? "";
  // An empty mark sorts below zero.
  /** @type {(row: HTMLTableRowElement) => number} */
  const mark = (row) => (Number.isNaN(Number(text(row))) ? -1 : Number(text(row)));
  const numeric = heading.classList.contains("number");
  rows.sort((a, b) => direction * (numeric ? mark(a) - mark(b) : collator.compare(text(a), text(b))));
  table.tBodies[0].append(...rows);
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
}

/** @returns {void} */
function filter() {
  const wanted = folded(search.value.trim());
  rows.forEach((row) => (row.hidden = !folded(row.textContent ?? "").includes(wanted)));
  shown.textContent = String(rows.filter((row) => !row.hidden).length);
}

/** @typedef {{ search: string, column: number, direction: number }} View */

/** @type {View} */
let view = { search: "", column: -1, direction: 1 };

/**
 * The view is kept in this page's entry in the history, so that Back finds the list as it was left.
 * @param {Partial<View>} change
 * @returns {void}
 */
function show(change) {
  view = { ...view, ...change };
  search.value = view.search;
  if (change.column !== undefined && headings[view.column]) sortBy(headings[view.column], view.direction);
  filter();
  history.replaceState(view, "");
}

headings.forEach((heading, column) =>
  heading.addEventListener("click", () => show({ column, direction: view.column === column ? -view.direction : 1 })),
);
search.addEventListener("input", () => show({ search: search.value }));
// A link within the page makes a new entry.
addEventListener("hashchange", () => show({}));
show(history.state ?? {});
