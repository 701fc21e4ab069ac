//! Grading with no compiler and no process.
//!
//! The right output is the input. A program is a list of rules `INPUT=DEED`, and is right on every
//! other input. In place of an input, `*` stands for any, and `>N` for any number above N.
//! `behave` lists the deeds, and `languages/fake.rs` says what the programs `broken` and `A or B` mean.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use super::grade::grade;
use super::prepare::PreparedAssignment;
use super::program::{Feedback, ProgramLoader};
use crate::languages::fake::FAKE;
use crate::languages::{BuildEnvironment, FileTypes, Toolchains};
use crate::model::{Assignment, Ending, File, Files, Observation, PartReport, SETTINGS_FILE};
use crate::sandbox::fake::FakeSandbox;
use crate::sandbox::{Job, Sandbox};
use crate::submission::Submission;
use crate::support::cache::Cache;
use crate::support::sync::lock;

/// This is the default, which the assignments of these tests keep.
const TIME_LIMIT: Duration = Duration::from_secs(2);
const SIGSEGV: i32 = 11;

/// A submission of `programs`, each given as its path and its text.
pub fn submission(programs: &[(&str, &str)]) -> Submission {
    let mut submission = Submission::default();
    for &(path, text) in programs {
        submission.sources.push(File {
            path: path.into(),
            bytes: text.into(),
        });
    }
    submission
}

/// The deed of the program's first rule that applies to `input`.
fn deed<'p>(program: &'p str, input: &str) -> Option<&'p str> {
    let applies = |when: &str| match when.strip_prefix('>') {
        Some(bound) => input.parse::<i64>().ok() > bound.parse().ok(),
        None => when == "*" || when == input,
    };
    let mut rules = program.split(' ').filter_map(|rule| rule.split_once('='));
    let (_, deed) = rules.find(|(when, _)| applies(when))?;
    Some(deed)
}

/// What the fake sandbox observes of a job, whose first argument is the program's text.
fn behave(job: &Job) -> Result<Observation> {
    let input = String::from_utf8_lossy(&job.stdin);
    let program = job.args.first().cloned().unwrap_or_default();
    let mut observed = Observation {
        stdout: job.stdin.clone(),
        ..Observation::default()
    };
    match deed(&program.to_string_lossy(), input.trim()) {
        Some("wrong") => observed.stdout = b"wrong\n".to_vec(),
        Some("spaced") => observed.stdout = format!(" {input}").into(),
        Some("status") => observed.ending = Ending::Exited(3),
        Some("crash") => observed.ending = Ending::Signalled(SIGSEGV),
        Some("hang") => {
            observed.ending = Ending::CpuLimit;
            observed.cpu = job.limits.cpu + TIME_LIMIT / 100;
        }
        Some("deaf") => {
            observed.ending = Ending::CpuLimit;
            observed.cpu = TIME_LIMIT * 2;
            observed.ignored_input = true;
        }
        Some("sleep") => observed.ending = Ending::WallLimit,
        Some("near") => observed.cpu = TIME_LIMIT.mul_f64(1.2),
        Some("fail") => bail!("the machine failed"),
        Some("panic") => panic!("a planted bug"),
        _ => {}
    }
    Ok(observed)
}

/// An assignment of one part, with a fake sandbox to grade it in.
pub struct Bench {
    pub assignment: Assignment,
    pub sandbox: FakeSandbox,
    pub cache: Cache,
}

impl Bench {
    /// `policy` and `part` are keys in TOML. Each of `groups` is its keys and its inputs.
    /// The groups are worth 6 points each, and are named `g0`, `g1` and so on.
    pub fn new(policy: &str, part: &str, groups: &[(&str, &[&str])]) -> Self {
        let mut settings = format!(
            "format = 1\nname = 'lab'\n[policy]\n{policy}\n[[part]]\nid = 'main'\n{part}\n"
        );
        let mut files = Files::new();
        for (group, (keys, inputs)) in groups.iter().enumerate() {
            settings += &format!("[[part.group]]\nid = 'g{group}'\npoints = 6\n{keys}\n");
            for input in *inputs {
                for extension in ["in", "ans"] {
                    let path = format!("data/main/g{group}/{input}.{extension}");
                    files.insert(path, format!("{input}\n").into());
                }
            }
        }
        files.insert(SETTINGS_FILE.into(), settings.into());
        let sandbox = FakeSandbox::new(behave);
        let cache = Cache::open(sandbox.scratch(), u64::MAX).unwrap();
        Self {
            assignment: crate::assignment::of_files(files).unwrap(),
            sandbox,
            cache,
        }
    }

    /// Prepares the assignment and calls `work`, with no earlier run on record.
    pub fn with<T>(
        &self,
        work: impl FnOnce(&mut PreparedAssignment<'_>, ProgramLoader<'_>) -> T,
    ) -> T {
        let Self {
            assignment,
            sandbox,
            cache,
        } = self;
        let config = &assignment.config;
        let environment = BuildEnvironment {
            sandbox,
            cache,
            settings: &config.build,
            folder: Path::new("."),
            limits: &config.limits,
            fast_paths: true,
        };
        let loader = ProgramLoader {
            sandbox,
            toolchains: &Toolchains::new(environment),
            fast_paths: true,
            feedback: Feedback::Full,
            cache,
            is_thorough: true,
            on_marked: &|_| (),
        };
        let mut prepared = PreparedAssignment::new(assignment, None, loader, None).unwrap();
        prepared.types = FileTypes {
            languages: vec![&FAKE],
            known: prepared.types.known.clone(),
            extensions: vec!["fake".into()],
            are_usual: true,
            expected_names: Vec::new(),
        };
        lock(&sandbox.jobs).clear();
        work(&mut prepared, loader)
    }

    pub fn grade_all(&self, programs: &[(&str, &str)]) -> PartReport {
        let mut report =
            self.with(|prepared, loader| grade(prepared, loader, &submission(programs)));
        report.parts.remove(0)
    }

    pub fn grade(&self, program: &str) -> PartReport {
        self.grade_all(&[("main.fake", program)])
    }

    /// Each run of the last grading as `INPUT`, `INPUT alone` or `INPUT without grace`, sorted.
    pub fn runs(&self) -> Vec<String> {
        let mut runs = Vec::new();
        for (job, was_alone) in lock(&self.sandbox.jobs).iter() {
            let mut run = String::from_utf8_lossy(&job.stdin).trim().to_owned();
            if *was_alone {
                run += " alone";
            } else if job.limits.cpu == TIME_LIMIT {
                run += " without grace";
            }
            runs.push(run);
        }
        runs.sort();
        runs
    }
}
