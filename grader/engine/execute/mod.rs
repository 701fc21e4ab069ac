//! Running a program on a case, and turning how it ended into a verdict.

mod builds;
mod case_run;
mod ending;
mod runner;
mod sweep;

pub use self::builds::{Batches, Builds, for_invocation};
pub use self::case_run::{CaseRun, Leniency};
pub use self::runner::{Conditions, ProgramRunner, Purpose, Trial, needs_source};
pub use self::sweep::{Sweeps, Wanted};
