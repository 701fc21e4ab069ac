// @ts-check
// Takes the main program out of a file's text, so that its functions can be tested. Every line keeps its number.
"use strict";

const vm = require("node:vm");

/** A statement that has one of these words reads input or ends the process. */
const WORDS_OF_A_MAIN_PROGRAM = ["stdin", "argv", "exit", "prompt", "question", "createInterface", "await"];
const READS_STANDARD_INPUT = /\bread(?:File)?Sync\(\s*0\b/;
/** A line that starts so goes on with the statement above it. */
const CONTINUATION = /^\s*(?:[.,?:{+*/&|-](?![/*])|(?:else|catch|finally)\b)/;
const COMMENTS = /\/\*[^]*?\*\/|(?<![:"'`\\])\/\/.*/g;

const DEFINITION = /^(?:export\b|import\s*[\w{*"']|(?:async\s+)?function\b|class\b|["']use strict)/;
const NAMED_FUNCTION = /^(?:const|let|var)\s+[\w$]+\s*=\s*(?:async\b\s*)?(?:function\b|class\b|(?:\([^)]*\)|[\w$]+)\s*=>)/;
const EXPORT = /^(?:module\.)?exports\b/;
const DECLARATION = /^(\s*(?:(?:\/\/.*\n|\/\*[^]*?\*\/)\s*)*)(?:const|let)\b/;

/**
 * Whether a text is whole statements, and no part of one.
 * @param {string} text
 * @returns {boolean}
 */
function isWhole(text) {
  const asScript = text.replace(/^\s*export\s+(?:default\s+)?|^\s*import\s*[\w{*"'][^]*?["'];?\s*$|\bimport\.meta\b/gm, (found) =>
    found.endsWith("meta") ? "meta" : "",
  );
  try {
    vm.compileFunction(`return async () => {${asScript}\n};`);
    return true;
  } catch {
    return false;
  }
}

/**
 * Cuts a text into its top-level statements, at the ends of lines.
 * @param {string} text
 * @returns {string[]}
 */
function statementsOf(text) {
  const lines = text.split(/(?<=\n)/);
  const statements = [];
  let statement = "";
  for (const [index, line] of lines.entries()) {
    statement += line;
    if (!CONTINUATION.test(lines[index + 1] ?? "") && (line.startsWith("#!") || isWhole(statement))) {
      statements.push(statement);
      statement = "";
    }
  }
  return [...statements, statement];
}

/**
 * @param {string} code
 * @returns {string[]}
 */
function wordsIn(code) {
  return code.match(/[\w$]+/g) ?? [];
}

/**
 * Collects the words that lead to the main program's work: its own, and each name that is defined with one of them.
 * @param {string[]} codes
 * @returns {(code: string) => boolean} Whether a statement has such a word.
 */
function testForMainProgram(codes) {
  const words = new Set(WORDS_OF_A_MAIN_PROGRAM);
  const hasWord = (/** @type {string} */ code) =>
    READS_STANDARD_INPUT.test(code) || wordsIn(code).some((word) => words.has(word));
  for (let known = 0; known < words.size; ) {
    known = words.size;
    for (const code of codes.filter(hasWord)) {
      const head = /^(?:(?:const|let|var)\b([^=]*)=|(?:async\s+)?function\s+([\w$]+))/.exec(code);
      for (const name of wordsIn(head?.[1] ?? head?.[2] ?? "")) {
        words.add(name);
      }
    }
  }
  return hasWord;
}

/**
 * Definitions stay as they are. A statement of the main program is never run, and any other may fail.
 * @param {string} text
 * @returns {string}
 */
function withoutMainProgram(text) {
  const statements = statementsOf(text);
  const codes = statements.map((statement) => statement.replace(COMMENTS, "").trim());
  const isOfMainProgram = testForMainProgram(codes);
  const changed = statements.map((statement, index) => {
    const code = codes[index];
    if (code === "" || code.startsWith("#!") || DEFINITION.test(code) || NAMED_FUNCTION.test(code)) {
      return statement;
    }
    // A `var` is known outside the block that now holds it. A comment may end the line, so the block closes on the next.
    const hoisted = statement.replace(DECLARATION, "$1var").replace(/\n?$/, "\n");
    return isOfMainProgram(code) && !EXPORT.test(code) ? `if (false) {${hoisted}};` : `try {${hoisted}} catch {};`;
  });
  return changed.join("");
}

module.exports = { withoutMainProgram };
