//! The kernel's limits on a program, and the host's own where they are lower.

use std::path::Path;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit};

use crate::model::Ending;
use crate::sandbox::job::{Job, Role};

/// How many processes and threads may be alive at once. `RLIMIT_NPROC` would not bind root, so the spawner counts.
pub const MAX_TASKS: usize = 64;
/// The kernel's limit on CPU time is in whole seconds, and must lie above the one that the spawner enforces.
const SPARE_CPU_SECONDS: u64 = 2;
/// The address space that any program needs on top of the memory that it may use.
const SPARE_ADDRESS_BYTES: u64 = 64 << 20;

/// Memory is limited by what a program touches. This much more may be reserved, so that a large array
/// that is barely used costs no marks.
const RESERVABLE_BYTES: u64 = 2 << 30;
/// This much is left for code and data, so that an endless recursion ends the stack before it ends the memory.
const BESIDE_STACK_BYTES: u64 = 8 << 20;
const COMPILER_STACK_BYTES: u64 = 64 << 20;
const MAX_STACK_BYTES: u64 = 4 << 30;
const OPEN_FILES: u64 = 256;
/// A disk with less than this free has failed a write, or is about to.
const FULL_DISK_BYTES: u64 = 1 << 20;
const HOST_LIMITS: [Resource; 6] = [
    Resource::As,
    Resource::Data,
    Resource::Stack,
    Resource::Fsize,
    Resource::Cpu,
    Resource::Nofile,
];

/// Returns the highest value that this machine allows for `resource`.
fn host(resource: Resource) -> u64 {
    getrlimit(resource).maximum.unwrap_or(u64::MAX)
}

/// Describes the machine's limits for cache keys, since they can change what a program does.
pub fn host_limits() -> String {
    format!("{:?}", HOST_LIMITS.map(host))
}

pub fn stack_bytes(job: &Job) -> u64 {
    let memory = job.limits.memory_bytes;
    match job.role {
        Role::Compiler | Role::Tools => COMPILER_STACK_BYTES,
        // The sanitizer's own memory comes on top, and it must be left room to report.
        Role::Sanitized => (memory / 3).min(MAX_STACK_BYTES),
        _ => memory
            .saturating_sub(BESIDE_STACK_BYTES)
            .clamp(BESIDE_STACK_BYTES, MAX_STACK_BYTES),
    }
}

/// Returns the CPU time after which the kernel kills a process of `job`.
pub fn cpu_backstop(job: &Job) -> Duration {
    let seconds = job.limits.cpu.as_secs() + SPARE_CPU_SECONDS;
    Duration::from_secs(seconds.min(host(Resource::Cpu)))
}

/// Returns the size beyond which the kernel lets no file of `job` grow.
pub fn file_backstop(job: &Job) -> u64 {
    let bytes = job.limits.file_bytes.saturating_add(1);
    bytes.min(host(Resource::Fsize))
}

/// Lists the kernel's limits for `job`. They are backstops: `meter` enforces the stated limits, and these bound
/// what can happen between its looks.
pub fn rlimits(job: &Job) -> Vec<(Resource, Rlimit)> {
    let limits = &job.limits;
    let stack = stack_bytes(job);
    let data = match job.role {
        Role::Sanitized | Role::Tools => u64::MAX,
        // Each thread reserves a whole stack.
        Role::Command => limits.memory_bytes + RESERVABLE_BYTES + MAX_TASKS as u64 * stack,
        Role::Program | Role::Compiler => limits.memory_bytes + RESERVABLE_BYTES,
    };
    let open_files = if job.role == Role::Tools {
        4 * OPEN_FILES
    } else {
        OPEN_FILES
    };
    vec![
        within_the_hosts(Resource::Cpu, cpu_backstop(job).as_secs()),
        within_the_hosts(Resource::Fsize, file_backstop(job)),
        within_the_hosts(Resource::Stack, stack),
        within_the_hosts(Resource::Nofile, open_files),
        within_the_hosts(Resource::Core, 0),
        within_the_hosts(Resource::Data, data),
        within_the_hosts(Resource::As, u64::MAX),
    ]
}

/// Makes a limit of `wanted`, or of the host's limit if that is lower. `u64::MAX` means no limit.
fn within_the_hosts(resource: Resource, wanted: u64) -> (Resource, Rlimit) {
    let value = match wanted.min(host(resource)) {
        u64::MAX => None,
        value => Some(value),
    };
    let limit = Rlimit {
        current: value,
        maximum: value,
    };
    (resource, limit)
}

/// Whether a run started any process or thread beside its first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tasks {
    One,
    Several,
}

/// Says what this machine lacks, if that could explain why a run ended as it did.
pub fn host_fault(job: &Job, folder: &Path, ending: Ending, tasks: Tasks) -> Option<String> {
    if let Some(flag) = low_ulimit(job, ending, tasks) {
        return Some(format!(
            "this machine's `ulimit -{flag}` is below what the assignment allows"
        ));
    }
    if is_disk_full(folder) {
        return Some("the disk of the temporary folder is full".to_owned());
    }
    None
}

/// Returns the `ulimit` flag of the first of the host's limits that is too low for this run.
fn low_ulimit(job: &Job, ending: Ending, tasks: Tasks) -> Option<char> {
    let limits = &job.limits;
    let failed = ending != Ending::Exited(0);
    // Runtimes and sanitizers reserve far more than they use.
    let address_space = if job.role == Role::Sanitized {
        u64::MAX
    } else {
        limits.memory_bytes + SPARE_ADDRESS_BYTES
    };
    let runtime_failed = failed && job.role == Role::Command;
    if host(Resource::As) < address_space
        || (runtime_failed && host(Resource::As) < RESERVABLE_BYTES)
    {
        return Some('v');
    }
    if host(Resource::Data) < limits.memory_bytes {
        return Some('d');
    }
    if ending == Ending::Signalled(libc::SIGSEGV) && host(Resource::Stack) < stack_bytes(job) {
        return Some('s');
    }
    let write_may_have_failed =
        failed && (ending == Ending::FileLimit || job.role != Role::Program);
    if write_may_have_failed && host(Resource::Fsize) < limits.file_bytes {
        return Some('f');
    }
    let was_killed = matches!(ending, Ending::Signalled(libc::SIGKILL | libc::SIGXCPU));
    if was_killed && host(Resource::Cpu) <= limits.cpu.as_secs() {
        return Some('t');
    }
    if tasks == Tasks::Several && host(Resource::Nproc) < 4 * MAX_TASKS as u64 {
        return Some('u');
    }
    None
}

fn is_disk_full(folder: &Path) -> bool {
    let Ok(disk) = rustix::fs::statvfs(folder) else {
        return false;
    };
    // A file system that keeps no count of its blocks or its files gives their number as zero.
    let lacks_space = disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < FULL_DISK_BYTES;
    let lacks_inodes = disk.f_files > 0 && disk.f_favail == 0;
    lacks_space || lacks_inodes
}
