//! Running and timing commands, for every benchmark.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const USUAL_ROUNDS: usize = 3;

/// A measurement, which works in the folder that it is given and prints what it finds.
pub type Benchmark = fn(&Path);

/// How many times each row of the table is timed.
pub fn rounds() -> usize {
    number_in("BENCH_ROUNDS").unwrap_or(USUAL_ROUNDS)
}

/// The size of a class of the table, which BENCH_STUDENTS can make smaller for a quick look.
pub fn at_most_students(students: usize) -> usize {
    number_in("BENCH_STUDENTS").map_or(students, |most| most.min(students))
}

fn number_in(variable: &str) -> Option<usize> {
    let text = std::env::var(variable).ok()?;
    match text.parse() {
        Ok(number @ 1..) => Some(number),
        _ => panic!("{variable} must be a whole number above 0"),
    }
}

pub fn cores() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

/// Returns the absolute path of a file of this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Makes a command that works in `folder` and keeps the grader's cache there.
pub fn command(folder: &Path, words: &[&str]) -> Command {
    let program = match words[0] {
        "grader" => env!("CARGO_BIN_EXE_grader"),
        other => other,
    };
    let mut command = Command::new(program);
    command
        .args(&words[1..])
        .current_dir(folder)
        .env("GRADER_CACHE_DIR", folder.join("cache"));
    command
}

/// Runs a command, which must succeed.
pub fn run(folder: &Path, words: &[&str]) {
    let status = command(folder, words)
        .stdout(Stdio::null())
        .status()
        .unwrap();
    assert!(status.success(), "{words:?}: {status}");
}

/// Runs a command, which must succeed, and returns how long it took.
pub fn seconds(folder: &Path, words: &[&str]) -> f64 {
    let started = Instant::now();
    run(folder, words);
    started.elapsed().as_secs_f64()
}

/// Waits for `child`, which must succeed, and returns the last peak of its memory that could be read.
pub fn peak_kib_until_exit(mut child: Child) -> u64 {
    let mut peak = 0;
    while child.try_wait().unwrap().is_none() {
        peak = peak_kib(child.id()).unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(10));
    }
    let status = child.wait().unwrap();
    assert!(status.success(), "{status}");
    peak
}

fn peak_kib(pid: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let value = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    value.trim_end_matches("kB").trim().parse().ok()
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn write(path: impl AsRef<Path>, text: &str) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// Counts the students who have 100 of 100 in the class that was graded in `folder`.
pub fn full_marks(folder: &Path) -> usize {
    fs::read_to_string(folder.join("marks/grades.csv"))
        .unwrap()
        .matches(",100,100,")
        .count()
}
