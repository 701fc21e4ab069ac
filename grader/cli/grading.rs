//! Running a class's programs, which needs the whole sandbox unless the user says otherwise.

use anyhow::{Result, bail};

use super::arguments::{AssignmentChoice, Options};
use super::services::with_assignment;
use crate::engine::prepare::PreparedAssignment;
use crate::engine::{Feedback, ProgramLoader};

/// How a class's programs are to be run.
pub struct Grading<'a> {
    pub assignment: &'a AssignmentChoice,
    pub options: &'a Options,
    pub allows_incomplete_sandbox: bool,
    pub feedback: Feedback,
}

impl Grading<'_> {
    /// Prepares the assignment, and calls `work` with a loader that is set up for a class.
    pub fn run<T: Send>(
        &self,
        work: impl FnOnce(&PreparedAssignment<'_>, ProgramLoader<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        with_assignment(self.assignment, self.options, |prepared, loader| {
            self.ensure_sandbox_is_accepted(&prepared.warnings)?;
            let loader = ProgramLoader {
                feedback: self.feedback,
                is_thorough: false,
                ..loader
            };
            work(prepared, loader)
        })
    }

    /// Refuses to run a class's programs with a protection missing, unless a flag allows that.
    fn ensure_sandbox_is_accepted(&self, warnings: &[String]) -> Result<()> {
        if self.allows_incomplete_sandbox || self.options.no_sandbox {
            return Ok(());
        }
        if let Some(warning) = warnings.first() {
            bail!(
                "{warning} To run a class's programs on this machine all the same, add --allow-incomplete-sandbox"
            );
        }
        Ok(())
    }
}
