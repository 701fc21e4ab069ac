//! Gradebooks and adjustments, as platforms and spreadsheets save them.

use std::fs;

use predicates::str::contains;

use crate::support::*;

/// Two students, with 10 and 4 of 10, under these names.
fn class(names: [&str; 2]) -> Desk {
    let desk = Desk::with_echo();
    desk.write(&format!("class/{}", names[0]), echo(10))
        .write(&format!("class/{}", names[1]), echo(4));
    desk
}

/// In `template`, `{old>new}` is a cell that must change; every other byte must stay.
fn assert_filled(desk: &Desk, flags: &str, template: &str, encode: fn(&str) -> Vec<u8>) {
    let cell = regex::Regex::new(r"\{([^>]*)>([^}]*)\}").unwrap();
    desk.write("book.csv", encode(&cell.replace_all(template, "$1")));
    desk.grader(&format!(
        "class lab class --out out --gradebook book.csv {flags}"
    ))
    .assert()
    .success();
    let filled = fs::read(desk.path("out/gradebook.csv")).unwrap();
    let wanted = encode(&cell.replace_all(template, "$2"));
    assert!(filled == wanted, "{}", String::from_utf8_lossy(&filled));
}

fn utf8(text: &str) -> Vec<u8> {
    text.into()
}

fn windows_1252(text: &str) -> Vec<u8> {
    encoding_rs::WINDOWS_1252.encode(text).0.into()
}

#[test]
fn canvas_is_filled_in_however_it_was_saved_but_for_excused_and_absent_students() {
    let desk = class(["studenta_1001_1_a.c", "studentb_1002_2_a.c"]);
    desk.write("class/studentc_1003_3_a.c", echo(10))
        .write("class/studente_1005_4_a.c", echo(10));
    let book = "\u{feff}Student,ID,SIS Login ID,Section,Quiz (7),Lab 1 (8),Current Score\r\n,,,,,Manual Posting,\r\n    Points Possible,,,,5.00,25.00,(read only)\r\n\
        \"A, Student\",1001,a,S,1.00,{>25},\r\n\"B, Student\",1002,b,S,,{3.00>10},\r\n\"C, Student\",1003,c,S,,EX,\r\n\"E, Student\",1004,e,S,,,\r\n\"Student, Test\",9,t,S,,,\r\n";
    assert_filled(&desk, "--column 'lab 1'", book, utf8);
    insta::assert_snapshot!("canvas", desk.attention());
    desk.grader("class lab class --out out --gradebook book.csv")
        .assert()
        .code(2)
        .stderr(contains("--column: \"Quiz (7)\", \"Lab 1 (8)\""));
    let resaved = "Export\n\nSTUDENT;Id;Section;Lab 1 (8)\nPoints Possible;;;7,50\nÉ;1001;S;{>7,5}\n;;;\nB;1002;S;{>3}";
    assert_filled(&desk, "", resaved, windows_1252);
    assert_filled(
        &desk,
        "",
        "Lab (8),Section,ID,Student\r5,,,Points Possible\r{>5},S,1001,A\r{>2},S,1002,B\r",
        utf8,
    );
}

#[test]
fn moodle_is_filled_in_but_for_a_locked_mark() {
    let desk = class([
        "A_2001_assignsubmission_file_a.c",
        "B_2002_assignsubmission_file_a.c",
    ]);
    let book = "Identifier,\"Full name\",Grade,\"Maximum Grade\",\"Grade can be changed\",\"Feedback comments\"\n\
        \"Participant 2001\",A,{>100},100.00,Yes,\"two\nlines\"\n\"Participant 2002\",B,9.00,100.00,No,\n";
    assert_filled(&desk, "", book, utf8);
    assert_has(
        desk.attention(),
        "2002: The gradebook has this mark as locked",
    );
}

#[test]
fn blackboard_is_filled_in_as_utf16_and_its_total_is_left_alone() {
    let desk = class([
        "Lab_studenta_attempt_2026-10-05-09-00-00_a.c",
        "Lab_studentb_attempt_2026-10-05-09-00-00_a.c",
    ]);
    let book = "\"Last Name\"\t\"Username\"\t\"Total [Total Pts: up to 20 Score] |1\"\t\"Lab [Total Pts: 20 Score] |2\"\r\n\
        \"Å\"\t\"studenta\"\t\"\"\t\"{Needs Grading>20}\"\r\n\"B\"\t\"StudentB\"\t\"\"\t\"{>8}\"\r\n";
    assert_filled(&desk, "", book, utf16);
}

#[test]
fn brightspace_is_filled_in_by_name_or_by_username() {
    let desk = class([
        "1-9 - Étudiant A - Oct 5, 2026 122 PM - a.c",
        "2-9 - studentb Student B - Oct 5, 2026 122 PM - a.c",
    ]);
    let book = "OrgDefinedId,Username,Last Name,First Name,Lab Points Grade <Numeric MaxPoints:5 Weight:1>,End-of-Line Indicator\n\
        #2,#x,A,Etudiant,{>5},#\n#1,#studentb,B,Student,{>2},#\n#3,#y,B,Student,,#\n";
    assert_filled(&desk, "", book, utf8);
}

#[test]
fn a_file_that_is_no_gradebook_is_refused_before_any_grading() {
    let desk = class(["student-a.c", "student-b.c"]);
    for (bytes, cause) in [
        ("a,b\n1,2\n", "no header row"),
        ("PK\x03\x04", "save it as CSV"),
        ("Username,Name\na,b\n", "no column for marks"),
    ] {
        desk.write("book.csv", bytes)
            .grader("class lab class --out out --gradebook book.csv")
            .assert()
            .code(2)
            .stderr(contains(cause));
    }
    assert!(!desk.path("out").exists());
}

#[test]
fn adjustments_reach_every_output_and_survive_a_regrade() {
    let desk = class(["student-a.c", "student-b.c"]);
    desk.write(
        "appeals.csv",
        "student,mark,penalty,reason\nstudent-a,,25%,Two days late\nstudent-b,6.5,,=Appeal <upheld>\n",
    );
    assert_filled(
        &desk,
        "--adjustments appeals.csv",
        "Username,Lab [Total Pts: 100] |2\nstudent-a,{>75}\nstudent-b,{>65}\n",
        utf8,
    );
    desk.grader("class lab class --out out")
        .assert()
        .success()
        .stdout(contains("No mark changed"));
    assert_has(
        desk.read("out/grades.csv"),
        "student-b,,4,6.5,,2.5,'=Appeal <upheld>",
    );
    assert_has(desk.read("out/results.json"), "\"score\": 7.5");
    desk.edit("appeals.csv", "25%", "50%")
        .grader("class lab class --out out")
        .assert()
        .success();
    assert_has(desk.read("out/gradebook.csv"), "student-a,50");
    for page in ["index.html", "feedback/student-b.html"] {
        assert_has(
            desk.read(&format!("out/{page}")),
            "Total set to 6.5: =Appeal &lt;upheld&gt;",
        );
    }
}

#[test]
fn adjustments_are_read_however_they_are_saved() {
    let desk = class(["student-a.c", "student-b.c"]);
    for file in [
        utf8("\u{feff}Week 3\r\n\r\nStudent ; Penalty ; Reason\r\n;;\r\n STUDENT-A ;1,5;late\r\n"),
        utf16("reason\tstudent\tpart\tnew mark\nappeal\tstudent-a\tmain\t8.5\n"),
        windows_1252("sep=;\nstudent;mark;penalty;reason\nstudent-a;;1;retardé\nstudent-a;9,5;;\n"),
    ] {
        desk.write("out/adjustments.csv", file)
            .grader("class lab class --out out")
            .assert()
            .success();
        assert_eq!(desk.totals(), ["student-a=8.5", "student-b=4"]);
    }
    for (rows, cause) in [
        (
            "studnet-a,1,",
            "line 2: \"studnet-a\" has no submission; the nearest student is \"student-a\"",
        ),
        ("student-a,ten,", "line 2: \"ten\" is not a number"),
        ("student-a,11,", "not from 0 to 10"),
        ("student-a,8,5,late", "more cells than the header"),
        (
            "student-a,1,\nstudent-a,2,",
            "line 3: an earlier row already sets this mark",
        ),
    ] {
        desk.write(
            "out/adjustments.csv",
            format!("student,mark,reason\n{rows}"),
        );
        desk.grader("class lab class --out out")
            .assert()
            .code(2)
            .stderr(contains(cause));
        assert_eq!(desk.totals(), ["student-a=8.5", "student-b=4"]);
    }
}
