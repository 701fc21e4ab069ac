//! The seccomp filters.
//!
//! The allow list is large, so the spawner installs it once and programs inherit it. Each program adds
//! a small filter that hands a few calls to the spawner to decide (see `supervise`). That one leaves
//! other architectures' calls to the allow list, which ends a program that makes one.

use std::collections::BTreeMap;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use anyhow::Result;
use libc::*;
use seccompiler::SeccompCmpArgLen::Dword;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq};
use seccompiler::{BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule};

use super::bpf::{self, jump};
use crate::sandbox::job::{Job, Role, Streams};

/// What the spawner hears of, beside the calls that it always decides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watched {
    Usual,
    /// The spawner hears of each read. This is for a program at a terminal.
    Reading,
    /// The spawner hears of each file that is opened. This is for `Role::Tools`. Its forks are not
    /// heard of: a signal can interrupt a call that waits for the spawner, and a shell gives up when a child's end
    /// interrupts its next fork.
    Opening,
}

impl Watched {
    pub fn in_job(job: &Job) -> Self {
        match (job.streams, job.role) {
            (Streams::Terminal | Streams::Keyboard, _) => Self::Reading,
            (Streams::Pipes, Role::Tools) => Self::Opening,
            (Streams::Pipes, _) => Self::Usual,
        }
    }
}

/// Calls that reach nothing outside the process, or only what Landlock permits.
#[rustfmt::skip]
const HARMLESS: &[c_long] = &[
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev,
    SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_eventfd2,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2,
    SYS_getdents64, SYS_readlinkat, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_renameat2,
    SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_copy_file_range, SYS_sendfile, SYS_flock,
    SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr,
    SYS_socketpair, SYS_recvfrom, SYS_recvmsg, SYS_shutdown, SYS_getsockname, SYS_getpeername, SYS_getsockopt,
    SYS_timer_create, SYS_timer_settime, SYS_timer_gettime, SYS_timer_delete, SYS_getpriority,
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_membarrier,
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield,
    SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_getcpu,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_restart_syscall, SYS_setitimer, SYS_getitimer,
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_times,
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid, SYS_getgid,
    SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_capget, SYS_getrusage, SYS_uname,
    SYS_sysinfo, SYS_getrandom, SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid,
    // With no capability, a process can only take the ids that it has. `make` does so for each command.
    SYS_setresuid, SYS_setresgid,
    SYS_pidfd_open, SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self,
];

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const HARMLESS_HERE: &[c_long] = &[
    SYS_arch_prctl, SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink,
    SYS_rmdir, SYS_rename, SYS_renameat, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_wait,
    SYS_getdents, SYS_getpgrp, SYS_getrlimit, SYS_time, SYS_alarm, SYS_pause, SYS_fadvise64,
];
#[cfg(target_arch = "aarch64")]
const HARMLESS_HERE: &[c_long] = &[SYS_renameat];
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
const HARMLESS_HERE: &[c_long] = &[];

/// Calls that the spawner needs or that are harmless in measure.
#[rustfmt::skip]
const SUPERVISED: &[c_long] = &[
    SYS_clone, SYS_kill, SYS_tkill, SYS_tgkill, SYS_setpgid, SYS_seccomp, SYS_prctl, SYS_mkdirat,
    SYS_fchmod, SYS_fchmodat, SYS_unlinkat,
    #[cfg(target_arch = "x86_64")] SYS_unlink,
    #[cfg(target_arch = "x86_64")] SYS_fork,
    #[cfg(target_arch = "x86_64")] SYS_vfork,
    #[cfg(target_arch = "x86_64")] SYS_mkdir,
    #[cfg(target_arch = "x86_64")] SYS_chmod,
];

/// Calls that a program may well try, and that the spawner refuses by name.
#[rustfmt::skip]
pub const NAMED: &[(c_long, &str)] = &[
    (SYS_socket, "socket"), (SYS_ptrace, "ptrace"), (SYS_setsid, "setsid"), (SYS_linkat, "link"),
    (SYS_symlinkat, "symlink"), (SYS_shmget, "shmget"), (SYS_semget, "semget"), (SYS_msgget, "msgget"),
    (SYS_mq_open, "mq_open"), (SYS_memfd_create, "memfd_create"), (SYS_fchownat, "chown"),
    (SYS_setuid, "setuid"), (SYS_setpriority, "setpriority"), (SYS_sendmsg, "sendmsg"),
    #[cfg(target_arch = "x86_64")] (SYS_link, "link"),
    #[cfg(target_arch = "x86_64")] (SYS_symlink, "symlink"),
    #[cfg(target_arch = "x86_64")] (SYS_chown, "chown"),
];
/// Calls that are never made: the spawner only pretends to, where they would stay within the run.
const PRETENDED: &[c_long] = &[SYS_utimensat, SYS_sched_setscheduler];
/// Calls that are never made either. The spawner stands in for them on a run's own screen and its own loopback, and
/// anywhere else they do not exist.
#[rustfmt::skip]
pub const STOOD_IN_FOR: [c_long; 7] = [
    SYS_connect, SYS_bind, SYS_listen, SYS_accept, SYS_accept4, SYS_setsockopt, SYS_setgid,
];
/// Harmless calls whose true answers would not fit a command's own loopback and process groups.
pub const ASKED_BY_TOOLS: [c_long; 3] = [SYS_getsockname, SYS_getpeername, SYS_getpgid];

#[rustfmt::skip]
pub const FORKS: &[c_long] = &[
    SYS_clone,
    #[cfg(target_arch = "x86_64")] SYS_fork,
    #[cfg(target_arch = "x86_64")] SYS_vfork,
];
pub const READS: [c_long; 2] = [SYS_read, SYS_readv];

pub const SHARED_MEMORY: c_int = MAP_SHARED | MAP_ANONYMOUS;
/// One request of this size is reported to the spawner, to tell a lack of memory from a crash.
const LARGE_ALLOCATION: u32 = 1 << 30;
/// The owner's rights to read, write and enter. A folder without them could not be emptied.
pub const OWNER_RIGHTS: c_int = 0o700;

/// Makes rules that allow a call if its argument number `index` is one of `values`.
fn argument_in(index: u8, values: &[u64]) -> Result<Vec<SeccompRule>> {
    let rule = |&value| {
        Ok(SeccompRule::new(vec![SeccompCondition::new(
            index, Dword, Eq, value,
        )?])?)
    };
    values.iter().map(rule).collect()
}

/// Makes a rule that allows a call if the bits `mask` of its argument number `index` equal `value`.
fn bits(index: u8, mask: c_int, value: c_int) -> Result<SeccompRule> {
    let condition = SeccompCondition::new(index, Dword, MaskedEq(mask as u64), value as u64)?;
    Ok(SeccompRule::new(vec![condition])?)
}

/// Lists the calls that pass the allow list only when the spawner is there to refuse them or to pretend.
fn only_if_supervised() -> impl Iterator<Item = c_long> {
    NAMED
        .iter()
        .map(|(call, _)| *call)
        .chain(PRETENDED.iter().copied())
        .chain(STOOD_IN_FOR)
}

/// What the allow list depends on, on this machine.
#[derive(Clone, Copy)]
pub struct Abilities {
    /// The spawner can be handed a program's calls to decide.
    pub is_supervised: bool,
    /// Landlock keeps a program from truncating a file.
    pub guards_truncation: bool,
    /// Each child becomes another user before it starts its program.
    pub changes_user: bool,
}

/// A list of calls. A call is on it if any of its rules holds, or if it has no rules.
type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// Installs the allow list in this process, and so in every program that it starts.
pub fn install_allow_list(abilities: Abilities) -> Result<()> {
    let mut rules = Rules::new();
    for call in allowed_with_any_arguments(abilities) {
        rules.insert(call, Vec::new());
    }
    add_process_rules(&mut rules, abilities)?;
    add_file_rules(&mut rules)?;
    add_descriptor_rules(&mut rules)?;
    // ENOSYS makes the C library fall back from newer calls, such as `clone3`, whose arguments a filter
    // cannot see.
    install(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(ENOSYS as u32),
    )?;

    // A tool that drives a program at a terminal gives up unless it can make that the controlling one, which needs a
    // real session. So the call succeeds and does nothing. Of two filters' error numbers, the later one's counts.
    let taking_a_terminal = argument_in(1, &[u64::from(TIOCSCTTY as u32)])?;
    let pretended = Rules::from([(SYS_ioctl, taking_a_terminal)]);
    install(pretended, SeccompAction::Errno(0), SeccompAction::Allow)
}

fn install(rules: Rules, if_listed: SeccompAction, otherwise: SeccompAction) -> Result<()> {
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, otherwise, if_listed, architecture)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?;
    Ok(())
}

fn allowed_with_any_arguments(abilities: Abilities) -> Vec<c_long> {
    let mut calls = [HARMLESS, HARMLESS_HERE, SUPERVISED].concat();
    if abilities.is_supervised {
        calls.extend(only_if_supervised());
    }
    if abilities.guards_truncation {
        calls.push(SYS_truncate);
    }
    if abilities.changes_user {
        // A child gives up root with these, after which they can change nothing.
        calls.extend([SYS_setgroups, SYS_setresgid, SYS_setresuid]);
    }
    calls
}

/// Adds the rules on new processes, memory and limits.
fn add_process_rules(rules: &mut Rules, abilities: Abilities) -> Result<()> {
    let escapes = CLONE_PARENT
        | CLONE_NEWUSER
        | CLONE_NEWNS
        | CLONE_NEWPID
        | CLONE_NEWNET
        | CLONE_NEWIPC
        | CLONE_NEWUTS
        | CLONE_NEWCGROUP;
    rules.insert(SYS_clone, vec![bits(0, escapes, 0)?]);
    // Shared memory can be kept without showing in any process's size, so the spawner must count it.
    let mappings = if abilities.is_supervised {
        Vec::new()
    } else {
        vec![bits(3, MAP_SHARED, 0)?, bits(3, MAP_ANONYMOUS, 0)?]
    };
    rules.insert(SYS_mmap, mappings);
    // A process may read and change only its own limits, which it names by the id 0.
    rules.insert(SYS_prlimit64, argument_in(0, &[0])?);
    // .NET cannot start a thread unless that thread may choose its own cores.
    rules.insert(SYS_sched_setaffinity, argument_in(0, &[0])?);
    Ok(())
}

/// Adds the rules on making, opening and growing files.
fn add_file_rules(rules: &mut Rules) -> Result<()> {
    let only_named_pipes = |mode_index| bits(mode_index, S_IFMT as c_int, S_IFIFO as c_int);
    rules.insert(SYS_mknodat, vec![only_named_pipes(2)?]);
    #[cfg(target_arch = "x86_64")]
    rules.insert(SYS_mknod, vec![only_named_pipes(1)?]);
    rules.insert(SYS_openat, truncates_only_to_write(2)?);
    #[cfg(target_arch = "x86_64")]
    rules.insert(SYS_open, truncates_only_to_write(1)?);
    // Other modes take disk space without counting against the size limit.
    rules.insert(SYS_fallocate, argument_in(1, &[0])?);
    rules.insert(SYS_umask, vec![bits(0, OWNER_RIGHTS, 0)?]);
    Ok(())
}

/// Makes the rules for opening a file. Before Linux 6.2, Landlock lets a file that is not opened for writing
/// be truncated, so the filter must refuse that.
fn truncates_only_to_write(flags_index: u8) -> Result<Vec<SeccompRule>> {
    Ok(vec![
        bits(flags_index, O_TRUNC, 0)?,
        bits(flags_index, O_ACCMODE, O_WRONLY)?,
        bits(flags_index, O_ACCMODE, O_RDWR)?,
    ])
}

/// Adds the rules on what may be done with an open descriptor.
fn add_descriptor_rules(rules: &mut Rules) -> Result<()> {
    // With no address, a socket of a pair reaches only the other.
    let unaddressed = SeccompCondition::new(4, seccompiler::SeccompCmpArgLen::Qword, Eq, 0)?;
    rules.insert(SYS_sendto, vec![SeccompRule::new(vec![unaddressed])?]);
    // F_SETOWN is left out, because it would have the kernel signal another process.
    let commands = [
        F_DUPFD,
        F_DUPFD_CLOEXEC,
        F_GETFD,
        F_SETFD,
        F_GETFL,
        F_SETFL,
        F_GETLK,
        F_SETLK,
        F_SETLKW,
    ];
    let commands = commands.map(|command| command as u64);
    rules.insert(SYS_fcntl, argument_in(1, &commands)?);
    let requests = [
        // The only terminal that a program can open is its own, which the spawner makes with these.
        TCGETS,
        TCGETS2,
        TCSETS,
        TCSETS2,
        TCSETSW,
        TCSETSW2,
        TCSETSF,
        TCSETSF2,
        TIOCSPTLCK,
        TIOCGPTPEER,
        TIOCGPTN,
        TIOCSWINSZ,
        TIOCGWINSZ,
        FIONREAD,
        FIONBIO,
        FIOCLEX,
        FIONCLEX,
        SECCOMP_IOCTL_NOTIF_RECV,
        SECCOMP_IOCTL_NOTIF_SEND,
        SECCOMP_IOCTL_NOTIF_ADDFD,
        SECCOMP_IOCTL_NOTIF_ID_VALID,
    ];
    let requests = requests.map(|request| u64::from(request as u32));
    rules.insert(SYS_ioctl, argument_in(1, &requests)?);
    Ok(())
}

/// Builds the small filter that hands calls to the spawner.
///
/// It is written by hand, because seccompiler has no action for a notification and spends five instructions on a
/// call. The kernel compiles this filter anew for every case, at a cost that grows with its length.
pub fn supervised_calls(watched: Watched) -> BpfProgram {
    let by_arguments = [
        (SYS_mmap, test_of_mapping()),
        (SYS_openat, test_of_opening(watched, 2)),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, test_of_opening(watched, 1)),
    ];
    let mut program = vec![bpf::load_call_number()];
    for (call, test) in by_arguments {
        program.push(jump(BPF_JEQ, call as u32, 0, test.len() as u8));
        program.extend(test);
    }
    let mut always = SUPERVISED.to_vec();
    always.extend(only_if_supervised());
    match watched {
        Watched::Usual => {}
        Watched::Reading => always.extend(READS),
        Watched::Opening => {
            always.retain(|call| !FORKS.contains(call));
            always.extend(ASKED_BY_TOOLS);
        }
    }
    for (index, &call) in always.iter().enumerate() {
        // A match skips the remaining comparisons and the `allow` after them.
        let to_notify = (always.len() - index) as u8;
        program.push(jump(BPF_JEQ, call as u32, to_notify, 0));
    }
    program.extend([bpf::allow(), bpf::notify()]);
    program
}

/// Builds the instructions that hand over an `mmap` if it is large or is of shared memory.
fn test_of_mapping() -> BpfProgram {
    const LENGTH: usize = 1;
    const FLAGS: usize = 3;
    vec![
        // A jump skips so many instructions. Each of these three lands on `notify` if its test holds.
        bpf::load_high_half(LENGTH),
        jump(BPF_JGT, 0, 6, 0),
        bpf::load_low_half(LENGTH),
        jump(BPF_JGE, LARGE_ALLOCATION, 4, 0),
        bpf::load_low_half(FLAGS),
        bpf::keep_bits(SHARED_MEMORY as u32),
        jump(BPF_JEQ, SHARED_MEMORY as u32, 1, 0),
        bpf::allow(),
        bpf::notify(),
    ]
}

/// Builds the instructions that hand over an `open` for writing, or every `open` if all are watched.
fn test_of_opening(watched: Watched, flags_index: usize) -> BpfProgram {
    if watched == Watched::Opening {
        return vec![bpf::notify()];
    }
    vec![
        bpf::load_low_half(flags_index),
        jump(BPF_JSET, (O_WRONLY | O_RDWR) as u32, 1, 0),
        bpf::allow(),
        bpf::notify(),
    ]
}

/// Installs `program` on this thread and returns the descriptor that receives its calls, or -1.
/// It allocates nothing, so a child may call it before `exec`.
pub fn listen(program: &BpfProgram) -> c_int {
    let header = sock_fprog {
        len: program.len() as u16,
        filter: program.as_ptr().cast_mut().cast(),
    };
    // SAFETY: both crates lay an instruction out as the kernel does, and the kernel copies the program.
    unsafe {
        syscall(
            SYS_seccomp,
            SECCOMP_SET_MODE_FILTER,
            SECCOMP_FILTER_FLAG_NEW_LISTENER,
            &header,
        ) as c_int
    }
}

/// Tries the filter on a thread of its own. It needs Linux 5.5, and no other listener above us.
pub fn can_supervise(program: &BpfProgram) -> bool {
    std::thread::scope(|scope| {
        let probe = scope.spawn(|| try_to_supervise(program));
        probe.join().unwrap_or(false)
    })
}

/// Installs `program` on this thread, and sees whether the kernel can let a supervised call go ahead.
fn try_to_supervise(program: &BpfProgram) -> bool {
    let descriptor = listen(program);
    if descriptor < 0 {
        return false;
    }
    // SAFETY: the kernel has just made this descriptor for us.
    let listener = unsafe { OwnedFd::from_raw_fd(descriptor) };
    let flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
    let mut answer = seccomp_notif_resp {
        id: 0,
        val: 0,
        error: 0,
        flags,
    };
    // SAFETY: this request takes a pointer to exactly this structure.
    unsafe { ioctl(listener.as_raw_fd(), SECCOMP_IOCTL_NOTIF_SEND, &mut answer) };
    // A kernel that knows the flag gets as far as looking for the call.
    std::io::Error::last_os_error().raw_os_error() == Some(ENOENT)
}
