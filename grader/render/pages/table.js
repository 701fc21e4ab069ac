// @ts-check
"use strict";

const table = /** @type {HTMLTableElement} */ (document.getElementById("marks"));
const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const shown = /** @type {HTMLElement} */ (document.getElementById("shown"));
const attention = document.getElementById("attention-list");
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

/**
 * A row is shown if it has each word, in any order: a gradebook may put the surname first.
 * @returns {void}
 */
function filter() {
  const words = folded(search.value).split(/[\s,]+/);
  for (const row of rows) {
    const text = folded([...row.cells].map((cell) => cell.textContent).join(" "));
    row.hidden = !words.every((word) => text.includes(word));
  }
  shown.textContent = String(rows.filter((row) => !row.hidden).length);
}

/** @typedef {{ column: number, direction: number }} Sort */
/**
 * @typedef {object} View It is kept in this page's entry in the history, so that Back finds the page as it was left.
 * @property {string} search
 * @property {Sort[]} sorts The earliest first, since each decides the ties of the next.
 * @property {{ page: number, attention: number }} [scrolled] Where things were when a link was followed.
 */

/** @type {View} */
let view = { search: "", sorts: [], ...history.state };

/**
 * @param {Partial<View>} change
 * @returns {void}
 */
function remember(change) {
  view = { ...view, ...change };
  history.replaceState(view, "");
}

headings.forEach((heading, column) =>
  heading.addEventListener("click", () => {
    const last = view.sorts.at(-1);
    const direction = last?.column === column ? -last.direction : 1;
    sortBy(heading, direction);
    remember({ sorts: [...view.sorts.filter((sort) => sort.column !== column), { column, direction }] });
  }),
);
search.addEventListener("input", () => {
  filter();
  remember({ search: search.value });
});
document.addEventListener("click", (event) => {
  if (event.target instanceof Element && event.target.closest("a")) {
    remember({ scrolled: { page: scrollY, attention: attention?.scrollTop ?? 0 } });
  }
});
// A link within the page makes a new entry.
addEventListener("hashchange", () => remember({ scrolled: undefined }));
addEventListener("pageshow", () => {
  if (!view.scrolled) return;
  attention?.scrollTo({ top: view.scrolled.attention });
  scrollTo({ top: view.scrolled.page });
  remember({ scrolled: undefined });
});

search.value = view.search;
for (const { column, direction } of view.sorts) {
  if (headings[column]) sortBy(headings[column], direction);
}
filter();
