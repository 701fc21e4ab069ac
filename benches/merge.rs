//! The time and the memory that `grader merge` takes for a very large class.
//!
//! A merge runs no program, so the shards are made cheaply: nothing is compiled, and a student's "program"
//! prints a file of answers. The sources, the reports and the pages have the size of real ones.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{at_most_students, command, full_marks, peak_kib_until_exit, run, write};

const STUDENTS: usize = 10_000;
const SHARDS: usize = 8;
const GROUPS: usize = 4;
const FUNCTIONS: usize = 8;
const STATEMENTS: usize = 8;
/// One student in this many is wrong in every group.
const WRONG_EVERY: usize = 3;
/// One student in this many hands in the source of the student before.
const COPIES_EVERY: usize = 50;
const ANSWERS: &str = "Smallest: 3\nLargest: 41\nMean: 17.5\nMedian: 16\n";
const WORKSHEET_HEADINGS: &str =
    "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n";

/// Measures a merge into a new marks folder, and then a second merge into the same one.
pub fn shards(folder: &Path) {
    let students = at_most_students(STUDENTS);
    write_assignment(&folder.join("lab"));
    write_class(folder, students);
    let shard_folders = grade_shards(folder);

    let marks = folder.join("marks");
    if marks.exists() {
        fs::remove_dir_all(&marks).unwrap();
    }
    for target in ["a new folder", "the same folder again"] {
        let started = Instant::now();
        let merge = command(folder, &["grader", "merge", "--out", "marks"])
            .args(&shard_folders)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let peak_mib = peak_kib_until_exit(merge) / 1024;
        let time = started.elapsed().as_secs_f64();
        let right_students = students - students.div_ceil(WRONG_EVERY);
        assert_eq!(full_marks(folder), right_students);
        println!("{students} students, into {target}: {time:.1} s, peak memory {peak_mib} MiB");
    }
}

/// Grades each shard of the class, and returns their folders.
fn grade_shards(folder: &Path) -> Vec<String> {
    let mut shard_folders = Vec::new();
    for number in 1..=SHARDS {
        let out = format!("shards/{number}");
        let share = format!("{number}/{SHARDS}");
        let class = ["grader", "class", "lab", "class", "--marks-only"];
        let options = [
            "--gradebook",
            "worksheet.csv",
            "--shard",
            &share,
            "--out",
            &out,
        ];
        run(folder, &[&class[..], &options].concat());
        shard_folders.push(out);
    }
    shard_folders
}

fn write_assignment(folder: &Path) {
    let mut settings = "format = 1\nname = 'lab'\n[build]\nlanguage = 'c'\n\
        [late]\ndeadline = 2026-10-05T23:59:00\nzone = 'UTC'\nper_day = '10%'\n\
        [[part]]\nid = 'main'\nbuild = 'true'\nrun = 'cat answers.txt'\n"
        .to_owned();
    for group in 0..GROUPS {
        let points = 100 / GROUPS;
        let is_hidden = group % 2 == 1;
        settings +=
            &format!("[[part.group]]\nid = 'g{group}'\npoints = {points}\nhidden = {is_hidden}\n");
        write(
            folder.join(format!("data/main/g{group}/a.in")),
            &format!("{group} 3 16 41\n"),
        );
        write(folder.join(format!("data/main/g{group}/a.ans")), ANSWERS);
    }
    write(folder.join("assignment.toml"), &settings);
}

/// Writes a download and a worksheet from Moodle, which takes every student's page in `feedback.zip`.
fn write_class(folder: &Path, students: usize) {
    let mut generator = ChaCha8Rng::seed_from_u64(1);
    let mut worksheet = WORKSHEET_HEADINGS.to_owned();
    let mut source = String::new();
    for student in 0..students {
        if student % COPIES_EVERY != 1 {
            source = made_up_source(&mut generator);
        }
        let answers = if student.is_multiple_of(WRONG_EVERY) {
            ANSWERS.replace("17.5", &format!("17.{student}1"))
        } else {
            ANSWERS.to_owned()
        };
        let id = 100_000 + student;
        let handed_in = folder.join(format!("class/Student {id}_{id}_assignsubmission_file"));
        write(handed_in.join("main.c"), &source);
        write(handed_in.join("answers.txt"), &answers);
        worksheet += &format!(
            "Participant {id},Student {id},Submitted for grading,,100.00,\"Monday, 5 October 2026, 9:00 AM\"\n"
        );
    }
    write(folder.join("worksheet.csv"), &worksheet);
}

/// Makes about a hundred lines of C.
fn made_up_source(generator: &mut ChaCha8Rng) -> String {
    let mut source = "#include <stdio.h>\n\n".to_owned();
    for function in 0..FUNCTIONS {
        source += &format!("int step{function}(int a, int b, int c) {{\n");
        for _ in 0..STATEMENTS {
            source += &format!("    {}\n", made_up_statement(generator));
        }
        source += "    return a;\n}\n\n";
    }
    source + "int main(void) {\n    printf(\"%d\\n\", step0(1, 2, 3));\n    return 0;\n}\n"
}

fn made_up_statement(generator: &mut ChaCha8Rng) -> String {
    let [x, y] = ["a", "b", "c"].choose_multiple_array(generator).unwrap();
    let operator = ["+", "-", "*", "/", "%"].choose(generator).unwrap();
    let number = generator.random_range(1..100);
    let statements = [
        format!("{x} = {y} {operator} {number};"),
        format!("if ({x} > {number}) {{ {y} = {y} {operator} {x}; }}"),
        format!("for (int i = 0; i < {number}; i++) {{ {x} += i {operator} {y}; }}"),
        format!("while ({x} > {y}) {{ {x} -= {number}; }}"),
        format!("printf(\"%d\\n\", {x} {operator} {y});"),
    ];
    statements.choose(generator).unwrap().clone()
}
