//! The system calls, sorted by what becomes of them. The filters and the spawner go by the same lists.

use libc::*;

/// Calls that reach nothing outside the process, or only what Landlock permits.
#[rustfmt::skip]
pub const HARMLESS: &[c_long] = &[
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
pub const HARMLESS_HERE: &[c_long] = &[
    SYS_arch_prctl, SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink,
    SYS_rmdir, SYS_rename, SYS_renameat, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_wait,
    SYS_getdents, SYS_getpgrp, SYS_getrlimit, SYS_time, SYS_alarm, SYS_pause, SYS_fadvise64,
];
#[cfg(target_arch = "aarch64")]
pub const HARMLESS_HERE: &[c_long] = &[SYS_renameat];
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub const HARMLESS_HERE: &[c_long] = &[];

/// Calls that the spawner needs or that are harmless in measure.
#[rustfmt::skip]
pub const SUPERVISED: &[c_long] = &[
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
pub const PRETENDED: &[c_long] = &[SYS_utimensat, SYS_sched_setscheduler];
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
/// The owner's rights to read, write and enter. A folder without them could not be emptied.
pub const OWNER_RIGHTS: c_int = 0o700;

/// Lists the calls that pass the allow list only when the spawner is there to refuse them or to pretend.
pub fn only_if_supervised() -> impl Iterator<Item = c_long> {
    NAMED
        .iter()
        .map(|(call, _)| *call)
        .chain(PRETENDED.iter().copied())
        .chain(STOOD_IN_FOR)
}
