//! From what a program did to a verdict and a named mistake.

pub mod compare;
mod contestant;
pub mod difference;
mod ending;
mod trial;

pub use self::contestant::{Contestant, Patience};
pub use self::trial::Trial;
use crate::report::Verdict;

/// A kind of mistake, and words for this instance of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Failures with one id are told as one cause, and shrinking keeps the id.
    pub id: &'static str,
    pub hint: String,
}

impl Mistake {
    pub fn new(id: &'static str, hint: impl Into<String>) -> Self {
        Self { id, hint: hint.into() }
    }
}

/// Why a case was not passed.
#[derive(Clone, Debug)]
pub struct Fault {
    pub verdict: Verdict,
    pub mistake: Mistake,
    pub stdout: Vec<u8>,
    /// Broken properties, or observed figures beside expected ones.
    pub details: Vec<String>,
    /// Which reading of the fake clock the failing run had.
    pub sample: u32,
}

impl Fault {
    pub fn new(verdict: Verdict, mistake: Mistake, stdout: Vec<u8>) -> Self {
        Self { verdict, mistake, stdout, details: Vec::new(), sample: 0 }
    }

    pub fn with_details(self, details: Vec<String>) -> Self {
        Self { details, ..self }
    }
}

/// What ends the judging of a case. The student's faults and ours never share a variant.
#[derive(Debug)]
pub enum Halt {
    Fault(Box<Fault>),
    Error(anyhow::Error),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(Box::new(fault))
    }
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        Self::Error(error)
    }
}

/// `Ok` is a pass.
pub type Judgement = Result<(), Halt>;
