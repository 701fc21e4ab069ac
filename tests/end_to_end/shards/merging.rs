//! A merge has the outputs of a single run.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{
    MERGE, assert_refused, copy_folder, files_below, grade_shards, hand_in, hand_in_six_students,
    lab,
};
use crate::review::Review;
use crate::support::*;

const LATE: &str =
    "[late]\ndeadline = 2026-10-05T23:59:00\nzone = 'UTC'\nper_day = '35%'\nattempts = 'best'";

/// The record has the time at which each attempt was first seen, and the list of marks has its digest.
const TIMED_FILES: [&str; 2] = [".fairdice/record", ".fairdice/marks.json"];

fn hand_in_on_blackboard(desk: &Desk, download: &str, student: &str, day: u32, marks: u32) {
    let stem = format!("{download}/Lab_{student}_attempt_2026-10-{day:02}-09-00-00");
    desk.write(
        &format!("{stem}.txt"),
        format!("Name: Student {student} ({student})\n"),
    );
    hand_in(desk, &format!("{stem}_"), marks);
}

/// Grades into `single`, which starts as a copy of `out`, with no shards.
#[track_caller]
fn grade_a_copy(desk: &Desk, arguments: &str) {
    copy_folder(desk, "out", "single");
    let line = format!("class {arguments} --marks-only --out single");
    desk.grader(&line).assert().success();
}

#[track_caller]
fn assert_merge_equals_the_copy(desk: &Desk, merge_options: &str) {
    desk.grader(&format!("{MERGE} {merge_options}"))
        .assert()
        .success();
    let merged = files_below(&desk.path("out"));
    let single = files_below(&desk.path("single"));
    assert_eq!(Vec::from_iter(merged.keys()), Vec::from_iter(single.keys()));
    for (path, bytes) in &merged {
        let is_timed = TIMED_FILES.iter().any(|timed| path == Path::new(timed));
        assert!(
            is_timed || *bytes == single[path],
            "{} differs",
            path.display()
        );
    }
}

/// Grades the class both ways, and compares every file.
#[track_caller]
fn assert_same_both_ways(desk: &Desk, arguments: &str) {
    grade_a_copy(desk, arguments);
    grade_shards(desk, arguments);
    assert_merge_equals_the_copy(desk, "");
}

#[test]
fn a_merge_has_the_outputs_of_a_single_run_and_finds_copies_across_shards() {
    let desk = lab("");
    hand_in_six_students(&desk);
    let copied = example("part1/accepted/convolution");
    desk.write("class/student-a/main.c", &copied)
        .write("class/student-f/main.c", &copied)
        .write("last-year/student-z/main.c", &copied)
        .write("class/notes.png", "");
    hand_in(&desk, "emailed/", 4);
    let options = "--reveal --add student-g=emailed --compare-with last-year";
    grade_a_copy(&desk, &format!("lab class {options}"));
    grade_shards(&desk, &format!("lab class {options}"));
    // The shards hold all that the merge needs.
    for folder in ["lab", "class", "emailed", "last-year"] {
        fs::remove_dir_all(desk.path(folder)).unwrap();
    }
    assert_merge_equals_the_copy(&desk, "");

    assert_eq!(desk.totals().len(), 7);
    let results: serde_json::Value = serde_json::from_str(&desk.read("out/results.json")).unwrap();
    assert_has(&results["similar"], r#""a":"student-a","b":"student-f""#);
    assert_has(&results["similar"], "last-year/student-z");
    // The two who share the program were indeed graded in different shards.
    for shard in ["shards/2", "shards/3"] {
        let pieces = files_below(&desk.path(shard));
        let mut texts = pieces.values().map(|bytes| String::from_utf8_lossy(bytes));
        assert!(texts.any(|text| text.contains(&copied)), "{shard}");
    }
}

#[test]
#[ignore = "is slow: it grades a class ten times"]
fn a_merge_keeps_the_marking_and_the_earlier_attempts_of_its_target() {
    let desk = lab(LATE);
    for (student, day, marks) in [
        ("a", 5, 4),
        ("b", 4, 4),
        ("b", 5, 0),
        ("c", 5, 4),
        ("d", 6, 10),
    ] {
        hand_in_on_blackboard(&desk, "all", student, day, marks);
    }
    hand_in_on_blackboard(&desk, "again", "a", 7, 10);
    hand_in_on_blackboard(&desk, "again", "c", 6, 10);
    hand_in(&desk, "emailed/", 10);
    desk.write(
        "out/adjustments.csv",
        "student,submitted,reason\ne,2026-10-05 09:00,Emailed\n",
    );
    assert_same_both_ways(&desk, "lab all --add e=emailed");
    assert_eq!(desk.totals(), ["a=4", "b=4", "c=4", "d=6.5", "e=10"]);

    desk.grader("assign out --markers x,y").assert().success();
    let review = Review::with(&desk, "out --marker x");
    review.change(json!([{
        "action": "set", "student": "d", "column": "deadline", "part": "", "group": "",
        "value": "2026-10-08", "reason": "Ill"
    }]));
    review.change(json!([
        { "action": "define", "id": "loop", "comment": { "text": "Use a loop.", "deduction": 0 } },
        { "action": "place", "student": "b", "comment": "loop", "at": [0, 2] }
    ]));
    drop(review);

    // The reports of the last merge still hold, so this one needs no assignment for the earlier attempts.
    grade_a_copy(&desk, "lab again");
    grade_shards(&desk, "lab again");
    assert_merge_equals_the_copy(&desk, "--assignment nowhere");
    assert_eq!(desk.totals(), ["a=4", "b=4", "c=6.5", "d=10", "e=10"]);
    assert_has(desk.read("out/feedback/b.html"), "Use a loop.");

    // After a change they are graded again, and only with the shards' own assignment.
    copy_folder(&desk, "lab", "old-lab");
    desk.edit("lab/assignment.toml", "points = 4", "points = 14");
    grade_a_copy(&desk, "lab again --forget d");
    grade_shards(&desk, "lab again");
    assert_refused(
        &desk,
        &format!("{MERGE} --assignment nowhere"),
        "no shard has graded",
    );
    assert_refused(
        &desk,
        &format!("{MERGE} --assignment old-lab"),
        "differ in assignment.toml",
    );
    assert_merge_equals_the_copy(&desk, "--forget d");
    assert_eq!(desk.totals(), ["a=14", "b=14", "c=14", "e=20"]);

    // A plain run and a merge can follow each other.
    desk.grader("class lab all --out out --marks-only")
        .assert()
        .success();
    assert_same_both_ways(&desk, "lab again --reveal");
    let course = "format = 1\nname = 'term'\n[[category]]\nid = 'labs'\nweight = 100\n\
        [[assignment]]\nid = 'lab'\nmarks = 'out'\ncategory = 'labs'\n";
    desk.write("course.toml", course);
    desk.grader("course course.toml --out final")
        .assert()
        .success();
    assert_has(desk.read("final/grades.csv"), "Student b,70");
}

#[test]
fn a_worksheet_gives_its_times_and_extensions_to_the_shards_or_to_the_merge() {
    let desk = lab(LATE);
    let mut worksheet =
        "Identifier,Full name,Status,Due date,Grade,Maximum Grade,Last modified (submission)\n"
            .to_owned();
    for (id, letter, due_day, day) in [(1, 'A', 5, 5), (2, 'B', 5, 6), (3, 'C', 8, 7)] {
        hand_in(
            &desk,
            &format!("class/Student {letter}_{id}_assignsubmission_file/"),
            10,
        );
        worksheet += &format!(
            "Participant {id},Student {letter},Submitted for grading,\"{due_day} October 2026, 11:59 PM\",,10.00,\
             \"{day} October 2026, 9:00 AM\"\n"
        );
    }
    desk.write("worksheet.csv", worksheet);
    assert_same_both_ways(&desk, "lab class --gradebook worksheet.csv");
    assert_eq!(desk.totals(), ["1=10", "2=6.5", "3=10"]);
    assert!(desk.path("out/feedback.zip").exists());

    fs::remove_dir_all(desk.path("out")).unwrap();
    grade_shards(&desk, "lab class");
    assert_merge_equals_the_copy(&desk, "--gradebook worksheet.csv");
}

#[test]
fn a_fault_in_a_shard_is_no_zero_in_the_merge() {
    let desk = lab("");
    // This checker breaks on the output of work that would earn nothing.
    let checker = "import sys\nsys.exit(1 if '0' in sys.stdin.read() else 42)\n";
    desk.write("lab/check.py", checker);
    desk.edit(
        "lab/assignment.toml",
        "build = 'true'",
        "build = 'true'\nchecker = 'check.py'",
    );
    hand_in(&desk, "class/student-a/", 10);
    hand_in(&desk, "class/student-b/", 0);

    let complaint = "left 1 student without a mark";
    let shard = "class lab class --marks-only --shard 1/1 --out shard";
    assert_refused(&desk, shard, complaint);
    assert_refused(&desk, "merge shard --out out", complaint);
    assert_eq!(desk.totals(), ["student-a=10", "student-b="]);
}
