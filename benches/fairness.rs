//! Checks that neither a busy machine nor chance costs a right program a mark, and that wrong ones are caught.

use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::Instant;

use rayon::prelude::*;

use crate::support::{command, repository, run, seconds, write};

const RIGHT_SEEDS: usize = 1000;
const WRONG_SEEDS: usize = 100;
const BUSY_PROGRAMS: usize = 8;
const BUSY_CHECKS: usize = 100;

/// Returns a C program that burns CPU time until it has used this many thousandths of a second.
fn burner(milliseconds: u32) -> String {
    format!(
        "#include <stdio.h>\n#include <time.h>\nint main(void) {{\n  while (clock() < CLOCKS_PER_SEC / 1000 * {milliseconds}L)\n    for (volatile int i = 0; i < 100000; i++) {{}}\n  puts(\"done\");\n}}\n"
    )
}

/// Runs a check, and says whether it gave full marks.
fn passes(folder: &Path, words: &[&str]) -> bool {
    let output = command(folder, words).output().unwrap();
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.status.success()
}

/// A program that keeps a core busy until this is dropped.
struct Busy(Child);

impl Drop for Busy {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Checks a right program many times on two cores that other programs keep busy.
pub fn busy_machine(folder: &Path) {
    write(
        folder.join("lab/assignment.toml"),
        "format = 1\nname = 'a'\n[[part]]\nid = 'main'\nseconds = 1\n[[part.group]]\nid = 'g'\npoints = 1",
    );
    write(folder.join("lab/data/main/g/a.in"), "");
    write(folder.join("lab/data/main/g/a.ans"), "done\n");
    write(folder.join("main.c"), &burner(300));
    write(folder.join("busy.c"), &burner(300_000));
    run(folder, &["gcc", "-O2", "-o", "busy", "busy.c"]);
    // Each has a session of its own, as the grader's programs do, so the scheduler favours neither.
    let mut busy_programs = Vec::new();
    for _ in 0..BUSY_PROGRAMS {
        let mut busy = command(folder, &["taskset", "-c", "0,1", "setsid", "./busy"]);
        busy_programs.push(Busy(busy.spawn().unwrap()));
    }
    let started = Instant::now();
    let check = [
        "taskset",
        "-c",
        "0,1",
        env!("CARGO_BIN_EXE_grader"),
        "check",
        "lab",
        "main.c",
    ];
    let mut passed = 0;
    for _ in 0..BUSY_CHECKS {
        if passes(folder, &check) {
            passed += 1;
        }
    }
    println!(
        "{passed} of {BUSY_CHECKS} passed, taking {:.2} s each on the wall clock",
        started.elapsed().as_secs_f64() / BUSY_CHECKS as f64
    );
}

/// Checks the examples of the two random assignments under many seeds.
pub fn many_seeds(folder: &Path) {
    for assignment in ["rolling-dice", "tug-of-war"] {
        let root = repository(&format!("cases/{assignment}/solutions"));
        let entries = walkdir::WalkDir::new(&root)
            .min_depth(2)
            .sort_by_file_name();
        let (right, wrong): (Vec<_>, Vec<_>) = entries
            .into_iter()
            .map(|entry| entry.unwrap().into_path())
            .partition(|path| path.starts_with(root.join("accepted")));
        for path in &right {
            print_time(folder, assignment, path);
        }
        print_false_alarms(folder, assignment, &right);
        for path in &wrong {
            print_catches(folder, assignment, path);
        }
    }
}

fn check_words<'a>(assignment: &'a str, path: &'a Path) -> Vec<&'a str> {
    vec!["grader", "check", assignment, path.to_str().unwrap()]
}

fn passes_with_seed(folder: &Path, check: &[&str], seed: usize) -> bool {
    let seed = seed.to_string();
    passes(folder, &[check, &["--jobs", "1", "--seed", &seed]].concat())
}

fn print_time(folder: &Path, assignment: &str, path: &Path) {
    let check = check_words(assignment, path);
    // The first check puts the build in the cache.
    run(folder, &check);
    let time = seconds(folder, &check);
    let name = path.file_name().unwrap().display();
    println!("{assignment}: {name} takes {time:.2} s beyond its build");
}

fn print_false_alarms(folder: &Path, assignment: &str, right: &[PathBuf]) {
    let loses_a_mark = |&seed: &usize| {
        let check = check_words(assignment, &right[seed % right.len()]);
        !passes_with_seed(folder, &check, seed)
    };
    let lost = (0..RIGHT_SEEDS)
        .into_par_iter()
        .filter(loses_a_mark)
        .count();
    println!(
        "{assignment}: {RIGHT_SEEDS} seeds over {} right examples, {lost} lost a mark",
        right.len()
    );
}

fn print_catches(folder: &Path, assignment: &str, path: &Path) {
    let mut check = check_words(assignment, path);
    // One group that catches the program is enough for a lower bound, and much quicker.
    let group = first_failed_group(folder, &check);
    check.extend(["--group", &group]);
    let caught = (0..WRONG_SEEDS)
        .into_par_iter()
        .filter(|&seed| !passes_with_seed(folder, &check, seed))
        .count();
    let name = path.file_name().unwrap().display();
    println!("{assignment}: {name} caught by {group} on {caught} of {WRONG_SEEDS} seeds");
}

fn first_failed_group(folder: &Path, check: &[&str]) -> String {
    let output = command(folder, check)
        .args(["--format", "json"])
        .output()
        .unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let groups = report["parts"][0]["groups"].as_array().unwrap();
    let failed = groups.iter().find(|group| group["verdict"] != "accepted");
    failed.unwrap()["id"].as_str().unwrap().to_owned()
}
