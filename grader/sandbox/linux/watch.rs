//! One run from start to end: feed it, drain it, hold it to its limits, and leave nothing behind.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, ioctl_fionbio, ioctl_fionread};
use rustix::process::{self, Pid, PidfdFlags, Signal, WaitId, WaitIdOptions};

use super::child::{Started, Starter};
use super::supervise::Supervisor;
use super::{Reply, send, usage};
use crate::model::{Ending, Observation};
use crate::sandbox::linux::child::Pipes;
use crate::sandbox::linux::fork_server::{ForkServer, ForkServers};
use crate::sandbox::linux::reap::{Reaped, reap};
use crate::sandbox::{Job, Role, STDERR_BYTES};

/// Most runs end sooner than this with all their output in the pipe, so we don't wake for each line.
const QUIET_START: Duration = Duration::from_millis(2);

pub fn run(
    starter: &mut Starter,
    servers: &mut ForkServers,
    job: &Job,
    folder: &Path,
    grader: BorrowedFd<'_>,
    replies: &mut impl Write,
) -> Result<Observation> {
    let (started, server) = match servers.fork(starter, job, folder) {
        Some((started, server)) => (started, Some(server)),
        None => (starter.start(job, folder)?, None),
    };
    let Started { pid, listener, pipes: Pipes { stdin, unread, stdout, stderr } } = started;
    let mut watch = Watch {
        job,
        folder,
        pid,
        supervisor: Supervisor::new(job, folder, pid),
        was_over_memory: false,
        stdin,
        fed: 0,
        stdout: Some(stdout),
        stderr: Some(stderr),
        output_bytes: 0,
        queued: Duration::ZERO,
        replies,
        run: Observation::default(),
    };
    let stopped = watch.until_end(grader, listener.as_ref().map(AsFd::as_fd));
    // The leader is not yet reaped, so this id cannot have passed to another group.
    let _ = process::kill_process_group(pid, Signal::KILL);
    let served = server.map(ForkServer::reap).transpose();
    let own = reap(pid);
    let reaped = served?.map_or(own, |first| Reaped {
        cpu: first.cpu + own.cpu,
        peak_memory_bytes: first.peak_memory_bytes.max(own.peak_memory_bytes),
        ..first
    });
    let stopped = stopped?;
    while watch.output_bytes <= job.limits.output_bytes && watch.drain()? {}

    let limits = &job.limits;
    let cpu = reaped.cpu.max(watch.run.cpu);
    let overflowed_stack = watch.run.overflowed_stack
        || reaped.ending == Ending::Signalled(libc::SIGSEGV)
            && reaped.peak_memory_bytes >= super::limits::stack_bytes(job) / 20 * 19;
    // Limits come before signals, because enforcing one also looks like a kill.
    let ending = match stopped {
        _ if overflowed_stack => Ending::Signalled(libc::SIGSEGV),
        Some(limit) => limit,
        None if watch.output_bytes > limits.output_bytes => Ending::OutputLimit,
        None if reaped.peak_memory_bytes > limits.memory_bytes => Ending::MemoryLimit,
        None if cpu > limits.cpu => Ending::CpuLimit,
        None if reaped.ending == Ending::Signalled(libc::SIGXFSZ) => Ending::FileLimit,
        None if usage::folder_bytes(folder) > limits.file_bytes => Ending::FileLimit,
        None => reaped.ending,
    };
    Ok(Observation {
        ending,
        cpu,
        asked_too_much_memory: watch.supervisor.asked_too_much_memory,
        overflowed_stack,
        host_fault: super::limits::host_fault(job, folder, ending, watch.supervisor.forked),
        refused: watch.supervisor.refused,
        ignored_input: watch.fed > 0 && ioctl_fionread(&unread)? == watch.fed as u64,
        ..watch.run
    })
}

struct Watch<'a, W> {
    job: &'a Job,
    folder: &'a Path,
    pid: Pid,
    supervisor: Supervisor<'a>,
    stdin: Option<PipeWriter>,
    fed: usize,
    stdout: Option<PipeReader>,
    stderr: Option<PipeReader>,
    output_bytes: u64,
    /// Time spent waiting for a free core.
    queued: Duration,
    was_over_memory: bool,
    replies: &'a mut W,
    run: Observation,
}

impl<W: Write> Watch<'_, W> {
    /// Returns the limit that the program broke, or `None` when it ended by itself.
    fn until_end(
        &mut self,
        grader: BorrowedFd<'_>,
        mut listener: Option<BorrowedFd<'_>>,
    ) -> Result<Option<Ending>> {
        let started = Instant::now();
        let tick = Duration::from_millis(if self.job.role == Role::Compiler { 100 } else { 10 });
        let mut next_look = tick;
        // Before Linux 5.3 there is no such descriptor, and the end is noticed at the next tick.
        let exit = process::pidfd_open(self.pid, PidfdFlags::empty()).ok();
        for pipe in self.pipes().into_iter().flatten() {
            ioctl_fionbio(pipe, true)?;
        }
        self.feed()?;
        loop {
            let quiet = started.elapsed() < QUIET_START && self.job.stdin_from.is_none();
            let [stdin, stdout, stderr] = if quiet { [None; 3] } else { self.pipes() };
            let timeout = if quiet { QUIET_START } else { next_look }.saturating_sub(started.elapsed());
            let readers = [Some(grader), listener, exit.as_ref().map(AsFd::as_fd), stdout, stderr];
            let events = wait(readers, stdin, timeout)?;
            ensure!(events[0].is_empty(), "interrupted");
            if let Some(listener) = listener.filter(|_| events[1].contains(PollFlags::IN)) {
                self.supervisor.answer(listener);
            }
            // It hangs up while the program is still exiting, and polling it then would spin.
            listener = listener.filter(|_| !events[1].contains(PollFlags::HUP));
            let unreaped = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
            if !events[2].is_empty()
                || exit.is_none() && process::waitid(WaitId::Pid(self.pid), unreaped)?.is_some()
            {
                return Ok(None);
            }
            self.feed()?;
            if !events[3].is_empty() || !events[4].is_empty() {
                self.drain()?;
            }
            if self.output_bytes > self.job.limits.output_bytes {
                return Ok(Some(Ending::OutputLimit));
            }
            if started.elapsed() >= next_look {
                next_look = started.elapsed() + tick;
                if let Some(limit) = self.broken_limit(started.elapsed()) {
                    return Ok(Some(limit));
                }
            }
        }
    }

    fn pipes(&self) -> [Option<BorrowedFd<'_>>; 3] {
        let [stdout, stderr] = [&self.stdout, &self.stderr].map(|pipe| pipe.as_ref().map(AsFd::as_fd));
        [self.stdin.as_ref().map(AsFd::as_fd), stdout, stderr]
    }

    fn broken_limit(&mut self, elapsed: Duration) -> Option<Ending> {
        let (usage, limits) = (usage::of_group(self.pid), &self.job.limits);
        self.run.cpu = self.run.cpu.max(usage.cpu);
        self.queued = self.queued.max(usage.queued);
        let is_alone = usage.processes.len() == 1;
        let is_over = usage.memory_bytes > limits.memory_bytes
            && (is_alone || usage.distinct_memory_bytes() > limits.memory_bytes);
        // A process that ends between two readings shifts the others' shares, so several get a second look.
        let was_over = std::mem::replace(&mut self.was_over_memory, is_over);
        if is_over && (is_alone || was_over) {
            self.run.overflowed_stack = usage.stack_bytes > limits.memory_bytes / 10 * 9;
            Some(Ending::MemoryLimit)
        } else if usage::folder_bytes(self.folder) + usage.deleted_file_bytes > limits.file_bytes {
            Some(Ending::FileLimit)
        } else if self.run.cpu > limits.cpu {
            Some(Ending::CpuLimit)
        } else {
            (elapsed.saturating_sub(self.queued) > limits.wall).then_some(Ending::WallLimit)
        }
    }

    fn feed(&mut self) -> io::Result<()> {
        if let Some(pipe) = &mut self.stdin {
            self.fed += unless_blocked(pipe.write(&self.job.stdin[self.fed..]))?.unwrap_or(0);
        }
        if self.fed == self.job.stdin.len() {
            self.stdin = None;
        }
        Ok(())
    }

    /// Reads once from each output pipe, and says whether there was anything.
    fn drain(&mut self) -> Result<bool> {
        let mut buffer = [0; 32 << 10];
        let output = read_some(&mut self.stdout, &mut buffer)?;
        if output > 0 {
            self.output_bytes += output as u64;
            send(self.replies, &Reply::Output(output as u32))?;
            self.replies.write_all(&buffer[..output])?;
            if self.job.stdin_from.is_some() {
                self.replies.flush()?;
            }
        }
        let errors = read_some(&mut self.stderr, &mut buffer)?;
        let kept = errors.min(STDERR_BYTES - self.run.stderr.len());
        self.run.stderr.extend_from_slice(&buffer[..kept]);
        Ok(output + kept > 0)
    }
}

fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        other => other.map(Some),
    }
}

fn read_some(pipe: &mut Option<PipeReader>, buffer: &mut [u8]) -> io::Result<usize> {
    let Some(open) = pipe else { return Ok(0) };
    let read = unless_blocked(open.read(buffer))?;
    if read == Some(0) {
        *pipe = None;
    }
    Ok(read.unwrap_or(0))
}

/// Sleeps until something is ready, and returns the events of each reader.
pub fn wait<const N: usize>(
    readers: [Option<BorrowedFd<'_>>; N],
    writer: Option<BorrowedFd<'_>>,
    timeout: Duration,
) -> Result<[PollFlags; N]> {
    let reading = readers.into_iter().flatten().map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
    let mut polled: Vec<_> =
        reading.chain(writer.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::OUT))).collect();
    match poll(&mut polled, Some(&timeout.try_into()?)) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let mut events = polled.iter().map(PollFd::revents);
    Ok(readers.map(|reader| reader.and_then(|_| events.next()).unwrap_or(PollFlags::empty())))
}
