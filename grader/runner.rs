//! The launchers that all threads share, and the temporary folder that they work in.

use std::path::Path;
use std::sync::{Mutex, PoisonError, RwLock};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::os::{Job, Launcher, Protections, Run};
use crate::sync::lock;

pub struct Runner {
    idle: Mutex<Vec<Launcher>>,
    /// Shared by ordinary runs, and held alone by a run that must have the machine to itself.
    turn: RwLock<()>,
    sandbox: bool,
    pub protections: Protections,
    /// Last, so that it is removed after the launchers have stopped.
    scratch: TempDir,
}

impl Runner {
    pub fn start(sandbox: bool) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch = builder.prefix("fairdice-").tempdir().context("cannot create a temporary folder")?;
        let first = Launcher::start(scratch.path(), sandbox)?;
        let protections = first.protections;
        Ok(Self { idle: Mutex::new(vec![first]), turn: RwLock::default(), sandbox, protections, scratch })
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// A new folder that is removed when dropped.
    pub fn folder(&self) -> Result<TempDir> {
        tempfile::tempdir_in(self.scratch()).context("cannot create a temporary folder")
    }

    pub fn run(&self, job: &Job) -> Result<Run> {
        let _turn = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        self.launch(job)
    }

    /// Runs `job` while the grader runs nothing else.
    pub fn run_alone(&self, job: &Job) -> Result<Run> {
        let _turn = self.turn.write().unwrap_or_else(PoisonError::into_inner);
        self.launch(job)
    }

    fn launch(&self, job: &Job) -> Result<Run> {
        crate::os::ensure_not_interrupted()?;
        let idle = lock(&self.idle).pop();
        let mut launcher = idle.map_or_else(|| Launcher::start(self.scratch(), self.sandbox), Ok)?;
        let run = launcher.run(job);
        // A spawner that the kernel killed for memory fails one run, not all that follow.
        if run.is_ok() || launcher.is_alive() {
            lock(&self.idle).push(launcher);
        }
        run
    }
}
