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

/** The grader is asked this often whether another marker, an editor or a regrade has changed the class. */
const POLL_MILLISECONDS = 5000;

/** The `c` command follows the cause with this key from student to student. */
let followed = "";
/** Counts the requests for the class, so that an answer that a later one has overtaken is dropped. */
let latestRequest = 0;
/** The marker has asked for an undo, and has pressed and clicked nothing since. */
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

/**
 * Goes to a student for a reason other than a key, so any keys that are waiting are not meant for them.
 * @type {(key: string) => void}
 */
function jump(key) {
  abandonKeys();
  go(key);
}

/**
 * Goes to the next or previous student who `fits`, or says `otherwise` if there is none.
 * @type {(step: number, fits: (student: Student) => boolean, otherwise: string) => void}
 */
function move(step, fits, otherwise) {
  const next = neighbour(step, fits);
  if (!next) return say(otherwise);
  if (element("status").textContent !== "Saving…") say("");
  go(next.key);
}

/**
 * A student whose marks are still being saved counts as marked.
 * @type {(student: Student) => boolean}
 */
function isUnmarked(student) {
  return !student.done && outbox.waitingFor(student.key).length === 0;
}

/**
 * Goes to the next student with the clicked cause, or else with a cause of the student on the screen.
 * @type {(clickedCause: string) => void}
 */
function followCause(clickedCause) {
  const causesHere = studentWith(state.shown)?.causes.map((cause) => cause.key) ?? [];
  if (clickedCause) followed = clickedCause;
  else if (!causesHere.includes(followed)) followed = causesHere[0] ?? "";
  /** @type {(student: Student) => boolean} */
  const hasCause = (student) => student.causes.some((cause) => cause.key === followed);
  move(1, hasCause, "Nobody else has this cause.");
}

/**
 * Saves one deed for the student on the screen.
 * @type {(words: string, deed: import("./state.js").Action) => void}
 */
function saveOnScreen(words, deed) {
  outbox.save({ student: state.shown, words, actions: [{ ...marks.onScreen(), ...deed }] });
}

/**
 * The commands that work while a student's pane is still loading.
 * @type {Record<string, (from?: HTMLElement) => void>}
 */
const classCommands = {
  next: () => move(1, () => true, "There is nobody else."),
  previous: () => move(-1, () => true, "There is nobody else."),
  unmarked: () => move(1, isUnmarked, "Nobody else is unmarked."),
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
  close() {
    for (const box of document.querySelectorAll("dialog")) box.close();
  },
};

/**
 * The commands that act on the pane. `from` is the element that was clicked, if one was.
 * @type {Record<string, (from?: HTMLElement) => void>}
 */
const paneCommands = {
  alike: (from) => followCause(data(from, "cause")),
  mark: marks.focusMark,
  tick: marks.tick,
  criterion: marks.nextCriterion,
  level(from) {
    const criterion = /** @type {HTMLElement} */ (from?.closest(".criterion"));
    // Clicking the level that is picked takes the pick back.
    const isPicked = from?.getAttribute("aria-pressed") === "true";
    marks.pick(criterion, isPicked ? null : data(from, "level"));
  },
  clear: (from) => marks.clear(/** @type {HTMLElement} */ (from?.closest("form"))),
  comment: commentOnWhole,
  lines: () => (all(".line.wrong button")[0] ?? all(".line button")[0])?.focus(),
  line(from) {
    // A click that ends a selection of text is not a wish to comment.
    const hasSelection = Boolean(getSelection()?.toString());
    if (from && !hasSelection) commentOnLine(from);
  },
  everyone: (from) => void commentOnCause(data(from, "cause")),
  edit: (from) => editComment(data(from, "comment")),
  remove(from) {
    const commentText = from?.closest(".comment-row")?.querySelector(".lines")?.textContent;
    const label = data(from, "label") || `"${commentText}"`;
    saveOnScreen(`Removing ${label}`, { action: "clear", slot: data(from, "slot") });
  },
  choose(from) {
    saveOnScreen(`Your choice for ${data(from, "label")}`, {
      action: "choose",
      slot: data(from, "slot"),
      seen: data(from, "seen"),
      version: Number(data(from, "version")),
    });
  },
};

/** @type {(name: string, from?: HTMLElement) => void} */
function run(name, from) {
  if (name in classCommands) classCommands[name](from);
  else if (isLoaded()) paneCommands[name](from);
}

/**
 * The command that each key gives.
 * @type {Record<string, string>}
 */
const KEYS = {
  j: "next",
  k: "previous",
  u: "unmarked",
  c: "alike",
  m: "mark",
  r: "criterion",
  g: "comment",
  l: "lines",
  d: "tick",
  z: "undo",
  h: "hide",
  "/": "search",
  "?": "keys",
};

/**
 * Acts on a key, and returns whether the key meant anything here.
 * @type {(key: Key) => boolean}
 */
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
  if (!KEYS[key]) return false;
  run(KEYS[key]);
  return true;
}

/**
 * Says whether the key only goes to the next or the previous student.
 * @type {(key: Key) => boolean}
 */
function onlyMoves({ key }) {
  const isTyping = document.activeElement?.matches("input");
  return Boolean(state.shown) && !isTyping && ["j", "k"].includes(key);
}

/**
 * Escape leaves a field, and Enter in the search goes to the first student found. Returns whether the key did
 * either.
 * @type {(key: string, input: HTMLElement) => boolean}
 */
function onKeyInField(key, input) {
  if (key === "Escape") {
    blur();
    return true;
  }
  if (key !== "Enter" || input.id !== "search") return false;
  const [firstFound] = listed();
  if (!firstFound) return false;
  blur();
  go(firstFound.key);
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

/**
 * Shows the student whose change was undone, unless the marker has gone on working.
 * @type {(student: string | null) => void}
 */
function onUndone(student) {
  if (!isWatchingUndo || !student || !studentWith(student)) return;
  if (student === state.shown) open(student);
  else go(student);
}

/**
 * Returns the key of the student in the address, or else of the first in the list.
 * @type {() => string}
 */
function wanted() {
  const inAddress = studentWith(location.hash.slice(1));
  return (inAddress ?? listed()[0] ?? state.everyone.students[0]).key;
}

/** @type {() => void} */
function poll() {
  if (!document.hidden) refreshIfChanged().catch(showLoadError);
}

/** @type {() => void} */
function stopWatchingUndo() {
  isWatchingUndo = false;
}

/** @type {() => Promise<void>} */
async function start() {
  // These come before the listeners that act, so a key that asks for an undo does not end the watch itself.
  addEventListener("keydown", stopWatchingUndo, { capture: true });
  addEventListener("pointerdown", stopWatchingUndo, { capture: true });
  holdKeys();
  listenToKeys(onKey, onlyMoves);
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
  addEventListener("focus", poll);
  setInterval(poll, POLL_MILLISECONDS);
}

start().catch(showLoadError);
