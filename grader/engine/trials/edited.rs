//! Trying one edited program on a case.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::engine::execute::{CaseRun, Manner, PendingTrial, ProgramRunner, Purpose, Trial};
use crate::engine::prepare::PreparedGroup;
use crate::model::{Case, CheckResult, Ending, FailedCase, Mistake, Verdict};
use crate::support::sync::lock;

/// The probes abort a program that has used up its steps.
const SIGABRT: i32 = 6;
/// The probes exit with this status in a batch, and where there are no signals.
const STOPPED_STATUS: i32 = 134;
/// No program takes this many steps, and every runtime can read the number as a signed one.
const UNBOUNDED_STEPS: u64 = i64::MAX as u64;
/// A trial may print twice what is expected of it, and this much more.
const SPARE_OUTPUT_BYTES: u64 = 32 << 10;
/// The cost of a trial that the sandbox had to stop, in the units of `Costs`.
const BROKEN_LIMIT_COST: usize = 300;
/// A trial that used up its steps costs one unit for so many steps, up to `MAX_STEPS_COST`.
const STEPS_PER_COST: u64 = 4000;
const MAX_STEPS_COST: u64 = 50;

/// All the trials of one program may take this much processor time. Costs cannot foresee trials that each fill a huge
/// array or overflow the stack.
const MAX_TRIALS_CPU: Duration = Duration::from_secs(3);
/// This cost is more than any search may spend.
const ALL_WORK: usize = 1_000_000;

/// The cost of the trials that had to be stopped or were slow, beyond that of an ordinary run.
#[derive(Default)]
pub struct Overrun {
    cost: AtomicUsize,
    /// The time of all trials so far, of every version of the program.
    cpu: Arc<Mutex<Duration>>,
}

impl Overrun {
    /// The overrun of another version of the same program.
    pub fn for_version(&self) -> Self {
        Self {
            cost: AtomicUsize::default(),
            cpu: Arc::clone(&self.cpu),
        }
    }

    fn add(&self, cost: usize) {
        self.cost.fetch_add(cost, Ordering::Relaxed);
    }

    pub fn add_cpu(&self, cpu: Duration) {
        *lock(&self.cpu) += cpu;
    }

    pub fn is_out_of_time(&self) -> bool {
        *lock(&self.cpu) > MAX_TRIALS_CPU
    }

    /// This is nothing until the trials have used up their time, and then all the work that is left.
    pub fn cost_of_slowness(&self) -> usize {
        if self.is_out_of_time() { ALL_WORK } else { 0 }
    }

    /// Returns the cost so far, and starts again from nothing.
    pub fn take(&self) -> usize {
        self.cost.swap(0, Ordering::Relaxed) + self.cost_of_slowness()
    }

    /// Starts again from nothing, without charging anyone the cost so far.
    pub fn forget(&self) {
        self.cost.store(0, Ordering::Relaxed);
    }
}

/// A program with one edit, ready to run.
pub struct Edited<'a> {
    pub runner: &'a ProgramRunner<'a>,
    /// The edit's number in a shared build, or zero in a build of its own.
    pub(super) number: usize,
    pub(super) overrun: &'a Overrun,
}

impl Edited<'_> {
    fn trial(&self, case: &Case, steps: u64) -> Trial {
        // On a large input, a bound on steps would stop a right program too.
        let steps = if case.invocation.is_small() {
            steps
        } else {
            UNBOUNDED_STEPS
        };
        Trial {
            edit: self.number,
            steps,
            quiet_steps: 0,
            output_bytes: 2 * case.expected.stdout.len() as u64 + SPARE_OUTPUT_BYTES,
        }
    }

    /// Whether a batch has run this trial already, so that checking it needs no run.
    pub fn has_batch_result(&self, case: &Case, steps: u64) -> bool {
        let Some(batches) = &self.runner.explaining.trial_batches else {
            return false;
        };
        let Ok(executable) = self.runner.executable_for(&case.invocation.start) else {
            return false;
        };
        let trial = self.trial(case, steps);
        batches
            .result(&executable, &case.invocation, trial)
            .is_some()
    }

    /// The trial on `case`, if a batch can run it and none has yet.
    pub fn pending(&self, case: &Case, steps: u64) -> Option<PendingTrial> {
        let batches = self.runner.explaining.trial_batches.as_ref()?;
        // A batch does not keep the files that its runs write, and has no terminal.
        if !case.expected.files.is_empty() || case.invocation.is_dialogue {
            return None;
        }
        let invocation = &case.invocation;
        let trial = self.trial(case, steps);
        let executable = self.runner.executable_for(&invocation.start).ok()?;
        batches.pending(executable, invocation, trial, |executable| {
            let purpose = Purpose::Trial(trial);
            self.runner
                .job(executable, invocation, 0, purpose, Manner::Shortcut)
        })
    }

    /// Checks the edited program on `case`, which it must pass within so many `steps`.
    pub fn check(&self, group: &PreparedGroup<'_>, case: &Case, steps: u64) -> CheckResult {
        let run = CaseRun::new(self.runner, Purpose::Trial(self.trial(case, steps)));
        let result = group.check(&run, case);
        self.overrun.add_cpu(run.cpu.get());
        let ending = run.ending.get();
        if broke_a_limit(ending) {
            self.overrun.add(BROKEN_LIMIT_COST);
        }
        // An abort that the case asks for cannot be told from that of the probes.
        if case.expected.must_fail || !self.used_up_its_steps(ending) {
            return result;
        }
        let cost = (steps / STEPS_PER_COST).min(MAX_STEPS_COST);
        self.overrun.add(cost as usize);
        result?;
        // The program printed all that it should, but it would not have ended.
        let mistake = Mistake::new("out-of-time", "");
        Err(FailedCase::new(Verdict::TimeLimit, mistake, Vec::new()).into())
    }

    fn used_up_its_steps(&self, ending: Ending) -> bool {
        match ending {
            Ending::Signalled(SIGABRT) => true,
            // A native program is stopped by a signal, so this status would be its own.
            Ending::Exited(STOPPED_STATUS) => !cfg!(unix) || self.has_batching_runtime(),
            _ => false,
        }
    }

    fn has_batching_runtime(&self) -> bool {
        let editing = self
            .runner
            .source
            .and_then(|source| source.language.editing());
        editing.is_some_and(|editing| editing.batch_gain.is_some())
    }
}

/// Whether the sandbox stopped a run for its time or its memory.
pub fn broke_a_limit(ending: Ending) -> bool {
    matches!(
        ending,
        Ending::CpuLimit | Ending::WallLimit | Ending::MemoryLimit
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_trials_of_any_version_use_up_all_the_work() {
        let first = Overrun::default();
        first.add(7);
        first.add_cpu(MAX_TRIALS_CPU);
        assert_eq!([first.take(), first.take()], [7, 0]);
        first.for_version().add_cpu(Duration::from_millis(1));
        assert_eq!(first.take(), ALL_WORK);
    }
}
