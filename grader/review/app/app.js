// @ts-check
// The review's commands, and the keys and buttons that give them.

import { commentOnCause, commentOnLine, commentOnWhole, editComment, showLibrary, submitComment } from "./composer.js";
import { all, blur, data, dialog, element, field, say, showLoadError } from "./dom.js";
import { listed, neighbour, showList } from "./list.js";
import * as marks from "./marks.js";
import * as outbox from "./outbox.js";
import { abandonKeys, isLoaded, loadPane, open } from "./pane.js";
import { ask } from "./server.js";
import { state, studentWith } from "./state.js";
import { holdKeys, listenToKeys } from "./typeahead.js";

/** @typedef {import("./state.js").Student} Student */
/** @typedef {import("./typeahead.js").Key} Key */

/** How often the grader is asked whether another marker, an editor or a regrade has changed the class. */
const POLL_MILLISECONDS = 5000;

/** The cause that `c` follows from student to student. */
let followed = "";
/** Counts the requests for the class, so that an answer that a later one has overtaken is dropped. */
let latestRequest = 0;
/** The marker has pressed and clicked nothing since asking for an undo. */
let isWatchingUndo = false;

/** @type {() => Promise<void>} */
async function loadClass() {
  const request = ++latestRequest;
  const everyone = await (await ask("class")).json();
  if (request !== latestRequest) return;
  state.everyone = everyone;
  element("error").hidden = true;
  showList();
  outbox.showProblems();
}

/** @type {() => Promise<void>} */
async function refresh() {
  await Promise.all([loadClass().catch(showLoadError), loadPane()]);
}

/** @type {() => Promise<void>} */
async function refreshIfChanged() {
  const revision = await (await ask("revision")).json();
  if (revision !== state.everyone.revision || !element("error").hidden) await refresh();
}

/** @type {(key: string) => void} */
function go(key) {
  if (key === state.shown && isLoaded()) return;
  history.pushState(null, "", `#${key}`);
  open(key);
}

/** @type {(key: string) => void} For a move that no key made. */
function jump(key) {
  abandonKeys();
  go(key);
}

/** @type {(step: number, fits: (student: Student) => boolean, otherwise: string) => void} */
function move(step, fits, otherwise) {
  const next = neighbour(step, fits);
  if (!next) return say(otherwise);
  if (element("status").textContent !== "Saving…") say("");
  go(next.key);
}

/** @type {Record<string, (from?: HTMLElement) => void>} These need no student's pane. */
const classCommands = {
  next: () => move(1, () => true, "There is nobody else."),
  previous: () => move(-1, () => true, "There is nobody else."),
  unmarked: () => move(1, (student) => !student.done && !outbox.waitingFor(student.key).length, "Nobody else is unmarked."),
  open: (from) => go(data(from, "student")),
  search() {
    field("search").focus();
    field("search").select();
  },
  whole() {
    state.showsWholeClass = !state.showsWholeClass;
    showList();
  },
  undo() {
    isWatchingUndo = true;
    outbox.undo();
  },
  hide() {
    field("search").value = "";
    ask("blind", !state.everyone.is_blind).then(refresh, showLoadError);
  },
  keys: () => dialog("keys").showModal(),
  close: () => document.querySelectorAll("dialog").forEach((one) => one.close()),
};

/** @type {Record<string, (from?: HTMLElement) => void>} */
const paneCommands = {
  alike(from) {
    const own = studentWith(state.shown)?.causes.map((cause) => cause.key) ?? [];
    followed = data(from, "cause") || (own.includes(followed) ? followed : (own[0] ?? ""));
    move(1, (student) => student.causes.some((cause) => cause.key === followed), "Nobody else has this cause.");
  },
  mark: marks.focusMark,
  tick: marks.tick,
  criterion: marks.nextCriterion,
  level(from) {
    const criterion = /** @type {HTMLElement} */ (from?.closest(".criterion"));
    marks.pick(criterion, from?.getAttribute("aria-pressed") === "true" ? null : data(from, "level"));
  },
  clear: (from) => marks.clear(/** @type {HTMLElement} */ (from?.closest("form"))),
  comment: commentOnWhole,
  lines: () => (all(".line.wrong button")[0] ?? all(".line button")[0])?.focus(),
  line(from) {
    if (from && !getSelection()?.toString()) commentOnLine(from);
  },
  everyone: (from) => void commentOnCause(data(from, "cause")),
  edit: (from) => editComment(data(from, "comment")),
  remove(from) {
    const words = `Removing ${data(from, "label") || `"${from?.closest(".remark")?.querySelector(".lines")?.textContent}"`}`;
    outbox.save({ student: state.shown, words, actions: [{ ...marks.onScreen(), action: "clear", slot: data(from, "slot") }] });
  },
  choose(from) {
    const choice = { action: "choose", slot: data(from, "slot"), seen: data(from, "seen"), version: Number(data(from, "version")) };
    outbox.save({ student: state.shown, words: `Your choice for ${data(from, "label")}`, actions: [{ ...marks.onScreen(), ...choice }] });
  },
};

/** @type {(name: string, from?: HTMLElement) => void} */
function run(name, from) {
  if (name in classCommands) classCommands[name](from);
  else if (isLoaded()) paneCommands[name](from);
}

/** @type {Record<string, string>} */
const KEYS = {
  j: "next", k: "previous", u: "unmarked", c: "alike", m: "mark", r: "criterion", g: "comment", l: "lines", d: "tick",
  z: "undo", h: "hide", "/": "search", "?": "keys",
};

/** @type {(key: Key) => boolean} Says whether it acted on the key. */
function onKey({ key, ctrlKey, metaKey, altKey }) {
  const target = /** @type {HTMLElement} */ (document.activeElement ?? document.body);
  if (dialog("composer").open) {
    const saves = key === "Enter" && (ctrlKey || metaKey);
    if (saves) dialog("composer").querySelector("form")?.requestSubmit();
    return saves;
  }
  if (dialog("keys").open || ctrlKey || metaKey || altKey) return false;
  if (target.matches("input")) return onKeyInField(key, target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (step && target.matches(".line button")) {
    const lines = all(".line button");
    lines[lines.indexOf(target) + step]?.focus();
    return true;
  }
  if (/^[1-9]$/.test(key) && document.querySelector(".criterion")) {
    if (!marks.pickByNumber(Number(key))) say(`No level ${key} here. Press r to go to a criterion.`);
    return true;
  }
  if (KEYS[key]) run(KEYS[key]);
  return Boolean(KEYS[key]);
}

/** @type {(key: string, input: HTMLElement) => boolean} */
function onKeyInField(key, input) {
  const found = key === "Enter" && input.id === "search" ? listed()[0] : undefined;
  if (key !== "Escape" && !found) return false;
  blur();
  if (found) go(found.key);
  return true;
}

/** @type {(event: MouseEvent) => void} */
function onClick(event) {
  const from = event.target instanceof Element ? event.target.closest("[data-do]") : null;
  if (!(from instanceof HTMLElement) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const name = data(from, "do");
  const moves = ["next", "previous", "unmarked", "open"].includes(name);
  // The second click of a double one would land on whatever the first has brought under the pointer.
  if (event.detail > 1 && !moves && name !== "undo") return;
  if (moves) abandonKeys();
  run(name, from);
}

/** @type {(event: SubmitEvent) => void} */
function onSubmit(event) {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.matches(".setter")) marks.submit(form);
  else submitComment();
}

/** @type {(student: string | null) => void} Shows whose change it was, unless the marker has gone on working. */
function onUndone(student) {
  if (!isWatchingUndo || !student || !studentWith(student)) return;
  if (student === state.shown) open(student);
  else go(student);
}

/** @type {() => string} The student in the address, or else the first of the list. */
const wanted = () => (studentWith(location.hash.slice(1)) ?? listed()[0] ?? state.everyone.students[0]).key;

/** @type {() => Promise<void>} */
async function start() {
  // These come before the listeners that act, so a key that asks for an undo does not end the watch itself.
  for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, () => (isWatchingUndo = false), true);
  holdKeys();
  listenToKeys(onKey, ({ key }) => Boolean(state.shown) && !document.activeElement?.matches("input") && ["j", "k"].includes(key));
  await loadClass();
  open(wanted());
  outbox.startOutbox({ saved: refresh, undone: onUndone, open: jump });
  document.addEventListener("click", onClick);
  document.addEventListener("submit", onSubmit);
  field("search").addEventListener("input", showList);
  field("comment-text").addEventListener("input", showLibrary);
  addEventListener("popstate", () => {
    abandonKeys();
    open(wanted());
  });
  addEventListener("beforeunload", (event) => {
    if (outbox.hasUnsaved() || marks.drafts().length) event.preventDefault();
  });
  const poll = () => void (document.hidden || refreshIfChanged().catch(showLoadError));
  addEventListener("focus", poll);
  setInterval(poll, POLL_MILLISECONDS);
}

start().catch(showLoadError);
