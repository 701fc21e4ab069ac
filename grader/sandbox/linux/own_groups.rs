//! The process groups that a test tool makes, so that it can stop a program with all its children.
//!
//! A run is counted and killed by its one real group, which no process may leave. So the spawner only records who
//! asked for a group, and treats that process and its descendants as the members.

use std::collections::HashSet;
use std::ffi::{c_int, c_long};

use libc::{pid_t, seccomp_notif};
use procfs::process::Process;
use rustix::process::Pid;

use super::listener::Answer;
use super::usage;

pub struct OwnGroups {
    /// The real group of the whole run.
    run: Pid,
    leaders: HashSet<pid_t>,
}

impl OwnGroups {
    pub fn new(run: Pid) -> Self {
        Self {
            run,
            leaders: HashSet::new(),
        }
    }

    /// Returns the answer to a call that makes, names or signals one of these groups, and `None` for any other call.
    pub fn stand_in(&mut self, call: &seccomp_notif) -> Option<Answer> {
        let caller = call.pid as pid_t;
        let [first, second, ..] = call.data.args.map(|argument| argument as c_int);
        let or_caller = |process: pid_t| if process == 0 { caller } else { process };
        match c_long::from(call.data.nr) {
            libc::SYS_setsid => {
                self.leaders.insert(caller);
                Some(Answer::Return(caller))
            }
            libc::SYS_setpgid => {
                let process = or_caller(first);
                let makes_a_group = second == 0 || second == process;
                if !makes_a_group || !usage::is_in(self.run, process) {
                    return None;
                }
                self.leaders.insert(process);
                Some(Answer::Return(0))
            }
            libc::SYS_getpgid => self.leader_of(or_caller(first)).map(Answer::Return),
            libc::SYS_kill if first == 0 => Some(self.signal(self.leader_of(caller)?, second)),
            libc::SYS_kill if first < 0 => {
                let leader = *self.leaders.get(&first.checked_neg()?)?;
                Some(self.signal(leader, second))
            }
            _ => None,
        }
    }

    /// Finds the nearest of `process` and its ancestors that has asked for a group.
    fn leader_of(&self, mut process: pid_t) -> Option<pid_t> {
        while usage::is_in(self.run, process) {
            if self.leaders.contains(&process) {
                return Some(process);
            }
            process = parent_of(process)?;
        }
        None
    }

    /// Sends `signal` to each member of the group that `leader` asked for.
    fn signal(&self, leader: pid_t, signal: c_int) -> Answer {
        // A child whose parent has ended is no longer seen as a member, so all are found before any is signalled.
        let members: Vec<_> = usage::members_of(self.run)
            .filter(|&process| self.leader_of(process) == Some(leader))
            .collect();
        if members.is_empty() {
            return Answer::Fail(libc::ESRCH);
        }
        for member in members {
            // SAFETY: the call takes plain numbers. rustix's wrapper cannot send the signal 0, which only asks.
            unsafe { libc::kill(member, signal) };
        }
        Answer::Return(0)
    }
}

fn parent_of(process: pid_t) -> Option<pid_t> {
    let parent = Process::new(process).ok()?.stat().ok()?.ppid;
    // The id 0 would stand for the spawner itself.
    (parent != 0).then_some(parent)
}
