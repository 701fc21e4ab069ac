//! Starting check50, either to list its checks or to run them.

use anyhow::{Result, bail};

use super::command::{self, Checks, Work};
use super::verdicts;
use crate::engine::program::ProgramLoader;
use crate::engine::shell;
use crate::engine::suite::results::Results;
use crate::formats::check50::results::{self as check50, Output};
use crate::languages::OWN_LIMITS;
use crate::model::{Ending, Folder, ListedTest, Observation, StatedLimits};
use crate::sandbox::{Job, Sandbox};
use crate::support::text::decode;

/// With this option, the launcher reports the checks and runs none.
const LISTING: &str = "--list";

/// Lists the checks in their order. It fails if they cannot be loaded, or if a tool that they need is missing.
pub fn list(
    loader: ProgramLoader<'_>,
    checks: &Checks<'_>,
    limits: &StatedLimits,
) -> Result<Vec<ListedTest>> {
    let nothing = Work {
        folder: &Folder::default(),
        language: None,
    };
    let mut executable = command::executable(loader, checks, &nothing, limits)?;
    executable.args.push(LISTING.into());
    let observed = loader.sandbox.run(&executable.job(b"", OWN_LIMITS))?;
    verdicts::listed(&output_of(&observed)?)
}

/// Runs all the checks, by a `job` that was made from `command::executable`.
pub fn run(sandbox: &dyn Sandbox, job: &Job, checks: &Checks<'_>) -> Result<Results> {
    let together = run_once(sandbox, job, checks)?;
    if matches!(
        together.whole.ending,
        Ending::MemoryLimit | Ending::FileLimit | Ending::OutputLimit
    ) {
        return run_one_by_one(sandbox, job, checks);
    }
    Ok(together)
}

/// Gives each check a run of its own, so that a limit costs only the checks in which it is broken.
fn run_one_by_one(sandbox: &dyn Sandbox, job: &Job, checks: &Checks<'_>) -> Result<Results> {
    let with_option = |option: &str| {
        let mut job = job.clone();
        job.args.push(option.into());
        job
    };
    let listing = sandbox.run(&with_option(LISTING))?;
    let mut results = Results {
        found: verdicts::listed(&output_of(&listing)?)?,
        ..Results::default()
    };
    for test in &results.found {
        let alone = with_option(&format!("--target={}", test.name));
        let result = run_once(sandbox, &alone, checks)?.of(&test.name);
        results.of_tests.insert(test.name.clone(), result);
    }
    Ok(results)
}

fn run_once(sandbox: &dyn Sandbox, job: &Job, checks: &Checks<'_>) -> Result<Results> {
    let mut observed = sandbox.run(job)?;
    // check50 times programs by the clock, so the grader's other work must not be what made one late.
    let was_late = output_of(&observed).is_ok_and(|output| verdicts::has_timeout(&output));
    if was_late || observed.ending == Ending::WallLimit {
        observed = sandbox.run_alone(job)?;
    }
    // A run that broke a limit or was killed has no results, and its ending tells the student why.
    if !matches!(observed.ending, Ending::Exited(_)) {
        observed.stdout.clear();
        return Ok(Results {
            whole: observed,
            ..Results::default()
        });
    }
    if let Some(fault) = &observed.host_fault {
        bail!("check50 was run, and {fault}");
    }
    verdicts::results(&output_of(&observed)?, checks.files)
}

fn output_of(observed: &Observation) -> Result<Output> {
    if observed.stdout.is_empty() {
        bail!("{}", shell::last_words(observed));
    }
    check50::read(&decode(&observed.stdout))
}
