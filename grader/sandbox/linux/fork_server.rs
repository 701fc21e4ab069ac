//! Starting a program once, and having it fork for each case.
//!
//! A server is confined like any program, and runs none of the student's code itself. Jobs share a server only if they
//! have the same sandbox rules and limits, so an interpreter's server can serve a whole class. Its standard input is a
//! socket, on which it does this for ever:
//!
//! 1. It reads a byte, and forks.
//! 2. The child reads the case's own variables and arguments, so the server never holds anything of a case.
//!    An interpreter's child also sets its limit on a file's size, which depends on what its folder holds.
//! 3. The child calls `setpgid`. That call comes to the spawner, which swaps the child's standard files for the case's.
//! 4. Once the child has ended, the server reads another byte, reaps the child, and writes its status, microseconds of CPU and peak KiB.

use std::ffi::{OsString, c_long};
use std::io::{Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::event::PollFlags;
use rustix::process::{self, Pid, Resource, Rlimit, Signal};

use super::child::{Started, Starter};
use super::pipes::Pipes;
use super::poll::wait;
use super::reap::{Reaped, ending_of, reap};
use super::supervise::Supervisor;
use super::{files, limits, listener};
use crate::sandbox::job::{Forking, Job, Role};

/// Variables whose names start with this may differ from case to case.
const OUR_PREFIX: &str = "FAIRDICE_";
/// This variable gives an interpreter's child its limit on a file's size.
const FILE_LIMIT_VARIABLE: &str = "FAIRDICE_FILE_BYTES";
const KEPT_SERVERS: usize = 8;
/// A server's own CPU time is looked at after this many forks.
const FORKS_BETWEEN_LOOKS: usize = 20;
/// A server is replaced once it has less CPU time left than this, which is far more than it uses between two looks.
const SPARE_CPU: Duration = Duration::from_millis(750);
/// How long a server may stay silent after it is asked to fork.
const PATIENCE: Duration = Duration::from_secs(10);
/// The byte that tells a server to take its next step. Its value means nothing.
const GO_ON: u8 = 0;

/// What a server and a case must agree in.
#[derive(PartialEq)]
struct Identity {
    words: Vec<OsString>,
    reach: files::Reach,
    /// The number of the working folder, which may have been removed and made anew under its name.
    working: u64,
    rlimits: Vec<(Resource, Rlimit)>,
}

pub struct ForkServer {
    pid: Pid,
    listener: OwnedFd,
    control: UnixStream,
    forks: usize,
    /// The kernel's limit on the server's own CPU time, which is that of one case.
    cpu_limit: Duration,
    /// Whether the server must be replaced before the next fork.
    is_worn_out: bool,
}

/// The servers that are kept, with the most recently used last.
#[derive(Default)]
pub struct ForkServers(Vec<Kept>);

struct Kept {
    identity: Identity,
    /// This is `None` for a program that would not serve, so that it is not tried again.
    server: Option<ForkServer>,
}

/// A job, divided into what its server is started with and what is sent for the one case.
struct Split<'a> {
    server_args: &'a [OsString],
    server_env: Vec<(String, OsString)>,
    case_args: &'a [OsString],
    case_env: Vec<(String, OsString)>,
    child_limits_files: bool,
}

impl<'a> Split<'a> {
    /// Returns `None` if the job may not be forked.
    fn of(job: &'a Job) -> Option<Self> {
        let fixed_count = match job.forking {
            Forking::AfterArguments(count) => count,
            Forking::WithoutArguments if job.args.is_empty() && job.role == Role::Program => 0,
            _ => return None,
        };
        let (server_args, case_args) = job.args.split_at_checked(fixed_count)?;
        let (mut case_env, server_env): (Vec<_>, Vec<_>) = job
            .env
            .iter()
            .cloned()
            .partition(|(name, _)| name.starts_with(OUR_PREFIX));
        let child_limits_files = matches!(job.forking, Forking::AfterArguments(_));
        if child_limits_files {
            let bytes = limits::file_backstop(job).to_string();
            case_env.push((FILE_LIMIT_VARIABLE.to_owned(), bytes.into()));
        }
        Some(Self {
            server_args,
            server_env,
            case_args,
            case_env,
            child_limits_files,
        })
    }

    fn identity(&self, job: &Job, folder: &Path) -> Option<Identity> {
        let mut words: Vec<_> = self.server_env.iter().map(assignment).collect();
        words.extend_from_slice(self.server_args);
        let mut rlimits = limits::rlimits(job);
        if self.child_limits_files {
            rlimits.retain(|(resource, _)| *resource != Resource::Fsize);
        }
        Some(Identity {
            words,
            reach: files::Reach::of(job, folder),
            working: folder.join(&job.working).metadata().ok()?.ino(),
            rlimits,
        })
    }

    /// Makes the job that starts the program as a server.
    fn server_job(&self, job: &Job) -> Job {
        let mut env = self.server_env.clone();
        env.push((format!("{OUR_PREFIX}SERVE"), "1".into()));
        let mut server_job = Job {
            args: self.server_args.to_vec(),
            env,
            ..job.clone()
        };
        if self.child_limits_files {
            server_job.limits.file_bytes = u64::MAX;
        }
        server_job
    }

    /// Encodes what the child reads: the case's variables, an empty word and its arguments, each ended by a NUL.
    fn request(&self) -> Vec<u8> {
        let mut words: Vec<_> = self.case_env.iter().map(assignment).collect();
        words.push(OsString::new());
        words.extend_from_slice(self.case_args);
        let mut request = Vec::new();
        for word in words {
            request.extend_from_slice(word.as_bytes());
            request.push(0);
        }
        request
    }
}

/// Writes a variable as `NAME=value`.
fn assignment((name, value): &(String, OsString)) -> OsString {
    OsString::from_iter([name.as_ref(), "=".as_ref(), value.as_os_str()])
}

impl ForkServers {
    /// Starts `job` as the child of a server. Returns `None` if the job must be started plainly.
    pub fn fork(
        &mut self,
        starter: &mut Starter,
        job: &Job,
        folder: &Path,
    ) -> Option<(Started, &mut ForkServer)> {
        let split = Split::of(job)?;
        let identity = split.identity(job, folder)?;
        self.0.retain(|kept| {
            !kept
                .server
                .as_ref()
                .is_some_and(|server| server.is_worn_out)
        });
        let server = match self.0.iter().position(|kept| kept.identity == identity) {
            Some(index) => self.0.remove(index).server,
            None => ForkServer::start(starter, &split.server_job(job), folder).ok(),
        };
        while self.0.len() >= KEPT_SERVERS {
            self.0.remove(0);
        }
        self.0.push(Kept { identity, server });

        let kept = self.0.last_mut()?;
        let forked = kept.server.as_mut()?.fork(job, folder, &split.request());
        let Ok(started) = forked else {
            kept.server = None;
            return None;
        };
        Some((started, kept.server.as_mut()?))
    }
}

impl ForkServer {
    fn is_near_cpu_limit(&self) -> bool {
        let process = procfs::process::Process::new(self.pid.as_raw_pid());
        let Ok(stat) = process.and_then(|process| process.stat()) else {
            return true;
        };
        let seconds = (stat.utime + stat.stime) as f64 / procfs::ticks_per_second() as f64;
        Duration::from_secs_f64(seconds) + SPARE_CPU > self.cpu_limit
    }

    fn start(starter: &mut Starter, job: &Job, folder: &Path) -> Result<Self> {
        ensure!(
            starter.supervises(),
            "there is no way to hand a child its files"
        );
        let (control, theirs) = UnixStream::pair()?;
        // A runtime decides as it starts whether its streams can seek, so the server's are of the kind that a case's are.
        let (_, output) = std::io::pipe()?;
        let (pid, listener) = starter.start_with(
            job,
            folder,
            [theirs.as_fd(), output.as_fd(), output.as_fd()],
        )?;
        Ok(Self {
            pid,
            listener: listener.context("there is no listener")?,
            control,
            forks: 0,
            cpu_limit: limits::cpu_backstop(job),
            is_worn_out: false,
        })
    }

    /// Asks for a child, and answers the server's calls until that child is ready for its standard files.
    fn fork(&mut self, job: &Job, folder: &Path, request: &[u8]) -> Result<Started> {
        self.forks += 1;
        let mut message = vec![GO_ON];
        message.extend(u32::try_from(request.len())?.to_be_bytes());
        message.extend_from_slice(request);
        self.control.write_all(&message)?;

        let (pipes, outputs) = Pipes::new(job)?;
        let mut supervisor = Supervisor::new(job, folder, self.pid);
        let calls = self.listener.as_fd();
        loop {
            let [called, ended] = wait([Some(calls), Some(self.control.as_fd())], None, PATIENCE)?;
            ensure!(
                called.contains(PollFlags::IN) && ended.is_empty(),
                "it does not serve"
            );
            let Some(call) = listener::receive(calls) else {
                continue;
            };
            if c_long::from(call.data.nr) == libc::SYS_setpgid {
                listener::replace_standard_files(calls, &call, pipes.standard_files(&outputs))?;
                let pid = Pid::from_raw(call.pid as i32).context("the child has no id")?;
                return Ok(Started {
                    pid,
                    listener: Some(self.listener.try_clone()?),
                    pipes,
                });
            }
            supervisor.answer_call(calls, &call);
        }
    }

    /// Waits for the child, which has ended or been killed.
    pub fn reap(&mut self) -> Result<Reaped> {
        let mut fields = [[0; 8]; 3];
        // The server counts as worn out until it has answered, so that it is replaced if it does not.
        self.is_worn_out = true;
        self.control
            .write_all(&[GO_ON])
            .context("the fork server is gone")?;
        self.control
            .read_exact(fields.as_flattened_mut())
            .context("the fork server is gone")?;
        // The first look is after the first fork, since the server's start may have taken most of its time.
        let is_time_to_look = self.forks % FORKS_BETWEEN_LOOKS == 1;
        self.is_worn_out = is_time_to_look && self.is_near_cpu_limit();
        let [status, microseconds, kibibytes] = fields.map(u64::from_ne_bytes);
        Ok(Reaped {
            ending: ending_of(status as i32),
            cpu: Duration::from_micros(microseconds),
            peak_memory_bytes: kibibytes << 10,
        })
    }
}

impl Drop for ForkServer {
    fn drop(&mut self) {
        let _ = process::kill_process_group(self.pid, Signal::KILL);
        reap(self.pid);
    }
}
