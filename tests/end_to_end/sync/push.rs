//! What a push sends, and what it holds back.

use super::lab::*;
use crate::stand_in::Kind;
use crate::support::*;

/// Replaces the adjustments with one that sets this student's total.
fn set_total(lab: &Lab, student: u64, mark: u32) {
    lab.desk.write(
        "out/adjustments.csv",
        format!("student,mark,reason\n{student},{mark},Appeal\n"),
    );
}

#[test]
fn nothing_is_sent_without_yes_and_nothing_is_sent_twice() {
    for kind in BOTH {
        let lab = Lab::graded(kind);
        let preview = lab.push("");
        assert_has(
            &preview,
            "1001 Student A: – -> 20, with a new feedback page",
        );
        assert_has(&preview, "3 students without a mark");
        assert_has(
            &preview,
            "Students will see this at once. Nothing was sent.",
        );
        assert_eq!(lab.count_requests(lab.lms.saving()), 0);
        assert!(lab.lms.course().uploads.is_empty());

        lab.push("--yes --student student-b@example.edu");
        assert_eq!(lab.grades(), "- 0 - - -");
        assert_has(
            lab.push("--yes"),
            &format!("Sent and read back from {kind:?}: 1 student"),
        );
        assert_eq!(lab.grades(), "20 0 - - -");
        let page = lab.lms.course().assignment(1).feedback(1001).remove(0);
        assert_eq!(
            page.bytes,
            lab.desk.read("out/feedback/1001.html").as_bytes()
        );

        // Neither a regrade from nothing nor a lost record of the push makes the pages new.
        lab.lms.requests();
        std::fs::remove_dir_all(lab.desk.path("out")).unwrap();
        lab.grade();
        assert_has(lab.push("--yes"), "2 students already up to date");
        assert_eq!(lab.count_requests(lab.lms.saving()), 0);

        // An adjustment counts without another run of `class`.
        set_total(&lab, 1002, 4);
        assert_has(
            lab.push("--yes"),
            "1002 Student B: 0 -> 8, with a new feedback page",
        );
        assert_eq!(lab.grades(), "20 8 - - -");
        // Canvas adds the new page in a further comment, and Moodle replaces the old one.
        let pages = if kind == Kind::Canvas { 2 } else { 1 };
        assert_eq!(lab.pages(), [1, pages, 0, 0, 0]);
    }
}

#[test]
fn a_grade_that_someone_entered_stays_unless_the_student_is_named() {
    for kind in BOTH {
        let lab = Lab::graded(kind);
        lab.lms.course().assignment(1).record(1002).grade = Some(3.0);
        assert_has(
            lab.push("--yes"),
            &format!("1002 Student B: Someone entered 3 in {kind:?}."),
        );
        lab.lms.course().assignment(1).record(1001).grade = Some(19.0);
        assert_has(
            lab.push("--yes"),
            "To replace it with 20, add --overwrite 1001.",
        );
        assert_eq!(lab.grades(), "19 3 - - -");
        assert_eq!(lab.pages(), [1, 0, 0, 0, 0]);
        lab.push("--yes --overwrite 1002");
        assert_eq!(lab.grades(), "19 0 - - -");
    }
}

#[test]
fn incomplete_excused_outdated_and_departed_marks_are_held_back() {
    let lab = Lab::new(Kind::Canvas, "");
    let settings = lab.desk.read("lab/assignment.toml");
    let manual_group = "[[part.group]]\nid = 'style'\npoints = 10\nmanual = true\n";
    lab.desk
        .write("lab/assignment.toml", settings + manual_group);
    let mut table = "student,group,mark\n".to_owned();
    for user in 1001..=1005 {
        lab.hand_in(user, ON_TIME, RIGHT);
        if user != 1001 {
            table += &format!("{user},style,5\n");
        }
    }
    lab.desk.write("out/adjustments.csv", table);
    lab.pull_and_grade();
    lab.lms.course().assignment(1).record(1002).is_excused = true;
    lab.hand_in(1003, A_DAY_LATE, WRONG);
    lab.lms.course().withdraw(1004);
    lab.lms.course().assignment(1).record(1005).grade = Some(0.0);
    lab.lms.course().assignment(1).record(1005).is_automatic = true;
    lab.lms.course().assignment(1).withholds_grades = true;

    let said = lab.push("--yes");
    assert_has(&said, "1001 Student A: The mark is not complete");
    assert_has(&said, "1002 Student B: They are excused");
    assert_has(&said, "1003 Student C: They have handed in again.");
    assert_has(&said, "1004 Student D: No one student");
    assert_has(
        &said,
        "Students will not see this until you post the grades",
    );
    assert_eq!(lab.grades(), "- - - - 15");
    assert_eq!(lab.pages(), [0, 0, 0, 0, 1]);
}

#[test]
fn canvas_takes_its_own_late_penalty_only_if_the_assignment_has_none() {
    for (tables, grades, words) in [
        (LATE_POLICY, "18 - - - -", "the late status becomes None"),
        ("", "15 - - - -", "Canvas will take its own late penalty"),
    ] {
        let lab = Lab::new(Kind::Canvas, tables);
        lab.lms.course().late_deduction = Some(25.0);
        lab.hand_in(1001, A_DAY_LATE, RIGHT);
        lab.pull_and_grade();
        assert_has(lab.push("--yes"), words);
        assert_eq!(lab.grades(), grades);
        assert_has(lab.push(""), "There is nothing to send.");
    }
}

#[test]
fn a_late_mark_is_held_back_if_moodle_would_take_a_second_penalty() {
    let lab = Lab::new(Kind::Moodle, LATE_POLICY);
    lab.lms.course().assignment(1).has_grade_penalty = true;
    lab.hand_in(1001, A_DAY_LATE, RIGHT);
    lab.hand_in(1002, ON_TIME, RIGHT);
    lab.pull_and_grade();
    assert_has(lab.push("--yes"), "Moodle would take off its own too");
    assert_eq!(lab.grades(), "- 20 - - -");
}

#[test]
fn a_canvas_team_gets_one_grade_only_if_it_is_right_for_each_member() {
    let lab = Lab::new(Kind::Canvas, "");
    lab.lms.course().assignment(1).add_team(30, &[1001, 1002]);
    lab.hand_in(1001, ON_TIME, RIGHT);
    lab.pull_and_grade();
    assert_has(lab.push("--yes --student 1001"), "To send: 2");
    assert_eq!(lab.pages(), [1, 1, 0, 0, 0]);

    set_total(&lab, 1002, 4);
    assert_has(
        lab.push("--yes"),
        "Canvas would give this grade to the whole team",
    );
    assert_eq!(lab.grades(), "20 20 - - -");
    lab.lms.course().assignment(1).grades_individually = true;
    lab.push("--yes");
    assert_eq!(lab.grades(), "20 8 - - -");
}

#[test]
fn moodle_keeps_the_teacher_s_comment_files_and_overrides() {
    let lab = Lab::graded(Kind::Moodle);
    lab.lms
        .course()
        .assignment(1)
        .record(1001)
        .is_overridden_in_gradebook = true;
    assert_has(
        lab.push("--yes"),
        "1001 Student A: Someone has overridden this grade",
    );
    {
        let mut course = lab.lms.course();
        let comment = &mut course.assignment(1).record(1002).comments[0];
        comment.text = "<p>See me.</p>".to_owned();
        comment.files.push(comment.files[0].clone());
        comment.files[1].name = "notes/mine.txt".to_owned();
        comment.files[1].bytes = b"Notes".to_vec();
    }
    set_total(&lab, 1002, 4);
    lab.push("--yes");
    assert_eq!(lab.grades(), "- 8 - - -");
    let comment = lab.lms.course().assignment(1).read(1002).comments.remove(0);
    assert_eq!(comment.text, "<p>See me.</p>");
    let [page, notes] = &comment.files[..] else {
        panic!("there are {} files", comment.files.len());
    };
    assert_eq!(
        page.bytes,
        lab.desk.read("out/feedback/1002.html").as_bytes()
    );
    assert_eq!(
        (notes.name.as_str(), &notes.bytes[..]),
        ("notes/mine.txt", &b"Notes"[..])
    );
}

#[test]
fn moodle_s_workflow_keeps_its_state_and_its_unreleased_feedback() {
    let lab = Lab::graded(Kind::Moodle);
    lab.lms.course().assignment(1).withholds_grades = true;
    lab.lms.course().assignment(1).record(1001).workflow_state = "released".to_owned();
    let said = lab.push("--yes");
    assert_has(
        &said,
        "1 student will see this at once. 1 student will not see this until you set",
    );
    assert_eq!(
        lab.lms.course().assignment(1).read(1001).workflow_state,
        "released"
    );
    assert_has(lab.push(""), "2 students already up to date");

    set_total(&lab, 1002, 4);
    assert_has(
        lab.push("--yes"),
        "Moodle does not show their feedback until it is released",
    );
    lab.push("--yes --overwrite 1002");
    assert_eq!(lab.grades(), "20 8 - - -");
}

#[test]
fn a_reopened_moodle_attempt_is_not_graded_until_it_is_handed_in() {
    let lab = Lab::graded(Kind::Moodle);
    lab.lms.course().assignment(1).reopens_when_graded = true;
    lab.lms.course().assignment(1).takes_feedback_files = false;
    assert_has(lab.push("--yes"), "Tick \"Feedback files\"");
    assert_has(lab.pull(), "0 new attempts");
    assert_has(lab.push(""), "2 students already up to date");
    set_total(&lab, 1001, 4);
    lab.hand_in(1002, A_DAY_LATE, RIGHT);
    lab.pull_and_grade();
    assert_has(
        lab.push("--yes"),
        "1001 Student A: Moodle has opened a new attempt",
    );
    assert_eq!(lab.grades(), "20 20 - - -");
}

#[test]
fn marks_reach_only_the_assignment_and_the_students_that_they_are_for() {
    let lab = Lab::graded(Kind::Moodle);
    lab.lms
        .course()
        .add_assignment(2, "Lab 2", 20.0, "2026-10-12T23:59:00Z");
    let other = format!("push out {} --yes", lab.lms.url(2));
    assert_has(lab.run(&other, 2), "these marks are for another assignment");

    // A participant's number in Moodle's own download may be another student's user id.
    lab.desk
        .write("zip/Student B_1001_assignsubmission_file/main.c", RIGHT);
    lab.run("class lab zip --out from-zip --marks-only", 0);
    assert_has(
        lab.run("push from-zip URL --yes", 2),
        "whose ids do not say who the students are",
    );

    lab.desk.write("plain/1001/main.c", RIGHT);
    lab.desk.write("plain/student-c@example.edu/main.c", RIGHT);
    lab.run("class lab plain --out from-plain --marks-only", 0);
    lab.run("push from-plain URL --yes", 0);
    assert_eq!(lab.grades(), "- - 20 - -");
}

#[test]
#[ignore = "it pulls, grades and pushes a class on each platform"]
fn a_pulled_class_with_a_team_is_graded_in_shards_and_pushed() {
    for kind in BOTH {
        let lab = Lab::new(kind, LATE_POLICY);
        for (team, members) in [(30, &[1003, 1004, 1005][..]), (31, &[1001]), (32, &[1002])] {
            lab.lms.course().assignment(1).add_team(team, members);
        }
        lab.lms
            .course()
            .assignment(1)
            .extend(1002, "2026-10-08T23:59:00Z");
        for user in [1001, 1002, 1003] {
            lab.hand_in(user, A_DAY_LATE, RIGHT);
        }
        lab.pull();
        lab.run("class lab class --out single --marks-only", 0);
        lab.run("class lab class --out first --marks-only --shard 1/2", 0);
        lab.run("class lab class --out second --marks-only --shard 2/2", 0);
        lab.run("merge second first --out out", 0);
        for name in ["results.json", "index.html"] {
            let [merged, single] =
                ["out", "single"].map(|folder| lab.desk.read(&format!("{folder}/{name}")));
            assert_eq!(merged, single);
        }
        lab.push("--yes");
        assert_eq!(lab.grades(), "18 20 18 18 18");
    }
}
