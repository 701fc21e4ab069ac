// @ts-check
// Which student is on the screen, and drawing their pane again without disturbing the marker.

import { all, element, localTime, make, showLoadError } from "./dom.js";
import { markCurrent } from "./list.js";
import { drafts, keepDrafts, resetCursor, showWaiting } from "./marks.js";
import { keepDraft } from "./outbox.js";
import { ask } from "./server.js";
import { nameOf, state } from "./state.js";
import { holdKeys, releaseKeys, takeKeys } from "./typeahead.js";

/** Counts the requests for a pane, so that an answer that a later one has overtaken is dropped. */
let latestRequest = 0;
/** This is false while the student on the screen is loading. */
let isDrawn = false;

/** @type {() => boolean} */
export const isLoaded = () => isDrawn;

/**
 * Starts to show a student. The last student's pane is removed at once, so that no key can reach it.
 * @type {(key: string) => void}
 */
export function open(key) {
  keepDrafts();
  state.shown = key;
  isDrawn = false;
  const heading = make("div", "", "who");
  heading.append(make("h2", nameOf(key)), make("p", "Loading…", "quiet"));
  element("student").replaceChildren(heading);
  markCurrent();
  holdKeys();
  void loadPane();
}

/**
 * Drops the keys that wait for the student on the screen, so that they never reach another, and tells the
 * marker.
 * @type {() => void}
 */
export function abandonKeys() {
  const typed = takeKeys();
  if (!typed) return;
  const change = { student: state.shown, words: `The keys ${typed}`, actions: [] };
  keepDraft(change, "they were pressed before the student was shown");
}

/** @type {() => Promise<void>} */
export async function loadPane() {
  const request = ++latestRequest;
  try {
    const html = await (await ask(`student/${state.shown}`)).text();
    if (request !== latestRequest) return;
    draw(html);
  } catch (error) {
    if (request !== latestRequest) return;
    showLoadError(error);
    if (!isDrawn) abandonKeys();
  }
  releaseKeys();
}

/** @type {(html: string) => void} */
function draw(html) {
  const isNewStudent = !isDrawn;
  const restore = isNewStudent ? scrollToMistake : remember();
  // The grader's templates have escaped every text in this HTML.
  element("student").innerHTML = html;
  isDrawn = true;
  for (const time of all("time")) time.textContent = localTime(time.getAttribute("datetime") ?? "");
  showWaiting();
  if (isNewStudent) resetCursor();
  restore();
}

/**
 * Scrolls the first blamed line to the middle, unless that would hide a conflict or a warning above the code.
 * @type {() => void}
 */
function scrollToMistake() {
  const code = document.querySelector(".code");
  const wrong = document.querySelector(".wrong");
  if (!code || !wrong || code.querySelector(".conflict-card, .warning")) return;
  const offset = wrong.getBoundingClientRect().top - code.getBoundingClientRect().top;
  code.scrollTo({ top: offset - code.clientHeight / 2 });
}

/**
 * Notes the scroll positions, open details, unsaved forms and caret. Returns a function that puts them back once
 * the pane has been drawn again.
 * @type {() => () => void}
 */
function remember() {
  const scrolled = ["main", ".code", ".side"].map((selector) => ({
    selector,
    top: document.querySelector(selector)?.scrollTop ?? 0,
  }));
  const openedIds = all("main details[open][id]").map((details) => details.id);
  const focused = element("student").contains(document.activeElement) ? document.activeElement : null;
  const focusedInput = focused instanceof HTMLInputElement ? focused : null;
  const selectionStart = focusedInput?.selectionStart ?? null;
  const selectionEnd = focusedInput?.selectionEnd ?? null;
  const unsaved = drafts();
  const formsInUse = all(".setter").filter((form) => unsaved.includes(form) || form.contains(focusedInput));
  return () => {
    for (const id of openedIds) document.getElementById(id)?.setAttribute("open", "");
    // A form in use keeps its old token, so a change that came in meanwhile is a conflict when the form is saved.
    for (const form of formsInUse) document.getElementById(form.id)?.replaceWith(form);
    for (const { selector, top } of scrolled) document.querySelector(selector)?.scrollTo({ top });
    if (focused?.id) document.getElementById(focused.id)?.focus({ preventScroll: true });
    focusedInput?.setSelectionRange(selectionStart, selectionEnd);
  };
}
