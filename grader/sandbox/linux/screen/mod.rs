//! A screen that one run has to itself.
//!
//! The screen is an Xvfb, which is confined like any program. Neither it nor the program ever has a socket with an
//! address. The spawner makes a pair of sockets, and hands one end to the program as the result of its `connect`, and
//! the other to Xvfb as the result of its `accept`. So nothing else can reach this screen, and the program can reach no other.

mod pauses;
mod server;
mod viewer;

use std::borrow::Cow;
use std::ffi::{c_int, c_long};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use libc::seccomp_notif;
use rustix::event::PollFlags;

use self::pauses::{Pauses, is_in_plain_sleep};
use self::server::Server;
use self::viewer::Viewer;
use super::child::Starter;
use super::listener::{Answer, Place, add_file, respond};
use super::stand_ins::path_at;
use super::usage::Usage;
use crate::model::{Ending, Observation};
use crate::sandbox::graphics::WINDOW_FILE;
use crate::sandbox::job::{Job, NO_SCREEN_SERVER};

/// Every run's screen has this name, which leads nowhere outside the run.
const DISPLAY: &str = ":0";
const SOCKET_NAME: &str = ".X11-unix/X0";
/// In a socket's address, the name starts after the family and one byte, which is NUL if the name is no file's.
const NAME_OFFSET: u64 = 3;
/// A person would close the windows of a program that has done nothing for this long.
const PATIENCE: Duration = Duration::from_secs(2);
/// A runtime's own timers take less than this of CPU time in that while.
const IDLE_CPU: Duration = Duration::from_millis(30);

/// Returns `job` with the name of its screen in its environment, if it is to have one and can.
pub fn with_display<'j>(job: &'j Job, starter: &Starter) -> Cow<'j, Job> {
    if job.screen.is_none() || !starter.supervises() {
        return Cow::Borrowed(job);
    }
    let mut job = job.clone();
    job.env.push(("DISPLAY".into(), DISPLAY.into()));
    Cow::Owned(job)
}

/// Whether a program's call may be a step on its way to its screen. A command's TCP has been dealt with before this.
pub fn is_for_a_screen(call: &seccomp_notif) -> bool {
    let number = c_long::from(call.data.nr);
    let is_local = call.data.args[0] as c_int == libc::AF_UNIX;
    number == libc::SYS_connect || (number == libc::SYS_socket && is_local)
}

pub struct RunsScreen<'a> {
    starter: &'a mut Starter,
    job: &'a Job,
    folder: &'a Path,
    /// The viewer and its server are started when the program first connects.
    viewer: Option<Viewer>,
    /// A program may wipe its window as it closes it, so the picture is taken before that.
    picture_before_closing: Option<Vec<u8>>,
    /// Time that the program spent waiting for the screen to start, or for its windows to be closed.
    waited: Duration,
    pauses: Pauses,
    quiet: Option<QuietSpell>,
    has_closed_windows: bool,
}

/// A stretch of time in which the program has done next to nothing.
struct QuietSpell {
    start: Instant,
    cpu_at_start: Duration,
    /// The server wakes for each thing that is drawn, however little CPU time that takes.
    servers_work: u64,
}

impl<'a> RunsScreen<'a> {
    /// Returns `None` for a job that is to have no screen.
    pub fn new(starter: &'a mut Starter, job: &'a Job, folder: &'a Path) -> Option<Self> {
        job.screen.as_ref()?;
        Some(Self {
            starter,
            job,
            folder,
            viewer: None,
            picture_before_closing: None,
            waited: Duration::ZERO,
            pauses: Pauses::default(),
            quiet: None,
            has_closed_windows: false,
        })
    }

    /// Answers a call for which `is_for_a_screen` holds. An error is the machine's fault.
    pub fn answer_program(&mut self, listener: BorrowedFd<'_>, call: &seccomp_notif) -> Result<()> {
        let [descriptor, address, ..] = call.data.args;
        let answer = if c_long::from(call.data.nr) == libc::SYS_socket {
            // This socket leads nowhere. It only holds a descriptor's number until the program connects.
            let (placeholder, _) = UnixStream::pair()?;
            let added = add_file(listener, call.id, placeholder.as_fd(), Place::Any);
            added.map_or(Answer::Fail(libc::EMFILE), Answer::Return)
        } else if path_at(call.pid, address.wrapping_add(NAME_OFFSET)).ends_with(SOCKET_NAME) {
            self.connect(listener, call.id, descriptor as u32)?
        } else {
            Answer::Fail(libc::ENOENT)
        };
        respond(listener, call.id, answer);
        Ok(())
    }

    /// Puts a connection to the screen in the place of the caller's `descriptor`.
    fn connect(
        &mut self,
        listener: BorrowedFd<'_>,
        call_id: u64,
        descriptor: u32,
    ) -> Result<Answer> {
        let viewer = match &mut self.viewer {
            Some(viewer) => viewer,
            None => {
                let viewer = self
                    .start()
                    .context("the program opens a window, and cannot have a screen")?;
                self.viewer.insert(viewer)
            }
        };
        let Ok(connection) = viewer.server.connect() else {
            return Ok(Answer::Fail(libc::ECONNREFUSED));
        };
        Ok(
            match add_file(listener, call_id, connection.as_fd(), Place::At(descriptor)) {
                Ok(_) => Answer::Return(0),
                Err(_) => Answer::Fail(libc::EBADF),
            },
        )
    }

    fn start(&mut self) -> Result<Viewer> {
        let clock = Instant::now();
        let program = self
            .job
            .screen
            .as_ref()
            .and_then(|screen| screen.server.as_deref());
        let program = program.context(NO_SCREEN_SERVER)?;
        let server = Server::start(self.starter, program, self.job, self.folder)?;
        let viewer = Viewer::new(server)?;
        self.waited += clock.elapsed();
        Ok(viewer)
    }

    /// Returns the descriptor on which the server's supervised calls arrive.
    pub fn servers_calls(&self) -> Option<BorrowedFd<'_>> {
        self.viewer.as_ref()?.server.calls()
    }

    /// Deals with the `events` of that descriptor.
    pub fn serve_server(&mut self, events: PollFlags) {
        if let Some(viewer) = &mut self.viewer {
            viewer.server.serve(events);
        }
    }

    /// Returns how much of the time on the clock is not the program's doing.
    pub fn time_lost(&self) -> Duration {
        let Some(viewer) = &self.viewer else {
            return Duration::ZERO;
        };
        let may_still_close = !self.has_closed_windows;
        let patience = if may_still_close {
            PATIENCE
        } else {
            Duration::ZERO
        };
        self.waited + self.pauses.length() + viewer.server.queued + patience
    }

    /// Takes one look at the screen and at the program's `usage`. Returns the limit that the server was made to break, if any.
    pub fn look(&mut self, usage: &Usage) -> Option<Ending> {
        let viewer = self.viewer.as_mut()?;
        if viewer.server.is_over_its_limits() {
            return Some(Ending::MemoryLimit);
        }
        if self.has_closed_windows {
            return None;
        }
        if self.pauses.look(usage) {
            self.quiet = None;
            return None;
        }
        let servers_work = viewer.server.work();
        let goes_on = |quiet: &&QuietSpell| {
            quiet.servers_work == servers_work && usage.cpu <= quiet.cpu_at_start + IDLE_CPU
        };
        let Some(quiet) = self.quiet.as_ref().filter(goes_on) else {
            self.quiet = Some(QuietSpell {
                start: Instant::now(),
                cpu_at_start: usage.cpu,
                servers_work,
            });
            return None;
        };
        if quiet.start.elapsed() >= PATIENCE && usage.is_asleep() && !is_in_plain_sleep(usage) {
            // A program that keeps the screen from answering runs into its own time limit.
            self.picture_before_closing = viewer.picture().unwrap_or_default();
            let _ = viewer.close_windows();
            self.has_closed_windows = true;
            self.waited += quiet.start.elapsed();
        }
        None
    }

    /// Adds the picture of the windows to what was `observed`. The program must have ended.
    pub fn add_to(self, observed: &mut Observation) {
        let Some(mut viewer) = self.viewer else {
            return;
        };
        observed.used_screen = true;
        // A window toolkit tries the network by itself, to look up the machine's name, so the student is not told.
        observed.refused.remove("`socket`");
        if !matches!(observed.ending, Ending::Exited(_) | Ending::Signalled(_)) {
            return;
        }
        let picture = match self.picture_before_closing {
            Some(png) => Ok(Some(png)),
            None => viewer.picture(),
        };
        match picture {
            Ok(Some(png)) => {
                observed.files.insert(WINDOW_FILE.into(), png);
            }
            Ok(None) => {}
            Err(_) => observed.host_fault = Some("its screen stopped working".into()),
        }
    }
}
