// @ts-check
// The events of model/suite.rs: which tests are wanted, and what the framework says of each.
"use strict";

const path = require("node:path");
const { authorsFiles, framesOf, isStudents, kindsOf, messageOf, recordException } = require("./errors.cjs");
const { record } = require("./protocol.cjs");

/** What stands between the names of a group of tests and a test in it. */
const SEPARATOR = " > ";
const LATE_FAILURE = /^\w+: (?:Test "(.*)"(?: at \S+)?|.*) generated asynchronous activity .*? the error "([^]*)" (?:and|which)/;

// The token is not exported, so that nothing which the student's code prints can pass for an event.
let token = "";
let selection = "";
/** @type {Set<string>} */
let selectedNames = new Set();

/** @type {Set<string>} The full names of the tests that were handed to the framework. */
const registered = new Set();

/** What goes before each test's name. It is the file's name if the suite has several. */
const naming = { start: "" };

/**
 * @param {string[]} orders The grader's token, the kind of selection, and its names.
 */
function takeOrders([givenToken, kind, ...names]) {
  token = givenToken;
  selection = kind;
  selectedNames = new Set(names);
}

/**
 * Tells of a test that has no result yet.
 * @param {"found" | "started"} event
 * @param {string} name
 */
function announce(event, name) {
  registered.add(name);
  // The student's code can reach this function, so it must not be a way to send a result.
  emit(event === "found" ? "found" : "started", name);
}

/**
 * @param {string} event
 * @param {string} name
 * @param {...string} fields
 */
function emit(event, name, ...fields) {
  record("test", token, event, name, ...fields);
}

/**
 * @param {string} name
 * @returns {boolean}
 */
function isSelected(name) {
  return selectedNames.has(name) === (selection === "only");
}

/**
 * @param {string[]} steps The names of the groups around a test, and then its own.
 * @returns {string}
 */
function fullName(steps) {
  return naming.start + steps.join(SEPARATOR);
}

/**
 * Tells of a test's failure: as the student's exception if it came from their code, and otherwise in words.
 * @param {"failed" | "broken"} event
 * @param {string} name
 * @param {unknown} error
 */
function tellOfFailure(event, name, error) {
  const frames = framesOf(error);
  if (frames.some((frame) => isStudents(frame.file))) {
    recordException(error);
    if (event === "failed") {
      emit("threw", name);
      return;
    }
  }
  const [kind] = kindsOf(error);
  const isPlain = kind === "AssertionError" || !(error instanceof Error);
  const advice = /is not a (?:function|constructor)$/.test(messageOf(error)) ? "\nCheck that your file exports it." : "";
  const message = (isPlain ? messageOf(error) : `${kind}: ${messageOf(error)}`) + advice;
  const inSuite = frames.find((frame) => authorsFiles.has(frame.file));
  emit(event, name, message, "", inSuite ? `${path.basename(inSuite.file)}:${inSuite.line}` : "");
}

/**
 * Node's reporter: it turns the framework's results into events.
 * @param {AsyncIterable<{type: string, data: any}>} source
 * @returns {AsyncGenerator<string>}
 */
// eslint-disable-next-line require-yield -- Node wants a generator, though our events bypass its stream.
async function* report(source) {
  /** @type {string[]} */
  const steps = [];
  for await (const { type, data } of source) {
    if (type === "test:start") {
      steps.splice(data.nesting, Infinity, data.name);
    } else if (type === "test:pass" || type === "test:fail") {
      tellOfResult(fullName([...steps.slice(0, data.nesting), data.name]), data);
    } else if (type === "test:diagnostic") {
      tellOfLateFailure(data.message);
    }
  }
}

/**
 * The framework fails a file in which an assertion fails after its test has returned. We fail that test.
 * @param {string} diagnostic
 */
function tellOfLateFailure(diagnostic) {
  const late = LATE_FAILURE.exec(diagnostic);
  if (late === null) {
    return;
  }
  const [, test, error] = late;
  const isMeant = (/** @type {string} */ name) => name === naming.start + test || name.endsWith(SEPARATOR + test);
  const message = `After the test had returned: ${error}`;
  const names = [...registered].filter(isMeant);
  for (const name of names) {
    emit("failed", name, message);
  }
  if (names.length === 0) {
    emit("broken", naming.start, message);
  }
}

/**
 * @param {string} name
 * @param {{skip?: unknown, details: {error?: Error & {failureType?: string}}}} result
 */
function tellOfResult(name, { skip, details: { error } }) {
  // The framework wraps what a test throws in an error of its own.
  const cause = error?.cause ?? error;
  if (!registered.has(name)) {
    // This is a group of tests or a subtest. It matters only if it fails outside the tests that we know of.
    const isGroup = [...registered].some((known) => known.startsWith(name + SEPARATOR));
    if (isGroup && error && error.failureType !== "subtestsFailed") {
      tellOfFailure("broken", name + SEPARATOR, cause);
    }
  } else if (error) {
    tellOfFailure("failed", name, cause);
  } else {
    emit(skip ? "skipped" : "passed", name);
  }
}

module.exports = { announce, fullName, isSelected, naming, report, takeOrders, tellOfFailure };
