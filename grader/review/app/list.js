// @ts-check
// The list of students, and the figures above it.

import { element, field, folded, make } from "./dom.js";
import { state } from "./state.js";

/** @typedef {import("./state.js").Student} Student */

/** One row of the list is about this many pixels high. */
const ROW_HEIGHT = 30;

/**
 * Returns the marker's share, which for someone without one is the whole class.
 * @type {() => Student[]}
 */
function share() {
  const { students, has_share } = state.everyone;
  return has_share ? students.filter((student) => student.is_mine) : students;
}

/**
 * Returns the students that the list shows. A search finds its words in any order, since a gradebook may put the
 * surname first.
 * @type {() => Student[]}
 */
export function listed() {
  const words = folded(field("search").value).split(/[\s,]+/).filter(Boolean);
  const students = state.showsWholeClass ? state.everyone.students : share();
  if (!words.length) return students;
  return students.filter((student) => {
    const causes = student.causes.map((cause) => cause.title);
    const text = folded([student.name, student.id, ...tagsOf(student), ...causes].join(" "));
    return words.every((word) => text.includes(word));
  });
}

/** @type {(student: Student) => string[]} */
function tagsOf(student) {
  const tags = [];
  if (student.conflict) tags.push("conflict");
  if (student.again) tags.push("changed");
  if (student.late) tags.push("late");
  return tags;
}

/** @type {(student: Student) => HTMLElement} */
function itemOf(student) {
  const link = Object.assign(make("a"), { href: `#${student.key}`, id: `at-${student.key}` });
  Object.assign(link.dataset, { do: "open", student: student.key });
  link.append(make("i", student.done ? "✓" : ""), make("span", student.name));
  for (const tag of tagsOf(student)) link.append(make("span", tag, "tag"));
  link.append(make("b", String(student.score ?? "–")));
  const item = make("li");
  item.append(link);
  return item;
}

/** @type {() => void} */
export function showList() {
  const { title, marker, has_share, is_blind } = state.everyone;
  const items = listed().map(itemOf);
  if (!items.length) items.push(make("li", "Nobody here.", "quiet"));
  element("students").replaceChildren(...items);
  const done = share().filter((student) => student.done).length;
  Object.assign(element("progress"), { max: Math.max(share().length, 1), value: done });
  const whose = has_share ? `${marker}: ` : "";
  element("progress-words").textContent = `${whose}${done} of ${share().length} marked`;
  element("title").textContent = title;
  document.title = `${title}: review`;
  element("hide").setAttribute("aria-pressed", String(is_blind));
  element("report").hidden = is_blind;
  element("whole").hidden = !has_share;
  element("whole").setAttribute("aria-pressed", String(state.showsWholeClass));
  markCurrent();
}

/**
 * Highlights the student on the screen in the list, and scrolls to them.
 * @type {() => void}
 */
export function markCurrent() {
  const list = element("students");
  const link = document.getElementById(`at-${state.shown}`);
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  link?.setAttribute("aria-current", "true");
  // Only the list may scroll, and not the page around it.
  const offset = link ? link.getBoundingClientRect().top - list.getBoundingClientRect().top : 0;
  if (offset < 0 || offset > list.clientHeight - ROW_HEIGHT) list.scrollTop += offset - list.clientHeight / 2;
}

/**
 * Finds the next listed student who `fits`, going backwards if `step` is negative. The search goes round at the
 * end of the list.
 * @type {(step: number, fits: (student: Student) => boolean) => Student | undefined}
 */
export function neighbour(step, fits) {
  const students = step > 0 ? state.everyone.students : [...state.everyone.students].reverse();
  const at = students.findIndex((student) => student.key === state.shown);
  const visible = new Set(listed());
  const others = [...students.slice(at + 1), ...students.slice(0, Math.max(at, 0))];
  return others.find((student) => visible.has(student) && fits(student));
}
