// @ts-check
// Marks, levels and ticks in the pane on the screen. Each shows at once, and is saved in its turn.

import { all, blur, data, element } from "./dom.js";
import { keepDraft, save, waitingFor } from "./outbox.js";
import { state } from "./state.js";

/** @typedef {import("./state.js").Action} Action */

/** The number keys are for the criterion at this index. Past the last one, they are for none. */
let cursor = 0;

/**
 * Returns the fields with which every action says whom it is for, and which work the marker saw.
 * @type {() => Action}
 */
export function onScreen() {
  const basis = data(document.querySelector(".who"), "basis");
  return { student: state.shown, basis: basis ? JSON.parse(basis) : null };
}

/** @type {(form: Element) => HTMLInputElement[]} */
const inputsOf = (form) => [...form.querySelectorAll("input")];

/** @type {(input: HTMLInputElement) => boolean} */
const isEdited = (input) => input.value !== input.defaultValue;

/**
 * Returns the forms in which something has been typed and not saved.
 * @type {() => HTMLElement[]}
 */
export const drafts = () => all(".setter").filter((form) => inputsOf(form).some(isEdited));

/** @type {(form: HTMLElement) => import("./outbox.js").Change} */
function changeOf(form) {
  const [value, reason] = inputsOf(form).map((input) => input.value);
  const { label, column, part, group, seen } = form.dataset;
  return {
    student: state.shown,
    about: form.id,
    words: `${label}: ${value || "empty"}${reason ? ` (${reason})` : ""}`,
    actions: [{ ...onScreen(), action: "set", column, part, group, value, reason, seen }],
  };
}

/** @type {(form: HTMLElement) => void} */
export function submit(form) {
  save(changeOf(form));
  for (const input of inputsOf(form)) input.defaultValue = input.value;
  blur();
}

/** @type {(form: HTMLElement) => void} */
export function clear(form) {
  for (const input of inputsOf(form)) input.value = "";
  submit(form);
}

/**
 * Keeps in view whatever was typed and not saved, when the marker moves on to another student.
 * @type {() => void}
 */
export function keepDrafts() {
  for (const form of drafts()) {
    const change = changeOf(form);
    const hasValue = Boolean(inputsOf(form)[0].value.trim());
    keepDraft({ ...change, actions: hasValue ? change.actions : [] }, "it was typed without Enter");
    for (const input of inputsOf(form)) input.value = input.defaultValue;
  }
}

/**
 * Finds elements in the marker's own manual groups. If the marker has none for this student, it finds them in
 * every manual group.
 * @type {(selector: string) => HTMLElement[]}
 */
function inOwnGroups(selector) {
  const groups = document.querySelector(".manual.own") ? ".manual.own" : ".manual";
  return all(`${groups} ${selector}`);
}

/**
 * Goes to the first mark that is missing.
 * @type {() => void}
 */
export function focusMark() {
  const inputs = /** @type {HTMLInputElement[]} */ (inOwnGroups("[name=value]"));
  // The number keys mark a group that has a rubric, so its field comes last.
  const plain = inputs.filter((input) => !input.closest(".manual")?.querySelector(".criterion"));
  const choices = plain.length ? plain : inputs;
  const totalField = document.getElementById("set/mark//");
  const input = choices.find((choice) => !choice.value) ?? choices[0] ?? totalField;
  input?.closest("details")?.setAttribute("open", "");
  input?.focus();
  input?.select();
}

/** @type {() => void} */
export function tick() {
  const done = element("tick").getAttribute("aria-pressed") !== "true";
  element("tick").setAttribute("aria-pressed", String(done));
  save({
    student: state.shown,
    about: "tick",
    words: done ? "Ticked off" : "Not ticked off",
    actions: [{ ...onScreen(), action: "tick", done }],
  });
}

/** @type {(criterion: HTMLElement, level: unknown) => void} */
function showLevel(criterion, level) {
  for (const button of all("button", criterion)) {
    button.setAttribute("aria-pressed", String(button.dataset.level === level));
  }
}

/** @type {(criterion: HTMLElement, level: string | null) => void} */
export function pick(criterion, level) {
  const { part, group, criterion: title, seen } = criterion.dataset;
  showLevel(criterion, level);
  save({
    student: state.shown,
    about: `level/${part}/${group}/${title}`,
    words: `${title}: ${level ?? "no level"}`,
    actions: [{ ...onScreen(), action: "pick", part, group, criterion: title, level, seen }],
  });
  cursor = inOwnGroups(".criterion").indexOf(criterion) + 1;
  showCursor();
}

/**
 * Picks the level with this number in the criterion at the cursor, and returns whether there is such a level.
 * @type {(number: number) => boolean}
 */
export function pickByNumber(number) {
  const criterion = inOwnGroups(".criterion")[cursor];
  if (!criterion) return false;
  const level = all("button", criterion)[number - 1]?.dataset.level;
  if (!level) return false;
  pick(criterion, level);
  return true;
}

/** @type {() => void} */
export function nextCriterion() {
  cursor = cursor + 1 < inOwnGroups(".criterion").length ? cursor + 1 : 0;
  showCursor();
}

/** @type {() => void} */
function showCursor() {
  const current = inOwnGroups(".criterion")[cursor];
  all(".criterion").forEach((criterion) => criterion.classList.toggle("current", criterion === current));
}

/**
 * Puts the cursor on the first criterion that has no level yet.
 * @type {() => void}
 */
export function resetCursor() {
  const criteria = inOwnGroups(".criterion");
  const firstOpen = criteria.findIndex((criterion) => !criterion.querySelector("[aria-pressed=true]"));
  cursor = Math.max(firstOpen, 0);
  showCursor();
}

/**
 * Shows the changes that are still on their way to the grader in a pane that it has just sent.
 * @type {() => void}
 */
export function showWaiting() {
  for (const action of waitingFor(state.shown)) {
    if (action.action === "set") showWaitingValue(action);
    else if (action.action === "pick") showWaitingLevel(action);
    else if (action.action === "tick") element("tick").setAttribute("aria-pressed", String(action.done));
  }
  showCursor();
}

/** @type {(action: Action) => void} */
function showWaitingValue({ column, part, group, value, reason }) {
  const form = document.getElementById(`form/${column}/${part}/${group}`);
  if (!form) return;
  const [valueInput, reasonInput] = inputsOf(form);
  valueInput.defaultValue = String(value);
  if (reasonInput) reasonInput.defaultValue = String(reason);
}

/** @type {(action: Action) => void} */
function showWaitingLevel({ part, group, criterion, level }) {
  const row = all(".criterion").find(
    ({ dataset }) => dataset.part === part && dataset.group === group && dataset.criterion === criterion,
  );
  if (row) showLevel(row, level);
}
