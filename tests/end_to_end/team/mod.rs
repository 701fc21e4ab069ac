//! Several markers who work on one class.

mod blind;
mod copies;
mod lost_marking;
mod rubrics;
mod shares;

use std::fs;

use serde_json::{Value, json};

use crate::review::Review;
use crate::support::*;

const STYLE: &str = "[[part.group]]\nid = 'style'\npoints = 10\nmanual = true\n";

fn grade(desk: &Desk) {
    desk.grader("class lab class --out out --marks-only")
        .assert()
        .success();
}

/// A desk with a class graded into `out`. Each of `students` has the 10 automatic marks, and waits for `groups`.
fn graded(students: &str, groups: &str) -> Desk {
    let desk = Desk::with_sum("");
    desk.write(
        "lab/assignment.toml",
        desk.read("lab/assignment.toml") + groups,
    );
    for student in students.split(' ') {
        desk.write(&format!("class/{student}/main.c"), RIGHT);
    }
    grade(&desk);
    desk
}

fn submissions(desk: &Desk) -> Vec<Value> {
    let results: Value = serde_json::from_str(&desk.read("out/results.json")).unwrap();
    results["submissions"].as_array().unwrap().clone()
}

/// Copies into `to` the files of `from` that it lacks.
fn copy_missing(desk: &Desk, from: &str, to: &str) {
    let root = desk.path(from);
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        let relative = entry.path().strip_prefix(&root).unwrap();
        let name = format!("{to}/{}", relative.display());
        if entry.file_type().is_file() && !desk.path(&name).exists() {
            desk.write(&name, fs::read(entry.path()).unwrap());
        }
    }
}

/// Defines a comment that costs 5 marks, and gives it to `student`.
fn give_comment(review: &Review, id: &str, text: &str, student: &str) {
    let define =
        json!({ "action": "define", "id": id, "comment": { "text": text, "deduction": 5 } });
    review.change(json!([define, { "action": "place", "student": student, "comment": id }]));
}
