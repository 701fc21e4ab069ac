//! Running a program on a case, and turning how it ended into a verdict.

mod case_run;
mod ending;
mod runner;

pub use self::case_run::CaseRun;
pub use self::runner::{Conditions, ProgramRunner, Purpose};
