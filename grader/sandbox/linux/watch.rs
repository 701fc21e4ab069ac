//! Watching one run from its start to its end, and leaving no process behind.
//!
//! One loop waits for all that the run can need. `traffic` moves its bytes, and `meter` holds it to its limits.

use std::io::{PipeReader, Write};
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
use super::meter::Meter;
use super::poll::wait;
use super::reap::{Reaped, reap};
use super::screen::{self, RunsScreen};
use super::supervise::Supervisor;
use super::terminal::Terminal;
use super::traffic::Traffic;
use super::usage::{self, Usage};
use super::{filter, limits, listener};
use crate::model::{Ending, Observation};
use crate::sandbox::job::{Job, Role};

/// How often a run's usage is looked at.
const TICK: Duration = Duration::from_millis(10);
const COMPILER_TICK: Duration = Duration::from_millis(100);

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
        terminal: pipes.terminal,
        sees_reads: listener.is_some(),
        was_asleep: false,
        is_left_waiting: false,
        traffic: Traffic::new(job, pipes.stdin, pipes.stdout, pipes.stderr, replies),
        meter: Meter::new(job, folder),
    };
    let stopped = watch.until_end(grader, listener.as_ref().map(AsFd::as_fd));
    // The processes are killed and collected even if watching them failed.
    let reaped = kill_and_reap(pid, server)?;
    let broken_limit = stopped?;
    watch.traffic.drain_all()?;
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
    traffic: Traffic<'a, W>,
    meter: Meter<'a>,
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
        for pipe in self.traffic.pipes().into_iter().flatten() {
            ioctl_fionbio(pipe, true)?;
        }
        self.traffic.feed()?;
        loop {
            let is_quiet = started.elapsed() < QUIET_START && self.job.stdin_from.is_none();
            let [stdin, stdout, stderr] = if is_quiet {
                [None; 3]
            } else {
                self.traffic.pipes()
            };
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
            self.traffic.feed()?;
            if !on_stdout.is_empty() || !on_stderr.is_empty() {
                self.traffic.drain()?;
            }
            if self.traffic.output_bytes > self.job.limits.output_bytes {
                return Ok(Some(Ending::OutputLimit));
            }
            if started.elapsed() >= next_look {
                next_look = started.elapsed() + tick;
                // The spawner hears of no fork if the role is `Tools`, or if there is no listener.
                let hears_of_forks = listener.is_some() && self.job.role != Role::Tools;
                let usage = if hears_of_forks && self.supervisor.started_tasks == Tasks::One {
                    usage::of_process(self.pid)
                } else {
                    usage::of_group(self.pid)
                };
                if let Some(limit) = self.look(&usage, started.elapsed()) {
                    return Ok(Some(limit));
                }
                self.type_if_asleep(&usage)?;
            }
            if self.is_left_waiting {
                return Ok(Some(Ending::Exited(0)));
            }
        }
    }

    /// Takes one look at the program and its screen, and returns the limit that either has broken, if any.
    fn look(&mut self, usage: &Usage, mut elapsed: Duration) -> Option<Ending> {
        if let Some(screen) = &mut self.screen {
            if let Some(limit) = screen.look(usage) {
                return Some(limit);
            }
            elapsed = elapsed.saturating_sub(screen.time_lost());
        }
        self.meter
            .broken_limit(usage, elapsed, &mut self.supervisor)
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
        let fed = self.traffic.fed;
        let measured = self
            .meter
            .conclude(broken_limit, reaped, self.traffic.output_bytes);
        Ok(Observation {
            stderr: self.traffic.errors,
            asked_too_much_memory: self.supervisor.asked_too_much_memory,
            host_fault: limits::host_fault(
                self.job,
                self.folder,
                measured.ending,
                self.supervisor.started_tasks,
            ),
            refused: self.supervisor.refused,
            turns: self
                .terminal
                .map(|terminal| terminal.turns)
                .unwrap_or_default(),
            ignored_input: fed > 0 && ioctl_fionread(unread)? == fed as u64,
            ..measured
        })
    }

    /// Answers one supervised call. If it reads the terminal, a line is typed first.
    fn answer(&mut self, listener: BorrowedFd<'_>) -> Result<()> {
        let Some(call) = listener::receive(listener) else {
            return Ok(());
        };
        if self.supervisor.stand_in_for_tool(listener, &call) {
            return Ok(());
        }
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
        self.traffic.drain_all()?;
        let Some(terminal) = &mut self.terminal else {
            return Ok(());
        };
        let printed = self.traffic.output_bytes as usize;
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
}
