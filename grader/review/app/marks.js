// @ts-check
// Marks, levels and ticks in the pane on the screen. Each shows at once, and is saved in its turn.

import { all, blur, data, element } from "./dom.js";
import { keepDraft, save, waitingFor } from "./outbox.js";
import { state } from "./state.js";

/** @typedef {import("./state.js").Action} Action */

/** The index of the criterion that the number keys are for. Past the last one, they are for none. */
let cursor = 0;

/** @type {() => Action} What each action says of whom it is for, and of the work that the marker saw. */
export function onScreen() {
  return { student: state.shown, basis: JSON.parse(data(document.querySelector(".who"), "basis") || "null") };
}

/** @type {(form: Element) => HTMLInputElement[]} */
const inputsOf = (form) => [...form.querySelectorAll("input")];

/** @type {() => HTMLElement[]} The forms with something typed in them that is not saved. */
export const drafts = () => all(".setter").filter((form) => inputsOf(form).some((input) => input.value !== input.defaultValue));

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
  inputsOf(form).forEach((input) => (input.defaultValue = input.value));
  blur();
}

/** @type {(form: HTMLElement) => void} */
export function clear(form) {
  inputsOf(form).forEach((input) => (input.value = ""));
  submit(form);
}

/** @type {() => void} For when the marker moves on. */
export function keepDrafts() {
  for (const form of drafts()) {
    const change = changeOf(form);
    const hasValue = Boolean(inputsOf(form)[0].value.trim());
    keepDraft({ ...change, actions: hasValue ? change.actions : [] }, "it was typed without Enter");
    inputsOf(form).forEach((input) => (input.value = input.defaultValue));
  }
}

/** @type {(selector: string) => HTMLElement[]} Those in the marker's own groups, or if they have none here, in any. */
function inOwnGroups(selector) {
  return all(`${document.querySelector(".manual.own") ? ".manual.own" : ".manual"} ${selector}`);
}

/** @type {() => void} Goes to the first mark that is missing. */
export function focusMark() {
  const inputs = /** @type {HTMLInputElement[]} */ (inOwnGroups("[name=value]"));
  // The number keys mark a group that has a rubric, so its field comes last.
  const plain = inputs.filter((input) => !input.closest(".manual")?.querySelector(".criterion"));
  const choices = plain.length ? plain : inputs;
  const input = choices.find((one) => !one.value) ?? choices[0] ?? document.getElementById("set/mark//");
  input?.closest("details")?.setAttribute("open", "");
  input?.focus();
  input?.select();
}

/** @type {() => void} */
export function tick() {
  const done = element("tick").getAttribute("aria-pressed") !== "true";
  element("tick").setAttribute("aria-pressed", String(done));
  save({ student: state.shown, about: "tick", words: done ? "Ticked off" : "Not ticked off", actions: [{ ...onScreen(), action: "tick", done }] });
}

/** @type {(criterion: HTMLElement, level: unknown) => void} */
function showLevel(criterion, level) {
  all("button", criterion).forEach((one) => one.setAttribute("aria-pressed", String(one.dataset.level === level)));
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

/** @type {(number: number) => boolean} Says whether the criterion at the cursor has such a level. */
export function pickByNumber(number) {
  const criterion = inOwnGroups(".criterion")[cursor];
  const level = criterion && all("button", criterion)[number - 1]?.dataset.level;
  if (level) pick(criterion, level);
  return Boolean(level);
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

/** @type {(isNewStudent: boolean) => void} Brings a pane from the grader up to date with what is still on its way there. */
export function showWaiting(isNewStudent) {
  for (const { action, column, part, group, criterion, value, reason, level, done } of waitingFor(state.shown)) {
    if (action === "set") {
      const form = document.getElementById(`form/${column}/${part}/${group}`);
      if (form) inputsOf(form).forEach((input, index) => (input.defaultValue = String([value, reason][index])));
    } else if (action === "pick") {
      const own = all(".criterion").find(({ dataset }) => dataset.part === part && dataset.group === group && dataset.criterion === criterion);
      if (own) showLevel(own, level);
    } else if (action === "tick") {
      element("tick").setAttribute("aria-pressed", String(done));
    }
  }
  if (isNewStudent) {
    cursor = Math.max(inOwnGroups(".criterion").findIndex((criterion) => !criterion.querySelector("[aria-pressed=true]")), 0);
  }
  showCursor();
}
