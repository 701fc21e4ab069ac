//! The measurements of `docs/performance.md` and `docs/random-programs.md`, on the real binaries.
//!
//! `cargo bench` runs them all, and `cargo bench -- NAME...` runs some. The name `table` stands for every row of
//! `table::ROWS`. They need Linux, bash, g++, Python and a JDK, and Debian's pytest, JUnit 5 and Catch2.

mod class;
mod course;
mod fairness;
mod merge;
mod race;
mod recheck;
mod speed;
mod suites;
mod support;
mod table;

use std::path::Path;
use std::process::ExitCode;

use support::Benchmark;

const WHOLE_TABLE: &str = "table";

/// The benchmarks that are not rows of the table.
const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("case", speed::one_case),
    ("scale", speed::scale),
    ("merge", merge::shards),
    ("course", course::term),
    ("busy", fairness::busy_machine),
    ("seeds", fairness::many_seeds),
];

fn main() -> ExitCode {
    let all = [&table::ROWS, BENCHMARKS].concat();
    let mut chosen = Vec::new();
    // Cargo adds a flag of its own.
    let words = std::env::args().skip(1);
    for word in words.filter(|word| !word.starts_with('-')) {
        if word == WHOLE_TABLE {
            chosen.extend(table::ROWS);
        } else if let Some(&named) = all.iter().find(|(name, _)| *name == word) {
            chosen.push(named);
        } else {
            let names: Vec<_> = all.iter().map(|(name, _)| *name).collect();
            let names = names.join(" ");
            eprintln!("There is no benchmark `{word}`. The names are: {WHOLE_TABLE} {names}");
            return ExitCode::FAILURE;
        }
    }
    if chosen.is_empty() {
        chosen = all;
    }
    for (name, benchmark) in chosen {
        run(name, benchmark);
    }
    ExitCode::SUCCESS
}

fn run(name: &str, benchmark: Benchmark) {
    println!("== {name}");
    // BENCH_DIR keeps the classes, for a profiler.
    let temporary = tempfile::tempdir().unwrap();
    let folder = match std::env::var_os("BENCH_DIR") {
        Some(kept) => std::path::absolute(Path::new(&kept).join(name)).unwrap(),
        None => temporary.path().to_owned(),
    };
    std::fs::create_dir_all(&folder).unwrap();
    benchmark(&folder);
}
