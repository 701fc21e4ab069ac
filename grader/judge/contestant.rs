//! Running one program on inputs, fairly and no more often than needed.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use rand::Rng;

use super::Trial;
use crate::assignment::values::bytes;
use crate::build::Source;
use crate::exam::{Exam, Paper, seeded};
use crate::os::{Ending, Job, Limits, Run};
use crate::program::Program;
use crate::sync::{TryMemo, lock};

/// A run may go this far past the time limit, to tell a near miss from a clear one.
const GRACE: f64 = 1.5;
const BRIEF_TIME: Duration = Duration::from_millis(250);
const BRIEF_OUTPUT_BYTES: u64 = 16 << 10;
/// What is kept of the output of a run that was stopped.
const STOPPED_OUTPUT_BYTES: usize = 16 << 10;
const SIGKILL: i32 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// For marks.
    Full,
    /// Where a timeout costs nothing: the stated limits, with no grace and no repeat.
    Lenient,
    /// For feedback: short limits, and each input is run once.
    Brief,
}

/// One program that is being graded for one part.
pub struct Contestant<'a> {
    pub exam: &'a Exam<'a>,
    pub paper: &'a Paper<'a>,
    pub program: Program,
    pub source: Option<&'a Source>,
    /// Raised by `verify`, to prove that a slow example is slow by a margin.
    time_factor: f64,
    brief_runs: TryMemo<(String, u32), Run>,
    brief_time_spent: Mutex<Duration>,
    history: Mutex<History>,
}

/// What the runs for marks have shown so far.
#[derive(Default)]
struct History {
    /// Timeouts already paid for, by input and sample. `None` is one that came before any input was read.
    timeouts: HashMap<Option<(String, u32)>, Run>,
    has_ended: bool,
    waits_even_alone: bool,
    slowest: Duration,
}

impl History {
    fn timeout_on(&self, input: &str, sample: u32) -> Option<&Run> {
        self.timeouts.get(&Some((input.to_owned(), sample))).or(self.timeouts.get(&None))
    }

    /// It has used up the grace and never ended. It still gets the whole time limit in every group.
    fn seems_endless(&self) -> bool {
        !self.has_ended && self.timeouts.values().any(|run| run.ending == Ending::CpuLimit)
    }
}

impl<'a> Contestant<'a> {
    pub fn new(
        exam: &'a Exam<'a>,
        paper: &'a Paper<'a>,
        program: Program,
        source: Option<&'a Source>,
    ) -> Self {
        Self {
            exam,
            paper,
            program,
            source,
            time_factor: 1.0,
            brief_runs: TryMemo::default(),
            brief_time_spent: Mutex::default(),
            history: Mutex::default(),
        }
    }

    pub fn with_time_factor(self, time_factor: f64) -> Self {
        Self { time_factor, ..self }
    }

    pub fn trial(&self, patience: Patience) -> Trial<'_> {
        Trial::new(self, patience)
    }

    pub fn time_limit(&self) -> Duration {
        self.exam.assignment.seconds(self.paper.part).duration().mul_f64(self.time_factor)
    }

    pub fn brief_time_spent(&self) -> Duration {
        *lock(&self.brief_time_spent)
    }

    /// The most CPU time that a run for marks has taken.
    pub fn slowest(&self) -> Duration {
        lock(&self.history).slowest
    }

    pub fn job(&self, program: &Program, input: &str, sample: u32, patience: Patience) -> Job {
        let (stated, time) = (&self.exam.assignment.config.limits, self.time_limit());
        let mut limits = Limits {
            cpu: time,
            wall: time * 2 + Duration::from_secs(1),
            memory_bytes: bytes(stated.memory_mib.0),
            output_bytes: bytes(stated.output_mib.0),
            file_bytes: bytes(stated.files_mib.0),
        };
        if patience == Patience::Brief {
            let output_bytes = limits.output_bytes.min(BRIEF_OUTPUT_BYTES + 8 * input.len() as u64);
            limits = Limits { cpu: time.min(BRIEF_TIME), wall: BRIEF_TIME * 2, output_bytes, ..limits };
        }
        let mut job = program.job(input.as_bytes(), limits, &self.exam.host.options.allow_read);
        if program.has_fake_clock {
            job.env.push((
                "FAIRDICE_CLOCK".into(),
                clock_start(self.exam.seed, input, sample).to_string().into(),
            ));
        }
        job
    }

    pub(super) fn run(&self, input: &str, sample: u32, patience: Patience) -> Result<Run> {
        if patience == Patience::Brief {
            return self.run_briefly(input, sample);
        }
        if let Some(known) = lock(&self.history).timeout_on(input, sample) {
            return Ok(known.clone());
        }
        let (runner, mut job) = (&self.exam.host.runner, self.job(&self.program, input, sample, patience));
        let seems_endless = !self.exam.host.options.no_fast_paths && lock(&self.history).seems_endless();
        if patience == Patience::Full && !seems_endless {
            job.limits.cpu = job.limits.cpu.mul_f64(GRACE);
        }
        let mut run = runner.run(&job)?;
        if patience == Patience::Full && self.may_be_the_machine(&run) {
            run = runner.run_alone(&job)?;
            lock(&self.history).waits_even_alone |= run.ending == Ending::WallLimit;
        }

        let mut history = lock(&self.history);
        history.slowest = history.slowest.max(run.cpu);
        history.has_ended |= matches!(run.ending, Ending::Exited(_));
        if run.cpu > self.time_limit() || run.ending == Ending::WallLimit {
            run.stdout = shortened(run.stdout);
            if patience == Patience::Full {
                // A fake clock's start follows from the input, so such a program depends on it unread.
                let on_any_input = run.ignored_input && !self.program.has_fake_clock;
                history.timeouts.insert((!on_any_input).then(|| (input.to_owned(), sample)), run.clone());
            }
        }
        Ok(run)
    }

    /// Whether a failure could be owed to other work on the machine.
    fn may_be_the_machine(&self, run: &Run) -> bool {
        match run.ending {
            Ending::WallLimit => !lock(&self.history).waits_even_alone,
            // The kernel does this when the whole machine is out of memory.
            Ending::Signalled(SIGKILL) => true,
            Ending::Exited(_) => run.cpu > self.time_limit(),
            _ => false,
        }
    }

    fn run_briefly(&self, input: &str, sample: u32) -> Result<Run> {
        self.brief_runs.get((input.to_owned(), sample), || {
            let mut run =
                self.exam.host.runner.run(&self.job(&self.program, input, sample, Patience::Brief))?;
            if run.ending == Ending::OutputLimit {
                run.stdout = shortened(run.stdout);
            }
            *lock(&self.brief_time_spent) +=
                if run.ending == Ending::WallLimit { BRIEF_TIME * 2 } else { run.cpu };
            Ok(run)
        })
    }
}

pub(super) fn shortened(output: Vec<u8>) -> Vec<u8> {
    output[..output.len().min(STOPPED_OUTPUT_BYTES)].to_vec()
}

/// Nanoseconds since 1970. Starts lie years apart, since some generators give alike numbers for alike
/// seeds; before 2038, to fit an `int`; and early in a second, so that a short run sees one second.
fn clock_start(seed: u64, input: &str, sample: u32) -> u64 {
    let mut generator = seeded(seed, &format!("clock/{sample}/{input}"));
    generator.random_range(1_000_000_000..2_100_000_000_u64) * 1_000_000_000
        + generator.random_range(0..500_000_000_u64)
}
