//! Deciding the system calls that a program's filter hands to the spawner.
//!
//! Whether a call is made rests on register values alone, never on the program's memory, which it could
//! change between our look and the kernel's.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use libc::*;
use rustix::fd::AsFd;
use rustix::process::Pid;

use super::filter::OWNER_RIGHTS;
use super::usage;
use crate::sandbox::linux::filter;
use crate::sandbox::{Job, Role};

/// Processes and threads alive at once. `RLIMIT_NPROC` would not bind root.
pub const MAX_TASKS: usize = 64;
/// Bounds how deep a working folder can get, so that it can always be removed.
const MAX_FOLDERS: usize = 64;

const FOLDER_REFUSED: &str = "`mkdir` of a 65th folder, or of one that its owner could not use";

enum Decision {
    Allow,
    Refuse(c_int),
    /// Report success and do nothing.
    Skip,
    /// Answer with a new file that has no name.
    Nameless,
}

pub struct Supervisor<'a> {
    job: &'a Job,
    group: Pid,
    /// At least as many as are alive.
    tasks: usize,
    folders: usize,
    folder: &'a Path,
    shared_bytes: u64,
    pub forked: bool,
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
            forked: false,
            refused: BTreeSet::new(),
            asked_too_much_memory: false,
        }
    }

    /// Answers one waiting call. The caller may have been killed meanwhile, so failures are ignored.
    pub fn answer(&mut self, listener: BorrowedFd<'_>) {
        if let Some(call) = receive(listener) {
            self.answer_call(listener, &call);
        }
    }

    pub fn answer_call(&mut self, listener: BorrowedFd<'_>, call: &seccomp_notif) {
        let (val, error, flags) = match self.decide(call.pid, call.data.nr.into(), call.data.args) {
            Decision::Allow => (0, 0, SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Decision::Refuse(errno) => (0, -errno, 0),
            Decision::Skip => (0, 0, 0),
            Decision::Nameless => self
                .hand_over_file(listener, call.id)
                .map_or((0, -EOPNOTSUPP, 0), |descriptor| (descriptor.into(), 0, 0)),
        };
        respond(listener, seccomp_notif_resp { id: call.id, val, error, flags });
    }

    #[allow(non_upper_case_globals)]
    fn decide(&mut self, task: u32, call: c_long, args: [u64; 6]) -> Decision {
        let (is_allowed, name) = match call {
            SYS_clone => return self.new_task(),
            #[cfg(target_arch = "x86_64")]
            SYS_fork | SYS_vfork => return self.new_task(),
            SYS_openat => return self.open_to_write(task, args[1], args[2] as c_int),
            #[cfg(target_arch = "x86_64")]
            SYS_open => return self.open_to_write(task, args[0], args[1] as c_int),
            // Landlock does not cover a file's mode or dates. We set the mode of a linker's output ourselves.
            SYS_fchmod => return Decision::Skip,
            SYS_fchmodat | SYS_utimensat if !self.leads_outside(task, args[1]) => return Decision::Skip,
            #[cfg(target_arch = "x86_64")]
            SYS_chmod if !self.leads_outside(task, args[0]) => return Decision::Skip,
            #[cfg(target_arch = "x86_64")]
            SYS_chmod => (false, "`chmod` outside its folder"),
            SYS_fchmodat => (false, "`chmod` outside its folder"),
            SYS_utimensat => (false, "`utime` outside its folder"),
            SYS_kill | SYS_tkill | SYS_tgkill => (self.is_own(args[0] as pid_t), "`kill` of another process"),
            SYS_mmap => (
                self.mapping(args[1], args[2] as c_int, args[3] as c_int),
                "`mmap` of more shared memory than the limit",
            ),
            SYS_mkdirat => (self.new_folder(args[2]), FOLDER_REFUSED),
            #[cfg(target_arch = "x86_64")]
            SYS_mkdir => (self.new_folder(args[1]), FOLDER_REFUSED),
            SYS_setpgid => (false, "`setpgid`"),
            SYS_prctl if matches!(args[0] as c_int, PR_SET_NAME | PR_GET_NAME | PR_SET_VMA) => {
                return Decision::Allow;
            }
            // Runtimes try these by themselves, such as to look a user up, and do without.
            SYS_socket if args[0] as c_int == AF_UNIX && self.job.role != Role::Program => {
                return Decision::Refuse(EPERM);
            }
            _ => {
                let named = filter::NAMED.iter().find(|(known, _)| *known == call);
                self.refused.extend(named.map(|(_, name)| format!("`{name}`")));
                return Decision::Refuse(EPERM);
            }
        };
        if is_allowed {
            return Decision::Allow;
        }
        self.refused.insert(name.to_owned());
        Decision::Refuse(EPERM)
    }

    /// Landlock decides. The path is read only to tell the student.
    fn open_to_write(&mut self, task: u32, path: u64, flags: c_int) -> Decision {
        // `tmpfile` asks for this in /tmp, whatever TMPDIR says.
        if flags & O_TMPFILE == O_TMPFILE {
            return Decision::Nameless;
        }
        if self.job.role != Role::Compiler && self.leads_outside(task, path) {
            self.refused.insert("`open` for writing outside its folder".into());
        }
        Decision::Allow
    }

    fn leads_outside(&self, task: u32, address: u64) -> bool {
        let mut text = [0; 512];
        let _ = std::fs::File::open(format!("/proc/{task}/mem"))
            .and_then(|memory| memory.read_at(&mut text, address));
        let path = Path::new(OsStr::from_bytes(text.split(|&byte| byte == 0).next().unwrap_or_default()));
        let is_inside = path.is_relative() && !path.starts_with("..") || path.starts_with(self.folder);
        !is_inside && !path.starts_with("/dev") && !path.starts_with("/proc/self")
    }

    /// Returns the descriptor that the file has in the program.
    fn hand_over_file(&self, listener: BorrowedFd<'_>, id: u64) -> Option<c_int> {
        let file = tempfile::tempfile_in(self.folder).ok()?;
        add_file(listener, id, file.as_fd(), None).ok()
    }

    fn new_task(&mut self) -> Decision {
        // A linker starts a thread for each core.
        let most = if self.job.role == Role::Compiler { 16 * MAX_TASKS } else { MAX_TASKS };
        if self.tasks >= most {
            self.tasks = usage::of_group(self.group).tasks;
        }
        if self.tasks >= most {
            self.refused.insert(format!("more than {most} processes and threads"));
            return Decision::Refuse(EAGAIN);
        }
        self.forked = true;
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

    fn mapping(&mut self, bytes: u64, protection: c_int, flags: c_int) -> bool {
        let for_data = protection & PROT_WRITE != 0 && self.job.role != Role::Sanitized;
        self.asked_too_much_memory |= for_data && bytes > self.job.limits.memory_bytes;
        if flags & filter::SHARED_MEMORY != filter::SHARED_MEMORY {
            return true;
        }
        let total = self.shared_bytes.saturating_add(bytes);
        let fits = total <= self.job.limits.memory_bytes;
        self.shared_bytes = if fits { total } else { self.shared_bytes };
        fits
    }

    fn new_folder(&mut self, mode: u64) -> bool {
        self.folders += 1;
        // A compiler with a cache of its own makes a folder for each object.
        (self.folders <= MAX_FOLDERS || !self.job.writable.is_empty())
            && mode as c_int & OWNER_RIGHTS == OWNER_RIGHTS
    }
}

pub fn receive(listener: BorrowedFd<'_>) -> Option<seccomp_notif> {
    // SAFETY: the structure is plain integers, and the kernel wants it zeroed.
    let mut call: seccomp_notif = unsafe { std::mem::zeroed() };
    // SAFETY: this request takes a pointer to exactly this structure.
    (unsafe { ioctl(listener.as_raw_fd(), SECCOMP_IOCTL_NOTIF_RECV, &mut call) } >= 0).then_some(call)
}

fn respond(listener: BorrowedFd<'_>, mut answer: seccomp_notif_resp) {
    // SAFETY: this request takes a pointer to exactly this structure.
    unsafe { ioctl(listener.as_raw_fd(), SECCOMP_IOCTL_NOTIF_SEND, &mut answer) };
}

/// Gives a file to the caller, as `number` if there is one. It needs Linux 5.9.
fn add_file(
    listener: BorrowedFd<'_>,
    id: u64,
    file: BorrowedFd<'_>,
    number: Option<u32>,
) -> std::io::Result<c_int> {
    let flags = number.map_or(0, |_| SECCOMP_ADDFD_FLAG_SETFD as u32);
    let mut request = seccomp_notif_addfd {
        id,
        flags,
        srcfd: file.as_raw_fd() as u32,
        newfd: number.unwrap_or(0),
        newfd_flags: 0,
    };
    // SAFETY: this request takes a pointer to exactly this structure.
    let descriptor = unsafe { ioctl(listener.as_raw_fd(), SECCOMP_IOCTL_NOTIF_ADDFD, &mut request) };
    if descriptor < 0 { Err(std::io::Error::last_os_error()) } else { Ok(descriptor) }
}

/// Gives the caller these as its descriptors 0 to 2, and then lets its call go ahead.
pub fn replace_standard_files(
    listener: BorrowedFd<'_>,
    call: &seccomp_notif,
    files: [BorrowedFd<'_>; 3],
) -> std::io::Result<()> {
    for (file, number) in files.into_iter().zip(0..) {
        add_file(listener, call.id, file, Some(number))?;
    }
    respond(
        listener,
        seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32 },
    );
    Ok(())
}
