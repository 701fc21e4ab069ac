// @ts-check
// Which student is on the screen, and drawing their pane again without disturbing the marker.

import { all, element, localTime, make, showLoadError } from "./dom.js";
import { markCurrent } from "./list.js";
import { drafts, keepDrafts, showWaiting } from "./marks.js";
import { keepDraft } from "./outbox.js";
import { ask } from "./server.js";
import { nameOf, state } from "./state.js";
import { holdKeys, releaseKeys, takeKeys } from "./typeahead.js";

/** Counts the requests for a pane, so that an answer that a later one has overtaken is dropped. */
let latestRequest = 0;
/** The pane as the grader sent it, or empty while the student is loading. */
let drawn = "";

/** @type {() => boolean} */
export const isLoaded = () => Boolean(drawn);

/** @type {(key: string) => void} The last student's pane goes at once, so that no key can reach it. */
export function open(key) {
  keepDrafts();
  state.shown = key;
  drawn = "";
  const heading = make("div", "", "who");
  heading.append(make("h2", nameOf(key)), make("p", "Loading…", "quiet"));
  element("student").replaceChildren(heading);
  markCurrent();
  holdKeys();
  void loadPane();
}

/** @type {() => void} Keys that wait for the student on the screen must never reach another. */
export function abandonKeys() {
  const typed = takeKeys();
  if (typed) keepDraft({ student: state.shown, words: `The keys ${typed}`, actions: [] }, "they were pressed before the student was shown");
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
    if (!drawn) abandonKeys();
  }
  releaseKeys();
}

/** @type {(html: string) => void} */
function draw(html) {
  const isNewStudent = !drawn;
  const restore = isNewStudent ? scrollToMistake : remember();
  // The grader's templates have escaped it.
  element("student").innerHTML = html;
  drawn = html;
  all("time").forEach((time) => (time.textContent = localTime(time.getAttribute("datetime") ?? "")));
  showWaiting(isNewStudent);
  restore();
}

/** @type {() => void} */
function scrollToMistake() {
  const code = document.querySelector(".code");
  const wrong = document.querySelector(".wrong");
  if (!code || !wrong || code.querySelector(".doubt, .warning")) return;
  code.scrollTo({ top: wrong.getBoundingClientRect().top - code.getBoundingClientRect().top - code.clientHeight / 2 });
}

/** @type {() => () => void} Returns what puts back the places, the drafts and the caret. */
function remember() {
  const scrolled = ["main", ".code", ".side"].map((selector) => ({ selector, top: document.querySelector(selector)?.scrollTop ?? 0 }));
  const opened = all("main details[open][id]").map((details) => details.id);
  const focused = element("student").contains(document.activeElement) ? document.activeElement : null;
  const inUse = all(".setter").filter((form) => drafts().includes(form) || (focused instanceof HTMLInputElement && form.contains(focused)));
  const caret = focused instanceof HTMLInputElement ? [focused.selectionStart, focused.selectionEnd] : [];
  return () => {
    opened.forEach((id) => document.getElementById(id)?.setAttribute("open", ""));
    // A form in use stays as it was, with its token. So a change that came in meanwhile is a conflict when it is saved.
    inUse.forEach((form) => document.getElementById(form.id)?.replaceWith(form));
    scrolled.forEach(({ selector, top }) => document.querySelector(selector)?.scrollTo({ top }));
    if (focused?.id) document.getElementById(focused.id)?.focus({ preventScroll: true });
    if (focused instanceof HTMLInputElement) focused.setSelectionRange(caret[0], caret[1]);
  };
}
