// @ts-check
// Short ways to find and to make the page's elements.

/** @type {(id: string) => HTMLElement} */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
export const field = (id) => /** @type {HTMLInputElement} */ (element(id));

/** @type {(id: string) => HTMLDialogElement} */
export const dialog = (id) => /** @type {HTMLDialogElement} */ (element(id));

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
export const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @type {(from: Element | null | undefined, name: string) => string} The nearest `data-NAME` at or around an element. */
export const data = (from, name) => from?.closest(`[data-${name}]`)?.getAttribute(`data-${name}`) ?? "";

/** @type {(tag: string, text?: string, className?: string) => HTMLElement} */
export function make(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** @type {(text: string, action: () => void) => HTMLElement} */
export function button(text, action) {
  const made = Object.assign(make("button", text), { type: "button" });
  made.addEventListener("click", action);
  return made;
}

/** @type {(text: string) => string} Without letter case or accents, so that a name is found as it is typed. */
export const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** @type {(time: string) => string} */
export const localTime = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @type {(text: string) => void} */
export function say(text) {
  element("status").textContent = text;
}

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(error: unknown) => void} */
export function showLoadError(error) {
  Object.assign(element("error"), { hidden: false, textContent: `Cannot load: ${messageOf(error)}` });
}

/** @type {() => void} Gives the keys back to the page. */
export function blur() {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}
