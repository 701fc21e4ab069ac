//! Receiving and answering system calls on a seccomp listener.

use std::os::fd::{AsRawFd, BorrowedFd};

use libc::{
    O_CLOEXEC, SECCOMP_ADDFD_FLAG_SETFD, SECCOMP_IOCTL_NOTIF_ADDFD, SECCOMP_IOCTL_NOTIF_ID_VALID,
    SECCOMP_IOCTL_NOTIF_RECV, SECCOMP_IOCTL_NOTIF_SEND, SECCOMP_USER_NOTIF_FLAG_CONTINUE, c_int,
    ioctl, seccomp_notif, seccomp_notif_addfd, seccomp_notif_resp,
};
use rustix::io::Errno;

/// What becomes of a waiting call.
pub enum Answer {
    /// The kernel makes the call.
    GoAhead,
    /// The call is not made, and returns this value.
    Return(c_int),
    /// The call is not made, and fails with this error number.
    Fail(c_int),
}

impl From<Errno> for Answer {
    fn from(errno: Errno) -> Self {
        Self::Fail(errno.raw_os_error())
    }
}

/// Takes the next waiting call. Returns `None` if its caller has been killed or interrupted meanwhile.
pub fn receive(listener: BorrowedFd<'_>) -> Option<seccomp_notif> {
    // SAFETY: the structure is plain integers, and the kernel wants it zeroed.
    let mut call: seccomp_notif = unsafe { std::mem::zeroed() };
    // SAFETY: this request takes a pointer to exactly this structure.
    let result = unsafe { ioctl(listener.as_raw_fd(), SECCOMP_IOCTL_NOTIF_RECV, &mut call) };
    if result < 0 { None } else { Some(call) }
}

/// Answers the call with this `id`. The caller may have been killed meanwhile, so an error is ignored.
pub fn respond(listener: BorrowedFd<'_>, id: u64, answer: Answer) {
    let mut response = seccomp_notif_resp {
        id,
        val: 0,
        error: 0,
        flags: 0,
    };
    match answer {
        Answer::GoAhead => response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Answer::Return(value) => response.val = value.into(),
        Answer::Fail(errno) => response.error = -errno,
    }
    // SAFETY: this request takes a pointer to exactly this structure.
    unsafe {
        ioctl(
            listener.as_raw_fd(),
            SECCOMP_IOCTL_NOTIF_SEND,
            &mut response,
        )
    };
}

/// Whether the call with this `id` still waits for its answer.
pub fn is_waiting(listener: BorrowedFd<'_>, id: u64) -> bool {
    // SAFETY: this request takes a pointer to the id.
    unsafe { ioctl(listener.as_raw_fd(), SECCOMP_IOCTL_NOTIF_ID_VALID, &id) == 0 }
}

/// Which descriptor a file is to have in the caller.
#[derive(Clone, Copy)]
pub enum Place {
    Any,
    /// Any descriptor, which is closed when the caller starts another program.
    UntilExec,
    /// This descriptor, in place of the file that has it now.
    At(u32),
}

/// Gives `file` to the caller, and returns its descriptor. This needs Linux 5.9.
pub fn add_file(
    listener: BorrowedFd<'_>,
    id: u64,
    file: BorrowedFd<'_>,
    place: Place,
) -> std::io::Result<c_int> {
    let mut request = seccomp_notif_addfd {
        id,
        flags: 0,
        srcfd: file.as_raw_fd() as u32,
        newfd: 0,
        newfd_flags: 0,
    };
    match place {
        Place::Any => {}
        Place::UntilExec => request.newfd_flags = O_CLOEXEC as u32,
        Place::At(number) => {
            request.flags = SECCOMP_ADDFD_FLAG_SETFD as u32;
            request.newfd = number;
        }
    }
    // SAFETY: this request takes a pointer to exactly this structure.
    let descriptor = unsafe {
        ioctl(
            listener.as_raw_fd(),
            SECCOMP_IOCTL_NOTIF_ADDFD,
            &mut request,
        )
    };
    if descriptor < 0 {
        Err(std::io::Error::last_os_error())
    } else {
        Ok(descriptor)
    }
}

/// Gives the caller these as its descriptors 0 to 2, and then lets its call go ahead.
pub fn replace_standard_files(
    listener: BorrowedFd<'_>,
    call: &seccomp_notif,
    files: [BorrowedFd<'_>; 3],
) -> std::io::Result<()> {
    for (file, number) in files.into_iter().zip(0..) {
        add_file(listener, call.id, file, Place::At(number))?;
    }
    respond(listener, call.id, Answer::GoAhead);
    Ok(())
}
