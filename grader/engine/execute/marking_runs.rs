//! The runs that give marks: with the whole time limit, repeated where the machine may be at
//! fault, and never paying twice for the same timeout.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use anyhow::Result;

use super::batches::BatchResults;
use super::ending::{is_timeout, start_of_output};
use super::terms::{Manner, Purpose};
use crate::engine::program::ProgramLoader;
use crate::model::{Ending, Invocation, Observation, Start};
use crate::sandbox::{Executable, Job, Limits, Sandbox};
use crate::support::sync::lock;

/// A run may take this many times the time limit, to tell a near miss from a clear one.
pub const GRACE: f64 = 1.5;
/// A shortcut saves only a start, so a longer run is not worth the risk of paying for it twice.
const SHORTCUT_TIME: Duration = Duration::from_millis(200);
const SIGKILL: i32 = 9;

/// What the runs for marks of one program have shown so far.
pub struct MarkingRuns<'a> {
    sandbox: &'a dyn Sandbox,
    fast_paths: bool,
    has_fake_clock: bool,
    /// Whether a shortcut has run out of time, after which none is tried again.
    is_too_slow_for_shortcuts: AtomicBool,
    batch_results: Mutex<BatchResults>,
    slowest: Mutex<Duration>,
    /// The timeouts that have been paid for, by invocation and sample.
    timeouts: Mutex<HashMap<(Invocation, u32), Observation>>,
    /// The timeout of the part's first case, if it had one. No other case may bear on the rest,
    /// since those finish in no fixed order.
    opening_timeout: OnceLock<Option<Timeout>>,
}

/// Which run a job is for.
#[derive(Clone, Copy)]
pub struct Request<'r> {
    pub invocation: &'r Invocation,
    pub sample: u32,
    pub purpose: Purpose,
    pub manner: Manner,
}

struct Timeout {
    invocation: Invocation,
    observed: Observation,
}

impl<'a> MarkingRuns<'a> {
    pub fn new(loader: ProgramLoader<'a>, executable: &Executable) -> Self {
        Self {
            sandbox: loader.sandbox,
            fast_paths: loader.fast_paths,
            has_fake_clock: executable.has_fake_clock,
            is_too_slow_for_shortcuts: AtomicBool::new(false),
            batch_results: Mutex::default(),
            slowest: Mutex::default(),
            timeouts: Mutex::default(),
            opening_timeout: OnceLock::new(),
        }
    }

    pub fn run_batch<'i>(
        &self,
        executable: &Executable,
        invocations: impl Iterator<Item = &'i Invocation>,
        limits: Limits,
    ) {
        let results = BatchResults::of(self.sandbox, executable, invocations, limits);
        lock(&self.batch_results).add(results);
    }

    pub fn batch_result(&self, invocation: &Invocation) -> Option<Observation> {
        lock(&self.batch_results).get(invocation)
    }

    pub fn is_too_slow_for_shortcuts(&self) -> bool {
        self.is_too_slow_for_shortcuts.load(Ordering::Relaxed)
    }

    /// Runs `job` for a short time only. A program that needs longer gets no more shortcuts.
    pub fn run_by_shortcut(&self, mut job: Job) -> Result<Observation> {
        job.limits.cpu = job.limits.cpu.min(SHORTCUT_TIME);
        job.limits.wall = job.limits.wall.min(SHORTCUT_TIME * 2);
        let observed = self.sandbox.run(&job)?;
        if is_timeout(observed.ending) {
            self.is_too_slow_for_shortcuts
                .store(true, Ordering::Relaxed);
        } else {
            self.note_time(observed.cpu);
        }
        Ok(observed)
    }

    /// Runs `job` with the whole time limit, and again where the machine may have been at fault.
    pub fn run_fully(
        &self,
        mut job: Job,
        request: Request<'_>,
        time_limit: Duration,
    ) -> Result<Observation> {
        let is_timed = request.purpose != Purpose::Untimed;
        // A program that used up the grace in its first case still gets the whole time limit.
        let has_used_up_grace = self.fast_paths && self.opening_ending() == Some(Ending::CpuLimit);
        if is_timed && !has_used_up_grace {
            job.limits.cpu = job.limits.cpu.mul_f64(GRACE);
        }
        let mut observed = self.sandbox.run(&job)?;
        if is_timed && self.may_be_the_machine(&observed, time_limit) {
            observed = self.sandbox.run_alone(&job)?;
        }

        self.note_time(observed.cpu);
        if observed.cpu > time_limit || observed.ending == Ending::WallLimit {
            observed.stdout = start_of_output(&observed.stdout);
            if is_timed && request.manner == Manner::Plain {
                let key = (request.invocation.clone(), request.sample);
                lock(&self.timeouts).insert(key, observed.clone());
            }
        }
        Ok(observed)
    }

    /// Whether a busy machine could be why a run ended as it did.
    fn may_be_the_machine(&self, observed: &Observation, time_limit: Duration) -> bool {
        match observed.ending {
            Ending::WallLimit => self.opening_ending() != Some(Ending::WallLimit),
            // The kernel sends this when the whole machine is out of memory.
            Ending::Signalled(SIGKILL) => true,
            Ending::Exited(_) => observed.cpu > time_limit,
            _ => false,
        }
    }

    /// Records how the part's first case went. Call this before any other case is run.
    pub fn end_opening(&self) {
        let timeouts = lock(&self.timeouts);
        let first = timeouts.iter().min_by_key(|((_, sample), _)| *sample);
        let timeout = first.map(|((invocation, _), observed)| Timeout {
            invocation: invocation.clone(),
            observed: observed.clone(),
        });
        self.opening_timeout.get_or_init(|| timeout);
    }

    fn opening_timeout(&self) -> Option<&Timeout> {
        self.opening_timeout.get()?.as_ref()
    }

    fn opening_ending(&self) -> Option<Ending> {
        Some(self.opening_timeout()?.observed.ending)
    }

    /// An earlier timeout that this run would only repeat.
    pub fn known_timeout(&self, invocation: &Invocation, sample: u32) -> Option<Observation> {
        if let Some(opening) = self.opening_timeout() {
            // A fake clock's start follows from the input, so even an unread input matters then.
            let hangs_on_any_input =
                !self.has_fake_clock && opening.comes_before_input_of(invocation);
            if hangs_on_any_input || opening.comes_before_call_of(invocation) {
                return Some(opening.observed.clone());
            }
        }
        let timeouts = lock(&self.timeouts);
        if timeouts.is_empty() {
            // This spares nearly every run a copy of its input.
            return None;
        }
        timeouts.get(&(invocation.clone(), sample)).cloned()
    }

    pub fn slowest(&self) -> Duration {
        *lock(&self.slowest)
    }

    pub fn note_time(&self, cpu: Duration) {
        let mut slowest = lock(&self.slowest);
        *slowest = slowest.max(cpu);
    }
}

impl Timeout {
    /// Whether the program hung before reading its input, and `other` differs only in that input.
    fn comes_before_input_of(&self, other: &Invocation) -> bool {
        if !self.observed.ignored_input {
            return false;
        }
        let with_same_input = Invocation {
            stdin: self.invocation.stdin.clone(),
            ..other.clone()
        };
        with_same_input == self.invocation
    }

    /// Whether the code hung while it was loaded, and `other` differs only in the call after that.
    fn comes_before_call_of(&self, other: &Invocation) -> bool {
        let are_calls = matches!(self.invocation.start, Start::Call(_))
            && matches!(other.start, Start::Call(_));
        if !are_calls || !self.observed.trailer.ends_while_loading() {
            return false;
        }
        let with_same_call = Invocation {
            start: self.invocation.start.clone(),
            ..other.clone()
        };
        with_same_call == self.invocation
    }
}
