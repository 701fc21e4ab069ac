//! Asking a build that checks itself where a program goes wrong.

use std::cell::OnceCell;
use std::time::Duration;

use crate::engine::execute::{ProgramRunner, Purpose};
use crate::languages::{Inspector, ToolchainFinder, Variant};
use crate::model::{Fault, Invocation, Mistake, Reason, Verdict};
use crate::sandbox::Limits;

const TIME: Duration = Duration::from_secs(2);
/// For its own bookkeeping.
const EXTRA_MEMORY_BYTES: u64 = 512 << 20;

pub struct Inspection<'a> {
    runner: &'a ProgramRunner<'a>,
    toolchains: &'a dyn ToolchainFinder,
    variant: Variant,
    /// Built at the first need. Failing to build it costs only the finding.
    inspector: OnceCell<Option<Box<dyn Inspector>>>,
}

impl<'a> Inspection<'a> {
    pub fn new(runner: &'a ProgramRunner<'a>, toolchains: &'a dyn ToolchainFinder, variant: Variant) -> Self {
        Self { runner, toolchains, variant, inspector: OnceCell::new() }
    }

    /// Adds what it finds to a crash or a wrong answer.
    pub fn explain(&self, invocation: &Invocation, fault: &mut Fault) {
        if matches!(fault.verdict, Verdict::RuntimeError | Verdict::WrongAnswer)
            && let Some(found) = self.run(invocation, fault.sample)
        {
            let hint = format!("{} {}", fault.mistake.hint, found.hint);
            let named = if fault.mistake.reason == Reason::Symptom { found } else { fault.mistake.clone() };
            fault.mistake = Mistake { hint, ..named };
        }
    }

    fn run(&self, invocation: &Invocation, sample: u32) -> Option<Mistake> {
        let source = self.runner.source?;
        let build = || self.toolchains.of(source.language).ok()?.inspector(source, self.variant);
        let inspector = self.inspector.get_or_init(build).as_ref()?;
        let mut job = self.runner.job(inspector.executable(), invocation, sample, Purpose::Marks);
        job.limits = Limits {
            cpu: TIME,
            wall: TIME,
            memory_bytes: job.limits.memory_bytes + EXTRA_MEMORY_BYTES,
            ..job.limits
        };
        inspector.finding(&self.runner.sandbox.run(&job).ok()?)
    }
}
