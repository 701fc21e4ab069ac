//! A marks folder belongs to one assignment, survives damage, and opens whole after an upgrade.

use std::fs;

use predicates::str::contains;

use crate::review::Review;
use crate::support::*;

const GRADE: &str = "class lab class --out out --marks-only";
/// The totals of the release's folder once it is opened. It stores 16 for student 2003, which ignores an extension.
const RELEASED_TOTALS: [&str; 4] = ["2001=18", "2002=4", "2003=20", "2004=17"];

/// What a release wrote, with its marks in `out`.
fn released() -> Desk {
    let desk = Desk::new();
    let root = repository("tests/release/marked-class");
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
            desk.write(name, fs::read(entry.path()).unwrap());
        }
    }
    fs::rename(desk.path("marks"), desk.path("out")).unwrap();
    desk
}

fn cut_short(desk: &Desk, name: &str, length: usize) {
    let bytes = fs::read(desk.path(name)).unwrap();
    desk.write(name, &bytes[..length]);
}

#[test]
fn a_releases_folder_is_regraded_with_its_times_comments_and_added_work() {
    let desk = released();
    let by_hand = || ["out/adjustments.csv", "out/comments.json"].map(|name| desk.read(name));
    let before = by_hand();
    for _ in 0..2 {
        desk.grader(GRADE).assert().success();
        assert_eq!(desk.totals(), RELEASED_TOTALS);
    }
    assert_eq!(by_hand(), before);
    assert_has(
        desk.read("out/feedback/2002.html"),
        "Check what scanf returns",
    );
}

#[test]
fn a_releases_folder_opens_in_the_review_without_a_regrade() {
    let desk = released();
    let _review = Review::start(&desk);
    assert_eq!(desk.totals(), RELEASED_TOTALS);
    assert_has(
        desk.read("out/feedback/2002.html"),
        "Check what scanf returns",
    );
    assert_has(desk.read("out/gradebook.csv"), "11:59 PM\",100,100.00");
}

#[test]
fn another_assignment_is_refused_and_a_renamed_one_keeps_its_folder() {
    let desk = released();
    desk.edit("lab/assignment.toml", "name = \"lab\"", "name = \"lab2\"");
    let before = desk.read("out/results.json");
    desk.grader(GRADE)
        .assert()
        .code(2)
        .stderr(contains("--renamed-from lab"));
    desk.grader(&format!("{GRADE} --renamed-from other"))
        .assert()
        .code(2);
    assert_eq!(desk.read("out/results.json"), before);

    desk.grader(&format!("{GRADE} --renamed-from lab"))
        .assert()
        .success();
    desk.grader(GRADE).assert().success();
    assert_eq!(desk.totals(), RELEASED_TOTALS);

    desk.edit("lab/assignment.toml", "name = \"lab2\"", "name = \"lab\"");
    fs::remove_dir_all(desk.path("out/.fairdice")).unwrap();
    desk.grader(GRADE)
        .assert()
        .code(2)
        .stderr(contains("holds the marks of \"lab2\""));
}

#[test]
fn a_copy_that_kept_the_name_is_another_assignment_but_a_new_title_is_not() {
    let desk = released();
    desk.grader(GRADE).assert().success();
    desk.edit("lab/assignment.toml", "The sum", "Adding up")
        .grader(GRADE)
        .assert()
        .success();
    desk.write(
        "next/assignment.toml",
        desk.read("lab/assignment.toml")
            .replace("Adding up", "Loops"),
    );
    desk.grader("class next class --out out")
        .assert()
        .code(2)
        .stderr(contains("Choose another --out"));
}

#[test]
fn a_damaged_record_never_loses_the_times_in_silence() {
    let desk = released();
    cut_short(&desk, "out/.fairdice/record", 100);
    desk.grader("review out --no-open")
        .assert()
        .code(2)
        .stderr(contains("is damaged"));
    desk.grader(GRADE)
        .assert()
        .code(2)
        .stderr(contains("held the times of handing in"));
    desk.grader(&format!("{GRADE} --gradebook worksheet.csv"))
        .assert()
        .success();
    assert_eq!(desk.totals(), RELEASED_TOTALS);
}

#[test]
fn a_newer_graders_record_is_left_alone() {
    let desk = released();
    let mut record = Vec::new();
    ciborium::into_writer(&serde_json::json!({ "format": 99 }), &mut record).unwrap();
    desk.write("out/.fairdice/record", &record);
    desk.grader(&format!("{GRADE} --gradebook worksheet.csv"))
        .assert()
        .code(2)
        .stderr(contains("newer grader"));
    assert_eq!(fs::read(desk.path("out/.fairdice/record")).unwrap(), record);
}

#[test]
fn a_list_of_our_files_that_was_cut_short_is_recovered() {
    let desk = released();
    desk.write("out/feedback/mine.html", "kept");
    // The second run leaves a gradebook that the record no longer names.
    for (length, flags) in [
        (0, "--gradebook worksheet.csv"),
        (30, ""),
        (45, "--gradebook worksheet.csv"),
    ] {
        cut_short(&desk, "out/.fairdice/written", length);
        desk.grader(&format!("{GRADE} {flags}")).assert().success();
        assert_eq!(desk.totals(), RELEASED_TOTALS);
        assert!(!desk.attention().contains("not written by the grader"));
    }
    assert_eq!(desk.read("out/feedback/mine.html"), "kept");

    desk.write("out/.fairdice/written", [0, 0xff, 0])
        .write("out/gradebook.txt", "mine");
    desk.write("worksheet.txt", desk.read("worksheet.csv"));
    desk.grader(&format!("{GRADE} --gradebook worksheet.txt"))
        .assert()
        .code(2)
        .stderr(contains("gradebook.txt was not written"));
}
