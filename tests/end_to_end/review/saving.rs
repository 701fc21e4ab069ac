//! Changes are saved in the marks folder once, and can be undone.

use serde_json::json;

use super::{Review, graded};
use crate::support::*;

#[test]
fn a_change_keeps_the_table_as_it_was_typed_and_survives_a_kill_and_a_regrade() {
    let desk = graded();
    let review = Review::start(&desk);
    desk.write(
        "out/adjustments.csv",
        "Appeals\r\nStudent;Penalty;Note;By\r\na;1;\"Late; a little\";me\r\n",
    );
    let set = |value: &str| json!([{ "action": "set", "student": "b", "column": "mark", "value": value, "reason": "=1+1" }]);
    assert_has(review.change(set("11")), "not from 0 to 10");
    assert_has(review.change(set("6")), "200 OK");
    let place = json!({ "action": "place", "student": "a", "comment": "x", "at": [0, 2] });
    assert_has(review.change(json!([place])), "not in the list");
    let define = json!({ "action": "define", "id": "x", "comment": { "text": "One line?", "deduction": 2 } });
    assert_has(review.change(json!([define, place])), "200 OK");
    drop(review);
    assert_eq!(desk.totals(), ["a=7", "b=6"]);
    assert_eq!(
        desk.read("out/adjustments.csv"),
        "Appeals\r\nStudent;Penalty;Note;By;mark\r\na;1;\"Late; a little\";me;\r\nb;;'=1+1;;6\r\n"
    );

    desk.write("class/a/main.c", format!("// New\n{RIGHT}"))
        .grader("class lab class --out out --marks-only")
        .assert()
        .success();
    assert_eq!(desk.totals(), ["a=7", "b=6"]);
    assert_has(desk.read("out/feedback/a.html"), "Line 3</a>");
    assert_has(desk.attention(), "a: This work was handed in again");
    Review::start(&desk).change(json!([{ "action": "tick", "student": "a", "done": true }]));
    assert_eq!(desk.attention(), "");
}

#[test]
fn a_changed_mark_keeps_its_row_and_the_owners_own_columns() {
    let desk = graded();
    desk.write(
        "out/adjustments.csv",
        "student,mark,reason,By\nb,3,First,me\na,9,Other,you\n",
    );
    Review::start(&desk).change(
        json!([{ "action": "set", "student": "b", "column": "mark", "value": "6", "reason": "Second" }]),
    );
    assert_eq!(
        desk.read("out/adjustments.csv"),
        "student,mark,reason,By\nb,6,Second,me\na,9,Other,you\n"
    );
}

#[test]
fn a_table_that_the_review_wrote_can_be_edited_by_hand_and_undo_leaves_that_edit() {
    let desk = graded();
    let review = Review::start(&desk);
    review.mark("b", "g", "6");
    desk.edit("out/adjustments.csv", ",6,", ",7.5,");
    assert_has(review.undo(), "Not undone");
    assert_eq!(desk.totals(), ["a=10", "b=7.5"]);
    review.mark("b", "g", "8");
    assert_has(
        review.get(&format!("student/{}", review.key("b"))),
        "was 7.5 from a file edited by hand",
    );
    assert_has(review.undo(), "Undone");
    assert_has(desk.read("out/adjustments.csv"), "b,main,g,7.5");
}

#[test]
fn a_save_that_is_sent_twice_is_made_once_and_a_deduction_has_a_limit() {
    let desk = graded();
    let review = Review::start(&desk);
    let comment = |deduction: u32| {
        let define = json!({ "action": "define", "id": "x", "comment": { "text": "Why?", "deduction": deduction } });
        review.request(json!([define, { "action": "place", "student": "a", "comment": "x" }]))
    };
    assert_has(review.post(&comment(500)), "from 0 to 10 marks");
    let request = comment(2);
    review.post(&request);
    assert_eq!(desk.totals(), ["a=8", "b=0"]);
    review.undo();
    assert_has(review.post(&request), "200 OK");
    assert_eq!(desk.totals(), ["a=10", "b=0"]);
    assert_has(review.undo(), "Nothing of yours");
}
