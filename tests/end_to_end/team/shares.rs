//! `grader assign` shares the students among the markers.

use std::collections::BTreeMap;

use predicates::str::contains;

use super::{STYLE, grade, graded, submissions};
use crate::review::Review;
use crate::support::*;

/// Each student's marker, by the student's id.
fn markers(desk: &Desk) -> BTreeMap<String, String> {
    let mut markers = BTreeMap::new();
    for submission in submissions(desk) {
        let text_of = |key: &str| submission[key].as_str().unwrap().to_owned();
        markers.insert(text_of("student"), text_of("marker"));
    }
    markers
}

/// The number of students that each of these markers has.
fn loads(desk: &Desk, names: &[&str]) -> Vec<usize> {
    let markers = markers(desk);
    let load_of = |name: &&str| markers.values().filter(|marker| marker == name).count();
    names.iter().map(load_of).collect()
}

#[test]
fn shares_are_even_and_last_through_regrades_moves_and_a_new_marker() {
    let desk = graded("s1 s2 s3 s4 s5 s6", STYLE);
    desk.grader("assign out --markers a,b")
        .assert()
        .success()
        .stdout(contains("a: 3 students, 0 marked"));
    let first = markers(&desk);
    desk.write("class/s0/main.c", RIGHT)
        .write("class/s7/main.c", RIGHT);
    grade(&desk);
    let regraded = markers(&desk);
    for (student, marker) in &first {
        assert_eq!(&regraded[student], marker, "{student}");
    }
    assert_eq!(loads(&desk, &["a", "b"]), [4, 4]);

    let begun: Vec<_> = regraded
        .keys()
        .filter(|&student| regraded[student] == "a")
        .take(3)
        .collect();
    let review = Review::with(&desk, "out --marker A");
    for student in &begun {
        review.mark(student, "style", "5");
    }
    desk.grader("assign out --markers a,b,c,d")
        .assert()
        .success();
    let reshared = markers(&desk);
    for &student in &begun {
        assert_eq!(reshared[student], "a", "{student}");
    }
    let mut others = loads(&desk, &["b", "c", "d"]);
    others.sort();
    assert_eq!(others, [1, 2, 2]);

    let moved = begun[0];
    desk.grader(&format!("assign out --move {moved}=d"))
        .assert()
        .success();
    desk.grader("assign out --markers a,b,c,d --group style=b")
        .assert()
        .stdout(contains("b: 8 students, 3 marked"));
    assert_eq!(markers(&desk)[moved], "d");
}

#[test]
fn a_slip_in_assigning_is_refused_and_changes_nothing() {
    let desk = graded("s1 s2", STYLE);
    for (arguments, cause) in [
        ("assign out", "name the markers"),
        ("assign class --markers a", "run `grader class`"),
        ("assign out --markers a,A", "named twice"),
        ("assign out --markers a,../b", "cannot be a marker's name"),
        ("assign out --markers a --move s9=a", "has no submission"),
        ("assign out --markers a --move s1=b", "the markers are a"),
        ("assign out --markers a --group g=a", "there is main/style"),
    ] {
        desk.grader(arguments)
            .assert()
            .code(2)
            .stderr(contains(cause));
    }
    assert!(!desk.path("out/markers").exists());
    desk.grader("assign out --markers a").assert().success();
    desk.grader("review out --no-open --marker b")
        .assert()
        .code(2)
        .stderr(contains("the markers are a"));
}
