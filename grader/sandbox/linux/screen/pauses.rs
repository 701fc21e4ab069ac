//! Telling a pause in an animation from its end.

use std::time::{Duration, Instant};

use procfs::process::{Process, Syscall};

use crate::sandbox::linux::usage::Usage;

/// A shorter wait may be one round of a loop that looks for a click, which would never end.
const SHORTEST_PAUSE: Duration = Duration::from_millis(1500);
/// A program may also wait only to keep its window open, so no more than this is waited out in one run.
const MOST_PAUSED: Duration = Duration::from_secs(10);
/// `futex` has its timeout in this argument.
const TIMEOUT_ARGUMENT: usize = 3;

/// The long waits of a runtime that runs the program in its second thread, and sleeps by waiting with a timeout.
/// The JVM is one.
#[derive(Default)]
pub struct Pauses {
    /// The wait that is under way, and when it was first seen.
    latest: Option<(TimedWait, Instant)>,
    earlier_length: Duration,
}

#[derive(Clone, Copy, PartialEq)]
struct TimedWait {
    thread: i32,
    /// How often the thread has gone to sleep. This tells one wait from the next.
    sleeps: u64,
}

impl Pauses {
    /// Takes one look at the program, and returns whether it is in a pause that is to be waited out.
    pub fn look(&mut self, usage: &Usage) -> bool {
        let wait = usage.processes.iter().find_map(|&pid| timed_wait(pid));
        if wait != self.latest.map(|(latest, _)| latest) {
            self.earlier_length = self.length();
            self.latest = wait.map(|wait| (wait, Instant::now()));
        }
        self.current_length().is_some() && self.length() < MOST_PAUSED
    }

    /// The time that has been waited out so far.
    pub fn length(&self) -> Duration {
        let length = self.earlier_length + self.current_length().unwrap_or_default();
        length.min(MOST_PAUSED)
    }

    fn current_length(&self) -> Option<Duration> {
        let (_, start) = self.latest?;
        Some(start.elapsed()).filter(|&length| length >= SHORTEST_PAUSE)
    }
}

fn timed_wait(pid: i32) -> Option<TimedWait> {
    let process = Process::new(pid).ok()?;
    let thread = process.tasks().ok()?.flatten().nth(1)?;
    let Syscall::Blocked {
        syscall_number,
        argument_registers,
        ..
    } = thread.syscall().ok()?
    else {
        return None;
    };
    if syscall_number != libc::SYS_futex || argument_registers[TIMEOUT_ARGUMENT] == 0 {
        return None;
    }
    Some(TimedWait {
        thread: thread.tid,
        sleeps: thread.status().ok()?.voluntary_ctxt_switches?,
    })
}

/// Whether the first thread of one of the program's processes is in a plain `sleep`, which a closed window would not end.
pub fn is_in_plain_sleep(usage: &Usage) -> bool {
    usage.processes.iter().any(|pid| {
        let place = std::fs::read_to_string(format!("/proc/{pid}/wchan"));
        place.is_ok_and(|function| function.contains("nanosleep"))
    })
}
