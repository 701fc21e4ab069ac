//! Markers' copies of the folder merge, and a conflict between them holds the total.

use std::fs;

use predicates::str::contains;
use serde_json::json;

use super::{STYLE, copy_missing, give_comment, grade, graded, submissions};
use crate::review::Review;
use crate::support::*;

#[test]
fn copies_that_were_marked_offline_merge_and_a_conflict_holds_the_total() {
    let desk = graded("s1 s2 s3", STYLE);
    // The table is outside the folder, where the second marker does not have it.
    desk.write("appeals.csv", "student,penalty,reason\ns2,1,Wrong name\n");
    desk.grader("class lab class --out out --marks-only --adjustments appeals.csv")
        .assert()
        .success();
    desk.grader("assign out --markers a,b").assert().success();
    copy_missing(&desk, "out", "copy");
    let first = Review::with(&desk, "out --marker a");
    first.mark("s1", "style", "4");
    first.mark("s3", "style", "6");
    fs::rename(desk.path("appeals.csv"), desk.path("away.csv")).unwrap();
    let second = Review::with(&desk, "copy --marker b");
    second.mark("s2", "style", "5");
    second.mark("s3", "style", "9");
    assert_has(desk.read("copy/grades.csv"), "s2,,15,14");
    fs::rename(desk.path("away.csv"), desk.path("appeals.csv")).unwrap();

    copy_missing(&desk, "copy", "out");
    desk.grader("assign out")
        .assert()
        .success()
        .stdout(contains("1 student with a conflict"));
    assert_eq!(desk.totals(), ["s1=14", "s2=14", "s3="]);
    assert_has(
        desk.attention(),
        "s3: style is in conflict: 6 from a; 9 from b",
    );
    assert_eq!(submissions(&desk)[2]["conflict"], true);
    first.mark("s3", "style", "8");
    grade(&desk);
    assert_eq!(desk.totals(), ["s1=14", "s2=14", "s3=18"]);
    assert_eq!(
        desk.read("appeals.csv"),
        "student,penalty,reason\ns2,1,Wrong name\n"
    );
}

#[test]
#[ignore = "needs git"]
fn two_clones_merge_in_git_without_a_conflict() {
    let desk = graded("s1 s2", STYLE);
    desk.grader("assign out --markers a,b").assert().success();
    let git = |line: &str| {
        let line =
            format!("-c user.name=a -c user.email=a@example.org -c core.autocrlf=true {line}");
        let output = desk.process("git", &line).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
    };
    let commit = |folder: &str| {
        git(&format!("-C {folder} add --all"));
        git(&format!("-C {folder} commit --message Mark"));
    };
    git("-C out init");
    commit("out");
    git("clone out clone");
    Review::with(&desk, "out --marker a").mark("s1", "style", "4");
    Review::with(&desk, "clone --marker b").mark("s2", "style", "5");
    commit("out");
    commit("clone");
    git("-C out pull --no-rebase --no-edit ../clone");
    desk.grader("assign out").assert().success();
    assert_eq!(desk.totals(), ["s1=14", "s2=15"]);
}

#[test]
fn a_comment_that_one_marker_deleted_and_another_used_is_kept() {
    let desk = graded("s1", "");
    desk.write(
        "out/comments.json",
        r#"{"comments": {"x": {"text": "Indent", "deduction": 1}}}"#,
    );
    copy_missing(&desk, "out", "copy");
    Review::with(&desk, "out --marker a")
        .change(json!([{ "action": "define", "id": "x", "comment": null }]));
    Review::with(&desk, "copy --marker b")
        .change(json!([{ "action": "place", "student": "s1", "comment": "x" }]));
    copy_missing(&desk, "copy", "out");
    grade(&desk);
    assert_eq!(desk.totals(), ["s1=9"]);
}

#[test]
fn a_damaged_line_in_a_markers_file_stops_the_run_with_its_place() {
    let desk = graded("s1", STYLE);
    desk.write("out/markers/a/first.jsonl", "<<<<<<< HEAD\n");
    desk.grader("class lab class --out out")
        .assert()
        .code(2)
        .stderr(contains("first.jsonl: line 1 is damaged"));
}

#[test]
fn the_same_comment_from_two_copies_is_paid_for_once() {
    let desk = graded("s1", "");
    desk.grader("assign out --markers a,b").assert().success();
    copy_missing(&desk, "out", "copy");
    give_comment(
        &Review::with(&desk, "out --marker a"),
        "x",
        "Too long",
        "s1",
    );
    give_comment(
        &Review::with(&desk, "copy --marker b"),
        "y",
        "Too long",
        "s1",
    );
    copy_missing(&desk, "copy/markers", "out/markers");
    desk.grader("assign out").assert().success();
    assert_eq!(desk.totals(), ["s1=5"]);
}
