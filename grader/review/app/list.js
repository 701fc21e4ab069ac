// @ts-check
// The list of students, and the figures above it.

import { element, field, folded, make } from "./dom.js";
import { state } from "./state.js";

/** @typedef {import("./state.js").Student} Student */

/** @type {() => Student[]} */
function share() {
  const { students, has_share } = state.everyone;
  return has_share ? students.filter((student) => student.is_mine) : students;
}

/** @type {() => Student[]} A search finds its words in any order, since a gradebook may put the surname first. */
export function listed() {
  const words = folded(field("search").value).split(/[\s,]+/).filter(Boolean);
  const students = state.showsWholeClass ? state.everyone.students : share();
  if (!words.length) return students;
  return students.filter((student) => {
    const text = folded([student.name, student.id, ...tagsOf(student), ...student.causes.map((cause) => cause.title)].join(" "));
    return words.every((word) => text.includes(word));
  });
}

/** @type {(student: Student) => string[]} */
function tagsOf(student) {
  return [student.conflict ? "conflict" : "", student.again ? "changed" : "", student.late ? "late" : ""].filter(Boolean);
}

/** @type {(student: Student) => HTMLElement} */
function itemOf(student) {
  const link = Object.assign(make("a"), { href: `#${student.key}`, id: `at-${student.key}` });
  Object.assign(link.dataset, { do: "open", student: student.key });
  link.append(make("i", student.done ? "✓" : ""), make("span", student.name));
  link.append(...tagsOf(student).map((tag) => make("span", tag, "tag")), make("b", String(student.score ?? "–")));
  const item = make("li");
  item.append(link);
  return item;
}

/** @type {() => void} */
export function showList() {
  const { title, marker, has_share, is_blind } = state.everyone;
  const items = listed().map(itemOf);
  element("students").replaceChildren(...(items.length ? items : [make("li", "Nobody here.", "quiet")]));
  const done = share().filter((student) => student.done).length;
  Object.assign(element("progress"), { max: Math.max(share().length, 1), value: done });
  element("progress-words").textContent = `${has_share ? `${marker}: ` : ""}${done} of ${share().length} marked`;
  element("title").textContent = title;
  document.title = `${title}: review`;
  element("hide").setAttribute("aria-pressed", String(is_blind));
  element("report").hidden = is_blind;
  element("whole").hidden = !has_share;
  element("whole").setAttribute("aria-pressed", String(state.showsWholeClass));
  markCurrent();
}

/** @type {() => void} */
export function markCurrent() {
  const list = element("students");
  const link = document.getElementById(`at-${state.shown}`);
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  link?.setAttribute("aria-current", "true");
  // Only the list may scroll, and not the page around it.
  const offset = link ? link.getBoundingClientRect().top - list.getBoundingClientRect().top : 0;
  if (offset < 0 || offset > list.clientHeight - 30) list.scrollTop += offset - list.clientHeight / 2;
}

/** @type {(step: number, fits: (student: Student) => boolean) => Student | undefined} It goes round at the list's end. */
export function neighbour(step, fits) {
  const students = step > 0 ? state.everyone.students : [...state.everyone.students].reverse();
  const at = students.findIndex((student) => student.key === state.shown);
  const visible = new Set(listed());
  const others = [...students.slice(at + 1), ...students.slice(0, Math.max(at, 0))];
  return others.find((student) => visible.has(student) && fits(student));
}
