// @ts-check
// What an edited program calls. See languages/edits/probes.rs.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { top } = require("./errors.cjs");
const { readPreamble } = require("./protocol.cjs");

/** The status of a program that has used up its steps. */
const STOPPED = 134;

/** Writes the edited files over the student's, and defines the names that their probes call. */
function prepareTrial() {
  const items = readPreamble();
  for (let at = 0; at < items.length; at += 2) {
    fs.writeFileSync(path.join(top, items[at].toString()), items[at + 1]);
  }

  const mostSteps = Number(process.env.FAIRDICE_STEPS);
  const quietSteps = Number(process.env.FAIRDICE_QUIET);
  let steps = 0;
  const step = () => {
    steps += 1;
    if (steps > mostSteps) {
      process.exit(STOPPED);
    }
    return true;
  };
  const at = (/** @type {number} */ probe) => {
    step();
    if (steps > quietSteps) {
      process.stdout.write(`\x01${probe}\x02`);
    }
    return true;
  };
  // Only a traced source needs this module, so it is loaded at its first use.
  Object.defineProperty(globalThis, "fairdice_trace", { get: () => require("./trace.cjs"), configurable: true });
  Object.assign(globalThis, { fairdice_step: step, fairdice_at: at });
}

module.exports = { STOPPED, prepareTrial };
