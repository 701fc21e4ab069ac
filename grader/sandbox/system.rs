//! The real sandbox: the launchers that all threads share, and the temporary folder that they work in.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use anyhow::Result;
use tempfile::TempDir;

use super::conversation::{self, Conversation, Talk};
use super::interface::Sandbox;
use super::interrupt::ensure_not_interrupted;
use super::job::{Confinement, Job, Protections};
#[cfg(target_os = "linux")]
use super::linux::Launcher;
#[cfg(not(target_os = "linux"))]
use super::portable::Launcher;
use super::resident::Resident;
use super::workspace::Workspace;
use crate::model::Observation;
use crate::support::paths::private_folder_in;
use crate::support::sync::lock;

pub struct SystemSandbox {
    /// The launchers that no thread is using. Each keeps its workspace, since a fork server needs a folder that stays.
    idle: Mutex<Vec<(Launcher, Workspace)>>,
    /// Ordinary runs share this lock. A run that must have the machine to itself holds it alone.
    turn: Arc<RwLock<()>>,
    confinement: Confinement,
    /// What every program may read.
    also_readable: Vec<PathBuf>,
    protections: Protections,
    /// This field is last, so that the folder is removed after the launchers have stopped.
    scratch: TempDir,
}

impl SystemSandbox {
    pub fn start(confinement: Confinement, also_readable: Vec<PathBuf>) -> Result<Self> {
        let scratch = private_folder_in(&std::env::temp_dir())?;
        let first = Launcher::start(scratch.path(), confinement)?;
        let protections = first.protections;
        Ok(Self {
            idle: Mutex::new(vec![(first, workspace_in(scratch.path())?)]),
            turn: Arc::default(),
            confinement,
            also_readable,
            protections,
            scratch,
        })
    }

    fn with_common_reach(&self, job: &Job) -> Job {
        Job {
            readable: [&job.readable[..], &self.also_readable].concat(),
            ..job.clone()
        }
    }

    /// Runs `job` on an idle launcher, or on a new one if all are busy.
    fn launch(&self, job: &Job, talk: Option<Talk<'_>>) -> Result<Observation> {
        ensure_not_interrupted()?;
        let idle = lock(&self.idle).pop();
        let (mut launcher, mut workspace) = match idle {
            Some(idle) => idle,
            None => (
                Launcher::start(self.scratch(), self.confinement)?,
                workspace_in(self.scratch())?,
            ),
        };
        let job = self.with_common_reach(job);
        let run = super::extras::around(job, &mut workspace, |job| launcher.run(job, talk));
        // A spawner that the kernel killed for memory fails one run, not all that follow.
        if run.is_ok() || launcher.is_alive() {
            lock(&self.idle).push((launcher, workspace));
        }
        run
    }
}

/// Makes a new workspace. It goes by its real path, because that is the path that programs see.
fn workspace_in(scratch: &Path) -> Result<Workspace> {
    let path = private_folder_in(scratch)?.keep();
    let real_path = if cfg!(windows) {
        path
    } else {
        path.canonicalize()?
    };
    Ok(Workspace::new(real_path))
}

impl Sandbox for SystemSandbox {
    fn run(&self, job: &Job) -> Result<Observation> {
        let _turn = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        self.launch(job, None)
    }

    fn run_alone(&self, job: &Job) -> Result<Observation> {
        let _turn = self.turn.write().unwrap_or_else(PoisonError::into_inner);
        self.launch(job, None)
    }

    fn converse(&self, program: &Job, partner: &Job) -> Result<Conversation> {
        let _turn = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        conversation::hold(program, partner, |job, talk| self.launch(job, Some(talk)))
    }

    fn keep_running(&self, tool: &Job) -> Result<Resident> {
        ensure_not_interrupted()?;
        let tool = self.with_common_reach(tool);
        // A launcher removes its folder when it ends, and this one may end long before the sandbox does.
        let folder = private_folder_in(self.scratch())?.keep();
        let mut launcher = Launcher::start(&folder, self.confinement)?;
        let mut workspace = workspace_in(&folder)?;
        Resident::start(Arc::clone(&self.turn), move |talk| {
            // However the tool ends, its user learns of that from the question that gets no answer.
            let _ =
                super::extras::around(tool, &mut workspace, |job| launcher.run(job, Some(talk)));
        })
    }

    fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    fn protections(&self) -> Protections {
        self.protections
    }

    fn has_terminal(&self) -> bool {
        !cfg!(target_os = "linux") || Path::new("/dev/ptmx").exists()
    }

    fn identity(&self) -> String {
        let identity = format!("{:?} {:?}", self.protections, self.also_readable);
        #[cfg(target_os = "linux")]
        let identity = identity + &super::linux::host_limits();
        identity
    }
}
