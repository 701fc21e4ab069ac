//! Grading a class again: reruns, kills, full disks and two runs at once.

use std::process::Stdio;

use predicates::prelude::PredicateBooleanExt;
use predicates::str::contains;

use crate::support::*;

const GRADE: &str = "class lab class --out out";

fn graded_class() -> Desk {
    let desk = Desk::with_echo();
    desk.write("class/student-a/main.c", echo(10))
        .write("class/student-b/main.c", echo(4))
        .write("out/feedback/mine.html", "kept");
    desk.grader_alone(GRADE).assert().success();
    desk
}

/// Adds students whose sources all differ, so that each needs a build of its own.
fn add_students(desk: &Desk) {
    for index in 0..8 {
        desk.write(
            &format!("class/new-{index}/main.c"),
            format!("{}int own_{index};", echo(10)),
        );
    }
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_rerun_does_only_what_changed_and_says_whose_marks_did() {
    let desk = graded_class();
    let rerun = |flags: &str| {
        let finished = desk
            .grader_alone(&format!("{GRADE} {flags}"))
            .assert()
            .success();
        String::from_utf8(finished.get_output().stdout.clone()).unwrap()
    };
    assert_has(rerun(""), "(2 from the cache)");
    desk.write("class/student-b/main.c", echo(0));
    let changed = rerun("");
    assert_has(&changed, "(1 from the cache)");
    assert_has(&changed, "student-b: 4 -> 0");
    assert!(!changed.contains("student-a"), "{changed}");

    assert!(!rerun("--seed 2").contains("from the cache"));
    desk.write("lab/data/main/one/a.ans", "2");
    assert_has(rerun(""), "student-a: 10 -> 6");
    desk.grader_alone(GRADE)
        .env("CC", "gcc -fwrapv")
        .assert()
        .success()
        .stdout(contains("from the cache").not());
}

#[test]
fn only_our_own_files_are_replaced_or_removed() {
    let desk = graded_class();
    std::fs::rename(desk.path("class/student-b"), desk.path("class/student-c")).unwrap();
    desk.grader_alone(&format!("{GRADE} --forget student-b"))
        .assert()
        .success();
    assert!(!desk.path("out/feedback/student-b.html").exists());
    assert_eq!(desk.read("out/feedback/mine.html"), "kept");
    desk.write("site/index.html", "mine")
        .grader_alone("class lab class --out site")
        .assert()
        .code(2)
        .stderr(contains("not written by the grader"));
    assert_eq!(desk.read("site/index.html"), "mine");
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_kill_in_the_middle_of_a_run_leaves_the_earlier_results_and_the_next_run_resumes() {
    let desk = graded_class();
    let earlier = || {
        ["grades.csv", "results.json", "feedback/student-b.html"]
            .map(|name| desk.read(&format!("out/{name}")))
    };
    let before = earlier();
    let stored = || {
        std::fs::read_dir(desk.path("out/.fairdice/work"))
            .unwrap()
            .count()
    };
    let stored_before = stored();
    // The last student's program sleeps, so that the run is still going when the one before has been stored.
    let sleeper = format!(
        "#include <unistd.h>\n{}",
        echo(10).replace("int n;", "int n; sleep(1);")
    );
    desk.write("class/student-b/main.c", echo(0))
        .write("class/student-c/main.c", sleeper);
    let mut grader = desk.process(GRADER, &format!("{GRADE} --jobs 1"));
    let mut grader = grader
        .env("GRADER_CACHE_DIR", desk.path("cache"))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| stored() > stored_before);
    grader.kill().unwrap();
    grader.wait().unwrap();
    assert_eq!(earlier(), before);
    desk.grader_alone(GRADE)
        .assert()
        .success()
        .stdout(contains("(2 from the cache)"));
    assert_eq!(
        desk.totals(),
        ["student-a=10", "student-b=0", "student-c=10"]
    );
}

#[test]
fn a_run_waits_for_another_that_writes_to_the_same_folder() {
    let desk = graded_class();
    let lock = std::fs::File::open(desk.path("out/.fairdice/lock")).unwrap();
    lock.lock().unwrap();
    let mut grader = desk
        .write("class/student-b/main.c", echo(0))
        .process(GRADER, GRADE);
    let said = std::fs::File::create(desk.path("said")).unwrap();
    let mut grader = grader.stdout(Stdio::null()).stderr(said).spawn().unwrap();
    wait_until(|| desk.read("said").contains("waiting for another run"));
    assert_eq!(desk.totals()[1], "student-b=4");
    lock.unlock().unwrap();
    assert!(grader.wait().unwrap().success());
    assert_eq!(desk.totals()[1], "student-b=0");
}

#[test]
fn a_failed_write_leaves_the_earlier_results() {
    let desk = graded_class();
    let before = desk.read("out/results.json");
    desk.write("out/adjustments.csv", "student,mark\nstudent-a,1");
    // A limit on the size of files stands in for a full disk.
    let mut limited = desk.process(
        "sh",
        &format!("-c 'trap \"\" XFSZ; ulimit -f 4; exec \"$0\" {GRADE}' '{GRADER}'"),
    );
    let output = limited
        .env("GRADER_CACHE_DIR", desk.path("cache"))
        .output()
        .unwrap();
    assert_has(String::from_utf8_lossy(&output.stderr), "cannot write");
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(desk.read("out/results.json"), before);
    desk.grader_alone(GRADE)
        .assert()
        .success()
        .stdout(contains("student-a: 10 -> 1"));
}

#[test]
fn a_missing_compiler_leaves_the_earlier_results() {
    let desk = graded_class();
    desk.grader_alone(GRADE)
        .env("CC", "no-such-compiler")
        .assert()
        .code(2);
    assert_eq!(desk.totals(), ["student-a=10", "student-b=4"]);
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn runs_at_once_agree_and_a_damaged_cache_is_rebuilt() {
    let desk = graded_class();
    add_students(&desk);
    std::thread::scope(|scope| {
        for out in ["out", "out", "other"] {
            let mut grader = desk.grader_alone(&format!("class lab class --out {out}"));
            scope.spawn(move || drop(grader.assert().success()));
        }
    });
    assert_eq!(
        desk.read("out/results.json"),
        desk.read("other/results.json")
    );
    for entry in walkdir::WalkDir::new(desk.path("cache"))
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file())
    {
        std::fs::write(entry.path(), "{").unwrap();
    }
    desk.grader_alone(GRADE)
        .assert()
        .success()
        .stdout(contains("No mark changed"))
        .stdout(contains("from the cache").not());
}
