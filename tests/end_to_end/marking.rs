//! Manual groups, late work, work that came by email, and feedback for the platform.

use predicates::str::contains;
use serde_json::json;

use crate::support::*;

const STYLE: &str = "[[part.group]]\nid = 'style'\npoints = 10\nmanual = true\n";
const LATE: &str =
    "[late]\ndeadline = 2026-10-05T23:59:00+08:00\ngrace = '15m'\nper_day = '10%'\nmost = '50%'";
const WORKSHEET: &str =
    "Identifier,Full name,Grade,Maximum Grade,Last modified (submission),Feedback comments\n";

fn grade(desk: &Desk, flags: &str) {
    desk.grader(&format!("class lab class --out out --marks-only {flags}"))
        .assert()
        .success();
}

fn feedback_files(desk: &Desk) -> Vec<String> {
    desk.names_in_zip("out/feedback.zip")
}

#[test]
fn a_manual_group_is_pending_and_never_a_zero() {
    let desk = Desk::with_sum("");
    desk.edit(
        "lab/assignment.toml",
        "[[part.group]]",
        &format!("{STYLE}[[part.group]]"),
    );
    desk.write("class/a_1_9_main.c", RIGHT)
        .write("class/b_2_9_main.c", "oops")
        .write("class/c_3_9_main.c", WRONG);
    desk.write(
        "book.csv",
        "Student,ID,Section,Lab (7)\nPoints Possible,,,20\na,1,s,\nb,2,s,3\nc,3,s,\n",
    );
    desk.grader("check lab class/a_1_9_main.c")
        .assert()
        .success()
        .stdout(contains("Still to be marked by hand: style"));
    let report = desk.check("lab class/a_1_9_main.c");
    let style = &report["parts"][0]["groups"][0];
    assert_eq!(
        json!([
            report["score"],
            report["score_so_far"],
            style["verdict"],
            style["score"]
        ]),
        json!([null, 10, "pending", null])
    );
    assert_has(
        desk.stdout("check lab class/a_1_9_main.c --format gradescope"),
        "\"score\": 10",
    );

    grade(&desk, "--gradebook book.csv");
    assert_eq!(desk.totals(), ["1=", "2=", "3="]);
    assert_eq!(desk.read("out/gradebook.csv"), desk.read("book.csv"));
    desk.write(
        "out/adjustments.csv",
        "Student;Group;Mark;Reason\n1;Style;7,5;Neat\n2;style;4;\n3;style;;\n3;g;6;Nearly\n",
    );
    grade(&desk, "--gradebook book.csv");
    assert_eq!(desk.totals(), ["1=17.5", "2=4", "3="]);
    assert_has(
        desk.read("out/gradebook.csv"),
        "a,1,s,17.5\nb,2,s,4\nc,3,s,\n",
    );
    assert_eq!(
        feedback_files(&desk),
        ["a_1_9_feedback.txt", "b_2_9_feedback.txt"]
    );
}

#[test]
fn late_work_pays_for_each_day_begun_unless_it_has_an_extension() {
    let desk = Desk::with_sum(LATE);
    for (student, time) in [
        ("a", "06-00-14-59"),
        ("b", "06-00-15-00"),
        ("c", "07-00-00-00"),
        ("d", "20-00-00-00"),
        ("e", "07-00-00-00"),
    ] {
        desk.write(
            &format!("class/Lab_{student}_attempt_2026-10-{time}_main.c"),
            RIGHT,
        );
    }
    desk.write(
        "out/adjustments.csv",
        "student,deadline,reason\ne,2026-10-06T16:00Z,Ill\n",
    );
    desk.write("mail.c", RIGHT);
    grade(&desk, "--add f=mail.c");
    std::fs::remove_file(desk.path("mail.c")).unwrap();
    grade(&desk, "");
    assert_eq!(desk.totals(), ["a=10", "b=9", "c=8", "d=5", "e=10", "f=10"]);
    assert_has(desk.read("out/feedback/c.html"), "2 days late");
    assert_has(
        desk.attention(),
        "f: Neither the download nor the gradebook says when",
    );
}

#[test]
fn a_worksheet_gives_the_times_and_takes_the_comments() {
    let desk = Desk::with_sum(LATE);
    desk.write("class/Student A_1_assignsubmission_file/main.c", RIGHT)
        .write("class/Student B_2_assignsubmission_file/main.c", WRONG);
    desk.write("book.csv", format!("{WORKSHEET}Participant 1,Student A,,10,\"Tuesday, 6 October 2026, 9:05 PM\",\nParticipant 2,Student B,,10,-,My own words\n"));
    grade(&desk, "--gradebook book.csv");
    assert_has(
        desk.read("out/gradebook.csv"),
        "9:05 PM\",Graded: 9/10. Total less 10%: 1 day late. (End of the marking.)\nParticipant 2,Student B,0,10,-,My own words\n",
    );
    assert_eq!(
        feedback_files(&desk),
        [
            "Student A_1_assignsubmission_file/feedback.html",
            "Student B_2_assignsubmission_file/feedback.html"
        ]
    );
    assert_has(desk.attention(), "2: main: zero.");
    grade(&desk, "");
    assert_eq!(desk.totals(), ["1=9", "2=0"]);
}

#[test]
fn marks_by_hand_are_kept_and_flagged_after_a_resubmission() {
    let desk = Desk::with_sum("[policy]\nwrong_format_zeroes = 'anywhere'");
    desk.write("class/a/main.c", RIGHT.replace("%d\\n", " %d\\n"))
        .write("class/b/main.c", RIGHT);
    desk.write(
        "out/adjustments.csv",
        "student,part,mark,reason\na,main,7,Appeal\n",
    );
    grade(&desk, "");
    let page = desk.read("out/feedback/a.html");
    assert!(
        !page.contains("scores zero") && !page.contains("costs the whole"),
        "{page}"
    );
    assert_eq!(desk.attention(), "");
    desk.write("class/a/main.c", WRONG);
    for _ in 0..2 {
        grade(&desk, "");
        assert_eq!(desk.totals(), ["a=7", "b=10"]);
        assert_has(desk.attention(), "a: This work was handed in again");
    }
}

#[test]
fn words_beside_an_earlier_runs_comment_stay() {
    let desk = Desk::with_sum("");
    desk.write("class/Student A_1_assignsubmission_file/main.c", RIGHT);
    desk.write(
        "book.csv",
        format!(
            "{WORKSHEET}Participant 1,Student A,,10,-,Hello. Graded: 2/10. (End of the marking.) See me.\n"
        ),
    );
    grade(&desk, "--gradebook book.csv");
    assert_has(
        desk.read("out/gradebook.csv"),
        "Hello. Graded: 10/10. (End of the marking.) See me.\n",
    );
}

#[test]
fn added_work_needs_one_student_and_is_kept_under_their_id() {
    let desk = Desk::with_sum("");
    for folder in ["Twin_1", "Twin_2", "Single_3"] {
        desk.write(
            &format!("class/{folder}_assignsubmission_file/main.c"),
            WRONG,
        );
    }
    desk.write("mail.c", RIGHT);
    desk.grader("class lab class --out out --add Twin=mail.c")
        .assert()
        .code(2)
        .stderr(contains("could be several students"));
    grade(&desk, "--add Single=mail.c");
    assert!(desk.path("out/added/3/mail.c").exists());
    assert_eq!(desk.totals(), ["1=0", "2=0", "3=10"]);
}

#[test]
fn rulings_that_may_be_slips_are_listed_and_a_set_total_takes_no_deduction() {
    let desk = Desk::with_sum(LATE);
    desk.write("class/a/main.c", RIGHT);
    desk.write(
        "out/adjustments.csv",
        "student,mark,deadline,reason\na,8,2025-10-07,Ill\n",
    );
    let uses = json!([{ "student": "a", "comment": "1" }, { "student": "gone", "comment": "1" }]);
    desk.write(
        "out/comments.json",
        json!({ "format": 1, "comments": { "1": { "text": "Indent", "deduction": 3 } }, "uses": uses })
            .to_string(),
    );
    grade(&desk, "");
    assert_has(desk.attention(), "is before the assignment's");
    assert_has(desk.attention(), "has comments for gone");
    let page = desk.read("out/feedback/a.html");
    assert!(page.contains("Indent") && !page.contains("−3"), "{page}");
}

#[test]
fn a_penalty_on_a_group_does_not_lift_the_zero_for_format() {
    let desk = Desk::with_sum("[policy]\nwrong_format_zeroes = 'anywhere'");
    desk.edit("lab/assignment.toml", "[[part.group]]", "[[part.group]]\nid = 'ends'\npoints = 5\n[[part.group.case]]\nstdin = '1 1'\nexit_status = 0\n[[part.group]]");
    desk.write("class/a/main.c", RIGHT.replace("%d\\n", " %d\\n"));
    for (column, total) in [("penalty", "a=0"), ("mark", "a=6")] {
        desk.write(
            "out/adjustments.csv",
            format!("student,group,{column},reason\na,g,1,Appeal\n"),
        );
        grade(&desk, "");
        assert_eq!(desk.totals(), [total]);
    }
}
