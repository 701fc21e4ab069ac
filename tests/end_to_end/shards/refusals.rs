//! Shards that are incomplete, that disagree, or that are put in the wrong place are refused.

use std::net::TcpListener;

use predicates::str::contains;

use super::{
    MERGE, assert_refused, copy_folder, files_below, grade_shards, hand_in, hand_in_six_students,
    lab, shard_line,
};
use crate::support::*;

#[test]
fn shards_that_do_not_make_one_whole_class_are_refused() {
    let desk = lab("");
    hand_in_six_students(&desk);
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

#[test]
#[ignore = "needs clang on PATH"]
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
    hand_in_six_students(&desk);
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
fn a_shard_and_a_marks_folder_are_never_taken_for_each_other() {
    let desk = lab("");
    hand_in_six_students(&desk);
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
