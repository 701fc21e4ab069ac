//! The rows of the table in `docs/performance.md`: for each, a class and the loops that the grader is compared with.

use std::path::Path;
use std::process::Command;

use crate::class::{self, Mix};
use crate::race::{Loop, Race};
use crate::support::{Benchmark, at_most_students, run, seconds, write};
use crate::{recheck, suites};

pub const ROWS: [(&str, Benchmark); 9] = [
    ("cpp", cpp),
    ("cpp-mixed", cpp_mixed),
    ("python", python),
    ("python-mixed", python_mixed),
    ("java", java),
    ("pytest", pytest),
    ("junit", junit),
    ("catch2", catch2),
    ("recheck", recheck::until_marks),
];

const STUDENTS: usize = 60;
const STUDENTS_OF_SMALL_CLASS: usize = 20;
const NO_FLAGS: &[&str] = &[];
const MARKS_ONLY: &[&str] = &["--marks-only"];
/// The interpreters to try, in order. The system's comes first, since one with many packages may start slowly, and
/// that would flatter the grader.
const PYTHONS: [&str; 2] = ["/usr/bin/python3", "python3"];

fn cpp(folder: &Path) {
    let race = Race {
        loops: at_both_levels(&loop_of_cases()),
        ..race_of_cases(folder, "cpp", "", STUDENTS, Mix::AllRight)
    };
    race.run();
    print_other_tools(&race);
}

fn cpp_mixed(folder: &Path) {
    let race = Race {
        flag_sets: &[MARKS_ONLY, NO_FLAGS],
        loops: at_both_levels(&loop_of_cases()),
        ..race_of_cases(folder, "cpp", "", STUDENTS, Mix::EveryThirdWrong)
    };
    race.run();
}

fn python(folder: &Path) {
    let python = Python::with("sys");
    let shell_loop = Loop {
        students_per_core: Some(5),
        ..python.for_loop(loop_of_cases())
    };
    let race = Race {
        loops: vec![shell_loop],
        ..race_of_cases(folder, "py", &python.setting(), STUDENTS, Mix::AllRight)
    };
    race.run();
    print_other_tools(&race);
}

fn python_mixed(folder: &Path) {
    let python = Python::with("sys");
    let students = STUDENTS_OF_SMALL_CLASS;
    let mix = Mix::EveryThirdWrong;
    let race = Race {
        flag_sets: &[MARKS_ONLY],
        loops: vec![python.for_loop(loop_of_cases())],
        ..race_of_cases(folder, "py", &python.setting(), students, mix)
    };
    race.run();
}

fn java(folder: &Path) {
    let shell_loop = Loop {
        students_per_core: Some(1),
        ..loop_of_cases()
    };
    let race = Race {
        loops: vec![shell_loop],
        ..race_of_cases(folder, "java", "", STUDENTS, Mix::AllRight)
    };
    race.run();
    print_other_tools(&race);
}

fn pytest(folder: &Path) {
    let python = Python::with("pytest");
    let race = Race {
        loops: vec![python.for_loop(loop_of_suite("pytest"))],
        ..race_of_suite(folder, &suites::PYTEST, &python.setting())
    };
    race.run();
}

fn junit(folder: &Path) {
    let shell_loop = Loop {
        students_per_core: Some(3),
        ..loop_of_suite("junit")
    };
    let race = Race {
        loops: vec![shell_loop],
        ..race_of_suite(folder, &suites::JUNIT, "")
    };
    race.run();
}

fn catch2(folder: &Path) {
    let main = "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n";
    write(folder.join("catch-main.cpp"), main);
    let shell_loop = Loop {
        students_per_core: Some(2),
        setup_seconds: seconds(folder, &["g++", "-std=c++17", "-c", "catch-main.cpp"]),
        ..loop_of_suite("catch2")
    };
    let race = Race {
        loops: at_both_levels(&shell_loop),
        ..race_of_suite(folder, &suites::CATCH2, "")
    };
    race.run();
}

/// Writes a class that is graded on input and output. `settings` are more lines for the assignment's `[build]`.
fn race_of_cases<'a>(
    folder: &'a Path,
    extension: &str,
    settings: &str,
    students: usize,
    mix: Mix,
) -> Race<'a> {
    let students = at_most_students(students);
    class::assignment(&folder.join("lab"), extension, settings);
    class::students(&folder.join("class"), extension, students, mix);
    run(folder, &["grader", "cases", "lab", "--out", "cases"]);
    Race {
        folder,
        students,
        mix,
        flag_sets: &[NO_FLAGS],
        loops: Vec::new(),
    }
}

/// Writes a class of right programs that is graded by `suite`.
fn race_of_suite<'a>(folder: &'a Path, suite: &suites::Suite, settings: &str) -> Race<'a> {
    let students = at_most_students(STUDENTS);
    suite.write_all(folder, students, settings);
    Race {
        folder,
        students,
        mix: Mix::AllRight,
        flag_sets: &[NO_FLAGS],
        loops: Vec::new(),
    }
}

fn loop_of_cases() -> Loop {
    Loop {
        title: "loop".into(),
        script: "cases.sh",
        tool: "loop",
        variables: Vec::new(),
        students_per_core: None,
        setup_seconds: 0.0,
    }
}

fn loop_of_suite(framework: &'static str) -> Loop {
    Loop {
        script: "suite.sh",
        tool: framework,
        ..loop_of_cases()
    }
}

/// Makes a loop that compiles C++ with optimisation, and one that compiles it without.
fn at_both_levels(shell_loop: &Loop) -> Vec<Loop> {
    let at_level = |level: &str| Loop {
        title: format!("loop at {level}"),
        variables: vec![("OPTIMISATION", level.into())],
        ..shell_loop.clone()
    };
    vec![at_level("-O2"), at_level("-O0")]
}

/// The interpreter that both the loop and the grader use.
struct Python {
    /// This is the real program. A version manager's script in its place would slow the loop alone.
    path: String,
}

impl Python {
    /// Finds the first interpreter that can import `module`, and prints which that is.
    fn with(module: &str) -> Self {
        let code = format!("import sys, {module}; print(sys.executable)");
        for name in PYTHONS {
            if let Ok(output) = Command::new(name).args(["-c", &code]).output()
                && output.status.success()
            {
                let path = String::from_utf8(output.stdout).unwrap().trim().to_owned();
                println!("with {path}");
                return Self { path };
            }
        }
        panic!("none of {PYTHONS:?} can import {module}");
    }

    fn setting(&self) -> String {
        format!("python = '{}'", self.path)
    }

    fn for_loop(&self, shell_loop: Loop) -> Loop {
        Loop {
            variables: vec![("PYTHON", self.path.clone().into())],
            ..shell_loop
        }
    }
}

/// Times `oj test` and check50 once, if they are installed. Neither stops a group at its first failure, so this is
/// only for a class of right programs.
fn print_other_tools(race: &Race<'_>) {
    // These tools want all the cases in one folder.
    let flatten = r#"mkdir -p cases/main.flat; for f in cases/main/*/*; do IFS=/ read -r _ _ group name <<<"$f"; cp "$f" "cases/main.flat/$group-${name/%.ans/.out}"; done"#;
    for tool in ["oj", "check50"] {
        if which::which(tool).is_err() {
            continue;
        }
        run(race.folder, &["bash", "-c", flatten]);
        let tool_loop = Loop {
            title: tool.into(),
            tool,
            students_per_core: Some(1),
            ..race.loops[0].clone()
        };
        let time = race.time_loop(&tool_loop);
        println!("  {}: {time:.0} s", race.title_of(&tool_loop));
    }
}
