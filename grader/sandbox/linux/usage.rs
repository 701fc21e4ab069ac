//! What a running program uses, read from `/proc`. A process may vanish mid-read and then counts as zero.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use procfs::ProcResult;
use procfs::process::{Process, Task};
use rustix::process::Pid;
use walkdir::WalkDir;

/// The least that a file or folder counts for, so that a limit on bytes also limits their number.
const BLOCK_BYTES: u64 = 4096;

#[derive(Default)]
pub struct Usage {
    pub tasks: usize,
    pub cpu: Duration,
    /// The longest that any one of the processes has waited for a core.
    pub queued: Duration,
    /// The processes' memory. A page that several of them share is counted for each.
    pub memory_bytes: u64,
    pub stack_bytes: u64,
    pub processes: Vec<i32>,
    /// Files that are deleted but still open, and so still on disk.
    pub deleted_file_bytes: u64,
}

/// Lists the names in `folder` that are numbers, such as the processes in `/proc`.
pub fn numbered_entries(folder: impl AsRef<Path>) -> impl Iterator<Item = i32> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

pub fn is_in(group: Pid, task: i32) -> bool {
    // SAFETY: the call takes and returns plain numbers. rustix's wrapper panics on a kernel thread's group 0.
    unsafe { libc::getpgid(task) == group.as_raw_pid() }
}

/// Lists the processes of `group`.
pub fn members_of(group: Pid) -> impl Iterator<Item = i32> {
    // Asking for each process's group is far cheaper than opening its folder.
    numbered_entries("/proc").filter(move |&pid| is_in(group, pid))
}

/// Adds up what all the processes of `group` use.
pub fn of_group(group: Pid) -> Usage {
    let mut usage = Usage::default();
    for pid in members_of(group) {
        let _ = usage.add(pid);
    }
    usage
}

/// Returns what one process uses. This spares the look at every process of the machine that `of_group` takes.
pub fn of_process(pid: Pid) -> Usage {
    let mut usage = Usage::default();
    let _ = usage.add(pid.as_raw_pid());
    usage
}

impl Usage {
    /// Whether every thread is waiting for something other than a core.
    pub fn is_asleep(&self) -> bool {
        for &pid in &self.processes {
            let Ok(process) = Process::new(pid) else {
                continue;
            };
            let Ok(threads) = process.tasks() else {
                continue;
            };
            if !threads.flatten().all(|thread| is_sleeping_or_dead(&thread)) {
                return false;
            }
        }
        true
    }

    /// Returns `memory_bytes` with shared pages counted once. This walks the page tables, so it is slow.
    pub fn distinct_memory_bytes(&self) -> u64 {
        let surpluses = self
            .processes
            .iter()
            .filter_map(|&pid| overcounted_bytes(pid));
        self.memory_bytes.saturating_sub(surpluses.sum())
    }

    fn add(&mut self, pid: i32) -> ProcResult<()> {
        let process = Process::new(pid)?;
        let stat = process.stat()?;
        let ticks = stat.utime + stat.stime + (stat.cutime + stat.cstime).unsigned_abs();
        self.cpu += Duration::from_secs_f64(ticks as f64 / procfs::ticks_per_second() as f64);
        self.tasks += stat.num_threads as usize;

        // Any live thread shows the process's memory; the first may have exited.
        let Some(thread) = process.tasks()?.flatten().last() else {
            return Ok(());
        };
        let mut uncounted_kib = 0;
        if let Ok(status) = thread.status() {
            // Page tables and swapped pages are not part of the resident size.
            uncounted_kib = status.vmpte.unwrap_or(0) + status.vmswap.unwrap_or(0);
            let stack_kib = status.vmstk.unwrap_or(0);
            self.stack_bytes = self.stack_bytes.max(stack_kib << 10);
        }
        self.processes.push(pid);
        self.memory_bytes += thread.stat()?.rss * procfs::page_size() + (uncounted_kib << 10);
        if let Ok(waits) = thread.schedstat() {
            self.queued = self.queued.max(Duration::from_nanos(waits.run_delay));
        }

        let descriptors = fs::read_dir(format!("/proc/{pid}/task/{}/fd", thread.tid))?;
        for descriptor in descriptors.flatten() {
            if let Ok(file) = fs::metadata(descriptor.path())
                && file.nlink() == 0
            {
                self.deleted_file_bytes += file.len();
            }
        }
        Ok(())
    }
}

fn is_sleeping_or_dead(thread: &Task) -> bool {
    thread
        .stat()
        .is_ok_and(|stat| matches!(stat.state, 'S' | 'Z'))
}

/// Returns by how much a process's resident size exceeds its fair share of the pages that it has in common with others.
fn overcounted_bytes(pid: i32) -> Option<u64> {
    let process = Process::new(pid).ok()?;
    let resident = process.stat().ok()?.rss * procfs::page_size();
    let rollup = process.smaps_rollup().ok()?;
    let totals = rollup.memory_map_rollup.0.first()?;
    let fair_share = totals.extension.map.get("Pss")?;
    resident.checked_sub(*fair_share)
}

pub fn folder_bytes(folder: &Path) -> u64 {
    let mut total = 0;
    for entry in WalkDir::new(folder).min_depth(1).into_iter().flatten() {
        let bytes = entry.metadata().map_or(0, |file| file.len());
        total += bytes.max(BLOCK_BYTES);
    }
    total
}
