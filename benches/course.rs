//! The time that `grader course` takes for a large term.

use std::fs;
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{median, run, seconds, write};

const STUDENTS: usize = 1000;
const ASSIGNMENTS: usize = 30;
/// Only this many classes are graded. The other marks folders are copies of theirs.
const GRADED_CLASSES: usize = 3;
const ROUNDS: usize = 5;
const MISSING_SHARE: f64 = 0.05;
const LATE_SHARE: f64 = 0.2;
/// These programs earn 10, 4 and 0 of the 10 marks.
const PROGRAMS: [&str; 3] = ["print(input())\n", "print(1)\n", "print(0)\n"];

const ASSIGNMENT: &str = "format = 1\nname = 'lab'\n[build]\nlanguage = 'python'\n\
    [late]\ndeadline = 2026-10-05T23:59:00\nzone = 'UTC'\nper_day = '10%'\n[[part]]\nid = 'main'\n\
    [[part.group]]\nid = 'one'\npoints = 4\n[[part.group.case]]\nstdin = '1'\nstdout = '1'\n\
    [[part.group]]\nid = 'seven'\npoints = 6\n[[part.group.case]]\nstdin = '7'\nstdout = '7'\n";
const RULES: &str = "format = 1\nname = 'term'\nslip_days = 5\n\
    letters = { A = 90, B = 80, C = 70, D = 60, F = 0 }\n\
    [[category]]\nid = 'labs'\nweight = 40\ndrop_lowest = 2\n\
    [[category]]\nid = 'homework'\nweight = 60\ndrop_lowest = 1\n";

/// Writes one attempt as Blackboard names it.
fn hand_in(download: &Path, student: usize, day: u32, program: &str) {
    let stem = format!("Lab_s{student:04}_attempt_2026-10-{day:02}-09-00-00");
    let receipt = format!("Name: Student {student} (s{student:04})\n");
    write(download.join(format!("{stem}.txt")), &receipt);
    write(download.join(format!("{stem}_main.py")), program);
}

fn grade(folder: &Path, download: &str, marks: &str) {
    run(
        folder,
        &[
            "grader",
            "class",
            "lab",
            download,
            "--out",
            marks,
            "--marks-only",
        ],
    );
}

fn grade_classes(folder: &Path) {
    write(folder.join("lab/assignment.toml"), ASSIGNMENT);
    // Each program is graded once beforehand, so that the large classes come from the cache.
    for (student, program) in PROGRAMS.into_iter().enumerate() {
        hand_in(&folder.join("few"), student, 5, program);
    }
    grade(folder, "few", "marks-of-few");

    let mut generator = ChaCha8Rng::seed_from_u64(1);
    for class in 0..GRADED_CLASSES {
        let download = format!("download{class}");
        for student in 0..STUDENTS {
            if generator.random_bool(MISSING_SHARE) {
                continue;
            }
            let mut day = 5;
            if generator.random_bool(LATE_SHARE) {
                day += generator.random_range(1..=4);
            }
            // Two students in three are right.
            let program = PROGRAMS[generator.random_range(0..6_usize).saturating_sub(3)];
            hand_in(&folder.join(&download), student, day, program);
        }
        grade(folder, &download, &format!("marks{class}"));
    }
}

/// Measures `grader course` on a term whose classes are graded already.
pub fn term(folder: &Path) {
    grade_classes(folder);
    let mut settings = RULES.to_owned();
    for number in 0..ASSIGNMENTS {
        let marks = format!("marks{number}");
        if number >= GRADED_CLASSES {
            let original = format!("marks{}/.", number % GRADED_CLASSES);
            // Hard links spare the disk 30,000 pages.
            run(folder, &["cp", "-Rlf", &original, &marks]);
        }
        let category = if number % 2 == 0 { "labs" } else { "homework" };
        settings += &format!(
            "[[assignment]]\nid = 'a{number}'\nmarks = '{marks}'\ncategory = '{category}'\n"
        );
    }
    write(folder.join("course.toml"), &settings);

    let add_up = |_| {
        seconds(
            folder,
            &["grader", "course", "course.toml", "--out", "final"],
        )
    };
    let time = median((0..ROUNDS).map(add_up).collect());
    let grades = fs::read_to_string(folder.join("final/grades.csv")).unwrap();
    let students = grades.lines().count() - 1;
    println!("{students} students, {ASSIGNMENTS} assignments: {time:.2} s");
}
