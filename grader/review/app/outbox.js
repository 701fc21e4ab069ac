// @ts-check
// Changes on their way to the grader. They go one at a time and in order, and one that fails stays in view.

import { button, element, localTime, make, messageOf, say } from "./dom.js";
import { ask } from "./server.js";
import { nameOf, state } from "./state.js";

/** @typedef {import("./state.js").Action} Action */
/** @typedef {{ value: string, by: string, at: string | null }} Version */
/** @typedef {{ index: number, seen: string, wanted: Version, standing: Version[] }} Conflict */
/** @typedef {{ conflict: Conflict | null, message: string | null, student: string | null, unfinished: string | null }} Reply */
/**
 * @typedef {object} Change
 * @property {string} student The key of whose it is, or empty.
 * @property {string} words What it is, for the marker.
 * @property {Action[]} actions With none, it is an undo.
 * @property {string} [about] What it sets. A later change to the same thing takes the place of one that failed.
 * @property {boolean} [toMany]
 */
/** @typedef {Change & { id: string, problem?: string, conflict?: Conflict, isDraft?: boolean, isStored?: boolean }} Item */
/**
 * @typedef {object} Listeners
 * @property {() => Promise<void>} saved Everything that could be sent has been.
 * @property {(student: string | null) => void} undone
 * @property {(student: string) => void} open
 */

/** @type {{ id: string, opened: string, items: Item[] }} It is stored, so that a reload loses nothing. */
let tab = { id: "", opened: "", items: [] };
/** @type {Listeners} */
let listeners;
let isSending = false;
let shownProblems = "";

/** @type {(own: Listeners) => void} The class must have been loaded. */
export function startOutbox(own) {
  listeners = own;
  const stored = sessionStorage.getItem(location.pathname);
  tab = stored ? JSON.parse(stored) : { id: crypto.randomUUID().slice(0, 8), opened: state.everyone.now, items: [] };
  changed();
}

/** @type {() => boolean} */
export const hasUnsaved = () => tab.items.length > 0;

/** @type {(student: string) => Action[]} What is still to be saved for a student, in order. */
export function waitingFor(student) {
  const waiting = tab.items.filter((item) => !item.problem);
  return waiting.flatMap((item) => item.actions).filter((action) => action.student === student);
}

/** @type {(change: Change) => void} */
export function save(change) {
  add({ ...change, id: crypto.randomUUID() });
}

/** @type {(change: Change, problem: string) => void} Keeps in view something that was typed and not sent. */
export function keepDraft(change, problem) {
  add({ ...change, id: crypto.randomUUID(), problem, isDraft: true });
}

/** @type {() => void} */
export function undo() {
  save({ student: "", words: "Undo", actions: [] });
}

/** @type {(one: Item, other: Item) => boolean} */
const isSameThing = (one, other) => Boolean(one.about) && one.about === other.about && one.student === other.student;

/** @type {(item: Item) => void} */
function add(item) {
  tab.items = tab.items.filter((other) => !(other.problem && isSameThing(other, item)));
  tab.items.push(item);
  changed();
}

/** @type {(item: Item) => void} */
function remove(item) {
  tab.items = tab.items.filter((other) => other !== item);
}

/** @type {() => void} */
function changed() {
  sessionStorage.setItem(location.pathname, JSON.stringify(tab));
  showProblems();
  void sendAll();
}

/** @type {() => Item | undefined} */
const nextToSend = () => tab.items.find((item) => !item.problem);

/** @type {() => Promise<void>} */
async function sendAll() {
  if (!nextToSend()) return;
  say("Saving…");
  if (isSending) return;
  isSending = true;
  let outcome = "";
  for (let item = nextToSend(); item; item = nextToSend()) {
    outcome = await send(item);
    changed();
  }
  isSending = false;
  await listeners.saved();
  if (!isSending) say(outcome);
}

/** @type {(item: Item) => Promise<string>} Returns the words for the status. The id makes it safe to send twice. */
async function send(item) {
  const isUndo = !item.actions.length;
  const what = isUndo ? { kind: "undo", opened: tab.opened } : { kind: "save", actions: item.actions, to_many: Boolean(item.toMany) };
  /** @type {Reply | undefined} */
  let reply;
  try {
    reply = await (await ask("change", { id: item.id, tab: tab.id, ...what })).json();
  } catch (error) {
    item.problem = messageOf(error);
  }
  if (reply?.conflict) Object.assign(item, { conflict: reply.conflict, problem: "it has been changed meanwhile" });
  if (reply?.unfinished) Object.assign(item, { isStored: true, problem: reply.unfinished });
  const isCorrected = tab.items.slice(tab.items.indexOf(item) + 1).some((later) => isSameThing(later, item));
  if (!item.problem || isCorrected) remove(item);
  if (isUndo) listeners.undone(reply?.student ?? null);
  if (item.problem) return "";
  const whose = reply?.student && reply.student !== state.shown ? ` (${nameOf(reply.student)})` : "";
  return (reply?.message ?? "Saved") + whose;
}

/** @type {(item: Item) => void} */
function retry(item) {
  const { conflict } = item;
  if (conflict) item.actions[conflict.index].seen = conflict.seen;
  remove(item);
  add({ ...item, problem: undefined, conflict: undefined, isDraft: false });
}

/** @type {(item: Item) => void} */
function discard(item) {
  remove(item);
  changed();
}

/** @type {(item: Item) => HTMLElement} */
function problemOf(item) {
  const text = make("p");
  const buttons = make("div", "", "buttons");
  if (item.student) text.append(make("b", nameOf(item.student)), ": ");
  if (item.conflict) {
    /** @type {(version: Version) => string} */
    const told = (version) => `${version.value} from ${version.by}${version.at ? `, ${localTime(version.at)}` : ""}`;
    text.append(`Conflict. ${item.words}. It has been changed meanwhile, to `, make("b", item.conflict.standing.map(told).join("; ")), ".");
    buttons.append(button("Use mine", () => retry(item)), button("Keep theirs", () => discard(item)));
  } else {
    text.append(`${item.words}. ${item.isStored ? "Saved, but the outputs are behind" : "Not saved"}: ${item.problem}.`);
    const canBeSent = item.actions.length > 0 || !item.isDraft;
    if (canBeSent) buttons.append(button(item.isDraft ? "Save it" : "Try again", () => retry(item)));
    buttons.append(button(item.isStored ? "Dismiss" : "Discard", () => discard(item)));
  }
  if (item.student) buttons.append(button("Open", () => listeners.open(item.student)));
  const row = make("div", "", "problem");
  row.append(text, buttons);
  return row;
}

/** @type {() => void} */
export function showProblems() {
  const rows = tab.items.filter((item) => item.problem).map(problemOf);
  const place = element("problems");
  // Drawing the same again would take a button from under a click, and make a screen reader repeat it all.
  const signature = JSON.stringify([tab.items.filter((item) => item.problem), rows.map((row) => row.textContent)]);
  if (signature !== shownProblems) place.replaceChildren(...rows);
  shownProblems = signature;
  place.hidden = !rows.length;
}
