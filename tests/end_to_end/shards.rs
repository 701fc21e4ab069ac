//! A class that is graded in shards and merged has the outputs of a single run.

use std::collections::BTreeMap;
use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use predicates::str::contains;
use serde_json::json;

use crate::review::Review;
use crate::support::*;

const SHARDS: usize = 3;
const MERGE: &str = "merge shards/1 shards/2 shards/3 --out out";
const LATE: &str =
    "[late]\ndeadline = 2026-10-05T23:59:00\nzone = 'UTC'\nper_day = '35%'\nattempts = 'best'";
/// The record has the time at which each attempt was first seen, and the list of marks has its digest.
const TIMED_FILES: [&str; 2] = [".fairdice/record", ".fairdice/marks.json"];

/// Makes an assignment whose students hand in their output beside their source, so that nothing is compiled.
fn lab(tables: &str) -> Desk {
    let desk = Desk::new();
    let groups = "[[part.group]]\nid = 'one'\npoints = 4\n[[part.group.case]]\nstdin = '1'\nstdout = '1'\n\
        [[part.group]]\nid = 'secret'\npoints = 6\nhidden = true\n[[part.group.case]]\nstdin = '7'\nstdout = '7'\n";
    let language = "[build]\nlanguage = 'c'";
    let part = "[[part]]\nid = 'main'\nbuild = 'true'\nrun = 'sed -f edit.txt'";
    let settings = format!("format = 1\nname = 'lab'\n{language}\n{tables}\n{part}\n{groups}");
    desk.write("lab/assignment.toml", settings);
    desk
}

/// Writes work that earns 0, 4 or 10. The names of its two files start with `prefix`.
fn hand_in(desk: &Desk, prefix: &str, marks: u32) {
    let edit = match marks {
        0 => "s/./0/",
        4 => "s/./1/",
        _ => "s/x/x/",
    };
    desk.write(&format!("{prefix}main.c"), echo(marks))
        .write(&format!("{prefix}edit.txt"), edit);
}

fn hand_in_on_blackboard(desk: &Desk, download: &str, student: &str, day: u32, marks: u32) {
    let stem = format!("{download}/Lab_{student}_attempt_2026-10-{day:02}-09-00-00");
    desk.write(
        &format!("{stem}.txt"),
        format!("Name: Student {student} ({student})\n"),
    );
    hand_in(desk, &format!("{stem}_"), marks);
}

fn plain_class(desk: &Desk) {
    for (student, marks) in ('a'..='f').zip([10, 4, 0, 10, 4, 0]) {
        hand_in(desk, &format!("class/student-{student}/"), marks);
    }
}

fn shard_line(number: usize, arguments: &str) -> String {
    format!("class {arguments} --marks-only --shard {number}/{SHARDS} --out shards/{number}")
}

/// Runs all the shards at once, with one cache.
#[track_caller]
fn grade_shards(desk: &Desk, arguments: &str) {
    let mut running = Vec::new();
    for number in 1..=SHARDS {
        let mut shard = desk.process(GRADER, &shard_line(number, arguments));
        running.push(shard.stdout(Stdio::null()).spawn().unwrap());
    }
    for mut shard in running {
        assert!(shard.wait().unwrap().success());
    }
}

fn files_below(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(folder).unwrap();
            files.insert(path.to_owned(), fs::read(entry.path()).unwrap());
        }
    }
    files
}

fn copy_folder(desk: &Desk, from: &str, to: &str) {
    let _ = fs::remove_dir_all(desk.path(to));
    for (path, bytes) in files_below(&desk.path(from)) {
        desk.write(&format!("{to}/{}", path.display()), bytes);
    }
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

#[track_caller]
fn assert_refused(desk: &Desk, line: &str, words: &str) {
    desk.grader(line).assert().code(2).stderr(contains(words));
}

#[test]
fn a_merge_has_the_outputs_of_a_single_run_and_finds_copies_across_shards() {
    let desk = lab("");
    plain_class(&desk);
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
#[ignore = "it grades a class ten times"]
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
fn shards_that_do_not_make_one_whole_class_are_refused() {
    let desk = lab("");
    plain_class(&desk);
    grade_shards(&desk, "lab class");
    assert_refused(
        &desk,
        "merge shards/1 shards/3 --out out",
        "shard 2/3 is missing",
    );
    assert_refused(&desk, &format!("{MERGE} shards/2"), "shard 2/3 is repeated");
    assert_refused(&desk, "merge shards --out out", "holds no shard");

    copy_folder(&desk, "lab", "changed-lab");
    desk.write("changed-lab/job.log", "");
    copy_folder(&desk, "class", "changed-class");
    hand_in(&desk, "changed-class/student-a/", 0);
    for (arguments, words) in [
        ("changed-lab class", "differ in job.log"),
        ("lab class --seed 2", "different seeds"),
        ("lab changed-class", "different downloads"),
        ("lab class --reveal", "differ in --reveal"),
    ] {
        desk.grader(&shard_line(2, arguments)).assert().success();
        assert_refused(&desk, MERGE, words);
    }
    desk.grader("class lab class --shard 2/4 --out shards/2")
        .assert()
        .success();
    assert_refused(&desk, MERGE, "different ways");
    assert!(!desk.path("out").exists());

    // Other paths make no difference, and the seed that is not given is the assignment's.
    copy_folder(&desk, "lab", "elsewhere/assignment");
    copy_folder(&desk, "class", "elsewhere/download");
    let elsewhere = shard_line(2, "elsewhere/assignment elsewhere/download --seed 1");
    desk.grader(&elsewhere).assert().success();
    desk.grader(MERGE).assert().success();

    desk.edit(
        "shards/3/fairdice-shard.json",
        "\"grader\": \"",
        "\"grader\": \"9",
    );
    assert_refused(&desk, MERGE, "of the grader");
    desk.edit(
        "shards/3/fairdice-shard.json",
        "\"format\": 1",
        "\"format\": 2",
    );
    assert_refused(&desk, MERGE, "another version of the grader");
}

#[cfg(unix)]
#[test]
#[ignore = "it builds with two compilers"]
fn shards_from_different_toolchains_are_refused() {
    let desk = Desk::with_sum("");
    for student in 'a'..='f' {
        desk.write(&format!("class/student-{student}/main.c"), RIGHT);
    }
    grade_shards(&desk, "lab class");
    desk.grader(&shard_line(2, "lab class"))
        .env("CC", "clang")
        .assert()
        .success();
    assert_refused(&desk, MERGE, "different toolchains for C");
}

#[test]
fn a_half_written_shard_is_refused_until_it_is_run_again() {
    let desk = lab("");
    plain_class(&desk);
    grade_shards(&desk, "lab class");
    for (path, bytes) in files_below(&desk.path("shards/1/fairdice-pieces")) {
        let piece = format!("shards/1/fairdice-pieces/{}", path.display());
        desk.write(&piece, &bytes[..bytes.len() / 2]);
        assert_refused(&desk, MERGE, "run shard 1/3 again");
        desk.write(&piece, bytes);
    }
    // A run that stops early takes back what the folder held.
    desk.grader(&shard_line(1, "lab gone")).assert().code(2);
    assert_refused(&desk, MERGE, "is not finished");
    assert!(!desk.path("out").exists());

    desk.grader(&shard_line(1, "lab class")).assert().success();
    desk.grader(MERGE)
        .assert()
        .success()
        .stdout(contains("Merged 6 students from 3 shards"));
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

#[test]
fn a_shard_and_a_marks_folder_are_never_taken_for_each_other() {
    let desk = lab("");
    plain_class(&desk);
    grade_shards(&desk, "lab class");
    let course = "format = 1\nname = 'term'\n[[category]]\nid = 'labs'\nweight = 100\n\
        [[assignment]]\nid = 'lab'\nmarks = 'shards/1'\ncategory = 'labs'\n";
    desk.write("course.toml", course);
    // The test holds this port, so that a push which went ahead could reach nobody else.
    let platform = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = platform.local_addr().unwrap();
    let push = format!("push shards/1 http://{address}/courses/1/assignments/1");
    for line in [
        "review shards/1 --no-open",
        "assign shards/1 --markers x,y",
        &push,
        "course course.toml --out final",
        "class lab class --out shards/1",
        "merge shards/1 shards/2 shards/3 --out shards/1",
    ] {
        assert_refused(&desk, line, "is one shard of a class");
    }
    desk.grader(MERGE).assert().success();
    assert_refused(
        &desk,
        "class lab class --shard 1/3 --out out",
        "is a marks folder",
    );
    assert_refused(
        &desk,
        "class lab class --shard 1/3 --out shards/2",
        "holds shard 2/3",
    );
    assert_refused(
        &desk,
        "class lab class --shard 1/3 --out class/shards/1",
        "among the submissions",
    );
}
