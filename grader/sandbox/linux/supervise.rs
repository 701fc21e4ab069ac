//! Deciding the system calls that a program's filter hands to the spawner.
//!
//! Whether a call is allowed rests on register values or on Landlock, never on the program's memory, which it could
//! change between our look and the kernel's.

use std::collections::BTreeSet;
use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};

use libc::*;
use rustix::process::Pid;

use super::filter::{self, OWNER_RIGHTS};
use super::limits::{MAX_TASKS, Tasks};
use super::listener::{Answer, Place, add_file, respond};
use super::loopback::{Loopback, Outcome};
use super::own_groups::OwnGroups;
use super::own_terminals::OwnTerminals;
use super::stand_ins::{self, SharedFiles, path_at};
use super::usage;
use crate::sandbox::job::{Job, Role};

/// Bounds how deep a working folder can get, so that it can always be removed.
const MAX_FOLDERS: usize = 512;
const FOLDER_REFUSED: &str = "`mkdir` of too many folders, or of one that its owner could not use";

enum Decision {
    Allow,
    Refuse(c_int),
    /// Report success and do nothing.
    Skip,
    /// Answer with this file, as if the program had opened it.
    HandOver(File),
}

impl Decision {
    /// Reports to the program how the stand-in for its call went.
    fn after(stand_in: Result<(), c_int>) -> Self {
        match stand_in {
            Ok(()) => Self::Skip,
            Err(errno) => Self::Refuse(errno),
        }
    }
}

/// Decides the calls of one run, and keeps count of what the run has taken and was refused.
pub struct Supervisor<'a> {
    job: &'a Job,
    group: Pid,
    /// An upper bound on the processes and threads alive. They are counted anew when it reaches the limit.
    tasks: usize,
    folders: usize,
    folder: &'a Path,
    shared_bytes: u64,
    pub shared_files: SharedFiles,
    terminals: OwnTerminals,
    loopback: Loopback,
    groups: OwnGroups,
    pub started_tasks: Tasks,
    pub refused: BTreeSet<String>,
    pub asked_too_much_memory: bool,
}

impl<'a> Supervisor<'a> {
    pub fn new(job: &'a Job, folder: &'a Path, group: Pid) -> Self {
        Self {
            job,
            group,
            tasks: 1,
            folders: 0,
            folder,
            shared_bytes: 0,
            shared_files: SharedFiles::default(),
            terminals: OwnTerminals::default(),
            loopback: Loopback::new(group),
            groups: OwnGroups::new(group),
            started_tasks: Tasks::One,
            refused: BTreeSet::new(),
            asked_too_much_memory: false,
        }
    }

    /// Deals with a call that is about a command's own process groups or loopback, and says whether it was one.
    pub fn stand_in_for_tool(&mut self, listener: BorrowedFd<'_>, call: &seccomp_notif) -> bool {
        if self.job.role != Role::Tools {
            return false;
        }
        let of_groups = self.groups.stand_in(call).map(Outcome::Answered);
        match of_groups.or_else(|| self.loopback.stand_in(listener, call)) {
            None => return false,
            Some(Outcome::Waiting) => {}
            Some(Outcome::Answered(answer)) => respond(listener, call.id, answer),
            Some(Outcome::LeadsOutside) => {
                self.refused.insert("`connect` to another machine".into());
                respond(listener, call.id, Answer::Fail(ENETUNREACH));
            }
        }
        true
    }

    /// Decides one waiting call and answers it.
    pub fn answer_call(&mut self, listener: BorrowedFd<'_>, call: &seccomp_notif) {
        let answer = match self.decide(call.pid, call.data.nr.into(), call.data.args) {
            Decision::Allow => Answer::GoAhead,
            Decision::Refuse(errno) => Answer::Fail(errno),
            Decision::Skip => Answer::Return(0),
            Decision::HandOver(file) => match add_file(listener, call.id, file.as_fd(), Place::Any)
            {
                Ok(descriptor) => Answer::Return(descriptor),
                Err(_) => Answer::Fail(EOPNOTSUPP),
            },
        };
        respond(listener, call.id, answer);
    }

    #[allow(non_upper_case_globals)]
    fn decide(&mut self, task: u32, call: c_long, args: [u64; 6]) -> Decision {
        if filter::FORKS.contains(&call) {
            return self.new_task();
        }
        let path_in = |index: usize| path_at(task, args[index]);
        match call {
            SYS_read | SYS_readv => Decision::Allow,
            SYS_openat => self.open(task, args[1], args[2] as c_int),
            #[cfg(target_arch = "x86_64")]
            SYS_open => self.open(task, args[0], args[1] as c_int),
            SYS_unlinkat => self.remove(&path_in(1)),
            #[cfg(target_arch = "x86_64")]
            SYS_unlink => self.remove(&path_in(0)),
            SYS_linkat => self.link(&path_in(1), path_in(3)),
            #[cfg(target_arch = "x86_64")]
            SYS_link => self.link(&path_in(0), path_in(1)),
            // Landlock does not cover a file's mode or dates, so these calls are never made as asked.
            SYS_fchmod => {
                self.change_mode(task, &Path::new("fd").join(args[0].to_string()), args[1])
            }
            SYS_fchmodat => self.change_mode_by_name(task, &path_in(1), args[2]),
            #[cfg(target_arch = "x86_64")]
            SYS_chmod => self.change_mode_by_name(task, &path_in(0), args[1]),
            SYS_utimensat if self.leads_outside(&path_in(1)) => {
                self.refuse("`utime` outside its folder")
            }
            SYS_utimensat => Decision::Skip,
            // ZeroMQ gives each of its threads the usual policy again, and aborts if it cannot.
            SYS_sched_setscheduler => Decision::Skip,
            SYS_kill | SYS_tkill | SYS_tgkill => self.signal(args[0] as pid_t),
            SYS_mmap => self.map_memory(args[1], args[2] as c_int, args[3] as c_int),
            SYS_mkdirat => self.new_folder(args[2]),
            #[cfg(target_arch = "x86_64")]
            SYS_mkdir => self.new_folder(args[1]),
            SYS_setpgid => self.refuse("`setpgid`"),
            SYS_prctl if matches!(args[0] as c_int, PR_SET_NAME | PR_GET_NAME | PR_SET_VMA) => {
                Decision::Allow
            }
            // Runtimes try local sockets by themselves, such as to look a user up, so the student is not told.
            SYS_socket if args[0] as c_int == AF_UNIX && self.job.role != Role::Program => {
                Decision::Refuse(EPERM)
            }
            _ if filter::ASKED_BY_TOOLS.contains(&call) => Decision::Allow,
            _ if filter::STOOD_IN_FOR.contains(&call) => Decision::Refuse(ENOSYS),
            _ => match filter::NAMED.iter().find(|(known, _)| *known == call) {
                Some((_, name)) => self.refuse(&format!("`{name}`")),
                None => Decision::Refuse(EPERM),
            },
        }
    }

    /// Refuses a call, and records `what` it was so that the student can be told.
    fn refuse(&mut self, what: &str) -> Decision {
        self.refused.insert(what.to_owned());
        Decision::Refuse(EPERM)
    }

    /// Leaves an `open` for Landlock to decide, except for the few files that have stand-ins.
    fn open(&mut self, task: u32, address: u64, flags: c_int) -> Decision {
        // `tmpfile` asks for this in /tmp, whatever TMPDIR says.
        if flags & O_TMPFILE == O_TMPFILE {
            return tempfile::tempfile_in(self.folder)
                .map_or(Decision::Refuse(EOPNOTSUPP), Decision::HandOver);
        }
        let path = path_at(task, address);
        if flags & O_ACCMODE == O_RDONLY {
            return stand_ins::own_description(task, &path)
                .or_else(|| stand_ins::list_of_hosts(&path, self.folder))
                .map_or(Decision::Allow, Decision::HandOver);
        }
        if SharedFiles::would_hold(&path) {
            let opened = self.shared_files.open(path, flags, self.folder);
            return opened.map_or_else(Decision::Refuse, Decision::HandOver);
        }
        if self.job.role == Role::Tools
            && let Some(opened) = self.terminals.open(&path)
        {
            return match opened {
                Ok(file) => Decision::HandOver(file),
                Err(errno) => Decision::Refuse(errno.raw_os_error()),
            };
        }
        if !matches!(self.job.role, Role::Compiler | Role::Tools) && self.leads_outside(&path) {
            self.refused
                .insert("`open` for writing outside its folder".into());
        }
        Decision::Allow
    }

    fn remove(&mut self, path: &Path) -> Decision {
        if SharedFiles::would_hold(path) {
            Decision::after(self.shared_files.remove(path))
        } else {
            Decision::Allow
        }
    }

    fn link(&mut self, old: &Path, new: PathBuf) -> Decision {
        if SharedFiles::would_hold(&new) {
            return Decision::after(self.shared_files.link(old, new));
        }
        self.refuse("`link`")
    }

    /// Stands in for a `chmod` of a path as the program wrote it.
    fn change_mode_by_name(&mut self, task: u32, path: &Path, mode: u64) -> Decision {
        if self.leads_outside(path) {
            return self.refuse("`chmod` outside its folder");
        }
        self.change_mode(task, &Path::new("cwd").join(path), mode)
    }

    /// Stands in for a `chmod`. `path` is absolute, or starts from the task's entry in `/proc`.
    fn change_mode(&self, task: u32, path: &Path, mode: u64) -> Decision {
        let full_path = Path::new("/proc").join(task.to_string()).join(path);
        stand_ins::allow_execution(&full_path, mode, self.folder);
        Decision::Skip
    }

    /// Guesses whether `path` is outside the program's folder. The guess only chooses what the student is told,
    /// so a wrong one does no harm.
    fn leads_outside(&self, path: &Path) -> bool {
        let steps_up = path.iter().take_while(|step| *step == "..").count();
        let depth = Path::new(&self.job.working).iter().count();
        let stays_inside =
            path.is_relative() && (steps_up <= depth || self.job.role == Role::Tools);
        let is_inside = stays_inside || path.starts_with(self.folder);
        !is_inside && !path.starts_with("/dev") && !path.starts_with("/proc/self")
    }

    pub fn most_tasks(&self) -> usize {
        // A linker starts a thread for each core.
        if matches!(self.job.role, Role::Compiler | Role::Tools) {
            16 * MAX_TASKS
        } else {
            MAX_TASKS
        }
    }

    /// Allows a new process or thread, unless the run already has as many as it may.
    fn new_task(&mut self) -> Decision {
        let most = self.most_tasks();
        if self.tasks >= most {
            self.tasks = usage::of_group(self.group).tasks;
        }
        if self.tasks >= most {
            self.refused
                .insert(format!("more than {most} processes and threads"));
            return Decision::Refuse(EAGAIN);
        }
        self.started_tasks = Tasks::Several;
        self.tasks += 1;
        Decision::Allow
    }

    /// Allows a signal only if `target` is the run's process group or one of its members.
    fn signal(&mut self, target: pid_t) -> Decision {
        let is_within_the_run = match target {
            0 => true,
            ..0 => target == -self.group.as_raw_pid(),
            _ => usage::is_in(self.group, target),
        };
        if is_within_the_run {
            Decision::Allow
        } else {
            self.refuse("`kill` of another process")
        }
    }

    /// Records a request for more memory than the limit, and holds the run's shared memory to that limit.
    fn map_memory(&mut self, bytes: u64, protection: c_int, flags: c_int) -> Decision {
        let is_for_data =
            protection & PROT_WRITE != 0 && !matches!(self.job.role, Role::Sanitized | Role::Tools);
        if is_for_data && bytes > self.job.limits.memory_bytes {
            self.asked_too_much_memory = true;
        }
        if flags & filter::SHARED_MEMORY != filter::SHARED_MEMORY {
            return Decision::Allow;
        }
        let total = self.shared_bytes.saturating_add(bytes);
        if total > self.job.limits.memory_bytes {
            return self.refuse("`mmap` of more shared memory than the limit");
        }
        self.shared_bytes = total;
        Decision::Allow
    }

    /// Allows a new folder as long as the working folder can still be removed afterwards.
    fn new_folder(&mut self, mode: u64) -> Decision {
        self.folders += 1;
        // A compiler with a cache of its own makes a folder for each object.
        let has_room = self.folders <= MAX_FOLDERS || !self.job.writable.is_empty();
        let owner_can_use = mode as c_int & OWNER_RIGHTS == OWNER_RIGHTS;
        if has_room && owner_can_use {
            Decision::Allow
        } else {
            self.refuse(FOLDER_REFUSED)
        }
    }
}
