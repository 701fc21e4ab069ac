//! The languages that an author declares in an assignment.

use predicates::str::contains;
use serde_json::Value;

use super::{DOUBLE, part_of_folder};
use crate::support::*;

/// Python under another name stands for any declared language, so that these tests need no more tools.
const SNAKE: &str = "[language.snake]
extensions = ['snake', 'part']
build = 'python3 -m py_compile {main}'
run = 'python3 {main}'";

#[test]
fn a_declared_language_is_built_and_run_by_its_commands() {
    let desk = Desk::with_part(SNAKE, &groups_of(&[DOUBLE]));
    let right = "print(2 * int(input()))";
    let part = part_of_folder(&desk, &[("a $(b).snake", right), ("other.part", "")]);
    assert_hints(&part, &["ok"]);
    assert_eq!(part["notes"], Value::Array(Vec::new()));
    assert_hints(&desk.part("alone.part", right), &["ok"]);

    let broken = desk.part("broken.snake", "x = 1\nx = = 2");
    assert_eq!(broken["verdict"], "compile_error");
    assert_has(&broken["notes"], "broken.snake, line 2");
    // A traceback is only text to a declared language.
    assert_hints(&desk.part("late.snake", "print(6)\n1 / 0"), &["ok"]);
    let killed = desk.part("killed.snake", "import os\nos.abort()");
    assert_eq!(killed["verdict"], "runtime_error");

    desk.edit(
        "lab/assignment.toml",
        "'python3 {main}'",
        "'true && no-such-tool {main}'",
    );
    assert_eq!(desk.part("a.snake", right)["verdict"], "grader_error");
}

#[test]
fn a_reference_in_a_declared_language_grades_a_class_and_stays_out_of_the_bundle() {
    let group = groups_of(&["case = [{ stdin = \"3\\n\" }]"]);
    let desk = Desk::with_part(SNAKE, &format!("reference = 'model.snake'\n{group}"));
    desk.write("lab/model.snake", "print(2 * int(input())) # secret helper");
    desk.write("lab/helper.part", "# secret");
    desk.write("class/student-a.snake", "print(6)");
    desk.write("class/student-b.snake", "print(7)");
    desk.grader("class lab class --out out").assert().success();
    assert_eq!(desk.totals(), ["student-a=1", "student-b=0"]);

    desk.grader("verify lab --accept").assert().success();
    desk.grader("bundle lab --out lab.zip").assert().success();
    // A zip holds its files' names as plain text.
    let bundle = std::fs::read(desk.path("lab.zip")).unwrap();
    let names = String::from_utf8_lossy(&bundle);
    assert!(names.contains("assignment.toml"));
    assert!(!names.contains("model.snake") && !names.contains("helper.part"));
    assert_eq!(
        desk.check("lab.zip class/student-a.snake")["parts"][0]["verdict"],
        "accepted"
    );

    desk.write(
        "lab/judge.snake",
        "raise SystemExit(42) # This names the helper by chance.",
    );
    desk.edit(
        "lab/assignment.toml",
        "reference =",
        "checker = 'judge.snake'\nreference =",
    );
    desk.grader("bundle lab --out other.zip")
        .assert()
        .failure()
        .stderr(contains("a folder of its own"));
}

#[test]
fn a_call_in_a_case_file_is_refused_where_no_language_has_calls() {
    let desk = Desk::with_part(SNAKE, &groups_of(&[DOUBLE]));
    desk.write("lab/data/main/g0/a.toml", "call = 'f(1)'\nreturns = '2'");
    desk.grader("list lab")
        .assert()
        .failure()
        .stderr(contains("cannot use a `call` with snake"));
}
