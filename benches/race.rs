//! Timing the grader and shell loops in turns on one class, and checking the marks that each of them gives.
//!
//! The class's folder holds the assignment in `lab` and the students in `class`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use crate::class::{Mix, student_folder};
use crate::support::{command, cores, median, repository, rounds, run, seconds};

const GRADE: [&str; 6] = ["grader", "class", "lab", "class", "--out", "marks"];
const FULL_MARKS: f64 = 100.0;

/// A class, and the ways of grading it that are compared.
pub struct Race<'a> {
    pub folder: &'a Path,
    pub students: usize,
    pub mix: Mix,
    /// The grader is timed with each of these sets of flags.
    pub flag_sets: &'a [&'a [&'a str]],
    pub loops: Vec<Loop>,
}

/// A script of `benches/` that grades one student. It is run for as many at once as there are cores.
#[derive(Clone)]
pub struct Loop {
    pub title: String,
    pub script: &'static str,
    /// The script's first argument.
    pub tool: &'static str,
    pub variables: Vec<(&'static str, OsString)>,
    /// A slow loop grades only this many students on each core, and its time is scaled up to the whole class.
    pub students_per_core: Option<usize>,
    /// The time of any work that is done once for the whole class.
    pub setup_seconds: f64,
}

/// The grader's times with one set of flags, one for each round.
#[derive(Clone, Default)]
struct GraderTimes {
    /// These runs start from an empty cache and write into an empty folder.
    cold: Vec<f64>,
    /// These runs follow at once, with nothing changed.
    again: Vec<f64>,
}

impl Race<'_> {
    /// Runs every round, and prints the medians.
    pub fn run(&self) {
        let mut loop_times = vec![Vec::new(); self.loops.len()];
        let mut grader_times = vec![GraderTimes::default(); self.flag_sets.len()];
        // A shared machine's speed drifts, so the loops and the grader take turns.
        for _ in 0..rounds() {
            for (shell_loop, times) in self.loops.iter().zip(&mut loop_times) {
                times.push(self.time_loop(shell_loop));
            }
            for (flags, times) in self.flag_sets.iter().zip(&mut grader_times) {
                run(self.folder, &["rm", "-rf", "cache", "marks"]);
                times.cold.push(self.time_grader(flags));
                times.again.push(self.time_grader(flags));
            }
        }

        let loop_medians: Vec<_> = loop_times.into_iter().map(median).collect();
        for (flags, times) in self.flag_sets.iter().zip(grader_times) {
            let cold = median(times.cold);
            let again = median(times.again);
            let words = [&["grader"], *flags].concat().join(" ");
            let students = self.students;
            println!("{words}, {students} students: {cold:.2} s; regrade {again:.2} s");
            for (shell_loop, &time) in self.loops.iter().zip(&loop_medians) {
                let title = self.title_of(shell_loop);
                println!("  {title}: {time:.1} s, {:.1} times that", time / cold);
            }
        }
    }

    /// The loop's title, which says whether its time is scaled up.
    pub fn title_of(&self, shell_loop: &Loop) -> String {
        let looped = self.looped_students(shell_loop);
        if looped == self.students {
            return shell_loop.title.clone();
        }
        format!("{}, scaled up from {looped} students", shell_loop.title)
    }

    fn looped_students(&self, shell_loop: &Loop) -> usize {
        match shell_loop.students_per_core {
            Some(count) => self.students.min(count * cores()),
            None => self.students,
        }
    }

    /// Returns how long the loop takes for the whole class.
    pub fn time_loop(&self, shell_loop: &Loop) -> f64 {
        let looped = self.looped_students(shell_loop);
        let started = Instant::now();
        let mut xargs = command(self.folder, &["xargs", "-n", "1", "-P"])
            .arg(cores().to_string())
            .arg("bash")
            .arg(repository("benches").join(shell_loop.script))
            .arg(shell_loop.tool)
            .envs(shell_loop.variables.clone())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut folders = xargs.stdin.take().unwrap();
        for student in 0..looped {
            writeln!(folders, "class/{}", student_folder(student)).unwrap();
        }
        drop(folders);
        let output = xargs.wait_with_output().unwrap();
        let time = started.elapsed().as_secs_f64();

        let title = &shell_loop.title;
        assert!(output.status.success(), "{title}: {}", output.status);
        let printed = String::from_utf8(output.stdout).unwrap();
        let passed = printed.lines().map(|line| line.replace("class/", ""));
        assert_eq!(
            BTreeSet::from_iter(passed),
            self.right_students(looped),
            "{title}"
        );
        shell_loop.setup_seconds + time * self.students as f64 / looped as f64
    }

    fn time_grader(&self, flags: &[&str]) -> f64 {
        let time = seconds(self.folder, &[&GRADE, flags].concat());
        self.check_marks();
        time
    }

    /// Checks that every student has a mark, and that just the right ones have full marks.
    fn check_marks(&self) {
        let mut grades = csv::Reader::from_path(self.folder.join("marks/grades.csv")).unwrap();
        let headings = grades.headers().unwrap();
        let total_column = headings.iter().position(|name| name == "total").unwrap();
        let mut marked_students = 0;
        let mut with_full_marks = BTreeSet::new();
        for row in grades.records() {
            let row = row.unwrap();
            let total: f64 = row[total_column].parse().expect("a student has no mark");
            marked_students += 1;
            if total == FULL_MARKS {
                with_full_marks.insert(row[0].to_owned());
            }
        }
        assert_eq!(marked_students, self.students);
        assert_eq!(with_full_marks, self.right_students(self.students));
    }

    /// Names those of the first `count` students whose programs are right.
    fn right_students(&self, count: usize) -> BTreeSet<String> {
        let right = (0..count).filter(|&student| !self.mix.is_wrong(student));
        right.map(student_folder).collect()
    }
}
