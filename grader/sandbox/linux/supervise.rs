//! Deciding the system calls that a program's filter hands to the spawner.
//!
//! Decisions rest on register values alone, never on the program's memory, which it could change
//! between our look and the kernel's.

use std::os::fd::{AsRawFd, BorrowedFd};

use libc::*;
use rustix::process::Pid;

use super::filter::OWNER_RIGHTS;
use super::usage;
use crate::sandbox::{Job, Role};

/// Processes and threads alive at once. `RLIMIT_NPROC` would not bind root.
const MAX_TASKS: usize = 64;
/// Bounds how deep a working folder can get, so that it can always be removed.
const MAX_FOLDERS: usize = 64;

enum Decision {
    Allow,
    Refuse(c_int),
    /// Report success and do nothing.
    Skip,
}

pub struct Supervisor<'a> {
    job: &'a Job,
    group: Pid,
    /// At least as many as are alive.
    tasks: usize,
    folders: usize,
    pub asked_too_much_memory: bool,
}

impl<'a> Supervisor<'a> {
    pub fn new(job: &'a Job, group: Pid) -> Self {
        Self { job, group, tasks: 1, folders: 0, asked_too_much_memory: false }
    }

    /// Answers one waiting call. The caller may have been killed meanwhile, so failures are ignored.
    pub fn answer(&mut self, listener: BorrowedFd<'_>) {
        // SAFETY: the structure is plain integers, and the kernel wants it zeroed.
        let mut call: seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request takes a pointer to exactly this structure.
        if unsafe { ioctl(listener.as_raw_fd(), SECCOMP_IOCTL_NOTIF_RECV, &mut call) } < 0 {
            return;
        }
        let (error, flags) = match self.decide(call.data.nr.into(), call.data.args) {
            Decision::Allow => (0, SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Decision::Refuse(errno) => (-errno, 0),
            Decision::Skip => (0, 0),
        };
        let mut answer = seccomp_notif_resp { id: call.id, val: 0, error, flags };
        // SAFETY: as above.
        unsafe { ioctl(listener.as_raw_fd(), SECCOMP_IOCTL_NOTIF_SEND, &mut answer) };
    }

    #[allow(non_upper_case_globals)]
    fn decide(&mut self, call: c_long, args: [u64; 6]) -> Decision {
        let allow_if = |allowed| if allowed { Decision::Allow } else { Decision::Refuse(EPERM) };
        let compiling = self.job.role == Role::Compiler;
        match call {
            SYS_clone => self.new_task(),
            #[cfg(target_arch = "x86_64")]
            SYS_fork | SYS_vfork => self.new_task(),
            SYS_kill | SYS_tkill | SYS_tgkill => allow_if(self.is_own(args[0] as pid_t)),
            SYS_mmap => self.large_mapping(args[1], args[2] as c_int),
            SYS_mkdirat => allow_if(self.new_folder(args[2])),
            #[cfg(target_arch = "x86_64")]
            SYS_mkdir => allow_if(self.new_folder(args[1])),
            SYS_prctl => allow_if(matches!(args[0] as c_int, PR_SET_NAME | PR_GET_NAME | PR_SET_VMA)),
            // Landlock does not cover a file's mode. We set the mode of a linker's output ourselves.
            SYS_fchmod | SYS_fchmodat if compiling => Decision::Skip,
            #[cfg(target_arch = "x86_64")]
            SYS_chmod if compiling => Decision::Skip,
            _ => Decision::Refuse(EPERM),
        }
    }

    fn new_task(&mut self) -> Decision {
        // A linker starts a thread for each core.
        let most = if self.job.role == Role::Compiler { 16 * MAX_TASKS } else { MAX_TASKS };
        if self.tasks >= most {
            self.tasks = usage::of_group(self.group).tasks;
        }
        if self.tasks >= most {
            return Decision::Refuse(EAGAIN);
        }
        self.tasks += 1;
        Decision::Allow
    }

    fn is_own(&self, target: pid_t) -> bool {
        match target {
            0 => true,
            ..0 => target == -self.group.as_raw_pid(),
            _ => usage::is_in(self.group, target),
        }
    }

    fn large_mapping(&mut self, bytes: u64, protection: c_int) -> Decision {
        let for_data = protection & PROT_WRITE != 0 && self.job.role != Role::Sanitized;
        self.asked_too_much_memory |= for_data && bytes > self.job.limits.memory_bytes;
        Decision::Allow
    }

    fn new_folder(&mut self, mode: u64) -> bool {
        self.folders += 1;
        self.folders <= MAX_FOLDERS && mode as c_int & OWNER_RIGHTS == OWNER_RIGHTS
    }
}
