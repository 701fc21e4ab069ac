//! Running one program on inputs, fairly and no more often than needed.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use rand::Rng;
use rayon::prelude::*;

use super::{Fault, Halt, ending};
use crate::assignment::values::bytes;
use crate::build::Source;
use crate::exam::{Case, Exam, Paper, seeded};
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
    /// Timeouts already paid for, by input. `None` is one that stands for every input.
    hangs: Mutex<HashMap<Option<String>, Run>>,
    waits_even_alone: AtomicBool,
    slowest: Mutex<Duration>,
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
            hangs: Mutex::default(),
            waits_even_alone: AtomicBool::new(false),
            slowest: Mutex::default(),
        }
    }

    pub fn with_time_factor(self, time_factor: f64) -> Self {
        Self { time_factor, ..self }
    }

    pub fn trial(&self, patience: Patience) -> Trial<'_> {
        Trial {
            contestant: self,
            patience,
            exit_status: Cell::new(0),
            notes: RefCell::default(),
            flags: RefCell::default(),
        }
    }

    pub fn time_limit(&self) -> Duration {
        self.exam.assignment.seconds(self.paper.part).duration().mul_f64(self.time_factor)
    }

    pub fn brief_time_spent(&self) -> Duration {
        *lock(&self.brief_time_spent)
    }

    /// The most CPU time that a run for marks has taken.
    pub fn slowest(&self) -> Duration {
        *lock(&self.slowest)
    }

    pub fn job(&self, program: &Program, input: &str, sample: u32, patience: Patience) -> Job {
        let (stated, time) = (&self.exam.assignment.config.limits, self.time_limit());
        let mut limits = Limits {
            cpu: if patience == Patience::Full { time.mul_f64(GRACE) } else { time },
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

    /// Saves a program that never finishes from waiting out the limit in every group.
    ///
    /// It takes a stall on each group's first case under brief limits, and then a clear timeout on both
    /// the handout's first sample and the part's shortest input. One run that ends, anywhere, and every
    /// case gets its full time.
    pub fn notice_an_endless_loop(&self) {
        let sections = &self.paper.sections;
        let sample = sections.iter().find(|section| section.group.samples).map(|section| &section.cases[0]);
        let shortest = sections
            .iter()
            .flat_map(|section| &section.cases)
            .min_by_key(|case| (case.input.len(), &case.input));
        let Some(proofs) = sample.zip(shortest).map(<[_; 2]>::from).filter(|_| sections.len() > 2) else {
            return;
        };
        let is_stopped = |run: &Run| matches!(run.ending, Ending::CpuLimit | Ending::WallLimit);
        let stalls = |case: &Case| self.run_briefly(&case.input, 0).is_ok_and(|run| is_stopped(&run));
        if !proofs.into_iter().all(stalls) || !sections.par_iter().all(|section| stalls(&section.cases[0])) {
            return;
        }
        let timeout =
            |case: &&Case| self.run_for_marks(&case.input, 0, Patience::Full).ok().filter(is_stopped);
        if let Some([run, ..]) = proofs.par_iter().map(timeout).collect::<Option<Vec<_>>>().as_deref() {
            lock(&self.hangs).insert(None, Run { stdout: Vec::new(), ..run.clone() });
        }
    }

    fn run_for_marks(&self, input: &str, sample: u32, patience: Patience) -> Result<Run> {
        let hangs = lock(&self.hangs);
        if let Some(known) = hangs.get(&Some(input.to_owned())).or(hangs.get(&None)) {
            return Ok(known.clone());
        }
        drop(hangs);

        let (runner, job) = (&self.exam.host.runner, self.job(&self.program, input, sample, patience));
        let mut run = runner.run(&job)?;
        if patience == Patience::Full && self.may_be_the_machine(&run) {
            run = runner.run_alone(&job)?;
            self.waits_even_alone.fetch_or(run.ending == Ending::WallLimit, Ordering::Relaxed);
        }
        if run.cpu > self.time_limit() || run.ending == Ending::WallLimit {
            run.stdout = shortened(run.stdout);
            if patience == Patience::Full {
                lock(&self.hangs).insert((!run.ignored_input).then(|| input.to_owned()), run.clone());
            }
        }
        let mut slowest = lock(&self.slowest);
        *slowest = run.cpu.max(*slowest);
        Ok(run)
    }

    /// Whether a failure could be owed to other work on the machine.
    fn may_be_the_machine(&self, run: &Run) -> bool {
        match run.ending {
            Ending::WallLimit => !self.waits_even_alone.load(Ordering::Relaxed),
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

fn shortened(output: Vec<u8>) -> Vec<u8> {
    output[..output.len().min(STOPPED_OUTPUT_BYTES)].to_vec()
}

/// Nanoseconds since 1970. Starts lie years apart, since some generators give alike numbers for alike
/// seeds; before 2038, to fit an `int`; and early in a second, so that a short run sees one second.
fn clock_start(seed: u64, input: &str, sample: u32) -> u64 {
    let mut generator = seeded(seed, &format!("clock/{sample}/{input}"));
    generator.random_range(1_000_000_000..2_100_000_000_u64) * 1_000_000_000
        + generator.random_range(0..500_000_000_u64)
}

/// The runs of one case, and what they gave cause to remark.
pub struct Trial<'a> {
    pub contestant: &'a Contestant<'a>,
    patience: Patience,
    pub exit_status: Cell<i32>,
    /// For the student.
    pub notes: RefCell<Vec<String>>,
    /// For the instructor.
    pub flags: RefCell<Vec<String>>,
}

impl Trial<'_> {
    /// What the program prints for `input`, if it ends well.
    pub fn output(&self, input: &str) -> Result<Vec<u8>, Halt> {
        self.sample(input, 0)
    }

    /// The same, with another reading of the fake clock for each `sample`.
    pub fn sample(&self, input: &str, sample: u32) -> Result<Vec<u8>, Halt> {
        let contestant = self.contestant;
        let run = match self.patience {
            Patience::Brief => contestant.run_briefly(input, sample)?,
            patience => contestant.run_for_marks(input, sample, patience)?,
        };
        if let Some((verdict, mistake)) =
            ending::fault(&run, contestant.time_limit(), &contestant.exam.assignment.config)
        {
            return Err(Fault { sample, ..Fault::new(verdict, mistake, shortened(run.stdout)) }.into());
        }
        if let Ending::Exited(status) = run.ending {
            self.exit_status.set(status);
        }
        Ok(run.stdout)
    }

    /// What the program prints for another input, to tell two mistakes apart. No mark may depend on it.
    pub fn probe(&self, input: &str) -> Option<String> {
        let output = self.contestant.trial(Patience::Brief).output(input).ok()?;
        Some(String::from_utf8_lossy(&output).into_owned())
    }
}
