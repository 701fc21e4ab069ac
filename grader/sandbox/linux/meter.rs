//! Comparing what a run uses with its stated limits, while it runs and once it has ended.

use std::path::Path;
use std::time::Duration;

use procfs::process::Process;

use super::limits;
use super::reap::Reaped;
use super::supervise::Supervisor;
use super::usage::{self, Usage};
use crate::model::{Ending, Observation};
use crate::sandbox::job::{Job, Role};

/// The kernel counts a process's pages only roughly, so two readings of one peak can differ by this much.
const PEAK_SLACK_BYTES: u64 = 1 << 20;

/// What the looks at one run have shown so far.
pub struct Meter<'a> {
    job: &'a Job,
    folder: &'a Path,
    cpu: Duration,
    /// Time spent waiting for a free core.
    queued: Duration,
    /// The run was over its memory limit at the last look.
    was_over_memory: bool,
    overflowed_stack: bool,
}

impl<'a> Meter<'a> {
    pub fn new(job: &'a Job, folder: &'a Path) -> Self {
        Self {
            job,
            folder,
            cpu: Duration::ZERO,
            queued: Duration::ZERO,
            was_over_memory: false,
            overflowed_stack: false,
        }
    }

    /// Records one look at the running program, and returns the limit that it has broken, if any.
    pub fn broken_limit(
        &mut self,
        usage: &Usage,
        elapsed: Duration,
        supervisor: &mut Supervisor<'_>,
    ) -> Option<Ending> {
        let limits = &self.job.limits;
        let nameless_bytes = usage
            .deleted_file_bytes
            .max(supervisor.shared_files.bytes());
        self.cpu = self.cpu.max(usage.cpu);
        self.queued = self.queued.max(usage.queued);
        let is_alone = usage.processes.len() == 1;
        let is_over = usage.memory_bytes > limits.memory_bytes
            && (is_alone || usage.distinct_memory_bytes() > limits.memory_bytes);
        // A process that ends between two readings shifts the others' shares, so several get a second look.
        let was_over = std::mem::replace(&mut self.was_over_memory, is_over);
        let most_tasks = supervisor.most_tasks();
        if self.job.role == Role::Tools && usage.tasks > most_tasks {
            supervisor
                .refused
                .insert(format!("more than {most_tasks} processes and threads"));
            Some(Ending::Signalled(libc::SIGKILL))
        } else if is_over && (is_alone || was_over) {
            let most_of_the_memory = limits.memory_bytes / 10 * 9;
            self.overflowed_stack = usage.stack_bytes > most_of_the_memory;
            Some(Ending::MemoryLimit)
        } else if usage::folder_bytes(self.folder) + nameless_bytes > limits.file_bytes {
            Some(Ending::FileLimit)
        } else if self.cpu > limits.cpu {
            Some(Ending::CpuLimit)
        } else if elapsed.saturating_sub(self.queued) > limits.wall {
            Some(Ending::WallLimit)
        } else {
            None
        }
    }

    /// Decides how a run ended, and how much CPU time it took. The rest of the observation is left empty.
    pub fn conclude(
        &self,
        broken_limit: Option<Ending>,
        reaped: Reaped,
        output_bytes: u64,
    ) -> Observation {
        let cpu = reaped.cpu.max(self.cpu);
        let nearly_the_stack = limits::stack_bytes(self.job) / 20 * 19;
        let segfault = Ending::Signalled(libc::SIGSEGV);
        let overflowed_stack = self.overflowed_stack
            || (reaped.ending == segfault && reaped.peak_memory_bytes >= nearly_the_stack);
        // Limits come before signals, because enforcing one also looks like a kill.
        let ending = if overflowed_stack {
            segfault
        } else if let Some(limit) = broken_limit {
            limit
        } else {
            self.limit_broken_unseen(&reaped, cpu, output_bytes)
                .unwrap_or(reaped.ending)
        };
        Observation {
            ending,
            cpu,
            overflowed_stack,
            ..Observation::default()
        }
    }

    /// Finds a limit that a program broke between two looks, and before it ended by itself.
    fn limit_broken_unseen(
        &self,
        reaped: &Reaped,
        cpu: Duration,
        output_bytes: u64,
    ) -> Option<Ending> {
        let limits = &self.job.limits;
        if output_bytes > limits.output_bytes {
            Some(Ending::OutputLimit)
        } else if reaped.peak_memory_bytes > limits.memory_bytes
            && !may_be_the_spawners(reaped.peak_memory_bytes)
        {
            Some(Ending::MemoryLimit)
        } else if cpu > limits.cpu {
            Some(Ending::CpuLimit)
        } else if reaped.ending == Ending::Signalled(libc::SIGXFSZ)
            || usage::folder_bytes(self.folder) > limits.file_bytes
        {
            Some(Ending::FileLimit)
        } else {
            None
        }
    }
}

/// A child starts in the spawner's memory, and its peak counts that. So a peak that is no higher says nothing of the program.
fn may_be_the_spawners(peak_bytes: u64) -> bool {
    let status = Process::myself().and_then(|spawner| spawner.status());
    let own_kib = status.ok().and_then(|status| status.vmhwm);
    own_kib.is_some_and(|kib| peak_bytes <= (kib << 10) + PEAK_SLACK_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::{Executable, Limits};

    #[test]
    fn a_peak_breaks_the_limit_only_if_it_is_above_the_spawners() {
        let limits = Limits {
            cpu: Duration::from_secs(1),
            wall: Duration::from_secs(1),
            memory_bytes: 1 << 20,
            output_bytes: 1 << 20,
            file_bytes: 1 << 20,
        };
        let job = Executable::at("program".into(), Role::Program).job(b"", limits);
        let folder = tempfile::tempdir().unwrap();
        let status = Process::myself().unwrap().status().unwrap();
        let own_peak_bytes = status.vmhwm.unwrap() << 10;
        for (peak_memory_bytes, wanted) in [
            (own_peak_bytes, Ending::Exited(0)),
            (1 << 40, Ending::MemoryLimit),
        ] {
            let reaped = Reaped {
                peak_memory_bytes,
                ..Reaped::default()
            };
            let observed = Meter::new(&job, folder.path()).conclude(None, reaped, 0);
            assert_eq!(observed.ending, wanted);
        }
    }
}
