//! A message is true, and names the cause.

use predicates::str::contains;

use crate::support::*;

#[test]
fn a_failure_is_told_as_it_is() {
    for (expected, body, told) in [
        (
            "a\n  b\n",
            "puts(\"a\\nb\");",
            "Line 2 of the output should begin with 2 spaces",
        ),
        (
            "a\nb\nc\n",
            "puts(\"a\\nb\\nb\\nc\");",
            "prints \"b\" twice",
        ),
        ("a\nb\n", "puts(\"a\\nb\\nb\");", "prints \"b\" twice"),
        ("5\n", "fputs(\"five\", stderr);", "stderr   five"),
        (
            "5\n",
            "int n = 0;\nassert(n > 0);",
            "failed assertion `n > 0`. In main.c, line 4",
        ),
    ] {
        let desk = Desk::with_sum("");
        desk.write("lab/data/main/g/a.ans", expected).write(
            "main.c",
            format!("#include <stdio.h>\n#include <assert.h>\nint main(void) {{ {body} }}"),
        );
        assert_has(desk.stdout("check lab main.c"), told);
    }
}

#[test]
fn an_input_that_was_asked_for_is_not_shrunk() {
    let desk = Desk::with_sum("");
    desk.edit(
        "lab/assignment.toml",
        "id = 'main'",
        "id = 'main'\nreference = 'right.c'\ninput = [{ row = [{ int = [0, 99] }, { int = [0, 99] }] }]",
    );
    desk.write("lab/right.c", RIGHT).write("main.c", WRONG);
    assert_eq!(failure(&desk.check("lab main.c"))["input"], "0 1\n");
    assert_eq!(
        failure(&desk.check("lab main.c --input '40 50'"))["input"],
        "40 50\n"
    );
}

#[test]
fn verify_says_when_nothing_was_proved() {
    Desk::with_sum("")
        .grader("verify lab --accept")
        .assert()
        .success()
        .stdout(contains("lab: nothing was proved"));
}
