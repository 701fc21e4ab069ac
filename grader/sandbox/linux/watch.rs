//! One run from start to end: feed it, drain it, hold it to its limits, and leave nothing behind.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rustix::event::PollFlags;
use rustix::io::{ioctl_fionbio, ioctl_fionread};
use rustix::process::{self, Pid, PidfdFlags, Signal, WaitId, WaitIdOptions};

use super::child::{Started, Starter};
use super::fork_server::{ForkServer, ForkServers};
use super::limits::Tasks;
use super::poll::wait;
use super::protocol::{Reply, send};
use super::reap::{Reaped, reap};
use super::screen::{self, RunsScreen};
use super::supervise::Supervisor;
use super::terminal::Terminal;
use super::usage::{self, Usage};
use super::{filter, limits, listener};
use crate::model::{Ending, Observation};
use crate::sandbox::job::{Job, Role};
use crate::sandbox::stderr::keep_errors;

/// How often a run's usage is looked at.
const TICK: Duration = Duration::from_millis(10);
const COMPILER_TICK: Duration = Duration::from_millis(100);
const READ_BYTES: usize = 32 << 10;

/// This many reads empty any pipe, and bound the time spent on a writer that got away.
const MAX_READS_IN_A_ROW: usize = 512;

/// Most runs end sooner than this with all their output in the pipe, so we don't wake for each line.
const QUIET_START: Duration = Duration::from_millis(2);

/// Runs `job` to its end. The output goes to `replies` as it comes, and the run stops if `grader` hangs up.
pub fn run(
    starter: &mut Starter,
    servers: &mut ForkServers,
    job: &Job,
    folder: &Path,
    grader: BorrowedFd<'_>,
    replies: &mut impl Write,
) -> Result<Observation> {
    let job = &*screen::with_display(job, starter);
    let (started, server) = match servers.fork(starter, job, folder) {
        Some((started, server)) => (started, Some(server)),
        None => (starter.start(job, folder)?, None),
    };
    let Started {
        pid,
        listener,
        pipes,
    } = started;
    let mut watch = Watch {
        job,
        folder,
        pid,
        supervisor: Supervisor::new(job, folder, pid),
        screen: RunsScreen::new(starter, job, folder),
        was_over_memory: false,
        terminal: pipes.terminal,
        sees_reads: listener.is_some(),
        was_asleep: false,
        is_left_waiting: false,
        stdin: pipes.stdin,
        fed: 0,
        stdout: Some(pipes.stdout),
        stderr: Some(pipes.stderr),
        output_bytes: 0,
        queued: Duration::ZERO,
        replies,
        run: Observation::default(),
    };
    let stopped = watch.until_end(grader, listener.as_ref().map(AsFd::as_fd));
    // The processes are killed and collected even if watching them failed.
    let reaped = kill_and_reap(pid, server)?;
    let broken_limit = stopped?;
    watch.drain_all()?;
    let screen = watch.screen.take();
    let mut observed = watch.into_observation(broken_limit, reaped, &pipes.unread)?;
    if let Some(screen) = screen {
        screen.add_to(&mut observed);
    }
    Ok(observed)
}

/// Kills what is left of the leader's group, and collects how the leader ended and what all of them used.
fn kill_and_reap(leader: Pid, server: Option<&mut ForkServer>) -> Result<Reaped> {
    // The leader is not yet reaped, so this id cannot have passed to another group.
    let _ = process::kill_process_group(leader, Signal::KILL);
    let Some(server) = server else {
        return Ok(reap(leader));
    };
    // A forked leader is its server's child, while its orphans are the spawner's.
    let served = server.reap();
    let orphans = reap(leader);
    let served = served?;
    Ok(Reaped {
        ending: served.ending,
        cpu: served.cpu + orphans.cpu,
        peak_memory_bytes: served.peak_memory_bytes.max(orphans.peak_memory_bytes),
    })
}

/// One running program, and what has been seen of it so far.
struct Watch<'a, W> {
    job: &'a Job,
    folder: &'a Path,
    pid: Pid,
    supervisor: Supervisor<'a>,
    screen: Option<RunsScreen<'a>>,
    terminal: Option<Terminal>,
    /// Each read of the terminal comes to us first.
    sees_reads: bool,
    /// Every thread was asleep at the last look.
    was_asleep: bool,
    /// The program has asked for more input than there is, and its job says to stop it then.
    is_left_waiting: bool,
    stdin: Option<PipeWriter>,
    /// How many bytes of the input have been written.
    fed: usize,
    stdout: Option<PipeReader>,
    stderr: Option<PipeReader>,
    output_bytes: u64,
    /// Time spent waiting for a free core.
    queued: Duration,
    /// The run was over its memory limit at the last look.
    was_over_memory: bool,
    replies: &'a mut W,
    run: Observation,
}

impl<W: Write> Watch<'_, W> {
    /// Serves the program until it ends, which gives `None`, or breaks a limit, which is returned.
    fn until_end(
        &mut self,
        grader: BorrowedFd<'_>,
        mut listener: Option<BorrowedFd<'_>>,
    ) -> Result<Option<Ending>> {
        let started = Instant::now();
        let tick = if self.job.role == Role::Compiler {
            COMPILER_TICK
        } else {
            TICK
        };
        let mut next_look = tick;
        // Before Linux 5.3 there is no such descriptor, and the end is noticed at the next tick.
        let pidfd = process::pidfd_open(self.pid, PidfdFlags::empty()).ok();
        let exit = pidfd.as_ref().map(AsFd::as_fd);
        for pipe in self.pipes().into_iter().flatten() {
            ioctl_fionbio(pipe, true)?;
        }
        self.feed()?;
        loop {
            let is_quiet = started.elapsed() < QUIET_START && self.job.stdin_from.is_none();
            let [stdin, stdout, stderr] = if is_quiet { [None; 3] } else { self.pipes() };
            let wake_at = if is_quiet { QUIET_START } else { next_look };
            let timeout = wake_at.saturating_sub(started.elapsed());
            let screen = self.screen.as_ref().and_then(RunsScreen::servers_calls);
            let [
                on_grader,
                on_listener,
                on_exit,
                on_stdout,
                on_stderr,
                on_screen,
            ] = wait(
                [Some(grader), listener, exit, stdout, stderr, screen],
                stdin,
                timeout,
            )?;
            ensure!(on_grader.is_empty(), "interrupted");
            if on_listener.contains(PollFlags::IN)
                && let Some(listener) = listener
            {
                self.answer(listener)?;
            }
            if let Some(screen) = &mut self.screen {
                screen.serve_server(on_screen);
            }
            // The listener hangs up while the program is still exiting, and polling it then would spin.
            if on_listener.contains(PollFlags::HUP) {
                listener = None;
            }
            let has_exited = if exit.is_some() {
                !on_exit.is_empty()
            } else {
                self.has_exited()?
            };
            if has_exited {
                return Ok(None);
            }
            self.feed()?;
            if !on_stdout.is_empty() || !on_stderr.is_empty() {
                self.drain()?;
            }
            if self.output_bytes > self.job.limits.output_bytes {
                return Ok(Some(Ending::OutputLimit));
            }
            if started.elapsed() >= next_look {
                next_look = started.elapsed() + tick;
                // A command's forks are not heard of, and without a listener nobody's are.
                let hears_of_forks = listener.is_some() && self.job.role != Role::Tools;
                let usage = if hears_of_forks && self.supervisor.started_tasks == Tasks::One {
                    usage::of_process(self.pid)
                } else {
                    usage::of_group(self.pid)
                };
                let mut elapsed = started.elapsed();
                if let Some(screen) = &mut self.screen {
                    if let Some(limit) = screen.look(&usage) {
                        return Ok(Some(limit));
                    }
                    elapsed = elapsed.saturating_sub(screen.time_lost());
                }
                if let Some(limit) = self.broken_limit(&usage, elapsed) {
                    return Ok(Some(limit));
                }
                self.type_if_asleep(&usage)?;
            }
            if self.is_left_waiting {
                return Ok(Some(Ending::Exited(0)));
            }
        }
    }

    /// Asks whether the leader has ended, without reaping it.
    fn has_exited(&self) -> Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(process::waitid(WaitId::Pid(self.pid), options)?.is_some())
    }

    /// Sums up a run that is over. `unread` is the program's end of its input.
    fn into_observation(
        self,
        broken_limit: Option<Ending>,
        reaped: Reaped,
        unread: &PipeReader,
    ) -> Result<Observation> {
        let cpu = reaped.cpu.max(self.run.cpu);
        let nearly_the_stack = limits::stack_bytes(self.job) / 20 * 19;
        let segfault = Ending::Signalled(libc::SIGSEGV);
        let overflowed_stack = self.run.overflowed_stack
            || (reaped.ending == segfault && reaped.peak_memory_bytes >= nearly_the_stack);
        // Limits come before signals, because enforcing one also looks like a kill.
        let ending = if overflowed_stack {
            segfault
        } else if let Some(limit) = broken_limit {
            limit
        } else {
            self.limit_broken_unseen(&reaped, cpu)
                .unwrap_or(reaped.ending)
        };
        Ok(Observation {
            ending,
            cpu,
            asked_too_much_memory: self.supervisor.asked_too_much_memory,
            overflowed_stack,
            host_fault: limits::host_fault(
                self.job,
                self.folder,
                ending,
                self.supervisor.started_tasks,
            ),
            refused: self.supervisor.refused,
            turns: self
                .terminal
                .map(|terminal| terminal.turns)
                .unwrap_or_default(),
            ignored_input: self.fed > 0 && ioctl_fionread(unread)? == self.fed as u64,
            ..self.run
        })
    }

    /// Finds a limit that a program broke between two looks, and before it ended by itself.
    fn limit_broken_unseen(&self, reaped: &Reaped, cpu: Duration) -> Option<Ending> {
        let limits = &self.job.limits;
        if self.output_bytes > limits.output_bytes {
            Some(Ending::OutputLimit)
        } else if reaped.peak_memory_bytes > limits.memory_bytes {
            Some(Ending::MemoryLimit)
        } else if cpu > limits.cpu {
            Some(Ending::CpuLimit)
        } else if reaped.ending == Ending::Signalled(libc::SIGXFSZ)
            || usage::folder_bytes(self.folder) > limits.file_bytes
        {
            Some(Ending::FileLimit)
        } else {
            None
        }
    }

    /// Answers one supervised call. If it reads the terminal, a line is typed first.
    fn answer(&mut self, listener: BorrowedFd<'_>) -> Result<()> {
        let Some(call) = listener::receive(listener) else {
            return Ok(());
        };
        if let Some(screen) = &mut self.screen
            && screen::is_for_a_screen(&call)
        {
            return screen.answer_program(listener, &call);
        }
        let is_read = filter::READS.contains(&call.data.nr.into());
        if is_read
            && let Some(terminal) = &self.terminal
            && terminal.is_open_as(call.pid, call.data.args[0])
        {
            self.type_answer()?;
        }
        // A program that is about to be stopped must not go on to see the end of its input.
        if !self.is_left_waiting {
            self.supervisor.answer_call(listener, &call);
        }
        Ok(())
    }

    /// Types the next line. The output is drained first, since all that was printed so far came before this line.
    fn type_answer(&mut self) -> Result<()> {
        self.drain_all()?;
        let Some(terminal) = &mut self.terminal else {
            return Ok(());
        };
        let printed = self.output_bytes as usize;
        terminal.answer(&self.job.stdin, printed)?;
        if self.job.stops_when_waiting && !self.is_left_waiting {
            self.is_left_waiting = terminal.record_if_ended(printed);
        }
        Ok(())
    }

    /// Types a line for a program that was asleep at two looks in a row. It may be waiting for input without
    /// reading, as `select` does.
    fn type_if_asleep(&mut self, usage: &Usage) -> Result<()> {
        let Some(terminal) = &mut self.terminal else {
            return Ok(());
        };
        let is_asleep = usage.is_asleep();
        let slept_through = self.was_asleep && is_asleep;
        self.was_asleep = is_asleep;
        if !slept_through {
            return Ok(());
        }
        if self.sees_reads {
            terminal.type_ahead(&self.job.stdin)
        } else {
            self.type_answer()
        }
    }

    /// Lists the spawner's ends of the input, the output and the errors. Each is `None` once it has closed.
    fn pipes(&self) -> [Option<BorrowedFd<'_>>; 3] {
        [
            self.stdin.as_ref().map(AsFd::as_fd),
            self.stdout.as_ref().map(AsFd::as_fd),
            self.stderr.as_ref().map(AsFd::as_fd),
        ]
    }

    /// Records one look at the running program, and returns the limit that it has broken, if any.
    fn broken_limit(&mut self, usage: &Usage, elapsed: Duration) -> Option<Ending> {
        let limits = &self.job.limits;
        let nameless_bytes = usage
            .deleted_file_bytes
            .max(self.supervisor.shared_files.bytes());
        self.run.cpu = self.run.cpu.max(usage.cpu);
        self.queued = self.queued.max(usage.queued);
        let is_alone = usage.processes.len() == 1;
        let is_over = usage.memory_bytes > limits.memory_bytes
            && (is_alone || usage.distinct_memory_bytes() > limits.memory_bytes);
        // A process that ends between two readings shifts the others' shares, so several get a second look.
        let was_over = std::mem::replace(&mut self.was_over_memory, is_over);
        let most_tasks = self.supervisor.most_tasks();
        if self.job.role == Role::Tools && usage.tasks > most_tasks {
            self.supervisor
                .refused
                .insert(format!("more than {most_tasks} processes and threads"));
            Some(Ending::Signalled(libc::SIGKILL))
        } else if is_over && (is_alone || was_over) {
            let most_of_the_memory = limits.memory_bytes / 10 * 9;
            self.run.overflowed_stack = usage.stack_bytes > most_of_the_memory;
            Some(Ending::MemoryLimit)
        } else if usage::folder_bytes(self.folder) + nameless_bytes > limits.file_bytes {
            Some(Ending::FileLimit)
        } else if self.run.cpu > limits.cpu {
            Some(Ending::CpuLimit)
        } else if elapsed.saturating_sub(self.queued) > limits.wall {
            Some(Ending::WallLimit)
        } else {
            None
        }
    }

    /// Writes as much input as the pipe takes, and closes the pipe after the last byte.
    fn feed(&mut self) -> io::Result<()> {
        if let Some(pipe) = &mut self.stdin {
            self.fed += unless_blocked(pipe.write(&self.job.stdin[self.fed..]))?.unwrap_or(0);
        }
        if self.fed == self.job.stdin.len() {
            self.stdin = None;
        }
        Ok(())
    }

    /// Reads the output pipes until they are empty or the output is over its limit.
    fn drain_all(&mut self) -> Result<()> {
        for _ in 0..MAX_READS_IN_A_ROW {
            if self.output_bytes > self.job.limits.output_bytes || !self.drain()? {
                break;
            }
        }
        Ok(())
    }

    /// Reads once from each output pipe, and says whether there was anything.
    fn drain(&mut self) -> Result<bool> {
        let mut buffer = [0; READ_BYTES];
        let was_open = self.stdout.is_some();
        let output = read_some(&mut self.stdout, &mut buffer)?;
        if was_open && self.stdout.is_none() && self.job.stdin_from.is_some() {
            send(self.replies, &Reply::Closed)?;
            self.replies.flush()?;
        }
        if output > 0 {
            self.output_bytes += output as u64;
            send(self.replies, &Reply::Output(output as u32))?;
            self.replies.write_all(&buffer[..output])?;
            if self.job.stdin_from.is_some() {
                self.replies.flush()?;
            }
        }
        let errors = read_some(&mut self.stderr, &mut buffer)?;
        keep_errors(&mut self.run.stderr, &buffer[..errors]);
        Ok(output + errors > 0)
    }
}

/// Turns the error of a read or write that would have blocked into `None`.
fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        other => other.map(Some),
    }
}

/// Reads what is waiting in `pipe` and returns its length. The pipe is closed at its end.
fn read_some(pipe: &mut Option<PipeReader>, buffer: &mut [u8]) -> io::Result<usize> {
    let Some(open) = pipe else { return Ok(0) };
    let read = unless_blocked(open.read(buffer))?;
    if read == Some(0) {
        *pipe = None;
    }
    Ok(read.unwrap_or(0))
}
