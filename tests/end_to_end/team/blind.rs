//! Blind marking shows no student's name.

use serde_json::json;

use super::{give_comment, grade, graded};
use crate::review::Review;
use crate::support::*;

/// Asserts that the blind review of this source shows `code`, and no part of the student's name. That name has
/// `Max` in it, because `max` is a word that code has too.
fn assert_name_is_hidden(language: &str, file: &str, source: &str, code: &str) {
    let desk = Desk::with_sum(&format!("[build]\nlanguage = '{language}'"));
    desk.write(
        &format!("class/Max Pupil_2001_assignsubmission_file/{file}"),
        source,
    );
    grade(&desk);
    let review = Review::with(&desk, "out --blind");
    // A blind review gives every student an empty id.
    let pane = review.get(&format!("student/{}", review.key("")));
    assert_has(&pane, code);
    for word in ["Max", "upil", "Nickname"] {
        assert!(!pane.contains(word), "{pane}");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn blind_marking_hides_a_name_in_javas_comments_and_in_a_class_name() {
    let java = "/** @author Nickname */\npublic class MaxPupilLab { // By Pupil, Max\n\
        public static void main(String[] words) { System.out.println(Math.max(5, 0)); } }\n";
    assert_name_is_hidden("java", "MaxPupilLab.java", java, "Math.max(");
}

#[test]
fn blind_marking_hides_a_name_in_c_comments() {
    let c = format!("/* Max\n   Pupil */\n#define MAX 5 // max pupil\n{RIGHT}");
    assert_name_is_hidden("c", "pupil.c", &c, "MAX");
}

#[test]
fn a_blind_marker_cannot_pass_a_hidden_name_on_to_another_student() {
    let desk = graded("student-a student-b", "");
    give_comment(&Review::start(&desk), "x", "See me, student-a", "student-a");
    let other = Review::start(&desk).key("student-b");
    let blind = Review::with(&desk, "out --blind");
    let place = json!({ "action": "place", "student": other, "comment": "x" });
    let reply = blind.post(&json!({ "kind": "save", "id": "r", "tab": "t", "actions": [place] }));
    assert_has(reply, "hidden name");
    assert_eq!(desk.totals(), ["student-a=5", "student-b=10"]);
}
