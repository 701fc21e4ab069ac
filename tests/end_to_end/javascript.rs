//! JavaScript, which is a manifest, queries and a runtime, and has no Rust of its own.

use serde_json::Value;

use crate::function_tests::with_calls;
use crate::support::*;

const BUILD: &str = "language = 'javascript'";
const SUM: &str =
    "case = [{ stdin = \"2 3\\n\", stdout = \"5\\n\" }, { stdin = \"7 1\\n\", stdout = \"8\\n\" }]";
const NUMBERS: &str =
    "const [a, b] = require('fs').readFileSync(0, 'utf8').split(' ').map(Number);\n";

const SUITE: &str = "const { describe, it, test, beforeEach } = require('node:test');
const assert = require('node:assert');
const { half } = require('./maths.js');
describe('half', () => {
  let four;
  beforeEach(() => { four = 4; });
  it('of four', () => assert.strictEqual(half(four), 2));
  it('of three', async () => assert.strictEqual(await half(3), 1.5));
});
test('of zero', (context, done) => { assert.strictEqual(half(0), 0); done(); });
test('of eight', () => assert.strictEqual(half(8), 4));
test.skip('left out', () => assert.fail());
";

fn desk_with(groups: &[&str]) -> Desk {
    Desk::with_part(BUILD, &groups_of(groups))
}

fn desk_with_suite(path: &str) -> Desk {
    let group =
        format!("[[part.group]]\nid = 'tests'\npoints = 4\nmarks = 'case'\nsuite = '{path}'\n");
    let desk = Desk::with_part(
        BUILD,
        &format!("files = ['maths.js']\nreference = 'model.js'\n{group}"),
    );
    desk.write("lab/model.js", "exports.half = (n) => n / 2;\n");
    desk
}

fn first_failure(part: &Value) -> &Value {
    &part["groups"][0]["failure"]
}

#[test]
#[ignore = "needs Node.js"]
fn a_program_may_read_its_input_in_any_usual_way() {
    let desk = desk_with(&[SUM]);
    let sum = "console.log(text.split(' ').map(Number).reduce((a, b) => a + b));";
    for (name, reading) in [
        (
            "a.js",
            "const text = require('fs').readFileSync(0, 'utf8'); SUM",
        ),
        (
            "b.js",
            "const text = require('fs').readFileSync('/dev/stdin', 'utf8'); SUM",
        ),
        (
            "c.js",
            "require('readline').createInterface({ input: process.stdin }).on('line', (text) => { SUM });",
        ),
        (
            "d.js",
            "let text = ''; process.stdin.on('data', (more) => text += more).on('end', () => { SUM });",
        ),
        (
            "e.mjs",
            "import fs from 'node:fs';\nconst text = fs.readFileSync(0, 'utf8'); SUM",
        ),
    ] {
        assert_hints(&desk.part(name, reading.replace("SUM", sum)), &["ok"]);
    }
}

#[test]
#[ignore = "needs Node.js"]
fn a_syntax_error_and_a_crash_are_shown_at_their_lines() {
    let desk = desk_with(&[SUM]);
    let part = desk.part("a.js", format!("{NUMBERS}console.log(a + b;\n"));
    assert_eq!(part["verdict"], "compile_error");
    assert_has(&part["notes"], "a.js, line 2: SyntaxError");

    for (name, statement, mistake) in [
        ("b.js", "console.log([][0].size);", "null-pointer"),
        ("café.mjs", "console.log(total);", "unknown-name"),
        (
            "e.js",
            "(function again() { again(); })();",
            "stack-overflow",
        ),
        ("f.js", "throw 'no';", "exception"),
    ] {
        let part = desk.part(name, format!("console.error('reading');\n{statement}\n"));
        let failure = first_failure(&part);
        assert_eq!(part["verdict"], "runtime_error", "{name}");
        assert_eq!(failure["mistake"], mistake, "{name}");
        assert_eq!(failure["location"]["line"], 2, "{name}");
        assert_eq!(failure["stderr"], "reading\n", "{name}");
    }
}

#[test]
#[ignore = "needs Node.js"]
fn a_repair_names_the_wrong_line() {
    let desk = desk_with(&[SUM]);
    let wrong = format!(
        "{NUMBERS}let total = a\nfor (let i = 0; i <= b; i++)\n  total++\nconsole.log(total)\n"
    );
    let part = desk.part("a.js", wrong);
    let location = &first_failure(&part)["location"];
    assert_eq!(location["evidence"], "repair");
    assert_eq!(location["line"], 3);
}

#[test]
#[ignore = "needs Node.js"]
fn calls_reach_functions_whether_or_not_they_are_exported() {
    let desk = with_calls(
        "javascript",
        &[
            ("half(3)", "returns = '1.5'"),
            ("half(4)", "returns = '\"2\"'"),
            ("later()", "returns = '{x: 1, tags: [null, true]}'"),
            ("new Point(1)", "returns = '{x: 1}'"),
            ("letters('aba')", "returns = 'new Set([\"b\", \"a\"])'"),
            ("Half(1)", "returns = '0.5'"),
            ("isFinite(1)", "returns = 'true'"),
            ("letters(5)", "raises = 'TypeError'"),
            ("show()", "returns = '7'"),
            ("leave()", "returns = '1'"),
        ],
    );
    let source = "'use strict';\nfunction half(n) { return n / 2; }\nconst later = async () => ({ tags: [null, true], x: 1 });
        class Point { constructor(x) { this.x = x; } }\nexports.letters = (word) => new Set(word);
        function show() { console.log(7); }\nfunction leave() { process.exit(0); }\n";
    assert_hints(
        &desk.part("main.js", source),
        &[
            "ok",
            "returns 2, and should return \"2\"",
            "ok",
            "ok",
            "ok",
            "does not define `Half`. It has `half`",
            "A library's does not count",
            "ok",
            "prints the value",
            "ended the program",
        ],
    );
}

#[test]
#[ignore = "needs Node.js"]
fn a_main_program_with_no_guard_is_left_out_of_a_call() {
    let desk = with_calls("javascript", &[("half(3)", "returns = '1.5'")]);
    let source =
        "const n = JSON.parse(require('fs').readFileSync(0, 'utf8'));\nconsole.log(half(n));
        function half(n) { return n / 2; }\n";
    let part = desk.part("main.js", source);
    assert_hints(&part, &["ok"]);
    assert_has(&part["notes"], "require.main === module");
}

#[test]
#[ignore = "needs Node.js"]
fn a_suite_gives_each_test_its_share_whatever_the_others_do() {
    let desk = desk_with_suite("maths.test.js");
    desk.write("lab/maths.test.js", SUITE).without_lines("lab");
    for (body, score) in [
        ("return n / 2", 4.0),
        ("return Math.floor(n / 2)", 3.0),
        ("if (n === 3) process.exit(0); return n / 2", 3.0),
        (
            "if (n === 0) while (Date.now() < start + 60000); return n / 2",
            3.0,
        ),
        ("if (n === 4) null.size; return n / 2", 3.0),
        ("", 0.0),
    ] {
        let source = format!("const start = Date.now();\nexports.half = (n) => {{ {body} }};\n");
        assert_eq!(desk.part("maths.js", source)["score"], score, "{body}");
    }
    assert_eq!(desk.part("maths.js", "process.exit(0);\n")["score"], 0.0);
}

#[test]
#[ignore = "needs Node.js"]
fn each_file_of_a_folder_of_tests_has_its_own_process() {
    let desk = desk_with_suite("test");
    let test = "import test from 'node:test';\nimport assert from 'node:assert/strict';\nimport maths from '../maths.js';
        test('half', () => { assert.equal(globalThis.seen, undefined); globalThis.seen = 1; assert.equal(maths.half(N), N / 2); });\n";
    desk.write("lab/test/even.test.mjs", test.replace('N', "4"));
    desk.write("lab/test/odd.test.mjs", test.replace('N', "3"));
    assert_eq!(
        desk.part("maths.js", "exports.half = (n) => n / 2;\n")["score"],
        4.0
    );
    assert_eq!(
        desk.part("maths.js", "exports.half = (n) => n >> 1;\n")["score"],
        2.0
    );
}

#[test]
#[ignore = "needs Node.js"]
fn code_that_silences_assertions_gets_no_mark_from_them() {
    let desk = desk_with_suite("maths.test.js");
    desk.write("lab/maths.test.js", SUITE);
    let part = desk.part(
        "maths.js",
        "require('assert').strictEqual = () => {};\nexports.half = () => 1;\n",
    );
    assert_eq!(part["verdict"], "pending");
}

#[test]
#[ignore = "needs Node.js"]
fn each_kind_of_rule_tells_a_program_that_keeps_it_from_one_that_breaks_it() {
    let rules = [
        "rules = { forbid = ['loop'] }",
        "rules = { require = ['recursion'], in = 'count' }",
        "rules = { forbid = ['call:sort'] }",
        "rules = { forbid = ['import:fs'] }",
        "rules = { forbid = ['global-variable'] }",
        "rules = { require = ['function:Stack.push'] }",
    ];
    let desk = desk_with(&rules);
    let keeps = "// for (;;) items.sort()\nconst count = (n) => (n ? 1 + count(n - 1) : 0);
        function sort(items) { return items; }\nclass Stack { push() { sort([]); } }\nconsole.log(count(2));\n";
    assert_hints(&desk.part("a.js", keeps), &["ok"; 6]);
    let breaks = "const { readFileSync } = require('node:fs');\nlet total = 0;
        function count(n) { for (const item of [n]['sort']()) total++; }\ncount(2);\n";
    assert_hints(
        &desk.part("b.js", breaks),
        &[
            "forbids a loop",
            "requires recursion",
            "forbids a call",
            "forbids an import",
            "forbids a global",
            "requires a function",
        ],
    );
}

#[test]
#[ignore = "needs Node.js"]
fn the_starter_verifies() {
    let desk = Desk::new();
    desk.grader("init lab --language javascript")
        .assert()
        .success();
    desk.grader("verify lab").assert().success();
}

#[test]
#[ignore = "needs Node.js"]
fn the_reference_answers_a_call_and_its_source_is_no_output() {
    let group = groups_of(&["case = [{ call = 'half(3)' }]"]);
    let desk = Desk::with_part(BUILD, &format!("reference = 'model.js'\n{group}"));
    desk.write("lab/model.js", "function half(n) { return n / 2; }\n");
    assert_hints(
        &desk.part("main.js", "const half = (n) => n * 0.5;\n"),
        &["ok"],
    );
    assert_hints(
        &desk.part("main.js", "const half = (n) => n;\n"),
        &["should return 1.5"],
    );
}

#[test]
#[ignore = "needs Node.js"]
fn questions_are_prompts_and_may_be_awaited() {
    let desk = desk_with(&[
        "case = [{ stdin = \"3\\n4\\n\", stdout = \"First: Second: Sum: 7\\n\" }]",
        "case = [{ stdin = \"3\\n4\\n\", prompts = ['First'] }]",
        "case = [{ stdin = \"1\\n1\\n\", contains = ['7'] }]",
    ]);
    let source = "import readline from 'node:readline/promises';
        const reader = readline.createInterface({ input: process.stdin, output: process.stdout });
        const a = await reader.question('First: ');
        const b = await reader.question(a == 1 ? 'Up to 7: ' : 'Second: ');
        console.log(`Sum: ${Number(a) + Number(b)}`);
        reader.close();\n";
    let part = desk.part("main.mjs", source);
    assert_eq!(part["score"], 2.0);
    assert_eq!(part["groups"][2]["verdict"], "wrong_answer");
}

#[test]
#[ignore = "needs Node.js"]
fn an_assertion_that_fails_after_its_test_has_returned_fails_that_test() {
    let desk = desk_with_suite("maths.test.js");
    let tests = "const test = require('node:test'), assert = require('assert'), { half } = require('./maths.js');
        test('late', () => { setTimeout(() => assert.equal(half(3), 1.5), 20); });
        test('late too', () => assert.equal(half(4), 2));\n";
    desk.write("lab/maths.test.js", tests);
    assert_eq!(
        desk.part("maths.js", "exports.half = (n) => n >> 1;\n")["score"],
        2.0
    );
}

#[test]
#[ignore = "needs Node.js"]
fn a_main_program_above_the_exports_is_left_out_of_a_suite() {
    let desk = desk_with_suite("maths.test.js");
    desk.write("lab/maths.test.js", SUITE);
    for main_program in [
        "const n = JSON.parse(require('fs').readFileSync(0, 'utf8'))\nconsole.log(n / TWO)",
        "if (process.argv.length < 9) {\n  process.exit(1);\n}",
        "const reader = require('readline').createInterface({ input: process.stdin });\nreader\n  .on('close', () => process.exit(0));",
    ] {
        let source = format!(
            "{main_program}\nconst TWO = 2; // two\nconst half = (n) => n / TWO;\nmodule.exports = {{ half }};"
        );
        assert_eq!(
            desk.part("maths.js", source)["score"],
            4.0,
            "{main_program}"
        );
    }
}

#[test]
#[ignore = "needs Node.js"]
fn a_students_own_tests_are_not_run_by_the_assignments_command() {
    let group = groups_of(&["command = 'node --test'"]);
    let desk = Desk::with_part(
        BUILD,
        &format!("files = ['maths.js']\nsupplied = 'given'\n{group}"),
    );
    desk.write("lab/given/maths.test.js", SUITE);
    desk.write("mine/maths.js", "exports.half = (n) => n / 2;\n");
    desk.write("mine/draft.test.js", "throw new Error('unfinished');\n");
    assert_eq!(desk.check("lab mine")["score"], 1.0);
}
