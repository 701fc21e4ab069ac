//! The runs of one case.

use std::cell::{Cell, RefCell};

use super::ending;
use super::runner::{ProgramRunner, Purpose, shortened};
use crate::model::{CaseError, Ending, Fault, Invocation, Observation};

/// Runs a program for one case, and keeps what that gave cause to remark.
pub struct CaseRun<'a> {
    pub runner: &'a ProgramRunner<'a>,
    purpose: Purpose,
    pub exit_status: Cell<i32>,
    /// For the student.
    pub notes: RefCell<Vec<String>>,
    /// For the instructor.
    pub flags: RefCell<Vec<String>>,
}

impl<'a> CaseRun<'a> {
    pub fn new(runner: &'a ProgramRunner<'a>, purpose: Purpose) -> Self {
        Self {
            runner,
            purpose,
            exit_status: Cell::new(0),
            notes: RefCell::default(),
            flags: RefCell::default(),
        }
    }

    /// What the program does, if it ends well. Each `sample` has another reading of the fake clock.
    pub fn observe(&self, invocation: &Invocation, sample: u32) -> Result<Observation, CaseError> {
        let observed = self.runner.run(invocation, sample, self.purpose)?;
        if let Some((verdict, mistake)) =
            ending::fault(&observed, &self.runner.conditions, self.runner.source)
        {
            return Err(Fault { sample, ..Fault::new(verdict, mistake, shortened(observed.stdout)) }.into());
        }
        if let Ending::Exited(status) = observed.ending {
            self.exit_status.set(status);
        }
        Ok(observed)
    }

    /// What the program prints for `input`.
    pub fn output(&self, input: &str, sample: u32) -> Result<Vec<u8>, CaseError> {
        Ok(self.observe(&Invocation::of_input(input), sample)?.stdout)
    }

    /// What the program prints for another input, to tell two mistakes apart. No mark may depend on it.
    pub fn probe(&self, input: &str) -> Option<String> {
        let output = CaseRun::new(self.runner, Purpose::Feedback).output(input, 0).ok()?;
        Some(String::from_utf8_lossy(&output).into_owned())
    }
}
