// @ts-check
// Makes one call.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");
const { Missing, framesOf, isStudents, messageOf } = require("./errors.cjs");
const { loadWithScope } = require("./load.cjs");
const { record } = require("./protocol.cjs");
const { literal } = require("./value.cjs");

const STRINGS = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
/** It finds a name that is not a property's. */
const FREE_NAME = /(?<![\w$]|(?<!\.\.)\.)[\p{L}_$][\p{L}\w$]*/gu;
/** It finds a name that is called. */
const CALLED_NAME = /(?<![\w$.])[\p{L}_$][\p{L}\w$]*(?=\()/gu;
/** Through these, a call can reach the program without naming anything of it. */
const INDIRECT = ["require", "import", "eval", "module", "exports", "globalThis"];

const globals = /** @type {Record<string, unknown>} */ (globalThis);
/** What Node itself defines, before any of the student's code has run. */
const builtInNames = new Set(Object.getOwnPropertyNames(globalThis));

/**
 * Whether a file declares this name at its top level.
 * @param {import("./load.cjs").Scope} scope
 * @param {string} name
 * @returns {boolean}
 */
function defines(scope, name) {
  try {
    // Only a variable can be given a value, so this tells one from a word such as `true`.
    vm.compileFunction(`"use strict"; ${name} = 0;`);
    const value = scope(name);
    return !builtInNames.has(name) || value !== globals[name];
  } catch {
    return false;
  }
}

/**
 * Returns the other files beside `file` that seem to define `name`.
 * @param {string} file
 * @param {string} name
 * @returns {string[]}
 */
function filesWith(file, name) {
  const definition = new RegExp(`^(?:export )?(?:async )?(?:function|class|const) ${name.replaceAll("$", "\\$")}\\b`, "m");
  const folder = path.dirname(file);
  const others = fs.readdirSync(folder).filter((other) => /\.[cm]?js$/.test(other) && other !== path.basename(file));
  return others.map((other) => path.join(folder, other)).filter((other) => definition.test(fs.readFileSync(other, "utf8")));
}

/**
 * Loads the program, and returns the value of each of `wanted` that it defines or exports.
 * @param {string} file
 * @param {Set<string>} wanted
 * @param {boolean} leavesOutMain
 * @returns {Promise<Map<string, unknown>>}
 */
async function namesFor(file, wanted, leavesOutMain) {
  const names = new Map();
  /** @param {string} source */
  const takeFrom = async (source) => {
    const { scope, exported } = await loadWithScope(source, leavesOutMain);
    for (const name of [...wanted].filter((name) => !names.has(name) && !INDIRECT.includes(name))) {
      if (defines(scope, name)) {
        names.set(name, scope(name));
      } else if (Object.hasOwn(exported, name) && name !== "default") {
        names.set(name, exported[name]);
      }
    }
  };
  await takeFrom(file);
  for (const name of wanted) {
    const [other] = names.has(name) ? [] : filesWith(file, name);
    if (other !== undefined) {
      await takeFrom(other);
    }
  }
  return names;
}

/**
 * @param {string} file
 * @param {string} name
 * @returns {Error}
 */
function missing(file, name) {
  const words = fs.readFileSync(file, "utf8").match(FREE_NAME) ?? [];
  const plain = (/** @type {string} */ word) => word.toLowerCase().replaceAll("_", "");
  const meant = words.find((word) => word !== name && plain(word) === plain(name));
  const advice = meant ? ` It has \`${meant}\`: check the spelling.` : "";
  const ofLibrary = builtInNames.has(name) ? " A library's does not count." : "";
  return new Missing(`Your program does not define \`${name}\`.${ofLibrary}${advice}`);
}

/** @returns {number} How many timers are waiting. */
function countTimers() {
  return process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
}

/**
 * Returns a plainer error for one that the call itself raised, and not the student's code.
 * @param {unknown} error
 * @param {string} file
 * @returns {unknown}
 */
function explained(error, file) {
  if (framesOf(error).some((frame) => isStudents(frame.file))) {
    return error;
  }
  const unknownName = error instanceof ReferenceError && /^(\S+) is not defined$/.exec(error.message);
  if (unknownName) {
    return missing(file, unknownName[1]);
  }
  if (error instanceof TypeError) {
    return new Missing(`Your program does not fit this call: ${messageOf(error)}.`);
  }
  return error;
}

/**
 * @param {string} file
 * @param {string[]} orders The statements before the call, and the call itself.
 * @param {boolean} leavesOutMain
 * @returns {Promise<void>}
 */
async function run(file, [setup, expression], leavesOutMain) {
  const code = `${setup}\n${expression}`.replace(STRINGS, '""');
  const wanted = new Set(code.match(FREE_NAME));
  record("loading");
  const names = await namesFor(file, wanted, leavesOutMain);
  record("loaded");

  // A call that names nothing of the program would test Node's library, which an empty file would pass.
  const [firstCalled] = code.match(CALLED_NAME) ?? [];
  if (names.size === 0 && firstCalled !== undefined && !INDIRECT.some((name) => wanted.has(name))) {
    throw missing(file, firstCalled);
  }

  const body = `return (async () => { ${setup}\n; fairdice_calling(); return (${expression.trim().replace(/;$/, "")}\n); })();`;
  const call = vm.compileFunction(body, ["fairdice_calling", "require", ...names.keys()]);
  const requireBeside = require("node:module").createRequire(path.resolve(file));
  const timersBefore = countTimers();
  let value;
  try {
    value = await call(() => record("calling"), requireBeside, ...names.values());
  } catch (error) {
    throw explained(error, file);
  }
  // A function that returns nothing may do its work from timers, as a countdown does.
  while (value === undefined && countTimers() > timersBefore) {
    await new Promise((resolve) => setTimeout(resolve, 1));
    await new Promise(setImmediate);
  }
  record("returned");
  record("value", literal(value));
}

module.exports = { run };
