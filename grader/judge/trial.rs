//! The runs of one case.

use std::cell::{Cell, RefCell};

use super::contestant::{Contestant, Patience, shortened};
use super::{Fault, Halt, ending};
use crate::os::Ending;

/// Runs a contestant for one case, and keeps what that gave cause to remark.
pub struct Trial<'a> {
    pub contestant: &'a Contestant<'a>,
    patience: Patience,
    pub exit_status: Cell<i32>,
    /// For the student.
    pub notes: RefCell<Vec<String>>,
    /// For the instructor.
    pub flags: RefCell<Vec<String>>,
}

impl<'a> Trial<'a> {
    pub fn new(contestant: &'a Contestant<'a>, patience: Patience) -> Self {
        Self {
            contestant,
            patience,
            exit_status: Cell::new(0),
            notes: RefCell::default(),
            flags: RefCell::default(),
        }
    }

    /// What the program prints for `input`, if it ends well.
    pub fn output(&self, input: &str) -> Result<Vec<u8>, Halt> {
        self.sample(input, 0)
    }

    /// The same, with another reading of the fake clock for each `sample`.
    pub fn sample(&self, input: &str, sample: u32) -> Result<Vec<u8>, Halt> {
        let contestant = self.contestant;
        let run = contestant.run(input, sample, self.patience)?;
        if let Some((verdict, mistake)) =
            ending::fault(&run, contestant.time_limit(), &contestant.exam.assignment.config)
        {
            return Err(Fault { sample, ..Fault::new(verdict, mistake, shortened(run.stdout)) }.into());
        }
        if let Ending::Exited(status) = run.ending {
            self.exit_status.set(status);
        }
        Ok(run.stdout)
    }

    /// What the program prints for another input, to tell two mistakes apart. No mark may depend on it.
    pub fn probe(&self, input: &str) -> Option<String> {
        let output = self.contestant.trial(Patience::Brief).output(input).ok()?;
        Some(String::from_utf8_lossy(&output).into_owned())
    }
}
