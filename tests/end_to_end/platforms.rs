//! A download from each learning platform, from the zip to the marks.

use crate::support::*;

fn graded(files: &[(&str, String)]) -> Desk {
    let desk = Desk::with_echo();
    desk.write("download.zip", zip(files))
        .grader("class lab download.zip --out out")
        .assert()
        .success();
    desk
}

#[test]
fn a_canvas_download_gives_the_latest_files_late_work_and_strays() {
    let desk = graded(&[
        ("studenta_1001_50001_main.c", echo(0)),
        ("studenta_1001_50009_main-1.c", echo(10)),
        ("studenta_LATE_1002_50002_my_lab_1.c", echo(4)),
        ("學生_1003_text.html", "<p>my code</p>".into()),
        ("stray.c", echo(10)),
    ]);
    assert_eq!(desk.totals(), ["1001=10", "1002=4", "1003=0"]);
    assert_has(desk.read("out/grades.csv"), "1002,studenta,4,4,yes");
    insta::assert_snapshot!("canvas", desk.attention());
}

#[test]
fn a_moodle_download_is_read_in_each_of_its_layouts() {
    let desk = graded(&[
        (
            "Lab-77/Student A_2001_assignsubmission_file/src/main.c",
            echo(10),
        ),
        (
            "Lab-77/Student A_2001_assignsubmission_onlinetext/onlinetext.html",
            "hello".into(),
        ),
        (
            "Lab-77/Student A_2002_assignsubmission_file_/main.c",
            echo(4),
        ),
        (
            "Lab-77/Étudiant C_2003_assignsubmission_file_main.c",
            echo(0),
        ),
        ("__MACOSX/Lab-77/._x", "\0".into()),
    ]);
    assert_eq!(desk.totals(), ["2001=10", "2002=4", "2003=0"]);
    assert_eq!(
        desk.attention(),
        "2001: onlinetext.html was not graded: it is a web page or a text entry.\n\
2003: main: zero. The first difference is in line 1 of the output: your program prints \"-1\" where it should print \"987654\".\n"
    );
}

#[test]
fn a_blackboard_download_is_graded_by_each_students_latest_attempt() {
    let receipt = |name: &str| format!("Name: {name}\r\nAssignment: Lab_1\r\n");
    let desk = graded(&[
        (
            "Lab_1_student_a_attempt_2026-10-05-09-00-00.txt",
            receipt("Student A (student_a)"),
        ),
        (
            "Lab_1_student_a_attempt_2026-10-05-09-00-00_main.c",
            echo(10),
        ),
        (
            "Lab_1_student_a_attempt_2026-10-06-08-00-00_other.c",
            echo(4),
        ),
        (
            "Lab_1_student_a_attempt_2026-10-06-08-00-00.txt",
            receipt("Student A (student_a)"),
        ),
        (
            "Lab_1_student_b_attempt_2026-10-05-10-00-00_main.c",
            echo(10),
        ),
        (
            "Lab_1_student_c_attempt_2026-10-05-10-00-00.txt",
            receipt("Student C (student_c)"),
        ),
    ]);
    assert_eq!(
        desk.totals(),
        ["student_a=4", "student_b=10", "student_c=0"]
    );
    assert_has(
        desk.attention(),
        "student_a: The latest of 2 attempts was graded",
    );
}

#[test]
fn a_brightspace_download_is_ordered_by_the_times_in_its_names() {
    let desk = graded(&[
        (
            "3001-40001 - Student A - Oct 5, 2026 1122 AM/main.c",
            echo(0),
        ),
        (
            "3001-40001 - Student A - Oct 5, 2026 122 PM/main.c",
            echo(10),
        ),
        (
            "3001-40001 - Student A - Sep 30, 2026 1159 PM/main.c",
            echo(0),
        ),
        (
            "3002-40001 - Student B-C - Oct 4, 2026 900 AM - lab - final.c",
            echo(4),
        ),
        ("index.html", String::new()),
    ]);
    assert_eq!(desk.totals(), ["3001=10", "3002=4"]);
    assert_has(desk.read("out/grades.csv"), "3002,Student B-C,");
    assert!(!desk.attention().contains("index.html"));
}

#[test]
fn a_gradescope_export_gives_a_mark_to_each_submitter() {
    let metadata = "---\nsubmission_1:\n  :submitters:\n  - :name: Student A\n    :sid: '007'\n  - :name: Student B\n    :email: b@example.edu\n  \
        :created_at: 2026-10-05 10:00:00.000000000 Z\n  :results:\n    output: |\n      :sid: 9\n...\nsubmission_2:\n  :submitters:\n  - :name: Student C\n    :sid: 42\n";
    let desk = graded(&[
        ("assignment_5_export/submission_1/main.c", echo(10)),
        ("assignment_5_export/submission_2/main.c", echo(4)),
        (
            "assignment_5_export/submission_metadata.yml",
            metadata.into(),
        ),
    ]);
    assert_eq!(desk.totals(), ["007=10", "42=4", "b@example.edu=10"]);
    assert_eq!(desk.attention(), "");
}
