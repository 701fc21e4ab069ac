//! What a running program uses, read from `/proc`. A process may vanish mid-read and then counts as zero.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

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
    pub memory_bytes: u64,
    /// Files that are deleted but still open, and so still on disk.
    pub deleted_file_bytes: u64,
}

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

pub fn of_group(group: Pid) -> Usage {
    let mut usage = Usage::default();
    for pid in numbered_entries("/proc").filter(|&pid| is_in(group, pid)) {
        let read = |file: &str| {
            String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default()).into_owned()
        };
        // The process's name comes first, and may hold anything.
        let stat = read("stat");
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        let ticks: u64 = fields.skip(11).take(4).filter_map(|field| field.parse::<u64>().ok()).sum();
        usage.cpu += Duration::from_secs_f64(ticks as f64 / rustix::param::clock_ticks_per_second() as f64);

        // Any live thread shows the process's memory; the first may have exited.
        let threads: Vec<i32> = numbered_entries(format!("/proc/{pid}/task")).collect();
        usage.tasks += threads.len();
        let thread = format!("task/{}", threads.last().unwrap_or(&pid));
        let status = read(&format!("{thread}/status"));
        let kib = |name: &str| number(status.lines().find(|line| line.starts_with(name)).unwrap_or_default());
        usage.memory_bytes += (kib("VmRSS:") + kib("VmPTE:") + kib("VmSwap:")) << 10;
        usage.queued = usage.queued.max(Duration::from_nanos(number(&read(&format!("{thread}/schedstat")))));

        let open = fs::read_dir(format!("/proc/{pid}/{thread}/fd")).into_iter().flatten();
        let files = open.filter_map(|entry| fs::metadata(entry.ok()?.path()).ok());
        usage.deleted_file_bytes +=
            files.filter(|file| file.nlink() == 0).map(|file| file.len()).sum::<u64>();
    }
    usage
}

/// The second word of `text`.
fn number(text: &str) -> u64 {
    text.split_whitespace().nth(1).and_then(|word| word.parse().ok()).unwrap_or(0)
}

pub fn folder_bytes(folder: &Path) -> u64 {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().flatten();
    entries.map(|entry| entry.metadata().map_or(0, |file| file.len()).max(BLOCK_BYTES)).sum()
}
