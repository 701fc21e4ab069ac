// @ts-check
// The dialog in which a comment is written, changed, or picked from those that have been used.

import { all, button, data, dialog, element, field, folded, make, messageOf } from "./dom.js";
import { onScreen } from "./marks.js";
import { save } from "./outbox.js";
import { ask } from "./server.js";
import { nameOf, state, studentWith } from "./state.js";

/** @typedef {import("./state.js").Action} Action */
/** @typedef {import("./state.js").SharedComment} SharedComment */
/** @typedef {{ key: string, marker: string | null, basis: unknown, at: number[] | null, line: string, comments: string[] }} Recipient */
/**
 * @typedef {object} Purpose
 * @property {string} student
 * @property {(id: string) => Action[]} places Where the comment with this id goes.
 * @property {SharedComment} [edited]
 * @property {boolean} [toMany]
 */

/** @type {Purpose} */
let purpose = { student: "", places: () => [] };

/** @type {(title: string, about: string, own: Purpose) => void} */
function openComposer(title, about, own) {
  purpose = own;
  element("composer-title").textContent = title;
  element("composer-about").textContent = about;
  element("composer-error").textContent = "";
  field("comment-text").value = own.edited?.text ?? "";
  field("comment-deduction").value = String(own.edited?.deduction || "");
  element("recipients").replaceChildren();
  element("recipients").hidden = !own.toMany;
  showLibrary();
  dialog("composer").showModal();
  field("comment-text").focus();
}

/** @type {(title: string, about: string, at: number[] | null) => void} */
function commentAt(title, about, at) {
  const target = onScreen();
  openComposer(title, about, { student: state.shown, places: (comment) => [{ ...target, action: "place", comment, at }] });
}

/** @type {() => void} */
export function commentOnWhole() {
  commentAt("Comment on the whole submission", "", null);
}

/** @type {(line: Element) => void} */
export function commentOnLine(line) {
  const number = Number(data(line, "line"));
  const text = line.querySelector("code")?.textContent?.trim().slice(0, 120) ?? "";
  commentAt(`Comment on line ${number}`, text, [Number(data(line, "file")), number]);
}

/** @type {(id: string) => void} */
export function editComment(id) {
  const edited = state.everyone.comments.find((comment) => comment.id === id);
  if (!edited) return;
  const about = `This changes it for everyone who has it (${edited.students}).`;
  openComposer("Edit the comment", about, { student: state.shown, places: () => [], edited });
}

/** @type {(cause: string) => Promise<void>} The marker sees each student and line first, and can leave any out. */
export async function commentOnCause(cause) {
  /** @type {Map<HTMLInputElement, Recipient>} */
  const boxes = new Map();
  /** @type {Purpose} */
  const own = {
    student: "",
    toMany: true,
    places: (comment) =>
      [...boxes]
        .filter(([box, recipient]) => box.checked && !recipient.comments.includes(comment))
        .map(([, { key, basis, at }]) => ({ action: "place", student: key, basis, at, comment })),
  };
  const title = studentWith(state.shown)?.causes.find((one) => one.key === cause)?.title ?? "";
  openComposer("Comment to everyone with this cause", `${title}. It goes to each student who is ticked, at their own line.`, own);
  try {
    /** @type {Recipient[]} */
    const recipients = await (await ask(`cause/${cause}`)).json();
    if (purpose !== own) return;
    for (const recipient of recipients) {
      const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: true });
      boxes.set(box, recipient);
      element("recipients").append(recipientRow(box, recipient));
    }
  } catch (error) {
    element("composer-error").textContent = `Cannot list the students: ${messageOf(error)}`;
  }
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

/** @type {() => void} The commonest first, narrowed by what is typed. */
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
  use.append(make("b", comment.deduction ? `−${comment.deduction} ` : "", "bad"), make("span", `(${comment.students})`, "quiet"));
  item.append(use);
  if (!comment.students) item.append(button("Delete", () => deleteComment(comment)));
  return item;
}

/** @type {(comment: SharedComment) => void} */
function deleteComment({ id, text, seen }) {
  save({ student: "", words: `Deleting the comment "${text}"`, actions: [{ action: "define", id, comment: null, seen }] });
  state.everyone.comments = state.everyone.comments.filter((other) => other.id !== id);
  showLibrary();
  field("comment-text").focus();
}

/** @type {() => void} */
export function submitComment() {
  const text = field("comment-text").value.trim();
  const deduction = Math.abs(Number(field("comment-deduction").value.replace(",", ".").replace("−", "-")));
  const most = state.everyone.most_marks;
  if (!(deduction <= most)) {
    element("composer-error").textContent = `The marks to take off must be a number from 0 to ${most}.`;
    return;
  }
  const { edited } = purpose;
  const same = state.everyone.comments.find((one) => one.text === text && one.deduction === deduction);
  if (same && !edited) return finish(same.id, text, []);
  const id = edited?.id ?? crypto.randomUUID().slice(0, 8);
  finish(id, text, [{ action: "define", id, comment: { text, deduction }, seen: edited?.seen }]);
}

/** @type {(id: string, text: string, definition: Action[]) => void} */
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
  const words = `The comment "${text}"${toMany ? ` to ${places.length} students` : ""}`;
  save({ student, words, toMany, actions: [...definition, ...places] });
}
