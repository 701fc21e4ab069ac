// @ts-check
// What a traced source calls. See languages/trace/events.rs.
"use strict";

const { types } = require("node:util");

/** The status of a program that has used up its steps. */
const STOPPED = 134;
const MAX_ITEMS = 12;
const MAX_TEXT_LENGTH = 80;
const MAX_DEPTH = 2;

const mostSteps = Number(process.env.FAIRDICE_STEPS);
let steps = 0;
let calls = 0;
/** @type {boolean | undefined} What the last condition gave, if the step under way is one. */
let outcome;

/** While a file is loaded for a call, load.cjs has this name set. What runs then is no part of the call. */
const isLoading = () => "fairdice_scope" in globalThis;

/** @param {(string | number)[]} fields */
function send(...fields) {
  process.stdout.write(`\x01${fields.join("\x03")}\x02`);
}

/**
 * @template T
 * @param {Iterable<T>} items
 * @param {number} depth
 * @param {(item: T) => string} textOf
 * @returns {string}
 */
function listed(items, depth, textOf) {
  const texts = [];
  for (const item of items) {
    if (texts.length === MAX_ITEMS || depth >= MAX_DEPTH) {
      texts.push("…");
      break;
    }
    texts.push(textOf(item));
  }
  return texts.join(", ");
}

/**
 * Writes a value as text, if it is of a kind that is shown. No getter or other code of the student's is run.
 * @param {unknown} value
 * @param {number} depth
 * @returns {string | undefined}
 */
function shown(value, depth) {
  const inner = (/** @type {unknown} */ item) => shown(item, depth + 1) ?? "?";
  if (typeof value === "string") {
    return JSON.stringify(value.slice(0, MAX_TEXT_LENGTH)) + (value.length > MAX_TEXT_LENGTH ? "…" : "");
  }
  if (typeof value === "function" || typeof value === "symbol" || types.isProxy(value)) {
    return undefined;
  }
  // `String` drops this sign, which `console.log` prints.
  if (Object.is(value, -0)) {
    return "-0";
  }
  if (typeof value !== "object" || value === null) {
    return typeof value === "bigint" ? `${value}n` : String(value);
  }
  if (Array.isArray(value)) {
    return `[${listed(value, depth, inner)}]`;
  }
  if (types.isSet(value)) {
    return `Set {${listed(value, depth, inner)}}`;
  }
  if (types.isMap(value)) {
    return `Map {${listed(value, depth, ([key, item]) => `${inner(key)} => ${inner(item)}`)}}`;
  }
  // A module, a stream and the like have methods among their fields, or are emitters of events.
  const fields = Object.entries(Object.getOwnPropertyDescriptors(value));
  const isData = fields.every(([, field]) => "value" in field && typeof field.value !== "function");
  if (!isData || "emit" in value || Object.prototype.toString.call(value) !== "[object Object]") {
    return undefined;
  }
  return `{${listed(fields, depth, ([key, field]) => `${JSON.stringify(key).slice(1, -1)}: ${inner(field.value)}`)}}`;
}

function enter() {
  calls += 1;
  return calls;
}

/**
 * @param {number} probe
 * @param {number} call
 */
function begin(probe, call) {
  if (isLoading()) {
    return;
  }
  steps += 1;
  if (steps > mostSteps) {
    send("cut");
    process.exit(STOPPED);
  }
  send("begin", probe, call);
}

/** @param {unknown} value */
function test(value) {
  outcome = Boolean(value);
}

/**
 * Returns what the step's condition gave, if it is one.
 * @param {number} probe
 * @param {number} call
 * @param {[string, () => unknown][]} variables
 * @returns {boolean | undefined}
 */
function end(probe, call, ...variables) {
  const holds = outcome;
  outcome = undefined;
  if (isLoading()) {
    return holds;
  }
  const fields = [];
  for (const [name, read] of variables) {
    try {
      const text = shown(read(), 0);
      if (text !== undefined) {
        fields.push(name, text);
      }
    } catch {
      // A `let` cannot be read before its line has run, so it has no value to show.
    }
  }
  send("end", probe, call, String(holds ?? ""), ...fields);
  return holds;
}

module.exports = { begin, end, enter, test };
