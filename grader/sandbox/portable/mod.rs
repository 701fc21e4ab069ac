//! Running a program under limits but without a sandbox, on macOS and Windows. Linux compiles this for its tests.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
mod typist;
mod usage;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, channel, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use self::platform::Family;
use self::typist::Typist;
use super::conversation::Talk;
use super::interrupt::{ensure_not_interrupted, interrupted};
use super::job::{Confinement, Job, Limits, Protections, Role, Streams, TOKEN_VARIABLE};
use super::stderr::keep_errors;
use crate::model::{Ending, Observation};
use crate::support::text::without_crlf;

/// How many pieces of output may wait to be collected before the program is made to wait.
const QUEUED_PIECES: usize = 16;
const PIECE_BYTES: usize = 64 << 10;

const TICK: Duration = Duration::from_millis(1);
/// How long a program's pipes may stay open after it is killed. A process that got away could hold them for ever.
const DRAIN: Duration = Duration::from_secs(2);

pub struct Launcher {
    scratch: PathBuf,
    pub protections: Protections,
}

/// Bytes that came from one of the program's pipes. An empty piece says that the pipe has closed.
enum Piece {
    Output(Vec<u8>),
    Errors(Vec<u8>),
}

impl Launcher {
    pub fn start(scratch: &Path, _: Confinement) -> Result<Self> {
        Ok(Self {
            scratch: scratch.to_owned(),
            protections: Protections::default(),
        })
    }

    pub fn is_alive(&mut self) -> bool {
        true
    }

    pub fn run(&mut self, job: &Job, talk: Option<Talk<'_>>) -> Result<Observation> {
        let fresh = tempfile::tempdir_in(&self.scratch)?;
        let folder = job.folder.as_deref().unwrap_or(fresh.path());
        let mut family = Family::spawn(&mut command(job, folder), job)
            .with_context(|| format!("cannot start {}", job.program.display()))?;
        let started = Instant::now();
        let child = &mut family.leader;
        let stdin = child.stdin.take().context("the program has no pipes")?;
        let stdout = child.stdout.take().context("the program has no pipes")?;
        let stderr = child.stderr.take().context("the program has no pipes")?;

        let (hears, says) = talk.map(|talk| (talk.hears, talk.says)).unzip();
        let mut typist = None;
        if job.streams == Streams::Pipes {
            feed(stdin, job.stdin.clone(), hears);
        } else {
            let (keys, typed) = channel();
            typist = Some(Typist::new(job, keys));
            feed(stdin, Vec::new(), Some(typed));
        }
        let (sender, pieces) = sync_channel(QUEUED_PIECES);
        forward(stdout, Piece::Output, sender.clone());
        forward(stderr, Piece::Errors, sender);

        let mut watch = Watch {
            limits: &job.limits,
            role: job.role,
            started,
            pieces,
            says,
            typist,
            run: Observation::default(),
        };
        watch.run.ending = watch.until_end(&mut family)?;
        // Dropping the family kills whatever is left of it.
        drop(family);
        watch.drain();
        if watch.is_over_output() {
            watch.run.ending = Ending::OutputLimit;
        }
        let mut run = watch.run;
        if cfg!(windows) {
            undo_crlf(&mut run);
        }
        ensure_not_interrupted()?;
        Ok(run)
    }
}

/// Passes on what the program prints in a conversation.
type Says<'a> = &'a mut (dyn FnMut(&[u8]) + Send);

/// One running program, and what has been seen of it so far.
struct Watch<'job, 'talk> {
    limits: &'job Limits,
    role: Role,
    started: Instant,
    pieces: Receiver<Piece>,
    says: Option<Says<'talk>>,
    typist: Option<Typist<'job>>,
    run: Observation,
}

impl Watch<'_, '_> {
    /// Collects output until the program ends or breaks a limit.
    fn until_end(&mut self, family: &mut Family) -> Result<Ending> {
        loop {
            match self.pieces.recv_timeout(TICK) {
                Ok(piece) => self.collect(piece),
                Err(RecvTimeoutError::Disconnected) => thread::sleep(TICK),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let (ending, usage) = family.look()?;
            self.run.cpu = self.run.cpu.max(usage.cpu);
            if let Some(typist) = &mut self.typist {
                typist.type_if_quiet(&mut self.run);
            }
            if usage.memory_bytes > self.limits.memory_bytes {
                return Ok(Ending::MemoryLimit);
            }
            if self.run.cpu > self.limits.cpu {
                return Ok(Ending::CpuLimit);
            }
            if let Some(ending) = ending {
                return Ok(ending);
            }
            if self.is_over_output() {
                return Ok(Ending::OutputLimit);
            }
            if self.run.was_left_waiting() {
                return Ok(Ending::Exited(0));
            }
            let is_late = self.started.elapsed() > self.limits.wall;
            // Wine keeps no account of CPU time, so a reading of zero does not show that the program slept.
            if is_late && cfg!(windows) && self.run.cpu.is_zero() {
                return Ok(Ending::CpuLimit);
            }
            if is_late || interrupted() {
                return Ok(Ending::WallLimit);
            }
        }
    }

    /// Collects the output that is still on its way after the program's end.
    fn drain(&mut self) {
        let deadline = Instant::now() + DRAIN;
        while let Some(time_left) = deadline.checked_duration_since(Instant::now())
            && let Ok(piece) = self.pieces.recv_timeout(time_left)
            && !self.is_over_output()
        {
            self.collect(piece);
        }
    }

    fn collect(&mut self, piece: Piece) {
        match piece {
            Piece::Output(bytes) => {
                if let Some(says) = &mut self.says {
                    says(&bytes);
                }
                self.run.stdout.extend(bytes);
            }
            Piece::Errors(bytes) => keep_errors(&mut self.run.stderr, &bytes, self.role),
        }
    }

    fn is_over_output(&self) -> bool {
        self.run.stdout.len() as u64 > self.limits.output_bytes
    }
}

fn command(job: &Job, folder: &Path) -> Command {
    let mut command = Command::new(&job.program);
    // The grader's environment is kept, because compilers and runtimes on these systems depend on it.
    command
        .args(&job.args)
        .env_remove(TOKEN_VARIABLE)
        .envs(job.env.iter().filter(|(name, _)| name != "PATH").cloned())
        .current_dir(folder.join(&job.working))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// Writes `first` and then all that comes from `later`, on a thread that nothing waits for. An error only ends
/// the thread, since a program may close its input early.
fn feed(mut stdin: ChildStdin, first: Vec<u8>, later: Option<Receiver<Vec<u8>>>) {
    thread::spawn(move || -> std::io::Result<()> {
        stdin.write_all(&first)?;
        for bytes in later.into_iter().flatten() {
            stdin.write_all(&bytes)?;
        }
        Ok(())
    });
}

/// Sends on all that comes from `pipe`, on a thread that nothing waits for.
fn forward(
    mut pipe: impl Read + Send + 'static,
    piece: fn(Vec<u8>) -> Piece,
    to: SyncSender<Piece>,
) {
    thread::spawn(move || {
        let mut buffer = vec![0; PIECE_BYTES];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if to.send(piece(buffer[..length].to_vec())).is_err() {
                break;
            }
        }
        let _ = to.send(piece(Vec::new()));
    });
}

/// Restores the line breaks that the program printed, since Windows turns each into a CRLF.
fn undo_crlf(run: &mut Observation) {
    for turn in &mut run.turns {
        turn.printed = without_crlf(&run.stdout[..turn.printed]).len();
    }
    run.stdout = without_crlf(&run.stdout);
    run.stderr = without_crlf(&run.stderr);
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn run_shell(script: &str, seconds: f64) -> Observation {
        let scratch = tempfile::tempdir().unwrap();
        let time = Duration::from_secs_f64(seconds);
        let job = Job {
            extras: Default::default(),
            stdin_from: None,
            stops_when_waiting: false,
            streams: Streams::Pipes,
            working: String::new(),
            forking: crate::sandbox::Forking::Never,
            listable: Vec::new(),
            writable: Vec::new(),
            program: "/bin/sh".into(),
            args: vec!["-c".into(), script.into()],
            env: Vec::new(),
            screen: None,
            stdin: b"typed\n".to_vec(),
            folder: None,
            readable: Vec::new(),
            role: Role::Command,
            limits: Limits {
                cpu: time,
                wall: time,
                memory_bytes: 1 << 30,
                output_bytes: 1000,
                file_bytes: 1 << 20,
            },
        };
        let mut launcher = Launcher::start(scratch.path(), Confinement::Sandbox).unwrap();
        assert!(launcher.is_alive() && launcher.protections == Protections::default());
        launcher.run(&job, None).unwrap()
    }

    #[test]
    fn input_output_and_status_pass_through() {
        let run = run_shell("cat; exit 3", 30.0);
        assert_eq!(
            (run.ending, run.stdout.as_slice()),
            (Ending::Exited(3), &b"typed\n"[..])
        );
    }

    #[test]
    fn time_and_output_are_limited() {
        let slow = run_shell("(sleep 5; echo late) & wait", 0.1);
        assert_eq!((slow.ending, slow.stdout.len()), (Ending::WallLimit, 0));
        assert_eq!(
            run_shell("head -c 500000 /dev/zero", 30.0).ending,
            Ending::OutputLimit
        );
    }

    #[test]
    fn a_program_can_be_talked_to() {
        let scratch = tempfile::tempdir().unwrap();
        let time = Duration::from_secs(30);
        let limit = 1 << 30;
        let limits = Limits {
            cpu: time,
            wall: time,
            memory_bytes: limit,
            output_bytes: limit,
            file_bytes: limit,
        };
        let job = |script: &str| Job {
            args: vec!["-c".into(), script.into()],
            ..crate::sandbox::Executable::at("/bin/sh".into(), Role::Command).job(b"", limits)
        };
        let launch = |job: &Job, talk: Talk<'_>| {
            Launcher::start(scratch.path(), Confinement::Sandbox)?.run(job, Some(talk))
        };
        let held = crate::sandbox::conversation::hold(
            &job("echo 2; read n; exit $n"),
            &job("read n; echo $((n + 1))"),
            launch,
        )
        .unwrap();
        assert_eq!(
            (held.program.ending, held.partner.ending),
            (Ending::Exited(3), Ending::Exited(0))
        );
    }
}
