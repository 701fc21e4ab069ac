//! A rubric's levels add up to a group's mark.

use predicates::str::contains;
use serde_json::json;

use super::{STYLE, copy_missing, grade, graded, submissions};
use crate::review::Review;
use crate::support::*;

const RUBRIC: &str = "[[part.group.criterion]]\ntitle = 'Names'\n\
    levels = [{ title = 'Clear', points = 6 }, { title = 'Vague', points = 2 }]\n\
    [[part.group.criterion]]\ntitle = 'Layout'\n\
    levels = [{ title = 'Tidy', points = 4 }, { title = 'Ragged', points = 0 }]\n";

/// Picks a level of the rubric for the student `s1`.
fn pick(review: &Review, criterion: &str, level: &str) {
    review.change(json!([{
        "action": "pick", "student": "s1", "part": "main", "group": "style", "criterion": criterion, "level": level
    }]));
}

#[test]
fn a_rubric_adds_up_and_a_level_that_is_gone_holds_the_total() {
    let desk = graded("s1", &format!("{STYLE}{RUBRIC}"));
    let review = Review::start(&desk);
    for (criterion, level, total) in [("Layout", "Tidy", "s1="), ("Names", "Vague", "s1=16")] {
        pick(&review, criterion, level);
        assert_eq!(desk.totals(), [total]);
    }
    assert_eq!(submissions(&desk)[0]["rubric"][0]["level"], "Vague");
    desk.edit("lab/assignment.toml", "Vague", "Unclear");
    grade(&desk);
    assert_eq!(desk.totals(), ["s1="]);
    assert_has(
        desk.attention(),
        "Names cannot be applied: the criterion has no level \"Vague\"",
    );

    desk.edit("lab/assignment.toml", "points = 6", "points = 5");
    desk.grader("list lab")
        .assert()
        .code(2)
        .stderr(contains("add up to 9, but it is worth 10"));
}

#[test]
fn a_typed_mark_conflicts_with_levels_that_its_marker_had_not_seen() {
    let desk = graded("s1", &format!("{STYLE}{RUBRIC}"));
    desk.grader("assign out --markers a,b").assert().success();
    copy_missing(&desk, "out", "copy");
    let picker = Review::with(&desk, "copy --marker b");
    pick(&picker, "Names", "Clear");
    pick(&picker, "Layout", "Tidy");
    let typist = Review::with(&desk, "out --marker a");
    typist.mark("s1", "style", "2");
    assert_eq!(desk.totals(), ["s1=12"]);

    copy_missing(&desk, "copy/markers", "out/markers");
    desk.grader("assign out")
        .assert()
        .success()
        .stdout(contains("1 student with a conflict"));
    assert_eq!(desk.totals(), ["s1="]);
    assert_has(desk.attention(), "b picked levels that add up to 10");
    typist.mark("s1", "style", "2");
    assert_eq!(desk.totals(), ["s1=12"]);
}
