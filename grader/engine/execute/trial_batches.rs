//! Many trials in one start of a runtime that is slow to start. No mark depends on them.
//!
//! With `BATCH_VARIABLE` set, the runtime's input has three items for each trial: its settings, its
//! preamble if that is new, and its input. The runtime prints the status and the output of each
//! trial, until it is done or one of them hangs.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rayon::prelude::*;

use super::terms::Trial;
use crate::languages::preamble;
use crate::model::{Ending, Invocation, Observation, Trailer};
use crate::sandbox::{Executable, Job, Limits, Sandbox};
use crate::support::cache::Key;
use crate::support::sync::lock;

/// The environment variable that tells a runtime to read a batch.
const BATCH_VARIABLE: &str = "FAIRDICE_BATCH";
/// A longer batch is halved, to run side by side. The halves do not depend on the number of cores.
const SHORT_BATCH: usize = 16;
/// The runtime is started at most this often for one half, each time after the trial that ended it.
const MAX_STARTS: usize = 5;
/// One half may take this much processor time. Its remaining trials are then run one by one, if any work is left.
const MAX_CPU: Duration = Duration::from_secs(2);
const MAX_WALL: Duration = Duration::from_secs(10);
const OUTPUT_BYTES: u64 = 32 << 20;

/// The results of the trials that have been run in batches.
#[derive(Default)]
pub struct TrialBatches {
    results: Mutex<HashMap<String, Observation>>,
}

/// What running some batches took.
#[derive(Default)]
pub struct BatchEffort {
    /// How often a runtime was started.
    pub starts: usize,
    pub cpu: Duration,
}

/// A trial that waits for a batch.
pub struct PendingTrial {
    key: String,
    /// The paths of the files of its driver or its suite.
    code_paths: Vec<String>,
    /// The job's input lacks the preamble, which many trials of a batch share.
    job: Job,
    preamble: Arc<[u8]>,
    trial: Trial,
}

impl PendingTrial {
    /// Whether the two can share a batch, which has one command and one folder.
    fn is_like(&self, other: &Self) -> bool {
        self.job.args == other.job.args && self.code_paths == other.code_paths
    }
}

impl TrialBatches {
    pub fn result(
        &self,
        executable: &Executable,
        invocation: &Invocation,
        trial: Trial,
    ) -> Option<Observation> {
        if !invocation.is_small() {
            return None;
        }
        let key = key(executable, invocation, trial);
        lock(&self.results).get(&key).cloned()
    }

    /// Readies a trial for a batch, unless its result is known or it needs a start of its own.
    pub fn pending(
        &self,
        mut executable: Executable,
        invocation: &Invocation,
        trial: Trial,
        make_job: impl FnOnce(&Executable) -> Job,
    ) -> Option<PendingTrial> {
        if !invocation.args.is_empty() || !invocation.is_small() {
            return None;
        }
        let key = key(&executable, invocation, trial);
        if lock(&self.results).contains_key(&key) {
            return None;
        }
        let code_paths = match invocation.start.code() {
            Some(code) => code.files.iter().map(|file| file.path.clone()).collect(),
            None => Vec::new(),
        };
        let preamble = std::mem::take(&mut executable.preamble);
        Some(PendingTrial {
            key,
            code_paths,
            job: make_job(&executable),
            preamble,
            trial,
        })
    }

    /// Runs `pending` and keeps the results.
    pub fn run(&self, sandbox: &dyn Sandbox, mut pending: Vec<PendingTrial>) -> BatchEffort {
        pending.sort_by(|a, b| (&a.job.args, &a.code_paths).cmp(&(&b.job.args, &b.code_paths)));
        let mut halves = Vec::new();
        for alike in pending.chunk_by(PendingTrial::is_like) {
            let length = alike.len().div_ceil(2).max(SHORT_BATCH);
            halves.extend(alike.chunks(length));
        }
        let efforts = halves
            .into_par_iter()
            .map(|half| self.run_in_turn(sandbox, half));
        efforts.reduce(BatchEffort::default, |one, other| BatchEffort {
            starts: one.starts + other.starts,
            cpu: one.cpu + other.cpu,
        })
    }

    /// Runs `pending` in order, with a new start after each trial that hangs.
    fn run_in_turn(&self, sandbox: &dyn Sandbox, mut pending: &[PendingTrial]) -> BatchEffort {
        let mut effort = BatchEffort::default();
        while pending.len() > 1 && effort.starts < MAX_STARTS && effort.cpu < MAX_CPU {
            effort.starts += 1;
            // A batch that fails costs only time, since each trial is then run by itself.
            let Ok(batch) = sandbox.run(&batch_job(pending)) else {
                break;
            };
            effort.cpu += batch.cpu;
            let mut observations = read_results(&batch.stdout, pending.len());
            if observations.len() < pending.len() {
                // The first trial without a result hung, or ended the runtime.
                observations.push(Observation {
                    ending: Ending::WallLimit,
                    ..Observation::default()
                });
            }
            let (done, rest) = pending.split_at(observations.len());
            let keys = done.iter().map(|trial| trial.key.clone());
            lock(&self.results).extend(keys.zip(observations));
            pending = rest;
        }
        effort
    }
}

fn key(executable: &Executable, invocation: &Invocation, trial: Trial) -> String {
    let mut key = Key::new("trial");
    (&executable.args, &executable.preamble, invocation, trial).hash(&mut key);
    key.hex()
}

/// The one job that runs all of `batch`, which is not empty.
fn batch_job(batch: &[PendingTrial]) -> Job {
    let mut items = Vec::new();
    let mut last_preamble: &[u8] = &[];
    for pending in batch {
        let Trial {
            edit,
            steps,
            quiet_steps,
            output_bytes,
        } = pending.trial;
        items.push(format!("{edit} {steps} {quiet_steps} {output_bytes}").into_bytes());
        if *pending.preamble == *last_preamble {
            items.push(Vec::new());
        } else {
            items.push(pending.preamble.to_vec());
            last_preamble = &pending.preamble;
        }
        items.push(pending.job.stdin.clone());
    }
    let mut job = batch[0].job.clone();
    job.stdin = preamble(items.iter().map(Vec::as_slice)).to_vec();
    job.env.push((BATCH_VARIABLE.into(), "1".into()));
    job.limits = Limits {
        cpu: MAX_CPU,
        wall: MAX_WALL,
        output_bytes: OUTPUT_BYTES,
        ..job.limits
    };
    job.extras.has_trailer = false;
    job.extras.kept_files = None;
    job
}

/// Reads at most `most` whole results from what a batch printed.
fn read_results(mut printed: &[u8], most: usize) -> Vec<Observation> {
    let mut results = Vec::new();
    while results.len() < most
        && let Some(result) = take_result(&mut printed)
    {
        results.push(result);
    }
    results
}

/// Takes one trial's status, length and output off the front of `printed`.
fn take_result(printed: &mut &[u8]) -> Option<Observation> {
    let (status, rest) = printed.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (stdout, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    *printed = rest;
    let mut stdout = stdout.to_vec();
    let trailer = Trailer::take(&mut stdout);
    Some(Observation {
        ending: Ending::Exited(i32::from_be_bytes(*status)),
        stdout,
        trailer,
        ..Observation::default()
    })
}
