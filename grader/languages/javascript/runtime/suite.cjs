// @ts-check
// Has `node:test` run a suite's tests, and reports what it says of each.
"use strict";

const assert = require("node:assert");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { authorsFiles, framesOf, isStudents, top } = require("./errors.cjs");
const events = require("./events.cjs");
const { runAsMain } = require("./load.cjs");
const { framed, readPreamble, record } = require("./protocol.cjs");
const { withoutMainProgram } = require("./unguarded.cjs");

const FOR_SCRIPTS = JSON.stringify(path.join(__dirname, "framework.cjs"));
const FOR_MODULES = JSON.stringify(pathToFileURL(path.join(__dirname, "framework.mjs")).href);
/** The status of a file's process when the framework has come to its end. It is no status that a student would use. */
const FILE_DONE = 113;
/** It tells a file of a suite, which runs in a process of its own, what its tests' names start with. */
const NAMING_VARIABLE = "FAIRDICE_TEST_NAMES";

/** Each of these must fail. One that passes shows that the student's code has changed `assert`. */
const CANARIES = {
  equal: () => assert.equal(1, 2),
  strict: () => assert.strictEqual(1, 2),
  deep: () => assert.deepStrictEqual([1], [2]),
  loose: () => assert.deepEqual([1], [2]),
  module: () => assert.strict.equal(1, 2),
  true: () => assert.ok(false, "false"),
  throws: () => assert.throws(() => {}),
};

/** Makes the author's files import our stand-in for `node:test`. The student's own tests are not counted. */
function redirectImports() {
  for (const file of [...authorsFiles].filter((file) => /\.[cm]?js$/.test(file))) {
    const text = fs.readFileSync(file, "utf8");
    const redirected = text
      .replace(/(?<=\brequire\s*\(\s*)(["'])node:test\1/g, () => FOR_SCRIPTS)
      .replace(/(["'])node:test\1/g, () => FOR_MODULES);
    fs.writeFileSync(file, redirected);
  }
}

/** Takes the main program out of each file of the student's. */
function leaveOutMainPrograms() {
  for (const name of fs.readdirSync(top, { recursive: true, encoding: "utf8" })) {
    const file = path.join(top, name);
    if (/\.[cm]?js$/.test(name) && !name.includes("node_modules") && isStudents(file)) {
      fs.writeFileSync(file, withoutMainProgram(fs.readFileSync(file, "utf8")));
    }
  }
}

/** A main program may end the process long after its file was loaded, when its input ends. That counts as loading. */
function watchForMainProgramsExit() {
  const exit = process.exit;
  process.exit = (status) => {
    if (!framesOf(new Error()).some((frame) => authorsFiles.has(frame.file))) {
      record("loading");
    }
    return exit(status);
  };
}

/**
 * `node --test` gives each file a process of its own, and so do we.
 * @param {string[]} files
 * @param {(file: string) => string[][]} preamblesFor
 */
function runEachApart(files, preamblesFor) {
  for (const file of files) {
    const preambles = preamblesFor(file).map((items) => framed(items.map((item) => Buffer.from(item))));
    /** @type {NodeJS.ProcessEnv} */
    const env = { ...process.env, [NAMING_VARIABLE]: `${path.basename(file)}: ` };
    // A trial's files are in place already, but its probes need their settings and an empty list of files.
    const ofTrial = env.FAIRDICE_STEPS === undefined ? [] : [Buffer.alloc(0)];
    const input = framed([...ofTrial, ...preambles]);
    const options = { env, input, stdio: /** @type {["pipe", "inherit", "inherit"]} */ (["pipe", "inherit", "inherit"]) };
    const { output, status } = spawnSync(process.execPath, [...process.execArgv, ...process.argv.slice(1)], options);
    if (output === null || status !== FILE_DONE) {
      process.exit(status ?? 1);
    }
  }
}

/**
 * @param {string} _file The graded file, which the tests load by themselves.
 * @param {string[]} orders The start of the canaries' names, and the files of tests.
 * @param {boolean} leavesOutMain
 * @returns {Promise<void>}
 */
async function run(_file, [canary, ...files], leavesOutMain) {
  const selection = readPreamble().map(String);
  if (leavesOutMain) {
    leaveOutMainPrograms();
  }
  if (files.length > 1) {
    const settings = ["", [...authorsFiles].join("\n"), canary];
    runEachApart(files, (file) => [[...settings, file], selection]);
    return;
  }

  const namesStart = process.env[NAMING_VARIABLE];
  events.naming.start = namesStart ?? "";
  const test = require("./framework.cjs");
  events.takeOrders(selection);
  // The framework's own status says that some test failed, which is no crash.
  process.once("beforeExit", () => {
    process.once("exit", () => (process.exitCode = namesStart === undefined ? 0 : FILE_DONE));
  });
  redirectImports();
  watchForMainProgramsExit();

  record("loading");
  try {
    await runAsMain(files[0]);
    record("loaded");
  } catch (error) {
    events.tellOfFailure("broken", events.naming.start, error);
  }
  for (const [name, body] of Object.entries(CANARIES)) {
    test(`${canary}_${name}`, body);
  }
}

module.exports = { run };
