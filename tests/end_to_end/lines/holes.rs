//! `verify --mutants` finds the edits of a reference that an assignment's cases do not catch.

use predicates::str::contains;

use super::lab;
use crate::support::*;

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn holes_in_the_cases_are_found_and_closed() {
    let desk = lab("line", "");
    desk.edit("lab/assignment.toml", "10 11", "3 14")
        .grader("verify lab --accept")
        .assert()
        .success();
    desk.grader("verify lab --mutants")
        .assert()
        .code(1)
        .stdout(contains("edit if (number >= 10) above++;"))
        .stdout(contains("apart: 1 ↵ 10\n"));
    desk.grader("verify lab --mutants --add-to g0")
        .assert()
        .code(1)
        .stdout(contains("Added data/main/g0/hole-"));
    desk.grader("verify lab --mutants --accept")
        .assert()
        .success()
        .stdout(contains("no input was found that tells"));
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_case_that_is_too_long_for_a_trial_hides_no_hole() {
    let group = groups_of(&["case = [{ stdin = '3' }, { stdin = '9000000' }]"]);
    let desk = Desk::with_part(
        "language = 'c'",
        &format!("reference = 'right.c'\ninput = [{{ int = [10, 10] }}]\n{group}"),
    );
    let counts = "#include <stdio.h>\nint main(void) {\n    int n, steps = 0;\n    scanf(\"%d\", &n);\n    \
        while (steps < n) steps++;\n    printf(\"%d\", steps > 10);\n}\n";
    let printed = desk
        .write("lab/right.c", counts)
        .stdout("verify lab --mutants --accept");
    assert_has(&printed, "still earns full marks");
    assert_has(&printed, "apart: 10\n");
}

#[test]
fn an_edit_that_only_changes_a_harmless_exit_status_is_no_hole() {
    let group = groups_of(&["case = [{ stdin = '1' }]"]);
    let desk = Desk::with_part(
        "language = 'c'",
        &format!("reference = 'right.c'\ninput = [{{ int = [134, 134] }}]\n{group}"),
    );
    let echo = "#include <stdio.h>\nint main(void) {\n    int n;\n    scanf(\"%d\", &n);\n    printf(\"%d\", n);\n    return 0;\n}\n";
    let printed = desk
        .write("lab/right.c", echo)
        .stdout("verify lab --mutants --accept");
    assert_has(
        printed.split_once("no input was found").unwrap().1,
        "edit return n;",
    );
}
