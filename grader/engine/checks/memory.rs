//! Whether a program misuses or leaks memory on a case. Its output is for the other groups to judge.

use std::cell::{OnceCell, RefCell};

use anyhow::{Context, anyhow};

use super::checker::Checker;
use crate::engine::execute::{CaseRun, Manner, Purpose, needs_source};
use crate::languages::{Source, rerun_time};
use crate::model::{
    Case, CaseError, CheckResult, Ending, FailedCase, Group, Invocation, Leaks, Mistake,
    Observation, Reason, Verdict,
};

/// A build that checks itself is at most this many times slower, and takes this many times the memory.
const SLOWDOWN: u32 = 10;
const MEMORY_FACTOR: u64 = 2;
const NO_SANITIZERS: &str = "the program cannot be built with the sanitizers. Their libraries may be missing, or it may need flags that only its own build has";
const UNFINISHED: &str = "the build with the sanitizers went past a limit on time, memory or output. Raise the part's limits, or mark this group by hand";

pub struct MemoryChecker;

impl Checker for MemoryChecker {
    fn check(&self, run: &CaseRun<'_>, group: &Group, case: &Case) -> CheckResult {
        let source = run.runner.source.ok_or_else(needs_source)?;
        let plain_result = run.observe(&case.invocation, 0).map(drop);
        let may_misuse_memory = match &plain_result {
            Ok(()) => true,
            Err(CaseError::Student(failed_case)) => failed_case.verdict == Verdict::RuntimeError,
            Err(CaseError::Grader(_)) => false,
        };
        if !source.language.has_memory_checks() || !may_misuse_memory {
            return plain_result;
        }
        let leaks = group.leaks.unwrap_or_default();
        let found = examine(run, source, &case.invocation, leaks)?;
        let Some(mut mistake) = found.filter(|mistake| mistake.reason != Reason::Symptom) else {
            return plain_result;
        };
        mistake.hint = if mistake.blamed_line.is_some() {
            "Your program misuses memory.".into()
        } else {
            format!("Your program misuses memory: {}.", mistake.hint)
        };
        Err(FailedCase::new(Verdict::RuntimeError, mistake, Vec::new()).into())
    }
}

/// Runs the program in a build with the sanitizers, and returns what they find. The first run decides, so it gets
/// more time and must reach its end. The inspector may ask for further runs.
fn examine(
    run: &CaseRun<'_>,
    source: &Source,
    invocation: &Invocation,
    leaks: Leaks,
) -> Result<Option<Mistake>, CaseError> {
    let runner = run.runner;
    let inspector = runner.builds.inspector(source, &invocation.start)?;
    let inspector = inspector.context(NO_SANITIZERS)?;
    // The inspector's callback cannot return an error, so a fault is kept here.
    let fault = RefCell::new(None);
    let first_run_time = OnceCell::new();
    let found = inspector.examine_memory(leaks, &|executable| {
        let is_first = first_run_time.get().is_none();
        let mut job = runner.job(executable, invocation, 0, Purpose::Marks, Manner::Plain);
        job.limits.memory_bytes *= MEMORY_FACTOR;
        if let Some(&first) = first_run_time.get() {
            job.limits.cpu = rerun_time(first);
            job.limits.wall += job.limits.cpu;
        } else {
            job.limits.cpu *= SLOWDOWN;
            job.limits.wall *= SLOWDOWN;
        }
        let error = match runner.sandbox.run(&job) {
            Ok(observed) if !is_first || ran_to_its_end(&observed) => {
                first_run_time.get_or_init(|| observed.cpu);
                return Some(observed);
            }
            Ok(_) => anyhow!(UNFINISHED),
            Err(error) => error,
        };
        fault.replace(Some(error));
        None
    });
    match fault.take() {
        Some(error) => Err(error.into()),
        None => Ok(found),
    }
}

fn ran_to_its_end(observed: &Observation) -> bool {
    matches!(observed.ending, Ending::Exited(_) | Ending::Signalled(_))
        && observed.host_fault.is_none()
}
