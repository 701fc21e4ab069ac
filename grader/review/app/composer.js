// @ts-check
// The dialog in which a comment is written, changed, or picked from those that have been used.

import { all, button, data, dialog, element, field, folded, make, messageOf } from "./dom.js";
import { onScreen } from "./marks.js";
import { save } from "./outbox.js";
import { ask } from "./server.js";
import { nameOf, state, studentWith } from "./state.js";

/** @typedef {import("./state.js").Action} Action */
/** @typedef {import("./state.js").SharedComment} SharedComment */
/**
 * A student to whom a comment on a cause would go. `review/views.rs` describes the fields.
 * @typedef {object} Recipient
 * @property {string} key
 * @property {string | null} marker
 * @property {unknown} basis
 * @property {number[] | null} at
 * @property {string} line
 * @property {string[]} comments
 */
/**
 * What the dialog was opened for.
 * @typedef {object} Purpose
 * @property {string} student The key of the student on the screen, or empty for a comment to many.
 * @property {(id: string) => Action[]} places Returns the actions that put the comment with this id in its places.
 * @property {SharedComment} [edited] The comment that is being changed, if it is not a new one.
 * @property {boolean} [toMany]
 */

/** A line that is quoted in the dialog is cut after this many characters. */
const MAX_QUOTED_LENGTH = 120;
const COMMENT_ID_LENGTH = 8;

/** @type {Purpose} */
let purpose = { student: "", places: () => [] };

/** @type {(title: string, about: string, newPurpose: Purpose) => void} */
function openComposer(title, about, newPurpose) {
  purpose = newPurpose;
  element("composer-title").textContent = title;
  element("composer-about").textContent = about;
  element("composer-error").textContent = "";
  field("comment-text").value = newPurpose.edited?.text ?? "";
  field("comment-deduction").value = String(newPurpose.edited?.deduction || "");
  element("recipients").replaceChildren();
  element("recipients").hidden = !newPurpose.toMany;
  showLibrary();
  dialog("composer").showModal();
  field("comment-text").focus();
}

/** @type {(title: string, about: string, at: number[] | null) => void} */
function commentAt(title, about, at) {
  const target = onScreen();
  openComposer(title, about, {
    student: state.shown,
    places: (comment) => [{ ...target, action: "place", comment, at }],
  });
}

/** @type {() => void} */
export function commentOnWhole() {
  commentAt("Comment on the whole submission", "", null);
}

/** @type {(line: Element) => void} */
export function commentOnLine(line) {
  const number = Number(data(line, "line"));
  const text = line.querySelector("code")?.textContent?.trim().slice(0, MAX_QUOTED_LENGTH) ?? "";
  commentAt(`Comment on ${data(line, "place")}`, text, [Number(data(line, "file")), number]);
}

/** @type {(id: string) => void} */
export function editComment(id) {
  const edited = state.everyone.comments.find((comment) => comment.id === id);
  if (!edited) return;
  const about = `This changes it for everyone who has it (${edited.students}).`;
  openComposer("Edit the comment", about, { student: state.shown, places: () => [], edited });
}

/**
 * Starts a comment to everyone with this cause. The marker sees each student and line first, and can leave any
 * out.
 * @type {(cause: string) => Promise<void>}
 */
export async function commentOnCause(cause) {
  /** @type {Map<HTMLInputElement, Recipient>} */
  const boxes = new Map();
  /** @type {Purpose} */
  const newPurpose = {
    student: "",
    toMany: true,
    places: (comment) => placesAmong(boxes, comment),
  };
  const title = studentWith(state.shown)?.causes.find(({ key }) => key === cause)?.title ?? "";
  const about = `${title}. It goes to each student who is ticked, at their own line.`;
  openComposer("Comment to everyone with this cause", about, newPurpose);
  try {
    /** @type {Recipient[]} */
    const recipients = await (await ask(`cause/${cause}`)).json();
    // The dialog may have been opened for something else while the list was on its way.
    if (purpose !== newPurpose) return;
    for (const recipient of recipients) {
      const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: true });
      boxes.set(box, recipient);
      element("recipients").append(recipientRow(box, recipient));
    }
  } catch (error) {
    element("composer-error").textContent = `Cannot list the students: ${messageOf(error)}`;
  }
}

/**
 * Gives the comment to each ticked student who does not have it yet.
 * @type {(boxes: Map<HTMLInputElement, Recipient>, comment: string) => Action[]}
 */
function placesAmong(boxes, comment) {
  /** @type {Action[]} */
  const actions = [];
  for (const [box, { key, basis, at, comments }] of boxes) {
    if (box.checked && !comments.includes(comment)) {
      actions.push({ action: "place", student: key, basis, at, comment });
    }
  }
  return actions;
}

/** @type {(box: HTMLInputElement, recipient: Recipient) => HTMLElement} */
function recipientRow(box, { key, marker, at, line }) {
  const words = make("span", nameOf(key));
  if (marker && marker !== state.everyone.marker) words.append(" ", make("span", `marker: ${marker}`, "chip"));
  words.append(at ? make("code", `${at[1]}: ${line}`) : make("span", " on the whole submission", "quiet"));
  const label = make("label");
  label.append(box, words);
  const item = make("li");
  item.append(label);
  return item;
}

/**
 * Lists the comments that hold what has been typed, with the most used first.
 * @type {() => void}
 */
export function showLibrary() {
  const typed = folded(field("comment-text").value.trim());
  const alike = state.everyone.comments.filter((comment) => folded(comment.text).includes(typed));
  alike.sort((a, b) => b.students - a.students);
  element("library").replaceChildren(...alike.map(libraryRow));
  element("reuse").hidden = Boolean(purpose.edited) || !alike.length;
}

/** @type {(comment: SharedComment) => HTMLElement} */
function libraryRow(comment) {
  const item = make("li");
  const use = button(`${comment.text} `, () => finish(comment.id, comment.text, []));
  const deduction = comment.deduction ? `−${comment.deduction} ` : "";
  use.append(make("b", deduction, "bad"), make("span", `(${comment.students})`, "quiet"));
  item.append(use);
  if (!comment.students) item.append(button("Delete", () => deleteComment(comment)));
  return item;
}

/** @type {(comment: SharedComment) => void} */
function deleteComment({ id, text, seen }) {
  const actions = [{ action: "define", id, comment: null, seen }];
  save({ student: "", words: `Deleting the comment "${text}"`, actions });
  state.everyone.comments = state.everyone.comments.filter((other) => other.id !== id);
  showLibrary();
  field("comment-text").focus();
}

/** @type {() => void} */
export function submitComment() {
  const text = field("comment-text").value.trim();
  // People write a decimal comma, and a minus sign before a deduction.
  const typedDeduction = field("comment-deduction").value.replace(",", ".").replace("−", "-");
  const deduction = Math.abs(Number(typedDeduction));
  const most = state.everyone.most_marks;
  if (Number.isNaN(deduction) || deduction > most) {
    element("composer-error").textContent = `The marks to take off must be a number from 0 to ${most}.`;
    return;
  }
  const { edited } = purpose;
  const same = state.everyone.comments.find((other) => other.text === text && other.deduction === deduction);
  if (same && !edited) return finish(same.id, text, []);
  const id = edited?.id ?? crypto.randomUUID().slice(0, COMMENT_ID_LENGTH);
  finish(id, text, [{ action: "define", id, comment: { text, deduction }, seen: edited?.seen }]);
}

/**
 * Closes the dialog and saves the comment. `definition` adds or changes it in the shared list, and is empty for
 * a comment that is reused.
 * @type {(id: string, text: string, definition: Action[]) => void}
 */
function finish(id, text, definition) {
  // The dialog closes before anything is sent, so the second click of a double one finds it closed.
  if (!dialog("composer").open) return;
  const { student, toMany } = purpose;
  const places = purpose.places(id);
  if (toMany && !places.length) {
    const areTicked = all("#recipients :checked").length > 0;
    element("composer-error").textContent = areTicked ? "They all have this comment already." : "Nobody is ticked.";
    return;
  }
  dialog("composer").close();
  const students = places.length === 1 ? "1 student" : `${places.length} students`;
  const recipients = toMany ? ` to ${students}` : "";
  const words = `The comment "${text}"${recipients}`;
  save({ student, words, toMany, actions: [...definition, ...places] });
}
