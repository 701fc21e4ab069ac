//! Marking that no longer applies is listed for the instructor.

use std::fs;

use super::{STYLE, copy_missing, grade, graded};
use crate::review::Review;
use crate::support::*;

#[test]
fn a_marked_student_who_leaves_is_listed_and_has_their_marks_on_coming_back() {
    let desk = graded("s1 s2 s3", STYLE);
    desk.write("out/adjustments.csv", "student,group,mark\ns1,style,3\n");
    Review::with(&desk, "out --marker a").mark("s2", "style", "4");
    fs::rename(desk.path("class"), desk.path("whole")).unwrap();
    desk.write("class/s3/main.c", RIGHT);
    desk.grader("class lab class --out out --forget-all")
        .assert()
        .success();
    for _ in 0..2 {
        grade(&desk);
        assert_has(
            desk.attention(),
            "s1 is no longer in the download. Their marking (main/style marked 3)",
        );
        assert_has(
            desk.attention(),
            "s2 is no longer in the download. Their marking (main/style marked 4)",
        );
    }
    copy_missing(&desk, "whole", "class");
    grade(&desk);
    assert_eq!(desk.totals(), ["s1=13", "s2=14", "s3="]);
}

#[test]
fn a_change_that_an_older_copy_of_the_table_wipes_out_is_listed() {
    let desk = graded("s1 s2", STYLE);
    let opened_in_an_editor = "student,group,mark\ns1,style,3\n";
    desk.write("out/adjustments.csv", opened_in_an_editor);
    Review::start(&desk).mark("s1", "style", "9");
    desk.write(
        "out/adjustments.csv",
        format!("{opened_in_an_editor}s2,style,4\n"),
    );
    grade(&desk);
    assert_eq!(desk.totals(), ["s1=13", "s2=14"]);
    assert_has(
        desk.attention(),
        "s1: The review's change is gone from the file: style, 9",
    );
}
