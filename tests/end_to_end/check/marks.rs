//! An assignment's policies change a mark, and a fault of ours gives none.

use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

#[test]
#[ignore = "is slow: it compiles much C++"]
fn policies_change_the_mark() {
    for (solution, old, new, score) in [
        (
            "wrong_format/no-alignment",
            "zeroes = \"samples\"",
            "zeroes = \"never\"",
            30,
        ),
        (
            "wrong_format/ordinal-11st",
            "zeroes = \"samples\"",
            "zeroes = \"anywhere\"",
            0,
        ),
        (
            "accepted/exit-status",
            "status = \"note\"",
            "status = \"fail\"",
            0,
        ),
        ("accepted/windows-line-ends", "\"visible\"", "\"exact\"", 0),
        (
            "wrong_format/spaces-around-slash",
            "\"visible\"",
            "\"tokens\"",
            0,
        ),
        ("wrong_format/left-aligned", "\"visible\"", "\"tokens\"", 50),
    ] {
        let desk = Desk::with_built_in("dice");
        desk.write("a.cpp", example(&format!("part1/{solution}")));
        desk.edit("dice/assignment.toml", old, new);
        let report = desk.check("./dice a.cpp --part part1");
        assert_eq!(report["score"], score, "{new}");
    }
}

#[test]
fn marks_by_case_give_a_share_of_a_group_that_is_failed() {
    let desk = Desk::with_echo();
    desk.write("lab/data/main/one/b.in", "2")
        .write("lab/data/main/one/b.ans", "2")
        .write("main.c", echo(4));
    assert_eq!(desk.check("lab main.c")["score"], 0);
    desk.edit(
        "lab/assignment.toml",
        "[[part]]",
        "[policy]\nmarks = 'case'\n[[part]]",
    );
    assert_eq!(desk.check("lab main.c")["score"], 2);
}

#[test]
fn a_fault_of_ours_is_no_zero() {
    let desk = Desk::with_echo();
    let mut no_compiler = desk
        .write("main.c", echo(10))
        .grader("check lab main.c --format json");
    no_compiler
        .env("CC", "no-such-compiler")
        .assert()
        .code(2)
        .stderr(contains("apt install g++"));
    assert_eq!(report(&mut no_compiler)["score"], Value::Null);
    desk.grader("check lab main.c")
        .env("CC", "false")
        .assert()
        .code(2)
        .stderr(contains("cannot build a right program"));
    let bad_flag = desk
        .edit(
            "lab/assignment.toml",
            "[[part]]",
            "[build]\nc_flags = ['-fno-such-flag']\n[[part]]",
        )
        .check("lab main.c");
    assert_eq!(bad_flag["parts"][0]["verdict"], "grader_error");
}
