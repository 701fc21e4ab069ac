//! A mark reaches the right student on the right scale, or the cell is left and the instructor is told.

use predicates::str::contains;

use crate::support::*;

/// Grades `class`, and returns the filled copy of `book`.
fn filled(desk: &Desk, book: &str) -> String {
    desk.write("book.csv", book)
        .grader("class lab class --out out --marks-only --gradebook book.csv")
        .assert()
        .success();
    desk.read("out/gradebook.csv")
}

const MOODLE: &str = "Identifier,Full name,Group,Grade,Maximum grade\n";

#[test]
fn a_moodle_teams_number_is_not_taken_for_a_participants_id() {
    let desk = Desk::with_sum("");
    desk.write("class/Team Red_7_assignsubmission_file/main.c", RIGHT);
    let rows = "Participant 7,Student A,Team Blue,,10\nParticipant 8,Student B,Team Red,,10\nParticipant 9,Student C,Team Red,,10\n";
    assert_eq!(
        filled(&desk, &format!("{MOODLE}{rows}")),
        format!("{MOODLE}{}", rows.replace("Red,,", "Red,10,"))
    );
    let no_groups = "Identifier,Full name,Grade,Maximum grade\nParticipant 7,Student A,,10\n";
    assert_eq!(filled(&desk, no_groups), no_groups);
    assert_has(desk.attention(), "Team Red");
}

#[test]
fn a_moodle_scale_is_left_untouched() {
    let desk = Desk::with_sum("");
    desk.write("class/Student A_7_assignsubmission_file/main.c", RIGHT);
    let book = "Identifier,Full name,Grade,Scale\nParticipant 7,Student A,,\"Fail\nPass\"\n";
    assert_eq!(filled(&desk, book), book);
    assert_has(desk.attention().to_lowercase(), "scale");
}

#[test]
fn brightspaces_own_number_is_no_username() {
    let book = "OrgDefinedId,Username,Last Name,First Name,lab Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n\
        #900,#3001,B,Student,,#\n#9001,#studenta,A,Student,,#\n";
    for folder in [
        "3001-40001 - Student A - Oct 5, 2026 122 PM",
        "Student A 9001-40001 - Oct 5, 2026 122 PM",
    ] {
        let desk = Desk::with_sum("");
        desk.write(&format!("class/{folder}/main.c"), RIGHT);
        assert_eq!(
            filled(&desk, book),
            book.replace("A,Student,,", "A,Student,10,"),
            "{folder}"
        );
    }
}

#[test]
fn a_number_in_a_canvas_teams_name_is_no_id() {
    let desk = Desk::with_sum("");
    desk.write("class/team_1_1001_501_main.c", RIGHT)
        .write("class/studentb_1002_502_main.c", WRONG);
    let book = "Student,ID,Section,lab (77)\n    Points Possible,,,10\n\"C, Student\",1,s,\n\"A, Student\",1001,s,\n\"B, Student\",1002,s,\n";
    assert_eq!(
        filled(&desk, book),
        book.replace("1001,s,", "1001,s,10")
            .replace("1002,s,", "1002,s,0")
    );
    desk.grader("class lab class --out alone --marks-only")
        .assert()
        .success();
    assert_has(desk.read("alone/grades.csv"), "\n1001,");
}

#[test]
fn two_students_whose_files_share_a_number_are_not_merged() {
    let desk = Desk::with_sum("");
    desk.write("class/studenta_2026_1_lab.c", RIGHT)
        .write("class/studentb_2026_2_lab.c", WRONG);
    desk.grader("class lab class --out out --marks-only")
        .assert()
        .success();
    assert_eq!(
        desk.totals(),
        ["studenta_2026_1_lab=10", "studentb_2026_2_lab=0"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_stay_apart_and_readable() {
    use std::os::unix::ffi::OsStrExt;
    let desk = Desk::with_sum("");
    for (name, source) in [(b"caf\xe9", RIGHT), (b"caf\xe8", WRONG)] {
        let folder = desk.path("class").join(std::ffi::OsStr::from_bytes(name));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("main.c"), source).unwrap();
    }
    desk.grader("class lab class --out out --marks-only")
        .assert()
        .success();
    assert_eq!(desk.totals(), ["cafè=0", "café=10"]);
}

#[test]
fn names_in_a_zip_from_a_chinese_windows_are_readable() {
    for (encoding, names) in [
        (encoding_rs::BIG5, ["學生甲的作業", "學生乙的作業"]),
        (encoding_rs::GBK, ["学生甲的作业", "学生乙的作业"]),
    ] {
        // The zip is written with ASCII names of the same length in bytes, which are then replaced in place.
        let stand_ins = ["AAAAAAAAAAAA", "BBBBBBBBBBBB"];
        let mut bytes = zip(&[
            ("AAAAAAAAAAAA/main.c", RIGHT),
            ("BBBBBBBBBBBB/main.c", WRONG),
        ]);
        for (stand_in, name) in stand_ins.into_iter().zip(names) {
            bytes = regex::bytes::Regex::new(stand_in)
                .unwrap()
                .replace_all(&bytes, regex::bytes::NoExpand(&encoding.encode(name).0))
                .into();
        }
        let desk = Desk::with_sum("");
        desk.write("class.zip", bytes)
            .grader("class lab class.zip --out out --marks-only")
            .assert()
            .success();
        assert_eq!(
            desk.totals(),
            [format!("{}=0", names[1]), format!("{}=10", names[0])]
        );
    }
}

#[test]
fn a_maximum_is_read_in_every_way_of_writing_numbers() {
    for (most, full) in [
        ("1,000", "1000"),
        ("1,000.5", "1000.5"),
        ("1 000", "1000"),
        ("12,5", "12,5"),
        ("1.000,5", "1000,5"),
    ] {
        let desk = Desk::with_sum("");
        desk.write(
            "class/lab_studenta_attempt_2026-10-05-09-00-00_main.c",
            RIGHT,
        );
        let book = format!(
            "\"Last Name\",\"First Name\",\"Username\",\"lab [Total Pts: {most} Score] |123\"\n\"A\",\"Student\",\"studenta\",\"\"\n"
        );
        assert_has(filled(&desk, &book), &format!("\"studenta\",\"{full}\""));
    }
}

#[test]
fn an_adjustment_with_a_sign_is_refused_by_its_line_and_a_bonus_adds() {
    let desk = Desk::with_sum("");
    desk.write("class/student-a.c", RIGHT)
        .write("class/student-b.c", WRONG);
    for row in ["+5,,", ",-5,", "-5,,", ",+5,"] {
        desk.write(
            "out/adjustments.csv",
            format!("student,mark,penalty,bonus\nstudent-a,{row}\n"),
        );
        desk.grader("class lab class --out out --marks-only")
            .assert()
            .code(2)
            .stderr(contains("line 2"))
            .stderr(contains("has a sign"));
    }
    desk.write("out/adjustments.csv", "student,bonus\nstudent-b,+5\n")
        .grader("class lab class --out out --marks-only")
        .assert()
        .success();
    assert_eq!(desk.totals(), ["student-a=10", "student-b=5"]);
}

#[test]
fn a_mark_is_scaled_before_it_is_rounded_on_a_rerun_too() {
    let desk = Desk::with_sum("[policy]\nmarks = 'case'");
    desk.edit("lab/assignment.toml", "points = 10", "points = 1")
        .write("class/Student A_7_assignsubmission_file/main.c", RIGHT);
    for name in ["b", "c"] {
        desk.write(&format!("lab/data/main/g/{name}.in"), "1 1\n")
            .write(&format!("lab/data/main/g/{name}.ans"), "0\n");
    }
    // Both runs must scale a third of a mark, and not the 0.33 that is shown.
    for _ in 0..2 {
        assert_has(
            filled(&desk, &format!("{MOODLE}Participant 7,Student A,,,100\n")),
            ",33.33,100",
        );
    }
}

#[test]
fn adjustments_are_never_dropped_or_outgrown_in_silence() {
    let desk = Desk::with_sum("");
    desk.write("class/student-a.c", RIGHT)
        .write("class/student-b.c", WRONG);
    desk.write(
        "appeals.csv",
        b"student,mark,penalty,reason\nstudent-a,,1,Rendu apr\xe8s l'\xe9ch\xe9ance\nstudent-b,4,,Appeal\n",
    );
    let run = |more: &str| {
        desk.grader(&format!("class lab class --out out --marks-only {more}"))
            .assert()
            .success()
    };
    run("--adjustments appeals.csv");
    assert_has(desk.read("out/grades.csv"), "Rendu après l'échéance");
    assert_eq!(desk.attention(), "");
    std::fs::remove_file(desk.path("out/results.json")).unwrap();
    desk.write("out/adjustments.csv", "student,mark\nstudent-a,2\n")
        .write("class/student-b.c", RIGHT);
    run("");
    assert_eq!(desk.totals(), ["student-a=9", "student-b=4"]);
    assert_has(desk.attention(), "adjustments.csv was not applied");
    assert_has(
        desk.attention(),
        "student-b: The grader gives 10, but an adjustment holds the mark lower",
    );
}
