// @ts-check

/** @typedef {{ key: string, title: string }} Cause */
/** @typedef {{ key: string, id: string, name: string, score: number | null, done: boolean, again: boolean, late: boolean, causes: Cause[] }} Student */
/** @typedef {{ id: string, text: string, deduction: number, students: number }} SharedComment */
/** @typedef {{ title: string, students: Student[], comments: SharedComment[] }} Class */
/** @typedef {Record<string, unknown>} Action See `classroom/marking.rs`. */

/** @type {(id: string) => HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(id: string) => HTMLInputElement} */
const field = (id) => /** @type {HTMLInputElement} */ (element(id));
/** @type {(id: string) => HTMLDialogElement} */
const dialog = (id) => /** @type {HTMLDialogElement} */ (element(id));
/** @type {(from: Element | null, name: string) => string} */
const data = (from, name) => from?.closest(`[data-${name}]`)?.getAttribute(`data-${name}`) ?? "";
/** @type {(text: string) => string} */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** @type {Class} */
let everyone = { title: "", students: [], comments: [] };
/** @type {Student | undefined} The one whose pane is on the screen. */
let shown;
/** @type {boolean} */
let hidesNames = sessionStorage.getItem("hides-names") === "true";
/** @type {string} The cause that `c` follows from student to student. */
let followed = "";
/** @type {Action[][]} */
const undoStack = [];
/** @type {Promise<unknown>} Requests go one at a time, so that they are answered in order. */
let queue = Promise.resolve();
/** @type {(id: string, comment?: { text: string, deduction: number }) => Action[]} What the open composer does. */
let compose = () => [];

/** @type {(tag: string, text: string, className?: string) => HTMLElement} */
const make = (tag, text, className = "") => Object.assign(document.createElement(tag), { textContent: text, className });

/** @type {(path: string, actions?: Action[]) => Promise<Response>} */
async function ask(path, actions) {
  const options = actions && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(actions) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("the grader does not answer; is `grader review` still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @type {(work: () => Promise<void>, failure: string) => void} */
function enqueue(work, failure) {
  queue = queue.then(work).catch((/** @type {Error} */ error) => {
    const place = element(dialog("composer").open ? "composer-error" : "error");
    Object.assign(place, { hidden: false, textContent: `${failure}: ${error.message}` });
    element("status").textContent = "";
  });
}

/** @type {() => Student[]} With names hidden, the order must not give them away either. */
const ordered = () => (hidesNames ? [...everyone.students].sort((a, b) => (a.key < b.key ? -1 : 1)) : everyone.students);
/** @type {(student: Student) => string} */
const label = (student) => (hidesNames ? `Student ${student.key.slice(0, 4).toUpperCase()}` : student.name);

/** @type {() => Student[]} */
function listed() {
  const wanted = folded(field("search").value.trim());
  /** @type {(student: Student) => string} */
  const words = (student) => [label(student), hidesNames ? "" : student.id, ...student.causes.map((cause) => cause.title)].join(" ");
  return ordered().filter((student) => !wanted || folded(words(student)).includes(wanted));
}

/** @type {() => void} */
function showList() {
  const items = listed().map((student) => {
    const link = Object.assign(make("a", ""), { href: `#${student.key}`, id: `at-${student.key}` });
    const tags = [student.again ? "changed" : "", student.late ? "late" : ""].filter(Boolean);
    link.append(make("i", student.done ? "✓" : ""), make("span", label(student)), ...tags.map((tag) => make("span", tag, "tag")));
    link.append(make("b", String(student.score ?? "–")));
    const item = make("li", "");
    item.append(link);
    return item;
  });
  element("students").replaceChildren(...items);
  const done = everyone.students.filter((student) => student.done).length;
  Object.assign(element("progress"), { max: everyone.students.length, value: done });
  element("progress-words").textContent = `${done} of ${everyone.students.length} marked`;
  element("title").textContent = everyone.title;
  document.title = `${everyone.title}: review`;
  document.body.classList.toggle("hides-names", hidesNames);
  element("hide").setAttribute("aria-pressed", String(hidesNames));
  markCurrent();
}

/** @type {() => void} */
function markCurrent() {
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const [link, list] = [document.getElementById(`at-${shown?.key}`), element("students")];
  link?.setAttribute("aria-current", "true");
  // Only the list may scroll, and not the page around it.
  const offset = link ? link.getBoundingClientRect().top - list.getBoundingClientRect().top : 0;
  if (offset < 0 || offset > list.clientHeight - 30) list.scrollTop += offset - list.clientHeight / 2;
}

/** @type {(pane: HTMLElement, student: Student) => void} Students write their names in their code, and name files so. */
function maskName(pane, student) {
  const words = [student.id, student.name, ...student.name.split(/[\s,]+/)].filter((word) => word.length > 2);
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const names = new RegExp(`(?<![\\p{L}\\p{N}])(?:${escaped.join("|")})(?![\\p{L}\\p{N}])`, "giu");
  for (const quoted of words.length ? pane.querySelectorAll("code, pre, .diff, .note, .warning, .cause p") : []) {
    const texts = document.createTreeWalker(quoted, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) texts.currentNode.nodeValue = texts.currentNode.nodeValue?.replace(names, "[name]") ?? "";
  }
}

/** @type {(pane: HTMLElement) => () => void} Returns what puts back the places and the drafts in a pane that is redrawn. */
function remember(pane) {
  const scrolled = ["main", ".code", ".side"].map((selector) => ({ selector, top: document.querySelector(selector)?.scrollTop ?? 0 }));
  const forms = [...pane.querySelectorAll("form")].filter((form) => [...form.querySelectorAll("input")].some((input) => input.value !== input.defaultValue));
  const drafts = forms.filter((form) => !form.dataset.saved).map((form) => [...form.querySelectorAll("input")]);
  const focused = pane.contains(document.activeElement) ? document.activeElement?.id : "";
  return () => {
    for (const inputs of drafts) {
      const form = document.getElementById(inputs[0].id)?.closest("form");
      form?.querySelectorAll("input").forEach((input, index) => (input.value = inputs[index].value));
      form?.closest("details")?.setAttribute("open", "");
    }
    scrolled.forEach(({ selector, top }) => document.querySelector(selector)?.scrollTo({ top }));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  };
}

/** @type {() => Promise<void>} */
async function showStudent() {
  const student = everyone.students.find((one) => `#${one.key}` === location.hash) ?? ordered()[0];
  const [pane, html] = [element("student"), await (await ask(`student/${student.key}`)).text()];
  const restore = student.key === shown?.key ? remember(pane) : null;
  // The grader's templates have escaped it.
  pane.innerHTML = html;
  shown = student;
  if (hidesNames) maskName(pane, student);
  element("name").textContent = label(student);
  markCurrent();
  if (restore) return restore();
  const [code, wrong] = [pane.querySelector(".code"), pane.querySelector(".wrong")];
  code?.scrollTo({ top: wrong ? wrong.getBoundingClientRect().top - code.getBoundingClientRect().top - code.clientHeight / 2 : 0 });
}

/** @type {() => Promise<void>} */
async function refresh() {
  everyone = await (await ask("class")).json();
  showList();
  await showStudent();
  element("error").hidden = true;
}

/** @type {(actions: Action[], saved?: () => void) => void} */
function save(actions, saved) {
  element("status").textContent = "Saving…";
  enqueue(async () => {
    undoStack.push(await (await ask("change", actions)).json());
    field("undo").disabled = false;
    saved?.();
    await refresh();
    element("status").textContent = "Saved";
  }, "Not saved");
}

/** @type {(step: number, fits: (student: Student) => boolean, otherwise: string) => void} */
function move(step, fits, otherwise) {
  const all = step > 0 ? ordered() : [...ordered()].reverse();
  const [at, visible] = [all.findIndex((one) => `#${one.key}` === (location.hash || `#${shown?.key}`)), new Set(listed())];
  const next = [...all.slice(at + 1), ...all.slice(0, Math.max(at, 0))].find((one) => visible.has(one) && fits(one));
  element("status").textContent = next ? "" : otherwise;
  if (next) location.hash = next.key;
}

/** @type {(title: string, about: string, actions: typeof compose, edited?: SharedComment) => void} */
function openComposer(title, about, actions, edited) {
  compose = actions;
  element("composer-title").textContent = title;
  element("composer-about").textContent = about;
  element("composer-error").textContent = "";
  field("comment-text").value = edited?.text ?? "";
  field("comment-deduction").value = String(edited?.deduction || "");
  element("reuse").hidden = Boolean(edited) || !everyone.comments.length;
  showLibrary();
  dialog("composer").showModal();
}

/** @type {() => void} The commonest first, narrowed by what is typed. */
function showLibrary() {
  const alike = everyone.comments.filter((comment) => folded(comment.text).includes(folded(field("comment-text").value.trim())));
  const items = alike.sort((a, b) => b.students - a.students).map((comment) => {
    const [item, button] = [make("li", ""), Object.assign(make("button", `${comment.text} `), { type: "button" })];
    button.append(make("b", comment.deduction ? `−${comment.deduction} ` : "", "bad"), make("span", `(${comment.students})`, "quiet"));
    button.addEventListener("click", () => save(compose(comment.id), commands.close));
    item.append(button);
    return item;
  });
  element("library").replaceChildren(...items);
}

/** @type {(use: Action) => typeof compose} */
const placing = (use) => (id, comment) => [...(comment ? [{ action: "define", id, comment }] : []), { ...use, comment: id }];

/** @type {(form: HTMLFormElement, isCleared: boolean) => void} */
function set(form, isCleared) {
  const [value, reason] = [...form.querySelectorAll("input")].map((input) => (isCleared ? "" : input.value));
  const { column, part, group } = form.dataset;
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  save([{ action: "set", student: shown?.id, column, part, group, value, reason }], () => (form.dataset.saved = "yes"));
}

/** @type {Record<string, (from?: Element | null) => void>} */
const commands = {
  next: () => move(1, () => true, "There is nobody else."),
  previous: () => move(-1, () => true, "There is nobody else."),
  unmarked: () => move(1, (student) => !student.done, "Nobody else is unmarked."),
  alike(from = null) {
    const own = shown?.causes.map((cause) => cause.key) ?? [];
    followed = data(from, "cause") || (own.includes(followed) ? followed : (own[0] ?? ""));
    move(1, (student) => student.causes.some((cause) => cause.key === followed), "Nobody else has this cause.");
  },
  search: () => field("search").focus(),
  mark() {
    const inputs = /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(".manual [name=value]")]);
    const input = inputs.find((one) => !one.value) ?? inputs[0] ?? field("set-mark--");
    input.closest("details")?.setAttribute("open", "");
    input.focus();
    input.select();
  },
  tick: () => save([{ action: "tick", student: shown?.id, done: element("tick").getAttribute("aria-pressed") !== "true" }]),
  clear: (from) => set(/** @type {HTMLFormElement} */ (from?.closest("form")), true),
  comment: () => openComposer("Comment on the whole submission", "", placing({ action: "place", student: shown?.id })),
  line(from = null) {
    if (getSelection()?.toString()) return;
    const use = { action: "place", student: shown?.id, file: data(from, "file"), line: Number(data(from, "line")) };
    openComposer(`Comment on line ${use.line}`, from?.querySelector("code")?.textContent?.trim().slice(0, 120) ?? "", placing(use));
  },
  everyone(from = null) {
    const cause = data(from, "cause");
    const count = everyone.students.filter((student) => student.causes.some((own) => own.key === cause)).length;
    const title = shown?.causes.find((own) => own.key === cause)?.title;
    openComposer(`Comment to everyone with this cause (${count})`, `${title}. It goes to each student's own line.`, placing({ action: "place_on_cause", cause }));
  },
  edit(from = null) {
    const edited = everyone.comments.find((comment) => comment.id === data(from, "comment"));
    const about = `This changes it for everyone who has it (${edited?.students}).`;
    openComposer("Edit the comment", about, (_, comment) => [{ action: "define", id: edited?.id, comment }], edited);
  },
  remove(from = null) {
    save([{ action: "unplace", student: shown?.id, comment: data(from, "comment"), file: data(from, "file"), line: Number(data(from, "line")) }]);
  },
  undo() {
    enqueue(async () => {
      const actions = undoStack.at(-1);
      if (!actions) return;
      await ask("change", actions);
      undoStack.pop();
      field("undo").disabled = !undoStack.length;
      // Show whose it was.
      const whose = new Set(actions.map((action) => action.student).filter(Boolean));
      const student = everyone.students.find((one) => whose.size === 1 && whose.has(one.id));
      if (student) history.replaceState(null, "", `#${student.key}`);
      await refresh();
      element("status").textContent = "Undone";
    }, "Not undone");
  },
  hide() {
    hidesNames = !hidesNames;
    sessionStorage.setItem("hides-names", String(hidesNames));
    history.replaceState(null, "", `#${shown?.key}`);
    field("search").value = "";
    enqueue(refresh, "Cannot load");
  },
  keys: () => dialog("keys").showModal(),
  close: () => document.querySelectorAll("dialog").forEach((open) => open.close()),
};

/** @type {Record<string, string>} */
const KEYS = { j: "next", k: "previous", u: "unmarked", c: "alike", m: "mark", g: "comment", d: "tick", z: "undo", h: "hide", "/": "search", "?": "keys" };

document.addEventListener("click", (event) => {
  const from = event.target instanceof Element ? event.target.closest("[data-do]") : null;
  commands[data(from, "do")]?.(from);
});

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (dialog("composer").open) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) dialog("composer").querySelector("form")?.requestSubmit();
  } else if (target.matches("input")) {
    if (event.key === "Escape") target.blur();
  } else if (step && target.matches(".line button")) {
    const lines = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".line button")]);
    lines[lines.indexOf(target) + step]?.focus();
    event.preventDefault();
  } else if (KEYS[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey && !dialog("keys").open) {
    event.preventDefault();
    commands[KEYS[event.key]]();
  }
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.matches(".setter")) return set(form, false);
  const comment = { text: field("comment-text").value.trim(), deduction: Math.abs(Number(field("comment-deduction").value.replace(",", ".").replace("−", "-"))) };
  if (!Number.isFinite(comment.deduction)) {
    element("composer-error").textContent = "The marks to take off must be a number.";
    return;
  }
  const same = everyone.comments.find((one) => one.text === comment.text && one.deduction === comment.deduction);
  save(compose(same?.id ?? crypto.randomUUID().slice(0, 8), comment), commands.close);
});

field("search").addEventListener("input", showList);
field("comment-text").addEventListener("input", showLibrary);
addEventListener("hashchange", () => enqueue(showStudent, "Cannot load"));
// Another tab, an editor or a regrade may have changed the class meanwhile.
addEventListener("focus", () => enqueue(refresh, "Cannot load"));
enqueue(refresh, "Cannot load");
