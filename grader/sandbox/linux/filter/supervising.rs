//! The small filter that each program adds, which hands a few calls to the spawner.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use libc::*;
use seccompiler::BpfProgram;

use super::calls::{ASKED_BY_TOOLS, FORKS, READS, SHARED_MEMORY, SUPERVISED, only_if_supervised};
use crate::sandbox::job::{Job, Role, Streams};
use crate::sandbox::linux::bpf::{self, jump};

/// One request of this size is reported to the spawner, to tell a lack of memory from a crash.
const LARGE_ALLOCATION: u32 = 1 << 30;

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
