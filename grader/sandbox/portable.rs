//! Running a program without a sandbox, on macOS and Windows. Linux compiles this for its tests.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use process_wrap::std::CommandWrap;

use super::{Job, Protections, STDERR_BYTES};
use crate::model::{Ending, Observation};

const TICK: Duration = Duration::from_millis(1);

pub struct Launcher {
    scratch: PathBuf,
    pub protections: Protections,
}

impl Launcher {
    pub fn start(scratch: &Path, _sandbox: bool) -> Result<Self> {
        Ok(Self { scratch: scratch.to_owned(), protections: Protections::default() })
    }

    pub fn is_alive(&mut self) -> bool {
        true
    }

    /// There is no portable CPU clock for a child, so the CPU limit is held against the wall clock.
    pub fn run(&mut self, job: &Job) -> Result<Observation> {
        let fresh = tempfile::tempdir_in(&self.scratch)?;
        // The environment is kept: compilers and runtimes on these systems depend on it.
        let mut command = CommandWrap::with_new(&job.program, |command| {
            command.args(&job.args).envs(job.env.iter().filter(|(name, _)| name != "PATH").cloned());
            command.current_dir(job.folder.as_deref().unwrap_or(fresh.path()));
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        });
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let mut child = command.spawn().with_context(|| format!("cannot start {}", job.program.display()))?;
        let started = Instant::now();
        let pipes = child.stdin().take().zip(child.stdout().take()).zip(child.stderr().take());
        let ((mut stdin, stdout), mut stderr) = pipes.context("the program has no pipes")?;

        let flooded = AtomicBool::new(false);
        let mut run = Observation::default();
        thread::scope(|scope| -> Result<()> {
            // A program may close any of its pipes early, which is no fault of ours.
            scope.spawn(move || stdin.write_all(&job.stdin));
            scope.spawn(|| {
                let _ = stdout.take(job.limits.output_bytes + 1).read_to_end(&mut run.stdout);
                flooded.store(run.stdout.len() as u64 > job.limits.output_bytes, Ordering::SeqCst);
            });
            scope.spawn(|| {
                let _ = (&mut stderr).take(STDERR_BYTES as u64).read_to_end(&mut run.stderr);
                std::io::copy(&mut stderr, &mut std::io::sink())
            });
            let ending = loop {
                match child.try_wait() {
                    Ok(None) if flooded.load(Ordering::SeqCst) => break Ok(Ending::OutputLimit),
                    Ok(None) if started.elapsed() > job.limits.cpu || super::interrupted() => {
                        break Ok(Ending::WallLimit);
                    }
                    Ok(None) => thread::sleep(TICK),
                    Ok(Some(status)) => break Ok(ending_of(status)),
                    Err(error) => break Err(error),
                }
            };
            run.cpu = started.elapsed();
            // This fails when nothing is left to kill.
            let _ = child.kill();
            run.ending = ending?;
            Ok(())
        })?;
        if flooded.into_inner() {
            run.ending = Ending::OutputLimit;
        }
        super::ensure_not_interrupted()?;
        Ok(run)
    }
}

fn ending_of(status: ExitStatus) -> Ending {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Ending::Signalled(signal);
    }
    // Windows reports a crash as an exit status; these are its names for the usual signals.
    match status.code().unwrap_or_default() as u32 {
        0xC000_0094 => Ending::Signalled(8),
        0xC000_0409 => Ending::Signalled(6),
        0xC000_0000..=0xC000_0FFF => Ending::Signalled(11),
        code => Ending::Exited(code as i32),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::sandbox::{Limits, Role};

    fn run_shell(script: &str, seconds: f64) -> Observation {
        let scratch = tempfile::tempdir().unwrap();
        let time = Duration::from_secs_f64(seconds);
        let job = Job {
            extras: Default::default(),
            stdin_from: None,
            fixed_args: None,
            listable: Vec::new(),
            program: "/bin/sh".into(),
            args: vec!["-c".into(), script.into()],
            env: Vec::new(),
            stdin: b"typed\n".to_vec(),
            folder: None,
            readable: Vec::new(),
            role: Role::Command,
            limits: Limits { cpu: time, wall: time, memory_bytes: 0, output_bytes: 1000, file_bytes: 0 },
        };
        let mut launcher = Launcher::start(scratch.path(), true).unwrap();
        assert!(launcher.is_alive() && launcher.protections == Protections::default());
        launcher.run(&job).unwrap()
    }

    #[test]
    fn input_output_and_status_pass_through() {
        let run = run_shell("cat; exit 3", 30.0);
        assert_eq!((run.ending, run.stdout.as_slice()), (Ending::Exited(3), &b"typed\n"[..]));
    }

    #[test]
    fn time_and_output_are_limited() {
        let slow = run_shell("(sleep 5; echo late) & wait", 0.1);
        assert_eq!((slow.ending, slow.stdout.len()), (Ending::WallLimit, 0));
        assert_eq!(run_shell("head -c 500000 /dev/zero", 30.0).ending, Ending::OutputLimit);
    }
}
