// @ts-check
// Loads a file as Node would, whether it is a script or a module.
"use strict";

const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { COPY_MARK } = require("./errors.cjs");
const { withoutMainProgram } = require("./unguarded.cjs");

/** It finds what must stay at the start of a file: a `#!` line, comments and a "use strict". */
const PROLOGUE = /^(?:#!.*\n)?(?:(?:\s|\/\/.*\n|\/\*[^]*?\*\/)*(["'])use strict\1;?)?/;
/** The global name under which a loaded file leaves the way to its own names. */
const SCOPE = "fairdice_scope";

/** @typedef {(code: string) => any} Scope Works out an expression among the top-level names of a file. */

const globals = /** @type {Record<string, Scope | undefined>} */ (/** @type {unknown} */ (globalThis));
let imports = 0;

/**
 * Imports a file. The count in its address keeps Node from reusing an earlier trial's module.
 * @param {string} file
 * @returns {Promise<any>}
 */
function importFile(file) {
  imports += 1;
  return import(`${pathToFileURL(file)}?${imports}`);
}

/**
 * Runs a file as `node FILE` would.
 * @param {string} file
 * @returns {Promise<void>}
 */
async function runAsMain(file) {
  const whole = path.resolve(file);
  process.argv.splice(1, 4, whole);
  if (whole.endsWith(".mjs") || /^\s*(?:import\s*[\w{*"']|export\s)/m.test(fs.readFileSync(whole, "utf8"))) {
    await importFile(whole);
  } else {
    await Module.runMain(whole);
  }
}

/**
 * Loads a file, and returns what it exports and a way to its top-level names, which a beginner does not export.
 * @param {string} file
 * @param {boolean} leavesOutMain Whether the file's main program is left out, as a kindness.
 * @returns {Promise<{scope: Scope, exported: any}>}
 */
async function loadWithScope(file, leavesOutMain) {
  const written = fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "");
  const text = leavesOutMain ? withoutMainProgram(written) : written;
  // The addition takes no line of its own, so that every line keeps its number.
  const hook = `;globalThis.${SCOPE} = (fairdice_code) => eval(fairdice_code);`;
  // A copy is loaded, because a change to the file itself would count as a file that the program wrote.
  const copy = path.resolve(file).replace(/\.[^.]*$/, (extension) => COPY_MARK + extension);
  fs.writeFileSync(copy, text.replace(PROLOGUE, (prologue) => prologue + hook));

  const write = process.stdout.write;
  if (leavesOutMain) {
    process.stdout.write = () => true;
  }
  const removeCopy = () => fs.rmSync(copy, { force: true });
  process.once("exit", removeCopy);
  try {
    const namespace = await importFile(copy);
    const scope = /** @type {Scope} */ (globals[SCOPE]);
    const whole = namespace.default;
    const named = typeof whole === "function" ? { [whole.name]: whole } : {};
    return { scope, exported: { ...named, ...whole, ...namespace } };
  } finally {
    process.stdout.write = write;
    process.off("exit", removeCopy);
    removeCopy();
    delete globals[SCOPE];
  }
}

module.exports = { loadWithScope, runAsMain };
