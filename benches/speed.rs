//! The cost of a case, and a very large class.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::class;
use crate::support::{
    command, full_marks, median, peak_kib_until_exit, repository, run, seconds, write,
};

const CASES: usize = 500;
const CASE_ROUNDS: usize = 7;

/// Measures the cost of a case, as the slope between a run with few cases and a run with many.
pub fn one_case(folder: &Path) {
    let source = repository("cases/dice/solutions/part1/accepted/convolution.cpp");
    let source = source.to_str().unwrap();
    run(folder, &["g++", "-O2", "-static", "-o", "program", source]);
    let inputs = write_assignments(folder);

    // This first check puts the build in the cache.
    graded_seconds(folder, source);
    let mut bare_times = Vec::new();
    let mut built_times = Vec::new();
    let mut executable_times = Vec::new();
    for _ in 0..CASE_ROUNDS {
        bare_times.push(bare_seconds(folder, &inputs[1..]));
        built_times.push(graded_seconds(folder, source));
        executable_times.push(graded_seconds(folder, "program"));
    }
    let milliseconds_a_case = |times| median(times) * 1000.0 / CASES as f64;
    let bare = milliseconds_a_case(bare_times);
    let built = milliseconds_a_case(built_times);
    let executable = milliseconds_a_case(executable_times);
    println!(
        "bare spawn: {bare:.2} ms; graded from source: {built:.2} ms, {:.2} times; as an executable: {executable:.2} ms, {:.2} times",
        built / bare,
        executable / bare
    );
}

/// Writes the assignments `few` and `many`, which differ by `CASES` cases, and returns the inputs of `many`.
fn write_assignments(folder: &Path) -> Vec<Vec<u8>> {
    for (name, cases) in [("few", 1), ("many", CASES + 1)] {
        let settings = format!(
            "format = 1\nname = 'a'\nbuiltin = 'dice'\n[[part]]\nid = 'part1'\n[[part.group]]\nid = 'alignment'\npoints = 1\ngenerate = {cases}"
        );
        write(folder.join(name).join("assignment.toml"), &settings);
    }
    run(folder, &["grader", "cases", "many", "--out", "cases"]);
    let mut inputs = Vec::new();
    for entry in fs::read_dir(folder.join("cases/part1/alignment")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().unwrap() == "in" {
            inputs.push(fs::read(path).unwrap());
        }
    }
    assert_eq!(inputs.len(), CASES + 1);
    inputs
}

/// Times the program on each of `inputs`, with no grader and no sandbox.
fn bare_seconds(folder: &Path, inputs: &[Vec<u8>]) -> f64 {
    let started = Instant::now();
    for input in inputs {
        let mut child = Command::new(folder.join("program"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        assert!(child.wait_with_output().unwrap().status.success());
    }
    started.elapsed().as_secs_f64()
}

/// Measures how much longer the grader takes on `many` than on `few`.
fn graded_seconds(folder: &Path, program: &str) -> f64 {
    let time = |name| seconds(folder, &["grader", "check", name, program, "--jobs", "1"]);
    time("many") - time("few")
}

/// Measures the time and the memory that large classes take.
pub fn scale(folder: &Path) {
    run(folder, &["grader", "init", "lab"]);
    for students in [200, 2000] {
        let folder = folder.join(students.to_string());
        class::starter_students(&folder.join("class"), students);
        let started = Instant::now();
        let grader = command(&folder, &["grader", "class", "../lab", "class"])
            .args(["--out", "marks", "--marks-only"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let peak_kib = peak_kib_until_exit(grader);
        // Five programs in every 20 are wrong.
        assert_eq!(full_marks(&folder), students * 15 / 20);
        println!(
            "{students} students: {:.1} s, peak memory {} MiB",
            started.elapsed().as_secs_f64(),
            peak_kib / 1024
        );
    }
}
