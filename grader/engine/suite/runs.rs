//! Running a suite to its end.
//!
//! Its tests share one process, as under the framework's own command. A test that ends the process
//! costs only itself: the rest are run in a new one.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::check50::{self, command::Checks};
use super::command;
use super::results::{Extent, Results};
use crate::engine::execute::{GRACE, Manner, ProgramRunner, Purpose};
use crate::languages::manifest::Meddling;
use crate::languages::{OWN_LIMITS, Source};
use crate::model::{Ending, Invocation, Observation, Selection, Start, Suite, SuiteKind};
use crate::sandbox::{Executable, Job};
use crate::support::text::decode;

/// All the tests together may take this many times the time limit, if each alone is within it.
const MAX_TIME_FACTOR: u32 = 64;

/// Runs as much of `suite` as `extent` says, in as many processes as that takes.
pub fn run_whole(
    runner: &ProgramRunner<'_>,
    executable: &Executable,
    suite: &Arc<Suite>,
    extent: &Extent,
) -> Result<Results> {
    let mut runs = SuiteRuns {
        runner,
        executable,
        suite,
        time_factor: 1,
    };
    match &suite.kind {
        SuiteKind::Command { line, telling } => {
            let observed = runs.run(Selection::ALL, 1)?;
            let scripts = runner.scripts(line, &suite.code.beside);
            let scripts = scripts.context("a test command needs the program's source")?;
            command::results(&scripts, telling, observed)
        }
        SuiteKind::Check50 { folder } => {
            let files = &suite.code.beside;
            let mut job = runs.job(Selection::ALL, 1);
            job.extras.kept_files = None;
            check50::runs::run(runner.sandbox, &job, &Checks { folder, files })
        }
        SuiteKind::Framework | SuiteKind::Examples => runs.run_with_listener(extent),
    }
}

struct SuiteRuns<'r> {
    runner: &'r ProgramRunner<'r>,
    executable: &'r Executable,
    suite: &'r Arc<Suite>,
    /// How many times the time limit one process gets. This grows if the tests need it together.
    time_factor: u32,
}

impl SuiteRuns<'_> {
    /// Runs a suite that our listener reports on, with a new process after each test that ends one.
    fn run_with_listener(&mut self, extent: &Extent) -> Result<Results> {
        let mut results = Results::default();
        loop {
            let done = extent.left_out.iter().chain(results.of_tests.keys());
            let later = self.run_all_but(done.cloned().collect())?;
            let has_lost_a_test = match &later.cut_short {
                Some(test) => later.of_tests.contains_key(&test.name),
                None => false,
            };
            let known_before = results.of_tests.len();
            results.extend(later);
            if extent.stops_early && has_lost_a_test {
                return Ok(results);
            }
            let got_further = results.of_tests.len() > known_before;
            if results.cut_short.is_none() || !got_further {
                break;
            }
        }

        if let Some(meddling) = self.runner.source.and_then(sign_of_meddling) {
            results.meddling = Some(meddling);
        } else if !results.has_failed_canary && results.meddling.is_none() {
            results.meddling = Some("keeps the tests from coming to their end".into());
        }
        Ok(results)
    }

    /// Runs the tests that are not `done`, until one of them ends the process.
    ///
    /// A limit holds for each test, so a test is not blamed for one that earlier tests used up.
    /// The process gets more time, or else the test is left to be the first of the next process.
    fn run_all_but(&mut self, done: Vec<String>) -> Result<Results> {
        loop {
            let observed = self.run(Selection::AllBut(done.clone()), self.time_factor)?;
            let mut results = Results::read(self.suite, observed);
            let broke_a_limit = !matches!(
                results.whole.ending,
                Ending::Exited(_) | Ending::Signalled(_)
            );
            let stopped_test = match &results.cut_short {
                Some(test) if broke_a_limit && !test.was_first => test.name.clone(),
                _ => return Ok(results),
            };
            if !is_out_of_time(&results.whole) || self.time_factor == MAX_TIME_FACTOR {
                results.of_tests.remove(&stopped_test);
                return Ok(results);
            }
            let alone = self.run(Selection::Only(stopped_test), 1)?;
            if is_out_of_time(&alone) {
                return Ok(results);
            }
            self.time_factor *= 2;
        }
    }

    /// Makes the job that runs the selected tests in one process, with `time_factor` times the time limit.
    fn job(&self, selection: Selection, time_factor: u32) -> Job {
        let invocation = Invocation {
            start: Start::Tests(self.suite.clone(), selection),
            ..Invocation::default()
        };
        let runner = self.runner;
        let mut job = runner.job(
            self.executable,
            &invocation,
            0,
            Purpose::Marks,
            Manner::Plain,
        );
        job.limits.cpu = job.limits.cpu.mul_f64(GRACE) * time_factor;
        job.limits.wall *= time_factor;
        if invocation.start.is_command() {
            // A command may build, and its reports are among the files that it writes.
            job.extras.kept_files = Some([].into());
            job.limits.file_bytes += OWN_LIMITS.file_bytes;
        }
        job
    }

    fn run(&self, selection: Selection, time_factor: u32) -> Result<Observation> {
        let runner = self.runner;
        let job = self.job(selection, time_factor);
        let mut observed = runner.sandbox.run(&job)?;
        if observed.ending == Ending::WallLimit {
            observed = runner.sandbox.run_alone(&job)?;
        }
        // The time of all the tests together says nothing of the one that the process ended in.
        if !is_out_of_time(&observed) {
            observed.cpu = Duration::ZERO;
        }
        Ok(observed)
    }
}

fn is_out_of_time(observed: &Observation) -> bool {
    matches!(observed.ending, Ending::CpuLimit | Ending::WallLimit)
}

/// What the student's source does that can only be meant to work against a suite, with its line.
pub(super) fn sign_of_meddling(source: &Source) -> Option<String> {
    for Meddling { sign, does } in &source.language.tests().meddling {
        for file in source.own_files() {
            let text = decode(&file.bytes);
            if let Some(found) = sign.find(&text) {
                let line = text.get(..found.start())?.split('\n').count();
                return Some(format!("{does} ({})", file.place(line)?));
            }
        }
    }
    None
}
