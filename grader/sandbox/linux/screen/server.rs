//! One run's Xvfb, and the stand-ins for the calls with which it would reach outside the run.

use std::collections::VecDeque;
use std::ffi::{c_int, c_long};
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use libc::seccomp_notif;
use rustix::event::PollFlags;
use rustix::process::{self, Pid, Signal};

use crate::sandbox::executable::Executable;
use crate::sandbox::graphics::FONT_PATHS;
use crate::sandbox::job::{Job, Limits, Role};
use crate::sandbox::linux::child::Starter;
use crate::sandbox::linux::limits::MAX_TASKS;
use crate::sandbox::linux::listener::{self, Answer, Place, add_file, respond};
use crate::sandbox::linux::poll::wait;
use crate::sandbox::linux::reap::reap;
use crate::sandbox::linux::stand_ins::path_at;
use crate::sandbox::linux::supervise::Supervisor;
use crate::sandbox::linux::usage;
use crate::sandbox::tools::installation;
use crate::support::text::excerpt;

/// With `-displayfd` Xvfb writes no lock file. With `-dumbSched` it has no timer, so that an idle server does no work.
const ARGUMENTS: &str = "-displayfd 1 -screen 0 1280x1024x24 -dpi 96 -nolisten tcp -nolisten unix -listen local \
    -ac -noreset -nocursor -bs -dumbSched -s 0 -extension GLX -extension MIT-SHM";
const START_TIME: Duration = Duration::from_secs(60);
const MEMORY_BYTES: u64 = 512 << 20;
const FILE_BYTES: u64 = 1 << 20;
const MAX_WAITING_CONNECTIONS: usize = 16;
const MAX_QUOTED_BYTES: usize = 400;

pub struct Server {
    pid: Pid,
    job: Job,
    folder: PathBuf,
    /// This is `None` once the server has ended.
    calls: Option<OwnedFd>,
    /// The server takes this for its listening socket. It holds a byte for each connection that is waiting.
    door: UnixStream,
    /// The other end of `door`.
    bell: UnixStream,
    /// The server's ends of the connections that it has yet to accept.
    waiting: VecDeque<UnixStream>,
    /// The server has its keyboard's layout compiled into a folder of the system's. This file takes that one's place.
    keyboard: File,
    errors: File,
    /// Time that it has spent waiting for a free core.
    pub queued: Duration,
}

impl Server {
    /// Starts `program` for the run of `client`, in the same folder.
    pub fn start(
        starter: &mut Starter,
        program: &Path,
        client: &Job,
        folder: &Path,
    ) -> Result<Self> {
        let mut executable = Executable::at(program.to_owned(), Role::Tools);
        executable.args = ARGUMENTS.split_whitespace().map(Into::into).collect();
        executable.readable = installation(program);
        executable.readable.extend(FONT_PATHS.map(PathBuf::from));
        let limits = Limits {
            cpu: client.limits.wall + START_TIME,
            memory_bytes: MEMORY_BYTES,
            file_bytes: FILE_BYTES,
            ..client.limits
        };
        let job = executable.job(b"", limits);

        let (door, bell) = UnixStream::pair()?;
        door.set_nonblocking(true)?;
        bell.set_nonblocking(true)?;
        let keyboard = tempfile::tempfile_in(folder)?;
        let errors = tempfile::tempfile_in(folder)?;
        let null = File::options().read(true).write(true).open("/dev/null")?;
        let standard_files = [null.as_fd(), null.as_fd(), errors.as_fd()];
        let (pid, calls) = starter.start_with(&job, folder, standard_files)?;
        Ok(Self {
            pid,
            job,
            folder: folder.to_owned(),
            calls,
            door,
            bell,
            waiting: VecDeque::new(),
            keyboard,
            errors,
            queued: Duration::ZERO,
        })
    }

    /// Makes a connection, and returns the client's end. It can be written to before the server has accepted it.
    pub fn connect(&mut self) -> Result<UnixStream> {
        ensure!(self.calls.is_some(), "Xvfb has ended");
        ensure!(
            self.waiting.len() < MAX_WAITING_CONNECTIONS,
            "too many connections are waiting"
        );
        let (clients_end, servers_end) = UnixStream::pair()?;
        self.bell.write_all(&[0])?;
        self.waiting.push_back(servers_end);
        Ok(clients_end)
    }

    /// Answers the server's calls until it has started and accepted every connection.
    pub fn wait_until_accepted(&mut self) -> Result<()> {
        let deadline = Instant::now() + START_TIME;
        // Until it is reaped, a process that has ended may keep its listener open.
        let exit = process::pidfd_open(self.pid, process::PidfdFlags::empty())?;
        while !self.waiting.is_empty() {
            let time_left = deadline.checked_duration_since(Instant::now());
            let time_left = time_left.context("Xvfb takes too long to start")?;
            let [on_calls, on_exit] = wait([self.calls(), Some(exit.as_fd())], None, time_left)?;
            if !on_exit.is_empty() {
                bail!("Xvfb did not start: {}", self.complaint()?);
            }
            self.serve(on_calls);
        }
        Ok(())
    }

    fn complaint(&mut self) -> Result<String> {
        let mut said = Vec::new();
        self.errors.rewind()?;
        self.errors.read_to_end(&mut said)?;
        Ok(excerpt(said.trim_ascii(), MAX_QUOTED_BYTES))
    }

    pub fn calls(&self) -> Option<BorrowedFd<'_>> {
        self.calls.as_ref().map(AsFd::as_fd)
    }

    /// Answers one call, if the `events` of `calls` say that one is waiting.
    pub fn serve(&mut self, events: PollFlags) {
        let Some(calls) = self.calls.take() else {
            return;
        };
        if events.contains(PollFlags::IN)
            && let Some(call) = listener::receive(calls.as_fd())
        {
            match self.stand_in(calls.as_fd(), &call) {
                Some(answer) => respond(calls.as_fd(), call.id, answer),
                None => Supervisor::new(&self.job, &self.folder, self.pid)
                    .answer_call(calls.as_fd(), &call),
            }
        }
        if !events.contains(PollFlags::HUP) {
            self.calls = Some(calls);
        }
    }

    /// Returns the answer to a call that needs a stand-in. Any other call is decided as a program's is.
    fn stand_in(&mut self, calls: BorrowedFd<'_>, call: &seccomp_notif) -> Option<Answer> {
        let hand_over = |file: BorrowedFd<'_>| match add_file(calls, call.id, file, Place::Any) {
            Ok(descriptor) => Answer::Return(descriptor),
            Err(_) => Answer::Fail(libc::EMFILE),
        };
        let [first, second, ..] = call.data.args;
        let is_keyboard = |address| path_at(call.pid, address).extension() == Some("xkm".as_ref());
        match c_long::from(call.data.nr) {
            libc::SYS_socket if first as c_int == libc::AF_UNIX => {
                Some(hand_over(self.door.as_fd()))
            }
            // The server takes the ids that it already has before it starts the keyboard's compiler.
            libc::SYS_bind | libc::SYS_listen | libc::SYS_setuid | libc::SYS_setgid => {
                Some(Answer::Return(0))
            }
            libc::SYS_accept => {
                let _ = (&self.door).read(&mut [0]);
                Some(match self.waiting.pop_front() {
                    Some(connection) => hand_over(connection.as_fd()),
                    None => Answer::Fail(libc::EAGAIN),
                })
            }
            libc::SYS_openat if is_keyboard(second) => Some(match (&self.keyboard).rewind() {
                Ok(()) => hand_over(self.keyboard.as_fd()),
                Err(_) => Answer::Fail(libc::EIO),
            }),
            libc::SYS_unlinkat if is_keyboard(second) => Some(Answer::Return(0)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_unlink if is_keyboard(first) => Some(Answer::Return(0)),
            _ => None,
        }
    }

    /// Takes one look at what the server uses. A program can make it take any amount of memory.
    pub fn is_over_its_limits(&mut self) -> bool {
        let usage = usage::of_group(self.pid);
        self.queued = self.queued.max(usage.queued);
        usage.memory_bytes > MEMORY_BYTES || usage.tasks > MAX_TASKS
    }

    /// Returns a number that grows whenever the server does anything.
    pub fn work(&self) -> u64 {
        let status =
            procfs::process::Process::new(self.pid.as_raw_pid()).and_then(|server| server.status());
        let switches = status
            .ok()
            .and_then(|status| status.voluntary_ctxt_switches);
        switches.unwrap_or(0)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = process::kill_process_group(self.pid, Signal::KILL);
        reap(self.pid);
    }
}
