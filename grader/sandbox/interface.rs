//! The trait through which the rest of the grader runs programs.

use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;

use super::conversation::Conversation;
use super::job::{Job, Protections};
use super::resident::Resident;
use crate::model::Observation;

/// Runs programs. An error is always ours: what a program does wrong is in its observation.
pub trait Sandbox: Sync {
    fn run(&self, job: &Job) -> Result<Observation>;

    /// Runs `job` while the grader runs nothing else.
    fn run_alone(&self, job: &Job) -> Result<Observation>;

    /// Runs both at once, each reading what the other prints.
    fn converse(&self, _program: &Job, _partner: &Job) -> Result<Conversation> {
        anyhow::bail!("this sandbox runs one program at a time")
    }

    /// Starts a tool that runs until the result is dropped. It must end when its input does.
    fn keep_running(&self, _tool: &Job) -> Result<Resident> {
        anyhow::bail!("this sandbox keeps no program running")
    }

    /// A folder that lasts as long as the sandbox.
    fn scratch(&self) -> &Path;

    fn protections(&self) -> Protections;

    /// Whether the sandbox can type a job's input a line at a time.
    fn has_terminal(&self) -> bool;

    /// Describes, for cache keys, all about the sandbox that can change what a program does.
    fn identity(&self) -> String;

    /// Makes a new folder that is removed when dropped.
    fn folder(&self) -> Result<TempDir> {
        crate::support::paths::private_folder_in(self.scratch())
    }
}
